//! Draws a histogram of a list's values.

use maud::{Markup, html};
use spoor_engine::{Histogram, Style};
use spoor_model::spelling::{counted, percent};

use super::axis::Axis;
use super::parts::{Frame, GAP, chart, widest};
use crate::drawing::Drawing;
use crate::text::{pixels, round};

const PLOT_HEIGHT: f64 = 170.0;

/// The space on each side of the bins, for a marker that is out of their range.
const MARGIN: f64 = 12.0;

/// The width that is reserved for the bar of unanswered delays.
const UNANSWERED: f64 = 76.0;

const WIDEST_BIN: f64 = 120.0;

/// The value and the label of a statistic, and of the limit that it is compared with.
pub(crate) struct Marks {
    pub(crate) statistic: (f64, String),
    pub(crate) limit: (f64, String),
}

struct Plot<'a> {
    histogram: &'a Histogram,
    frame: Frame,
    /// The x coordinate of the first bin's left edge. `bin` is the width of each bin.
    start: f64,
    bin: f64,
    /// Whether each bin holds one whole number. Its label is then centred under the bin.
    is_discrete: bool,
}

/// Draws a histogram. `noun` names what is counted, and `measure` is the title of the x axis.
pub(crate) fn histogram(
    histogram: &Histogram,
    (noun, measure): (&str, &str),
    marks: Option<&Marks>,
    width: f64,
) -> Drawing {
    let Histogram { counts, unanswered, .. } = histogram;
    let heights = counts.iter().chain([unanswered, &0]).map(|&count| count as f64);
    let axis = Axis::new(heights, Style::Plain);
    let top = if marks.is_some() { 48.0 } else { 28.0 };
    let frame = Frame { left: axis.width(), right: width - 1.0, top, bottom: top + PLOT_HEIGHT };
    let plot = Plot::new(histogram, frame);
    let total = counts.iter().sum::<usize>() + unanswered;
    let bar = |class: &str, middle: f64, width: f64, label: &str, count: usize| {
        // A bar has a minimum height, so a count of one is visible beside a count of thousands.
        let y = axis.y(count as f64, frame).min(frame.bottom - 1.5);
        let x = round(middle - width / 2.0);
        html! {
            g class=(class) {
                title { (label) ": " (counted(count, noun)) " (" (percent(count as f64 / total as f64)) ")" }
                rect.hover x=(x) y=(top) width=(round(width)) height=(PLOT_HEIGHT) {}
                @if count > 0 { rect.bar x=(round(x + 0.7)) y=(y) width=(round(width - 1.4)) height=(round(frame.bottom - y)) {} }
            }
        }
    };
    let scale = if histogram.is_logarithmic { " (log scale)" } else { "" };
    let title = format!("{measure}{scale}");
    let content = html! {
        text.faint y="11" { (noun) "s" }
        (axis.draw(frame))
        @for (bin, &count) in counts.iter().enumerate() {
            (bar("first", plot.x(bin as f64 + 0.5), plot.bin, &histogram.label(bin), count))
        }
        @if *unanswered > 0 {
            (bar("endless", plot.unanswered_x(), plot.bin.min(UNANSWERED / 2.0), "unanswered", *unanswered))
            (frame.tick(plot.unanswered_x(), "unanswered"))
        }
        (plot.ticks())
        (frame.title(&title))
        @if let Some(marks) = marks { (plot.marks(marks)) }
    };
    chart(width, frame.height(), format!("A histogram of {}{scale}", counted(total, noun)), content)
}

impl<'a> Plot<'a> {
    fn new(histogram: &'a Histogram, frame: Frame) -> Self {
        let Histogram { edges, counts, .. } = histogram;
        let is_discrete = histogram.is_whole && edges.windows(2).all(|it| it[1] - it[0] == 1.0);
        // The last label is centred on the last edge.
        let overhang = (pixels(&histogram.edge_label(counts.len())) / 2.0).max(MARGIN);
        let apart = if histogram.unanswered > 0 { UNANSWERED } else { 0.0 };
        let room = frame.right - frame.left - MARGIN - overhang - apart;
        let bin = (room / counts.len() as f64).min(WIDEST_BIN);
        let start = frame.left + MARGIN + (room - bin * counts.len() as f64) / 2.0;
        Self { histogram, frame, start, bin, is_discrete }
    }

    fn x(&self, bins: f64) -> f64 {
        round(self.start + bins * self.bin)
    }

    /// The x coordinate of the centre of the bar of unanswered delays.
    fn unanswered_x(&self) -> f64 {
        self.frame.right - UNANSWERED / 2.0
    }

    /// Draws ticks at as many bin edges as have space for a label.
    fn ticks(&self) -> Markup {
        let (count, shift) = match self.is_discrete {
            true => (self.histogram.counts.len(), 0.5),
            false => (self.histogram.edges.len(), 0.0),
        };
        let labels: Vec<_> = (0..count).map(|edge| self.histogram.edge_label(edge)).collect();
        let fits = |&stride: &usize| {
            widest(labels.iter().step_by(stride)) + GAP / 2.0 <= stride as f64 * self.bin
        };
        let ticks = labels.iter().enumerate().step_by((1..count).find(fits).unwrap_or(count));
        html! { @for (edge, label) in ticks { (self.frame.tick(self.x(edge as f64 + shift), label)) } }
    }

    /// Returns a marker's x coordinate and label. The label gets an arrow if the value is off the
    /// scale.
    fn marker(&self, (value, label): &(f64, String)) -> (f64, String) {
        let Histogram { edges, counts, unanswered, .. } = self.histogram;
        match value + if self.is_discrete { 0.5 } else { 0.0 } {
            f64::INFINITY if *unanswered > 0 => (self.unanswered_x(), label.clone()),
            value if value < edges[0] => (self.x(0.0) - MARGIN + 2.0, format!("← {label}")),
            value if value > edges[counts.len()] => {
                (self.x(counts.len() as f64) + MARGIN - 2.0, format!("{label} →"))
            }
            value => (self.x(self.histogram.position(value)), label.clone()),
        }
    }

    fn marks(&self, Marks { statistic, limit }: &Marks) -> Markup {
        let mut marks = [("statistic", self.marker(statistic)), ("limit", self.marker(limit))];
        marks.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
        // Each label is centred on its line, unless it would overlap the other label or the edge.
        let [(a, a_half), (b, b_half)] =
            marks.each_ref().map(|(_, (x, it))| (*x, pixels(it) / 2.0));
        let apart = a_half + b_half + GAP;
        let push = ((apart - (b - a)) / 2.0).max(0.0);
        let b = (b + push).max(a_half + apart).min(self.frame.right - b_half);
        let middles = [(a - push).max(a_half).min(b - apart), b];
        let top = self.frame.top;
        html! {
            @for ((class, (x, label)), middle) in marks.iter().zip(middles) {
                path class=(class) d={ "M" (round(*x)) " " (top - 10.0) "V" (self.frame.bottom) } {}
                text class={ "of-" (class) } x=(round(middle)) y=(top - 16.0) text-anchor="middle" { (label) }
            }
        }
    }
}
