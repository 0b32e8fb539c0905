//! The errors that evaluating a formula can give.

use crate::limits;

/// Why a formula could not be evaluated. Traces are named by their [`title`](crate::Trace::title).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    /// `step` is the index, from 0, of a step that comes after a gap of unknown length.
    #[error("the formula needs times, but step {} of trace {trace} has none", step + 1)]
    MissingTime { trace: String, step: usize },
    #[error("`time()` needs dates, but trace {trace} has none")]
    MissingDate { trace: String },
    #[error("this is not a regular expression: {0}")]
    BadPattern(String),
    #[error("{0} is not a date")]
    BadDate(String),
    #[error("no step is named `{0}` here")]
    Unnamed(String),
    #[error("a term stands where a formula has to, or the other way round")]
    Misplaced,
    #[error(
        "a term, or the part of a rule that reads a named step, is past the limit of {} operators and operands",
        limits::TERM_NODES
    )]
    TooLarge,
    #[error("the formula is past the limit of {} operators and operands", limits::FOLLOWED_NODES)]
    TooLargeToFollow,
    #[error("a key after `by` looks ahead, so a step could not be given to its part when it comes")]
    KeyLooksAhead,
    #[error("this table is past the limit of {} rows", limits::TABLE_ROWS)]
    TooManyRows,
    #[error("the check was stopped")]
    Cancelled,
}

impl EvalError {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::MissingTime { .. } => {
                "give steps their times with `after` or a time column, or count steps: `F[..3]`"
            }
            Self::MissingDate { .. } => {
                "load a log whose times have dates, or measure from the first step with `elapsed()`"
            }
            Self::BadPattern(_) => {
                "put a `\\` before any of `( ) [ ] { } . * + ? | ^ $ \\` that stands for itself"
            }
            Self::BadDate(_) => "write it like \"2014-06-01\" or \"2014-06-01T09:30:00+02:00\"",
            Self::KeyLooksAhead => "split by a value that each step has, such as an attribute",
            Self::TooLarge | Self::TooLargeToFollow => "split the rule into several",
            Self::TooManyRows => "choose a key with fewer values, such as `day(time())`",
            Self::Unnamed(_) | Self::Misplaced | Self::Cancelled => return None,
        };
        Some(hint.into())
    }
}
