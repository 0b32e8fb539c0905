//! A comparison of two numbers, or of two tables row by row.

use std::cmp::Ordering;

use spoor_model::Relation;
use spoor_model::measure::RowKey;

use super::list::{List, Style};
use super::quantity::Quantity;
use super::statistics::no_rows;
use super::table::Table;
use crate::Fault;

#[derive(Clone, Debug)]
pub struct Comparison {
    pub relation: Relation,
    pub table: Table<Sides>,
    /// Whether no row fails.
    pub holds: bool,
    /// Whether this comparison is a reason for the verdict of the claim that contains it.
    pub decides: bool,
}

/// One row of a comparison.
#[derive(Clone, Debug)]
pub struct Sides {
    pub left: Quantity,
    pub right: Quantity,
    /// `None` if a side has no value, or if a simulation's error allows both verdicts.
    pub holds: Option<bool>,
    /// Whether the row holds only because of the left operand of a `|` or a `->`.
    pub is_exempt: bool,
}

impl Comparison {
    pub(crate) fn new(
        left: &Table<Quantity>,
        relation: Relation,
        right: &Table<Quantity>,
    ) -> Result<Self, Fault> {
        left.require_numbers().and(right.require_numbers())?;
        let side = |number: Option<&Quantity>| number.cloned().unwrap_or_else(Quantity::none);
        let table = left.join(right, |a, b| Sides::new(side(a), relation, side(b)))?;
        // Only a comparison of two numbers reports an undecided row here. In a table, another row
        // may still fail, so an undecided row is an error only if no row fails.
        let open = table.only().and_then(|row| row.undecided(relation, None));
        open.map_or(Ok(Self::of_rows(relation, table)), Err)
    }

    fn of_rows(relation: Relation, table: Table<Sides>) -> Self {
        let holds = table.rows.iter().all(|(_, row)| row.holds != Some(false));
        Self { relation, table, holds, decides: true }
    }

    /// The rows in which the comparison is false, in order.
    pub fn failing(&self) -> impl Iterator<Item = &(RowKey, Sides)> + Clone {
        self.table.rows.iter().filter(|(_, row)| row.holds == Some(false))
    }

    /// Up to `count` rows that have the comparison's verdict and are not exempt. These are the rows
    /// that fail by the widest margin, or that hold by the narrowest.
    pub fn worst(&self, count: usize) -> Vec<&(RowKey, Sides)> {
        let rank = |(_, row): &(RowKey, Sides)| {
            let gap = (row.left.value - row.right.value).abs();
            if self.holds { gap } else { -gap }
        };
        let rows = self
            .table
            .rows
            .iter()
            .filter(|(_, row)| row.holds == Some(self.holds) && !row.is_exempt);
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        rows.truncate(count);
        rows
    }

    /// Whether the verdict of `row` would change if its left side were lower.
    pub(crate) fn is_left_high(&self, row: &Sides) -> bool {
        match row.left.order(&row.right) {
            Some(Ordering::Equal) | None => {
                Some(self.relation.accepts(Ordering::Less)) != row.holds
            }
            Some(order) => order.is_gt(),
        }
    }

    pub(super) fn is_of_tables(&self) -> bool {
        self.table.only().is_none()
    }

    pub(super) fn has_exemptions(&self) -> bool {
        self.table.rows.iter().any(|(_, row)| row.is_exempt)
    }

    pub(super) fn require_values(&self) -> Result<(), Fault> {
        match self.table.rows.iter().find(|(_, row)| row.holds.is_none()) {
            Some((key, row)) => Err((row.undecided(self.relation, Some(self.table.title(key))))
                .unwrap_or_else(|| self.table.empty_row(key))),
            None if self.table.rows.is_empty() => Err(no_rows()),
            None => Ok(()),
        }
    }

    /// The comparison with the opposite relation, and so the opposite verdict in each row.
    pub(super) fn negated(&self) -> Self {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        let is_opposite = |other: &Relation| {
            orders.iter().all(|&it| other.accepts(it) != self.relation.accepts(it))
        };
        let relation = Relation::ALL.into_iter().find(is_opposite).expect("each has an opposite");
        Self::of_rows(
            relation,
            self.table.map(|row| Sides { holds: row.holds.map(|it| !it), ..row.clone() }),
        )
    }

    /// The same comparison, except that it also holds in each row whose entry in `verdicts` equals
    /// `exempting`.
    pub(super) fn unless(
        &self,
        verdicts: &Table<Option<bool>>,
        exempting: bool,
    ) -> Result<Self, Fault> {
        let table = self.table.join(verdicts, |row, verdict| {
            let none = || Sides::new(Quantity::none(), self.relation, Quantity::none());
            let row = row.cloned().map_or_else(none, Ok)?;
            Ok(match verdict.copied().flatten() {
                _ if row.holds == Some(true) => row,
                Some(verdict) if verdict == exempting => {
                    Sides { holds: Some(true), is_exempt: true, ..row }
                }
                Some(_) => row,
                None => Sides { holds: None, ..row },
            })
        })?;
        Ok(Self::of_rows(self.relation, table))
    }
}

impl Sides {
    fn new(left: Quantity, relation: Relation, right: Quantity) -> Result<Self, Fault> {
        check_units(&left, &right).and(check_units(&right, &left))?;
        let holds = left.order(&right).map(|order| relation.accepts(order));
        let holds = holds.filter(|_| !left.leaves_open(relation, &right));
        Ok(Self { left, right, holds, is_exempt: false })
    }

    /// The error for a row whose verdict is within a simulation's margin of error. The `title`
    /// names the row, if it is in a table.
    fn undecided(&self, relation: Relation, title: Option<String>) -> Option<Fault> {
        self.left.leaves_open(relation, &self.right).then(|| {
            let (left, right, op) = (self.left.figure(), self.right.figure(), relation.symbol());
            let row = title.map(|title| format!("for {title}, ")).unwrap_or_default();
            Fault::new(format!(
                "cannot decide: {row}`{left} {op} {right}` is within the simulation's error"
            ))
            .hint("leave more room for the error, or raise the `runs` option; no simulation shows exactly 0% or 100%")
        })
    }

    /// If one side is on the scale of a list's values, as a median is, returns that list and the
    /// other side.
    pub fn list_and_limit(&self) -> Option<(&List, &Quantity)> {
        let on_left = self.left.list().map(|list| (list, &self.right));
        on_left.or_else(|| Some((self.right.list()?, &self.left)))
    }
}

/// Fails if comparing `measured` with `limit` is probably a mistake, such as a missing unit.
fn check_units(measured: &Quantity, limit: &Quantity) -> Result<(), Fault> {
    let is_bare = limit.is_constant() && limit.style == Style::Plain;
    let needs =
        |message, unit| Err(Fault::new(message).hint(format!("write `{}{unit}`", limit.value)));
    match (measured.style, measured.list()) {
        (_, Some(_)) if measured.value.is_infinite() && limit.value.is_infinite() => {
            Err(Fault::new("both sides are infinite")
                .hint("to leave out the delays that never end, add `unanswered: skip`"))
        }
        (Style::Seconds, Some(_)) if limit.style == Style::Percent => Err(Fault::new(
            "this compares a length of time with a percentage",
        )
        .hint("for the share of steps that are in time, write `share(…, F[..1h] …, at: …)`")),
        (Style::Percent, _) if limit.style == Style::Seconds && !measured.is_constant() => {
            Err(Fault::new("this compares a percentage with a length of time")
                .hint("put the deadline in the formula, as in `F[..1h] …`, and compare with `90%`"))
        }
        // For values such as `250ms`, `< 300` is unlikely to mean 300 seconds.
        (style, Some(list)) if list.source.is_converted && is_bare && limit.value != 0.0 => needs(
            "the values have a unit, and the limit has none",
            if style == Style::Percent { "%" } else { "ms" },
        ),
        (Style::Percent, None)
            if (measured.part("total").is_some() || measured.case().is_some())
                && is_bare
                && limit.value > 1.0 =>
        {
            needs("a share is at most 1, so this limit lacks its `%`", "%")
        }
        _ => Ok(()),
    }
}
