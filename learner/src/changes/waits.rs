//! Changes in the time between two events, and in the time that a trace takes.

use hashbrown::HashMap;
use rayon::prelude::*;
use spoor_model::Nanos;
use spoor_model::spelling::SECOND;

use super::change::{Change, Difference, Subject};
use super::difference::Comparison;
use super::family::TestFamily;
use super::logs::{Event, Logs, Side};
use super::partners::partners;
use super::unit_values::{UnitValue, UnitValues};

/// Only this many of the largest changes are tried as causes of others, since each costs a pass
/// over the logs.
const CAUSES: usize = 16;

/// The first and last step of each occurrence of a wait, in order.
type Spans = Vec<(u32, u32)>;

#[derive(Default)]
pub(super) struct Waits {
    candidates: Vec<WaitCandidate>,
    clocks: [StepTimes; 2],
}

struct WaitCandidate {
    /// The two events of the wait, or `None` for a trace's duration or the gap between any steps.
    pair: Option<(Event, Event)>,
    is_adjacent: bool,
    spans: [Spans; 2],
    difference: Difference,
    /// The quantile level at which the sides differ. `shift` is the difference there, in seconds.
    level: f64,
    shift: f64,
}

/// For each step, the sum of the known gaps up to it.
#[derive(Default)]
struct StepTimes(Vec<Nanos>);

pub(super) fn compare(logs: &Logs<'_>, family: &mut TestFamily) -> Waits {
    if !logs.sides.iter().all(|side| side.set.is_timed()) {
        return Waits::default();
    }
    let (partners, clocks) = rayon::join(|| partners(logs), || logs.each(StepTimes::new));
    let [before, mut now] = logs.each(|side| {
        let mut all = pair_spans(side, &partners);
        all.insert(None, whole_spans(side, logs.stretch.is_some()));
        all
    });
    let shared = before.into_iter().filter_map(|(pair, it)| Some((pair, [it, now.remove(&pair)?])));
    let mut shared: Vec<_> = shared.collect();
    shared.sort_unstable_by_key(|it| it.0);
    let test = |(pair, spans): (Option<(Event, Event)>, [Spans; 2])| {
        let mut family = TestFamily::default();
        let (values, samples) = measure(logs, &clocks, &spans);
        let found = Comparison::of_numbers(logs, &samples, &values, &mut family);
        let candidate = found.map(|(difference, level)| {
            let is_adjacent = pair.is_some_and(|(from, to)| !partners[from].contains(&to));
            WaitCandidate {
                pair,
                is_adjacent,
                spans,
                difference,
                level,
                shift: shift(&samples, level),
            }
        });
        (family, candidate)
    };
    let (families, candidates): (Vec<_>, Vec<_>) = shared.into_par_iter().map(test).unzip();
    *family = families.into_iter().sum();
    Waits { candidates: candidates.into_iter().flatten().collect(), clocks }
}

/// Finds a change in the share of units that have times. Units of one step have no wait, and are
/// left out.
pub(super) fn compare_presence(logs: &Logs<'_>, family: &mut TestFamily) -> Option<Change> {
    let samples = logs.each(|side| {
        let mut is_timed = Vec::new();
        for (trace, _) in side.traces() {
            is_timed.extend(trace.steps().map(|step| step.gap().is_some()));
        }
        let units = side.units.iter().filter(|steps| steps.len() > 1);
        let entries = (0..).zip(units.clone()).filter_map(|(place, steps)| {
            let step = steps.clone().skip(1).find(|&step| is_timed.get(step) == Some(&true))?;
            Some(UnitValue { place, step: step as u32, value: 1.0 })
        });
        UnitValues::new(entries.collect(), units.count())
    });
    if samples.iter().all(|it| it.entries.len() == it.size)
        || samples.iter().all(|it| it.entries.is_empty())
    {
        return None;
    }
    Some(Change::new(Subject::Times, Comparison::new(logs, &samples, family).of_shares()?))
}

/// The waits from each event to its next partners, and to any other event that is straight after
/// it.
fn pair_spans(side: &Side<'_>, partners: &[Vec<Event>]) -> HashMap<Option<(Event, Event)>, Spans> {
    let mut spans = HashMap::<_, Spans>::new();
    // For each partner, the (event, step) pairs that are waiting for it.
    let mut waiting = vec![Vec::new(); partners.len()];
    for (trace, steps) in side.traces() {
        // No wait reaches back over the start of a trace, or over an unknown gap.
        let mut earliest = steps.start;
        for (step, gap) in steps.zip(trace.steps().map(|step| step.gap())) {
            earliest = if gap.is_some() { earliest } else { step };
            let previous = if step > earliest { side.paired(step - 1) } else { &[] };
            for &to in side.paired(step) {
                let adjacent = previous.iter().filter(|&&from| !partners[from].contains(&to));
                let starts = adjacent.map(|&from| (from, step - 1)).chain(waiting[to].drain(..));
                for (from, start) in starts.filter(|it| it.1 >= earliest) {
                    spans.entry(Some((from, to))).or_default().push((start as u32, step as u32));
                }
            }
            for &from in side.paired(step) {
                partners[from].iter().for_each(|&to| waiting[to].push((from, step)));
            }
        }
    }
    spans
}

/// The span of each trace whose times are all known or, if `each_gap`, of each known gap.
fn whole_spans(side: &Side<'_>, each_gap: bool) -> Spans {
    let mut spans = Vec::new();
    for (trace, steps) in side.traces().filter(|(trace, _)| !trace.is_empty()) {
        let (first, last) = (steps.start as u32, steps.end as u32 - 1);
        let mut gaps = (first..).zip(trace.steps().skip(1).map(|step| step.gap()));
        if each_gap {
            spans.extend(gaps.filter_map(|(step, gap)| gap.map(|_| (step, step + 1))));
        } else if gaps.all(|(_, gap)| gap.is_some()) {
            spans.push((first, last));
        }
    }
    spans
}

/// Returns each span's last step and length in seconds, and the mean length in each unit.
fn measure(
    logs: &Logs<'_>,
    clocks: &[StepTimes; 2],
    spans: &[Spans; 2],
) -> ([Vec<(u32, f64)>; 2], [UnitValues; 2]) {
    let values = [0, 1].map(|side| {
        spans[side].iter().map(|&span| (span.1, clocks[side].seconds(span))).collect::<Vec<_>>()
    });
    let samples = [0, 1].map(|side| UnitValues::of_means(&logs.sides[side], &values[side]));
    (values, samples)
}

fn shift(samples: &[UnitValues; 2], level: f64) -> f64 {
    samples[1].quantile(level) - samples[0].quantile(level)
}

impl Waits {
    /// Returns the changes with a p-value within `threshold`. Waits overlap, so the time in each
    /// listed wait is subtracted from the clocks, and a later wait is listed only if half of its
    /// change remains. For the duration or the gap, the time around changed events is left out too.
    pub(super) fn select(
        self,
        logs: &Logs<'_>,
        threshold: f64,
        has_changed: &[bool],
    ) -> Vec<Change> {
        let Self { mut candidates, mut clocks } = self;
        candidates.retain(|it| it.difference.p_value <= threshold);
        candidates.sort_by(|a, b| {
            let by_effect = b.difference.effect.total_cmp(&a.difference.effect);
            a.pair.is_none().cmp(&b.pair.is_none()).then(by_effect)
        });
        let mut found = Vec::new();
        for mut candidate in candidates.into_iter().take_while(|_| !logs.budget.is_cancelled()) {
            for (index, side) in logs.sides.iter().enumerate().filter(|_| candidate.pair.is_none())
            {
                let is_changed = |step| side.events(step).iter().any(|&event| has_changed[event]);
                match logs.stretch {
                    None => clocks[index].skip(|it| is_changed(it) || it > 0 && is_changed(it - 1)),
                    Some(_) => candidate.spans[index].retain(|span| !is_changed(span.1 as usize)),
                }
            }
            let (_, samples) = measure(logs, &clocks, &candidate.spans);
            if shift(&samples, candidate.level) / candidate.shift < 0.5 {
                continue;
            }
            found.push(Change::new(candidate.subject(logs), candidate.difference));
            if found.len() <= CAUSES {
                clocks
                    .iter_mut()
                    .zip(&candidate.spans)
                    .for_each(|(it, spans)| it.skip_spans(spans));
            }
        }
        found
    }
}

impl WaitCandidate {
    fn subject(&self, logs: &Logs<'_>) -> Subject {
        match self.pair.map(|(from, to)| (logs.name(from), logs.name(to))) {
            Some((from, to)) => Subject::Wait { from, to, adjacent: self.is_adjacent },
            None if logs.stretch.is_some() => Subject::Gap,
            None => Subject::Duration,
        }
    }
}

impl StepTimes {
    fn new(side: &Side<'_>) -> Self {
        let (mut times, mut now) = (Vec::with_capacity(side.set.step_count()), 0);
        for trace in side.set.iter() {
            times.extend(trace.steps().map(|step| {
                now += step.gap().unwrap_or(0);
                now
            }));
        }
        Self(times)
    }

    fn seconds(&self, (first, last): (u32, u32)) -> f64 {
        (self.0[last as usize] - self.0[first as usize]) as f64 / SECOND as f64
    }

    /// Removes the gap before each step for which `is_skipped`, which is called on steps in order.
    fn skip(&mut self, mut is_skipped: impl FnMut(usize) -> bool) {
        let (mut previous, mut now) = (0, 0);
        for (step, time) in self.0.iter_mut().enumerate() {
            now += if is_skipped(step) { 0 } else { *time - previous };
            previous = std::mem::replace(time, now);
        }
    }

    fn skip_spans(&mut self, spans: &Spans) {
        let mut spans = spans.iter().peekable();
        self.skip(|step| {
            while spans.next_if(|span| (span.1 as usize) < step).is_some() {}
            spans.peek().is_some_and(|span| (span.0 as usize) < step)
        });
    }
}
