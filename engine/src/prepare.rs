//! Evaluates a formula's terms and named steps before anything needs its verdicts.
//!
//! These are the only parts of a formula that can be slow, so they are evaluated in a job. The job
//! shows progress and can be cancelled. The counts, counterexamples and explanations all share its
//! result.

use spoor_model::Formula;
use spoor_model::spelling::visible;

use crate::session::{Halt, Session, Task};
use crate::{JobKind, Key, Rule, Traces};

/// The maximum number of bytes of a formula in its job's title.
const TITLE: usize = 40;

impl Session<'_> {
    /// Returns the same traces with the terms of `formula` precomputed, so that checking it is
    /// fast. Fails if its verdicts depend on something that the log leaves ambiguous.
    pub(crate) fn prepare(&mut self, traces: Traces, formula: &Formula) -> Result<Traces, Halt> {
        traces.require(formula)?;
        if !formula.has_terms() {
            return Ok(traces);
        }
        let title = format!("checking {}", visible(&formula.brief(formula.root(), TITLE)));
        let (key, set, formula) =
            (Key::of(("prepared", traces.key, formula)), traces.set.clone(), formula.clone());
        let prepared = self.job(Task::new(JobKind::Compute, title, key), move |budget| {
            Ok(set.prepare(formula.nodes(), &budget)?)
        })?;
        Ok(Traces { set: traces.set.with_prepared(&prepared), ..traces })
    }

    pub(crate) fn prepare_all<'f>(
        &mut self,
        traces: Traces,
        formulae: impl IntoIterator<Item = &'f Formula>,
    ) -> Result<Traces, Halt> {
        formulae.into_iter().try_fold(traces, |traces, formula| self.prepare(traces, formula))
    }

    pub(crate) fn prepare_rule(&mut self, traces: Traces, rule: &Rule) -> Result<Traces, Halt> {
        let traces = self.prepare_all(traces, [&rule.formula].into_iter().chain(&rule.trigger))?;
        if rule.formula.has_terms() {
            self.prepared.insert(Key::of((traces.key, rule.key())), traces.clone());
        }
        Ok(traces)
    }
}
