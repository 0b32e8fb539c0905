//! Durations and instants.

/// A duration in nanoseconds, or an instant in nanoseconds since 1970.
pub type Nanos = i128;

/// A duration as the `i64` that a [`Bound`](crate::Bound) uses. A duration that does not fit
/// becomes `i64::MAX`, which is beyond every bound.
pub(crate) fn saturated(nanos: Nanos) -> i64 {
    nanos.try_into().unwrap_or(i64::MAX)
}

/// Up to this size, about 282 years, a [`Time`] counts nanoseconds.
const EXACT: i64 = 8_900_000_000_000_000_000;

/// An `Option<Nanos>` in eight bytes, with the same sort order. Beyond 282 years it counts
/// microseconds, and so reaches 10,000 years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub const NONE: Self = Self(i64::MIN);

    #[inline]
    pub fn new(nanos: Nanos) -> Self {
        #[cold]
        fn far(nanos: Nanos) -> i64 {
            let micros = (nanos.unsigned_abs() - EXACT as u128) / 1_000;
            let size = EXACT.saturating_add(micros.try_into().unwrap_or(i64::MAX));
            if nanos < 0 { -size } else { size }
        }
        Self(if nanos.unsigned_abs() <= EXACT as u128 { nanos as i64 } else { far(nanos) })
    }

    /// The time that has passed since `earlier`, if both are known. It is never negative.
    #[inline]
    pub fn since(self, earlier: Self) -> Self {
        let is_exact = |time: Self| time.0.unsigned_abs() <= EXACT as u64;
        match self.0.checked_sub(earlier.0) {
            Some(gap @ ..=EXACT) if is_exact(self) && is_exact(earlier) => Self(gap.max(0)),
            _ => Self::from(self.get().zip(earlier.get()).map(|(now, then)| (now - then).max(0))),
        }
    }

    /// This duration in nanoseconds, saturating at `i64::MAX`.
    #[inline]
    pub(crate) fn saturated(self) -> i64 {
        if self.0 <= EXACT { self.0 } else { self.get().map_or(0, saturated) }
    }

    #[inline]
    pub fn get(self) -> Option<Nanos> {
        let Some(micros @ 1..) = self.0.unsigned_abs().checked_sub(EXACT as u64) else {
            return Some(self.0.into());
        };
        let size = Nanos::from(EXACT) + Nanos::from(micros) * 1_000;
        (self != Self::NONE).then_some(Nanos::from(self.0.signum()) * size)
    }
}

impl From<Option<Nanos>> for Time {
    #[inline]
    fn from(nanos: Option<Nanos>) -> Self {
        nanos.map_or(Self::NONE, Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    #[test]
    fn ten_thousand_years_keep_their_microseconds_and_their_order() {
        let (mut rng, most) = (Rng::new(1), 10_000 * 366 * 86_400 * 1_000_000);
        let mut draw =
            || (Nanos::from(rng.bits()) % (2 * most) - most) / (1 << rng.below(9)) * 1_000;
        for (a, b) in (0..10_000).map(|_| (draw(), draw())) {
            assert_eq!(Time::new(a).get(), Some(a));
            assert_eq!(Time::new(a).cmp(&Time::new(b)), a.cmp(&b));
        }
        assert_eq!(Time::from(None).get(), None);
    }
}
