//! Evaluates the terms and named steps of a formula ahead of everything that needs its verdicts.
//!
//! They are all of a formula that can take long, so this is a job: it shows progress, can be
//! cancelled, and is done once for the counts, the counterexamples and their explanations.

use spoor_model::Formula;
use spoor_model::spelling::visible;

use crate::session::{Halt, Session, Task};
use crate::{JobKind, Key, Rule, Traces};

/// Bytes of a formula in the title of its job.
const TITLE: usize = 40;

impl Session<'_> {
    /// The same traces, on which `formula` is then quick to check. Stops if its verdicts depend on
    /// a question that the log left open.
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
