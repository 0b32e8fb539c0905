//! The tables of options for `load`, `learn` and `mine`. The checker, completion and the command
//! line all read these tables.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use spoor_dsl::{Builtins, Number, OptionTables, Parameter, Takes, Type};
use spoor_learner::gnn;
use spoor_model::spelling::{name, quoted};
use spoor_model::{Budget, limits};

use crate::Fault;

const fn row(name: &'static str, takes: Takes, doc: &'static str) -> Parameter {
    Parameter { name, takes, doc }
}

const TIMEOUT: Parameter = row(
    "timeout",
    Takes::Duration,
    "Work for this much wall time, in place of the reproducible default budget",
);
const THREADS: Parameter =
    row("threads", Takes::Count, "The number of threads; by default one a core");

const LEARN_FORMULA: &[Parameter] = &[
    row(
        "method",
        Takes::Word(&["search", "gnn"]),
        "Search among formulae (the default), or train a graph neural network",
    ),
    row(
        "noise",
        Takes::ShareOrAuto,
        "The share of wrong labels; 0 asks for a formula that separates the traces",
    ),
    row("operators", Takes::Texts, "The operators to use, such as \"X,F,G,U,&,|\""),
    row("minimal", Takes::Flag, "Prove that no smaller formula separates the traces"),
    row("top", Takes::Count, "How many formulae to give, the best included"),
    row(
        "holdout",
        Takes::Share,
        "Keep this share of the traces out of learning, and give the accuracy on them",
    ),
    row(
        "attributes",
        Takes::Texts,
        "The attributes that the formula may read, `none` or `all`; by default all but dates and the traces' names",
    ),
    row(
        "timing",
        Takes::Word(&["all", "none"]),
        "Whether the formula may have deadlines and windows; by default it may if all times are known",
    ),
    row("from", Takes::Value(Type::Formula), "A formula to start from"),
    row("seed", Takes::Count, "The seed of the learner's random choices"),
    row("memory", Takes::Count, "The cap on the search's memory, in megabytes; by default 2000"),
    TIMEOUT,
    THREADS,
];

const LEARN_AUTOMATON: &[Parameter] = &[
    row(
        "method",
        Takes::Word(&["auto", "aslearner", "markov"]),
        "Spoor's own method (the default), the AsLearner algorithm, or a state for each last event",
    ),
    row("max_states", Takes::Count, "The most states, without the ground state"),
    row("delta", Takes::Share, "The chance allowed of splitting a state wrongly"),
    row(
        "epsilon",
        Takes::Amount,
        "The KL divergence that AsLearner aims for, which sets its smoothing",
    ),
    row("min_rate", Takes::Amount, "The lowest rate of an edge, per second"),
    row("max_rate", Takes::Amount, "The highest rate of an edge, per second"),
    row(
        "holdout",
        Takes::Share,
        "Keep this share of the traces out of learning, and give their mean log-likelihood",
    ),
    row("seed", Takes::Count, "The seed that picks the traces to hold out"),
    TIMEOUT,
    THREADS,
];

const MINE: &[Parameter] = &[
    row(
        "support",
        Takes::Share,
        "The least share of all traces in which a rule fires and holds; by default 10%",
    ),
    row(
        "confidence",
        Takes::Share,
        "The least share that satisfy a rule, of the traces in which it fires; by default 95%",
    ),
    row("top", Takes::Count, "The most rules to give; by default 20, and 0 gives all"),
    row(
        "templates",
        Takes::Templates,
        "The formulae with parameters to look for; by default Declare's",
    ),
    row(
        "deadlines",
        Takes::Flag,
        "Put each rule's deadline into its formula, so that a slower log fails it",
    ),
    row("prune", Takes::Flag, "Drop the rules that stronger ones cover; on by default"),
    TIMEOUT,
    THREADS,
];

pub fn builtins() -> &'static Builtins {
    static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
        let load = spoor_formats::OPTIONS.iter().map(|info| {
            let takes = match info.words {
                ["true", "false"] => Takes::Flag,
                [] if info.named => Takes::NamedTexts,
                [] if info.list => Takes::Texts,
                [] => Takes::Text,
                words => Takes::Word(words),
            };
            row(info.name, takes, info.doc)
        });
        let network = gnn::OPTIONS.iter().map(|&(name, doc)| {
            row(
                name,
                if name == "recipe" { Takes::Word(&["default", "paper"]) } else { Takes::Amount },
                doc,
            )
        });
        Builtins::new(OptionTables {
            load: load.collect(),
            learn_formula: LEARN_FORMULA.iter().copied().chain(network).collect(),
            learn_automaton: LEARN_AUTOMATON.to_vec(),
            mine: MINE.to_vec(),
        })
    });
    &BUILTINS
}

/// Option values as the user wrote them, each validated with [`Takes::check`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options(BTreeMap<&'static str, Vec<String>>);

impl Options {
    pub fn set(&mut self, name: &'static str, values: Vec<String>) {
        self.0.insert(name, values);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        self.0.iter().map(|(&name, values)| (name, values.as_slice()))
    }

    /// Writes the options as the arguments of a call in a spec, each preceded by a comma.
    pub fn as_arguments(&self) -> String {
        let argument = |(option, values): (&str, &[String])| {
            let is_named =
                spoor_formats::OPTIONS.iter().any(|info| info.name == option && info.named);
            let item = |value: &String| match value.split_once('=').filter(|_| is_named) {
                Some((label, value)) => format!("{}: {}", name(label.trim()), quoted(value)),
                None => quoted(value),
            };
            match values {
                [only] if !is_named => format!(", {option}: {}", item(only)),
                _ => format!(
                    ", {option}: [{}]",
                    values.iter().map(item).collect::<Vec<_>>().join(", ")
                ),
            }
        };
        self.iter().map(argument).collect()
    }

    pub(crate) fn for_reading(&self) -> Result<spoor_formats::Options, Fault> {
        let mut options = spoor_formats::Options::default();
        for (name, values) in self.iter() {
            options.set(name, values)?;
        }
        Ok(options)
    }

    pub fn list(&self, name: &str) -> Option<&[String]> {
        self.0.get(name).map(Vec::as_slice)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.list(name)?.first().map(String::as_str)
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        self.text(name).map(|text| text == "true")
    }

    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.parsed(name).map(|number| number.value)
    }

    pub(crate) fn count(&self, name: &str) -> Option<usize> {
        // Try an integer first, because a large seed would lose precision as a float.
        self.text(name)?.parse().ok().or_else(|| self.number(name).map(|value| value as usize))
    }

    pub(crate) fn duration(&self, name: &str) -> Option<Duration> {
        self.parsed(name)?
            .nanos()
            .ok()
            .map(|nanos| Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX)))
    }

    /// Runs `work` with the `timeout` and `threads` options applied.
    pub(crate) fn within<T: Send>(
        &self,
        mut budget: Budget,
        work: impl FnOnce(&Budget) -> T + Send,
    ) -> Result<T, Fault> {
        if let Some(allowed) = self.duration("timeout") {
            budget = budget.with_timeout(allowed);
        }
        match self.count("threads") {
            None => Ok(work(&budget)),
            Some(threads @ 1..=limits::THREADS) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                Ok(pool
                    .map_err(|error| {
                        Fault::new(format!("cannot start {threads} threads: {error}"))
                    })?
                    .install(|| work(&budget)))
            }
            Some(_) => Err(Fault::new(format!(
                "the `threads` option is from 1 to the limit of {}",
                limits::THREADS
            ))),
        }
    }

    fn parsed(&self, name: &str) -> Option<Number> {
        self.text(name)?.parse().ok()
    }
}
