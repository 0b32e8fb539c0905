//! Learn an LTLf formula that accepts some traces and rejects others, or repair one that does not.
//!
//! One score ranks the candidates: the bits to write a formula down, plus the bits to write the
//! labels given its verdicts. So no rate of noise has to be known.

mod answer;
mod attributes;
mod capacity;
mod data;
mod error;
mod finalists;
mod learned;
mod matcher;
mod meter;
mod operators;
mod options;
mod problem;
mod projection;
mod repair;
mod score;
mod search;
mod separate;
mod thresholds;
mod tidy;
mod vote;

use answer::answer;
use data::Data;
pub use error::Error;
use finalists::Finalists;
pub use learned::{Candidate, Confusion, Learned, Suspect};
use meter::{Deadline, Meter};
pub use operators::Operators;
pub use options::{Method, Options};
use problem::Problem;
use projection::Projection;
pub use repair::repair;
use score::FormulaCode;
use search::{Language, search};
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, Node, Stop, TraceSet};

use crate::gnn;

/// Finds a small formula that accepts the `positives` and rejects the `negatives`.
///
/// It runs on rayon's current pool. With a budget of work, the answer does not depend on the machine
/// or on the number of threads. When the budget ends or is cancelled, it gives the best so far.
pub fn learn(
    positives: &TraceSet,
    negatives: &TraceSet,
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    let options = &options.settled()?;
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
    for suspect in &mut learned.suspects {
        suspect.index =
            if suspect.positive { &kept_positives } else { &kept_negatives }[suspect.index];
    }
    Ok(learned)
}

/// How `formula` classifies two classes. It is evaluated on a copy that has only its own propositions,
/// because the evaluator also makes tables for those beside them.
fn confusion_on(classes: [&TraceSet; 2], formula: &Formula) -> Result<Confusion, Error> {
    let own = formula.propositions().collect();
    let traces = Projection::new(&[], Some(formula)).with_propositions(own).apply(classes);
    let verdicts = traces.verdicts(formula)?;
    let (positives, negatives) = verdicts.split_at(classes[0].len());
    Ok(Confusion::from_verdicts(positives, negatives))
}

/// The indices to learn from, of which there is at least one, and the others.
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
        _ if options.from.as_ref().is_some_and(Formula::has_terms) => {
            Err(Error::BadOption("the formula to start from cannot have terms or named steps"))
        }
        Method::Search => by_search(classes, options, budget),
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
    let data = Data::new(classes, Vec::new(), from, options.memory);
    if separating {
        data.check_separable()?;
    }
    let [positives, negatives] = [true, false].map(|label| data.traces.labelled(label));
    let memory = capacity::spare_memory(options.memory, &data.traces);
    let request = gnn::Request { from, separating, seed: options.seed, memory };
    let proposal =
        gnn::propose(&positives, &negatives, settings, request, budget).map_err(Error::Network)?;

    let mut finalists =
        Finalists::new(&data, options.noise, FormulaCode::new(data.propositions().len()));
    finalists.judge(proposal.formulae.clone(), &mut Meter::new(&Budget::default()));
    let ranked: Vec<_> = proposal.formulae.iter().filter_map(|it| finalists.find(it)).collect();
    if ranked.is_empty() {
        return Err(Error::Network("no formula could be read from the network".into()));
    }
    let stop = stop_reason(proposal.stop, data.is_partial.then_some(Stop::Memory));
    let learned =
        answer(&ranked, &finalists, &Operators::unrestricted(), options.top, stop, budget);
    Ok(Learned { network: Some(proposal.report), ..learned })
}

fn by_search(
    classes: [&TraceSet; 2],
    options: &Options,
    budget: &Budget,
) -> Result<Learned, Error> {
    let mut meter = Meter::new(budget);
    let Problem { ref data, mut atoms, narrowed_by } = Problem::new(classes, options, &mut meter)?;
    if options.noise == Some(0.0) {
        data.check_separable()?;
    }
    let memory = capacity::spare_memory(options.memory, &data.traces);
    let options = &Options { memory, ..options.clone() };
    let operators = options.operators.clone().unwrap_or_else(Operators::unrestricted);
    let from = options.from.iter().filter(|from| operators.allow(from));
    from.clone().for_each(|from| add_comparisons(from, &mut atoms));
    let is_complete = narrowed_by.is_none() && data.attributes.is_empty();
    let first = atoms.first().ok_or(Error::NoPropositions)?.clone();

    meter.work += 20 * data.traces.step_count() as u64;
    let code = FormulaCode::new(atoms.len());
    let mut finalists = Finalists::new(data, options.noise, code);
    finalists.judge(from.cloned().chain([first]).collect(), &mut meter);

    // Thresholds are first guessed, then tuned inside the best formulae, then searched with again.
    let has_thresholds = atoms.iter().any(|atom| thresholds::of(&atom[0]).is_some());
    let mut pass = |atoms: &[Formula], share: f64| {
        let end = meter.part(Deadline::END, share);
        let verdict = search(
            &Language::new(atoms, operators.clone(), code),
            is_complete,
            options,
            &mut finalists,
            &mut meter,
            end,
        )?;
        let tuned = if has_thresholds {
            thresholds::tune_best(&mut finalists, &mut meter)
        } else {
            Vec::new()
        };
        Ok::<_, Error>((verdict, tuned))
    };
    let (mut verdict, tuned) = pass(&atoms, if has_thresholds { 0.45 } else { 1.0 })?;
    if has_thresholds && budget.stop(0).is_none() {
        tuned.iter().for_each(|formula| add_comparisons(formula, &mut atoms));
        verdict = pass(&atoms, 0.85)?.0;
    }

    let mut ranked = finalists.ranked();
    let is_noisy = !finalists.must_fit && ranked[0].confusion.errors() > data.forced_errors;
    if is_noisy && !budget.is_overdue() {
        let winner = vote::winner(&ranked, data);
        ranked[..=winner].rotate_right(1);
    }
    let stop = stop_reason(verdict.stop, narrowed_by);
    let mut learned = answer(&ranked, &finalists, &operators, options.top, stop, budget);
    // The proof covers only the atoms that were tried.
    if learned.best.confusion.errors() == data.forced_errors && is_complete {
        let size = learned.best.formula.size();
        learned.none_smaller_than = Some(verdict.smallest_fit.min(size));
        learned.minimal = verdict.smallest_fit >= size;
    }
    Ok(learned)
}

/// Why the learner ended, given why its method did and the limit that left atoms out, if one did.
fn stop_reason(stop: Stop, narrowed_by: Option<Stop>) -> Stop {
    match stop {
        Stop::Finished | Stop::Budget => narrowed_by.unwrap_or(stop),
        _ => stop,
    }
}

fn add_comparisons(formula: &Formula, atoms: &mut Vec<Formula>) {
    for id in (0..=formula.root()).filter(|&id| matches!(formula[id], Node::Comparison(_))) {
        let atom = formula.subformula(id);
        if !atoms.contains(&atom) {
            atoms.push(atom);
        }
    }
}
