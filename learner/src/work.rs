//! What it costs to evaluate a formula, in units of about a nanosecond.

use spoor_model::{Formula, Node, Term, TraceSet};

/// The work per step of a comparison or a bounded operator, which visit the steps one by one.
/// Reading a cached subformula costs no more.
pub(crate) const STEP_WORK: u64 = 4;

/// The work of evaluating this many operators and propositions on `traces`.
pub(crate) fn operators(nodes: usize, traces: &TraceSet) -> u64 {
    (1000 + nodes * (200 + traces.step_count() / 64) + 4 * traces.len()) as u64
}

/// The work of evaluating `formula`, once its terms and named steps are prepared.
pub(crate) fn prepared(formula: &Formula, traces: &TraceSet) -> u64 {
    let is_stepwise = |node: &&Node| {
        matches!(
            node,
            Node::Comparison(_)
                | Node::Predicate(_)
                | Node::Named(..)
                | Node::UnaryWithin(..)
                | Node::BinaryWithin(..)
        )
    };
    let stepwise = formula.nodes().iter().filter(is_stepwise).count() as u64;
    operators(formula.nodes().len(), traces) + stepwise * STEP_WORK * traces.step_count() as u64
}

/// The work per step of preparing the terms and named steps of `formula`.
pub(crate) fn terms(formula: &Formula) -> u64 {
    let work = |node: &Node| match node {
        Node::Term(Term::Literal(_)) => 0,
        Node::Term(_) | Node::Predicate(_) => 15,
        Node::Named(..) => 30,
        _ => 0,
    };
    formula.nodes().iter().map(work).sum()
}
