//! A part of a log that is small enough to try thousands of rules on.

use spoor_model::rng::Rng;
use spoor_model::{Binary, Formula, TraceInfo, TraceSet, TraceSetBuilder, Unary};

use crate::quantities::{Columns, Quantity};

/// Traces are drawn until they have this many steps in all. A longer trace is cut to this length.
const STEPS: usize = 1 << 14;
/// Only this many of the most common events are measured.
const EVENTS: usize = 100;

/// How many times the sample is shuffled to estimate what happens by chance.
pub(super) const SHUFFLES: usize = 4;
/// The minimum information beyond chance, in nats. About one rule in 100,000 reaches it by luck.
pub(super) const EVIDENCE: f64 = 12.0;

/// A random subset of a log's traces, indexed by event.
pub(super) struct Subsample<'a> {
    /// The sampled traces, with one mark for each of the `events`.
    pub(super) columns: Columns,
    pub(super) events: Vec<&'a str>,
    /// For each event, its occurrences in each trace that has it.
    pub(super) occurrences: Vec<Vec<Occurrences>>,
    /// For each trace, whether its end was cut off.
    pub(super) is_cut: Vec<bool>,
    /// The number of steps in the log divided by the number in the sample.
    pub(super) scale: f64,
}

/// Where an event occurs in one trace.
pub(super) struct Occurrences {
    pub(super) trace: usize,
    /// Step indices in the columns, in order. There is at least one.
    pub(super) steps: Vec<usize>,
}

impl<'a> Subsample<'a> {
    /// Draws a sample of `traces`. The `events` that are kept stay in their order.
    pub(super) fn new(
        traces: &TraceSet,
        mut events: Vec<&'a str>,
        attributes: &[String],
        is_timed: bool,
    ) -> Self {
        let (drawn, is_cut) = draw(traces, attributes);
        let counts = drawn.proposition_counts();
        let steps = |name: &str| drawn.find_proposition(name).map_or(0, |id| counts[id as usize].0);
        let mut commonest = events.clone();
        commonest.sort_by_key(|name| std::cmp::Reverse(steps(name)));
        commonest.truncate(EVENTS);
        events.retain(|name| commonest.contains(name));

        let columns = Columns::new(&drawn, &events, attributes, is_timed);
        let occurrences = columns.marks.iter().map(|mark| {
            let of_trace = |trace| {
                let steps: Vec<_> = columns.steps(trace).filter(|&step| mark.holds[step]).collect();
                (!steps.is_empty()).then_some(Occurrences { trace, steps })
            };
            (0..columns.len()).filter_map(of_trace).collect()
        });
        let scale = traces.step_count() as f64 / drawn.step_count().max(1) as f64;
        Self { occurrences: occurrences.collect(), columns, events, is_cut, scale }
    }

    /// The lowest confidence that a rule may show in the sample, if it has this `confidence` in the
    /// whole log: three standard errors less.
    pub(super) fn least_confidence(&self, confidence: f64, traces: usize) -> f64 {
        let variance = confidence * (1.0 - confidence) / traces.max(1) as f64;
        if self.scale > 1.0 { confidence - 3.0 * variance.sqrt() } else { confidence }
    }

    /// Builds the rule that a `test` of the `quantity` holds at each step of an event, and its
    /// trigger. A quantity that names no step is tested at every step instead.
    pub(super) fn rule(
        &self,
        event: usize,
        quantity: &Quantity,
        test: &Formula,
    ) -> (Formula, Option<Formula>) {
        if !quantity.names_its_step() {
            return (test.unary(Unary::Always), None);
        }
        let trigger = &self.columns.marks[event].formula;
        (quantity.at(trigger, Binary::Implies, test).unary(Unary::Always), Some(trigger.clone()))
    }
}

/// Draws random traces, keeping these step attributes. Also returns whether each trace was cut.
fn draw(traces: &TraceSet, attributes: &[String]) -> (TraceSet, Vec<bool>) {
    let columns: Vec<_> = attributes.iter().filter_map(|name| traces.column(name)).collect();
    let mut order: Vec<_> = (0..traces.len()).collect();
    Rng::new(0).shuffle(&mut order);
    let (mut builder, mut is_cut) = (TraceSetBuilder::new(), Vec::new());
    for trace in order.into_iter().map(|index| traces.trace(index)) {
        if builder.step_count() >= STEPS {
            break;
        }
        for step in trace.steps().take(STEPS) {
            let symbol = builder.symbol_of(step.propositions());
            let values = columns.iter().filter_map(|it| Some((it.name(), it.of_step(step)?)));
            let values = builder.attributes(values);
            builder.step(symbol, step.gap(), 0, &values);
        }
        builder.end_trace(TraceInfo::default(), &[]);
        is_cut.push(trace.len() > STEPS);
    }
    (builder.build(), is_cut)
}
