//! The description length of a formula, in bits. Each choice in it has a cost: an operator, an
//! event, an attribute, a value and the digits of a constant.

use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::{Binary, Formula, Node, NodeId, Predicate, Term, Unary};

use super::atoms::is_atom;
use crate::tuner::Constant;

/// The bits to encode that the next node is an event or a test of values, and to choose a term's
/// function.
const EVENT_BITS: f64 = 1.75;
const TEST_BITS: f64 = 4.5;
const FUNCTION_BITS: f64 = 2.0;
/// In the code for outcomes, every cost is multiplied by this weight, and constructs that are hard
/// to read cost up to [`SURCHARGE`] more bits.
const OUTCOME_WEIGHT: f64 = 0.7;
const SURCHARGE: f64 = 6.0;

/// The code for formulae. It favours the operators that people read most easily.
#[derive(Clone)]
pub(super) struct FormulaCode {
    /// The bits to pick one event, and one attribute.
    event_bits: f64,
    attribute_bits: f64,
    /// For each attribute, the bits to pick one of its values.
    value_bits: Arc<HashMap<String, f64>>,
    /// The factor on every cost. `surcharge` is the extra bits for constructs that are hard to
    /// read.
    weight: f64,
    surcharge: f64,
}

impl FormulaCode {
    pub(super) fn new(events: usize) -> Self {
        Self {
            event_bits: choice_bits(events),
            attribute_bits: 1.0,
            value_bits: Arc::default(),
            weight: 1.0,
            surcharge: 0.0,
        }
    }

    /// Extends the code to these attributes, each given with its number of distinct values.
    pub(super) fn with_attributes<'a>(self, all: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let bits: HashMap<_, _> =
            all.map(|(name, values)| (name.into(), choice_bits(values))).collect();
        Self { attribute_bits: choice_bits(bits.len()), value_bits: bits.into(), ..self }
    }

    /// The code for a formula that predicts an outcome. Many tests are nearly equivalent, so there
    /// are fewer real choices than the bits suggest, and costs are scaled down. The order of steps
    /// seldom matters, so operators about order cost more.
    pub(super) fn for_outcomes(&self) -> Self {
        Self { weight: OUTCOME_WEIGHT, surcharge: SURCHARGE, ..self.clone() }
    }

    pub(super) fn unary(&self, op: Unary) -> f64 {
        self.weight * self.unary_bits(op)
    }

    pub(super) fn binary(&self, op: Binary) -> f64 {
        self.weight * self.binary_bits(op)
    }

    fn unary_bits(&self, op: Unary) -> f64 {
        match op {
            Unary::Next | Unary::Yesterday => 2.25 + self.surcharge / 2.0,
            Unary::Eventually | Unary::Always => 2.75,
            Unary::Not => 3.25,
            Unary::Once | Unary::Historically => 3.25 + self.surcharge / 2.0,
            Unary::WeakNext => 3.25 + self.surcharge,
        }
    }

    fn binary_bits(&self, op: Binary) -> f64 {
        match op {
            Binary::And | Binary::Or | Binary::Implies => 2.25,
            Binary::Until | Binary::Since => 3.25 + self.surcharge,
            Binary::Release | Binary::WeakUntil | Binary::Iff => 3.75 + self.surcharge,
        }
    }

    pub(super) fn bits(&self, formula: &Formula) -> f64 {
        let mut bits: Vec<f64> = Vec::with_capacity(formula.nodes().len());
        for (id, node) in (0..).zip(formula.nodes()) {
            let constants: f64 = Constant::of_node(formula, id).map(|it| it.bits(it.value)).sum();
            let own = self.node_bits(formula, id) + constants;
            bits.push(node.operands().fold(own, |sum, id| sum + bits[id as usize]));
        }
        self.weight * bits[formula.root() as usize]
    }

    /// The bits for a node, without its operands and its constants.
    fn node_bits(&self, formula: &Formula, id: NodeId) -> f64 {
        // A function whose `at` is left out has `true` there, which costs nothing.
        let unless_true = |at: NodeId| if formula[at] == Node::True { -3.75 } else { 0.0 };
        match formula[id] {
            Node::True | Node::False | Node::Last => 3.75,
            Node::Proposition(_) => EVENT_BITS + self.event_bits,
            Node::Comparison(ref test) => {
                let value =
                    self.value_bits.get(&test.attribute).filter(|_| test.relation.is_equality());
                TEST_BITS + self.attribute_bits + value.unwrap_or(&0.0)
            }
            Node::Unary(Unary::Not, a) if is_atom(&formula[a]) || formula[a] == Node::Last => 0.25,
            Node::Unary(op, _) | Node::UnaryWithin(op, ..) => self.unary_bits(op),
            Node::Binary(op, ..) | Node::BinaryWithin(op, ..) | Node::Named(_, op, ..) => {
                self.binary_bits(op)
            }
            Node::Predicate(Predicate::Has(_)) => TEST_BITS + 1.0,
            Node::Predicate(_) => TEST_BITS,
            Node::Term(Term::Literal(_)) => 0.0,
            Node::Term(Term::Attribute { .. }) => self.attribute_bits,
            Node::Term(Term::Previous { at, .. }) => {
                FUNCTION_BITS + self.surcharge + unless_true(at)
            }
            Node::Term(Term::Count { at, .. }) => FUNCTION_BITS + unless_true(at),
            Node::Term(Term::Fold { at, .. }) => 2.0 * FUNCTION_BITS + unless_true(at),
            Node::Term(Term::Since(_) | Term::Arithmetic(..)) => FUNCTION_BITS + self.surcharge,
            Node::Term(_) => FUNCTION_BITS,
        }
    }
}

fn choice_bits(choices: usize) -> f64 {
    libm::log2(choices.max(2) as f64)
}
