//! Builds a histogram of a list's values, with round numbers as bin edges.

use super::list::{List, Style};
use super::quantity::Quantity;

/// The maximum number of bins.
const BINS: usize = 16;

/// The round durations from 10 seconds to a day. Outside that range, a round duration is 1, 2 or 5
/// times a power of ten, in seconds or in days.
const ROUND_SECONDS: [u32; 11] = [10, 20, 60, 120, 300, 600, 1_200, 3_600, 7_200, 14_400, 43_200];

#[derive(Clone, Debug)]
pub struct Histogram {
    /// There is one more edge than there are bins. A bin includes its lower edge and excludes its
    /// upper edge.
    pub edges: Vec<f64>,
    pub counts: Vec<usize>,
    /// Whether the edges grow by about a fixed factor, and not by a fixed step.
    pub is_logarithmic: bool,
    /// Whether the values are all whole numbers without a unit.
    pub is_whole: bool,
    pub style: Style,
    /// The number of delays that never end. They are not in any bin.
    pub unanswered: usize,
    /// The limit that an assertion compares a statistic of the list with.
    pub limit: Option<f64>,
}

impl List {
    /// The list's histogram, or `None` if the list contains text or has no finite number.
    pub fn histogram(&self, limit: Option<&Quantity>) -> Option<Histogram> {
        let numbers = Some(self.numbers()).filter(|_| self.text().is_none())?;
        let (min, max) = (numbers.first()?.value.to_f64(), numbers.last()?.value.to_f64());
        let below = |edge: f64| numbers.partition_point(|it| it.value.to_f64() < edge);
        let (style, limit) =
            (self.source.style, limit.map(|it| it.value).filter(|it| it.is_finite()));
        // The list is skewed if most values would fall in the first bin of a linear scale.
        let is_skewed = 2 * below(min + (max - min) / BINS as f64) > numbers.len();
        let least_positive =
            numbers.get(below(f64::MIN_POSITIVE)).map_or(max, |it| it.value.to_f64());
        let is_logarithmic = is_skewed && min >= 0.0 && max > 2.0 * BINS as f64 * least_positive;
        let is_whole =
            style == Style::Plain && numbers.iter().all(|it| it.value.to_f64().fract() == 0.0);
        let edges = if is_logarithmic {
            let marked = limit.filter(|&it| it > 0.0).unwrap_or(max);
            // Start at the first percentile, so that a few tiny values do not take up most of the
            // bins.
            let low = least_positive.max(numbers[numbers.len() / 100].value.to_f64());
            logarithmic(min, low.min(marked), max.max(marked), style)
        } else {
            // Leave out a distant limit, because it would squeeze the values into a few bins.
            let reach = 2.0 * (max - min).max(max.abs() / 2.0);
            let marked = limit.filter(|it| (min - reach..=max + reach).contains(it)).unwrap_or(max);
            linear(min.min(marked), max.max(marked), is_whole, style)
        }?;
        let counts = edges.windows(2).map(|bin| below(bin[1]) - below(bin[0])).collect();
        Some(Histogram {
            edges,
            counts,
            is_logarithmic,
            is_whole,
            style,
            unanswered: self.unanswered(),
            limit,
        })
    }
}

impl Histogram {
    /// The position of `value`, measured in bins from the first edge. A value outside the bins is
    /// clamped to the nearer end.
    pub fn position(&self, value: f64) -> f64 {
        let bin = self.edges[1..self.counts.len()].partition_point(|&edge| edge <= value);
        let (low, high) = (self.edges[bin], self.edges[bin + 1]);
        let within = match self.is_logarithmic && low > 0.0 && value > 0.0 {
            true => (value / low).ln() / (high / low).ln(),
            false => (value - low) / (high - low),
        };
        bin as f64 + within.clamp(0.0, 1.0)
    }
}

impl Style {
    /// The smallest round number that is at least `least`. It is used to space bins and axis ticks.
    pub fn round_step(self, least: f64) -> Option<f64> {
        round_numbers(self).find(|&step| step >= least)
    }
}

/// The edges of bins with one round width, or `None` if floats are too coarse to separate them.
fn linear(min: f64, max: f64, is_whole: bool, style: Style) -> Option<Vec<f64>> {
    let range = if min < max { max - min } else { max.abs().max(1.0) / 100.0 };
    let least =
        (range / (BINS - 1) as f64).max(max.abs() * 1e-12).max(if is_whole { 1.0 } else { 0.0 });
    let width = style.round_step(least)?;
    let first = (min / width).floor() - 1.0;
    let edges: Vec<_> = (0..BINS + 4).map(|bin| round_off((first + bin as f64) * width)).collect();
    Some(around(&edges, min, max)?.to_vec())
}

/// Round edges from `low` to `high`. If `min` is below the first edge, a bin from 0 is added.
fn logarithmic(min: f64, low: f64, high: f64, style: Style) -> Option<Vec<f64>> {
    let round: Vec<_> = round_numbers(style).collect();
    let stride = (around(&round, low, high)?.len() - 1).div_ceil(BINS - 2);
    // Every third round number is a power of ten.
    let stride =
        if stride > 1 && style != Style::Seconds { stride.next_multiple_of(3) } else { stride };
    let spaced: Vec<_> = round.into_iter().step_by(stride).collect();
    let edges = around(&spaced, low, high)?;
    Some((min < edges[0]).then_some(0.0).into_iter().chain(edges.iter().copied()).collect())
}

/// The shortest slice of the ascending `edges` whose bins contain `min` and `max`.
fn around(edges: &[f64], min: f64, max: f64) -> Option<&[f64]> {
    let after = |value: f64| edges.partition_point(|&edge| edge <= value);
    edges.get(after(min).checked_sub(1)?..=after(max))
}

/// The round numbers in ascending order. Each is 2 to 3 times the previous number.
fn round_numbers(style: Style) -> impl Iterator<Item = f64> {
    let decades = |powers: std::ops::Range<i32>, unit: f64| {
        powers.flat_map(move |power| {
            [1.0, 2.0, 5.0].map(|it| round_off(it * 10f64.powi(power) * unit))
        })
    };
    let is_time = style == Style::Seconds;
    let within_a_day = ROUND_SECONDS.into_iter().map(f64::from).filter(move |_| is_time);
    let (first, days) = if is_time { (-30..1, 0..30) } else { (-30..60, 0..0) };
    decades(first, 1.0).chain(within_a_day).chain(decades(days, 86_400.0))
}

/// Removes floating-point rounding error, so that 0.30000000000000004 becomes 0.3.
fn round_off(value: f64) -> f64 {
    format!("{value:.13e}").parse::<f64>().unwrap_or(value) + 0.0
}
