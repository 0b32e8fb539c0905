//! Leads a search past the stretches of a trace in which a term is too small, or too large.

use std::ops::Range;

use super::frame::{Frame, Version};
use super::scalar::Scalar;
use super::{Mask, Value};
use crate::formula::{Direction, Relation};

/// The steps under one leaf of the tree.
const LEAF: usize = 16;
/// Floats only propose steps, so they are given more slack than their rounding takes.
const SLACK: f64 = 1e-14;

/// A segment tree with the greatest value of a term in each stretch of one trace. To look for small
/// values, it holds their negatives. It is built on first use.
#[derive(Clone)]
pub(super) struct Peaks<'a> {
    masks: Vec<Mask<'a>>,
    /// A term of the step, and the term that it has to reach.
    sides: [Value<'a>; 2],
    sign: f64,
    /// Whether a step is wanted just where the comparison fails, as it does without two numbers.
    is_denied: bool,
    /// The root is at 1, and the leaves are the second half.
    tree: Vec<f64>,
    version: Version,
}

impl<'a> Peaks<'a> {
    /// For the steps where `sides` are in this order, or if it `is_denied`, where they are not.
    pub(super) fn new(
        masks: Vec<Mask<'a>>,
        sides: [Value<'a>; 2],
        relation: Relation,
        is_denied: bool,
    ) -> Self {
        let wants_large = matches!(relation, Relation::Greater | Relation::AtLeast) != is_denied;
        let sign = if wants_large { 1.0 } else { -1.0 };
        Self { masks, sides, sign, is_denied, tree: Vec::new(), version: 0 }
    }

    /// The nearest stretch of `steps` that may have a wanted step.
    pub(super) fn narrow(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        steps: Range<usize>,
    ) -> Option<Range<usize>> {
        if self.version != frame.trace_version {
            self.build(frame);
        }
        let number = match self.sides[1].at(frame, 0) {
            Some(Scalar::Number(number)) => number,
            other => return (self.is_denied || other.is_some()).then_some(steps),
        };
        let wanted = self.sign * number.to_f64();
        let wanted = wanted.min(f64::MAX) - wanted.abs().clamp(f64::MIN_POSITIVE, f64::MAX) * SLACK;
        let (leaves, is_past) = (self.tree.len() / 2, direction == Direction::Past);
        let mut node =
            leaves + if is_past { steps.end.checked_sub(1)? } else { steps.start } / LEAF;
        // Up and along to the first node that reaches it, and then down on its near side.
        while !self.reaches(node, wanted) {
            while node > 1 && (node.is_multiple_of(2)) == is_past {
                node /= 2;
            }
            node = (node > 1).then_some(node ^ 1)?;
        }
        while node < leaves {
            let near = 2 * node + usize::from(is_past);
            node = if self.reaches(near, wanted) { near } else { near ^ 1 };
        }
        let start = (node - leaves) * LEAF;
        Some(steps.start.max(start)..steps.end.min(start + LEAF))
    }

    fn reaches(&self, node: usize, wanted: f64) -> bool {
        self.tree[node] >= wanted
    }

    fn build(&mut self, frame: &mut Frame<'a>) {
        let leaves = frame.end().div_ceil(LEAF).next_power_of_two();
        // No step is under a node that is NaN.
        (self.version, self.tree) = (frame.trace_version, vec![f64::NAN; 2 * leaves]);
        for step in 0..frame.end() {
            if self.masks.iter().all(|&(table, truth)| frame.bit(table, step) == truth) {
                let height = match self.sides[0].at(frame, step) {
                    Some(Scalar::Number(number)) => self.sign * number.to_f64(),
                    _ if self.is_denied => f64::INFINITY,
                    _ => continue,
                };
                let leaf = &mut self.tree[leaves + step / LEAF];
                *leaf = leaf.max(height);
            }
        }
        (1..leaves)
            .rev()
            .for_each(|at| self.tree[at] = self.tree[2 * at].max(self.tree[2 * at + 1]));
    }
}
