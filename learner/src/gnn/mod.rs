//! GLTLf: trains a graph neural network on the traces, and extracts a formula from its weights.
//!
//! Luo, Liang, Du, Wan, Peng and Zhang, "Bridging LTLf Inference to GNN Inference for Learning LTLf
//! Formulae", AAAI 2022.
//!
//! `rounds` runs several training runs (`restart`) at a time. Each run takes the training set and
//! initial weights from `start`, trains the `network` (`train`), and reads formulae out of it: with
//! `nearest` as in the paper, or else with `threshold` and `prune`. `pool` keeps the best formulae.

mod activation;
mod adam;
mod circuit;
mod compile;
mod gate;
mod inputs;
mod lanes;
mod memory;
mod nearest;
mod network;
mod numeric;
mod options;
mod pass;
mod pool;
mod prune;
mod report;
mod restart;
mod rounds;
mod score;
mod start;
#[cfg(test)]
mod tests;
mod threshold;
mod train;
mod training_set;

use options::Settings;
pub use options::{OPTIONS, Options};
pub use report::{Report, Row};
use rounds::TrainingResult;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, Stop, TraceSet};
use training_set::TrainingSet;

/// What the network takes from the options that all methods share.
pub(crate) struct Request<'a> {
    pub from: Option<&'a Formula>,
    /// Whether a formula that misclassifies no trace ranks above every other.
    pub separating: bool,
    pub seed: u64,
    /// The memory that training may use, in bytes.
    pub memory: usize,
}

pub(crate) struct Proposal {
    /// The formulae, best first. There is always at least one.
    pub formulae: Vec<Formula>,
    pub report: Report,
    pub stop: Stop,
}

/// Trains networks to separate `positives` from `negatives`, and reads formulae out of them.
pub(crate) fn propose(
    positives: &TraceSet,
    negatives: &TraceSet,
    options: &Options,
    Request { from, separating, seed, memory }: Request<'_>,
    budget: &Budget,
) -> Result<Proposal, String> {
    let settings = Settings { separating, ..options.settings()? };
    let mut rng = Rng::new(seed);
    let traces =
        training_set::draw(positives, negatives, memory::class_steps(&settings, memory), &mut rng);
    let inputs = inputs::choose(&traces, from, settings.propositions)?;
    let sample = TrainingSet::new(&traces, inputs).map_err(|error| error.to_string())?;
    let settings = Settings { batch: memory::batch(&sample, &settings, memory), ..settings };
    let parallel = memory::parallel_restarts(&sample, &settings, memory);
    let TrainingResult { mut pool, restarts, stop } =
        rounds::run(&sample, &settings, from, parallel, rng, budget)?;

    // The networks may have seen only a part of the traces.
    pool.refit([positives, negatives])?;
    let report = Report::new(pool.best(), &sample, &settings, restarts)
        .map_err(|error| error.to_string())?;
    Ok(Proposal { formulae: pool.formulae(), report, stop })
}
