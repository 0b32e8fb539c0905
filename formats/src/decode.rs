//! The third stage of reading: converts a table of rows to a typed batch. It needs only the schema,
//! so batches are decoded in parallel.

use hashbrown::{HashMap, HashSet};
use spoor_model::spelling::attribute_in;
use spoor_model::{Names, Value, Values};

use crate::cells::{composed, truth};
use crate::error::{Error, Warning, shown};
use crate::schema::{Activity, Cases, Schema};
use crate::table::{Coded, NONE, RowKind, Table};
use crate::time::{TimeParser, Times, scaled};

/// Separates the names of a step's propositions in [`Batch::activities`]. No cell starts with it.
pub(crate) const AND: char = '\0';

/// What to decode.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    /// The step attributes to decode, in lower case. `None` selects all of them.
    pub(crate) attributes: Option<HashSet<String>>,
    /// Whether to decode only attributes, because an earlier pass has read the steps.
    pub(crate) is_attributes_only: bool,
}

#[derive(Default)]
pub(crate) struct Batch {
    /// The line number of each row.
    pub(crate) lines: Vec<u32>,
    /// Each row's case. A blank name means the trace that is the whole file. A trace whose bounds
    /// are marked in the file has its number as its name.
    pub(crate) cases: Coded,
    /// Each row's activity. A row without an activity is not a step.
    pub(crate) activities: Coded,
    pub(crate) times: Times,
    /// Each row's rank, or empty. Of two steps with equal times, the lower rank comes first.
    pub(crate) ranks: Vec<i64>,
    pub(crate) trace_names: CaseValues,
    pub(crate) labels: CaseValues,
    pub(crate) attributes: Vec<(String, Attribute)>,
    /// The keys in [`Schema::unseen`] that occur in these rows.
    pub(crate) seen: Vec<String>,
    /// Sorted by line.
    pub(crate) bad_rows: Vec<Error>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) other_lines: usize,
}

pub(crate) enum Attribute {
    OfSteps(Values),
    /// A step attribute that was not selected for decoding.
    Deferred,
    OfTraces(CaseValues),
}

/// A column that should have one value per case. It stores only the rows where a case's value first
/// appears or changes.
#[derive(Default)]
pub(crate) struct CaseValues {
    texts: Names,
    rows: Vec<(u32, u32)>,
}

impl Selection {
    pub(crate) fn of<S: AsRef<str>>(attributes: &[S]) -> Self {
        let names = attributes.iter().map(|name| name.as_ref().to_lowercase());
        Self { attributes: Some(names.collect()), is_attributes_only: false }
    }

    pub(crate) fn has(&self, attribute: &str) -> bool {
        self.attributes.as_ref().is_none_or(|names| names.contains(&attribute.to_lowercase()))
    }

    /// Whether a reader must parse the cells of this column.
    pub(crate) fn needs(&self, column: &str, schema: &Schema) -> bool {
        let (name, is_of_traces) = attribute_in(column);
        let makes_steps = || is_of_traces || schema.reads(column);
        self.has(&composed(name))
            || schema.reshapes_by(column)
            || !self.is_attributes_only && makes_steps()
    }
}

impl CaseValues {
    fn new(table: &Table, columns: &[impl AsRef<str>], cases: &Coded) -> Self {
        let (mut values, mut last) = (Self::default(), HashMap::new());
        table.each_text(columns, "+", |row, text| {
            let case = cases.codes[row as usize];
            if case != NONE && last.get(&case).is_none_or(|&id| values.texts.get(id) != text) {
                let id = values.texts.intern(text);
                last.insert(case, id);
                values.rows.push((row, id));
            }
        });
        values
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        self.rows.iter().map(|&(row, id)| (row as usize, self.texts.get(id)))
    }
}

/// Decodes `table`, which must already have been [reshaped](Schema::reshape).
pub(crate) fn decode(mut table: Table, schema: &Schema, selection: &Selection) -> Batch {
    let mut batch = Batch::default();
    if !selection.is_attributes_only {
        batch = steps(&mut table, schema);
    }
    for column in table.names().iter().filter(|column| !schema.uses(column)) {
        let (name, is_of_traces) = attribute_in(column);
        let name = composed(name).into_owned();
        let attribute = match is_of_traces {
            true if selection.is_attributes_only => continue,
            true => Attribute::OfTraces(CaseValues::new(&table, &[column], &batch.cases)),
            false if selection.has(&name) => Attribute::OfSteps(table.values(column)),
            false => Attribute::Deferred,
        };
        batch.attributes.push((name, attribute));
    }
    Batch { lines: table.lines, ..batch }
}

fn steps(table: &mut Table, schema: &Schema) -> Batch {
    let (mut bad_rows, mut warnings) =
        (std::mem::take(&mut table.bad_rows), std::mem::take(&mut table.warnings));
    let (mut times, mut faults) = times(table, schema);
    let mut cases = cases(table, schema);
    let mut activities = match &schema.activity {
        Activity::Columns(columns) => table.coded(columns),
        Activity::Signals(numeric) => signals(table, numeric, schema, &mut faults),
    };
    let is_marked = matches!(schema.cases, Cases::Marked(_));
    let stray = if schema.shape.keeps_strays { cases.texts.intern("") } else { NONE };
    let mut lacking = Vec::new();
    for (row, (case, activity)) in cases.codes.iter_mut().zip(&mut activities.codes).enumerate() {
        match table.kind(row) {
            RowKind::Event if *case != NONE && *activity != NONE => {}
            RowKind::Event if *activity != NONE && stray != NONE => *case = stray,
            RowKind::Event => {
                let what = if *activity == NONE { "activity" } else { "case" };
                lacking.push((row as u32, Error::new(format!("this event has no {what}"))));
            }
            RowKind::Trace if is_marked => *activity = NONE,
            RowKind::Trace | RowKind::Clock => (*case, *activity) = (NONE, NONE),
        }
    }
    if let Some((column, wanted)) = &schema.only {
        table.each_text(&[column], "", |row, transition| {
            if !transition.eq_ignore_ascii_case(wanted) {
                activities.codes[row as usize] = NONE;
            }
        });
    }
    // An invalid time does not matter in a row that is not a step.
    faults.retain(|&(row, _)| {
        activities.codes[row as usize] != NONE && cases.codes[row as usize] != NONE
    });
    for (row, error) in lacking.into_iter().chain(faults) {
        let row = row as usize;
        (cases.codes[row], activities.codes[row]) = (NONE, NONE);
        times.clear(row);
        bad_rows.push(error.at(table.lines[row]));
    }
    bad_rows.sort_by_key(|error| error.line);
    if let Some(last) =
        bad_rows.pop_if(|error| error.line.is_some() && error.line == table.unfinished)
    {
        warnings.push(last.into_unfinished());
    }
    let mut ranks = vec![0; if schema.sorting.is_some() { table.len() } else { 0 }];
    table.each_text(schema.sorting.as_slice(), "", |row, text| {
        ranks[row as usize] = scaled(text, 1).and_then(|rank| rank.try_into().ok()).unwrap_or(0);
    });
    let names = if is_marked { schema.cases.columns() } else { &[] };
    let unseen = schema.unseen.iter().map(|(_, name)| name);
    Batch {
        trace_names: CaseValues::new(table, names, &cases),
        labels: CaseValues::new(table, schema.label.as_slice(), &cases),
        seen: unseen.filter(|name| table.names().find(name).is_some()).cloned().collect(),
        other_lines: table.other_lines,
        cases,
        activities,
        times,
        ranks,
        bad_rows,
        warnings,
        ..Batch::default()
    }
}

fn times(table: &Table, schema: &Schema) -> (Times, Vec<(u32, Error)>) {
    let options = &schema.options;
    if !schema.clock.columns.is_empty() {
        return schema.clock.read(table, options);
    }
    let late = table.names().iter().find(|key| schema.is_late_time(key));
    late.map(|key| TimeParser::new(vec![key.into()], table, options).read(table, options))
        .unwrap_or_default()
}

fn cases(table: &Table, schema: &Schema) -> Coded {
    let mut coded = Coded::default();
    match &schema.cases {
        Cases::Columns(columns) => return table.coded(columns),
        Cases::File => coded.codes = vec![coded.texts.intern(""); table.len()],
        Cases::Marked(_) => {
            for rows in table.traces.chunk_by(|a, b| a == b) {
                let code = coded.texts.intern(&rows[0].to_string());
                coded.codes.resize(coded.codes.len() + rows.len(), code);
            }
        }
    }
    coded
}

/// Returns the names of each row's true columns, each preceded by [`AND`].
fn signals(
    table: &Table,
    numeric: &[String],
    schema: &Schema,
    faults: &mut Vec<(u32, Error)>,
) -> Coded {
    // `held` has each row's set of true columns so far, as an index into `sets`. Every set but the
    // empty set is stored as an earlier set plus one column.
    let (mut held, mut sets) = (vec![0; table.len()], vec![(0, "")]);
    let is_signal = |name: &&str| !schema.uses(name) && !attribute_in(name).1;
    for name in table.names().iter().filter(is_signal) {
        let (is_listed, mut extended) = (numeric.iter().any(|other| other == name), HashMap::new());
        table.each_text(&[name], "", |row, text| {
            let holds = match (truth(text), Value::from(text)) {
                (Some(holds), _) => holds && (is_listed || text.eq_ignore_ascii_case("true")),
                (None, Value::Number(number)) => is_listed && number.digits() != 0,
                (None, _) if !is_listed || spoor_model::number::is_missing(text) => false,
                (None, _) => {
                    let message =
                        format!("the signal {} is {}, not true or false", shown(name), shown(text));
                    return faults.push((row, Error::new(message)));
                }
            };
            if holds {
                let set = &mut held[row as usize];
                *set = *extended.entry(*set).or_insert_with(|| {
                    sets.push((*set, name));
                    sets.len() - 1
                });
            }
        });
    }
    let (mut texts, mut known) = (Names::default(), vec![NONE; sets.len()]);
    let code = |set: usize| {
        if known[set] == NONE {
            let members =
                std::iter::successors(Some(set), |&it| Some(sets[it].0)).take_while(|&it| it > 0);
            let names = Vec::from_iter(members.map(|it| format!("{AND}{}", sets[it].1)));
            known[set] = texts.intern(&names.into_iter().rev().collect::<String>());
        }
        known[set]
    };
    Coded { codes: held.into_iter().map(code).collect(), texts }
}
