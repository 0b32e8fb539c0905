//! The log under construction: its traces, columns, notes and size.

use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::{
    AttributeId, Budget, Source, SymbolId, TraceInfo, TraceSetBuilder, Values, limits,
};

use crate::decimal::NumberFormat;
use crate::error::{ANY_LENGTH, Error, Result};
use crate::notes::Notes;
use crate::open::stem;
use crate::options::Options;

/// The limits are checked each time that the log has grown by this much.
const CHECKED_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(crate) struct LogBuilder {
    pub(crate) options: Arc<Options>,
    pub(crate) budget: Budget,
    pub(crate) traces: TraceSetBuilder,
    pub(crate) notes: Notes,
    /// The name of the current file's format. A reader may replace it with a more exact name.
    pub(crate) format: &'static str,
    pub(crate) operators: Option<Vec<String>>,
    /// The attributes that come from tables. The attributes of sample files are in `traces`.
    pub(crate) columns: HashMap<String, Column>,
    pub(crate) convention: NumberFormat,
    /// Whether the file is one of several. If so, a file without cases is one trace.
    pub(crate) in_collection: bool,
    /// The number of the file that is being read.
    pub(crate) source: u32,
    /// The counts so far: rows plus traces, attribute values, and distinct symbols.
    rows: usize,
    values: usize,
    symbols: u32,
    bytes: usize,
    next_check: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Column {
    pub(crate) of_steps: Values,
    pub(crate) of_traces: Values,
    /// Whether the steps' values were left in the file.
    pub(crate) is_deferred: bool,
}

impl LogBuilder {
    pub(crate) fn new(options: Arc<Options>, budget: Budget) -> Self {
        let mut traces = TraceSetBuilder::new();
        if options.ignore_case {
            traces.ignore_case();
        }
        Self {
            notes: Notes::new(options.skip_bad_rows),
            options,
            budget,
            traces,
            format: "",
            operators: None,
            columns: HashMap::new(),
            convention: NumberFormat::default(),
            in_collection: false,
            source: 0,
            rows: 0,
            values: 0,
            symbols: 0,
            bytes: 0,
            next_check: CHECKED_BYTES,
        }
    }

    pub(crate) fn start_file(&mut self, path: &std::path::Path) {
        self.source = self.traces.source(Source::File(path.into()));
        self.notes.path = path.into();
    }

    /// Returns the column of this attribute, and adds it if it is new.
    pub(crate) fn column(&mut self, name: &str) -> Result<&mut Column> {
        if self.traces.attribute_key(name) as usize >= limits::COLUMNS {
            return Err(Error::too_many_columns());
        }
        Ok(self.columns.entry_ref(name).or_default())
    }

    /// Counts more rows or traces, and their attribute values, towards the limits.
    #[inline]
    pub(crate) fn count(&mut self, rows: usize, values: usize) -> Result<()> {
        self.rows += rows;
        self.values += values;
        self.hold(24 * rows + 8 * values)
    }

    pub(crate) fn count_trace(&mut self, name: &str) -> Result<()> {
        self.count(1, 0)?;
        self.hold(96 + 2 * name.len())
    }

    /// Adds `bytes` to the estimate of the memory in use.
    #[inline]
    pub(crate) fn hold(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes < self.next_check { Ok(()) } else { self.check_size() }
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.budget.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Whether `logs` more logs of this size fit in memory. A failed allocation would abort.
    pub(crate) fn has_room_for(&self, logs: usize) -> bool {
        let bytes = self.bytes.saturating_mul(logs).saturating_add(4 * CHECKED_BYTES);
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
    }

    #[cold]
    fn check_size(&mut self) -> Result<()> {
        let refuse = |limit: String| {
            Err(Error::new(format!("the log is past the limit of {limit}")).hint(format!(
                "{ANY_LENGTH}; or split the log, or leave out columns that no rule reads"
            )))
        };
        self.check_cancelled()?;
        if self.rows > limits::STEPS {
            return refuse(format!("{} steps", limits::STEPS));
        } else if self.values > limits::ATTRIBUTE_VALUES {
            return refuse(format!("{} attribute values", limits::ATTRIBUTE_VALUES));
        } else if !self.has_room_for(1) {
            // There is not enough memory for the columns to double again.
            return refuse("the memory at hand".into());
        }
        self.next_check = self.bytes + CHECKED_BYTES;
        Ok(())
    }

    /// The symbol of a step where just this event holds.
    #[inline]
    pub(crate) fn event(&mut self, name: &str) -> SymbolId {
        let symbol = self.traces.event(name);
        self.meet(symbol, name.len())
    }

    /// The symbol of a step where these propositions hold.
    pub(crate) fn symbol<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> SymbolId {
        let mut bytes = 0;
        let names = names.into_iter().inspect(|name| bytes += name.as_ref().len() + 4);
        let symbol = self.traces.symbol_of(names);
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

    pub(crate) fn attribute(&mut self, name: &str, value: &str) -> AttributeId {
        self.bytes += 2 * value.len();
        self.traces.attribute(name, value)
    }

    /// Adds a step without a time or attributes to the open trace.
    #[inline]
    pub(crate) fn step(&mut self, symbol: SymbolId, line: u32) -> Result<()> {
        self.traces.step(symbol, None, line, &[]);
        self.count(1, 0)
    }

    /// Ends a trace without a name or attributes.
    pub(crate) fn end_trace(&mut self, label: Option<bool>, line: u32) -> Result<()> {
        self.traces.end_trace(TraceInfo { label, place: line, ..TraceInfo::default() }, &[]);
        self.count_trace("")
    }

    /// Ends a trace that is a whole file, and is named after it.
    pub(crate) fn end_file_as_trace(&mut self) -> Result<()> {
        let name = stem(&self.notes.path);
        self.traces
            .end_trace(TraceInfo { name: Some(&name), place: 1, ..TraceInfo::default() }, &[]);
        self.count_trace(&name)
    }
}
