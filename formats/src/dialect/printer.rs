//! Writes a formula that has only the tool's own operators.

use std::borrow::Cow;

use spoor_model::{Binary, Bound, Direction, Formula, Node, NodeId, Unary, limits, spelling};

use super::lexer::{Token, token};
use super::tool::Dialect;
use crate::error::Error;

enum Piece<'a> {
    Text(Cow<'a, str>),
    Operand(NodeId),
}

fn text<'a>(text: impl Into<Cow<'a, str>>) -> Piece<'a> {
    Piece::Text(text.into())
}

pub(super) fn print(
    dialect: Dialect,
    direction: Direction,
    formula: &Formula,
) -> Result<String, Error> {
    let mut out = String::new();
    let mut pending = vec![Piece::Operand(formula.root())];
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Text(text) => out.push_str(&text),
            Piece::Operand(id) => {
                pending.extend(pieces(dialect, direction, formula, id)?.into_iter().rev())
            }
        }
        if out.len() > limits::PRINTED_BYTES {
            let limit = limits::PRINTED_BYTES;
            return Err(Error::new(format!(
                "the formula is longer than the limit of {limit} bytes"
            )));
        }
    }
    Ok(out)
}

fn pieces(
    dialect: Dialect,
    direction: Direction,
    formula: &Formula,
    id: NodeId,
) -> Result<Vec<Piece<'_>>, Error> {
    let call = |operator: &str, a| vec![text(format!("{operator}(")), Piece::Operand(a), text(")")];
    // Brackets are left out only in a chain of `&` or of `|`, which every tool reads alike.
    let side = |a: NodeId, chain: Option<Binary>| match formula[a] {
        Node::Binary(op, ..) if Some(op) != chain => call("", a),
        _ => vec![Piece::Operand(a)],
    };
    let window = |bound: Bound| {
        format!("{}:{}", bound.low, bound.high.map_or_else(|| "$".into(), |high| high.to_string()))
    };
    Ok(match formula[id] {
        Node::True => vec![text("true")],
        Node::False => vec![text("false")],
        Node::Last => vec![text("last")],
        Node::Proposition(ref proposition) => vec![text(name(dialect, direction, proposition)?)],
        Node::Unary(Unary::Not, a) if dialect != Dialect::Scarlet => {
            [text("!")].into_iter().chain(side(a, None)).collect()
        }
        Node::Unary(Unary::Next, a) if dialect == Dialect::Spot => call("X[!]", a),
        Node::Unary(Unary::WeakNext, a) if dialect == Dialect::Spot => call("X", a),
        Node::Unary(Unary::WeakNext, a) => call("WX", a),
        Node::Unary(op, a) => call(op.symbol(), a),
        Node::Binary(op, a, b) if dialect == Dialect::Scarlet => {
            let mut pieces = call(op.symbol(), a);
            pieces.splice(2..2, [text(","), Piece::Operand(b)]);
            pieces
        }
        Node::Binary(op, a, b) => {
            let chain = matches!(op, Binary::And | Binary::Or).then_some(op);
            let middle = text(format!(" {} ", op.symbol()));
            side(a, chain).into_iter().chain([middle]).chain(side(b, chain)).collect()
        }
        Node::UnaryWithin(Unary::Eventually, bound, a) => {
            call(&format!("F[{}!]", window(bound)), a)
        }
        Node::UnaryWithin(Unary::Always, bound, a) => call(&format!("G[{}]", window(bound)), a),
        Node::Comparison(_)
        | Node::Predicate(_)
        | Node::Named(..)
        | Node::Term(_)
        | Node::UnaryWithin(..)
        | Node::BinaryWithin(..) => unreachable!("`lower` refuses these"),
    })
}

/// Whether the tool would find a keyword in `name`, although Spoor's lexer accepts it as a name.
fn is_misread(dialect: Dialect, direction: Direction, name: &str) -> bool {
    match dialect {
        Dialect::Spot => name == "first_match",
        Dialect::Ltlf2dfa => {
            [end_word(direction), "true", "false"].iter().any(|word| name.starts_with(word))
        }
        Dialect::Scarlet => false,
    }
}

/// LTLf2DFA's keyword for the end of the trace in `direction`.
fn end_word(direction: Direction) -> &'static str {
    if direction == Direction::Past { "start" } else { "last" }
}

fn name(dialect: Dialect, direction: Direction, name: &str) -> Result<Cow<'_, str>, Error> {
    let as_itself = (Token::Atom(Node::Proposition(name.into())), name.len());
    if token(dialect, direction, name).is_ok_and(|read| read == as_itself)
        && !is_misread(dialect, direction, name)
    {
        return Ok(name.into());
    }
    if dialect == Dialect::Spot && !name.contains(spelling::is_control) {
        return Ok(spelling::quoted(name).into());
    }
    let error = Error::new(format!("{dialect} cannot spell the name {}", spelling::quoted(name)));
    let remedy = match direction {
        Direction::Future => "`spot` can quote any",
        Direction::Past => "Spoor's own syntax can quote any",
    };
    Err(match dialect {
        Dialect::Spot => error.hint("it has no escapes for control characters"),
        _ if is_misread(dialect, direction, name) => error.hint(format!(
            "it reads `{}`, `true` or `false` at the start of any name; {remedy}",
            end_word(direction)
        )),
        _ => error.hint(format!("its names are lower-case letters, digits and `_`; {remedy}")),
    })
}
