//! The operators that a formula may use.

use std::str::FromStr;

use spoor_model::{Binary, Formula, Node, Unary};

use super::Error;
use super::atoms::is_atom;

/// A list of operators, read from text such as `X,F,G,U,&,|`.
///
/// Propositions can always be negated; `!` in the list allows negating anything. The spellings
/// in Scarlet's and flie's `.trace` files are read too, `All Operators` among them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operators {
    pub(super) unary: Vec<Unary>,
    pub(super) binary: Vec<Binary>,
    /// Whether `last`, `true` and `false` may be used, and `|` may be written as `->`.
    pub(super) unrestricted: bool,
}

impl Operators {
    /// The default operators. With negated propositions they can express any negation, so `!` is
    /// not needed.
    pub(super) fn unrestricted() -> Self {
        Self {
            unary: vec![Unary::Next, Unary::WeakNext, Unary::Eventually, Unary::Always],
            binary: vec![
                Binary::And,
                Binary::Or,
                Binary::Until,
                Binary::Release,
                Binary::WeakUntil,
            ],
            unrestricted: true,
        }
    }

    /// Whether `formula` uses only these operators.
    pub(super) fn allow(&self, formula: &Formula) -> bool {
        let is_listed = |node: &Node| match *node {
            Node::Unary(op, a) | Node::UnaryWithin(op, _, a) => {
                self.unary.contains(&op)
                    || op == Unary::Not && !formula[a].is_temporal() && is_atom(&formula[a])
            }
            Node::Binary(op, ..) | Node::BinaryWithin(op, ..) => self.binary.contains(&op),
            _ => matches!(node, Node::Proposition(_) | Node::Comparison(_)),
        };
        self.unrestricted || formula.nodes().iter().all(is_listed)
    }
}

impl FromStr for Operators {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        if ["all", "all operators"].iter().any(|all| list.trim().eq_ignore_ascii_case(all)) {
            return Ok(Self::unrestricted());
        }
        let words = list.split(|c: char| c == ',' || c.is_whitespace());
        let symbols: Vec<&str> = words
            .filter(|word| !matches!(*word, "" | "prop"))
            .map(|word| match word {
                "&&" => "&",
                "||" => "|",
                "~" => "!",
                "=>" => "->",
                "<=>" => "<->",
                "X[!]" => "X",
                "WX" => "N",
                "<>" => "F",
                "[]" => "G",
                word => word,
            })
            .collect();
        let known =
            Unary::LTL.map(Unary::symbol).into_iter().chain(Binary::LTL.map(Binary::symbol));
        if let Some(word) = symbols.iter().find(|word| !known.clone().any(|op| op == **word)) {
            return Err(Error::UnknownOperator(spoor_model::spelling::visible(word)));
        }
        if symbols.is_empty() {
            return Err(Error::BadOption("the list of operators is empty"));
        }
        Ok(Self {
            unary: Unary::LTL.into_iter().filter(|op| symbols.contains(&op.symbol())).collect(),
            binary: Binary::LTL.into_iter().filter(|op| symbols.contains(&op.symbol())).collect(),
            unrestricted: false,
        })
    }
}
