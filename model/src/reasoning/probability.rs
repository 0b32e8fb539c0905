//! The chance that a run of a timed automaton satisfies a formula.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Reasoner;
use super::diagrams::{FALSE, TRUE};
use super::machine::Machine;
use super::progression::Progression;
use super::undecided::{Cause, Undecided};
use crate::automaton::{Automaton, Chain, Error};
use crate::{Formula, limits};

impl Reasoner {
    /// The exact probability that a run of `automaton` satisfies `f`, which has no time bounds,
    /// comparisons or terms.
    pub fn probability(&self, automaton: &Automaton, f: &Formula) -> Result<f64, Undecided> {
        let mut machine = Machine::new(self);
        let holds = machine.translate(f)?.holds;
        let has_attributes = f.attributes().next().is_some();
        match machine.obstacle() {
            _ if has_attributes => return Err(Cause::Attributes.into()),
            Some(Cause::Time) => return Err(Cause::Durations.into()),
            Some(cause) => return Err(cause.into()),
            None => {}
        }
        let start = machine.at_start(holds).and_then(|first| machine.next(first))?;
        // With every atom and every bit false, this is the verdict of the empty trace.
        let accepts_empty = machine.accepts(holds);
        let mut progression = Progression::new(machine);
        let mut readings = Vec::new();
        for symbol in automaton.symbols() {
            let reading = progression.read(symbol.propositions().iter().map(String::as_str));
            readings.push(progression.number(reading)?);
        }

        // The pairs of states are a Markov chain. The first is apart: no step has been read there.
        let (mut pairs, mut ids) = (vec![(automaton.start(), start)], HashMap::new());
        let (mut chain, mut successes) = (Chain::default(), Vec::new());
        let mut grouped = HashMap::new();
        while let Some(&(here, state)) = pairs.get(successes.len()) {
            let (steps, end) =
                grouped.entry(here).or_insert_with(|| ways_out(automaton, here, &readings));
            progression.machine.diagrams.spend(1 + steps.len() / 2)?;
            let accepts = if successes.is_empty() {
                accepts_empty
            } else {
                progression.machine.accepts(state)
            };
            let (mut exit, mut success, mut moves) =
                (*end, if accepts { *end } else { 0.0 }, Vec::new());
            for (&(reading, to), &chance) in steps.iter() {
                match progression.advance(state, reading)? {
                    FALSE => exit += chance,
                    TRUE => (exit, success) = (exit + chance, success + chance),
                    next => {
                        let id = ids.entry((to, next)).or_insert_with(|| {
                            pairs.push((to, next));
                            pairs.len() - 1
                        });
                        moves.push((*id, chance));
                    }
                }
            }
            if pairs.len() > limits::STATE_PAIRS {
                return Err(Cause::Chain(Error::TooManyPairs.into()).into());
            }
            chain.push(moves, exit);
            successes.push((success, exit));
        }
        let visits = chain.visits(0).map_err(|error| Cause::Chain(error.into()))?;
        let (success, all) = (visits.iter().zip(successes))
            .fold((0.0, 0.0), |sum, (visits, (success, exit))| {
                (sum.0 + visits * success, sum.1 + visits * exit)
            });
        // `all` is 1 but for rounding; dividing by it makes a sure thing exactly 1.
        Ok(success / all)
    }
}

/// The chance of each pair of a reading and a target out of `state`, and the chance of ending there.
fn ways_out(
    automaton: &Automaton,
    state: usize,
    readings: &[usize],
) -> (BTreeMap<(usize, usize), f64>, f64) {
    let (mut steps, mut end) = (BTreeMap::new(), 0.0);
    for transition in automaton.transitions_from(state) {
        match transition.symbol.zip(transition.to) {
            Some((symbol, to)) => {
                *steps.entry((readings[symbol], to)).or_default() += transition.probability
            }
            None => end = transition.probability,
        }
    }
    (steps, end)
}
