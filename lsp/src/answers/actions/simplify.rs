//! The action that simplifies a formula.

use spoor_dsl::FileId;
use spoor_engine::Value;
use spoor_model::reasoning::Reasoner;

use super::patch::Patch;
use super::rewriter::Rewriter;
use super::targets;

/// Replaces a formula with a smaller equivalent. If the formula refers to other declarations, the
/// replacement must also be shorter as text.
pub(super) fn simplify(rewriter: &Rewriter<'_>) -> Option<Patch> {
    let (expr, formula) = targets::written_formula(rewriter.run, rewriter.id)?;
    let simpler = Reasoner::quick().simplify(&formula);
    let written = rewriter.run.program.statement(rewriter.id).exprs[expr].span.range().len();
    let stands_alone = rewriter.run.program.checked(rewriter.id).dependencies.iter().all(|&id| {
        id.file != FileId::PRELUDE && matches!(rewriter.run.value(id), Some(Value::Traces(_)))
    });
    let is_better = simpler.size() < formula.size()
        && (stands_alone || simpler.brief(simpler.root(), written + 1).len() < written);
    is_better.then(|| rewriter.rewrite(expr, &simpler))
}
