//! The Kullback-Leibler divergence between two distributions of waits.

use libm::{exp, expm1, log};

use super::{Distribution, Family, NANOSECOND};

/// An interval is cut until that adds less than this many nats, plus [`RELATIVE`] of its own term.
const ABSOLUTE: f64 = 1e-8;
const RELATIVE: f64 = 1e-4;

/// The pieces that an interval is cut into. With two, a ratio that is symmetric would look flat.
const PIECES: u8 = 3;

/// No wait in seconds is followed past this. It is far beyond the mean of the widest log-normal.
const LONGEST: f64 = 1e100;

impl Distribution {
    /// KL(self‖other) in nats, of the waits as `clock` shows them. Then an estimate of its error
    /// that errs on the high side, which is 0 for a closed form.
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
        // Only rounding can take it below 0.
        (nats.max(0.0), error)
    }
}

/// For exponentials with these rates per tick. A wait rounds to 0, or else to a geometric number of ticks.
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

/// The divergence between the chances of some intervals rises to the true one as they are cut
/// finer. Intervals run from the start of one tick to the start of another, and count in ticks.
struct Integral<'a> {
    ours: &'a Distribution,
    theirs: &'a Distribution,
    tick: f64,
}

impl Integral<'_> {
    fn total(&self) -> (f64, f64) {
        let both =
            || self.ours.parts().iter().chain(self.theirs.parts()).map(|&(_, family)| family);
        let ticks = |seconds: f64| (seconds.min(LONGEST) / self.tick).round();
        let fixed = sorted(both().filter_map(Family::fixed).map(ticks));
        // First cuts go where each part has its mass, so that none is overlooked.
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
        let mut sum = (fixed.iter().map(at_fixed).sum(), 0.0);
        for pair in cuts.windows(2).filter(|it| !fixed.contains(&it[0]) || it[1] > it[0] + 1.0) {
            self.refine(pair[0], pair[1], self.term(pair[0], pair[1]), &mut sum);
        }
        sum
    }

    /// Adds an interval's part of the divergence, and of the error, to `sum`. `whole` is its term uncut.
    fn refine(&self, low: f64, high: f64, whole: f64, sum: &mut (f64, f64)) {
        let ratio = log(high / low.max(1.0)) / f64::from(PIECES);
        let inner = (1..PIECES).map(|piece| (low.max(1.0) * exp(ratio * f64::from(piece))).round());
        let cuts = sorted(inner.map(|cut| cut.max(low + 1.0).min(high)).chain([low, high]));
        if cuts.len() == 2 || !whole.is_finite() {
            sum.0 += whole;
            return;
        }
        let pieces: Vec<_> =
            cuts.windows(2).map(|it| (it[0], it[1], self.term(it[0], it[1]))).collect();
        let cut: f64 = pieces.iter().map(|piece| piece.2).sum();
        let gain = (cut - whole).abs();
        if gain > ABSOLUTE + RELATIVE * whole.abs() {
            pieces.into_iter().for_each(|(low, high, whole)| self.refine(low, high, whole, sum));
        } else {
            // What is left falls with the square of the width, so the next cuts would gain this much.
            sum.0 += cut + gain / f64::from(PIECES * PIECES - 1);
            sum.1 += gain;
        }
    }

    fn term(&self, low: f64, high: f64) -> f64 {
        let [low, high] = [low, high].map(|ticks| (ticks - 0.5) * self.tick);
        // Fixed waits are counted apart, as a float cannot hold the ends of every tick.
        let smooth =
            |it: Family| it.fixed().map_or_else(|| it.ln_between(low, high), |_| f64::NEG_INFINITY);
        let ln_chance = |it: &Distribution| it.ln_mixed(smooth);
        term(ln_chance(self.ours), ln_chance(self.theirs))
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
