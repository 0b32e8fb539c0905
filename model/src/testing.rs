//! The definition of LTLf as plain code, and random inputs, for the tests of every crate.

mod automata;

pub use automata::{declaration, random_timed_automaton, timed_automaton, timed_traces};

use crate::rng::Rng;
use crate::{
    Arena, Binary, Bound, Comparison, Formula, Literal, Measure, Node, NodeId, Relation, Trace,
    TraceInfo, TraceSet, TraceSetBuilder, Unary,
};

/// Whether `formula` holds at each step of `trace`, straight from the definitions. It is quadratic.
pub fn truth_by_definition(formula: &Formula, trace: Trace<'_>) -> Vec<bool> {
    let end = trace.len().max(1);
    let step = |i: usize| (i < trace.len()).then(|| trace.step(i));
    let distance = |bound: Bound, i: usize, j: usize| match bound.measure {
        Measure::Steps => (j - i) as i64,
        Measure::Time => {
            (i + 1..=j).filter_map(|k| trace.step(k).gap()).sum::<crate::Nanos>() as i64
        }
    };
    let mut tables: Vec<Vec<bool>> = Vec::new();
    for node in formula.nodes() {
        let at = |id: NodeId, i: usize| tables[id as usize][i];
        let until = |a, b, i: usize| (i..end).find(|&j| at(b, j) || !at(a, j)).map(|j| at(b, j));
        let holds = |i: usize| match *node {
            Node::True => true,
            Node::False => false,
            Node::Last => i + 1 == end,
            Node::Proposition(ref name) => {
                step(i).is_some_and(|step| step.propositions().any(|p| p == &**name))
            }
            Node::Comparison(ref test) => (step(i).into_iter().flat_map(|step| step.attributes()))
                .chain(trace.attributes())
                .find(|(name, _)| *name == test.attribute)
                .is_some_and(|(_, value)| test.accepts(&value.text())),
            Node::Unary(Unary::Not, a) => !at(a, i),
            Node::Unary(Unary::Next, a) => i + 1 < end && at(a, i + 1),
            Node::Unary(Unary::WeakNext, a) => i + 1 == end || at(a, i + 1),
            Node::Unary(Unary::Eventually, a) => (i..end).any(|j| at(a, j)),
            Node::Unary(Unary::Always, a) => (i..end).all(|j| at(a, j)),
            Node::Binary(Binary::And, a, b) => at(a, i) && at(b, i),
            Node::Binary(Binary::Or, a, b) => at(a, i) || at(b, i),
            Node::Binary(Binary::Implies, a, b) => !at(a, i) || at(b, i),
            Node::Binary(Binary::Iff, a, b) => at(a, i) == at(b, i),
            Node::Binary(Binary::Until, a, b) => until(a, b, i).unwrap_or(false),
            Node::Binary(Binary::WeakUntil, a, b) => until(a, b, i).unwrap_or(true),
            Node::Binary(Binary::Release, a, b) => {
                (i..end).find(|&j| at(a, j) || !at(b, j)).is_none_or(|j| at(b, j))
            }
            Node::EventuallyWithin(bound, a) => {
                (i..end).any(|j| at(a, j) && bound.contains(distance(bound, i, j)))
            }
            Node::AlwaysWithin(bound, a) => {
                (i..end).all(|j| at(a, j) || !bound.contains(distance(bound, i, j)))
            }
            Node::UntilWithin(bound, a, b) => (i..end).any(|j| {
                at(b, j) && (i..j).all(|k| at(a, k)) && bound.contains(distance(bound, i, j))
            }),
        };
        let table = (0..end).map(holds).collect();
        tables.push(table);
    }
    tables.swap_remove(formula.root() as usize)
}

/// For each trace, whether it satisfies `formula` by [`truth_by_definition`].
pub fn verdicts_by_definition(formula: &Formula, traces: &TraceSet) -> Vec<bool> {
    traces.iter().map(|trace| truth_by_definition(formula, trace)[0]).collect()
}

/// A formula over these propositions, with every plain operator.
pub fn random_formula(rng: &mut Rng, propositions: &[&str], depth: usize) -> Formula {
    let mut arena = Arena::new();
    let root = grow(rng, &mut arena, propositions, depth, false);
    arena.extract(root)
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
        op @ 0..5 => Node::Unary(Unary::ALL[op], 0),
        op @ 5..12 => Node::Binary(Binary::ALL[op - 5], 0, 0),
        12 => Node::EventuallyWithin(bound, 0),
        13 => Node::AlwaysWithin(bound, 0),
        _ => Node::UntilWithin(bound, 0, 0),
    };
    let node = shape.map(|_| grow(rng, arena, propositions, depth - 1, rich));
    arena.add(node)
}

/// Traces with a length from `lengths`, gaps of 0 to 2 ns, and the attributes `level` and `tier`.
/// Some have a `level` of their own, which their steps hide.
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
