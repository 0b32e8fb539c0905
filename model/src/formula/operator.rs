//! The operators: how each is written, and what it means.
//!
//! An operator is one row in a table and one line in `apply`, which defines it in terms of the
//! primitives of a [`Logic`]. The evaluator, the learners and the reasoner each implement only
//! those primitives.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unary {
    Not,
    /// Strong next: false at the last step.
    Next,
    /// Weak next: true at the last step.
    WeakNext,
    Eventually,
    Always,
    /// At the step before: false at the first step.
    Yesterday,
    Once,
    Historically,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Binary {
    And,
    Or,
    Implies,
    Iff,
    Until,
    Release,
    WeakUntil,
    Since,
}

/// Which way a temporal operator looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Future,
    Past,
}

/// The primitives that every operator is made of.
pub trait Logic {
    /// The representation of a formula, such as a truth value, a table or a decision diagram.
    type Truth: Clone;

    fn truth(&mut self) -> Self::Truth;

    fn not(&mut self, a: Self::Truth) -> Self::Truth;

    fn and(&mut self, a: Self::Truth, b: Self::Truth) -> Self::Truth;

    #[inline(always)]
    fn or(&mut self, a: Self::Truth, b: Self::Truth) -> Self::Truth {
        let (not_a, not_b) = (self.not(a), self.not(b));
        let neither = self.and(not_a, not_b);
        self.not(neither)
    }

    fn iff(&mut self, a: Self::Truth, b: Self::Truth) -> Self::Truth;

    /// There is a neighbouring step, and `a` holds there.
    fn next(&mut self, direction: Direction, a: Self::Truth) -> Self::Truth;

    /// `goal` holds at this step or a further step in `direction`, and `hold` holds at every step
    /// on the way. If the operator has a bound, the goal has to be within it.
    fn until(&mut self, direction: Direction, hold: Self::Truth, goal: Self::Truth) -> Self::Truth;
}

struct Row<Operator> {
    symbol: &'static str,
    direction: Option<Direction>,
    /// The future-time counterpart of the operator.
    forward: Operator,
    /// The De Morgan dual: negating both its operands and its result gives this operator.
    dual: Option<Operator>,
    takes_bound: bool,
}

const NOW: Option<Direction> = None;
const FUTURE: Option<Direction> = Some(Direction::Future);
const PAST: Option<Direction> = Some(Direction::Past);

impl Unary {
    /// The unary operators of LTLf, which has no past operators.
    pub const LTL: [Self; 5] =
        [Self::Not, Self::Next, Self::WeakNext, Self::Eventually, Self::Always];
    pub const PAST: [Self; 3] = [Self::Yesterday, Self::Once, Self::Historically];

    const fn row(self) -> Row<Self> {
        use Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
        let (symbol, direction, forward, dual, takes_bound) = match self {
            Not => ("!", NOW, Not, None, false),
            Next => ("X", FUTURE, Next, Some(WeakNext), false),
            WeakNext => ("N", FUTURE, WeakNext, Some(Next), false),
            Eventually => ("F", FUTURE, Eventually, Some(Always), true),
            Always => ("G", FUTURE, Always, Some(Eventually), true),
            Yesterday => ("Y", PAST, Next, None, false),
            Once => ("O", PAST, Eventually, Some(Historically), true),
            Historically => ("H", PAST, Always, Some(Once), true),
        };
        Row { symbol, direction, forward, dual, takes_bound }
    }

    /// Defines the operator in terms of the primitives of `logic`.
    #[inline(always)]
    pub fn apply<L: Logic>(self, logic: &mut L, a: L::Truth) -> L::Truth {
        use Direction::{Future, Past};
        match self {
            Self::Not => logic.not(a),
            Self::Next => logic.next(Future, a),
            Self::WeakNext => weak_next(logic, a),
            Self::Eventually => sometime(logic, Future, a),
            Self::Always => throughout(logic, Future, a),
            Self::Yesterday => logic.next(Past, a),
            Self::Once => sometime(logic, Past, a),
            Self::Historically => throughout(logic, Past, a),
        }
    }
}

impl Binary {
    /// The binary operators of LTLf, which has no past operators.
    pub const LTL: [Self; 7] = [
        Self::And,
        Self::Or,
        Self::Implies,
        Self::Iff,
        Self::Until,
        Self::Release,
        Self::WeakUntil,
    ];

    /// The operator's row and its precedence [`Self::level`].
    const fn ranked_row(self) -> (Row<Self>, u8) {
        use Binary::{And, Iff, Implies, Or, Release, Since, Until, WeakUntil};
        let (symbol, level, direction, forward, dual, takes_bound) = match self {
            Iff => ("<->", 1, NOW, Iff, None, false),
            Implies => ("->", 2, NOW, Implies, None, false),
            Or => ("|", 3, NOW, Or, Some(And), false),
            And => ("&", 4, NOW, And, Some(Or), false),
            Until => ("U", 5, FUTURE, Until, Some(Release), true),
            Release => ("R", 5, FUTURE, Release, Some(Until), false),
            WeakUntil => ("W", 5, FUTURE, WeakUntil, None, false),
            Since => ("S", 5, PAST, Until, None, true),
        };
        (Row { symbol, direction, forward, dual, takes_bound }, level)
    }

    const fn row(self) -> Row<Self> {
        self.ranked_row().0
    }

    /// A higher level binds tighter. Unary operators bind tighter than all of these.
    pub fn level(self) -> u8 {
        self.ranked_row().1
    }

    /// Whether a chain of this operator groups to the left. The other operators group to the right.
    pub fn is_associative(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    /// Defines the operator in terms of the primitives of `logic`.
    #[inline(always)]
    pub fn apply<L: Logic>(self, logic: &mut L, a: L::Truth, b: L::Truth) -> L::Truth {
        use Direction::{Future, Past};
        match self {
            Self::And => logic.and(a, b),
            Self::Or => logic.or(a, b),
            Self::Implies => {
                let unasked = logic.not(a);
                logic.or(unasked, b)
            }
            Self::Iff => logic.iff(a, b),
            Self::Until => logic.until(Future, a, b),
            Self::Release => release(logic, a, b),
            Self::WeakUntil => {
                let either = logic.or(a, b.clone());
                release(logic, b, either)
            }
            Self::Since => logic.until(Past, a, b),
        }
    }
}

macro_rules! columns {
    ($($operator:ty),*) => {$(
        impl $operator {
            pub fn symbol(self) -> &'static str {
                self.row().symbol
            }

            /// `None` if the operator reads only the current step.
            pub fn direction(self) -> Option<Direction> {
                self.row().direction
            }

            /// The future-time counterpart: `F` for both `F` and `O`.
            #[must_use]
            pub fn forward(self) -> Self {
                self.row().forward
            }

            /// The De Morgan dual: negating both its operands and its result gives this operator.
            pub fn dual(self) -> Option<Self> {
                self.row().dual
            }

            pub fn takes_bound(self) -> bool {
                self.row().takes_bound
            }
        }
    )*};
}

columns!(Unary, Binary);

#[inline(always)]
fn release<L: Logic>(logic: &mut L, a: L::Truth, b: L::Truth) -> L::Truth {
    let (unreleased, lapse) = (logic.not(a), logic.not(b));
    let broken = logic.until(Direction::Future, unreleased, lapse);
    logic.not(broken)
}

#[inline(always)]
fn weak_next<L: Logic>(logic: &mut L, a: L::Truth) -> L::Truth {
    let lapse = logic.not(a);
    let broken = logic.next(Direction::Future, lapse);
    logic.not(broken)
}

#[inline(always)]
fn sometime<L: Logic>(logic: &mut L, direction: Direction, a: L::Truth) -> L::Truth {
    let anything = logic.truth();
    logic.until(direction, anything, a)
}

#[inline(always)]
fn throughout<L: Logic>(logic: &mut L, direction: Direction, a: L::Truth) -> L::Truth {
    let lapse = logic.not(a);
    let broken = sometime(logic, direction, lapse);
    logic.not(broken)
}
