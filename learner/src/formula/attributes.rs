//! Which attributes the learner reads.

use std::ops::RangeInclusive;

use spoor_model::spelling::{self, MONTHS};
use spoor_model::{Column, TraceSet, Unit, Value};

use super::Error;

/// How many traces, and how many values, are inspected to classify an attribute.
const LOOKED_AT: usize = 200;
/// Seconds since 1970, from the year 2001 to 2049.
const EPOCH_SECONDS: RangeInclusive<f64> = 1e9..=2.5e9;
/// The dates of one log are within this many seconds of each other, which is about six years.
const EPOCH_SPREAD: f64 = 2e8;

/// The attributes that `names` select, sorted. The name `all` selects every attribute.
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

/// All attributes except dates and the traces' names, sorted. Any two logs differ in those, which
/// is of no interest.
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
    let values: Vec<_> = column.occurrences().take(LOOKED_AT).collect();
    let numbers: Vec<_> = values.iter().filter_map(|&it| column.float(it)).collect();
    let are_in = |unit: f64| {
        let is_near = |number: &f64| (number - numbers[0]).abs() / unit < EPOCH_SPREAD;
        numbers.iter().all(|number| EPOCH_SECONDS.contains(&(number / unit)) && is_near(number))
    };
    Unit::of_column(column) == Unit::Instant
        || !numbers.is_empty() && [1.0, 1e3, 1e6, 1e9].into_iter().any(are_in)
        || 2 * values.iter().filter(|it| looks_like_date(&it.text())).count() > values.len()
}

/// Whether `text` looks like `04/03/2024`, `2024-03`, `Mar 04` or `20240304`, even if it is
/// ambiguous.
fn looks_like_date(text: &str) -> bool {
    let is_in = |part: &str, digits, range: RangeInclusive<u32>| {
        part.len() <= digits && part.parse().is_ok_and(|number| range.contains(&number))
    };
    let (is_year, is_day) = (|part| is_in(part, 4, 1970..=2099), |part| is_in(part, 2, 1..=31));
    let is_month = |part: &str| {
        part.len() >= 3 && MONTHS.iter().any(|it| it.starts_with(&part.to_lowercase()))
    };
    match Vec::from_iter(text.split(['/', '-', '.', ' ', ',']).filter(|it| !it.is_empty()))[..] {
        [all] => {
            all.len() == 8
                && all.is_ascii()
                && is_year(&all[..4])
                && is_in(&all[4..6], 2, 1..=12)
                && is_day(&all[6..])
        }
        [a, b, ..] if is_month(a) || is_month(b) => {
            [a, b].into_iter().any(|it| is_day(it) || is_year(it))
        }
        [year, month] => text.contains('-') && is_year(year) && is_in(month, 2, 1..=12),
        [a, b, c, ..] => is_day(b) && (is_year(a) && is_day(c) || is_day(a) && is_year(c)),
        [] => false,
    }
}

fn has_names(column: Column<'_>, traces: &TraceSet) -> bool {
    let pairs = traces.iter().filter_map(|trace| trace.name().zip(column.at(trace, 0)));
    let (same, other): (Vec<_>, Vec<_>) =
        pairs.partition(|&(name, value)| Value::from(name) == value);
    same.len() > other.len()
}

#[cfg(test)]
mod tests {
    use super::looks_like_date;

    #[test]
    fn dates_are_told_from_other_numbers_and_names() {
        for date in
            ["04/03/2024", "2024-03-04 10:00", "2024-03", "Mar 04", "4 March 2024", "20240304"]
        {
            assert!(looks_like_date(date), "{date}");
        }
        for other in [
            "1.2.3",
            "10.0.0.1",
            "2024.5",
            "web-12",
            "20241399",
            "market 4",
            "2024",
            "é2345678",
            "",
        ] {
            assert!(!looks_like_date(other), "{other}");
        }
    }
}
