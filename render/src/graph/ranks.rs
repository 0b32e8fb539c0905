//! Assigns ranks to a graph's nodes, so that the busiest edges point forwards and are short.

use super::{Edge, Graph};

/// An edge as it is laid out: from the earlier rank to the later.
type Arc = (usize, usize);

/// Returns each node's rank. The start has rank 0, and no edge joins two nodes of the same rank.
pub(super) fn ranks(graph: &Graph) -> Vec<usize> {
    let (count, arcs) = (graph.nodes.len(), break_cycles(graph));
    let mut ranks = vec![0; count];
    while let Some(&(from, to)) = arcs.iter().find(|&&(from, to)| ranks[to] <= ranks[from]) {
        ranks[to] = ranks[from] + 1;
    }
    if let Some(last) = graph.nodes.iter().position(|node| node.is_last) {
        let others = (0..count).filter(|&node| node != last);
        ranks[last] = others.map(|node| ranks[node] + 1).max().unwrap_or(0);
    }
    // Each node now has its lowest possible rank. A node with more outgoing than incoming arcs
    // moves down, next to its nearest successor.
    let mut latest_first: Vec<_> = (1..count).collect();
    latest_first.sort_by_key(|&node| std::cmp::Reverse(ranks[node]));
    for node in latest_first {
        let (before, after) =
            (arcs.iter().filter(|arc| arc.1 == node), arcs.iter().filter(|arc| arc.0 == node));
        let is_pulled = after.clone().count() > before.count();
        if let Some(next) = after.map(|arc| ranks[arc.1]).min().filter(|_| is_pulled) {
            ranks[node] = next - 1;
        }
    }
    ranks
}

/// Makes the graph acyclic. The edges of a maximum spanning tree from the start keep their
/// direction. The other edges are added from the busiest, and are reversed if they close a cycle.
fn break_cycles(graph: &Graph) -> Vec<Arc> {
    let mut edges: Vec<&Edge> = graph.edges.iter().filter(|edge| edge.from != edge.to).collect();
    edges.sort_by(|a, b| b.traffic.total_cmp(&a.traffic));
    let mut is_reached: Vec<_> = (0..graph.nodes.len()).map(|node| node == 0).collect();
    let mut ordered = Vec::new();
    while let Some(next) = edges.iter().position(|it| is_reached[it.from] && !is_reached[it.to]) {
        is_reached[edges[next].to] = true;
        ordered.push(edges.remove(next));
    }
    let mut after = vec![Vec::new(); graph.nodes.len()];
    let arc = |edge: &Edge| {
        let is_back = has_path(&after, edge.to, edge.from);
        let (from, to) = if is_back { (edge.to, edge.from) } else { (edge.from, edge.to) };
        after[from].push(to);
        (from, to)
    };
    ordered.into_iter().chain(edges).map(arc).collect()
}

/// Whether there is a path between two nodes. `after` has the successors of each node.
fn has_path(after: &[Vec<usize>], from: usize, to: usize) -> bool {
    let (mut is_seen, mut stack) = (vec![false; after.len()], vec![from]);
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut is_seen[node], true) {
            stack.extend(&after[node]);
        }
    }
    is_seen[to]
}
