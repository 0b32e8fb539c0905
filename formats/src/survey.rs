//! A summary of a raw log's lines, for a user who has not named its events yet.

use spoor_model::spelling::{counted, name};

/// The kinds of line in a raw log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// How many lines were examined. In a long log, only the first lines are.
    pub lines: usize,
    /// Whether the whole log was examined.
    pub is_whole: bool,
    /// The first time that was found, as it is written, and how many lines have one.
    pub time: Option<(String, usize)>,
    /// The templates, in the order in which they must be tried.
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
