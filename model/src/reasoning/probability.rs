//! The probability that a run of a timed automaton satisfies a formula, from its start or after
//! some steps.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Reasoner;
use super::diagrams::{Bdd, FALSE, TRUE};
use super::machine::Machine;
use super::progression::Progression;
use super::undecided::{Cause, Decided, Undecided};
use crate::automaton::{Automaton, Chain, Error};
use crate::{Formula, Trace, limits};

/// The product of an automaton and a formula's automaton, which is a Markov chain.
struct Product<'a> {
    automaton: &'a Automaton,
    progression: Progression,
    /// The valuation id of each symbol of the automaton.
    valuations: Vec<usize>,
    /// The first pair is special: it is the start, before any step has been read.
    pairs: Vec<(usize, Bdd)>,
    ids: HashMap<(usize, Bdd), usize>,
    accepts_empty: bool,
}

/// The probability that a run leaves the chain from one pair, with each verdict.
#[derive(Clone, Copy, Default)]
struct Exits {
    satisfied: f64,
    violated: f64,
}

impl Reasoner {
    /// The exact probability that a run of `automaton` satisfies `f`, which must have no time
    /// bounds, comparisons or terms.
    pub fn probability(&self, automaton: &Automaton, f: &Formula) -> Result<f64, Undecided> {
        let (chain, exits) = Product::new(self, automaton, f)?.explore()?;
        let mut total = Exits::default();
        for (visits, exits) in chain.visits(0).map_err(unsolved)?.into_iter().zip(exits) {
            total.add(true, visits * exits.satisfied);
            total.add(false, visits * exits.violated);
        }
        Ok(total.share())
    }

    /// For each trace, the exact probability that it satisfies `f` once finished, if it continues
    /// from the given state of `automaton`. The traces must belong to one set.
    pub(crate) fn probabilities_after<'t>(
        &self,
        automaton: &Automaton,
        f: &Formula,
        traces: impl Iterator<Item = (Trace<'t>, usize)>,
    ) -> Decided<Vec<f64>> {
        let mut product = Product::new(self, automaton, f)?;
        // The pairs that runs reach are numbered first, so their order does not depend on the
        // traces.
        let mut explored = product.explore()?;
        let (mut valuations, mut ends) = (HashMap::new(), Vec::new());
        for (trace, here) in traces {
            let (progression, mut state) = (&mut product.progression, product.pairs[0].1);
            for (step, symbol) in trace.symbols().iter().enumerate() {
                if !valuations.contains_key(symbol) {
                    let valuation = progression.read(trace.held_at(step, f).into_iter());
                    valuations.insert(symbol, progression.number(valuation)?);
                }
                state = progression.advance(state, valuations[symbol])?;
            }
            ends.push(match state {
                _ if trace.is_empty() => Ok(0),
                FALSE | TRUE => Err(f64::from(state == TRUE)),
                _ => Ok(product.id(here, state)),
            });
        }
        // Only a step that the automaton cannot take leads to a new pair.
        if explored.1.len() < product.pairs.len() {
            explored = product.explore()?;
        }
        let (chain, exits) = explored;
        let total = |verdict: fn(&Exits) -> f64| {
            chain.totals(&Vec::from_iter(exits.iter().map(verdict))).map_err(unsolved)
        };
        let (satisfied, violated) = (total(|it| it.satisfied)?, total(|it| it.violated)?);
        let share = |id: usize| Exits { satisfied: satisfied[id], violated: violated[id] }.share();
        Ok(ends.into_iter().map(|end| end.map_or_else(|settled| settled, share)).collect())
    }
}

impl<'a> Product<'a> {
    fn new(reasoner: &Reasoner, automaton: &'a Automaton, f: &Formula) -> Decided<Self> {
        if f.attributes().next().is_some() {
            return Err(Cause::Attributes.into());
        }
        let mut machine = Machine::new(reasoner);
        let holds = machine.translate(f)?.holds;
        if let Some(cause) = machine.obstacle() {
            return Err(cause.into());
        }
        let start = machine.at_start(holds).and_then(|first| machine.next(first))?;
        // With every atom and every bit false, this is the verdict of the empty trace.
        let accepts_empty = machine.accepts(holds);
        let mut progression = Progression::new(machine);
        let mut valuations = Vec::new();
        for symbol in automaton.symbols() {
            let valuation = progression.read(symbol.propositions().iter().map(String::as_str));
            valuations.push(progression.number(valuation)?);
        }
        let pairs = vec![(automaton.start(), start)];
        Ok(Self { automaton, progression, valuations, pairs, ids: HashMap::new(), accepts_empty })
    }

    /// The id of a pair that is reached after at least one step.
    fn id(&mut self, here: usize, state: Bdd) -> usize {
        *self.ids.entry((here, state)).or_insert_with(|| {
            self.pairs.push((here, state));
            self.pairs.len() - 1
        })
    }

    /// The chain over the pairs so far and all pairs reachable from them, with the exits of each.
    fn explore(&mut self) -> Decided<(Chain, Vec<Exits>)> {
        let (mut chain, mut all_exits, mut grouped) =
            (Chain::default(), Vec::new(), HashMap::new());
        while let Some(&(here, state)) = self.pairs.get(all_exits.len()) {
            let (steps, end) = grouped
                .entry(here)
                .or_insert_with(|| ways_out(self.automaton, here, &self.valuations));
            let machine = &mut self.progression.machine;
            machine.diagrams.spend(1 + steps.len() / 2)?;
            let (mut exits, mut moves) = (Exits::default(), Vec::new());
            exits.add(
                if all_exits.is_empty() { self.accepts_empty } else { machine.accepts(state) },
                *end,
            );
            for (&(valuation, to), &chance) in steps.iter() {
                match self.progression.advance(state, valuation)? {
                    settled @ (FALSE | TRUE) => exits.add(settled == TRUE, chance),
                    next => moves.push((self.id(to, next), chance)),
                }
            }
            if self.pairs.len() > limits::STATE_PAIRS {
                return Err(unsolved(Error::TooManyPairs));
            }
            chain.push(moves, exits.satisfied + exits.violated);
            all_exits.push(exits);
        }
        Ok((chain, all_exits))
    }
}

impl Exits {
    fn add(&mut self, is_satisfied: bool, chance: f64) {
        *(if is_satisfied { &mut self.satisfied } else { &mut self.violated }) += chance;
    }

    /// The probability of satisfaction. Over whole runs the two fields sum to 1, up to rounding.
    /// Dividing by the sum makes a certain outcome exactly 1.
    fn share(self) -> f64 {
        self.satisfied / (self.satisfied + self.violated)
    }
}

fn unsolved(error: Error) -> Undecided {
    Cause::Chain(error.into()).into()
}

/// The probability of each pair of a valuation and a target out of `state`, and the probability of
/// ending there.
fn ways_out(
    automaton: &Automaton,
    state: usize,
    valuations: &[usize],
) -> (BTreeMap<(usize, usize), f64>, f64) {
    let (mut steps, mut end) = (BTreeMap::new(), 0.0);
    for transition in automaton.transitions_from(state) {
        match transition.symbol.zip(transition.to) {
            Some((symbol, to)) => {
                *steps.entry((valuations[symbol], to)).or_default() += transition.probability
            }
            None => end = transition.probability,
        }
    }
    (steps, end)
}
