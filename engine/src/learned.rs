//! The input and the result of the formula learner.

use spoor_formats::Topic;
use spoor_learner::formula::{self, Learned, Method};
use spoor_model::spelling::counted;
use spoor_model::{Formula, TraceSet};

use crate::{Fault, Options, Traces};

/// Positive and negative traces.
#[derive(Clone, Debug)]
pub struct LabelledTraces {
    pub positives: TraceSet,
    pub negatives: TraceSet,
    /// The trace sets that the positives and negatives come from.
    pub(crate) sources: Vec<Traces>,
}

/// The formula learner's result, with the traces and options that produced it.
#[derive(Debug)]
pub struct Learning {
    pub learned: Learned,
    pub sample: LabelledTraces,
    pub(crate) options: Options,
}

impl LabelledTraces {
    /// Takes `traces` as positive and `against` as negative. Without `against`, it splits `traces`
    /// by their labels.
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

    /// The positive traces if `positive`, and otherwise the negative traces.
    pub fn class(&self, positive: bool) -> &TraceSet {
        if positive { &self.positives } else { &self.negatives }
    }

    /// The positive and negative traces for a learner that has these `options` and starts `from`
    /// this formula.
    ///
    /// Fails if the options or the formula name something that the log leaves ambiguous. An
    /// ambiguous attribute that the learner would read only by default is dropped instead.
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
