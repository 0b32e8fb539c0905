//! Why a question about formulae has no answer.

use crate::{automaton, limits};

/// A question that was not answered. It displays as "cannot decide" and the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("cannot decide: {0}")]
pub struct Undecided(Cause);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum Cause {
    #[error("the question is past the limit on work")]
    Work,
    #[error("the question is past the limit of {} decision-diagram nodes", limits::REASONING_NODES)]
    Nodes,
    #[error("the formula is past the limit of {} states", limits::REASONING_STATES)]
    States,
    #[error("the work was stopped")]
    Stopped,
    #[error("the answer depends on a time bound")]
    Time,
    #[error(
        "the answer depends on a bound that looks back more than {} steps",
        limits::REASONING_PAST_STEPS
    )]
    Past,
    #[error("the answer depends on the values of terms or of named steps")]
    Terms,
    #[error(
        "the answer depends on how comparisons of different kinds on one attribute go together"
    )]
    Values,
    #[error("the formula compares an attribute, and an automaton's runs have none")]
    Attributes,
    #[error("{0}")]
    Chain(Box<automaton::Error>),
}

pub(super) type Decided<T> = Result<T, Undecided>;

impl Undecided {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self.0 {
            Cause::Work | Cause::Nodes | Cause::States => {
                "ask about a part of the formula at a time, or use smaller step bounds"
            }
            Cause::Time => "bounds in steps can be reasoned about; or check the formula on traces",
            Cause::Past => "leave the bound out, or check the formula on traces",
            Cause::Terms => "check the formula on traces",
            Cause::Values => "compare it only with numbers or only with texts",
            Cause::Attributes => "take the `share` of a trace set that has the attribute",
            Cause::Stopped | Cause::Chain(_) => return None,
        };
        Some(hint.into())
    }
}

impl From<Cause> for Undecided {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}
