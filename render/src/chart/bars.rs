//! Draws a table as a horizontal bar chart.

use maud::html;
use spoor_model::DatePart;
use spoor_model::measure::Datum;

use super::parts::{GAP, LEGEND, SERIES, chart, cross, legend, widest};
use super::rows::{Row, Rows};
use crate::drawing::Drawing;
use crate::text::{self, COLUMN, clip, clip_middle, round};

/// The most rows that are drawn: enough for the 24 hours of a day and a row with no hour.
const MOST: usize = 25;

/// The height of a line of text, and of a bar with its padding.
const LINE: f64 = 16.0;

/// The space between two rows.
const BETWEEN: f64 = 8.0;

/// Keys that take more than this share of the width go above their bars.
const KEY_SHARE: f64 = 0.36;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

pub(super) fn bars(rows: &Rows, width: f64) -> Drawing {
    let shown = rows_to_draw(rows);
    let keys: Vec<_> = shown.iter().map(|row| key(rows, row, (width / COLUMN) as usize)).collect();
    let values = shown.iter().flat_map(|row| rows.series.iter().map(|name| rows.value(row, name)));
    let is_stacked = widest(&keys) > KEY_SHARE * width;
    let left = if is_stacked { 1.0 } else { widest(&keys) + GAP };
    let crosses = if shown.iter().any(|row| row.fails()) { LINE } else { 0.0 };
    let right = width - widest(values.map(|it| text::number(rows.style, it))) - crosses - GAP;

    let (min, max) = range(shown.iter().flat_map(|row| rows.drawn(row)));
    let x =
        |value: f64| round(left + (right - left) * ((value.clamp(min, max) - min) / (max - min)));
    let legend = legend(rows, &html! { rect.bar y="-5" width="16" height="10" {} });
    let top = if legend.is_some() { LEGEND } else { 0.0 } + LINE;
    let above = if is_stacked { LINE } else { 0.0 };
    let thickness = LINE * rows.series.len() as f64;
    let pitch = above + thickness + BETWEEN;

    let bar = |value: f64, y: f64| {
        let (from, to) = (x(0.0), x(value));
        html! {
            @if value.is_infinite() {
                @let point = if value > 0.0 { 7.0 } else { -7.0 };
                g.endless { path.bar d={ "M" (from) " " (y + 1.5) "H" (round(to - point)) "l" (point) " 6.5 " (-point) " 6.5H" (from) "z" } {} }
            } @else if value.abs() > 0.0 {
                rect.bar x=(from.min(to)) y=(y + 1.0) width=(round((to - from).abs().max(1.0))) height=(LINE - 2.0) {}
            }
        }
    };
    let row = |row: &Row, key: &str, y: f64| {
        let (fails, limit) = (row.fails(), rows.value(row, "limit"));
        let upright = |x: f64| {
            let reach = if is_stacked { 1.0 } else { BETWEEN / 2.0 };
            format!("M{x} {}v{}", y - reach, thickness + 2.0 * reach)
        };
        html! {
            g.fails[fails] {
                title { (rows.tooltip(row)) }
                rect.hover y=(y - above - BETWEEN / 2.0) width=(width) height=(pitch) {}
                text.key y=(if is_stacked { y - 4.0 } else { y + thickness / 2.0 + 4.0 }) { (key) }
                @for (index, name) in rows.series.iter().enumerate() {
                    @let y = y + LINE * index as f64;
                    rect.track x=(left) y=(y + 1.0) width=(round(right - left)) height=(LINE - 2.0) {}
                    g class=(SERIES[index]) { (bar(rows.value(row, name), y)) }
                    text.faint[index > 0] x=(width - crosses) y=(y + 12.0) text-anchor="end" { (text::number(rows.style, rows.value(row, name))) }
                }
                path.baseline d=(upright(x(0.0))) {}
                @if !limit.is_nan() { path.limit d=(upright(x(limit))) {} }
                @if fails { (cross(width - 5.0, y + LINE / 2.0)) }
            }
        }
    };
    let content = html! {
        @if let Some(legend) = legend { (legend) }
        text.faint y=(top - 5.0) { (clip(&rows.by.join(", "), (width / COLUMN) as usize)) }
        @for (index, (shown, key)) in shown.iter().zip(&keys).enumerate() {
            (row(shown, key, top + pitch * index as f64 + above + BETWEEN / 2.0))
        }
    };
    let description = format!("A bar chart of the {}", rows.subject());
    Drawing {
        note: rows.omission(shown.len(), "drawn").unwrap_or_default(),
        ..chart(width, top + pitch * shown.len() as f64, description, content)
    }
}

/// Selects the rows to draw. They are sorted by descending value, unless all rows are drawn and
/// their keys have a natural order.
fn rows_to_draw(rows: &Rows) -> Vec<&Row> {
    let mut shown: Vec<_> = rows.rows.iter().filter(|row| row.rank < MOST).collect();
    let is_named =
        rows.period.is_none() && shown.iter().any(|row| matches!(*row.key, [Datum::Text(_)]));
    if is_named || shown.len() < rows.rows.len() {
        let value = |row| rows.value(row, rows.series[0]).max(f64::NEG_INFINITY);
        shown.sort_by(|a, b| value(b).total_cmp(&value(a)));
    }
    shown
}

/// A row's label, at most `columns` wide. A label with several keys truncates each of them.
fn key(rows: &Rows, row: &Row, columns: usize) -> String {
    let whole = row.key_cells.join(", ");
    let weekday = whole.parse::<usize>().ok().filter(|_| rows.period == Some(DatePart::Weekday));
    if let Some(name) = weekday.and_then(|day| WEEKDAYS.get(day.checked_sub(1)?)) {
        return format!("{whole} {name}");
    }
    let within =
        |most| row.key_cells.iter().map(|it| clip_middle(it, most)).collect::<Vec<_>>().join(", ");
    let fitting = (2..=columns).rev().map(within).find(|text| clip(text, columns) == *text);
    fitting.unwrap_or_else(|| clip(&whole, columns))
}

/// The range of the scale. It includes zero, and leaves space for an infinite bar to be the
/// longest.
fn range(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let finite = values.clone().filter(|value| value.is_finite());
    let (min, max) = (finite.clone().fold(0.0, f64::min), finite.fold(0.0, f64::max));
    let extra = if min < max { (max - min) / 6.0 } else { 1.0 };
    let has = |end: f64| values.clone().any(|value| value == end);
    (
        if has(f64::NEG_INFINITY) { min - extra } else { min },
        if has(f64::INFINITY) || min == max { max + extra } else { max },
    )
}
