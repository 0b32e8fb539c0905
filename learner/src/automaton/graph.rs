//! The growing graph: safe states, and the candidates on the edges that they still lack.
//!
//! Each trace is read as far as the graph goes, and is parked in the candidate there. Reading
//! resumes when the candidate gets its target, so growing the whole graph reads each step once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use spoor_model::{Budget, Stop, SymbolId};

use super::flat_traces::{FlatTraces, Suffix};
use super::step_stats::StepStats;

/// The work units needed to estimate and write one edge, once the graph has stopped growing.
const EDGE_WORK: u64 = 5000;
/// A graph with up to this many edges is finished so quickly that the time is not checked.
const FEW_EDGES: usize = 20_000;

pub(super) struct Graph<'a> {
    sample: &'a FlatTraces,
    pub(super) states: Vec<State>,
    /// Whether edges should avoid the start state, so that its edges describe only first steps.
    pub(super) start_is_apart: bool,
    edges: Vec<Edge>,
    edge_ids: HashMap<(u32, SymbolId), u32>,
    /// Candidates by size, oldest first among ties. An entry is stale once its candidate has grown.
    queue: BinaryHeap<(usize, Reverse<usize>)>,
}

#[derive(Default)]
pub(super) struct State {
    /// One suffix for each visit of a trace to this state.
    pub(super) suffixes: Vec<Suffix>,
    edges: Vec<usize>,
}

/// A transition out of a safe state, on a symbol or on the end of the trace.
pub(super) struct Edge {
    /// The edge's index in [`Graph::all_edges`].
    pub(super) id: usize,
    pub(super) outcome: SymbolId,
    /// The target state. It is `None` for the end of a trace, and while the edge is a candidate.
    pub(super) to: Option<usize>,
    pub(super) tally: StepStats,
    waiting: Vec<Suffix>,
    /// The length of `waiting` when the edge was last queued.
    queued: usize,
}

/// A missing edge, with what follows it in the traces.
pub(super) struct CandidateState {
    edge: usize,
    pub(super) symbol: SymbolId,
    pub(super) suffixes: Vec<Suffix>,
}

impl<'a> Graph<'a> {
    /// Makes a graph with only the start state, and reads all traces into it.
    pub(super) fn new(sample: &'a FlatTraces) -> Self {
        let (states, edges, edge_ids, queue) = Default::default();
        let mut graph = Self { sample, states, start_is_apart: false, edges, edge_ids, queue };
        let start = graph.add_state();
        graph.read(&sample.starts, start);
        graph
    }

    pub(super) fn add_state(&mut self) -> usize {
        self.states.push(State::default());
        self.states.len() - 1
    }

    pub(super) fn largest_candidate(&mut self) -> Option<CandidateState> {
        loop {
            let (size, Reverse(id)) = self.queue.pop()?;
            let edge = &mut self.edges[id];
            if edge.waiting.len() == size {
                let suffixes = std::mem::take(&mut edge.waiting);
                return Some(CandidateState { edge: id, symbol: edge.outcome, suffixes });
            }
        }
    }

    /// Sets the target of a candidate's edge, and continues reading its traces from there.
    pub(super) fn connect(&mut self, candidate: CandidateState, to: usize) {
        self.edges[candidate.edge].to = Some(to);
        self.read(&candidate.suffixes, to);
    }

    /// A state's edges, in the order that traces first took them.
    pub(super) fn edges(&self, state: usize) -> impl ExactSizeIterator<Item = &Edge> + Clone {
        self.states[state].edges.iter().map(|&id| &self.edges[id])
    }

    pub(super) fn all_edges(&self) -> &[Edge] {
        &self.edges
    }

    /// For each edge, the waits of its steps.
    pub(super) fn waits(&self) -> Vec<Vec<f64>> {
        let mut waits: Vec<_> =
            self.edges.iter().map(|it| Vec::with_capacity(it.tally.timed as usize)).collect();
        for (state, State { suffixes, .. }) in (0..).zip(&self.states) {
            for (&suffix, wait) in
                suffixes.iter().filter_map(|it| Some((it, self.sample.wait(*it)?)))
            {
                waits[self.edge_ids[&(state, self.sample.outcome(suffix))] as usize].push(wait);
            }
        }
        waits
    }

    /// The lowest-numbered state that an edge may lead to.
    pub(super) fn first_target(&self) -> usize {
        usize::from(self.start_is_apart && self.states.len() > 1)
    }

    /// For each symbol, the most common target of its edges, and the share of them that lead there.
    pub(super) fn usual_targets(&self) -> Vec<(usize, f64)> {
        let mut moves: Vec<_> =
            self.edges.iter().filter_map(|it| Some((it.outcome, it.to?))).collect();
        moves.sort_unstable();
        let mut targets = vec![(self.first_target(), 0.0); self.sample.totals.len()];
        for all in moves.chunk_by(|a, b| a.0 == b.0) {
            for alike in all.chunk_by(|a, b| a == b) {
                let ((symbol, to), share) = (alike[0], alike.len() as f64 / all.len() as f64);
                if share > targets[symbol as usize].1 {
                    targets[symbol as usize] = (to, share);
                }
            }
        }
        targets
    }

    /// Returns the reason to stop growing after `work` units, if any. A timeout stops growth early
    /// enough to leave time for estimating the edges.
    pub(super) fn stop(&self, budget: &Budget, work: u64) -> Option<Stop> {
        budget.stop(work).or_else(|| self.is_short_of_time(budget).then_some(Stop::Timeout))
    }

    fn is_short_of_time(&self, budget: &Budget) -> bool {
        self.edges.len() > FEW_EDGES && !budget.has_time_for(EDGE_WORK * self.edges.len() as u64)
    }

    /// Connects each remaining candidate to the usual target of its symbol, or else to the first
    /// target. If there is no time for more edges, the rest of its traces is not read.
    pub(super) fn close(&mut self, budget: &Budget) {
        let targets = self.usual_targets();
        while let Some(mut candidate) = self.largest_candidate() {
            if self.is_short_of_time(budget) {
                candidate.suffixes.clear();
            }
            let (to, _) = targets[candidate.symbol as usize];
            self.connect(candidate, to);
        }
    }

    fn read(&mut self, suffixes: &[Suffix], from: usize) {
        let mut grown = Vec::new();
        for &suffix in suffixes {
            let (mut state, mut suffix) = (from, suffix);
            loop {
                self.states[state].suffixes.push(suffix);
                let id = self.edge(state, self.sample.outcome(suffix));
                let edge = &mut self.edges[id];
                self.sample.count(suffix, &mut edge.tally);
                suffix += 1;
                if let Some(to) = edge.to {
                    state = to;
                    continue;
                }
                if edge.outcome != self.sample.end() {
                    grown.extend((edge.waiting.len() == edge.queued).then_some(id));
                    edge.waiting.push(suffix);
                }
                break;
            }
        }
        for id in grown {
            self.edges[id].queued = self.edges[id].waiting.len();
            self.queue.push((self.edges[id].queued, Reverse(id)));
        }
    }

    fn edge(&mut self, state: usize, outcome: SymbolId) -> usize {
        let id = self.edge_ids.entry((state as u32, outcome)).or_insert_with(|| {
            let (tally, waiting) = Default::default();
            self.states[state].edges.push(self.edges.len());
            self.edges.push(Edge {
                id: self.edges.len(),
                outcome,
                to: None,
                tally,
                waiting,
                queued: 0,
            });
            self.edges.len() as u32 - 1
        });
        *id as usize
    }
}
