//! From rows of named cells to traces. Every reader of events feeds a [`Table`].
//!
//! The first rows wait until there are enough of them to tell what each column is for
//! ([`roles`]). From then on each row becomes an event ([`collect`]), and at the end the events
//! are grouped into traces and put in order ([`cases`]).

mod cases;
mod collect;
mod decimal;
mod names;
mod recent;
mod roles;
mod row;

pub(crate) use spoor_model::spelling::TRACE_PREFIX;
use spoor_model::{Names, limits};

use crate::Format;
use crate::error::{Error, Result};
use crate::reading::Reading;
use collect::Collector;
pub(crate) use names::{header_score, is_activity, lookalikes, plain};
use roles::Roles;
pub(crate) use row::{Cell, Record, Row, is_formula, trimmed};

/// The roles are chosen after this many events, or this much text in them.
const WAITING_EVENTS: usize = 1_000;
const WAITING_BYTES: usize = 1 << 20;

pub(crate) struct Table<'a> {
    pub(crate) shape: Shape,
    columns: Names,
    width: usize,
    waiting: Vec<(Entry, Record)>,
    waiting_events: usize,
    waiting_bytes: usize,
    collector: Option<Collector<'a>>,
}

/// What a reader knows about its rows.
pub(crate) struct Shape {
    pub(crate) format: Format,
    /// Whether the file marks where its traces end, so that it needs no case column.
    pub(crate) is_nested: bool,
    /// Whether 1.234 may well be a thousand, as it is in files with semicolons.
    pub(crate) suggests_comma: bool,
    /// Names for several columns at once: XES's classifiers.
    pub(crate) classifiers: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Event,
    EndOfTrace,
}

impl<'a> Table<'a> {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            shape: Shape {
                format,
                is_nested: false,
                suggests_comma: false,
                classifiers: Vec::new(),
            },
            columns: Names::default(),
            width: 0,
            waiting: Vec::new(),
            waiting_events: 0,
            waiting_bytes: 0,
            collector: None,
        }
    }

    /// The number of the column `name`, which is added if it is new.
    #[inline]
    pub(crate) fn column(&mut self, name: &str) -> Result<u32> {
        match self.columns.find(name) {
            Some(column) => Ok(column),
            None => self.add_column(name),
        }
    }

    fn add_column(&mut self, name: &str) -> Result<u32> {
        if self.width == limits::COLUMNS || name.len() > limits::COLUMN_NAME_BYTES {
            return Err(Error::new(format!(
                "the log is past the limit of {} columns or keys, with names of up to {} bytes",
                limits::COLUMNS,
                limits::COLUMN_NAME_BYTES
            )));
        }
        self.width += 1;
        if let Some(collector) = &mut self.collector {
            collector.add_column(name);
        }
        Ok(self.columns.intern(name))
    }

    /// Adds the next column of a header. A name that is blank or taken gets its number.
    pub(crate) fn add_heading(&mut self, name: &str) -> Result<u32> {
        let mut name = match name {
            "" | "Unnamed: 0" | "__index_level_0__"
                if self.columns.find("").is_none() && (self.width == 0 || !name.is_empty()) =>
            {
                String::new()
            }
            "" => format!("column {}", self.width + 1),
            _ => name.to_owned(),
        };
        while self.columns.find(&name).is_some() {
            name = format!("{name} ({})", self.width + 1);
        }
        self.add_column(&name)
    }

    #[inline(always)]
    pub(crate) fn event(&mut self, row: &Row<'_>, reading: &mut Reading<'a>) -> Result<()> {
        match &mut self.collector {
            Some(collector) => collector.event(row, reading),
            None => self.wait(Entry::Event, *row, reading),
        }
    }

    /// Ends a trace of a nested file. The columns of `row` start with [`TRACE_PREFIX`].
    pub(crate) fn end_trace(&mut self, row: Row<'_>, reading: &mut Reading<'a>) -> Result<()> {
        self.shape.is_nested = true;
        match &mut self.collector {
            Some(collector) => collector.end_trace(row, reading),
            None => self.wait(Entry::EndOfTrace, row, reading),
        }
    }

    fn wait(&mut self, entry: Entry, row: Row<'_>, reading: &mut Reading<'a>) -> Result<()> {
        let record = Record::from(row);
        if entry == Entry::Event {
            self.waiting_events += 1;
            self.waiting_bytes += record.bytes();
        } else {
            reading.count_trace(row.text)?;
        }
        self.waiting.push((entry, record));
        if self.waiting_events >= WAITING_EVENTS || self.waiting_bytes >= WAITING_BYTES {
            self.collector = Some(self.start(reading)?);
        }
        Ok(())
    }

    fn start(&mut self, reading: &mut Reading<'a>) -> Result<Collector<'a>> {
        let waiting = std::mem::take(&mut self.waiting);
        let sample: Vec<_> = waiting.iter().map(|(_, record)| record.row()).collect();
        let has_events = self.waiting_events > 0;
        let names: Vec<_> = self.columns.iter().collect();
        let roles = Roles::choose(&names, &sample, has_events, &self.shape, reading)?;
        let mut collector = Collector::new(&names, roles, &self.shape, reading.options);
        for (entry, record) in &waiting {
            match entry {
                Entry::Event => collector.event(&record.row(), reading)?,
                Entry::EndOfTrace => collector.end_trace(record.row(), reading)?,
            }
        }
        Ok(collector)
    }

    pub(crate) fn finish(mut self, reading: &mut Reading<'a>) -> Result<()> {
        match self.collector.take() {
            Some(collector) => collector.finish(reading),
            None => self.start(reading)?.finish(reading),
        }
    }
}
