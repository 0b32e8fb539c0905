//! A description, for users, of the network that the best formula was read from.

use std::sync::Arc;

use spoor_model::{Arena, EvalError, Formula, TraceSet, Unary};

use super::circuit::Circuit;
use super::gate::Gate;
use super::lanes::LANES;
use super::network::{Entry, Network};
use super::options::Settings;
use super::pass::Tape;
use super::pool::{ExtractedFormula, ReadOut};
use super::training_set::TrainingSet;
use super::{nearest, threshold};

/// The maximum number of characters in a row's formula.
const READING_WIDTH: usize = 100;
/// The maximum number of a row's terms that are shown. Weights below [`SHOWN_WEIGHT`] are hidden.
const SHOWN_TERMS: usize = 4;
const SHOWN_WEIGHT: f32 = 0.05;

/// The network that the best formula was read from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The network's own accuracy on the traces that it was trained on, from 0 to 1.
    pub accuracy: f64,
    /// How close the formula is to the network, from 0 to 1. The paper's recipe compares the
    /// weights with the formula's exact weights. The default recipe gives the share of traces on
    /// which the two agree.
    pub similarity: f64,
    /// The trained rows. The last gives the network's verdict.
    pub rows: Vec<Row>,
    /// The number of the row that the formula was read from. The default recipe may have negated
    /// that row, and has pruned it.
    pub source: usize,
    /// The number of networks that were trained, including this one.
    pub restarts: usize,
    network: Arc<Network>,
    inputs: Vec<Formula>,
    settings: Settings,
}

/// One row of a network, and how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The row's number, by which other rows refer to it, as in `r4`. Numbers rise from 1, and skip
    /// any whose name would clash with a proposition.
    pub number: usize,
    /// The largest terms of the row's sum, such as `0.98 req + 1.93 r4 + 1.00 X r5 - 1.02`.
    pub weights: String,
    /// The row as a formula over propositions and other rows, such as `req U r4`, or `unread` if it
    /// resembles no operator.
    pub reading: String,
    /// Like [`Report::similarity`], but the default recipe counts steps instead of traces.
    pub similarity: f64,
}

impl Report {
    /// For each of these traces, whether the network itself accepts it.
    pub fn verdicts(&self, traces: &TraceSet) -> Result<Vec<bool>, EvalError> {
        let sample = TrainingSet::new(traces, self.inputs.clone())?;
        let tables = row_tables(&self.network, &sample, &self.settings);
        Ok(sample.layout.verdicts(&tables[self.network.rows() - 1]).collect())
    }

    pub(super) fn new(
        ExtractedFormula { formula, origin, .. }: &ExtractedFormula,
        sample: &TrainingSet,
        settings: &Settings,
        restarts: usize,
    ) -> Result<Self, EvalError> {
        let network = &origin.network;
        let values = row_tables(network, sample, settings);
        let (last, verdicts) = (network.rows() - 1, &values[network.rows() - 1]);
        let name = |number: usize| Formula::proposition(&format!("r{number}"));
        let numbers = (1..).filter(|&number| !sample.inputs.contains(&name(number)));
        let numbers: Vec<_> = numbers.take(network.free_rows().len()).collect();
        let names: Vec<_> =
            sample.inputs.iter().cloned().chain(numbers.iter().copied().map(name)).collect();

        let (readings, source, similarity) = match origin.read_out {
            ReadOut::Nearest { rank } => {
                let readings = nearest_readings(network, sample, settings.readings, rank, &names);
                let similarity = readings[last - network.inputs].1;
                (readings, last, similarity)
            }
            ReadOut::Threshold { ref levels, row } => {
                let [positives, negatives] =
                    sample.classes.each_ref().map(|class| class.verdicts(formula));
                let both =
                    positives?.into_iter().chain(negatives?).zip(sample.layout.verdicts(verdicts));
                let agreed =
                    both.filter(|(a, b)| a == b).count() as f64 / sample.len().max(1) as f64;
                (threshold_readings(network, sample, levels, &values, &names), row, agreed)
            }
        };
        let describe = |(row, (reading, similarity)): (usize, (Option<Formula>, f64))| Row {
            number: numbers[row - network.inputs],
            weights: sum(network, row, &names),
            reading: reading
                .map_or("unread".into(), |reading| reading.brief(reading.root(), READING_WIDTH)),
            similarity,
        };
        Ok(Self {
            accuracy: sample.fit(verdicts).accuracy,
            similarity,
            rows: network.free_rows().zip(readings).map(describe).collect(),
            source: numbers[source - network.inputs],
            restarts,
            network: Arc::clone(network),
            inputs: sample.inputs.clone(),
            settings: settings.clone(),
        })
    }
}

/// For each free row, its gate over the `names` of other rows, and that interpretation's
/// similarity.
fn nearest_readings(
    network: &Network,
    sample: &TrainingSet,
    most: usize,
    rank: usize,
    names: &[Formula],
) -> Vec<(Option<Formula>, f64)> {
    let named = |gate: Gate| {
        let mut arena = Arena::new();
        let node = gate.node().map(|row| arena.import(&names[row as usize]));
        let root = arena.add(node);
        arena.extract(root)
    };
    let chosen = nearest::read(network, &sample.inputs, most).chosen(rank);
    let describe = |reading: nearest::Interpretation| {
        (reading.parts.map(|(gate, _)| named(gate)), reading.similarity)
    };
    chosen[network.inputs..].iter().map(|reading| reading.map_or((None, 0.0), describe)).collect()
}

/// For each free row, its formula on the `names` of other rows, and the share of the steps at which
/// that agrees with the row's `values`.
fn threshold_readings(
    network: &Network,
    sample: &TrainingSet,
    levels: &[f32],
    values: &[Vec<u64>],
    names: &[Formula],
) -> Vec<(Option<Formula>, f64)> {
    let mut circuit = Circuit::new(sample);
    let read = threshold::read(network, &mut circuit, levels);
    let describe = |row: usize| {
        let earlier = |id| {
            let j = read[..row].iter().position(|j| j.holds == id || j.fails == id)?;
            Some(if read[j].holds == id { names[j].clone() } else { names[j].unary(Unary::Not) })
        };
        let table = circuit.table(read[row].holds);
        let differing: Vec<_> = table.iter().zip(&values[row]).map(|(a, b)| a ^ b).collect();
        let similarity = 1.0 - f64::from(sample.share(&differing));
        (Some(circuit.formula_with(read[row].holds, earlier)), similarity)
    };
    network.free_rows().map(describe).collect()
}

/// Formats a row's largest terms and its bias.
fn sum(network: &Network, row: usize, names: &[Formula]) -> String {
    let term = |entry| match entry {
        Entry::Now(j) => Some((network[(row, entry)], names[j].clone())),
        Entry::Next(j) => Some((network[(row, entry)], names[j].unary(Unary::Next))),
        Entry::Bias => None,
    };
    let mut terms: Vec<_> = Network::entries(row).filter_map(term).collect();
    terms.retain(|(weight, _)| weight.abs() >= SHOWN_WEIGHT);
    terms.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let more = if terms.len() > SHOWN_TERMS { " + …" } else { "" };
    let signed =
        |weight: f32| format!(" {} {:.2}", if weight < 0.0 { '-' } else { '+' }, weight.abs());
    let shown = terms.iter().take(SHOWN_TERMS);
    let shown: String = shown
        .map(|(weight, name)| {
            format!("{} {}", signed(*weight), name.brief(name.root(), READING_WIDTH))
        })
        .collect();
    let all = format!("{shown}{more}{}", signed(network[(row, Entry::Bias)]));
    all.strip_prefix(" + ").map_or_else(|| all.replacen(" - ", "-", 1), Into::into)
}

/// For each row, the truth table of the steps where its value is above one half.
pub(super) fn row_tables(
    network: &Network,
    sample: &TrainingSet,
    settings: &Settings,
) -> Vec<Vec<u64>> {
    let mut tables = sample.tables.clone();
    tables.resize(network.rows(), vec![0; sample.layout.words()]);
    let (mut tape, traces) = (Tape::default(), Vec::from_iter(0..sample.len()));
    for batch in traces.chunks(LANES) {
        tape.load(sample, batch, network.rows());
        tape.forward(network, settings, 0.0);
        for row in network.free_rows() {
            for (slot, &trace) in batch.iter().enumerate() {
                (0..sample.length(trace))
                    .filter(|&step| tape.value(row, slot, step) > 0.5)
                    .for_each(|step| sample.layout.set(&mut tables[row], trace, step));
            }
        }
    }
    tables
}
