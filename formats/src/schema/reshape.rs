//! Reshapes rows into steps. It classifies lines with the `events` option, and splits activities
//! that have both a start and an end time.

use super::columns::Columns;
use super::names;
use super::roles;
use super::shape::Shape;
use crate::captures::Groups;
use crate::error::Result;
use crate::options::Options;
use crate::table::{RowKind, Table, TextColumn};

/// Applies the `events` option to these columns.
pub(super) struct Matcher(Vec<String>);

/// The columns of the start time and the end time. Each time becomes a separate row.
pub(super) struct Edges([String; 2]);

impl Matcher {
    /// The name of the added column, which holds each event's name.
    pub(super) const COLUMN: &str = "events";

    pub(super) fn choose(table: &Table, shape: &Shape, options: &Options) -> Result<Option<Self>> {
        if options.events.is_none() {
            return Ok(None);
        }
        let columns = Columns::new(table, shape, options);
        Ok(Some(Self(match columns.best(names::MESSAGE).filter(|_| options.activity.is_empty()) {
            Some(message) => vec![message.into()],
            None => roles::activity(&columns)?.columns().to_vec(),
        })))
    }

    pub(super) fn columns(&self) -> &[String] {
        &self.0
    }

    /// Adds the event column and a column for each named group. A row that matches no pattern is
    /// not an event.
    pub(super) fn apply(
        matcher: Option<&Self>,
        mut table: Table,
        options: &Options,
    ) -> Result<Table> {
        let Some((Self(columns), kinds)) = matcher.zip(options.events.as_ref()) else {
            return Ok(table);
        };
        let (mut found, mut patterns) = (Table::default(), Vec::new());
        let events = found.column(Self::COLUMN)?;
        for (name, regex) in &kinds.patterns {
            patterns.push((name, Groups::new(regex, &mut found)?));
        }
        let texts = table.texts(columns, "+");
        let mut texts = texts.iter().peekable();
        for row in 0..table.len() {
            found.start_row(0);
            let text = texts.next_if(|it| it.0 as usize == row).map(|it| it.1);
            let Some((text, first)) =
                text.and_then(|it| Some((it, kinds.set.matches(it).iter().next()?)))
            else {
                if table.kind(row) == RowKind::Event {
                    table.set_kind(row, RowKind::Clock);
                    table.other_lines += 1;
                }
                continue;
            };
            let (name, groups) = &mut patterns[first];
            found.push(events, name);
            if !groups.is_empty() {
                groups
                    .find(text)
                    .into_iter()
                    .flatten()
                    .for_each(|(column, text)| found.push(column, text));
            }
        }
        for name in found.names().iter() {
            // A group overrides a column of the same name, in the rows where the group matched.
            let [new, old] = [&found, &table].map(|table| table.texts(&[name], ""));
            let mut cells: Vec<_> = new.iter().chain(old.iter()).collect();
            cells.sort_by_key(|&(row, _)| row);
            table.set_texts(name, cells.into_iter().collect())?;
        }
        Ok(table)
    }
}

impl Edges {
    /// The name of the added column, which holds `start` or `complete`.
    pub(super) const TRANSITION: &str = "lifecycle:transition";

    pub(super) fn new(columns: [String; 2]) -> Self {
        Self(columns)
    }

    pub(super) fn columns(&self) -> &[String] {
        &self.0
    }

    /// The column that has each new row's time.
    pub(super) fn time(&self) -> &str {
        &self.0[1]
    }

    /// Splits each row into a start row and an end row. A row with only one time, or none, stays
    /// one row.
    pub(super) fn apply(edges: Option<&Self>, table: Table) -> Result<Table> {
        let Some(edges) = edges else { return Ok(table) };
        let [starts, ends] = edges.0.each_ref().map(|name| table.texts(&[name], ""));
        let (mut rows, mut times, mut transitions) =
            (Vec::new(), TextColumn::default(), TextColumn::default());
        for row in 0..table.len() as u32 {
            let (start, end) = (starts.get(row), ends.get(row));
            let [has_start, has_end] = [start, end].map(|it| !spoor_model::number::is_missing(it));
            let both = [(has_start, start, "start"), (has_end || !has_start, end, "complete")];
            for (_, time, transition) in both.into_iter().filter(|it| it.0) {
                times.push(rows.len() as u32, time);
                transitions.push(rows.len() as u32, transition);
                rows.push(row);
            }
        }
        let mut table = table.repeat_rows(&rows);
        table.set_texts(edges.time(), times)?;
        table.set_texts(Self::TRANSITION, transitions)?;
        Ok(table)
    }
}
