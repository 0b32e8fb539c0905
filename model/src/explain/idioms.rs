//! The shapes of formula, Declare's among them, that have a sentence of their own.

use super::phrases::{Parts, times};
use crate::Binary::{And, Iff, Implies, Or, Since, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
use crate::{Binary, Node, NodeId};

/// The longest sequence of events that is read out.
const LONGEST: usize = 8;

impl Parts<'_> {
    /// The sentence for a well-known shape.
    pub(super) fn idiom(&self, id: NodeId) -> Option<String> {
        let shapes: [fn(&Self, NodeId) -> Option<String>; 7] = [
            Self::ending,
            Self::occurrence,
            Self::sequence,
            Self::rarity,
            Self::coexistence,
            Self::precedence,
            Self::response,
        ];
        shapes.iter().find_map(|shape| shape(self, id))
    }

    fn ending(&self, id: NodeId) -> Option<String> {
        let at_last = || {
            let (a, b) = self.sides(And, self.event_under(&[Eventually], id)?)?;
            [(a, b), (b, a)]
                .into_iter()
                .find(|&(_, b)| self.formula[b] == Node::Last)
                .map(|it| it.0)
        };
        let event = (self.event_under(&[Always, Eventually], id))
            .or_else(|| self.event_under(&[Eventually, Always], id))
            .or_else(at_last)?;
        Some(match self.under(&[Not], event) {
            Some(event) => format!("the trace does not end with {}", self.noun(event)),
            None => format!("the trace ends with {}", self.noun(event)),
        })
    }

    fn occurrence(&self, id: NodeId) -> Option<String> {
        if let Some(a) = self.never(id) {
            return Some(format!("{} never {}s", self.noun(a), self.verb(a)));
        }
        let a = self.formula[id].operands().next().filter(|&a| self.is_local(a))?;
        let (noun, verb) = (self.noun(a), self.verb(a));
        let denied = self.under(&[Not], a).map(|a| (self.noun(a), self.verb(a)));
        Some(match (&self.formula[id], denied) {
            (Node::Unary(Eventually, _), Some((noun, _))) => format!("some step is without {noun}"),
            (Node::Unary(Eventually, _), None) => format!("{noun} eventually {verb}s"),
            (Node::Unary(Always, _), _) if self.implication(a).is_some() => return None,
            (Node::Unary(Always, _), _) => format!("{noun} {verb}s at every step"),
            (Node::UnaryWithin(Eventually | Once, ..), None) => {
                format!("{noun} {verb}s {}", self.window(id))
            }
            (Node::UnaryWithin(Always | Historically, ..), Some((noun, verb))) => {
                format!("{noun} does not {verb} {}", self.window(id))
            }
            _ => return None,
        })
    }

    /// `a` in `G !a` or `!F a`.
    fn never(&self, id: NodeId) -> Option<NodeId> {
        self.event_under(&[Always, Not], id).or_else(|| self.event_under(&[Not, Eventually], id))
    }

    /// `F(a & X F(b & X c))`, which also counts occurrences, and its negation.
    fn sequence(&self, id: NodeId) -> Option<String> {
        let denied = self.under(&[Not], id);
        let mut rest = self.under(&[Eventually], denied.unwrap_or(id))?;
        let (mut events, mut links) = (Vec::new(), vec![""]);
        while !self.is_local(rest) {
            let (event, tail) = self.sides(And, rest).filter(|&(a, _)| self.is_local(a))?;
            let ways: [(&[_], _); 3] = [
                (&[Next, Eventually], ", and later "),
                (&[Eventually], ", and then or later "),
                (&[Next], ", and directly after it "),
            ];
            let link;
            (rest, link) =
                ways.iter().find_map(|&(ops, link)| Some((self.under(ops, tail)?, link)))?;
            events.push(event);
            links.push(link);
        }
        events.push(rest);
        let (noun, verb) = (self.noun(events[0]), self.verb(events[0]));
        let repeats = events.iter().all(|&event| event == rest)
            && links[1..].iter().all(|&link| link == ", and later ");
        match denied {
            None if repeats => Some(format!("{noun} {verb}s at least {}", times(events.len()))),
            Some(_) if repeats => {
                Some(format!("{noun} {verb}s at most {}", times(events.len() - 1)))
            }
            None if events.len() <= LONGEST => {
                let later = links.iter().zip(&events).skip(1);
                let later: String =
                    later.map(|(link, &id)| [link, &*self.noun(id)].concat()).collect();
                Some(format!("{noun} {verb}s{later}"))
            }
            _ => None,
        }
    }

    /// `G(a -> N G(a -> N G !a))`
    fn rarity(&self, mut id: NodeId) -> Option<String> {
        let mut events = Vec::new();
        while self.never(id).is_none() {
            let (event, rest) = self.implication(self.under(&[Always], id)?)?;
            events.push(event);
            id = self.under(&[WeakNext], rest)?;
        }
        let a = self.never(id).filter(|a| events.iter().all(|event| event == a))?;
        Some(format!("{} {}s at most {}", self.noun(a), self.verb(a), times(events.len())))
    }

    fn coexistence(&self, id: NodeId) -> Option<String> {
        let both = |op, id| {
            let (a, b) = self.sides(op, id)?;
            let noun = |side| Some(self.noun(self.event_under(&[Eventually], side)?));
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
        let named = |(a, b)| (self.noun(a), self.noun(b));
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
        let [weak, strong] = [WeakUntil, Until].map(|op| self.waits(op, id).map(named));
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
    fn waits(&self, op: Binary, id: NodeId) -> Option<(NodeId, NodeId)> {
        let (hold, a) = self.sides(op, id).filter(|&(_, a)| self.is_local(a))?;
        Some((a, self.event_under(&[Not], hold)?))
    }

    /// `G(a -> ...)`.
    fn response(&self, id: NodeId) -> Option<String> {
        let body = self.under(&[Always], id)?;
        let (trigger, owed) = self.implication(body)?;
        let a = match self.verb(trigger) {
            _ if !self.is_local(trigger) => return None,
            "occur" => self.noun(trigger),
            _ => format!("step with {}", self.noun(trigger)),
        };
        let (which, rest) = self.response_to(owed)?;
        Some(format!("{which} {} {rest}", self.named(body, a, &rest)))
    }

    /// For `G(a -> owed)`, the words before `a` and those after it.
    fn response_to(&self, owed: NodeId) -> Option<(&'static str, String)> {
        // The first shape that fits counts, so a negated event comes before a plain one.
        let shapes: [(&[_], _, _, _); 20] = [
            (&[Not], "no", "comes with", ""),
            (&[], "every", "comes with", ""),
            (&[Eventually], "every", "is eventually followed by", ""),
            (&[Next, Eventually], "every", "is followed by a later", ""),
            (&[WeakNext, Not], "no", "is directly followed by", ""),
            (&[Not, Next], "no", "is directly followed by", ""),
            (&[Next], "every", "is directly followed by", ""),
            (&[WeakNext], "every", "is directly followed by", " unless the trace ends"),
            (&[WeakNext, Always, Not], "no", "is ever followed by", ""),
            (&[Not, Next, Eventually], "no", "is ever followed by", ""),
            (&[Always, Not], "no", "comes with or is ever followed by", ""),
            (&[Not, Eventually], "no", "comes with or is ever followed by", ""),
            (&[Once], "every", "is preceded by", ""),
            (&[Yesterday, Once], "every", "is preceded by an earlier", ""),
            (&[Not, Yesterday], "no", "is directly preceded by", ""),
            (&[Yesterday], "every", "is directly preceded by", ""),
            (&[Not, Yesterday, Once], "no", "is preceded by an earlier", ""),
            (&[Historically, Not], "no", "comes with or is preceded by", ""),
            (&[Not, Once], "no", "comes with or is preceded by", ""),
            (&[Historically], "every", "comes with", ", as does every step before it"),
        ];
        let plain = shapes.iter().find_map(|&(operators, which, how, unless)| {
            let b = self.noun(self.event_under(operators, owed)?);
            Some((which, format!("{how} {b}{unless}")))
        });
        let (followed, window) = (self.followed(owed), self.window(owed));
        plain.or_else(|| match self.formula[owed] {
            Node::UnaryWithin(Eventually | Once, _, b) if self.is_local(b) => {
                Some(("every", format!("is {followed} by {} {window}", self.noun(b))))
            }
            Node::UnaryWithin(Always | Historically, _, denial) => {
                let b = self.noun(self.event_under(&[Not], denial)?);
                Some(("no", format!("is {followed} by {b} {window}")))
            }
            Node::Unary(Next, rest) => {
                let (b, barred) = self.waits(Until, rest)?;
                let (b, barred) = (self.noun(b), self.noun(barred));
                Some(("every", format!("is followed by {b} before the next {barred}")))
            }
            _ => {
                let (b, barred) =
                    self.waits(Since, self.under(&[Yesterday], owed).unwrap_or(owed))?;
                let (b, barred) = (self.noun(b), self.noun(barred));
                Some(("every", format!("is preceded by {b}, with no {barred} in between")))
            }
        })
    }
}
