use std::collections::BTreeMap;

use spoor_model::TraceSet;
use spoor_model::automaton::{
    Automaton, Declaration, Distribution, Edge, Error, FaultLine, Symbol,
};
use spoor_model::rng::Rng;
use spoor_model::testing::{declaration, random_timed_automaton, timed_automaton, timed_traces};

const SHOP: &[&str] =
    &["home item view 0.7 8", "home . . 0.3 20", "item home back 0.6 30", "item . . 0.4 60"];

#[track_caller]
fn assert_close(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-8 * expected.abs(), "{value} is not {expected}");
}

fn scores(automaton: &Automaton, traces: &TraceSet) -> Vec<f64> {
    automaton.log_likelihoods(traces).into_iter().map(Result::unwrap).collect()
}

/// The same automaton, except that a tenth of each state's probability goes to `on _`.
fn smoothed(automaton: &Automaton) -> Automaton {
    let mut declaration = automaton.declaration().clone();
    declaration.symbols = (0..6).map(|id| Symbol::event(format!("e{id}"))).collect();
    declaration.edges.iter_mut().for_each(|edge| edge.probability *= 0.9);
    let states = automaton.states();
    let other =
        |(from, to)| Edge::on_other(from, to, 0.1).with_wait(Some(Distribution::exponential(5.0)));
    declaration.edges.extend(states.iter().zip(states.iter().rev()).map(other));
    Automaton::new(declaration).unwrap()
}

/// Pushes probability through the pairs of states, a step at a time, until none is left.
fn kl_by_definition(first: &Automaton, second: &Automaton) -> (f64, f64) {
    let (mut structure, mut timing) = (0.0, 0.0);
    let mut masses = BTreeMap::from([((first.start(), second.start()), 1.0)]);
    let translate = |id: usize| second.symbols().iter().position(|it| *it == first.symbols()[id]);
    while masses.values().sum::<f64>() > 1e-13 {
        for ((here, there), mass) in std::mem::take(&mut masses) {
            for ours in first.transitions_from(here) {
                let symbol = ours.symbol.map(|id| translate(id).unwrap());
                let theirs = second.transition(there, symbol).unwrap();
                let (mass, ratio) = (
                    mass * ours.probability,
                    ours.wait.unwrap().mean() / theirs.wait.unwrap().mean(),
                );
                structure += mass * (ours.probability / theirs.probability).ln();
                timing += mass * (ratio - ratio.ln() - 1.0);
                if let Some(pair) = ours.to.zip(theirs.to) {
                    *masses.entry(pair).or_default() += mass;
                }
            }
        }
    }
    (structure, timing)
}

#[track_caller]
fn assert_kl_matches_monte_carlo(first: &Automaton, second: &Automaton, count: usize) {
    let traces = first.sample(count, 1).unwrap();
    let (ours, theirs) = (scores(first, &traces), scores(second, &traces));
    let ratios = ours.iter().zip(&theirs).map(|(ours, theirs)| ours - theirs);
    let mean = ratios.clone().sum::<f64>() / count as f64;
    let error = ratios.map(|ratio| (ratio - mean).powi(2)).sum::<f64>().sqrt() / count as f64;
    let exact = first.kl(second).unwrap().total();
    assert!(error < 0.03 * exact, "the estimate {mean} ± {error} is too rough to tell");
    assert!((exact - mean).abs() < 4.0 * error, "{exact} against {mean} ± {error}");
}

#[test]
fn kl_matches_its_definition() {
    let mut rng = Rng::new(1);
    for states in [1, 2, 3, 5, 8, 12] {
        let plain = random_timed_automaton(&mut rng, states, 5, 0.2);
        let other = smoothed(&random_timed_automaton(&mut rng, states + 1, 4, 0.1));
        for first in [smoothed(&plain), plain] {
            let (kl, (structure, timing)) =
                (first.kl(&other).unwrap(), kl_by_definition(&first, &other));
            assert_close(kl.structure, structure);
            assert_close(kl.timing, timing);
            assert_eq!(first.kl(&first).unwrap().total(), 0.0);
        }
    }
}

#[test]
fn kl_matches_a_monte_carlo_estimate() {
    let mut rng = Rng::new(2);
    for states in [1, 4, 15] {
        let [first, second] =
            [0.2, 0.1].map(|end| random_timed_automaton(&mut rng, states, 5, end));
        assert_kl_matches_monte_carlo(&first, &smoothed(&first), 20_000);
        assert_kl_matches_monte_carlo(&smoothed(&first), &smoothed(&second), 20_000);
    }
}

#[test]
fn kl_handles_two_unrelated_automata_of_a_thousand_states() {
    let mut rng = Rng::new(3);
    let [first, second] = [0.1, 0.2].map(|end| random_timed_automaton(&mut rng, 1_000, 2, end));
    assert_kl_matches_monte_carlo(&first, &second, 20_000);
}

#[test]
fn kl_keeps_its_digits_on_a_ring_that_runs_hardly_ever_leave() {
    let ring = |states: usize, end: f64, mean: f64| {
        let edges = (0..states).flat_map(|state| {
            let (from, to) = (state.to_string(), ((state + 1) % states).to_string());
            let tick = Edge::on(&from, to, Symbol::event("tick"), 1.0 - end)
                .with_wait(Some(Distribution::exponential(mean)));
            [tick, Edge::ends(from, end)]
        });
        Automaton::new(Declaration::new("0", edges.collect())).unwrap()
    };
    let kl = ring(1_000, 1e-9, 2.0).kl(&ring(7, 1e-9, 1.0)).unwrap();
    assert_close(kl.timing, (1e9 - 1.0) * (1.0 - 2_f64.ln()));
    assert_eq!(kl.structure, 0.0);
}

#[test]
fn an_infinite_kl_names_its_cause() {
    let cause = |lines| {
        let kl = timed_automaton(SHOP).kl(&timed_automaton(lines)).unwrap();
        assert_eq!(kl.total(), f64::INFINITY);
        kl.unmatched.unwrap().to_string()
    };
    assert_eq!(
        cause(&["s s view 0.5", "s . . 0.5"]),
        "the first automaton can read `back` in state `item`, where the second, in state `s`, cannot"
    );
    assert_eq!(
        cause(&["s t view 0.5", "s . . 0.5", "t s back 1"]),
        "the first automaton can end in state `item`, where the second, in state `t`, cannot"
    );
}

#[test]
fn timing_counts_only_where_both_sides_have_it() {
    let shop = timed_automaton(SHOP);
    let traces = timed_traces([vec![("view", 4.0), ("back", f64::NAN)]]);
    assert_close(scores(&shop, &traces)[0], (0.7_f64 * 0.6 * 0.3 / 8.0).ln() - 0.5);

    let untimed: Vec<_> = SHOP.iter().map(|line| line.rsplit_once(' ').unwrap().0).collect();
    let untimed = timed_automaton(&untimed);
    assert_close(scores(&untimed, &traces)[0], (0.7_f64 * 0.6 * 0.3).ln());
    assert_eq!(shop.kl(&untimed).unwrap().total(), 0.0);
}

#[test]
fn an_impossible_trace_names_its_step() {
    let automaton = timed_automaton(&["s t a 0.5", "s . . 0.5", "t s b 1"]);
    let traces = TraceSet::from_events([vec!["a", "a"], vec!["new"], vec!["a"]]);
    let reasons =
        automaton.log_likelihoods(&traces).into_iter().map(|it| it.unwrap_err().to_string());
    assert_eq!(
        reasons.collect::<Vec<_>>(),
        [
            "state `t` has no edge on `a` at step 2",
            "state `s` has no edge on `new` at step 1",
            "the trace ends in state `t`, which cannot end",
        ]
    );
}

#[test]
fn a_step_with_several_propositions_is_one_symbol() {
    let edges = vec![Edge::on("s", "s", Symbol::new(["b", "a"]), 0.25), Edge::ends("s", 0.75)];
    let automaton = Automaton::new(Declaration::new("s", edges)).unwrap();
    let traces = TraceSet::from_steps([[vec!["a", "b"]], [vec!["a"]]]);
    let scores = automaton.log_likelihoods(&traces);
    assert_close(scores[0].clone().unwrap(), (0.25_f64 * 0.75).ln());
    assert!(scores[1].is_err());
}

#[test]
fn faults_have_a_place() {
    let check = |lines: &[&str], edge, message: &str| {
        let faults = Automaton::new(declaration(lines)).unwrap_err();
        let found: Vec<_> = faults.iter().map(|fault| (fault.place, &*fault.message)).collect();
        assert_eq!(found, [(FaultLine::Edge(edge), message)]);
    };
    check(&["s s a 0.7", "s . . 0.2"], 0, "the probabilities of state `s` sum to 0.9, not 1");
    check(&["s s a 0.4", "s s a 0.4", "s . . 0.2"], 1, "state `s` has two edges on `a`");
    check(&["s . . 0.5", "s . . 0.5"], 1, "state `s` has two `ends` edges");
    check(&["s t a 0.5", "s . . 0.5", "t t a 1", "t . . 0"], 2, "no run ends from state `t`");
    check(&["s . . 0.5", "s typo a 0.5"], 1, "state `typo` has no edges");
    check(&["s . . 1 0"], 0, "a mean must be positive and finite");
    check(&["s . . NaN"], 0, "the probability NaN is not between 0 and 1");
    check(&["s . . 0.5", "s s _ 0.5"], 1, "`on _` stands for no symbol: state `s` lists them all");

    let loose = timed_automaton(&["s . . 1", "t . . 1"]);
    assert_eq!(loose.warnings()[0].message, "state `t` is unreachable from the start");
}

#[test]
fn samples_follow_their_seed_and_keep_to_the_limit() {
    let shop = timed_automaton(SHOP);
    let lines =
        |seed| shop.sample(50, seed).unwrap().iter().map(|it| it.to_line()).collect::<Vec<_>>();
    assert_eq!(lines(1), lines(1));
    assert_ne!(lines(1), lines(2));
    let endless = timed_automaton(&["s s a 0.999999999999", "s . . 1e-12"]);
    assert!(matches!(endless.sample(1, 1), Err(Error::SampleTooLarge { .. })));
}

#[test]
fn expected_visits_and_times_solve_their_equations() {
    for states in [1, 10, 300] {
        let automaton = smoothed(&random_timed_automaton(&mut Rng::new(4), states, 5, 0.01));
        let visits = automaton.expected_visits().unwrap();
        let times = automaton.expected_time_to_end().unwrap();
        let (mut arrivals, mut waits) = (vec![0.0; states], vec![0.0; states]);
        arrivals[automaton.start()] = 1.0;
        for step in automaton.transitions() {
            let later = step.to.map_or(0.0, |to| times[to]);
            waits[step.from] += step.probability * (step.wait.unwrap().mean() + later);
            if let Some(to) = step.to {
                arrivals[to] += visits[step.from] * step.probability;
            }
        }
        for state in 0..states {
            assert_close(visits[state], arrivals[state]);
            assert_close(times[state], waits[state]);
        }
    }
}

#[test]
fn source_is_laid_out_in_columns() {
    let expected = "automaton shop {
  start home

  home -> item on view prob 0.7 mean 8s
  home ends            prob 0.3 mean 20s

  item -> home on back prob 0.6 mean 30s
  item ends            prob 0.4 mean 1m
}
";
    assert_eq!(timed_automaton(SHOP).to_source("shop"), expected);
}

#[test]
fn names_stay_text_in_dot() {
    let dot = timed_automaton(&[r#"a"]; a"]; \N&lt; 0.5"#, r#"a"]; . . 0.5"#]).to_dot();
    assert!(dot.contains(r#"n0 [label="a\"];\nends (0.5)", peripheries=2];"#), "{dot}");
    assert!(dot.contains(r#"n0 -> n0 [label="\"\\\\N&amp;lt;\" (0.5)"];"#), "{dot}");
}
