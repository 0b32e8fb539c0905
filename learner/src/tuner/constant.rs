//! The constants of a formula: thresholds, and the ends of bounds and windows.

use spoor_model::{
    Arena, Arithmetic, Bound, Comparison, Decimal, Formula, Literal, Measure, Node, NodeId,
    Predicate, Relation, Term,
};

use super::scale::{Scale, nanos, seconds};

/// The largest absolute value that is tried for a threshold.
pub(super) const FARTHEST: f64 = 1e15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant {
    pub node: NodeId,
    part: Part,
    pub scale: Scale,
    /// An upper end that is left out is infinite.
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Threshold,
    Low,
    High,
}

impl Constant {
    /// The constants that are written in `formula`. A subformula that occurs twice is counted once.
    pub(crate) fn all(formula: &Formula) -> Vec<Self> {
        (0..=formula.root()).flat_map(|node| Self::of_node(formula, node)).collect()
    }

    /// The constants of one node.
    pub(crate) fn of_node(formula: &Formula, node: NodeId) -> impl Iterator<Item = Self> + use<> {
        let threshold = threshold(formula, node).filter(|(relation, ..)| !relation.is_equality());
        let threshold = threshold.and_then(|(_, literal, scale)| {
            Some(Self { node, part: Part::Threshold, scale, value: literal.number()?.to_f64() })
        });
        let ends = formula[node].bound().into_iter().flat_map(move |bound| Self::ends(node, bound));
        threshold.into_iter().chain(ends.filter(|end| !end.is_left_out(end.value)))
    }

    /// The ends of bounds that `formula` leaves out, and that could be added.
    pub(crate) fn missing(formula: &Formula) -> Vec<Self> {
        let ends = |node: NodeId| match formula[node] {
            Node::Unary(op, _) if op.takes_bound() => Some(Self::ends(node, UNBOUNDED)),
            Node::Binary(op, ..) if op.takes_bound() => Some(Self::ends(node, UNBOUNDED)),
            Node::UnaryWithin(_, bound, _) | Node::BinaryWithin(_, bound, ..) => {
                Some(Self::ends(node, bound))
            }
            _ => None,
        };
        let ends = (0..=formula.root()).filter_map(ends).flatten();
        ends.filter(|end| end.is_left_out(end.value)).collect()
    }

    fn ends(node: NodeId, bound: Bound) -> [Self; 2] {
        let (scale, value): (_, fn(i64) -> f64) = match bound.measure {
            Measure::Time => (Scale::Time, seconds),
            Measure::Steps => (Scale::Whole, |steps| steps as f64),
        };
        [(Part::High, bound.high.map_or(f64::INFINITY, value)), (Part::Low, value(bound.low))]
            .map(|(part, value)| Self { node, part, scale, value })
    }

    /// Whether `value` restricts nothing as this end of a bound, and so is not written.
    fn is_left_out(self, value: f64) -> bool {
        value.is_infinite() || self.part == Part::Low && value == 0.0
    }

    /// The number of bits needed to encode `value` as this constant.
    pub(crate) fn bits(self, value: f64) -> f64 {
        match self.part {
            _ if self.is_left_out(value) => 0.0,
            Part::Threshold => self.scale.bits(value),
            Part::High => 1.0 + self.scale.bits(value),
            Part::Low => 4.0 + self.scale.bits(value),
        }
    }

    /// The least and the greatest value that this constant can have.
    pub(super) fn range(self, formula: &Formula) -> [f64; 2] {
        let [high, low] = Self::ends(self.node, formula[self.node].bound().unwrap_or(UNBOUNDED));
        match self.part {
            Part::Threshold => [-1.0, 1.0].map(|sign| sign * FARTHEST.max(self.value.abs())),
            Part::Low => [0.0, high.value.min(seconds(i64::MAX).floor())],
            Part::High => [low.value, f64::INFINITY],
        }
    }

    /// Returns `formula` with this constant set to `value`.
    pub(crate) fn set(self, formula: &Formula, value: f64) -> Formula {
        self.rewrite(formula, value, |relation| relation)
    }

    /// Like [`Self::set`], but also swaps `>` with `>=` and `<` with `<=`. Returns `None` unless
    /// the constant is a threshold that is not limited to whole numbers.
    pub(super) fn set_with_other_strictness(
        self,
        formula: &Formula,
        value: f64,
    ) -> Option<Formula> {
        let other = |relation| match relation {
            Relation::Less => Relation::AtMost,
            Relation::AtMost => Relation::Less,
            Relation::AtLeast => Relation::Greater,
            _ => Relation::AtLeast,
        };
        (self.part == Part::Threshold && self.scale != Scale::Whole)
            .then(|| self.rewrite(formula, value, other))
    }

    fn rewrite(self, formula: &Formula, value: f64, relate: fn(Relation) -> Relation) -> Formula {
        let (mut arena, mut ids) = (Arena::new(), Vec::new());
        for (id, node) in (0..).zip(formula.nodes()) {
            let mut node = node.map(|operand| ids[operand as usize]);
            if id == self.node {
                node = match threshold(formula, id) {
                    Some((relation, literal, _)) => with_threshold(
                        node,
                        relate(relation),
                        with_number(literal, value),
                        &mut arena,
                    ),
                    None => self.with_end(node, value),
                };
            }
            ids.push(arena.add(node));
        }
        arena.extract(ids[formula.root() as usize])
    }

    fn with_end(self, node: Node, value: f64) -> Node {
        let mut bound = node.bound().unwrap_or(UNBOUNDED);
        let end = if bound.measure == Measure::Time { nanos(value) } else { value as i64 };
        match self.part {
            Part::Low => bound.low = end,
            _ => bound.high = value.is_finite().then_some(end),
        }
        let within = Some(bound).filter(|bound| bound.low > 0 || bound.high.is_some());
        match node {
            Node::Unary(op, a) | Node::UnaryWithin(op, _, a) => Node::unary(op, within, a),
            Node::Binary(op, a, b) | Node::BinaryWithin(op, _, a, b) => {
                Node::binary(op, within, a, b)
            }
            Node::Term(Term::Count { at, .. }) => Node::Term(Term::Count { at, within }),
            Node::Term(Term::Fold { fold, value, at, .. }) => {
                Node::Term(Term::Fold { fold, value, at, within })
            }
            _ => unreachable!("nothing else has a bound"),
        }
    }
}

const UNBOUNDED: Bound = Bound { measure: Measure::Time, low: 0, high: None };

/// The relation, the literal and its scale, if the node compares something with a literal.
fn threshold(formula: &Formula, node: NodeId) -> Option<(Relation, &Literal, Scale)> {
    let (relation, literal, is_count) = match &formula[node] {
        Node::Comparison(test) => (test.relation, &test.literal, false),
        &Node::Predicate(Predicate::Compare(relation, a, b)) => {
            let Node::Term(Term::Literal(literal)) = &formula[b] else { return None };
            let is_count = |id| matches!(formula[id], Node::Term(Term::Count { .. }));
            let is_sum = matches!(formula[a], Node::Term(Term::Arithmetic(op, x, y))
                if op != Arithmetic::Divide && is_count(x) && is_count(y));
            (relation, &**literal, is_count(a) || is_sum)
        }
        _ => return None,
    };
    let scale = if is_count { Scale::Whole } else { Scale::Number };
    Some((relation, literal, if let Literal::Seconds(_) = literal { Scale::Time } else { scale }))
}

fn with_threshold(node: Node, relation: Relation, literal: Literal, arena: &mut Arena) -> Node {
    match node {
        Node::Comparison(test) => Node::Comparison(
            Comparison { attribute: test.attribute.clone(), relation, literal }.into(),
        ),
        Node::Predicate(Predicate::Compare(_, a, _)) => {
            let b = arena.add(Node::Term(Term::Literal(literal.into())));
            Node::Predicate(Predicate::Compare(relation, a, b))
        }
        _ => unreachable!("nothing else has a threshold"),
    }
}

/// A literal with the value `number`, of the same kind as `literal`.
fn with_number(literal: &Literal, number: f64) -> Literal {
    let number = Decimal::from_f64(number).expect("a threshold is finite");
    match literal {
        Literal::Seconds(_) => Literal::Seconds(number),
        Literal::Share(_) => Literal::Share(number),
        _ => Literal::Number(number),
    }
}
