//! Computes each span's depth, order and self time in the tree of spans.

use std::cmp::Reverse;

use spoor_model::Nanos;

/// A span or a span event.
pub(super) struct Node {
    pub(super) parent: Option<usize>,
    /// Whether the span names no parent. A span whose parent is missing from the files is not a
    /// root.
    pub(super) is_root: bool,
    pub(super) start: Nanos,
    pub(super) end: Option<Nanos>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) depth: u32,
    /// When a depth-first walk enters and leaves the span. This orders steps with equal times: a
    /// parent encloses its children, and children that start together keep their order.
    pub(super) ranks: [i64; 2],
    /// The span's duration, minus the time in which any of its children runs.
    pub(super) self_time: Option<Nanos>,
}

/// Computes the position of each node. A cycle of parents is broken at its first node.
pub(super) fn positions(nodes: &[Node]) -> Vec<Position> {
    let mut by_parent: Vec<_> = (0..nodes.len()).collect();
    by_parent.sort_by_key(|&index| {
        let Node { parent, is_root, start, end } = nodes[index];
        // Of roots that start together the longer goes first, as it may enclose the others.
        (parent, start, Reverse(end.filter(|_| is_root)))
    });
    let children = |parent| {
        let before = |bound| by_parent.partition_point(|&index| nodes[index].parent < Some(bound));
        &by_parent[before(parent)..before(parent + 1)]
    };
    let (mut positions, mut rank) = (vec![Position::default(); nodes.len()], 0);
    // An entry with a depth enters a node, and an entry with `None` leaves it.
    let mut stack: Vec<_> = by_parent.iter().rev().map(|&root| (root, Some(0))).collect();
    while let Some((index, depth)) = stack.pop() {
        let position = &mut positions[index];
        rank += 1;
        match depth {
            None => position.ranks[1] = rank,
            Some(_) if position.ranks[0] > 0 => {}
            Some(depth) => {
                let self_time =
                    self_time(&nodes[index], children(index).iter().map(|&it| &nodes[it]));
                *position = Position { depth, ranks: [rank, 0], self_time };
                stack.push((index, None));
                stack.extend(children(index).iter().rev().map(|&child| (child, Some(depth + 1))));
            }
        }
    }
    positions
}

/// The `children` must be sorted by start time.
fn self_time<'a>(node: &Node, children: impl Iterator<Item = &'a Node>) -> Option<Nanos> {
    let (end, mut reached, mut own) = (node.end?, node.start, 0);
    for child in children {
        own += child.start.clamp(reached, end) - reached;
        reached = child.end.unwrap_or(child.start).max(child.start).clamp(reached, end);
    }
    Some(own + end - reached)
}
