//! Puts the cause of a verdict into words.

use super::cause::{Cause, Evidence, Fact};
use crate::Binary::{And, Iff, Or, Release, Until, WeakUntil};
use crate::Node;
use crate::Unary::{Always, Eventually, Next, WeakNext};

/// How many times an explanation may branch to cover both operands of an operator.
const FORKS: usize = 2;

/// The step that causes the verdict, and the explanation.
type StepAndText = (Option<usize>, String);

pub(super) fn explain(evidence: &Evidence<'_>, step: usize) -> StepAndText {
    evidence.explain_cause(Cause::new(evidence.parts.formula.root(), step), FORKS)
}

impl Evidence<'_> {
    fn explain_cause(&self, cause: Cause, forks: usize) -> StepAndText {
        let cause = self.follow(cause);
        if let Some(named) = self.naming(cause.fact) {
            return named.explain_cause(cause, forks);
        }
        let Some(trigger) = cause.trigger else { return self.state(cause, forks) };
        self.describe_response(trigger, cause).unwrap_or_else(|| {
            let (reason_step, reason) =
                self.explain_cause(Cause::new(trigger.node, trigger.step), 0);
            let (step, text) = self.state(cause, forks);
            match self.parts.is_local(trigger.node) {
                true => {
                    let event = self.event(trigger) + &self.named_values(trigger.step);
                    (step.or(Some(trigger.step)), format!("{event}, but {text}"))
                }
                false => (step.or(reason_step), format!("{reason}, but {text}")),
            }
        })
    }

    /// Explains what had to follow or precede `trigger`, for the patterns that have a sentence of
    /// their own.
    fn describe_response(&self, trigger: Fact, cause: Cause) -> Option<StepAndText> {
        let Cause { fact, watcher, .. } = cause;
        let (parts, holds) = (&self.parts, self.holds(fact.node, fact.step));
        if let Some(late) = parts.event_under(&[Next], trigger.node)
            && parts.is_local(fact.node)
            && (fact.step, holds) == (trigger.step, false)
        {
            let (late, owed) = (self.at(late, fact.step + 1), parts.noun(fact.node));
            return Some((
                Some(fact.step + 1),
                format!("{late} is not directly preceded by {owed}"),
            ));
        }
        if !parts.is_local(trigger.node) || !self.knows_operands(fact.node) {
            return None;
        }
        let (subject, noun) = (self.subject(trigger), parts.noun(fact.node));
        let node = &parts.formula[fact.node];
        let is_next = |fact: Fact| {
            matches!(parts.formula[fact.node].in_ltl(), Node::Unary(Next | WeakNext, _))
        };
        // Whether the operator is evaluated at the trigger's step, or one step further in its
        // direction.
        let is_direct = |from: Fact| match parts.looks_back(from.node) {
            true => from.step <= trigger.step && from.step + 1 >= trigger.step,
            false => from.step >= trigger.step && from.step <= trigger.step + 1,
        };
        let is_prompt = is_direct(fact)
            && watcher.is_none_or(|it| {
                is_next(it) && parts.looks_back(it.node) == parts.looks_back(fact.node)
            });
        let followed = parts.followed(watcher.unwrap_or(fact).node);
        let (step, text) = match (node.in_ltl(), node.bound()) {
            (Node::Unary(Eventually, b) | Node::Binary(Until, _, b), None) if is_prompt => {
                let another = if b == trigger.node { "another " } else { "" };
                let never = if parts.looks_back(fact.node) { "not" } else { "never" };
                (trigger.step, format!("is {never} {followed} by {another}{}", parts.noun(b)))
            }
            (Node::Unary(Eventually, b) | Node::Binary(Until, _, b), Some(_))
                if watcher.is_none() =>
            {
                let (owed, window) = (parts.noun(b), parts.window(fact.node));
                let miss = self.near_miss(b, fact);
                (trigger.step, format!("is not {followed} by {owed} {window}{miss}"))
            }
            (Node::Unary(Next, b), _) if watcher.is_none() => {
                let owed = parts.noun(match parts.formula[b].in_ltl() {
                    Node::Unary(Eventually, goal) | Node::Binary(Until, _, goal) => goal,
                    _ => b,
                });
                match parts.looks_back(fact.node) {
                    true => (trigger.step, format!("starts the trace, but {owed} must come first")),
                    false => (trigger.step, format!("ends the trace, but {owed} must follow")),
                }
            }
            (Node::Comparison(_) | Node::Predicate(_), _) if watcher.is_none() => {
                let verb = if holds { "has" } else { "does not have" };
                (fact.step, format!("{verb} {noun} ({})", self.values(fact)))
            }
            _ if !parts.is_event(fact.node) && !parts.is_qualified_event(fact.node) => return None,
            _ if watcher.is_none() => {
                (fact.step, format!("comes {} {noun}", if holds { "with" } else { "without" }))
            }
            _ if holds && watcher.is_some_and(is_direct) => {
                let event = match fact.node == trigger.node && fact.step != trigger.step {
                    true => format!("another {}", self.at(fact.node, fact.step)),
                    false => self.at(fact.node, fact.step),
                };
                (fact.step, format!("is {followed} by {event}{}", self.context_clause(cause)))
            }
            _ if watcher.is_some_and(|it| is_next(it) && it.step == trigger.step) => {
                let content = self.content(fact.step);
                (fact.step, format!("is {followed} by {content}, not by {noun}"))
            }
            _ => return None,
        };
        // A past operator fails at the trigger, not at the earlier step.
        Some((Some(step.max(trigger.step)), format!("{subject} {text}")))
    }

    /// Describes the fact of a cause as a sentence.
    fn state(&self, cause: Cause, forks: usize) -> StepAndText {
        let Fact { node, step } = cause.fact;
        let (parts, holds) = (&self.parts, self.holds(node, step));
        let (number, context_clause) = (step + 1, self.context_clause(cause));
        let (onward, since) = match (parts.looks_back(node), step) {
            (true, _) => (format!(" up to step {number}"), format!(", counted from step {number}")),
            (false, 0) => Default::default(),
            _ => (format!(" from step {number} on"), format!(", counted from step {number}")),
        };
        let is_bounded = parts.formula[node].bound().is_some();
        let ending = |id| {
            parts
                .sides(And, id)
                .filter(|&(a, b)| parts.is_event(a) && parts.formula[b] == Node::Last)
                .map(|it| it.0)
        };
        let stretch = |text: String| (Some(step).filter(|&step| step > 0), text);
        let is_named = matches!(parts.formula[node], Node::Named(..));
        let text = match parts.formula[node].in_ltl() {
            _ if is_named || !self.knows_operands(node) => self.verdict(cause.fact),
            Node::True | Node::False if cause.watcher.is_none() => {
                return (
                    None,
                    format!("{holds} holds {}", if holds { "always" } else { "nowhere" }),
                );
            }
            Node::True | Node::False => format!("the trace reaches step {number}"),
            _ if parts.is_event(node) && self.trace.is_empty() => {
                format!("the trace is empty, so it has no {}", parts.noun(node))
            }
            Node::Last | Node::Unary(Next | WeakNext, _) if self.trace.is_empty() => {
                "the trace is empty".into()
            }
            Node::Last if !holds => {
                format!("the trace goes on after step {number}{context_clause}")
            }
            Node::Unary(Next, a) if parts.looks_back(node) => {
                format!("the trace starts at step 1, with no step before it for {}", parts.noun(a))
            }
            Node::Unary(Next, a) => {
                format!("the trace ends at step {number}, with no next step for {}", parts.noun(a))
            }
            Node::Last | Node::Unary(WeakNext, _) => format!("the trace ends at step {number}"),
            Node::Proposition(_) if holds => format!("{}{context_clause}", self.event(cause.fact)),
            _ if parts.is_event(node) => {
                format!(
                    "step {number} has {}, not {}{context_clause}",
                    self.content(step),
                    parts.noun(node)
                )
            }
            Node::Comparison(_) | Node::Predicate(_) => {
                format!(
                    "{} ({}){context_clause}",
                    self.verdict(cause.fact),
                    self.values(cause.fact)
                )
            }
            Node::Unary(Eventually, a) | Node::Binary(Until, _, a) if is_bounded => {
                let (noun, verb, window) = (parts.noun(a), parts.verb(a), parts.window(node));
                let miss = self.near_miss(a, cause.fact);
                return stretch(format!("{noun} does not {verb} {window}{since}{miss}"));
            }
            Node::Unary(Always, _) if is_bounded => {
                return stretch(format!("{}{since}", parts.sentence(node)));
            }
            Node::Unary(Eventually, a)
                if !self.trace.is_empty() && !parts.looks_back(node) && ending(a).is_some() =>
            {
                let (last, owed) = (self.end() - 1, parts.noun(ending(a).unwrap_or(a)));
                return (
                    Some(last),
                    format!("the trace ends with {}, not {owed}", self.content(last)),
                );
            }
            Node::Unary(Eventually, a) | Node::Binary(Until, _, a) => {
                return stretch(format!("{}{onward}", self.absence(a, cause.fact)));
            }
            Node::Unary(Always, a)
            | Node::Binary(WeakUntil, a, _)
            | Node::Binary(Release, _, a) => {
                return stretch(format!("{}{onward}", self.constancy(cause.fact, a)));
            }
            Node::Binary(op @ (And | Or | Iff), a, b) if forks > 0 && !parts.is_local(node) => {
                let side = |node| self.explain_cause(Cause::new(node, step), forks - 1);
                let ((left_step, left), (right_step, right)) = (side(a), side(b));
                let link = if op == Iff && !holds { "but" } else { "and" };
                let event = format!("{} {}s at step", parts.noun(a), parts.verb(a));
                let text = match right.strip_prefix(&event).filter(|_| left.starts_with(&event)) {
                    _ if left == right => left,
                    Some(rest) => format!("{left}, {link} again at step{rest}"),
                    None => format!("{left}, {link} {right}"),
                };
                return (left_step.max(right_step), text);
            }
            _ if holds && parts.is_local(node) => {
                format!("{}{context_clause}", self.event(cause.fact))
            }
            _ => format!("{}{context_clause}", self.verdict(cause.fact)),
        };
        (Some(step), text)
    }
}
