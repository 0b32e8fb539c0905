//! An operator-precedence parser. Its stack is explicit, so no input can overflow the call stack.

use spoor_model::{Arena, Binary, Bound, Direction, Formula, Node, NodeId, Unary, limits};

use super::lexer::{Infix, Prefix, Token, direction, token, with_past_hint};
use super::past::first_step;
use super::tool::Dialect;
use crate::error::Error;

/// An operator or bracket that waits for the operand being parsed.
#[derive(Clone, Copy)]
enum Pending {
    Prefix(Prefix),
    Infix(Infix, NodeId),
    Bracket,
    /// The three states of a Scarlet call: after `U`, after `U(` and after `U(p,`.
    Call(Infix),
    FirstArgument(Infix),
    SecondArgument(Infix, NodeId),
}

struct Parser {
    dialect: Dialect,
    arena: Arena,
    pending: Vec<Pending>,
    /// The operand that was just parsed, or `None` if an operand is expected next.
    operand: Option<NodeId>,
    depth: usize,
}

pub(super) fn parse(dialect: Dialect, text: &str) -> Result<Formula, Error> {
    let mut parser =
        Parser { dialect, arena: Arena::new(), pending: Vec::new(), operand: None, depth: 0 };
    let (text, direction) = (text.trim_end(), direction(dialect, text));
    let locate = |error: Error, rest: &str| {
        let before = &text[..text.len() - rest.len()];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        let message = format!("{}, at column {column}", error.message);
        Error { message, ..error }.at(before.split('\n').count() as u32)
    };
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let length = token(dialect, direction, rest)
            .and_then(|(token, length)| parser.accept(token, &rest[..length]).map(|()| length))
            .map_err(|error| locate(with_past_hint(error, dialect, text), rest))?;
        rest = rest[length..].trim_start();
    }
    let operand = parser.operand.ok_or_else(|| Error::new("expected a formula"));
    let mut root = parser.reduce(operand.map_err(|error| locate(error, ""))?, 0);
    if !parser.pending.is_empty() {
        return Err(locate(Error::new("expected `)`"), ""));
    }
    // LTLf2DFA evaluates a formula about the past at the last step.
    if direction == Direction::Past {
        let last = parser.arena.add(Node::Last);
        let at_last = parser.arena.binary(Binary::And, last, root);
        root = parser.arena.unary(Unary::Eventually, at_last);
    }
    Ok(parser.arena.extract(root))
}

impl Parser {
    fn accept(&mut self, token: Token, text: &str) -> Result<(), Error> {
        let fits = match self.operand.take() {
            None => self.start_operand(token),
            Some(operand) => self.follow_operand(operand, token),
        };
        if self.depth > limits::NESTING {
            let limit = limits::NESTING;
            return Err(Error::new(format!("brackets nest deeper than the limit of {limit}")));
        }
        if self.arena.nodes().len() + self.pending.len() > limits::FORMULA_NODES {
            let limit = limits::FORMULA_NODES;
            return Err(Error::new(format!(
                "the formula has more parts than the limit of {limit}"
            )));
        }
        fits.map_err(|wanted| {
            let found: String = text.chars().take(40).collect();
            Error::new(format!("expected {wanted}, found `{found}`"))
        })
    }

    fn start_operand(&mut self, token: Token) -> Result<(), &'static str> {
        match (self.pending.last().copied(), token) {
            (Some(Pending::Call(op)), Token::Open) => {
                self.pending.pop();
                self.open(Pending::FirstArgument(op));
            }
            (Some(Pending::Call(_)), _) => return Err("`(`"),
            (_, Token::Atom(node)) => self.operand = Some(self.arena.add(node)),
            (_, Token::Start) => self.operand = Some(first_step(&mut self.arena)),
            (_, Token::Prefix(op)) => self.pending.push(Pending::Prefix(op)),
            (_, Token::Open) => self.open(Pending::Bracket),
            (_, Token::Infix(op)) if self.dialect == Dialect::Scarlet => {
                self.pending.push(Pending::Call(op));
            }
            _ => return Err("a formula"),
        }
        Ok(())
    }

    fn open(&mut self, bracket: Pending) {
        self.depth += 1;
        self.pending.push(bracket);
    }

    fn follow_operand(&mut self, operand: NodeId, token: Token) -> Result<(), &'static str> {
        if let Token::Infix(op) = token {
            let (level, groups_left) = precedence(self.dialect, op);
            let left = self.reduce(operand, level + u8::from(!groups_left));
            self.pending.push(Pending::Infix(op, left));
            return Ok(());
        }
        let inner = self.reduce(operand, 0);
        match (self.pending.pop(), token) {
            (Some(Pending::Bracket), Token::Close) => self.operand = Some(inner),
            (Some(Pending::SecondArgument(op, left)), Token::Close) => {
                self.operand = Some(self.infix(op, left, inner));
            }
            (Some(Pending::FirstArgument(op)), Token::Comma) => {
                self.open(Pending::SecondArgument(op, inner));
            }
            (Some(Pending::FirstArgument(_)), _) => return Err("`,`"),
            (Some(_), _) => return Err("an operator or `)`"),
            (None, _) => return Err("an operator"),
        }
        self.depth -= 1;
        Ok(())
    }

    /// Applies the pending operators of precedence `level` or higher to `operand`.
    fn reduce(&mut self, mut operand: NodeId, level: u8) -> NodeId {
        const IFF: Infix = Infix::Plain(Binary::Iff);
        // LTLf2DFA reads `a <-> b <-> c` as "all are equal", so each `<->` needs the next operand
        // too.
        let mut later_link = None;
        while let Some(&waiting) = self.pending.last() {
            operand = match waiting {
                Pending::Prefix(op) => self.prefix(op, operand),
                Pending::Infix(op, _) if precedence(self.dialect, op).0 < level => break,
                Pending::Infix(IFF, left) if self.dialect == Dialect::Ltlf2dfa => {
                    match later_link.replace(left) {
                        Some(right) => {
                            let link = self.infix(IFF, left, right);
                            self.arena.binary(Binary::And, link, operand)
                        }
                        None => self.infix(IFF, left, operand),
                    }
                }
                Pending::Infix(op, left) => self.infix(op, left, operand),
                _ => break,
            };
            self.pending.pop();
        }
        operand
    }

    fn prefix(&mut self, op: Prefix, operand: NodeId) -> NodeId {
        let (always, bound, strong) = match op {
            Prefix::Plain(op) => return self.arena.unary(op, operand),
            Prefix::WeakYesterday => {
                let lapse = self.arena.unary(Unary::Not, operand);
                let broken = self.arena.unary(Unary::Yesterday, lapse);
                return self.arena.unary(Unary::Not, broken);
            }
            Prefix::Window { always, bound, strong } => (always, bound, strong),
        };
        let op = if always { Unary::Always } else { Unary::Eventually };
        let plain = self.arena.add(Node::UnaryWithin(op, bound, operand));
        if always != strong {
            return plain;
        }
        // The trace may end inside the window of Spoor's `G`, but not of its `F`. These two Spot
        // operators are the other way round.
        let far = bound.high.unwrap_or(bound.low);
        let far = Bound { low: far, high: Some(far), ..bound };
        let (truth, within, op) = match always {
            true => (Node::True, Unary::Eventually, Binary::And),
            false => (Node::False, Unary::Always, Binary::Or),
        };
        let truth = self.arena.add(truth);
        let length = self.arena.add(Node::UnaryWithin(within, far, truth));
        self.arena.binary(op, plain, length)
    }

    fn infix(&mut self, op: Infix, left: NodeId, right: NodeId) -> NodeId {
        match op {
            Infix::Plain(op) => self.arena.binary(op, left, right),
            Infix::Xor => {
                let same = self.arena.binary(Binary::Iff, left, right);
                self.arena.unary(Unary::Not, same)
            }
            Infix::StrongRelease => {
                let both = self.arena.binary(Binary::And, left, right);
                self.arena.binary(Binary::Until, right, both)
            }
            Infix::PastRelease => {
                let [left, right] = [left, right].map(|it| self.arena.unary(Unary::Not, it));
                let broken = self.arena.binary(Binary::Since, left, right);
                self.arena.unary(Unary::Not, broken)
            }
        }
    }
}

/// How tightly an operator binds, and whether a chain of it groups to the left.
fn precedence(dialect: Dialect, op: Infix) -> (u8, bool) {
    let is_ltlf2dfa = dialect == Dialect::Ltlf2dfa;
    match op {
        Infix::Plain(Binary::Iff) if is_ltlf2dfa => (0, false),
        Infix::Plain(Binary::Iff | Binary::Implies) => (1, is_ltlf2dfa),
        Infix::Plain(Binary::Or) => (2, true),
        Infix::Xor => (3, true),
        Infix::Plain(Binary::And) => (4, true),
        Infix::Plain(Binary::Release) if is_ltlf2dfa => (6, false),
        Infix::PastRelease => (6, false),
        Infix::Plain(Binary::Until | Binary::Release | Binary::WeakUntil | Binary::Since)
        | Infix::StrongRelease => (5, false),
    }
}
