//! The default method's waits.
//!
//! Each edge takes what has the most evidence: an exponential, the distribution of all its event's
//! waits (perhaps with shares of its own), or a family or mixture of its own. How much evidence it
//! takes to leave the exponential depends on how many of the log's edges clearly do.

mod families;
mod fit;
mod histogram;
mod means;
mod mixture;

use std::cmp::Reverse;

use libm::{exp, log};
use spoor_model::automaton::{Distribution, Family};
use spoor_model::{Budget, SymbolId};

use super::graph::{Edge, Graph};
use super::sample::Sample;
use super::tally::Tally;
use fit::Fit;
use histogram::Histogram;
use means::Means;

/// Only this many of the busiest edges, and of the events, are tried with mixtures of their own.
const MIXED: usize = 1_000;

/// The work of fitting one wait, where there are too few for bins to save any.
const WAIT_WORK: u64 = 3_000;

/// With fewer waits, an edge has no family of its own, and says little about the rest of the log.
const FEW: u32 = 5;
const MANY: u32 = 30;

/// The chance allowed that exponential data gets any other edge.
const FALSE_ALARM: f64 = 0.001;

/// The sigma of the part that stands for waits unlike any that were seen.
const WIDE: f64 = 2.5;

pub(super) struct Waits {
    /// By edge, and by outcome. `None` for one whose steps have no waits, as the first of a case.
    edges: Vec<Option<Distribution>>,
    usual: Vec<Option<Distribution>>,
    overall: Option<Distribution>,
}

/// An edge's best distribution other than the exponential.
struct Rival {
    distribution: Distribution,
    /// The evidence for it over the exponential, and the same for the best that it shares with its event.
    lead: f64,
    shared_lead: f64,
}

impl Waits {
    pub(super) fn fit(sample: &Sample, graph: &Graph, budget: &Budget) -> Self {
        let (edges, tick) = (graph.all_edges(), sample.tick);
        let waits = graph.waits();
        let mut pooled = vec![Vec::new(); sample.totals.len()];
        edges.iter().for_each(|it| pooled[it.outcome as usize].extend(&waits[it.id]));
        let all = pooled.concat();
        let has_time = |waits: &[f64]| {
            !waits.is_empty() && budget.has_time_for(WAIT_WORK * waits.len().min(1_000) as u64)
        };

        let events = busiest_first(&pooled, |outcome, may_mix| {
            let waits = Some(&pooled[outcome]).filter(|it| has_time(it))?;
            let histogram = Histogram::new(waits, tick, &[]);
            let plain = exponential(&sample.totals[outcome], &histogram, tick);
            let best = plain.or(Fit::own(&histogram, may_mix));
            Some((histogram.log_likelihood(&best.distribution) - best.evidence, best.distribution))
        });
        let rivals = busiest_first(&waits, |id, may_mix| {
            let (_, event) = events[edges[id].outcome as usize].as_ref()?;
            has_time(&waits[id]).then(|| Rival::new(&edges[id], &waits[id], event, tick, may_mix))
        });
        let prices: Vec<f64> = events.iter().map(|it| it.as_ref().map_or(0.0, |it| it.0)).collect();
        let handicap = handicap(edges, &rivals, &prices);
        let chosen: Vec<_> = (rivals.into_iter())
            .map(|rival| rival.filter(|it| it.lead > handicap).map(|it| it.distribution))
            .collect();

        let means = Means::fit(sample, edges.iter().filter(|it| chosen[it.id].is_none()));
        let busy = || edges.iter().filter(|it| it.tally.timed >= MANY);
        let mixed =
            busy().filter(|it| chosen[it.id].as_ref().is_some_and(|it| it.only().is_none()));
        let is_messy = 4 * mixed.count() > busy().count();
        let finish = |chosen: Option<Distribution>, mean: Option<f64>, count: usize| {
            let plain = mean.map(|mean| Distribution::exponential(unrounded(mean, tick)));
            chosen.or(plain).map(|it| with_room(it, count, tick, is_messy))
        };
        let is_plain = handicap.is_infinite();
        let usual = events.into_iter().zip(0..).map(|(event, outcome)| {
            let chosen = event.filter(|_| !is_plain).map(|it| it.1);
            finish(chosen, means.usual(outcome), pooled[outcome as usize].len())
        });
        let overall = (!is_plain)
            .then(|| Fit::own(&Histogram::new(&all, tick, &[]).smoothed(), false).distribution);
        let by_edge = edges.iter().zip(chosen);
        Self {
            edges: by_edge
                .map(|(edge, it)| finish(it, means.mean(edge), waits[edge.id].len()))
                .collect(),
            usual: usual.collect(),
            overall: finish(overall, sample.mean(), all.len()),
        }
    }

    pub(super) fn of(&self, edge: &Edge) -> Option<Distribution> {
        self.edges[edge.id].clone()
    }

    /// That of all the steps with this outcome.
    pub(super) fn usual(&self, outcome: SymbolId) -> Option<Distribution> {
        self.usual[outcome as usize].clone()
    }

    /// That of all steps, roughly.
    pub(super) fn overall(&self) -> Option<Distribution> {
        self.overall.clone()
    }
}

impl Rival {
    fn new(edge: &Edge, waits: &[f64], event: &Distribution, tick: f64, may_mix: bool) -> Self {
        let apart: Vec<f64> = event.parts().iter().filter_map(|(_, it)| it.fixed()).collect();
        let histogram = Histogram::new(waits, tick, &apart);
        let plain = exponential(&edge.tally, &histogram, tick).evidence;
        let mut best = Fit::shared(event, &histogram);
        if let Some(Family::Exponential { .. }) = event.only() {
            // An exponential edge already shares its event's mean, as far as that helps.
            best.evidence = best.evidence.min(plain);
        }
        let shared_lead = best.evidence - plain;
        if edge.tally.timed >= FEW {
            best = best.or(Fit::own(&histogram, may_mix));
        }
        Self { distribution: best.distribution, lead: best.evidence - plain, shared_lead }
    }
}

/// The lead that an edge's rival needs: the log odds that an edge of this log is exponential.
/// It is infinite unless some edge, or all the edges of an event together, clearly are not.
/// `prices` are those of the events' distributions.
fn handicap(edges: &[Edge], rivals: &[Option<Rival>], prices: &[f64]) -> f64 {
    let rivals = || edges.iter().zip(rivals).filter_map(|(edge, it)| Some((edge, it.as_ref()?)));
    let enough = log(rivals().count() as f64 / FALSE_ALARM);
    let mut event_leads: Vec<f64> = prices.iter().map(|price| -price).collect();
    rivals().for_each(|(edge, it)| event_leads[edge.outcome as usize] += it.shared_lead);
    let (mut clear, mut plain) = (0.0, 0.5);
    for (edge, rival) in rivals() {
        let is_busy = edge.tally.timed >= MANY;
        let by_event = event_leads[edge.outcome as usize] > enough && !is_busy;
        match rival.lead > enough || by_event {
            true => clear += if is_busy { 1.0 } else { 0.1 },
            false => plain += f64::from(is_busy && rival.lead < 0.0),
        }
    }
    log(plain / clear).max(0.0)
}

/// Maps each index of `lists`, the longest list first, and tells `map` if it is among the [`MIXED`].
fn busiest_first<T>(lists: &[Vec<f64>], map: impl Fn(usize, bool) -> Option<T>) -> Vec<Option<T>> {
    let mut order: Vec<usize> = (0..lists.len()).collect();
    order.sort_by_key(|&index| Reverse(lists[index].len()));
    let mut results: Vec<_> = lists.iter().map(|_| None).collect();
    for (rank, index) in order.into_iter().enumerate() {
        results[index] = map(index, rank < MIXED);
    }
    results
}

fn exponential(tally: &Tally, waits: &Histogram, tick: f64) -> Fit {
    Fit::exponential(unrounded(tally.mean().unwrap_or(0.0), tick), waits)
}

/// The mean of the exponential whose waits have this mean once they are rounded to ticks.
fn unrounded(mean: f64, tick: f64) -> f64 {
    tick / 2.0 / libm::asinh(tick / 2.0 / mean.max(tick / 1e3))
}

/// Adds a wide part with the share of half a wait, so that one unlike the `count` that were seen
/// has a fair score. A single smooth family goes without, unless the log `is_messy`.
fn with_room(distribution: Distribution, count: usize, tick: f64, is_messy: bool) -> Distribution {
    if distribution.only().is_some_and(|it| it.fixed().is_none()) && !is_messy {
        return distribution;
    }
    let centre = |family: Family| family.moments().log_mean.max(log(tick));
    let mut parts = distribution.parts().to_vec();
    parts.sort_by(|a, b| centre(a.1).total_cmp(&centre(b.1)));
    // It lies low enough that it adds at most a tenth to the mean.
    let room = 0.5 / (count as f64 + 1.0);
    let highest = 0.1 / room * distribution.mean().max(tick) / exp(WIDE * WIDE / 2.0);
    let median = exp(parts.iter().map(|&(share, it)| share * centre(it)).sum()).min(highest);
    parts.iter_mut().for_each(|(share, _)| *share *= 1.0 - room);
    parts.push((room, Family::LogNormal { median, sigma: WIDE }));
    Distribution::mixture(parts)
}
