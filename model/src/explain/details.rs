//! The clauses of an explanation that report what a trace holds.

use super::cause::{Cause, Evidence, Fact};
use super::phrases::{clip, distance, times, window};
use crate::Binary::{And, Release, Until, WeakUntil};
use crate::Unary::Not;
use crate::{Bound, Comparison, Measure, Nanos, Node, NodeId, spelling};

/// Bytes of the data that are quoted in one place.
const QUOTED: usize = 60;

impl Evidence<'_> {
    /// Why the watcher of a cause cares about its step, as the end of a sentence.
    pub(super) fn demand(&self, cause: Cause) -> String {
        let Some(watcher) = cause.watcher else { return String::new() };
        let parts = &self.parts;
        let elapsed = |bound: Bound| {
            let far = self.distances(bound, watcher.step).find(|it| it.0 == cause.fact.step);
            format!(", after {}", elapsed(bound, far.map_or(0, |it| it.1)))
        };
        match parts.formula[watcher.node] {
            Node::EventuallyWithin(bound, _) | Node::AlwaysWithin(bound, _) => elapsed(bound),
            _ if self.holds(watcher.node, watcher.step) => String::new(),
            Node::Binary(Until | WeakUntil, _, goal) | Node::Binary(Release, goal, _) => {
                format!(", before any {}", parts.noun(goal))
            }
            Node::UntilWithin(bound, _, goal) => {
                format!(", before {} comes {}", parts.noun(goal), window(bound))
            }
            _ => String::new(),
        }
    }

    /// Where `goal` is, if not in the window: the first that is too late, or else the last too early.
    pub(super) fn near_miss(&self, bound: Bound, goal: NodeId, from: usize) -> String {
        let goals = self.distances(bound, from).filter(|&(step, _)| self.holds(goal, step));
        let (early, late): (Vec<_>, Vec<_>) = goals.partition(|&(_, far)| far < bound.low.into());
        match late.first().or(early.last()) {
            Some(&(step, far)) => {
                format!(": it comes after {}, at step {}", elapsed(bound, far), step + 1)
            }
            None => self.wait(bound, from).map_or_else(String::new, |wait| {
                format!(": it has not come after {}", elapsed(bound, wait))
            }),
        }
    }

    /// The time since step `from`, if a deadline passed only after the trace's last step.
    fn wait(&self, bound: Bound, from: usize) -> Option<Nanos> {
        let deadline = Nanos::from(bound.high.filter(|_| bound.measure == Measure::Time)?);
        let (_, to_last) = self.distances(bound, from).last()?;
        let wait = to_last + self.trace.silence();
        (to_last <= deadline && wait > deadline).then_some(wait)
    }

    /// That `node` holds at no step from `from` on.
    pub(super) fn absence(&self, node: NodeId, from: usize) -> String {
        let parts = &self.parts;
        let is_absent = |&id: &NodeId| self.knows(id) && self.first(id, true, from).is_none();
        let node = parts.sides(And, node).map(|sides| sides.0).filter(is_absent).unwrap_or(node);
        match parts.under(&[Not], node) {
            Some(a) => format!("{} {}s at every step", parts.noun(a), parts.verb(a)),
            None => format!("{} never {}s", parts.noun(node), parts.verb(node)),
        }
    }

    /// That `node` holds at every step, as `rule` asks.
    pub(super) fn constancy(&self, rule: Fact, node: NodeId) -> String {
        let parts = &self.parts;
        match (parts.implication(node).filter(|it| self.knows(it.0)), parts.under(&[Not], node)) {
            (Some((trigger, _)), _) => {
                let (noun, verb) = (parts.noun(trigger), parts.verb(trigger));
                match (rule.step..self.end()).filter(|&step| self.holds(trigger, step)).count() {
                    0 => format!("nothing is owed, as {}", self.absence(trigger, rule.step)),
                    count => {
                        format!("{}: {noun} {verb}s {}", parts.sentence(rule.node), times(count))
                    }
                }
            }
            (_, Some(a)) => self.absence(a, rule.step),
            _ => format!("{} {}s at every step", parts.noun(node), parts.verb(node)),
        }
    }

    /// The value that a comparison read.
    pub(super) fn value(&self, test: &Comparison, fact: Fact) -> String {
        let column = self.trace.set().column(&test.attribute);
        let value = column.and_then(|column| column.at(self.trace, fact.step));
        let name = clip(spelling::name(&test.attribute).into_owned(), QUOTED);
        match value.map(|value| clip(spelling::visible(&value.text()), QUOTED)) {
            Some(value) => format!("{name} is {value}"),
            None => format!("it has no {name}"),
        }
    }

    /// A step that set a rule off, with the value that did so: `test at step 2, where crp is 240,`.
    pub(super) fn subject(&self, Fact { node, step }: Fact) -> String {
        let parts = &self.parts;
        let qualified = parts.sides(And, node).filter(|it| parts.is_event(it.0));
        let condition = qualified.map_or(node, |sides| sides.1);
        match &parts.formula[condition] {
            Node::Comparison(test) if self.knows(condition) && !self.trace.is_empty() => {
                let what = qualified
                    .map_or_else(|| format!("step {}", step + 1), |it| self.at(it.0, step));
                format!("{what}, where {},", self.value(test, Fact { node: condition, step }))
            }
            _ => self.at(node, step),
        }
    }

    pub(super) fn verdict(&self, Fact { node, step }: Fact) -> String {
        let verb = if self.holds(node, step) { "holds" } else { "does not hold" };
        format!("{} {verb}{}", self.parts.noun(node), self.place(step))
    }

    pub(super) fn event(&self, Fact { node, step }: Fact) -> String {
        format!("{} {}s{}", self.parts.noun(node), self.parts.verb(node), self.place(step))
    }

    pub(super) fn at(&self, node: NodeId, step: usize) -> String {
        self.parts.noun(node) + &self.place(step)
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

/// A measured distance. It is rounded only where that is shorter and still looks apart from the bound.
fn elapsed(bound: Bound, amount: Nanos) -> String {
    let rough = |nanos: Nanos| spelling::rough_duration(nanos as f64 / spelling::SECOND as f64);
    let exact = distance(bound, amount);
    let is_near = [Some(bound.low), bound.high]
        .into_iter()
        .flatten()
        .any(|end| rough(end.into()) == rough(amount));
    if bound.measure == Measure::Steps || exact.len() <= 4 || is_near {
        exact
    } else {
        rough(amount)
    }
}
