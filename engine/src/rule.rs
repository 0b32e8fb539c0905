//! Formulae as values: alone, in a list, or with parameters.

use std::sync::Arc;

use spoor_model::{Formula, Stop, explain};

use crate::{Finding, Key, Learning};

/// A formula, with where it fires and where it came from.
#[derive(Clone, Debug)]
pub struct Rule {
    pub formula: Formula,
    pub trigger: Option<Formula>,
    /// The `when` formulae of the rules that it joins with `&` or denies.
    pub(crate) inner_triggers: Vec<Formula>,
    /// How it was written in a list: a name or a template's call.
    pub label: Option<String>,
    /// For a template's call on events, what its documentation says of them.
    pub(crate) reading: Option<Arc<str>>,
    pub learning: Option<Arc<Learning>>,
    pub finding: Option<Arc<Finding>>,
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub rules: Arc<[Rule]>,
    /// For mined rules, how many met the thresholds, and why the miner stopped.
    pub mined: Option<(usize, Stop)>,
}

/// A formula with parameters.
#[derive(Debug)]
pub struct Template {
    pub name: String,
    pub parameters: Vec<String>,
    /// The comment above it, which names parameters in backticks.
    pub documentation: Option<String>,
    /// Its formula as it is written.
    pub(crate) source: String,
    /// With a [`Self::placeholder`] for each parameter.
    pub(crate) rule: Rule,
}

impl Rule {
    /// Without a `trigger`, the formula's own shape gives one.
    pub fn new(formula: Formula, trigger: Option<Formula>) -> Self {
        let trigger = trigger.or_else(|| explain::trigger(&formula));
        Self {
            formula,
            trigger,
            inner_triggers: Vec::new(),
            label: None,
            reading: None,
            learning: None,
            finding: None,
        }
    }

    /// Stands for its meaning.
    pub(crate) fn key(&self) -> Key {
        Key::of((&self.formula, &self.trigger))
    }

    /// Stands for all of it, in the key of a result that holds it. That keeps the addresses taken.
    pub(crate) fn identity(&self) -> Key {
        let Self { formula, trigger, inner_triggers, label, reading, learning, finding } = self;
        let origin = (learning.as_ref().map(Arc::as_ptr), finding.as_ref().map(Arc::as_ptr));
        Key::of((formula, trigger, inner_triggers, label, reading, origin))
    }

    /// What it says, in plain English that is safe to print.
    pub fn english(&self) -> String {
        self.reading.as_deref().map_or_else(|| explain::english(&self.formula), Into::into)
    }

    /// Its label, or else its formula, cut to about `width` characters.
    pub fn title(&self, width: usize) -> String {
        self.label.clone().unwrap_or_else(|| self.formula.brief(self.formula.root(), width))
    }
}
