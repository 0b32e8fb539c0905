//! Waits in a hundred or so bins, so that a fit costs the same however many there are.

use libm::log;
use spoor_model::automaton::{Distribution, Moments};

/// The maximum number of waits to read. More would not change a fit.
const WAITS: usize = 1 << 15;

/// A bin is closed once it has this share of the waits, or once its longest wait would exceed
/// [`BIN_RATIO`] times its shortest.
const BIN_SHARE: f64 = 1.0 / 64.0;
const BIN_RATIO: f64 = 1.35;

/// A fixed wait (a point mass) needs at least this share of the waits. There are at most
/// [`FIXED_WAITS`] of them.
const FIXED_SHARE: f64 = 0.02;
const FIXED_WAITS: usize = 3;

/// How many waits on each side of a repeated wait are used to estimate its repeats by chance.
const NEIGHBOURS: usize = 10;

pub(super) struct Histogram {
    /// The bins, from the shortest waits to the longest.
    pub(super) bins: Vec<Bin>,
    pub(super) count: f64,
}

/// A range of waits. Each wait counts as spread evenly over the times that round to it.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub(super) count: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) moments: Moments,
    /// The bin's only wait, if that is 0 or repeats far more often than its neighbours.
    pub(super) fixed: Option<f64>,
}

impl Histogram {
    /// The waits in `apart` get bins of their own, as 0 and other fixed waits do.
    pub(super) fn new(waits: &[f64], tick: f64, apart: &[f64]) -> Self {
        let kept = waits.len().min(WAITS);
        let mut sorted: Vec<f64> =
            (0..kept).map(|index| waits[index * waits.len() / kept]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (fixed, count) = (fixed_waits(&sorted, tick), kept as f64);

        let (mut bins, mut open) = (Vec::new(), Vec::<Bin>::new());
        let mut held = 0.0;
        for tied in sorted.chunk_by(|a, b| a == b) {
            let mut bin = Bin::of_ties(tied[0], tied.len() as f64, tick);
            bin.fixed = Some(tied[0]).filter(|wait| *wait == 0.0 || fixed.contains(wait));
            let is_apart = bin.fixed.is_some() || apart.contains(&tied[0]);
            let is_full =
                |first: &Bin| held >= BIN_SHARE * count || bin.high > BIN_RATIO * first.low;
            if open.first().is_some_and(|first| is_apart || is_full(first)) {
                bins.extend(Bin::joined(&open));
                open.clear();
                held = 0.0;
            }
            if is_apart {
                bins.push(bin);
            } else {
                open.push(bin);
                held += bin.count;
            }
        }
        bins.extend(Bin::joined(&open));
        Self { bins, count }
    }

    /// The same bins, with no fixed wait but 0.
    pub(super) fn smoothed(mut self) -> Self {
        self.bins.iter_mut().for_each(|bin| bin.fixed = bin.fixed.filter(|&wait| wait == 0.0));
        self
    }

    /// The logarithm of the chance that waits from `distribution` fall into these bins.
    pub(super) fn log_likelihood(&self, distribution: &Distribution) -> f64 {
        self.bins.iter().map(|bin| bin.count * distribution.ln_between(bin.low, bin.high)).sum()
    }
}

impl Bin {
    fn of_ties(wait: f64, count: f64, tick: f64) -> Self {
        // An `f64` cannot resolve a nanosecond in a wait of a year.
        let half = (tick / 2.0).max(1e-12 * wait);
        let moments = match wait {
            0.0 => Moments { mean: half / 2.0, log_mean: log(half) - 1.0, log_variance: 1.0 },
            _ => {
                let log_variance = (half / wait) * (half / wait) / 3.0;
                Moments { mean: wait, log_mean: log(wait) - log_variance / 2.0, log_variance }
            }
        };
        Self { count, low: (wait - half).max(0.0), high: wait + half, moments, fixed: None }
    }

    /// Merges `bins`, which are in order, into one.
    pub(super) fn joined(bins: &[Self]) -> Option<Self> {
        let (low, high) = (bins.first()?.low, bins.last()?.high);
        let count: f64 = bins.iter().map(|bin| bin.count).sum();
        let average = |of: &dyn Fn(&Moments) -> f64| {
            bins.iter().map(|bin| bin.count * of(&bin.moments)).sum::<f64>() / count
        };
        let (mean, log_mean) = (average(&|it| it.mean), average(&|it| it.log_mean));
        let log_variance =
            average(&|it| it.log_variance + (it.log_mean - log_mean) * (it.log_mean - log_mean));
        Some(Self {
            count,
            low,
            high,
            moments: Moments { mean, log_mean, log_variance },
            fixed: None,
        })
    }
}

/// The commonest positive waits that repeat too often to come from a smooth distribution.
fn fixed_waits(sorted: &[f64], tick: f64) -> Vec<f64> {
    let total = sorted.len() as f64;
    let (mut found, mut end) = (Vec::new(), 0);
    for tied in sorted.chunk_by(|a, b| a == b) {
        let (start, count) = (end, tied.len() as f64);
        end += tied.len();
        if tied[0] == 0.0 || count < (FIXED_SHARE * total).max(3.0) {
            continue;
        }
        let low = sorted[start.saturating_sub(NEIGHBOURS)];
        let high = sorted[(end + NEIGHBOURS).min(sorted.len()) - 1];
        let near =
            sorted.partition_point(|&it| it <= high) - sorted.partition_point(|&it| it < low);
        let expected = (near as f64 - count) / ((high - low) / tick).max(1.0);
        // Compares the Poisson deviance with the penalty for two parameters: the wait and its
        // weight.
        let evidence = count * (log(count / expected) - 1.0) + expected;
        if count > 4.0 * expected && evidence > 2.0 * log(total) + 4.0 {
            found.push((std::cmp::Reverse(tied.len()), start));
        }
    }
    found.sort_unstable();
    found.into_iter().take(FIXED_WAITS).map(|(_, start)| sorted[start]).collect()
}
