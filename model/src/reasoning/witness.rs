//! Turns a run of the machine into a concrete trace.

use std::fmt;

use super::alphabet::{Content, Run};
use super::machine::{Machine, Meaning};
use super::undecided::{Cause, Decided};
use crate::{Formula, Nanos, Trace, TraceInfo, TraceSet, TraceSetBuilder, spelling};

/// How many runs, gap lengths and positions of a single gap are tried.
const TRIES: usize = 12;

/// An example or counterexample trace. It displays as a line of a trace set in a spec, with the
/// attributes and the times that it needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// The propositions of each step.
    pub steps: Vec<Vec<String>>,
    set: TraceSet,
}

impl Witness {
    /// The whole trace, which is alone in its set.
    pub fn trace(&self) -> Trace<'_> {
        self.set.trace(0)
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.trace().to_string())
    }
}

impl PartialEq for Witness {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Witness {}

impl Machine {
    /// Whether every run corresponds to a concrete trace.
    pub(super) fn is_exact(&self) -> bool {
        self.atoms().all(|(_, it)| matches!(it, Meaning::Proposition(_)) || it.is_memory())
    }

    /// A trace for one of the shortest `runs`. Unless the machine is exact, the evaluator has to
    /// agree that it satisfies the `question`.
    pub(super) fn realise(
        &self,
        runs: Vec<Run>,
        question: impl Fn() -> Formula,
    ) -> Decided<Option<Witness>> {
        let Some(length) = runs.iter().map(|run| run.letters.len()).min() else { return Ok(None) };
        let mut cause = Cause::Values;
        for run in runs.iter().filter(|run| run.letters.len() == length).take(TRIES) {
            let Some(contents) = self.contents(&run.letters) else { continue };
            let traces = self.timings(&contents);
            let verdicts =
                if self.is_exact() { Ok(vec![true]) } else { traces.verdicts(&question()) };
            if let Some(index) = verdicts.iter().flatten().position(|&holds| holds) {
                let steps = contents.into_iter().map(|content| content.propositions).collect();
                return Ok(Some(Witness { steps, set: traces.select([index]) }));
            }
            cause = self.obstacle().unwrap_or(Cause::Time);
        }
        Err(cause.into())
    }

    /// Copies of the steps with different gaps, chosen at and beyond the ends of the time bounds. A
    /// gap is put before every step, or before just one step.
    fn timings(&self, contents: &[Content]) -> TraceSet {
        let mut gaps: Vec<Nanos> = Vec::new();
        for bound in self.time_bounds() {
            let [low, high] = [bound.low, bound.high.unwrap_or(bound.low)].map(Nanos::from);
            gaps.extend([0, low, high, (2 * high).max(spelling::SECOND)]);
        }
        gaps.sort_unstable();
        gaps.dedup();
        let mut builder = TraceSetBuilder::new();
        let mut add = |gap_at: &dyn Fn(usize) -> Option<Nanos>| {
            for (index, content) in contents.iter().enumerate() {
                content.push(&mut builder, gap_at(index).filter(|_| index > 0));
            }
            builder.end_trace(TraceInfo::default(), &[]);
        };
        if gaps.is_empty() {
            add(&|_| None);
        }
        for &gap in gaps.iter().take(TRIES) {
            add(&|_| Some(gap));
            for place in (1..contents.len()).take(TRIES) {
                add(&|index| Some(if index == place { gap } else { 0 }));
            }
        }
        builder.build()
    }
}
