//! Terminal output. Text is built with styles, which the streams strip when colour is off.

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

/// Prepares styled text for a file: strips the styles and escapes CI commands.
pub(crate) fn unstyled(text: &str) -> String {
    crate::ci_log::escape(&anstream::adapter::strip_str(text).to_string())
}
