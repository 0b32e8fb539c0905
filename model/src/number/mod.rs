//! Numbers as the data has them: exact, and perhaps with a currency or a unit.

mod amount;
mod decimal;

pub use amount::Amount;
pub use decimal::Decimal;

/// Whether `value` is what spreadsheets and data frames write where a value is missing.
pub fn is_missing(value: &str) -> bool {
    const MARKS: [&str; 12] =
        ["", "-", "–", "—", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "\\N"];
    MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(value.trim()))
}
