//! A small sample that represents a log of any length: its first rows, and each later row that has
//! something new.
//!
//! The audit runs on the sample in place of the whole log. The sample also determines how
//! attributes are read.

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use spoor_formats::live::Rows;
use spoor_model::number::{Amount, is_missing};
use spoor_model::{Nanos, TraceInfo, TraceSet, TraceSetBuilder, Value, Values, limits};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many rows at the start of a log are all kept, with their cases.
const FIRST_ROWS: usize = 1_000;
/// How many kinds of text, such as units, are distinguished once an attribute has too many distinct
/// texts.
const KINDS: usize = 100;
/// The maximum number of characters that are kept of a value.
const TEXT_CHARACTERS: usize = 1_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct RowSample {
    rows: Vec<Row>,
    /// Every attribute that the log has had, whether or not a rule reads it.
    attributes: Vec<String>,
    /// A hash of each attribute, event, text and kind of value that the sample has seen.
    shown: HashSet<u64>,
    /// How many distinct events the sample has. `texts` counts each attribute's distinct texts.
    events: usize,
    texts: HashMap<String, usize>,
    ignores_case: bool,
}

#[derive(Serialize, Deserialize)]
struct Row {
    case: String,
    propositions: Vec<String>,
    time: Option<Nanos>,
    /// Each attribute's name, whether it belongs to the whole trace, and its value.
    values: Vec<(String, bool, String)>,
}

impl RowSample {
    /// Adds the `rows` that have something new, and returns whether the sample changed. Events and
    /// texts that are `named` in the spec are kept regardless of the limits.
    pub(super) fn observe(&mut self, rows: &Rows, named: &HashSet<String>) -> bool {
        let before = (self.rows.len(), self.attributes.len());
        self.ignores_case = rows.ignores_case;
        for column in &rows.columns {
            if self.attributes.len() < limits::COLUMNS && self.shown.insert(hash(0, &column.name)) {
                self.attributes.push(column.name.clone());
            }
        }
        let steps = || (0..rows.lines.len()).filter(|&row| rows.symbols[row] != u32::MAX);
        let mut kept = Vec::from_iter(steps().take(FIRST_ROWS.saturating_sub(self.rows.len())));
        // For each symbol, the hashes of its propositions that the sample has room for.
        let mut events = vec![None; rows.symbol_names.len()];
        for row in steps() {
            let symbol = rows.symbols[row] as usize;
            if events[symbol].is_none() {
                let known = self.events;
                let hashes =
                    rows.symbol_names[symbol].iter().filter_map(|name| self.event(name, named));
                events[symbol] = Some(hashes.collect());
                kept.extend((self.events > known).then_some(row));
            }
        }
        for column in &rows.columns {
            if let Some(values) = &column.values {
                self.new_values(&column.name, values, rows, &events, named, &mut kept);
            }
        }
        kept.sort_unstable();
        kept.dedup();
        self.rows.extend(kept.into_iter().map(|row| Row::of(rows, row)));
        before != (self.rows.len(), self.attributes.len())
    }

    /// The hash of an event, if the sample has it or has room for it.
    fn event(&mut self, name: &str, named: &HashSet<String>) -> Option<u64> {
        let hash = hash(1, name);
        if (self.events < limits::FOLLOWED_NAMES || named.contains(name)) && self.shown.insert(hash)
        {
            self.events += 1;
        }
        self.shown.contains(&hash).then_some(hash)
    }

    /// Adds to `kept` each row in which the attribute has a new text, or a kind of value that is
    /// new for the row's event.
    fn new_values(
        &mut self,
        attribute: &str,
        values: &Values,
        rows: &Rows,
        events: &[Option<Vec<u64>>],
        named: &HashSet<String>,
        kept: &mut Vec<usize>,
    ) {
        let (seed, count) = (hash(2, attribute), self.texts.entry_ref(attribute).or_default());
        let is_new = |text: &&str| {
            let (what, has_room) = match *count < limits::FOLLOWED_NAMES || named.contains(*text) {
                true => (hash(seed, text), true),
                false => (hash(!seed, kind_of(text)), *count < limits::FOLLOWED_NAMES + KINDS),
            };
            let is_new = has_room && self.shown.insert(what);
            *count += usize::from(is_new);
            is_new
        };
        let mut new_texts: HashSet<&str> = values.texts().filter(is_new).collect();
        let mut is_met = vec![[false; 3]; events.len()];
        for (row, value) in values.iter() {
            let (row, symbol) = (row as usize, rows.symbols[row as usize] as usize);
            let Some(Some(events)) = events.get(symbol) else { continue };
            let (kind, mut is_new) = match value {
                Value::Number(number) => (usize::from(number.digits() != 0), false),
                Value::Text(text) => (2, !new_texts.is_empty() && new_texts.remove(text)),
            };
            if !std::mem::replace(&mut is_met[symbol][kind], true) {
                for event in events.iter().chain([&0]) {
                    is_new |= self
                        .shown
                        .insert(xxh3_64_with_seed(&event.to_le_bytes(), seed ^ kind as u64));
                }
            }
            kept.extend(is_new.then_some(row));
        }
    }

    /// The sample as traces. The first rows are grouped by case. Each later row becomes the second
    /// step of a separate trace.
    pub(super) fn traces(&self) -> TraceSet {
        let (first, others) = self.rows.split_at(self.rows.len().min(FIRST_ROWS));
        let mut builder = TraceSetBuilder::new();
        if self.ignores_case {
            builder.ignore_case();
        }
        self.rows
            .iter()
            .flat_map(|row| &row.propositions)
            .for_each(|name| _ = builder.proposition(name));
        self.attributes.iter().for_each(|name| _ = builder.attribute_key(name));
        let origin = self.rows.iter().find_map(|row| row.time);
        for trace in cases(first).into_iter().chain(others.iter().map(|row| vec![&first[0], row])) {
            let mut of_trace = Vec::new();
            for Row { propositions, values, .. } in &trace {
                let mut own = Vec::new();
                for (name, is_of_trace, value) in values {
                    if *is_of_trace { &mut of_trace } else { &mut own }
                        .push(builder.attribute(name, value));
                }
                // Only whether there are times matters here.
                let symbol = builder.symbol_of(propositions);
                builder.step(symbol, origin.map(|_| 0), 0, &own);
            }
            of_trace.reverse();
            builder.end_trace(
                TraceInfo { name: Some(&trace[0].case), origin, ..TraceInfo::default() },
                &of_trace,
            );
        }
        builder.build()
    }

    /// Whether the sample still has every row of the log.
    pub(super) fn has_every_row(&self) -> bool {
        self.rows.len() < FIRST_ROWS
    }
}

impl Row {
    fn of(rows: &Rows, row: usize) -> Self {
        let values = rows.columns.iter().filter_map(|column| {
            let value = column.values.as_ref()?.get(row as u32)?;
            Some((
                column.name.clone(),
                column.is_of_trace,
                value.text().chars().take(TEXT_CHARACTERS).collect(),
            ))
        });
        Self {
            case: rows.case_names.get(rows.cases[row]).into(),
            propositions: rows.symbol_names[rows.symbols[row] as usize].clone(),
            time: rows.times.get(row).and_then(|time| time.get()),
            values: values.collect(),
        }
    }
}

/// Groups `rows` by case, in order of first occurrence.
fn cases(rows: &[Row]) -> Vec<Vec<&Row>> {
    let (mut cases, mut indices) = (Vec::new(), HashMap::new());
    for row in rows {
        let index = *indices.entry(&row.case).or_insert(cases.len());
        cases.resize_with(indices.len(), Vec::new);
        cases[index].push(row);
    }
    cases
}

/// Classifies a text, so that texts that are parsed the same way have the same kind.
fn kind_of(text: &str) -> &str {
    match Amount::split(text.trim()) {
        Some(amount) => amount.unit,
        None if is_missing(text) => "",
        None if text.starts_with(|c: char| c.is_ascii_digit()) => "0",
        None => "a",
    }
}

/// This hash must not change between releases, because saved states contain hashes.
fn hash(seed: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed)
}
