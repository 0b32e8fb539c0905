//! Warns about formulae that are always true or always false, or that have redundant conjuncts.

use spoor_dsl::syntax::{Body, ExprId, ExprKind, Statement};
use spoor_dsl::{Diagnostic, Meaning, StatementId, Verb};
use spoor_model::reasoning::Reasoner;
use spoor_model::{Arena, Binary, Formula, Unary};

use crate::cache::Key;
use crate::session::Session;
use crate::store::{Slot, Store};
use crate::template::has_open_bound;

/// The size of the largest formula that is checked.
const SIZE: u32 = 500;

/// A problem that a quick analysis finds in a formula.
enum Flaw {
    /// The formula has this verdict on every trace.
    Constant(bool),
    /// The conjuncts at these indices follow from the other conjuncts.
    Redundant(Vec<usize>),
}

/// For each node in the arena, the size of its syntax tree.
pub(super) fn sizes(arena: &Arena) -> Vec<u32> {
    let mut sizes: Vec<u32> = Vec::with_capacity(arena.nodes().len());
    for node in arena.nodes() {
        sizes.push(node.operands().fold(1, |size, id| size.saturating_add(sizes[id as usize])));
    }
    sizes
}

/// Warns about a written formula that no trace or every trace satisfies, or that has a redundant
/// conjunct.
pub(super) fn trivial_or_redundant(
    session: &mut Session<'_>,
    store: &Store,
    sizes: &[u32],
    id: StatementId,
) -> Option<Vec<Diagnostic>> {
    let statement = store.program.statement(id);
    let root = match statement.body {
        Body::Formula { body, .. }
        | Body::Assert { right: Some((Verb::Satisfies | Verb::Violates, body)), .. } => body,
        _ => return None,
    };
    let meanings = &store.program.checked(id).meanings;
    let is_written = !matches!(meanings[root], Meaning::Builtin(it) if !it.is_of_step())
        && matches!(
            statement.exprs[root].kind,
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Call(..)
        );
    let formula_at = |expr| match store.slot(id, expr)? {
        Slot::Formula(stored) if is_written && sizes[stored.root as usize] <= SIZE => {
            Some(store.arena.extract(stored.root))
        }
        _ => None,
    };
    let formula = formula_at(root).filter(|it| !it.nodes().iter().any(has_open_bound))?;
    let written = conjuncts(statement, meanings, root);
    let parts = written.iter().map(|&expr| formula_at(expr));
    let parts = parts.collect::<Option<Vec<_>>>().unwrap_or_default();
    Some(match &*session.memo(Key::of((&formula, &parts)), || flaw(&formula, &parts)) {
        &Flaw::Constant(verdict) => {
            let (subject, span) = statement
                .name
                .as_ref()
                .map_or(("this formula".into(), statement.exprs[root].span), |name| {
                    (format!("`{}`", name.text), name.span)
                });
            let (message, hint) = match verdict {
                true => (
                    format!("every trace satisfies {subject}"),
                    "it checks nothing, whatever the data",
                ),
                false => (
                    format!("no finite trace satisfies {subject}"),
                    "its parts contradict each other, perhaps at the last step, \
                     where `X` is false and `F` has only that step left",
                ),
            };
            vec![Diagnostic::warning(span, message).hint(hint)]
        }
        Flaw::Redundant(indices) => {
            let warning = |&index: &usize| {
                let span = statement.exprs[written[index]].span;
                Diagnostic::warning(span, "the other conjuncts imply this one")
                    .hint("the formula means the same without it")
            };
            indices.iter().map(warning).collect()
        }
    })
}

fn flaw(formula: &Formula, conjuncts: &[Formula]) -> Flaw {
    let reasoner = Reasoner::quick();
    if matches!(reasoner.witness(formula), Ok(None)) {
        Flaw::Constant(false)
    } else if matches!(reasoner.witness(&formula.unary(Unary::Not)), Ok(None)) {
        Flaw::Constant(true)
    } else if conjuncts.len() > 1 {
        Flaw::Redundant(reasoner.redundant(conjuncts))
    } else {
        Flaw::Redundant(Vec::new())
    }
}

/// The conjuncts of `root`. A chain of `&` that contains an `as` counts as one conjunct.
fn conjuncts(statement: &Statement, meanings: &[Meaning], root: ExprId) -> Vec<ExprId> {
    let (mut parts, mut pending) = (Vec::new(), vec![root]);
    while let Some(expr) = pending.pop() {
        match statement.exprs[expr].kind {
            ExprKind::Binary(Binary::And, _, left, right) if meanings[expr] != Meaning::Naming => {
                pending.extend([right, left])
            }
            _ => parts.push(expr),
        }
    }
    parts
}
