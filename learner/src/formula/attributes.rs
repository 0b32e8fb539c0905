//! Which attributes the learner reads.

use spoor_model::{Column, TraceSet, Unit, Value, spelling};

use super::Error;

/// The traces, and the values, that show what kind of attribute one is.
const LOOKED_AT: usize = 200;
/// Seconds since 1970, from the year 2001 to 2049.
const EPOCH_SECONDS: std::ops::Range<f64> = 1e9..2.5e9;

/// The attributes that `names` stand for, sorted.
pub(super) fn named(names: &[String], classes: [&TraceSet; 2]) -> Result<Vec<String>, Error> {
    let mut known = all(classes);
    let spellings = |name: &str| classes.map(|set| Some(set.column(name)?.name()));
    if let Some(name) = names.iter().find(|name| *name != "all" && spellings(name) == [None; 2]) {
        let spell = |name: &str| spelling::name(name).into_owned();
        return Err(Error::UnknownAttribute {
            name: spell(name),
            known: known.into_iter().map(spell).collect(),
        });
    }
    known.retain(|known| {
        names.iter().any(|name| name == "all" || spellings(name).contains(&Some(known)))
    });
    Ok(known.into_iter().map(str::to_owned).collect())
}

/// All but dates and the traces' names, sorted. Two logs differ in those for no reason of interest.
pub(super) fn by_default(classes: [&TraceSet; 2]) -> Vec<String> {
    let some = classes.map(some_of);
    let is_left_out = |name: &str| {
        some.iter()
            .any(|set| set.column(name).is_some_and(|it| has_dates(it) || has_names(it, set)))
    };
    all(classes).into_iter().filter(|name| !is_left_out(name)).map(str::to_owned).collect()
}

/// The attributes that have nine in ten of their values on a trace's first step, as in a table that
/// describes a case on its first row.
pub(super) fn of_first_steps(traces: &TraceSet) -> Vec<String> {
    let some = some_of(traces);
    let describes_case = |column: &Column<'_>| {
        let at_start = some.iter().filter(|&trace| column.at(trace, 0).is_some()).count();
        at_start > 0 && column.occurrences().nth(at_start + at_start / 9).is_none()
    };
    let columns = some.attribute_names().filter_map(|name| some.column(name));
    columns.filter(describes_case).map(|column| column.name().into()).collect()
}

fn some_of(traces: &TraceSet) -> TraceSet {
    traces.select((0..traces.len()).step_by(traces.len().div_ceil(LOOKED_AT).max(1)))
}

fn all(classes: [&TraceSet; 2]) -> Vec<&str> {
    let mut names: Vec<_> = classes.iter().flat_map(|set| set.attribute_names()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Dates may also be numbers: seconds since 1970, or thousandths of that, and so on.
fn has_dates(column: Column<'_>) -> bool {
    let numbers: Vec<_> =
        column.occurrences().take(LOOKED_AT).filter_map(|it| column.float(it)).collect();
    let are_in = |unit: f64| numbers.iter().all(|number| EPOCH_SECONDS.contains(&(number / unit)));
    Unit::of_column(column) == Unit::Instant
        || !numbers.is_empty() && [1.0, 1e3, 1e6, 1e9].into_iter().any(are_in)
}

fn has_names(column: Column<'_>, traces: &TraceSet) -> bool {
    let pairs = traces.iter().filter_map(|trace| trace.name().zip(column.at(trace, 0)));
    let (same, other): (Vec<_>, Vec<_>) =
        pairs.partition(|&(name, value)| Value::from(name) == value);
    same.len() > other.len()
}
