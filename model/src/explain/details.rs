//! The clauses of an explanation that report what is in the trace.

use std::sync::Arc;

use super::cause::{Cause, Evidence, Fact};
use super::phrases::{QUOTED, clip, elapsed, quote, times};
use crate::Binary::{And, Release, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Not};
use crate::{Measure, Nanos, Node, NodeId, Term};

impl Evidence<'_> {
    /// The end of a sentence that says why the cause's step matters to its temporal operator, such
    /// as `, before any grant`.
    pub(super) fn context_clause(&self, cause: Cause) -> String {
        let Some(watcher) = cause.watcher else { return String::new() };
        let parts = &self.parts;
        let node = &parts.formula[watcher.node];
        match (node.in_ltl(), node.bound()) {
            (Node::Unary(Eventually | Always, _), Some(_)) => {
                let far = self.distances(watcher).find(|it| it.0 == cause.fact.step);
                format!(", {}", self.away(watcher.node, far.map_or(0, |it| it.1)))
            }
            _ if self.holds(watcher.node, watcher.step) => String::new(),
            (Node::Binary(Until, _, goal), _) if parts.looks_back(watcher.node) => {
                format!(", with no {} since", parts.noun(goal))
            }
            (Node::Binary(Until | WeakUntil, _, goal) | Node::Binary(Release, goal, _), None) => {
                format!(", before any {}", parts.noun(goal))
            }
            (Node::Binary(Until, _, goal), Some(_)) => {
                format!(", before {} comes {}", parts.noun(goal), parts.window(watcher.node))
            }
            _ => String::new(),
        }
    }

    /// Says where `goal` occurs outside the window: its first occurrence that is too far away, or
    /// else its last occurrence that is too near.
    pub(super) fn near_miss(&self, goal: NodeId, from: Fact) -> String {
        let low = self.parts.formula[from.node].bound().map_or(0, |bound| bound.low.into());
        let goals = || self.distances(from).filter(|&(step, _)| self.holds(goal, step));
        match goals().find(|it| it.1 >= low).or_else(|| goals().last()) {
            Some((step, far)) => {
                format!(": it comes {}, at step {}", self.away(from.node, far), step + 1)
            }
            None => self.wait(from).map_or_else(String::new, |wait| {
                format!(": it has not come {}", self.away(from.node, wait))
            }),
        }
    }

    /// The time since the step of `from`, if a deadline passed only after the trace's last step.
    fn wait(&self, from: Fact) -> Option<Nanos> {
        let bound = self.parts.formula[from.node].bound().filter(|it| it.measure == Measure::Time);
        let deadline = Nanos::from(bound?.high.filter(|_| !self.parts.looks_back(from.node))?);
        let (_, to_last) = self.distances(from).last()?;
        let wait = to_last + self.trace.silence();
        (to_last <= deadline && wait > deadline).then_some(wait)
    }

    /// Formats a distance that the bounded operator `id` measured: `after 1h 30m`.
    fn away(&self, id: NodeId, amount: Nanos) -> String {
        let bound = self.parts.formula[id].bound().expect("the operator has a bound");
        self.parts.away(id, &elapsed(bound, amount))
    }

    /// Says that `node` holds at none of the steps that the operator of `from` ranges over.
    pub(super) fn absence(&self, node: NodeId, from: Fact) -> String {
        let parts = &self.parts;
        let is_absent = |&id: &NodeId| self.knows(id) && self.first(id, true, from).is_none();
        let node = match parts.formula[node].in_ltl() {
            Node::Binary(And, event, _) if is_absent(&event) => event,
            _ => node,
        };
        match parts.under(&[Not], node) {
            Some(a) => format!("{} {}s at every step", parts.noun(a), parts.verb(a)),
            None => format!("{} never {}s", parts.noun(node), parts.verb(node)),
        }
    }

    /// Says that `node` holds at every step, as `rule` requires.
    pub(super) fn constancy(&self, rule: Fact, node: NodeId) -> String {
        let parts = &self.parts;
        match (parts.implication(node).filter(|it| self.knows(it.0)), parts.under(&[Not], node)) {
            (Some((trigger, _)), _) => {
                let (noun, verb) = (parts.noun(trigger), parts.verb(trigger));
                match self.onward(rule).filter(|&step| self.holds(trigger, step)).count() {
                    0 => format!("nothing is owed, as {}", self.absence(trigger, rule)),
                    count => {
                        format!("{}: {noun} {verb}s {}", parts.sentence(rule.node), times(count))
                    }
                }
            }
            (_, Some(a)) => self.absence(a, rule),
            _ => format!("{} {}s at every step", parts.noun(node), parts.verb(node)),
        }
    }

    /// The values that a comparison or another predicate read.
    pub(super) fn values(&self, Fact { node, step }: Fact) -> String {
        let formula = self.parts.formula;
        let term = |term: NodeId, limit| {
            let values = self.packed.values(&formula.subformula(term), limit, step..=step);
            let (value, source) = values.ok()?.pop()??;
            let source = source.or(match &formula[term] {
                Node::Term(Term::Attribute { step: Some(name), .. }) => {
                    self.packed.named().iter().rfind(|it| it.0 == *name).map(|it| it.1)
                }
                _ => None,
            });
            let source =
                source.map_or_else(String::new, |step| format!(", from step {}", step + 1));
            Some(quote(&value) + &source)
        };
        self.parts.values(node, |name| self.attribute(name, step), term)
    }

    fn attribute(&self, name: &str, step: usize) -> Option<String> {
        Some(quote(&self.trace.set().column(name)?.at(self.trace, step)?.text()))
    }

    /// Describes the step that triggered a rule, with the value responsible:
    /// `test at step 2, where crp is 240,`. A named step is shown with the values that the rule
    /// reads there: `open at step 2 (fd 52)`.
    pub(super) fn subject(&self, Fact { node, step }: Fact) -> String {
        let parts = &self.parts;
        let qualified = parts.sides(And, node).filter(|it| parts.is_event(it.0));
        let condition = qualified.map_or(node, |sides| sides.1);
        let (named, is_test) = (self.named_values(step), |node: &Node| {
            matches!(node, Node::Comparison(_) | Node::Predicate(_))
        });
        if !is_test(&parts.formula[condition]) || !self.knows(condition) || self.trace.is_empty() {
            return self.at(node, step) + &named;
        }
        let what = qualified.map_or_else(|| format!("step {}", step + 1), |it| self.at(it.0, step));
        format!("{what}{named}, where {},", self.values(Fact { node: condition, step }))
    }

    /// If `step` has a name, the values that the formula reads there, in brackets.
    pub(super) fn named_values(&self, step: usize) -> String {
        let is_called = |name: &Arc<str>| self.packed.named().contains(&(name.clone(), step));
        let values = self.parts.named_values(is_called, |name| self.attribute(name, step));
        if values.is_empty() { String::new() } else { format!(" ({})", values.join(", ")) }
    }

    pub(super) fn verdict(&self, Fact { node, step }: Fact) -> String {
        let verb = if self.holds(node, step) { "holds" } else { "does not hold" };
        format!("{} {verb}{}", self.parts.noun(node), self.place(step))
    }

    pub(super) fn event(&self, Fact { node, step }: Fact) -> String {
        format!("{} {}s{}", self.parts.noun(node), self.parts.verb(node), self.place(step))
    }

    pub(super) fn at(&self, node: NodeId, step: usize) -> String {
        match self.parts.formula[node] {
            Node::Last if !self.trace.is_empty() => format!("step {}, the last,", step + 1),
            _ => self.parts.noun(node) + &self.place(step),
        }
    }

    pub(super) fn place(&self, step: usize) -> String {
        if self.trace.is_empty() {
            " on the empty trace".into()
        } else {
            format!(" at step {}", step + 1)
        }
    }

    pub(super) fn content(&self, step: usize) -> String {
        clip(self.trace.step(step).to_string(), QUOTED)
    }
}
