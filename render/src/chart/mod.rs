//! Charts of lists, of tables, of waits and of a learner's results.

mod axis;
mod bars;
mod dates;
pub(crate) mod frontier;
mod histogram;
mod line;
mod parts;
mod rows;
mod waits;

pub(crate) use histogram::{Marks, histogram};
use maud::{Markup, html};
pub(crate) use rows::{Row, Rows, Verdict};
pub(crate) use waits::Waits;

use crate::drawing::Drawing;

/// The widths in pixels at which a chart is drawn. `assets/statement.css` has them too.
pub(crate) const WIDE: f64 = 600.0;
const NARROW: f64 = 330.0;

/// Draws a chart for a page. Scaling it down would make its text too small, so it is drawn at two
/// widths, and CSS shows the version that fits.
pub(crate) fn figure(draw: impl Fn(f64) -> Option<Drawing>) -> Option<Markup> {
    let (wide, narrow) = (draw(WIDE)?, draw(NARROW)?);
    Some(html! {
        figure.sizes {
            (wide.inline(None))
            (narrow.inline(None))
            @if !wide.note.is_empty() { p.omitted { (wide.note) } }
        }
    })
}

/// Draws a line chart for months or days, or else a bar chart. A table without numbers has no
/// chart.
pub(crate) fn of_rows(rows: &Rows, width: f64) -> Option<Drawing> {
    rows.has_values().then(|| line::line(rows, width).unwrap_or_else(|| bars::bars(rows, width)))
}
