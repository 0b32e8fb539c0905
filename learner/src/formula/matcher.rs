//! Finds the steps at which each of many atoms holds, in one pass over a trace.
//!
//! The evaluator makes a pass for each comparison, which takes quadratic time on many columns.

use hashbrown::HashMap;
use spoor_model::{Column, Comparison, Formula, Node, Trace, TraceSet, Value};

use crate::usage::Usage;

/// Atoms, which are propositions and comparisons, prepared for the traces of one set.
pub(super) struct Matcher<'a> {
    /// By the id of a proposition, its index among the atoms.
    propositions: Vec<Option<usize>>,
    /// By the data's name for an attribute, the comparisons on it with their indices.
    comparisons: HashMap<&'a str, Vec<(usize, Column<'a>, &'a Comparison)>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(traces: &'a TraceSet, atoms: impl Iterator<Item = &'a Formula>) -> Self {
        let mut propositions = vec![None; traces.propositions().len()];
        let mut comparisons: HashMap<_, Vec<_>> = HashMap::new();
        for (index, atom) in atoms.enumerate() {
            match &atom[0] {
                Node::Proposition(name) => {
                    if let Some(id) = traces.find_proposition(name) {
                        propositions[id as usize] = Some(index);
                    }
                }
                Node::Comparison(test) => {
                    if let Some(column) = traces.column(&test.attribute) {
                        comparisons
                            .entry(column.name())
                            .or_default()
                            .push((index, column, &**test));
                    }
                }
                _ => unreachable!("an atom is a proposition or a comparison"),
            }
        }
        Self { propositions, comparisons }
    }

    /// Calls `visit` with the index of an atom and a step at which it holds, in order of step.
    pub(super) fn run(&self, trace: Trace<'_>, mut visit: impl FnMut(usize, usize)) {
        let throughout: Vec<_> = self.passed(trace.attributes()).collect();
        for (index, step) in trace.steps().enumerate() {
            let ids = trace.set().symbol(step.symbol()).iter();
            let events = ids.filter_map(|&id| self.propositions[id as usize]);
            let of_trace = throughout.iter().filter(|(_, column)| column.of_step(step).is_none());
            events.chain(of_trace.map(|it| it.0)).for_each(|atom| visit(atom, index));
            if !self.comparisons.is_empty() {
                let own = self.passed(step.attributes()).filter(|(_, column)| column.reads_steps());
                own.for_each(|(atom, _)| visit(atom, index));
            }
        }
        if trace.is_empty() {
            throughout.into_iter().for_each(|(atom, _)| visit(atom, 0));
        }
    }

    /// The comparisons that these values pass.
    fn passed<'v>(
        &self,
        values: impl Iterator<Item = (&'v str, Value<'v>)>,
    ) -> impl Iterator<Item = (usize, Column<'a>)> {
        values.flat_map(|(name, value)| {
            let tests = self.comparisons.get(name).into_iter().flatten();
            tests
                .filter(move |(_, column, test)| column.accepts(test, value))
                .map(|it| (it.0, it.1))
        })
    }
}

/// The indices of the `atoms`, first those whose use differs most between the labels of `traces`.
pub(super) fn most_telling(traces: &TraceSet, atoms: &[Formula]) -> Vec<usize> {
    let (matcher, mut usage) = (Matcher::new(traces, atoms.iter()), Usage::new(atoms.len()));
    for trace in traces.iter() {
        matcher.run(trace, |atom, step| usage.add(atom, step));
        usage.end_trace(trace.len(), trace.label() == Some(true));
    }
    let differences: Vec<_> = (0..atoms.len()).map(|atom| usage.difference(atom)).collect();
    let mut order: Vec<_> = (0..atoms.len()).collect();
    order.sort_by(|&a, &b| differences[b].total_cmp(&differences[a]));
    order
}
