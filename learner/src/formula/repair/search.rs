//! A beam search over edits, on a sample of the traces.

use std::cmp::Ordering;

use hashbrown::HashSet;
use spoor_model::rng::Rng;
use spoor_model::{Formula, TraceSet};

use super::edits::EditGenerator;
use super::examples::Examples;
use super::probes;
use super::requirements::Requirements;
use crate::formula::data::Data;
use crate::formula::meter::Meter;
use crate::labels::{Counts, LabelCode};
use crate::tuner::{Constant, Tuner, distance};
use crate::work;

/// The number of attempts that are edited further.
const BEAM: usize = 6;
/// The number of steps in the sample.
const STEPS: usize = 20_000;
/// The cost, in nodes, of changing the verdict on all the accepted probes, or on all the rejected ones.
const DRIFT: f64 = 6.0;
/// When a constant moves, an error costs `ERROR_BITS`, and doubling or halving the constant costs `PULL`.
const ERROR_BITS: f64 = 1000.0;
const PULL: f64 = 10.0;

#[derive(Clone)]
pub(super) struct Attempt {
    pub formula: Formula,
    pub errors: usize,
    /// The number of nodes that were edited.
    pub edited: f64,
    /// `edited`, plus the cost of the verdicts that changed on the probes.
    pub change: f64,
}

impl Attempt {
    /// Fewer errors come first, and then the smaller change.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.errors.cmp(&other.errors).then(self.change.total_cmp(&other.change))
    }

    /// Whether the attempt makes no errors and is so close to the original that more edits would
    /// not help.
    pub(super) fn is_enough(&self) -> bool {
        self.errors == 0 && self.change < self.edited + DRIFT / 2.0
    }
}

pub(super) struct Search<'a> {
    data: &'a Data,
    sample: TraceSet,
    /// The number of traces in the sample that the original formula misclassifies.
    wrong: usize,
    requirements: Requirements,
    probes: TraceSet,
    /// The verdicts of the original formula on the probes.
    before: Vec<bool>,
    lone_triggers: TraceSet,
    editor: EditGenerator,
    beam: Vec<Attempt>,
    seen: HashSet<Formula>,
}

impl<'a> Search<'a> {
    /// `verdicts` are those of `formula` on the `examples`.
    pub(super) fn new(
        formula: &Formula,
        examples: &'a Examples,
        verdicts: &[bool],
    ) -> Option<Self> {
        let (data, mut rng) = (&examples.data, Rng::new(0));
        let order = examples.shuffled(&mut rng);
        let [wrong, right] = [false, true].map(|is_right| {
            let traces = (order.iter().copied())
                .filter(|&trace| (verdicts[trace] == data.is_positive(trace)) == is_right);
            data.balanced(traces, |traces, steps| steps >= STEPS / 2 || traces >= STEPS / 40)
        });
        let chosen = [&wrong[..], &right].concat();
        let sample = data.traces.select(chosen.iter().copied());
        let labels = chosen.iter().map(|&trace| examples.labels[trace]).collect();
        let originals = if right.is_empty() { &wrong } else { &right };
        let (probes, wrong) = (probes::mutants(&data.traces, originals, &mut rng), wrong.len());
        Some(Self {
            data,
            wrong,
            requirements: Requirements::new(formula, sample.clone(), labels)?,
            before: probes.verdicts(formula).unwrap_or_default(),
            lone_triggers: probes::lone_triggers(&sample, formula),
            editor: EditGenerator::new(&sample, wrong),
            beam: vec![Attempt {
                formula: formula.clone(),
                errors: wrong,
                edited: 0.0,
                change: 0.0,
            }],
            seen: HashSet::from([formula.clone()]),
            sample,
            probes,
        })
    }

    /// Makes one more edit to each attempt in the beam. Returns the results that make fewer errors,
    /// best first.
    pub(super) fn edit_once(&mut self, meter: &mut Meter<'_>) -> Vec<Attempt> {
        let (mut found, mut seen) = (Vec::new(), std::mem::take(&mut self.seen));
        for parent in &self.beam {
            let moved = moved_constants(&parent.formula, self.data, meter);
            let mut attempt = |formula: Formula, cost: f64, demands: usize| {
                meter.work += self.work(&formula);
                if seen.insert(formula.clone()) {
                    let judged = self.judge(formula, parent, cost, meter);
                    found.extend(judged.filter(|it| 2 * self.demands(&it.formula) >= demands));
                }
                meter.stop().is_none()
            };
            // Moved constants need not reject the lone triggers, as a threshold on the triggering
            // step may rightly move until that step passes alone.
            moved.into_iter().for_each(|(formula, cost)| _ = attempt(formula, cost, 0));
            if !parent.formula.has_terms() {
                let demands = self.demands(&parent.formula);
                self.editor.edit(&parent.formula, |formula, cost| attempt(formula, cost, demands));
            }
        }
        self.seen = seen;

        // The beam also weighs the change, as an almost vacuous attempt with few errors is a poor
        // base for more edits.
        let promise = |it: &Attempt| DRIFT * it.errors as f64 / self.wrong as f64 + it.change;
        found.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        self.beam = found.iter().filter(|it| it.errors > 0).take(BEAM).cloned().collect();
        found.sort_by(Attempt::compare);
        found
    }

    /// Returns an edit of `parent` as an attempt, if it makes fewer errors and meets the requirements.
    fn judge(
        &self,
        formula: Formula,
        parent: &Attempt,
        cost: f64,
        meter: &mut Meter<'_>,
    ) -> Option<Attempt> {
        let verdicts = self.sample.verdicts(&formula).ok()?;
        let errors = self.requirements.errors(&verdicts).filter(|&it| it < parent.errors)?;
        let after = self.probes.verdicts(&formula).unwrap_or_default();
        // Probes seldom exceed a new limit on a count or a sum, so a formula with terms may accept
        // them all.
        let drift = probes::drift(&self.before, &after).or(formula.has_terms().then_some(1.0))?;
        meter.work += (formula.nodes().len() * 400 + 5 * self.probes.len()) as u64
            + self.requirements.evaluations() * self.work(&formula);
        let edited = parent.edited + cost;
        (self.requirements.are_met(&formula, &verdicts)).then_some(Attempt {
            formula,
            errors,
            edited,
            change: edited + DRIFT * drift,
        })
    }

    /// How many of the lone triggers `formula` rejects. An edit must reject at least half as many.
    fn demands(&self, formula: &Formula) -> usize {
        let verdicts = self.lone_triggers.verdicts(formula).unwrap_or_default();
        verdicts.iter().filter(|&&holds| !holds).count()
    }

    /// The work of evaluating `formula` on the sample.
    fn work(&self, formula: &Formula) -> u64 {
        work::prepared(formula, &self.sample)
            + work::terms(formula) * self.sample.step_count() as u64
    }
}

/// For each constant, `formula` with that constant moved just far enough to make the fewest errors.
/// Such an edit costs less than any other, and a shorter move costs less.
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
