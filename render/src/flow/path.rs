//! The way that one trace takes through an automaton.

use std::collections::HashMap;

use spoor_model::Trace;
use spoor_model::automaton::{Automaton, Reader};
use spoor_model::spelling::rough_duration;

use super::names::COLUMNS;
use super::network::{Network, START};
use crate::text;

pub(super) struct Path {
    /// By step, and for the end, the move that takes it. An impossible trace stops short.
    pub(super) moves: Vec<usize>,
    /// By move, the first step that takes it, and how many do.
    uses: HashMap<usize, (usize, usize)>,
    pub(super) mark: Option<Mark>,
}

/// The step that a remark on the trace is about.
pub(super) struct Mark {
    pub(super) step: usize,
    /// The state that it comes in, and its move, unless it is impossible there.
    pub(super) state: usize,
    pub(super) taken: Option<usize>,
    pub(super) label: String,
}

impl Path {
    /// `network` is that of `automaton`.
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

    /// Its distinct moves in order. Of more than `most`, it gives those around the marked step.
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

    /// When the trace takes a move, if it does.
    pub(super) fn steps(&self, id: usize) -> Option<String> {
        Some(match *self.uses.get(&id)? {
            (step, 1) => format!("step {}", step + 1),
            (step, count) => format!("step {} and {} more", step + 1, count - 1),
        })
    }
}
