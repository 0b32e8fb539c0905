//! A spec's numbers, lists and tables as sheets. Durations are in seconds, and shares run from 0 to
//! 1.

use std::rc::Rc;

use spoor_engine::{Changes, List, Table, Value};
use spoor_formats::Sheet;
use spoor_model::measure::{Measurement, Question};

use super::predictions::predicted;
use crate::machine::changes::figure;
use crate::machine::json;

/// A float is not exact enough for numbers of this size, so they are written as text.
const LONG: f64 = 1e15;

/// The sheet for a value. A value that is not tabular gives an empty sheet.
pub(crate) fn of_value(value: &Value) -> Sheet<'_> {
    match value {
        Value::Number(number) => Sheet::new(1).number("value", |_| Some(number.value)),
        Value::List(list) => measurements(list),
        Value::Table(Table { predictions: Some((all, _)), .. }) => predicted(all),
        Value::Table(table) => {
            let sheet = keys(table).number("value", |row| Some(table.rows[row].1.value));
            table.part_names().fold(sheet, |sheet, name| {
                sheet.integer(name, move |row| Some(table.rows[row].1.part(name)? as i64))
            })
        }
        Value::Lists(lists) => {
            let figures: Rc<[_]> =
                lists.rows.iter().map(|(_, list)| list.figures().map(|it| it.1.value)).collect();
            let mut sheet =
                keys(lists).integer("count", |row| Some(lists.rows[row].1.len() as i64));
            for (index, (name, _)) in List::FIGURES.into_iter().enumerate() {
                let figures = Rc::clone(&figures);
                sheet = sheet.number(name, move |row| Some(figures[row][index]));
            }
            sheet.integer("unanswered", |row| Some(lists.rows[row].1.unanswered() as i64))
        }
        Value::Changes(changes) => of_changes(changes),
        _ => Sheet::new(0),
    }
}

pub(crate) fn of_changes(changes: &Changes) -> Sheet<'_> {
    let difference = |row: usize| &changes.found[row].difference;
    Sheet::new(changes.found.len())
        .text("kind", |row| Some(changes.found[row].kind()))
        .text("text", |row| Some(changes.sentence(&changes.found[row])))
        .text("figure", move |row| Some(figure(difference(row).figure).0))
        .number("over", move |row| figure(difference(row).figure).1)
        .number("before", move |row| Some(difference(row).before))
        .number("now", move |row| Some(difference(row).now))
        .number("effect", move |row| Some(difference(row).effect))
        .number("p_value", move |row| Some(difference(row).p_value))
}

/// A sheet with the table's rows, and a column for each part of their key.
fn keys<T>(table: &Table<T>) -> Sheet<'_> {
    table.by.iter().enumerate().fold(Sheet::new(table.rows.len()), |sheet, (index, heading)| {
        sheet.text(heading, move |row| table.rows[row].0[index].text())
    })
}

/// A sheet with a row for each measurement, ordered by trace and step.
fn measurements(list: &List) -> Sheet<'_> {
    let mut in_order: Vec<&Measurement> = list.iter().collect();
    in_order.sort_unstable_by_key(|it| (it.trace(), it.step()));
    let in_order = Rc::new(in_order);
    let at = || {
        let in_order = Rc::clone(&in_order);
        move |row: usize| in_order[row]
    };
    let ([case, whole, step, end, value], set) =
        (std::array::from_fn(|_| at()), &list.source.traces.set);
    let number = |step: Option<usize>| Some(step? as i64 + 1);
    let mut sheet = Sheet::new(list.len())
        .text("case", move |row| Some(json::name(set.trace(case(row).trace()))));
    if list.source.question != Question::Durations {
        sheet = sheet.integer("step", move |row| number(step(row).step()));
    }
    if let Question::Delays { .. } = list.source.question {
        sheet = sheet.integer("to_step", move |row| number(end(row).end()));
    }
    if set.iter().any(|trace| trace.whole_name().is_some()) {
        sheet = sheet.text("whole_case", move |row| set.trace(whole(row).trace()).whole_name());
    }
    if list.text().is_some() || list.numbers().iter().any(|it| it.value.to_f64().abs() >= LONG) {
        sheet.text("value", move |row| value(row).value.text())
    } else {
        sheet.number("value", move |row| Some(value(row).value.to_f64()))
    }
}
