//! The named groups of a regular expression, as columns.

use regex::{CaptureLocations, Regex};

use crate::error::Result;
use crate::table::Table;

pub(crate) struct Groups<'a> {
    regex: &'a Regex,
    places: CaptureLocations,
    /// Each named group's number, and its column.
    columns: Vec<(usize, u32)>,
}

impl<'a> Groups<'a> {
    /// Adds a column to `table` for each named group.
    pub(crate) fn new(regex: &'a Regex, table: &mut Table) -> Result<Self> {
        let named =
            regex.capture_names().enumerate().filter_map(|(group, name)| Some((group, name?)));
        let columns = named.map(|(group, name)| table.column(name).map(|column| (group, column)));
        Ok(Self {
            regex,
            places: regex.capture_locations(),
            columns: columns.collect::<Result<_>>()?,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// If the expression matches `text`, returns each group's column and captured text.
    pub(crate) fn find<'t>(
        &mut self,
        text: &'t str,
    ) -> Option<impl Iterator<Item = (u32, &'t str)>> {
        self.regex.captures_read(&mut self.places, text)?;
        let cell = |&(group, column): &(usize, u32)| {
            self.places.get(group).map(|it| (column, &text[it.0..it.1]))
        };
        Some(self.columns.iter().filter_map(cell))
    }
}
