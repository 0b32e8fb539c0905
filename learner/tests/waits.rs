use spoor_learner::automaton::{Method, Options, learn};
use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, Family, Symbol};
use spoor_model::rng::Rng;
use spoor_model::testing::{random_timed_automaton, timed_traces};
use spoor_model::{Budget, Nanos, TraceSet};

const SECOND: Nanos = 1_000_000_000;

fn learned(traces: &TraceSet) -> Automaton {
    learn(traces, &Options::default(), &Budget::default()).unwrap().automaton
}

/// The events `e0`, `e1`, … in a row, with these waits.
fn chain(waits: &[Distribution], clock: Option<Nanos>) -> Automaton {
    let step = |(index, wait): (usize, &Distribution)| {
        let event = Symbol::event(format!("e{index}"));
        Edge::on(index.to_string(), (index + 1).to_string(), event, 1.0)
            .with_wait(Some(wait.clone()))
    };
    let edges =
        waits.iter().enumerate().map(step).chain([Edge::ends(waits.len().to_string(), 1.0)]);
    let mut declaration = Declaration::new("0", edges.collect());
    declaration.clock = clock;
    Automaton::new(declaration).unwrap()
}

fn wait_of<'a>(automaton: &'a Automaton, event: &str) -> &'a Distribution {
    let edge = automaton.declaration().edges.iter().find(|edge| edge.on.to_string() == event);
    edge.unwrap().wait.as_ref().unwrap()
}

/// The families of the components that weigh more than 1%.
fn families(wait: &Distribution) -> Vec<&str> {
    wait.parts().iter().filter(|part| part.0 > 0.01).map(|part| part.1.name()).collect()
}

fn lognormal(median: f64, sigma: f64) -> Family {
    Family::LogNormal { median, sigma }
}

#[test]
fn each_edge_gets_its_own_family() {
    let waits = [
        Distribution::exponential(50.0),
        lognormal(300.0, 1.2).into(),
        Family::Gamma { mean: 40.0, shape: 4.0 }.into(),
        Family::Gamma { mean: 900.0, shape: 0.5 }.into(),
        lognormal(10.0, 2.5).into(),
    ];
    for clock in [None, Some(SECOND / 1_000)] {
        let target = chain(&waits, clock);
        let learned = learned(&target.sample(3_000, 1).unwrap());
        for (index, wait) in waits.iter().enumerate() {
            let found = wait_of(&learned, &format!("e{index}"));
            assert_eq!(found.only().map(Family::name), wait.only().map(Family::name), "{found}");
        }
        assert!(target.kl(&learned).unwrap().timing < 0.01);
    }
}

#[test]
fn mixtures_are_found_with_their_instants_and_fixed_waits() {
    let waits = [
        Distribution::mixture(vec![(0.3, Family::INSTANT), (0.7, lognormal(600.0, 1.0))]),
        Distribution::mixture(vec![
            (0.2, Family::Fixed(30.0)),
            (0.8, Family::Exponential { mean: 200.0 }),
        ]),
        Distribution::mixture(vec![(0.6, lognormal(60.0, 0.8)), (0.4, lognormal(2e5, 0.8))]),
        Family::Fixed(45.0).into(),
    ];
    let target = chain(&waits, Some(SECOND));
    let learned = learned(&target.sample(3_000, 1).unwrap());
    assert_eq!(learned.clock(), Some(1.0));
    for (index, wait) in waits.iter().enumerate() {
        let found = wait_of(&learned, &format!("e{index}"));
        assert_eq!(families(found), families(wait), "{found}");
        assert!(wait.kl(found, Some(1.0)).0 < 0.005, "{found}");
    }
}

#[test]
fn exponential_data_gets_exponential_edges_on_any_clock() {
    let mut rng = Rng::new(1);
    let in_a_row = chain(&[0.4, 3.0, 50.0, 1e4].map(Distribution::exponential), None);
    for seed in 0..30 {
        // From few traces a graph with loops comes out wrong, and then its waits really are mixed.
        let (target, count) = match seed % 2 {
            0 => (in_a_row.clone(), rng.pick(&[3, 20, 200])),
            _ => (random_timed_automaton(&mut rng, 6, 4, 0.2), 10_000),
        };
        let mut declaration = target.declaration().clone();
        declaration.clock = rng.pick(&[None, Some(SECOND / 1_000), Some(SECOND)]);
        let target = Automaton::new(declaration).unwrap();
        let learned = learned(&target.sample(count, seed).unwrap());
        let mut waits = learned.transitions().filter_map(|it| it.wait);
        let is_exponential = |it: &Distribution| it.only().map(Family::name) == Some("exponential");
        assert!(waits.all(is_exponential), "{}", learned.to_source("m"));
        let loss = target.kl(&learned).unwrap().timing;
        assert!(
            count < 10_000 || loss < 0.01,
            "{loss}: {}{}",
            target.to_source("t"),
            learned.to_source("m")
        );
    }
}

#[test]
fn dates_count_in_days_across_summer_time() {
    let mut rng = Rng::new(6);
    let mut wait =
        |_| 86_400.0 * (1 + rng.below(40)) as f64 + rng.pick(&[0.0, 0.0, 3_600.0, -3_600.0]);
    let learned = learned(&timed_traces((0..300).map(&mut wait).map(|wait| vec![("pay", wait)])));
    assert_eq!(learned.clock(), Some(86_400.0));
    assert!(!families(wait_of(&learned, "pay")).contains(&"fixed"), "{}", learned.to_source("m"));
}

#[test]
fn a_timer_is_not_taken_for_the_clock() {
    let learned = learned(&timed_traces(vec![vec![("retry", 3_600.0)]; 500]));
    let scores =
        learned.log_likelihoods(&timed_traces([3_600.0, 3_700.0].map(|it| vec![("retry", it)])));
    assert!(scores[0].clone().unwrap() > scores[1].clone().unwrap() + 10.0, "{scores:?}");
}

#[test]
fn an_exponential_edge_keeps_a_mean_that_clearly_differs_from_its_events() {
    let mut rng = Rng::new(7);
    let mut trace = |index: usize| {
        let (first, last, wait) = match index < 25 {
            true => ("rare", "odd", 9.0 * rng.exponential()),
            false => ("usual", "done", 1e3 * rng.gamma(0.3)),
        };
        vec![(first, f64::NAN), ("pay", wait), (last, 1.0)]
    };
    let learned = learned(&timed_traces((0..200).map(&mut trace)));
    let means = learned.declaration().edges.iter().filter(|it| it.on.to_string() == "pay");
    let least = means.map(|it| it.wait.as_ref().unwrap().mean()).fold(f64::MAX, f64::min);
    assert!((6.0..16.0).contains(&least), "{}", learned.to_source("m"));
}

#[test]
fn a_rare_edge_borrows_the_shape_of_its_event() {
    let shape = Distribution::mixture(vec![(0.5, lognormal(5.0, 0.3)), (0.5, lognormal(1e5, 0.3))]);
    let mut rng = Rng::new(2);
    let mut trace = |index: usize| {
        let reply = ("reply", shape.sample(&mut rng));
        let (first, last) = if index < 8 { ("rare", "odd") } else { ("usual", "done") };
        vec![(first, f64::NAN), reply, (last, 1.0)]
    };
    let learned = learned(&timed_traces((0..2_000).map(&mut trace)));
    let replies = learned.declaration().edges.iter().filter(|it| it.on.to_string() == "reply");
    let losses: Vec<_> = replies.map(|it| shape.kl(it.wait.as_ref().unwrap(), None).0).collect();
    assert!(losses.len() > 2 && losses.iter().all(|&loss| loss < 0.1), "{losses:?}");
}

#[test]
fn waits_from_seconds_to_weeks_do_not_expect_centuries() {
    let mut rng = Rng::new(3);
    for count in [6, 40, 3_000] {
        let waits: Vec<f64> = (0..count).map(|_| 10_f64.powf(6.0 * rng.unit()).round()).collect();
        let mean = waits.iter().sum::<f64>() / waits.len() as f64;
        let learned = learned(&timed_traces(waits.iter().map(|&wait| vec![("a", wait)])));
        assert!(wait_of(&learned, "a").mean() < 1.7 * mean, "{}", learned.to_source("m"));
    }
}

#[test]
fn a_first_step_shows_no_wait_of_a_later_one() {
    let mut rng = Rng::new(4);
    let mut trace = |_| {
        let later = std::iter::from_fn(|| rng.chance(0.6).then(|| ("a", 60.0 * rng.exponential())));
        [("a", f64::NAN)].into_iter().chain(later).collect()
    };
    // With the empty traces, the start is just like the state after it.
    let traces = timed_traces((0..600).map(&mut trace).chain(vec![vec![]; 400]));
    for method in [Method::Auto, Method::Markov] {
        let mut options = Options::default();
        options.method = method;
        let learned = learn(&traces, &options, &Budget::default()).unwrap().automaton;
        assert_eq!(learned.state_count(), 2);
        assert!(learned.transitions_from(learned.start()).all(|it| it.wait.is_none()));
    }
}

#[test]
fn states_are_split_by_waits_that_a_few_long_ones_would_hide() {
    let wait = |median| {
        Distribution::mixture(vec![(0.9, lognormal(median, 0.5)), (0.1, lognormal(1e6, 1.0))])
    };
    let state = |from: &str, to: &str, median| {
        let step = |to: &str, event, chance| {
            Edge::on(from, to, Symbol::event(event), chance).with_wait(Some(wait(median)))
        };
        [step(from, "a", 0.6), step(to, "b", 0.3), Edge::ends(from, 0.1)]
    };
    let edges = [state("quick", "slow", 10.0), state("slow", "quick", 100.0)].concat();
    let target = Automaton::new(Declaration::new("quick", edges)).unwrap();
    assert_eq!(learned(&target.sample(500, 1).unwrap()).state_count(), 2);
}

#[test]
fn any_waits_give_a_model_that_scores_any_others() {
    let mut rng = Rng::new(5);
    let traces = |rng: &mut Rng| {
        let sources: Vec<_> = (0..=rng.below(4))
            .map(|_| (10_f64.powf(18.0 * rng.unit() - 9.0), rng.pick(&[0.0, 1e-7, 1e-3, 0.5, 4.0])))
            .collect();
        let tick = rng.pick(&[1e-9, 1e-3, 1.0, 86_400.0]);
        let trace = |rng: &mut Rng| {
            let (median, sigma) = rng.pick(&sources);
            let wait = f64::min(median * (sigma * rng.normal()).exp(), 5e9);
            vec![("a", (wait / tick).round() * tick)]
        };
        timed_traces((0..rng.pick(&[2, 7, 60, 400])).map(|_| trace(rng)).collect::<Vec<_>>())
    };
    for _ in 0..60 {
        let (model, other) = (learned(&traces(&mut rng)), learned(&traces(&mut rng)));
        let scores = model.log_likelihoods(&traces(&mut rng));
        assert!(
            scores.into_iter().all(|it| it.is_ok_and(f64::is_finite)),
            "{}",
            model.to_source("m")
        );
        let kl = model.kl(&other).unwrap().total();
        assert!(kl.is_finite(), "{}{}", model.to_source("m"), other.to_source("n"));
    }
}
