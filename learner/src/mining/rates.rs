//! Suggests rate limits such as `G(count(login, within: 1m) <= 5)`, overall or for each value of a
//! key.
//!
//! Every log has a busiest minute, so a limit counts only if shuffled times would often exceed it.
//! Shuffling moves an event's times within each trace, and keeps their number, the first and the
//! last. So a limit that only restates how often the event occurs, or for how long, is never
//! suggested.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use hashbrown::HashSet;
use rayon::prelude::*;
use spoor_model::rng::Rng;

use super::clock::Clock;
use super::options::Options;
use super::rule::{Kind, Rule, ScoredRule};
use super::subsample::{EVIDENCE, Occurrences, SHUFFLES, Subsample};
use crate::quantities::{Link, Quantity, Side};
use crate::tuner::nanos;

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// The lengths of time, in seconds, that limits are usually given for.
const WINDOWS: [&[f64]; 4] = [
    &[0.001, 0.01, 0.1, 1.0, 2.0, 5.0, 10.0, 30.0],
    &[MINUTE, 2.0 * MINUTE, 5.0 * MINUTE, 10.0 * MINUTE, 15.0 * MINUTE, 30.0 * MINUTE],
    &[HOUR, 6.0 * HOUR, 12.0 * HOUR],
    &[DAY, 7.0 * DAY, 30.0 * DAY],
];
/// Shuffled times must exceed a limit this many times as often as the log does. Traffic that merely
/// thins out near some rate does not meet this.
const LEAD: f64 = 10.0;
/// The maximum number of limits tried for one window.
const LIMITS: usize = 4;

/// The steps of an event in one trace, with one value of the key if there is one.
struct Series {
    trace: usize,
    steps: Vec<usize>,
    times: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Limit {
    key: Option<usize>,
    window: f64,
    most: usize,
}

/// Null models for the times of a series. A limit must beat the first, or both of the others.
#[derive(Clone, Copy)]
enum Shuffle {
    /// Permutes the series' own gaps. Bursts stay as dense, but change in size.
    Gaps,
    /// Draws times uniformly.
    Times,
    /// Draws the times of random steps of the same trace, which keeps the log's overall pace.
    Steps,
}

/// Suggests the best limit for each event that has one. The rest of the log may be busier than the
/// sample, so a limit that is higher by one is offered too. The rules are not counted yet.
pub(super) fn suggest(
    sample: &Subsample<'_>,
    links: &[Link],
    options: &Options,
    clock: &Clock<'_>,
) -> Vec<ScoredRule> {
    let keys: Vec<_> = links.iter().filter(|it| it.here == it.there).map(|it| it.here).collect();
    let best = |event: usize| {
        let (in_all, traces) = (split(sample, event, None), sample.occurrences[event].len());
        let overall = limits(&in_all, None, traces, options.confidence);
        let mut found = beyond_chance(sample, &in_all, &overall);
        for &key in keys.iter().filter(|_| clock.allows_more()) {
            let series = split(sample, event, Some(key));
            let mut by_key = limits(&series, Some(key), traces, options.confidence);
            // A limit per key is kept only if it is lower than the overall limit for that window.
            by_key.retain(|it| {
                overall.iter().all(|all| all.window != it.window || it.most < all.most)
            });
            found.extend(beyond_chance(sample, &series, &by_key));
        }
        let best = found.into_iter().reduce(|best, it| if it.1 > best.1 { it } else { best });
        let looser = best.filter(|_| sample.scale > 1.0).map(|(limit, _)| {
            let looser = Limit { most: limit.most + 1, ..limit };
            beyond_chance(sample, &split(sample, event, limit.key), &[looser])
        });
        let rated = move |(limit, score): (Limit, _)| {
            Some(ScoredRule { rule: limit.rule(sample, event)?, score })
        };
        best.into_iter().chain(looser.unwrap_or_default()).filter_map(rated)
    };
    (0..sample.events.len()).into_par_iter().flat_map_iter(best).collect()
}

/// Returns the `limits` that the real series exceed far less often than shuffled ones, each with
/// its score.
fn beyond_chance(sample: &Subsample<'_>, series: &[Series], limits: &[Limit]) -> Vec<(Limit, f64)> {
    let shuffled = |shuffle: Shuffle| {
        LazyCell::new(move || {
            let mut rng = Rng::new(0);
            let rounds = (0..SHUFFLES).flat_map(|_| series);
            Vec::from_iter(rounds.map(|it| shuffle.apply(it, &sample.columns.times, &mut rng)))
        })
    };
    let [gaps, times, steps] = [Shuffle::Gaps, Shuffle::Times, Shuffle::Steps].map(shuffled);
    let rate = |&limit: &Limit| {
        let seen = limit.times_exceeded(series.iter().map(|it| &it.times));
        let least = EVIDENCE.max(LEAD * seen);
        let at_most: usize =
            series.iter().map(|it| it.times.len().saturating_sub(limit.most)).sum();
        if (at_most as f64) < least {
            return None;
        }
        let by_chance = |shuffled: &[Vec<i64>]| limit.times_exceeded(shuffled) / SHUFFLES as f64;
        let at_random = Some(by_chance(&times)).filter(|&it| it >= least);
        let expected = by_chance(&gaps).max(at_random.map_or(0.0, |it| it.min(by_chance(&steps))));
        // The KL divergence between two Poisson distributions with these rates.
        let score =
            expected - seen + if seen > 0.0 { seen * libm::log(seen / expected) } else { 0.0 };
        (expected >= least && score >= EVIDENCE).then_some((limit, score))
    };
    limits.iter().filter_map(rate).collect()
}

/// The series of an event that have more than one step, in the order of their traces.
fn split(sample: &Subsample<'_>, event: usize, key: Option<usize>) -> Vec<Series> {
    let (columns, mut all) = (&sample.columns, Vec::new());
    for &Occurrences { trace, ref steps } in &sample.occurrences[event] {
        let mut by_key = BTreeMap::<u32, Vec<usize>>::new();
        for &step in steps.iter().filter(|_| steps.len() > 1) {
            let code = key.map_or(1, |key| columns.code(key, trace, step));
            by_key.entry(code).or_default().extend((code > 0).then_some(step));
        }
        all.extend(by_key.into_values().filter(|steps| steps.len() > 1).map(|steps| Series {
            trace,
            times: steps.iter().map(|&step| columns.times[step]).collect(),
            steps,
        }));
    }
    all
}

/// For each window, the lowest few counts that some trace reaches and that at least `confidence` of
/// the `traces` do not exceed.
fn limits(series: &[Series], key: Option<usize>, traces: usize, confidence: f64) -> Vec<Limit> {
    let needed = (confidence * traces as f64).ceil() as usize;
    let of_window = |window: f64| {
        let of_traces = series.chunk_by(|a, b| a.trace == b.trace);
        let length = nanos(window);
        let mut peaks: Vec<_> =
            of_traces.filter_map(|all| all.iter().map(|it| it.peak(length)).max()).collect();
        peaks.resize(traces, 1);
        peaks.sort_unstable();
        peaks.drain(..needed.saturating_sub(1));
        peaks.dedup();
        peaks.into_iter().take(LIMITS).map(move |most| Limit { key, window, most })
    };
    WINDOWS.concat().into_iter().flat_map(of_window).collect()
}

impl Series {
    /// The largest number of steps in any window of this length.
    fn peak(&self, window: i64) -> usize {
        let fits =
            |last: usize, before: usize| self.times[last] - self.times[last - before] <= window;
        (1..self.times.len()).fold(1, |peak, last| peak + usize::from(fits(last, peak)))
    }
}

impl Limit {
    /// How often these series exceed the limit. Overlapping windows count once.
    fn times_exceeded<'a>(self, series: impl IntoIterator<Item = &'a Vec<i64>>) -> f64 {
        let (window, mut passed) = (nanos(self.window), 0);
        for times in series {
            let mut quiet_until = -1;
            for run in times.windows(self.most + 1).filter(|run| run[self.most] - run[0] <= window)
            {
                if run[0] > quiet_until {
                    (passed, quiet_until) = (passed + 1, run[0].saturating_add(window));
                }
            }
        }
        f64::from(passed)
    }

    fn rule(self, sample: &Subsample<'_>, event: usize) -> Option<Rule> {
        let Self { key, window, most } = self;
        let quantity = Quantity::Count { at: Some(event), key, window: Some(window) };
        let test = quantity.test(&sample.columns, Side::Below, [most as f64, most as f64 + 1.0])?;
        let (formula, trigger) = sample.rule(event, &quantity, &test);
        let kind = Kind::RateLimit { most, within: nanos(window).into() };
        let attributes = Vec::from_iter(key.map(|key| sample.columns.attributes[key].name.clone()));
        Some(Rule {
            attributes,
            ..Rule::new(kind, vec![sample.events[event].into()], formula, trigger)
        })
    }
}

impl Shuffle {
    /// Returns shuffled times for a series, keeping their number, the first and the last. `clock`
    /// has the time of each step.
    fn apply(self, Series { steps, times, .. }: &Series, clock: &[i64], rng: &mut Rng) -> Vec<i64> {
        let (inner, first, last) = (times.len() - 2, times[0], times[times.len() - 1]);
        let mut moved = vec![first, last];
        match self {
            Self::Gaps => {
                let mut gaps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
                rng.shuffle(&mut gaps);
                moved.extend(gaps[..inner].iter().scan(first, |now, gap| {
                    *now += gap;
                    Some(*now)
                }));
            }
            Self::Times => moved
                .extend((0..inner).map(|_| first + (rng.unit() * (last - first) as f64) as i64)),
            Self::Steps => {
                // Floyd's algorithm for sampling without replacement, whose cost depends only on
                // the number drawn.
                let (between, mut drawn) = (&clock[steps[0] + 1..steps[inner + 1]], HashSet::new());
                for end in between.len() - inner..between.len() {
                    let place = Some(rng.below(end + 1)).filter(|it| !drawn.contains(it));
                    drawn.insert(place.unwrap_or(end));
                }
                moved.extend(drawn.into_iter().map(|place| between[place]));
            }
        }
        moved.sort_unstable();
        moved
    }
}
