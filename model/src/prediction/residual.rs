//! The residual of a rule after a case's steps: formula progression, extended to past operators and
//! bounds.
//!
//! A residual is evaluated on a trace whose first step, the *anchor*, represents the case's last
//! step and holds no proposition. The other steps are the future. If `F[..3d] pay` has been pending
//! for two days, the residual is `F[..1d] pay` after the anchor. Cases with different pasts can
//! therefore share their futures.

use std::cmp::Ordering;

use crate::eval::read_clock;
use crate::{
    Arena, Binary, Bound, Decimal, Direction, Formula, Literal, Logic, Measure, Nanos, Node,
    NodeId, Predicate, Relation, Term, Trace, Unary,
};

/// The first nodes of the arena.
const FALSE: NodeId = 0;
const TRUE: NodeId = 1;

const UNBOUNDED: Bound = Bound { measure: Measure::Steps, low: 0, high: None };

/// The pairs of steps that may be examined for one case, plus [`PAIRS_PER_STEP`] for each step.
const PAIRS: usize = 100_000;
const PAIRS_PER_STEP: usize = 64;

/// A formula that a future satisfies exactly if `case`, followed by that future, satisfies `rule`.
///
/// `case` must have the times that `rule` needs. Returns `None` if the case has no steps, if the
/// work would be too costly, or if `rule` has named steps or unsupported terms. The supported terms
/// are `elapsed()`, `since` and a `count` without a window, each compared with a number.
pub(super) fn after(rule: &Formula, case: Trace<'_>) -> Option<Formula> {
    if case.is_empty() {
        return None;
    }
    let mut progression = Progression::new(case);
    let mut columns: Vec<Column> = Vec::with_capacity(rule.nodes().len());
    for node in rule.nodes() {
        progression.bound = node.bound().unwrap_or(UNBOUNDED);
        columns.push(match *node {
            Node::Proposition(ref name) => progression.proposition(name),
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                let (term, relation, limit) = match (&rule[a], &rule[b]) {
                    (Node::Term(term), Node::Term(Term::Literal(it))) => (term, relation, it),
                    (Node::Term(Term::Literal(it)), Node::Term(term)) => {
                        (term, relation.flipped(), it)
                    }
                    _ => return None,
                };
                progression.comparison(term, relation, limit.number()?, &columns)?
            }
            Node::Term(_) => Column::default(),
            _ => node.apply(&mut progression, |id| columns[id as usize].clone())?,
        });
    }
    let residual = columns.last()?.steps[0];
    (progression.pairs_left > 0).then(|| progression.arena.extract(residual))
}

/// The truth of a subformula throughout a finished case.
#[derive(Clone, Default)]
struct Column {
    /// For each step so far, a formula that gives the truth value there when evaluated at the
    /// anchor.
    steps: Vec<NodeId>,
    /// A formula that gives the truth value at any future step when evaluated at that step.
    later: NodeId,
}

struct Progression<'a> {
    case: Trace<'a>,
    arena: Arena,
    /// A formula that holds only at the anchor.
    anchor: NodeId,
    /// The bound of the operator that is being processed.
    bound: Bound,
    pairs_left: usize,
}

/// The operands of an until or a since, with the steps ordered in the operator's direction.
struct Operands {
    hold: Vec<NodeId>,
    goal: Vec<NodeId>,
    /// Each step's distance from the first.
    clock: Vec<Nanos>,
    /// The steps at which `goal` may hold, or `hold` may fail.
    notable: Vec<usize>,
}

impl Logic for Progression<'_> {
    type Truth = Column;

    fn truth(&mut self) -> Column {
        Column { steps: vec![TRUE; self.case.len()], later: TRUE }
    }

    fn not(&mut self, mut a: Column) -> Column {
        a.steps.iter_mut().chain([&mut a.later]).for_each(|it| *it = self.negation(*it));
        a
    }

    fn and(&mut self, a: Column, b: Column) -> Column {
        self.pairwise(a, b, Self::both)
    }

    fn iff(&mut self, a: Column, b: Column) -> Column {
        self.pairwise(a, b, |this, a, b| match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            (FALSE, other) | (other, FALSE) => this.negation(other),
            _ => this.arena.binary(Binary::Iff, a, b),
        })
    }

    fn next(&mut self, direction: Direction, Column { mut steps, later }: Column) -> Column {
        if direction == Direction::Future {
            let later = if later == FALSE { FALSE } else { self.arena.unary(Unary::Next, later) };
            steps.remove(0);
            steps.push(later);
            return Column { steps, later };
        }
        steps.insert(0, FALSE);
        let last = steps.pop().unwrap_or(FALSE);
        let (at_anchor, after) = (self.both(self.anchor, last), self.after_anchor(later));
        let before = self.either(at_anchor, after);
        Column { steps, later: self.arena.unary(Unary::Yesterday, before) }
    }

    fn until(&mut self, direction: Direction, hold: Column, goal: Column) -> Column {
        let operands = self.operands(direction, hold.steps, goal.steps);
        let goal_to_come = self.after_anchor(goal.later);
        if direction == Direction::Future {
            let hold_to_come = self.either(self.anchor, hold.later);
            let steps = self.along(&operands, |this, waited| {
                this.reach(direction, waited, hold_to_come, goal_to_come)
            });
            return Column { steps, later: self.reach(direction, 0, hold.later, goal.later) };
        }
        let mut steps = self.along(&operands, |_, _| FALSE);
        steps.reverse();
        // A future step can also look back past the anchor. The goal's age then counts against the
        // bound.
        let mut later = self.reach(direction, 0, hold.later, goal_to_come);
        self.scan(&operands, 0, |this, age, met| {
            let goal = this.both(this.anchor, met);
            let found = this.reach(direction, age, hold.later, goal);
            later = this.either(found, later);
        });
        Column { steps, later }
    }
}

impl<'a> Progression<'a> {
    fn new(case: Trace<'a>) -> Self {
        let mut arena = Arena::new();
        let [_, truth] = [Node::False, Node::True].map(|node| arena.add(node));
        let has_before = arena.unary(Unary::Yesterday, truth);
        let anchor = arena.unary(Unary::Not, has_before);
        Self {
            case,
            arena,
            anchor,
            bound: UNBOUNDED,
            pairs_left: PAIRS + PAIRS_PER_STEP * case.len(),
        }
    }

    fn proposition(&mut self, name: &str) -> Column {
        let (set, symbols) = (self.case.set(), self.case.symbols().iter());
        let id = set.find_proposition(name);
        let steps = symbols.map(|&it| id.is_some_and(|id| set.symbol(it).contains(&id)).into());
        Column { steps: steps.collect(), later: self.arena.proposition(name) }
    }

    /// `term relation limit`, where `columns` has the formulae inside the term.
    fn comparison(
        &mut self,
        term: &Term,
        relation: Relation,
        limit: &Decimal,
        columns: &[Column],
    ) -> Option<Column> {
        let start = match *term {
            Term::Count { at, within: None } => {
                return self.count(&columns[at as usize], relation, limit);
            }
            Term::Since(at) => columns[at as usize].clone(),
            Term::Elapsed => {
                let truth = self.truth();
                let has_before = self.next(Direction::Past, truth);
                self.not(has_before)
            }
            _ => return None,
        };
        // These three windows decide whether the time since the latest `start` is under, at or over
        // the limit.
        let limit: i64 = limit.scaled(1_000_000_000, 0).to_string().parse().ok()?;
        let windows = [Some(limit.checked_sub(1)?), Some(limit), None];
        let truth = self.truth();
        let mut holds = self.not(truth);
        let mut nearer = holds.clone();
        for (order, high) in
            [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().zip(windows)
        {
            self.bound = high.map_or(UNBOUNDED, |_| Bound { measure: Measure::Time, low: 0, high });
            let within = Unary::Once.apply(self, start.clone());
            // Adjacent windows that are both accepted are merged.
            let ends_here = match order {
                Ordering::Less => !relation.accepts(Ordering::Equal),
                Ordering::Equal => !relation.accepts(Ordering::Greater),
                Ordering::Greater => true,
            };
            if !relation.accepts(order) {
                nearer = within;
            } else if ends_here {
                let not_nearer = self.not(nearer.clone());
                let band = self.and(within, not_nearer);
                holds = self.or(holds, band);
            }
        }
        Some(holds)
    }

    /// `count(at) relation limit`, or `None` if `at` is still undecided at some step so far.
    fn count(&mut self, at: &Column, relation: Relation, limit: &Decimal) -> Option<Column> {
        let (mut left, zero, mut steps) = (limit.clone(), Decimal::parse("0")?, Vec::new());
        for &counts in &at.steps {
            match counts {
                TRUE => left = left.plus(-1),
                FALSE => {}
                _ => return None,
            }
            steps.push(relation.accepts(zero.cmp(&left)).into());
        }
        let count = Term::Count { at: self.after_anchor(at.later), within: None };
        let [count, left] = [count, Term::Literal(Literal::Number(left).into())]
            .map(|it| self.arena.add(Node::Term(it)));
        let later = self.arena.add(Node::Predicate(Predicate::Compare(relation, count, left)));
        Some(Column { steps, later })
    }

    fn operands(
        &mut self,
        direction: Direction,
        mut hold: Vec<NodeId>,
        mut goal: Vec<NodeId>,
    ) -> Operands {
        let mut clock = Vec::new();
        read_clock(self.case, self.bound.measure, &mut clock).expect("the case has its times");
        if direction == Direction::Past {
            let end = clock[clock.len() - 1];
            clock = clock.iter().rev().map(|time| end - time).collect();
            hold.reverse();
            goal.reverse();
        }
        let notable =
            (0..clock.len()).filter(|&it| hold[it] != TRUE || goal[it] != FALSE).collect();
        Operands { hold, goal, clock, notable }
    }

    /// The operator's truth value at each step of `operands`. `beyond` gives the condition for
    /// reaching the goal after the last step, given the distance already covered.
    fn along(
        &mut self,
        operands: &Operands,
        beyond: impl Fn(&mut Self, Nanos) -> NodeId,
    ) -> Vec<NodeId> {
        let (count, mut truths) = (operands.clock.len(), operands.goal.clone());
        if self.bound.low <= 0 && self.bound.high.is_none() {
            let mut onward = beyond(self, 0);
            for step in (0..count).rev() {
                let waits = self.both(operands.hold[step], onward);
                onward = self.either(operands.goal[step], waits);
                truths[step] = onward;
            }
            return truths;
        }
        for (step, truth) in truths.iter_mut().enumerate() {
            *truth = FALSE;
            let held = self.scan(operands, step, |this, distance, met| {
                if distance >= this.bound.low.into() {
                    *truth = this.either(*truth, met);
                }
            });
            if held != FALSE {
                let onward = beyond(self, operands.clock[count - 1] - operands.clock[step]);
                let waits = self.both(held, onward);
                *truth = self.either(*truth, waits);
            }
        }
        truths
    }

    /// Calls `visit` for each step from `start` on at which the goal may be met, with the step's
    /// distance and the condition for meeting the goal there. Returns the condition under which a
    /// goal after the last step still matters.
    fn scan(
        &mut self,
        operands: &Operands,
        start: usize,
        mut visit: impl FnMut(&mut Self, Nanos, NodeId),
    ) -> NodeId {
        let mut held = TRUE;
        for &step in &operands.notable[operands.notable.partition_point(|&it| it < start)..] {
            let distance = operands.clock[step] - operands.clock[start];
            self.pairs_left = self.pairs_left.saturating_sub(1);
            if self.pairs_left == 0 || self.bound.high.is_some_and(|high| distance > high.into()) {
                return FALSE;
            }
            let met = self.both(held, operands.goal[step]);
            visit(self, distance, met);
            held = self.both(held, operands.hold[step]);
            if held == FALSE || met == TRUE && distance >= self.bound.low.into() {
                return FALSE;
            }
        }
        held
    }

    /// `hold U goal` or `hold S goal`, with what is left of the bound after a `distance`.
    fn reach(
        &mut self,
        direction: Direction,
        distance: Nanos,
        hold: NodeId,
        goal: NodeId,
    ) -> NodeId {
        let less = |end: i64| (Nanos::from(end) - distance).max(-1) as i64;
        let bound = Bound {
            low: less(self.bound.low).max(0),
            high: self.bound.high.map(less),
            ..self.bound
        };
        if goal == FALSE || bound.high.is_some_and(|high| high < bound.low) {
            return FALSE;
        }
        let op = if direction == Direction::Future { Binary::Until } else { Binary::Since };
        let bound = Some(bound).filter(|it| it.low > 0 || it.high.is_some());
        self.arena.add(Node::binary(op, bound, hold, goal))
    }

    fn pairwise(
        &mut self,
        mut a: Column,
        b: Column,
        join: impl Fn(&mut Self, NodeId, NodeId) -> NodeId,
    ) -> Column {
        let pairs = a.steps.iter_mut().zip(b.steps).chain([(&mut a.later, b.later)]);
        pairs.for_each(|(a, b)| *a = join(self, *a, b));
        a
    }

    fn after_anchor(&mut self, a: NodeId) -> NodeId {
        let is_after = self.negation(self.anchor);
        self.both(is_after, a)
    }

    fn negation(&mut self, a: NodeId) -> NodeId {
        match self.arena[a] {
            Node::False => TRUE,
            Node::True => FALSE,
            Node::Unary(Unary::Not, operand) => operand,
            _ => self.arena.unary(Unary::Not, a),
        }
    }

    fn either(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (not_a, not_b) = (self.negation(a), self.negation(b));
        let neither = self.both(not_a, not_b);
        self.negation(neither)
    }

    /// A conjunction. If consecutive conjuncts are deadlines for the same goal, only the earliest
    /// is kept.
    fn both(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match self.arena[b] {
            _ if self.implies(a, b) => a,
            _ if self.implies(b, a) => b,
            Node::Binary(Binary::And, first, _) if self.implies(first, a) => b,
            Node::Binary(Binary::And, first, rest) if self.implies(a, first) => {
                self.arena.binary(Binary::And, a, rest)
            }
            _ => self.arena.binary(Binary::And, a, b),
        }
    }

    /// Whether a cheap syntactic check shows that `a` implies `b`.
    fn implies(&self, a: NodeId, b: NodeId) -> bool {
        match (&self.arena[a], &self.arena[b]) {
            _ if a == b || a == FALSE || b == TRUE => true,
            (&Node::Unary(Unary::Not, a), &Node::Unary(Unary::Not, b)) => self.implies(b, a),
            (
                &Node::BinaryWithin(op, narrow, hold, goal),
                other @ &Node::BinaryWithin(_, wide, ..),
            ) => *other == Node::BinaryWithin(op, wide, hold, goal) && wide.covers(narrow),
            _ => false,
        }
    }
}
