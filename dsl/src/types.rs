//! The types of expressions.

use crate::syntax::Statement;
use crate::token::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Traces,
    Formula,
    /// A formula with parameters.
    Template,
    Rules,
    Automaton,
    Number,
    /// Values that were measured in a log.
    List,
    /// A number for each value of a key.
    Table,
    /// A list for each value of a key.
    Lists,
    /// What differs between two trace sets.
    Changes,
    /// The result of comparing numbers.
    Truth,
    /// An expression that has a value at a step.
    Term(Sort),
}

/// The values that a term can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// Any value that the data contains.
    Any,
    /// Numbers, including instants and durations.
    Number,
    Text,
}

impl Type {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Traces => "a trace set",
            Self::Formula => "a formula",
            Self::Template => "a formula with parameters",
            Self::Rules => "a list of rules",
            Self::Automaton => "an automaton",
            Self::Number => "a number",
            Self::List => "a list of values",
            Self::Table => "a table",
            Self::Lists => "a table of lists",
            Self::Changes => "a list of changes",
            Self::Truth => "a comparison of numbers",
            Self::Term(Sort::Any) => "a value",
            Self::Term(Sort::Number) => "a number",
            Self::Term(Sort::Text) => "a text",
        }
    }

    /// The type that a statement's keyword declares. The type of a `let` is inferred from its
    /// value: see [`Program::declared_type`](crate::Program::declared_type).
    pub fn declared_by(statement: &Statement) -> Option<Self> {
        match statement.keyword {
            Keyword::Traces => Some(Self::Traces),
            Keyword::Automaton => Some(Self::Automaton),
            Keyword::Rules => Some(Self::Rules),
            Keyword::Formula if statement.parameters().is_empty() => Some(Self::Formula),
            Keyword::Formula => Some(Self::Template),
            Keyword::Let | Keyword::Assert | Keyword::Show | Keyword::Import | Keyword::Known => {
                None
            }
        }
    }

    /// The type that a built-in with this return type has when it is called with `by:`.
    pub(crate) fn grouped(self) -> Self {
        if self == Self::List { Self::Lists } else { Self::Table }
    }

    /// Whether a value of this type can be used where `wanted` is expected. A list of rules
    /// converts to its conjunction, and a formula to a list of one rule. A statistic applies to
    /// each list of a table of lists, and to all the numbers of a table together.
    pub fn fits(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Rules, Self::Formula) | (Self::Formula, Self::Rules) => true,
            (Self::Lists | Self::Table, Self::List) => true,
            (Self::Number, Self::Term(sort)) => sort != Sort::Text,
            (Self::Term(Sort::Any), Self::Term(_)) | (Self::Term(_), Self::Term(Sort::Any)) => true,
            _ => self == wanted,
        }
    }
}
