//! What the learners take, and what is kept of their answers.

use spoor_formats::Topic;
use spoor_learner::formula::{self, Learned, Method};
use spoor_model::spelling::counted;
use spoor_model::{Formula, TraceSet};

use crate::{Fault, Options, Traces};

/// Positive and negative traces.
#[derive(Clone, Debug)]
pub struct Sample {
    pub positives: TraceSet,
    pub negatives: TraceSet,
    /// The sets that they are from.
    pub(crate) sources: Vec<Traces>,
}

/// A learner's answer, with what it learned from.
#[derive(Debug)]
pub struct Learning {
    pub learned: Learned,
    pub sample: Sample,
    pub(crate) options: Options,
}

impl Sample {
    /// Without a set `against` them, the labels of `traces` part it.
    pub fn new(traces: &Traces, against: Option<&Traces>) -> Result<Self, Fault> {
        let (positives, negatives) = match against {
            Some(against) => (traces.set.clone(), against.set.clone()),
            None => match traces.set.iter().filter(|trace| trace.label().is_none()).count() {
                0 => (traces.set.labelled(true), traces.set.labelled(false)),
                unlabelled => {
                    let message = format!(
                        "{unlabelled} of {} lack a label, so they are neither positive nor negative",
                        counted(traces.set.len(), "trace")
                    );
                    let hint = "give the negative traces with the `against` option, \
                                or name a column of labels with the `label` option";
                    return Err(Fault::new(message).hint(hint));
                }
            },
        };
        Ok(Self {
            positives,
            negatives,
            sources: [traces].into_iter().chain(against).cloned().collect(),
        })
    }

    /// The positive traces, or the negative ones.
    pub fn class(&self, positive: bool) -> &TraceSet {
        if positive { &self.positives } else { &self.negatives }
    }

    /// The two classes for a learner with these `options`, which starts `from` this formula. It stops
    /// if what they name depends on a question that a log left open. An attribute that only the default
    /// would read is left out instead.
    pub(crate) fn readable(
        &self,
        options: &formula::Options,
        from: Option<&Formula>,
    ) -> Result<[TraceSet; 2], Fault> {
        let reads_all = options.operators.is_none() && matches!(options.method, Method::Search);
        let mut unclear = Vec::new();
        for traces in &self.sources {
            match &options.attributes {
                None if reads_all => unclear.extend(traces.unclear_attributes()?),
                None => {}
                Some(names) if names.iter().any(|name| name == "all") => {
                    traces.require_values(&Vec::from_iter(traces.set.attribute_names()), true)?
                }
                Some(names) => {
                    let named =
                        names.iter().filter_map(|name| Some(traces.set.column(name)?.name()));
                    traces.require_values(&named.collect::<Vec<_>>(), true)?;
                }
            }
            if options.timing == Some(true) {
                traces.require_answers(|topic| *topic == Topic::Times)?;
            }
            from.map_or(Ok(()), |formula| traces.require(formula))?;
        }
        unclear
            .retain(|name| from.is_none_or(|formula| formula.attributes().all(|it| it != *name)));
        Ok([&self.positives, &self.negatives]
            .map(|set| set.with_attributes(|it| !unclear.contains(&it))))
    }
}
