//! Learns an LTLf formula that accepts some traces and rejects others, or repairs one that does
//! not.
//!
//! Candidates are ranked by minimum description length (MDL): the bits to encode a formula, plus
//! the bits to encode the labels given its verdicts. So the noise rate does not have to be known.

mod answer;
mod atoms;
mod attributes;
mod capacity;
mod data;
mod error;
mod finalists;
mod groups;
mod hoist;
mod leak;
mod learned;
mod matcher;
mod meter;
mod operators;
mod options;
mod passes;
mod problem;
mod projection;
mod repair;
mod rephrase;
mod score;
mod scout;
mod search;
mod separate;
mod tidy;
mod tuning;
mod vote;

use answer::{answer, stop_reason};
use data::{Data, Reads};
pub use error::Error;
use finalists::Finalists;
pub use learned::{Candidate, Confusion, Leak, Learned, Suspect};
use meter::Meter;
pub use operators::Operators;
pub use options::{Method, Options};
use passes::by_search;
use projection::Projection;
pub use repair::{Expectation, can_repair, repair};
use score::FormulaCode;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, Stop, TraceSet};

use crate::gnn;

/// The bytes per step of a copy of the traces with some steps removed.
const COPY_BYTES: usize = 32;

/// Finds a small formula that accepts the `positives` and rejects the `negatives`.
///
/// It runs on rayon's current pool. With a work budget, the answer does not depend on the machine
/// or on the number of threads. When the budget ends or is cancelled, it returns the best so far.
pub fn learn(
    positives: &TraceSet,
    negatives: &TraceSet,
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    let options = &options.settled([positives, negatives])?;
    if positives.is_empty() {
        return Err(Error::NoPositives);
    }
    if negatives.is_empty() {
        return Err(Error::NoNegatives);
    }
    if let Some(from) = &options.from {
        positives.verdicts(from)?;
        negatives.verdicts(from)?;
    }
    let Some(share) = options.holdout else {
        return learn_from_all([positives, negatives], options, budget);
    };
    let mut rng = Rng::new(options.seed);
    let [(kept_positives, held_positives), (kept_negatives, held_negatives)] =
        [positives, negatives].map(|set| hold_out(set.len(), share, &mut rng));
    if held_positives.is_empty() && held_negatives.is_empty() {
        return Err(Error::BadOption("there are too few traces to hold any out"));
    }
    let kept = (
        positives.select(kept_positives.iter().copied()),
        negatives.select(kept_negatives.iter().copied()),
    );
    let mut learned = learn_from_all([&kept.0, &kept.1], options, budget)?;
    let held = [positives.select(held_positives), negatives.select(held_negatives)];
    learned.holdout = Some(confusion_on(held.each_ref(), &learned.best.formula)?);
    if let Some(leak) = &mut learned.leak
        && let Some(rest) = &leak.rest
    {
        let held = held.map(|set| leak.remove_from(&set));
        leak.holdout = Some(confusion_on(held.each_ref(), &rest.formula)?);
    }
    for suspect in &mut learned.suspects {
        suspect.index =
            if suspect.positive { &kept_positives } else { &kept_negatives }[suspect.index];
    }
    Ok(learned)
}

/// How `formula` classifies two classes. It is evaluated on a copy that has only its own
/// propositions, because the evaluator would also build tables for neighbouring propositions.
fn confusion_on(classes: [&TraceSet; 2], formula: &Formula) -> Result<Confusion, Error> {
    let own = formula.propositions().collect();
    let traces = Projection::new(&[], false, Some(formula)).with_propositions(own).apply(classes);
    let verdicts = traces.verdicts(formula)?;
    let (positives, negatives) = verdicts.split_at(classes[0].len());
    Ok(Confusion::from_verdicts(positives, negatives))
}

/// Splits the trace indices into a training set, which is never empty, and a held-out set.
fn hold_out(traces: usize, share: f64, rng: &mut Rng) -> (Vec<usize>, Vec<usize>) {
    let mut kept: Vec<_> = (0..traces).collect();
    rng.shuffle(&mut kept);
    let held = kept.split_off((traces - (share * traces as f64).round() as usize).max(1));
    kept.sort_unstable();
    (kept, held)
}

fn learn_from_all(
    classes: [&TraceSet; 2],
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    match &options.method {
        Method::Search => by_searches(classes, options, budget),
        Method::Gnn(_) if options.from.as_ref().is_some_and(Formula::has_terms) => Err(
            Error::BadOption("the network cannot start from a formula with terms or named steps"),
        ),
        Method::Gnn(settings) => by_network(classes, settings, options, budget),
    }
}

fn by_network(
    classes: [&TraceSet; 2],
    settings: &gnn::Options,
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    let (from, separating) = (options.from.as_ref(), options.noise == Some(0.0));
    let data = Data::new(classes, Reads::default(), from, options.memory);
    if separating {
        data.check_separable()?;
    }
    let [positives, negatives] = [true, false].map(|label| data.traces.labelled(label));
    let memory = capacity::spare_memory(options.memory, &data.traces);
    let request = gnn::Request { from, separating, seed: options.seed, memory };
    let proposal =
        gnn::propose(&positives, &negatives, settings, request, budget).map_err(Error::Network)?;

    let stop = stop_reason(proposal.stop, data.is_partial.then_some(Stop::Memory));
    let code = FormulaCode::new(data.propositions().len());
    let mut finalists = Finalists::new(data, options.noise, code, Operators::unrestricted());
    finalists.judge(proposal.formulae.clone(), &mut Meter::new(&Budget::default()));
    let ranked: Vec<_> = proposal.formulae.iter().filter_map(|it| finalists.find(it)).collect();
    if ranked.is_empty() {
        return Err(Error::Network("no formula could be read from the network".into()));
    }
    let learned = answer(&ranked, &finalists, options.top, stop, budget);
    Ok(Learned { network: Some(proposal.report), ..learned })
}

/// Runs the search. If something leaks the label, searches again without it.
fn by_searches(
    classes: [&TraceSet; 2],
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    let meter = &mut Meter::new(budget);
    let mut learned = by_search(classes, options, meter)?;
    let Some(leak) = &mut learned.leak else { return Ok(learned) };
    let mut options =
        Options { noise: None, minimal: false, top: 1, from: None, ..options.clone() };
    let steps = classes[0].step_count() + classes[1].step_count();
    options.memory = options.memory.saturating_sub(COPY_BYTES * steps);
    while meter.stop().is_none() {
        let rest = classes.map(|set| leak.remove_from(set));
        if let Some(names) = &mut options.attributes {
            names.retain(|name| rest.iter().any(|set| name == "all" || set.column(name).is_some()));
        }
        let Ok(next) = by_search(rest.each_ref(), &options, meter) else { break };
        let Some(more) = next.leak else {
            leak.rest = next.significant.then_some(next.best);
            break;
        };
        leak.events.extend(more.events);
        leak.attributes.extend(more.attributes);
    }
    Ok(learned)
}
