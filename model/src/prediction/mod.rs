//! Predictions for open cases from a timed automaton: the next events, the remaining time, and the
//! probability that a rule holds once the case is finished.
//!
//! | File | Job |
//! |---|---|
//! | `position` | The state that a case's steps lead to |
//! | `futures` | Random runs from a state, which all the cases in that state share |
//! | `forecast` | The next events and the remaining time, which depend on the state alone |
//! | `instances` | A rule with each case's own attributes filled in |
//! | `residual` | What is left of a rule after a case's steps |
//! | `simulate` | The share of a case's futures in which a rule holds |
//!
//! ```
//! use spoor_model::prediction::Predictor;
//! use spoor_model::testing::timed_automaton;
//! use spoor_model::{Formula, TraceSet, Unary};
//!
//! let claims = timed_automaton(&["new open file 1", "open done pay 0.75", "open done deny 0.25", "done . . 1"]);
//! let paid = Formula::proposition("pay").unary(Unary::Eventually);
//! let cases = TraceSet::from_events([vec!["file"], vec!["file", "deny"]]);
//!
//! let predictions = Predictor::new(&claims).predict(&cases, Some(&paid))?;
//! let chances: Vec<_> = predictions.iter().filter_map(|it| Some(it.chance?.value)).collect();
//! assert_eq!(chances, [0.75, 0.0]);
//! # Ok::<(), spoor_model::prediction::Error>(())
//! ```

mod chance;
mod error;
mod forecast;
mod futures;
mod instances;
mod position;
mod residual;
mod simulate;

use std::sync::Arc;

pub use chance::Chance;
pub use error::Error;
pub use forecast::{Forecast, Remaining};
use futures::Futures;
pub use position::Mismatch;
use simulate::Case;

use crate::automaton::Automaton;
use crate::reasoning::Reasoner;
use crate::{Budget, Formula, Node, Term, TraceSet};

/// The default number of runs for estimating one probability. `CASE_RUNS` is the number for each
/// state that open cases are in.
const PROBABILITY_RUNS: usize = 100_000;
const CASE_RUNS: usize = 1_000;

/// Answers questions about an automaton's runs. The same seed gives the same answers on every
/// machine.
#[derive(Clone)]
pub struct Predictor {
    automaton: Automaton,
    runs: Option<usize>,
    seed: u64,
    budget: Budget,
}

/// The prediction for one case, as of its last step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prediction {
    /// Shared by all cases that are in the same state.
    pub forecast: Arc<Forecast>,
    /// The probability that the finished case satisfies the rule, if a rule was given.
    pub chance: Option<Chance>,
    /// The first of the case's steps that the automaton cannot take.
    pub mismatch: Option<Mismatch>,
}

impl Predictor {
    pub fn new(automaton: &Automaton) -> Self {
        Self { automaton: automaton.clone(), runs: None, seed: 0, budget: Budget::default() }
    }

    /// Simulates this many runs for each answer. With `None`, the number depends on the automaton's
    /// size.
    #[must_use]
    pub fn with_runs(self, runs: Option<usize>) -> Self {
        Self { runs, ..self }
    }

    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports progress to `budget`, and gives up when it is cancelled or its wall time is over.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The probability that a run satisfies `rule`. It is exact if reasoning can compute it, and
    /// simulated otherwise.
    pub fn probability(&self, rule: &Formula) -> Result<Chance, Error> {
        match self.reasoner().probability(&self.automaton, rule) {
            Ok(value) => return Ok(Chance::exact(value)),
            Err(undecided) if rule.attributes().next().is_some() => return Err(undecided.into()),
            Err(_) => {}
        }
        let (start, futures) = (self.automaton.start(), self.futures()?);
        let unstarted = TraceSet::from_events([[""; 0]]);
        self.require_times(rule, &unstarted)?;
        let runs = futures.runs(PROBABILITY_RUNS, [start]);
        let case = Case { trace: unstarted.trace(0), state: start, rule };
        Ok(simulate::chances(&futures, runs, &[case])?[0])
    }

    /// A prediction for each of `cases`. No prediction depends on the other cases.
    pub fn predict(
        &self,
        cases: &TraceSet,
        rule: Option<&Formula>,
    ) -> Result<Vec<Prediction>, Error> {
        let (states, mismatches): (Vec<_>, Vec<_>) =
            position::of_each(&self.automaton, cases).into_iter().unzip();
        let futures = self.futures()?;
        let chances = rule.map(|rule| self.chances(&futures, cases, &states, rule)).transpose()?;
        let forecasts = forecast::of_states(&futures, &states)?.into_iter();
        let prediction = |(index, (forecast, mismatch)): (usize, _)| Prediction {
            forecast,
            chance: chances.as_ref().map(|chances| chances[index]),
            mismatch,
        };
        Ok(forecasts.zip(mismatches).enumerate().map(prediction).collect())
    }

    /// For each case, the probability that `rule` holds once it is finished. `states` has the state
    /// of each case.
    fn chances(
        &self,
        futures: &Futures<'_>,
        cases: &TraceSet,
        states: &[usize],
        rule: &Formula,
    ) -> Result<Vec<Chance>, Error> {
        let instances = instances::of_cases(&self.automaton, cases, rule)?;
        let (mut chances, mut simulated) = (vec![Chance::exact(0.0); cases.len()], Vec::new());
        for (rule, members) in &instances {
            let positions = members.iter().map(|&index| (cases.trace(index), states[index]));
            match self.reasoner().probabilities_after(&self.automaton, rule, positions.clone()) {
                Ok(values) => (members.iter().zip(values))
                    .for_each(|(&index, value)| chances[index] = Chance::exact(value)),
                Err(_) => {
                    simulated.extend(positions.map(|(trace, state)| Case { trace, state, rule }))
                }
            }
        }
        if !simulated.is_empty() {
            self.require_times(rule, cases)?;
            let runs = futures.runs(CASE_RUNS, 0..self.automaton.states().len());
            for (case, chance) in
                simulated.iter().zip(simulate::chances(futures, runs, &simulated)?)
            {
                chances[case.trace.index()] = chance;
            }
        }
        Ok(chances)
    }

    /// Returns an error if `rule` reads times or dates that the automaton or the `cases` lack.
    fn require_times(&self, rule: &Formula, cases: &TraceSet) -> Result<(), Error> {
        if !rule.nodes().iter().any(Node::needs_times) {
            return Ok(());
        }
        if !self.automaton.is_timed() {
            return Err(Error::Untimed);
        }
        if rule.nodes().contains(&Node::Term(Term::Time))
            && cases.iter().any(|case| case.is_empty() || case.origin().is_none())
        {
            return Err(Error::Undated);
        }
        cases.iter().try_for_each(|case| Ok(crate::eval::gaps(case).map(drop)?))
    }

    fn reasoner(&self) -> Reasoner {
        Reasoner::default().with_budget(self.budget.clone())
    }

    fn futures(&self) -> Result<Futures<'_>, Error> {
        Futures::new(&self.automaton, self.runs, self.seed, &self.budget)
    }
}
