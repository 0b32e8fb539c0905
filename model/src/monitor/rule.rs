//! Checks one formula on one trace, as the steps arrive.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::agenda::Agenda;
use super::compile::{Compiler, check_size};
use super::evaluator::Evaluator;
use super::event::{Event, Signature};
use super::memory::{EvalContext, Memory};
use super::plan::{Growth, Plan, Signed};
use super::residual::Outcome;
use super::step::{Bindings, Step};
use crate::eval::EvalError;
use crate::explain::trigger_in;
use crate::formula::{Binary, Formula, Node, NodeId, Unary};
use crate::time::Nanos;

/// A formula with its expected verdict, split into parts that must all hold.
pub(super) struct Rule {
    pub(super) formula: Formula,
    pub(super) plan: Plan,
    pub(super) parts: Vec<Part>,
    /// Whether each step at which the rule fails is reported as a separate violation.
    reports_each: bool,
}

pub(super) struct Part {
    pub(super) node: NodeId,
    pub(super) truth: bool,
    /// Whether the part is evaluated at every step, like the body of a `G`, or only at the first
    /// step.
    pub(super) is_repeated: bool,
    pub(super) test: Signed,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Check {
    memory: Memory,
    agenda: Agenda,
    /// Once there is a verdict, the other fields are cleared.
    pub(super) verdict: Option<bool>,
}

/// A callback for a part that has failed, with the step at which the part was evaluated.
pub(super) trait OnFailure: FnMut(&mut Evaluator<'_>, &Part, &Step) {}

impl<F: FnMut(&mut Evaluator<'_>, &Part, &Step)> OnFailure for F {}

impl Rule {
    /// If `may_repeat` is set, a rule of the form `G(a -> …)` reports a violation for each failing
    /// step.
    pub(super) fn new(
        formula: &Formula,
        wanted: bool,
        may_repeat: bool,
        signature: &mut Signature,
    ) -> Result<Self, EvalError> {
        check_size(formula)?;
        let compiler = Compiler::new(formula.nodes(), signature)?;
        let (mut parts, mut pending) = (Vec::new(), vec![(formula.root(), wanted)]);
        while let Some((id, truth)) = pending.pop() {
            let (node, is_repeated) = match (&formula[id], truth) {
                (&Node::Unary(Unary::Always, a), true)
                | (&Node::Unary(Unary::Eventually, a), false) => (a, true),
                (&Node::Unary(Unary::Not, a), _) => {
                    pending.push((a, !truth));
                    continue;
                }
                (&Node::Binary(Binary::And, a, b), true)
                | (&Node::Binary(Binary::Or, a, b), false) => {
                    pending.extend([(b, truth), (a, truth)]);
                    continue;
                }
                _ => (id, false),
            };
            parts.push(Part { node, truth, is_repeated, test: compiler.test(node, truth)? });
        }
        let plan = compiler.finish(&Vec::from_iter(parts.iter().map(|it| it.test)), &[])?;
        let reports_each =
            may_repeat && wanted && trigger_in(formula.nodes(), formula.root()).is_some();
        Ok(Self { formula: formula.clone(), plan, parts, reports_each })
    }

    /// What the rule's memory grows with, apart from obligations that get decided, and the
    /// subformula responsible.
    pub(super) fn growth(&self) -> Option<(Growth, NodeId)> {
        let of_start =
            self.parts.iter().find(|it| !it.is_repeated).map(|it| (Growth::Cases, it.node));
        let bodies = self.parts.iter().filter(|it| it.is_repeated);
        let endless = bodies.filter_map(|it| self.never_met(it.node, it.truth));
        let growth = if self.reports_each { Growth::Firings } else { Growth::Cases };
        let all =
            endless.map(|node| (growth, node)).chain(of_start).chain(self.plan.retention.growth);
        all.max_by_key(|it| it.0)
    }

    /// Finds an operator that only the end of the trace can satisfy, such as an unbounded `G`, and
    /// that `id` needs in order to have this truth value.
    fn never_met(&self, id: NodeId, truth: bool) -> Option<NodeId> {
        let node = &self.formula[id];
        let is_endless = !node.looks_back() && node.bound().is_none_or(|it| it.high.is_none());
        match (node.in_ltl(), truth) {
            (Node::Unary(Unary::Always, _), true) | (Node::Unary(Unary::Eventually, _), false)
                if is_endless =>
            {
                Some(id)
            }
            (Node::Unary(op, a), _) => self.never_met(a, truth != (op == Unary::Not)),
            (Node::Binary(op, a, b), _) => self
                .never_met(a, truth != (op == Binary::Implies))
                .or_else(|| self.never_met(b, truth)),
            _ => None,
        }
    }
}

impl Check {
    #[inline]
    pub(super) fn step(
        &mut self,
        rule: &Rule,
        eval_context: &mut EvalContext<'_>,
        event: &Rc<Event>,
        mut fail: impl OnFailure,
    ) {
        if self.verdict.is_some() {
            return;
        }
        let (agenda, is_first) = (&mut self.agenda, !self.memory.has_steps());
        let is_broken = self.memory.step(&rule.plan, eval_context, event, |evaluator, step| {
            if progress(agenda, rule, evaluator, &mut fail) {
                return true;
            }
            for (index, part) in
                rule.parts.iter().enumerate().filter(|it| is_first || it.1.is_repeated)
            {
                evaluator.decided.clear();
                match evaluator.test(part.test, step, &Bindings::NONE) {
                    Outcome::Known(true) => {}
                    Outcome::Known(false) => {
                        fail(evaluator, part, step);
                        return !rule.reports_each;
                    }
                    Outcome::Open(residual) => {
                        agenda.add(evaluator, index, step, residual, !rule.reports_each)
                    }
                }
            }
            false
        });
        self.conclude(rule, is_broken, false);
    }

    /// Advances time to `clock`, or ends the trace if `clock` is `None`.
    pub(super) fn pause(
        &mut self,
        rule: &Rule,
        eval_context: &mut EvalContext<'_>,
        clock: Option<Nanos>,
        mut fail: impl OnFailure,
    ) {
        if self.verdict.is_none() && self.memory.has_steps() {
            let agenda = &mut self.agenda;
            let is_broken = self
                .memory
                .pause(&rule.plan, eval_context, clock, |it| progress(agenda, rule, it, &mut fail));
            self.conclude(rule, is_broken, clock.is_none());
        }
    }

    /// The earliest time at which the clock alone changes this state.
    #[inline]
    pub(super) fn alarm(&self, rule: &Rule) -> Nanos {
        self.agenda.deadline(&rule.plan).min(self.memory.expiry(&rule.plan))
    }

    /// Whether this state is equivalent to the state before the first step.
    #[inline]
    pub(super) fn is_new(&self, rule: &Rule) -> bool {
        self.verdict.is_none()
            && self.agenda.is_empty()
            && self.memory.is_empty()
            && (!self.memory.has_steps() || rule.parts.iter().all(|it| it.is_repeated))
    }

    pub(super) fn owed(&self) -> usize {
        self.agenda.owed()
    }

    #[inline]
    fn conclude(&mut self, rule: &Rule, is_broken: bool, has_ended: bool) {
        let is_met =
            || self.agenda.is_empty() && (has_ended || !rule.parts.iter().any(|it| it.is_repeated));
        if is_broken || is_met() {
            *self = Self { verdict: Some(!is_broken), ..Self::default() };
        }
    }
}

/// Progresses the obligations, and returns whether the rule is now permanently violated.
#[inline]
fn progress(
    agenda: &mut Agenda,
    rule: &Rule,
    evaluator: &mut Evaluator<'_>,
    fail: &mut impl OnFailure,
) -> bool {
    agenda.progress(evaluator, !rule.reports_each, |evaluator, part, step, holds| {
        if !holds {
            fail(evaluator, &rule.parts[part], step);
        }
    })
}
