//! Numbers, lists, tables and claims about them as JSON. Lengths of time are in seconds.

use serde_json::{Value as Json, json};
use spoor_engine::{Comparison, List, Quantity, Sides, Table};
use spoor_model::measure::{Datum, RowKey};

use super::parts::merge;

fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

pub(super) fn quantity(quantity: &Quantity) -> Json {
    let parts = [("value", quantity.value)].into_iter().chain(quantity.parts.iter().copied());
    let parts = parts.chain(quantity.error().map(|error| ("error", error)));
    parts.map(|(name, value)| (name, number(value))).collect()
}

pub(super) fn list(list: &List) -> Json {
    let histogram = list.histogram(None).map(|it| {
        let edges: Json = it.edges.into_iter().map(number).collect();
        json!({ "edges": edges, "counts": it.counts, "logarithmic": it.is_logarithmic })
    });
    merge(figures(list), json!({ "histogram": histogram }))
}

pub(super) fn figures(list: &List) -> Json {
    let figures = list.figures().into_iter().map(|(name, figure)| (name, number(figure.value)));
    merge(json!({ "count": list.len(), "unanswered": list.unanswered() }), figures.collect())
}

/// Each row is an object with its `key` and with the members that `value` returns.
pub(super) fn table<T>(table: &Table<T>, value: impl Fn(&T) -> Json) -> Json {
    let rows = table.rows.iter().map(|(it, row)| merge(json!({ "key": key(it) }), value(row)));
    json!({ "by": *table.by, "rows": rows.collect::<Json>() })
}

/// A text, or `null` for no value. A key with several parts is a list of these.
pub(super) fn key(key: &RowKey) -> Json {
    match &key[..] {
        [only] => json!(only.text()),
        all => all.iter().map(Datum::text).collect(),
    }
}

/// For tables, `left` and `right` come from the worst row.
pub(super) fn comparison(comparison: &Comparison) -> Json {
    let worst = comparison.worst(1).pop().map(|(_, row)| row);
    let head = json!({
        "left": worst.map(|row| quantity(&row.left)),
        "relation": comparison.relation.symbol(),
        "right": worst.map(|row| quantity(&row.right)),
        "holds": comparison.holds,
    });
    let sides = |row: &Sides| json!({ "left": quantity(&row.left), "right": quantity(&row.right), "holds": row.holds });
    let rows = comparison.table.only().is_none().then(|| table(&comparison.table, sides));
    merge(head, rows.unwrap_or_default())
}
