//! State elimination: removes states from a chain, cheapest first, and joins the moves that led
//! through them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Chain;

/// The most moves that may be read while merging rows.
const WORK: usize = 2_000_000_000;

/// The most moves that elimination may add to the chain's own (fill-in).
const FILL: usize = 10_000_000;

/// Moves in order of state, with no state twice.
type Row = Vec<(u32, f64)>;

/// A smaller chain with the same visits, and the data to recover the visits of the eliminated
/// states.
pub(super) struct Reduction {
    rest: Chain,
    kept: Vec<usize>,
    removals: Vec<Removal>,
}

struct Removal {
    state: usize,
    leaving: f64,
    /// The moves into the state at the time of its elimination.
    sources: Row,
}

struct Graph {
    rows: Vec<Row>,
    /// For each state, its predecessors, including some that have since been eliminated.
    sources: Vec<Vec<u32>>,
    in_degrees: Vec<usize>,
    exits: Vec<f64>,
    removed: Vec<bool>,
    work: usize,
    fill: usize,
}

/// Reduces `chain` as far as the limits allow, and passes the `entries` of each eliminated state on
/// to its successors.
pub(super) fn reduce(chain: &Chain, entries: &mut [f64]) -> Reduction {
    let mut graph = Graph::new(chain);
    let mut queue: BinaryHeap<_> =
        (0..chain.len()).map(|state| Reverse((graph.cost(state), state))).collect();
    let mut removals = Vec::new();
    while let Some(Reverse((cost, state))) = queue.pop() {
        if graph.cost(state) > cost {
            queue.push(Reverse((graph.cost(state), state)));
        } else if graph.work < WORK && graph.fill + cost < FILL {
            removals.push(graph.remove(state, entries));
        }
    }

    let kept: Vec<usize> = (0..chain.len()).filter(|&state| !graph.removed[state]).collect();
    let mut rest = Chain::default();
    for &state in &kept {
        let renumber = |&(to, p): &(u32, f64)| (kept.partition_point(|&it| it < to as usize), p);
        rest.push(graph.rows[state].iter().map(renumber), graph.exits[state]);
    }
    Reduction { rest, kept, removals }
}

impl Reduction {
    pub(super) fn rest(&self) -> &Chain {
        &self.rest
    }

    /// The states of the smaller chain, by their numbers in the original chain.
    pub(super) fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The visits of all states, by back-substitution from the smaller chain's visits and the
    /// updated `entries`.
    pub(super) fn expand(&self, kept_visits: &[f64], entries: Vec<f64>) -> Vec<f64> {
        let mut visits = entries;
        self.kept.iter().zip(kept_visits).for_each(|(&state, &value)| visits[state] = value);
        for Removal { state, leaving, sources } in self.removals.iter().rev() {
            let inflow: f64 = sources.iter().map(|&(from, p)| visits[from as usize] * p).sum();
            visits[*state] = (visits[*state] + inflow) / leaving;
        }
        visits
    }
}

impl Graph {
    fn new(chain: &Chain) -> Self {
        let mut sources = vec![Vec::new(); chain.len()];
        let mut rows = Vec::with_capacity(chain.len());
        for state in 0..chain.len() {
            let mut moves: Row = chain.moves(state).map(|(to, p)| (to as u32, p)).collect();
            moves.sort_by_key(|&(to, _)| to);
            let joined = moves.chunk_by(|a, b| a.0 == b.0);
            let row: Row = joined.map(|it| (it[0].0, it.iter().map(|(_, p)| p).sum())).collect();
            row.iter().for_each(|&(to, _)| sources[to as usize].push(state as u32));
            rows.push(row);
        }
        let in_degrees = sources.iter().map(Vec::len).collect();
        let (exits, removed) = (chain.exits.clone(), vec![false; chain.len()]);
        Self { rows, sources, in_degrees, exits, removed, work: 0, fill: 0 }
    }

    /// The most moves that eliminating `state` can add.
    fn cost(&self, state: usize) -> usize {
        self.in_degrees[state] * self.rows[state].len()
    }

    fn remove(&mut self, state: usize, entries: &mut [f64]) -> Removal {
        self.removed[state] = true;
        let row = std::mem::take(&mut self.rows[state]);
        let leaving = self.exits[state] + row.iter().map(|(_, p)| p).sum::<f64>();
        for &(to, probability) in &row {
            entries[to as usize] += entries[state] * probability / leaving;
            self.in_degrees[to as usize] -= 1;
        }
        let mut sources = Row::new();
        for from in std::mem::take(&mut self.sources[state]) {
            let moves = &mut self.rows[from as usize];
            if let Ok(index) = moves.binary_search_by_key(&(state as u32), |&(to, _)| to) {
                let (_, probability) = moves.remove(index);
                sources.push((from, probability));
                self.exits[from as usize] += self.exits[state] * probability / leaving;
                self.add(from, &row, probability / leaving);
            }
        }
        Removal { state, leaving, sources }
    }

    /// Adds `moves`, scaled by `share`, to the row of `from`. A self-loop is left out.
    fn add(&mut self, from: u32, moves: &Row, share: f64) {
        let old = std::mem::take(&mut self.rows[from as usize]);
        self.work += old.len() + moves.len();
        let mut merged = Row::with_capacity(old.len() + moves.len());
        let mut old = old.into_iter().peekable();
        for &(to, probability) in moves.iter().filter(|&&(to, _)| to != from) {
            merged.extend(std::iter::from_fn(|| old.next_if(|&(other, _)| other < to)));
            let before = old.next_if(|&(other, _)| other == to).map(|(_, before)| before);
            if before.is_none() {
                self.sources[to as usize].push(from);
                self.in_degrees[to as usize] += 1;
                self.fill += 1;
            }
            merged.push((to, before.unwrap_or(0.0) + share * probability));
        }
        merged.extend(old);
        self.rows[from as usize] = merged;
    }
}
