//! Combines comparisons with Boolean operators. On tables, `!`, `|` and `->` apply row by row.

use spoor_model::Binary;

use super::comparison::Comparison;
use super::table::Table;
use crate::Fault;

/// The maximum number of comparisons of plain numbers that a [`Truth`] keeps.
const KEPT: usize = 4;

#[derive(Clone, Debug)]
pub struct Truth {
    pub holds: bool,
    /// The comparisons that the verdict depends on, with the deciding comparisons first. The claim
    /// holds only if every comparison of tables in this list holds.
    pub comparisons: Vec<Comparison>,
}

impl Truth {
    pub(crate) fn negated(self) -> Result<Self, Fault> {
        match &self.comparisons[..] {
            _ if !self.has_tables() => Ok(Self { holds: !self.holds, ..self }),
            [only] if !only.has_exemptions() => Ok(only.negated().into()),
            _ => Err(Fault::new("on tables, `!` takes a single comparison")
                .hint("turn each comparison round instead")),
        }
    }

    pub(crate) fn join(op: Binary, a: Self, b: Self) -> Result<Self, Fault> {
        let exempting = op == Binary::Or;
        match (op, a.has_tables(), b.has_tables()) {
            (Binary::And, ..) | (_, false, false) => Ok(Self::join_whole(op, a, b)),
            (Binary::Or | Binary::Implies, true, true) => b.unless(&a, exempting),
            (Binary::Or | Binary::Implies, false, true) if a.holds == exempting => {
                Ok(Self { holds: true, ..a })
            }
            (Binary::Or | Binary::Implies, false, true) => Ok(b),
            (Binary::Or, true, false) => Self::join(op, b, a),
            _ => Err(unjoinable()),
        }
    }

    /// Fails if the claim holds only because a table has no rows, or a row has no value.
    pub(crate) fn require_values(&self) -> Result<(), Fault> {
        self.comparisons.iter().filter(|_| self.holds).try_for_each(Comparison::require_values)
    }

    fn has_tables(&self) -> bool {
        self.comparisons.iter().any(Comparison::is_of_tables)
    }

    fn join_whole(op: Binary, a: Self, b: Self) -> Self {
        let apply = |a: bool, b: bool| match op {
            Binary::And => a && b,
            Binary::Or => a || b,
            Binary::Implies => !a || b,
            _ => a == b,
        };
        let holds = apply(a.holds, b.holds);
        // A side is the reason for the result if it determines the result alone. If neither side
        // does, both are reasons.
        let suffice = [apply(a.holds, !b.holds) == holds, apply(!a.holds, b.holds) == holds];
        let mut comparisons = Vec::new();
        for (side, suffices) in [a, b].into_iter().zip(suffice) {
            let decides = suffices || suffice == [false; 2];
            let marked = |it: Comparison| Comparison { decides: it.decides && decides, ..it };
            comparisons.extend(side.comparisons.into_iter().map(marked));
        }
        comparisons.sort_by_key(|it| !it.decides);
        let mut plain = 0..;
        comparisons.retain(|it| it.is_of_tables() || plain.next() < Some(KEPT));
        Self { holds, comparisons }
    }

    /// The same claim, with an exemption for each row in which `other` has the verdict `exempting`.
    fn unless(self, other: &Self, exempting: bool) -> Result<Self, Fault> {
        if !self.comparisons.iter().chain(&other.comparisons).all(Comparison::is_of_tables) {
            return Err(unjoinable());
        }
        let mut verdicts = Table::of_one(Some(true));
        for comparison in &other.comparisons {
            verdicts = verdicts.join(&comparison.table, |all, row| {
                Ok(match (all.copied().flatten(), row.and_then(|it| it.holds)) {
                    (Some(false), _) | (_, Some(false)) => Some(false),
                    (all, own) => all.and(own),
                })
            })?;
        }
        if !exempting && verdicts.rows.iter().all(|(_, verdict)| *verdict == Some(false)) {
            return Err(Fault::new(
                "no row meets the condition before `->`, so nothing would be checked",
            )
            .hint("show its table to see the numbers"));
        }
        let parts =
            self.comparisons.iter().map(|it| it.unless(&verdicts, exempting).map(Self::from));
        let parts = parts.collect::<Result<Vec<_>, _>>()?.into_iter();
        Ok(parts.reduce(|a, b| Self::join_whole(Binary::And, a, b)).expect("it has a table"))
    }
}

impl From<Comparison> for Truth {
    fn from(comparison: Comparison) -> Self {
        Self { holds: comparison.holds, comparisons: vec![comparison] }
    }
}

fn unjoinable() -> Fault {
    Fault::new("these comparisons cannot be joined row by row")
        .hint("give each the same `by:`, or make one number of a table with `min(…)` or `max(…)`")
}
