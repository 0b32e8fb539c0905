//! A small histogram of an edge's observed waits with the fitted curve, on a logarithmic axis.
//!
//! The bars and the curve both show the share of waits in each bin. A fixed wait has no density, so
//! it is left out of the bins, and is drawn as a thin bar (observed) and a T-shaped pin (fitted).
//! Waits of zero, called instants, are drawn to the left of the axis.

use std::fmt::Write;

use maud::{Markup, html};
use spoor_model::automaton::Distribution;
use spoor_model::spelling::{counted, percent, rough_duration};

use crate::drawing::Drawing;
use crate::text::pixels;

const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 58.0;

/// The edges of the plot area, and the x coordinate of the instants.
const LEFT: f64 = 36.0;
const RIGHT: f64 = 288.0;
const BOTTOM: f64 = 44.0;
const TOP: f64 = 4.0;
const INSTANT: f64 = 12.0;

const BINS: usize = 28;

/// The share of the positive waits that may lie beyond each end of the axis.
const TAIL: f64 = 0.005;

const DAY: f64 = 86_400.0;

/// The durations, in seconds, that may get an axis label. Earlier ones have priority.
#[rustfmt::skip]
const LABELS: [f64; 34] = [
    1.0, 60.0, 3_600.0, DAY, 1e-3, 30.0 * DAY, 1e-6, 1e-9, 1_000.0 * DAY,
    10.0, 600.0, 7.0 * DAY, 21_600.0, 0.1, 0.01, 365.0 * DAY, 100.0 * DAY, 1e-4, 1e-5, 1e-7, 1e-8,
    3.0, 30.0, 180.0, 1_800.0, 10_800.0, 3.0 * DAY, 0.3, 0.03, 3e-3, 3e-4, 3e-5, 1e4 * DAY, 1e5 * DAY,
];

pub(crate) struct Waits<'a> {
    /// The observed waits in seconds, in ascending order.
    pub(crate) seen: &'a [f64],
    pub(crate) fitted: Option<&'a Distribution>,
    /// The resolution of the waits in seconds, or 0 if they are not rounded.
    pub(crate) tick: f64,
}

/// The horizontal extent of a bar or a pin, and its shares of the observed and the fitted waits.
#[derive(Debug)]
struct Column {
    left: f64,
    right: f64,
    shares: [f64; 2],
}

/// The ends of the axis, in seconds.
#[derive(Clone, Copy)]
struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn x(self, seconds: f64) -> f64 {
        LEFT + (RIGHT - LEFT) * libm::log(seconds / self.low) / libm::log(self.high / self.low)
    }

    fn labels(self) -> Markup {
        let mut placed: Vec<(f64, String)> = Vec::new();
        for seconds in LABELS.into_iter().filter(|it| (self.low..=self.high).contains(it)) {
            let (x, label) = (self.x(seconds).round(), rough_duration(seconds));
            let is_clear = |other: &(f64, String)| {
                2.0 * (other.0 - x).abs() > pixels(&other.1) + pixels(&label) + 28.0
            };
            if placed.iter().all(is_clear) {
                placed.push((x, label));
            }
        }
        let ticks: String = placed.iter().map(|(x, _)| format!("M{x} {BOTTOM}v3")).collect();
        html! {
            path.baseline d={ "M" (LEFT) " " (BOTTOM) "H" (RIGHT) (ticks) } {}
            @for (x, label) in placed { text x=(x) y=(HEIGHT - 1.0) { (label) } }
        }
    }
}

impl Waits<'_> {
    /// Draws the chart. Returns `None` if there are neither observed nor fitted waits.
    pub(crate) fn draw(&self) -> Option<Drawing> {
        if self.seen.is_empty() && self.fitted.is_none() {
            return None;
        }
        let scale = self.scale();
        let (bins, points) = (scale.map(|scale| self.bins(scale)), self.points(scale));
        let bins = bins.unwrap_or_default();
        let shares = bins.iter().chain(&points).flat_map(|column| column.shares);
        let tallest = shares.fold(f64::MIN_POSITIVE, f64::max);
        // A bar with any observed wait is at least one pixel high, however tall the other bars are.
        let height = |share: f64| (BOTTOM - TOP) * share / tallest;
        let top =
            |share: f64| BOTTOM - if share > 0.0 { height(share).round().max(1.0) } else { 0.0 };
        let (mut bars, mut curve, mut thin, mut pins) =
            <(String, String, String, String)>::default();
        for level in bins.chunk_by(|a, b| top(a.shares[0]) == top(b.shares[0])) {
            let last = &level[level.len() - 1];
            _ = write!(bars, "V{}H{}", top(last.shares[0]), last.right.round());
        }
        for Column { left, right, shares: [_, fitted] } in &bins {
            _ = write!(
                curve,
                " {} {}",
                left.midpoint(*right).round(),
                (BOTTOM - height(*fitted)).round()
            );
        }
        for Column { left, shares: [seen, fitted], .. } in &points {
            let x = left.round();
            if *seen > 0.0 {
                _ = write!(thin, "M{} {BOTTOM}V{}h6V{BOTTOM}", x - 3.0, top(*seen));
            }
            if *fitted > 0.0 {
                _ = write!(pins, "M{x} {BOTTOM}V{}m-5 0h10", top(*fitted));
            }
        }
        let has = |side: usize| bins.iter().any(|bin| bin.shares[side] > 1e-6);
        let content = html! {
            title { (self.tooltip()) }
            @if has(0) { path.bar d={ "M" (bins[0].left.round()) " " (BOTTOM) (bars) "V" (BOTTOM) } {} }
            @if !thin.is_empty() { path.bar.exact d=(thin) {} }
            @if let Some(scale) = scale { (scale.labels()) }
            @if has(1) { path.fitted d={ "M" (curve.trim_start()) } {} }
            @if !pins.is_empty() { path.fitted.exact d=(pins) {} }
            @if points.iter().any(|point| point.left == INSTANT) { text x=(INSTANT) y=(HEIGHT - 1.0) { "0s" } }
        };
        let (description, note) = ("A histogram of waits".into(), String::new());
        Some(Drawing { class: "waits", width: WIDTH, height: HEIGHT, description, note, content })
    }

    /// The tooltip: the count and range of the observed waits, and the fitted distribution.
    fn tooltip(&self) -> String {
        let real = self.seen.first().zip(self.seen.last()).map(|(&least, &most)| {
            let [least, most] = [least, most].map(rough_duration);
            let instants = match self.shares_at(0.0)[0] {
                0.0 => String::new(),
                share => format!(", {} instant", percent(share)),
            };
            format!("{} from {least} to {most}{instants}", counted(self.seen.len(), "wait"))
        });
        let lines = real.into_iter().chain(self.fitted.map(ToString::to_string));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The shares of the observed and the fitted waits that are at most `seconds`.
    fn shares_up_to(&self, seconds: f64) -> [f64; 2] {
        let count = self.seen.partition_point(|&wait| wait <= seconds);
        let fitted = self.fitted.filter(|_| seconds >= 0.0).map_or(0.0, |it| it.cdf(seconds));
        [count as f64 / self.seen.len().max(1) as f64, fitted]
    }

    fn shares_between(&self, low: f64, high: f64) -> [f64; 2] {
        let (low, high) = (self.shares_up_to(low), self.shares_up_to(high));
        [0, 1].map(|side| (high[side] - low[side]).max(0.0))
    }

    /// The interval of waits that equal `seconds` at the clock's resolution.
    fn rounding_interval(&self, seconds: f64) -> (f64, f64) {
        let reach = (self.tick / 2.0).max(seconds * 1e-9).max(1e-10);
        (seconds - reach, seconds + reach)
    }

    fn shares_at(&self, seconds: f64) -> [f64; 2] {
        let (low, high) = self.rounding_interval(seconds);
        self.shares_between(low, high)
    }

    /// The model's fixed waits, other than instants. Without a model, observed waits that are all
    /// equal count as a fixed wait.
    fn fixed(&self) -> Vec<f64> {
        let parts = self.fitted.iter().flat_map(|it| it.parts());
        let fitted = parts.filter_map(|(_, family)| family.fixed());
        let is_alike = self.fitted.is_none() && self.seen.first() == self.seen.last();
        let alike = self.seen.first().copied().filter(|_| is_alike);
        let mut fixed: Vec<_> =
            fitted.chain(alike).filter(|&it| it > self.rounding_interval(0.0).1).collect();
        fixed.sort_by(f64::total_cmp);
        fixed.dedup();
        fixed
    }

    /// Chooses an axis that spans at least a factor of ten. Returns `None` if all waits are
    /// instants.
    fn scale(&self) -> Option<Scale> {
        let least = self.rounding_interval(0.0).1;
        let positive = &self.seen[self.seen.partition_point(|&wait| wait <= least)..];
        let cut = (TAIL * positive.len() as f64) as usize;
        let real = &positive[cut..positive.len() - cut];
        let mut ends: Vec<f64> = real.first().into_iter().chain(real.last()).copied().collect();
        let instants = self.shares_up_to(least)[1];
        if let Some(fitted) = self.fitted.filter(|_| instants < 1.0 - TAIL) {
            // If there is data, the axis only has to cover the middle 80% of the model's waits.
            let tail = if real.is_empty() { TAIL } else { 0.1 };
            ends.extend(
                [tail, 1.0 - tail].map(|p| fitted.quantile(instants + p * (1.0 - instants))),
            );
        }
        ends.extend(self.fixed());
        ends.retain(|end| end.is_finite() && *end > 0.0);
        let [low, high] = [f64::min, f64::max].map(|end| ends.iter().copied().reduce(end));
        let (low, high) = (low?, high?);
        let margin = (10.0 * low / high).sqrt().max(1.2);
        let low = self.between_ticks(low / margin - self.tick / 2.0).max(least);
        Some(Scale { low, high: (high * margin).max(10.0 * low) })
    }

    /// The midpoint between the clock ticks on either side of `seconds`.
    fn between_ticks(&self, seconds: f64) -> f64 {
        if self.tick > 0.0 { ((seconds / self.tick).floor() + 0.5) * self.tick } else { seconds }
    }

    /// Makes bins of about equal width. Their edges lie between clock ticks, as otherwise full and
    /// empty bins would alternate at short waits. A bin that this widens is lowered in proportion.
    fn bins(&self, scale: Scale) -> Vec<Column> {
        let edge = |index: usize| {
            self.between_ticks(
                scale.low * libm::pow(scale.high / scale.low, index as f64 / BINS as f64),
            )
        };
        let mut edges: Vec<_> = (0..=BINS).map(edge).collect();

        edges.dedup();
        let fixed = self.fixed();
        let bin = |pair: &[f64]| {
            let mut shares = self.shares_between(pair[0], pair[1]);
            for (low, high) in fixed.iter().map(|&seconds| self.rounding_interval(seconds)) {
                let taken = self.shares_between(low.max(pair[0]), high.min(pair[1]));
                shares = [0, 1].map(|side| shares[side] - taken[side]);
            }
            let (left, right) = (scale.x(pair[0]), scale.x(pair[1]));
            let widths = (right - left) * BINS as f64 / (RIGHT - LEFT);
            let shares = shares.map(|share| if share > 1e-12 { share / widths } else { 0.0 });
            Column { left, right: right.min(WIDTH), shares }
        };
        edges.windows(2).map(bin).collect()
    }

    /// The thin bars for the instants and for each fixed wait.
    fn points(&self, scale: Option<Scale>) -> Vec<Column> {
        let fixed = self.fixed().into_iter().filter_map(|it| Some((scale?.x(it), it)));
        let point = |(x, seconds)| Column { left: x, right: x, shares: self.shares_at(seconds) };
        let points = [(INSTANT, 0.0)].into_iter().chain(fixed).map(point);
        points.filter(|point| point.shares[0] > 0.0 || point.shares[1] >= TAIL).collect()
    }
}

#[cfg(test)]
mod tests {
    use spoor_model::automaton::Family;
    use spoor_model::rng::Rng;

    use super::*;

    fn sample(fitted: &Distribution, tick: f64) -> Vec<f64> {
        let mut rng = Rng::new(1);
        let round = |wait: f64| (wait / tick).round() * tick;
        let mut seen: Vec<_> = (0..40_000).map(|_| round(fitted.sample(&mut rng))).collect();
        seen.sort_by(f64::total_cmp);
        seen
    }

    #[test]
    fn bars_meet_the_curve_that_they_were_drawn_from_on_any_clock() {
        let parts = [Family::Fixed(0.0), Family::Fixed(600.0), Family::Exponential { mean: 200.0 }];
        let fitted = Distribution::mixture([0.3, 0.2, 0.5].into_iter().zip(parts).collect());
        for tick in [0.001, 1.0, 60.0] {
            let seen = sample(&fitted, tick);
            let waits = Waits { seen: &seen, fitted: Some(&fitted), tick };
            let (bins, points) = (waits.bins(waits.scale().unwrap()), waits.points(waits.scale()));
            for column in bins.iter().chain(&points) {
                assert!((column.shares[0] - column.shares[1]).abs() < 0.01, "{tick}: {column:?}");
            }
            assert!(points[0].left == INSTANT && points[0].shares[0] > 0.29);
            assert!((points[1].shares[0] - 0.2).abs() < 0.02);
            let width = (RIGHT - LEFT) / BINS as f64;
            let binned: f64 =
                bins.iter().map(|it| it.shares[0] * (it.right - it.left) / width).sum();
            let total = binned + points[0].shares[0] + points[1].shares[0];
            assert!((0.99..1.000_001).contains(&total), "{tick}: {total}");
            assert!(bins.iter().all(|bin| bin.left >= LEFT - 0.01 && bin.right <= WIDTH));
        }
    }

    #[test]
    fn a_model_that_misses_the_instants_is_seen_to() {
        let fitted = Distribution::exponential(3_600.0);
        let waits = Waits { seen: &[0.0, 0.0, 0.0, 14_400.0], fitted: Some(&fitted), tick: 1.0 };
        let [seen, fitted] = waits.points(waits.scale())[0].shares;
        assert!(seen == 0.75 && fitted < 0.001);
    }

    #[test]
    fn waits_that_are_all_alike_are_one_thin_bar() {
        for seen in [[0.0; 3], [5.0; 3]] {
            let drawing = Waits { seen: &seen, fitted: None, tick: 1.0 }.draw().unwrap();
            let content = drawing.content.into_string();
            assert!(content.contains("\"bar exact\"") && !content.contains("\"bar\""), "{content}");
        }
    }
}
