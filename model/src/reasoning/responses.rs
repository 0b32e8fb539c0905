//! Guesses further steps that would meet the open obligations of named steps.

use super::alphabet::{Content, passing_value};
use crate::{
    Binary, Comparison, Decimal, Formula, Literal, Node, NodeId, Predicate, Term, Trace, Unary,
};

/// For each step at which an `as` in `f` fails, returns one new step for each of its goals. `holds`
/// gives the truth of a node that reads no named step.
pub(super) fn missing_responses(
    f: &Formula,
    trace: Trace<'_>,
    holds: &impl Fn(NodeId, usize) -> bool,
) -> Vec<Content> {
    let (mut steps, scopes) = (Vec::new(), crate::Scopes::of(f.nodes()));
    for id in (0..=f.root()).filter(|&id| scopes.is_closed(id)) {
        let Node::Named(_, _, a, body) = f[id] else { continue };
        let goals = goals(f, body);
        for step in (0..trace.len()).filter(|&step| holds(a, step) && !holds(id, step)) {
            steps.extend(goals.iter().map(|parts| meeting(f, parts, trace, step)));
        }
    }
    steps
}

/// The conjuncts of each goal that `body` waits for, in order.
fn goals(f: &Formula, body: NodeId) -> Vec<Vec<NodeId>> {
    let (mut goals, mut pending, mut left) = (Vec::new(), vec![body], crate::limits::TERM_NODES);
    while let Some(id) = pending.pop().filter(|_| left > 0) {
        left -= 1;
        match f[id].in_ltl() {
            _ if f[id].looks_back() => {}
            Node::Binary(Binary::And, a, b) => pending.extend([b, a]),
            Node::Binary(Binary::Or | Binary::Implies, _, b) => pending.push(b),
            Node::Unary(Unary::Next | Unary::Eventually, goal)
            | Node::Binary(Binary::Until, _, goal) => {
                let goal = f.chain(Binary::Or, goal)[0];
                goals.extend((!f[goal].is_temporal()).then(|| f.chain(Binary::And, goal)));
                pending.push(goal);
            }
            _ => {}
        }
    }
    goals
}

/// A step that has the events among `parts`, and values that satisfy their comparisons with the
/// `named` step.
fn meeting(f: &Formula, parts: &[NodeId], trace: Trace<'_>, named: usize) -> Content {
    let related = |own: NodeId, relation, other: NodeId| {
        let Node::Term(Term::Attribute { step: None, name }) = &f[own] else { return None };
        let Node::Term(Term::Attribute { step: Some(_), name: theirs }) = &f[other] else {
            return None;
        };
        let value = trace.set().column(theirs)?.at(trace, named)?.text().into_owned();
        let literal = match Decimal::parse(&value) {
            Some(number) if relation != crate::Relation::Equal => Literal::Number(number),
            _ => Literal::Text(value),
        };
        Some(Comparison { attribute: (**name).into(), relation, literal })
    };
    let mut content = Content { propositions: Vec::new(), attributes: Vec::new() };
    for &part in parts {
        let test = match f[part] {
            Node::Comparison(ref test) => Some(Comparison::clone(test)),
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                related(a, relation, b).or_else(|| related(b, relation.flipped(), a))
            }
            _ => None,
        };
        content
            .attributes
            .extend(test.and_then(|it| Some((it.attribute.clone(), passing_value(&it)?))));
        if let Node::Proposition(name) = &f[part] {
            content.propositions.push(name.to_string());
        }
    }
    content
}
