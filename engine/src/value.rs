//! The values of expressions. Values contain no source positions, and are cheap to clone.

use std::sync::Arc;

use spoor_formats::Topic;
use spoor_model::Stop;
use spoor_model::automaton::Automaton;

use crate::{
    Changes, Fault, Key, List, Options, Quantity, Rule, Rules, Table, Template, Traces, Truth,
};

#[derive(Clone, Debug)]
pub enum Value {
    Traces(Traces),
    Formula(Rule),
    Template(Arc<Template>),
    Rules(Rules),
    Automaton(Model),
    Number(Quantity),
    List(List),
    Table(Table<Quantity>),
    Lists(Table<List>),
    Changes(Changes),
    Truth(Truth),
}

#[derive(Clone, Debug)]
pub struct Model {
    pub automaton: Automaton,
    pub(crate) key: Key,
    /// For a learned automaton, why the learner stopped.
    pub stop: Option<Stop>,
    /// The mean log-likelihood of the traces that the learner held out.
    pub holdout: Option<f64>,
    /// The traces that the automaton was learned from, including any that were held out.
    pub training: Option<Traces>,
    /// The options that the automaton was learned with.
    pub(crate) options: Options,
}

impl Value {
    /// The rules in a list, or the single rule of a formula. Other values have no rules.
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

/// A table without keys is a number.
impl From<Table<Quantity>> for Value {
    fn from(table: Table<Quantity>) -> Self {
        table.only().cloned().map_or(Self::Table(table), Self::Number)
    }
}

impl From<Table<List>> for Value {
    fn from(table: Table<List>) -> Self {
        table.only().cloned().map_or(Self::Lists(table), Self::List)
    }
}

impl Model {
    pub(crate) fn new(automaton: Automaton, stop: Option<Stop>) -> Self {
        let key = Key::of(format!("{:?}", automaton.declaration()));
        Self { key, automaton, stop, holdout: None, training: None, options: Options::default() }
    }

    /// Fails if the automaton is timed and the times in `traces` have an unknown unit.
    pub fn require_times(&self, traces: &Traces) -> Result<(), Fault> {
        traces.require_answers(|topic| *topic == Topic::Times && self.automaton.is_timed())
    }
}
