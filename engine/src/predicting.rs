//! Computes an automaton's predictions, for the built-ins `probability` and `predict` and for the
//! `predict` command.

use std::sync::Arc;

use spoor_model::prediction::Predictor;
use spoor_model::{Budget, Formula};

use crate::session::{Halt, Session, Task};
use crate::{
    Engine, Fault, JobKind, Key, Model, Options, Predictions, Quantity, Scheduler, Traces,
};

/// The options of a simulation.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Simulation {
    pub runs: Option<usize>,
    pub seed: u64,
}

impl Simulation {
    pub(crate) fn of(options: &Options) -> Self {
        Self { runs: options.count("runs"), seed: options.count("seed").unwrap_or(0) as u64 }
    }

    fn predictor(self, model: &Model, budget: Budget) -> Predictor {
        Predictor::new(&model.automaton)
            .with_runs(self.runs)
            .with_seed(self.seed)
            .with_budget(budget)
    }
}

impl Engine {
    /// Predicts as `predict` does in a spec. The `scheduler` must finish each job at once.
    pub fn predict(
        &self,
        traces: Traces,
        model: Model,
        rule: Option<Formula>,
        simulation: Simulation,
        scheduler: &mut dyn Scheduler,
    ) -> Result<Arc<Predictions>, Fault> {
        let predicted = Session::new(self, scheduler).predict(traces, model, rule, simulation);
        predicted.map(|(_, predictions)| predictions).map_err(Halt::into_fault)
    }
}

impl Session<'_> {
    /// Returns the predictions and their cache key.
    pub(crate) fn predict(
        &mut self,
        traces: Traces,
        model: Model,
        rule: Option<Formula>,
        simulation: Simulation,
    ) -> Result<(Key, Arc<Predictions>), Halt> {
        // The cases' times matter only if the rule reads them.
        rule.iter().try_for_each(|rule| traces.require(rule))?;
        let key = Key::of(("predict", traces.key, model.key, &rule, simulation));
        let predictions =
            self.job(Task::new(JobKind::Compute, "predicting", key), move |budget| {
                let cases = traces.set.in_file_order();
                let each = simulation.predictor(&model, budget).predict(&cases, rule.as_ref())?;
                Ok(Arc::new(Predictions { cases, automaton: model.automaton, rule, each }))
            })?;
        Ok((key, predictions))
    }

    pub(crate) fn probability(
        &mut self,
        model: Model,
        rule: Formula,
        simulation: Simulation,
    ) -> Result<Quantity, Halt> {
        let key = Key::of(("probability", model.key, &rule, simulation));
        self.job(Task::new(JobKind::Compute, "computing a probability", key), move |budget| {
            Ok(Quantity::probability(simulation.predictor(&model, budget).probability(&rule)?))
        })
    }
}
