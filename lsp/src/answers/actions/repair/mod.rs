//! The action that repairs a formula.
//!
//! The learner searches for a change, and keeps the verdicts that assertions on the formula need.
//! Each change that it finds is then tried on the specs themselves, which covers every other way in
//! which an assertion can depend on the formula. The user sees the result before anything is edited.

mod harm;
mod preview;
mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use spoor_dsl::FileId;
use spoor_engine::{Assertion, Engine, Expectation, Fault, Outcome, RuleCheck, Run};
use spoor_model::{Binary, Budget, Formula, TraceSet};
use trial::Trial;

use super::index::Index;
use super::patch::Patch;
use super::rewriter::{Rewriter, changed};
use super::targets::{self, Fit, Repair};
use crate::answers::names;
use crate::workspace::View;

/// The context that is needed to find and run the specs that import this spec.
pub(crate) struct Project<'a> {
    pub(crate) view: &'a View,
    pub(crate) folders: &'a [PathBuf],
    pub(crate) engine: &'a Engine,
}

/// Repairs the formula of a failed assertion, or makes a formula fit the trace set named `set`.
pub(super) fn repair(
    &Rewriter { run, id }: &Rewriter<'_>,
    set: Option<&str>,
    project: &Project<'_>,
    budget: &Budget,
) -> Result<Patch, Fault> {
    let target = match set {
        None => targets::assertion_repair(&Index::new(run), id),
        Some(set) => (run.first_tallies(id).iter())
            .find(|tally| tally.name == set)
            .and_then(|tally| targets::formula_repair(run, id, tally)),
    };
    let Repair { statement, expr, formula, fit } = target.ok_or_else(changed)?;
    let importers = names::importers(project.view, project.folders);
    let program = Arc::clone(&run.program);
    let trial = Trial::new(project.engine, program, run.watched(), statement, importers, budget);
    let (rewriter, file) = (Rewriter { run, id: statement }, &run.program.root().file);
    let try_out = |candidate: &Formula| {
        let text = rewriter.rewrite(expr, candidate).edit(file)?.apply(&file.text);
        trial.compare(&text)
    };

    let (targets, runs) = (expectations(&fit), [run].into_iter().chain(trial.other_runs()));
    let protected = protected(runs, &formula, &fit);
    let approves = &mut |candidate: &Formula| try_out(candidate).is_some();
    let found = spoor_engine::repair(&formula, &targets, &protected, approves, budget);
    let found = found.and_then(|found| Some((try_out(&found.formula)?, found.formula)));
    let (comparisons, repaired) = found.ok_or_else(|| {
        Fault::new(
            "no repair was found. No small change to the formula fits the traces, keeps \
             the rule firing and leaves the other assertions passing.",
        )
    })?;

    let mut effects = preview::effects(&comparisons);
    if let Fit::Labels(tally) | Fit::All(tally) = fit {
        let errors = [&formula, &repaired].map(|formula| errors(formula, &targets));
        effects.insert(0, preview::fit(tally, errors));
    }
    let old = file.slice(run.program.statement(statement).exprs[expr].span);
    let mut patch = rewriter.rewrite(expr, &repaired);
    patch.preview = Some(preview::question(old, &rewriter.spell(&repaired), &effects));
    Ok(patch)
}

/// Tries the `patch` of a repair again, on the imports, importers and logs as they are now.
pub(crate) fn recheck_repair(
    patch: &Patch,
    &Project { view, folders, engine }: &Project<'_>,
    budget: &Budget,
) -> Result<(), Fault> {
    // The view's own program may not have the latest change to an import yet.
    let buffer = &view.snapshot.buffer;
    let program = Arc::new(view.buffers.check(&buffer.path, Arc::clone(&buffer.text)));
    let edit = patch.edit(&program.root().file).ok_or_else(changed)?;
    let found = program.statements(FileId::ROOT).find(|(_, it)| it.span.touches(edit.span.start));
    let (statement, _) = found.ok_or_else(changed)?;
    let importers = names::importers(view, folders);
    let trial = Trial::new(engine, program, &[], statement, importers, budget);
    trial.compare(&edit.apply(&buffer.text)).map(drop).ok_or_else(|| {
        Fault::new(
            "the repair was not applied. A log or another spec has changed, and the repair \
             would now make an assertion worse.",
        )
    })
}

/// The verdicts that the repaired formula should give.
fn expectations(fit: &Fit<'_>) -> Vec<Expectation> {
    let accept = |set: &TraceSet| Expectation { traces: set.clone(), verdict: true };
    match *fit {
        Fit::Labels(tally) => [true, false]
            .map(|verdict| Expectation { traces: tally.traces.set.labelled(verdict), verdict })
            .into(),
        Fit::All(tally) => vec![accept(&tally.traces.set)],
        Fit::Assertion(check, accepted) => {
            let failed = Expectation { traces: without_pending(check), verdict: check.wanted };
            [failed].into_iter().chain(accepted.map(accept)).collect()
        }
    }
}

/// The traces of `check`, without those that pass only because they are pending.
fn without_pending(check: &RuleCheck) -> TraceSet {
    let verdicts = check.set.verdicts(&check.rule.formula).unwrap_or_default();
    let failing = check.failing_traces();
    let counts = |&it: &usize| verdicts[it] == check.wanted || failing.binary_search(&it).is_ok();
    check.set.select((0..verdicts.len()).filter(counts))
}

/// The verdicts that other assertions need of `formula`, alone or as one side of an `&`.
fn protected<'a>(
    runs: impl Iterator<Item = &'a Run>,
    formula: &Formula,
    fit: &Fit<'_>,
) -> Vec<Expectation> {
    let checks = runs.flat_map(|run| &run.outcomes).flat_map(|outcome| match outcome {
        Outcome::Assertion(Assertion::Traces(check))
        | Outcome::Unchecked(Assertion::Traces(check), _) => check.rules.as_slice(),
        _ => &[],
    });
    let is_target =
        |it: &RuleCheck| matches!(*fit, Fit::Assertion(own, _) if std::ptr::eq(own, it));
    let needs_formula = |RuleCheck { rule, wanted, .. }: &RuleCheck| {
        let parts = || rule.formula.chain(Binary::And, rule.formula.root()).into_iter();
        rule.formula == *formula
            || *wanted && parts().any(|part| rule.formula.subformula(part) == *formula)
    };
    let checks = checks.filter(|check| !is_target(check) && needs_formula(check));
    checks.map(|check| Expectation { traces: check.set.clone(), verdict: check.wanted }).collect()
}

/// How many of the `expected` verdicts `formula` does not give.
fn errors(formula: &Formula, expected: &[Expectation]) -> usize {
    let wrong = |Expectation { traces, verdict }: &Expectation| {
        traces.verdicts(formula).unwrap_or_default().iter().filter(|&it| it != verdict).count()
    };
    expected.iter().map(wrong).sum()
}
