//! Describes conditions on values, and the terms that they compare, in English.

use super::phrases::{Parts, QUOTED};
use crate::Unary::Not;
use crate::{Arithmetic, Bound, Fold, Literal, Node, NodeId, Predicate, Relation, Term, spelling};

/// Terms deeper than this are left as symbols.
const DEPTH: usize = 2;

/// A condition in two halves, which "is", "is not", "is always" or "is never" can join.
pub(super) struct Condition {
    subject: String,
    state: String,
}

impl Condition {
    pub(super) fn with(&self, verb: &str) -> String {
        format!("{} {verb} {}", self.subject, self.state)
    }
}

impl Parts<'_> {
    /// Splits a comparison or another predicate into its halves: `amount` and `at most 900`.
    pub(super) fn condition(&self, id: NodeId) -> Option<Condition> {
        let (subject, state) = match self.formula[id] {
            Node::Comparison(ref test) => {
                let name = spelling::name(&test.attribute).into_owned();
                (name, format!("{}{}", relation(test.relation), test.literal))
            }
            Node::Predicate(Predicate::Has(a)) => (self.term(a, 0), "present".into()),
            Node::Predicate(Predicate::Matches(a, pattern)) => {
                (self.term(a, 0), format!("a match for {}", self.term(pattern, 0)))
            }
            Node::Predicate(Predicate::Compare(how, a, b)) => {
                let is_instant =
                    |id| matches!(self.formula[id], Node::Term(Term::Time | Term::Date(_)));
                let how = match how {
                    Relation::Less if is_instant(a) || is_instant(b) => "before ",
                    Relation::Greater if is_instant(a) || is_instant(b) => "after ",
                    Relation::Equal if self.literal(b).is_none() => "the same as ",
                    _ => relation(how),
                };
                let (left, right) = (self.term(a, 0), self.term(b, 0));
                // If both sides end in "so far", say it only once.
                let shorter = right.strip_suffix(" so far").filter(|_| left.ends_with(" so far"));
                let state = format!("{how}{}", shorter.unwrap_or(&right));
                (left, state)
            }
            _ => return None,
        };
        Some(Condition { subject, state })
    }

    /// Whether `id` is a condition on values, or the negation of such a condition.
    pub(super) fn is_condition(&self, id: NodeId) -> bool {
        let id = self.under(&[Not], id).unwrap_or(id);
        matches!(self.formula[id], Node::Comparison(_) | Node::Predicate(_))
    }

    /// Whether `id` uses a computed term, such as a count, and not just attributes and constants.
    /// Such a condition needs its own clause, whereas a plain condition can follow "with".
    pub(super) fn computes(&self, id: NodeId) -> bool {
        let is_computed = |node: &Node| match node {
            Node::Term(term) => !matches!(term, Term::Attribute { .. } | Term::Literal(_)),
            _ => false,
        };
        self.formula.subformula(id).nodes().iter().any(is_computed)
    }

    /// The parts of a comparison of a term with a constant.
    pub(super) fn threshold(&self, id: NodeId) -> Option<(&Term, Relation, &Literal)> {
        let Node::Predicate(Predicate::Compare(how, a, b)) = self.formula[id] else { return None };
        let Node::Term(term) = &self.formula[a] else { return None };
        Some((term, how, self.literal(b)?))
    }

    /// Describes a limit on elapsed time: `at least 13s after the last error`.
    pub(super) fn timing(&self, id: NodeId) -> Option<String> {
        let (term, how, length @ Literal::Seconds(_)) = self.threshold(id)? else { return None };
        let origin = self.origin(term).filter(|_| !how.is_equality())?;
        Some(format!("{}{length} after {origin}", relation(how)))
    }

    /// The point from which a term measures time, such as `the start`.
    fn origin(&self, term: &Term) -> Option<String> {
        match *term {
            Term::Since(at) => Some(format!("the last {}", self.kind(at))),
            Term::Elapsed => Some("the start".into()),
            _ => None,
        }
    }

    fn literal(&self, id: NodeId) -> Option<&Literal> {
        if let Node::Term(Term::Literal(literal)) = &self.formula[id] {
            Some(literal)
        } else {
            None
        }
    }

    fn term(&self, id: NodeId, depth: usize) -> String {
        let symbols = || self.formula.brief(id, QUOTED);
        let (Node::Term(term), ..=DEPTH) = (&self.formula[id], depth) else { return symbols() };
        if let Some(origin) = self.origin(term) {
            return format!("the time since {origin}");
        }
        let inner = |id| self.term(id, depth + 1);
        let is_any = |at| self.formula[at] == Node::True;
        let period = |within: Option<Bound>| match within {
            Some(_) => self.window(id),
            None => "so far".into(),
        };
        match *term {
            Term::Previous { value, at } if is_any(at) => format!("the previous {}", inner(value)),
            Term::Previous { value, at } => {
                format!("the {} of the previous {}", inner(value), self.kind(at))
            }
            Term::Count { at, within } if is_any(at) => {
                format!("the number of steps {}", period(within))
            }
            Term::Count { at, within } => {
                format!("the count of {} {}", self.kind(at), period(within))
            }
            Term::Fold { fold, value, at, within } => {
                let which = match fold {
                    Fold::Sum => "total",
                    Fold::Min => "lowest",
                    Fold::Max => "highest",
                    Fold::Mean => "mean",
                };
                let of = if is_any(at) { String::new() } else { format!(" of {}", self.kind(at)) };
                format!("the {which} {}{of} {}", inner(value), period(within))
            }
            Term::Arithmetic(Arithmetic::Subtract, a, b) if self.is_previous(b, a) => {
                format!("the rise in {}", inner(a))
            }
            Term::Arithmetic(Arithmetic::Subtract, a, b) if self.is_previous(a, b) => {
                format!("the fall in {}", inner(b))
            }
            Term::Arithmetic(..) if depth > 0 => format!("({})", symbols()),
            Term::Time if depth == 0 => "the time".into(),
            Term::Date(text) => inner(text),
            _ => symbols(),
        }
    }

    /// Whether `id` is `previous(of)`.
    fn is_previous(&self, id: NodeId, of: NodeId) -> bool {
        matches!(self.formula[id], Node::Term(Term::Previous { value, at })
            if value == of && self.formula[at] == Node::True)
    }
}

/// The words that go before the right side of a comparison.
pub(super) fn relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "less than ",
        Relation::AtMost => "at most ",
        Relation::Equal => "",
        Relation::Unequal => "different from ",
        Relation::AtLeast => "at least ",
        Relation::Greater => "more than ",
    }
}
