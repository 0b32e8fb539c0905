//! The miner's errors.

use spoor_model::{EvalError, limits};

/// Why mining failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there are no traces to mine")]
    NoTraces,
    #[error("the {option} must be from 0 to 1, not {value}")]
    NotAShare { option: &'static str, value: f64 },
    #[error(
        "{events} events give `{template}` and the other templates more instances than the limit of {}",
        limits::TEMPLATE_INSTANCES
    )]
    TooManyInstances { template: String, events: usize },
    #[error("the list would be longer than the limit of {} rules", limits::RULES)]
    TooManyRules,
    #[error("the template `{0}` has terms or named steps, which the miner cannot count")]
    Terms(String),
    #[error("deadlines need the time between every two steps of a trace")]
    NoTimes,
    #[error(transparent)]
    Eval(#[from] EvalError),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoTraces | Self::NotAShare { .. } => return None,
            Self::TooManyInstances { .. } => {
                "raise `support`, which leaves out rare events, or name fewer `templates`"
            }
            Self::TooManyRules => "set `top`, or raise `support` or `confidence`",
            Self::Terms(_) => "write its instances out, and check them with `satisfies` or `share`",
            Self::NoTimes => {
                "name the log's column with the `time` option, or leave out `deadlines`"
            }
            Self::Eval(_) => "leave out the templates with a time bound, or bound steps",
        };
        Some(hint.into())
    }
}
