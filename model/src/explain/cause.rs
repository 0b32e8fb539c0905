//! Traces a verdict back to the subformula and the step that cause it.

use hashbrown::HashSet;

use super::phrases::Parts;
use crate::Binary::{And, Implies, Or, Release, Until, WeakUntil};
use crate::Unary::{Always, Eventually, Next, Not, WeakNext};
use crate::eval::read_clock;
use crate::formula::NamedStep;
use crate::time::{Nanos, saturated};
use crate::{EvalError, Formula, Measure, Node, NodeId, Packed, Trace};

/// The most nested step names that an explanation follows. Each needs another evaluation.
const NAMED_STEPS: usize = 8;
/// The most table words that are kept. Beyond this, an explanation leaves out the deepest
/// subformulae.
const KEPT_WORDS: usize = 1 << 24;

/// The truth of each subformula at each step of one trace, with some of the steps named.
pub(super) struct Evidence<'a> {
    pub(super) parts: Parts<'a>,
    pub(super) trace: Trace<'a>,
    pub(super) packed: Packed<'a>,
    tables: Vec<Vec<u64>>,
}

/// A subformula at a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fact {
    pub(super) node: NodeId,
    pub(super) step: usize,
}

/// The fact that causes a verdict.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub(super) fact: Fact,
    /// The condition of the nearest implication that made the fact matter.
    pub(super) trigger: Option<Fact>,
    /// The nearest temporal operator, below the trigger, that reached the fact's step.
    pub(super) watcher: Option<Fact>,
}

impl Cause {
    pub(super) fn new(node: NodeId, step: usize) -> Self {
        Self { fact: Fact { node, step }, trigger: None, watcher: None }
    }
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        formula: &'a Formula,
        trace: Trace<'a>,
        named: Vec<NamedStep>,
    ) -> Result<Self, EvalError> {
        let packed = Packed::one(trace, named);
        let kept = nearest_root(formula, (KEPT_WORDS / packed.layout().words()).max(1));
        let tables = packed.tables_where(formula, |node| kept.contains(&node))?;
        if tables[formula.root() as usize].is_empty() {
            packed.table(formula)?;
        }
        Ok(Self { parts: Parts::new(formula), trace, packed, tables })
    }

    /// If `fact` is an `as` whose step is not named yet, returns new evidence with that step named.
    pub(super) fn naming(&self, fact: Fact) -> Option<Self> {
        let Node::Named(ref name, _, a, _) = self.parts.formula[fact.node] else { return None };
        let is_due = !self.has_named(fact) && self.knows(a) && self.holds(a, fact.step);
        let named = [self.packed.named(), &[(name.clone(), fact.step)]].concat();
        (is_due && named.len() <= NAMED_STEPS)
            .then(|| Self::new(self.parts.formula, self.trace, named).ok())?
    }

    /// Whether `fact` is the `as` that most recently named a step.
    fn has_named(&self, Fact { node, step }: Fact) -> bool {
        let Node::Named(name, ..) = &self.parts.formula[node] else { return false };
        self.packed.named().last().is_some_and(|last| (&last.0, last.1) == (name, step))
    }

    pub(super) fn holds(&self, node: NodeId, step: usize) -> bool {
        self.packed.layout().get(&self.tables[node as usize], 0, step)
    }

    pub(super) fn knows(&self, node: NodeId) -> bool {
        !self.tables[node as usize].is_empty()
    }

    /// Whether the tables of all of the node's operands are available. A predicate needs none.
    pub(super) fn knows_operands(&self, node: NodeId) -> bool {
        let node = &self.parts.formula[node];
        matches!(node, Node::Predicate(_)) || node.operands().all(|operand| self.knows(operand))
    }

    pub(super) fn end(&self) -> usize {
        self.trace.len().max(1)
    }

    /// The steps from the fact's step onwards, in the direction of its operator.
    pub(super) fn onward(&self, Fact { node, step }: Fact) -> impl Iterator<Item = usize> + use<> {
        let is_past = self.parts.formula[node].looks_back();
        let count = if is_past { step + 1 } else { self.end() - step };
        (0..count).map(move |moves| if is_past { step - moves } else { step + moves })
    }

    /// The first of the [`Self::onward`] steps where `node` has this truth value.
    pub(super) fn first(&self, node: NodeId, truth: bool, from: Fact) -> Option<usize> {
        self.onward(from).find(|&step| self.holds(node, step) == truth)
    }

    /// The [`Self::onward`] steps, each with its distance in the unit of the operator's bound.
    pub(super) fn distances(&self, from: Fact) -> impl Iterator<Item = (usize, Nanos)> + use<> {
        let (bound, mut clock) = (self.parts.formula[from.node].bound(), Vec::new());
        read_clock(self.trace, bound.map_or(Measure::Steps, |it| it.measure), &mut clock)
            .expect("the evaluator has read the times");
        self.onward(from).map(move |step| (step, (clock[step] - clock[from.step]).abs()))
    }

    /// Descends into the formula while a single operand at a single step explains its operator's
    /// truth value.
    pub(super) fn follow(&self, mut cause: Cause) -> Cause {
        while let Some(deeper) = self.deeper(cause) {
            cause = deeper;
        }
        cause
    }

    fn deeper(&self, cause: Cause) -> Option<Cause> {
        let (fact @ Fact { node, step }, formula) = (cause.fact, self.parts.formula);
        let (holds, bound) = (self.holds(node, step), formula[node].bound());
        let same_step = |node| Some(Cause { fact: Fact { node, step }, ..cause });
        let owed = |condition, owed| {
            Some(Cause { trigger: Some(Fact { node: condition, step }), ..Cause::new(owed, step) })
        };
        let watched = |node, at: Option<usize>| {
            Some(Cause { fact: Fact { node, step: at? }, watcher: Some(fact), ..cause })
        };
        let in_window = |a, truth| {
            let Some(bound) = bound else { return self.first(a, truth, fact) };
            let mut steps = self.distances(fact).filter(|it| bound.contains(saturated(it.1)));
            steps.find(|it| self.holds(a, it.0) == truth).map(|it| it.0)
        };
        if let Node::Named(_, _, a, b) = formula[node] {
            return match self.knows(a).then(|| self.holds(a, step))? {
                false => same_step(a),
                true if !self.has_named(fact) || !self.knows(b) => None,
                true if holds => same_step(b),
                true => owed(a, b),
            };
        } else if !self.knows_operands(node) {
            return None;
        } else if let Some((a, b)) = self.parts.implication(node).filter(|_| !holds) {
            return owed(a, b);
        }
        match formula[node].in_ltl() {
            Node::Unary(Not, a) => same_step(a),
            Node::Binary(op @ (And | Or), a, b) if holds == (op == Or) => {
                same_step(if self.holds(a, step) == holds { a } else { b })
            }
            Node::Binary(Implies, a, b) => same_step(if self.holds(a, step) { b } else { a }),
            Node::Unary(Next | WeakNext, a) => watched(a, self.onward(fact).nth(1)),
            Node::Unary(Eventually, a) if !holds && formula[node].is_ltl() => {
                self.best_try(a, fact)
            }
            Node::Unary(Eventually, a) => watched(a, in_window(a, true)),
            Node::Unary(Always, a) => watched(a, in_window(a, false)),
            Node::Binary(Until | WeakUntil, _, b) if holds => watched(b, in_window(b, true)),
            Node::Binary(Until, _, b)
                if !formula[node].is_ltl() && in_window(b, true).is_none() =>
            {
                None
            }
            Node::Binary(Until | WeakUntil, a, _) => watched(a, self.first(a, false, fact)),
            Node::Binary(Release, _, b) if !holds => watched(b, self.first(b, false, fact)),
            Node::Binary(Release, a, _) => watched(a, self.first(a, true, fact)),
            _ => None,
        }
    }

    /// For a `goal` of the form `a & rest` that never holds, blames `rest` at a representative
    /// occurrence of `a`. That is the only occurrence, or the first if `rest` starts with `F` or
    /// `X F`.
    fn best_try(&self, goal: NodeId, from: Fact) -> Option<Cause> {
        let parts = &self.parts;
        let Node::Binary(And, a, rest) = parts.formula[goal].in_ltl() else { return None };
        let is_tried = self.knows(a) && parts.is_local(a) && !parts.is_local(rest);
        let step = is_tried.then(|| self.first(a, true, from))??;
        let is_only = (step + 1..self.end()).all(|later| !self.holds(a, later));
        if let Node::Named(..) = parts.formula[goal] {
            return is_only.then_some(Cause::new(goal, step));
        }
        let patient = parts.under(&[Next, Eventually], rest).or(parts.under(&[Eventually], rest));
        (self.knows(rest) && (patient.is_some() || is_only))
            .then_some(Cause { trigger: Some(Fact { node: a, step }), ..Cause::new(rest, step) })
    }
}

/// The first `count` subformulae in a breadth-first walk from the root.
pub(super) fn nearest_root(formula: &Formula, count: usize) -> HashSet<NodeId> {
    let (mut order, mut seen, mut next) = (vec![formula.root()], HashSet::new(), 0);
    let mut nearest = HashSet::new();
    while next < order.len() && nearest.len() < count {
        let node = &formula[order[next]];
        nearest.extend((!matches!(node, Node::Term(_))).then_some(order[next]));
        order.extend(node.operands().filter(|&operand| seen.insert(operand)));
        next += 1;
    }
    nearest
}
