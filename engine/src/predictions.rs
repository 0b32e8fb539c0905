//! Predictions for open cases, with the inputs that produced them.

use spoor_model::automaton::Automaton;
use spoor_model::prediction::{Mismatch, Prediction, Remaining};
use spoor_model::{Formula, Trace, TraceSet};

#[derive(Debug)]
pub struct Predictions {
    /// The cases, in the order of their file.
    pub cases: TraceSet,
    pub automaton: Automaton,
    pub rule: Option<Formula>,
    /// One prediction per case.
    pub each: Vec<Prediction>,
}

/// Selects one of the numbers in a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    P10,
    Median,
    P90,
    Probability,
}

impl Predictions {
    /// The cases with a step that the automaton cannot take, each with its first such step.
    pub fn mismatches(&self) -> impl Iterator<Item = (Trace<'_>, &Mismatch)> + Clone {
        self.cases
            .iter()
            .zip(&self.each)
            .filter_map(|(case, it)| Some((case, it.mismatch.as_ref()?)))
    }

    /// The events that the rule names but the automaton lacks. These are never predicted to occur.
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

    /// The measure's name, as the list of series for a chart that has only this series.
    pub fn as_series(self) -> &'static [&'static str] {
        match self {
            Self::P10 => &["p10"],
            Self::Median => &["median"],
            Self::P90 => &["p90"],
            Self::Probability => &["probability"],
        }
    }

    /// This measure of `prediction`: a time in seconds, or a probability from 0 to 1.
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
