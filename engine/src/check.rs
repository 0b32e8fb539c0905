//! Checks rules on traces, and finds the traces that break them.

use std::sync::OnceLock;

use spoor_model::TraceSet;
use spoor_model::explain::{Explanation, explain};
use spoor_model::reasoning::{Outlook, Reasoner};

use crate::{Counts, Fault, Rule, Traces};

/// How many counterexamples are computed for a rule by default.
pub(crate) const EXAMPLES: usize = 3;
const FEW: usize = 64;

/// The result of a `satisfies` or `violates` assertion.
#[derive(Debug)]
pub struct Check {
    pub traces: Traces,
    /// The number of traces that break none of the rules.
    pub passing: usize,
    pub rules: Vec<RuleCheck>,
}

#[derive(Debug)]
pub struct RuleCheck {
    pub rule: Rule,
    pub set: TraceSet,
    /// The verdict that every trace should get.
    pub wanted: bool,
    pub counts: Counts,
    /// The number of traces that break the rule, not counting pending traces in an ongoing set.
    pub failing: usize,
    /// The sorted indices of the traces that pass only because they are pending.
    pub excused: Vec<usize>,
    /// The indices of the failing traces, if there are few. Storing them all would take too much
    /// memory for a long list of rules.
    few_failing: Option<Vec<usize>>,
    examples: OnceLock<Vec<Counterexample>>,
    /// How many traces with the wrong verdict are pending, and whether that count is exact.
    pending: OnceLock<(usize, bool)>,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The trace's index in its set.
    pub index: usize,
    pub explanation: Explanation,
    pub outlook: Outlook,
}

impl Check {
    pub(crate) fn new(traces: Traces, rules: &[Rule], wanted: bool) -> Result<Self, Fault> {
        let mut passes = vec![true; traces.set.len()];
        let mut checks = Vec::new();
        for rule in rules {
            let (check, failing) = RuleCheck::with_failing(rule, &traces, wanted)?;
            failing.into_iter().for_each(|index| passes[index] = false);
            checks.push(check);
        }
        Ok(Self {
            traces,
            passing: passes.into_iter().filter(|&passes| passes).count(),
            rules: checks,
        })
    }

    pub fn broken_rules(&self) -> impl Iterator<Item = &RuleCheck> {
        self.rules.iter().filter(|check| check.failing > 0)
    }
}

impl RuleCheck {
    /// Checks that `rule` gets the `wanted` verdict on each of `traces`.
    pub fn new(rule: &Rule, traces: &Traces, wanted: bool) -> Result<Self, Fault> {
        Ok(Self::with_failing(rule, traces, wanted)?.0)
    }

    fn with_failing(
        rule: &Rule,
        traces: &Traces,
        wanted: bool,
    ) -> Result<(Self, Vec<usize>), Fault> {
        let (counts, verdicts) = Counts::with_verdicts(rule, traces)?;
        let mut failing: Vec<_> =
            (0..verdicts.len()).filter(|&index| verdicts[index] != wanted).collect();
        let mut excused = Vec::new();
        if traces.ongoing {
            let mut outlooks =
                Reasoner::default().outlooks(&rule.formula, &traces.set, &failing)?.into_iter();
            (excused, failing) = failing
                .into_iter()
                .partition(|_| matches!(outlooks.next(), Some(Outlook::Pending)));
        }
        let (rule, set) = (rule.clone(), traces.set.clone());
        Ok((
            Self {
                rule,
                set,
                wanted,
                counts,
                failing: failing.len(),
                pending: if traces.ongoing {
                    (excused.len(), true).into()
                } else {
                    OnceLock::new()
                },
                excused,
                few_failing: (failing.len() <= FEW).then(|| failing.clone()),
                examples: OnceLock::new(),
            },
            failing,
        ))
    }

    /// The indices of the traces that break the rule.
    pub fn failing_traces(&self) -> Vec<usize> {
        if let Some(failing) = &self.few_failing {
            return failing.clone();
        }
        let verdicts = self.set.verdicts(&self.rule.formula).unwrap_or_default();
        let breaks = |&index: &usize| {
            verdicts[index] != self.wanted && self.excused.binary_search(&index).is_err()
        };
        (0..verdicts.len()).filter(breaks).collect()
    }

    /// How many traces with the wrong verdict could still get the right verdict from later steps.
    pub fn pending(&self) -> usize {
        self.count_pending().0
    }

    /// Whether [`Self::pending`] is exact, and not just a lower bound.
    pub(crate) fn knows_all_pending(&self) -> bool {
        self.count_pending().1
    }

    fn count_pending(&self) -> (usize, bool) {
        *self.pending.get_or_init(|| {
            // Reuse the examples if they cover every failure, so that a long trace is not analysed
            // twice.
            let outlooks = match self.failing {
                ..=EXAMPLES => self.examples().iter().map(|it| it.outlook).collect(),
                _ => self.outlooks(&self.failing_traces()),
            };
            let pending = outlooks.iter().filter(|&&outlook| outlook == Outlook::Pending).count();
            (pending, !outlooks.contains(&Outlook::Unknown))
        })
    }

    fn outlooks(&self, traces: &[usize]) -> Vec<Outlook> {
        Reasoner::quick().outlooks(&self.rule.formula, &self.set, traces).unwrap_or_default()
    }

    /// The shortest few traces that break the rule.
    pub fn examples(&self) -> &[Counterexample] {
        self.examples.get_or_init(|| self.shortest(EXAMPLES))
    }

    /// The `count` shortest traces that break the rule, with explanations.
    pub fn shortest(&self, count: usize) -> Vec<Counterexample> {
        let mut failing = self.failing_traces();
        let rank = |&index: &usize| (self.set.trace(index).len(), index);
        if failing.len() > count {
            failing.select_nth_unstable_by_key(count, rank);
            failing.truncate(count);
        }
        failing.sort_unstable_by_key(rank);
        self.explained(failing)
    }

    /// Explains why the trace at each index in `failing` breaks the rule.
    pub fn explained(&self, failing: Vec<usize>) -> Vec<Counterexample> {
        let outlooks = self.outlooks(&failing);
        let explained = |(index, outlook)| {
            Some(Counterexample {
                index,
                explanation: explain(&self.rule.formula, self.set.trace(index)).ok()?,
                outlook,
            })
        };
        failing.into_iter().zip(outlooks).filter_map(explained).collect()
    }
}
