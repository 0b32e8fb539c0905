//! The text of a read-only view of a log that is compressed, or is not text.

use std::fmt::Write;
use std::path::Path;

use spoor_formats::{Excerpt, excerpt};
use spoor_model::Budget;

use super::file_name;

/// How many lines a view shows before and after the line that it was opened for.
const CONTEXT_LINES: u32 = 1000;

/// Up to this line, a view is padded with empty lines, so that its line numbers match the log's.
/// The view of a later line is not, as the padding would grow with the log.
const LAST_PADDED_LINE: u32 = 100_000;

/// Where the view that is opened for `line` shows that line. Both numbers count from 1.
pub(crate) fn line_in_view(line: u32) -> u32 {
    // Without padding, the log's first line, a note and the context come before it.
    if line <= LAST_PADDED_LINE { line } else { CONTEXT_LINES + 3 }
}

/// Returns the lines around `line`, or else says why they cannot be shown.
pub(crate) fn log_view(path: &Path, line: u32, budget: &Budget) -> String {
    let name = file_name(path);
    let not_text = |what: &str| {
        format!(
            "Spoor cannot show row {line} of {name} here, because {what} is not text.\n\
             Open the file in a program that reads it, or write it as CSV with `spoor convert`.\n"
        )
    };
    let wanted = line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
    match excerpt(path, wanted, budget) {
        Ok(Excerpt::Text { lines, has_more }) => {
            with_notes(&lines, has_more, line - line_in_view(line))
        }
        Ok(Excerpt::Parquet) => not_text("a Parquet table"),
        Ok(Excerpt::Workbook) => not_text("an Excel workbook"),
        Err(error) => format!("Spoor cannot show {name}: {}.\n", error.message),
    }
}

/// Joins the lines, with a note for each part that is left out. The lines after a gap are placed
/// `shift` lines before their numbers in the log.
fn with_notes(lines: &[(u32, String)], has_more: bool, shift: u32) -> String {
    let (mut text, mut next) = (String::new(), 1);
    for (number, line) in lines {
        if *number > next {
            text += &"\n".repeat((number - next - 1).saturating_sub(shift) as usize);
            _ = write!(text, "[This view leaves out lines {next} to {}.", number - 1);
            if shift > 0 {
                _ = write!(text, " Add {shift} to the line numbers below.");
            }
            text += "]\n";
        }
        _ = writeln!(text, "{line}");
        next = number.saturating_add(1);
    }
    if has_more {
        _ = writeln!(text, "[This view leaves out the lines from {next} on.]");
    }
    text
}
