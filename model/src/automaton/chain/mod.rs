//! Expected visits in a sparse absorbing Markov chain.
//!
//! Strongly connected components are solved one at a time, in topological order. The solver never
//! subtracts: the probability of leaving a state is the sum of its outgoing probabilities, not 1
//! minus its self-loop. A loop with a probability near 1 therefore loses no precision.

mod components;
mod eliminate;
mod iterate;

use super::Error;

/// Components up to this size are solved by elimination, without trying iteration first.
const SMALL: usize = 64;

/// States are numbered in the order that they are pushed.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// For each state, the index after its last move. Self-loops are not stored.
    ends: Vec<usize>,
    targets: Vec<u32>,
    probabilities: Vec<f64>,
    exits: Vec<f64>,
}

impl Chain {
    /// Adds a state, with its moves as (target, probability) and its probability of being absorbed.
    /// Together they sum to 1. Targets may repeat, and may be states that are pushed later.
    pub fn push(&mut self, moves: impl IntoIterator<Item = (usize, f64)>, exit: f64) {
        let state = self.len();
        for (to, probability) in moves.into_iter().filter(|&(to, p)| to != state && p > 0.0) {
            self.targets.push(to as u32);
            self.probabilities.push(probability);
        }
        self.ends.push(self.targets.len());
        self.exits.push(exit);
    }

    /// For each state, the expected number of visits in a run from `start`.
    ///
    /// # Errors
    /// [`Error::Unsolved`] if a run can go on for ever, or a component is both too large to
    /// eliminate and too slow to iterate.
    pub fn visits(&self, start: usize) -> Result<Vec<f64>, Error> {
        let mut entries = vec![0.0; self.len()];
        entries[start] = 1.0;
        self.spread(entries)
    }

    /// For each state, the expected sum of `costs` over a run from there.
    pub(crate) fn totals(&self, costs: &[f64]) -> Result<Vec<f64>, Error> {
        // Start one run in each state. The product of visits and totals then equals the visits of
        // the reversed chain, so the same solver finds the totals.
        let visits = self.spread(vec![1.0; self.len()])?;
        let mut sources = vec![Vec::new(); self.len()];
        for from in 0..self.len() {
            for (to, probability) in self.moves(from) {
                sources[to].push((from, probability * visits[from] / visits[to]));
            }
        }
        let mut reversed = Self::default();
        for (moves, visits) in sources.into_iter().zip(&visits) {
            reversed.push(moves, 1.0 / visits);
        }
        let weighted = reversed.spread(visits.iter().zip(costs).map(|(v, c)| v * c).collect())?;
        Ok(weighted.iter().zip(&visits).map(|(weighted, visits)| weighted / visits).collect())
    }

    /// The expected visits when `entries[i]` runs begin in state `i`.
    fn spread(&self, mut entries: Vec<f64>) -> Result<Vec<f64>, Error> {
        let mut visits = vec![0.0; self.len()];
        let mut local = vec![None; self.len()];
        for members in components::in_order(self).iter() {
            if members.iter().all(|&state| entries[state] == 0.0) {
                continue;
            }
            if let [state] = *members {
                visits[state] = entries[state] / self.leaving(state);
            } else {
                let inflow = members.iter().map(|&state| entries[state]).collect();
                let solved = self.restrict(members, &mut local).solve_component(inflow)?;
                members.iter().zip(solved).for_each(|(&state, value)| visits[state] = value);
            }
            for &state in members {
                self.moves(state).for_each(|(to, chance)| entries[to] += visits[state] * chance);
            }
        }
        if visits.iter().all(|value| value.is_finite()) { Ok(visits) } else { Err(Error::Unsolved) }
    }

    fn solve_component(&self, mut entries: Vec<f64>) -> Result<Vec<f64>, Error> {
        // A component that mixes well converges in a few sweeps, however large it is.
        if self.len() > SMALL
            && let Some(visits) = iterate::solve(self, &entries, 200)
        {
            return Ok(visits);
        }
        let reduction = eliminate::reduce(self, &mut entries);
        let rest = reduction.rest();
        let inflow: Vec<f64> = reduction.kept().iter().map(|&state| entries[state]).collect();
        let sweeps = 5_000_000_000 / (rest.targets.len() + 1_000);
        let visits = iterate::solve(rest, &inflow, sweeps).ok_or(Error::Unsolved)?;
        Ok(reduction.expand(&visits, entries))
    }

    /// The chain over `members`, in which a move to any other state is an exit. `local` is
    /// scratch space, all `None` before and after.
    fn restrict(&self, members: &[usize], local: &mut [Option<u32>]) -> Self {
        (0..).zip(members).for_each(|(index, &state)| local[state] = Some(index));
        let mut part = Self::default();
        for &state in members {
            let outward = self.moves(state).filter(|&(to, _)| local[to].is_none());
            let exit = self.exits[state] + outward.map(|(_, chance)| chance).sum::<f64>();
            let inward = self.moves(state).filter_map(|(to, p)| Some((local[to]? as usize, p)));
            part.push(inward, exit);
        }
        members.iter().for_each(|&state| local[state] = None);
        part
    }

    fn len(&self) -> usize {
        self.ends.len()
    }

    fn row(&self, state: usize) -> std::ops::Range<usize> {
        state.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[state]
    }

    fn moves(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let targets = self.targets[self.row(state)].iter().map(|&to| to as usize);
        targets.zip(self.probabilities[self.row(state)].iter().copied())
    }

    /// The probability that the next step leaves `state`.
    fn leaving(&self, state: usize) -> f64 {
        self.exits[state] + self.probabilities[self.row(state)].iter().sum::<f64>()
    }
}
