//! A rule's verdict on each trace, and the reason for each that does not satisfy it.

use hashbrown::HashMap;
use rayon::prelude::*;
use spoor_model::explain::explain;

use crate::check::RuleCheck;
use crate::fault::Fault;
use crate::rule::Rule;
use crate::tally::verdicts_and_firing;
use crate::traces::Traces;

/// The traces whose explanations are held at once, before equal ones are merged.
const BATCH: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Satisfied,
    /// Satisfied, and the rule never fired.
    Vacuous,
    /// Not satisfied, but let pass, because the set is ongoing and a longer run could put it right.
    Pending,
    Broken,
}

/// By trace, why it does not satisfy a rule. Most reasons recur, so each is kept once.
pub struct Reasons {
    /// By trace, an index into `distinct`.
    of_trace: Vec<u32>,
    distinct: Vec<Option<Reason>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reason {
    /// The index, from 0, of the step that matters, if one does.
    pub step: Option<usize>,
    pub text: String,
}

impl Verdict {
    /// By trace, the verdict of `rule`. None is pending: see [`Self::of_check`].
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

    /// By trace, the verdict in a `check` that these traces satisfy a rule.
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
    /// Explains, on all cores, each of `traces` whose verdict is not satisfied.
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

    /// The reason for the trace at `index`. One that satisfies the rule has none.
    pub fn get(&self, index: usize) -> Option<&Reason> {
        self.distinct[self.of_trace[index] as usize].as_ref()
    }
}
