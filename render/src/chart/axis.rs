//! A vertical axis with ticks at round numbers.

use maud::{Markup, html};
use spoor_engine::Style;

use super::parts::{Frame, widest};
use crate::text::{self, round};

/// The approximate maximum number of intervals between ticks.
const GAPS: f64 = 5.0;

pub(super) struct Axis {
    /// The value and the label of each tick, in ascending order. There are at least two.
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Makes an axis that covers all finite `values`. It includes zero, unless the values are so
    /// close together that they would then look equal.
    pub(super) fn new(values: impl Iterator<Item = f64> + Clone, style: Style) -> Self {
        let finite = values.filter(|value| value.is_finite());
        let [min, max] = [f64::min, f64::max].map(|end| finite.clone().reduce(end).unwrap_or(0.0));
        let is_narrow = min < max && max - min < max.abs() / 4.0;
        let (min, max) = if is_narrow { (min, max) } else { (min.min(0.0), max.max(0.0)) };
        let is_whole = style == Style::Plain && finite.clone().all(|value| value.fract() == 0.0);
        let least = if min < max { max / GAPS - min / GAPS } else { 1.0 };
        let least = least.max(max.abs() * 1e-12).max(if is_whole { 1.0 } else { 0.0 });
        let step = style.round_step(least).unwrap_or(least);
        let first = (min / step).floor() as i64;
        let last = ((max / step).ceil() as i64).max(first + 1);
        let tick = |index: i64| match index as f64 * step {
            value if value.abs() < 1e15 => (value, style.spell_round(value)),
            value => (value, text::number(style, value)),
        };
        Self { ticks: (first..=last).map(tick).collect() }
    }

    /// The width of the labels, in pixels.
    pub(super) fn width(&self) -> f64 {
        widest(self.ticks.iter().map(|(_, label)| label)) + 10.0
    }

    pub(super) fn y(&self, value: f64, frame: Frame) -> f64 {
        let (low, high) = (self.ticks[0].0, self.ticks[self.ticks.len() - 1].0);
        round(frame.bottom - (frame.bottom - frame.top) * ((value - low) / (high - low)))
    }

    pub(super) fn draw(&self, frame: Frame) -> Markup {
        html! {
            @for (value, label) in &self.ticks { (frame.gridline(self.y(*value, frame), label)) }
            path.baseline d={ "M" (frame.left) " " (frame.bottom) "H" (frame.right) } {}
        }
    }
}
