//! Ranks traces against an automaton, and chooses the normal traces on which a false alarm rate is
//! calibrated.

use std::sync::Arc;

use spoor_model::automaton::{Automaton, Ranker, Surprise};
use spoor_model::rng::Rng;
use spoor_model::spelling::counted;
use spoor_model::{Budget, TraceSet, limits};

use crate::{Fault, Key, Model, Options, Traces};

/// The number of folds for cross-validation on the training traces.
const FOLDS: usize = 5;
/// Calibration has enough normal traces once this many are expected to exceed the threshold.
const EXCEEDING: f64 = 200.0;
/// The maximum number of runs that are sampled from a declared automaton.
const RUNS: usize = 1_000_000;

/// Sets of normal traces, each paired with an automaton that was not learned from that set.
pub(crate) type Calibration = Arc<[(Automaton, TraceSet)]>;

/// A call of `outliers`.
#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) traces: Traces,
    pub(crate) model: Model,
    pub(crate) count: usize,
    pub(crate) against: Option<Traces>,
    pub(crate) false_alarms: Option<f64>,
}

impl Request {
    pub(crate) fn key(&self) -> Key {
        let Self { traces, count, .. } = self;
        Key::of(("outliers", traces.key, traces.ongoing, count, self.calibration_key()))
    }

    /// This key leaves out the ranked traces, so that a growing log does not repeat the
    /// calibration.
    pub(crate) fn calibration_key(&self) -> Key {
        let Self { model, against, false_alarms, .. } = self;
        let normal = [against, &model.training].map(|it| it.as_ref().map(|it| it.key));
        Key::of(("calibration", model.key, &model.options, normal, false_alarms.map(f64::to_bits)))
    }

    /// Fails if the traces' times are ambiguous, or cannot be compared with the normal traces'
    /// times.
    pub(crate) fn require_times(&self) -> Result<(), Fault> {
        let Self { traces, model, against, .. } = self;
        against.iter().chain([traces]).try_for_each(|traces| model.require_times(traces))?;
        let lacks_times =
            against.as_ref().is_some_and(|it| !it.set.is_empty() && !it.set.is_timed());
        if lacks_times && model.automaton.is_timed() && traces.set.is_timed() {
            return Err(Fault::new(
                "the traces in `against` have no times, but the ranked ones do",
            )
            .hint("load both with their times, or both with `time: none`"));
        }
        Ok(())
    }

    pub(crate) fn rank(self, calibration: Option<Calibration>) -> Traces {
        let Self { traces, model, count, against, false_alarms } = &self;
        let normal = against.as_ref().or(model.training.as_ref()).filter(|it| it.key != traces.key);
        let ranker = Ranker::new(&traces.set, normal.map(|it| &it.set)).ongoing(traces.ongoing);
        let threshold = calibration.zip(*false_alarms).and_then(|(sets, rate)| {
            let surprises =
                sets.iter().flat_map(|(automaton, set)| ranker.surprises(automaton, set));
            Surprise::threshold(surprises.collect(), rate)
        });
        let outliers = ranker.worst(&model.automaton, *count, threshold);
        let set = traces.set.select(outliers.iter().map(|outlier| outlier.trace));
        let (outliers, outliers_of) = (Some(outliers.into()), Some(model.automaton.clone()));
        Traces { outliers, outliers_of, ..traces.derive(self.key(), set) }
    }

    /// Finds enough normal traces to calibrate this false alarm `rate`. Each trace is paired with
    /// an automaton that was not learned from it.
    pub(crate) fn calibrate(&self, rate: f64, budget: &Budget) -> Result<Calibration, Fault> {
        let Model { automaton, training, options, .. } = &self.model;
        if rate <= 0.0 || rate >= 1.0 {
            return Err(Fault::new("`false_alarms` must be above 0 and below 100%")
                .hint("write `false_alarms: 1%` to let one normal trace in a hundred through"));
        }
        let is_training = |it: &&Traces| training.as_ref().is_some_and(|other| other.key == it.key);
        let wanted = (EXCEEDING / rate) as usize;
        let (sets, hint) = match (self.against.as_ref().filter(|it| !is_training(it)), training) {
            (Some(normal), _) if automaton.was_learned_from(&normal.set) => {
                return Err(Fault::new(
                    "the automaton was learned from the traces in `against`, so they fit it too well",
                )
                .hint("give normal traces that it has not seen, or learn it in this spec and leave `against` out"));
            }
            (Some(normal), _) => {
                (vec![(automaton.clone(), normal.set.clone())], "give `against` more traces")
            }
            (None, Some(training)) => {
                require(training.set.len(), rate, "learn from more traces")?;
                return held_out(training, options, wanted, budget);
            }
            (None, None) if automaton.ground().is_some() => {
                return Err(Fault::new("`false_alarms` needs normal traces for a saved automaton")
                    .hint("add `against: t`, with traces that it was not learned from, or learn it in this spec"));
            }
            (None, None) => {
                let steps: f64 = automaton.expected_visits()?.iter().sum();
                let runs =
                    wanted.min(RUNS).min((limits::SAMPLE_STEPS as f64 / 4.0 / steps) as usize);
                (
                    vec![(without_counts(automaton), automaton.sample(runs, 0)?)],
                    "give `against` normal traces",
                )
            }
        };
        require(sets[0].1.len(), rate, hint)?;
        Ok(sets.into())
    }
}

/// Removes the automaton's `count` lines. Sampled runs do not obey those lines, and must not be
/// penalised for that.
fn without_counts(automaton: &Automaton) -> Automaton {
    let mut declaration = automaton.declaration().clone();
    declaration.counts.clear();
    Automaton::new(declaration).expect("no other line depends on a `count` line")
}

fn require(traces: usize, rate: f64, hint: &str) -> Result<(), Fault> {
    let needed = Surprise::needed(rate).max(2);
    if traces >= needed {
        return Ok(());
    }
    let needed = counted(needed, "normal trace");
    Err(Fault::new(format!("this rate of false alarms needs at least {needed}, not {traces}"))
        .hint(format!("raise `false_alarms`, or {hint}")))
}

/// Cross-validates: learns an automaton without each fold of `training` in turn, until `wanted`
/// traces have been held out.
fn held_out(
    training: &Traces,
    options: &Options,
    wanted: usize,
    budget: &Budget,
) -> Result<Calibration, Fault> {
    let mut order: Vec<_> = (0..training.set.len()).collect();
    Rng::new(0).shuffle(&mut order);
    let size = order.len().div_ceil(FOLDS);
    let folds = order.chunks(size).enumerate().take(wanted.div_ceil(size));
    let learn_without = |(fold, held): (usize, &[usize])| {
        let mut rest = [&order[..fold * size], &order[fold * size + held.len()..]].concat();
        rest.sort_unstable();
        let rest = training.derive(Key::of((training.key, fold)), training.set.select(rest));
        let model = crate::learn_automaton(&rest, options, budget.clone())?;
        Ok((model.automaton, training.set.select(held.iter().copied())))
    };
    folds.map(learn_without).collect()
}
