//! The smallest changes to a formula that make it fit the data.

mod edits;
mod probes;

use edits::Editor;
use hashbrown::HashSet;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Formula, TraceSet, Unary};

use super::Candidate;
use super::data::{Data, Reads};
use super::meter::Meter;
use super::options::DEFAULT_MEMORY;
use crate::labels::{Counts, LabelCode};
use crate::tuner::{Constant, Tuner, distance};
use crate::work;

/// The most repairs that are given, and the most edits in one.
const REPAIRS: usize = 5;
const EDITS: usize = 3;
/// The attempts that are edited further, and that are judged on all the traces.
const BEAM: usize = 6;
const FINALISTS: usize = 60;
/// The steps that attempts are first tried on.
const STEPS: usize = 20_000;
/// What it counts for, in nodes, to change the verdict on all the probes that were on one side.
const DRIFT: f64 = 6.0;
/// When a constant moves, the bits that an error costs, and that doubling or halving it does.
const ERROR_BITS: f64 = 1000.0;
const PULL: f64 = 10.0;

#[derive(Clone)]
struct Attempt {
    formula: Formula,
    errors: usize,
    /// The nodes that were edited.
    edited: f64,
    /// That, and how far its meaning has moved.
    change: f64,
}

/// Whether [`repair`] has any edit for it. In a formula with terms it moves only constants.
pub fn can_repair(formula: &Formula) -> bool {
    !formula.has_terms() || !Constant::all(formula).is_empty()
}

/// Small changes to `formula` that fit the data, best first: fewest errors, then smallest change.
///
/// Each makes fewer errors than `formula`, and none is true of every trace. `negatives` may be
/// empty. The size of a change counts the nodes edited and the verdicts changed on traces that are
/// like the given ones, so a repair does not simply give the rule up.
pub fn repair(
    formula: &Formula,
    positives: &TraceSet,
    negatives: &TraceSet,
    budget: &Budget,
) -> Vec<Candidate> {
    let data = Data::new([positives, negatives], Reads::default(), Some(formula), DEFAULT_MEMORY);
    let Ok(verdicts) = data.traces.verdicts(formula) else { return Vec::new() };
    let errors = data.confusion(&verdicts).errors();
    if errors == 0 {
        return Vec::new();
    }
    let attempts = explore(formula, &data, &verdicts, &mut Meter::new(budget));

    let mut judged: Vec<_> = (attempts.into_iter().take_while(|_| !budget.is_overdue()))
        .filter_map(|attempt| {
            Some((data.confusion(&data.traces.verdicts(&attempt.formula).ok()?), attempt))
        })
        .filter(|(confusion, _)| confusion.errors() < errors)
        .collect();
    judged.sort_by(|a, b| a.0.errors().cmp(&b.0.errors()).then(a.1.change.total_cmp(&b.1.change)));
    let reasoner = data.reasoner();
    let mut repairs: Vec<Candidate> = Vec::new();
    for (confusion, Attempt { formula, .. }) in judged {
        let is_same = |other: &Candidate| {
            other.confusion == confusion
                && matches!(reasoner.difference(&formula, &other.formula), Ok(None))
        };
        let has_time = repairs.is_empty() || !budget.is_overdue();
        if repairs.len() < REPAIRS && has_time && !repairs.iter().any(is_same) {
            let can_fail = confusion.true_negatives + confusion.false_negatives > 0
                || !matches!(reasoner.witness(&formula.unary(Unary::Not)), Ok(None));
            repairs.extend(can_fail.then_some(Candidate { formula, confusion }));
        }
    }
    repairs
}

/// A beam search over edits, on a sample. It ends at the first number of edits that is enough.
fn explore(
    formula: &Formula,
    data: &Data,
    verdicts: &[bool],
    meter: &mut Meter<'_>,
) -> Vec<Attempt> {
    let mut rng = Rng::new(0);
    let mut order: Vec<_> = (0..data.traces.len()).collect();
    rng.shuffle(&mut order);
    let [wrong, right] = [false, true].map(|is_right| {
        let traces = order
            .iter()
            .copied()
            .filter(|&trace| (verdicts[trace] == data.is_positive(trace)) == is_right);
        data.balanced(traces, |traces, steps| steps >= STEPS / 2 || traces >= STEPS / 40)
    });
    let chosen = [&wrong[..], &right].concat();
    let sample = data.traces.select(chosen.iter().copied());
    let probes =
        probes::mutants(&data.traces, if right.is_empty() { &wrong } else { &right }, &mut rng);
    let before = probes.verdicts(formula).unwrap_or_default();
    let editor = Editor::new(&sample, wrong.len());

    let mut attempts: Vec<Attempt> = Vec::new();
    let mut beam =
        vec![Attempt { formula: formula.clone(), errors: wrong.len(), edited: 0.0, change: 0.0 }];
    let mut seen: HashSet<_> = HashSet::from([formula.clone()]);
    for _ in 0..EDITS {
        let mut found = Vec::new();
        for parent in &beam {
            let moved = moved_constants(&parent.formula, data, meter);
            let mut attempt = |formula: Formula, cost: f64| {
                meter.work += work::prepared(&formula, &sample)
                    + work::terms(&formula) * sample.step_count() as u64;
                let verdicts = if seen.insert(formula.clone()) {
                    sample.verdicts(&formula).ok()
                } else {
                    None
                };
                let errors = verdicts.map(|verdicts| {
                    (0..chosen.len())
                        .filter(|&at| verdicts[at] != data.is_positive(chosen[at]))
                        .count()
                });
                // A probe seldom goes past a new limit on a count or a sum, which is still a limit.
                let drift = || {
                    let after = probes.verdicts(&formula).unwrap_or_default();
                    probes::drift(&before, &after).or(formula.has_terms().then_some(1.0))
                };
                if let Some(errors) = errors.filter(|&errors| errors < parent.errors)
                    && let Some(drift) = drift()
                {
                    meter.work += (formula.nodes().len() * 400 + 5 * probes.len()) as u64;
                    let edited = parent.edited + cost;
                    found.push(Attempt { formula, errors, edited, change: edited + DRIFT * drift });
                }
                meter.stop().is_none()
            };
            moved.into_iter().for_each(|(formula, cost)| _ = attempt(formula, cost));
            if !formula.has_terms() {
                editor.edit(&parent.formula, attempt);
            }
        }
        found.sort_by(|a, b| a.errors.cmp(&b.errors).then(a.change.total_cmp(&b.change)));
        let is_enough = found
            .iter()
            .any(|attempt| attempt.errors == 0 && attempt.change < attempt.edited + DRIFT / 2.0);
        attempts.extend(found.iter().take(FINALISTS / 2).cloned());
        if is_enough || meter.stop().is_some() {
            break;
        }
        // An attempt that is nearly right because it says nearly nothing is a poor one to build on.
        let promise =
            |attempt: &Attempt| DRIFT * attempt.errors as f64 / wrong.len() as f64 + attempt.change;
        found.retain(|attempt| attempt.errors > 0);
        found.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        beam = found.into_iter().take(BEAM).collect();
    }
    attempts.sort_by(|a, b| a.errors.cmp(&b.errors).then(a.change.total_cmp(&b.change)));
    attempts.truncate(FINALISTS);
    attempts
}

/// `formula` with each of its constants moved, no further than it must, to where it makes the fewest
/// errors. That costs less than any other edit, and less the nearer the constant stays.
fn moved_constants(formula: &Formula, data: &Data, meter: &mut Meter<'_>) -> Vec<(Formula, f64)> {
    let labels = LabelCode::new(data.counts(), None);
    let cost = &|accepted: Counts| ERROR_BITS * labels.errors(accepted) as f64;
    let tuner = Tuner { traces: &data.traces, positives: data.positives, cost, pull: PULL };
    let mut spend = |work| {
        meter.work += work;
        meter.stop().is_none()
    };
    let moved = |constant: Constant| {
        let (moved, value) = tuner.tune(formula, constant, &mut spend)?;
        Some((moved, 1.0 - 0.5 / (1.0 + distance(constant.value, value))))
    };
    Constant::all(formula).into_iter().filter_map(moved).collect()
}
