//! The columns that have an entry for each step.

use super::SymbolId;
use crate::time::{Nanos, Time};

/// The steps of some traces, end to end.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub symbols: Vec<SymbolId>,
    /// The time since the previous step. This column may end after its last known value.
    pub gaps: Vec<Time>,
    /// The row that has the step's attributes and its place.
    pub rows: Vec<u32>,
}

impl Steps {
    #[inline]
    pub(super) fn push(&mut self, symbol: SymbolId, gap: Option<Nanos>, row: u32) {
        if let Some(gap) = gap {
            self.gaps.resize(self.symbols.len(), Time::NONE);
            self.gaps.push(Time::new(gap.max(0)));
        }
        self.symbols.push(symbol);
        self.rows.push(row);
    }

    pub(super) fn append(&mut self, other: Self) {
        if self.symbols.is_empty() {
            return *self = other;
        } else if !other.gaps.is_empty() {
            self.gaps.resize(self.symbols.len(), Time::NONE);
            self.gaps.extend(other.gaps);
        }
        self.symbols.extend(other.symbols);
        self.rows.extend(other.rows);
    }
}
