//! A network of states and moves (transitions), with how often a run takes each move.

use std::sync::OnceLock;

use spoor_model::automaton::Distribution;
use spoor_model::usage::Usage;

/// The state where every run starts.
pub(super) const START: usize = 0;

/// An automaton or a process map with at most this many moves between states is drawn whole.
const WHOLE: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An automaton with no ground state and no training traces.
    Declared,
    /// An automaton that reserves a little probability for steps that its data never showed.
    Learned,
    /// A process map: a state for the start, and one for each event.
    Map,
}

pub(crate) struct Network<'a> {
    pub(super) kind: Kind,
    pub(super) states: Vec<State>,
    pub(super) moves: Vec<Move<'a>>,
    /// The labels of the symbols.
    pub(super) events: Vec<String>,
    /// The outgoing moves of each state, the likeliest first.
    pub(super) leaving: Vec<Vec<usize>>,
    /// The incoming moves of each state.
    pub(super) entering: Vec<Vec<usize>>,
    /// The resolution of the waits in seconds, or 0 if they are not rounded.
    pub(super) tick: f64,
    pub(super) ground: Option<usize>,
    /// The move into each state in the spanning tree, which all selections share. The start and
    /// unreachable states have none.
    pub(super) tree: OnceLock<Vec<Option<usize>>>,
}

#[derive(Default)]
pub(super) struct State {
    /// The state's name in the automaton. It is empty in a process map.
    pub(super) declared: String,
    /// Whether the user chose that name.
    pub(super) is_named: bool,
}

pub(super) struct Move<'a> {
    pub(super) from: usize,
    /// The target state, or `None` if the move ends the run.
    pub(super) to: Option<usize>,
    /// An index into the network's events. It is `None` for an end and for `on _`.
    pub(super) event: Option<usize>,
    pub(super) probability: f64,
    /// The average number of times that a run takes this move.
    pub(super) flow: f64,
    /// Whether the move exists only to allow steps that the data never showed.
    pub(super) is_unseen: bool,
    /// The steps of the data that take this move, if there is data.
    pub(super) usage: Option<Usage>,
    pub(super) wait: Option<&'a Distribution>,
    /// The index of the move's edge in the automaton's declaration.
    pub(super) edge: Option<usize>,
}

impl<'a> Network<'a> {
    pub(super) fn new(
        kind: Kind,
        states: Vec<State>,
        moves: Vec<Move<'a>>,
        events: Vec<String>,
        tick: f64,
    ) -> Self {
        let mut leaving = vec![Vec::new(); states.len()];
        let mut entering = leaving.clone();
        for (id, it) in moves.iter().enumerate() {
            leaving[it.from].push(id);
            if let Some(to) = it.to {
                entering[to].push(id);
            }
        }
        for ids in &mut leaving {
            ids.sort_by(|&a, &b| moves[b].probability.total_cmp(&moves[a].probability));
        }
        Self {
            kind,
            states,
            moves,
            events,
            leaving,
            entering,
            tick,
            ground: None,
            tree: OnceLock::new(),
        }
    }

    pub(super) fn is_map(&self) -> bool {
        self.kind == Kind::Map
    }

    /// Whether every move is drawn, however rare it is.
    pub(super) fn is_drawn_whole(&self) -> bool {
        self.kind != Kind::Learned && self.steps().count() <= WHOLE
    }

    /// The moves that read an event, except the unseen ones.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Move<'a>> {
        self.moves.iter().filter(|it| it.is_step())
    }

    /// The average number of visits to `state` in a run.
    pub(super) fn visits(&self, state: usize) -> f64 {
        self.leaving[state].iter().map(|&id| self.moves[id].flow).sum()
    }

    /// The number of visits to `state` in the data, if there is data.
    pub(super) fn count(&self, state: usize) -> Option<usize> {
        self.leaving[state].iter().map(|&id| self.moves[id].steps()).sum()
    }
}

impl Move<'_> {
    pub(super) fn is_step(&self) -> bool {
        self.to.is_some() && !self.is_unseen
    }

    pub(super) fn steps(&self) -> Option<usize> {
        self.usage.as_ref().map(|usage| usage.steps)
    }
}
