//! A trace set as a value, with its origin and its log's open questions.
//!
//! An open question is something that the log leaves ambiguous, such as the unit of its times. It
//! becomes an error only when a result depends on the answer.

use std::sync::Arc;

use spoor_dsl::syntax::TraceBlock;
use spoor_formats::{Log, Topic};
use spoor_model::automaton::{Automaton, Outlier};
use spoor_model::spelling::SECOND;
use spoor_model::{Budget, DatePart, Formula, Nanos, Node, Predicate, Term, TraceSet, Unit};

use crate::{Fault, Key};

/// Times without dates are stored as instants in the 1970s.
pub(crate) const UNDATED: std::ops::Range<Nanos> = 0..315_532_800 * SECOND;

#[derive(Clone, Debug)]
pub struct Traces {
    pub set: TraceSet,
    pub key: Key,
    /// The log that was read, if the set comes directly from a file.
    pub log: Option<Arc<Log>>,
    pub(crate) origin: Arc<Origin>,
    /// The operators that the set's file allows a learner to use, in the format of the `operators`
    /// option.
    pub operators: Option<Arc<str>>,
    /// Whether the traces may be unfinished.
    pub ongoing: bool,
    /// The attributes that `by` has split the set by. Steps without these attributes were dropped.
    pub(crate) keys: Arc<[String]>,
    /// For each trace, why `outliers` picked it.
    pub outliers: Option<Arc<[Outlier]>>,
    /// The automaton against which the outliers were ranked.
    pub outliers_of: Option<Automaton>,
}

/// A trace set as it was loaded, typed in or sampled, before any selection.
#[derive(Debug)]
pub(crate) struct Origin {
    pub(crate) set: TraceSet,
    pub(crate) key: Key,
    pub(crate) log: Option<Arc<Log>>,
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

    /// The traces of `log`. The `key` must identify the log's content.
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
            keys: Arc::default(),
            outliers: None,
            outliers_of: None,
        }
    }

    /// Fails with the log's first open question whose topic `matters`, if there is such a question.
    pub fn require_answers(&self, matters: impl Fn(&Topic) -> bool) -> Result<(), Fault> {
        let mut questions = self.origin.log.iter().flat_map(|log| log.questions());
        let open = questions.find(|question| matters(&question.topic));
        open.map_or(Ok(()), |question| Err(question.error.into()))
    }

    /// Fails if the verdicts of `formula` depend on an open question, or on dates that the log
    /// lacks.
    pub(crate) fn require(&self, formula: &Formula) -> Result<(), Fault> {
        formula.nodes().iter().find_map(|node| self.question(node)).map_or(Ok(()), Err)?;
        if !needs_dates(formula) {
            return Ok(());
        }
        self.require_answers(|topic| *topic == Topic::Dates)?;
        let mut origins = self.origin.set.iter().filter_map(|trace| trace.origin()).peekable();
        if origins.peek().is_some() && origins.all(|origin| UNDATED.contains(&origin)) {
            return Err(Fault::new("the formula needs dates, but the log's times have none")
                .hint("`hour(time())` and `elapsed()` need no date"));
        }
        Ok(())
    }

    /// The error for an open question that this one node depends on, if any.
    pub(crate) fn question(&self, node: &Node) -> Option<Fault> {
        match node {
            Node::Comparison(test) => {
                let name = self.set.column(&test.attribute)?.name();
                self.require_values(&[name], test.literal.number().is_some()).err()
            }
            Node::Term(Term::Attribute { name, .. }) => {
                self.require_values(&[self.set.column(name)?.name()], true).err()
            }
            _ if node.needs_times() => self.require_answers(|topic| *topic == Topic::Times).err(),
            _ => None,
        }
    }

    /// Decodes these attributes. Fails if that is not possible, or if they are needed `as_numbers`
    /// and their numbers are ambiguous.
    pub(crate) fn require_values(&self, names: &[&str], as_numbers: bool) -> Result<(), Fault> {
        let Some(log) = &self.origin.log else { return Ok(()) };
        log.decode(names.iter().copied(), &Budget::default())?;
        self.require_answers(|topic| {
            as_numbers && matches!(topic, Topic::Numbers(name) if names.contains(&&**name))
        })
    }

    /// The attributes whose numbers are ambiguous. This decodes every attribute, in one pass over
    /// the file.
    pub(crate) fn unclear_attributes(&self) -> Result<Vec<&str>, Fault> {
        let mut names: Vec<_> = self.set.attribute_names().collect();
        self.require_values(&names, false)?;
        names.retain(|name| self.require_values(&[name], true).is_err());
        Ok(names)
    }

    /// The same traces, reordered: positive, then negative, then unlabelled.
    #[must_use]
    pub fn positives_first(self) -> Self {
        let set = self.set.positives_first();
        self.reordered("sorted", set)
    }

    /// The same traces in the order in which they were read, whatever their labels.
    #[must_use]
    pub fn in_file_order(self) -> Self {
        let set = self.set.in_file_order();
        self.reordered("in file order", set)
    }

    fn reordered(self, order: &str, set: TraceSet) -> Self {
        if set.iter().zip(self.set.iter()).all(|(new, old)| new.number() == old.number()) {
            return self;
        }
        self.derive(Key::of((order, self.key)), set)
    }

    /// Wraps `set`, which was computed from these traces, so that it keeps their origin.
    pub(crate) fn derive(&self, key: Key, set: TraceSet) -> Self {
        Self { set, key, log: None, outliers: None, outliers_of: None, ..self.clone() }
    }
}

/// Whether `formula` uses `time()` for more than the hour of the day or the time between two steps.
fn needs_dates(formula: &Formula) -> bool {
    let (nodes, units) = (formula.nodes(), Unit::of_each(formula.nodes()));
    let meets_date = |node: &Node| match *node {
        Node::Term(Term::Date(_)) => true,
        Node::Term(Term::Calendar(part, _)) => part != DatePart::Hour,
        Node::Term(Term::Arithmetic(_, a, b)) | Node::Predicate(Predicate::Compare(_, a, b)) => {
            let sides = [a, b].map(|id| units[id as usize]);
            sides.contains(&Unit::Instant) && sides.contains(&Unit::Data)
        }
        _ => false,
    };
    nodes.contains(&Node::Term(Term::Time)) && nodes.iter().any(meets_date)
}

/// A hash of the text of the block's lines. It does not depend on their position in the file.
pub(crate) fn digest(block: &TraceBlock) -> u128 {
    Key::of(block.texts().collect::<Vec<_>>()).0
}
