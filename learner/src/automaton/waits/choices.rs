//! Decides which edges are not exponential, and what they are instead.
//!
//! The exponential competes with a *rival*: the pooled distribution of all the waits of the edge's
//! event (perhaps reweighted for the edge), or a family or mixture fitted to the edge alone. The
//! lead that the rival needs depends on how many of the log's edges are clearly not exponential.

use std::cmp::Reverse;

use libm::log;
use spoor_model::Budget;
use spoor_model::automaton::{Distribution, Family};

use super::families::exponential;
use super::fit::Fit;
use super::histogram::Histogram;
use crate::automaton::flat_traces::FlatTraces;
use crate::automaton::graph::{Edge, Graph};
use crate::automaton::step_stats::StepStats;

/// Mixtures are fitted only for this many of the busiest edges, and this many events.
const MIXED: usize = 1_000;

/// An upper bound on the work units of one fit.
const FIT_WORK: u64 = 3_000_000;

/// An edge needs at least this many waits to have a distribution fitted to it alone.
const FEWEST: u32 = 5;

/// An edge with fewer waits than this says little about the rest of the log, so it counts as only
/// [`RARE_WEIGHT`] of an edge.
pub(super) const BUSY: u32 = 30;
const RARE_WEIGHT: f64 = 0.1;

/// The allowed probability that exponential data gets any non-exponential edge.
const FALSE_ALARM: f64 = 0.001;

/// The chosen distribution for each edge, for each outcome, and for all steps. `None` means an
/// exponential, or that there are no waits.
pub(super) struct Choices {
    pub(super) edges: Vec<Option<Distribution>>,
    pub(super) outcomes: Vec<Option<Distribution>>,
    pub(super) overall: Option<Distribution>,
}

/// The best distribution for all the waits of an outcome, and the penalty for its parameters.
struct Pooled {
    distribution: Distribution,
    price: f64,
}

/// An edge's best distribution other than the exponential.
struct Rival {
    distribution: Distribution,
    /// The evidence for this distribution minus the evidence for the exponential.
    lead: f64,
    /// The lead of the best distribution that the edge shares with its event.
    shared_lead: f64,
}

impl Choices {
    pub(super) fn new(sample: &FlatTraces, graph: &Graph, budget: &Budget) -> Self {
        let (edges, tick, waits) = (graph.all_edges(), sample.tick, graph.waits());
        let mut by_outcome = vec![Vec::new(); sample.totals.len()];
        edges.iter().for_each(|it| by_outcome[it.outcome as usize].extend(&waits[it.id]));
        let pooled = fit_each(&by_outcome, budget, |outcome, may_mix| {
            Some(Pooled::new(&sample.totals[outcome], &by_outcome[outcome], tick, may_mix))
        });
        let rivals = fit_each(&waits, budget, |id, may_mix| {
            let event = &pooled[edges[id].outcome as usize].as_ref()?.distribution;
            Some(Rival::new(&edges[id].tally, &waits[id], event, tick, may_mix))
        });

        let Some(needed) = needed_lead(edges, &rivals, &pooled) else {
            let (edges, outcomes) = (vec![None; edges.len()], vec![None; pooled.len()]);
            return Self { edges, outcomes, overall: None };
        };
        let winner = |rival: Option<Rival>| rival.filter(|it| it.lead > needed);
        let all = Histogram::new(&by_outcome.concat(), tick, &[]).smoothed();
        Self {
            edges: rivals.into_iter().map(|it| Some(winner(it)?.distribution)).collect(),
            outcomes: pooled.into_iter().map(|it| Some(it?.distribution)).collect(),
            overall: Some(Fit::own(&all, false).distribution),
        }
    }
}

impl Pooled {
    fn new(tally: &StepStats, waits: &[f64], tick: f64, may_mix: bool) -> Self {
        let histogram = Histogram::new(waits, tick, &[]);
        let Fit { distribution, evidence } =
            plain(tally, &histogram, tick).or(Fit::own(&histogram, may_mix));
        Self { price: histogram.log_likelihood(&distribution) - evidence, distribution }
    }
}

impl Rival {
    fn new(
        tally: &StepStats,
        waits: &[f64],
        event: &Distribution,
        tick: f64,
        may_mix: bool,
    ) -> Self {
        let apart: Vec<f64> = event.parts().iter().filter_map(|(_, it)| it.fixed()).collect();
        let histogram = Histogram::new(waits, tick, &apart);
        let plain = plain(tally, &histogram, tick).evidence;
        let mut best = Fit::shared(event, &histogram);
        if let Some(Family::Exponential { .. }) = event.only() {
            // An exponential edge already shares its event's mean, as far as that helps.
            best.evidence = best.evidence.min(plain);
        }
        let shared_lead = best.evidence - plain;
        if tally.timed >= FEWEST {
            best = best.or(Fit::own(&histogram, may_mix));
        }
        Self { distribution: best.distribution, lead: best.evidence - plain, shared_lead }
    }
}

/// The exponential with the waits' own mean.
fn plain(tally: &StepStats, waits: &Histogram, tick: f64) -> Fit {
    Fit::penalised(exponential(tally.mean().unwrap_or(0.0), tick), waits)
}

/// The lead that a rival needs: the log odds that an edge of this log is exponential, or 0 if they
/// are negative. Returns `None`, so that no rival wins, unless some edge or some event's edges
/// together are clearly not exponential.
fn needed_lead(edges: &[Edge], rivals: &[Option<Rival>], pooled: &[Option<Pooled>]) -> Option<f64> {
    let rivals = || edges.iter().zip(rivals).filter_map(|(edge, it)| Some((edge, it.as_ref()?)));
    let clear_lead = log(rivals().count() as f64 / FALSE_ALARM);
    let mut event_leads: Vec<f64> =
        pooled.iter().map(|it| it.as_ref().map_or(0.0, |it| -it.price)).collect();
    rivals().for_each(|(edge, it)| event_leads[edge.outcome as usize] += it.shared_lead);
    let (mut others, mut exponentials) = (0.0, 0.5);
    for (edge, &Rival { lead, .. }) in rivals() {
        if edge.tally.timed >= BUSY {
            others += f64::from(lead > clear_lead);
            exponentials += f64::from(lead < 0.0);
        } else if lead.max(event_leads[edge.outcome as usize]) > clear_lead {
            others += RARE_WEIGHT;
        }
    }
    (others > 0.0).then(|| log(exponentials / others).max(0.0))
}

/// Calls `fit` for each non-empty list of waits, longest first, with its index and whether it is
/// among the [`MIXED`] longest. Lists are skipped once the timeout leaves no time for them.
fn fit_each<T>(
    lists: &[Vec<f64>],
    budget: &Budget,
    fit: impl Fn(usize, bool) -> Option<T>,
) -> Vec<Option<T>> {
    let mut order: Vec<usize> = (0..lists.len()).filter(|&it| !lists[it].is_empty()).collect();
    order.sort_by_key(|&index| Reverse(lists[index].len()));
    let mut results: Vec<_> = lists.iter().map(|_| None).collect();
    for (rank, index) in order.into_iter().take_while(|_| budget.has_time_for(FIT_WORK)).enumerate()
    {
        results[index] = fit(index, rank < MIXED);
    }
    results
}
