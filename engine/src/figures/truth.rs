//! Comparisons of numbers and tables, and what they come to together.

use std::cmp::Ordering;

use spoor_model::measure::RowKey;
use spoor_model::{Binary, Relation};

use super::list::{List, Style};
use super::quantity::Quantity;
use super::statistics::no_rows;
use super::table::Table;
use crate::Fault;

/// The comparisons that a truth keeps.
const KEPT: usize = 4;

#[derive(Clone, Debug)]
pub struct Truth {
    pub holds: bool,
    /// The first few that it rests on. Those that decide it come first.
    pub comparisons: Vec<Comparison>,
}

/// It holds if it does in every row.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub relation: Relation,
    pub table: Table<Sides>,
    pub holds: bool,
    /// Whether it is a reason for the truth that it is a part of.
    pub decides: bool,
}

/// One row of a comparison.
#[derive(Clone, Debug)]
pub struct Sides {
    pub left: Quantity,
    pub right: Quantity,
    /// `None` if a side has no value.
    pub holds: Option<bool>,
}

impl Truth {
    pub(crate) fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    pub(crate) fn join(op: Binary, a: Self, b: Self) -> Self {
        let apply = |a: bool, b: bool| match op {
            Binary::And => a && b,
            Binary::Or => a || b,
            Binary::Implies => !a || b,
            _ => a == b,
        };
        let holds = apply(a.holds, b.holds);
        // A side that gives the result whatever the other is, is the reason. Otherwise both are.
        let suffice = [apply(a.holds, !b.holds) == holds, apply(!a.holds, b.holds) == holds];
        let mut comparisons = Vec::new();
        for (side, suffices) in [a, b].into_iter().zip(suffice) {
            let decides = suffices || suffice == [false; 2];
            let marked = |it: Comparison| Comparison { decides: it.decides && decides, ..it };
            comparisons.extend(side.comparisons.into_iter().map(marked));
        }
        comparisons.sort_by_key(|it| !it.decides);
        comparisons.truncate(KEPT);
        Self { holds, comparisons }
    }
}

impl From<Comparison> for Truth {
    fn from(comparison: Comparison) -> Self {
        Self { holds: comparison.holds, comparisons: vec![comparison] }
    }
}

impl Comparison {
    /// Stops if it would hold only for lack of rows, or of values in them.
    pub(crate) fn new(
        left: &Table<Quantity>,
        relation: Relation,
        right: &Table<Quantity>,
    ) -> Result<Self, Fault> {
        let table = left.join(right, |left, right| Sides::new(left, relation, right))?;
        let holds = table.rows.iter().all(|(_, row)| row.holds != Some(false));
        match table.rows.iter().find(|(_, row)| row.holds.is_none()) {
            Some((key, _)) if holds => Err(table.empty_row(key)),
            _ if table.rows.is_empty() => Err(no_rows()),
            _ => Ok(Self { relation, table, holds, decides: true }),
        }
    }

    /// The rows in which it does not hold, in order.
    pub fn failing(&self) -> impl Iterator<Item = &(RowKey, Sides)> + Clone {
        self.table.rows.iter().filter(|(_, row)| row.holds == Some(false))
    }

    /// A few of the rows that have its verdict: those that miss by most, or hold by least.
    pub fn worst(&self, count: usize) -> Vec<&(RowKey, Sides)> {
        let rank = |(_, row): &(RowKey, Sides)| {
            let gap = (row.left.value - row.right.value).abs();
            if self.holds { gap } else { -gap }
        };
        let rows = self.table.rows.iter().filter(|(_, row)| row.holds == Some(self.holds));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        rows.truncate(count);
        rows
    }

    /// Whether the verdict of `row` would turn if its left side were lower.
    pub(crate) fn is_left_high(&self, row: &Sides) -> bool {
        match row.left.order(&row.right) {
            Some(Ordering::Equal) | None => {
                Some(self.relation.accepts(Ordering::Less)) != row.holds
            }
            Some(order) => order.is_gt(),
        }
    }
}

impl Sides {
    fn new(left: &Quantity, relation: Relation, right: &Quantity) -> Result<Self, Fault> {
        let holds = left.order(right).map(|order| relation.accepts(order));
        let row = Self { left: left.clone(), right: right.clone(), holds };
        let Some((list, limit)) = row.list_and_limit() else { return Ok(row) };
        if left.value.is_infinite() && right.value.is_infinite() {
            return Err(Fault::new("both sides are infinite")
                .hint("to leave out the delays that never end, add `unanswered: skip`"));
        }
        // `< 300` beside values such as `250ms` is hardly meant as 300 seconds.
        if list.source.is_converted && limit.style == Style::Plain && limit.value != 0.0 {
            let unit = if list.source.style == Style::Percent { "%" } else { "ms" };
            return Err(Fault::new(
                "the values have a unit, and the number that they are compared with has none",
            )
            .hint(format!("give it one, as in `{}{unit}`", limit.value)));
        }
        Ok(row)
    }

    /// If one side lies among the values of a list, that list and the other side.
    pub fn list_and_limit(&self) -> Option<(&List, &Quantity)> {
        let on_left = self.left.list().map(|list| (list, &self.right));
        on_left.or_else(|| Some((self.right.list()?, &self.left)))
    }
}
