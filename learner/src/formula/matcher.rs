//! Finds the steps at which each of many events holds, in one pass over a trace.

use spoor_model::{Formula, Node, Trace, TraceSet};

use crate::usage::Usage;

/// The events among some atoms, prepared for the traces of one set.
pub(super) struct Matcher {
    /// For each proposition id, its index among the atoms.
    indices: Vec<Option<usize>>,
}

impl Matcher {
    pub(super) fn new<'a>(traces: &TraceSet, atoms: impl Iterator<Item = &'a Formula>) -> Self {
        let mut indices = vec![None; traces.propositions().len()];
        for (index, atom) in atoms.enumerate() {
            if let [Node::Proposition(name)] = atom.nodes()
                && let Some(id) = traces.find_proposition(name)
            {
                indices[id as usize] = Some(index);
            }
        }
        Self { indices }
    }

    /// Calls `visit` with the index of an event and a step at which it holds, in order of step.
    pub(super) fn run(&self, trace: Trace<'_>, mut visit: impl FnMut(usize, usize)) {
        for (step, &symbol) in trace.symbols().iter().enumerate() {
            let ids = trace.set().symbol(symbol).iter();
            ids.filter_map(|&id| self.indices[id as usize]).for_each(|atom| visit(atom, step));
        }
    }
}

/// The indices of the `events`, sorted by how much their use differs between the classes, most
/// first.
pub(super) fn most_informative(traces: &TraceSet, events: &[Formula]) -> Vec<usize> {
    let (matcher, mut usage) = (Matcher::new(traces, events.iter()), Usage::new(events.len()));
    for trace in traces.iter() {
        matcher.run(trace, |event, step| usage.add(event, step));
        usage.end_trace(trace.len(), trace.label() == Some(true));
    }
    let differences: Vec<_> = (0..events.len()).map(|event| usage.difference(event)).collect();
    let mut order: Vec<_> = (0..events.len()).collect();
    order.sort_by(|&a, &b| differences[b].total_cmp(&differences[a]));
    order
}
