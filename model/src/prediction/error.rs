//! Why there is no prediction.

use crate::reasoning::Undecided;
use crate::{EvalError, automaton, limits, spelling};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the formula needs times, but the automaton has no waits")]
    Untimed,
    #[error(
        "`time()` needs dates, and an automaton's run has none unless it goes on from a dated step"
    )]
    Undated,
    #[error(
        "the formula reads `{}` at steps to come, and an automaton's steps have no attributes",
        spelling::name(.0)
    )]
    Attribute(String),
    #[error("a simulation takes from 1 to {} runs", limits::SIMULATED_RUNS)]
    Runs,
    #[error(
        "the simulation would draw about {steps:.0} steps, past the limit of {}",
        limits::SIMULATED_STEPS
    )]
    TooManySteps { steps: f64 },
    #[error("the automaton's runs are past the limit of {} steps", limits::SAMPLE_STEPS)]
    RunTooLong,
    #[error(
        "the simulation would check the formula on about {steps:.0} steps, past the limit of {}",
        limits::CHECKED_STEPS
    )]
    TooManyChecks { steps: f64 },
    #[error("the simulation was stopped")]
    Stopped,
    #[error(transparent)]
    Automaton(#[from] automaton::Error),
    #[error(transparent)]
    Eval(#[from] EvalError),
    #[error(transparent)]
    Undecided(#[from] Undecided),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Untimed => "learn it from a log with times, or count steps: `F[..3]`",
            Self::Undated => "measure from the first step, with `elapsed()` or a bound",
            Self::Attribute(_) => {
                "only the attributes of a case as a whole can be used, as in `\"case:amount\" > 100 -> …`"
            }
            Self::TooManySteps { .. } | Self::TooManyChecks { .. } => {
                "lower the `runs` option, which widens the error"
            }
            Self::RunTooLong => "give its states a greater chance to end",
            Self::Eval(error) => return error.hint(),
            Self::Undecided(error) => return error.hint(),
            Self::Runs | Self::Stopped | Self::Automaton(_) => return None,
        };
        Some(hint.into())
    }
}
