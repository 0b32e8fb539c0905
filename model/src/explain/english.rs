//! A formula in plain English.

use super::phrases::{LINE, Parts, clip};
use crate::Binary::{And, Iff, Implies, Or, Release, Since, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
use crate::{Formula, Node, NodeId, spelling};

/// Operators deeper than this are left as symbols: words would be no easier to follow.
const DEPTH: usize = 5;
/// The parts of a conjunction or a disjunction that are read out.
const LISTED: usize = 4;

/// What `formula` asks of a trace: "every req is eventually followed by grant".
pub fn english(formula: &Formula) -> String {
    clip(Parts::new(formula).read(formula.root(), Position { depth: 0, at_start: true }), LINE)
}

#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    /// Whether the subformula is read at the trace's first step only.
    at_start: bool,
}

impl Parts<'_> {
    /// The reading of a subformula at some step.
    pub(crate) fn sentence(&self, id: NodeId) -> String {
        self.read(id, Position { depth: 0, at_start: false })
    }

    fn read(&self, id: NodeId, position: Position) -> String {
        let here = Position { depth: position.depth + 1, ..position };
        let later = Position { at_start: false, ..here };
        if position.depth > DEPTH {
            return format!("{} holds", self.noun(id));
        }
        if self.is_local(id) {
            return self.read_local(id, position);
        }
        if let Some(sentence) = self.idiom(id) {
            return sentence;
        }
        let part = |id| self.read_nested(id, here);
        let clause = |id| self.read_nested(id, later);
        match self.formula[id] {
            Node::Unary(Not, a) => format!("it is not so that {}", part(a)),
            Node::Unary(Next, a) => format!("at the next step {}", clause(a)),
            Node::Unary(WeakNext, a) => format!("at the next step, if any, {}", clause(a)),
            Node::Unary(Eventually, a) => format!("at some step {}", self.read(a, later)),
            Node::Unary(op @ (Always | Historically), body) => {
                let so_far = if op == Always { "" } else { " so far" };
                let Some((a, b)) = self.implication(body) else {
                    return format!("at every step{so_far} {}", self.read(body, later));
                };
                let owed = self.read(b, later);
                format!("whenever{so_far} {}, {owed}", self.named(body, clause(a), &owed))
            }
            Node::Unary(Yesterday, a) => format!("at the step before {}", clause(a)),
            Node::Unary(Once, a) => format!("at some step so far {}", self.read(a, later)),
            Node::UnaryWithin(op, _, a) => {
                let which = if op.forward() == Always { "every" } else { "some" };
                format!("at {which} step {} {}", self.window(id), clause(a))
            }
            Node::BinaryWithin(op, _, a, b) => {
                let until = if op == Since { "ever since" } else { "until" };
                format!("{} {until}, {}, {}", clause(a), self.window(id), clause(b))
            }
            Node::Named(_, op, a, b) => {
                let b = part(b);
                let a = self.named(id, part(a), &b);
                if op == Implies { format!("if {a}, then {b}") } else { format!("{a}, and {b}") }
            }
            Node::Binary(Since, a, b) => format!("{} ever since {}", clause(a), clause(b)),
            Node::Binary(op @ (And | Or), ..) => {
                let parts = self.formula.chain(op, id);
                let mut read: Vec<_> = parts.iter().take(LISTED).map(|&id| part(id)).collect();
                if parts.len() > LISTED {
                    read.push(spelling::counted(parts.len() - LISTED, "more condition"));
                }
                clip(read.join(if op == And { ", and " } else { ", or " }), LINE)
            }
            Node::Binary(Implies, a, b) => format!("if {}, then {}", part(a), part(b)),
            Node::Binary(Iff, a, b) => format!("{} if and only if {}", part(a), part(b)),
            Node::Binary(Until, a, b) => format!("{} until finally {}", clause(a), clause(b)),
            Node::Binary(WeakUntil, a, b) => {
                format!("{} until {}, or to the end", clause(a), clause(b))
            }
            Node::Binary(Release, a, b) => {
                format!(
                    "{} up to and including a step where {}, or to the end",
                    clause(b),
                    clause(a)
                )
            }
            Node::True
            | Node::False
            | Node::Last
            | Node::Proposition(_)
            | Node::Comparison(_)
            | Node::Predicate(_)
            | Node::Term(_) => self.read_local(id, position),
        }
    }

    /// In brackets if it has clauses of its own, so that the sentence can be read in only one way.
    fn read_nested(&self, id: NodeId, position: Position) -> String {
        let text = self.read(id, position);
        let is_compound = text.contains(", ") || text.contains(" if and only if ");
        if is_compound { format!("({text})") } else { text }
    }

    fn read_local(&self, id: NodeId, position: Position) -> String {
        let place = if position.at_start { " at the first step" } else { "" };
        match self.formula[id] {
            Node::True => "anything goes".into(),
            Node::False => "the impossible holds".into(),
            Node::Last if position.at_start => "the trace has just one step".into(),
            Node::Last => "the trace ends".into(),
            Node::Proposition(_) if position.at_start => {
                format!("the trace starts with {}", self.noun(id))
            }
            Node::Unary(Not, a) if self.formula[a] == Node::Last => "another step follows".into(),
            Node::Unary(Not, a) => format!("{} does not {}{place}", self.noun(a), self.verb(a)),
            _ => format!("{} {}s{place}", self.noun(id), self.verb(id)),
        }
    }
}
