//! How well a learned formula fits the labels.

use spoor_learner::formula::{Confusion, Suspect};

use crate::{Learning, Rule};

/// A rule has few errors if they are at most these shares of all traces and of the rarer class.
const FEW_OF_ALL: f64 = 0.05;
const FEW_OF_RARER: f64 = 0.25;

/// The size of a group of traces, and how many of them are positive.
#[derive(Clone, Copy)]
pub struct Group {
    pub positives: usize,
    pub total: usize,
}

/// The traces, grouped by whether they match a formula.
#[derive(Clone, Copy)]
pub struct Fit {
    pub matching: Group,
    pub rest: Group,
    pub all: Group,
}

impl Group {
    fn new(positives: usize, negatives: usize) -> Self {
        Self { positives, total: positives + negatives }
    }

    /// The share of positive traces, or `None` if the group is empty.
    pub fn rate(self) -> Option<f64> {
        (self.total > 0).then(|| self.positives as f64 / self.total as f64)
    }

    fn negatives(self) -> usize {
        self.total - self.positives
    }
}

impl Fit {
    pub fn of(confusion: &Confusion) -> Self {
        let matching = Group::new(confusion.true_positives, confusion.false_positives);
        let rest = Group::new(confusion.false_negatives, confusion.true_negatives);
        let all = Group::new(
            matching.positives + rest.positives,
            matching.negatives() + rest.negatives(),
        );
        Self { matching, rest, all }
    }

    /// The mean of the accuracies on the two classes, or `None` if a class is empty.
    pub fn balanced_accuracy(self) -> Option<f64> {
        let share = |right: usize, class: usize| (class > 0).then(|| right as f64 / class as f64);
        let of_positives = share(self.matching.positives, self.all.positives)?;
        Some((of_positives + share(self.rest.negatives(), self.all.negatives())?) / 2.0)
    }
}

impl Rule {
    /// Whether this is the result of a learner that [found no rule](Learning::found_rule).
    pub fn is_missing(&self) -> bool {
        self.learning.as_ref().is_some_and(|learning| !learning.found_rule())
    }
}

impl Learning {
    /// Whether the learned formula should be shown. A formula that is not statistically significant
    /// is shown only if there are too few traces to test it, or if the options ask for an exact
    /// fit.
    pub fn found_rule(&self) -> bool {
        let must_fit =
            self.options.number("noise") == Some(0.0) || self.options.flag("minimal") == Some(true);
        self.learned.significant || self.learned.weak || must_fit
    }

    /// The traces whose label differs from the rule's verdict, including held-out traces. The
    /// positive traces come first.
    pub fn unexplained(&self) -> Vec<Suspect> {
        if !self.found_rule() || self.errors() == 0 {
            return Vec::new();
        }
        let of_class = |positive| {
            let verdicts = self.sample.class(positive).verdicts(&self.learned.best.formula);
            let verdicts = verdicts.unwrap_or_default().into_iter().enumerate();
            verdicts
                .filter(move |&(_, holds)| holds != positive)
                .map(move |(index, _)| Suspect { positive, index })
        };
        [true, false].into_iter().flat_map(of_class).collect()
    }

    /// Whether the rule is wrong so rarely that its errors are more likely to be wrong labels.
    pub(crate) fn doubts_labels(&self) -> bool {
        let (positives, negatives) = (self.sample.positives.len(), self.sample.negatives.len());
        let is_under = |share: f64, of: usize| self.errors() as f64 <= share * of as f64;
        self.learned.significant
            && is_under(FEW_OF_ALL, positives + negatives)
            && is_under(FEW_OF_RARER, positives.min(negatives))
    }

    fn errors(&self) -> usize {
        self.learned.best.confusion.errors() + self.learned.holdout.map_or(0, |it| it.errors())
    }
}
