//! Converts a table to [`Rows`]: names its cases and events, and resolves its times and numbers.

use std::borrow::Cow;
use std::path::Path;

use spoor_model::spelling::{attribute_in, visible};
use spoor_model::{Names, Time, Values};

use super::context::Context;
use super::line_map::LineMap;
use super::output::Parsed;
use super::position::{Progress, SeriesState};
use super::update::{Column, Rows};
use crate::assemble::cases::is_rounded;
use crate::cells::composed;
use crate::decode::{AND, Attribute, Batch, decode};
use crate::error::{Error, Result, Topic, shown};
use crate::schema::{Activity, Cases, Schema};
use crate::table::{Coded, NONE};

/// Converts the rows of one chunk.
pub(super) struct RowsBuilder<'a> {
    pub(super) series: &'a mut SeriesState,
    pub(super) progress: &'a mut Progress,
    pub(super) context: &'a mut Context,
}

impl RowsBuilder<'_> {
    pub(super) fn rows(&mut self, parsed: Parsed<'_>) -> Result<Rows> {
        let table = parsed.schema.reshape(parsed.table)?;
        let (rows, ranks) = self.assemble(Parsed { table, ..parsed })?;
        if !ranks.is_empty() {
            let message =
                "events at one time keep the file's order, whatever its sorting column says";
            self.context.warn(parsed.place.locate(Error::new(message)));
        }
        Ok(rows)
    }

    /// Converts a table that has been reshaped, and sorts its rows by time.
    pub(super) fn sorted_rows(&mut self, parsed: Parsed<'_>) -> Result<Rows> {
        let (mut rows, ranks) = self.assemble(parsed)?;
        rows.sort(&ranks);
        Ok(rows)
    }

    /// Converts a table that has been reshaped. Returns its rows and their [`Batch::ranks`].
    fn assemble(&mut self, parsed: Parsed<'_>) -> Result<(Rows, Vec<i64>)> {
        let Parsed { table, schema, header, separators, place } = parsed;
        if header.is_some() && self.progress.header.as_deref() != header {
            self.progress.header = header.map(String::from);
            self.series.header.clone_from(&self.progress.header);
        }
        let (path, selection) = (place.find(1).0, &self.context.selection);
        // A batch stores trace attributes only where they change, but here every row needs them.
        let of_traces = table.names().iter().filter(|it| attribute_in(it).1 && !schema.uses(it));
        let values = |it| selection.has(&composed(attribute_in(it).0)).then(|| table.values(it));
        let of_traces: Vec<_> = of_traces.map(values).collect();
        let mut batch = decode(table, schema, selection);

        self.context.shared.other_lines += batch.other_lines as u64;
        self.context.notes.path = path.into();
        let asked = self.context.notes.questions.len();
        let times = self.times(&mut batch, schema).map_err(|error| place.locate(error))?;
        let columns = self.columns(&mut batch, of_traces);
        refuse_rounded_cases(&mut batch);
        let Coded { texts: case_names, codes: cases } =
            self.cases(std::mem::take(&mut batch.cases), schema, separators);
        self.report(&mut batch, place, asked);
        let propositions = |text| match (&schema.activity, composed(text)) {
            (Activity::Columns(_), name) => vec![name.into_owned()],
            (Activity::Signals(_), names) => names.split(AND).skip(1).map(String::from).collect(),
        };
        let has_many_traces = self.context.shared.is_dataset && self.context.is_collection;
        let is_one_trace = matches!(schema.cases, Cases::File) && !has_many_traces;
        let paths = batch.lines.iter().map(|&line| place.find(line).0);
        let has_others =
            matches!(place, LineMap::Scattered(_)) && paths.clone().any(|it| it != path);
        let shown_path = |path: &Path| visible(&path.to_string_lossy());
        let rows = Rows {
            stream: self.series.stream,
            file: shown_path(path),
            files: if has_others { paths.map(shown_path).collect() } else { Box::default() },
            are_complete: false,
            has_one_clock: self.series.times.are_dates() || is_one_trace,
            horizon: None,
            lines: batch.lines.iter().map(|&line| place.find(line).1).collect(),
            times,
            cases,
            case_names,
            symbol_names: batch.activities.texts.iter().map(propositions).collect(),
            symbols: batch.activities.codes,
            ignores_case: schema.options.ignore_case,
            columns,
        };
        Ok((rows, batch.ranks))
    }

    fn times(&mut self, batch: &mut Batch, schema: &Schema) -> Result<Vec<Time>> {
        let (running, notes) = (&mut self.series.times, &mut self.context.notes);
        let before = running.last();
        for (row, error) in running.resolve(&mut batch.times, &schema.options, notes)? {
            if std::mem::replace(&mut batch.activities.codes[row], NONE) != NONE {
                batch.bad_rows.push(error.at(batch.lines[row]));
            }
        }
        let mut times = std::mem::take(&mut batch.times.times);
        let first = before.map(Time::new).or(times.iter().copied().find(|&it| it != Time::NONE));
        let Some(mut last) = first else { return Ok(Vec::new()) };
        times.resize(batch.lines.len(), Time::NONE);
        for (row, time) in times.iter_mut().enumerate() {
            match *time {
                Time::NONE if schema.shape.is_raw => *time = last,
                Time::NONE if batch.activities.codes[row] != NONE && notes.warnings.is_empty() => {
                    let hint = "a time bound cannot be checked on their traces";
                    notes.warn(
                        Error::new("some events have no time").hint(hint).at(batch.lines[row]),
                    );
                }
                own => last = own,
            }
        }
        Ok(times)
    }

    /// `of_traces` has the values of the traces' attributes, in the batch's order.
    fn columns(&mut self, batch: &mut Batch, of_traces: Vec<Option<Values>>) -> Vec<Column> {
        let (mut of_traces, mut columns) = (of_traces.into_iter(), Vec::new());
        for (name, attribute) in batch.attributes.drain(..) {
            let (is_of_trace, values) = match attribute {
                Attribute::OfSteps(values) => (false, Some(values)),
                Attribute::Deferred => (false, None),
                Attribute::OfTraces(_) => (true, of_traces.next().flatten()),
            };
            let values = values.map(|values| self.respelt(&name, values, &batch.lines));
            columns.push(Column { name, is_of_trace, values });
        }
        columns
    }

    fn respelt(&mut self, name: &str, values: Values, lines: &[u32]) -> Values {
        /// The most attributes whose number format is remembered.
        const REMEMBERED: usize = 1_000;
        let numbers = &mut self.series.numbers;
        let mut evidence = numbers.get(name).copied().unwrap_or_default();
        let (values, question) =
            self.context.shared.convention.normalise_more(values, &mut evidence);
        if numbers.len() < REMEMBERED || numbers.contains_key(name) {
            numbers.insert(name.into(), evidence);
            if let Some((row, error)) = question {
                self.context.notes.ask(Topic::Numbers(name.into()), error.at(lines[row as usize]));
            }
        }
        values
    }

    /// Replaces the case names in `cases` with the final names of their traces.
    fn cases(&mut self, mut cases: Coded, schema: &Schema, separators: u32) -> Coded {
        let is_marked = matches!(schema.cases, Cases::Marked(_));
        if !is_marked && cases.texts.iter().all(|name| !name.is_empty() && name.is_ascii()) {
            return cases;
        }
        let (mut names, mut known) = (Names::default(), vec![NONE; cases.texts.len()]);
        let open = self.progress.trace.filter(|_| is_marked);
        self.progress.trace = open.filter(|_| separators == 0);
        for code in cases.codes.iter_mut().filter(|code| **code != NONE) {
            if known[*code as usize] == NONE {
                let name = match cases.texts.get(*code) {
                    "" => Cow::Borrowed(&*self.series.name),
                    // A marked trace's text is the number of separators before it in the chunk.
                    place if is_marked => {
                        let count = &mut self.context.shared.marked_traces;
                        let number = open.filter(|_| place == "0").unwrap_or(*count + 1);
                        *count = number.max(*count);
                        self.progress.trace = (place.parse() == Ok(separators)).then_some(number);
                        format!("#{number}").into()
                    }
                    name => composed(name),
                };
                known[*code as usize] = names.intern(&name);
            }
            *code = known[*code as usize];
        }
        Coded { texts: names, ..cases }
    }

    /// Reports bad rows and warnings, and locates the new questions, which follow the first
    /// `asked`.
    fn report(&mut self, batch: &mut Batch, place: LineMap<'_>, asked: usize) {
        let context = &mut *self.context;
        batch.bad_rows.sort_by_key(|error| error.line);
        batch.bad_rows.drain(..).for_each(|error| context.bad_line(place.locate(error)));
        batch.warnings.append(&mut context.notes.warnings);
        batch.warnings.drain(..).for_each(|warning| context.warn(place.locate(warning)));
        for question in context.notes.questions.iter_mut().skip(asked) {
            question.error = place.locate(question.error.clone());
        }
    }
}

/// Marks a step as a bad row if its case id was rounded, and so may be shared by several cases.
fn refuse_rounded_cases(Batch { cases, activities, lines, bad_rows, .. }: &mut Batch) {
    if !cases.texts.iter().any(is_rounded) {
        return;
    }
    for ((&case, activity), &line) in
        cases.codes.iter().zip(&mut activities.codes).zip(lines.iter())
    {
        if *activity != NONE && is_rounded(cases.texts.get(case)) {
            let message =
                format!("a spreadsheet has rounded the case id {}", shown(cases.texts.get(case)));
            bad_rows.push(Error::new(message).hint("export the column as text").at(line));
            *activity = NONE;
        }
    }
}
