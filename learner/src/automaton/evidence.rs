//! The default method's test: the weight of evidence, in nats, that two multisets of suffixes come
//! from different states.
//!
//! After each of the candidate's most common prefixes, the next symbols and their durations give a
//! Bayes factor between "they have their own distribution" and "they have the safe state's".

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use libm::{lgamma, log};

use super::flat_traces::{FlatTraces, Suffix};
use super::step_stats::StepStats;
use super::suffixes::{Expander, Tree};

/// The maximum number of a candidate's prefixes that are compared.
const PREFIXES: usize = 32;

/// The prior variance of the logarithm of the ratio of two means that differ.
const LOG_MEAN_VARIANCE: f64 = 4.0;

/// The prior variance of the gap between two mean ranks that differ.
const RANK_VARIANCE: f64 = 0.08;

/// Waits are roughly exponential if their variance over their squared mean is in this range.
const EXPONENTIAL_DISPERSION: Range<f64> = 0.5..2.0;

/// The prior chance that different states differ after a given prefix.
const DIFFERING: f64 = 0.5;

/// A safe state's tree is not expanded once it has this many nodes, which bounds its memory.
const TREE_NODES: usize = 4_096;

/// A candidate's suffixes, ready to be compared with those of each safe state.
pub(super) struct CandidateProfile<'a> {
    sample: &'a FlatTraces,
    tree: Tree,
    /// The prefixes to compare, most common first, so each comes after its parent.
    prefixes: Vec<Prefix>,
}

struct Prefix {
    node: usize,
    /// An index into `prefixes`; `None` for the empty prefix.
    parent: Option<usize>,
    /// The concentration of the Dirichlet prior on the next symbol, as a number of steps.
    concentration: f64,
    /// The log-probability of the next symbols under the prior alone.
    alone: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// The evidence that the states differ after some prefix. If they are the same, it exceeds `x`
    /// with a probability of at most about `exp(-x)`.
    pub(super) anywhere: f64,
    /// The evidence that the states differ after every prefix. It is lowest for the safe state that
    /// predicts the candidate best.
    pub(super) everywhere: f64,
}

impl<'a> CandidateProfile<'a> {
    pub(super) fn new(
        sample: &'a FlatTraces,
        mut tree: Tree,
        least_concentration: f64,
        expander: &mut Expander,
    ) -> Self {
        let mut prefixes = Vec::new();
        let mut queue = BinaryHeap::from([(0, Reverse(Tree::ROOT), None)]);
        while let Some((_, Reverse(node), parent)) =
            queue.pop().filter(|_| prefixes.len() < PREFIXES)
        {
            expander.expand(&mut tree, node);
            for child in tree.children(node).filter(|&it| tree.node(it).outcome != sample.end()) {
                queue.push((tree.node(child).tally.count, Reverse(child), Some(prefixes.len())));
            }
            expander.work += 100 * tree.children(node).len() as u64;
            let concentration = least_concentration.max(tree.node(node).novelty.into());
            // The overall frequencies include these same steps, so a strong prior would overfit.
            let modest = (concentration.min(tree.count(node)) / 4.0).max(1.0);
            let alone = predict(sample, &tree, node, modest, 0.0, |_| 0.0);
            prefixes.push(Prefix { node, parent, concentration, alone });
        }
        Self { sample, tree, prefixes }
    }

    /// Compares the candidate with a safe state's tree. Stops early once `anywhere` exceeds
    /// `enough`.
    pub(super) fn compare(
        &self,
        safe: &mut Tree,
        enough: f64,
        expander: &mut Expander,
    ) -> Evidence {
        let mut evidence = Evidence { anywhere: 0.0, everywhere: 0.0 };
        let mut twins: Vec<Option<usize>> = Vec::with_capacity(self.prefixes.len());
        for &Prefix { node, parent, concentration, alone } in &self.prefixes {
            let twin = parent.map_or(Some(Tree::ROOT), |parent| {
                safe.child(twins[parent]?, self.tree.node(node).outcome)
            });
            let can_open =
                |&id: &usize| safe.node_count() < TREE_NODES || !safe.children(id).is_empty();
            let twin = twin.filter(can_open);
            twins.push(twin);
            let Some(twin) = twin else { continue };
            expander.expand(safe, twin);
            expander.work += 150 + 150 * self.tree.children(node).len() as u64;

            let theirs = |child| safe.child(twin, self.tree.node(child).outcome);
            let seen = |child| theirs(child).map_or(0.0, |it| safe.count(it));
            let concentration = concentration.max(safe.node(twin).novelty.into());
            let total = safe.count(twin);
            let symbols =
                alone - predict(self.sample, &self.tree, node, concentration, total, seen);
            let factors = |child| {
                let (ours, theirs) = (self.tree.node(child), safe.node(theirs(child)?));
                Some(wait_factors(&ours.tally, &theirs.tally, self.sample.tick))
            };
            let add = |sum: [f64; 2], term: [f64; 2]| [sum[0] + term[0], sum[1] + term[1]];
            let [waits, conservative] =
                self.tree.children(node).filter_map(factors).fold([0.0; 2], add);
            evidence.everywhere += symbols + waits;
            evidence.anywhere += allow_for_agreement(symbols) + allow_for_agreement(conservative);
            if evidence.anywhere > enough {
                break;
            }
        }
        evidence
    }
}

/// The minimum concentration of the prior on a next symbol: the geometric mean of the novelty after
/// one-symbol prefixes. A rare prefix has too few suffixes to estimate its own.
pub(super) fn least_concentration(sample: &FlatTraces, expander: &mut Expander) -> f64 {
    let mut tree = Tree::thinned(sample.len(), |place| place as Suffix);
    expander.expand(&mut tree, Tree::ROOT);
    let mut sum = 0.0;
    for node in tree.children(Tree::ROOT) {
        if tree.node(node).outcome != sample.end() {
            expander.expand(&mut tree, node);
            sum += tree.count(node) * log(f64::from(tree.node(node).novelty).max(1.0));
        }
    }
    libm::exp(sum / tree.count(Tree::ROOT))
}

/// The log-probability of a node's next symbols under a Dirichlet prior centred on their overall
/// frequencies. The prior is first updated with `total` observations, of which `seen(child)` have
/// that child's symbol.
fn predict(
    sample: &FlatTraces,
    tree: &Tree,
    node: usize,
    concentration: f64,
    total: f64,
    seen: impl Fn(usize) -> f64,
) -> f64 {
    let rising = |from: f64, steps: f64| {
        if steps == 1.0 { log(from) } else { lgamma(from + steps) - lgamma(from) }
    };
    let term = |child: usize| {
        let prior = concentration * sample.frequency(tree.node(child).outcome);
        rising(prior + seen(child), tree.count(child))
    };
    tree.children(node).map(term).sum::<f64>() - rising(concentration + total, tree.count(node))
}

/// Returns the log Bayes factor for two distributions of waits against one, and a conservative
/// version that is safe to split a state on. Roughly exponential waits are compared by their means,
/// and other waits by their ranks.
fn wait_factors(ours: &StepStats, theirs: &StepStats, tick: f64) -> [f64; 2] {
    if ours.timed == 0 || theirs.timed == 0 {
        return [0.0; 2];
    }
    let both = ours.plus(theirs);
    let count = f64::from(both.timed);
    let information = f64::from(ours.timed) * f64::from(theirs.timed) / count;
    let mean = |tally: &StepStats| tally.waits.mean(tally.timed) + tick;
    let dispersion = both.waits.variance(both.timed) / (mean(&both) * mean(&both));
    if !EXPONENTIAL_DISPERSION.contains(&dispersion) {
        // Ranks are bounded, so no single wait dominates. Their variance is taken to be at least
        // that of a uniform distribution.
        let information = information / both.ranks.variance(both.timed).max(1.0 / 12.0);
        let gap = ours.ranks.mean(ours.timed) - theirs.ranks.mean(theirs.timed);
        let ratio = RANK_VARIANCE * information;
        return [0.5 * (information * gap * gap * ratio / (1.0 + ratio) - libm::log1p(ratio)); 2];
    }
    // This is Laplace's approximation. Overdispersed waits each say less about the mean.
    let dispersion = dispersion.max(1.0);
    let gain = |tally: &StepStats| f64::from(tally.timed) * log(mean(&both) / mean(tally));
    // If a few long waits dominate the sum, a small sample that has none looks very fast by chance.
    // The Poisson deviance depends only on how the sum is divided, so it is robust to that.
    let share = |tally: &StepStats| -gain(tally) * mean(tally) / mean(&both);
    let gains = gain(ours) + gain(theirs);
    let price = 0.5 * libm::log1p(LOG_MEAN_VARIANCE * information / dispersion);
    [gains, gains.min(share(ours) + share(theirs))].map(|gain| gain / dispersion - price)
}

/// Adjusts a log Bayes factor for the chance that different states agree after a given prefix.
fn allow_for_agreement(factor: f64) -> f64 {
    if factor > 30.0 {
        factor + log(DIFFERING)
    } else {
        log(1.0 - DIFFERING + DIFFERING * libm::exp(factor))
    }
}
