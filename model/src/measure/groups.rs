//! Groups measurements into rows by the values of some keys.
//!
//! For a step, a key has the step's value, or else its trace's value. For a trace, a key has the
//! first value found in the trace. A key that is a formula has the values `true` and `false`.

use std::sync::Arc;

use hashbrown::HashMap;

use super::list::{Datum, Measurement};
use crate::eval::{Coercion, Cursor, EvalError, Scalar};
use crate::formula::{Arena, Bound, Formula, Measure, Node, Term};
use crate::limits;
use crate::number::Exact;
use crate::traces::{Trace, TraceSet};

/// The value of each key of a table in one row.
pub type RowKey = Arc<[Datum]>;

type Values<'a> = Vec<Option<Scalar<'a>>>;

#[derive(Default)]
struct Rows {
    /// Numbers each distinct key, in order of first appearance.
    numbers: HashMap<Values<'static>, u32>,
    /// For each of those numbers, whether the row has a measurement.
    are_used: Vec<bool>,
}

/// Returns the sorted row keys, and sets the row index of each measurement in `all`. The
/// measurements must be in order of trace and step.
///
/// If steps are measured and no key changes within a trace, each trace's key gets a row even if the
/// row is empty. A team with nothing to measure therefore cannot drop out of a claim about every
/// team.
pub(super) fn assign(
    set: &TraceSet,
    keys: &[Formula],
    all: &mut [Measurement],
) -> Result<Vec<RowKey>, EvalError> {
    if keys.is_empty() {
        return Ok(vec![RowKey::default()]);
    }
    let (mut rows, mut rest) = (Rows::default(), &mut *all);
    let is_of_steps = rest.first().is_none_or(|it| it.step().is_some());
    let mut keeps_empty_rows = is_of_steps;
    set.read_terms(&Vec::from_iter(keys.iter().map(as_term)), Coercion::Verbatim, |cursor| {
        let (mut first, mut own) = (vec![None; keys.len()], Vec::new());
        while let Some(trace) = cursor.next_trace()? {
            keeps_empty_rows &= read_first(cursor, trace, keeps_empty_rows, &mut first);
            if keeps_empty_rows && first.iter().all(Option::is_some) {
                rows.number(&first)?;
            }
            for measurement in Measurement::take(&mut rest, trace) {
                own.clone_from(&first);
                if let Some(step) = measurement.step() {
                    let found = own.iter_mut().zip(cursor.at(step)).filter(|it| it.1.is_some());
                    found.for_each(|(key, value)| *key = value);
                }
                measurement.row = rows.number(&own)?;
                rows.are_used[measurement.row as usize] = true;
            }
        }
        Ok(())
    })?;

    let mut indices = vec![0; rows.are_used.len()];
    let kept =
        rows.numbers.into_iter().filter(|it| keeps_empty_rows || rows.are_used[it.1 as usize]);
    let mut sorted: Vec<(RowKey, u32)> = kept
        .map(|(key, number)| (key.into_iter().zip(keys).map(datum).collect(), number))
        .collect();
    sorted.sort_unstable();
    (0..).zip(&sorted).for_each(|(index, (_, number))| indices[*number as usize] = index);
    all.iter_mut().for_each(|it| it.row = indices[it.row as usize]);
    Ok(sorted.into_iter().map(|(key, _)| key).collect())
}

fn is_term(key: &Formula) -> bool {
    matches!(key[key.root()], Node::Term(_))
}

/// Turns a formula into a term that is 1 where it holds and 0 elsewhere, by counting over the
/// current step only.
fn as_term(key: &Formula) -> Formula {
    if is_term(key) {
        return key.clone();
    }
    let mut arena = Arena::new();
    let (at, within) =
        (arena.import(key), Bound { measure: Measure::Steps, low: 0, high: Some(0) });
    let count = arena.add(Node::Term(Term::Count { at, within: Some(within) }));
    arena.extract(count)
}

fn datum((value, key): (Option<Scalar<'_>>, &Formula)) -> Datum {
    if is_term(key) {
        return value.into();
    }
    Datum::Text((value != Some(Scalar::Number(Exact::ZERO))).to_string().into())
}

/// Fills `first` with the first value of each key in `trace`. Returns true if `compares` is set and
/// no key changes its value later.
fn read_first<'a>(
    cursor: &mut Cursor<'a>,
    trace: Trace<'_>,
    compares: bool,
    first: &mut Values<'a>,
) -> bool {
    let mut is_constant = compares;
    first.fill(None);
    for step in 0..trace.len().max(1) {
        for (known, value) in first.iter_mut().zip(cursor.at(step)) {
            match known {
                None => *known = value,
                Some(_) => is_constant &= value.is_none() || value == *known,
            }
        }
        if !is_constant && first.iter().all(Option::is_some) {
            break;
        }
    }
    is_constant
}

impl Rows {
    fn number(&mut self, key: &Values<'_>) -> Result<u32, EvalError> {
        let numbers: &HashMap<Values<'_>, u32> = &self.numbers;
        if let Some(&number) = numbers.get(key) {
            return Ok(number);
        }
        let number = self.numbers.len();
        if number == limits::TABLE_ROWS {
            return Err(EvalError::TooManyRows);
        }
        let owned = key.iter().map(|value| value.clone().map(Scalar::into_owned));
        self.numbers.insert(owned.collect(), number as u32);
        self.are_used.push(false);
        Ok(number as u32)
    }
}
