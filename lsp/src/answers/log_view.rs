//! The text of a read-only view of a log that is compressed, or is not text.

use std::fmt::Write;
use std::path::Path;

use spoor_formats::{Excerpt, excerpt};
use spoor_model::Budget;
use spoor_model::spelling::visible;

/// How many lines a view shows before and after the line that it was opened for.
const CONTEXT_LINES: u32 = 1000;

/// Returns the lines around `line`, or else says why they cannot be shown.
pub(crate) fn log_view(path: &Path, line: u32, budget: &Budget) -> String {
    let name = visible(&path.file_name().unwrap_or_default().to_string_lossy());
    let not_text = |what: &str| {
        format!(
            "Spoor cannot show row {line} of {name} here, because {what} is not text.\n\
             Open the file in a program that reads it, or write it as CSV with `spoor convert`.\n"
        )
    };
    let wanted = line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
    match excerpt(path, wanted, budget) {
        Ok(Excerpt::Text { lines, has_more }) => at_their_numbers(&lines, has_more),
        Ok(Excerpt::Parquet) => not_text("a Parquet table"),
        Ok(Excerpt::Workbook) => not_text("an Excel workbook"),
        Err(error) => format!("Spoor cannot show {name}: {}.\n", error.message),
    }
}

/// Pads the text with empty lines, so that the editor's line numbers match the log's.
fn at_their_numbers(lines: &[(u32, String)], has_more: bool) -> String {
    let (mut text, mut next) = (String::new(), 1);
    for (number, line) in lines {
        if *number > next {
            text += &"\n".repeat((number - next - 1) as usize);
            _ = writeln!(text, "[This view leaves out lines {next} to {}.]", number - 1);
        }
        _ = writeln!(text, "{line}");
        next = number.saturating_add(1);
    }
    if has_more {
        _ = writeln!(text, "[This view leaves out the lines from {next} on.]");
    }
    text
}
