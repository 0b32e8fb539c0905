//! What the learners take, and what is kept of their answers.

use spoor_learner::formula::Learned;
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

    /// Stops if a learner that reads these `attributes`, and starts `from` this formula, would depend
    /// on a question that a log left open.
    pub(crate) fn require(
        &self,
        attributes: &[String],
        from: Option<&Formula>,
    ) -> Result<(), Fault> {
        self.sources.iter().try_for_each(|traces| {
            let named = attributes.iter().filter_map(|name| Some(traces.set.column(name)?.name()));
            let all = attributes
                .iter()
                .filter(|name| *name == "all")
                .flat_map(|_| traces.set.attribute_names());
            traces.require_values(&named.chain(all).collect::<Vec<_>>(), true)?;
            from.map_or(Ok(()), |formula| traces.require(formula))
        })
    }
}
