//! The surprise of a symbol in a state, and of continuing where the trace could have ended.

use crate::automaton::Automaton;

pub(super) struct SymbolSurprises {
    /// For each declared edge, the surprise of one of its symbols.
    pub(super) of_edge: Vec<f64>,
    /// For each state, the mean surprise of its symbols.
    pub(super) usual: Vec<f64>,
    /// For each state, the negative log-probability of not ending.
    pub(super) hazards: Vec<f64>,
    /// For each symbol, the target of its likeliest edge. It is `None` if no edge lists the symbol.
    pub(super) targets: Vec<Option<usize>>,
}

impl SymbolSurprises {
    pub(super) fn new(automaton: &Automaton) -> Self {
        let mut of_edge = vec![0.0; automaton.declaration().edges.len()];
        let (mut usual, mut hazards) = (Vec::new(), Vec::new());
        let mut likeliest = vec![(0.0, None); automaton.symbols().len()];
        for state in &automaton.0.states {
            let other = automaton.other_share(state);
            let mut by_chance: Vec<_> = (state.branches())
                .map(|it| {
                    (other.filter(|other| other.edge == it.edge).unwrap_or(it).probability, it)
                })
                .collect();
            by_chance.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut tail, mut mean) = (0.0, 0.0);
            for tied in by_chance.chunk_by(|a, b| a.0 == b.0) {
                let mass: f64 = tied.iter().map(|(_, branch)| branch.probability).sum();
                // Counting half of the ties (a mid-p value) keeps a near tie from mattering much.
                let surprise = -libm::log(tail + mass / 2.0);
                tied.iter().for_each(|(_, branch)| of_edge[branch.edge] = surprise);
                tail += mass;
                mean += mass * surprise;
            }
            usual.push(mean);
            let going_on = state.branches().filter(|it| it.to.is_some()).map(|it| it.probability);
            hazards.push(-libm::log(going_on.sum()));
            for &(symbol, branch) in &state.listed {
                if branch.probability > likeliest[symbol].0 {
                    likeliest[symbol] = (branch.probability, branch.to);
                }
            }
        }
        let targets = likeliest.into_iter().map(|(_, to)| to).collect();
        Self { of_edge, usual, hazards, targets }
    }
}
