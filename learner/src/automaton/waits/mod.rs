//! The default method's distributions of waiting times.
//!
//! | File | Job |
//! |---|---|
//! | `choices.rs` | Decides which edges are not exponential, and what they are instead |
//! | `fit.rs` | The candidate distributions for a set of waits, and the evidence for each |
//! | `histogram.rs`, `families.rs`, `mixture.rs` | Bin the waits, and fit one family or several to the bins |
//! | `means.rs` | The means of the edges that stay exponential |

mod choices;
mod families;
mod fit;
mod histogram;
mod means;
mod mixture;

use libm::{exp, log};
use spoor_model::automaton::{Distribution, Family};
use spoor_model::{Budget, SymbolId};

use super::flat_traces::FlatTraces;
use super::graph::{Edge, Graph};
use super::step_stats::StepStats;
use choices::{BUSY, Choices};
use families::exponential;
use means::Means;

/// The sigma of the wide component that covers waits unlike any that were seen.
const WIDE: f64 = 2.5;

pub(super) struct Waits {
    /// The distribution for each edge; `usual` has one for each outcome. An entry is `None` if its
    /// steps have no waits, as with the first step of a case.
    edges: Vec<Option<Distribution>>,
    usual: Vec<Option<Distribution>>,
    overall: Option<Distribution>,
}

impl Waits {
    pub(super) fn fit(sample: &FlatTraces, graph: &Graph, budget: &Budget) -> Self {
        let (edges, tick) = (graph.all_edges(), sample.tick);
        let choices = Choices::new(sample, graph, budget);
        let chosen = |edge: &Edge| choices.edges[edge.id].as_ref();
        let means = Means::fit(sample, edges.iter().filter(|it| chosen(it).is_none()));
        let busy = edges.iter().filter(|it| it.tally.timed >= BUSY);
        let mixed = busy.clone().filter(|it| chosen(it).is_some_and(|it| it.only().is_none()));
        let is_messy = 4 * mixed.count() > busy.count();

        let finish = |chosen: Option<&Distribution>, mean: Option<f64>, tally: &StepStats| {
            let wait = chosen.cloned().or(mean.map(|mean| exponential(mean, tick)))?;
            Some(with_wide_component(wait, tally.timed, tick, is_messy))
        };
        let usual = (choices.outcomes.iter().zip(&sample.totals).zip(0..))
            .map(|((chosen, tally), outcome)| finish(chosen.as_ref(), means.usual(outcome), tally));
        Self {
            edges: edges.iter().map(|it| finish(chosen(it), means.mean(it), &it.tally)).collect(),
            usual: usual.collect(),
            overall: finish(choices.overall.as_ref(), sample.mean(), &sample.total()),
        }
    }

    pub(super) fn of(&self, edge: &Edge) -> Option<Distribution> {
        self.edges[edge.id].clone()
    }

    /// The distribution of the waits of all steps with this outcome.
    pub(super) fn usual(&self, outcome: SymbolId) -> Option<Distribution> {
        self.usual[outcome as usize].clone()
    }

    /// A rough distribution of the waits of all steps.
    pub(super) fn overall(&self) -> Option<Distribution> {
        self.overall.clone()
    }
}

/// Adds a wide component with the weight of half an observation, so that a wait unlike the `count`
/// observed waits still gets a fair score. A single continuous family is left as it is, unless the
/// log `is_messy`.
fn with_wide_component(
    distribution: Distribution,
    count: u32,
    tick: f64,
    is_messy: bool,
) -> Distribution {
    if distribution.only().is_some_and(|it| it.fixed().is_none()) && !is_messy {
        return distribution;
    }
    let centre = |family: Family| family.moments().log_mean.max(log(tick));
    let mut parts = distribution.parts().to_vec();
    parts.sort_by(|a, b| centre(a.1).total_cmp(&centre(b.1)));
    // The new component's median is capped so that it adds at most a tenth to the mean.
    let room = 0.5 / (f64::from(count) + 1.0);
    let highest = 0.1 / room * distribution.mean().max(tick) / exp(WIDE * WIDE / 2.0);
    let median = exp(parts.iter().map(|&(share, it)| share * centre(it)).sum()).min(highest);
    parts.iter_mut().for_each(|(share, _)| *share *= 1.0 - room);
    parts.push((room, Family::LogNormal { median, sigma: WIDE }));
    Distribution::mixture(parts)
}
