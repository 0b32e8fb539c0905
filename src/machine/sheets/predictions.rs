//! Predictions as a table, with a row for each case.

use spoor_engine::{Measure, Predictions};
use spoor_formats::Sheet;

use crate::machine::json;

pub(crate) fn predicted(predictions: &Predictions) -> Sheet<'_> {
    let Predictions { cases, automaton, each, .. } = predictions;
    let likeliest = |row: usize| each[row].forecast.next.first();
    let event = move |row| {
        let symbol = &automaton.symbols()[likeliest(row)?.0?];
        Some(if let [only] = symbol.propositions() { only.clone() } else { symbol.to_string() })
    };
    let sheet = Sheet::new(cases.len())
        .text("case", |row| Some(json::name(cases.trace(row))))
        .integer("steps", |row| Some(cases.trace(row).len() as i64))
        .text("state", |row| Some(&automaton.states()[each[row].forecast.state]))
        .text("next", event)
        .number("next_prob", move |row| Some(likeliest(row)?.1));
    let measures = Measure::REMAINING.into_iter().chain([Measure::Probability]);
    measures
        .fold(sheet, |sheet, it| sheet.number(it.name(), move |row| it.of(&each[row])))
        .number("error", |row| Some(each[row].chance?.error()))
        .integer("step", |row| Some(each[row].mismatch.as_ref()?.step as i64 + 1))
        .text("reason", |row| Some(each[row].mismatch.as_ref()?.to_string()))
}
