//! What expressions evaluate to. Values hold no spans, and are cheap to clone.

use std::sync::Arc;

use spoor_dsl::{Number, Unit};
use spoor_formats::{Log, Topic};
use spoor_model::automaton::{Automaton, Outlier};
use spoor_model::{
    Arena, Budget, Decimal, Formula, Literal, Node, NodeId, Relation, Stop, TraceSet, explain,
    spelling,
};

use crate::{Fault, Finding, Key, Learning};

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

#[derive(Clone, Debug)]
pub struct Traces {
    pub set: TraceSet,
    pub key: Key,
    /// How it was read, if it comes straight from a file.
    pub log: Option<Arc<Log>>,
    pub(crate) origin: Arc<Origin>,
    /// The operators that its file allows a learner, as the `operators` option lists them.
    pub operators: Option<Arc<str>>,
    /// Whether its traces may be cut off in mid-run.
    pub ongoing: bool,
    /// By trace, why `outliers` picked it.
    pub outliers: Option<Arc<[Outlier]>>,
}

/// A trace set as it was loaded, typed in or sampled, before any selection.
#[derive(Debug)]
pub(crate) struct Origin {
    pub(crate) set: TraceSet,
    pub(crate) key: Key,
    pub(crate) log: Option<Arc<Log>>,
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

impl Origin {
    pub(crate) fn is_empty_log(&self) -> bool {
        self.log.is_some() && self.set.step_count() == 0
    }
}

impl Traces {
    pub(crate) fn new(key: Key, set: TraceSet) -> Self {
        Self::whole(Origin { set, key, log: None })
    }

    /// The traces of `log`, under a key that stands for its content.
    pub(crate) fn read(key: Key, log: Log) -> Self {
        Self::whole(Origin { set: log.traces.clone(), key, log: Some(Arc::new(log)) })
    }

    fn whole(origin: Origin) -> Self {
        let operators = origin.log.as_ref().and_then(|log| log.operators.as_ref());
        Self {
            set: origin.set.clone(),
            key: origin.key,
            log: origin.log.clone(),
            operators: operators.map(|list| list.join(",").into()),
            origin: Arc::new(origin),
            ongoing: false,
            outliers: None,
        }
    }

    /// Stops with the question that its log left open, if one has a topic that `matters`.
    pub fn require_answers(&self, matters: impl Fn(&Topic) -> bool) -> Result<(), Fault> {
        let mut questions = self.origin.log.iter().flat_map(|log| log.questions());
        let open = questions.find(|question| matters(&question.topic));
        open.map_or(Ok(()), |question| Err(question.error.into()))
    }

    /// Stops if the verdicts of `formula` depend on a question that the log left open.
    pub(crate) fn require(&self, formula: &Formula) -> Result<(), Fault> {
        formula.nodes().iter().find_map(|node| self.question(node)).map_or(Ok(()), Err)
    }

    /// The open question that one operator or comparison depends on.
    pub(crate) fn question(&self, node: &Node) -> Option<Fault> {
        match node {
            Node::Comparison(test) => {
                let name = self.set.column(&test.attribute)?.name();
                self.require_values(&[name], test.literal.number().is_some()).err()
            }
            _ if node.needs_times() => self.require_answers(|topic| *topic == Topic::Times).err(),
            _ => None,
        }
    }

    /// Stops if these attributes cannot be read from their file, or not `as_numbers`.
    pub(crate) fn require_values(&self, names: &[&str], as_numbers: bool) -> Result<(), Fault> {
        let Some(log) = &self.origin.log else { return Ok(()) };
        log.decode(names.iter().copied(), &Budget::default())?;
        self.require_answers(|topic| {
            as_numbers && matches!(topic, Topic::Numbers(name) if names.contains(&&**name))
        })
    }

    /// The same traces: the positive ones, the negative ones, and then those without a label.
    #[must_use]
    pub fn positives_first(self) -> Self {
        let set = self.set.positives_first();
        if set.iter().zip(self.set.iter()).all(|(new, old)| new.number() == old.number()) {
            return self;
        }
        self.derive(Key::of(("sorted", self.key)), set)
    }

    /// A set that was made from this one.
    pub(crate) fn derive(&self, key: Key, set: TraceSet) -> Self {
        Self { set, key, log: None, outliers: None, ..self.clone() }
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

impl Template {
    /// The proposition that stands for a parameter. It holds a noncharacter, which no real name does.
    pub(crate) fn placeholder(index: usize) -> String {
        format!("\u{FFFF}{index}")
    }

    /// Its formula and trigger with `arguments` put in.
    pub(crate) fn instantiate(
        &self,
        arena: &mut Arena,
        arguments: &[NodeId],
    ) -> (NodeId, Option<NodeId>) {
        let root = fill(arena, &self.rule.formula, arguments);
        (root, self.rule.trigger.as_ref().map(|trigger| fill(arena, trigger, arguments)))
    }

    /// `formula`, a part of this template, with the parameters under their own names.
    pub fn with_names(&self, formula: &Formula) -> Formula {
        let mut arena = Arena::new();
        let names: Vec<_> = self.parameters.iter().map(|name| arena.proposition(name)).collect();
        let root = fill(&mut arena, formula, &names);
        arena.extract(root)
    }

    /// Its formula, with the parameters under their own names.
    pub fn formula(&self) -> Formula {
        self.with_names(&self.rule.formula)
    }

    /// Its [`Self::reading`] for these events, safe to print.
    pub(crate) fn reading_of(&self, events: &[impl AsRef<str>]) -> Option<String> {
        let names: Vec<_> = events.iter().map(|it| spelling::name(it.as_ref()).into()).collect();
        self.reading(&names).map(|text| spelling::visible(&text))
    }

    /// Its documentation with `arguments` in place of the parameters, if it names them all.
    pub fn reading(&self, arguments: &[String]) -> Option<String> {
        let text = self.documentation.as_ref()?;
        let argument =
            |word: &str| arguments.get(self.parameters.iter().position(|name| name == word)?);
        let parts = text.split('`').enumerate();
        let filled = parts.map(|(index, part)| {
            argument(part).filter(|_| index % 2 == 1).map_or(part, String::as_str)
        });
        self.parameters
            .iter()
            .all(|name| text.contains(&format!("`{name}`")))
            .then(|| filled.collect())
    }
}

fn fill(arena: &mut Arena, formula: &Formula, arguments: &[NodeId]) -> NodeId {
    arena.substitute(formula, |node| {
        let Node::Proposition(name) = node else { return None };
        arguments.get(name.strip_prefix('\u{FFFF}')?.parse::<usize>().ok()?).copied()
    })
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
