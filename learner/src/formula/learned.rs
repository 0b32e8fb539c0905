//! The answer, and what is known about it.

use spoor_model::{Formula, Stop};

use crate::labels::Counts;

/// What [`learn`](super::learn) found. Counts are over the traces that it learned from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    pub best: Candidate,
    /// The runners-up, best first. None is equivalent to another, or to the best.
    pub alternatives: Vec<Candidate>,
    /// The Pareto frontier: by size, each formula that is more accurate than all smaller ones
    /// found.
    pub frontier: Vec<Candidate>,
    /// Whether it is proven that no smaller formula over the operators and the propositions does as
    /// well as the best. No proof covers the formulae that read times or attributes.
    pub minimal: bool,
    /// A proven lower bound on the size of any formula that does as well as the best.
    pub none_smaller_than: Option<u64>,
    /// The attributes that were searched. `timing` says whether times were searched too.
    pub attributes: Vec<String>,
    pub timing: bool,
    /// What gives the label away, if anything does.
    pub leak: Option<Leak>,
    /// False if chance explains the best formula's accuracy.
    pub significant: bool,
    /// Whether there are too few traces for any formula to be significant.
    pub weak: bool,
    /// The estimated share of wrong labels.
    pub noise: f64,
    /// The traces that look mislabelled, positives first.
    pub suspects: Vec<Suspect>,
    /// How the best formula does on the traces that were held out.
    pub holdout: Option<Confusion>,
    /// Why the learner ended. It is [`Stop::Finished`] only if no proposition or attribute was left
    /// out.
    pub stop: Stop,
    /// With [`Method::Gnn`](super::Method::Gnn), the network that the formula was read from.
    pub network: Option<crate::gnn::Report>,
}

/// Events and attributes that each predict nearly every label alone, and so may merely record it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leak {
    pub events: Vec<String>,
    pub attributes: Vec<String>,
    /// The best formula for the traces without those steps and attributes, if one beats chance.
    pub rest: Option<Candidate>,
    /// How `rest` does on the traces that were held out.
    pub holdout: Option<Confusion>,
}

/// A formula, and how it classifies the traces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    pub formula: Formula,
    pub confusion: Confusion,
}

/// Traces counted by verdict and label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    pub true_positives: usize,
    pub false_positives: usize,
    pub true_negatives: usize,
    pub false_negatives: usize,
}

/// A trace whose label disagrees with a formula that is right about most others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub positive: bool,
    /// The trace's index in its own set.
    pub index: usize,
}

impl Learned {
    /// Whether times or attributes were searched, besides the order of events.
    pub fn is_beyond_order(&self) -> bool {
        self.timing || !self.attributes.is_empty()
    }
}

impl Confusion {
    pub(super) fn from_verdicts(positives: &[bool], negatives: &[bool]) -> Self {
        let accepted = |verdicts: &[bool]| verdicts.iter().filter(|&&holds| holds).count();
        let (true_positives, false_positives) = (accepted(positives), accepted(negatives));
        Self {
            true_positives,
            false_positives,
            true_negatives: negatives.len() - false_positives,
            false_negatives: positives.len() - true_positives,
        }
    }

    pub(super) fn accepted(&self) -> Counts {
        Counts { positives: self.true_positives, negatives: self.false_positives }
    }

    /// The number of traces classified wrongly.
    pub fn errors(&self) -> usize {
        self.false_positives + self.false_negatives
    }

    /// The share of traces classified correctly, or 1 if there are none.
    pub fn accuracy(&self) -> f64 {
        share(self.true_positives + self.true_negatives, self.errors()).unwrap_or(1.0)
    }

    /// The share of accepted traces that are positive, if any is accepted.
    pub fn precision(&self) -> Option<f64> {
        share(self.true_positives, self.false_positives)
    }

    /// The share of positive traces that are accepted, if any is positive.
    pub fn recall(&self) -> Option<f64> {
        share(self.true_positives, self.false_negatives)
    }
}

fn share(these: usize, others: usize) -> Option<f64> {
    (these + others > 0).then(|| these as f64 / (these + others) as f64)
}
