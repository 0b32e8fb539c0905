//! What expressions evaluate to. Values hold no spans, and are cheap to clone.

use std::sync::Arc;

use spoor_dsl::{Number, Unit};
use spoor_formats::Topic;
use spoor_model::automaton::Automaton;
use spoor_model::{Decimal, Formula, Literal, Relation, Stop, explain};

use crate::{Fault, Finding, Key, Learning, Traces};

#[derive(Clone, Debug)]
pub enum Value {
    Traces(Traces),
    Formula(Rule),
    Template(Arc<Template>),
    Rules(Rules),
    Automaton(Model),
    Number(Quantity),
    Truth(Truth),
}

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

#[derive(Clone, Debug)]
pub struct Model {
    pub automaton: Automaton,
    pub(crate) key: Key,
    /// For a learned automaton, why the learner stopped.
    pub stop: Option<Stop>,
    /// The mean log-likelihood of the traces that the learner held out.
    pub holdout: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Quantity {
    pub value: f64,
    pub style: Style,
    /// What it is made of: `3 of 4 traces`.
    pub note: Option<String>,
    /// The same by name, for programs.
    pub parts: Vec<(&'static str, f64)>,
    /// All its digits, if it was written in the spec.
    pub(crate) exact: Option<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Percent,
    Seconds,
}

/// The result of comparing numbers.
#[derive(Clone, Debug)]
pub struct Truth {
    pub holds: bool,
    /// The first few comparisons that it rests on.
    pub comparisons: Vec<(Quantity, Relation, Quantity)>,
}

impl Value {
    /// The rules of a list, or a lone formula. Other values have none.
    pub(crate) fn rules(&self) -> &[Rule] {
        match self {
            Self::Formula(rule) => std::slice::from_ref(rule),
            Self::Rules(list) => &list.rules,
            _ => &[],
        }
    }

    pub fn template(&self) -> Option<Arc<Template>> {
        if let Self::Template(template) = self { Some(Arc::clone(template)) } else { None }
    }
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

impl Model {
    pub(crate) fn new(automaton: Automaton, stop: Option<Stop>) -> Self {
        let key = Key::of(format!("{:?}", automaton.declaration()));
        Self { key, automaton, stop, holdout: None }
    }

    /// Stops if it has durations, and the times of `traces` have an unknown unit.
    pub fn require_times(&self, traces: &Traces) -> Result<(), Fault> {
        traces.require_answers(|topic| *topic == Topic::Times && self.automaton.is_timed())
    }
}

impl Quantity {
    pub(crate) fn plain(value: f64) -> Self {
        Self { value, style: Style::Plain, note: None, parts: Vec::new(), exact: None }
    }

    pub(crate) fn share(part: usize, total: usize) -> Self {
        Self {
            style: Style::Percent,
            note: Some(format!("{part} of {}", spoor_model::spelling::counted(total, "trace"))),
            parts: vec![("count", part as f64), ("total", total as f64)],
            ..Self::plain(part as f64 / total as f64)
        }
    }

    /// What an attribute is compared with, unless the number is infinite.
    pub(crate) fn literal(&self) -> Option<Literal> {
        let with_unit = match self.style {
            Style::Plain => Literal::Number,
            Style::Percent => Literal::Share,
            Style::Seconds => Literal::Seconds,
        };
        self.exact.clone().or_else(|| Decimal::from_f64(self.value).map(with_unit))
    }
}

impl From<Literal> for Quantity {
    fn from(exact: Literal) -> Self {
        let style = match exact {
            Literal::Seconds(_) => Style::Seconds,
            Literal::Share(_) => Style::Percent,
            _ => Style::Plain,
        };
        let value = exact.number().map_or(f64::NAN, Decimal::to_f64);
        Self { style, exact: Some(exact), ..Self::plain(value) }
    }
}

impl From<Number> for Quantity {
    fn from(number: Number) -> Self {
        let style = match number.unit {
            Unit::Plain => Style::Plain,
            Unit::Percent => Style::Percent,
            Unit::Time(_) => Style::Seconds,
        };
        Self { style, ..Self::plain(number.value) }
    }
}

impl Truth {
    pub(crate) fn compare(left: Quantity, relation: Relation, right: Quantity) -> Self {
        let order = match (&left.exact, &right.exact) {
            (Some(left), Some(right)) => left.number().partial_cmp(&right.number()),
            _ => left.value.partial_cmp(&right.value),
        };
        let holds = order.is_some_and(|order| relation.accepts(order));
        Self { holds, comparisons: vec![(left, relation, right)] }
    }

    /// Puts first the side that decided.
    pub(crate) fn join(holds: bool, a: Self, b: Self) -> Self {
        let (first, second) = if a.holds != holds && b.holds == holds { (b, a) } else { (a, b) };
        Self {
            holds,
            comparisons: first.comparisons.into_iter().chain(second.comparisons).take(4).collect(),
        }
    }
}
