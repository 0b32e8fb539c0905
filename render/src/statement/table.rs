//! Tables in HTML. `assets/sorting.js` sorts those whose cells have a `data-order`.

use maud::{Markup, html};
use spoor_engine::wording::mark;
use spoor_model::measure::Datum;

use super::marked;
use crate::chart::{Row, Rows};

pub(super) fn sortable(rows: &Rows) -> Markup {
    let has_verdicts = rows.rows.iter().any(|row| row.holds.is_some());
    // Rows that fail come first, or a long table would hide them.
    let (failing, others): (Vec<_>, Vec<_>) =
        rows.rows.iter().partition(|row| row.holds == Some(false));
    let ascending = |is_sorted: bool| is_sorted.then_some("ascending");
    // A key sorts by its place among the others of its column, as no float could stand for it.
    let sorted = |column: usize| {
        let mut keys: Vec<_> = rows.rows.iter().map(|row| &row.key[column]).collect();
        keys.sort();
        keys
    };
    let keys: Vec<_> = (0..rows.by.len()).map(sorted).collect();
    let place = |row: &Row, column: usize| {
        let key = Some(&row.key[column]).filter(|&key| *key != Datum::Missing)?;
        Some(keys[column].partition_point(|&other| other < key))
    };
    html! {
        div {
            .scroll.rows {
                table.sortable {
                    thead { tr {
                        @for (index, heading) in rows.by.iter().enumerate() {
                            th scope="col" aria-sort=[ascending(index == 0 && failing.is_empty())] { (heading) }
                        }
                        @if has_verdicts { th.verdict scope="col" aria-sort=[ascending(!failing.is_empty())] { "verdict" } }
                        @for heading in &rows.columns { th.number scope="col" { (heading) } }
                    } }
                    tbody {
                        @for row in failing.iter().chain(&others) {
                            tr class=[(row.holds == Some(false)).then_some("failed")] {
                                @for (column, text) in row.key_cells.iter().enumerate() {
                                    td data-order=[place(row, column)] { (text) }
                                }
                                @if has_verdicts { td.verdict data-order=[row.holds.map(u8::from)] { (verdict(row.holds)) } }
                                @for (text, value) in &row.cells { td.number data-order=[order(*value)] { (text) } }
                            }
                        }
                    }
                }
            }
            @if let Some(omission) = rows.omission(rows.rows.len(), "listed") { p.omitted { (omission) } }
        }
    }
}

/// A number as JavaScript reads it.
fn order(value: f64) -> Option<String> {
    (!value.is_nan()).then(|| value.to_string().replace("inf", "Infinity"))
}

fn verdict(holds: Option<bool>) -> Markup {
    let word = |holds| format!("{} {}", mark(holds), if holds { "holds" } else { "fails" });
    marked(&holds.map(word).unwrap_or_default())
}
