//! Puts the cause of a violation into words. Steps are named by their line and their time.

use std::cell::Cell;
use std::sync::Arc;

use super::blame::{Cause, Fact, Inquiry};
use super::evaluator::Evaluator;
use super::event::Place;
use super::plan::{Test, Value};
use super::rule::Part;
use super::step::{Bindings, Mark, Step};
use super::violation::{TimeSpeller, Violation};
use crate::eval::Unit;
use crate::explain::phrases::{LINE, Parts, QUOTED, clip, elapsed, quote};
use crate::formula::Binary::{And, Iff, Or, Release, Until, WeakUntil};
use crate::formula::Unary::{Always, Eventually, Next, Not, WeakNext};
use crate::formula::{Formula, Measure, Node, NodeId, Term};
use crate::spelling;
use crate::time::Nanos;

/// How often an explanation may fork, where both operands of an operator matter.
const FORKS: usize = 2;

struct Teller<'a, 'e> {
    inquiry: Inquiry<'a, 'e>,
    spell_time: &'a TimeSpeller,
    /// The step at which the rule was read, and the latest one that has been named.
    first: Mark,
    latest: Mark,
    has_named_first: Cell<bool>,
}

/// What is said of a fact.
struct Statement {
    /// It goes on from a subject that is the fact's trigger: `is never followed by grant`.
    predicate: Option<String>,
    /// It stands alone.
    sentence: String,
}

/// Why a `part` of `formula` fails at `step`. The trace and the rule are left for the caller to fill in.
#[cold]
pub(super) fn explain(
    evaluator: &mut Evaluator<'_>,
    formula: &Formula,
    part: &Part,
    step: &Step,
    spell_time: &TimeSpeller,
) -> Violation {
    let is_at_end = evaluator.next.is_none();
    let inquiry = Inquiry { evaluator, parts: Parts::new(formula) };
    let mut teller = Teller {
        inquiry,
        spell_time,
        first: step.mark(),
        latest: step.mark(),
        has_named_first: false.into(),
    };
    let fact =
        Fact { node: part.node, holds: !part.truth, step: step.clone(), named: Bindings::NONE };
    let mut reason = teller.tell(Cause::of(fact), FORKS);
    if step.event.is_blank() {
        reason = format!("the selection leaves it no steps, and {reason}");
    } else if part.is_repeated && !teller.has_named_first.get() {
        reason = format!("read from {}: {reason}", teller.place(&step.mark(), &[]));
    }
    let Mark { position, place } = teller.latest;
    Violation {
        rule: 0,
        trace: String::new(),
        place,
        time: position.time,
        reason: clip(reason, LINE),
        is_at_end,
    }
}

impl<'a> Teller<'a, '_> {
    fn parts(&self) -> &Parts<'a> {
        &self.inquiry.parts
    }

    fn tell(&mut self, cause: Cause, forks: usize) -> String {
        let cause = self.inquiry.follow(cause);
        let statement = self.state(&cause, forks);
        self.complete(cause.trigger, statement)
    }

    /// A statement, after what made it matter.
    fn complete(
        &mut self,
        trigger: Option<Fact>,
        Statement { predicate, sentence }: Statement,
    ) -> String {
        let Some(trigger) = trigger else { return sentence };
        if !self.parts().is_local(trigger.node) {
            return format!("{}, but {sentence}", self.tell(Cause::of(trigger), 0));
        }
        let subject = self.subject(&trigger);
        match predicate {
            Some(predicate) => format!("{subject} {predicate}"),
            None => format!("{}, but {sentence}", subject.trim_end_matches(',')),
        }
    }

    fn state(&mut self, cause: &Cause, forks: usize) -> Statement {
        let (fact, formula) = (&cause.fact, self.parts().formula);
        let node = &formula[fact.node];
        let is_direct = cause.watcher.is_none();
        let (predicate, sentence) = match node.in_ltl() {
            _ if matches!(node, Node::Named(..)) => (None, None),
            Node::Comparison(_) | Node::Predicate(_) => {
                let (noun, values) = (self.parts().noun(fact.node), self.values(fact));
                let verb = if fact.holds { "has" } else { "does not have" };
                let sentence = format!("{}{values}{}", self.verdict(fact), self.demand(cause));
                (is_direct.then(|| format!("{verb} {noun}{values}")), Some(sentence))
            }
            _ if self.parts().is_event(fact.node) || self.parts().is_qualified_event(fact.node) => {
                return self.event(cause);
            }
            _ if node.looks_back() => self.past(fact).unzip(),
            _ if node.is_temporal() => {
                let (predicate, sentence) = self.future(fact).unzip();
                (predicate.flatten(), sentence)
            }
            Node::Last if fact.holds => {
                (None, Some(format!("the trace ends{}", self.at(&fact.step.mark()))))
            }
            Node::Last => (
                None,
                Some(format!("the trace goes on after {}", self.place(&fact.step.mark(), &[]))),
            ),
            Node::Binary(op @ (And | Or | Iff), a, b)
                if forks > 0 && !self.parts().is_local(fact.node) =>
            {
                match self.both(cause, op == Iff, [a, b], forks) {
                    Some(statement) => return statement,
                    None => (None, None),
                }
            }
            _ => (None, None),
        };
        let is_predicate_sound = is_direct || cause.is_prompt(self.parts());
        Statement {
            predicate: predicate.filter(|_| is_predicate_sound),
            sentence: sentence.unwrap_or_else(|| self.verdict(fact) + &self.demand(cause)),
        }
    }

    /// For a proposition, perhaps with conditions on its step.
    fn event(&mut self, cause: &Cause) -> Statement {
        let Cause { fact, trigger, watcher } = cause;
        let (noun, mark) = (self.parts().noun(fact.node), fact.step.mark());
        let (at, demand) = (self.at(&mark), self.demand(cause));
        let content =
            fact.step.event.symbol.as_ref().map(|it| clip(spelling::step(&it.names), QUOTED));
        let is_from_trigger = |it: &Fact| {
            trigger
                .as_ref()
                .is_some_and(|trigger| it.step.position.index <= trigger.step.position.index + 1)
        };
        let is_next =
            |it: &Fact| matches!(self.parts().formula[it.node], Node::Unary(Next | WeakNext, _));
        let predicate = match (watcher, fact.holds) {
            (None, holds) => {
                Some(format!("comes {} {noun}", if holds { "with" } else { "without" }))
            }
            (Some(watcher), true) if is_from_trigger(watcher) => {
                let is_again = trigger.as_ref().is_some_and(|it| it.node == fact.node);
                Some(format!(
                    "is followed by {}{noun}{at}{demand}",
                    if is_again { "another " } else { "" }
                ))
            }
            (Some(watcher), false) if is_from_trigger(watcher) && is_next(watcher) => content
                .as_ref()
                .map(|content| format!("is followed by {content}{at}, not by {noun}")),
            _ => None,
        };
        let sentence = match content {
            _ if fact.holds => format!("{noun} occurs{at}{}{demand}", self.condition(fact)),
            Some(content) => {
                format!("{} has {content}, not {noun}{demand}", self.place(&mark, &[]))
            }
            None => format!("so no {noun}"),
        };
        Statement { predicate, sentence }
    }

    /// For an operator that looks ahead, and that no one step has decided.
    fn future(&mut self, fact: &Fact) -> Option<(Option<String>, String)> {
        let (parts, from) = (self.parts(), self.place(&fact.step.mark(), &[]));
        let node = &parts.formula[fact.node];
        let has_run_out = self.inquiry.decision(fact).is_some();
        let goal = match (node.in_ltl(), fact.holds) {
            (Node::Unary(Next, a), false) if has_run_out => {
                let owed = parts.noun(parts.under(&[Eventually], a).unwrap_or(a));
                let sentence = format!("the trace ends at {from}, with no next step for {owed}");
                return Some((Some(format!("ends the trace, but {owed} must follow")), sentence));
            }
            (Node::Unary(Eventually, goal), false) => goal,
            (Node::Unary(Always, a), true) => match parts.under(&[Not], a) {
                Some(goal) => goal,
                None => {
                    return Some((None, format!("from {from} on, {}", parts.sentence(fact.node))));
                }
            },
            (Node::Binary(Until, _, goal), false) if has_run_out => goal,
            _ => return None,
        };
        let (noun, verb, window) = (parts.noun(goal), parts.verb(goal), parts.window(fact.node));
        let Some(bound) = node.bound() else {
            let onward =
                if fact.step.event.is_blank() { String::new() } else { format!(" from {from} on") };
            return Some((
                Some(format!("is never followed by {noun}")),
                format!("{noun} never {verb}s{onward}"),
            ));
        };
        let next = self.inquiry.evaluator.next.filter(|_| has_run_out);
        let miss = match next {
            Some(next) if bound.measure == Measure::Time => {
                format!(": {} has passed", elapsed(bound, next.distance(fact.step.position, bound)))
            }
            None if has_run_out => ": the trace ends without it".into(),
            _ => String::new(),
        };
        Some((
            Some(format!("is not followed by {noun} {window}{miss}")),
            format!("{noun} does not {verb} {window}, counted from {from}{miss}"),
        ))
    }

    /// For an operator that looks back.
    fn past(&mut self, fact: &Fact) -> Option<(String, String)> {
        let (found, from) = (self.found(fact), self.place(&fact.step.mark(), &[]));
        let parts = &self.inquiry.parts;
        let mut id = fact.node;
        // `Y O a` is told as `O a` is.
        let is_directly = match parts.formula[id].in_ltl() {
            Node::Unary(Next, a)
                if matches!(
                    parts.formula[a].in_ltl(),
                    Node::Unary(Eventually, _) | Node::Binary(Until, ..)
                ) && parts.looks_back(a)
                    && parts.formula[a].bound().is_none() =>
            {
                id = a;
                false
            }
            node => matches!(node, Node::Unary(Next, _)),
        };
        let (sought, is_found, hold) = match parts.formula[id].in_ltl() {
            Node::Unary(Always, a) => (parts.under(&[Not], a).ok_or(a), !fact.holds, None),
            Node::Unary(_, a) => (Ok(a), fact.holds, None),
            Node::Binary(_, a, b) => (Ok(b), fact.holds, Some(a)),
            _ => return None,
        };
        let (noun, verb) = match sought {
            Ok(sought) => (parts.noun(sought), parts.verb(sought)),
            Err(kept) => (format!("a step without {}", parts.noun(kept)), "come"),
        };
        if is_found
            && found.as_ref().is_some_and(|it| it.position.index == fact.step.position.index)
        {
            return Some(match sought {
                Ok(_) => (format!("comes with {noun}"), format!("{noun} {verb}s at {from}")),
                Err(kept) => {
                    let kept = parts.noun(kept);
                    (format!("comes without {kept}"), format!("{kept} does not hold at {from}"))
                }
            });
        }
        let directly = if is_directly { "directly " } else { "" };
        let mut rest = Some(parts.window(id))
            .filter(|it| !it.is_empty())
            .map_or_else(String::new, |it| format!(" {it}"));
        if let Some(found) = found.filter(|_| is_found) {
            rest = format!(" at {}", self.place(&found, &[]));
            let bound = parts.formula[id].bound();
            rest.extend(bound.map(|it| {
                format!(
                    ", {} earlier",
                    elapsed(it, fact.step.position.distance(found.position, it))
                )
            }));
        }
        rest.extend(hold.map(|hold| match (parts.under(&[Not], hold), is_found) {
            (Some(lapse), true) => format!(", with no {} since", parts.noun(lapse)),
            (Some(lapse), false) => format!(", or {} has come since", parts.noun(lapse)),
            (None, true) => format!(", with {} ever since", parts.noun(hold)),
            (None, false) => format!(", or {} has not held ever since", parts.noun(hold)),
        }));
        let predicate =
            format!("is {}{directly}preceded by {noun}{rest}", if is_found { "" } else { "not " });
        let sentence = match !is_found && !is_directly && rest.is_empty() {
            true => format!("{noun} never {verb}s up to {from}"),
            false => format!("{from} {predicate}"),
        };
        Some((predicate, sentence))
    }

    /// The step that an operator which looks back has found, if that is still known.
    fn found(&mut self, fact: &Fact) -> Option<Mark> {
        let plan = self.inquiry.evaluator.plan;
        let test = plan.test_of[&fact.node];
        let &Test::Since(lookback) = plan.test(test.id) else { return None };
        self.inquiry.can_evaluate(&fact.step, (vec![test], Vec::new())).then_some(())?;
        self.inquiry
            .evaluator
            .look_back(&plan.lookbacks[lookback], &fact.step, &fact.named)
            .ok()?
            .found
    }

    /// For an operator both of whose `operands` matter.
    fn both(
        &mut self,
        cause: &Cause,
        is_iff: bool,
        operands: [NodeId; 2],
        forks: usize,
    ) -> Option<Statement> {
        let fact = &cause.fact;
        let truths = match operands.map(|it| self.inquiry.truth(&fact.with(it, true))) {
            _ if !is_iff => [fact.holds; 2],
            [Some(left), _] => [left, left == fact.holds],
            [_, Some(right)] => [right == fact.holds, right],
            [None, None] => return None,
        };
        let [left, right] = [0, 1].map(|side| {
            let part = self
                .inquiry
                .follow(Cause { fact: fact.with(operands[side], truths[side]), ..cause.clone() });
            let statement = self.state(&part, forks - 1);
            let [outer, inner] = [cause, &part]
                .map(|it| it.trigger.as_ref().map(|it| (it.node, it.step.position.index)));
            if outer == inner {
                statement
            } else {
                Statement { predicate: None, sentence: self.complete(part.trigger, statement) }
            }
        });
        let link = if is_iff && !fact.holds { "but" } else { "and" };
        let join = |left: String, right: String| {
            if left == right { left } else { format!("{left}, {link} {right}") }
        };
        Some(Statement {
            predicate: left.predicate.zip(right.predicate).map(|(left, right)| join(left, right)),
            sentence: join(left.sentence, right.sentence),
        })
    }

    /// Why the watcher of a cause cares about its step, as the end of a sentence.
    fn demand(&self, Cause { fact, watcher, .. }: &Cause) -> String {
        let (Some(watcher), parts) = (watcher, self.parts()) else { return String::new() };
        let node = &parts.formula[watcher.node];
        match (node.in_ltl(), node.bound()) {
            (Node::Unary(..), Some(bound)) => {
                format!(
                    ", after {}",
                    elapsed(bound, fact.step.position.distance(watcher.step.position, bound))
                )
            }
            _ if watcher.holds => String::new(),
            (Node::Binary(Until | WeakUntil, _, goal) | Node::Binary(Release, goal, _), None) => {
                format!(", before any {}", parts.noun(goal))
            }
            (Node::Binary(Until, _, goal), Some(_)) => {
                format!(", before {} comes {}", parts.noun(goal), parts.window(watcher.node))
            }
            _ => String::new(),
        }
    }

    /// A step that set a rule off, with the values that did so and those that are read there by name.
    fn subject(&mut self, trigger: &Fact) -> String {
        let (plan, step) = (self.inquiry.evaluator.plan, &trigger.step);
        let is_called = |name: &Arc<str>| {
            let named = plan
                .names
                .iter()
                .position(|it| it == name)
                .and_then(|it| trigger.named.get(it as u32));
            named.is_some_and(|event| event.place == step.event.place)
        };
        let values = self.parts().named_values(is_called, |name| self.attribute(name, step));
        let place = self.place(&step.mark(), &values);
        let parts = self.parts();
        match (&parts.formula[trigger.node], parts.sides(And, trigger.node)) {
            (Node::Last, _) => format!("{place}, the last,"),
            (Node::Comparison(_) | Node::Predicate(_), _) => {
                format!("{place}{},", self.condition(trigger))
            }
            (_, Some((event, _)))
                if parts.is_event(event) && parts.is_qualified_event(trigger.node) =>
            {
                let noun = parts.noun(trigger.node);
                let condition = self.condition(trigger);
                format!(
                    "{noun} at {place}{condition}{}",
                    if condition.is_empty() { "" } else { "," }
                )
            }
            _ => format!("{} at {place}", parts.noun(trigger.node)),
        }
    }

    /// The values with which a step meets a condition: `, where crp is 240`.
    fn condition(&mut self, fact: &Fact) -> String {
        let test = self.parts().sides(And, fact.node).map_or(fact.node, |sides| sides.1);
        let is_test =
            matches!(self.parts().formula[test], Node::Comparison(_) | Node::Predicate(_));
        let values = is_test.then(|| self.read(&fact.with(test, true))).flatten();
        values.map_or_else(String::new, |values| format!(", where {values}"))
    }

    /// The values that a predicate read, in brackets.
    fn values(&mut self, fact: &Fact) -> String {
        self.read(fact).map_or_else(String::new, |values| format!(" ({values})"))
    }

    fn read(&mut self, fact: &Fact) -> Option<String> {
        let test = self.inquiry.evaluator.plan.test_of[&fact.node];
        self.inquiry.can_evaluate(&fact.step, (vec![test], Vec::new())).then_some(())?;
        let parts = Parts::new(self.parts().formula);
        let own =
            parts.formula[fact.node].attribute().and_then(|name| self.attribute(name, &fact.step));
        Some(parts.values(fact.node, |_| own, |term, limit| self.term(fact, term, limit)))
    }

    fn term(&mut self, fact: &Fact, term: NodeId, limit: Option<Nanos>) -> Option<String> {
        let (evaluator, formula) = (&mut *self.inquiry.evaluator, self.inquiry.parts.formula);
        let (plan, sample, id) =
            (evaluator.plan, &evaluator.signature.sample, evaluator.plan.value_of[&term]);
        let value = evaluator.value(id, &fact.step, &fact.named).ok()??;
        let mut text =
            value.spell(Unit::of_term(&formula.subformula(term), sample), limit, sample.calendar());
        let mut source = None;
        match (&plan.values[id].0, &formula[term]) {
            (&Value::Attribute(name, slot, _), _) => {
                let event = name.map_or(Some(&fact.step.event), |name| fact.named.get(name))?;
                text = event.value(slot)?.to_string();
                source =
                    name.map(|_| event.place.clone()).filter(|it| *it != fact.step.event.place);
            }
            (&Value::Lookback(lookback), Node::Term(Term::Previous { .. } | Term::Since(_))) => {
                let answer =
                    evaluator.look_back(&plan.lookbacks[lookback], &fact.step, &fact.named);
                source = answer.ok()?.found.map(|it| it.place);
            }
            _ => {}
        }
        Some(
            quote(&text)
                + &source.map_or_else(String::new, |it| format!(", from {}", self.line(&it))),
        )
    }

    fn attribute(&self, name: &str, step: &Step) -> Option<String> {
        let slot = self.inquiry.evaluator.signature.attributes.find(name)?;
        Some(quote(&step.event.value(slot as usize)?.text()))
    }

    fn verdict(&mut self, fact: &Fact) -> String {
        let verb = if fact.holds { "holds" } else { "does not hold" };
        let at =
            if fact.step.event.is_blank() { String::new() } else { self.at(&fact.step.mark()) };
        format!("{} {verb}{at}", self.parts().noun(fact.node))
    }

    /// ` at line 7 (…)`, for a step that the violation may come down to.
    fn at(&mut self, mark: &Mark) -> String {
        if mark.position.index > self.latest.position.index {
            self.latest = mark.clone();
        }
        format!(" at {}", self.place(mark, &[]))
    }

    /// `line 7 (2024-03-09 16:00:02, fd 52)`
    fn place(&self, mark: &Mark, values: &[String]) -> String {
        if mark.place == self.first.place {
            self.has_named_first.set(true);
        }
        let [first, time] = [&self.first, mark].map(|it| (self.spell_time)(it.position.time));
        let date = first
            .as_ref()
            .filter(|_| mark.place != self.first.place)
            .and_then(|it| it.split_inclusive(' ').next());
        // Another step on the day of the first needs no date.
        let time = time.map(|it| {
            date.filter(|date| date.ends_with(' '))
                .and_then(|date| it.strip_prefix(date))
                .unwrap_or(&it)
                .to_owned()
        });
        let notes: Vec<_> = time.into_iter().chain(values.iter().cloned()).collect();
        let line = self.line(&mark.place);
        if notes.is_empty() { line } else { format!("{line} ({})", notes.join(", ")) }
    }

    fn line(&self, place: &Place) -> String {
        match place.file == self.first.place.file {
            true => format!("line {}", place.line),
            false => format!("line {} of {}", place.line, quote(&place.file)),
        }
    }
}

impl Cause {
    /// Whether the fact is an `F` or the like, one step after its trigger, so that it can be said of the trigger.
    fn is_prompt(&self, parts: &Parts<'_>) -> bool {
        let is_next = |it: &Fact| {
            let is_at_trigger = self
                .trigger
                .as_ref()
                .is_some_and(|trigger| trigger.step.position.index == it.step.position.index);
            is_at_trigger && matches!(parts.formula[it.node], Node::Unary(Next | WeakNext, _))
        };
        matches!(
            parts.formula[self.fact.node],
            Node::Unary(Eventually, _) | Node::Binary(Until, ..)
        ) && self.watcher.as_ref().is_some_and(is_next)
    }
}
