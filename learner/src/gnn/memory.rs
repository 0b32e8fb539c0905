//! Keeps training within the memory cap, with a smaller sample, smaller batches and fewer restarts
//! at a time.

use super::lanes::{LANES, Lanes};
use super::options::Settings;
use super::training_set::TrainingSet;

/// Reading out one row adds at most about this many terms to a circuit, plus one per network row.
const TERMS_IN_A_ROW: usize = 200;
/// A restart holds its weights, their gradient and Adam's two moments. Each read-out adds a copy.
const WORKING_COPIES: usize = 4;

/// The maximum number of steps of each class to train on, chosen so that reading out a network
/// takes a third of `memory`.
pub(super) fn class_steps(settings: &Settings, memory: usize) -> usize {
    let tables = circuit_tables(settings, settings.propositions + settings.rows);
    8 * (memory / 3 / tables) / 2
}

fn circuit_tables(settings: &Settings, all_rows: usize) -> usize {
    settings.rows * (TERMS_IN_A_ROW + all_rows)
}

/// The largest batch size, up to that in `settings`, with which one restart fits in `memory` bytes.
/// A batch with fewer traces than lanes would save nothing.
pub(super) fn batch(sample: &TrainingSet, settings: &Settings, memory: usize) -> usize {
    let mut batch = settings.batch;
    while batch > LANES && restart_bytes(sample, settings, batch) > memory {
        batch = (batch / 2).max(LANES);
    }
    batch
}

/// How many restarts fit in `memory` bytes at the same time. It is at least one.
pub(super) fn parallel_restarts(sample: &TrainingSet, settings: &Settings, memory: usize) -> usize {
    (memory / restart_bytes(sample, settings, settings.batch)).max(1)
}

/// An estimate, on the high side, of the bytes that one restart holds.
fn restart_bytes(sample: &TrainingSet, settings: &Settings, batch: usize) -> usize {
    let rows = sample.inputs.len() + settings.rows;
    let longest = (0..sample.len()).map(|trace| sample.length(trace) + 1).max().unwrap_or(1);
    let steps = longest * batch.min(settings.epoch_traces(sample.len())).div_ceil(LANES);
    let tape = 3 * rows * steps * size_of::<Lanes>();
    let circuit = circuit_tables(settings, rows) * 8 * sample.layout.words();
    let weights = settings.rows * (2 * rows + 1) * size_of::<f32>();
    tape + circuit + (WORKING_COPIES + settings.readings) * weights
}
