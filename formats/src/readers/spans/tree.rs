//! The trees that spans make, and what they say of each span.

use std::cmp::Reverse;

use spoor_model::Nanos;

/// A span or an event within one.
pub(super) struct Node {
    pub(super) parent: Option<usize>,
    /// Whether it names no parent. One whose parent the files lack is no root.
    pub(super) is_root: bool,
    pub(super) start: Nanos,
    pub(super) end: Option<Nanos>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) depth: u32,
    /// When a walk through the trees enters and leaves it. That orders the steps of one instant: a
    /// parent surrounds its children, and children that start together keep their order.
    pub(super) ranks: [i64; 2],
    /// Its length, less the time in which some child of it runs.
    pub(super) self_time: Option<Nanos>,
}

/// By node. Nodes that are their own ancestors are cut apart at the first of them.
pub(super) fn positions(nodes: &[Node]) -> Vec<Position> {
    let mut by_parent: Vec<_> = (0..nodes.len()).collect();
    by_parent.sort_by_key(|&index| {
        let Node { parent, is_root, start, end } = nodes[index];
        // Of roots that start together, the longer one may well surround the other.
        (parent, start, Reverse(end.filter(|_| is_root)))
    });
    let children = |parent| {
        let before = |bound| by_parent.partition_point(|&index| nodes[index].parent < Some(bound));
        &by_parent[before(parent)..before(parent + 1)]
    };
    let (mut positions, mut rank) = (vec![Position::default(); nodes.len()], 0);
    // Each with its depth, or with none if it is to be left.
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

/// The `children` are in order of start.
fn self_time<'a>(node: &Node, children: impl Iterator<Item = &'a Node>) -> Option<Nanos> {
    let (end, mut reached, mut own) = (node.end?, node.start, 0);
    for child in children {
        own += child.start.clamp(reached, end) - reached;
        reached = child.end.unwrap_or(child.start).max(child.start).clamp(reached, end);
    }
    Some(own + end - reached)
}
