//! Sentences about every, some or no step of a kind: "every req is followed by grant".

use super::phrases::Parts;
use crate::Binary::{And, Since, Until};
use crate::Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
use crate::{Node, NodeId, Unary};

/// The quantifier of a sentence.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Every,
    Some,
    No,
}

/// The predicate of a sentence about a step, in the three forms that a sentence can need.
struct Link {
    /// `is eventually followed by grant`
    plain: String,
    /// `is never followed by grant`
    denied: String,
    /// The words after "no req".
    after_no: String,
}

impl Link {
    /// Builds the three forms from a phrase that starts with "is".
    fn new(plain: String) -> Self {
        Self { denied: plain.replacen("is", "is not", 1), after_no: plain.clone(), plain }
    }

    /// Builds the three forms from `object` and the verb that precedes it in each form.
    fn to(object: &str, verbs: [&str; 3]) -> Self {
        let [plain, denied, after_no] = verbs.map(|verb| format!("{verb} {object}"));
        Self { plain, denied, after_no }
    }
}

impl Parts<'_> {
    /// Describes `G(a -> owed)`, `F(a & owed)` or the negation of the latter.
    pub(super) fn response(&self, id: NodeId) -> Option<String> {
        let (quantity, body) = [
            (Quantity::No, &[Always, Not][..]),
            (Quantity::No, &[Not, Eventually]),
            (Quantity::Every, &[Always]),
            (Quantity::Some, &[Eventually]),
        ]
        .into_iter()
        .find_map(|(quantity, operators)| Some((quantity, self.under(operators, id)?)))?;
        let (trigger, owed) = match (quantity, &self.formula[body]) {
            (Quantity::Every, _) => self.implication(body)?,
            (_, &Node::Named(_, And, a, b)) => (a, b),
            _ => (self.split(body))
                .filter(|&(_, owed)| !self.is_local(owed) || self.is_condition(owed))?,
        };
        if !self.is_local(trigger) || self.computes(trigger) || self.formula[trigger] == Node::Last
        {
            return None;
        }
        let subject = |rest: &str| self.named(body, self.kind(trigger), rest);
        let Some((link, is_denied)) = self.link(owed) else {
            let which = if quantity == Quantity::Some { "some" } else { "every" };
            let owed = Some(owed).filter(|&owed| self.is_condition(owed))?;
            let clause = self.state(owed, quantity == Quantity::No);
            return Some(format!("at {which} {}, {clause}", subject(&clause)));
        };
        let (which, rest) = match (quantity, is_denied) {
            (Quantity::Every, false) | (Quantity::No, true) => ("every", link.plain),
            (Quantity::Every, true) | (Quantity::No, false) => ("no", link.after_no),
            (Quantity::Some, false) => ("some", link.plain),
            (Quantity::Some, true) => ("some", link.denied),
        };
        Some(format!("{which} {} {rest}", subject(&rest)))
    }

    /// The predicate that `owed` expresses about a step, and whether it is negated.
    fn link(&self, owed: NodeId) -> Option<(Link, bool)> {
        if let Some(opposite) = self.under(&[Not], owed) {
            // Only a formula that was not simplified has two negations in a row.
            self.under(&[Not], opposite).is_none().then_some(())?;
            return self.link(opposite).map(|(link, is_denied)| (link, !is_denied));
        }
        // In each pair, the first operators express the negation of the second.
        let denials: [(&[_], &[_]); 5] = [
            (&[WeakNext, Not], &[Next]),
            (&[WeakNext, Always, Not], &[Next, Eventually]),
            (&[WeakNext, Not, Eventually], &[Next, Eventually]),
            (&[Always, Not], &[Eventually]),
            (&[Historically, Not], &[Once]),
        ];
        let denial = denials
            .iter()
            .find_map(|&(written, meant)| self.plain_link(meant, self.event_under(written, owed)?));
        if let Some(link) = denial {
            return Some((link, true));
        }
        if let Node::UnaryWithin(op, _, operand) = self.formula[owed] {
            let is_denied = op.forward() == Always;
            let b = self.object(self.event_under(if is_denied { &[Not] } else { &[] }, operand)?);
            let words = format!("is {} by {b} {}", self.followed(owed), self.window(owed));
            return Some((Link::new(words), is_denied));
        }
        let (mut operators, mut b) = (Vec::new(), owed);
        while let (&Node::Unary(op, operand), false) = (&self.formula[b], self.is_local(b)) {
            operators.push(op);
            b = operand;
        }
        let link = match self.is_local(b) {
            true => self.plain_link(&operators, b),
            false => self.exclusive_link(&operators, b),
        };
        Some((link?, false))
    }

    /// The predicate for `operators` applied to a local formula `b`.
    fn plain_link(&self, operators: &[Unary], b: NodeId) -> Option<Link> {
        let object = self.object(b);
        let is = |words: &str| Link::new(format!("is {words} {object}"));
        Some(match operators {
            [] if self.computes(b) => {
                Link::to(&self.timing(b)?, ["comes", "does not come", "comes"])
            }
            [] if self.formula[b] == Node::Last => Link::new(format!("is {object}")),
            [] if self.is_condition(b) => Link::to(&self.noun(b), ["has", "does not have", "has"]),
            [] => Link::to(&self.noun(b), ["comes with", "comes without", "comes with"]),
            [Eventually] => Link::to(
                &object,
                [
                    "is eventually followed by",
                    "is never followed by",
                    "comes with or is ever followed by",
                ],
            ),
            [Next, Eventually] => Link {
                after_no: is("ever followed by").plain,
                ..Link::new(format!("is followed by a later {}", self.kind(b)))
            },
            [Next] => is("directly followed by"),
            [WeakNext] => {
                let otherwise = format!("is directly followed by a step that is not {object}");
                Link {
                    plain: format!("is directly followed by {object} unless the trace ends"),
                    denied: otherwise,
                    after_no: format!("ends the trace or is directly followed by {object}"),
                }
            }
            [Once] => Link {
                after_no: format!("comes with or is preceded by {object}"),
                ..is("preceded by")
            },
            [Yesterday, Once] => Link::new(format!("is preceded by an earlier {}", self.kind(b))),
            [Yesterday] => is("directly preceded by"),
            [Historically] => {
                let noun = self.noun(b);
                Link::to(&format!("{noun} at every step up to it"), ["has", "does not have", "has"])
            }
            _ => return None,
        })
    }

    /// The predicate for `operators` applied to `!barred U b` or `!barred S b`.
    fn exclusive_link(&self, operators: &[Unary], id: NodeId) -> Option<Link> {
        let op = match operators {
            [Next] => Until,
            [] | [Yesterday] => Since,
            _ => return None,
        };
        let (b, barred) = self.waits(op, id)?;
        let (b, barred) = (self.object(b), self.kind(barred));
        Some(Link::new(match op {
            Until => format!("is followed by {b} before the next {barred}"),
            _ => format!("is preceded by {b}, with no {barred} in between"),
        }))
    }
}
