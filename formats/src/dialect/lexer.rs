//! The tokens of each tool's syntax.

use std::sync::LazyLock;

use regex::Regex;
use spoor_model::{Binary, Bound, Direction, Measure, Node, Unary};

use super::tool::Dialect;
use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Atom(Node),
    /// LTLf2DFA's `start`, which holds at the first step.
    Start,
    Prefix(Prefix),
    Infix(Infix),
    Open,
    Close,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Prefix {
    Plain(Unary),
    /// LTLf2DFA's `WY`, which holds at the first step.
    WeakYesterday,
    /// Spot's `F[1:3]`, `G[1:3]` and `X[3]`. With `!` they unroll with strong next.
    Window {
        always: bool,
        bound: Bound,
        strong: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Infix {
    Plain(Binary),
    Xor,
    StrongRelease,
    /// LTLf2DFA's `P`, which is `R` looking back.
    PastRelease,
}

type Spellings = &'static [(&'static str, Token)];

const fn prefix(op: Unary) -> Token {
    Token::Prefix(Prefix::Plain(op))
}

const fn infix(op: Binary) -> Token {
    Token::Infix(Infix::Plain(op))
}

const COMMON: Spellings = &[
    ("(", Token::Open),
    (")", Token::Close),
    ("!", prefix(Unary::Not)),
    ("&", infix(Binary::And)),
    ("|", infix(Binary::Or)),
    ("->", infix(Binary::Implies)),
];

const FUTURE: Spellings =
    &[("F", prefix(Unary::Eventually)), ("G", prefix(Unary::Always)), ("U", infix(Binary::Until))];

const SPOT_AND_LTLF2DFA: Spellings = &[
    ("~", prefix(Unary::Not)),
    ("&&", infix(Binary::And)),
    ("||", infix(Binary::Or)),
    ("=>", infix(Binary::Implies)),
    ("<->", infix(Binary::Iff)),
    ("<=>", infix(Binary::Iff)),
];

const SPOT: Spellings = &[
    ("1", Token::Atom(Node::True)),
    ("0", Token::Atom(Node::False)),
    ("X", prefix(Unary::WeakNext)),
    ("X[!]", prefix(Unary::Next)),
    ("<>", prefix(Unary::Eventually)),
    ("[]", prefix(Unary::Always)),
    ("/\\", infix(Binary::And)),
    ("*", infix(Binary::And)),
    ("\\/", infix(Binary::Or)),
    ("+", infix(Binary::Or)),
    ("-->", infix(Binary::Implies)),
    ("<-->", infix(Binary::Iff)),
    ("R", infix(Binary::Release)),
    ("V", infix(Binary::Release)),
    ("W", infix(Binary::WeakUntil)),
    ("M", Token::Infix(Infix::StrongRelease)),
    ("xor", Token::Infix(Infix::Xor)),
    ("^", Token::Infix(Infix::Xor)),
];

const LTLF2DFA: Spellings =
    &[("X", prefix(Unary::Next)), ("WX", prefix(Unary::WeakNext)), ("R", infix(Binary::Release))];

const LTLF2DFA_PAST: Spellings = &[
    ("Y", prefix(Unary::Yesterday)),
    ("WY", Token::Prefix(Prefix::WeakYesterday)),
    ("O", prefix(Unary::Once)),
    ("H", prefix(Unary::Historically)),
    ("S", infix(Binary::Since)),
    ("P", Token::Infix(Infix::PastRelease)),
];

const SCARLET: Spellings =
    &[("X", prefix(Unary::Next)), ("L", Token::Atom(Node::Last)), (",", Token::Comma)];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

// In Spot `Fail` is `F ail`, but `F1` is a name.
static SPOT_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:[A-EH-WYZa-z_.]|[FGX][0-9])[A-Za-z0-9_.]*"));
static LOWER_CASE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[a-z][a-z0-9_]*"));
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| pattern("^(?i-u:true|false|last|start)"));
static PAST_OPERATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:WY|[YOHSP])+\b"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^"((?s:[^"\\]|\\.)*)""#));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(?s:(.))"));
static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^([XFG])\[ *([0-9]{1,9}) *((?::|\.\.) *(?:([0-9]{1,9})|\$)?)? *(!)? *\]")
});

/// Detects which of the tool's grammars `text` uses. LTLf2DFA has a separate grammar for the past.
pub(super) fn direction(dialect: Dialect, text: &str) -> Direction {
    let is_past = dialect == Dialect::Ltlf2dfa && PAST_OPERATOR.is_match(text);
    if is_past { Direction::Past } else { Direction::Future }
}

/// Returns the first token of `text` and its length. The longest match wins, and a name loses a
/// tie.
pub(super) fn token(
    dialect: Dialect,
    direction: Direction,
    text: &str,
) -> Result<(Token, usize), Error> {
    let (tables, name): (&[Spellings], &Regex) = match (dialect, direction) {
        (Dialect::Spot, _) => (&[COMMON, FUTURE, SPOT_AND_LTLF2DFA, SPOT], &SPOT_NAME),
        (Dialect::Ltlf2dfa, Direction::Future) => {
            (&[COMMON, FUTURE, SPOT_AND_LTLF2DFA, LTLF2DFA], &LOWER_CASE_NAME)
        }
        (Dialect::Ltlf2dfa, Direction::Past) => {
            (&[COMMON, SPOT_AND_LTLF2DFA, LTLF2DFA_PAST], &LOWER_CASE_NAME)
        }
        (Dialect::Scarlet, _) => (&[COMMON, FUTURE, SCARLET], &LOWER_CASE_NAME),
    };
    if dialect == Dialect::Spot
        && let Some(found) = quoted(text).or_else(|| window(text))
    {
        return Ok(found);
    }
    let name = name
        .find(text)
        .map(|name| (Token::Atom(Node::Proposition(name.as_str().into())), name.len()));
    let signs = (tables.iter().copied().flatten())
        .filter(|(spelling, _)| text.starts_with(spelling))
        .map(|(spelling, token)| (token.clone(), spelling.len()));
    let longest = name.into_iter().chain(constant(dialect, direction, text)).chain(signs);
    longest.max_by_key(|&(_, length)| length).ok_or_else(|| unknown(dialect, direction, text))
}

fn constant(dialect: Dialect, direction: Direction, text: &str) -> Option<(Token, usize)> {
    let word = CONSTANT.find(text)?.as_str();
    let token = match (&*word.to_ascii_lowercase(), dialect, direction) {
        ("true", ..) => Token::Atom(Node::True),
        ("false", ..) => Token::Atom(Node::False),
        ("last", Dialect::Ltlf2dfa, Direction::Future) => Token::Atom(Node::Last),
        ("start", Dialect::Ltlf2dfa, Direction::Past) => Token::Start,
        _ => return None,
    };
    Some((token, word.len()))
}

/// Adds a hint to `error` if `text` seems to use a past operator and the tool has none.
pub(super) fn with_past_hint(error: Error, dialect: Dialect, text: &str) -> Error {
    match dialect != Dialect::Ltlf2dfa && PAST_OPERATOR.is_match(text) {
        true => error
            .hint(format!("{dialect} has no past operators; Spoor's own syntax and `ltlf2dfa` do")),
        false => error,
    }
}

fn quoted(text: &str) -> Option<(Token, usize)> {
    let found = QUOTED.captures(text)?;
    let name = ESCAPE.replace_all(&found[1], "$1");
    Some((Token::Atom(Node::Proposition(name.into())), found[0].len()))
}

fn window(text: &str) -> Option<(Token, usize)> {
    let found = WINDOW.captures(text)?;
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse::<i64>().ok());
    let (low, is_range) = (number(2)?, found.get(3).is_some());
    let high = if is_range { number(4) } else { Some(low) };
    if is_range && &found[1] == "X" || high.is_some_and(|high| high < low) {
        return None;
    }
    let strong = found.get(5).is_some();
    let always = if is_range { &found[1] == "G" } else { !strong };
    let bound = Bound { measure: Measure::Steps, low, high };
    Some((Token::Prefix(Prefix::Window { always, bound, strong }), found[0].len()))
}

fn unknown(dialect: Dialect, direction: Direction, text: &str) -> Error {
    if direction == Direction::Past && token(dialect, Direction::Future, text).is_ok() {
        return Error::new(format!("{dialect} cannot mix past and future operators"))
            .hint("leave out the dialect: Spoor's own syntax can");
    }
    let first = text.chars().next().unwrap_or_default();
    let error = Error::new(format!("unexpected `{first}` in a formula for {dialect}"));
    match (dialect, first) {
        (Dialect::Spot, '"') => error.hint("the string is not closed"),
        (Dialect::Spot, '[') => error.hint("bounds look like `X[2]`, `F[1:3]` and `G[1:3!]`"),
        (Dialect::Spot, _) => error,
        (_, '[') => error.hint("`X[!]` and bounds are Spot's: is the dialect `spot`?"),
        (_, '"' | 'A'..='Z') => {
            error.hint("its names are lower-case letters, digits and `_`, without quotes")
        }
        _ => error,
    }
}
