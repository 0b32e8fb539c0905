//! The Kullback-Leibler divergence between two automata.

use std::fmt;

use hashbrown::HashMap;

use super::{Automaton, Chain, Error, Symbol, Transition};
use crate::{limits, spelling};

/// KL(A‖B) in nats per trace: the information lost by describing A's traces with B.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Divergence {
    /// The part due to the symbols. If there is an `unmatched` step, one part is infinite and the
    /// other 0.
    pub structure: f64,
    /// The part due to the durations, where both automata have one.
    pub timing: f64,
    /// An estimate of the error in `timing`. It is 0 unless some waits had to be compared
    /// numerically.
    pub error: f64,
    /// The nearest step to the start that A can take and B cannot.
    pub unmatched: Option<Unmatched>,
}

/// A step that makes a divergence infinite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmatched {
    /// The state of A that takes the step.
    pub state: String,
    /// The state that B is in at that point.
    pub other_state: String,
    /// `None` for the end.
    pub symbol: Option<Symbol>,
    /// Whether B has the edge, but cannot produce some of the waits that A has on it.
    pub is_wait: bool,
}

impl Divergence {
    pub fn total(&self) -> f64 {
        self.structure + self.timing
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = self.symbol.as_ref().map_or("end".into(), |symbol| format!("read `{symbol}`"));
        let [here, there] = [&self.state, &self.other_state].map(|state| spelling::name(state));
        write!(out, "the first automaton can {step} in state `{here}`")?;
        out.write_str(if self.is_wait { " after a wait, " } else { ", " })?;
        write!(out, "where the second, in state `{there}`, ")?;
        out.write_str(if self.is_wait { "has only other, fixed waits" } else { "cannot" })
    }
}

impl Automaton {
    /// KL(self‖other), summed over the pairs of states that the same symbols lead to. Waits are
    /// compared after rounding to the coarser of the two clocks.
    pub fn kl(&self, other: &Self) -> Result<Divergence, Error> {
        let product = Product::new(self, other);
        let mut pairs = vec![(self.start(), other.start())];
        let mut ids: HashMap<_, _> = HashMap::from([(pairs[0], 0)]);
        let mut chain = Chain::default();
        let mut costs = Vec::new();
        let mut moves = Vec::new();
        let clock = self.clock().into_iter().chain(other.clock()).reduce(f64::max);
        let mut compared = HashMap::new();
        while let Some(&(here, there)) = pairs.get(costs.len()) {
            let (mut structure, mut timing, mut error, mut exit) = (0.0, 0.0, 0.0, 0.0);
            for (ours, count) in product.steps(here, there) {
                let Some(theirs) = product.answer(there, ours.symbol) else {
                    return Ok(product.infinite(ours, there, false));
                };
                let weight = ours.probability * count as f64;
                structure += weight * (libm::log(ours.probability) - libm::log(theirs.probability));
                if let Some((wait, other_wait)) = ours.wait.zip(theirs.wait) {
                    let known = compared.entry((ours.edge, theirs.edge));
                    let (nats, off) = *known.or_insert_with(|| wait.kl(other_wait, clock));
                    if other_wait.parts().iter().all(|(_, it)| it.fixed().is_some())
                        && nats.is_infinite()
                    {
                        return Ok(product.infinite(ours, there, true));
                    }
                    (timing, error) = (timing + weight * nats, error + weight * off);
                }
                if let Some(pair) = ours.to.zip(theirs.to) {
                    let id = ids.entry(pair).or_insert_with(|| {
                        pairs.push(pair);
                        pairs.len() - 1
                    });
                    moves.push((*id, weight));
                } else {
                    exit = weight;
                }
            }
            if pairs.len() > limits::STATE_PAIRS {
                return Err(Error::TooManyPairs);
            }
            chain.push(moves.drain(..), exit);
            // Only rounding can make the divergence negative.
            costs.push((structure.max(0.0), timing, error));
        }

        let mut sum = Divergence { structure: 0.0, timing: 0.0, error: 0.0, unmatched: None };
        for (visits, (structure, timing, error)) in chain.visits(0)?.into_iter().zip(costs) {
            sum.structure += visits * structure;
            sum.timing += visits * timing;
            sum.error += visits * error;
        }
        Ok(sum)
    }
}

/// Two automata that read the same trace.
struct Product<'a> {
    first: &'a Automaton,
    second: &'a Automaton,
    /// Maps the first automaton's symbol ids to the second's. `in_first` is the reverse.
    in_second: Vec<Option<usize>>,
    in_first: Vec<Option<usize>>,
    /// The first automaton's symbols, starting with those that the second does not know.
    unknown_first: Vec<usize>,
}

impl<'a> Product<'a> {
    fn new(first: &'a Automaton, second: &'a Automaton) -> Self {
        let translate = |from: &Automaton, to: &Automaton| -> Vec<_> {
            from.symbols().iter().map(|symbol| to.0.symbol_ids.get(symbol).copied()).collect()
        };
        let (in_second, in_first) = (translate(first, second), translate(second, first));
        let mut unknown_first: Vec<usize> = (0..in_second.len()).collect();
        unknown_first.sort_by_key(|&symbol| in_second[symbol].is_some());
        Self { first, second, in_second, in_first, unknown_first }
    }

    /// The first automaton's transitions, each with the number of symbols that it represents. The
    /// symbols that neither state lists all behave the same, so one transition represents them all.
    fn steps(&self, here: usize, there: usize) -> impl Iterator<Item = (Transition<'a>, usize)> {
        let (ours, theirs) = (&self.first.0.states[here], &self.second.0.states[there]);
        let mut steps: Vec<_> = ours.listed.iter().map(|&(symbol, _)| (Some(symbol), 1)).collect();
        if ours.other.is_some() {
            let we_omit = |&symbol: &usize| ours.listed(symbol).is_none();
            let they_omit =
                |&id: &usize| self.in_second[id].and_then(|it| theirs.listed(it)).is_none();
            let only_theirs = theirs.listed.iter().filter_map(|&(id, _)| self.in_first[id]);
            steps.extend(only_theirs.filter(we_omit).map(|symbol| (Some(symbol), 1)));
            let count = self.first.symbols().len() - steps.len();
            let unlisted = self.unknown_first.iter().copied().filter(we_omit).find(they_omit);
            steps.extend(unlisted.map(|symbol| (Some(symbol), count)));
        }
        steps.push((None, 1));
        let take = move |(symbol, count)| Some((self.first.transition(here, symbol)?, count));
        steps.into_iter().filter_map(take)
    }

    /// The second automaton's transition on a symbol of the first.
    fn answer(&self, there: usize, symbol: Option<usize>) -> Option<Transition<'a>> {
        match symbol {
            Some(symbol) => self.second.transition(there, Some(self.in_second[symbol]?)),
            None => self.second.transition(there, None),
        }
    }

    fn infinite(&self, step: Transition<'_>, there: usize, is_wait: bool) -> Divergence {
        let unmatched = Unmatched {
            state: self.first.states()[step.from].clone(),
            other_state: self.second.states()[there].clone(),
            symbol: step.symbol.map(|symbol| self.first.symbols()[symbol].clone()),
            is_wait,
        };
        let (structure, timing) = if is_wait { (0.0, f64::INFINITY) } else { (f64::INFINITY, 0.0) };
        Divergence { structure, timing, error: 0.0, unmatched: Some(unmatched) }
    }
}
