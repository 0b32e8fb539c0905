//! Round numbers and round lengths of time.
//!
//! A scale is a descending list of steps, such as 100, 50, 10, 5 and 1. The larger the step that
//! divides a number, the rounder the number is.

use std::sync::LazyLock;

use spoor_model::spelling::SECOND;

/// The kind of quantity that a constant is. Durations are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    Number,
    Whole,
    Time,
}

/// A step of `times / per`. Both are whole, so a multiple is the float nearest to its decimal.
#[derive(Clone, Copy)]
struct Step {
    times: f64,
    per: f64,
}

/// The cost in bits of 0, of a number with one digit, and of each finer step that a number needs.
const ZERO_BITS: f64 = 2.0;
const FIRST_BITS: f64 = 4.0;
const STEP_BITS: f64 = 1.66;

impl Scale {
    /// The roundest number from `low` to `high` inclusive. The number nearest to the middle wins a
    /// tie.
    pub(crate) fn roundest(self, low: f64, high: f64) -> Option<f64> {
        let middle = low / 2.0 + high / 2.0;
        let mut multiples = self.ladder().iter().map(|step| step.nearest(middle));
        multiples.find(|number| (low..=high).contains(number))
    }

    /// The roundest number that is at least `least`, and no more than a tenth above it.
    pub(crate) fn round_up(self, least: f64) -> f64 {
        self.roundest(least, least + least.abs() / 10.0).unwrap_or(least)
    }

    /// The number of bits needed to encode `number`.
    pub(crate) fn bits(self, number: f64) -> f64 {
        if number == 0.0 {
            return ZERO_BITS;
        }
        let steps = self.ladder().iter().filter(|step| step.times / step.per <= number.abs());
        let too_large = steps.take_while(|step| step.nearest(number) != number);
        FIRST_BITS + STEP_BITS * too_large.count() as f64
    }

    /// The steps of this scale, largest first.
    fn ladder(self) -> &'static [Step] {
        static NUMBERS: LazyLock<Vec<Step>> = LazyLock::new(|| decimal(-20, 20).collect());
        static WHOLE: LazyLock<Vec<Step>> = LazyLock::new(|| decimal(0, 18).collect());
        static TIMES: LazyLock<Vec<Step>> = LazyLock::new(|| {
            let days = decimal(0, 4).map(|step| step.times * 86_400.0);
            let clock = [43_200, 21_600, 3600, 1800, 600, 300, 60, 30, 10].map(f64::from);
            let whole = days.chain(clock).map(|times| Step { times, per: 1.0 });
            whole.chain(decimal(-9, 0)).collect()
        });
        match self {
            Self::Number => &NUMBERS,
            Self::Whole => &WHOLE,
            Self::Time => &TIMES,
        }
    }
}

impl Step {
    /// The multiple of this step that is nearest to `number`. Adding 0 turns a negative zero into
    /// zero.
    fn nearest(self, number: f64) -> f64 {
        (number * self.per / self.times).round() * self.times / self.per + 0.0
    }
}

/// The steps 5 × 10ⁿ and 10ⁿ, for each n from `highest` down to `lowest`.
fn decimal(lowest: i32, highest: i32) -> impl Iterator<Item = Step> {
    let power = |exponent: i32| 10_u128.pow(exponent.max(0) as u32) as f64;
    (lowest..=highest).rev().flat_map(move |exponent| {
        [5.0, 1.0].map(|digit| Step { times: digit * power(exponent), per: power(-exponent) })
    })
}

pub(crate) fn seconds(nanos: i64) -> f64 {
    nanos as f64 / SECOND as f64
}

pub(crate) fn nanos(seconds: f64) -> i64 {
    let (whole, fraction) = (seconds.trunc() as i64, seconds.fract() * SECOND as f64);
    whole.saturating_mul(SECOND as i64).saturating_add(fraction.round() as i64)
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;

    #[test]
    fn the_roundest_number_is_the_one_that_people_would_write() {
        let day = 86_400.0;
        let cases = [
            (Scale::Number, 4987.0, 5012.0, 5000.0),
            (Scale::Number, 2690.5, 2712.0, 2700.0),
            (Scale::Number, 0.094, 0.113, 0.1),
            (Scale::Number, 0.29, 0.31, 0.3),
            (Scale::Number, -3.0, 70.0, 0.0),
            (Scale::Number, -36.0, -33.0, -35.0),
            (Scale::Time, 52.0, 71.0, 60.0),
            (Scale::Time, 0.24, 0.26, 0.25),
            (Scale::Time, 6.2 * day, 7.9 * day, 7.0 * day),
        ];
        for (scale, low, high, roundest) in cases {
            assert_eq!(scale.roundest(low, high), Some(roundest), "{low} to {high}");
        }
        assert_eq!(Scale::Whole.roundest(3.2, 3.9), None);
        assert_eq!(Scale::Time.round_up(60.0 * day), 60.0 * day);
        assert_eq!(Scale::Time.round_up(7.3), 8.0);
    }

    #[test]
    fn no_number_in_a_range_takes_fewer_bits_than_its_roundest() {
        let mut rng = Rng::new(1);
        for scale in [Scale::Number, Scale::Whole, Scale::Time] {
            for _ in 0..300 {
                let low = rng.below(20_000);
                let width = rng.pick(&[3, 30, 300]);
                let high = low + rng.below(width);
                let roundest = scale.roundest(low as f64, high as f64).unwrap();
                let fewest = (low..=high).map(|it| scale.bits(it as f64)).fold(99.0, f64::min);
                assert_eq!(scale.bits(roundest), fewest, "{scale:?} from {low} to {high}");
            }
        }
    }
}
