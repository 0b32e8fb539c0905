//! Finds the statistically significant differences between two trace sets.
//!
//! Each thing that is compared, such as an event or a wait, has one value in each *unit*: a trace,
//! or a *stretch* (segment) of a long trace. Only units are assumed to be independent. Every test
//! is Fisher's exact test on how many units of each side exceed a threshold, called a *cut*. Arrays
//! of two are ordered `[before, now]`.

mod attributes;
mod change;
mod cuts;
mod difference;
mod events;
mod family;
mod fisher;
mod logs;
mod order;
mod outcome_counts;
mod partners;
mod thinning;
mod totals;
mod unit_values;
mod waits;

pub use change::{Change, Difference, Example, Figure, LeftOut, Scale, Subject};
use family::{LEVEL, TestFamily};
use logs::{LONG_TRACE, Logs};
use spoor_model::spelling::counted;
use spoor_model::{Budget, TraceSet};

/// The result of comparing two sets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// The changes, largest effect first.
    pub found: Vec<Change>,
    /// The number of events, pairs, waits, attributes and values that were compared.
    pub compared: usize,
    /// About how many steps a stretch has, if stretches were compared and not whole traces.
    pub stretch: Option<usize>,
    /// Events that are new or come in a burst, but in too few units to rule out chance.
    pub rare: Vec<String>,
    /// The attributes that were not compared.
    pub left_out: Vec<(String, LeftOut)>,
    /// Whether only one set has times, so that waits were not compared.
    pub lacks_times: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there are no steps to compare")]
    EmptyNow,
    #[error("there are no steps to compare against")]
    EmptyAgainst,
    #[error("{} against {against} cannot show any change beyond chance", counted(*now, "trace"))]
    TooFew { now: usize, against: usize },
    #[error("only one of the two sets has times, so no wait could be compared")]
    LacksTimes,
    #[error("the comparison was cancelled")]
    Cancelled,
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        match self {
            Self::TooFew { .. } => Some(format!(
                "compare more of the log: it takes about a dozen traces on each side, \
                 or traces of well over {LONG_TRACE} steps"
            )),
            Self::LacksTimes => Some(
                "give both sets times, or neither; the `time` option names a log's column of times"
                    .into(),
            ),
            _ => None,
        }
    }
}

/// Finds how `now` differs from `against`. Events and attributes are matched by name. If both sets
/// are drawn at random from the same traces, the chance of any finding is at most 1%.
///
/// # Errors
/// Fails if a set has no steps, or if `budget` is cancelled. Finding nothing is also an error if
/// the sets are too small to show a change, or if only one has times.
pub fn changes(now: &TraceSet, against: &TraceSet, budget: &Budget) -> Result<Changes, Error> {
    changes_with_unmatched(now, against, None, budget)
}

/// Like [`changes`], but also compares how many lines of each log matched no pattern. `unmatched`
/// has the count for `against`, then for `now`.
///
/// # Errors
/// As for [`changes`].
pub fn changes_with_unmatched(
    now: &TraceSet,
    against: &TraceSet,
    unmatched: Option<[usize; 2]>,
    budget: &Budget,
) -> Result<Changes, Error> {
    if now.step_count() == 0 {
        return Err(Error::EmptyNow);
    } else if against.step_count() == 0 {
        return Err(Error::EmptyAgainst);
    }
    let logs = Logs::new([against, now], budget);
    let mut families: [TestFamily; 4] = Default::default();
    let [of_events, of_order, of_waits, of_attributes] = &mut families;
    let ((events, order), (waits, attributes)) = rayon::join(
        || (events::compare(&logs, of_events), order::compare(&logs, of_order)),
        || {
            rayon::join(
                || waits::compare(&logs, of_waits),
                || attributes::compare(&logs, of_attributes),
            )
        },
    );
    let mut family: TestFamily = families.into_iter().sum();
    let times = waits::compare_presence(&logs, &mut family);
    let unmatched = unmatched.and_then(|lines| totals::of_unmatched(&logs, lines, &mut family));
    let tests = family.tests();
    let threshold = LEVEL / tests as f64;

    let events = events.select(&logs, threshold);
    let mut found = events.found;
    found.extend(order.select(&logs, threshold, &events.has_changed));
    found.extend(waits.select(&logs, threshold, &events.has_changed));
    found.extend(attributes.select(threshold, &events.has_changed));
    found
        .extend(times.into_iter().chain(unmatched).filter(|it| it.difference.p_value <= threshold));
    found.iter_mut().for_each(|change| change.difference.p_value *= tests as f64);
    found.sort_by(|a, b| b.difference.effect.total_cmp(&a.difference.effect));

    let units = logs.sides.each_ref().map(|side| side.units.len());
    let least = fisher::least_p_value(units, units[1]);
    let lacks_times = now.is_timed() != against.is_timed();
    if budget.is_cancelled() {
        return Err(Error::Cancelled);
    } else if found.is_empty() && lacks_times {
        return Err(Error::LacksTimes);
    } else if found.is_empty() && least * tests.max(family.compared) as f64 > LEVEL {
        return Err(Error::TooFew { now: now.len(), against: against.len() });
    }
    Ok(Changes {
        found,
        compared: family.compared,
        stretch: logs.stretch,
        rare: events.rare,
        left_out: attributes.left_out,
        lacks_times,
    })
}
