//! Formula progression: advances pending untils as steps arrive and time passes.

use super::evaluator::{Decision, Evaluator};
use super::plan::{NEIGHBOUR, TestId};
use super::residual::{Chain, Link, Outcome, Residual, Shape, Tail};
use super::step::{Bindings, Step};

impl Evaluator<'_> {
    /// Evaluates the until `id` at `step`, and progresses it through the steps that have arrived
    /// since.
    pub(super) fn until(&mut self, id: TestId, step: &Step, named: &Bindings) -> Outcome {
        // A closed until drops its bindings, so that it compares equal to other instances of
        // itself.
        let named = if self.plan.traits(id).is_closed() { Bindings::NONE } else { named.clone() };
        let mut chain = Chain::new(id, step.position, Tail::Waiting { named, is_open: false });
        for later in self.steps_from(step.position.index) {
            if !self.pass(&mut chain, later) {
                break;
            }
        }
        self.close_if_over(&mut chain);
        chain.finish()
    }

    /// What is left of `residual` after the step or the time that has just passed.
    pub(super) fn progress(&mut self, mut residual: Residual) -> Outcome {
        let outcome = match *residual.shape {
            Shape::Chain(ref mut chain) => match self.progress_chain(chain) {
                Some(truth) => Outcome::Known(truth),
                None => return Outcome::Open(residual),
            },
            Shape::Iff([a, b]) => self.progress(a).iff(self.progress(b)),
            Shape::Retry { test, step, named, .. } => self.predicate(test, &step, &named),
        };
        outcome.negated_if(residual.is_negated)
    }

    fn progress_chain(&mut self, chain: &mut Chain) -> Option<bool> {
        for Link { decides, residual, step } in std::mem::take(&mut chain.links) {
            let outcome = self.progress(residual);
            if !self.extend(chain, decides, outcome, step.as_deref()) {
                break;
            }
        }
        if let Some(now) = self.now {
            self.pass(chain, now);
        }
        self.close_if_over(chain);
        chain.settle()
    }

    /// Progresses a chain by one step, and returns whether it is still waiting.
    #[inline]
    fn pass(&mut self, chain: &mut Chain, step: &Step) -> bool {
        let Tail::Waiting { named, is_open } = &mut chain.tail else { return false };
        let until = self.plan.until(chain.test);
        if step.position.is_past(chain.start, until.bound) {
            self.decide(chain, false, None);
            return false;
        }
        *is_open = step.position.has_reached(chain.start, until.bound);
        let goal = is_open.then(|| self.test(until.goal.test, step, named));
        let needs_hold = goal.as_ref().and_then(Outcome::known) != Some(true);
        let hold =
            until.lapse.as_ref().filter(|_| needs_hold).map(|it| self.test(!it.test, step, named));
        goal.is_none_or(|goal| self.extend(chain, true, goal, Some(step)))
            && hold.is_none_or(|hold| self.extend(chain, false, hold, Some(step)))
    }

    /// Adds a link, and returns whether the rest of the chain still matters.
    #[inline]
    fn extend(
        &mut self,
        chain: &mut Chain,
        decides: bool,
        outcome: Outcome,
        step: Option<&Step>,
    ) -> bool {
        let truth = match outcome {
            Outcome::Known(truth) => Some(truth),
            Outcome::Open(residual) => {
                let step = step.map(|step| self.keep(step).into());
                chain.link(Link { decides, residual, step }, self.plan)
            }
        };
        let Some(truth) = truth else { return true };
        // `X` looks at a single step, which decides it whether the operand is true or false.
        let is_next =
            || step.is_some() && decides && self.plan.until(chain.test).bound == Some(NEIGHBOUR);
        let is_decisive = truth == decides || is_next();
        if is_decisive {
            self.decide(chain, truth, step);
        }
        !is_decisive
    }

    #[inline]
    fn close_if_over(&mut self, chain: &mut Chain) {
        let is_over = || {
            self.next.is_none_or(|it| it.is_past(chain.start, self.plan.until(chain.test).bound))
        };
        if matches!(chain.tail, Tail::Waiting { .. }) && is_over() {
            self.decide(chain, false, None);
        }
    }

    fn decide(&mut self, chain: &mut Chain, truth: bool, step: Option<&Step>) {
        chain.tail = Tail::Known(truth);
        self.decided.push(Decision {
            test: chain.test,
            start: chain.start.index,
            step: step.cloned(),
        });
    }
}
