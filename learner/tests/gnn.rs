//! Learning through the network, as a user of the library sees it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use spoor_learner::formula::{self, Error, Learned, Method};
use spoor_learner::gnn;
use spoor_model::rng::Rng;
use spoor_model::testing::random_traces;
use spoor_model::{Binary, Budget, Formula, Stop, TraceSet, Unary};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn atom(name: &str) -> Formula {
    Formula::proposition(name)
}

/// `a U (b & X !c)`
fn target() -> Formula {
    let goal = atom("b").binary(Binary::And, &atom("c").unary(Unary::Not).unary(Unary::Next));
    atom("a").binary(Binary::Until, &goal)
}

/// Random traces labelled by `target`, with a `noise` share of the labels flipped.
fn sample(target: &Formula, noise: f64, seed: u64) -> [TraceSet; 2] {
    let rng = &mut Rng::new(seed);
    let traces = random_traces(rng, &NAMES, 1000, &[1, 2, 4, 6, 9]);
    let mut labels = traces.verdicts(target).unwrap();
    labels.iter_mut().for_each(|label| *label ^= rng.chance(noise));
    [true, false].map(|label| traces.select((0..traces.len()).filter(|&i| labels[i] == label)))
}

fn options(given: &[(&str, &str)]) -> formula::Options {
    let mut network = gnn::Options::default();
    given.iter().for_each(|(name, value)| network.set(name, value).unwrap());
    let mut options = formula::Options::default();
    options.method = Method::Gnn(network);
    options
}

fn learn(
    [positives, negatives]: &[TraceSet; 2],
    options: &formula::Options,
    budget: &Budget,
) -> Learned {
    formula::learn(positives, negatives, options, budget).unwrap()
}

/// The accuracy of `verdicts` on fresh traces without noise.
fn accuracy(target: &Formula, verdicts: impl Fn(&TraceSet) -> Vec<bool>) -> f64 {
    let [positives, negatives] = sample(target, 0.0, 99).map(|class| verdicts(&class));
    let right =
        positives.iter().filter(|&&v| v).count() + negatives.iter().filter(|&&v| !v).count();
    right as f64 / (positives.len() + negatives.len()) as f64
}

fn assert_finds(target: &Formula, learned: &Learned) {
    let found = &learned.best.formula;
    assert_eq!(accuracy(target, |set| set.verdicts(found).unwrap()), 1.0, "{found}");
    assert!(found.size() <= target.size() + 2, "{found}");
}

#[test]
fn finds_a_formula_and_reports_its_network() {
    let learned = learn(&sample(&target(), 0.0, 1), &options(&[]), &Budget::default());
    assert_finds(&target(), &learned);
    assert_eq!(learned.stop, Stop::Finished);
    let network = learned.network.unwrap();
    assert!(network.accuracy > 0.98 && network.similarity > 0.98, "{network:?}");
    assert!(accuracy(&target(), |set| network.verdicts(set).unwrap()) > 0.98);
    assert!(network.rows.iter().any(|row| row.number == network.source));
}

#[test]
fn sees_through_wrong_labels() {
    let learned =
        learn(&sample(&target(), 0.1, 2), &options(&[("restarts", "12")]), &Budget::default());
    assert_finds(&target(), &learned);
}

#[test]
fn refines_a_nearly_right_formula() {
    let near = atom("a").binary(Binary::Until, &atom("b"));
    let mut options = options(&[("restarts", "4")]);
    options.from = Some(near);
    assert_finds(&target(), &learn(&sample(&target(), 0.0, 3), &options, &Budget::default()));
}

#[test]
fn a_right_formula_survives_either_recipe_and_no_budget() {
    for (recipe, work) in [("default", 0), ("default", 50_000_000), ("paper", 50_000_000)] {
        let mut options = options(&[("recipe", recipe)]);
        options.from = Some(target());
        let budget = Budget::default().with_work(work);
        assert_finds(&target(), &learn(&sample(&target(), 0.0, 4), &options, &budget));
    }
}

#[test]
fn the_published_recipe_reads_only_the_papers_operators() {
    let target = atom("b").unary(Unary::Next);
    let options = options(&[
        ("recipe", "paper"),
        ("epochs", "10"),
        ("rows", "3"),
        ("restarts", "8"),
        ("rate", "0.01"),
        ("sparsity", "0.001"),
    ]);
    let learned = learn(&sample(&target, 0.0, 5), &options, &Budget::default());
    assert_finds(&target, &learned);
    let network = learned.network.unwrap();
    assert_eq!((network.rows.len(), network.restarts), (3, 8));
    assert!(network.rows.iter().all(|row| !row.reading.contains(['|', 'F', 'G', 'N', 'R'])));
}

#[test]
fn the_answer_depends_on_the_seed_and_not_on_the_threads() {
    let sample = sample(&target(), 0.2, 6);
    let answer = |threads, seed| {
        let (mut options, budget) = (options(&[]), Budget::default().with_work(150_000_000));
        options.seed = seed;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let learned = pool.install(|| learn(&sample, &options, &budget));
        assert_eq!(learned.stop, Stop::Budget);
        format!("{} {:?}", learned.best.formula, learned.network)
    };
    assert_eq!(answer(1, 0), answer(3, 0));
    assert_ne!(answer(3, 0), answer(3, 1));
}

#[test]
fn reports_progress_and_stops_when_told() {
    let (sample, endless) = (sample(&target(), 0.0, 7), options(&[("restarts", "1000000")]));
    let (budget, seen) = (Budget::default(), Arc::new(Mutex::new(None)));
    let (handle, slot) = (budget.clone(), Arc::clone(&seen));
    let budget = budget.with_observer(move |progress| {
        if let Some((formula, _)) = &progress.best {
            *slot.lock().unwrap() = Some(formula.clone());
            handle.cancel();
        }
    });
    let learned = learn(&sample, &endless, &budget);
    assert_eq!(learned.stop, Stop::Cancelled);
    let seen = seen.lock().unwrap().clone().unwrap();
    assert_eq!(
        sample[0].verdicts(&seen).unwrap(),
        sample[0].verdicts(&learned.best.formula).unwrap()
    );

    let budget = Budget::default().with_timeout(Duration::from_millis(50));
    assert_eq!(learn(&sample, &endless, &budget).stop, Stop::Timeout);
}

#[test]
fn a_handful_of_traces_gets_a_formula_that_separates_them() {
    let good = TraceSet::from_events([vec!["req", "grant"], vec!["req", "busy", "grant"], vec![]]);
    let bad = TraceSet::from_events([vec!["req", "busy"], vec!["grant", "req"]]);
    let learned = learn(&[good, bad], &options(&[]), &Budget::default());
    assert_eq!(learned.best.confusion.errors(), 0, "{}", learned.best.formula);
}

#[test]
fn extreme_options_still_give_an_answer() {
    let sample = sample(&target(), 0.0, 8);
    let extremes = [
        ("rate", "1"),
        ("leak", "1"),
        ("spread", "2"),
        ("spread", "0"),
        ("sharpness", "100"),
        ("sparsity", "100"),
        ("rows", "1"),
        ("rows", "256"),
        ("batch", "1000000"),
        ("propositions", "1"),
    ];
    for recipe in ["default", "paper"] {
        for extreme in extremes {
            let options = options(&[("recipe", recipe), ("readings", "2"), extreme]);
            let learned = learn(&sample, &options, &Budget::default().with_work(20_000_000));
            let network = learned.network.unwrap();
            assert!((0.0..=1.0).contains(&network.similarity), "{recipe} {extreme:?}");
            assert!(
                network.rows.iter().all(|row| !row.weights.contains("NaN")),
                "{recipe} {extreme:?}"
            );
        }
    }
}

#[test]
fn bad_options_and_an_overlarge_start_are_refused() {
    let refusal = |name, value| gnn::Options::default().set(name, value).unwrap_err();
    assert_eq!(refusal("rows", "1.5"), "`rows` takes a whole number from 1 to 256");
    assert_eq!(refusal("rate", "fast"), "`rate` takes a number from 0 to 1");
    assert_eq!(refusal("recipe", "mine"), "`recipe` takes `default` or `paper`");
    assert_eq!(refusal("depth", "1"), "the network has no option `depth`");
    for (name, _) in &gnn::OPTIONS[1..] {
        gnn::Options::default().set(name, "1").unwrap();
    }

    let ([positives, negatives], mut options) = (sample(&target(), 0.0, 9), options(&[]));
    options.from = Some((0..300).fold(atom("a"), |formula, _| formula.unary(Unary::Next)));
    let error = formula::learn(&positives, &negatives, &options, &Budget::default()).unwrap_err();
    assert!(matches!(&error, Error::Network(why) if why.contains("more than 256 rows")), "{error}");
}

#[test]
fn without_noise_a_rare_exception_is_kept() {
    let events = |names: &[&'static str], count| vec![names.to_vec(); count];
    let good = TraceSet::from_events([events(&["a", "b"], 300), events(&["c", "b"], 1)].concat());
    let bad = TraceSet::from_events(
        [["b", "b"], ["c", "c"], ["d", "b"], ["e", "b"]].map(|names| events(&names, 100)).concat(),
    );
    let mut options = options(&[]);
    options.from = Some(
        atom("a").binary(Binary::Or, &atom("c").binary(Binary::And, &atom("b").unary(Unary::Next))),
    );
    let sample = [good, bad];
    let errors = |options: &_| {
        learn(&sample, options, &Budget::default().with_work(200_000_000)).best.confusion.errors()
    };
    assert_eq!(errors(&options), 1);
    options.noise = Some(0.0);
    assert_eq!(errors(&options), 0);
}

#[test]
fn rows_are_shown_as_sums_under_names_that_no_proposition_has() {
    let good = TraceSet::from_events([vec!["r2", "r2", "b"]]);
    let bad = TraceSet::from_events([vec!["b", "b"], vec!["r2"]]);
    let mut options = options(&[]);
    options.from =
        Some(atom("r2").binary(Binary::Until, &atom("b").unary(Unary::Next)).unary(Unary::Not));
    let network = learn(&[good, bad], &options, &Budget::default().with_work(0)).network.unwrap();
    let shown: Vec<_> =
        network.rows.iter().map(|row| (row.number, &*row.weights, &*row.reading)).collect();
    assert_eq!(
        shown,
        [
            (1, "1.00 X b + 0.00", "X b"),
            (3, "2.00 r1 + 1.00 r2 + 1.00 X r3 - 1.00", "r2 U r1"),
            (4, "-1.00 r3 + 1.00", "!r3"),
            (5, "1.00 r4 + 0.00", "!r3"),
        ]
    );
}
