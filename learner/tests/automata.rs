use spoor_learner::automaton::{Error, Method, Options, learn};
use spoor_model::automaton::{Automaton, Distribution, On};
use spoor_model::rng::Rng;
use spoor_model::testing::{random_timed_automaton, timed_automaton, timed_traces};
use spoor_model::{Budget, Stop, TraceSet};

const METHODS: [Method; 3] = [Method::Auto, Method::AsLearner, Method::Markov];

fn options(method: Method, change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    options.method = method;
    change(&mut options);
    options
}

fn learn_with(traces: &TraceSet, options: &Options) -> Automaton {
    let learned = learn(traces, options, &Budget::default()).unwrap();
    assert_eq!(learned.stop, Stop::Finished);
    assert_eq!(learned.automaton.warnings(), []);
    learned.automaton
}

fn learn_by(method: Method, traces: &TraceSet) -> Automaton {
    learn_with(traces, &options(method, |_| ()))
}

fn kl(target: &Automaton, learned: &Automaton) -> f64 {
    target.kl(learned).unwrap().total()
}

fn mean_score(automaton: &Automaton, traces: &TraceSet) -> f64 {
    let scores = automaton.log_likelihoods(traces).into_iter().map(Result::unwrap);
    scores.sum::<f64>() / traces.len() as f64
}

fn without_time(traces: &TraceSet) -> TraceSet {
    TraceSet::from_steps(traces.iter().map(|trace| trace.steps().map(|step| step.propositions())))
}

/// The wait of the first edge on `event`.
fn wait_of<'a>(automaton: &'a Automaton, event: &str) -> Option<&'a Distribution> {
    let edge = automaton.declaration().edges.iter().find(|edge| edge.on.to_string() == event);
    edge.unwrap().wait.as_ref()
}

#[test]
fn the_default_method_finds_the_graph_and_nears_the_best_possible_kl() {
    let mut rng = Rng::new(1);
    for (states, symbols) in [(1, 2), (4, 3), (10, 5), (25, 8)] {
        let target = random_timed_automaton(&mut rng, states, symbols, 0.1);
        let traces = target.sample(10_000, 1).unwrap();
        let edges = target.transitions().count();
        for (traces, parameters) in
            [(without_time(&traces), edges - states), (traces, 2 * edges - states)]
        {
            let learned = learn_by(Method::Auto, &traces);
            assert_eq!(learned.state_count(), states);
            // Given the true graph, each parameter costs half a nat over the whole sample.
            let (cost, expected) = (kl(&target, &learned) * 10_000.0, parameters as f64 / 2.0);
            assert!(cost < 2.0 * expected + 5.0, "{states} states: {cost} against {expected}");
        }
    }
}

#[test]
fn only_durations_split_states_that_differ_in_pace() {
    let target = timed_automaton(&[
        "quick quick a 0.6 1",
        "quick slow b 0.3 1",
        "quick . . 0.1 1",
        "slow slow a 0.6 3",
        "slow quick b 0.3 3",
        "slow . . 0.1 3",
    ]);
    let traces = target.sample(2_000, 1).unwrap();
    assert_eq!(learn_by(Method::Auto, &traces).state_count(), 2);
    assert_eq!(learn_by(Method::Auto, &without_time(&traces)).state_count(), 1);
    assert_eq!(learn_by(Method::AsLearner, &traces).state_count(), 1);
}

#[test]
fn rare_long_waits_do_not_pass_for_states() {
    let mut rng = Rng::new(8);
    let mut step = || {
        let mean = if rng.chance(0.07) { 200_000.0 } else { 30.0 };
        let gap = -mean * (1.0 - rng.unit()).ln();
        rng.chance(0.92).then(|| (rng.pick(&["a", "a", "b", "c"]), gap))
    };
    let traces = timed_traces((0..3_000).map(|_| std::iter::from_fn(&mut step).collect()));
    let states = learn_by(Method::Auto, &traces).state_count();
    assert!(states <= 3, "{states} states");
}

#[test]
fn thousands_of_rare_symbols_do_not_pass_for_states() {
    let mut rng = Rng::new(7);
    let mut visit = || {
        let page = || rng.chance(0.9).then(|| format!("page{:.0}", 3_000_f64.powf(rng.unit())));
        std::iter::from_fn(page).collect::<Vec<_>>()
    };
    let traces = TraceSet::from_events((0..5_000).map(|_| visit()));
    assert_eq!(learn_by(Method::Auto, &traces).state_count(), 1);
}

#[test]
fn aslearners_kl_falls_as_the_sample_grows() {
    let mut rng = Rng::new(2);
    for states in [3, 5] {
        let target = random_timed_automaton(&mut rng, states, 4, 0.15);
        let options =
            options(Method::AsLearner, |it| (it.max_states, it.epsilon) = (Some(states), 0.01));
        let learned = [100, 2_000, 100_000]
            .map(|count| learn_with(&target.sample(count, 1).unwrap(), &options));
        let kls = learned.each_ref().map(|learned| kl(&target, learned));
        assert!(kls[0].is_finite() && kls[0] > kls[1] && kls[1] > kls[2], "{kls:?}");
        assert!(kls[2] < options.epsilon, "{kls:?}");
        assert_eq!(learned[2].state_count(), states);
    }
}

#[test]
fn aslearners_ground_state_loops_on_every_symbol() {
    let learned = learn_by(Method::AsLearner, &TraceSet::from_events([["a", "b"]; 1_000]));
    let ground = learned.ground().unwrap();
    let targets: Vec<_> = learned.transitions_from(ground).map(|step| step.to).collect();
    assert_eq!(targets, [Some(ground), Some(ground), None]);
    let floor = learned.transitions().map(|step| step.probability).fold(1.0, f64::min);
    assert!((floor - 0.1 / (4.0 * 2.0 * 3.0)).abs() < 1e-6, "{floor}");
}

#[test]
fn held_out_traces_score_better_than_under_a_markov_chain() {
    let target = random_timed_automaton(&mut Rng::new(3), 12, 4, 0.1);
    let [seen, held_out] = [1, 2].map(|seed| target.sample(1_000, seed).unwrap());
    let chain = learn_by(Method::Markov, &seen);
    assert_eq!(chain.state_count(), 5);
    let best = mean_score(&target, &held_out);
    let loss = |automaton: &Automaton| best - mean_score(automaton, &held_out);
    assert!(loss(&learn_by(Method::Auto, &seen)) < loss(&chain) / 10.0);
}

#[test]
fn a_holdout_is_scored_and_not_learned_from() {
    let traces = TraceSet::from_events([["a"], ["b"]]);
    let halved = options(Method::Auto, |it| it.holdout = Some(0.5));
    let learned = learn(&traces, &halved, &Budget::default()).unwrap();
    let scores = [0, 1].map(|index| mean_score(&learned.automaton, &traces.select([index])));
    assert_ne!(scores[0], scores[1]);
    assert_eq!(learned.holdout, Some(scores[0].min(scores[1])));
    let alone = learn(&traces.select([0]), &halved, &Budget::default());
    assert_eq!(alone.unwrap_err(), Error::NothingToHoldOut);
}

#[test]
fn any_small_sample_gives_a_model_that_scores_every_trace() {
    let mut rng = Rng::new(4);
    let draw = |rng: &mut Rng, events: &[&'static str], gaps: &[f64]| {
        let mut traces = vec![events.iter().map(|&event| (event, rng.pick(gaps))).collect()];
        for _ in 0..rng.below(30) {
            traces.push((0..rng.below(6)).map(|_| (rng.pick(events), rng.pick(gaps))).collect());
        }
        timed_traces(traces)
    };
    let all_gaps = [f64::NAN, 0.0, 1e-9, 1.0, 86_400.0, 1e9];
    for _ in 0..300 {
        let events = &["a", "b", "ground", "_"][..=rng.below(4)];
        let gaps = [(); 3].map(|()| rng.pick(&all_gaps));
        let (seen, fresh) = (draw(&mut rng, events, &gaps), draw(&mut rng, events, &all_gaps));
        for method in METHODS {
            let learned = learn_by(method, &seen);
            assert!(mean_score(&learned, &fresh).is_finite(), "{}", learned.to_source("m"));
            assert_eq!(learned.is_timed(), seen.is_timed());
        }
    }
}

#[test]
fn empty_traces_alone_give_one_state_that_ends() {
    let traces = TraceSet::from_events([[""; 0]; 3]);
    for method in METHODS {
        assert_eq!(
            learn_by(method, &traces).declaration(),
            timed_automaton(&["q0 . . 1"]).declaration()
        );
    }
}

#[test]
fn ties_are_instants_and_a_wait_is_absent_where_the_data_has_none() {
    let traces = timed_traces(vec![vec![("a", f64::NAN), ("b", 0.0), ("c", 120.0)]; 1_000]);
    for method in METHODS {
        let learned = learn_by(method, &traces);
        let [a, b, c, end] = ["a", "b", "c", "ends"].map(|event| wait_of(&learned, event));
        assert_eq!([a, end], [None; 2]);
        // AsLearner's waits are exponential, with a mean of at least a tick.
        let (figure, tie): (fn(&Distribution) -> f64, _) = match method {
            Method::AsLearner => (Distribution::mean, 1.0),
            _ => (Distribution::median, 0.0),
        };
        assert_eq!([b, c].map(|wait| wait.map(figure)), [Some(tie), Some(120.0)]);
        let mut others =
            learned.declaration().edges.iter().filter(|it| matches!(it.on, On::Other { .. }));
        assert!(others.all(|edge| edge.wait.is_some() == (edge.from != "q0")));
    }
}

#[test]
fn a_sample_has_a_time_at_every_step_but_the_first() {
    // As in a log, the first step of each case has no duration. Some events come only there.
    let mut rng = Rng::new(9);
    let mut trace = |_| {
        let first = (rng.pick(&["open", "open", "a"]), f64::NAN);
        let later = (0..rng.below(4)).map(|_| (rng.pick(&["a", "b"]), 60.0));
        [first].into_iter().chain(later).collect()
    };
    let traces = timed_traces((0..40).map(&mut trace));
    for (method, max_states) in METHODS.into_iter().flat_map(|it| [(it, None), (it, Some(1))]) {
        let learned = learn_with(&traces, &options(method, |it| it.max_states = max_states));
        let sample = learned.sample(5_000, 1).unwrap();
        let mut later = sample.iter().flat_map(|trace| trace.steps().skip(1));
        assert!(later.all(|step| step.gap().is_some()), "{}", learned.to_source("m"));
    }
}

#[test]
fn a_cancelled_chain_does_not_go_on_to_estimate_every_pair_of_events() {
    let mut rng = Rng::new(10);
    let mut trace = |_| (0..50).map(|_| rng.below(400).to_string()).collect::<Vec<_>>();
    let traces = TraceSet::from_events((0..200).map(&mut trace));
    let cancelled = Budget::default();
    cancelled.cancel();
    let learned = learn(&traces, &options(Method::Markov, |_| ()), &cancelled).unwrap();
    assert_eq!(learned.stop, Stop::Cancelled);
    assert!(learned.automaton.declaration().edges.len() < 2_000);
    assert!(mean_score(&learned.automaton, &traces).is_finite());
}

#[test]
fn bounds_on_states_and_rates_hold() {
    let traces = random_timed_automaton(&mut Rng::new(5), 8, 4, 0.1).sample(5_000, 1).unwrap();
    for method in METHODS {
        let bounded = |it: &mut Options| {
            (it.max_states, it.min_rate, it.max_rate) = (Some(3), Some(0.25), Some(0.5));
        };
        let learned = learn_with(&traces, &options(method, bounded));
        assert_eq!(learned.state_count(), 3);
        assert!(learned.transitions().all(|step| (2.0..=4.0).contains(&step.wait.unwrap().mean())));
    }
}

#[test]
fn a_spent_budget_still_gives_a_whole_model() {
    let traces = random_timed_automaton(&mut Rng::new(6), 20, 5, 0.1).sample(5_000, 1).unwrap();
    let cancelled = Budget::default();
    cancelled.cancel();
    for (budget, stop) in
        [(Budget::default().with_work(200_000), Stop::Budget), (cancelled, Stop::Cancelled)]
    {
        for method in [Method::Auto, Method::AsLearner] {
            let learned = learn(&traces, &options(method, |_| ()), &budget).unwrap();
            assert_eq!(learned.stop, stop);
            assert!(learned.automaton.state_count() < 20);
            assert!(mean_score(&learned.automaton, &traces).is_finite());
        }
    }
}

#[test]
fn bad_options_and_no_traces_are_refused() {
    let traces = TraceSet::from_events([["a"]]);
    let refusal = |change: fn(&mut Options)| {
        learn(&traces, &options(Method::Auto, change), &Budget::default()).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|it| it.max_states = Some(0)),
        "`max_states` must be from 1 to the limit of 99999"
    );
    assert_eq!(refusal(|it| it.delta = f64::NAN), "`delta` must be above 0 and below 1");
    assert_eq!(
        refusal(|it| (it.min_rate, it.max_rate) = (Some(2.0), Some(1.0))),
        "`min_rate` must be at most `max_rate`"
    );
    let none = learn(&traces.select([]), &Options::default(), &Budget::default());
    assert_eq!(none.unwrap_err(), Error::NoTraces);
}
