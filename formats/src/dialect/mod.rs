//! Formulae as other tools spell them.
//!
//! ```
//! use spoor_formats::dialect::Dialect;
//!
//! let formula = Dialect::Spot.parse("G(req -> X grant)")?;
//! assert_eq!(formula.to_string(), "G(req -> N grant)");
//! assert_eq!(Dialect::Ltlf2dfa.print(&formula)?, "G(req -> WX(grant))");
//! # Ok::<(), spoor_formats::Error>(())
//! ```

mod lexer;
mod lower;
mod parser;
mod past;
mod printer;
mod tool;

use spoor_model::Formula;

use crate::error::Error;
pub use tool::Dialect;

impl Dialect {
    /// Parses one formula, with the tool's precedence and semantics. LTLf2DFA evaluates a formula
    /// with past operators at the last step, so such a formula becomes `F(last & …)`.
    pub fn parse(self, text: &str) -> Result<Formula, Error> {
        parser::parse(self, text)
    }

    /// Writes an equivalent formula with the tool's operators, in brackets wherever tools differ.
    /// What the tool cannot express is an error.
    pub fn print(self, formula: &Formula) -> Result<String, Error> {
        let (formula, direction) = lower::lower(self, formula)?;
        printer::print(self, direction, &formula)
    }
}
