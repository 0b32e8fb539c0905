//! Draws a table whose keys are months or days as a line chart.

use maud::{Markup, html};
use spoor_model::DatePart;

use super::axis::Axis;
use super::dates::{Date, ticks};
use super::parts::{Frame, GAP, LEGEND, SERIES, chart, cross, legend};
use super::rows::{Row, Rows};
use crate::drawing::Drawing;
use crate::text::{clip, pixels, round};

const PLOT_HEIGHT: f64 = 190.0;

/// The space above the scale for infinite values.
const INFINITE: f64 = 24.0;

/// Points that are at least this many pixels apart get a dot each.
const DOTTED: f64 = 9.0;

/// The space to the left and the right of the points.
const MARGIN: f64 = 12.0;

struct Plot<'a> {
    rows: &'a Rows,
    dated: Vec<(Date, &'a Row)>,
    axis: Axis,
    frame: Frame,
    /// Pixels from one month or day to the next.
    pitch: f64,
}

/// Draws the chart. Returns `None` unless at least two rows have a month or a day as their key.
pub(super) fn line(rows: &Rows, width: f64) -> Option<Drawing> {
    rows.period.filter(|period| matches!(period, DatePart::Month | DatePart::Day))?;
    let dated: Vec<_> =
        rows.rows.iter().filter_map(|row| Some((Date::parse(&row.key_cells[0])?, row))).collect();
    let [(first, _), .., (last, _)] = dated[..] else { return None };
    let values = dated.iter().flat_map(|(_, row)| rows.drawn(row));
    let (axis, has_infinite) =
        (Axis::new(values.clone(), rows.style), values.clone().any(f64::is_infinite));
    let legend = legend(rows, &html! { path.curve d="M0 0h16" {} });
    let top =
        GAP + legend.as_ref().map_or(0.0, |_| LEGEND) + if has_infinite { INFINITE } else { 0.0 };
    let left = axis.width().max(if has_infinite { pixels("infinite") } else { 0.0 });
    let frame = Frame { left, right: width - 1.0, top, bottom: top + PLOT_HEIGHT };
    let pitch = (frame.right - left - 2.0 * MARGIN) / (last.ordinal() - first.ordinal()) as f64;
    let plot = Plot { rows, dated, axis, frame, pitch };

    let fits = |distance: usize, label: &str| distance as f64 * pitch >= pixels(label) + GAP;
    let content = html! {
        @if let Some(legend) = legend { (legend) }
        (plot.axis.draw(frame))
        @if has_infinite { (frame.gridline(top - INFINITE, "infinite")) }
        @for (ordinal, label) in ticks(first..=last, fits) {
            @if plot.x(ordinal) + pixels(&label) * 0.45 <= width { (frame.tick(plot.x(ordinal), &label)) }
        }
        (frame.title(&clip(&rows.by[0], 36)))
        (plot.limit())
        @for (name, class) in rows.series.iter().zip(SERIES).rev() { g class=(class) { (plot.series(name)) } }
        @for &(date, row) in &plot.dated { (plot.tooltip(date, row)) }
    };
    let undated = plot.dated.len() < rows.rows.len();
    let notes = [
        rows.omission(rows.rows.len(), "drawn"),
        undated.then(|| "The row without a date is not drawn.".into()),
    ];
    Some(Drawing {
        note: notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ..chart(width, frame.height(), format!("A line chart of the {}", rows.subject()), content)
    })
}

impl Plot<'_> {
    fn x(&self, ordinal: usize) -> f64 {
        round(self.frame.left + MARGIN + (ordinal - self.dated[0].0.ordinal()) as f64 * self.pitch)
    }

    fn y(&self, value: f64) -> f64 {
        if value.is_infinite() { self.frame.top - INFINITE } else { self.axis.y(value, self.frame) }
    }

    /// Splits a column's points into unbroken runs. A date without a finite value breaks the line.
    fn runs(&self, name: &str) -> Vec<Vec<(f64, f64)>> {
        let points =
            self.dated.iter().map(|(date, row)| (date.ordinal(), self.rows.value(row, name)));
        let points: Vec<_> = points.filter(|(_, value)| !value.is_nan()).collect();
        let runs = points.chunk_by(|a, b| a.0 + 1 == b.0 && a.1.is_finite() && b.1.is_finite());
        runs.map(|run| run.iter().map(|&(ordinal, it)| (self.x(ordinal), self.y(it))).collect())
            .collect()
    }

    fn series(&self, name: &str) -> Markup {
        let (runs, is_dotted) = (self.runs(name), self.pitch >= DOTTED);
        let dots = runs.iter().filter(|run| is_dotted || run.len() == 1).flatten();
        html! {
            path.curve.dense[!is_dotted] d=(path(&runs, 0.0)) {}
            @for (x, y) in dots { circle.dot cx=(x) cy=(y) r=(if is_dotted { 3.0 } else { 1.5 }) {} }
        }
    }

    /// Draws the limit. If it is the same in every row, its line spans the whole frame.
    fn limit(&self) -> Markup {
        let (runs, Frame { left, right, .. }) = (self.runs("limit"), self.frame);
        let Some(&(_, y)) = runs.iter().flatten().next() else { return html! {} };
        let is_level = runs.iter().flatten().all(|point| point.1 == y);
        let line = if is_level { format!("M{left} {y}H{right}") } else { path(&runs, 3.0) };
        html! { path.limit d=(line) {} }
    }

    /// A row's tooltip, and its cross if it fails.
    fn tooltip(&self, date: Date, row: &Row) -> Markup {
        let (x, width) = (self.x(date.ordinal()), round(self.pitch.clamp(1.0, 2.0 * MARGIN)));
        html! {
            @if row.fails() {
                @let y = self.y(self.rows.value(row, "value"));
                @if self.pitch >= DOTTED { circle.blank cx=(x) cy=(y) r="6" {} }
                (cross(x, y))
            }
            rect.hover x=(round(x - width / 2.0)) y=(self.frame.top) width=(width) height=(PLOT_HEIGHT) { title { (self.rows.tooltip(row)) } }
        }
    }
}

/// The SVG path through each run. A single point gets a dash of `reach` pixels on each side.
fn path(runs: &[Vec<(f64, f64)>], reach: f64) -> String {
    let line = |run: &Vec<(f64, f64)>| match run[..] {
        [(x, y)] => format!("M{} {y}h{}", round(x - reach), 2.0 * reach),
        _ => format!(
            "M{}",
            run.iter().map(|(x, y)| format!("{x} {y}")).collect::<Vec<_>>().join(" ")
        ),
    };
    runs.iter().map(line).collect()
}
