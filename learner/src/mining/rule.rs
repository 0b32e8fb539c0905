//! A rule that was found, with its figures.

use spoor_model::{Direction, Formula, Nanos, TraceSet, Unary};

use super::counts::{RuleCounts, share};

/// A formula about some events, and its counts of traces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    pub kind: Kind,
    /// The rule's events. For a rule on ids, the earlier event comes first.
    pub arguments: Vec<String>,
    /// The id attributes of those events, or the key of a rate limit.
    pub attributes: Vec<String>,
    pub formula: Formula,
    pub trigger: Option<Formula>,
    /// The number of traces.
    pub total: usize,
    /// The number of traces that satisfy the rule, vacuously or not.
    pub satisfied: usize,
    /// The number of non-vacuous traces: those where the rule fires or is broken.
    pub fired: usize,
    pub fired_and_satisfied: usize,
    /// The deadline of a rule that asks for a response or for the same id, if the traces have
    /// times.
    pub deadline: Option<Deadline>,
}

/// What a rule says about its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The events are the arguments of the template with this index.
    Template(usize),
    /// Each step of one event has a step of the other event in this direction, with the same id.
    SameId(Direction),
    /// The event occurs at most `most` times in any period of `within`, overall or for each value
    /// of a key.
    RateLimit { most: usize, within: Nanos },
}

/// The time in which most traces respond.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deadline {
    /// The time, rounded up by at most a tenth to a figure that a person would pick.
    pub within: Nanos,
    /// Among the traces where the rule fires and holds, the share that always meet the deadline.
    pub share: f64,
    /// The rule with that bound.
    pub formula: Formula,
    /// The part of that formula that has the bound.
    pub clause: Formula,
}

impl Rule {
    /// Makes a rule whose counts are 0 until [`Self::counted`] sets them.
    pub(super) fn new(
        kind: Kind,
        arguments: Vec<String>,
        formula: Formula,
        trigger: Option<Formula>,
    ) -> Self {
        Self {
            kind,
            arguments,
            attributes: Vec::new(),
            formula,
            trigger,
            total: 0,
            satisfied: 0,
            fired: 0,
            fired_and_satisfied: 0,
            deadline: None,
        }
    }

    pub(super) fn counted(self, counts: RuleCounts, total: usize) -> Self {
        Self {
            total,
            satisfied: total - counts.broken as usize,
            fired: counts.fired() as usize,
            fired_and_satisfied: counts.held as usize,
            ..self
        }
    }

    /// The share of all traces where the rule fires and holds.
    pub fn support(&self) -> f64 {
        share(self.fired_and_satisfied, self.total)
    }

    /// Among the traces where the rule fires, the share where it holds.
    pub fn confidence(&self) -> f64 {
        share(self.fired_and_satisfied, self.fired)
    }

    /// Whether the rule's formula includes its deadline.
    pub fn is_bounded(&self) -> bool {
        self.deadline.as_ref().is_some_and(|deadline| deadline.formula == self.formula)
    }

    /// [`Deadline::share`] on other traces, if they have times and the rule fires and holds in
    /// some.
    pub fn share_in_time(&self, traces: &TraceSet) -> Option<f64> {
        let clause = &self.deadline.as_ref()?.clause;
        let held = self.held_in(traces).filter(|held| !held.is_empty())?;
        let verdicts = traces.verdicts(clause).ok()?;
        Some(share(held.iter().filter(|&&trace| verdicts[trace]).count(), held.len()))
    }

    /// The indices of the traces where the rule fires and holds.
    pub(super) fn held_in(&self, traces: &TraceSet) -> Option<Vec<usize>> {
        let fires = self.trigger.as_ref().map(|trigger| trigger.unary(Unary::Eventually));
        let verdicts = traces.verdicts(&Formula::all(fires.iter().chain([&self.formula]))).ok()?;
        Some((0..traces.len()).filter(|&trace| verdicts[trace]).collect())
    }
}

/// A rule with its score: the information, in nats, that it adds to the rules listed before it.
pub(super) struct ScoredRule {
    pub(super) rule: Rule,
    pub(super) score: f64,
}
