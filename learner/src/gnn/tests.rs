//! Tests the parts of the network against their definitions.

use spoor_model::rng::Rng;
use spoor_model::testing::{random_formula, random_rich_formula, random_traces};
use spoor_model::testing::{truth_by_definition, verdicts_by_definition};
use spoor_model::{Formula, TraceSet, Unary};

use super::circuit::Circuit;
use super::network::{Entry, Network};
use super::options::{Recipe, Settings};
use super::pass::Tape;
use super::train::{Trainer, squared_error};
use super::training_set::{self, TrainingSet};
use super::{compile, inputs, nearest, prune, report, start, threshold};

const NAMES: [&str; 3] = ["a", "b", "c"];
const RECIPES: [Recipe; 2] = [Recipe::Paper, Recipe::Default];

fn labelled(rng: &mut Rng, lengths: &[usize]) -> TraceSet {
    let [positives, negatives] = [(); 2].map(|()| random_traces(rng, &NAMES, 12, lengths));
    training_set::draw(&positives, &negatives, usize::MAX, rng)
}

fn sample_of(traces: &TraceSet, from: Option<&Formula>) -> TrainingSet {
    TrainingSet::new(traces, inputs::choose(traces, from, NAMES.len()).unwrap()).unwrap()
}

fn compiled(formula: &Formula, sample: &TrainingSet) -> Network {
    start::exact(&compile::compile(formula, &sample.inputs).unwrap(), sample.inputs.len())
}

fn random_network(sample: &TrainingSet, settings: &Settings, rng: &mut Rng) -> Network {
    start::random(sample.inputs.len(), &Settings { rows: 5, spread: 0.7, ..settings.clone() }, rng)
}

fn run(network: &Network, sample: &TrainingSet, settings: &Settings) -> Tape {
    let mut tape = Tape::default();
    tape.load(sample, &Vec::from_iter(0..sample.len()), network.rows());
    tape.forward(network, settings, 0.0);
    tape
}

/// The paper's theorem, which holds for the plain clamp, and for the default's gate with any leak.
#[test]
fn a_compiled_network_computes_its_formula() {
    let rng = &mut Rng::new(1);
    for _ in 0..300 {
        let (formula, traces) =
            (random_rich_formula(rng, &NAMES, 4), labelled(rng, &[0, 1, 2, 7, 70]));
        let sample = sample_of(&traces, Some(&formula));
        let network = compiled(&formula, &sample);
        let expected: Vec<_> =
            verdicts_by_definition(&formula, &traces).into_iter().map(f32::from).collect();
        for settings in
            [Settings { leak: 0.0, ..Settings::of(Recipe::Paper) }, Settings::of(Recipe::Default)]
        {
            let outputs: Vec<_> = run(&network, &sample, &settings).outputs().collect();
            assert_eq!(outputs, expected, "{formula}");
        }
    }
}

#[test]
fn one_sweep_equals_the_papers_repeats() {
    let (rng, settings) = (&mut Rng::new(2), Settings::of(Recipe::Paper));
    for _ in 0..20 {
        let sample = sample_of(&labelled(rng, &[0, 1, 3, 9]), None);
        let network = random_network(&sample, &settings, rng);
        for (trace, output) in run(&network, &sample, &settings).outputs().enumerate() {
            let mut next = vec![0.0; network.rows()];
            for holding in sample.steps(trace).collect::<Vec<_>>().into_iter().rev() {
                let mut x = vec![0.0; network.rows()];
                holding.iter().for_each(|&input| x[usize::from(input)] = 1.0);
                for _ in 0..network.rows() {
                    let old = x.clone();
                    for row in network.free_rows() {
                        let term = |entry| match entry {
                            Entry::Now(j) => network[(row, entry)] * old[j],
                            Entry::Next(j) => network[(row, entry)] * next[j],
                            Entry::Bias => network[(row, entry)],
                        };
                        let sum: f32 = Network::entries(row).map(term).sum();
                        x[row] = sum.clamp(0.0, 1.0) + settings.leak * (sum - sum.clamp(0.0, 1.0));
                    }
                }
                next = x;
            }
            assert!((output - next[network.rows() - 1]).abs() < 1e-4);
        }
    }
}

#[test]
fn the_gradient_equals_finite_differences() {
    const STEP: f32 = 2e-3;
    let rng = &mut Rng::new(3);
    // The default recipe has a leak only in its slopes, so they are a true gradient only if the
    // leak is 0.
    for settings in
        [Settings::of(Recipe::Paper), Settings { leak: 0.0, ..Settings::of(Recipe::Default) }]
    {
        let (mut smooth, mut steep) = (0, 0);
        for _ in 0..12 {
            let sample = sample_of(&labelled(rng, &[1, 2, 5]), None);
            let network = random_network(&sample, &settings, rng);
            let errors = |tape: &Tape| -> (Vec<_>, Vec<_>) {
                let error = |(trace, output)| {
                    squared_error(output, sample.label(trace), settings.sharpness)
                };
                tape.outputs().enumerate().map(error).unzip()
            };
            let (mut tape, mut gradient) = (run(&network, &sample, &settings), network.clone());
            tape.backward(&network, &settings, &errors(&tape).1, &mut gradient);

            for index in network
                .free_rows()
                .flat_map(|row| Network::entries(row).map(move |entry| (row, entry)))
            {
                let [below, at, above] = [-STEP, 0.0, STEP].map(|change| {
                    let mut moved = network.clone();
                    moved[index] += change;
                    errors(&run(&moved, &sample, &settings))
                        .0
                        .into_iter()
                        .map(f64::from)
                        .sum::<f64>()
                });
                let [left, right] = [at - below, above - at].map(|rise| rise / f64::from(STEP));
                let (slope, tolerance) = (f64::from(gradient[index]), 0.01 + 0.02 * left.abs());
                // Across a kink of the clamp the two sides differ, and there is nothing to compare.
                if (left - right).abs() < tolerance {
                    assert!(
                        (slope - (left + right) / 2.0).abs() < tolerance,
                        "{index:?}: {slope} for {left}"
                    );
                    (smooth, steep) = (smooth + 1, steep + usize::from(slope.abs() > 0.1));
                }
            }
        }
        assert!(smooth > 600 && steep > 200, "{smooth} entries compared, {steep} of them steep");
    }
}

#[test]
fn training_lowers_the_loss_and_leaves_frozen_entries_alone() {
    let rng = &mut Rng::new(4);
    let all = random_traces(rng, &NAMES, 200, &[2, 3, 6]);
    let verdicts = all.verdicts(&Formula::proposition("a").unary(Unary::Next)).unwrap();
    let class = |label| all.select((0..all.len()).filter(|&i| verdicts[i] == label));
    let traces = training_set::draw(&class(true), &class(false), usize::MAX, rng);
    let sample = sample_of(&traces, None);
    for recipe in RECIPES {
        let settings = Settings { rate: 0.01, sparsity: 1e-3, ..Settings::of(recipe) };
        let network = start::random(sample.inputs.len(), &settings, rng);
        let mut trainer = Trainer::new(network, &sample, &settings, rng.clone());
        (0..1500).for_each(|_| trainer.step(1.0));
        assert!(trainer.loss < 0.05, "{recipe:?}: {}", trainer.loss);

        let mut frozen = trainer.network;
        for row in frozen.free_rows() {
            for entry in Network::entries(row) {
                let ((low, high), weight) = (settings.range(row, entry), frozen[(row, entry)]);
                assert!(
                    low - 0.1 <= weight && weight <= high + 0.1,
                    "{recipe:?}: {entry:?} is {weight}"
                );
                frozen[(row, entry)] = 0.0;
            }
        }
        assert!(frozen.weights.iter().all(|&weight| weight == 0.0));
    }
}

#[test]
fn the_papers_example_is_read_as_in_the_paper() {
    use Entry::{Bias, Next, Now};
    let mut network = Network::zeros(2, 3);
    let rows: [&[_]; 3] = [
        &[(Now(0), 0.4), (Now(1), -1.0), (Bias, 1.0)],
        &[(Next(1), 0.2), (Next(2), 1.0)],
        &[(Now(0), 1.0), (Now(2), 0.7), (Now(3), 1.8), (Next(4), 1.0), (Bias, -1.0)],
    ];
    for (row, weights) in (2..).zip(rows) {
        weights.iter().for_each(|&(entry, weight)| network[(row, entry)] = weight);
    }
    let readings = nearest::read(&network, &["p1", "p2"].map(Formula::proposition), 2);
    let show = |reading: &nearest::Interpretation| {
        format!("{} ({:.2})", readings.arena.extract(reading.node), reading.similarity)
    };
    let shown: Vec<Vec<_>> =
        readings.rows[2..].iter().map(|row| row.iter().map(show).collect()).collect();
    assert_eq!(
        shown,
        [
            &["!p2 (1.00)"][..],
            &["X !p2 (1.00)", "X p2 (0.56)"],
            &["p1 U X !p2 (0.83)", "p1 & !p2 (0.77)"]
        ]
    );
}

#[test]
fn the_default_read_out_gives_a_compiled_formula_back() {
    let rng = &mut Rng::new(5);
    for _ in 0..200 {
        let (formula, traces) = (random_formula(rng, &NAMES, 4), labelled(rng, &[0, 1, 2, 7, 70]));
        let sample = sample_of(&traces, Some(&formula));
        let (network, mut circuit) = (compiled(&formula, &sample), Circuit::new(&sample));
        let rows = threshold::read(&network, &mut circuit, &vec![0.5; network.free_rows().len()]);
        let last = rows[network.rows() - 1];
        for trace in traces.iter() {
            let expected = truth_by_definition(&formula, trace);
            assert_eq!(
                truth_by_definition(&circuit.formula(last.holds), trace),
                expected,
                "{formula}"
            );
            assert_ne!(
                truth_by_definition(&circuit.formula(last.fails), trace)[0],
                expected[0],
                "{formula}"
            );
        }
    }
}

/// With whole weights every value is 0 or 1, whether or not a row is in the paper's table.
#[test]
fn the_default_read_out_is_exact_on_rows_of_zeros_and_ones() {
    let rng = &mut Rng::new(6);
    for _ in 0..200 {
        let sample = sample_of(&labelled(rng, &[0, 1, 2, 7, 70]), None);
        let mut network = Network::zeros(sample.inputs.len(), 4);
        for row in network.free_rows() {
            let entries: Vec<_> = Network::entries(row).collect();
            (0..5).for_each(|_| {
                network[(row, rng.pick(&entries))] = rng.pick(&[-2.0, -1.0, 1.0, 2.0])
            });
            network[(row, Entry::Next(row))] = rng.pick(&[0.0, 1.0, 2.0]);
        }
        let mut circuit = Circuit::new(&sample);
        let rows = threshold::read(&network, &mut circuit, &[0.5; 4]);
        let tables = report::row_tables(&network, &sample, &Settings::of(Recipe::Default));
        for (row, table) in rows.iter().zip(&tables) {
            assert_eq!(circuit.table(row.holds), table);
        }
    }
}

#[test]
fn pruning_adds_nothing_and_keeps_its_score_true() {
    let (rng, mut shrunk) = (&mut Rng::new(7), 0);
    for _ in 0..100 {
        let (formula, traces) = (random_formula(rng, &NAMES, 4), labelled(rng, &[1, 2, 7]));
        let sample = sample_of(&traces, Some(&formula));
        let (network, mut circuit) = (compiled(&formula, &sample), Circuit::new(&sample));
        let rows = threshold::read(&network, &mut circuit, &vec![0.5; network.free_rows().len()]);
        let root = rows[network.rows() - 1].holds;
        let size = circuit.size(root);
        let pruned = prune::prune(&mut circuit, root, false, |_| false);
        assert!(circuit.size(pruned) <= size, "{formula}");
        shrunk += usize::from(circuit.size(pruned) < size);
        let verdicts: Vec<_> = sample.layout.verdicts(circuit.table(pruned)).collect();
        assert_eq!(
            verdicts,
            verdicts_by_definition(&circuit.formula(pruned), &traces),
            "{formula}"
        );
    }
    assert!(shrunk > 30, "{shrunk}");
}
