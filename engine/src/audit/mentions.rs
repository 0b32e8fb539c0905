//! The events and comparisons that a formula spells out, and where.
//!
//! What a learner, the miner or a `.decl` file supplies is not spelled out, so it cannot be misspelt.

use std::sync::Arc;

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprId, ExprKind};
use spoor_dsl::{Meaning, Span, StatementId};
use spoor_model::{Comparison, Node};

use crate::store::{Slot, Store};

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
}

impl Mention {
    pub(super) fn node(&self) -> Node {
        match &self.atom {
            Atom::Event(name) => Node::Proposition(name.clone()),
            Atom::Comparison(test, _) => Node::Comparison(test.clone()),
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
