//! Learns a timed automaton from traces.
//!
//! All methods grow a graph of *safe* states from the start state. Each missing edge has a
//! *candidate* state, which holds the suffixes of the traces that leave the graph there. The
//! largest candidate is either merged into a safe state or promoted to a new one. The methods
//! differ in how they decide that, and in how they then estimate probabilities and waiting times.
//!
//! ```
//! use spoor_learner::automaton::{Options, learn};
//! use spoor_model::{Budget, TraceSet};
//!
//! let traces = TraceSet::from_events([["open", "close"]; 100]);
//! let learned = learn(&traces, &Options::default(), &Budget::default())?;
//! assert_eq!(learned.automaton.state_count(), 3);
//! # Ok::<(), spoor_learner::automaton::Error>(())
//! ```

mod aslearner;
mod auto;
mod counts;
mod estimate;
mod evidence;
mod flat_traces;
mod graph;
mod markov;
mod step_stats;
mod suffixes;
mod waits;
mod write;

use spoor_model::automaton::Automaton;
use spoor_model::rng::Rng;
use spoor_model::{Budget, Stop, TraceSet, limits};

use flat_traces::FlatTraces;
use graph::Graph;

/// How to learn. Every field has a default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    pub method: Method,
    /// The maximum number of states, not counting the ground state. If unset, it is 100 for
    /// [`Method::AsLearner`], and the data decides for [`Method::Auto`].
    pub max_states: Option<usize>,
    /// The allowed probability of wrongly splitting two states that are the same.
    pub delta: f64,
    /// The target KL divergence, which sets how much [`Method::AsLearner`] smooths.
    pub epsilon: f64,
    /// The lowest rate of an edge, per second.
    pub min_rate: Option<f64>,
    /// The highest rate of an edge, per second. Unset, it is one per tick of the data's clock for
    /// [`Method::AsLearner`].
    pub max_rate: Option<f64>,
    /// The share of the traces to keep out of learning, and to score the automaton on.
    pub holdout: Option<f64>,
    /// The random seed for choosing the held-out traces.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Compares states by Bayes factors on symbols and durations, and fits its smoothing to the
    /// data.
    #[default]
    Auto,
    /// The algorithm of Balle, Castro and Gavaldà (2010).
    AsLearner,
    /// A state for each last symbol, with the estimates of [`Self::Auto`]: the baseline to beat.
    Markov,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The automaton, which gives every trace over the known symbols a finite score.
    pub automaton: Automaton,
    /// Why learning stopped. Unless this is [`Stop::Finished`], the last edges were placed without
    /// a statistical test.
    pub stop: Stop,
    /// The mean log-likelihood of the traces that [`Options::holdout`] kept back.
    pub holdout: Option<f64>,
}

/// Why nothing was learned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there are no traces to learn from")]
    NoTraces,
    #[error("one trace is too few to hold any out")]
    NothingToHoldOut,
    /// `option` is the name of a field of [`Options`].
    #[error("`{option}` must be {expected}")]
    OutOfRange { option: &'static str, expected: String },
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            max_states: None,
            delta: 0.05,
            epsilon: 0.1,
            min_rate: None,
            max_rate: None,
            holdout: None,
            seed: 0,
        }
    }
}

/// The maximum number of states, leaving room for the ground state.
const MOST_STATES: usize = limits::AUTOMATON_STATES - 1;

/// Learns an automaton that describes `traces`. Their labels are ignored.
pub fn learn(traces: &TraceSet, options: &Options, budget: &Budget) -> Result<Learned, Error> {
    options.check()?;
    if traces.is_empty() {
        return Err(Error::NoTraces);
    }
    let Some(share) = options.holdout else { return Ok(learn_from_all(traces, options, budget)) };
    let (seen, held) = split(traces, share, options.seed).ok_or(Error::NothingToHoldOut)?;
    let learned = learn_from_all(&seen, options, budget);
    let scores = learned.automaton.log_likelihoods(&held).into_iter();
    let sum: f64 = scores.map(|score| score.unwrap_or(f64::NEG_INFINITY)).sum();
    Ok(Learned { holdout: Some(sum / held.len() as f64), ..learned })
}

fn learn_from_all(traces: &TraceSet, options: &Options, budget: &Budget) -> Learned {
    let sample = FlatTraces::new(traces);
    let mut graph = Graph::new(&sample);
    graph.start_is_apart = options.method != Method::AsLearner && sample.has_untimed_start();
    let stop = match options.method {
        Method::Auto => auto::grow(&sample, &mut graph, options, budget),
        Method::AsLearner => aslearner::grow(&sample, &mut graph, options, budget),
        Method::Markov => markov::grow(&sample, &mut graph, options, budget),
    };
    graph.close(budget);
    let states = match options.method {
        Method::Auto | Method::Markov => estimate::fit(&sample, &graph, budget),
        Method::AsLearner => aslearner::fit(&sample, &graph, options),
    };
    let mut automaton = write::automaton(&sample, &states, options);
    if options.method != Method::AsLearner {
        automaton = counts::added_to(&automaton, traces);
    }
    Learned { automaton, stop, holdout: None }
}

/// Splits `traces` into a training set and a random `share` to hold out. Returns `None` if either
/// would be empty.
fn split(traces: &TraceSet, share: f64, seed: u64) -> Option<(TraceSet, TraceSet)> {
    let mut order: Vec<usize> = (0..traces.len()).collect();
    Rng::new(seed).shuffle(&mut order);
    let count = ((share * order.len() as f64).round() as usize).max(1).min(order.len() - 1);
    let (held, seen) = order.split_at_mut(count);
    seen.sort_unstable();
    (count > 0).then(|| (traces.select(seen.iter().copied()), traces.select(held.iter().copied())))
}

impl Options {
    fn check(&self) -> Result<(), Error> {
        let require = |holds: bool, option, expected: &str| {
            holds.then_some(()).ok_or(Error::OutOfRange { option, expected: expected.into() })
        };
        let is_share = |value: f64| value > 0.0 && value < 1.0;
        let is_rate = |rate: f64| (1e-100..=1e100).contains(&rate);
        let fits = self.max_states.is_none_or(|count| (1..=MOST_STATES).contains(&count));
        require(fits, "max_states", &format!("from 1 to the limit of {MOST_STATES}"))?;
        require(is_share(self.delta), "delta", "above 0 and below 1")?;
        require(is_share(self.epsilon), "epsilon", "above 0 and below 1")?;
        require(self.holdout.is_none_or(is_share), "holdout", "above 0 and below 1")?;
        require(self.min_rate.is_none_or(is_rate), "min_rate", "a rate from 1e-100 to 1e100")?;
        require(self.max_rate.is_none_or(is_rate), "max_rate", "a rate from 1e-100 to 1e100")?;
        let in_order = self.min_rate.zip(self.max_rate).is_none_or(|(min, max)| min <= max);
        require(in_order, "min_rate", "at most `max_rate`")
    }
}
