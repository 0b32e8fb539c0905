//! The figures of `docs/gnn.md`.
//!
//! ```text
//! cargo bench -p spoor-learner --bench gnn -- speed [EPOCHS]
//! cargo bench -p spoor-learner --bench gnn -- table [PROBLEMS_PER_SIZE] [NOISE]
//! cargo bench -p spoor-learner --bench gnn -- trial [PROBLEMS_PER_SIZE] [NOISE] [OPTION=VALUE]...
//! ```

#[path = "gnn/plain.rs"]
mod plain;
#[path = "gnn/problems.rs"]
mod problems;

use std::time::Instant;

use problems::{Problem, SIZES};
use spoor_learner::formula::{self, Learned, Method};
use spoor_learner::gnn;
use spoor_model::Budget;

/// Trials of options use different problems from the table's.
const TABLE_SEED: u64 = 1;
const TRIAL_SEED: u64 = 2;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let options: Vec<_> = arguments.iter().filter_map(|word| word.split_once('=')).collect();
    let numbers: Vec<f64> = arguments.iter().filter_map(|word| word.parse().ok()).collect();
    let number = |index: usize, default: f64| numbers.get(index).copied().unwrap_or(default);
    let problems = |seed| problems::draw(number(0, 10.0) as usize, number(1, 0.0), seed);
    match arguments.first().map(String::as_str) {
        Some("speed") => speed(number(0, 400.0) as usize),
        Some("table") => table(&problems(TABLE_SEED)),
        Some("trial") => {
            let problems = problems(TRIAL_SEED);
            let answers: Vec<_> = problems.iter().map(|problem| learn(problem, &options)).collect();
            rows("trial", &problems, &answers);
        }
        _ => println!("give `speed`, `table` or `trial`"),
    }
}

/// Times the published recipe, with its read-out, against a plain loop that only trains. Each has
/// one thread.
fn speed(epochs: usize) {
    let problem = &problems::draw(1, 0.0, TABLE_SEED)[2];
    let started = Instant::now();
    learn(problem, &[("recipe", "paper"), ("epochs", &epochs.to_string())]);
    let ours = started.elapsed().as_secs_f64();

    let started = Instant::now();
    let [first, last] = plain::train(&problem.train, epochs);
    let plain = started.elapsed().as_secs_f64();
    println!("{epochs} epochs on 500 traces: {ours:.2} s");
    println!("the plain loop: {plain:.2} s, in which its loss went from {first:.3} to {last:.3}");
    println!("{:.1} times as fast", plain / ours);
}

fn table(problems: &[Problem]) {
    let each = |options: &[(&str, &str)]| -> Vec<_> {
        problems.iter().map(|problem| learn(problem, options)).collect()
    };
    println!(
        "test accuracy on {} problems, with {SIZES:?} operators, and the mean",
        problems.len()
    );
    rows("published recipe", problems, &each(&[("recipe", "paper")]));
    rows("published, untrained", problems, &each(&[("recipe", "paper"), ("epochs", "0")]));
    let trained = each(&[]);
    rows("default", problems, &trained);
    let untrained = |(problem, trained)| {
        let restarts = network(trained).restarts.to_string();
        learn(problem, &[("epochs", "0"), ("restarts", &restarts)])
    };
    let control: Vec<_> = problems.iter().zip(&trained).map(untrained).collect();
    rows("default, untrained", problems, &control);
}

fn learn(problem: &Problem, given: &[(&str, &str)]) -> Learned {
    let mut network = gnn::Options::default();
    given.iter().for_each(|(name, value)| network.set(name, value).expect("a valid option"));
    let mut options = formula::Options::default();
    options.method = Method::Gnn(network);
    // A run whose length is fixed must not be cut short.
    let is_fixed = given.iter().any(|&(name, _)| name == "restarts" || name == "recipe");
    let budget = if is_fixed { Budget::default().with_work(1 << 40) } else { Budget::default() };
    let [positives, negatives] = &problem.train;
    formula::learn(positives, negatives, &options, &budget).expect("an answer")
}

fn network(learned: &Learned) -> &gnn::Report {
    learned.network.as_ref().expect("a report on the network")
}

/// Prints the formulae's test accuracy, and the networks' own.
fn rows(title: &str, problems: &[Problem], answers: &[Learned]) {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let row = |what: &str, figure: &dyn Fn(&Problem, &Learned) -> f64| {
        let all: Vec<_> = problems.iter().zip(answers).map(|(p, a)| figure(p, a)).collect();
        let means = all.chunks(all.len() / SIZES.len()).map(mean).chain([mean(&all)]);
        let cells: String = means.map(|mean| format!("{mean:7.1}")).collect();
        println!("{title:22}{what:9}{cells}");
    };
    row("formula", &|problem, answer| problem.accuracy(|set| set.verdicts(&answer.best.formula)));
    row("network", &|problem, answer| problem.accuracy(|set| network(answer).verdicts(set)));
    row("size", &|_, answer| answer.best.formula.size() as f64);
    row("restarts", &|_, answer| network(answer).restarts as f64);
}
