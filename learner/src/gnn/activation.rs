//! Activation functions, which compute a row's value from its weighted sum of other rows and from
//! its own value at the next step.
//!
//! The two activations agree wherever those values are 0 or 1 and the weights encode a formula.

use super::numeric::flush;

/// An activation function. `own` is the row's weight on its own `next` value. The number inside
/// each implementation is its *leak*: the slope outside `[0, 1]`.
pub(super) trait Activation: Copy {
    fn value(self, sum: f32, own: f32, next: f32) -> f32;

    /// The derivatives of the value with respect to `sum`, `own` and `next`.
    fn slopes(self, sum: f32, own: f32, next: f32) -> [f32; 3];
}

/// The paper's σ(sum + own · next).
#[derive(Clone, Copy)]
pub(super) struct Leaky(pub f32);

/// σ(sum) where `next` is 0, σ(sum + own) where it is 1, and linear in between. A row that keeps
/// its value then passes the value and its gradient on unchanged, over any number of steps. A leak
/// would make that value decay, so only the slopes have a leak.
#[derive(Clone, Copy)]
pub(super) struct Gated(pub f32);

impl Activation for Leaky {
    #[inline(always)]
    fn value(self, sum: f32, own: f32, next: f32) -> f32 {
        let sum = sum + own * next;
        flush(clamp(sum) + self.0 * (sum - clamp(sum)))
    }

    #[inline(always)]
    fn slopes(self, sum: f32, own: f32, next: f32) -> [f32; 3] {
        let slope = slope(sum + own * next, self.0);
        [slope, slope * next, slope * own]
    }
}

impl Activation for Gated {
    #[inline(always)]
    fn value(self, sum: f32, own: f32, next: f32) -> f32 {
        flush(clamp(sum) + (clamp(sum + own) - clamp(sum)) * next)
    }

    #[inline(always)]
    fn slopes(self, sum: f32, own: f32, next: f32) -> [f32; 3] {
        let by_own = slope(sum + own, self.0) * next;
        [slope(sum, self.0) * (1.0 - next) + by_own, by_own, clamp(sum + own) - clamp(sum)]
    }
}

/// Unlike `f32::clamp`, this is two vector instructions.
#[inline(always)]
fn clamp(sum: f32) -> f32 {
    let sum = if sum > 0.0 { sum } else { 0.0 };
    if sum < 1.0 { sum } else { 1.0 }
}

#[inline(always)]
fn slope(sum: f32, leak: f32) -> f32 {
    if clamp(sum) == sum { 1.0 } else { leak }
}
