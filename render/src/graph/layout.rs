//! Lays a graph out in layers. Nodes are in the even layers, and each edge's label has a slot in an
//! odd layer, so no edge runs through a node or through another edge's label.

use super::Graph;
use super::layers::Layers;
use super::ranks::ranks;

/// How far a self-loop extends from its node.
pub(super) const LOOP: f64 = 24.0;

/// The space before the start node, for its arrow.
pub(super) const LEAD: f64 = 24.0;

/// The minimum pixels between edges where they meet a node, and from an edge to the node's corner.
const PORT: f64 = 13.0;
const MARGIN: f64 = 4.0;

/// A point or a size. `along` is in the direction from layer to layer, and `across` is within a
/// layer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vec2 {
    pub(super) along: f64,
    pub(super) across: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub(super) centre: Vec2,
    pub(super) size: Vec2,
}

pub(super) struct Layout {
    pub(super) size: Vec2,
    pub(super) nodes: Vec<Rect>,
    /// The label of each edge.
    pub(super) labels: Vec<Rect>,
    /// The points that each edge passes, from its source to its target. A self-loop has none.
    pub(super) routes: Vec<Vec<Vec2>>,
}

/// A layer's position and thickness in the `along` direction.
#[derive(Clone, Copy, Default)]
struct Band {
    centre: f64,
    depth: f64,
}

impl Layout {
    /// `nodes` and `labels` are the sizes of the graph's nodes and of its edges' labels.
    pub(super) fn new(graph: &Graph, mut nodes: Vec<Vec2>, labels: &[Vec2]) -> Self {
        let ranks = ranks(graph);
        let mut layers = Layers::default();
        let mut depths = Vec::new();
        for (id, size) in nodes.iter_mut().enumerate() {
            let others = graph
                .edges
                .iter()
                .filter(|edge| edge.from == id || edge.to == id)
                .map(|edge| ranks[edge.from + edge.to - id]);
            let ports = others
                .clone()
                .filter(|&rank| rank < ranks[id])
                .count()
                .max(others.filter(|&rank| rank > ranks[id]).count());
            size.across = size.across.max(PORT * (ports + 1) as f64);
            let own = graph
                .edges
                .iter()
                .position(|edge| edge.from == id && edge.to == id)
                .map(|edge| labels[edge]);
            layers.add(
                2 * ranks[id],
                [
                    size.across / 2.0,
                    size.across / 2.0 + own.map_or(0.0, |label| LOOP + label.across),
                ],
            );
            depths.push(size.along.max(own.unwrap_or_default().along));
        }
        let mut chains = Vec::new();
        for (edge, label) in graph.edges.iter().zip(labels) {
            let (from, to) = (2 * ranks[edge.from], 2 * ranks[edge.to]);
            let mut chain = vec![edge.from];
            for step in 1..from.abs_diff(to) {
                let size = if step == 1 { *label } else { Vec2::default() };
                chain.push(layers.add(
                    if from < to { from + step } else { from - step },
                    [size.across / 2.0; 2],
                ));
                depths.push(size.along);
            }
            chain.extend((from != to).then_some(edge.to));
            chain.windows(2).for_each(|pair| layers.link(pair[0], pair[1], 0.15 + edge.traffic));
            chains.push(chain);
        }
        layers.reduce_crossings();
        layers.assign_coordinates();

        let first = layers
            .slots
            .iter()
            .map(|slot| slot.centre - slot.extent[0])
            .fold(f64::INFINITY, f64::min);
        layers.slots.iter_mut().for_each(|slot| slot.centre += MARGIN - first);
        let bands = bands(&layers, &depths);
        let centre = |slot: usize| Vec2 {
            along: bands[layers.slots[slot].layer].centre,
            across: layers.slots[slot].centre,
        };
        let nodes: Vec<_> = nodes
            .into_iter()
            .enumerate()
            .map(|(id, size)| Rect { centre: centre(id), size })
            .collect();
        let label = |(chain, &size): (&Vec<usize>, &Vec2)| {
            let Rect { centre: node, size: Vec2 { across, .. } } = nodes[chain[0]];
            let beside =
                Vec2 { across: node.across + across / 2.0 + LOOP + size.across / 2.0, ..node };
            Rect { centre: chain.get(1).map_or(beside, |&slot| centre(slot)), size }
        };
        let size = Vec2 {
            along: bands.last().map_or(0.0, |band| band.centre + band.depth / 2.0) + MARGIN,
            across: layers
                .slots
                .iter()
                .map(|slot| slot.centre + slot.extent[1])
                .fold(0.0, f64::max)
                + MARGIN,
        };
        let routes = chains.iter().map(|chain| route(chain, &layers, &bands, &nodes)).collect();
        Self { size, labels: chains.iter().zip(labels).map(label).collect(), routes, nodes }
    }
}

/// Positions the layers. They are further apart where edges have to go far sideways.
fn bands(layers: &Layers, depths: &[f64]) -> Vec<Band> {
    let mut edge = LEAD;
    let band = |row: &Vec<usize>| {
        let depth = row.iter().map(|&slot| depths[slot]).fold(0.0, f64::max);
        let slots = row.iter().map(|&slot| &layers.slots[slot]);
        let sways = slots.flat_map(|slot| {
            slot.links[1].iter().map(|&(to, _)| (layers.slots[to].centre - slot.centre).abs())
        });
        let centre = edge + depth / 2.0;
        edge += depth + (16.0 + 2.0 * sways.fold(0.0, f64::max).sqrt()).min(64.0);
        Band { centre, depth }
    };
    layers.order.iter().map(band).collect()
}

/// Two points for each slot of the chain: where the edge enters its layer, and where it leaves.
fn route(chain: &[usize], layers: &Layers, bands: &[Band], nodes: &[Rect]) -> Vec<Vec2> {
    let &[from, label, .., to] = chain else { return Vec::new() };
    let sign = if layers.slots[from].layer < layers.slots[to].layer { 1.0 } else { -1.0 };
    let mut points = Vec::new();
    for &slot in chain {
        let Band { centre, depth } = bands[layers.slots[slot].layer];
        let (across, enters, leaves) = match slot {
            _ if slot == from => (port(layers, from, label, nodes), nodes[from].size.along, depth),
            _ if slot == to => {
                (port(layers, to, chain[chain.len() - 2], nodes), -depth, -nodes[to].size.along)
            }
            _ => (layers.slots[slot].centre, -depth, depth),
        };
        points.extend([enters, leaves].map(|at| Vec2 { along: centre + sign * at / 2.0, across }));
    }
    points
}

/// The `across` coordinate where the edge through `neighbour` meets a node. Edges keep their order,
/// so they do not cross there.
fn port(layers: &Layers, node: usize, neighbour: usize, nodes: &[Rect]) -> f64 {
    let (slot, there) = (&layers.slots[node], &layers.slots[neighbour]);
    let links = &slot.links[usize::from(slot.layer < there.layer)];
    let before =
        links.iter().filter(|&&(other, _)| layers.slots[other].centre < there.centre).count();
    let spread = nodes[node].size.across / (links.len() + 1) as f64;
    slot.centre + spread * (before as f64 - (links.len() - 1) as f64 / 2.0)
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;
    use crate::graph::{Edge, Node};

    fn random_graph(rng: &mut Rng) -> Graph {
        let count = 1 + rng.below(12);
        let node = |_| Node::default();
        let mut pairs: Vec<_> = (1..count).map(|to| (rng.below(to), to)).collect();
        pairs.extend((0..count).map(|_| (rng.below(count), rng.below(count))));
        pairs.sort_unstable();
        pairs.dedup();
        let edge = |(from, to)| Edge { from, to, traffic: rng.unit(), ..Edge::default() };
        Graph {
            nodes: (0..count).map(node).collect(),
            edges: pairs.into_iter().map(edge).collect(),
            has_start_arrow: true,
        }
    }

    fn overlap(a: Rect, b: Rect) -> bool {
        2.0 * (a.centre.along - b.centre.along).abs() < a.size.along + b.size.along - 1e-6
            && 2.0 * (a.centre.across - b.centre.across).abs()
                < a.size.across + b.size.across - 1e-6
    }

    #[test]
    fn nodes_and_labels_are_in_the_picture_and_nothing_covers_them() {
        let mut rng = Rng::new(1);
        for _ in 0..60 {
            let graph = random_graph(&mut rng);
            let mut size =
                |_| Vec2 { along: 10.0 + 60.0 * rng.unit(), across: 10.0 + 150.0 * rng.unit() };
            let nodes = (0..graph.nodes.len()).map(&mut size).collect();
            let labels: Vec<_> = (0..graph.edges.len()).map(&mut size).collect();
            let layout = Layout::new(&graph, nodes, &labels);
            let frames = [layout.labels.as_slice(), &layout.nodes].concat();
            for (index, &frame) in frames.iter().enumerate() {
                let Rect { centre, size } = frame;
                assert!(
                    (size.along / 2.0..=layout.size.along - size.along / 2.0)
                        .contains(&centre.along)
                );
                assert!(
                    (size.across / 2.0..=layout.size.across - size.across / 2.0)
                        .contains(&centre.across)
                );
                assert!(!frames[..index].iter().any(|&other| overlap(frame, other)));
                let others = layout.routes.iter().enumerate().filter(|&(edge, _)| edge != index);
                for pair in others.flat_map(|(_, route)| route.windows(2)) {
                    let (along, across) = (
                        pair[0].along.midpoint(pair[1].along),
                        pair[0].across.midpoint(pair[1].across),
                    );
                    assert!(!overlap(
                        frame,
                        Rect { centre: Vec2 { along, across }, size: Vec2::default() }
                    ));
                }
            }
        }
    }
}
