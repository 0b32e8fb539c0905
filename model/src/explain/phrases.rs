//! The shapes and the short phrases that readings and explanations share.

use crate::{Binary, Bound, Formula, Measure, Nanos, Node, NodeId, Unary, spelling};

/// Bytes in a whole text, and in the name of one subformula.
pub(super) const LINE: usize = 400;
const NOUN: usize = 80;

/// A formula, with ways to recognise and name its parts.
pub(super) struct Parts<'a> {
    pub(super) formula: &'a Formula,
    /// By node, whether it looks only at the current step.
    local: Vec<bool>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(formula: &'a Formula) -> Self {
        let mut local: Vec<bool> = Vec::with_capacity(formula.nodes().len());
        for node in formula.nodes() {
            local.push(!node.is_temporal() && node.operands().all(|id| local[id as usize]));
        }
        Self { formula, local }
    }

    pub(super) fn is_local(&self, id: NodeId) -> bool {
        self.local[id as usize]
    }

    /// Whether it is a proposition, or a choice of several.
    pub(super) fn is_event(&self, id: NodeId) -> bool {
        let is_proposition = |&id: &NodeId| matches!(self.formula[id], Node::Proposition(_));
        self.is_local(id) && self.formula.chain(Binary::Or, id).iter().all(is_proposition)
    }

    /// The operand of `id` under `operators`, from the outside in.
    pub(super) fn under(&self, operators: &[Unary], id: NodeId) -> Option<NodeId> {
        operators.iter().try_fold(id, |id, &wanted| match self.formula[id] {
            Node::Unary(op, operand) if op == wanted => Some(operand),
            _ => None,
        })
    }

    /// Like [`Self::under`], if the operand looks only at its own step.
    pub(super) fn event_under(&self, operators: &[Unary], id: NodeId) -> Option<NodeId> {
        self.under(operators, id).filter(|&operand| self.is_local(operand))
    }

    pub(super) fn sides(&self, wanted: Binary, id: NodeId) -> Option<(NodeId, NodeId)> {
        match self.formula[id] {
            Node::Binary(op, left, right) if op == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// The condition and the consequence of `a -> b` or of `!a | b`.
    pub(super) fn implication(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        self.sides(Binary::Implies, id).or_else(|| {
            let (left, right) = self.sides(Binary::Or, id)?;
            let denied = |side, other| Some((self.event_under(&[Unary::Not], side)?, other));
            denied(left, right).or_else(|| denied(right, left))
        })
    }

    /// A subformula as the subject or the object of a sentence: `req`, `req or retry`, `(a U b)`.
    pub(super) fn noun(&self, id: NodeId) -> String {
        let text = |id| self.formula.brief(id, NOUN);
        let is = |id: NodeId, kind: fn(&Node) -> bool| kind(&self.formula[id]);
        let is_name = |id| is(id, |node| matches!(node, Node::Proposition(_)));
        let is_test = |id| is(id, |node| matches!(node, Node::Comparison(_)));
        let denied = |id| self.under(&[Unary::Not], id).filter(|&operand| is_name(operand));
        let noun = match self.formula[id] {
            Node::Last => "the last step".into(),
            Node::Binary(Binary::And, a, b) if is_name(a) && is_test(b) => {
                format!("{} with {}", text(a), text(b))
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
            Node::Binary(..) | Node::UntilWithin(..) => format!("({})", text(id)),
            _ if self.is_local(id) => text(id),
            _ => format!("({})", text(id)),
        };
        clip(noun, NOUN + 20)
    }

    /// The verb for a subformula being true at a step, without its `s`: events occur, all else holds.
    pub(super) fn verb(&self, id: NodeId) -> &'static str {
        let qualified = self.sides(Binary::And, id).filter(|_| self.is_local(id));
        if self.is_event(qualified.map_or(id, |(event, _)| event)) { "occur" } else { "hold" }
    }
}

/// `within 1h`, `after exactly 2 steps`.
pub(super) fn window(bound: Bound) -> String {
    match (bound.low, bound.high) {
        (0, Some(high)) => format!("within {}", distance(bound, high)),
        (low, Some(high)) if low == high => format!("after exactly {}", distance(bound, low)),
        (low, Some(high)) => format!("after {} to {}", bound.spell(low), distance(bound, high)),
        (low, None) => format!("after {} or more", distance(bound, low)),
    }
}

/// `90m`, `2 steps`.
pub(super) fn distance(bound: Bound, amount: impl Into<Nanos>) -> String {
    let amount = amount.into();
    match bound.measure {
        Measure::Steps => spelling::counted(amount as usize, "step"),
        Measure::Time => spelling::duration(amount),
    }
}

pub(super) fn times(count: usize) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}

pub(super) fn clip(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate((0..=bytes).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0));
        text.push('…');
    }
    text
}
