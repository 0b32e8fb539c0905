//! A reference implementation of the semantics, and random inputs, for the tests of every crate.

mod automata;
mod definition;
mod terms;

pub use automata::{declaration, random_timed_automaton, timed_automaton, timed_traces};
pub use definition::{truth_by_definition, verdicts_by_definition};
pub use terms::{random_rule, random_valued_traces};

use crate::rng::Rng;
use crate::{
    Arena, Binary, Bound, Comparison, Formula, Literal, Measure, Node, NodeId, Relation, Trace,
    TraceInfo, TraceSet, TraceSetBuilder, Unary,
};

/// A formula over these propositions, with every plain operator.
pub fn random_formula(rng: &mut Rng, propositions: &[&str], depth: usize) -> Formula {
    let mut arena = Arena::new();
    let root = grow(rng, &mut arena, propositions, depth, false);
    arena.extract(root)
}

/// `formula` with about half of its `X`, `F`, `G` and `U` replaced by their past counterparts.
pub fn with_past(rng: &mut Rng, formula: &Formula) -> Formula {
    let (mut arena, mut ids) = (Arena::new(), Vec::new());
    for node in formula.nodes() {
        let (node, bound) = (node.map(|operand| ids[operand as usize]), node.bound());
        let turned = match node.in_ltl() {
            Node::Unary(op, a) => {
                let past = Unary::PAST.into_iter().find(|past| past.forward() == op);
                past.map(|op| Node::unary(op, bound, a))
            }
            Node::Binary(Binary::Until, a, b) => Some(Node::binary(Binary::Since, bound, a, b)),
            _ => None,
        };
        ids.push(arena.add(turned.filter(|_| rng.chance(0.5)).unwrap_or(node)));
    }
    arena.extract(ids[formula.root() as usize])
}

/// Like [`random_formula`], also with bounds and with comparisons on the data of [`random_traces`].
pub fn random_rich_formula(rng: &mut Rng, propositions: &[&str], depth: usize) -> Formula {
    let mut arena = Arena::new();
    let root = grow(rng, &mut arena, propositions, depth, true);
    arena.extract(root)
}

fn grow(
    rng: &mut Rng,
    arena: &mut Arena,
    propositions: &[&str],
    depth: usize,
    rich: bool,
) -> NodeId {
    if depth == 0 || rng.chance(0.15) {
        let leaf = match rng.below(16) {
            0 => Node::True,
            1 => Node::False,
            2 => Node::Last,
            3..6 if rich => {
                let (relation, literal) =
                    (rng.pick(&Relation::ALL), Literal::from_f64(rng.below(4) as f64));
                Node::Comparison(
                    Comparison {
                        attribute: rng.pick(&["level", "tier"]).into(),
                        relation,
                        literal,
                    }
                    .into(),
                )
            }
            _ => Node::Proposition(rng.pick(propositions).into()),
        };
        return arena.add(leaf);
    }
    let low = rng.below(3) as i64;
    let high = rng.chance(0.8).then(|| low + rng.below(4) as i64);
    let bound = Bound { measure: rng.pick(&[Measure::Steps, Measure::Time]), low, high };
    let shape = match rng.below(if rich { 15 } else { 12 }) {
        op @ 0..5 => Node::Unary(Unary::LTL[op], 0),
        op @ 5..12 => Node::Binary(Binary::LTL[op - 5], 0, 0),
        12 => Node::UnaryWithin(Unary::Eventually, bound, 0),
        13 => Node::UnaryWithin(Unary::Always, bound, 0),
        _ => Node::BinaryWithin(Binary::Until, bound, 0, 0),
    };
    let node = shape.map(|_| grow(rng, arena, propositions, depth - 1, rich));
    arena.add(node)
}

/// Traces with a length from `lengths`, gaps of 0 to 2 ns, and the attributes `level` and `tier`.
/// Some traces have a trace-level `level`, which their steps' values shadow.
pub fn random_traces(
    rng: &mut Rng,
    propositions: &[&str],
    count: usize,
    lengths: &[usize],
) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for _ in 0..count {
        let density = rng.pick(&[0.02, 0.3, 0.3, 0.7, 0.98]);
        for _ in 0..rng.pick(lengths) {
            let symbol = builder.symbol_of(propositions.iter().filter(|_| rng.chance(density)));
            let level =
                rng.chance(0.5).then(|| builder.attribute("level", &rng.below(4).to_string()));
            builder.step(symbol, Some(rng.below(3) as crate::Nanos), 0, level.as_slice());
        }
        let tier = rng.below(4);
        let attributes = ["tier", "level"].map(|name| builder.attribute(name, &tier.to_string()));
        builder.end_trace(TraceInfo::default(), &attributes[..1 + tier % 2]);
    }
    builder.build()
}

/// The steps and attributes of these traces, in one set.
pub fn collected<'a>(traces: impl IntoIterator<Item = Trace<'a>>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in traces {
        for step in trace.steps() {
            let symbol = builder.symbol_of(step.propositions());
            let attributes = builder.attributes(step.attributes());
            builder.step(symbol, step.gap(), 0, &attributes);
        }
        let attributes = builder.attributes(trace.attributes());
        builder
            .end_trace(TraceInfo { end_gap: trace.end_gap(), ..TraceInfo::default() }, &attributes);
    }
    builder.build()
}
