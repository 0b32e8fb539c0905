//! The default method's test: the weight of evidence, in nats, that two bags of suffixes come
//! from different states.
//!
//! After each of the candidate's commonest prefixes, the next symbols and their durations give a
//! Bayes factor between "a distribution of their own" and "that of the safe state".

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use libm::{lgamma, log};

use super::sample::{Sample, Suffix};
use super::suffixes::{Opener, Tree};
use super::tally::Tally;

/// The most prefixes of a candidate that are compared.
const PREFIXES: usize = 32;

/// The prior variance of the logarithm of the ratio of two means that differ.
const LOG_MEAN_VARIANCE: f64 = 4.0;

/// The prior variance of the gap between two mean ranks that differ.
const RANK_VARIANCE: f64 = 0.08;

/// Waits whose variance is such a multiple of their squared mean are about exponential.
const EXPONENTIAL_DISPERSION: Range<f64> = 0.5..2.0;

/// The prior chance that different states differ after a given prefix.
const DIFFERING: f64 = 0.5;

/// A safe state's tree opens no more nodes past this many, which bounds its memory.
const TREE_NODES: usize = 4_096;

/// A candidate's suffixes, ready to be compared with those of each safe state.
pub(super) struct Profile<'a> {
    sample: &'a Sample,
    tree: Tree,
    /// The commonest first, so each comes after its parent.
    prefixes: Vec<Prefix>,
}

struct Prefix {
    node: usize,
    /// An index into `prefixes`; `None` for the empty prefix.
    parent: Option<usize>,
    /// The weight, in steps, of the prior on its next symbol.
    concentration: f64,
    /// The log-probability of its next symbols, knowing nothing of the state.
    alone: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// That the states differ after some prefix. If they are the same, it passes `x` with a chance
    /// of about `exp(-x)` at most.
    pub(super) anywhere: f64,
    /// That they differ after every prefix. It is lowest for the state that predicts best.
    pub(super) everywhere: f64,
}

impl<'a> Profile<'a> {
    pub(super) fn new(
        sample: &'a Sample,
        mut tree: Tree,
        least_concentration: f64,
        opener: &mut Opener,
    ) -> Self {
        let mut prefixes = Vec::new();
        let mut queue = BinaryHeap::from([(0, Reverse(Tree::ROOT), None)]);
        while let Some((_, Reverse(node), parent)) =
            queue.pop().filter(|_| prefixes.len() < PREFIXES)
        {
            opener.open(&mut tree, node);
            for child in tree.children(node).filter(|&it| tree.node(it).outcome != sample.end()) {
                queue.push((tree.node(child).tally.count, Reverse(child), Some(prefixes.len())));
            }
            opener.work += 100 * tree.children(node).len() as u64;
            let concentration = least_concentration.max(tree.node(node).novelty.into());
            // The overall frequencies count these very steps, so leaning on them would flatter.
            let modest = (concentration.min(tree.count(node)) / 4.0).max(1.0);
            let alone = predict(sample, &tree, node, modest, 0.0, |_| 0.0);
            prefixes.push(Prefix { node, parent, concentration, alone });
        }
        Self { sample, tree, prefixes }
    }

    /// Compares with a safe state's tree, and stops early once `anywhere` passes `enough`.
    pub(super) fn weigh(&self, safe: &mut Tree, enough: f64, opener: &mut Opener) -> Evidence {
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
            opener.open(safe, twin);
            opener.work += 150 + 150 * self.tree.children(node).len() as u64;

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
            let [waits, wary] = self.tree.children(node).filter_map(factors).fold([0.0; 2], add);
            evidence.everywhere += symbols + waits;
            evidence.anywhere += doubted(symbols) + doubted(wary);
            if evidence.anywhere > enough {
                break;
            }
        }
        evidence
    }
}

/// The least weight of the prior on a next symbol: the usual novelty of what follows one symbol.
/// A rare prefix has too few suffixes to show its own.
pub(super) fn least_concentration(sample: &Sample, opener: &mut Opener) -> f64 {
    let mut tree = Tree::thinned(sample.len(), |place| place as Suffix);
    opener.open(&mut tree, Tree::ROOT);
    let mut sum = 0.0;
    for node in tree.children(Tree::ROOT) {
        if tree.node(node).outcome != sample.end() {
            opener.open(&mut tree, node);
            sum += tree.count(node) * log(f64::from(tree.node(node).novelty).max(1.0));
        }
    }
    libm::exp(sum / tree.count(Tree::ROOT))
}

/// The log-probability of a node's next symbols under a Dirichlet prior round their overall
/// frequencies, after `total` others were seen, `seen(child)` of them with that child's symbol.
fn predict(
    sample: &Sample,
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

/// The log Bayes factor for two distributions of waits against one. Then a wary one, fit to split
/// a state on. Means tell the most about waits that scatter as exponential ones do, and ranks about others.
fn wait_factors(ours: &Tally, theirs: &Tally, tick: f64) -> [f64; 2] {
    if ours.timed == 0 || theirs.timed == 0 {
        return [0.0; 2];
    }
    let both = ours.plus(theirs);
    let count = f64::from(both.timed);
    let information = f64::from(ours.timed) * f64::from(theirs.timed) / count;
    let mean = |tally: &Tally| tally.waits.mean(tally.timed) + tick;
    let dispersion = both.waits.variance(both.timed) / (mean(&both) * mean(&both));
    if !EXPONENTIAL_DISPERSION.contains(&dispersion) {
        // Ranks are bounded, so no one wait says much. They vary at least as evenly spread ones do.
        let information = information / both.ranks.variance(both.timed).max(1.0 / 12.0);
        let gap = ours.ranks.mean(ours.timed) - theirs.ranks.mean(theirs.timed);
        let ratio = RANK_VARIANCE * information;
        return [0.5 * (information * gap * gap * ratio / (1.0 + ratio) - libm::log1p(ratio)); 2];
    }
    // This is Laplace's approximation. Waits that scatter more each say less about the mean.
    let dispersion = dispersion.max(1.0);
    let gain = |tally: &Tally| f64::from(tally.timed) * log(mean(&both) / mean(tally));
    // Where a few long waits make up the sum, a small bag without one looks very fast by chance.
    // Poisson's deviance asks only how the sum is shared out, and is not fooled.
    let share = |tally: &Tally| -gain(tally) * mean(tally) / mean(&both);
    let gains = gain(ours) + gain(theirs);
    let price = 0.5 * libm::log1p(LOG_MEAN_VARIANCE * information / dispersion);
    [gains, gains.min(share(ours) + share(theirs))].map(|gain| gain / dispersion - price)
}

/// A log Bayes factor, allowing that different states may well agree after any one prefix.
fn doubted(factor: f64) -> f64 {
    if factor > 30.0 {
        factor + log(DIFFERING)
    } else {
        log(1.0 - DIFFERING + DIFFERING * libm::exp(factor))
    }
}
