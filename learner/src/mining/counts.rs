//! How often a rule holds, and how often it is broken.

use spoor_model::{EvalError, Formula, TraceSet, Unary};

/// A template with its arguments, as one number.
pub(super) type Instance = u32;

/// Counts of traces, or of steps where that is stated. Those in neither count are vacuous.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RuleCounts {
    /// How often the rule fires and holds.
    pub(super) held: u32,
    pub(super) broken: u32,
}

impl RuleCounts {
    /// Counts a rule with the evaluator. The rule must be one that cannot be broken unless it
    /// fires.
    pub(super) fn of(
        traces: &TraceSet,
        formula: &Formula,
        trigger: Option<&Formula>,
    ) -> Result<Self, EvalError> {
        let mut counts = Self::default();
        let firing =
            trigger.map(|it| traces.satisfying(&it.unary(Unary::Eventually))).transpose()?;
        firing
            .as_ref()
            .unwrap_or(traces)
            .verdicts(formula)?
            .into_iter()
            .for_each(|it| counts.add(it));
        Ok(counts)
    }

    pub(super) fn add(&mut self, holds: bool) {
        *(if holds { &mut self.held } else { &mut self.broken }) += 1;
    }

    pub(super) fn fired(self) -> u32 {
        self.held + self.broken
    }
}

/// Whether an instance is still wanted, given its counts so far and the number of unread traces.
pub(super) type Wanted<'a> = dyn Fn(Instance, RuleCounts, usize) -> bool + Sync + 'a;

pub(super) fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
