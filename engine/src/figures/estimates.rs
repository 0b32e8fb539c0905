//! Numbers that are estimated by simulation, and their margins of error.

use std::cmp::Ordering;

use spoor_model::Relation;
use spoor_model::prediction::{Chance, Prediction};
use spoor_model::spelling::counted;

use super::list::Style;
use super::quantity::Quantity;
use crate::Measure;

impl Quantity {
    pub(crate) fn probability(chance: Chance) -> Self {
        Self {
            interval: chance.interval(),
            note: chance.runs.map(|runs| counted(runs, "simulated run")),
            parts: chance.runs.map(|runs| ("runs", runs as f64)).into_iter().collect(),
            ..Self::plain(chance.value)
        }
    }

    /// The given `measure` of a prediction. The result has no value if the prediction lacks that
    /// measure.
    pub(crate) fn predicted(prediction: &Prediction, measure: Measure) -> Self {
        let number = Self::plain(measure.of(prediction).unwrap_or(f64::NAN));
        match prediction.chance.filter(|_| measure == Measure::Probability) {
            Some(chance) => Self { style: Style::Percent, interval: chance.interval(), ..number },
            None => Self { style: Style::Seconds, ..number },
        }
    }

    /// The margin of error, if the number comes from a simulation.
    pub fn error(&self) -> Option<f64> {
        self.interval.map(|(low, high)| (self.value - low).max(high - self.value))
    }

    /// Whether the two numbers' margins of error allow `self relation other` to be either true or
    /// false.
    pub(super) fn leaves_open(&self, relation: Relation, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.ends(), other.ends());
        let orders = [
            (Ordering::Less, low < other_high),
            (Ordering::Equal, low <= other_high && other_low <= high),
            (Ordering::Greater, high > other_low),
        ];
        let allows =
            |verdict| orders.iter().any(|&(it, can_be)| can_be && relation.accepts(it) == verdict);
        self.interval.or(other.interval).is_some() && allows(true) && allows(false)
    }
}
