//! Finds the hours of the week in which a log is quiet, such as nights and weekends.

use std::collections::BTreeMap;

use jiff::civil::date;

use crate::automaton::Symbol;
use crate::spelling::SECOND;
use crate::{Calendar, Nanos, SymbolId, Trace, TraceSet};

const HOUR: i64 = 3_600;
/// The hours in a week.
const WEEK: usize = 168;
/// An hour is quiet if it has less than this share of the steps of an average hour.
const QUIET: f64 = 0.25;
/// With fewer steps than this, too many hours would be empty by chance.
const LEAST_STEPS: u64 = 2 * WEEK as u64;
/// The betting odds that count as evidence of a rhythm. A log without a rhythm reaches them with a
/// probability of at most `1 / ODDS`.
const ODDS: f64 = 100.0;
/// The most weeks that are searched for evidence.
const WEEKS: usize = 1_000;
/// The weight of each event's prior, in steps that are distributed like those of the whole log.
const PRIOR_STEPS: f64 = 10.0;

/// The steps in each hour of the week, from Monday at midnight.
type Profile = [u64; WEEK];

/// The quiet hours of a log's week, in its zone.
pub(super) struct Rhythm {
    calendar: Calendar,
    is_quiet: [bool; WEEK],
    /// For each event, its rate in quiet hours as a share of its rate in busy hours.
    activities: BTreeMap<Symbol, f64>,
    /// The same ratio for all events together.
    activity: f64,
}

impl Rhythm {
    /// The weekly rhythm of `traces`, if the same hours are quiet week after week.
    pub(super) fn find(traces: &TraceSet) -> Option<Self> {
        let mut hours = BTreeMap::<i64, u64>::new();
        let mut by_event = hashbrown::HashMap::<(SymbolId, u8), u64>::new();
        for trace in traces.iter() {
            for (step, instant) in trace.steps().zip(instants(trace)) {
                // Only a step that ends a wait shows when waits can end.
                if step.gap().is_some_and(|gap| gap > 0) {
                    let hour = local_seconds(traces.calendar(), instant)?.div_euclid(HOUR);
                    *hours.entry(hour).or_default() += 1;
                    *by_event.entry((step.symbol(), of_week(hour) as u8)).or_default() += 1;
                }
            }
        }
        let mut profile = [0; WEEK];
        hours.iter().for_each(|(&hour, steps)| profile[of_week(hour)] += steps);
        let (is_quiet, steps) = (quiet_hours(&profile), profile.iter().sum::<u64>());
        // In a log whose activity fades, the end of every week looks quiet, wherever weeks begin.
        // So the test must pass for two different starts.
        let repeats = || [0, WEEK as i64 / 2].into_iter().all(|start| repeats(&hours, start));
        if steps < LEAST_STEPS || !is_quiet.contains(&true) || !repeats() {
            return None;
        }

        let mut busy_and_quiet = vec![[0; 2]; traces.symbol_count()];
        for ((event, hour), steps) in by_event {
            busy_and_quiet[event as usize][usize::from(is_quiet[hour as usize])] += steps;
        }
        let quiet_share = steps_in(&is_quiet, &profile, 0) as f64 / steps as f64;
        let quiet_time = count(&is_quiet) as f64 / WEEK as f64;
        let activity = |[busy, quiet]: [u64; 2]| {
            let busy = (busy as f64 + PRIOR_STEPS * (1.0 - quiet_share)) / (1.0 - quiet_time);
            ((quiet as f64 + PRIOR_STEPS * quiet_share) / quiet_time / busy).min(1.0)
        };
        let of_event = |(id, steps)| (Symbol::of(traces, id), activity(steps));
        Some(Self {
            calendar: traces.calendar().clone(),
            is_quiet,
            activities: (0..).zip(busy_and_quiet).map(of_event).collect(),
            activity: activity([0, 0]),
        })
    }

    /// The number of quiet hours in a week.
    pub(super) fn quiet_hours(&self) -> usize {
        count(&self.is_quiet)
    }

    /// The seconds of a wait from `start` that fall in quiet hours.
    pub(super) fn quiet_seconds(&self, start: Nanos, seconds: f64) -> f64 {
        let so_far = |instant| {
            let local = local_seconds(&self.calendar, instant)?;
            let hour = local.div_euclid(HOUR);
            let weeks = hour.div_euclid(WEEK as i64) * self.quiet_hours() as i64;
            let hours = weeks + count(&self.is_quiet[..of_week(hour)]) as i64;
            Some(hours * HOUR + i64::from(self.is_quiet[of_week(hour)]) * (local - hour * HOUR))
        };
        let ends = so_far(start).zip(so_far(start + (seconds * SECOND as f64) as Nanos));
        ends.map_or(0.0, |(from, to)| ((to - from) as f64).clamp(0.0, seconds))
    }

    /// The seconds to subtract from a wait for `symbol` that has `quiet` seconds in quiet hours. An
    /// event that is as frequent by night as by day gets no discount. At most one week's quiet
    /// hours are subtracted, because all long waits include quiet hours and their distribution
    /// already allows for that.
    pub(super) fn excused(&self, symbol: Option<&Symbol>, quiet: f64) -> f64 {
        let activity = symbol.and_then(|it| self.activities.get(it)).unwrap_or(&self.activity);
        (1.0 - activity) * quiet.min((self.quiet_hours() as i64 * HOUR) as f64)
    }
}

/// The instants of a trace's steps, as far as they are known.
pub(super) fn instants(trace: Trace<'_>) -> impl Iterator<Item = Nanos> {
    let mut gaps = trace.steps().skip(1).map(|step| step.gap());
    std::iter::successors(trace.origin(), move |instant| Some(instant + gaps.next()??))
}

/// The seconds in local time since the start of a fixed Monday.
fn local_seconds(calendar: &Calendar, instant: Nanos) -> Option<i64> {
    Some(calendar.civil(instant)?.duration_since(date(1970, 1, 5).into()).as_secs())
}

fn of_week(hour: i64) -> usize {
    hour.rem_euclid(WEEK as i64) as usize
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

fn quiet_hours(profile: &Profile) -> [bool; WEEK] {
    let average = profile.iter().sum::<u64>() as f64 / WEEK as f64;
    profile.map(|steps| (steps as f64) < QUIET * average)
}

/// The steps in the quiet hours, when those are moved by `shift` hours.
fn steps_in(is_quiet: &[bool; WEEK], profile: &Profile, shift: usize) -> u64 {
    (0..WEEK).filter(|&hour| is_quiet[hour]).map(|hour| profile[(hour + shift) % WEEK]).sum()
}

/// Whether the quiet hours of earlier weeks predict those of later weeks. Weeks begin at hour
/// `start`.
///
/// A week's p-value is the share of the 168 shifts of the quiet hours that contain at most as many
/// of its steps, so bursts are not evidence. Each p-value is converted to a fair bet (an e-value),
/// and the bets are multiplied.
fn repeats(hours: &BTreeMap<i64, u64>, start: i64) -> bool {
    let hours: Vec<_> = hours.iter().map(|(&hour, &steps)| (hour, steps)).collect();
    let week = |hour: i64| (hour - start).div_euclid(WEEK as i64);
    let (mut earlier, mut odds) = ([0; WEEK], 1.0);
    hours.chunk_by(|a, b| week(a.0) == week(b.0)).take(WEEKS).any(|hours| {
        let (is_quiet, mut profile) = (quiet_hours(&earlier), [0; WEEK]);
        let has_enough = earlier.iter().sum::<u64>() >= LEAST_STEPS / 4;
        for &(hour, steps) in hours {
            profile[of_week(hour)] = steps;
            earlier[of_week(hour)] += steps;
        }
        if has_enough && is_quiet.contains(&true) {
            let found = steps_in(&is_quiet, &profile, 0);
            let as_few = (0..WEEK).filter(|&shift| steps_in(&is_quiet, &profile, shift) <= found);
            odds *= 0.25 * libm::pow(as_few.count() as f64 / WEEK as f64, -0.75);
        }
        odds >= ODDS
    })
}
