//! States, and the moves between them with how often a run takes each.

use spoor_model::automaton::Distribution;
use spoor_model::usage::Usage;

/// The state where every run starts.
pub(super) const START: usize = 0;

/// An automaton or a process map with at most this many moves between states is drawn whole.
const WHOLE: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An automaton that has no ground state.
    Declared,
    /// An automaton that keeps a little probability for what its data never showed.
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
    /// By state, the moves out of it, the likeliest first.
    pub(super) leaving: Vec<Vec<usize>>,
    /// By state, the moves into it.
    pub(super) entering: Vec<Vec<usize>>,
    /// The seconds to which waits are rounded, or 0.
    pub(super) tick: f64,
    pub(super) ground: Option<usize>,
}

#[derive(Default)]
pub(super) struct State {
    /// Its name in the automaton. It is empty in a process map.
    pub(super) declared: String,
    /// Whether a person chose that name.
    pub(super) is_named: bool,
}

pub(super) struct Move<'a> {
    pub(super) from: usize,
    /// `None` for an end.
    pub(super) to: Option<usize>,
    /// An index into the events. An end and `on _` have none.
    pub(super) event: Option<usize>,
    pub(super) probability: f64,
    /// How often a run takes it on average.
    pub(super) flow: f64,
    /// Whether it is only there for what the data never showed.
    pub(super) is_reserve: bool,
    /// The steps of the data that take it, where there is data.
    pub(super) usage: Option<Usage>,
    pub(super) wait: Option<&'a Distribution>,
    /// The index of its declared edge, in an automaton.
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
        Self { kind, states, moves, events, leaving, entering, tick, ground: None }
    }

    pub(super) fn is_map(&self) -> bool {
        self.kind == Kind::Map
    }

    /// Whether every move is drawn, however rare it is.
    pub(super) fn is_drawn_whole(&self) -> bool {
        self.kind != Kind::Learned && self.steps().count() <= WHOLE
    }

    /// The moves that read an event, without the reserves.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Move<'a>> {
        self.moves.iter().filter(|it| it.is_step())
    }

    /// How often a run is in `state` on average.
    pub(super) fn visits(&self, state: usize) -> f64 {
        self.leaving[state].iter().map(|&id| self.moves[id].flow).sum()
    }

    /// How often the data was in `state`, where there is data.
    pub(super) fn count(&self, state: usize) -> Option<usize> {
        self.leaving[state].iter().map(|&id| self.moves[id].steps()).sum()
    }
}

impl Move<'_> {
    pub(super) fn is_step(&self) -> bool {
        self.to.is_some() && !self.is_reserve
    }

    pub(super) fn steps(&self) -> Option<usize> {
        self.usage.as_ref().map(|usage| usage.steps)
    }
}
