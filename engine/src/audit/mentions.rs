//! The events and comparisons that a formula spells out, and where.
//!
//! What a learner, the miner or a `.decl` file supplies is not spelled out, so it cannot be misspelt.
//! A `.decl` file's thresholds can still meet values that are no numbers.

use std::sync::Arc;

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{Function, Meaning, Span, StatementId};
use spoor_model::{Comparison, Node};

use crate::store::{Slot, Store};
use crate::value::Value;

pub(super) struct Mention {
    pub(super) statement: StatementId,
    /// That of the event's or the attribute's name.
    pub(super) span: Span,
    pub(super) atom: Atom,
}

pub(super) enum Atom {
    Event(Arc<str>),
    /// With the span of its right side.
    Comparison(Arc<Comparison>, Span),
    /// A comparison with a number, in the rules that a `load` reads.
    Threshold(Arc<Comparison>),
}

impl Mention {
    /// The event, or the attribute and the text that it is compared with.
    pub(super) fn names(&self) -> Vec<&str> {
        match &self.atom {
            Atom::Event(name) => vec![name],
            Atom::Comparison(test, _) | Atom::Threshold(test) => test.names().collect(),
        }
    }

    pub(super) fn node(&self) -> Node {
        match &self.atom {
            Atom::Event(name) => Node::Proposition(name.clone()),
            Atom::Comparison(test, _) | Atom::Threshold(test) => Node::Comparison(test.clone()),
        }
    }
}

/// Those in the expression `root` and in the declarations that it names, from the left.
pub(super) fn mentions(store: &Store, statement: StatementId, root: ExprId) -> Vec<Mention> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![(statement, root)], HashSet::new());
    while let Some((statement, id)) = pending.pop() {
        let exprs = &store.program.statement(statement).exprs;
        let node = match store.slot(statement, id) {
            Some(Slot::Formula(stored)) => Some(&store.arena[stored.root]),
            _ => None,
        };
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
            (_, Meaning::Builtin(_), _) => continue,
            (_, Meaning::Proposition, Some(Node::Proposition(name))) => {
                add(exprs[id].span, Atom::Event(name.clone()));
            }
            (&ExprKind::Compare(_, left, right), _, Some(Node::Comparison(test))) => {
                add(exprs[left].span, Atom::Comparison(test.clone(), exprs[right].span));
                continue;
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
    found
}
