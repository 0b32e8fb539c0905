//! Converts the user's options, and calls the learners.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_learner::formula::{self, Candidate, Learned, Method};
use spoor_learner::{automaton, gnn};
use spoor_model::{Budget, Formula};

use crate::{Fault, LabelledTraces, Learning, Model, Options, Rule, Traces};

impl Learning {
    /// The runners-up to the best formula. If the first run did not produce any, this runs the
    /// learner again to find `count` of them.
    pub fn alternatives(&self, count: usize, budget: Budget) -> Result<Vec<Candidate>, Fault> {
        if !self.learned.alternatives.is_empty() {
            return Ok(self.learned.alternatives.clone());
        }
        let mut options = Options::default();
        self.options
            .iter()
            .filter(|(name, _)| *name != "timeout")
            .for_each(|(name, values)| options.set(name, values.to_vec()));
        options.set("top", vec![(count + 1).to_string()]);
        let Learned { best, alternatives, .. } =
            learn_formula(self.sample.clone(), None, &options, budget)?.learned;
        Ok([best]
            .into_iter()
            .chain(alternatives)
            .filter(|other| other.formula != self.learned.best.formula)
            .take(count)
            .collect())
    }
}

impl From<Learning> for Rule {
    fn from(learning: Learning) -> Self {
        let rule = Self::new(learning.learned.best.formula.clone(), None);
        Self { learning: Some(Arc::new(learning)), ..rule }
    }
}

pub fn learn_formula(
    sample: LabelledTraces,
    from: Option<Formula>,
    given: &Options,
    budget: Budget,
) -> Result<Learning, Fault> {
    let mut options = formula::Options::default();
    options.method = method(given)?;
    let of_file =
        sample.sources[0].operators.as_deref().filter(|_| matches!(options.method, Method::Search));
    let operators = given.list("operators").map(|list| list.join(",")).or(of_file.map(Into::into));
    options.operators = operators.map(|list| list.parse()).transpose()?;
    options.noise = given.number("noise");
    options.minimal = given.flag("minimal").unwrap_or(false);
    options.top = given.count("top").unwrap_or(options.top);
    options.holdout = given.number("holdout");
    options.attributes = given.list("attributes").map(|names| match names {
        [only] if only == "none" => Vec::new(),
        _ => names.to_vec(),
    });
    options.timing = given.text("timing").map(|word| word == "all");
    let [positives, negatives] = sample.readable(&options, from.as_ref())?;
    options.from = from;
    options.seed = given.count("seed").map_or(options.seed, |seed| seed as u64);
    options.memory = given
        .count("memory")
        .map_or(options.memory, |megabytes| megabytes.saturating_mul(1_000_000));
    let learned = given
        .within(budget, |budget| formula::learn(&positives, &negatives, &options, budget))??;
    Ok(Learning { learned, sample, options: given.clone() })
}

fn method(given: &Options) -> Result<Method, Fault> {
    let mut named = gnn::OPTIONS.iter().filter_map(|&(name, _)| Some((name, given.text(name)?)));
    if given.text("method") != Some("gnn") {
        return named.next().map_or(Ok(Method::Search), |(name, _)| {
            Err(Fault::new(format!("the `{name}` option is for the network"))
                .hint("set the `method` option to `gnn`"))
        });
    }
    let mut options = gnn::Options::default();
    for (name, text) in named {
        let value = given.number(name).map_or_else(|| text.into(), |number| number.to_string());
        options.set(name, &value).map_err(Fault::new)?;
    }
    Ok(Method::Gnn(options))
}

pub fn learn_automaton(traces: &Traces, given: &Options, budget: Budget) -> Result<Model, Fault> {
    traces.require_answers(|topic| *topic == Topic::Times)?;
    let mut options = automaton::Options::default();
    options.method = match given.text("method") {
        Some("aslearner") => automaton::Method::AsLearner,
        Some("markov") => automaton::Method::Markov,
        _ => automaton::Method::Auto,
    };
    options.max_states = given.count("max_states");
    options.delta = given.number("delta").unwrap_or(options.delta);
    options.epsilon = given.number("epsilon").unwrap_or(options.epsilon);
    options.min_rate = given.number("min_rate");
    options.max_rate = given.number("max_rate");
    options.holdout = given.number("holdout");
    options.seed = given.count("seed").map_or(options.seed, |seed| seed as u64);
    let learned = given
        .within(budget, |budget| automaton::learn(&traces.set, &options, budget))?
        .map_err(Fault::new)?;
    let training = Some(traces.clone());
    Ok(Model {
        holdout: learned.holdout,
        training,
        options: given.clone(),
        ..Model::new(learned.automaton, Some(learned.stop))
    })
}
