//! The Kullback-Leibler divergence between two distributions of waits.

use libm::{exp, expm1, log};

use super::{Distribution, Family, NANOSECOND};

/// An interval is subdivided until the gain is under `ABSOLUTE` nats, plus `OF_WHOLE` times the
/// whole divergence, plus `OF_OWN` times the interval's own term.
const ABSOLUTE: f64 = 3e-8;
const OF_WHOLE: f64 = 1e-6;
const OF_OWN: f64 = 1e-4;

/// The number of pieces that an interval is cut into. With two, a symmetric density ratio would
/// look flat.
const PIECES: u8 = 3;

/// The upper limit of integration, in seconds. It is far beyond the mean of the widest log-normal.
const LONGEST: f64 = 1e100;

impl Distribution {
    /// KL(self‖other) in nats, for waits rounded to `clock`. Also returns a conservative estimate
    /// of the error, which is 0 for a closed form.
    pub fn kl(&self, other: &Self, clock: Option<f64>) -> (f64, f64) {
        use Family::Exponential;
        let (nats, error) = match (self.only(), other.only(), clock) {
            _ if self == other => (0.0, 0.0),
            (Some(Exponential { mean }), Some(Exponential { mean: other }), Some(tick)) => {
                (rounded_exponentials(tick / mean, tick / other), 0.0)
            }
            (Some(ours), Some(theirs), None) if ours.fixed().or(theirs.fixed()).is_none() => {
                let waits = ours.moments();
                (ours.mean_ln_pdf()(waits) - theirs.mean_ln_pdf()(waits), 0.0)
            }
            _ => Integral { ours: self, theirs: other, tick: clock.unwrap_or(NANOSECOND) }.total(),
        };
        // Only rounding can make the divergence negative.
        (nats.max(0.0), error)
    }
}

/// The divergence between two rounded exponentials with these rates per tick. A wait rounds to 0,
/// or else to a geometric number of ticks.
fn rounded_exponentials(ours: f64, theirs: f64) -> f64 {
    let ln_within = |rate: f64| log(-expm1(-rate));
    let geometric = ln_within(ours) - ln_within(theirs) + (theirs - ours) / expm1(ours);
    term(ln_within(ours / 2.0), ln_within(theirs / 2.0))
        + exp(-ours / 2.0) * ((theirs - ours) / 2.0 + geometric)
}

/// p ln(p / q), from the two logarithms.
fn term(ln_p: f64, ln_q: f64) -> f64 {
    let p = exp(ln_p);
    if p > 0.0 { p * (ln_p - ln_q) } else { 0.0 }
}

/// Numerical integration. The divergence between the probabilities of a set of intervals rises to
/// the true divergence as the intervals are subdivided.
struct Integral<'a> {
    ours: &'a Distribution,
    theirs: &'a Distribution,
    tick: f64,
}

/// The waits from the start of one tick to the start of another, and their part of the divergence.
struct Interval {
    low: f64,
    high: f64,
    term: f64,
}

impl Integral<'_> {
    fn total(&self) -> (f64, f64) {
        let both =
            || self.ours.parts().iter().chain(self.theirs.parts()).map(|&(_, family)| family);
        let ticks = |seconds: f64| (seconds.min(LONGEST) / self.tick).round();
        let fixed = sorted(both().filter_map(Family::fixed).map(ticks));
        // The first cuts go where each component has its mass, so that no component is missed.
        let around = both().filter(|it| it.fixed().is_none()).map(Family::moments).flat_map(|it| {
            (-6..=6).map(move |z| exp(it.log_mean + f64::from(z) * it.log_variance.sqrt()))
        });
        let powers = (0..=64).map(|power| libm::exp2(f64::from(power * power / 12)) * self.tick);
        let beside_fixed = fixed.iter().flat_map(|&at| [at, at + 1.0]);
        let cuts =
            sorted(around.chain(powers).chain([0.0, LONGEST]).map(ticks).chain(beside_fixed));

        let at_fixed = |&at: &f64| {
            let ln_chance =
                |it: &Distribution| it.ln_density(at * self.tick, Some(self.tick)) + log(self.tick);
            term(ln_chance(self.ours), ln_chance(self.theirs))
        };
        let smooth = cuts.windows(2).filter(|it| !fixed.contains(&it[0]) || it[1] > it[0] + 1.0);
        let mut open: Vec<_> = smooth.map(|it| self.interval(it[0], it[1])).collect();
        let (mut nats, mut error): (f64, f64) = (fixed.iter().map(at_fixed).sum(), 0.0);
        let rough = nats + open.iter().map(|it| it.term).sum::<f64>();
        if !rough.is_finite() {
            return (rough, 0.0);
        }
        while let Some(interval) = open.pop() {
            let pieces = self.cut(&interval);
            let term: f64 = pieces.iter().map(|piece| piece.term).sum();
            let gain = (term - interval.term).abs();
            if gain > ABSOLUTE + OF_WHOLE * rough.max(nats) + OF_OWN * term.abs() {
                open.extend(pieces);
            } else {
                // The remaining error falls with the square of the width, so extrapolate the gain
                // of further cuts.
                nats += term + gain / f64::from(PIECES * PIECES - 1);
                error += gain;
            }
        }
        (nats, error)
    }

    /// Cuts an interval into geometrically spaced pieces, as far as whole ticks allow.
    fn cut(&self, &Interval { low, high, .. }: &Interval) -> Vec<Interval> {
        let ratio = log(high / low.max(1.0)) / f64::from(PIECES);
        let inner = (1..PIECES).map(|piece| (low.max(1.0) * exp(ratio * f64::from(piece))).round());
        let cuts = sorted(inner.map(|cut| cut.max(low + 1.0).min(high)).chain([low, high]));
        cuts.windows(2).map(|it| self.interval(it[0], it[1])).collect()
    }

    fn interval(&self, low: f64, high: f64) -> Interval {
        let [from, to] = [low, high].map(|ticks| (ticks - 0.5) * self.tick);
        // Fixed waits are counted separately, as a float cannot represent the ends of every tick.
        let smooth =
            |it: Family| it.fixed().map_or_else(|| it.ln_between(from, to), |_| f64::NEG_INFINITY);
        let ln_chance = |it: &Distribution| it.ln_mixed(smooth);
        Interval { low, high, term: term(ln_chance(self.ours), ln_chance(self.theirs)) }
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
