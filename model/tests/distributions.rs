use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, Family, Symbol};
use spoor_model::rng::Rng;
use spoor_model::testing::timed_traces;

fn random_family(rng: &mut Rng) -> Family {
    let seconds = 10_f64.powf(2.0 * rng.unit());
    match rng.below(3) {
        0 => Family::Exponential { mean: seconds },
        1 => Family::Gamma { mean: seconds, shape: 10_f64.powf(2.5 * rng.unit() - 0.5) },
        _ => Family::LogNormal { median: seconds, sigma: 0.1 + rng.unit() },
    }
}

/// One family, or a mixture that may have an instant and a fixed wait.
fn random_wait(rng: &mut Rng) -> Distribution {
    let mut families = vec![random_family(rng)];
    if rng.chance(0.6) {
        let more = [random_family(rng), Family::INSTANT, Family::Fixed(30.0)];
        families.extend(more.into_iter().filter(|_| rng.chance(0.6)));
    }
    let weights: Vec<f64> = families.iter().map(|_| 0.1 + rng.unit()).collect();
    let total: f64 = weights.iter().sum();
    Distribution::mixture(weights.iter().map(|it| it / total).zip(families).collect())
}

fn one_step(wait: Distribution, clock: Option<i128>) -> Result<Automaton, String> {
    let step = Edge::on("s", "t", Symbol::event("a"), 1.0).with_wait(Some(wait));
    let mut declaration = Declaration::new("s", vec![step, Edge::ends("t", 1.0)]);
    declaration.clock = clock;
    Automaton::new(declaration).map_err(|faults| faults[0].message.clone())
}

#[track_caller]
fn assert_close(value: f64, expected: f64) {
    assert!((value - expected).abs() <= 1e-9 * expected.abs(), "{value} is not {expected}");
}

#[test]
fn tails_match_closed_forms_far_out() {
    // With an integer shape, a gamma's upper tail is a sum of Poisson probabilities.
    let erlang = Distribution::from(Family::Gamma { mean: 3.0, shape: 3.0 });
    for x in [0.5, 3.0, 4.5, 50.0, 1e6] {
        assert_close(erlang.ln_at_least(x), f64::ln(1.0 + x + x * x / 2.0) - x);
    }
    assert_close(erlang.ln_at_most(1e-200), -600.0 * 10_f64.ln() - 6_f64.ln());

    let lognormal = Distribution::from(Family::LogNormal { median: 1.0, sigma: 1.0 });
    assert_close(lognormal.cdf(1.959_963_984_540_054_f64.exp()), 0.975);
    assert_close(lognormal.ln_at_least(40_f64.exp()), -804.608_442_013_753_8);
    assert_close(lognormal.median(), 1.0);
    assert_close(lognormal.mean(), 0.5_f64.exp());
}

#[test]
fn samples_follow_the_quantiles_and_the_mean() {
    let mut rng = Rng::new(1);
    for _ in 0..40 {
        let wait = random_wait(&mut rng);
        let drawn: Vec<f64> = (0..20_000).map(|_| wait.sample(&mut rng)).collect();
        let share = |holds: &dyn Fn(f64) -> bool| {
            drawn.iter().filter(|&&it| holds(it)).count() as f64 / 20_000.0
        };
        for wanted in [0.02, 0.3, 0.5, 0.9] {
            let quantile = wait.quantile(wanted);
            assert!(share(&|it| it < quantile) < wanted + 0.015, "{wait}");
            assert!(share(&|it| it <= quantile) > wanted - 0.015, "{wait}");
        }
        let mean = drawn.iter().sum::<f64>() / 20_000.0;
        assert!((mean / wait.mean() - 1.0).abs() < 0.1, "{wait}");
    }
}

#[test]
fn on_a_clock_the_chances_of_the_ticks_sum_to_one_and_give_the_kl() {
    let mut rng = Rng::new(2);
    for _ in 0..40 {
        let (ours, theirs) = (random_wait(&mut rng), random_wait(&mut rng));
        let tick: f64 = rng.pick(&[1.0, 10.0, 60.0]);
        let ticks = (0..=(ours.quantile(1.0 - 1e-10) / tick) as u32 + 1).map(f64::from);
        let (mut total, mut expected) = (0.0, 0.0);
        for seconds in ticks.map(|it| it * tick) {
            let [p, q] = [&ours, &theirs].map(|it| it.ln_density(seconds, Some(tick)));
            total += p.exp() * tick;
            expected += p.exp() * tick * (p - q);
        }
        assert!((total - 1.0).abs() < 1e-8, "{ours}: {total}");
        let (kl, error) = ours.kl(&theirs, Some(tick));
        assert!(
            (kl - expected).abs() <= error + 1e-5 * expected + 1e-9,
            "{ours}, {theirs}: {kl} ± {error} is not {expected}"
        );
        assert!(error <= 1e-3 * (1.0 + expected), "{ours}, {theirs}: {error}");
    }
}

#[test]
fn the_numeric_kl_agrees_with_the_closed_forms() {
    let mut rng = Rng::new(3);
    for _ in 0..100 {
        let [ours, theirs] = [(); 2].map(|()| random_family(&mut rng));
        let (exact, none) = Distribution::from(ours).kl(&theirs.into(), None);
        let in_halves = Distribution::mixture(vec![(0.5, ours); 2]);
        let (kl, error) = in_halves.kl(&theirs.into(), Some(1e-30));
        assert_eq!(none, 0.0);
        assert!(
            (kl - exact).abs() <= error + 1e-6 * exact,
            "{ours}, {theirs}: {kl} ± {error} is not {exact}"
        );
    }
}

#[test]
fn kl_is_the_mean_difference_of_scores() {
    let mut rng = Rng::new(4);
    for clock in [None, Some(1_000_000), Some(1_000_000_000)] {
        let wide = Family::LogNormal { median: 10.0, sigma: 2.0 };
        let mixed =
            |share| vec![(share, Family::INSTANT), (0.2, Family::Fixed(30.0)), (0.8 - share, wide)];
        let second = one_step(Distribution::mixture(mixed(0.1)), clock).unwrap();
        for wait in
            [Distribution::mixture(mixed(0.5)), random_wait(&mut rng), random_wait(&mut rng)]
        {
            let first = one_step(wait, clock).unwrap();
            let traces = first.sample(20_000, 1).unwrap();
            let mean = |it: &Automaton| {
                it.log_likelihoods(&traces).into_iter().map(Result::unwrap).sum::<f64>() / 20_000.0
            };
            let (kl, expected) = (first.kl(&second).unwrap().total(), mean(&first) - mean(&second));
            assert!(
                (kl - expected).abs() < 0.03,
                "{}: {kl} is not {expected}",
                first.to_source("m")
            );
        }
    }
}

#[test]
fn a_wait_that_an_edge_never_has_is_named() {
    let fixed = one_step(Family::Fixed(30.0).into(), Some(1_000_000_000)).unwrap();
    let scores = fixed.log_likelihoods(&timed_traces([vec![("a", 30.2)], vec![("a", 31.0)]]));
    assert_eq!(scores[0], Ok(0.0));
    assert_eq!(
        scores[1].clone().unwrap_err().to_string(),
        "state `s` never waits 31s for `a` at step 1"
    );

    let kl = one_step(Distribution::exponential(30.0), None).unwrap().kl(&fixed).unwrap();
    assert_eq!(kl.total(), f64::INFINITY);
    assert!(kl.unmatched.unwrap().is_wait);
}

#[test]
fn faulty_waits_are_refused() {
    let fault = |parts: &[(f64, Family)]| {
        one_step(Distribution::mixture(parts.to_vec()), None).unwrap_err()
    };
    assert_eq!(fault(&[(0.3, Family::INSTANT); 3]), "the parts of the wait sum to 90%, not 100%");
    assert_eq!(
        fault(&[(0.05, Family::INSTANT); 20]),
        "the wait has 20 parts, past the limit of 16"
    );
    assert_eq!(
        fault(&[(1.0, Family::Fixed(-1.0))]),
        "a fixed wait must be finite, and not negative"
    );
    assert_eq!(
        fault(&[(1.0, Family::LogNormal { median: 1.0, sigma: 0.0 })]),
        "a sigma must be from 0.001 to 10"
    );
    assert_eq!(
        one_step(Family::INSTANT.into(), Some(0)).unwrap_err(),
        "a clock's tick must be positive"
    );
}
