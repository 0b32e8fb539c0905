//! The default method. It merges each candidate into the safe state that predicts it best, or makes
//! a new state if the evidence shows that it differs from all of them.

use spoor_model::{Budget, Stop, SymbolId};

use super::evidence::{Profile, least_concentration};
use super::graph::{Candidate, Graph};
use super::sample::Sample;
use super::suffixes::{Opener, Tree};
use super::{MOST_STATES, Options};

pub(super) fn grow(sample: &Sample, graph: &mut Graph, options: &Options, budget: &Budget) -> Stop {
    let mut opener = Opener::new(sample);
    let mut chooser = Chooser {
        sample,
        options,
        concentration: least_concentration(sample, &mut opener),
        opener,
        trees: Vec::new(),
        habits: Habits::new(sample),
    };
    while let Some(candidate) = graph.largest_candidate() {
        let to = chooser.choose(graph, &candidate).unwrap_or_else(|| graph.add_state());
        chooser.habits.record(candidate.symbol, to);
        graph.connect(candidate, to);
        budget.report(chooser.opener.work, None);
        if let Some(stop) = graph.stop(budget, chooser.opener.work) {
            return stop;
        }
    }
    Stop::Finished
}

struct Chooser<'a> {
    sample: &'a Sample,
    options: &'a Options,
    concentration: f64,
    opener: Opener<'a>,
    /// For each safe state, its prefix tree and how many suffixes it had when the tree was built.
    trees: Vec<(Tree, usize)>,
    habits: Habits,
}

impl Chooser<'_> {
    /// Returns the safe state to merge a candidate into, or `None` if it needs a new state.
    fn choose(&mut self, graph: &Graph, candidate: &Candidate) -> Option<usize> {
        self.refresh_trees(graph);
        let tree = Tree::thinned(candidate.suffixes.len(), |index| candidate.suffixes[index]);
        let profile = Profile::new(self.sample, tree, self.concentration, &mut self.opener);
        let has_room = self.trees.len() < self.options.max_states.unwrap_or(MOST_STATES);
        // The k-th test is allowed an error probability of delta / k.
        let enough = match has_room {
            true => libm::log(self.habits.choices + 1.0) - libm::log(self.options.delta),
            false => f64::INFINITY,
        };
        let mut best = (f64::INFINITY, None);
        let first = if has_room { usize::from(graph.start_is_apart) } else { graph.first_target() };
        for (state, (tree, _)) in self.trees.iter_mut().enumerate().skip(first) {
            let evidence = profile.weigh(tree, enough, &mut self.opener);
            if evidence.anywhere <= enough {
                let chance = self.habits.chance(candidate.symbol, state, graph.states.len());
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
struct Habits {
    /// For each symbol, its number of edges and how many of them lead to each target.
    targets: Vec<(f64, Vec<(usize, f64)>)>,
    choices: f64,
    /// How many choices picked a state that the same symbol had led to before.
    repeats: f64,
}

impl Habits {
    fn new(sample: &Sample) -> Self {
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
        let habit = (self.repeats + 1.0) / (self.choices + 2.0);
        habit * share + (1.0 - habit) / states as f64
    }
}
