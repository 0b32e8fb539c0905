//! Predictions for open cases, with what they were made from.

use spoor_model::automaton::Automaton;
use spoor_model::prediction::{Mismatch, Prediction, Remaining};
use spoor_model::{Formula, Trace, TraceSet};

#[derive(Debug)]
pub struct Predictions {
    /// In the file's order.
    pub cases: TraceSet,
    pub automaton: Automaton,
    pub rule: Option<Formula>,
    /// By case.
    pub each: Vec<Prediction>,
}

/// One number of a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    P10,
    Median,
    P90,
    Probability,
}

impl Predictions {
    /// The cases that have a step which the automaton cannot take, each with the first such step.
    pub fn mismatches(&self) -> impl Iterator<Item = (Trace<'_>, &Mismatch)> + Clone {
        self.cases
            .iter()
            .zip(&self.each)
            .filter_map(|(case, it)| Some((case, it.mismatch.as_ref()?)))
    }

    /// The events that the rule names and the automaton lacks. No case is expected to get them.
    pub fn unknown_events(&self) -> Vec<&str> {
        let known = || self.automaton.symbols().iter().flat_map(|symbol| symbol.propositions());
        let are_same = |a: &str, b: &str| {
            a == b || self.cases.ignores_case() && a.to_lowercase() == b.to_lowercase()
        };
        let named = self.rule.iter().flat_map(Formula::propositions);
        named.filter(|name| !known().any(|event| are_same(event, name))).collect()
    }
}

impl Measure {
    /// The percentiles of the remaining time.
    pub const REMAINING: [Self; 3] = [Self::P10, Self::Median, Self::P90];

    pub fn name(self) -> &'static str {
        self.as_series()[0]
    }

    /// Its name, as the one series of a chart.
    pub fn as_series(self) -> &'static [&'static str] {
        match self {
            Self::P10 => &["p10"],
            Self::Median => &["median"],
            Self::P90 => &["p90"],
            Self::Probability => &["probability"],
        }
    }

    /// In seconds, or as a share of 1.
    pub fn of(self, prediction: &Prediction) -> Option<f64> {
        let remaining =
            |percentile: fn(Remaining) -> f64| prediction.forecast.remaining.map(percentile);
        match self {
            Self::P10 => remaining(|it| it.p10),
            Self::Median => remaining(|it| it.median),
            Self::P90 => remaining(|it| it.p90),
            Self::Probability => prediction.chance.map(|chance| chance.value),
        }
    }
}
