//! Extends an automaton to symbols that it never saw.

use super::{Automaton, Edge, Reader, Symbol};
use crate::{SymbolId, TraceSet};

/// The most probability that a state without `on _` gives up for the new symbols.
const ROOM: f64 = 1e-3;

impl Automaton {
    /// The symbols of `traces` that the automaton lacks, each with the number of traces that
    /// contain it. The commonest comes first.
    pub fn unseen_in(&self, traces: &TraceSet) -> Vec<(Symbol, usize)> {
        let reader = Reader::new(self, traces);
        let mut counts = vec![(0, None); traces.symbol_count()];
        for trace in traces.iter() {
            for &id in trace.symbols().iter().filter(|&&id| reader.symbol(id).is_none()) {
                let (count, last) = &mut counts[id as usize];
                *count += usize::from(last.replace(trace.index()) != Some(trace.index()));
            }
        }
        let found = (0 as SymbolId..).zip(counts).filter(|(_, (count, _))| *count > 0);
        let mut unseen: Vec<_> = found.map(|(id, it)| (Symbol::of(traces, id), it.0)).collect();
        unseen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        unseen
    }

    pub fn has_symbol(&self, symbol: &Symbol) -> bool {
        self.0.symbol_ids.contains_key(symbol)
    }

    /// The same automaton, with `on _` also covering `symbols`. A state that lists every symbol
    /// gets an `on _` self-loop, which is no likelier than its rarest edge. A state that already
    /// rules some symbols out also rules out the new symbols.
    #[must_use]
    pub fn allowing<'a>(&self, symbols: impl IntoIterator<Item = &'a Symbol>) -> Self {
        let mut declaration = self.declaration().clone();
        declaration.symbols.extend(symbols.into_iter().filter(|it| !self.has_symbol(it)).cloned());
        if declaration.symbols.len() == self.declaration().symbols.len() {
            return self.clone();
        }
        for (state, name) in self.0.states.iter().zip(self.states()) {
            if self.unlisted_count(state) == 0 {
                let room = state.branches().map(|it| it.probability).fold(ROOM, f64::min);
                for branch in state.branches() {
                    declaration.edges[branch.edge].probability = branch.probability * (1.0 - room);
                }
                declaration.edges.push(Edge::on_other(name, name, room));
            }
        }
        Self::new(declaration).expect("each state's probabilities still sum to 1")
    }
}
