//! The truth of each subformula at each step of one trace.

use std::sync::Arc;

use super::cause::{Cause, Evidence, Fact, nearest_root};
use super::phrases::{tested, time_limit};
use crate::formula::NamedStep;
use crate::{EvalError, Formula, Node, NodeId, Packed, Trace};

/// One subformula's line in a timeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    pub node: NodeId,
    /// The row's indentation: 0 for the whole formula, and one more than its parent for an operand.
    pub depth: usize,
    /// For each step, whether the subformula holds there. The empty trace has one entry.
    pub holds: Vec<bool>,
    /// The step names that the subformula reads, each with the step index that it refers to in this
    /// row.
    pub named: Vec<(Arc<str>, usize)>,
}

/// A term, and its value at each of some steps.
pub type TermValues = (NodeId, Vec<Option<String>>);

/// An outline of `formula`, with the root first and each subformula once. If there are more than
/// `most_rows` subformulae, those nearest the root are kept.
///
/// A step name is bound to the step that causes the verdict, or else to the first step that it can
/// name.
pub fn timeline(
    formula: &Formula,
    trace: Trace<'_>,
    most_rows: usize,
) -> Result<Vec<Row>, EvalError> {
    let mut unlisted = nearest_root(formula, most_rows);
    let packed = Packed::one(trace, named_steps(formula, trace)?);
    let tables = packed.tables_where(formula, |node| unlisted.contains(&node))?;
    let scopes = crate::Scopes::of(formula.nodes());
    let (mut rows, mut pending) = (Vec::new(), vec![(formula.root(), 0)]);
    while let Some((node, depth)) = pending.pop() {
        let (table, is_term) = (&tables[node as usize], matches!(formula[node], Node::Term(_)));
        if unlisted.remove(&node) && !table.is_empty() {
            let holds = (0..trace.len().max(1)).map(|step| packed.layout().get(table, 0, step));
            let step = |name| packed.named().iter().rfind(|it| it.0 == name).cloned();
            let named = scopes.free(node).iter().cloned().filter_map(step).collect();
            rows.push(Row { node, depth, holds: holds.collect(), named });
        } else if !is_term || unlisted.is_empty() {
            continue;
        }
        let depth = depth + usize::from(!is_term);
        pending.extend(formula[node].operands().rev().map(|operand| (operand, depth)));
    }
    Ok(rows)
}

/// The terms that the predicate of `row` tests, each with its value at these ascending `steps`.
/// Arithmetic is split into its operands. Constants and the attributes of named steps are left out.
pub fn values(
    formula: &Formula,
    trace: Trace<'_>,
    row: &Row,
    steps: &[usize],
) -> Result<Vec<TermValues>, EvalError> {
    let packed = Packed::one(trace, row.named.clone());
    let is_named = |&id: &NodeId| {
        matches!(formula[id], Node::Term(crate::Term::Attribute { step: Some(_), .. }))
    };
    let of = |id| {
        let limit = time_limit(formula, row.node, id);
        let values = packed.values(&formula.subformula(id), limit, steps.iter().copied())?;
        Ok((id, values.into_iter().map(|value| Some(value?.0)).collect()))
    };
    tested(formula, row.node).into_iter().filter(|id| !is_named(id)).map(of).collect()
}

fn named_steps(formula: &Formula, trace: Trace<'_>) -> Result<Vec<NamedStep>, EvalError> {
    if !formula.nodes().iter().any(|node| matches!(node, Node::Named(..))) {
        return Ok(Vec::new());
    }
    let mut evidence = Evidence::new(formula, trace, Vec::new())?;
    let mut cause = evidence.follow(Cause::new(formula.root(), 0));
    while let Some(named) = evidence.naming(cause.fact) {
        (cause, evidence) = (named.follow(cause), named);
    }
    for node in (0..=formula.root()).rev() {
        if let Node::Named(ref name, _, a, _) = formula[node]
            && evidence.knows(a)
            && evidence.packed.named().iter().all(|it| it.0 != *name)
            && let Some(step) = evidence.first(a, true, Fact { node, step: 0 })
        {
            evidence = evidence.naming(Fact { node, step }).unwrap_or(evidence);
        }
    }
    Ok(evidence.packed.named().to_vec())
}
