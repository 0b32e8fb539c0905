//! Evaluates a test or a term at a step, as far as the steps so far decide it.

use std::borrow::Cow;

use super::evaluator::Evaluator;
use super::plan::{Kind, Lookback, Search, Signed, Test, TestId, Value, ValueId};
use super::residual::{Chain, Link, Outcome, Shape, Tail};
use super::step::{Answer, Bindings, Key, Step};
use super::summary::Summary;
use crate::eval::{Scalar, Total};
use crate::number::Exact;
use crate::time::Nanos;

/// Signals that a term depends on steps that have not arrived. Holds the time at which the clock
/// alone may decide the term.
pub(super) struct Undecided(Nanos);

type Decided<T> = Result<T, Undecided>;

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub(super) fn test(&mut self, test: Signed, step: &Step, named: &Bindings) -> Outcome {
        // A proposition rules out most steps, so it is checked inline.
        match *self.plan.test(test.id) {
            Test::Proposition(slot) => Outcome::Known(step.event.holds(slot) != test.is_negated),
            _ => self.compound(test.id, step, named).negated_if(test.is_negated),
        }
    }

    fn compound(&mut self, id: TestId, step: &Step, named: &Bindings) -> Outcome {
        let plan = self.plan;
        match *plan.test(id) {
            Test::All(ref parts) => self.all(id, parts, step, named),
            Test::Iff([a, b]) => self.test(a, step, named).iff(self.test(b, step, named)),
            Test::Name(name, test) => self.test(test, step, &named.with(name, &step.event)),
            Test::Until(_) => self.until(id, step, named),
            Test::Since(lookback) => self.since(id, &plan.lookbacks[lookback], step, named),
            _ => self.predicate(id, step, named),
        }
    }

    #[inline]
    fn all(&mut self, id: TestId, parts: &[Signed], step: &Step, named: &Bindings) -> Outcome {
        let mut open = None;
        for &part in parts {
            match self.test(part, step, named) {
                Outcome::Known(true) => {}
                Outcome::Known(false) => return Outcome::Known(false),
                outcome @ Outcome::Open(_) => open = Some(self.both(id, open, outcome, step)),
            }
        }
        open.unwrap_or(Outcome::Known(true))
    }

    /// Adds one more `part` to the conjunction `id`, whose earlier parts gave `so_far`.
    fn both(&mut self, id: TestId, so_far: Option<Outcome>, part: Outcome, step: &Step) -> Outcome {
        let Some(so_far) = so_far else { return part };
        let mut chain = Chain::new(id, step.position, Tail::Known(true));
        let is_refuted = [so_far, part].into_iter().any(|it| self.join(&mut chain, false, it));
        if is_refuted { Outcome::Known(false) } else { chain.finish() }
    }

    /// Adds a link to a chain that is not an until. Returns whether the link decides the rest of
    /// the chain.
    fn join(&self, chain: &mut Chain, decides: bool, outcome: Outcome) -> bool {
        let truth = match outcome {
            Outcome::Known(truth) => Some(truth),
            Outcome::Open(residual) => {
                chain.link(Link { decides, residual, step: None }, self.plan)
            }
        };
        truth == Some(decides)
    }

    /// Evaluates a test whose operands are terms, not other tests.
    pub(super) fn predicate(&mut self, id: TestId, step: &Step, named: &Bindings) -> Outcome {
        let deadline = match self.holds(id, step, named) {
            Ok(truth) => return Outcome::Known(truth),
            Err(Undecided(deadline)) => deadline,
        };
        if self.retried.is_none_or(|it| it.index > step.position.index) {
            self.retried = Some(step.position);
        }
        Outcome::of(Shape::Retry {
            test: id,
            step: self.keep(step),
            named: named.clone(),
            deadline,
        })
    }

    #[inline]
    fn holds(&mut self, id: TestId, step: &Step, named: &Bindings) -> Decided<bool> {
        Ok(match *self.plan.test(id) {
            Test::Comparison(slot, ref test) => step.event.value(slot).is_some_and(|value| {
                let hides_unit = || {
                    test.literal.ignores_unit_of(value)
                        && !self.signature.profile(slot).has_one_unit
                };
                test.accepts(value) && !hides_unit()
            }),
            Test::Compare(relation, coercion, [a, b]) => {
                let Some(a) = self.value(a, step, named)? else { return Ok(false) };
                self.value(b, step, named)?.is_some_and(|b| a.compares(relation, &b, coercion))
            }
            Test::Is(value, relation, ref literal) => self
                .value(value, step, named)?
                .is_some_and(|it| it.compares_with(relation, literal)),
            Test::Has(value) => self.value(value, step, named)?.is_some(),
            Test::Matches(value, ref pattern) => {
                self.value(value, step, named)?.is_some_and(|it| pattern.is_match(&it.text()))
            }
            _ => unreachable!("`test` and `compound` take the others"),
        })
    }

    pub(super) fn value<'s>(
        &mut self,
        id: ValueId,
        step: &'s Step,
        named: &'s Bindings,
    ) -> Decided<Option<Scalar<'s>>>
    where
        'a: 's,
    {
        let (plan, calendar) = (self.plan, self.signature.sample.calendar());
        let text = |text: &'s str, coercion| Scalar::read(text.into(), coercion, false, calendar);
        Ok(match plan.values[id].0 {
            Value::Constant(Scalar::Text(ref text)) => Some(Scalar::Text(Cow::Borrowed(text))),
            Value::Constant(ref number) => Some(number.clone()),
            Value::Attribute(name, slot, coercion) => {
                let event = name.map_or(Some(&step.event), |name| named.get(name));
                let value = event.and_then(|event| event.value(slot));
                value.and_then(|value| self.signature.profile(slot).read(value, coercion, calendar))
            }
            Value::Arithmetic(op, [a, b]) => {
                let (a, b) = (self.value(a, step, named)?, self.value(b, step, named)?);
                let numbers = a.and_then(Scalar::number).zip(b.and_then(Scalar::number));
                numbers.and_then(|(a, b)| op.apply(&a, &b)).map(Scalar::Number)
            }
            Value::Lookback(lookback) => {
                self.look_back(&plan.lookbacks[lookback], step, named)?.value
            }
            Value::Time => {
                (!step.event.is_blank()).then(|| Scalar::Number(Exact::seconds(step.position.time)))
            }
            Value::Calendar(part, coercion, value) => self
                .value(value, step, named)?
                .and_then(|it| it.date_part(part, coercion, calendar)),
            Value::Activity(coercion) => match step.event.symbol.as_ref().map(|it| &it.names[..]) {
                Some([event]) => Some(text(event, coercion)),
                _ => None,
            },
            Value::Case(coercion) => Some(text(&step.event.case, coercion)),
        })
    }

    /// Builds a key from terms that do not look ahead. Returns `None` if any term has no value.
    #[inline(always)]
    pub(super) fn key(&mut self, terms: &[ValueId], step: &Step, named: &Bindings) -> Option<Key> {
        let mut key = Key::default();
        for &term in terms {
            key.0.push(self.value(term, step, named).ok()??.into());
        }
        Some(key)
    }

    #[inline(always)]
    pub(super) fn passes(&mut self, guard: &[Signed], step: &Step) -> bool {
        guard.iter().all(|&test| self.test(test, step, &Bindings::NONE).known() == Some(true))
    }

    /// The step's key for a search, if the step passes the search's guard.
    #[inline(always)]
    pub(super) fn offer(&mut self, search: &Search, step: &Step) -> Option<Key> {
        self.passes(&search.guard, step)
            .then(|| self.key(&search.step_keys, step, &Bindings::NONE))?
    }

    /// Copies `step` with its summaries' answers, so that it can still be evaluated after later
    /// steps arrive.
    pub(super) fn keep(&mut self, step: &Step) -> Step {
        let plan = self.plan;
        if !self.is_now(step) || plan.retention.summaries.is_empty() {
            return step.clone();
        }
        let answer = |&id: &usize| {
            let lookback = Some(&plan.lookbacks[id]).filter(|it| !it.is_keyed());
            lookback.and_then(|it| self.recall(it, step, &Bindings::NONE)).unwrap_or_default()
        };
        Step { answers: plan.retention.summaries.iter().map(answer).collect(), ..step.clone() }
    }

    /// The answer of a lookback's summary at this step, if it is available.
    #[inline(always)]
    pub(super) fn recall(
        &mut self,
        lookback: &Lookback,
        step: &Step,
        named: &Bindings,
    ) -> Option<Answer> {
        let index = lookback.summary?;
        if !self.is_now(step) {
            return step.answers.get(index).filter(|_| !lookback.is_keyed()).cloned();
        }
        let key = self.key(&lookback.at.named_keys, step, named);
        let mut empty = Summary::Empty;
        let summary = self.summaries.get_mut(index).unwrap_or(&mut empty);
        Some(summary.answer(lookback, key.as_ref(), step.position))
    }

    #[inline]
    fn since(&mut self, id: TestId, lookback: &Lookback, step: &Step, named: &Bindings) -> Outcome {
        if let Some(answer) = self.recall(lookback, step, named) {
            return Outcome::Known(answer.found.is_some());
        }
        let mut chain = Chain::new(id, step.position, Tail::Known(false));
        for earlier in self.window(lookback, step).rev() {
            if step.position.has_reached(earlier.position, lookback.bound) {
                let goal = self.test(lookback.at.test, earlier, named);
                if self.join(&mut chain, true, goal) {
                    chain.tail = Tail::Known(true);
                    break;
                }
            }
            let hold = lookback.lapse.as_ref().map(|lapse| self.test(!lapse.test, earlier, named));
            if hold.is_some_and(|hold| self.join(&mut chain, false, hold)) {
                break;
            }
        }
        chain.finish()
    }

    /// Evaluates a lookback. Without a summary it scans the retained steps, and ignores its
    /// `lapse`.
    pub(super) fn look_back(
        &mut self,
        lookback: &Lookback,
        step: &Step,
        named: &Bindings,
    ) -> Decided<Answer> {
        if let Some(answer) = self.recall(lookback, step, named) {
            return Ok(answer);
        }
        let mut total = Total::default();
        for earlier in self.window(lookback, step).rev() {
            let fits = step.position.has_reached(earlier.position, lookback.bound)
                && match self.test(lookback.at.test, earlier, named) {
                    Outcome::Known(truth) => truth,
                    Outcome::Open(residual) => return Err(Undecided(residual.deadline(self.plan))),
                };
            let Some(value) =
                fits.then(|| self.contribution(lookback, earlier, named)).transpose()?.flatten()
            else {
                continue;
            };
            let Kind::Total(fold) = lookback.kind else {
                return Ok(Answer::of_step(lookback, earlier.mark(), value, step.position));
            };
            total.add(fold, false, (), value.and_then(Scalar::number).unwrap_or(Exact::ZERO));
        }
        Ok(if let Kind::Total(fold) = lookback.kind {
            Answer::of_total(total.value(fold))
        } else {
            Answer::default()
        })
    }

    /// What a step that matches a lookback contributes: `None` if it does not count, and otherwise
    /// its value, if the lookback has a term.
    #[inline]
    pub(super) fn contribution(
        &mut self,
        lookback: &Lookback,
        step: &Step,
        named: &Bindings,
    ) -> Decided<Option<Option<Scalar<'static>>>> {
        let Some(term) = lookback.value else { return Ok(Some(None)) };
        let counts =
            |it: &Scalar<'_>| lookback.kind == Kind::Latest || matches!(it, Scalar::Number(_));
        Ok(self.value(term, step, named)?.filter(counts).map(|it| Some(it.into_owned())))
    }

    /// The retained steps in a lookback's window from `step`, including steps that are too recent
    /// for its lower bound.
    fn window(
        &self,
        lookback: &Lookback,
        step: &Step,
    ) -> impl DoubleEndedIterator<Item = &'a Step> + use<'a> {
        let too_old =
            self.history.partition_point(|it| step.position.is_past(it.position, lookback.bound));
        let end = step.position.index + u64::from(!lookback.is_strict);
        let last = self.history.partition_point(|it| it.position.index < end);
        self.history
            .range(too_old.min(last)..last)
            .chain(self.now.filter(|it| it.position.index < end))
    }
}
