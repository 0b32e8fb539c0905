//! Formulae as values: single rules, lists of rules, and templates.

use std::sync::Arc;

use spoor_model::{Formula, Stop, explain};

use crate::{Finding, Key, Learning};

/// A formula with its trigger, which holds at the steps where the rule fires, and its origin.
#[derive(Clone, Debug)]
pub struct Rule {
    pub formula: Formula,
    pub trigger: Option<Formula>,
    /// The `when` formulae of the rules that this rule combines with `&` or negates.
    pub(crate) inner_triggers: Vec<Formula>,
    /// How the rule was written in a list: as a name, or as a call of a template.
    pub label: Option<String>,
    /// If the rule calls a template on events, the template's documentation with those events
    /// filled in.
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
    /// The comment above the declaration. It names the parameters in backticks.
    pub documentation: Option<String>,
    /// The source text of the template's formula.
    pub(crate) source: String,
    /// The template's body, with a [`Self::placeholder`] for each parameter.
    pub(crate) rule: Rule,
}

impl Rule {
    /// If no `trigger` is given, the trigger is inferred from the formula's structure.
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

    /// A hash of the rule's meaning: its formula and its trigger.
    pub(crate) fn key(&self) -> Key {
        Key::of((&self.formula, &self.trigger))
    }

    /// A hash of every field, for the cache key of a result that holds this rule. It hashes two
    /// fields by address, which is safe because that result keeps them allocated.
    pub(crate) fn identity(&self) -> Key {
        let Self { formula, trigger, inner_triggers, label, reading, learning, finding } = self;
        let origin = (learning.as_ref().map(Arc::as_ptr), finding.as_ref().map(Arc::as_ptr));
        Key::of((formula, trigger, inner_triggers, label, reading, origin))
    }

    /// The rule in plain English, safe to print.
    pub fn english(&self) -> String {
        self.reading.as_deref().map_or_else(|| explain::english(&self.formula), Into::into)
    }

    /// The rule's label, or else its formula cut to about `width` characters.
    pub fn title(&self, width: usize) -> String {
        self.label.clone().unwrap_or_else(|| self.formula.brief(self.formula.root(), width))
    }
}
