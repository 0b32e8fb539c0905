//! Writes the formula that holds where a quantity is on one side of a threshold.

use std::sync::Arc;

use spoor_model::{
    Arena, Arithmetic, Binary, Bound, Decimal, Direction, Formula, Literal, Measure, Node, NodeId,
    Predicate, Relation, Term, Unary,
};

use super::columns::Columns;
use super::links::Link;
use super::quantity::Quantity;
use crate::tuner::{Scale, nanos};

/// The name that formulae give to the step at which a quantity is measured.
const STEP_NAME: &str = "s";

/// A side of a threshold. For a truth value, true is above and false is below. A step without a
/// value is on neither side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Below,
    Above,
}

impl Side {
    pub(crate) fn other(self) -> Self {
        if self == Self::Below { Self::Above } else { Self::Below }
    }
}

struct FormulaWriter<'a> {
    columns: &'a Columns,
    arena: Arena,
}

impl Quantity {
    /// Whether a formula can test this side. Only a wait since an unlinked mark can be written as a
    /// term. Other waits are written as time bounds, which can only say "at most".
    pub(crate) fn can_test(&self, side: Side) -> bool {
        match self {
            Self::Wait { direction, link, .. } => {
                side == Side::Below || (*direction, *link) == (Direction::Past, None)
            }
            _ => true,
        }
    }

    /// The formula that holds where the quantity is on this `side` of `gap`, with the roundest
    /// constant that fits in the gap. If the quantity [names its step](Self::names_its_step), the
    /// result must be passed through [`Self::at`].
    pub(crate) fn test(&self, columns: &Columns, side: Side, gap: [f64; 2]) -> Option<Formula> {
        let mut writer = FormulaWriter { columns, arena: Arena::new() };
        let root = match self.scale(columns) {
            Some(scale) => writer.threshold(self, scale, side, gap)?,
            None => writer.truth(self, side),
        };
        Some(writer.arena.extract(root))
    }

    /// Builds `mark & test` or `mark -> test`, and names the step if `test` refers to it.
    pub(crate) fn at(&self, mark: &Formula, join: Binary, test: &Formula) -> Formula {
        if !self.names_its_step() {
            return mark.binary(join, test);
        }
        let mut arena = Arena::new();
        let (mark, test) = (arena.import(mark), arena.import(test));
        let root = arena.add(Node::Named(STEP_NAME.into(), join, mark, test));
        arena.extract(root)
    }
}

impl FormulaWriter<'_> {
    fn threshold(
        &mut self,
        quantity: &Quantity,
        scale: Scale,
        side: Side,
        [low, high]: [f64; 2],
    ) -> Option<NodeId> {
        if let (&Quantity::Wait { direction, to, link }, Side::Below) = (quantity, side) {
            let within = window(scale.roundest(low, high.next_down()));
            return within.is_some().then(|| self.search(direction, to, link, within));
        }
        if let (Quantity::Difference(sides), true) = (quantity, high < 0.0) {
            let swapped = Quantity::Difference([sides[1].clone(), sides[0].clone()].into());
            return self.threshold(&swapped, scale, side.other(), [-high, -low]);
        }
        // Counts read best as "at most" and "at least".
        let is_level = matches!(quantity, Quantity::Difference(_)) && (low..=high).contains(&0.0);
        let scale = if is_level { Scale::Number } else { scale };
        let number = match (scale, side) {
            (Scale::Whole, Side::Below) => scale.roundest(low, high - 1.0)?,
            (Scale::Whole, Side::Above) => scale.roundest(low + 1.0, high)?,
            _ => scale.roundest(low, high)?,
        };
        let relation = match side {
            // For a difference, `<` keeps a value that stays the same from counting as a decrease.
            Side::Below if number == 0.0 && low < 0.0 && scale != Scale::Whole => Relation::Less,
            Side::Below if number < high => Relation::AtMost,
            Side::Below => Relation::Less,
            Side::Above if number < high && scale != Scale::Whole => Relation::Greater,
            Side::Above => Relation::AtLeast,
        };
        let (left, right) = match quantity {
            Quantity::Difference(sides) if number == 0.0 => {
                (self.term(&sides[0]), self.term(&sides[1]))
            }
            _ => {
                let kind = if scale == Scale::Time { Literal::Seconds } else { Literal::Number };
                let literal = Term::Literal(kind(Decimal::from_f64(number)?).into());
                (self.term(quantity), self.arena.add(Node::Term(literal)))
            }
        };
        Some(self.compare(relation, left, right))
    }

    fn truth(&mut self, quantity: &Quantity, side: Side) -> NodeId {
        let relation = if side == Side::Above { Relation::Equal } else { Relation::Unequal };
        let holds = match *quantity {
            Quantity::Is { attribute, code } => {
                return self.arena.import(&self.columns.comparison(attribute, relation, code));
            }
            Quantity::Equals(attribute, ref other) => {
                let (left, right) = (self.attribute(attribute, false), self.term(other));
                return self.compare(relation, left, right);
            }
            Quantity::Has(attribute) => {
                let attribute = self.attribute(attribute, false);
                self.arena.add(Node::Predicate(Predicate::Has(attribute)))
            }
            Quantity::Finds { direction, to, link } => self.search(direction, to, link, None),
            _ => unreachable!("the others are numbers"),
        };
        if side == Side::Above { holds } else { self.arena.unary(Unary::Not, holds) }
    }

    fn term(&mut self, quantity: &Quantity) -> NodeId {
        let term = match *quantity {
            Quantity::Attribute(attribute) => return self.attribute(attribute, false),
            Quantity::Previous { attribute, at } => {
                Term::Previous { value: self.attribute(attribute, false), at: self.mark(at, None) }
            }
            Quantity::Count { at, key, window: length } => {
                let link = key.map(|key| Link { here: key, there: key });
                Term::Count { at: self.mark(at, link), within: window(length) }
            }
            Quantity::Total { fold, attribute, at, window: length } => {
                let (value, at) = (self.attribute(attribute, false), self.mark(at, None));
                Term::Fold { fold, value, at, within: window(length) }
            }
            Quantity::Elapsed => Term::Elapsed,
            Quantity::Gap(at) => {
                let (value, at) = (self.term(&Quantity::Elapsed), self.mark(at, None));
                let before = self.arena.add(Node::Term(Term::Previous { value, at }));
                Term::Arithmetic(Arithmetic::Subtract, value, before)
            }
            Quantity::Wait { to, .. } => Term::Since(self.mark(Some(to), None)),
            Quantity::Difference(ref sides) => {
                Term::Arithmetic(Arithmetic::Subtract, self.term(&sides[0]), self.term(&sides[1]))
            }
            _ => unreachable!("the others are truth values"),
        };
        self.arena.add(Node::Term(term))
    }

    fn search(
        &mut self,
        direction: Direction,
        to: usize,
        link: Option<Link>,
        within: Option<Bound>,
    ) -> NodeId {
        let op = if direction == Direction::Past { Unary::Once } else { Unary::Eventually };
        let goal = self.mark(Some(to), link);
        self.arena.add(Node::unary(op, within, goal))
    }

    /// The condition that a step has the mark, and is linked to the named step.
    fn mark(&mut self, mark: Option<usize>, link: Option<Link>) -> NodeId {
        let mark = mark.map(|mark| self.arena.import(&self.columns.marks[mark].formula));
        let same = link.map(|link| {
            let (there, here) =
                (self.attribute(link.there, false), self.attribute(link.here, true));
            self.compare(Relation::Equal, there, here)
        });
        let both = mark.into_iter().chain(same).reduce(|a, b| self.arena.binary(Binary::And, a, b));
        both.unwrap_or_else(|| self.arena.add(Node::True))
    }

    fn attribute(&mut self, attribute: usize, is_of_named_step: bool) -> NodeId {
        let name = Arc::from(&*self.columns.attributes[attribute].name);
        let step = is_of_named_step.then(|| STEP_NAME.into());
        self.arena.add(Node::Term(Term::Attribute { step, name }))
    }

    fn compare(&mut self, relation: Relation, left: NodeId, right: NodeId) -> NodeId {
        self.arena.add(Node::Predicate(Predicate::Compare(relation, left, right)))
    }
}

fn window(seconds: Option<f64>) -> Option<Bound> {
    Some(Bound { measure: Measure::Time, low: 0, high: Some(nanos(seconds?)) })
}
