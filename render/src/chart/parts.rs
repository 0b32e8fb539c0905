//! The parts that charts share: the frame, labels, legend and symbols.

use maud::{Markup, html};

use super::rows::Rows;
use crate::drawing::Drawing;
use crate::text::{pixels, round};

/// The minimum gap between two labels, in pixels.
pub(super) const GAP: f64 = 10.0;

/// The height of a legend.
pub(super) const LEGEND: f64 = 28.0;

/// The CSS classes of a table's first and second series.
pub(super) const SERIES: [&str; 2] = ["first", "second"];

/// The edges of the plot area.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
}

impl Frame {
    /// Draws a horizontal gridline, with a label on the left.
    pub(super) fn gridline(self, y: f64, label: &str) -> Markup {
        html! {
            path.rule d={ "M" (self.left) " " (y) "H" (self.right) } {}
            text.faint x=(self.left - 8.0) y=(round(y + 4.0)) text-anchor="end" { (label) }
        }
    }

    /// Draws a tick and its label on the x axis.
    pub(super) fn tick(self, x: f64, label: &str) -> Markup {
        html! {
            path.baseline d={ "M" (x) " " (self.bottom) "v4" } {}
            text.faint x=(x) y=(self.bottom + 18.0) text-anchor="middle" { (label) }
        }
    }

    /// Draws the title of the x axis.
    pub(super) fn title(self, title: &str) -> Markup {
        let x = round(self.left.midpoint(self.right));
        html! { text.faint x=(x) y=(self.bottom + 36.0) text-anchor="middle" { (title) } }
    }

    /// The height of the whole chart, including the x axis's labels and title.
    pub(super) fn height(self) -> f64 {
        self.bottom + 40.0
    }
}

pub(super) fn chart(width: f64, height: f64, description: String, content: Markup) -> Drawing {
    Drawing { class: "chart", width, height, description, note: String::new(), content }
}

/// Draws a legend for a table's series (if it has several), its limit and its failing rows.
/// `swatch` is the symbol of a series, 16 pixels wide from the origin.
pub(super) fn legend(rows: &Rows, swatch: &Markup) -> Option<Markup> {
    let series = rows.series.iter().zip(SERIES).filter(|_| rows.series.len() > 1);
    let mut entries: Vec<_> = series
        .map(|(&name, class)| (name.into(), html! { g class=(class) { (swatch) } }))
        .collect();
    entries.extend(rows.limit.clone().map(|name| (name, html! { path.limit d="M0 0h16" {} })));
    if rows.rows.iter().any(|row| row.fails()) {
        entries.push(("fails".into(), cross(10.0, 0.0)));
    }
    let mut x = 0.0;
    let entry = |(name, sign): &(String, Markup)| {
        let left = x;
        x += 22.0 + pixels(name) + GAP;
        html! { g transform={ "translate(" (left) " 9)" } { (sign) text x="22" y="4" { (name) } } }
    };
    (!entries.is_empty()).then(|| html! { @for entry in entries.iter().map(entry) { (entry) } })
}

/// Draws the cross that marks a failing row. It is a path, as a font may lack the character.
pub(super) fn cross(x: f64, y: f64) -> Markup {
    html! { path.cross d={ "M" (round(x - 4.0)) " " (round(y - 4.0)) "l8 8m0-8l-8 8" } {} }
}

/// The width of the widest label, in pixels.
pub(super) fn widest<S: AsRef<str>>(labels: impl IntoIterator<Item = S>) -> f64 {
    labels.into_iter().map(|label| pixels(label.as_ref())).fold(0.0, f64::max)
}
