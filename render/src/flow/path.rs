//! The path of one trace through an automaton.

use std::collections::HashMap;

use spoor_model::Trace;
use spoor_model::automaton::{Automaton, Reader};
use spoor_model::spelling::rough_duration;

use super::names::COLUMNS;
use super::network::{Network, START};
use crate::text;

pub(super) struct Path {
    /// The move of each step, and then of the trace's end. The list stops before an impossible
    /// step.
    pub(super) moves: Vec<usize>,
    /// For each move, the first step that takes it and the number of steps that do.
    uses: HashMap<usize, (usize, usize)>,
    pub(super) mark: Option<Mark>,
}

/// The highlighted step of a path.
pub(super) struct Mark {
    pub(super) step: usize,
    /// The state before the step. `taken` is the step's move, or `None` if the step is impossible.
    pub(super) state: usize,
    pub(super) taken: Option<usize>,
    pub(super) label: String,
}

impl Path {
    /// Runs `trace` through `automaton`. `network` must have been made from that automaton.
    pub(super) fn new(
        network: &Network<'_>,
        automaton: &Automaton,
        trace: Trace<'_>,
        marked: Option<usize>,
    ) -> Self {
        let (mut moves, mut uses, mut wait) = (Vec::new(), HashMap::new(), None);
        let outcome =
            Reader::new(automaton, trace.set()).run(trace, |step, transition, seconds| {
                let id = network.moves.partition_point(|it| it.edge < Some(transition.edge));
                moves.push(id);
                uses.entry(id).or_insert((step, 0)).1 += 1;
                wait = wait.or(seconds.filter(|_| Some(step) == marked));
            });
        let stop = outcome.err().map(|impossible| impossible.step);
        let mark = marked.filter(|&step| step < moves.len()).or(stop).map(|step| {
            let before = step.checked_sub(1).and_then(|step| network.moves[moves[step]].to);
            let taken = moves.get(step).copied();
            let mut label = match step < trace.len() {
                true => {
                    let event = text::symbol(trace.step(step).propositions(), COLUMNS);
                    format!("step {}: {event}", step + 1)
                }
                false => "the end".into(),
            };
            match (taken, wait) {
                (None, _) => label += " is impossible",
                (_, Some(wait)) => label += &format!(" after {}", rough_duration(wait)),
                _ => {}
            }
            Mark { step, state: before.unwrap_or(START), taken, label }
        });
        Self { moves, uses, mark }
    }

    /// The path's distinct moves, in order of first use. If there are more than `most`, it returns
    /// those around the marked step.
    pub(super) fn distinct(&self, most: usize) -> Vec<usize> {
        let mut firsts: Vec<_> = self.uses.iter().map(|(&id, &(step, _))| (step, id)).collect();
        firsts.sort_unstable();
        let marked = self.mark.as_ref().map_or(0, |mark| mark.step);
        let marked = self.moves.get(marked).map_or(marked, |id| self.uses[id].0);
        let start = firsts.partition_point(|&(step, _)| step < marked).saturating_sub(most / 2);
        let start = start.min(firsts.len().saturating_sub(most));
        firsts.into_iter().skip(start).take(most).map(|(_, id)| id).collect()
    }

    pub(super) fn takes(&self, id: usize) -> bool {
        self.uses.contains_key(&id)
    }

    /// Says at which steps the trace takes a move: `step 2 and 3 more`.
    pub(super) fn steps(&self, id: usize) -> Option<String> {
        Some(match *self.uses.get(&id)? {
            (step, 1) => format!("step {}", step + 1),
            (step, count) => format!("step {} and {} more", step + 1, count - 1),
        })
    }
}
