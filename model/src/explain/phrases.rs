//! Pattern matching and short phrases, shared by formula descriptions and verdict explanations.

use std::sync::Arc;

use crate::number::Exact;
use crate::{
    Binary, Bound, Formula, Measure, Nanos, Node, NodeId, Predicate, Relation, Term, Unary,
    spelling,
};

/// The most bytes in a whole text. `NOUN` is the limit for the name of one subformula.
pub(crate) const LINE: usize = 400;
const NOUN: usize = 80;
/// The most bytes of data that are quoted in one place.
pub(crate) const QUOTED: usize = 60;
/// The most values that are shown for a named step.
const NAMED_VALUES: usize = 4;
/// The most terms of one predicate whose values are shown.
const TESTED: usize = 4;

/// A formula, with ways to recognise and name its parts.
pub(crate) struct Parts<'a> {
    pub(crate) formula: &'a Formula,
    /// For each node, whether it is *local*: it has no temporal operator outside its terms.
    local: Vec<bool>,
    /// Whether the formula uses just one step name, so that "that id" is unambiguous.
    has_one_name: bool,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(formula: &'a Formula) -> Self {
        let mut local: Vec<bool> = Vec::with_capacity(formula.nodes().len());
        for node in formula.nodes() {
            let is_plain = !node.is_temporal() && node.operands().all(|id| local[id as usize]);
            local.push(is_plain || matches!(node, Node::Predicate(_)));
        }
        let mut names = formula.nodes().iter().filter_map(|node| match node {
            Node::Named(name, ..) => Some(name),
            _ => None,
        });
        let has_one_name = names.next().is_some_and(|first| names.all(|name| name == first));
        Self { formula, local, has_one_name }
    }

    pub(crate) fn is_local(&self, id: NodeId) -> bool {
        self.local[id as usize]
    }

    pub(super) fn is_name(&self, id: NodeId) -> bool {
        matches!(self.formula[id], Node::Proposition(_))
    }

    /// Whether `id` is a proposition or a disjunction of propositions.
    pub(crate) fn is_event(&self, id: NodeId) -> bool {
        self.is_local(id) && self.formula.chain(Binary::Or, id).iter().all(|&id| self.is_name(id))
    }

    /// If `id` starts with these `operators`, outermost first, returns the operand below them.
    pub(crate) fn under(&self, operators: &[Unary], id: NodeId) -> Option<NodeId> {
        operators.iter().try_fold(id, |id, &wanted| match self.formula[id] {
            Node::Unary(op, operand) if op == wanted => Some(operand),
            _ => None,
        })
    }

    /// Like [`Self::under`], but only if the operand is local.
    pub(crate) fn event_under(&self, operators: &[Unary], id: NodeId) -> Option<NodeId> {
        self.under(operators, id).filter(|&operand| self.is_local(operand))
    }

    pub(crate) fn sides(&self, wanted: Binary, id: NodeId) -> Option<(NodeId, NodeId)> {
        match self.formula[id] {
            Node::Binary(op, left, right) if op == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// The two sides of a conjunction that has a local side, with that side first.
    pub(super) fn split(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        let (a, b) = self.sides(Binary::And, id)?;
        [(a, b), (b, a)].into_iter().find(|&(first, _)| self.is_local(first))
    }

    /// The condition and the consequence of `a -> b`, `a as s -> b` or `!a | b`.
    pub(crate) fn implication(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        if let Node::Named(_, Binary::Implies, a, b) = self.formula[id] {
            return Some((a, b));
        }
        self.sides(Binary::Implies, id).or_else(|| {
            let (left, right) = self.sides(Binary::Or, id)?;
            let denied = |side, other| Some((self.event_under(&[Unary::Not], side)?, other));
            denied(left, right).or_else(|| denied(right, left))
        })
    }

    /// A subformula as the subject or the object of a sentence: `req`, `req or retry`, `(a U b)`.
    pub(crate) fn noun(&self, id: NodeId) -> String {
        let text = |id| self.formula.brief(id, NOUN);
        let is_name = |id| self.is_name(id);
        let denied = |id| self.under(&[Unary::Not], id).filter(|&operand| is_name(operand));
        let noun = match self.formula[id] {
            Node::Last => "the last step".into(),
            Node::Binary(Binary::And, ..) if self.is_qualified_event(id) => {
                let parts = self.formula.chain(Binary::And, id);
                let tests: Vec<_> = parts[1..].iter().take(NOUN).map(|&id| self.test(id)).collect();
                let (event, tests) = (self.noun(parts[0]), tests.join(" and "));
                match is_name(parts[0]) {
                    true => format!("{event} with {tests}"),
                    false => format!("({event}) with {tests}"),
                }
            }
            Node::Binary(Binary::And, a, b) if is_name(a) && denied(b).is_some() => {
                format!("{} without {}", text(a), text(denied(b).unwrap_or(b)))
            }
            Node::Binary(Binary::And, a, b) if is_name(a) && self.formula[b] == Node::Last => {
                format!("a final {}", text(a))
            }
            Node::Binary(Binary::Or, ..) if self.is_event(id) => {
                let events = self.formula.chain(Binary::Or, id).into_iter().take(NOUN);
                events.map(text).collect::<Vec<_>>().join(" or ")
            }
            Node::Binary(..) | Node::BinaryWithin(..) | Node::Named(..) => {
                format!("({})", text(id))
            }
            _ if self.is_local(id) => text(id),
            _ => format!("({})", text(id)),
        };
        clip(noun, NOUN + 20)
    }

    /// A noun for the steps where a subformula holds, to follow "every" or "no": `req`,
    /// `step with crp > 200`.
    pub(super) fn kind(&self, id: NodeId) -> String {
        match self.formula[id] {
            Node::True => "step".into(),
            Node::Last => "last step".into(),
            Node::Unary(Unary::Not, a) => format!("step without {}", self.noun(a)),
            _ if self.verb(id) == "occur" => self.noun(id),
            _ => format!("step with {}", self.noun(id)),
        }
    }

    /// A noun for one step where a subformula holds, to follow "by": `req`,
    /// `a step with crp > 200`.
    pub(super) fn object(&self, id: NodeId) -> String {
        match self.verb(id) == "occur" || self.formula[id] == Node::Last {
            true => self.noun(id),
            false => format!("a {}", self.kind(id)),
        }
    }

    /// Whether `id` is an event combined with conditions on the values of its step.
    pub(crate) fn is_qualified_event(&self, id: NodeId) -> bool {
        let is_test =
            |&id: &NodeId| matches!(self.formula[id], Node::Comparison(_) | Node::Predicate(_));
        match self.formula.chain(Binary::And, id)[..] {
            [event, ref tests @ ..] if !tests.is_empty() => {
                self.is_event(event) && tests.iter().all(is_test)
            }
            _ => false,
        }
    }

    /// A condition on values, to follow "with": `that fd` for `fd == o.fd`.
    fn test(&self, id: NodeId) -> String {
        if let Node::Predicate(Predicate::Compare(relation, a, b)) = self.formula[id]
            && let Node::Term(Term::Attribute { step, name }) = &self.formula[a]
            && let Node::Term(Term::Attribute { step: other, name: same }) = &self.formula[b]
            && self.has_one_name
            && relation.is_equality()
            && name == same
            && step.is_some() != other.is_some()
        {
            let which = if relation == Relation::Equal { "that" } else { "another" };
            return format!("{which} {}", spelling::name(name));
        }
        self.formula.brief(id, NOUN)
    }

    /// The verb for a subformula being true at a step: "occur" for an event, and "hold" otherwise.
    pub(crate) fn verb(&self, id: NodeId) -> &'static str {
        let qualified = self.sides(Binary::And, id).filter(|_| self.is_local(id));
        let is_event = self.is_event(qualified.map_or(id, |(event, _)| event));
        if is_event || self.is_qualified_event(id) { "occur" } else { "hold" }
    }

    /// Appends `(as name)` to `subject` if `id` names its step and the `rest` of the sentence uses
    /// that name.
    pub(crate) fn named(&self, id: NodeId, subject: String, rest: &str) -> String {
        match &self.formula[id] {
            Node::Named(name, ..) if rest.contains(&format!("{name}.")) => {
                format!("{subject} (as {name})")
            }
            _ => subject,
        }
    }

    /// The first few attributes that the formula reads through a step name that `is_called`
    /// accepts, each with its `value`: `fd 52`.
    pub(crate) fn named_values(
        &self,
        is_called: impl Fn(&Arc<str>) -> bool,
        value: impl Fn(&str) -> Option<String>,
    ) -> Vec<String> {
        let values = self.formula.nodes().iter().filter_map(|node| match node {
            Node::Term(Term::Attribute { step: Some(by), name }) if is_called(by) => {
                let shown = clip(spelling::name(name).into_owned(), QUOTED);
                Some(value(name).map_or(format!("no {shown}"), |value| format!("{shown} {value}")))
            }
            _ => None,
        });
        values.take(NAMED_VALUES).collect()
    }

    /// The values that the comparison or predicate `id` read: `crp is 240`. `attribute` looks up
    /// the value for a plain comparison. `term` looks up a term's value, given the time limit that
    /// the term is compared with.
    pub(crate) fn values(
        &self,
        id: NodeId,
        attribute: impl FnOnce(&str) -> Option<String>,
        mut term: impl FnMut(NodeId, Option<Nanos>) -> Option<String>,
    ) -> String {
        let formula = self.formula;
        if let Node::Comparison(test) = &formula[id] {
            let name = clip(spelling::name(&test.attribute).into_owned(), QUOTED);
            let value = attribute(&test.attribute);
            return value.map_or(format!("it has no {name}"), |value| format!("{name} is {value}"));
        }
        let clause = |tested: NodeId| {
            let (name, value) =
                (formula.brief(tested, QUOTED), term(tested, time_limit(formula, id, tested)));
            value.map_or(format!("{name} has no value"), |value| format!("{name} is {value}"))
        };
        let clauses: Vec<_> = tested(formula, id).into_iter().map(clause).collect();
        if clauses.is_empty() { "it has only constants".into() } else { clauses.join("; ") }
    }

    pub(crate) fn looks_back(&self, id: NodeId) -> bool {
        self.formula[id].looks_back()
    }

    /// "preceded" if `id` is a past operator, and "followed" otherwise.
    pub(crate) fn followed(&self, id: NodeId) -> &'static str {
        if self.looks_back(id) { "preceded" } else { "followed" }
    }

    /// The bound of the operator `id`: `within 1h`, `after exactly 2 steps`, `3s to 10s before`.
    pub(crate) fn window(&self, id: NodeId) -> String {
        let Some(bound) = self.formula[id].bound() else { return String::new() };
        let span = match (bound.low, bound.high) {
            (0, Some(high)) if self.looks_back(id) => {
                return format!("within the last {}", distance(bound, high));
            }
            (0, Some(high)) => return format!("within {}", distance(bound, high)),
            (low, Some(high)) if low == high => format!("exactly {}", distance(bound, low)),
            (low, Some(high)) if bound.measure == Measure::Steps => {
                format!("{low} to {}", distance(bound, high))
            }
            (low, Some(high)) => format!("{} to {}", distance(bound, low), distance(bound, high)),
            (low, None) => format!("{} or more", distance(bound, low)),
        };
        self.away(id, &span)
    }

    /// Like [`Self::window`], but adds "of the start" to a deadline that is counted from the first
    /// step.
    pub(super) fn window_from(&self, id: NodeId, at_start: bool) -> String {
        let is_deadline =
            self.formula[id].bound().is_some_and(|it| it.low == 0 && it.high.is_some());
        let origin =
            if at_start && is_deadline && !self.looks_back(id) { " of the start" } else { "" };
        self.window(id) + origin
    }

    /// `after 5s`, or `5s earlier` if the operator `id` looks back.
    pub(crate) fn away(&self, id: NodeId, distance: &str) -> String {
        if self.looks_back(id) {
            format!("{distance} earlier")
        } else {
            format!("after {distance}")
        }
    }
}

/// The first few terms that the predicate `id` tests. Constants are left out, and arithmetic is
/// split into its operands.
pub(crate) fn tested(formula: &Formula, id: NodeId) -> Vec<NodeId> {
    let (mut terms, mut pending) = (Vec::new(), vec![id]);
    while let Some(id) = pending.pop().filter(|_| terms.len() < TESTED) {
        match &formula[id] {
            node @ (Node::Predicate(_) | Node::Term(Term::Arithmetic(..))) => {
                pending.extend(node.operands().rev())
            }
            Node::Term(Term::Literal(_) | Term::Date(_)) => {}
            Node::Term(_) if !terms.contains(&id) => terms.push(id),
            _ => {}
        }
    }
    terms
}

/// The constant that the predicate `id` compares `term` with, as a duration.
pub(crate) fn time_limit(formula: &Formula, id: NodeId, term: NodeId) -> Option<Nanos> {
    let Node::Predicate(Predicate::Compare(_, a, b)) = formula[id] else { return None };
    let (_, other) = [(a, b), (b, a)].into_iter().find(|sides| sides.0 == term)?;
    let Node::Term(Term::Literal(literal)) = &formula[other] else { return None };
    Exact::from(literal.number()?).nanos()
}

/// `1h 30m`, `2 steps`.
pub(crate) fn distance(bound: Bound, amount: impl Into<Nanos>) -> String {
    let amount = amount.into();
    match bound.measure {
        Measure::Steps => spelling::counted(amount as usize, "step"),
        Measure::Time => spelling::exact_spoken_duration(amount),
    }
}

pub(crate) fn times(count: usize) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}

/// `a, b and c`, with `word` before the last.
pub(super) fn listed(mut items: Vec<String>, word: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {word} {last}", items.join(", ")) }
}

pub(crate) fn clip(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate((0..=bytes).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0));
        text.push('…');
    }
    text
}

/// A value from the data, cut short and safe to print.
pub(crate) fn quote(value: &str) -> String {
    clip(spelling::visible(value), QUOTED)
}

/// Formats a measured distance. Rounding never changes how it compares with the ends of the bound.
pub(crate) fn elapsed(bound: Bound, amount: Nanos) -> String {
    match bound.measure {
        Measure::Steps => distance(bound, amount),
        Measure::Time => spelling::spoken_duration_beside(amount, &bound.time_limits()),
    }
}
