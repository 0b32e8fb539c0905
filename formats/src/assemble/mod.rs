//! The last stage of reading: assembles batches into traces, in file order.

pub(crate) mod cases;
mod order;

use cases::CaseTable;
use rayon::prelude::*;
use spoor_model::spelling::counted;
use spoor_model::{Names, Time, copy_with_room};

use crate::builder::LogBuilder;
use crate::cells::composed;
use crate::decode::{AND, Attribute, Batch};
use crate::error::{Error, Result, shown};
use crate::schema::{Activity, Cases, Schema};
use crate::table::NONE;
use crate::time::{Times, Timing};

/// Gathers the rows of one file, or of files that are joined. They share their cases and a clock.
pub(crate) struct Assembler {
    /// The index in the whole log of this assembler's first row.
    first_row: u32,
    cases: CaseTable,
    /// The case of each row, or [`NONE`].
    case_of: Vec<u32>,
    symbols: Vec<u32>,
    times: Times,
    ranks: Vec<i64>,
    /// Whether a row without a time inherits the time of the previous row.
    inherits_times: bool,
}

impl Clone for Assembler {
    fn clone(&self) -> Self {
        Self {
            cases: self.cases.clone(),
            case_of: copy_with_room(&self.case_of),
            symbols: copy_with_room(&self.symbols),
            times: self.times.clone(),
            ranks: copy_with_room(&self.ranks),
            ..*self
        }
    }
}

impl Assembler {
    /// `name` names the trace for events that have no case.
    pub(crate) fn new(name: String, log: &LogBuilder) -> Self {
        Self {
            first_row: log.traces.row_count(),
            cases: CaseTable::new(name),
            case_of: Vec::new(),
            symbols: Vec::new(),
            times: Times::default(),
            ranks: Vec::new(),
            inherits_times: false,
        }
    }

    pub(crate) fn start_file(&mut self, schema: &Schema, log: &mut LogBuilder) -> Result<()> {
        self.inherits_times |= schema.shape.is_raw;
        self.cases.start_file(log.source);
        if let Cases::File = schema.cases {
            self.cases.of_file(1, log)?;
        }
        Ok(())
    }

    /// Reserves room for this many more rows, if memory allows, to avoid reallocating the columns.
    pub(crate) fn reserve(&mut self, rows: usize) {
        self.cases.reserve(rows / 8);
        _ = self.case_of.try_reserve(rows);
        _ = self.symbols.try_reserve(rows);
        if !self.times.times.is_empty() {
            _ = self.times.times.try_reserve(rows);
        }
    }

    pub(crate) fn add(
        &mut self,
        mut batch: Batch,
        schema: &Schema,
        log: &mut LogBuilder,
    ) -> Result<()> {
        let first = self.case_of.len();
        self.add_cases(&batch, schema, log)?;
        self.add_symbols(&batch, schema, log);
        self.times.append(first, std::mem::take(&mut batch.times), &log.notes.path);
        if !batch.ranks.is_empty() {
            self.ranks.resize(first, 0);
            self.ranks.extend(&batch.ranks);
        }
        let case_of = &self.case_of[first..];
        self.cases.count_steps(first as u32, case_of, &self.symbols[first..]);
        for (row, label) in batch.labels.iter() {
            let labelled =
                log.options.is_positive(label).and_then(|it| self.cases.label(case_of[row], it));
            labelled.map_err(|error| error.at(batch.lines[row]))?;
        }
        for (name, attribute) in &batch.attributes {
            log.column(name)?;
            let Attribute::OfTraces(values) = attribute else { continue };
            for (row, value) in values.iter() {
                log.count(0, 1)?;
                if !self.cases.describe(case_of[row], name, value) {
                    let message = format!(
                        "the trace attribute {} changes within a case; its first value is kept",
                        shown(name)
                    );
                    log.notes.warn(Error::new(message).at(batch.lines[row]));
                }
            }
        }
        add_rows(&batch, log)
    }

    fn add_cases(&mut self, batch: &Batch, schema: &Schema, log: &mut LogBuilder) -> Result<()> {
        let mut known = vec![NONE; batch.cases.texts.len()];
        self.cases.prefetch(&batch.cases.texts);
        let mut names = vec![""; known.len()];
        let named = batch.trace_names.iter().collect::<Vec<_>>().into_iter().rev();
        named.for_each(|(row, name)| names[batch.cases.codes[row] as usize] = name);
        let is_marked = matches!(schema.cases, Cases::Marked(_));
        for (&code, &line) in batch.cases.codes.iter().zip(&batch.lines) {
            let Some(case @ &mut NONE) = known.get_mut(code as usize) else { continue };
            *case = match batch.cases.texts.get(code) {
                "" => self.cases.of_file(line, log),
                number if is_marked => self.cases.marked(number, names[code as usize], line, log),
                name => self.cases.named(&composed(name), line, log),
            }
            .map_err(|error| error.at(line))?;
        }
        self.case_of.extend(
            batch.cases.codes.iter().map(|&code| *known.get(code as usize).unwrap_or(&NONE)),
        );
        Ok(())
    }

    fn add_symbols(&mut self, batch: &Batch, schema: &Schema, log: &mut LogBuilder) {
        let mut known = vec![NONE; batch.activities.texts.len()];
        self.symbols.extend(batch.activities.codes.iter().map(|&code| {
            match known.get_mut(code as usize) {
                Some(symbol @ &mut NONE) => {
                    let text = composed(batch.activities.texts.get(code));
                    *symbol = match schema.activity {
                        Activity::Columns(_) => log.event(&text),
                        Activity::Signals(_) => log.symbol(text.split(AND).skip(1)),
                    };
                    *symbol
                }
                symbol => symbol.map_or(NONE, |symbol| *symbol),
            }
        }));
    }

    /// Adds the traces to `log`. `ids` has the case ids of other files, if a repeated id is an
    /// error.
    pub(crate) fn finish(mut self, ids: Option<&mut Names>, log: &mut LogBuilder) -> Result<()> {
        self.cases.close(ids, log)?;
        let timing = self.times.resolve(&self.case_of, &log.options, &mut log.notes)?;
        let mut times = self.times.times;
        match times.iter().find(|&&time| time != Time::NONE).copied() {
            None => times = Vec::new(),
            Some(mut last) if self.inherits_times => {
                times.iter_mut().for_each(|time| match *time {
                    Time::NONE => *time = last,
                    own => last = own,
                });
            }
            Some(_) => {}
        }
        let has_blanks = times.par_chunks(1 << 16).any(|times| times.contains(&Time::NONE));
        let is_untimed_step = |(&time, &symbol)| time == Time::NONE && symbol != NONE;
        if has_blanks && let Some(row) = times.iter().zip(&self.symbols).position(is_untimed_step) {
            let warning =
                Error::new("some events have no time; each stays after the event before it")
                    .hint("a time bound cannot be checked on their traces");
            log.notes.warn(warning.at_place(log.traces.place_of_row(self.first_row + row as u32)));
        }
        let rows =
            order::Rows { case_of: self.case_of, symbols: self.symbols, times, ranks: self.ranks };
        let mut sorted = order::steps(rows, self.cases.extents(), timing != Timing::OrderOnly);
        if sorted.is_newest_first {
            log.notes.detail("order", "newest first, so read from the end");
        } else if sorted.reordered > 0 {
            let detail = format!("{} put in order of time", counted(sorted.reordered, "trace"));
            log.notes.detail("order", detail);
        }
        if self.first_row > 0 {
            sorted.steps.rows.iter_mut().for_each(|row| *row += self.first_row);
        }
        let now = if let Timing::Dates(now) = timing { Some(now) } else { None };
        self.cases.append(sorted.steps, &sorted.ends, now, log)
    }
}

/// Adds the rows' line numbers and the step attributes to `log`.
pub(crate) fn add_rows(batch: &Batch, log: &mut LogBuilder) -> Result<()> {
    let first = log.traces.row_count();
    log.count(batch.lines.len(), 0)?;
    log.traces.add_rows(batch.lines.iter().copied());
    for (name, attribute) in &batch.attributes {
        match attribute {
            Attribute::OfSteps(values) => {
                log.count(0, values.filled())?;
                log.hold(values.bytes().saturating_sub(8 * values.filled()))?;
                log.column(name)?.of_steps.append(first, values);
            }
            Attribute::Deferred => log.column(name)?.is_deferred = true,
            Attribute::OfTraces(_) => {}
        }
    }
    Ok(())
}
