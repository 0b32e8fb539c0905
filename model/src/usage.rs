//! How often traces use each edge of an automaton, or of their directly-follows graph.

use hashbrown::HashMap;

use crate::automaton::{Automaton, Reader};
use crate::spelling::SECOND;
use crate::{SymbolId, TraceSet};

/// The steps that take one edge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub steps: usize,
    /// The wait in seconds before each of those steps that has a time, in ascending order.
    pub waits: Vec<f64>,
}

/// An edge of the directly-follows graph: one symbol immediately after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Succession {
    /// `None` for the start of a trace.
    pub from: Option<SymbolId>,
    /// `None` for the end of a trace.
    pub to: Option<SymbolId>,
    pub usage: Usage,
}

impl Usage {
    pub fn median(&self) -> Option<f64> {
        let upper = self.waits.get(self.waits.len() / 2)?;
        Some(self.waits[(self.waits.len() - 1) / 2].midpoint(*upper))
    }

    fn add(&mut self, seconds: Option<f64>) {
        self.steps += 1;
        self.waits.extend(seconds);
    }

    fn sorted(mut self) -> Self {
        self.waits.sort_unstable_by(f64::total_cmp);
        self
    }
}

/// The edges of the directly-follows graph of `traces`, in order of their symbols. A first step
/// follows nothing, so it has no wait.
pub fn directly_follows(traces: &TraceSet) -> Vec<Succession> {
    let mut pairs: HashMap<_, Usage> = HashMap::new();
    for trace in traces.iter() {
        let steps = trace.steps().map(|step| (Some(step.symbol()), step.gap()));
        let mut from = None;
        for (to, gap) in steps.chain([(None, trace.end_gap())]) {
            let seconds = from.and(gap).map(|gap| gap as f64 / SECOND as f64);
            pairs.entry((from, to)).or_default().add(seconds);
            from = to;
        }
    }
    let succession = |((from, to), usage)| Succession { from, to, usage: Usage::sorted(usage) };
    let mut successions: Vec<_> = pairs.into_iter().map(succession).collect();
    successions.sort_unstable_by_key(|it| (it.from, it.to));
    successions
}

/// For each declared edge of `automaton`, the steps of `traces` that take it. A trace that the
/// automaton cannot produce is counted up to the step where it fails.
pub fn edge_usage(automaton: &Automaton, traces: &TraceSet) -> Vec<Usage> {
    let mut edges = vec![Usage::default(); automaton.declaration().edges.len()];
    let reader = Reader::new(automaton, traces);
    for trace in traces.iter() {
        _ = reader.run(trace, |_, transition, seconds| edges[transition.edge].add(seconds));
    }
    edges.into_iter().map(Usage::sorted).collect()
}
