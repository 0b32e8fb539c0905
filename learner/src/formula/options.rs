//! What the caller can choose.

use spoor_model::{Formula, TraceSet};

use super::{Error, Operators};

pub(super) const DEFAULT_MEMORY: usize = 2_000_000_000;

/// The options of [`learn`](super::learn). Start from the default and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub method: Method,
    /// The share of wrong labels, from 0 up to a half. `None` leaves it to the learner, and 0 asks
    /// for a formula that separates the traces.
    pub noise: Option<f64>,
    /// `None` is `X N F G U R W & |` and `last`, with `->` where it reads better.
    pub operators: Option<Operators>,
    /// Spend the budget on a proof that no smaller formula separates the traces.
    pub minimal: bool,
    /// The number of formulae wanted, the best one included.
    pub top: usize,
    pub seed: u64,
    /// The bytes that the learner may use, not counting the traces and its copies of them. At the
    /// cap, the search keeps only the most informative propositions and comparisons.
    pub memory: usize,
    /// The share of each class that is kept from the learner, to test its answer on.
    pub holdout: Option<f64>,
    /// The attributes that formulae may read. `all` means every attribute. `None` means all but
    /// dates and the traces' names or, with `operators` or the network, no attributes.
    pub attributes: Option<Vec<String>>,
    /// Whether formulae may read the times of steps. `None` allows it if all times are known,
    /// except with `operators` or the network.
    pub timing: Option<bool>,
    /// A formula to start from.
    pub from: Option<Formula>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Method {
    /// Enumeration, rewriting, pattern growing and Boolean cover, under one score.
    #[default]
    Search,
    /// Train a graph neural network and read a formula out of its weights.
    Gnn(crate::gnn::Options),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            noise: None,
            operators: None,
            minimal: false,
            top: 1,
            seed: 0,
            memory: DEFAULT_MEMORY,
            holdout: None,
            attributes: None,
            timing: None,
            from: None,
        }
    }
}

impl Options {
    /// Checks that the options agree with each other and suit the traces, and returns them with
    /// implied values filled in.
    pub(super) fn settled(&self, classes: [&TraceSet; 2]) -> Result<Self, Error> {
        let is_gnn = matches!(self.method, Method::Gnn(_));
        let is_wanted = self.timing.unwrap_or(self.operators.is_none() && !is_gnn);
        let timing = is_wanted
            && classes.iter().any(|set| set.is_timed())
            && classes.iter().all(|set| set.has_all_times());
        let checks = [
            (
                self.noise.is_some_and(|rate| !(0.0..0.5).contains(&rate)),
                "`noise` must be at least 0 and under 0.5",
            ),
            (
                self.holdout.is_some_and(|share| !(share > 0.0 && share < 1.0)),
                "`holdout` must be over 0 and under 1",
            ),
            (self.top == 0, "`top` must be at least 1"),
            (
                self.minimal && self.noise.is_some_and(|rate| rate > 0.0),
                "`minimal` asks for a formula with no errors, so `noise` must be 0",
            ),
            (
                is_gnn && self.minimal,
                "the network proves nothing, so `minimal` needs the method `search`",
            ),
            (
                is_gnn && self.operators.is_some(),
                "the network has its own operators, so `operators` needs the method `search`",
            ),
            (
                is_gnn
                    && (self.attributes.iter().flatten().count() > 0 || self.timing == Some(true)),
                "the network reads only propositions, so `attributes` and `timing` need the method `search`",
            ),
            (self.timing == Some(true) && !timing, "`timing` needs the time of every step"),
        ];
        match checks.into_iter().find(|&(fails, _)| fails) {
            Some((_, message)) => Err(Error::BadOption(message)),
            None => Ok(Self {
                noise: if self.minimal { Some(0.0) } else { self.noise },
                attributes: self.attributes.clone().or(self.operators.as_ref().map(|_| Vec::new())),
                timing: Some(timing),
                ..self.clone()
            }),
        }
    }
}
