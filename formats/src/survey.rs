//! What a raw log holds, for someone who has yet to name its events.

use spoor_model::spelling::{counted, name};

/// The kinds of line in a raw log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The lines that were looked at. They are the first of a long log.
    pub lines: usize,
    /// Whether they are all of the log.
    pub is_whole: bool,
    /// The first time that was found, as it is written, and how many lines have one.
    pub time: Option<(String, usize)>,
    /// In the order in which they are to be tried.
    pub templates: Vec<LineTemplate>,
}

/// Lines that differ only in their variable parts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineTemplate {
    pub name: String,
    /// A regular expression without apostrophes or control characters.
    pub pattern: String,
    pub lines: usize,
}

impl Survey {
    /// The `events` option of `load` that reads these lines, as `spoor fmt` lays it out.
    pub fn events_option(&self) -> String {
        let item = |it: &LineTemplate| format!("  {}: '{}',", name(&it.name), it.pattern);
        let widths = self.templates.iter().map(|it| item(it).chars().count());
        let column = widths.filter(|&width| width <= 80).max().unwrap_or(0);
        let line = |it| format!("{:column$}  # {}\n", item(it), counted(it.lines, "line"));
        format!("events: [\n{}]", self.templates.iter().map(line).collect::<String>())
    }
}
