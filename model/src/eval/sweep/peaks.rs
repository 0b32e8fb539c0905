//! Lets a search skip the ranges of an index in which a term is too small or too large.

use std::ops::Range;

use super::Value;
use super::frame::Frame;
use crate::eval::scalar::Scalar;
use crate::formula::{Direction, Relation};

/// The entries under one leaf of the tree.
const LEAF: usize = 16;
/// Floats only select candidate steps, so this tolerance is safely above their rounding error.
const SLACK: f64 = 1e-14;

/// A segment tree with the maximum of a term over each range of an index's entries. To search for
/// small values, the tree holds the negated values.
#[derive(Clone)]
pub(super) struct Peaks<'a> {
    /// A term that depends on the step, and the fixed term that it is compared with.
    sides: [Value<'a>; 2],
    sign: f64,
    /// Whether the search is for steps where the comparison fails. That includes steps where a side
    /// is not a number.
    is_negated: bool,
    /// The root is at 1, and the leaves are the second half.
    tree: Vec<f64>,
}

impl<'a> Peaks<'a> {
    /// A tree for finding the steps where `sides` satisfy `relation`, or do not if `is_negated`.
    pub(super) fn new(sides: [Value<'a>; 2], relation: Relation, is_negated: bool) -> Self {
        let wants_large = matches!(relation, Relation::Greater | Relation::AtLeast) != is_negated;
        let sign = if wants_large { 1.0 } else { -1.0 };
        Self { sides, sign, is_negated, tree: Vec::new() }
    }

    /// The nearest subrange of `entries` that may contain a matching step.
    pub(super) fn narrow(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        entries: Range<usize>,
    ) -> Option<Range<usize>> {
        if entries.is_empty() {
            return None;
        }
        let number = match self.sides[1].at(frame, 0) {
            Some(Scalar::Number(number)) => number,
            other => return (self.is_negated || other.is_some()).then_some(entries),
        };
        let wanted = self.sign * number.to_f64();
        let wanted = wanted.min(f64::MAX) - wanted.abs().clamp(f64::MIN_POSITIVE, f64::MAX) * SLACK;
        let (leaves, is_past) = (self.tree.len() / 2, direction == Direction::Past);
        let mut node = leaves + if is_past { entries.end - 1 } else { entries.start } / LEAF;
        // Move up and sideways to the first node that reaches `wanted`, then down to its nearest
        // such leaf.
        while !self.reaches(node, wanted) {
            while node > 1 && node.is_multiple_of(2) == is_past {
                node /= 2;
            }
            node = (node > 1).then_some(node ^ 1)?;
        }
        while node < leaves {
            let near = 2 * node + usize::from(is_past);
            node = if self.reaches(near, wanted) { near } else { near ^ 1 };
        }
        let start = (node - leaves) * LEAF;
        Some(entries.start.max(start)..entries.end.min(start + LEAF))
    }

    fn reaches(&self, node: usize, wanted: f64) -> bool {
        self.tree[node] >= wanted
    }

    /// Builds the tree. `steps` gives the step of each index entry.
    pub(super) fn build(
        &mut self,
        frame: &mut Frame<'a>,
        steps: impl ExactSizeIterator<Item = usize>,
    ) {
        let leaves = steps.len().div_ceil(LEAF).next_power_of_two();
        // NaN marks a node with no steps under it.
        self.tree = vec![f64::NAN; 2 * leaves];
        for (entry, step) in steps.enumerate() {
            let height = match self.sides[0].at(frame, step) {
                Some(Scalar::Number(number)) => self.sign * number.to_f64(),
                _ if self.is_negated => f64::INFINITY,
                _ => continue,
            };
            let leaf = &mut self.tree[leaves + entry / LEAF];
            *leaf = leaf.max(height);
        }
        for at in (1..leaves).rev() {
            self.tree[at] = self.tree[2 * at].max(self.tree[2 * at + 1]);
        }
    }
}
