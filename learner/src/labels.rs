//! The description length of the labels, given a formula's verdict on each trace.

/// A number of traces of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub positives: usize,
    pub negatives: usize,
}

impl Counts {
    pub(crate) fn sum(self) -> usize {
        self.positives + self.negatives
    }

    /// Adds this many traces of one class.
    #[inline(always)]
    pub(crate) fn add(&mut self, is_positive: bool, traces: usize) {
        self.positives += traces * usize::from(is_positive);
        self.negatives += traces * usize::from(!is_positive);
    }

    /// Whether positives are more common among these traces than among `all`.
    #[inline(always)]
    pub(crate) fn favours_positives(self, all: Self) -> bool {
        self.positives * all.negatives > self.negatives * all.positives
    }
}

/// The code for the labels of some traces, given which of them a formula accepts.
pub(crate) struct LabelCode {
    pub all: Counts,
    /// The bits for a right label and for a wrong label, if the noise rate is known.
    known: Option<(f64, f64)>,
    /// Whether errors are weighted inversely to the size of their class.
    is_balanced: bool,
    /// The bits to encode one error rate.
    rate_bits: f64,
    /// `n log n` for small `n`.
    cache: Vec<f64>,
}

impl LabelCode {
    pub(crate) fn new(all: Counts, noise: Option<f64>) -> Self {
        let known = noise.filter(|&rate| rate > 0.0);
        Self {
            all,
            known: known.map(|rate| (-libm::log2(1.0 - rate), -libm::log2(rate))),
            is_balanced: false,
            rate_bits: libm::log2(all.sum().max(1) as f64) / 2.0,
            cache: Vec::new(),
        }
    }

    /// The code for labels that no rule decides, as with most outcomes in business or medicine. The
    /// shortest code would often pick out a small, pure group, so this code favours balanced
    /// accuracy.
    pub(crate) fn balanced(self) -> Self {
        Self { is_balanced: true, ..self }
    }

    /// The same kind of code for other traces.
    pub(crate) fn over(&self, all: Counts) -> Self {
        Self { known: self.known, is_balanced: self.is_balanced, ..Self::new(all, None) }
    }

    /// The same code, with a cache of logarithms for the inner loops.
    pub(crate) fn cached(self) -> Self {
        Self { cache: (0..=self.all.sum()).map(n_log_n).collect(), ..self }
    }

    /// The bits to encode the labels. The code uses either one error rate for all traces, or
    /// separate rates for accepted and rejected traces, whichever is shorter. A rare class needs
    /// the latter.
    #[inline(always)]
    pub(crate) fn bits(&self, accepted: Counts) -> f64 {
        let wrong = self.errors(accepted);
        let right = self.all.sum() - wrong;
        if let Some((right_bits, wrong_bits)) = self.known {
            return right as f64 * right_bits + wrong as f64 * wrong_bits;
        }
        if self.is_balanced {
            return self.balanced_bits(accepted).max(self.split_bits(accepted, self.all));
        }
        let two_rates = self.split_bits(accepted, self.all) + self.rate_bits;
        let one_rate = if wrong < right { self.entropy(wrong, right) } else { f64::INFINITY };
        if one_rate < two_rates { one_rate } else { two_rates }
    }

    /// The bits under the balanced code. It saves what a single error rate would save on two equal
    /// classes that hold the same amount of evidence.
    #[inline(always)]
    fn balanced_bits(&self, accepted: Counts) -> f64 {
        let all = self.all.sum();
        let evidence =
            4.0 * self.all.positives as f64 * self.all.negatives as f64 / (all as f64 * all as f64);
        let right = (self.balanced_accuracy(accepted).max(0.5) * all as f64).round() as usize;
        self.plain_bits(self.all) - evidence * (all as f64 - self.entropy(right, all - right))
    }

    /// The mean of the accuracies on the two classes.
    #[inline(always)]
    pub(crate) fn balanced_accuracy(&self, accepted: Counts) -> f64 {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        (1.0 + share(accepted.positives, self.all.positives)
            - share(accepted.negatives, self.all.negatives))
            / 2.0
    }

    #[inline(always)]
    pub(crate) fn errors(&self, accepted: Counts) -> usize {
        self.all.positives - accepted.positives + accepted.negatives
    }

    /// The bits for the labels of `among`, encoding accepted and rejected traces separately. A
    /// formula and its negation would score the same, so only a formula that favours the positives
    /// saves bits.
    #[inline(always)]
    pub(crate) fn split_bits(&self, accepted: Counts, among: Counts) -> f64 {
        if !accepted.favours_positives(among) {
            return self.plain_bits(among);
        }
        self.plain_bits(accepted)
            + self
                .entropy(among.positives - accepted.positives, among.negatives - accepted.negatives)
    }

    /// The bits for the labels given which traces are in `some`, whichever class that favours.
    #[inline(always)]
    pub(crate) fn apart_bits(&self, some: Counts) -> f64 {
        let Counts { positives, negatives } = self.all;
        self.plain_bits(some) + self.entropy(positives - some.positives, negatives - some.negatives)
    }

    /// The bits for the labels of these traces with no formula.
    #[inline(always)]
    pub(crate) fn plain_bits(&self, traces: Counts) -> f64 {
        self.entropy(traces.positives, traces.negatives)
    }

    #[inline(always)]
    fn entropy(&self, these: usize, others: usize) -> f64 {
        let term = |n: usize| self.cache.get(n).copied().unwrap_or_else(|| n_log_n(n));
        term(these + others) - (term(these) + term(others))
    }
}

#[cold]
fn n_log_n(n: usize) -> f64 {
    n as f64 * libm::log2(n.max(1) as f64)
}
