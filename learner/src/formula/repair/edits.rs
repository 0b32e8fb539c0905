//! The single edits that a repair is made of, each with its cost in nodes.

use spoor_model::{
    Arena, Binary, Bound, Formula, Measure, Node, NodeId, Relation, TraceSet, Unary,
};

use crate::formula::thresholds;

/// The most places in a formula that are edited, nearest the root first.
const PLACES: usize = 200;
/// The most propositions that edits bring in, and the most thresholds tried for a comparison.
const PROPOSITIONS: usize = 40;
const CUTS: usize = 100;

/// Round numbers, which are scaled by powers of ten or by units of time.
const ROUND: [i64; 16] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 45, 50, 100, 200];
const UNITS: [i64; 10] = {
    const SECOND: i64 = 1_000_000_000;
    [
        1,
        1000,
        100_000,
        1_000_000,
        100_000_000,
        SECOND,
        60 * SECOND,
        3600 * SECOND,
        86_400 * SECOND,
        604_800 * SECOND,
    ]
};

pub(super) struct Editor {
    propositions: Vec<Node>,
    /// For each attribute that the formula has a threshold on, its numbers in order.
    numbers: Vec<(String, Vec<f64>)>,
}

/// An occurrence of a subformula, with the place above it and which of that one's operands it is.
struct Place {
    node: NodeId,
    above: Option<(usize, usize)>,
}

impl Editor {
    /// `formula` is wrong about the first `wrong` traces of `sample`, whose propositions are favoured.
    pub(super) fn new(
        traces: &TraceSet,
        sample: &TraceSet,
        wrong: usize,
        formula: &Formula,
    ) -> Self {
        let [all, failing] = [sample, &sample.select(0..wrong)].map(TraceSet::proposition_counts);
        let mut ids: Vec<_> = (0..all.len()).filter(|&id| all[id].1 > 0).collect();
        let lead =
            |id: usize| (failing[id].1 * sample.len()).abs_diff(all[id].1 * wrong) + failing[id].1;
        ids.sort_by_key(|&id| std::cmp::Reverse(lead(id)));
        let propositions = ids
            .iter()
            .take(PROPOSITIONS)
            .map(|&id| Node::Proposition(sample.proposition(id as u32).into()));
        let attributes =
            formula.nodes().iter().filter_map(thresholds::of).map(|(test, _)| &test.attribute);
        let numbers = attributes.map(|name| (name.clone(), thresholds::numbers(traces, name)));
        Self { propositions: propositions.collect(), numbers: numbers.collect() }
    }

    /// Shows `visit` each edit of `formula` with its cost, for as long as it answers true.
    pub(super) fn edit(&self, formula: &Formula, mut visit: impl FnMut(Formula, f64) -> bool) {
        let mut places = vec![Place { node: formula.root(), above: None }];
        for at in 0..PLACES {
            let Some(&Place { node, .. }) = places.get(at) else { return };
            places.extend(
                formula[node]
                    .operands()
                    .enumerate()
                    .map(|(side, node)| Place { node, above: Some((at, side)) }),
            );
            let mut arena = Arena::new();
            // Importing into an empty arena keeps the ids.
            arena.import(formula);
            for (mut new, cost) in self.replacements(&mut arena, node) {
                let mut place = &places[at];
                while let Some((above, side)) = place.above {
                    place = &places[above];
                    let mut sides = 0..;
                    new = arena.add(
                        formula[place.node]
                            .map(|old| if sides.next() == Some(side) { new } else { old }),
                    );
                }
                if !visit(arena.extract(new), cost) {
                    return;
                }
            }
        }
    }

    fn replacements(&self, arena: &mut Arena, old: NodeId) -> Vec<(NodeId, f64)> {
        let node = arena[old].clone();
        let mut edits: Vec<_> =
            self.variants(&node).into_iter().map(|(node, cost)| (arena.add(node), cost)).collect();
        let size = |arena: &Arena, id| arena.extract(id).size() as f64;
        edits.extend(
            node.operands()
                .map(|kept| (kept, (size(arena, old) - size(arena, kept)).clamp(1.0, 4.0))),
        );
        edits.extend(Unary::LTL.map(|op| (arena.unary(op, old), 1.25)));

        for proposition in &self.propositions {
            let atom = arena.add(proposition.clone());
            for (literal, cost) in [(atom, 2.0), (arena.unary(Unary::Not, atom), 2.1)] {
                let wrapped = [Unary::Next, Unary::Eventually, Unary::Always]
                    .map(|op| (arena.unary(op, literal), cost + 1.0));
                for (other, cost) in [(literal, cost)].into_iter().chain(wrapped) {
                    edits.extend(
                        [Binary::And, Binary::Or].map(|op| (arena.binary(op, old, other), cost)),
                    );
                }
                for op in [Binary::Until, Binary::WeakUntil] {
                    edits.extend(
                        [(old, literal), (literal, old)]
                            .map(|(a, b)| (arena.binary(op, a, b), cost + 0.25)),
                    );
                }
            }
        }
        edits
    }

    /// `node` with another operator, name or number.
    fn variants(&self, node: &Node) -> Vec<(Node, f64)> {
        let mut variants = Vec::new();
        match *node {
            Node::Unary(op, a) => {
                let kin = if Unary::PAST.contains(&op) { &Unary::PAST[..] } else { &Unary::LTL };
                variants.extend(kin.iter().map(|&op| (Node::Unary(op, a), 1.0)))
            }
            Node::Binary(op, a, b) => {
                variants.extend(Binary::LTL.map(|op| (Node::Binary(op, a, b), 1.0)));
                variants.push((Node::Binary(op, b, a), 1.0));
            }
            Node::UnaryWithin(op, bound, a) => {
                variants.extend(bounds(bound).map(|it| (node.clone().with_bound(it.0), it.1)));
                variants.push((Node::Unary(op, a), 1.0));
            }
            Node::BinaryWithin(op, bound, a, b) => {
                variants.extend(bounds(bound).map(|it| (node.clone().with_bound(it.0), it.1)));
                variants.push((Node::Binary(op, a, b), 1.0));
            }
            Node::Comparison(ref test) => {
                let related = |relation| spoor_model::Comparison { relation, ..(**test).clone() };
                variants.extend(
                    Relation::ALL.map(|relation| (Node::Comparison(related(relation).into()), 1.0)),
                );
            }
            _ => variants.extend(self.propositions.iter().map(|other| (other.clone(), 1.0))),
        }
        if let Some((test, number)) = thresholds::of(node)
            && let Some((_, numbers)) =
                self.numbers.iter().find(|(name, _)| *name == test.attribute)
            && let (Some(&least), Some(&most)) = (numbers.first(), numbers.last())
        {
            let margin = (most - least).max(1.0);
            let numbers = [&[least - margin], &numbers[..], &[most + margin]].concat();
            let pairs = numbers
                .windows(2)
                .step_by(numbers.len().div_ceil(CUTS))
                .chain(numbers.windows(2).next_back());
            let cut = |pair: &[f64]| {
                (
                    thresholds::cut_between(test, pair[0], pair[1])[0].clone(),
                    nudge((pair[0] - number) / margin),
                )
            };
            variants.extend(pairs.map(cut));
        }
        variants
    }
}

/// `bound` with one end moved to a round number.
fn bounds(bound: Bound) -> impl Iterator<Item = (Bound, f64)> {
    let units = if bound.measure == Measure::Time { &UNITS[..] } else { &[1, 10, 100, 1000] };
    let ends = units.iter().flat_map(|unit| ROUND.map(|round| round * unit)).chain([0, 7, 9]);
    let distance = |from: i64, to: i64| nudge(libm::log2((to as f64 + 1.0) / (from as f64 + 1.0)));
    ends.flat_map(move |end| {
        let low = (bound.low > 0 && bound.high.is_none_or(|high| end <= high))
            .then(|| (Bound { low: end, ..bound }, distance(bound.low, end)));
        let high = bound
            .high
            .filter(|_| end >= bound.low)
            .map(|high| (Bound { high: Some(end), ..bound }, distance(high, end)));
        low.into_iter().chain(high)
    })
}

/// The cost of moving a number: under that of any other edit, and less the nearer it stays.
fn nudge(distance: f64) -> f64 {
    1.0 - 0.5 / (1.0 + distance.abs())
}
