//! Decides from a step's propositions alone whether the step can affect a rule. Most steps cannot,
//! and then they are not passed to their case at all.

use super::event::Symbol;
use super::plan::{Plan, Search, Signed, Test};
use super::stage::Stage;
use crate::formula::{Bound, Measure};

impl Stage {
    /// Whether a step with this symbol can be skipped, provided that the clock still advances.
    pub(super) fn ignores(&self, symbol: &Symbol) -> bool {
        let (rule, inner) = match self {
            Self::Check(rule) => (rule, None),
            Self::Where(rule, inner) => (rule, Some(inner)),
            Self::Split(split) => {
                return ignores(&split.plan, symbol) && split.parts.plan.ignores(symbol);
            }
            // A filter has to know whether the trace has any steps.
            Self::Filter(_) => return false,
        };
        rule.parts
            .iter()
            .all(|it| it.is_repeated && truth(&rule.plan, it.test, symbol) == Some(true))
            && ignores(&rule.plan, symbol)
            && inner.is_none_or(|inner| inner.ignores(symbol))
    }
}

/// Whether no search in `plan` can match this symbol, and no bound counts steps.
fn ignores(plan: &Plan, symbol: &Symbol) -> bool {
    let passes_over = |search: &Search| truth(plan, search.test, symbol) == Some(false);
    let counts_steps = |bound: Option<Bound>| bound.is_some_and(|it| it.measure == Measure::Steps);
    let mut untils = plan.retention.awaited.iter().map(|&id| plan.until(id));
    untils.all(|it| !counts_steps(it.bound) && it.searches().all(passes_over))
        && plan.lookbacks.iter().all(|it| !counts_steps(it.bound) && it.searches().all(passes_over))
}

/// The truth value of a test at steps with this symbol, if the symbol alone decides it.
fn truth(plan: &Plan, test: Signed, symbol: &Symbol) -> Option<bool> {
    let truth = match plan.test(test.id) {
        &Test::Proposition(slot) => symbol.holds(slot),
        Test::All(parts) => {
            let truths = Vec::from_iter(parts.iter().map(|&part| truth(plan, part, symbol)));
            !truths.contains(&Some(false)) && truths.into_iter().try_fold(true, |_, it| it)?
        }
        &Test::Name(_, inner) => truth(plan, inner, symbol)?,
        _ => return None,
    };
    Some(truth != test.is_negated)
}
