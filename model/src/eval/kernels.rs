//! The primitives of the logic as a few word operations on tables, compiled for several vector
//! widths.

use std::array::from_fn;

use multiversion::multiversion;

use crate::formula::{Binary, Direction, Logic, Unary};
use crate::layout::{BLOCK, Layout};

/// The words of a table that fit in one vector register.
pub type Block = [u64; BLOCK];

/// The [`Logic`] on one block of a layout. Bits that belong to no step have arbitrary values.
///
/// If `LONG` is true, traces can span several words. An operator must then process its blocks in
/// order, or in reverse for a past operator, and pass the `carry` from each block to the next.
pub struct BlockLogic<'a, const LONG: bool> {
    pub alive: &'a Block,
    pub inner: &'a Block,
    pub carry: &'a mut bool,
}

impl<const LONG: bool> Logic for BlockLogic<'_, LONG> {
    type Truth = Block;

    #[inline(always)]
    fn truth(&mut self) -> Block {
        [!0; BLOCK]
    }

    #[inline(always)]
    fn not(&mut self, a: Block) -> Block {
        from_fn(|i| !a[i])
    }

    #[inline(always)]
    fn and(&mut self, a: Block, b: Block) -> Block {
        from_fn(|i| a[i] & b[i])
    }

    #[inline(always)]
    fn iff(&mut self, a: Block, b: Block) -> Block {
        from_fn(|i| !a[i] ^ b[i])
    }

    #[inline(always)]
    fn next(&mut self, direction: Direction, a: Block) -> Block {
        let mut out = [0; BLOCK];
        match direction {
            Direction::Future => {
                for i in 0..BLOCK {
                    out[i] = (a[i] << 1 | u64::from(LONG && *self.carry)) & self.inner[i];
                    *self.carry = LONG && a[i] >> 63 == 1;
                }
            }
            Direction::Past => {
                for i in (0..BLOCK).rev() {
                    let followed = a[i] & self.inner[i];
                    out[i] = followed >> 1 | u64::from(LONG && *self.carry) << 63;
                    *self.carry = LONG && followed & 1 == 1;
                }
            }
        }
        out
    }

    #[inline(always)]
    fn until(&mut self, direction: Direction, hold: Block, goal: Block) -> Block {
        match direction {
            Direction::Future => self.until_by_carry(hold, goal),
            Direction::Past => self.since_by_doubling(hold, goal),
        }
    }
}

impl<const LONG: bool> BlockLogic<'_, LONG> {
    /// A goal starts a carry, which runs up through the steps where `hold` is true.
    #[inline(always)]
    fn until_by_carry(&mut self, hold: Block, goal: Block) -> Block {
        let mut out = [0; BLOCK];
        for i in 0..BLOCK {
            let goal = goal[i] & self.alive[i];
            let either = hold[i] & self.inner[i] | goal;
            let sum = either.wrapping_add(goal).wrapping_add(u64::from(LONG && *self.carry));
            out[i] = goal | either & !sum;
            *self.carry = LONG && out[i] >> 63 == 1;
        }
        out
    }

    /// An addition cannot carry downwards, so goals are propagated by shifts of 1, 2, 4 and so on,
    /// as in a Kogge-Stone adder.
    #[inline(always)]
    fn since_by_doubling(&mut self, hold: Block, mut goal: Block) -> Block {
        let passable: Block = from_fn(|i| hold[i] & (self.inner[i] >> 1 | 1 << 63));
        let mut open = passable;
        for shift in [1, 2, 4, 8, 16, 32] {
            goal = from_fn(|i| goal[i] | open[i] & goal[i] >> shift);
            // Bits above the word count as open, so `open` ends up as the unbroken run of passable
            // bits from the top of the word.
            open = from_fn(|i| open[i] & !(!open[i] >> shift));
        }
        for i in (0..BLOCK).rev().filter(|_| LONG) {
            goal[i] |= open[i] & u64::from(*self.carry).wrapping_neg();
            *self.carry = goal[i] & self.inner[i] & 1 == 1;
        }
        goal
    }
}

impl Layout {
    /// Writes the table of `op a`.
    pub fn unary(&self, op: Unary, a: &[u64], out: &mut [u64]) {
        unary(self, op, a, out);
    }

    /// Writes the table of `a op b`.
    pub fn binary(&self, op: Binary, a: &[u64], b: &[u64], out: &mut [u64]) {
        binary(self, op, a, b, out);
    }
}

/// Runs `$apply` on every block, with a separate specialised loop for each listed operator.
macro_rules! each_block {
    ($layout:ident, $out:ident, $op:ident: $($each:path)|*, |$logic:ident, $at:ident| $apply:expr) => {{
        let count = $layout.words() / BLOCK;
        let (alive, inner) = (blocks($layout, $layout.alive()), blocks($layout, $layout.inner()));
        let (out, short) = (&mut $out.as_chunks_mut().0[..count], $layout.short_words() / BLOCK);
        match $op {$(
            $each => {
                let ($op, mut carry) = ($each, false);
                for $at in 0..short.min(count) {
                    let (alive, inner, carry) = (&alive[$at], &inner[$at], &mut false);
                    let $logic = &mut BlockLogic::<false> { alive, inner, carry };
                    let block = $apply;
                    out[$at] = $logic.and(block, *alive);
                }
                for turn in short..count {
                    let is_past = $op.direction() == Some(Direction::Past);
                    let $at = if is_past { count - 1 - (turn - short) } else { turn };
                    let (alive, inner, carry) = (&alive[$at], &inner[$at], &mut carry);
                    let $logic = &mut BlockLogic::<true> { alive, inner, carry };
                    let block = $apply;
                    out[$at] = $logic.and(block, *alive);
                }
            }
        )*}
    }};
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn unary(layout: &Layout, op: Unary, a: &[u64], out: &mut [u64]) {
    use Unary::{Always, Eventually, Historically, Next, Not, Once, WeakNext, Yesterday};
    let a = blocks(layout, a);
    each_block!(
        layout,
        out,
        op: Not | Next | WeakNext | Eventually | Always | Yesterday | Once | Historically,
        |logic, at| op.apply(logic, a[at])
    )
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn binary(layout: &Layout, op: Binary, a: &[u64], b: &[u64], out: &mut [u64]) {
    use Binary::{And, Iff, Implies, Or, Release, Since, Until, WeakUntil};
    let (a, b) = (blocks(layout, a), blocks(layout, b));
    each_block!(
        layout,
        out,
        op: And | Or | Implies | Iff | Until | Release | WeakUntil | Since,
        |logic, at| op.apply(logic, a[at], b[at])
    )
}

#[inline(always)]
fn blocks<'a>(layout: &Layout, table: &'a [u64]) -> &'a [Block] {
    &table.as_chunks().0[..layout.words() / BLOCK]
}
