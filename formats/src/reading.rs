//! What every reader writes to: the traces so far, and what there is to say about them.

use std::path::PathBuf;

use spoor_model::{
    AttributeId, Budget, Source, SymbolId, TraceInfo, TraceSet, TraceSetBuilder, limits,
};

use crate::error::{Error, Question, Result, Topic, Warning, shown};
use crate::input::cancelled;
use crate::table::lookalikes;
use crate::{Format, Log, Options};

/// Warnings, and skipped rows, that are reported one by one. The rest are counted.
const REPORTED: usize = 20;

/// Activities that are searched for two that look alike.
const COMPARED: usize = 10_000;

/// The limits are checked each time that the log has grown by this much.
const CHECKED_BYTES: usize = 16 << 20;

pub(crate) struct Reading<'a> {
    pub(crate) options: &'a Options,
    pub(crate) budget: &'a Budget,
    pub(crate) builder: TraceSetBuilder,
    pub(crate) operators: Option<Vec<String>>,
    /// Whether the file is one of a folder or glob, where a file without cases is one trace.
    pub(crate) in_collection: bool,
    path: PathBuf,
    details: Vec<(String, String)>,
    warnings: Vec<Warning>,
    questions: Vec<Question>,
    unreported: usize,
    skipped: usize,
    /// Steps and traces, and attribute values, so far.
    steps: usize,
    values: usize,
    /// Distinct symbols and attribute values so far.
    symbols: u32,
    attributes: u32,
    bytes: usize,
    next_check: usize,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(options: &'a Options, budget: &'a Budget, in_collection: bool) -> Self {
        let mut builder = TraceSetBuilder::new();
        if options.ignore_case {
            builder.ignore_case();
        }
        Self {
            options,
            budget,
            builder,
            operators: None,
            in_collection,
            path: PathBuf::new(),
            details: Vec::new(),
            warnings: Vec::new(),
            questions: Vec::new(),
            unreported: 0,
            skipped: 0,
            steps: 0,
            values: 0,
            symbols: 0,
            attributes: 0,
            bytes: 0,
            next_check: CHECKED_BYTES,
        }
    }

    pub(crate) fn start_file(&mut self, path: PathBuf) {
        self.builder.source(Source::File(path.clone()));
        self.path = path;
    }

    /// The name of a trace that is a whole file: the file's, without its extensions.
    pub(crate) fn file_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()
    }

    /// Records how the file was read. Among several files, the first to say speaks for all.
    pub(crate) fn detail(&mut self, name: &str, value: impl AsRef<str>) {
        if self.details.iter().all(|(known, _)| known != name) {
            self.details.push((name.into(), spoor_model::spelling::visible(value.as_ref())));
        }
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < 2 * REPORTED {
            self.warnings.push(warning.in_file(&self.path));
        } else {
            self.unreported += 1;
        }
    }

    /// Notes what the file leaves open. Among several files, the first to ask speaks for all.
    pub(crate) fn ask(&mut self, topic: Topic, error: Error) {
        if self.questions.iter().all(|asked| asked.topic != topic) {
            self.questions.push(Question { topic, error: error.in_file(&self.path) });
        }
    }

    /// Stops at a row that cannot be read, or skips it with a warning, as the options say.
    #[cold]
    pub(crate) fn bad_row(&mut self, mut error: Error) -> Result<()> {
        if !self.options.skip_bad_rows {
            let skip = "set the `bad_rows` option to `skip` to leave such rows out";
            let hint = error.hint.take().map_or(skip.into(), |hint| format!("{hint}, or {skip}"));
            return Err(error.hint(hint));
        }
        self.skipped += 1;
        if self.skipped <= REPORTED {
            self.warn(Error { message: format!("skipped: {}", error.message), ..error });
        }
        Ok(())
    }

    /// Accounts for one more step or trace with this many attribute values.
    #[inline]
    pub(crate) fn count(&mut self, values: usize) -> Result<()> {
        self.steps += 1;
        self.values += values;
        self.hold(32 + 8 * values)
    }

    /// Accounts for about this many more bytes of memory.
    #[inline]
    pub(crate) fn hold(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes < self.next_check { Ok(()) } else { self.check_size() }
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.budget.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    #[cold]
    fn check_size(&mut self) -> Result<()> {
        let refuse = |limit: String| {
            Err(Error::new(format!("the log is past the limit of {limit}"))
                .hint("split the log, or leave out columns that no rule reads"))
        };
        self.check_cancelled()?;
        if self.steps > limits::STEPS {
            return refuse(format!("{} steps", limits::STEPS));
        } else if self.values > limits::ATTRIBUTE_VALUES {
            return refuse(format!("{} attribute values", limits::ATTRIBUTE_VALUES));
        }
        // A failed allocation aborts, so ask first whether the columns could double once more.
        let mut room = Vec::<u8>::new();
        if std::hint::black_box(&mut room)
            .try_reserve_exact(self.bytes + 4 * CHECKED_BYTES)
            .is_err()
        {
            return refuse("the memory at hand".into());
        }
        self.next_check = self.bytes + CHECKED_BYTES;
        Ok(())
    }

    /// The symbol of a step where just this event holds.
    #[inline]
    pub(crate) fn event(&mut self, name: &str) -> SymbolId {
        let symbol = self.builder.event(name);
        self.meet(symbol, name.len())
    }

    /// The symbol of a step where these propositions hold.
    pub(crate) fn symbol<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> SymbolId {
        let mut bytes = 0;
        let names = names.into_iter().inspect(|name| bytes += name.as_ref().len() + 4);
        let symbol = self.builder.symbol_of(names);
        self.meet(symbol, bytes)
    }

    #[inline]
    fn meet(&mut self, symbol: SymbolId, bytes: usize) -> SymbolId {
        if symbol >= self.symbols {
            self.symbols = symbol + 1;
            self.bytes += bytes + 48;
        }
        symbol
    }

    /// The id of a value of the attribute whose name has the number `key`.
    #[inline]
    pub(crate) fn attribute(&mut self, key: u32, value: &str) -> AttributeId {
        let id = self.builder.attribute_value(key, value);
        if id >= self.attributes {
            self.attributes = id + 1;
            self.bytes += value.len() + 24;
        }
        id
    }

    /// Adds a step without a time or attributes to the open trace.
    #[inline]
    pub(crate) fn step(&mut self, symbol: SymbolId, line: u32) -> Result<()> {
        self.builder.step(symbol, None, line, &[]);
        self.count(0)
    }

    /// Ends a trace without a name or attributes.
    pub(crate) fn end_trace(&mut self, label: Option<bool>, line: u32) -> Result<()> {
        self.builder.end_trace(TraceInfo { label, place: line, ..TraceInfo::default() }, &[]);
        self.count_trace("")
    }

    /// Ends a trace that is a whole file, and is named after it.
    pub(crate) fn end_file_as_trace(&mut self) -> Result<()> {
        let name = self.file_name();
        self.builder
            .end_trace(TraceInfo { name: Some(&name), place: 1, ..TraceInfo::default() }, &[]);
        self.count_trace(&name)
    }

    pub(crate) fn count_trace(&mut self, name: &str) -> Result<()> {
        self.count(0)?;
        self.hold(96 + 2 * name.len())
    }

    /// Whether a label is positive, by the `positive` option or else by its usual meaning.
    pub(crate) fn is_positive(&self, label: &str) -> Result<bool> {
        let among = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(label));
        match self.options.positive.as_slice() {
            [] if among("1 1.0 + true yes y positive pos pass passed ok good success") => Ok(true),
            [] if among("0 0.0 -1 - false no n negative neg fail failed bad failure") => Ok(false),
            [] => Err(Error::new(format!(
                "cannot tell whether the label {} is positive",
                shown(label)
            ))
            .hint("list the positive labels with the `positive` option, or set the `label` option to `none`")),
            positive => Ok(positive.iter().any(|word| word.eq_ignore_ascii_case(label))),
        }
    }

    /// Accepts a trace that loops for ever only if the user asked to cut such traces.
    pub(crate) fn cut_loop(&mut self, line: u32) -> Result<()> {
        if !self.options.cut {
            return Err(Error::new("this trace is infinite: it ends in a loop").at(line).hint(
                "Spoor reads finite traces; the `cut` option keeps one round of each loop, which can make labels wrong",
            ));
        }
        if self.details.iter().all(|(name, _)| name != "infinite traces") {
            self.detail("infinite traces", "cut after one round of the loop");
            self.warn(
                Error::new("infinite traces were cut, so their labels may no longer hold").at(line),
            );
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, format: Format) -> Log {
        if self.skipped > 0 {
            self.detail("skipped rows", self.skipped.to_string());
        }
        if self.skipped > REPORTED {
            self.warnings.push(Error::new(format!("{} rows were skipped in all", self.skipped)));
        }
        if self.unreported > 0 {
            self.warnings
                .push(Error::new(format!("{} more warnings are not shown", self.unreported)));
        }
        let traces = positives_first(self.builder.build());
        if matches!(format, Format::Csv | Format::Xes | Format::Json | Format::Parquet) {
            let warning = lookalikes(traces.propositions().take(COMPARED));
            self.warnings.extend(warning.map(|warning| match self.in_collection {
                true => warning,
                false => warning.in_file(&self.path),
            }));
        }
        if !self.options.positive.is_empty()
            && traces.iter().all(|trace| trace.label() != Some(true))
        {
            self.warnings.push(
                Error::new("no trace has a label that the `positive` option lists")
                    .hint("the `label` option names the column that holds the labels"),
            );
        }
        Log {
            traces,
            format,
            details: self.details,
            warnings: self.warnings,
            questions: self.questions,
            operators: self.operators,
        }
    }
}

fn positives_first(traces: TraceSet) -> TraceSet {
    let ranks = [Some(true), Some(false), None];
    if traces.iter().is_sorted_by_key(|trace| ranks.iter().position(|&rank| rank == trace.label()))
    {
        return traces;
    }
    let mut builder = TraceSetBuilder::new();
    for rank in ranks {
        let chosen = traces.iter().filter(|trace| trace.label() == rank).map(|trace| trace.index());
        builder.extend(&traces.select(chosen), |label| label);
    }
    builder.build()
}
