//! Summary statistics of a trace set.

use std::cmp::Reverse;

use hashbrown::HashSet;
use spoor_model::{Trace, TraceSet};

#[derive(Clone, Debug)]
pub struct Statistics {
    pub positive: usize,
    pub negative: usize,
    /// The number of distinct sequences of steps.
    pub variants: usize,
    pub length: Option<Spread>,
    /// How long the traces last, if they have times.
    pub seconds: Option<Spread>,
    /// The propositions that occur, most frequent first, each with its numbers of steps and traces.
    pub propositions: Vec<(String, usize, usize)>,
    /// The attributes that have at least one value.
    pub attributes: Vec<AttributeUse>,
}

#[derive(Clone, Debug)]
pub struct AttributeUse {
    pub name: String,
    pub is_on_cases: bool,
    pub is_on_steps: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Statistics {
    pub fn of(set: &TraceSet) -> Self {
        let labelled = |label| set.iter().filter(|trace| trace.label() == Some(label)).count();
        let seconds = |trace: Trace<'_>| {
            trace
                .steps()
                .filter_map(|step| step.gap())
                .chain(trace.end_gap())
                .map(|gap| gap as f64)
                .sum::<f64>()
                / 1e9
        };
        let counted =
            set.propositions().zip(set.proposition_counts()).filter(|(_, (steps, _))| *steps > 0);
        let mut propositions: Vec<_> =
            counted.map(|(name, (steps, traces))| (name.to_owned(), steps, traces)).collect();
        propositions.sort_by_key(|&(_, steps, _)| Reverse(steps));
        let attribute = |name| {
            let column = set.column(name)?;
            let (is_on_cases, is_on_steps) = (column.is_on_traces(), column.is_on_steps());
            (is_on_cases || is_on_steps).then(|| AttributeUse {
                name: name.into(),
                is_on_cases,
                is_on_steps,
            })
        };
        Self {
            attributes: set.attribute_names().filter_map(attribute).collect(),
            positive: labelled(true),
            negative: labelled(false),
            variants: set.iter().map(Trace::symbols).collect::<HashSet<_>>().len(),
            length: Spread::of(set.iter().map(|trace| trace.len() as f64)),
            seconds: set.is_timed().then(|| Spread::of(set.iter().map(seconds))).flatten(),
            propositions,
        }
    }
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable_by(f64::total_cmp);
        let (min, max, count) = (*values.first()?, *values.last()?, values.len());
        Some(Self { min, median: values[(count - 1) / 2].midpoint(values[count / 2]), max })
    }
}
