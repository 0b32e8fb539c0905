//! Converts fitted states into an automaton that people can read.

use spoor_model::SymbolId;
use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, Family, GROUND};

use super::flat_traces::FlatTraces;
use super::{Method, Options};

/// The weights of a mixture are rounded to multiples of one over this number.
const SHARE_PARTS: f64 = 10_000.0;

pub(super) struct Estimate {
    pub(super) probability: f64,
    pub(super) wait: Option<Distribution>,
}

impl Estimate {
    pub(super) fn exponential(probability: f64, mean: Option<f64>) -> Self {
        Self { probability, wait: mean.map(Distribution::exponential) }
    }
}

pub(super) struct FittedState {
    /// The listed edges, each with its symbol and its target (`None` for the ground state).
    listed: Vec<(SymbolId, Option<usize>, Estimate)>,
    /// The estimate for each symbol that is not listed. These symbols lead to the ground state.
    unlisted: Estimate,
    end: Estimate,
}

impl FittedState {
    pub(super) fn new(unlisted: Estimate, end: Estimate) -> Self {
        Self { listed: Vec::new(), unlisted, end }
    }

    pub(super) fn set(
        &mut self,
        sample: &FlatTraces,
        outcome: SymbolId,
        to: Option<usize>,
        estimate: Estimate,
    ) {
        if outcome == sample.end() {
            self.end = estimate;
        } else {
            self.listed.push((outcome, to, estimate));
        }
    }
}

/// Builds the automaton. `states` starts with the start state and ends with the ground state, which
/// is left out if nothing leads there. A state's likeliest edge comes first.
pub(super) fn automaton(
    sample: &FlatTraces,
    states: &[FittedState],
    options: &Options,
) -> Automaton {
    let ground = states.len() - 1;
    let name = |state: usize| if state == ground { GROUND.into() } else { format!("q{state}") };
    let longest = options.min_rate.map_or(f64::INFINITY, f64::recip);
    // AsLearner does not model the clock, so by default its mean waits are at least one tick.
    let has_clock = options.method != Method::AsLearner;
    let least = if has_clock { 0.0 } else { sample.tick.min(longest) };
    let shortest = options.max_rate.map_or(least, f64::recip);
    let finish = |edge: Edge, wait: Option<&Distribution>| {
        edge.with_wait(wait.map(rounded).map(|wait| match wait.mean().max(shortest).min(longest) {
            mean if mean == wait.mean() => wait,
            mean => Distribution::exponential(mean),
        }))
    };

    // The first step of a case has no wait, so neither has an edge that only first steps can take.
    // Any other edge without a wait gets its symbol's mean, or sampled traces would lack a time.
    let overall = sample.mean();
    let usual = |symbol: SymbolId| {
        let mean = sample.totals[symbol as usize].mean().or(overall)?;
        Some(Distribution::exponential(mean.max(sample.tick)))
    };
    let returns_to_start = states.iter().flat_map(|state| &state.listed).any(|it| it.1 == Some(0));
    let start_waits = returns_to_start || !sample.has_untimed_start();

    let mut edges: Vec<Edge> = Vec::new();
    let mut is_listed = vec![false; sample.symbols.len()];
    for (id, FittedState { listed, unlisted, end }) in states.iter().enumerate() {
        if id == ground && edges.iter().all(|edge| edge.to() != Some(GROUND)) {
            break;
        }
        let first = edges.len();
        let waits = id != 0 || start_waits;
        for &(symbol, to, Estimate { probability, ref wait }) in listed {
            is_listed[symbol as usize] = true;
            let wait = wait.clone().or_else(|| usual(symbol).filter(|_| waits));
            let (to, symbol) =
                (name(to.unwrap_or(ground)), sample.symbols[symbol as usize].clone());
            edges
                .push(finish(Edge::on(name(id), to, symbol, round(probability, 6)), wait.as_ref()));
        }
        edges[first..].sort_by(|a, b| b.probability.total_cmp(&a.probability));
        if listed.len() < sample.symbols.len() {
            let together = unlisted.probability * (sample.symbols.len() - listed.len()) as f64;
            let wait = unlisted.wait.as_ref().filter(|_| waits);
            edges.push(finish(Edge::on_other(name(id), GROUND, round(together, 6)), wait));
        }
        edges.push(finish(Edge::ends(name(id), round(end.probability, 6)), end.wait.as_ref()));
    }

    let mut declaration = Declaration::new(name(0), edges);
    declaration.clock =
        (has_clock && overall.is_some() && sample.clock > 1).then_some(sample.clock);
    let unlisted = sample.symbols.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed);
    declaration.symbols = unlisted.map(|(symbol, _)| symbol.clone()).collect();
    Automaton::new(declaration).expect("every state can end, and its probabilities sum to 1")
}

/// Rounds a distribution's parameters to a few digits. The largest weight absorbs the error.
fn rounded(wait: &Distribution) -> Distribution {
    let part = |&(share, family): &(f64, Family)| {
        let family = match family {
            Family::Exponential { mean } => Family::Exponential { mean: round_duration(mean) },
            Family::Gamma { mean, shape } => {
                Family::Gamma { mean: round_duration(mean), shape: round(shape, 3) }
            }
            Family::LogNormal { median, sigma } => {
                Family::LogNormal { median: round_duration(median), sigma: round(sigma, 3) }
            }
            Family::Fixed(_) => family,
        };
        ((share * SHARE_PARTS).round().max(1.0), family)
    };
    let mut parts: Vec<_> = wait.parts().iter().map(part).collect();
    let excess = parts.iter().map(|part| part.0).sum::<f64>() - SHARE_PARTS;
    if let Some(largest) = parts.iter_mut().max_by(|a, b| a.0.total_cmp(&b.0)) {
        largest.0 -= excess;
    }
    Distribution::mixture(
        parts.into_iter().map(|(parts, family)| (parts / SHARE_PARTS, family)).collect(),
    )
}

/// Rounds to this many significant digits.
fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// Rounds to four significant digits in the unit that the duration will be written in.
fn round_duration(seconds: f64) -> f64 {
    let unit = [86_400.0, 3_600.0, 60.0].into_iter().find(|&unit| seconds >= unit).unwrap_or(1.0);
    round(seconds / unit, 4) * unit
}
