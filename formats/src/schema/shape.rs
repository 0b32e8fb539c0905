//! What a reader knows about its rows.

use crate::options::Options;

/// The column of a line of raw text.
pub(crate) const MESSAGE: &str = "message";

#[derive(Clone, Default)]
pub(crate) struct Shape {
    /// Whether all columns are known from the start. Otherwise each event brings its keys.
    pub(crate) has_header: bool,
    /// Whether the rows are lines of text, whose columns are the groups of an expression.
    pub(crate) is_text: bool,
    /// Whether they are whole lines in [`MESSAGE`]. One without a time has that of the one before.
    pub(crate) is_raw: bool,
    /// Whether the file marks its traces, so that it needs no case column.
    pub(crate) is_nested: bool,
    /// Whether a file without a case column is one trace.
    pub(crate) may_be_one_trace: bool,
    /// Whether events without a case make a trace of their own, and are no bad rows.
    pub(crate) keeps_strays: bool,
    /// Whether people wrote the numbers, who may group digits or use a decimal comma.
    pub(crate) is_written_by_people: bool,
    /// Whether 1.234 may well be a thousand, as it is in files with semicolons.
    pub(crate) suggests_comma: bool,
    /// Whether an event's lifecycle transition is part of its name unless the options say otherwise.
    pub(crate) joins_lifecycle: bool,
    /// The columns that the format itself gives these roles.
    pub(crate) case: Option<&'static str>,
    pub(crate) activity: Option<&'static str>,
    pub(crate) time: Option<&'static str>,
    /// Names for several columns at once: XES's classifiers.
    pub(crate) classifiers: Vec<(String, Vec<String>)>,
}

impl Shape {
    /// That of a table in a spreadsheet or a text file.
    pub(crate) fn sheet() -> Self {
        Self { has_header: true, is_written_by_people: true, ..Self::default() }
    }

    /// That of events that each bring their keys.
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
