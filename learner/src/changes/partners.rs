//! Finds each event's *partners*: the events that respond to it, as a reply does to a request, even
//! with steps between.
//!
//! Timing every pair of events would not take linear time. The choice treats both sides alike and
//! reads no times, so it does not bias the tests.

use spoor_model::limits;
use spoor_model::rng::Rng;

use super::logs::{Event, Logs, Side};

/// The maximum number of partners of one event.
const PARTNERS: usize = 2;
/// About how many occurrences of an event are looked at.
const SAMPLED: f64 = 200.0;
/// A partner's score must be at least this, and at least [`NEAR_BEST`] of the best score.
const LEAST_SCORE: f64 = 0.5;
const NEAR_BEST: f64 = 0.9;

/// How one event followed the sampled occurrences of another.
#[derive(Clone, Copy, Default)]
struct Followers {
    count: usize,
    /// The sum of their distances in steps.
    distance: usize,
    /// The number of the last occurrence that was followed, counting from 1.
    latest: usize,
}

/// For each event, its partners: the nearest events that tend to follow it once before it recurs.
pub(super) fn partners(logs: &Logs<'_>) -> Vec<Vec<Event>> {
    let steps = || {
        logs.sides.iter().flat_map(|side| {
            side.traces().flat_map(move |(_, it)| it.clone().map(move |step| (side, step, it.end)))
        })
    };
    let mut counts = vec![0.0; logs.names.len()];
    steps().for_each(|(side, step, _)| side.paired(step).iter().for_each(|&it| counts[it] += 1.0));
    let (mut rng, mut sampled) = (Rng::new(0), vec![Vec::new(); counts.len()]);
    steps().for_each(|(side, step, end)| {
        let events = side.paired(step).iter().filter(|&&it| rng.unit() * counts[it] < SAMPLED);
        events.for_each(|&event| sampled[event].push((side, step, end)));
    });

    let mut scratch = vec![Followers::default(); counts.len()];
    let choose = |(from, occurrences): (Event, &Vec<_>)| {
        let mut followers = followers(from, occurrences, &mut scratch);
        // A far more common event follows by chance.
        let score = |&(to, it): &(Event, Followers)| {
            it.count as f64 / occurrences.len() as f64 * f64::min(counts[from] / counts[to], 1.0)
        };
        let least = LEAST_SCORE.max(NEAR_BEST * followers.iter().map(score).fold(0.0, f64::max));
        followers.retain(|it| score(it) >= least);
        followers.sort_by(|(_, a), (_, b)| (a.distance * b.count).cmp(&(b.distance * a.count)));
        followers.iter().take(PARTNERS).map(|it| it.0).collect()
    };
    sampled.iter().enumerate().map(choose).collect()
}

/// Counts the events that follow the `occurrences` of `from`. An occurrence has its side, its step
/// and its trace's end. `scratch` must have a default entry for each event, and is left that way.
fn followers(
    from: Event,
    occurrences: &[(&Side<'_>, usize, usize)],
    scratch: &mut [Followers],
) -> Vec<(Event, Followers)> {
    let mut met = Vec::new();
    for (latest, &(side, start, end)) in (1..).zip(occurrences) {
        let ahead = (start + 1..end).take(limits::PARTNER_STEPS);
        for step in ahead.take_while(|&step| !side.paired(step).contains(&from)) {
            for &to in side.paired(step) {
                let Followers { count, distance, latest: last } = scratch[to];
                met.extend((count == 0).then_some(to));
                if last != latest {
                    scratch[to] =
                        Followers { count: count + 1, distance: distance + step - start, latest };
                }
            }
        }
    }
    met.into_iter().map(|to| (to, std::mem::take(&mut scratch[to]))).collect()
}
