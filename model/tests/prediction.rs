//! Predictions and simulated probabilities, against closed forms, brute force and the definition.

use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, Family, Symbol};
use spoor_model::prediction::{Chance, Error, Prediction, Predictor};
use spoor_model::rng::Rng;
use spoor_model::spelling::SECOND;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_timed_automaton, random_traces, timed_automaton,
    timed_traces, verdicts_by_definition, with_past,
};
use spoor_model::{
    Arena, Binary, Bound, Budget, Formula, Literal, Measure, Node, Predicate, Relation, Term,
    Trace, TraceInfo, TraceSet, TraceSetBuilder, Unary, limits,
};

const EVENTS: [&str; 3] = ["a", "b", "c"];

/// After `ask`, the `answer` takes an exponential time with a mean of 10 seconds.
fn service() -> Automaton {
    timed_automaton(&["new owed ask 1", "owed done answer 1 10", "done . . 1"])
}

/// `G(from -> F[..seconds] to)`
fn deadline(from: &str, seconds: i64, to: &str) -> Formula {
    let mut arena = Arena::new();
    let (from, to) = (arena.proposition(from), arena.proposition(to));
    let bound = Bound { measure: Measure::Time, low: 0, high: Some(seconds * SECOND as i64) };
    let in_time = arena.add(Node::UnaryWithin(Unary::Eventually, bound, to));
    let owed = arena.binary(Binary::Implies, from, in_time);
    arena.extract(owed).unary(Unary::Always)
}

/// The first `length` steps of each trace, with its attributes.
fn prefixes<'a>(cuts: impl IntoIterator<Item = (Trace<'a>, usize)>) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for (trace, length) in cuts {
        for step in trace.steps().take(length) {
            let symbol = builder.symbol_of(step.propositions());
            builder.step(symbol, step.gap(), 0, &[]);
        }
        let attributes = builder.attributes(trace.attributes());
        builder.end_trace(TraceInfo::default(), &attributes);
    }
    builder.build()
}

fn chances(predictions: &[Prediction]) -> Vec<Chance> {
    predictions.iter().map(|it| it.chance.unwrap()).collect()
}

/// An automaton whose runs have at most four steps.
fn shallow_automaton(rng: &mut Rng) -> Automaton {
    let mut edges = vec![Edge::ends("4_0", 1.0), Edge::ends("4_1", 1.0)];
    for (depth, side) in (0..4).flat_map(|depth| [(depth, 0), (depth, 1)]) {
        let weights = [(); 4].map(|()| 0.1 + rng.unit());
        let (from, sum) = (format!("{depth}_{side}"), weights.iter().sum::<f64>());
        for (event, weight) in EVENTS.into_iter().zip(weights) {
            let to = format!("{}_{}", depth + 1, rng.below(2));
            edges.push(Edge::on(&from, to, Symbol::event(event), weight / sum));
        }
        edges.push(Edge::ends(from, weights[3] / sum));
    }
    Automaton::new(Declaration::new("0_0", edges)).unwrap()
}

/// Every run of an automaton without cycles, with its probability.
fn all_runs(automaton: &Automaton) -> Vec<(Vec<&str>, f64)> {
    let (mut runs, mut open) = (Vec::new(), vec![(automaton.start(), Vec::new(), 1.0)]);
    while let Some((state, events, chance)) = open.pop() {
        for edge in automaton.transitions_from(state) {
            let event = edge.symbol.map(|it| &*automaton.symbols()[it].propositions()[0]);
            let events: Vec<_> = events.iter().copied().chain(event).collect();
            match edge.to {
                Some(to) => open.push((to, events, chance * edge.probability)),
                None => runs.push((events, chance * edge.probability)),
            }
        }
    }
    runs
}

#[test]
fn an_exact_chance_is_the_weight_of_the_runs_that_start_with_the_case() {
    let mut rng = Rng::new(1);
    for _ in 0..300 {
        let automaton = shallow_automaton(&mut rng);
        let rule = random_formula(&mut rng, &EVENTS, 3);
        let (rule, runs) = (with_past(&mut rng, &rule), all_runs(&automaton));
        // Every state can end, so the runs are also all the cases that can be open.
        let cases = TraceSet::from_events(runs.iter().map(|run| &run.0));
        let verdicts = verdicts_by_definition(&rule, &cases);
        let predictions = Predictor::new(&automaton).predict(&cases, Some(&rule)).unwrap();
        for ((case, _), chance) in runs.iter().zip(chances(&predictions)) {
            let longer = || runs.iter().zip(&verdicts).filter(|(run, _)| run.0.starts_with(case));
            let satisfied: f64 = longer().filter(|it| *it.1).map(|(run, _)| run.1).sum();
            let expected = satisfied / longer().map(|(run, _)| run.1).sum::<f64>();
            let allowed = if expected == 0.0 || expected == 1.0 { 0.0 } else { 1e-12 };
            assert!(
                (chance.value - expected).abs() <= allowed,
                "{rule} after {case:?}: {chance:?}"
            );
            assert_eq!(chance.runs, None);
        }
    }
}

/// A rule with bounds, the past, the case's `tier`, and terms that need no attribute.
fn random_timed_rule(rng: &mut Rng) -> Formula {
    let plain = random_rich_formula(rng, &EVENTS, 4);
    let (plain, mut arena) = (with_past(rng, &plain), Arena::new());
    let tests = [(); 4].map(|()| {
        let at = random_formula(rng, &EVENTS, 1);
        let (at, limit) = (arena.import(&at), rng.below(5) as f64);
        let window = Bound { measure: Measure::Time, low: 0, high: Some(2) };
        let (term, limit) = match rng.below(7) {
            0 | 1 => (Term::Elapsed, limit / 1e9),
            2 | 3 => (Term::Since(at), limit / 1e9),
            4 | 5 => (Term::Count { at, within: None }, limit),
            _ => (Term::Count { at, within: Some(window) }, limit),
        };
        let mut sides = [term, Term::Literal(Literal::from_f64(limit).into())]
            .map(|it| arena.add(Node::Term(it)));
        rng.shuffle(&mut sides);
        arena.add(Node::Predicate(Predicate::Compare(rng.pick(&Relation::ALL), sides[0], sides[1])))
    });
    let root = arena
        .substitute(&plain, |node| (node.attribute() == Some("level")).then(|| rng.pick(&tests)));
    arena.extract(root)
}

/// The automaton whose only run is `trace`.
fn replaying(trace: Trace<'_>) -> Automaton {
    let edge = |(index, step): (usize, spoor_model::Step<'_>)| {
        let seconds = step.gap().filter(|&gap| gap > 0).map(|gap| gap as f64 / 1e9);
        Edge::on(index.to_string(), (index + 1).to_string(), Symbol::new(step.propositions()), 1.0)
            .with_wait(seconds.map(|it| Family::Fixed(it).into()))
    };
    let end =
        Edge::ends(trace.len().to_string(), 1.0).with_wait(Some(Distribution::exponential(1.0)));
    let edges = trace.steps().enumerate().map(edge).chain([end]).collect();
    Automaton::new(Declaration::new("0", edges)).unwrap()
}

#[test]
fn with_one_future_the_chance_is_the_verdict_of_the_finished_case() {
    let (mut rng, mut settled, mut simulated) = (Rng::new(2), 0, 0);
    for _ in 0..6_000 {
        let (rule, whole) =
            (random_timed_rule(&mut rng), random_traces(&mut rng, &EVENTS, 1, &[2, 5, 9]));
        let trace = whole.trace(0);
        let cases = prefixes((0..=trace.len()).map(|length| (trace, length)));
        let expected = f64::from(verdicts_by_definition(&rule, &whole)[0]);
        let predictor = Predictor::new(&replaying(trace)).with_runs(Some(1));
        for (length, chance) in
            chances(&predictor.predict(&cases, Some(&rule)).unwrap()).iter().enumerate()
        {
            assert_eq!(
                chance.value,
                expected,
                "{rule} after {length} steps of {}",
                trace.to_line()
            );
            *(if chance.runs.is_some() { &mut simulated } else { &mut settled }) += 1;
        }
    }
    assert!(settled > 5_000 && simulated > 5_000, "{settled} settled, {simulated} simulated");
}

#[test]
fn a_running_deadline_has_only_the_time_that_is_left() {
    let automaton = timed_automaton(&[
        "new owed ask 1",
        "owed owed wait 0.5 5",
        "owed done answer 0.5 5",
        "done . . 1",
    ]);
    let waited = [0.0, 5.0, 15.0, 19.0, 21.0];
    let cases = timed_traces(waited.map(|seconds| vec![("ask", f64::NAN), ("wait", seconds)]));
    let predictor = Predictor::new(&automaton).with_runs(Some(20_000));
    let found = chances(&predictor.predict(&cases, Some(&deadline("ask", 20, "answer"))).unwrap());
    // A geometric number of exponential waits is exponential, here with a mean of 10 seconds.
    for (waited, chance) in waited.into_iter().zip(&found).take(4) {
        let expected = 1.0 - ((waited - 20.0) / 10.0).exp();
        assert!(
            (chance.value - expected).abs() < 1.5 * chance.error(),
            "{chance:?}, not {expected}"
        );
    }
    assert_eq!((found[4].value, found[4].runs), (0.0, None));
}

#[test]
fn the_interval_holds_the_true_probability_99_times_in_100() {
    for (seconds, runs) in [(7, 400), (50, 400), (7, 10)] {
        let (rule, truth) =
            (deadline("ask", seconds, "answer"), 1.0 - (-seconds as f64 / 10.0).exp());
        let predictor = Predictor::new(&service()).with_runs(Some(runs));
        let misses = (0..1_000).filter(|&seed| {
            let (low, high) =
                predictor.clone().with_seed(seed).probability(&rule).unwrap().interval().unwrap();
            !(low..=high).contains(&truth)
        });
        let misses = misses.count();
        assert!((1..=30).contains(&misses), "{misses} misses for {seconds}s and {runs} runs");
    }
}

#[test]
fn the_remaining_time_has_the_percentiles_of_its_distribution() {
    let cases = TraceSet::from_events([vec![], vec!["ask"], vec!["ask", "answer"]]);
    let predictions = Predictor::new(&service()).predict(&cases, None).unwrap();
    let [unstarted, owed, done] = [0, 1, 2].map(|it| predictions[it].forecast.remaining.unwrap());
    for found in [unstarted, owed] {
        for (seconds, rank) in [(found.p10, 0.1), (found.median, 0.5), (found.p90, 0.9)] {
            assert!((1.0 - (-seconds / 10.0).exp() - rank).abs() < 0.025, "{found:?}");
        }
    }
    assert_eq!([done.p10, done.median, done.p90], [0.0; 3]);
    assert_eq!(predictions[2].forecast.next, [(None, 1.0)]);
}

#[test]
fn p10_to_p90_holds_the_remaining_time_of_four_in_five_sampled_cases() {
    let mut rng = Rng::new(3);
    for seed in 0..4 {
        let automaton = random_timed_automaton(&mut rng, 8, 5, 0.15);
        let runs = automaton.sample(10_000, seed).unwrap();
        let long: Vec<_> = runs.iter().filter(|run| run.len() >= 2).collect();
        let cases = prefixes(long.iter().map(|&run| (run, 2)));
        let predictions = Predictor::new(&automaton).predict(&cases, None).unwrap();
        let held = long.iter().zip(&predictions).filter(|(run, prediction)| {
            let gaps = run.steps().skip(2).map(|step| step.gap()).chain([run.end_gap()]);
            let (left, range) =
                (gaps.flatten().sum::<i128>(), prediction.forecast.remaining.unwrap());
            (range.p10..=range.p90).contains(&(left as f64 / 1e9))
        });
        let share = held.count() as f64 / long.len() as f64;
        assert!((share - 0.8).abs() < 0.025, "{share}");
    }
}

#[test]
fn a_prediction_depends_neither_on_other_cases_nor_on_threads() {
    let mut rng = Rng::new(4);
    let automaton = random_timed_automaton(&mut rng, 6, 3, 0.2);
    let (cases, predictor) = (automaton.sample(300, 1).unwrap(), Predictor::new(&automaton));
    for rule in [deadline("e0", 30, "e1"), Formula::proposition("e2").unary(Unary::Eventually)] {
        let predict = |cases: &TraceSet, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let predictions = pool.install(|| predictor.predict(cases, Some(&rule))).unwrap();
            Vec::from_iter(predictions.into_iter().map(|it| (it.forecast, it.chance)))
        };
        let together = predict(&cases, 1);
        assert_eq!(together, predict(&cases, 3));
        for index in (0..cases.len()).step_by(25) {
            assert_eq!(predict(&cases.select([index]), 1)[0], together[index]);
        }
    }
}

#[test]
fn a_step_that_the_automaton_cannot_take_is_named_and_still_counts_for_the_rule() {
    let cases = TraceSet::from_events([vec!["ask", "shout", "shout"], vec!["answer"], vec!["ask"]]);
    let rule = Formula::proposition("shout").unary(Unary::Eventually);
    let (automaton, mut said) = (service(), Vec::new());
    for prediction in Predictor::new(&automaton).predict(&cases, Some(&rule)).unwrap() {
        let mismatch = prediction.mismatch.map(|it| (it.step, it.symbol.to_string(), it.later));
        said.push((
            &*automaton.states()[prediction.forecast.state],
            mismatch,
            prediction.chance.unwrap().value,
        ));
    }
    let expected = [
        ("owed", Some((1, "shout".into(), 1)), 1.0),
        ("done", Some((0, "answer".into(), 0)), 0.0),
        ("owed", None, 0.0),
    ];
    assert_eq!(said, expected);
}

#[test]
fn work_past_a_limit_is_refused_at_once_and_a_cancelled_one_stops() {
    let looping = |ending: f64| {
        timed_automaton(&[&format!("s s a {} 1", 1.0 - ending), &format!("s . . {ending}")])
    };
    let (rule, cases) = (deadline("a", 1, "b"), TraceSet::from_events([["a"]]));
    let endless = Predictor::new(&looping(1e-12));
    assert_eq!(endless.probability(&rule), Err(Error::RunTooLong));
    assert_eq!(endless.predict(&cases, None).err(), Some(Error::RunTooLong));

    let long = Predictor::new(&looping(1e-4));
    let many = long.clone().with_runs(Some(limits::SIMULATED_RUNS));
    assert!(matches!(many.probability(&rule), Err(Error::TooManySteps { .. })));
    let budget = Budget::default();
    budget.cancel();
    assert_eq!(long.clone().with_budget(budget.clone()).probability(&rule), Err(Error::Stopped));
    assert_eq!(long.with_budget(budget).predict(&cases, None).err(), Some(Error::Stopped));
}

#[test]
fn many_cases_with_running_deadlines_share_their_futures() {
    let case =
        |index: usize| [vec![("ask", f64::NAN)], vec![("noise", index as f64 / 1e6); 200]].concat();
    let cases = timed_traces((0..6_000).map(case));
    let rule = deadline("ask", 5, "answer");
    let found = chances(&Predictor::new(&service()).predict(&cases, Some(&rule)).unwrap());
    assert!(found.iter().all(|it| it.runs == Some(1_000)));
    assert!(found.is_sorted_by(|a, b| a.value >= b.value) && found[0].value > found[5_999].value);

    // This term has no residual, so each case is concatenated with each future, which exceeds the
    // limit.
    let mut arena = Arena::new();
    let elapsed = arena.add(Node::Term(Term::Elapsed));
    let test = arena.add(Node::Predicate(Predicate::Has(elapsed)));
    let refused = Predictor::new(&service()).predict(&cases, Some(&arena.extract(test)));
    assert!(matches!(refused, Err(Error::TooManyChecks { .. })));
}
