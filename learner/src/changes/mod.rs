//! What differs between two trace sets beyond chance.
//!
//! Each thing that is compared, such as an event or a wait, has one value in each *unit*: a trace,
//! or a stretch of a long one. Only units are taken to be independent. The one test is Fisher's
//! exact test, of how many units on each side are over a cut. Pairs are ordered `[before, now]`.

mod attributes;
mod change;
mod difference;
mod events;
mod family;
mod fisher;
mod logs;
mod order;
mod partners;
mod sample;
mod tally;
mod waits;

pub use change::{Change, Difference, Example, Figure, LeftOut, Scale, Subject};
use family::{Family, LEVEL};
use logs::{LONG_TRACE, Logs};
use spoor_model::spelling::counted;
use spoor_model::{Budget, TraceSet};

/// What came of comparing two sets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// The largest effect first.
    pub found: Vec<Change>,
    /// The number of events, pairs, waits, attributes and values that were compared.
    pub compared: usize,
    /// About how many steps a stretch has, if stretches were compared and not whole traces.
    pub stretch: Option<usize>,
    /// Events that only the newer set has, but in too few units to rule out chance.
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
    #[error("the comparison was cancelled")]
    Cancelled,
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        matches!(self, Self::TooFew { .. }).then(|| {
            format!(
                "compare more of the log: it takes about a dozen traces on each side, \
                 or traces of well over {LONG_TRACE} steps"
            )
        })
    }
}

/// What is different in `now`. Events and attributes are matched by name. If both sets are drawn at
/// random from the same traces, the chance of any finding is at most 1%.
///
/// # Errors
/// If a set has no steps, if the sets are too small to show a change, or if `budget` is cancelled.
pub fn changes(now: &TraceSet, against: &TraceSet, budget: &Budget) -> Result<Changes, Error> {
    if now.step_count() == 0 {
        return Err(Error::EmptyNow);
    } else if against.step_count() == 0 {
        return Err(Error::EmptyAgainst);
    }
    let logs = Logs::new([against, now], budget);
    let mut families: [Family; 4] = Default::default();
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
    let family: Family = families.into_iter().sum();
    let tests = family.tests();
    let threshold = LEVEL / tests as f64;

    let events = events.select(&logs, threshold);
    let mut found = events.found;
    found.extend(order.select(&logs, threshold, &events.has_changed));
    found.extend(waits.select(&logs, threshold, &events.has_changed));
    found.extend(attributes.select(threshold, &events.has_changed));
    found.iter_mut().for_each(|change| change.difference.p_value *= tests as f64);
    found.sort_by(|a, b| b.difference.effect.total_cmp(&a.difference.effect));

    let units = logs.sides.each_ref().map(|side| side.units.len());
    let least = fisher::least_p_value(units, units[1]);
    if budget.is_cancelled() {
        return Err(Error::Cancelled);
    } else if found.is_empty() && least * tests.max(family.compared) as f64 > LEVEL {
        return Err(Error::TooFew { now: now.len(), against: against.len() });
    }
    Ok(Changes {
        found,
        compared: family.compared,
        stretch: logs.stretch,
        rare: events.rare,
        left_out: attributes.left_out,
        lacks_times: now.is_timed() != against.is_timed(),
    })
}
