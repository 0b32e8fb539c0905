//! What a reader knows about its rows.

use crate::options::Options;

/// The name of the column that holds a line of raw text.
pub(crate) const MESSAGE: &str = "message";

#[derive(Clone, Default)]
pub(crate) struct Shape {
    /// Whether all columns are known from the start. Otherwise each event has its own keys.
    pub(crate) has_header: bool,
    /// Whether the rows are lines of text, whose columns are the groups of an expression.
    pub(crate) is_text: bool,
    /// Whether the rows are whole lines in [`MESSAGE`]. A line without a time inherits the previous
    /// time.
    pub(crate) is_raw: bool,
    /// Whether the file marks its traces, so that it needs no case column.
    pub(crate) is_nested: bool,
    /// Whether a file without a case column is one trace.
    pub(crate) may_be_one_trace: bool,
    /// Whether events without a case form a separate trace, instead of being bad rows.
    pub(crate) keeps_strays: bool,
    /// Whether numbers may be localised, with thousands separators or a decimal comma.
    pub(crate) is_written_by_people: bool,
    /// Whether the point in 1.234 may well separate thousands, as it does in files with semicolons.
    pub(crate) suggests_comma: bool,
    /// Whether an event's lifecycle transition is part of its name by default.
    pub(crate) joins_lifecycle: bool,
    /// The columns that the format itself gives these roles.
    pub(crate) case: Option<&'static str>,
    pub(crate) activity: Option<&'static str>,
    pub(crate) time: Option<&'static str>,
    /// Names for several columns at once: XES's classifiers.
    pub(crate) classifiers: Vec<(String, Vec<String>)>,
}

impl Shape {
    /// The shape of a table in a spreadsheet or a text file.
    pub(crate) fn sheet() -> Self {
        Self { has_header: true, is_written_by_people: true, ..Self::default() }
    }

    /// The shape of events that each have their own keys.
    pub(crate) fn keyed(options: &Options) -> Self {
        Self { keeps_strays: options.events.is_some(), ..Self::default() }
    }

    /// What users call a column of this format.
    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self { is_text: true, .. } => "group",
            Self { has_header: true, .. } => "column",
            _ => "key",
        }
    }
}
