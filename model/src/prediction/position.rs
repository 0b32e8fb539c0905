//! The state that a case's steps lead to, even if the automaton cannot take them all.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::HashMap;

use crate::automaton::{Automaton, Reader, Symbol};
use crate::{Trace, TraceSet, spelling};

/// A step that the automaton cannot take. It displays as a sentence that says how the step was
/// handled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The step's index.
    pub step: usize,
    pub symbol: Symbol,
    /// If other states have an edge on the symbol: the state that lacks one, and the state from
    /// which the case continued.
    pub jump: Option<[String; 2]>,
    /// How many later steps of the case the automaton cannot take.
    pub later: usize,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (symbol, step) = (&self.symbol, self.step + 1);
        match self.jump.as_ref().map(|states| states.each_ref().map(|it| spelling::name(it))) {
            None => {
                write!(out, "the model has no edge on `{symbol}`, so step {step} is passed over")?
            }
            Some([from, to]) => write!(
                out,
                "state `{from}` has no edge on `{symbol}` at step {step}, \
                 so the case goes on from `{to}`, where that usually leads"
            )?,
        }
        match self.later {
            0 => Ok(()),
            later => write!(out, " (and {} like it)", spelling::counted(later, "more step")),
        }
    }
}

/// For each case, its state and the first of its steps that the automaton cannot take.
pub(super) fn of_each(automaton: &Automaton, cases: &TraceSet) -> Vec<(usize, Option<Mismatch>)> {
    let reader = Reader::new(automaton, cases);
    let (mut visits, mut targets) = (None, HashMap::new());
    let position = |case: Trace<'_>| {
        let (mut state, mut first) = (automaton.start(), None::<Mismatch>);
        for (step, &id) in case.symbols().iter().enumerate() {
            let symbol = reader.symbol(id);
            if let Some(to) = symbol.and_then(|it| automaton.transition(state, Some(it))?.to) {
                state = to;
                continue;
            }
            let target = symbol.and_then(|symbol| {
                let visits =
                    visits.get_or_insert_with(|| automaton.expected_visits().unwrap_or_default());
                *targets.entry(symbol).or_insert_with(|| usual_target(automaton, visits, symbol))
            });
            if let Some(first) = &mut first {
                first.later += 1;
            } else {
                let jump = target.map(|to| [state, to].map(|it| automaton.states()[it].clone()));
                first = Some(Mismatch { step, symbol: Symbol::of(cases, id), jump, later: 0 });
            }
            state = target.unwrap_or(state);
        }
        (state, first)
    };
    cases.iter().map(position).collect()
}

/// The state that most steps with `symbol` lead to, given the expected `visits` of each state.
fn usual_target(automaton: &Automaton, visits: &[f64], symbol: usize) -> Option<usize> {
    let mut steps: BTreeMap<usize, f64> = BTreeMap::new();
    for (state, visits) in visits.iter().enumerate() {
        if let Some(edge) = automaton.transition(state, Some(symbol)) {
            *steps.entry(edge.to?).or_default() += visits * edge.probability;
        }
    }
    steps.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(state, _)| state)
}
