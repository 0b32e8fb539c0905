//! A scope is the set of steps that a test applies to. It turns a cut into a formula.

use spoor_model::{Binary, Formula, Unary};

use super::cut::Cut;
use crate::quantities::{Columns, Mark, Quantity};

#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    First,
    Last,
    Anywhere,
    At(&'a Mark),
}

impl<'a> Scope<'a> {
    /// The scopes that every scan has.
    pub(super) fn usual(columns: &'a Columns) -> impl Iterator<Item = Self> {
        [Self::First, Self::Last, Self::Anywhere]
            .into_iter()
            .chain(columns.marks.iter().map(Self::At))
    }

    /// The scope's steps in one trace, counted from the trace's first step.
    pub(super) fn steps(self, columns: &Columns, trace: usize) -> impl Iterator<Item = usize> {
        let all = columns.steps(trace);
        let (start, last) = (all.start, all.len() - 1);
        let (steps, mark) = match self {
            Self::First => (0..1, None),
            Self::Last => (last..last + 1, None),
            Self::Anywhere => (0..last + 1, None),
            Self::At(mark) => (0..last + 1, Some(mark)),
        };
        steps.filter(move |step| mark.is_none_or(|mark| mark.holds[start + step]))
    }

    /// Whether it makes sense to test `quantity` here.
    pub(super) fn suits(self, quantity: &Quantity, columns: &Columns) -> bool {
        let of_trace = |attribute: usize| columns.attributes[attribute].is_of_trace;
        let is_constant = |quantity: &Quantity| match *quantity {
            Quantity::Attribute(it) | Quantity::Has(it) | Quantity::Is { attribute: it, .. } => {
                of_trace(it)
            }
            _ => false,
        };
        match (self, quantity) {
            _ if is_constant(quantity) => matches!(self, Self::First),
            (_, Quantity::Difference(sides)) if sides.iter().all(is_constant) => {
                matches!(self, Self::First)
            }
            // At steps without the mark, the gap since the mark is the same as the wait since it.
            (Self::At(mark), &Quantity::Gap(Some(at))) => std::ptr::eq(mark, &columns.marks[at]),
            (_, Quantity::Gap(Some(_))) => false,
            (Self::At(_), _) => true,
            _ => !quantity.names_its_step(),
        }
    }

    /// The formula that accepts the traces which `cut` sets apart as mostly positive.
    pub(super) fn formula(
        self,
        quantity: &Quantity,
        cut: &Cut,
        columns: &Columns,
    ) -> Option<Formula> {
        let test = quantity.test(columns, cut.side, cut.gap)?;
        let test = if cut.is_negated { test.unary(Unary::Not) } else { test };
        let (outer, join) = match (self, cut.is_universal) {
            (Self::Last, _) | (_, false) => (Unary::Eventually, Binary::And),
            _ => (Unary::Always, Binary::Implies),
        };
        let body = match self {
            Self::First => return Some(test),
            Self::Anywhere => test,
            Self::Last => Formula::last().binary(join, &test),
            Self::At(mark) => quantity.at(&mark.formula, join, &test),
        };
        Some(body.unary(outer))
    }
}
