//! The traces as the network sees them: which inputs hold at each step, and the labels.

use multiversion::multiversion;
use spoor_model::rng::Rng;
use spoor_model::{EvalError, Formula, Layout, Packed, TraceInfo, TraceSet, TraceSetBuilder};

use super::score::LabelFit;

/// A larger class is randomly subsampled to this many traces, or to [`CLASS_STEPS`] steps.
const CLASS_TRACES: usize = 2048;
const CLASS_STEPS: usize = 1 << 16;
/// A longer trace is shortened to this many steps by removing its middle.
const TRACE_STEPS: usize = 1024;

/// Draws the labelled traces to train on, positives first. Each class stops growing once it has
/// `steps` steps.
pub(super) fn draw(
    positives: &TraceSet,
    negatives: &TraceSet,
    steps: usize,
    rng: &mut Rng,
) -> TraceSet {
    let mut drawn = TraceSetBuilder::new();
    for (class, label) in [(positives, true), (negatives, false)] {
        let mut left: Vec<_> = (0..class.len()).collect();
        let full = drawn.step_count() + steps.min(CLASS_STEPS);
        for _ in 0..class.len().min(CLASS_TRACES) {
            let trace = class.trace(left.swap_remove(rng.below(left.len())));
            let head = trace.len().min(TRACE_STEPS / 2);
            for index in (0..head).chain(head.max(trace.len() - head)..trace.len()) {
                let step = trace.step(index);
                let symbol = drawn.symbol_of(step.propositions());
                let attributes = drawn.attributes(step.attributes());
                drawn.step(symbol, step.gap(), 0, &attributes);
            }
            let attributes = drawn.attributes(trace.attributes());
            drawn.end_trace(TraceInfo { label: Some(label), ..TraceInfo::default() }, &attributes);
            if drawn.step_count() >= full {
                break;
            }
        }
    }
    drawn.build()
}

/// The traces that a network is trained on, with the value of each input at each step.
pub(super) struct TrainingSet {
    /// The formulae of the network's input rows.
    pub inputs: Vec<Formula>,
    /// The traces of each class. The positives are numbered first.
    pub classes: [TraceSet; 2],
    pub layout: Layout,
    /// The truth table of each input.
    pub tables: Vec<Vec<u64>>,
    /// For each class, a mask of its traces' first steps.
    firsts: [Vec<u64>; 2],
    /// Where each trace starts in `step_starts`, which says where each step starts in `holding`.
    /// Both end with an extra entry for the end.
    trace_starts: Vec<usize>,
    step_starts: Vec<u32>,
    holding: Vec<u16>,
}

impl TrainingSet {
    /// Evaluates `inputs` on `traces`. For training, the traces must be labelled, positives first.
    pub(super) fn new(traces: &TraceSet, inputs: Vec<Formula>) -> Result<Self, EvalError> {
        let packed = Packed::new(traces);
        let layout = packed.layout().clone();
        let tables: Result<Vec<_>, _> = inputs.iter().map(|input| packed.table(input)).collect();
        let tables = tables?;

        let mut firsts = [vec![0; layout.words()], vec![0; layout.words()]];
        let (mut trace_starts, mut step_starts, mut holding) = (vec![0], vec![0], Vec::new());
        for trace in traces.iter() {
            layout.set(&mut firsts[usize::from(trace.label() != Some(true))], trace.index(), 0);
            for step in 0..trace.len().max(1) {
                let holds = |&input: &u16| layout.get(&tables[input as usize], trace.index(), step);
                holding.extend((0..inputs.len() as u16).filter(holds));
                step_starts.push(holding.len() as u32);
            }
            trace_starts.push(step_starts.len() - 1);
        }
        let classes = [true, false].map(|label| traces.labelled(label));
        Ok(Self { inputs, classes, layout, tables, firsts, trace_starts, step_starts, holding })
    }

    pub(super) fn len(&self) -> usize {
        self.trace_starts.len() - 1
    }

    pub(super) fn label(&self, trace: usize) -> bool {
        trace < self.classes[0].len()
    }

    /// The number of steps in a trace. An empty trace counts as one step.
    pub(super) fn length(&self, trace: usize) -> usize {
        self.trace_starts[trace + 1] - self.trace_starts[trace]
    }

    /// For each step of a trace, the inputs that hold.
    pub(super) fn steps(&self, trace: usize) -> impl Iterator<Item = &[u16]> {
        self.step_starts[self.trace_starts[trace]..=self.trace_starts[trace + 1]]
            .windows(2)
            .map(|ends| &self.holding[ends[0] as usize..ends[1] as usize])
    }

    /// The share of all steps at which a truth table is true.
    pub(super) fn share(&self, table: &[u64]) -> f32 {
        common(table, table) as f32 / (self.step_starts.len() - 1).max(1) as f32
    }

    pub(super) fn fit(&self, table: &[u64]) -> LabelFit {
        let accepted = self.firsts.each_ref().map(|firsts| common(table, firsts));
        LabelFit::new(accepted, self.classes.each_ref().map(TraceSet::len))
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}
