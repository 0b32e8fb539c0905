//! What people see in a terminal. Text is built with styles, which the streams drop when they are not wanted.

mod diagnostics;
pub(crate) mod follow;
mod progress;
mod results;

use anstyle::{AnsiColor, Style};

pub(crate) use diagnostics::{diagnostics, error, note, warning};
pub(crate) use progress::{Foreground, with_progress};
pub(crate) use results::{details, marked, results, table};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

/// Text for people as it goes into a file: without styles, and safe in a CI log.
pub(crate) fn unstyled(text: &str) -> String {
    crate::ci_log::escape(&anstream::adapter::strip_str(text).to_string())
}
