//! Short ways to write and draw automata and timed traces.

use crate::automaton::{Automaton, Declaration, Distribution, Edge, Symbol};
use crate::rng::Rng;
use crate::{TraceInfo, TraceSet, TraceSetBuilder};

/// A connected automaton whose states each read two to four of the events `e0`, `e1`, … and end
/// with a probability of about `ending`. Its mean waits lie between 0.1 and 100 seconds.
pub fn random_timed_automaton(
    rng: &mut Rng,
    states: usize,
    symbols: usize,
    ending: f64,
) -> Automaton {
    let mut events: Vec<_> = (0..symbols).map(|id| Symbol::event(format!("e{id}"))).collect();
    let mut edges = Vec::new();
    for state in 0..states {
        rng.shuffle(&mut events);
        let weights: Vec<f64> =
            (0..symbols.min(2 + rng.below(3))).map(|_| 0.2 + rng.unit()).collect();
        let end = ending * (0.5 + rng.unit());
        let scale = (1.0 - end) / weights.iter().sum::<f64>();
        for (index, (event, weight)) in events.iter().zip(weights).enumerate() {
            let to = if index == 0 { (state + 1) % states } else { rng.below(states) };
            edges.push(Edge::on(
                format!("s{state}"),
                format!("s{to}"),
                event.clone(),
                weight * scale,
            ));
        }
        edges.push(Edge::ends(format!("s{state}"), end));
    }
    let timed = |edge: Edge| {
        edge.with_wait(Some(Distribution::exponential(libm::exp10(3.0 * rng.unit() - 1.0))))
    };
    Automaton::new(Declaration::new("s0", edges.into_iter().map(timed).collect()))
        .expect("every state ends, and its probabilities sum to 1")
}

/// An automaton that starts in the first state, from lines of `from to symbol probability [mean]`.
/// The symbol `_` is `on _`, and `from . . probability` ends.
pub fn declaration(lines: &[&str]) -> Declaration {
    let edge = |line: &&str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let number = |index: usize| words.get(index).map(|word| word.parse().expect("a number"));
        let probability = number(3).expect("a probability");
        let edge = match words[2] {
            "." => Edge::ends(words[0], probability),
            "_" => Edge::on_other(words[0], words[1], probability),
            event => Edge::on(words[0], words[1], Symbol::event(event), probability),
        };
        edge.with_wait(number(4).map(Distribution::exponential))
    };
    let edges: Vec<Edge> = lines.iter().map(edge).collect();
    Declaration::new(edges[0].from.clone(), edges)
}

/// The validated automaton for a [`declaration`].
pub fn timed_automaton(lines: &[&str]) -> Automaton {
    Automaton::new(declaration(lines)).expect("the lines have no faults")
}

/// Traces of events, each with the seconds since the previous event. NaN means an unknown gap.
pub fn timed_traces<'a>(traces: impl IntoIterator<Item = Vec<(&'a str, f64)>>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for trace in traces {
        for (event, seconds) in trace {
            let symbol = builder.event(event);
            builder.step(
                symbol,
                (!seconds.is_nan()).then(|| (seconds * 1e9).round() as crate::Nanos),
                0,
                &[],
            );
        }
        builder.end_trace(TraceInfo::default(), &[]);
    }
    builder.build()
}
