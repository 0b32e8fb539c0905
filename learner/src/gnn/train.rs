//! Gradient descent on one network.

use spoor_model::rng::Rng;

use super::adam::Adam;
use super::network::Network;
use super::options::{EPOCH_CLASS, Recipe, Settings};
use super::pass::Tape;
use super::training_set::TrainingSet;

/// Units of work in one operation on all lanes.
const LANES_WORK: u64 = 3;

pub(super) struct Trainer<'a> {
    pub network: Network,
    /// A running mean of the squared error over the latest few batches.
    pub loss: f32,
    sample: &'a TrainingSet,
    settings: &'a Settings,
    rng: Rng,
    tape: Tape,
    adam: Adam<'a>,
    gradient: Network,
    /// The traces that remain in this epoch.
    waiting: Vec<usize>,
    /// The number of traces trained on so far.
    seen: usize,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        network: Network,
        sample: &'a TrainingSet,
        settings: &'a Settings,
        mut rng: Rng,
    ) -> Self {
        let (tape, adam) = (Tape::new(&mut rng), Adam::new(&network, settings));
        let gradient = network.clone();
        let waiting = Vec::new();
        Self { network, loss: 1.0, sample, settings, rng, tape, adam, gradient, waiting, seen: 0 }
    }

    pub(super) fn work(&self) -> u64 {
        self.tape.work * LANES_WORK
    }

    /// The share of the training that is done.
    pub(super) fn progress(&self) -> f64 {
        let all = self.settings.epoch_traces(self.sample.len()) * self.settings.epochs;
        if all == 0 { 1.0 } else { self.seen as f64 / all as f64 }
    }

    /// Trains on one batch. `pressure`, from 0 to 1, scales the sparsity penalty and the jitter.
    pub(super) fn step(&mut self, pressure: f32) {
        if self.waiting.is_empty() {
            self.waiting = self.epoch();
        }
        let batch = self.waiting.split_off(self.waiting.len().saturating_sub(self.settings.batch));
        let Settings { jitter, sparsity, sharpness, .. } = *self.settings;
        self.tape.load(self.sample, &batch, self.network.rows());
        self.tape.forward(&self.network, self.settings, jitter * pressure);
        let mut by_output = Vec::with_capacity(batch.len());
        for (output, &trace) in self.tape.outputs().zip(&batch) {
            let (loss, slope) = squared_error(output, self.sample.label(trace), sharpness);
            self.loss += (loss - self.loss) / EPOCH_CLASS as f32;
            by_output.push(slope / batch.len() as f32);
        }
        self.tape.backward(&self.network, self.settings, &by_output, &mut self.gradient);
        self.adam.step(&mut self.network, &mut self.gradient, sparsity * pressure);
        self.tape.work += self.network.weights.len() as u64;
        self.seen += batch.len();
    }

    fn epoch(&mut self) -> Vec<usize> {
        let (positives, all) = (self.sample.classes[0].len(), self.sample.len());
        let mut traces: Vec<_> = (0..all).collect();
        if self.settings.recipe == Recipe::Default {
            let (positives, negatives) = traces.split_at_mut(positives);
            let repeated = [positives, negatives].map(|class| {
                self.rng.shuffle(class);
                class.iter().copied().cycle().take(EPOCH_CLASS)
            });
            traces = repeated.into_iter().flatten().collect();
        }
        self.rng.shuffle(&mut traces);
        traces
    }
}

/// The loss on one trace, and its derivative with respect to `output`.
pub(super) fn squared_error(output: f32, label: bool, sharpness: f32) -> (f32, f32) {
    let (guess, slope) = if sharpness == 0.0 {
        (output, 1.0)
    } else {
        let squashed = 1.0 / (1.0 + libm::expf(sharpness * (0.5 - output)));
        (squashed, sharpness * squashed * (1.0 - squashed))
    };
    let error = guess - f32::from(label);
    (error * error, 2.0 * error * slope)
}
