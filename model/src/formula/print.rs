//! Formulae in Spoor's syntax, with no needless brackets.

use std::fmt;
use std::sync::Arc;

use super::bound::Bound;
use super::node::Node;
use super::operator::{Binary, Unary};
use super::scope::fresh_name;
use super::term::{Predicate, Term};
use super::{Formula, NodeId};
use crate::{limits, spelling};

/// Comparisons need no brackets after `F` or `!`, but are easily misread without them.
const COMPARISON: u8 = 6;
const SUM: u8 = 7;
const PRODUCT: u8 = 8;
/// The precedence level of prefix operators and atoms.
const TIGHTEST: u8 = 9;

/// Words that are valid names, but could be misread as operators in a formula that uses past
/// operators or `as`.
const SOFT_WORDS: [&str; 6] = ["Y", "O", "H", "S", "as", "by"];

enum Piece {
    Text(String),
    /// A subformula, which gets brackets if its precedence is below the given level.
    Operand(NodeId, u8),
    /// Until the matching [`Self::Forget`], the first step name is printed as the second.
    Name(Arc<str>, Arc<str>),
    Forget,
}

struct Printer<'a> {
    formula: &'a Formula,
    is_taken: &'a dyn Fn(&str) -> bool,
    has_soft_operators: bool,
    /// The step names in scope, innermost last, each with a printed name that shadows no other.
    steps: Vec<(Arc<str>, Arc<str>)>,
}

impl Formula {
    /// The subformula `id`, cut short with `…` after about `width` bytes.
    pub fn brief(&self, id: NodeId, width: usize) -> String {
        self.print(id, width, &|_| false)
    }

    /// The formula's text, also quoting every name for which `is_taken` is true, such as a spec's
    /// declarations.
    pub fn to_string_avoiding(&self, is_taken: impl Fn(&str) -> bool) -> String {
        self.print(self.root(), limits::PRINTED_BYTES, &is_taken)
    }

    fn print(&self, root: NodeId, width: usize, is_taken: &dyn Fn(&str) -> bool) -> String {
        let is_soft = |node: &Node| match node {
            Node::Named(..) => true,
            Node::Term(_) => false,
            _ => node.looks_back(),
        };
        let has_soft_operators = self.nodes().iter().any(is_soft);
        let mut printer =
            Printer { formula: self, is_taken, has_soft_operators, steps: Vec::new() };
        let (mut out, mut pending) = (String::new(), vec![Piece::Operand(root, 0)]);
        while let Some(piece) = pending.pop() {
            if out.len() > width && !matches!(piece, Piece::Forget) {
                return format!("{} …", out.trim_end());
            }
            match piece {
                Piece::Text(text) => out.push_str(&text),
                Piece::Operand(id, least) if printer.level(id) < least => {
                    pending.extend([text(")"), Piece::Operand(id, 0), text("(")]);
                }
                Piece::Operand(id, _) => pending.extend(printer.pieces(id).into_iter().rev()),
                Piece::Name(name, printed) => printer.steps.push((name, printed)),
                Piece::Forget => _ = printer.steps.pop(),
            }
        }
        out
    }
}

impl Printer<'_> {
    fn pieces(&self, id: NodeId) -> Vec<Piece> {
        let node = &self.formula[id];
        let bound = node.bound().map_or_else(String::new, |bound| bound.to_string());
        match *node {
            Node::True => vec![text("true")],
            Node::False => vec![text("false")],
            Node::Last => vec![text("last")],
            Node::Proposition(ref name) => vec![text(self.name(name))],
            Node::Comparison(ref test) => {
                let (name, relation) = (self.name(&test.attribute), test.relation.symbol());
                vec![text(format!("{name} {relation} {}", test.literal))]
            }
            Node::Predicate(predicate) => self.predicate(predicate),
            Node::Unary(op, a) | Node::UnaryWithin(op, _, a) => {
                let gap = if op == Unary::Not || self.level(a) < TIGHTEST { "" } else { " " };
                vec![text(format!("{}{bound}{gap}", op.symbol())), Piece::Operand(a, TIGHTEST)]
            }
            Node::Binary(op, a, b) | Node::BinaryWithin(op, _, a, b) => vec![
                Piece::Operand(a, op.level() + u8::from(!op.is_associative())),
                text(format!(" {}{bound} ", op.symbol())),
                Piece::Operand(b, op.level()),
            ],
            Node::Named(ref name, op, a, b) => {
                let printed = fresh_name(name, |it| self.steps.iter().any(|step| *step.1 == *it));
                vec![
                    Piece::Operand(a, Binary::And.level()),
                    text(format!(" as {printed} {} ", op.symbol())),
                    Piece::Name(name.clone(), printed),
                    Piece::Operand(b, op.level()),
                    Piece::Forget,
                ]
            }
            Node::Term(ref term) => self.term(term),
        }
    }

    fn predicate(&self, predicate: Predicate) -> Vec<Piece> {
        match predicate {
            Predicate::Compare(relation, a, b) => {
                // A quoted name alone on the right side would parse as a text literal.
                let right = match &self.formula[b] {
                    Node::Term(Term::Attribute { step: None, name })
                        if self.name(name) != **name =>
                    {
                        text(format!("this.{}", spelling::name(name)))
                    }
                    _ => Piece::Operand(b, SUM),
                };
                vec![Piece::Operand(a, SUM), text(format!(" {} ", relation.symbol())), right]
            }
            Predicate::Has(a) => self.call("has", a, None, None),
            Predicate::Matches(a, pattern) => {
                let [a, pattern] = [a, pattern].map(|id| Piece::Operand(id, 0));
                vec![text("matches("), a, text(", "), pattern, text(")")]
            }
        }
    }

    fn term(&self, term: &Term) -> Vec<Piece> {
        let word = match *term {
            Term::Literal(ref literal) => literal.to_string(),
            Term::Attribute { step: None, ref name } => self.name(name),
            Term::Attribute { step: Some(ref step), ref name } => {
                let step = self.steps.iter().rfind(|it| it.0 == *step).map_or(step, |it| &it.1);
                format!("{step}.{}", spelling::name(name))
            }
            Term::Arithmetic(op, a, b) => {
                let level = if op.is_tight() { PRODUCT } else { SUM };
                let symbol = text(format!(" {} ", op.symbol()));
                return vec![Piece::Operand(a, level), symbol, Piece::Operand(b, level + 1)];
            }
            Term::Previous { value, at } => return self.call("previous", value, Some(at), None),
            Term::Count { at, within } => return self.call("count", at, None, within),
            Term::Fold { fold, value, at, within } => {
                return self.call(fold.name(), value, Some(at), within);
            }
            Term::Since(at) => return self.call("since", at, None, None),
            Term::Date(date) => return self.call("date", date, None, None),
            Term::Calendar(part, a) => return self.call(part.name(), a, None, None),
            Term::Elapsed => "elapsed()".into(),
            Term::Time => "time()".into(),
            Term::Activity => "activity()".into(),
            Term::Case => "case()".into(),
        };
        vec![text(word)]
    }

    fn call(&self, name: &str, a: NodeId, at: Option<NodeId>, within: Option<Bound>) -> Vec<Piece> {
        let mut pieces = vec![text(format!("{name}(")), Piece::Operand(a, 0)];
        if let Some(at) = at.filter(|&at| self.formula[at] != Node::True) {
            pieces.extend([text(", at: "), Piece::Operand(at, 0)]);
        }
        let within = within.and_then(|bound| Some(bound.spell(bound.high?)));
        pieces.push(text(within.map_or(")".into(), |within| format!(", within: {within})"))));
        pieces
    }

    fn name(&self, name: &str) -> String {
        if (self.is_taken)(name) || self.has_soft_operators && SOFT_WORDS.contains(&name) {
            spelling::quoted(name)
        } else {
            spelling::name(name).into_owned()
        }
    }

    fn level(&self, id: NodeId) -> u8 {
        match self.formula[id] {
            Node::Binary(op, ..) | Node::BinaryWithin(op, ..) | Node::Named(_, op, ..) => {
                op.level()
            }
            Node::Comparison(_) | Node::Predicate(Predicate::Compare(..)) => COMPARISON,
            Node::Term(Term::Arithmetic(op, ..)) if op.is_tight() => PRODUCT,
            Node::Term(Term::Arithmetic(..)) => SUM,
            _ => TIGHTEST,
        }
    }
}

fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.to_string_avoiding(|_| false))
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}`", self.brief(self.root(), 1000))
    }
}
