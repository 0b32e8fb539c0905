//! Timed automata: deterministic, with a probability and a distribution of waits on each edge.
//!
//! ```
//! use spoor_model::automaton::{Automaton, Declaration, Distribution, Edge, Symbol};
//!
//! let coin = Automaton::new(Declaration::new("toss", vec![
//!     Edge::on("toss", "toss", Symbol::event("heads"), 0.5)
//!         .with_wait(Some(Distribution::exponential(2.0))),
//!     Edge::ends("toss", 0.5),
//! ]))
//! .expect("the declaration has no faults");
//!
//! let traces = coin.sample(100, 1)?;
//! assert!(coin.log_likelihoods(&traces).iter().all(Result::is_ok));
//! assert_eq!(coin.kl(&coin)?.total(), 0.0);
//! # Ok::<(), spoor_model::automaton::Error>(())
//! ```

mod build;
mod chain;
mod clock;
mod declaration;
mod distribution;
mod export;
mod kl;
mod outliers;
mod reader;
mod sample;
mod score;
mod unseen;

use std::sync::Arc;

use hashbrown::HashMap;

pub use build::{Fault, FaultLine};
#[doc(hidden)]
pub use chain::Chain;
#[doc(hidden)]
pub use clock::resolution;
pub use declaration::{CountRule, CountTerm, Declaration, Edge, On, Symbol};
pub use distribution::{Distribution, Family, Moments};
pub use kl::{Divergence, Unmatched};
pub use outliers::{Cause, Miscount, Outlier, Ranker, Surprise};
pub use reader::Impossible;
#[doc(hidden)]
pub use reader::Reader;
#[doc(hidden)]
pub use sample::{Draw, Sampler};

use crate::limits;
use crate::spelling::SECOND;

/// The name of the state that a learned automaton enters on a symbol that its data never showed.
pub const GROUND: &str = "ground";

/// A validated automaton. It is immutable and cheap to clone.
///
/// States and symbols are indexed from 0, in order of first mention; the start is state 0.
#[derive(Clone, Debug)]
pub struct Automaton(Arc<Graph>);

#[derive(Debug)]
struct Graph {
    declaration: Declaration,
    names: Vec<String>,
    symbols: Vec<Symbol>,
    symbol_ids: HashMap<Symbol, usize>,
    states: Vec<State>,
    warnings: Vec<Fault>,
}

#[derive(Clone, Debug, Default)]
struct State {
    /// In order of symbol.
    listed: Vec<(usize, Branch)>,
    /// The `on _` edge, with the total probability of all its symbols.
    other: Option<Branch>,
    end: Option<Branch>,
}

#[derive(Clone, Copy, Debug)]
struct Branch {
    to: Option<usize>,
    probability: f64,
    edge: usize,
}

/// The transition out of one state on one symbol, or on the end of the trace.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition<'a> {
    pub from: usize,
    /// An index into [`Automaton::symbols`], or `None` for the end.
    pub symbol: Option<usize>,
    /// `None` for the end.
    pub to: Option<usize>,
    pub probability: f64,
    pub wait: Option<&'a Distribution>,
    /// The index of the declared edge that this transition comes from.
    pub edge: usize,
}

/// Why a question about an automaton has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "the sample would have about {steps:.0} steps, past the limit of {}",
        limits::SAMPLE_STEPS
    )]
    SampleTooLarge { steps: f64 },
    #[error("the pairs of states to work through are past the limit of {}", limits::STATE_PAIRS)]
    TooManyPairs,
    #[error("the expected visits cannot be computed: runs stay too long among too many states")]
    Unsolved,
}

impl Automaton {
    /// Validates a declaration.
    ///
    /// # Errors
    /// Every fault in the declaration, in order of place.
    pub fn new(declaration: Declaration) -> Result<Self, Vec<Fault>> {
        build::build(declaration).map(|graph| Self(Arc::new(graph)))
    }

    /// Harmless oddities, such as a state that no run reaches.
    pub fn warnings(&self) -> &[Fault] {
        &self.0.warnings
    }

    /// The start, symbols and edges as they were declared.
    pub fn declaration(&self) -> &Declaration {
        &self.0.declaration
    }

    /// The names of all states, including the ground state.
    pub fn states(&self) -> &[String] {
        &self.0.names
    }

    pub fn start(&self) -> usize {
        0
    }

    /// The state named [`GROUND`], provided that other states enter it only through `on _`.
    pub fn ground(&self) -> Option<usize> {
        let ground = self.states().iter().position(|name| name == GROUND)?;
        let enters = |(id, state): (usize, &State)| {
            id != ground && state.listed.iter().any(|(_, branch)| branch.to == Some(ground))
        };
        (ground != self.start() && !self.0.states.iter().enumerate().any(enters)).then_some(ground)
    }

    /// The number of states, without the ground state.
    pub fn state_count(&self) -> usize {
        self.states().len() - usize::from(self.ground().is_some())
    }

    /// The symbols of the `symbols` line and of the edges.
    pub fn symbols(&self) -> &[Symbol] {
        &self.0.symbols
    }

    /// Whether any edge has a wait.
    pub fn is_timed(&self) -> bool {
        self.declaration().edges.iter().any(|edge| edge.wait.is_some())
    }

    /// The tick to which waits are rounded, in seconds, if the automaton declares a clock.
    pub fn clock(&self) -> Option<f64> {
        self.declaration().clock.map(|tick| tick as f64 / SECOND as f64)
    }

    /// Every transition with a positive probability, state by state, with `on _` expanded.
    pub fn transitions(&self) -> impl Iterator<Item = Transition<'_>> {
        (0..self.states().len()).flat_map(|state| self.transitions_from(state))
    }

    /// The transitions out of one state, in order of symbol and then the end.
    pub fn transitions_from(&self, from: usize) -> impl Iterator<Item = Transition<'_>> {
        let state = &self.0.states[from];
        let all = 0..if state.other.is_some() { self.symbols().len() } else { 0 };
        let listed = state.listed.iter().map(|&(id, _)| id).filter(|_| state.other.is_none());
        let symbols = all.chain(listed).map(Some).chain([None]);
        symbols.filter_map(move |symbol| self.transition(from, symbol))
    }

    /// The transition out of `from` on a symbol, or on the end for `None`, if its probability is
    /// positive.
    pub fn transition(&self, from: usize, symbol: Option<usize>) -> Option<Transition<'_>> {
        let state = &self.0.states[from];
        let Branch { to, probability, edge } = match symbol {
            Some(symbol) => state.listed(symbol).or_else(|| self.other_share(state))?,
            None => state.end?,
        };
        let wait = self.wait(edge);
        (probability > 0.0).then_some(Transition { from, symbol, to, probability, wait, edge })
    }

    /// For each state, the expected number of visits in one run.
    pub fn expected_visits(&self) -> Result<Vec<f64>, Error> {
        self.chain().visits(self.start())
    }

    /// For each state, the expected seconds until the run ends. An edge without a wait takes no
    /// time.
    pub fn expected_time_to_end(&self) -> Result<Vec<f64>, Error> {
        let mean = |edge| self.wait(edge).map_or(0.0, Distribution::mean);
        let stay = |state: &State| state.branches().map(|it| it.probability * mean(it.edge)).sum();
        self.chain().totals(&self.0.states.iter().map(stay).collect::<Vec<f64>>())
    }

    fn wait(&self, edge: usize) -> Option<&Distribution> {
        self.declaration().edges[edge].wait.as_ref()
    }

    fn chain(&self) -> Chain {
        let mut chain = Chain::default();
        for state in &self.0.states {
            let moves = state.branches().filter_map(|it| Some((it.to?, it.probability)));
            chain.push(moves, state.end.map_or(0.0, |end| end.probability));
        }
        chain
    }

    /// The `on _` edge, with the probability of just one of its symbols.
    fn other_share(&self, state: &State) -> Option<Branch> {
        let share = |other: Branch| other.probability / self.unlisted_count(state) as f64;
        state.other.map(|other| Branch { probability: share(other), ..other })
    }

    fn unlisted_count(&self, state: &State) -> usize {
        self.symbols().len() - state.listed.len()
    }
}

impl State {
    fn listed(&self, symbol: usize) -> Option<Branch> {
        let index = self.listed.binary_search_by_key(&symbol, |&(id, _)| id).ok()?;
        Some(self.listed[index].1)
    }

    /// The declared edges with a positive probability.
    fn branches(&self) -> impl Iterator<Item = Branch> {
        let listed = self.listed.iter().map(|&(_, branch)| branch);
        listed.chain(self.other).chain(self.end).filter(|branch| branch.probability > 0.0)
    }
}
