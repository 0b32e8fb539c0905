//! Builds the formula that a template requires at each activation. It is used for conditions that
//! cannot be written as a call of the template.

use spoor_model::{
    Arena, Arithmetic, Binary, Bound, Decimal, Direction, Literal, Node, NodeId, Predicate,
    Relation, Term, Unary,
};

use super::templates::Reach;

/// Builds the formulae that are evaluated at an activation.
pub(super) struct Rule<'a> {
    pub(super) arena: &'a mut Arena,
    pub(super) activation: NodeId,
    pub(super) target: NodeId,
    /// Whether activation and target have the same activity, so that one step can be both.
    pub(super) overlaps: bool,
    pub(super) window: Option<Bound>,
}

impl Rule<'_> {
    /// A formula that holds at an activation that has a target.
    pub(super) fn required(&mut self, reach: Reach, direction: Direction) -> NodeId {
        match reach {
            Reach::Trace => {
                let [before, after] = [Direction::Past, Direction::Future].map(|it| self.some(it));
                self.arena.binary(Binary::Or, before, after)
            }
            Reach::Side => self.some(direction),
            Reach::Alternate => self.alternate(direction),
            Reach::Chain => self.chain(direction),
        }
    }

    /// A formula that holds at an activation without a target. An activation counts as its own
    /// target only with [`Reach::Trace`].
    pub(super) fn forbidden(&mut self, reach: Reach, direction: Direction) -> NodeId {
        let found = match (reach, self.window) {
            (Reach::Side, None) => {
                let some = self.some(direction);
                self.next(direction, some)
            }
            (Reach::Side, Some(window)) if self.overlaps && window.low == 0 => {
                self.another(direction, window)
            }
            (Reach::Side, Some(window)) => return self.none(direction, window),
            _ => self.required(reach, direction),
        };
        self.not(found)
    }

    fn chain(&mut self, direction: Direction) -> NodeId {
        let next = self.next(direction, self.target);
        let Some(window) = self.window else { return next };
        if self.overlaps {
            let any = self.arena.add(Node::True);
            let in_time = self.time_since(any, window);
            return match direction {
                Direction::Past => self.and(next, in_time),
                Direction::Future => {
                    let goal = self.and(self.target, in_time);
                    self.next(direction, goal)
                }
            };
        }
        // The neighbouring step is the nearest target, so it is in the window if some target is and
        // no target is too early.
        let some = self.some(direction);
        let found = self.and(next, some);
        if window.low == 0 {
            return found;
        }
        let not_early =
            self.none(direction, Bound { low: 0, high: Some(window.low - 1), ..window });
        self.and(found, not_early)
    }

    fn alternate(&mut self, direction: Direction) -> NodeId {
        let (activation, is_past) = (self.activation, direction == Direction::Past);
        let other = self.not(activation);
        // As in `alternate_precedence`, an activation can be its own target, but not the target of
        // a later activation.
        let can_be_own = is_past && self.overlaps;
        let mut goal = if can_be_own { self.and(self.target, other) } else { self.target };
        // The nearest target may be too early, or be this step, so the window is measured from the
        // goal.
        if let Some(window) = self.window.filter(|window| self.overlaps || window.low > 0) {
            let in_time = match direction {
                Direction::Future => self.time_since(activation, window),
                Direction::Past => {
                    self.arena.add(Node::BinaryWithin(Binary::Until, window, other, activation))
                }
            };
            goal = self.and(goal, in_time);
        }
        let path =
            self.arena.binary(if is_past { Binary::Since } else { Binary::Until }, other, goal);
        let mut found = self.next(direction, path);
        if self.window.is_some() {
            let some = self.some(direction);
            found = self.and(found, some);
        }
        match can_be_own && self.window.is_none_or(|window| window.low == 0) {
            true => self.arena.binary(Binary::Or, self.target, found),
            false => found,
        }
    }

    /// Holds if a target other than this step is in `window`, which starts at this step.
    fn another(&mut self, direction: Direction, window: Bound) -> NodeId {
        let (target, close) = (self.target, self.time_since(self.target, window));
        if direction == Direction::Past {
            return close;
        }
        // If this step is a target too, check at the next target how much time has passed.
        let (other, goal) = (self.not(target), self.and(target, close));
        let path = self.arena.binary(Binary::Until, other, goal);
        let (next, some) = (self.next(direction, path), self.some(direction));
        let is_another = self.arena.binary(Binary::Implies, target, next);
        self.and(some, is_another)
    }

    /// Holds if the latest earlier step where `at` holds is in `window`.
    fn time_since(&mut self, at: NodeId, window: Bound) -> NodeId {
        let now = self.arena.add(Node::Term(Term::Elapsed));
        let then = self.arena.add(Node::Term(Term::Previous { value: now, at }));
        let time = self.arena.add(Node::Term(Term::Arithmetic(Arithmetic::Subtract, now, then)));
        within(self.arena, time, window)
    }

    /// Holds if a target is in the window, which may include this step.
    fn some(&mut self, direction: Direction) -> NodeId {
        let op = if direction == Direction::Past { Unary::Once } else { Unary::Eventually };
        self.arena.add(Node::unary(op, self.window, self.target))
    }

    fn none(&mut self, direction: Direction, window: Bound) -> NodeId {
        let op = if direction == Direction::Past { Unary::Historically } else { Unary::Always };
        let other = self.not(self.target);
        self.arena.add(Node::UnaryWithin(op, window, other))
    }

    fn next(&mut self, direction: Direction, a: NodeId) -> NodeId {
        let op = if direction == Direction::Past { Unary::Yesterday } else { Unary::Next };
        self.arena.unary(op, a)
    }

    fn not(&mut self, a: NodeId) -> NodeId {
        self.arena.unary(Unary::Not, a)
    }

    fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.arena.binary(Binary::And, a, b)
    }
}

/// A formula that holds if the term `time`, in seconds, is in `window`.
pub(super) fn within(arena: &mut Arena, time: NodeId, window: Bound) -> NodeId {
    let mut compare = |relation, nanos: i64| {
        let seconds = Decimal::parse(&format!("{nanos}e-9")).expect("it is a number");
        let end = arena.add(Node::Term(Term::Literal(Literal::Seconds(seconds).into())));
        arena.add(Node::Predicate(Predicate::Compare(relation, time, end)))
    };
    let not_late = compare(Relation::AtMost, window.high.expect("a time condition has an end"));
    let not_early = (window.low > 0).then(|| compare(Relation::AtLeast, window.low));
    not_early.map_or(not_late, |not_early| arena.binary(Binary::And, not_early, not_late))
}
