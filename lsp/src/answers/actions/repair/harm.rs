//! Decides whether a change to a formula makes an assertion worse.

use hashbrown::HashSet;
use spoor_dsl::syntax::{Body, ExprKind};
use spoor_dsl::{Meaning, StatementId};
use spoor_engine::{Assertion, Check, Comparison, Outcome, RuleCheck, Run, Sides, Value};
use spoor_model::{Binary, Unary};

/// Whether the assertion `id` does no worse in `after` than in `before`, and still tests something.
pub(super) fn is_harmless(before: &Run, after: &Run, id: StatementId) -> bool {
    let (old, new) = match (&before.outcomes[id.index], &after.outcomes[id.index]) {
        (Outcome::Assertion(old) | Outcome::Unchecked(old, _), Outcome::Assertion(new))
        | (Outcome::Unchecked(old, _), Outcome::Unchecked(new, _)) => (old, new),
        // The assertion is no longer checked, or has an error now.
        (Outcome::Assertion(_) | Outcome::Unchecked(..), _) => return false,
        _ => return true,
    };
    match (old, new) {
        (Assertion::Traces(old), Assertion::Traces(new)) => {
            failing(new).is_subset(&failing(old)) && still_fires(old, new)
        }
        _ if new.passed() => true,
        _ if old.passed() => false,
        (Assertion::Truth(..), _) => claim_is_no_worse(before, after, id),
        _ => true,
    }
}

/// The number and name of each failing trace. An index would not do, as the change can also alter
/// which traces are selected.
fn failing(check: &Check) -> HashSet<(usize, Option<&str>)> {
    let indices = check.broken_rules().flat_map(RuleCheck::failing_traces);
    indices.map(|index| check.traces.set.trace(index)).map(|it| (it.number(), it.name())).collect()
}

/// Whether every rule that fired still fires on some trace.
fn still_fires(before: &Check, after: &Check) -> bool {
    let fires = |it: &RuleCheck| it.counts.total > if it.wanted { it.counts.vacuous } else { 0 };
    before.rules.iter().zip(&after.rules).all(|(before, after)| fires(after) || !fires(before))
}

/// Whether no comparison in a failing claim moves away from the verdict that the claim needs of it.
fn claim_is_no_worse(before: &Run, after: &Run, id: StatementId) -> bool {
    let program = &before.program;
    let root = |id| match program.statement(id).body {
        Body::Value(root) | Body::Assert { left: root, .. } => Some(root),
        _ => None,
    };
    // Each entry is a part of the claim, with the verdict that it should have.
    let mut parts = Vec::from_iter(root(id).map(|root| (id, root, true)));
    let mut seen = HashSet::new();
    while let Some((id, expr, wanted)) = parts.pop() {
        if !seen.insert((id, expr, wanted)) {
            continue;
        }
        match (&program.statement(id).exprs[expr].kind, program.checked(id).meanings[expr]) {
            (&ExprKind::Unary(Unary::Not, _, operand), _) => parts.push((id, operand, !wanted)),
            (&ExprKind::Binary(op, _, left, right), _) => match op {
                Binary::And | Binary::Or => parts.extend([left, right].map(|it| (id, it, wanted))),
                Binary::Implies => parts.extend([(id, left, !wanted), (id, right, wanted)]),
                // Either verdict of a side can be the needed one, so the side must not move at all.
                _ => parts.extend(
                    [left, right].into_iter().flat_map(|it| [(id, it, true), (id, it, false)]),
                ),
            },
            (ExprKind::Name(_), Meaning::Declaration(named)) => {
                parts.extend(root(named).map(|root| (named, root, wanted)));
            }
            _ => {
                if let [Some(Value::Truth(old)), Some(Value::Truth(new))] =
                    [before, after].map(|run| run.expression(id, expr))
                    && !(old.comparisons.iter().zip(&new.comparisons))
                        .all(|(old, new)| rows_are_no_worse(old, new, wanted))
                {
                    return false;
                }
            }
        }
    }
    true
}

/// Whether each row that lacks the `wanted` verdict lacked it before too, by at least as much.
fn rows_are_no_worse(before: &Comparison, after: &Comparison, wanted: bool) -> bool {
    let shortfall = |row: &Sides| {
        let gap = (row.left.value - row.right.value).abs();
        (row.holds != Some(wanted)).then_some(if gap.is_nan() { f64::INFINITY } else { gap })
    };
    let old_rows = &before.table.rows;
    after.table.rows.iter().all(|(key, row)| {
        let old = old_rows.binary_search_by(|(other, _)| other.cmp(key)).ok();
        shortfall(row) <= old.and_then(|index| shortfall(&old_rows[index].1))
    })
}
