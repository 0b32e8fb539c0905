//! GLTLf: train a graph neural network on the traces, and read a formula out of its weights.
//!
//! Luo, Liang, Du, Wan, Peng and Zhang, "Bridging LTLf Inference to GNN Inference for Learning
//! LTLf Formulae", AAAI 2022.
//!
//! The work goes in `rounds`. A `sample` and a `start` go into each `restart`, which `train`s the
//! `network` and reads it: as published by `nearest`, or else by `threshold` and `prune`. The `pool`
//! keeps the best formulae.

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
mod options;
mod pass;
mod pool;
mod prune;
mod report;
mod restart;
mod rounds;
mod sample;
mod score;
mod start;
#[cfg(test)]
mod tests;
mod threshold;
mod train;

use options::Settings;
pub use options::{OPTIONS, Options};
pub use report::{Report, Row};
use rounds::Ended;
use sample::Sample;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, Stop, TraceSet};

/// What the network takes from the options that all methods share.
pub(crate) struct Request<'a> {
    pub from: Option<&'a Formula>,
    /// Whether a formula that misjudges no trace comes before any other.
    pub separating: bool,
    pub seed: u64,
    /// The bytes that training may hold.
    pub memory: usize,
}

pub(crate) struct Proposal {
    /// Best first, and never empty.
    pub formulae: Vec<Formula>,
    pub report: Report,
    pub stop: Stop,
}

/// Trains networks to tell `positives` from `negatives`, and reads formulae out of them.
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
        sample::draw(positives, negatives, memory::class_steps(&settings, memory), &mut rng);
    let inputs = inputs::choose(&traces, from, settings.propositions)?;
    let sample = Sample::new(&traces, inputs).map_err(|error| error.to_string())?;
    let settings = Settings { batch: memory::batch(&sample, &settings, memory), ..settings };
    let parallel = memory::parallel_restarts(&sample, &settings, memory);
    let Ended { mut pool, restarts, stop } =
        rounds::run(&sample, &settings, from, parallel, rng, budget)?;

    // The networks may have seen only a part of the traces.
    pool.refit([positives, negatives])?;
    let report = Report::new(pool.best(), &sample, &settings, restarts)
        .map_err(|error| error.to_string())?;
    Ok(Proposal { formulae: pool.formulae(), report, stop })
}
