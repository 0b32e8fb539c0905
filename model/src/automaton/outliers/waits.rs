//! The surprise of a wait: the negative logarithm of its two-sided tail probability.

use std::f64::consts::LN_2;

use super::busy::BusyWaits;
use super::rhythm::Rhythm;
use crate::automaton::{Automaton, Distribution, Family, On, Reader, Transition, resolution};
use crate::spelling::SECOND;
use crate::{Nanos, TraceSet};

/// The timing patterns of a log, which do not depend on the automaton.
pub(super) struct LogTiming<'a> {
    /// The ranked traces, and the normal traces if there are any.
    sets: Vec<&'a TraceSet>,
    rhythm: Option<Rhythm>,
    /// Whether any ranked trace has a wait for its first step, for a later step, and for its end.
    /// Other traces are scored on the same kinds of waits, so that their surprises are comparable.
    pub(super) has_waits: [bool; 3],
}

impl<'a> LogTiming<'a> {
    pub(super) fn new(traces: &'a TraceSet, normal: Option<&'a TraceSet>) -> Self {
        let sets: Vec<_> = [traces].into_iter().chain(normal).collect();
        let has_waits = [
            traces.iter().any(|trace| trace.steps().take(1).any(|step| step.gap().is_some())),
            traces.is_timed(),
            traces.iter().any(|trace| trace.end_gap().is_some()),
        ];
        Self { rhythm: sets.iter().copied().find_map(Rhythm::find), sets, has_waits }
    }

    pub(super) fn quiet_hours(&self) -> usize {
        self.rhythm.as_ref().map_or(0, Rhythm::quiet_hours)
    }
}

pub(super) struct WaitSurprises<'a> {
    automaton: &'a Automaton,
    rhythm: Option<(&'a Rhythm, BusyWaits)>,
    /// How much shorter and how much longer than its recorded gap a wait can have been, in seconds.
    slack: (f64, f64),
    /// For each [`outcome`], a floor on the lower tail probability of an exponential edge, from
    /// tied timestamps.
    ties: Vec<f64>,
    /// For each declared edge, the mean surprise of its waits.
    pub(super) usual: Vec<f64>,
}

impl<'a> WaitSurprises<'a> {
    pub(super) fn new(
        automaton: &'a Automaton,
        traces: &TraceSet,
        timing: &'a LogTiming<'_>,
    ) -> Self {
        let tick = resolution(traces) as f64 / SECOND as f64;
        let slack = match automaton.clock() {
            Some(clock) if clock >= tick => (clock / 2.0, clock / 2.0),
            // The automaton does not model this log's clock, on which a gap of 0 means anything
            // under a tick.
            _ => (tick / 2.0, tick),
        };
        let mut all_ties = vec![0.0; automaton.symbols().len() + 1];
        for set in timing.sets.iter().filter(|set| automaton.is_timed() && set.is_timed()) {
            all_ties.iter_mut().zip(ties(automaton, set)).for_each(|(all, it)| *all = it.max(*all));
        }
        let usual = automaton.declaration().edges.iter().map(|edge| {
            let tied = match &edge.on {
                On::Symbol { symbol, .. } => {
                    all_ties[outcome(Some(automaton.0.symbol_ids[symbol]))]
                }
                On::End => all_ties[outcome(None)],
                On::Other { .. } => 0.0,
            };
            edge.wait.as_ref().map_or(0.0, |wait| mean_surprise(wait, slack.1, tied))
        });
        let usual = usual.collect();
        let normal = timing.sets[timing.sets.len() - 1];
        let rhythm = timing.rhythm.as_ref().map(|it| (it, BusyWaits::new(automaton, normal, it)));
        Self { automaton, rhythm, slack, ties: all_ties, usual }
    }

    /// The surprise of a wait that began at `start`, and its seconds in quiet hours if they were
    /// discounted. The surprise is infinite if the edge cannot produce this wait.
    pub(super) fn measure(
        &self,
        step: Transition<'_>,
        wait: &Distribution,
        seconds: f64,
        start: Option<Nanos>,
    ) -> (f64, f64) {
        let as_slow = |seconds: f64| -wait.ln_at_least(seconds - self.slack.0) - LN_2;
        let slow = as_slow(seconds);
        if slow <= 0.0 {
            let tied =
                libm::log(exponential_mean(wait).map_or(0.0, |_| self.ties[outcome(step.symbol)]));
            return ((-wait.ln_at_most(seconds + self.slack.1).max(tied) - LN_2).max(0.0), 0.0);
        }
        let Some(((rhythm, busy), start)) = self.rhythm.as_ref().zip(start) else {
            return (slow, 0.0);
        };
        let symbol = step.symbol.map(|id| &self.automaton.symbols()[id]);
        let quiet = rhythm.quiet_seconds(start, seconds);
        let excused = rhythm.excused(symbol, quiet);
        let in_log =
            busy.surprise(step.edge, seconds - excused - self.slack.0).unwrap_or(0.0) - LN_2;
        (as_slow(seconds - excused).max(in_log).max(0.0), if excused > 0.0 { quiet } else { 0.0 })
    }
}

/// The expected surprise of a wait, which is 1 for a continuous distribution. Ties lower it. They
/// occur among the shortest waits, up to `slack` or the share that is `tied`, and among fixed
/// waits.
fn mean_surprise(wait: &Distribution, slack: f64, tied: f64) -> f64 {
    // What the outermost `share` of all waits adds to the mean surprise, if there are no ties.
    let outermost = |share: f64| {
        if share > 0.0 { share * (1.0 - libm::log(2.0 * share)) } else { 0.0 }
    };
    let below =
        |share: f64| if share < 0.5 { outermost(share) } else { 1.0 - outermost(1.0 - share) };
    let loss = |from: f64, to: f64| {
        let surprise = -libm::log(2.0 * to.min(1.0 - from)).min(0.0);
        if to > from { below(to) - below(from) - (to - from) * surprise } else { 0.0 }
    };
    let shortest = wait.cdf(slack).max(exponential_mean(wait).map_or(0.0, |_| tied));
    let fixed = wait.parts().iter().filter_map(|&(share, family)| {
        let up_to = wait.cdf(family.fixed()?);
        Some(loss((up_to - share).max(shortest), up_to))
    });
    (1.0 - loss(0.0, shortest) - fixed.sum::<f64>()).max(0.0)
}

/// An index for a symbol or the end.
fn outcome(symbol: Option<usize>) -> usize {
    symbol.map_or(0, |symbol| symbol + 1)
}

/// For each [`outcome`], how common a gap of 0 is. Many logs stamp a batch of events with one time.
/// No exponential expects that, so it would otherwise be the worst step of every trace.
///
/// Three rules keep outliers from making their own ties look normal: each trace counts once, the
/// first trace does not count, and ties count for less if the whole set is faster than the
/// automaton. Only edges with a plain exponential count, as any other distribution can model
/// instants itself.
fn ties(automaton: &Automaton, traces: &TraceSet) -> Vec<f64> {
    #[derive(Clone, Default)]
    struct Gaps {
        steps: f64,
        seconds: f64,
        expected: f64,
        tied_traces: f64,
        last_tied: Option<usize>,
    }
    let reader = Reader::new(automaton, traces);
    let mut all = vec![Gaps::default(); automaton.symbols().len() + 1];
    for trace in traces.iter() {
        _ = reader.run(trace, |_, transition, seconds| {
            let Some((mean, seconds)) = transition.wait.and_then(exponential_mean).zip(seconds)
            else {
                return;
            };
            let gaps = &mut all[outcome(transition.symbol)];
            gaps.steps += 1.0;
            gaps.seconds += seconds;
            gaps.expected += mean;
            if seconds == 0.0 {
                let before = gaps.last_tied.replace(trace.index());
                gaps.tied_traces += f64::from(before.is_some_and(|it| it != trace.index()));
            }
        });
    }
    let share = |gaps: &Gaps| match gaps.tied_traces {
        0.0 => 0.0,
        tied => tied / gaps.steps * (gaps.seconds / gaps.expected).min(1.0),
    };
    all.iter().map(share).collect()
}

fn exponential_mean(wait: &Distribution) -> Option<f64> {
    if let Family::Exponential { mean } = wait.only()? { Some(mean) } else { None }
}
