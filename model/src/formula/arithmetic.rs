//! The operators on numbers.

use crate::number::Exact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    pub const ALL: [Self; 4] = [Self::Add, Self::Subtract, Self::Multiply, Self::Divide];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }

    /// Whether the operator binds tighter than `+` and `-`.
    pub fn is_tight(self) -> bool {
        matches!(self, Self::Multiply | Self::Divide)
    }

    /// `None` for a division by zero.
    #[inline]
    pub(crate) fn apply(self, a: &Exact, b: &Exact) -> Option<Exact> {
        match self {
            Self::Add => Some(a.plus(b)),
            Self::Subtract => Some(a.minus(b)),
            Self::Multiply => Some(a.times(b)),
            Self::Divide => a.over(b),
        }
    }
}
