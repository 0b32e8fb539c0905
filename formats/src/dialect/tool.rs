//! The tools, and their names.

use std::fmt;

/// A tool whose syntax for LTLf Spoor reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// `X` is weak and `X[!]` strong. Bolt and its benchmarks use it too.
    Spot,
    /// `X` is strong and `WX` weak. A formula with past operators has no future operators, and is
    /// evaluated at the last step.
    Ltlf2dfa,
    /// `X` is strong, and binary operators are prefix: `U(p,q)`. Its infix output is read too.
    Scarlet,
}

impl Dialect {
    /// What [`Self::from_name`] accepts.
    pub const NAMES: &[&str] = &["spot", "ltlf2dfa", "scarlet"];

    pub fn from_name(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some([Self::Spot, Self::Ltlf2dfa, Self::Scarlet][index])
    }
}

/// The tool's name.
impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Spot => "Spot",
            Self::Ltlf2dfa => "LTLf2DFA",
            Self::Scarlet => "Scarlet",
        })
    }
}
