//! The `count` lines of learned automata.

use spoor_learner::automaton::{Options, learn};
use spoor_model::automaton::Automaton;
use spoor_model::rng::Rng;
use spoor_model::{Budget, TraceSet};

/// The interleaved requests of one connection. Each opens, is stored three times, and succeeds or
/// fails.
fn connection(rng: &mut Rng) -> Vec<&'static str> {
    let request = |_| vec![rng.pick(&["ok", "ok", "failed"]), "stored", "stored", "stored", "open"];
    let mut requests: Vec<_> = (0..9).map(request).collect();
    requests.truncate(2 + rng.below(7));
    let mut events = vec!["connect"];
    while !requests.is_empty() {
        let index = rng.below(requests.len());
        events.extend(requests[index].pop());
        requests.retain(|left| !left.is_empty());
    }
    events
}

/// Drops or repeats a step after the first.
fn spoil(rng: &mut Rng, events: &mut Vec<&str>) {
    let index = 1 + rng.below(events.len() - 1);
    if rng.chance(0.5) { _ = events.remove(index) } else { events.insert(index, events[index]) }
}

/// Connections, of which the first `spoilt` have one event too many or too few.
fn connections(seed: u64, count: usize, spoilt: usize) -> TraceSet {
    let mut rng = Rng::new(seed);
    let mut traces: Vec<_> = (0..count).map(|_| connection(&mut rng)).collect();
    traces[..spoilt].iter_mut().for_each(|events| spoil(&mut rng, events));
    TraceSet::from_events(traces)
}

fn learned(traces: &TraceSet) -> Automaton {
    learn(traces, &Options::default(), &Budget::default()).unwrap().automaton
}

fn lines(automaton: &Automaton) -> Vec<String> {
    automaton.declaration().counts.iter().map(ToString::to_string).collect()
}

#[test]
fn sums_multiples_and_bounds_are_found_in_spite_of_a_few_faults() {
    for spoilt in [0, 30] {
        let lines = lines(&learned(&connections(1, 1_000, spoilt)));
        for line in ["open == ok + failed", "stored == 3 * open", "connect == 1", "open <= 8"] {
            assert!(lines.iter().any(|it| it == line), "{line} is not in {lines:?}");
        }
    }
}

#[test]
fn events_that_come_at_random_get_no_equation() {
    let mut rng = Rng::new(2);
    let mut trace = |_| (0..rng.below(30)).map(|_| rng.pick(&["a", "b", "c", "d"])).collect();
    let traces: Vec<Vec<_>> = (0..2_000).map(&mut trace).collect();
    let automaton = learned(&TraceSet::from_events(traces));
    assert!(automaton.declaration().counts.iter().all(|rule| rule.symbols().count() == 1));
}

#[test]
fn counts_find_the_faults_that_states_miss() {
    let (automaton, today) = (learned(&connections(3, 1_000, 0)), connections(4, 2_000, 100));
    let found = |automaton: &Automaton| {
        automaton.outliers(&today, 100).iter().filter(|outlier| outlier.trace < 100).count()
    };
    let mut states_alone = automaton.declaration().clone();
    states_alone.counts.clear();
    let (with, without) = (found(&automaton), found(&Automaton::new(states_alone).unwrap()));
    assert!(with >= 95 && without < 50, "{with} against {without}");
}
