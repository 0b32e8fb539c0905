//! The phrases of a violation's reason: a step's line and time, and the values that are read there.

use std::cell::Cell;
use std::sync::Arc;

use super::blame::{CauseFinder, Fact};
use super::event::Location;
use super::plan::Value;
use super::step::{Mark, Step};
use super::violation::TimeSpeller;
use crate::eval::Unit;
use crate::explain::phrases::{Parts, quote};
use crate::formula::Binary::And;
use crate::formula::{Node, NodeId, Term};
use crate::time::Nanos;

pub(super) struct ReasonWriter<'a, 'e> {
    pub(super) finder: CauseFinder<'a, 'e>,
    spell_time: &'a TimeSpeller,
    /// The step at which the rule was evaluated. `has_named_first` says whether the text mentions
    /// it yet.
    first: Mark,
    pub(super) has_named_first: Cell<bool>,
    /// The latest step that is involved in the violation.
    pub(super) latest: Mark,
}

impl<'a, 'e> ReasonWriter<'a, 'e> {
    pub(super) fn new(
        finder: CauseFinder<'a, 'e>,
        spell_time: &'a TimeSpeller,
        first: &Step,
    ) -> Self {
        Self {
            finder,
            spell_time,
            first: first.mark(),
            has_named_first: false.into(),
            latest: first.mark(),
        }
    }

    pub(super) fn parts(&self) -> &Parts<'a> {
        &self.finder.parts
    }

    /// Describes the step that triggered a rule, with the values responsible and the values that
    /// are read through its name.
    pub(super) fn subject(&mut self, trigger: &Fact) -> String {
        let (plan, step) = (self.finder.evaluator.plan, &trigger.step);
        let is_called = |name: &Arc<str>| {
            let named = plan.name(name).and_then(|it| trigger.named.get(it));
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
    pub(super) fn condition(&mut self, fact: &Fact) -> String {
        let test = self.parts().sides(And, fact.node).map_or(fact.node, |sides| sides.1);
        let is_test =
            matches!(self.parts().formula[test], Node::Comparison(_) | Node::Predicate(_));
        let values = is_test.then(|| self.read(&fact.with(test, true))).flatten();
        values.map_or_else(String::new, |values| format!(", where {values}"))
    }

    /// The values that a predicate read, in brackets.
    pub(super) fn values(&mut self, fact: &Fact) -> String {
        self.read(fact).map_or_else(String::new, |values| format!(" ({values})"))
    }

    fn read(&mut self, fact: &Fact) -> Option<String> {
        let test = self.finder.evaluator.plan.test_of[&fact.node];
        self.finder.can_evaluate(&fact.step, (vec![test], Vec::new())).then_some(())?;
        let parts = Parts::new(self.parts().formula);
        let own =
            parts.formula[fact.node].attribute().and_then(|name| self.attribute(name, &fact.step));
        Some(parts.values(fact.node, |_| own, |term, limit| self.term(fact, term, limit)))
    }

    fn term(&mut self, fact: &Fact, term: NodeId, limit: Option<Nanos>) -> Option<String> {
        let (evaluator, formula) = (&mut *self.finder.evaluator, self.finder.parts.formula);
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
        let slot = self.finder.evaluator.signature.attributes.find(name)?;
        Some(quote(&step.event.value(slot as usize)?.text()))
    }

    pub(super) fn verdict(&mut self, fact: &Fact) -> String {
        let verb = if fact.holds { "holds" } else { "does not hold" };
        let at =
            if fact.step.event.is_blank() { String::new() } else { self.at(&fact.step.mark()) };
        format!("{} {verb}{at}", self.parts().noun(fact.node))
    }

    /// Returns ` at line 7 (…)`, and records that the step is involved in the violation.
    pub(super) fn at(&mut self, mark: &Mark) -> String {
        if mark.position.index > self.latest.position.index {
            self.latest = mark.clone();
        }
        format!(" at {}", self.place(mark, &[]))
    }

    /// `line 7 (2024-03-09 16:00:02, fd 52)`
    pub(super) fn place(&self, mark: &Mark, values: &[String]) -> String {
        let mut time = (self.spell_time)(mark.position.time);
        if mark.place == self.first.place {
            self.has_named_first.set(true);
        } else if let Some((time, first)) =
            time.as_mut().zip((self.spell_time)(self.first.position.time))
        {
            // A step on the same day as the first step needs no date.
            let date = &first[..first.find(' ').map_or(0, |space| space + 1)];
            *time = time.strip_prefix(date).unwrap_or(time).into();
        }
        let notes: Vec<_> = time.into_iter().chain(values.iter().cloned()).collect();
        let line = self.line(&mark.place);
        if notes.is_empty() { line } else { format!("{line} ({})", notes.join(", ")) }
    }

    fn line(&self, place: &Location) -> String {
        match place.file == self.first.place.file {
            true => format!("line {}", place.line),
            false => format!("line {} of {}", place.line, quote(&place.file)),
        }
    }
}
