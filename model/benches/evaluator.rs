//! Benchmarks the packed evaluator on a million events and one thread, against a plain loop over
//! steps, and with bounds of very different lengths.
//!
//! Run it with `cargo bench -p spoor-model --bench evaluator`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use spoor_model::rng::Rng;
use spoor_model::testing::random_formula;
use spoor_model::{
    Arena, Binary, Bound, Comparison, Formula, Literal, Measure, Node, NodeId, Relation, TraceInfo,
    TraceSet, TraceSetBuilder, Unary,
};

const EVENTS: usize = 1_000_000;
const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];
const SECOND: i64 = 1_000_000_000;
const ROUNDS: usize = 5;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("one thread");
    let mut rng = Rng::new(1);
    let random = std::iter::repeat_with(|| random_formula(&mut rng, &NAMES, 4));
    let random: Vec<_> = random.filter(|f| (10..=20).contains(&f.size())).take(20).collect();
    let response = owes(Node::Unary(Unary::Eventually, 0));

    for (shape, lengths) in
        [("traces of 1 to 39 steps", 1..40), ("one long trace", EVENTS..EVENTS + 1)]
    {
        let traces = events(&mut rng, lengths);
        println!("{shape:<44}{:>10}{:>10}{:>7}", "packed", "plain", "ratio");
        let packing = time(|| traces.verdicts(&response));
        println!("  {:<42}{packing:>10.1?}", "packing, once for a set");
        for (name, formulae) in [
            (response.to_string(), std::slice::from_ref(&response)),
            ("20 random formulae of size 10 to 20".into(), &random),
        ] {
            let (plain, packed) = compare(formulae, &traces);
            let ratio = plain.as_secs_f64() / packed.as_secs_f64();
            println!("  {name:<42}{packed:>10.1?}{plain:>10.1?}{ratio:>7.0}");
        }
        for formula in swept() {
            println!("  {:<42}{:>10.1?}", formula.to_string(), best(|| traces.verdicts(&formula)));
        }
    }
}

/// `G(a -> op b)`
fn owes(op: Node) -> Formula {
    let mut arena = Arena::new();
    let goal = arena.proposition("b");
    let owed = arena.add(op.map(|_| goal));
    Formula::proposition("a").binary(Binary::Implies, &arena.extract(owed)).unary(Unary::Always)
}

/// A formula for each kind of future and past operator, and one with a comparison.
fn swept() -> Vec<Formula> {
    let plain = [Unary::Next, Unary::Yesterday, Unary::Eventually, Unary::Once];
    let mut operators = plain.map(|op| Node::Unary(op, 0)).to_vec();
    for (measure, unit) in [(Measure::Steps, 1), (Measure::Time, SECOND)] {
        for (low, high) in [(0, 10), (0, 86_400), (5, 10), (43_200, 86_400)] {
            let bound = Bound { measure, low: low * unit, high: Some(high * unit) };
            operators
                .extend([Unary::Eventually, Unary::Once].map(|op| Node::UnaryWithin(op, bound, 0)));
        }
    }
    let (relation, literal) = (Relation::Greater, Literal::from_f64(500.0));
    let test = Comparison { attribute: "amount".into(), relation, literal };
    operators.push(Node::Comparison(test.into()));
    operators.into_iter().map(owes).collect()
}

/// Random events, up to two seconds apart, each with an `amount`.
fn events(rng: &mut Rng, lengths: std::ops::Range<usize>) -> TraceSet {
    let (mut builder, mut left) = (TraceSetBuilder::new(), EVENTS);
    while left > 0 {
        let length = left.min(lengths.start + rng.below(lengths.len()));
        for _ in 0..length {
            let symbol = builder.symbol_of([rng.pick(&NAMES)]);
            let amount = builder.attribute("amount", &rng.below(1000).to_string());
            builder.step(symbol, Some((rng.below(3) as i64 * SECOND).into()), 0, &[amount]);
        }
        builder.end_trace(TraceInfo::default(), &[]);
        left -= length;
    }
    builder.build()
}

/// The time for one formula, plain and packed. Each formula's best round is taken, and those times
/// are averaged.
fn compare(formulae: &[Formula], traces: &TraceSet) -> (Duration, Duration) {
    let (mut plain, mut packed) = (Duration::ZERO, Duration::ZERO);
    for formula in formulae {
        assert_eq!(traces.verdicts(formula), Ok(plain_verdicts(formula, traces)), "{formula}");
        plain += best(|| plain_verdicts(formula, traces));
        packed += best(|| traces.verdicts(formula));
    }
    (plain / formulae.len() as u32, packed / formulae.len() as u32)
}

fn best<T>(work: impl Fn() -> T) -> Duration {
    (0..ROUNDS).map(|_| time(&work)).min().unwrap_or_default()
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    black_box(work());
    started.elapsed()
}

/// One backward pass over each trace, with a truth value for each subformula at this step and at
/// the next. It is linear, compares interned ids, and allocates nothing inside the loop.
fn plain_verdicts(formula: &Formula, traces: &TraceSet) -> Vec<bool> {
    let nodes = formula.nodes();
    let id = |node: &Node| match node {
        Node::Proposition(name) => traces.find_proposition(name),
        _ => None,
    };
    let ids: Vec<_> = nodes.iter().map(id).collect();
    let (mut now, mut next) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut verdicts = Vec::with_capacity(traces.len());
    for trace in traces.iter() {
        for (from_end, &symbol) in trace.symbols().iter().rev().enumerate() {
            let (last, present) = (from_end == 0, traces.symbol(symbol));
            for (index, node) in nodes.iter().enumerate() {
                let at = |id: NodeId| now[id as usize];
                let (strong, weak) = (!last & next[index], last | next[index]);
                now[index] = match *node {
                    Node::True => true,
                    Node::False => false,
                    Node::Last => last,
                    Node::Proposition(_) => ids[index].is_some_and(|id| present.contains(&id)),
                    Node::Unary(Unary::Not, a) => !at(a),
                    Node::Unary(Unary::Next, a) => !last & next[a as usize],
                    Node::Unary(Unary::WeakNext, a) => last | next[a as usize],
                    Node::Unary(Unary::Eventually, a) => at(a) | strong,
                    Node::Unary(Unary::Always, a) => at(a) & weak,
                    Node::Binary(Binary::And, a, b) => at(a) & at(b),
                    Node::Binary(Binary::Or, a, b) => at(a) | at(b),
                    Node::Binary(Binary::Implies, a, b) => !at(a) | at(b),
                    Node::Binary(Binary::Iff, a, b) => at(a) == at(b),
                    Node::Binary(Binary::Until, a, b) => at(b) | at(a) & strong,
                    Node::Binary(Binary::WeakUntil, a, b) => at(b) | at(a) & weak,
                    Node::Binary(Binary::Release, a, b) => at(b) & (at(a) | weak),
                    _ => unreachable!("bounds and comparisons are timed on their own"),
                };
            }
            std::mem::swap(&mut now, &mut next);
        }
        verdicts.push(next[formula.root() as usize]);
    }
    verdicts
}
