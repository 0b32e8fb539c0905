//! The default method. It merges each candidate into the safe state that predicts it best, or makes
//! a new state if the evidence shows that it differs from all of them.

use spoor_model::{Budget, Stop, SymbolId};

use super::evidence::{CandidateProfile, least_concentration};
use super::flat_traces::FlatTraces;
use super::graph::{CandidateState, Graph};
use super::suffixes::{Expander, Tree};
use super::{MOST_STATES, Options};

pub(super) fn grow(
    sample: &FlatTraces,
    graph: &mut Graph,
    options: &Options,
    budget: &Budget,
) -> Stop {
    let mut expander = Expander::new(sample);
    let mut chooser = Chooser {
        sample,
        options,
        concentration: least_concentration(sample, &mut expander),
        expander,
        trees: Vec::new(),
        prior: TargetPrior::new(sample),
    };
    while let Some(candidate) = graph.largest_candidate() {
        let to = chooser.choose(graph, &candidate).unwrap_or_else(|| graph.add_state());
        chooser.prior.record(candidate.symbol, to);
        graph.connect(candidate, to);
        budget.report(chooser.expander.work, None);
        if let Some(stop) = graph.stop(budget, chooser.expander.work) {
            return stop;
        }
    }
    Stop::Finished
}

struct Chooser<'a> {
    sample: &'a FlatTraces,
    options: &'a Options,
    concentration: f64,
    expander: Expander<'a>,
    /// For each safe state, its prefix tree and how many suffixes it had when the tree was built.
    trees: Vec<(Tree, usize)>,
    prior: TargetPrior,
}

impl Chooser<'_> {
    /// Returns the safe state to merge a candidate into, or `None` if it needs a new state.
    fn choose(&mut self, graph: &Graph, candidate: &CandidateState) -> Option<usize> {
        self.refresh_trees(graph);
        let tree = Tree::thinned(candidate.suffixes.len(), |index| candidate.suffixes[index]);
        let profile =
            CandidateProfile::new(self.sample, tree, self.concentration, &mut self.expander);
        let has_room = self.trees.len() < self.options.max_states.unwrap_or(MOST_STATES);
        // The k-th test is allowed an error probability of delta / k.
        let enough = match has_room {
            true => libm::log(self.prior.choices + 1.0) - libm::log(self.options.delta),
            false => f64::INFINITY,
        };
        let mut best = (f64::INFINITY, None);
        let first = if has_room { usize::from(graph.start_is_apart) } else { graph.first_target() };
        for (state, (tree, _)) in self.trees.iter_mut().enumerate().skip(first) {
            let evidence = profile.compare(tree, enough, &mut self.expander);
            if evidence.anywhere <= enough {
                let chance = self.prior.chance(candidate.symbol, state, graph.states.len());
                let cost = evidence.everywhere - libm::log(chance);
                best = if cost < best.0 { (cost, Some(state)) } else { best };
            }
        }
        best.1
    }

    /// Rebuilds a state's tree whenever its suffixes have doubled, so the total cost is linear.
    fn refresh_trees(&mut self, graph: &Graph) {
        self.trees.resize_with(graph.states.len(), || (Tree::new(Vec::new()), 0));
        for ((tree, size), state) in self.trees.iter_mut().zip(&graph.states) {
            if state.suffixes.len() >= 2 * *size {
                *size = state.suffixes.len();
                *tree = Tree::thinned(*size, |index| state.suffixes[index]);
            }
        }
    }
}

/// A prior on the target of an edge, from where earlier edges with the same symbol led. In most
/// logs the last event nearly determines the state, so this is the best guide for a candidate with
/// few suffixes.
struct TargetPrior {
    /// For each symbol, its number of edges and how many of them lead to each target.
    targets: Vec<(f64, Vec<(usize, f64)>)>,
    choices: f64,
    /// How many choices picked a state that the same symbol had led to before.
    repeats: f64,
}

impl TargetPrior {
    fn new(sample: &FlatTraces) -> Self {
        Self { targets: vec![(0.0, Vec::new()); sample.symbols.len()], choices: 0.0, repeats: 0.0 }
    }

    fn record(&mut self, symbol: SymbolId, to: usize) {
        let (total, targets) = &mut self.targets[symbol as usize];
        *total += 1.0;
        self.choices += 1.0;
        if let Some((_, count)) = targets.iter_mut().find(|(state, _)| *state == to) {
            *count += 1.0;
            self.repeats += 1.0;
        } else {
            targets.push((to, 1.0));
        }
    }

    /// The prior probability that an edge on `symbol` leads to `state`.
    fn chance(&self, symbol: SymbolId, state: usize, states: usize) -> f64 {
        let (total, targets) = &self.targets[symbol as usize];
        let share = targets.iter().find(|it| it.0 == state).map_or(0.0, |it| it.1 / total);
        let repeat_chance = (self.repeats + 1.0) / (self.choices + 2.0);
        repeat_chance * share + (1.0 - repeat_chance) / states as f64
    }
}
