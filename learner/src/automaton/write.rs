//! Writes fitted states down as an automaton that people can read.

use spoor_model::SymbolId;
use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, GROUND};

use super::Options;
use super::sample::Sample;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub(super) probability: f64,
    pub(super) mean: Option<f64>,
}

pub(super) struct FittedState {
    /// Each with its target, or `None` for the ground state.
    listed: Vec<(SymbolId, Option<usize>, Estimate)>,
    /// For each symbol that is not listed. They lead to the ground state.
    unlisted: Estimate,
    end: Estimate,
}

impl FittedState {
    pub(super) fn new(unlisted: Estimate, end: Estimate) -> Self {
        Self { listed: Vec::new(), unlisted, end }
    }

    pub(super) fn set(
        &mut self,
        sample: &Sample,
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

/// `states` starts with the start state and ends with the ground state, which is left out if
/// nothing leads there. A state's likeliest edge comes first.
pub(super) fn automaton(sample: &Sample, states: &[FittedState], options: &Options) -> Automaton {
    let ground = states.len() - 1;
    let name = |state: usize| if state == ground { GROUND.into() } else { format!("q{state}") };
    let longest = options.min_rate.map_or(f64::INFINITY, f64::recip);
    let shortest = options.max_rate.map_or(sample.tick.min(longest), f64::recip);
    let finish =
        |edge: Edge, mean: Option<f64>| {
            edge.with_wait(mean.map(|mean| {
                Distribution::exponential(round_duration(mean).max(shortest).min(longest))
            }))
        };

    // The first step of a case has no duration, so an edge that only first steps took has no mean.
    // If a run can take that edge later on, it gets the usual mean, or a sample would lack a time.
    let overall = sample.mean();
    let usual = |symbol: SymbolId| sample.totals[symbol as usize].mean().or(overall);
    let returns_to_start = states.iter().flat_map(|state| &state.listed).any(|it| it.1 == Some(0));

    let mut edges: Vec<Edge> = Vec::new();
    let mut is_listed = vec![false; sample.symbols.len()];
    for (id, FittedState { listed, unlisted, end }) in states.iter().enumerate() {
        if id == ground && edges.iter().all(|edge| edge.to() != Some(GROUND)) {
            break;
        }
        let first = edges.len();
        for &(symbol, to, Estimate { probability, mean }) in listed {
            is_listed[symbol as usize] = true;
            let mean = mean.or_else(|| usual(symbol).filter(|_| id != 0 || returns_to_start));
            let (to, symbol) =
                (name(to.unwrap_or(ground)), sample.symbols[symbol as usize].clone());
            edges.push(finish(Edge::on(name(id), to, symbol, round(probability, 6)), mean));
        }
        edges[first..].sort_by(|a, b| b.probability.total_cmp(&a.probability));
        if listed.len() < sample.symbols.len() {
            let together = unlisted.probability * (sample.symbols.len() - listed.len()) as f64;
            edges.push(finish(Edge::on_other(name(id), GROUND, round(together, 6)), unlisted.mean));
        }
        edges.push(finish(Edge::ends(name(id), round(end.probability, 6)), end.mean));
    }

    let mut declaration = Declaration::new(name(0), edges);
    let unlisted = sample.symbols.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed);
    declaration.symbols = unlisted.map(|(symbol, _)| symbol.clone()).collect();
    Automaton::new(declaration).expect("every state can end, and its probabilities sum to 1")
}

/// To this many significant digits.
fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// To four digits in the unit that it will be written in.
fn round_duration(seconds: f64) -> f64 {
    let unit = [86_400.0, 3_600.0, 60.0].into_iter().find(|&unit| seconds >= unit).unwrap_or(1.0);
    round(seconds / unit, 4) * unit
}
