//! The smallest change to a formula that makes it fit the data.

mod edits;
mod examples;
mod probes;
mod requirements;
mod search;

use examples::Examples;
pub use examples::Expectation;
use requirements::Requirements;
use search::{Attempt, Search};
use spoor_model::{Budget, Formula, Unary};

use super::Candidate;
use super::data::Data;
use super::meter::Meter;
use crate::tuner::Constant;

/// The most edits in one repair.
const EDITS: usize = 3;
/// After each edit, this many attempts are judged on all the traces.
const FINALISTS: usize = 60;

/// Whether [`repair`] can edit `formula` at all. In a formula with terms, only constants can
/// change.
pub fn can_repair(formula: &Formula) -> bool {
    !formula.has_terms() || !Constant::all(formula).is_empty()
}

/// Searches for a small change to `formula` that makes the fewest errors on the `targets`. The
/// smaller change wins a tie.
///
/// A repair corrects all the errors, or at least half of them with a single edit. It keeps every
/// right verdict on the `protected` traces, it is not true of every trace, and it is neither vacuous
/// nor nearly so. `approves` can still refuse a formula that meets these conditions.
///
/// The size of a change counts the edited nodes and the changed verdicts on mutated copies of the
/// traces, so that a repair does not simply abandon the rule.
pub fn repair(
    formula: &Formula,
    targets: &[Expectation],
    protected: &[Expectation],
    approves: &mut dyn FnMut(&Formula) -> bool,
    budget: &Budget,
) -> Option<Candidate> {
    let examples = Examples::new(formula, targets, protected);
    let Examples { data, labels } = &examples;
    let requirements = Requirements::new(formula, data.traces.clone(), labels.clone())?;
    let verdicts = data.traces.verdicts(formula).ok()?;
    let errors = requirements.errors(&verdicts).filter(|&errors| errors > 0)?;
    let (mut search, mut meter) = (Search::new(formula, &examples, &verdicts)?, Meter::new(budget));

    let mut best: Option<Attempt> = None;
    for edits in 1..=EDITS {
        // A repair with several edits that still leaves errors is usually overfitted.
        let allowed = if edits == 1 { errors / 2 } else { 0 };
        let found = search.edit_once(&mut meter).into_iter().take(FINALISTS);
        let judge = |attempt: Attempt| {
            let verdicts = data.traces.verdicts(&attempt.formula).ok()?;
            let left = requirements.errors(&verdicts).filter(|&left| left <= allowed)?;
            Some((Attempt { errors: left, ..attempt }, verdicts))
        };
        let mut judged: Vec<_> =
            found.take_while(|_| !budget.is_overdue()).filter_map(judge).collect();
        judged.sort_by(|a, b| a.0.compare(&b.0));
        let is_better = |it: &Attempt| best.as_ref().is_none_or(|best| it.compare(best).is_lt());
        let winner = (judged.into_iter())
            .take_while(|(attempt, _)| is_better(attempt) && !budget.is_overdue())
            .find(|(Attempt { formula, .. }, verdicts)| {
                requirements.are_met(formula, verdicts)
                    && can_fail(formula, verdicts, data)
                    && approves(formula)
            });
        best = winner.map(|(attempt, _)| attempt).or(best);
        if best.as_ref().is_some_and(Attempt::is_enough) || meter.stop().is_some() {
            break;
        }
    }
    let formula = best?.formula;
    Some(Candidate { confusion: data.confusion(&data.traces.verdicts(&formula).ok()?), formula })
}

/// Whether some trace could fail `formula`, which has these `verdicts` on the data.
fn can_fail(formula: &Formula, verdicts: &[bool], data: &Data) -> bool {
    verdicts.contains(&false)
        || !matches!(data.reasoner().witness(&formula.unary(Unary::Not)), Ok(None))
}
