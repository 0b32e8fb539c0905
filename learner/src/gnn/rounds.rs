//! Runs restarts in parallel, a round at a time, until they stop helping or the budget ends.
//!
//! A restart depends only on the seed and on earlier rounds, so thread timing cannot change the
//! answer.

use std::sync::Arc;

use rayon::prelude::*;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, Stop};

use super::compile::compile;
use super::network::Network;
use super::options::{Recipe, Settings};
use super::pool::{BestFormulae, ExtractedFormula, Origin, ReadOut};
use super::restart::{Restart, RestartResult};
use super::score::LabelFit;
use super::start;
use super::training_set::TrainingSet;

/// The first round is small, as the cost of a restart is not known yet.
const FIRST_ROUND: usize = 4;
const ROUND: usize = 8;
/// Training stops after this many restarts in a row without improvement, or after
/// [`PATIENCE_WHEN_EXACT`] once no trace is misclassified.
const PATIENCE: usize = 48;
const PATIENCE_WHEN_EXACT: usize = 8;
/// While traces are misclassified, training also continues until fruitless restarts have used this
/// share of the budget.
const PATIENT_SHARE: f64 = 0.2;

pub(super) struct TrainingResult {
    pub pool: BestFormulae,
    pub restarts: usize,
    pub stop: Stop,
}

/// Runs the restarts. At most `parallel` are in memory at once, which does not change the answer.
pub(super) fn run(
    sample: &TrainingSet,
    settings: &Settings,
    from: Option<&Formula>,
    parallel: usize,
    mut rng: Rng,
    budget: &Budget,
) -> Result<TrainingResult, String> {
    let mut pool = BestFormulae::new(settings, untrained(sample, from)?);
    let (mut restarts, mut spent) = (0, 0);
    // The values of `restarts` and `spent` when the best formula last changed.
    let mut improved = (0, 0);
    let stop = loop {
        let before = &pool.best().formula.clone();
        let (fruitless, wasted) = (restarts - improved.0, (spent - improved.1) as f64);
        let is_patient = if pool.best().fit.accuracy == 1.0 {
            fruitless < PATIENCE_WHEN_EXACT
        } else {
            fruitless < PATIENCE || wasted < PATIENT_SHARE * budget.total() as f64
        };
        let wanted = match settings.restarts {
            Some(all) => all - restarts,
            None if is_patient => usize::MAX,
            None => 0,
        };
        if wanted == 0 {
            break Stop::Finished;
        }

        let runs = wanted.min(round_size(budget, restarts, spent));
        let seeds: Vec<_> = (restarts..restarts + runs).map(|index| (index, rng.bits())).collect();
        let train = move |&(index, seed): &(usize, u64)| {
            let mut rng = Rng::new(seed);
            let start = first_weights(index, sample, settings, from, before, &mut rng);
            Restart { sample, settings, budget, spent, runs: runs as u64, rng }.run(start)
        };
        let (spent_before, mut most) = (spent, 0);
        for seeds in seeds.chunks(parallel) {
            let outcomes: Vec<_> = seeds.par_iter().map(train).collect::<Result<_, _>>()?;
            for RestartResult { candidates, work } in outcomes {
                pool.extend(candidates);
                (spent, most) = (spent + work, most.max(work));
            }
        }
        let stop = budget.stop(spent_before + most * runs as u64);

        let ExtractedFormula { formula, fit, .. } = pool.best();
        budget.report(spent, Some((formula.clone(), fit.accuracy)));
        restarts += runs;
        if formula != before {
            improved = (restarts, spent);
        }
        if let Some(stop) = stop {
            break stop;
        }
    };
    Ok(TrainingResult { pool, restarts, stop })
}

/// The fallback if training finds nothing: the starting formula, or else `true`, with its network.
fn untrained(sample: &TrainingSet, from: Option<&Formula>) -> Result<ExtractedFormula, String> {
    let formula = from.cloned().unwrap_or_else(|| Formula::constant(true));
    let network = start::exact(&compile(&formula, &sample.inputs)?, sample.inputs.len());
    let levels = vec![0.5; network.free_rows().len()];
    let read_out = ReadOut::Threshold { levels, row: network.rows() - 1 };
    let fit = LabelFit::of_each(std::slice::from_ref(&formula), sample.classes.each_ref())?[0];
    let origin = Origin { network: Arc::new(network), read_out, loss: f32::INFINITY };
    Ok(ExtractedFormula { formula, fit, origin })
}

/// As many restarts as the budget is likely to let finish, up to a full round.
fn round_size(budget: &Budget, restarts: usize, spent: u64) -> usize {
    if budget.stop(u64::MAX) != Some(Stop::Budget) {
        // With a timeout, the answer depends on the machine anyway, so every thread gets work.
        let least = if restarts == 0 { FIRST_ROUND } else { ROUND };
        least.next_multiple_of(rayon::current_num_threads())
    } else if restarts == 0 {
        FIRST_ROUND
    } else {
        let affordable = budget.total().saturating_sub(spent) / (2 * spent / restarts as u64 + 1);
        affordable.clamp(1, ROUND as u64) as usize
    }
}

/// A restart's initial weights. The default recipe starts every second restart from the `best`
/// formula so far.
fn first_weights(
    index: usize,
    sample: &TrainingSet,
    settings: &Settings,
    from: Option<&Formula>,
    best: &Formula,
    rng: &mut Rng,
) -> Network {
    let refines = settings.recipe == Recipe::Default && index % 2 == 1 && best.nodes().len() > 1;
    let formula = if refines { Some(best) } else { from };
    let inputs = sample.inputs.len();
    // Only `best` can fail to compile, by being too large.
    match formula.and_then(|formula| compile(formula, &sample.inputs).ok()) {
        Some(compiled) => start::around(&compiled, inputs, settings, rng),
        None => start::random(inputs, settings, rng),
    }
}
