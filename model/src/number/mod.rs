//! Numbers as the data has them: exact, and perhaps with a currency or a unit.

mod amount;
mod decimal;
mod exact;
mod fixed;

pub use amount::Amount;
pub use decimal::Decimal;
pub use exact::Exact;
pub use fixed::Fixed;

/// Whether `value` is what spreadsheets and data frames write where a value is missing.
pub fn is_missing(value: &str) -> bool {
    const MARKS: [&str; 13] =
        ["", "-", "–", "—", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "null", "None", "\\N"];
    MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(value.trim()))
}
