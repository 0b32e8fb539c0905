//! Calls the learners with options as users write them.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_learner::formula::{self, Candidate, Learned, Method};
use spoor_learner::{automaton, gnn, mining};
use spoor_model::spelling;
use spoor_model::{Budget, Formula, TraceSet, limits};

use crate::template::has_open_bound;
use crate::{Fault, Finding, Learning, Model, Options, Rule, Rules, Sample, Template, Traces};

impl Learning {
    /// Other good formulae than the best. If none were asked for, it learns again for `count` of them.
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

impl Finding {
    /// The template's call, with quotes around the names that are taken.
    pub fn call(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let spell = |name: &String| {
            if is_taken(name) { spelling::quoted(name) } else { spelling::name(name).into() }
        };
        format!(
            "{}({})",
            self.template,
            self.mined.arguments.iter().map(spell).collect::<Vec<_>>().join(", ")
        )
    }
}

pub fn learn_formula(
    sample: Sample,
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
    options.attributes = given.list("attributes").unwrap_or_default().to_vec();
    sample.require(&options.attributes, from.as_ref())?;
    options.from = from;
    options.seed = given.count("seed").map_or(options.seed, |seed| seed as u64);
    options.memory = given
        .count("memory")
        .map_or(options.memory, |megabytes| megabytes.saturating_mul(1_000_000));
    let learned = within(given, budget, |budget| {
        formula::learn(&sample.positives, &sample.negatives, &options, budget)
    })??;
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
    let traces = &traces.set;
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
    let learned = within(given, budget, |budget| automaton::learn(traces, &options, budget))?
        .map_err(Fault::new)?;
    Ok(Model { holdout: learned.holdout, ..Model::new(learned.automaton, Some(learned.stop)) })
}

pub fn mine(
    traces: &TraceSet,
    templates: &[Arc<Template>],
    given: &Options,
    budget: Budget,
) -> Result<Rules, Fault> {
    let mut options = mining::Options::default();
    options.support = given.number("support").unwrap_or(options.support);
    options.confidence = given.number("confidence").unwrap_or(options.confidence);
    options.top = given
        .count("top")
        .map(|top| if top == 0 { limits::RULES } else { top.min(limits::RULES) })
        .or(options.top);
    options.prune = given.flag("prune").unwrap_or(options.prune);
    let shape = |template: &Arc<Template>| {
        let Rule { formula, trigger, .. } = template.rule.clone();
        mining::Template::new(
            &template.name,
            (0..template.parameters.len()).map(Template::placeholder).collect(),
            formula,
            trigger,
        )
    };
    if let Some(it) = templates.iter().find(|it| it.rule.formula.nodes().iter().any(has_open_bound))
    {
        let message =
            format!("a parameter of `{}` is a bound, and the miner fills in only events", it.name);
        return Err(Fault::new(message).hint("call it from a template that gives the bound"));
    }
    let shapes: Vec<_> = templates.iter().map(shape).collect();
    let read =
        templates.iter().flat_map(|it| [&it.rule.formula].into_iter().chain(&it.rule.trigger));
    let traces = &traces.with_attributes_of(read);
    let mined = within(given, budget, |budget| mining::mine(traces, &shapes, &options, budget))??;
    let rule = |mined: mining::Rule| {
        let template = &templates[mined.template];
        let rule = Rule {
            reading: template.reading_of(&mined.arguments).map(Into::into),
            ..Rule::new(mined.formula.clone(), mined.trigger.clone())
        };
        let finding = Finding { template: template.name.clone(), mined, english: rule.english() };
        Rule { label: Some(finding.call(|_| false)), finding: Some(Arc::new(finding)), ..rule }
    };
    Ok(Rules {
        mined: Some((mined.found, mined.stop)),
        rules: mined.rules.into_iter().map(rule).collect(),
    })
}

/// Does `work` under the `timeout` and `threads` options.
fn within<T: Send>(
    given: &Options,
    mut budget: Budget,
    work: impl FnOnce(&Budget) -> T + Send,
) -> Result<T, Fault> {
    if let Some(allowed) = given.duration("timeout") {
        budget = budget.with_timeout(allowed);
    }
    match given.count("threads") {
        None => Ok(work(&budget)),
        Some(threads @ 1..=limits::THREADS) => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            Ok(pool
                .map_err(|error| Fault::new(format!("cannot start {threads} threads: {error}")))?
                .install(|| work(&budget)))
        }
        Some(_) => Err(Fault::new(format!(
            "the `threads` option is from 1 to the limit of {}",
            limits::THREADS
        ))),
    }
}
