//! Tunes the constants of the best finalists, and adds time bounds where those shorten the
//! description.

use spoor_model::{Formula, TraceSet};

use super::finalists::Finalists;
use super::meter::{Deadline, Meter};
use crate::labels::Counts;
use crate::tuner::{Constant, Tuner};
use crate::work;

/// A formula with more nodes than this was constructed to fit the labels, and is not worth tuning.
const LARGEST: usize = 100;
/// Tuning one constant takes about as long as evaluating the formula this many times.
const EVALUATIONS: u64 = 10;
/// The minimum number of steps to tune on.
const FEWEST_STEPS: u64 = 30_000;
/// What an error costs, in bits, where every label has to fit.
const ERROR_BITS: f64 = 64.0;

/// Tunes the best `count` finalists that differ in more than their constants.
pub(super) fn tune_best(
    count: usize,
    finalists: &mut Finalists,
    meter: &mut Meter<'_>,
    end: Deadline,
) {
    let mut best: Vec<(Formula, Formula)> = Vec::new();
    for finalist in finalists.ranked() {
        let shape = without_constants(&finalist.formula);
        if best.len() == count {
            break;
        } else if best.iter().all(|(other, _)| *other != shape) {
            best.push((shape, finalist.formula.clone()));
        }
    }
    for (index, (_, formula)) in best.iter().enumerate() {
        let share = if index + 1 == best.len() { 1.0 } else { 0.6 };
        tune(formula, finalists, meter, meter.part(end, share));
    }
}

/// Adds the tuned form of `formula` to the finalists.
pub(super) fn tune(
    formula: &Formula,
    finalists: &mut Finalists,
    meter: &mut Meter<'_>,
    end: Deadline,
) {
    let written = Constant::all(formula).len();
    if formula.nodes().len() > LARGEST || written == 0 && !finalists.data.reads.times {
        return;
    }
    let (traces, positives) = sample(formula, finalists, meter.left(end) / (written as u64 + 1));
    let (all, must_fit, labels) = (finalists.data.counts(), finalists.must_fit, &finalists.labels);
    let cost = |accepted: Counts| {
        let accepted = Counts {
            positives: accepted.positives * all.positives / positives,
            negatives: accepted.negatives * all.negatives / (traces.len() - positives),
        };
        if must_fit { ERROR_BITS * labels.errors(accepted) as f64 } else { labels.bits(accepted) }
    };
    let tuner = Tuner { traces: &traces, positives, cost: &cost, pull: 0.0 };
    let mut spend = |work| {
        meter.work += work;
        !meter.is_past(end)
    };
    let mut tune_each = |mut formula: Formula, constants: fn(&Formula) -> Vec<Constant>| {
        for index in 0..constants(&formula).len() {
            let constant = constants(&formula).get(index).copied();
            let tuned = constant.and_then(|constant| tuner.tune(&formula, constant, &mut spend));
            formula = tuned.map_or(formula, |(tuned, _)| tuned);
        }
        formula
    };
    let tuned = tune_each(formula.clone(), Constant::all);
    let mut bounded = tuned.clone();
    if finalists.data.reads.times {
        bounded = tune_each(bounded, Constant::missing);
    }
    // One constant's best value depends on the others.
    if bounded != *formula && Constant::all(&bounded).len() > 1 {
        bounded = tune_each(bounded, Constant::all);
    }
    finalists.judge(vec![bounded, tuned], meter);
}

/// Subsamples each class to as many traces as `work` allows for tuning one constant. Also returns
/// the number of positives.
fn sample(formula: &Formula, finalists: &Finalists, work: u64) -> (TraceSet, usize) {
    let data = &finalists.data;
    let step_work = EVALUATIONS * (4 * work::STEP_WORK + work::terms(formula));
    let steps = if finalists.must_fit { u64::MAX } else { (work / step_work).max(FEWEST_STEPS) };
    let most =
        (steps as f64 / data.traces.step_count().max(1) as f64 * data.traces.len() as f64) as usize;
    let classes = [0..data.positives, data.positives..data.traces.len()];
    let [positives, negatives] = [0, 1].map(|class| {
        let room = most.saturating_sub(classes[1 - class].len()).max(most / 2).max(1);
        classes[class].clone().step_by(classes[class].len().div_ceil(room))
    });
    let count = positives.len();
    (data.traces.select(positives.chain(negatives)), count)
}

/// `formula` with 1 for each of its constants.
fn without_constants(formula: &Formula) -> Formula {
    let mut formula = formula.clone();
    let next = |formula: &Formula| Constant::all(formula).into_iter().find(|it| it.value != 1.0);
    while let Some(constant) =
        Some(&formula).filter(|it| it.nodes().len() <= LARGEST).and_then(next)
    {
        formula = constant.set(&formula, 1.0);
    }
    formula
}
