//! Which columns hold the time.

use spoor_model::spelling::TRACE_PREFIX;

use super::columns::Columns;
use super::names::{self, words};
use crate::cells::{is_among, plain};
use crate::error::{Error, Result, listed, shown};
use crate::notes::Notes;
use crate::time::{is_date, is_epoch, is_time_of_day};

/// Which end of an activity a column's name refers to.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Start,
    End,
}

/// Picks the time column, or a date column and a time-of-day column. The `taken` columns have other
/// roles.
pub(super) fn choose(
    columns: &Columns<'_>,
    taken: &[String],
    notes: &mut Notes,
) -> Result<Vec<String>> {
    let given = columns.options.time.as_slice();
    if columns.is_none(given) || !columns.are_known() {
        return Ok(Vec::new());
    } else if !given.is_empty() {
        return columns.find_all("time", given);
    }
    let free = free(columns, taken);
    // The XES name wins even if the column is blank, as `convert` writes it for untimed traces.
    let named = columns
        .exact("time:timestamp")
        .or(columns.best(names::TIME))
        .filter(|name| free.contains(name));
    let chosen = match columns.shape.time {
        Some(standard) => Vec::from_iter(columns.exact(standard)),
        None => match date(columns, &free, named, notes)? {
            Some(date) => [date].into_iter().chain(clock(columns, &free, date)?).collect(),
            None => Vec::from_iter(named),
        },
    };
    let is_time = |name: &&str| words(name).any(|word| is_among(&word, names::PLAINLY_TIME));
    if let Some(name) = named.or(free.into_iter().find(is_time)).filter(|_| chosen.is_empty()) {
        let message = format!("events have no times, and {} is only an attribute", shown(name));
        notes.warn(
            Error::new(message).hint("name it with the `time` option, or set that to `none`"),
        );
    }
    Ok(chosen.into_iter().map(String::from).collect())
}

/// Finds the start and end time columns of an activity, given the `chosen` time column.
pub(super) fn start_and_end(
    columns: &Columns<'_>,
    taken: &[String],
    chosen: &[String],
) -> Result<[String; 2]> {
    let holds_times =
        |name: &&str| columns.holds(name, |it| is_date(it) || is_time_of_day(it) || is_epoch(it));
    let times: Vec<_> = free(columns, taken).into_iter().filter(holds_times).collect();
    let pick = |wanted| match chosen {
        [name] if side(name) == Some(wanted) => Some(name.as_str()),
        // pm4py's `start_timestamp` goes with `time:timestamp`.
        [name] if side(name).is_none() && wanted == Side::End => {
            on_side(&times, wanted).or(Some(name))
        }
        [_] => on_side(&times, wanted),
        _ => None,
    };
    let pair =
        pick(Side::Start).zip(pick(Side::End)).map(|(start, end)| [start.into(), end.into()]);
    pair.ok_or_else(|| {
        Error::new("the `lifecycle` option needs a column named lifecycle:transition, or a start and an end time")
    })
}

fn free<'a>(columns: &Columns<'a>, taken: &[String]) -> Vec<&'a str> {
    let is_free =
        |name: &&str| !name.starts_with(TRACE_PREFIX) && taken.iter().all(|it| it != name);
    columns.all().filter(is_free).collect()
}

/// Picks the column with the timestamp or the date. `named` is the best match by name.
fn date<'a>(
    columns: &Columns<'a>,
    free: &[&'a str],
    named: Option<&'a str>,
    notes: &mut Notes,
) -> Result<Option<&'a str>> {
    let holding =
        |test: fn(&str) -> bool| free.iter().copied().filter(move |name| columns.holds(name, test));
    let mut dates: Vec<_> = holding(is_date).collect();
    if dates.is_empty() && named.is_none() {
        dates.extend(holding(is_epoch).filter(|name| speaks_of_time(name)));
    }
    let end = on_side(&dates, Side::Start).and(on_side(&dates, Side::End));
    let day = columns.best(names::DATE).filter(|name| free.contains(name));
    let is_clock = |name: &str| {
        columns.holds(name, is_time_of_day)
            || day.is_some() && clock_digits(columns, name).is_some()
    };
    let is_whole =
        |name: &&str| !is_clock(name) && (side(name) != Some(Side::Start) || end.is_none());
    let day = day.filter(|name| (dates.is_empty() || dates.contains(name)) && is_whole(name));
    match (named.filter(is_whole).or(day).or(end), dates.as_slice()) {
        (Some(name), _) => Ok(Some(name)),
        (None, []) => Ok(None),
        // A date that never changes within a case, such as a birthday, leaves the order as it is.
        (None, &[only]) => {
            if !speaks_of_time(only) {
                let message =
                    format!("the times are taken from {}, which holds dates", shown(only));
                let hint = "name their column with the `time` option, or set it to `none`";
                notes.warn(Error::new(message).hint(hint));
            }
            Ok(Some(only))
        }
        (None, several) => {
            Err(Error::new(format!("cannot tell which of {} holds the time", listed(several)))
                .hint("name it with the `time` option, or set that to `none`"))
        }
    }
}

/// Picks the time-of-day column, if the `date` column has no times of day.
fn clock<'a>(columns: &Columns<'a>, free: &[&'a str], date: &'a str) -> Result<Option<&'a str>> {
    let is_day = |text: &str| {
        let text = text.trim_end_matches('Z').trim_end_matches(".000");
        let day = text.strip_suffix("00:00:00").or(text.strip_suffix("00:00"));
        let day = day.filter(|it| it.ends_with([' ', 'T'])).unwrap_or(text);
        !day.contains(':') && day.bytes().filter(u8::is_ascii_digit).count() <= 8
    };
    if !columns.holds(date, is_date) && !is_among(&plain(date), names::DATE)
        || !columns.values(date).all(is_day)
    {
        return Ok(None);
    }
    let is_beside = |name: &str| free.windows(2).any(|pair| pair == [date, name]);
    let is_clock = |name: &&str| match clock_digits(columns, name) {
        _ if *name == date || words(name).any(|word| is_among(&word, names::LENGTH)) => false,
        _ if side(name).zip(side(date)).is_some_and(|(one, other)| one != other) => false,
        Some(digits) => speaks_of_time(name) || digits == 6 && is_beside(name),
        None => columns.holds(name, is_time_of_day),
    };
    let clocks: Vec<_> = free.iter().copied().filter(is_clock).collect();
    let named =
        columns.best(&names::TIME.replace(" date eventdate", "")).filter(|it| clocks.contains(it));
    let found = match clocks[..] {
        [] => return Ok(None),
        [only] => Some(only),
        _ => named.or(on_side(&clocks, Side::End)),
    };
    let is_sure =
        |name: &&str| clock_digits(columns, name).is_none_or(|it| it > 4 && named.is_some());
    found.filter(is_sure).map(Some).ok_or_else(|| {
        let (date, clock) = (shown(date), shown(clocks[0]));
        Error::new(format!("{date} has only days, and {} could be their clock", listed(&clocks)))
            .hint(format!("set the `time` option to [{date}, {clock}] if so, or else to {date}"))
    })
}

/// The length of a column's longest value, if all could be times of day such as `90500` or `0905`.
fn clock_digits(columns: &Columns<'_>, name: &str) -> Option<usize> {
    let longest = columns.values(name).map(str::len).max().filter(|&longest| longest <= 6)?;
    let is_clock = |text: &str| {
        let number = text.parse::<u32>().map(|it| if longest > 4 { it } else { it * 100 });
        number.is_ok_and(|it| it <= 240_000 && it / 100 % 100 < 60 && it % 100 < 60)
    };
    (longest > 2 && columns.values(name).all(is_clock)).then_some(longest)
}

fn speaks_of_time(name: &str) -> bool {
    let plain = plain(name);
    ["time", "date", "zeit", "clock"].iter().any(|word| plain.contains(word))
        || words(name).any(|word| is_among(&word, names::TIME_WORDS))
}

fn side(name: &str) -> Option<Side> {
    let has = |list: &str| {
        words(name).any(|word| {
            list.split(' ').any(|it| {
                word.strip_prefix(it)
                    .is_some_and(|rest| is_among(rest, " ed d time date timestamp"))
            })
        })
    };
    [(names::START, Side::Start), (names::END, Side::End)]
        .into_iter()
        .find(|it| has(it.0))
        .map(|it| it.1)
}

/// The name among `names` that refers to the `wanted` end, if there is exactly one.
fn on_side<'a>(names: &[&'a str], wanted: Side) -> Option<&'a str> {
    let mut found = names.iter().copied().filter(|name| side(name) == Some(wanted));
    found.next().filter(|_| found.next().is_none())
}
