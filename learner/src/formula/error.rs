//! Why nothing could be learned.

/// A reason that [`learn`](super::learn) has no answer. Traces are named by their titles.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there are no positive traces to learn from")]
    NoPositives,
    #[error("there are no negative traces to learn from")]
    NoNegatives,
    #[error("the traces have no propositions to build a formula from")]
    NoPropositions,
    #[error(
        "positive trace {positive} and negative trace {negative} are the same, so no formula separates them"
    )]
    BothLabels { positive: String, negative: String },
    #[error(
        "no formula with these operators accepts trace {positive} and rejects trace {negative}"
    )]
    Inseparable { positive: String, negative: String },
    #[error(
        "positive trace {positive} and negative trace {negative} have the same events, and no rule about times or values was found that separates the traces"
    )]
    SameEvents { positive: String, negative: String },
    #[error("no formula with these operators separates the traces")]
    NoFormula,
    #[error("`{0}` is not an operator")]
    UnknownOperator(String),
    #[error("the traces have no attribute {name}")]
    UnknownAttribute { name: String, known: Vec<String> },
    #[error("{0}")]
    BadOption(&'static str),
    /// The formula to start from cannot be evaluated on the traces.
    #[error(transparent)]
    Eval(#[from] spoor_model::EvalError),
    /// The network could not be trained.
    #[error("{0}")]
    Network(String),
}

impl Error {
    /// What the user can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::NoPositives => "label some traces as positive, or name a set that has some",
            Self::NoNegatives => {
                "name the traces to reject with `against`, or use `mine`, which needs none"
            }
            Self::BothLabels { .. } | Self::SameEvents { .. } => {
                "remove one of them, or leave `noise` at auto"
            }
            Self::Inseparable { .. } | Self::NoFormula => {
                "allow more operators, such as `X`, `N`, `&` and `|`, or leave `noise` at auto"
            }
            Self::UnknownOperator(_) => "the operators are ! X N F G U R W & | -> <->",
            Self::UnknownAttribute { known, .. } if !known.is_empty() => {
                return Some(format!("they have {}", known.join(", ")));
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
