//! Finds the events, attributes and comparisons that the user wrote in a formula, and their
//! positions.
//!
//! Names from a learner, the miner or a `.decl` file are left out, because the user cannot have
//! misspelt them. A `.decl` file's thresholds are included, because the data may have values that
//! are not numbers.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{Function, Meaning, Span, StatementId};
use spoor_model::{Comparison, Formula, Literal, Node};

use super::requirements::{Requirement, requirements, text_comparison};
use crate::store::{Slot, Store};
use crate::value::Value;

pub(super) struct Mention {
    pub(super) statement: StatementId,
    /// The span of the event's or the attribute's name.
    pub(super) span: Span,
    pub(super) atom: Atom,
}

pub(super) enum Atom {
    Event(Arc<str>),
    /// A comparison, with the span of its right side.
    Comparison(Arc<Comparison>, Span),
    /// A comparison with a number, in rules that `load` read from a file.
    Threshold(Arc<Comparison>),
    /// An attribute in a term.
    Value(Node, Requirement),
}

impl Mention {
    /// The event's name, or else the attribute's name and any text that it is compared with.
    pub(super) fn names(&self) -> Vec<&str> {
        match &self.atom {
            Atom::Event(name) => vec![name],
            Atom::Comparison(test, _) | Atom::Threshold(test) => test.names().collect(),
            Atom::Value(node, _) => node.attribute().into_iter().collect(),
        }
    }

    pub(super) fn node(&self) -> Node {
        match &self.atom {
            Atom::Event(name) => Node::Proposition(name.clone()),
            Atom::Comparison(test, _) | Atom::Threshold(test) => Node::Comparison(test.clone()),
            Atom::Value(node, _) => node.clone(),
        }
    }
}

/// The mentions in the expressions `roots` and in the declarations that they refer to, from left to
/// right. `formulae` are the values of those expressions.
pub(super) fn mentions(
    store: &Store,
    statement: StatementId,
    roots: impl Iterator<Item = ExprId>,
    formulae: &[&Formula],
) -> Vec<Mention> {
    let mut first_spans = FirstSpans::new();
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = roots.map(|root| (statement, root)).collect();
    while let Some((statement, id)) = pending.pop() {
        let exprs = &store.program.statement(statement).exprs;
        let node = match store.slot(statement, id) {
            Some(Slot::Formula(stored)) => Some(&store.arena[stored.root]),
            _ => None,
        };
        match &exprs[id].kind {
            ExprKind::Name(name) | ExprKind::String(name) if node.is_none() => {
                first_spans.entry(&**name).or_insert((statement, exprs[id].span));
            }
            ExprKind::Field(_, name) => {
                _ = first_spans.entry(&*name.text).or_insert((statement, name.span))
            }
            _ => {}
        }
        let mut add = |span, atom| found.push(Mention { statement, span, atom });
        match (&exprs[id].kind, store.program.checked(statement).meanings[id], node) {
            (_, Meaning::Builtin(Function::LoadRules), _) => {
                let loaded = store.slot(statement, id).and_then(Slot::held);
                for node in
                    loaded.into_iter().flat_map(Value::rules).flat_map(|rule| rule.formula.nodes())
                {
                    if let Node::Comparison(test) = node
                        && test.literal.number().is_some()
                    {
                        add(exprs[id].span, Atom::Threshold(test.clone()));
                    }
                }
                continue;
            }
            (_, Meaning::Builtin(Function::OfStep(_)), _) => {}
            (_, Meaning::Builtin(_), _) => continue,
            (_, Meaning::Proposition, Some(Node::Proposition(name))) => {
                add(exprs[id].span, Atom::Event(name.clone()));
                // An argument can be an event in one place and an attribute in another.
                first_spans.entry(&**name).or_insert((statement, exprs[id].span));
            }
            (&ExprKind::Compare(_, left, right), _, Some(Node::Comparison(test)))
                if store.program.checked(statement).meanings[left] == Meaning::Attribute =>
            {
                add(exprs[left].span, Atom::Comparison(test.clone(), exprs[right].span));
            }
            (_, Meaning::Declaration(other), _) if seen.insert(other) => {
                let roots = match store.program.statement(other).body {
                    Body::Formula { body, when, .. } => [when, Some(body)],
                    Body::Value(value) => [None, Some(value)],
                    _ => [None, None],
                };
                pending.extend(roots.into_iter().flatten().map(|root| (other, root)));
            }
            _ => {}
        }
        pending.extend(exprs[id].kind.operands().into_iter().rev().map(|id| (statement, id)));
    }
    let mut written: HashSet<_> = found.iter().map(Mention::node).collect();
    for formula in formulae.iter().filter(|_| !first_spans.is_empty()) {
        found.extend(in_terms(formula, &first_spans, &mut written));
    }
    found
}

/// Maps each name or text to the position where it is first written.
type FirstSpans<'a> = HashMap<&'a str, (StatementId, Span)>;

/// The mentions that appear only after template arguments are substituted and terms are built.
/// Comparisons that are already in `written` are skipped.
fn in_terms(
    formula: &Formula,
    first_spans: &FirstSpans<'_>,
    written: &mut HashSet<Node>,
) -> Vec<Mention> {
    let at = |name: &str, atom| {
        first_spans.get(name).map(|&(statement, span)| Mention { statement, span, atom })
    };
    let mut found = Vec::new();
    for node in formula.nodes() {
        let test = match node {
            Node::Comparison(test) => test.clone(),
            _ => match text_comparison(formula, node) {
                Some(test) => test.into(),
                None => continue,
            },
        };
        let text = if let Literal::Text(text) = &test.literal { &**text } else { &test.attribute };
        let right = first_spans.get(text).or(first_spans.get(&*test.attribute)).copied();
        found.extend(right.filter(|_| written.insert(node.clone())).and_then(
            |(statement, right)| {
                if test.attribute.is_empty() {
                    return at(text, Atom::Event(text.into()))
                        .filter(|_| test.relation.is_equality());
                }
                // Assume that both sides of a comparison are in the same statement.
                let left = first_spans
                    .get(&*test.attribute)
                    .filter(|it| it.0 == statement && it.1 <= right);
                let span = left.map_or(right, |it| it.1);
                Some(Mention { statement, span, atom: Atom::Comparison(test.clone(), right) })
            },
        ));
    }
    for (id, requirement) in requirements(formula) {
        let node = &formula[id];
        found.extend(
            node.attribute().and_then(|name| at(name, Atom::Value(node.clone(), requirement))),
        );
    }
    found
}
