//! Traces a failure back to the subformula and the step that cause it.
//!
//! A monitor has discarded most steps. The search is limited to the step at which the rule was
//! evaluated, the current step, and the untils that were just decided.

use super::evaluator::Evaluator;
use super::plan::{Plan, Signed, Test, Value, ValueId};
use super::step::{Bindings, Step};
use crate::explain::phrases::Parts;
use crate::formula::Binary::{And, Implies, Or, Release, Until, WeakUntil};
use crate::formula::Unary::Not;
use crate::formula::{Direction, Node, NodeId};

/// A subformula at a step, and its truth value there.
#[derive(Clone)]
pub(super) struct Fact {
    pub(super) node: NodeId,
    pub(super) holds: bool,
    pub(super) step: Step,
    pub(super) named: Bindings,
}

/// The fact that causes a verdict.
#[derive(Clone)]
pub(super) struct Cause {
    pub(super) fact: Fact,
    /// The nearest condition that made the fact matter.
    pub(super) trigger: Option<Fact>,
    /// The nearest future operator, below the trigger, that reached the fact's step.
    pub(super) watcher: Option<Fact>,
}

pub(super) struct CauseFinder<'a, 'e> {
    pub(super) evaluator: &'a mut Evaluator<'e>,
    pub(super) parts: Parts<'a>,
}

impl Cause {
    pub(super) fn of(fact: Fact) -> Self {
        Self { fact, trigger: None, watcher: None }
    }
}

impl Fact {
    /// Another subformula at the same step.
    pub(super) fn with(&self, node: NodeId, holds: bool) -> Self {
        Self { node, holds, ..self.clone() }
    }
}

impl CauseFinder<'_, '_> {
    /// Descends into the formula while a single operand at a single step explains its operator's
    /// truth value.
    pub(super) fn follow(&mut self, mut cause: Cause) -> Cause {
        while let Some(deeper) = self.deeper(&cause) {
            cause = deeper;
        }
        cause
    }

    fn deeper(&mut self, cause: &Cause) -> Option<Cause> {
        let (fact, formula) = (&cause.fact, self.parts.formula);
        let same_step = |node, holds| Some(Cause { fact: fact.with(node, holds), ..cause.clone() });
        let owed = |fact: &Fact, condition, owed, holds| {
            Some(Cause {
                trigger: Some(fact.with(condition, true)),
                ..Cause::of(fact.with(owed, holds))
            })
        };
        match (&formula[fact.node], fact.holds) {
            (&Node::Unary(Not, a), holds) => same_step(a, !holds),
            (&Node::Named(ref name, op, a, b), holds) => {
                let name = self.evaluator.plan.name(name)?;
                let is_named = holds == (op == And) || self.truth(&fact.with(a, true))?;
                let named = Fact { named: fact.named.with(name, &fact.step.event), ..fact.clone() };
                if is_named { owed(&named, a, b, holds) } else { same_step(a, false) }
            }
            (_, false) if self.parts.implication(fact.node).is_some() => {
                let (a, b) = self.parts.implication(fact.node)?;
                owed(fact, a, b, false)
            }
            (&Node::Binary(And, a, b), true)
                if self.parts.is_local(a) && !self.parts.is_local(b) =>
            {
                owed(fact, a, b, true)
            }
            (&Node::Binary(op @ (And | Or | Implies), a, b), holds) if holds == (op != And) => {
                let (node, holds) = self.culprit(fact, [(a, op == Or), (b, holds)])?;
                same_step(node, holds)
            }
            (node, holds) if node.direction() == Some(Direction::Future) => {
                let operand = match (node.in_ltl(), holds) {
                    (Node::Unary(_, a) | Node::Binary(Until | WeakUntil, a, _), false)
                    | (Node::Unary(_, a) | Node::Binary(Release, a, _), true) => a,
                    (Node::Binary(_, _, b), _) => b,
                    _ => return None,
                };
                let step = self.decision(fact)??;
                let watched = Fact { step, ..fact.with(operand, holds) };
                Some(Cause {
                    fact: watched,
                    watcher: Some(fact.clone()),
                    trigger: cause.trigger.clone(),
                })
            }
            _ => None,
        }
    }

    /// Picks the operand that has its given truth value at the step of `fact`. At least one of the
    /// two does.
    fn culprit(&mut self, fact: &Fact, operands: [(NodeId, bool); 2]) -> Option<(NodeId, bool)> {
        let is_so = operands.map(|(node, holds)| self.truth(&fact.with(node, holds)));
        let index = match is_so {
            [Some(true), _] | [_, Some(false)] => 0,
            [_, Some(true)] | [Some(false), _] => 1,
            // A failure that was just decided must come from an until that was also just decided.
            [None, None] => match operands.map(|(node, _)| self.has_decision(node)) {
                [first, second] if first != second => usize::from(second),
                _ => return None,
            },
        };
        Some(operands[index])
    }

    /// Whether `fact` is correct, or `None` if that can no longer be determined.
    pub(super) fn truth(&mut self, fact: &Fact) -> Option<bool> {
        let test = self.evaluator.plan.test_of[&fact.node];
        if self.can_evaluate(&fact.step, (vec![test], Vec::new())) {
            let decided = self.evaluator.decided.len();
            let truth = self.evaluator.test(test, &fact.step, &fact.named).known();
            self.evaluator.decided.truncate(decided);
            return truth.map(|truth| truth == fact.holds);
        }
        None
    }

    /// Whether these tests and terms still evaluate at `step` as they did when that step arrived.
    pub(super) fn can_evaluate(&self, step: &Step, parts: (Vec<Signed>, Vec<ValueId>)) -> bool {
        self.evaluator.is_now(step) || is_stored(self.evaluator.plan, parts)
    }

    /// If the until of `fact` has just been decided, returns the deciding step, or `Some(None)` if
    /// its window or trace ended.
    pub(super) fn decision(&self, fact: &Fact) -> Option<Option<Step>> {
        let key = (self.evaluator.plan.test_of[&fact.node].id, fact.step.position.index);
        let mut decisions = self.evaluator.decided.iter().rev();
        decisions.find(|it| (it.test, it.start) == key).map(|it| it.step.clone())
    }

    fn has_decision(&self, node: NodeId) -> bool {
        let (formula, test) = (self.parts.formula, self.evaluator.plan.test_of.get(&node));
        let is_decided = |test: &Signed| self.evaluator.decided.iter().any(|it| it.test == test.id);
        test.is_some_and(is_decided) || formula[node].operands().any(|it| self.has_decision(it))
    }
}

/// Whether these tests and terms read only data that is stored with a retained step.
fn is_stored(plan: &Plan, (tests, values): (Vec<Signed>, Vec<ValueId>)) -> bool {
    let has_answer =
        |id: usize| plan.lookbacks[id].summary.is_some() && !plan.lookbacks[id].is_keyed();
    let of_test = |test: Signed| match plan.test(test.id) {
        Test::Until(_) => false,
        &Test::Since(lookback) => has_answer(lookback),
        test => is_stored(plan, plan.parts_of_test(test)),
    };
    let of_value = |id: ValueId| match &plan.values[id].0 {
        &Value::Lookback(lookback) => has_answer(lookback),
        value => is_stored(plan, plan.parts_of_value(value)),
    };
    tests.into_iter().all(of_test) && values.into_iter().all(of_value)
}
