//! The labelled traces as one set, and the errors that no formula can avoid on them.

use hashbrown::HashSet;
use spoor_model::reasoning::Reasoner;
use spoor_model::{EvalError, Formula, TraceSet};

use super::groups::equal_traces;
use super::matcher::most_informative;
use super::meter::Meter;
use super::projection::Projection;
use super::{Confusion, Error, atoms, attributes, capacity};
use crate::labels::Counts;
use crate::quantities::is_of_traces;
use crate::work;

/// What formulae may read besides the order of events.
#[derive(Clone, Default)]
pub(super) struct Reads {
    /// The attributes' names, sorted.
    pub attributes: Vec<String>,
    /// Whether the caller named the attributes explicitly.
    pub are_named: bool,
    pub times: bool,
}

impl Reads {
    pub(super) fn is_beyond_order(&self) -> bool {
        self.times || !self.attributes.is_empty()
    }

    /// The attributes whose individual values may be used to distinguish two traces.
    pub(super) fn named(&self) -> &[String] {
        if self.are_named { &self.attributes } else { &[] }
    }

    /// Whether a rule might separate two traces that have equal events and equal
    /// [named](Self::named) attributes.
    pub(super) fn is_open_ended(&self) -> bool {
        self.times || self.attributes.len() > self.named().len()
    }
}

#[derive(Clone)]
pub(super) struct Data {
    /// The positive traces, then the negative ones.
    pub traces: TraceSet,
    pub positives: usize,
    pub reads: Reads,
    /// The attributes that never change within a trace.
    pub of_traces: Vec<String>,
    /// The attributes in `of_traces`, and those that nearly always occur only on a trace's first
    /// step.
    pub of_cases: Vec<String>,
    /// Whether propositions or attributes were left out for lack of room. If so, traces that are
    /// equal here may differ in the input.
    pub is_partial: bool,
    /// One trace from each group of equal traces, with the group's majority label. A formula makes
    /// the fewest possible errors if and only if it classifies all of these correctly.
    pub decisive: Vec<usize>,
    /// The number of errors that every formula makes, because equal traces have different labels.
    pub forced_errors: usize,
    /// A positive and a negative trace that are equal in their events and their named attributes.
    pub twins: Option<(usize, usize)>,
    /// The atoms with terms whose truth at each step is cached in `traces`.
    prepared: HashSet<Formula>,
    originals: [TraceSet; 2],
}

impl Data {
    /// Copies the classes. The copy keeps all that `formula` reads, and as many other propositions
    /// as fit in `memory`.
    pub(super) fn new(
        classes: [&TraceSet; 2],
        reads: Reads,
        formula: Option<&Formula>,
        memory: usize,
    ) -> Self {
        let projection = || Projection::new(&reads.attributes, reads.times, formula);
        let (mut traces, mut is_partial) = (projection().apply(classes), false);
        let most = capacity::propositions(memory, traces.step_count());
        if traces.propositions().len() > most {
            let all = propositions(&traces);
            let kept = most_informative(&traces, &all).into_iter().take(most).map(|at| &all[at]);
            let kept: HashSet<_> = kept.chain(formula).flat_map(Formula::propositions).collect();
            is_partial = all.iter().flat_map(Formula::propositions).any(|it| !kept.contains(it));
            traces = projection().with_propositions(kept).apply(classes);
        }

        let groups = equal_traces(&traces, reads.named());
        let unequal = groups.iter().filter(|[positive, negative]| positive.0 != negative.0);
        let forced = groups.iter().map(|[positive, negative]| positive.0.min(negative.0));
        let mixed = groups.iter().find(|[positive, negative]| positive.0.min(negative.0) > 0);
        let (decisive, forced_errors) = match reads.is_open_ended() {
            true => (Vec::from_iter(0..traces.len()), 0),
            false => (
                unequal.map(|[positive, negative]| positive.max(negative).1).collect(),
                forced.sum(),
            ),
        };
        let is_constant =
            |name: &&str| traces.column(name).is_some_and(|it| is_of_traces(&traces, it));
        let of_traces: Vec<String> =
            traces.attribute_names().filter(is_constant).map(Into::into).collect();
        Self {
            decisive,
            forced_errors,
            twins: mixed.map(|[positive, negative]| (positive.1, negative.1)),
            positives: classes[0].len(),
            of_cases: [&of_traces[..], &attributes::of_first_steps(&traces)].concat(),
            of_traces,
            prepared: HashSet::new(),
            originals: classes.map(TraceSet::clone),
            is_partial,
            reads,
            traces,
        }
    }

    /// Evaluates and caches the terms and named steps of `formula`. They are slow compared with the
    /// operators, and many formulae share them.
    pub(super) fn prepare(
        &mut self,
        formula: &Formula,
        meter: &mut Meter<'_>,
    ) -> Result<(), EvalError> {
        meter.work += self.preparation(formula);
        for atom in self.unprepared(formula) {
            let silent = meter.budget.clone().with_observer(|_| {});
            self.traces = self.traces.with_prepared(&self.traces.prepare(atom.nodes(), &silent)?);
            self.prepared.insert(atom);
        }
        Ok(())
    }

    /// The work of [`Self::prepare`].
    pub(super) fn preparation(&self, formula: &Formula) -> u64 {
        self.unprepared(formula).iter().map(work::terms).sum::<u64>()
            * self.traces.step_count() as u64
    }

    fn unprepared(&self, formula: &Formula) -> Vec<Formula> {
        let mut atoms = if formula.has_terms() { atoms::of(formula) } else { Vec::new() };
        atoms.retain(|atom| atom.has_terms() && !self.prepared.contains(atom));
        atoms
    }

    /// Whether events never share a step.
    pub(super) fn is_event_log(&self) -> bool {
        (0..self.traces.symbol_count()).all(|id| self.traces.symbol(id as u32).len() <= 1)
    }

    pub(super) fn counts(&self) -> Counts {
        Counts { positives: self.positives, negatives: self.traces.len() - self.positives }
    }

    /// A reasoner for traces like these, which assumes one event per step if the data has that.
    pub(super) fn reasoner(&self) -> Reasoner {
        match self.is_event_log() {
            true => Reasoner::quick().one_event_per_step(),
            false => Reasoner::quick(),
        }
    }

    pub(super) fn is_positive(&self, trace: usize) -> bool {
        trace < self.positives
    }

    /// The propositions that hold somewhere.
    pub(super) fn propositions(&self) -> Vec<Formula> {
        propositions(&self.traces)
    }

    /// Fails if the data has `twins`, which no constructed formula can separate.
    pub(super) fn check_separable(&self) -> Result<(), Error> {
        let Some(twins) = self.twins.filter(|_| !self.is_partial) else { return Ok(()) };
        let [positive, negative] = [twins.0, twins.1].map(|trace| self.title(trace));
        let steps = |trace| self.traces.trace(trace).to_string();
        let values = |trace| Vec::from_iter(self.traces.trace(trace).attributes());
        Err(
            match self.reads.is_open_ended()
                && (steps(twins.0), values(twins.0)) != (steps(twins.1), values(twins.1))
            {
                true => Error::SameEvents { positive, negative },
                false => Error::BothLabels { positive, negative },
            },
        )
    }

    /// The trace's title in its original set.
    pub(super) fn title(&self, trace: usize) -> String {
        match trace.checked_sub(self.positives) {
            Some(index) => self.originals[1].trace(index).title(),
            None => self.originals[0].trace(trace).title(),
        }
    }

    pub(super) fn confusion(&self, verdicts: &[bool]) -> Confusion {
        let (positives, negatives) = verdicts.split_at(self.positives);
        Confusion::from_verdicts(positives, negatives)
    }

    /// The decisive traces that these verdicts get wrong.
    pub(super) fn mistakes(&self, verdicts: &[bool]) -> impl Iterator<Item = usize> {
        self.decisive.iter().copied().filter(|&trace| verdicts[trace] != self.is_positive(trace))
    }

    /// The work of evaluating a prepared formula on every trace.
    pub(super) fn work(&self, formula: &Formula) -> u64 {
        work::prepared(formula, &self.traces)
    }

    /// Takes traces from the two classes alternately, in order, until `is_enough(traces, steps)`.
    pub(super) fn balanced(
        &self,
        traces: impl Iterator<Item = usize> + Clone,
        is_enough: impl Fn(usize, usize) -> bool,
    ) -> Vec<usize> {
        let mut classes = [true, false].map(|label| {
            traces.clone().filter(move |&trace| self.is_positive(trace) == label).fuse()
        });
        let (mut chosen, mut steps) = (Vec::new(), 0);
        loop {
            let before = chosen.len();
            chosen.extend(classes.iter_mut().filter_map(Iterator::next));
            steps +=
                chosen[before..].iter().map(|&trace| self.traces.trace(trace).len()).sum::<usize>();
            if chosen.len() == before || is_enough(chosen.len(), steps) {
                return chosen;
            }
        }
    }
}

/// The propositions that hold somewhere in a set that has only the symbols of its own steps.
fn propositions(traces: &TraceSet) -> Vec<Formula> {
    let mut occurs = vec![false; traces.propositions().len()];
    let symbols = (0..traces.symbol_count()).map(|symbol| traces.symbol(symbol as u32));
    symbols.flatten().for_each(|&id| occurs[id as usize] = true);
    let names = traces.propositions().zip(occurs).filter(|&(_, occurs)| occurs);
    names.map(|(name, _)| Formula::proposition(name)).collect()
}
