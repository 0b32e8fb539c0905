//! Common formula patterns, including Declare's templates, that have a sentence of their own.

use super::conditions::relation;
use super::phrases::{Parts, distance, times};
use crate::Binary::{And, Iff, Implies, Or, Until, WeakUntil};
use crate::Relation::{AtLeast, AtMost, Greater, Less};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext};
use crate::spelling::counted;
use crate::{Binary, Measure, Node, NodeId, Term};

impl Parts<'_> {
    /// The sentence for a well-known pattern. `at_start` says whether the pattern is evaluated only
    /// at the first step.
    pub(super) fn idiom(&self, id: NodeId, at_start: bool) -> Option<String> {
        (self.ending(id))
            .or_else(|| self.tally(id).filter(|_| at_start))
            .or_else(|| self.sequence(id, at_start))
            .or_else(|| self.rarity(id))
            .or_else(|| self.coexistence(id))
            .or_else(|| self.precedence(id))
            .or_else(|| self.response(id))
            .or_else(|| self.occurrence(id, at_start))
    }

    fn ending(&self, id: NodeId) -> Option<String> {
        let a = self.at_last_step(id)?;
        let (event, verb) = self.under(&[Not], a).map_or((a, "ends"), |a| (a, "does not end"));
        (self.is_simple(a) && self.verb(event) == "occur")
            .then(|| format!("the trace {verb} with {}", self.noun(event)))
    }

    /// `a` in `G F a`, `F G a`, `F(a & last)` or `G(last -> a)`.
    pub(super) fn at_last_step(&self, id: NodeId) -> Option<NodeId> {
        let beside_last = |(a, b)| (self.formula[a] == Node::Last).then_some(b);
        let joined = || {
            let (a, b) = self.sides(And, self.under(&[Eventually], id)?)?;
            beside_last((a, b)).or(beside_last((b, a)))
        };
        (self.under(&[Always, Eventually], id))
            .or_else(|| self.under(&[Eventually, Always], id))
            .or_else(joined)
            .or_else(|| beside_last(self.sides(Implies, self.under(&[Always], id)?)?))
    }

    fn occurrence(&self, id: NodeId, at_start: bool) -> Option<String> {
        let (op, operand) = match self.formula[id] {
            Node::Unary(Not, a) => (Always, self.present(a)?),
            Node::Unary(op @ (Eventually | Always), a) | Node::UnaryWithin(op, _, a) => (op, a),
            _ => return None,
        };
        let negated = self.under(&[Not], operand);
        let a = negated.unwrap_or(operand);
        let is_denied = negated.is_some() != self.under(&[Not], id).is_some();
        let is_constant = matches!(self.formula[a], Node::True | Node::False | Node::Last);
        if !self.is_simple(operand) || is_constant {
            return None;
        }
        let (noun, verb, window) = (self.noun(a), self.verb(a), self.window_from(id, at_start));
        let is_every = matches!(op, Always | Historically);
        if let Some(condition) = self.condition(a) {
            let words = match (is_every, is_denied) {
                (true, true) => condition.with("is never"),
                (true, false) => condition.with("is always"),
                (false, _) => self.state(a, is_denied) + " at some step",
            };
            return Some(format!("{words} {window}").trim_end().into());
        }
        Some(match (op, is_denied, window.is_empty()) {
            (Always, true, true) => format!("{noun} never {verb}s"),
            (Always, false, true) => format!("{noun} {verb}s at every step"),
            (Eventually, true, true) => format!("some step is without {noun}"),
            (Eventually, false, true) => format!("{noun} eventually {verb}s"),
            (Eventually | Once, false, _) => format!("{noun} {verb}s {window}"),
            (Always | Historically, true, _) => format!("{noun} does not {verb} {window}"),
            _ => return None,
        })
    }

    /// `a` in `F a`.
    pub(super) fn present(&self, id: NodeId) -> Option<NodeId> {
        self.under(&[Eventually], id)
    }

    /// `a` in `G !a` or `!F a`.
    pub(super) fn never(&self, id: NodeId) -> Option<NodeId> {
        self.under(&[Always, Not], id).or_else(|| self.under(&[Not, Eventually], id))
    }

    /// `F(count(a) >= 3)`, `G(count(a, within: 1m) <= 5)`, and the like.
    fn tally(&self, id: NodeId) -> Option<String> {
        let (never, always) = (self.never(id), self.under(&[Always], id));
        let (term, how, limit) = self.threshold(never.or(always).or(self.present(id))?)?;
        let &Term::Count { at, within } = term else { return None };
        let (how, which) = match (how, never.is_some(), always.is_some()) {
            (AtLeast, true, _) => (Less, "any"),
            (Greater, true, _) => (AtMost, "any"),
            (Less | AtMost, false, true) => (how, "any"),
            (AtLeast | Greater, false, false) => (how, "some"),
            _ => return None,
        };
        let period = match within {
            None => String::new(),
            Some(bound) if bound.measure == Measure::Time && bound.low == 0 => {
                format!(" in {which} period of {}", distance(bound, bound.high?))
            }
            Some(_) => return None,
        };
        let (how, limit) =
            (relation(how).replace("less", "fewer"), limit.to_string().parse().ok()?);
        Some(match self.formula[at] {
            Node::True => format!("the trace has {how}{}{period}", counted(limit, "step")),
            _ => format!("{} occurs {how}{}{period}", self.object(at), times(limit)),
        })
    }

    /// `G(a -> N G(a -> N G !a))`
    fn rarity(&self, mut id: NodeId) -> Option<String> {
        let mut events = Vec::new();
        while self.never(id).is_none() {
            let (event, rest) = self.implication(self.under(&[Always], id)?)?;
            events.push(event);
            id = self.under(&[WeakNext], rest)?;
        }
        let a = self.never(id).filter(|&a| self.is_local(a) && !events.is_empty())?;
        (events.iter().all(|&event| event == a))
            .then(|| format!("{} occurs at most {}", self.object(a), times(events.len())))
    }

    fn coexistence(&self, id: NodeId) -> Option<String> {
        let both = |op, id| {
            let (a, b) = self.sides(op, id)?;
            let event = |side| self.event_under(&[Eventually], side).filter(|&a| !self.computes(a));
            let noun = |side| Some(self.object(event(side)?));
            noun(a).zip(noun(b))
        };
        let not_both = |id| both(And, self.under(&[Not], id)?);
        let just_one = || {
            let (either, rest) = self.sides(And, id)?;
            both(Or, either).filter(|pair| Some(pair) == not_both(rest).as_ref())
        };
        (both(Implies, id).map(|(a, b)| format!("if {a} occurs then so does {b}")))
            .or_else(|| {
                both(Iff, id).map(|(a, b)| format!("{a} and {b} both occur or neither does"))
            })
            .or_else(|| both(Or, id).map(|(a, b)| format!("at least one of {a} and {b} occurs")))
            .or_else(|| not_both(id).map(|(a, b)| format!("{a} and {b} do not both occur")))
            .or_else(|| just_one().map(|(a, b)| format!("either {a} or {b} occurs but not both")))
    }

    fn precedence(&self, id: NodeId) -> Option<String> {
        let named = |(a, b)| (self.object(a), self.kind(b));
        let alternate = || {
            let (first, rest) = self.sides(And, id)?;
            let (a, b) = self.waits(WeakUntil, first)?;
            let (again, then) = self.implication(self.under(&[Always], rest)?)?;
            (again == b && self.under(&[WeakNext], then) == Some(first)).then_some((a, b))
        };
        let chain = || {
            let (first, rest) = self.sides(And, id)?;
            let b = self.event_under(&[Not], first)?;
            let (next, a) = self.implication(self.under(&[Always], rest)?)?;
            (self.under(&[Next], next) == Some(b) && self.is_local(a)).then_some((a, b))
        };
        let weak = self.waits(WeakUntil, id).map(|(a, b)| (self.kind(a), self.kind(b)));
        let strong = self.waits(Until, id).map(named);
        (weak.map(|(a, b)| format!("there is no {b} before the first {a}")))
            .or_else(|| strong.map(|(a, b)| format!("{a} occurs with no {b} before it")))
            .or_else(|| {
                let (a, b) = named(alternate()?);
                Some(format!("every {b} is preceded by {a} with no other {b} in between"))
            })
            .or_else(|| {
                chain().map(named).map(|(a, b)| format!("every {b} is directly preceded by {a}"))
            })
    }

    /// `(a, b)` in `!b op a`.
    pub(super) fn waits(&self, op: Binary, id: NodeId) -> Option<(NodeId, NodeId)> {
        let (hold, a) = self.sides(op, id).filter(|&(_, a)| self.is_local(a))?;
        Some((a, self.event_under(&[Not], hold)?))
    }
}
