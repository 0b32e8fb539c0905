//! A prefix tree over a multiset of suffixes. A node is expanded only when a test needs it.

use std::ops::Range;

use spoor_model::SymbolId;

use super::flat_traces::{FlatTraces, Suffix};
use super::step_stats::StepStats;

/// The maximum number of a state's suffixes that the default method's test reads.
const SUFFIXES: usize = 1 << 14;

/// Up to this many outcomes that occur only once may be noise, and do not raise a node's novelty.
const STRAYS: f64 = 3.0;

pub(super) struct Tree {
    /// Each node owns a range of these suffixes, advanced past the node's prefix.
    suffixes: Vec<Suffix>,
    nodes: Vec<Node>,
}

/// A prefix, or a whole suffix if its outcome is the end.
pub(super) struct Node {
    /// The last step of the prefix.
    pub(super) outcome: SymbolId,
    pub(super) tally: StepStats,
    /// The prior weight that the overall frequencies get beside this node's own counts, set when
    /// the node is expanded. It is large if new outcomes keep appearing, as on a site with
    /// thousands of pages.
    pub(super) novelty: f32,
    first: u32,
    /// The children's ids, sorted by outcome. Empty until the node is expanded.
    children: Range<u32>,
}

/// Expands tree nodes, and counts the work of the tests that use it.
pub(super) struct Expander<'a> {
    sample: &'a FlatTraces,
    /// Scratch space with one slot per outcome. All slots are 0 between calls.
    slots: Vec<u32>,
    scratch: Vec<(SymbolId, Suffix)>,
    pub(super) work: u64,
}

impl Tree {
    pub(super) const ROOT: usize = 0;

    pub(super) fn new(suffixes: Vec<Suffix>) -> Self {
        let tally = StepStats { count: suffixes.len() as u32, ..StepStats::default() };
        Self { suffixes, nodes: vec![Node::new(0, tally, 0)] }
    }

    /// Builds a tree over an even subsample of at most [`SUFFIXES`] of `count` suffixes.
    pub(super) fn thinned(count: usize, suffix: impl Fn(usize) -> Suffix) -> Self {
        let kept = count.min(SUFFIXES);
        Self::new((0..kept).map(|index| suffix(index * count / kept)).collect())
    }

    pub(super) fn node(&self, id: usize) -> &Node {
        &self.nodes[id]
    }

    /// The number of suffixes that pass through a node.
    pub(super) fn count(&self, id: usize) -> f64 {
        f64::from(self.nodes[id].tally.count)
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The ids of a node's children. Empty unless the node was expanded.
    pub(super) fn children(&self, id: usize) -> Range<usize> {
        self.nodes[id].children.start as usize..self.nodes[id].children.end as usize
    }

    pub(super) fn child(&self, id: usize, outcome: SymbolId) -> Option<usize> {
        let children = self.children(id);
        let index = self.nodes[children.clone()].binary_search_by_key(&outcome, |it| it.outcome);
        index.ok().map(|index| children.start + index)
    }
}

impl Node {
    fn new(outcome: SymbolId, tally: StepStats, first: u32) -> Self {
        Self { outcome, tally, novelty: 0.0, first, children: 0..0 }
    }
}

impl<'a> Expander<'a> {
    pub(super) fn new(sample: &'a FlatTraces) -> Self {
        Self { sample, slots: vec![0; sample.totals.len()], scratch: Vec::new(), work: 0 }
    }

    /// Makes a node's children, by a counting sort of its suffixes. The node must not be an end.
    pub(super) fn expand(&mut self, tree: &mut Tree, id: usize) {
        if !tree.children(id).is_empty() {
            return;
        }
        let Node { first, tally, .. } = tree.nodes[id];
        let suffixes = &tree.suffixes[first as usize..][..tally.count as usize];
        self.work += 100 + 10 * suffixes.len() as u64;
        self.scratch.clear();
        self.scratch.extend(suffixes.iter().map(|&suffix| (self.sample.outcome(suffix), suffix)));

        let eldest = tree.nodes.len();
        for &(outcome, _) in &self.scratch {
            let count = &mut self.slots[outcome as usize];
            if *count == 0 {
                tree.nodes.push(Node::new(outcome, StepStats::default(), first));
            }
            *count += 1;
        }
        tree.nodes[id].children = eldest as u32..tree.nodes.len() as u32;
        let children = &mut tree.nodes[eldest..];
        children.sort_unstable_by_key(|child| child.outcome);
        let mut next = first;
        for (index, child) in (0..).zip(children.iter_mut()) {
            child.first = next;
            next += std::mem::replace(&mut self.slots[child.outcome as usize], index);
        }
        for &(outcome, suffix) in &self.scratch {
            let child = &mut children[self.slots[outcome as usize] as usize];
            tree.suffixes[(child.first + child.tally.count) as usize] = suffix + 1;
            self.sample.count(suffix, &mut child.tally);
        }
        let (mut singles, mut rare) = (-STRAYS, 1.0);
        for child in children {
            self.slots[child.outcome as usize] = 0;
            match child.tally.count {
                1 => singles += 1.0,
                _ => rare -= self.sample.frequency(child.outcome),
            }
        }
        // A prior of weight `w` gives unseen outcomes a probability of `w * rare / (w + count)`.
        // The Good-Turing estimate of that is `singles / count`. This solves for `w`.
        let room = (rare - singles / f64::from(tally.count)).max(0.01);
        tree.nodes[id].novelty = (singles / room) as f32;
    }
}
