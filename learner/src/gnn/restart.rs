//! One training run, and the formulae that are read from it.

use std::sync::Arc;

use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula};

use super::circuit::Circuit;
use super::network::Network;
use super::options::{Recipe, Settings};
use super::pool::{ExtractedFormula, Origin, ReadOut};
use super::score::LabelFit;
use super::train::Trainer;
use super::training_set::TrainingSet;
use super::{nearest, prune, threshold};

/// The default recipe speeds up the schedule of a run whose training would take more than this
/// share of the budget.
const BUDGET_SHARE: f64 = 0.18;
/// The share of a run over which the regularisation (sparsity and jitter) rises to full strength.
const RAMP: f64 = 0.5;
/// A row counts as true above a random threshold, which is at most this far from one half.
const LEVEL_SPREAD: f32 = 0.2;
/// How many of the best rows of each read-out are pruned into candidates.
const ROOTS: usize = 2;

pub(super) struct Restart<'a> {
    pub sample: &'a TrainingSet,
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    /// The work of earlier rounds.
    pub spent: u64,
    /// The number of runs in this round, which share the remaining work equally.
    pub runs: u64,
    pub rng: Rng,
}

pub(super) struct RestartResult {
    pub candidates: Vec<ExtractedFormula>,
    pub work: u64,
}

impl Restart<'_> {
    pub(super) fn run(mut self, start: Network) -> Result<RestartResult, String> {
        let trainer = Trainer::new(start, self.sample, self.settings, Rng::new(self.rng.bits()));
        match self.settings.recipe {
            Recipe::Paper => self.published(trainer),
            Recipe::Default => Ok(self.annealed(trainer)),
        }
    }

    /// Whether the run must stop. Under a work budget, this does not depend on the progress of
    /// parallel runs.
    fn is_stopped(&self, work: u64) -> bool {
        self.budget.stop(self.spent + work * self.runs).is_some()
    }

    /// Trains to the end, then reads the last row.
    fn published(self, mut trainer: Trainer<'_>) -> Result<RestartResult, String> {
        while trainer.progress() < 1.0 && !self.is_stopped(trainer.work()) {
            trainer.step(1.0);
        }
        let (mut work, loss, network) = (trainer.work(), trainer.loss, Arc::new(trainer.network));
        let readings = nearest::read(&network, &self.sample.inputs, self.settings.readings);
        let last = readings.rows.last().into_iter().flatten();
        let mut formulae: Vec<_> = last.map(|last| readings.arena.extract(last.node)).collect();
        if formulae.is_empty() {
            // The last row resembles no gate.
            formulae.push(Formula::constant(true));
        }
        let fits = LabelFit::of_each(&formulae, self.sample.classes.each_ref())?;
        work += (readings.arena.nodes().len() * (500 + self.sample.layout.words())) as u64;
        let candidate = |(rank, (formula, fit))| {
            let origin =
                Origin { network: Arc::clone(&network), read_out: ReadOut::Nearest { rank }, loss };
            ExtractedFormula { formula, fit, origin }
        };
        let candidates = formulae.into_iter().zip(fits).enumerate().map(candidate).collect();
        Ok(RestartResult { candidates, work })
    }

    /// Trains with rising pressure towards few weights and values of 0 or 1, and reads formulae out
    /// at even intervals.
    fn annealed(mut self, mut trainer: Trainer<'_>) -> RestartResult {
        let (mut candidates, mut reading_work) = (Vec::new(), 0);
        let allowance = (self.budget.total() as f64 * BUDGET_SHARE).max(1.0);
        for reading in 1..=self.settings.readings {
            let due = reading as f64 / self.settings.readings as f64;
            loop {
                let work = trainer.work() + reading_work;
                if self.is_stopped(work) {
                    return RestartResult { candidates, work };
                }
                let progress = trainer.progress().max(trainer.work() as f64 / allowance);
                if progress >= due {
                    break;
                }
                trainer.step((progress / RAMP).min(1.0) as f32);
            }
            reading_work += self.read(&trainer, trainer.work() + reading_work, &mut candidates);
        }
        RestartResult { candidates, work: trainer.work() + reading_work }
    }

    /// Adds candidates from the rows that fit the labels best, and returns the work that this took.
    fn read(
        &mut self,
        trainer: &Trainer<'_>,
        before: u64,
        candidates: &mut Vec<ExtractedFormula>,
    ) -> u64 {
        let Trainer { network, loss, .. } = trainer;
        let mut circuit = Circuit::new(self.sample);
        let level = |_| 0.5 + LEVEL_SPREAD * (2.0 * self.rng.unit() as f32 - 1.0);
        let levels: Vec<_> = network.free_rows().map(level).collect();
        let rows = threshold::read(network, &mut circuit, &levels);
        let free = network.free_rows().rev();
        let signed = free.flat_map(|row| [(row, rows[row].holds), (row, rows[row].fails)]);
        let mut roots: Vec<_> =
            signed.map(|(row, root)| (circuit.fit(root).bits, row, root)).collect();
        roots.sort_by(|a, b| a.0.total_cmp(&b.0));
        let network = Arc::new(network.clone());
        for (_, row, root) in roots.into_iter().take(ROOTS) {
            let stopped = |work| self.is_stopped(before + work);
            let root = prune::prune(&mut circuit, root, self.settings.separating, stopped);
            let read_out = ReadOut::Threshold { levels: levels.clone(), row };
            let origin = Origin { network: Arc::clone(&network), read_out, loss: *loss };
            candidates.push(ExtractedFormula {
                formula: circuit.formula(root),
                fit: circuit.fit(root),
                origin,
            });
        }
        circuit.work
    }
}
