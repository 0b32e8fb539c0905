//! How well a formula fits the labels.

use spoor_model::{Formula, TraceSet};

use crate::labels::{Counts, LabelCode};

/// The cost of one formula node in bits, on a training set that is large enough.
const NODE_BITS: f64 = 3.5;
/// On a small training set, nodes are cheaper, so that a perfect formula of this size still saves
/// as many bits as it costs.
const AFFORDABLE_NODES: f64 = 40.0;
/// The penalty for failing to separate the traces. It exceeds the cost of a thousand nodes.
const PENALTY_BITS: f64 = 4000.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct LabelFit {
    pub accuracy: f64,
    /// The bits needed to encode the labels, given the formula's verdicts.
    pub bits: f64,
    /// The bits needed to encode the labels without any formula.
    unexplained: f64,
}

impl LabelFit {
    /// The fit of a formula that accepts `accepted` of `all` traces. Both are
    /// `[positives, negatives]`.
    pub(super) fn new(accepted: [usize; 2], all: [usize; 2]) -> Self {
        let [accepted, all] =
            [accepted, all].map(|[positives, negatives]| Counts { positives, negatives });
        let code = LabelCode::new(all, None);
        let accuracy = (all.sum() - code.errors(accepted)) as f64 / all.sum().max(1) as f64;
        Self { accuracy, bits: code.split_bits(accepted, all), unexplained: code.plain_bits(all) }
    }

    /// The fit of each formula on these positives and negatives.
    pub(super) fn of_each(
        formulae: &[Formula],
        classes: [&TraceSet; 2],
    ) -> Result<Vec<Self>, String> {
        let [positives, negatives] = classes
            .map(|class| class.verdicts_of_each(formulae).map_err(|error| error.to_string()));
        let accepted = |verdicts: Vec<bool>| verdicts.into_iter().filter(|&holds| holds).count();
        let fit = |(a, b)| Self::new([accepted(a), accepted(b)], classes.map(TraceSet::len));
        Ok(positives?.into_iter().zip(negatives?).map(fit).collect())
    }

    /// The description length: the bits to encode both a formula of this size and the labels.
    pub(super) fn cost(self, size: f64) -> f64 {
        self.bits + (self.unexplained / AFFORDABLE_NODES).clamp(0.01, NODE_BITS) * size
    }

    /// [`Self::cost`], plus a penalty for any error if the formula has to separate the traces.
    pub(super) fn penalised_cost(self, size: f64, separating: bool) -> f64 {
        self.cost(size) + if separating && self.accuracy < 1.0 { PENALTY_BITS } else { 0.0 }
    }

    /// Whether a formula of this size saves more bits than it takes.
    pub(super) fn pays(self, size: f64) -> bool {
        self.cost(size) < self.unexplained
    }
}
