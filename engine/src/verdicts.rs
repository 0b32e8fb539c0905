//! A rule's verdict on each trace, and the reason for each failure.

use hashbrown::HashMap;
use rayon::prelude::*;
use spoor_model::explain::explain;

use crate::check::RuleCheck;
use crate::fault::Fault;
use crate::rule::Rule;
use crate::tally::verdicts_and_firing;
use crate::traces::Traces;

/// How many traces are explained in one batch, before equal explanations are merged.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Satisfied,
    /// Satisfied, and the rule never fired.
    Vacuous,
    /// Not satisfied, but not a failure: the set is ongoing, and later steps could satisfy the
    /// rule.
    Pending,
    Broken,
}

/// Why each trace does not satisfy a rule. Most reasons recur, so each distinct reason is stored
/// once.
pub struct Reasons {
    /// For each trace, an index into `distinct`.
    of_trace: Vec<u32>,
    distinct: Vec<Option<Reason>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    /// The zero-based index of the step that the reason is about, if any.
    pub step: Option<usize>,
    pub text: String,
}

impl Verdict {
    /// The verdict of `rule` on each trace. This never gives `Pending`; [`Self::of_check`] does.
    pub fn of_each(rule: &Rule, traces: &Traces) -> Result<Vec<Self>, Fault> {
        let all = verdicts_and_firing(rule, traces)?;
        let (holds, fired) = (&all[0], all.get(1));
        let verdict = |index: usize| match fired {
            _ if !holds[index] => Self::Broken,
            Some(fired) if !fired[index] => Self::Vacuous,
            _ => Self::Satisfied,
        };
        Ok((0..holds.len()).map(verdict).collect())
    }

    /// The verdict on each trace, for a `check` that these traces satisfy a rule.
    pub fn of_check(check: &RuleCheck, traces: &Traces) -> Result<Vec<Self>, Fault> {
        let mut verdicts = Self::of_each(&check.rule, traces)?;
        check.excused.iter().for_each(|&index| verdicts[index] = Self::Pending);
        Ok(verdicts)
    }

    pub fn is_satisfied(self) -> bool {
        matches!(self, Self::Satisfied | Self::Vacuous)
    }
}

impl Reasons {
    /// Explains, in parallel, each trace that does not satisfy the rule.
    pub fn new(rule: &Rule, traces: &Traces, verdicts: &[Verdict]) -> Self {
        let reason = |index: usize| {
            if verdicts[index].is_satisfied() {
                return None;
            }
            let explanation = explain(&rule.formula, traces.set.trace(index)).ok()?;
            Some(Reason { step: explanation.step, text: explanation.text })
        };
        let (mut ids, mut of_trace) = (HashMap::new(), Vec::with_capacity(verdicts.len()));
        for start in (0..verdicts.len()).step_by(BATCH) {
            let batch = start..verdicts.len().min(start + BATCH);
            for reason in batch.into_par_iter().map(reason).collect::<Vec<_>>() {
                let next = ids.len() as u32;
                of_trace.push(*ids.entry(reason).or_insert(next));
            }
        }
        let mut distinct = vec![None; ids.len()];
        ids.into_iter().for_each(|(reason, id)| distinct[id as usize] = reason);
        Self { of_trace, distinct }
    }

    /// The reason for the trace at `index`, or `None` if that trace satisfies the rule.
    pub fn get(&self, index: usize) -> Option<&Reason> {
        self.distinct[self.of_trace[index] as usize].as_ref()
    }
}
