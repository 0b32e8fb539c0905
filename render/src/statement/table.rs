//! Tables in HTML. `assets/sorting.js` sorts them.

use maud::{Markup, html};
use spoor_engine::wording::{UNCHECKED, mark};
use spoor_model::measure::Datum;

use super::colour_marks;
use crate::chart::{Row, Rows, Verdict};

pub(super) fn sortable(rows: &Rows) -> Markup {
    let has_verdicts = rows.rows.iter().any(|row| row.verdict.is_some());
    // Rows that fail come first, or a long table would hide them.
    let (failing, others): (Vec<_>, Vec<_>) = rows.rows.iter().partition(|row| row.fails());
    let ascending = |is_sorted: bool| is_sorted.then_some("ascending");
    // A key sorts by its rank within its column, as not every key can be written as a float.
    let sorted = |column: usize| {
        let mut keys: Vec<_> = rows.rows.iter().map(|row| &row.key[column]).collect();
        keys.sort();
        keys
    };
    let keys: Vec<_> = (0..rows.by.len()).map(sorted).collect();
    let rank = |row: &Row, column: usize| {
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
                        @for (column, heading) in rows.columns.iter().enumerate() { th.number[column >= rows.text_columns] scope="col" { (heading) } }
                    } }
                    tbody {
                        @for row in failing.iter().chain(&others) {
                            tr class=[row.fails().then_some("failed")] {
                                @for (column, text) in row.key_cells.iter().enumerate() {
                                    td data-order=[rank(row, column)] { (text) }
                                }
                                @if let Some(it) = row.verdict { td.verdict data-order=(it as u8) { (verdict(it)) } }
                                @let (texts, figures) = row.cells.split_at(rows.text_columns);
                                @for (text, _) in texts { td data-text[!text.is_empty()] { (text) } }
                                @for (text, value) in figures { td.number data-order=[order(*value)] { (text) } }
                            }
                        }
                    }
                }
            }
            @if let Some(omission) = rows.omission(rows.rows.len(), "listed") { p.omitted { (omission) } }
        }
    }
}

/// Formats a number so that JavaScript can parse it. Returns `None` for NaN.
fn order(value: f64) -> Option<String> {
    (!value.is_nan()).then(|| value.to_string().replace("inf", "Infinity"))
}

fn verdict(verdict: Verdict) -> Markup {
    match verdict {
        Verdict::Fails => colour_marks(&format!("{} fails", mark(false))),
        Verdict::Holds => colour_marks(&format!("{} holds", mark(true))),
        Verdict::Undecided => colour_marks(&format!("{UNCHECKED} undecided")),
        Verdict::NoValue => html! { span.faint { "no value" } },
        Verdict::Exempt => html! { span.faint { "exempt" } },
    }
}
