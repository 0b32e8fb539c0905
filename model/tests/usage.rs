//! The steps that take each edge of an automaton or of a directly-follows graph.

use spoor_model::TraceSet;
use spoor_model::testing::{timed_automaton, timed_traces};
use spoor_model::usage::{directly_follows, edge_usage};

fn traces() -> TraceSet {
    timed_traces([
        vec![("a", 9.0), ("b", 4.0), ("b", 1.0)],
        vec![("a", f64::NAN), ("b", 2.0)],
        vec![("a", f64::NAN), ("b", f64::NAN), ("c", 1.0)],
        vec![],
    ])
}

#[test]
fn successions_have_their_steps_and_median_waits() {
    let traces = traces();
    let name = |id: Option<_>| id.map_or("", |id| traces.proposition(traces.symbol(id)[0]));
    let mut found: Vec<_> = directly_follows(&traces)
        .iter()
        .map(|it| (name(it.from), name(it.to), it.usage.steps, it.usage.median()))
        .collect();
    found.sort_by_key(|it| (it.0, it.1));
    let expected = [
        ("", "", 1, None),
        ("", "a", 3, None),
        ("a", "b", 3, Some(3.0)),
        ("b", "", 2, None),
        ("b", "b", 1, Some(1.0)),
        ("b", "c", 1, Some(1.0)),
        ("c", "", 1, None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_impossible_trace_uses_edges_until_it_stops() {
    let automaton = timed_automaton(&["s t a 1", "t t b 0.5", "t . . 0.5"]);
    let usage = edge_usage(&automaton, &traces());
    assert_eq!(usage.iter().map(|it| it.steps).collect::<Vec<_>>(), [3, 4, 2]);
    assert_eq!(usage[1].waits, [1.0, 2.0, 4.0]);
}
