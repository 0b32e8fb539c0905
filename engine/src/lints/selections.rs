//! Warns about a `where` or `without` that probably does not select what the user meant.

use spoor_dsl::syntax::{ExprId, ExprKind, Statement};
use spoor_dsl::{Diagnostic, Fix, StatementId};
use spoor_model::spelling::counted;
use spoor_model::{Binary, Column, Formula, Node, TraceSet, Unary};

use crate::cache::Key;
use crate::session::Session;
use crate::store::Store;
use crate::value::Value;

/// The maximum number of subformulae of one `where` that are checked.
const PARTS: usize = 64;

/// Warns about `without [a, b]`. A list holds only where all its items hold, which is rarely what
/// the user meant.
pub(super) fn list_after_without(statement: &Statement) -> impl Iterator<Item = Diagnostic> {
    statement.exprs.iter().filter_map(|expr| {
        let ExprKind::Without(_, dropped) = expr.kind else { return None };
        let dropped = &statement.exprs[dropped];
        matches!(&dropped.kind, ExprKind::List(items) if items.len() > 1).then(|| {
            Diagnostic::warning(dropped.span, "this drops only the steps where all of these hold")
                .hint("to drop each of them, join them with `|`; to mean all, with `&`")
        })
    })
}

/// Warns about `t where crp > 200`, which reads only each trace's first step, if a later step would
/// match.
pub(super) fn first_steps_only(
    session: &mut Session<'_>,
    store: &Store,
    id: StatementId,
) -> Vec<Diagnostic> {
    let (exprs, mut warnings) = (&store.program.statement(id).exprs, Vec::new());
    let value = |expr: ExprId| store.value(store.slot(id, expr)?);
    for expr in exprs {
        let ExprKind::Where(set, filter) = expr.kind else { continue };
        let Some(Value::Traces(traces)) = value(set) else { continue };
        let mut pending = vec![filter];
        for _ in 0..PARTS {
            let Some(part) = pending.pop() else { break };
            let Some(Value::Formula(rule)) = value(part) else { continue };
            let is_local = !rule.formula.nodes().iter().any(Node::is_temporal);
            match exprs[part].kind {
                ExprKind::Unary(Unary::Not, _, operand) => pending.push(operand),
                ExprKind::Binary(Binary::And | Binary::Or, _, left, right) if !is_local => {
                    pending.extend([right, left]);
                }
                _ if is_local => {
                    let key = Key::of(("later", traces.key, &rule.formula));
                    let missed = *session.memo(key, || matched_later(&traces.set, &rule.formula));
                    let span = exprs[part].span;
                    let fixed = format!("F({})", store.program.root().file.slice(span));
                    let message = format!(
                        "`where` looks at each trace's first step, but in {} this holds only later",
                        counted(missed, "trace")
                    );
                    let warning = Diagnostic::warning(span, message).hint(format!(
                        "to look at every step, write `{}`",
                        crate::text::one_line(&fixed, 100)
                    ));
                    warnings.extend((missed > 0).then(|| warning.fix(Fix::replace(span, fixed))));
                }
                _ => {}
            }
        }
    }
    warnings
}

/// Counts the traces in which `condition` holds only after the first step. The count is 0 unless
/// `condition` reads a step attribute.
fn matched_later(set: &TraceSet, condition: &Formula) -> usize {
    if !condition.attributes().any(|name| set.column(name).is_some_and(Column::is_on_steps)) {
        return 0;
    }
    let later =
        condition.unary(Unary::Not).binary(Binary::And, &condition.unary(Unary::Eventually));
    set.verdicts(&later).map_or(0, |verdicts| verdicts.into_iter().filter(|&holds| holds).count())
}
