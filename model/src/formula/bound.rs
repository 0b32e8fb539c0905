//! The windows of bounded operators.

use std::fmt;

use crate::spelling;
use crate::time::Nanos;

/// An inclusive range of distances from the current step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub measure: Measure,
    pub low: i64,
    /// `None` for no upper end.
    pub high: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Steps,
    /// In nanoseconds.
    Time,
}

impl Bound {
    pub fn contains(self, distance: i64) -> bool {
        distance >= self.low && self.high.is_none_or(|high| distance <= high)
    }

    /// Whether this bound contains every distance that `other` does.
    pub(crate) fn covers(self, other: Self) -> bool {
        self.measure == other.measure
            && self.low <= other.low
            && self.high.is_none_or(|end| other.high.is_some_and(|high| high <= end))
    }

    /// The ends of a time bound. Empty for a step bound.
    pub fn time_limits(self) -> Vec<Nanos> {
        let ends = [self.low].into_iter().chain(self.high);
        ends.filter(|_| self.measure == Measure::Time).map(Nanos::from).collect()
    }

    /// One end of the bound, as a spec writes it.
    pub(crate) fn spell(self, distance: i64) -> String {
        match self.measure {
            Measure::Steps => distance.to_string(),
            Measure::Time => spelling::duration(distance.into()),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let low =
            if self.low == 0 && self.high.is_some() { String::new() } else { self.spell(self.low) };
        write!(out, "[{low}..{}]", self.high.map_or_else(String::new, |high| self.spell(high)))
    }
}
