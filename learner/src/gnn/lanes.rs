//! A SIMD vector of sixteen floats, one for each trace being processed.
//!
//! The width is fixed and multiplication is never fused with addition, so every processor computes
//! the same bits.

use std::ops::{Add, Mul};

pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub(super) const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub(super) fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(super) fn zip(mut self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub(super) fn map(self, change: impl Fn(f32) -> f32) -> Self {
        self.zip(self, |value, _| change(value))
    }

    #[inline(always)]
    pub(super) fn sum(self) -> f32 {
        let quarter: [f32; 4] =
            std::array::from_fn(|i| (self.0[i] + self.0[i + 8]) + (self.0[i + 4] + self.0[i + 12]));
        (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Mul for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| a * b)
    }
}
