//! Predictions as JSON. They are written directly as text, which is many times smaller than a tree.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value as Json, json};
use spoor_engine::{Measure, Predictions};
use spoor_model::automaton::Automaton;
use spoor_model::prediction::Prediction;

use super::parts::{merge, name, symbol};

/// An object with the keys of `head`, and those of the predictions.
pub(crate) fn added_to(head: Json, predictions: &Predictions) -> String {
    let rule = predictions.rule.as_ref().map(|rule| {
        json!({ "formula": rule.to_string(), "unknown_events": predictions.unknown_events() })
    });
    let mut text = opened(&merge(merge(json!({}), head), rule.unwrap_or_default()));
    text += r#""predictions":["#;
    let mut forecasts = BTreeMap::new();
    for (case, prediction) in predictions.cases.iter().zip(&predictions.each) {
        let shared = (forecasts.entry(prediction.forecast.state))
            .or_insert_with(|| opened(&forecast(&predictions.automaton, prediction)).split_off(1));
        let separator = if case.index() == 0 { "" } else { "," };
        let (head, tail) = (opened(&json!({ "trace": name(case) })), own(prediction).to_string());
        _ = write!(text, "{separator}{head}{shared}{}", &tail[1..]);
    }
    text + "]}"
}

/// Serialises an object without its closing brace, so that more members can be appended.
fn opened(object: &Json) -> String {
    let mut text = object.to_string();
    text.pop();
    if text.len() > 1 { text + "," } else { text }
}

/// The keys that all the cases in one state have in common.
fn forecast(automaton: &Automaton, prediction: &Prediction) -> Json {
    let forecast = &prediction.forecast;
    let next = forecast.next.iter().map(|&(event, chance)| {
        json!({ "event": event.map(|it| symbol(&automaton.symbols()[it])), "prob": chance })
    });
    let percentiles =
        Measure::REMAINING.into_iter().map(|it| Some((it.name(), it.of(prediction)?)));
    json!({
        "state": automaton.states()[forecast.state],
        "next": next.collect::<Json>(),
        "remaining": percentiles.collect::<Option<Json>>(),
    })
}

fn own(prediction: &Prediction) -> Json {
    let chance = prediction.chance.map(|chance| {
        json!({ "probability": chance.value, "error": chance.error(), "runs": chance.runs })
    });
    let unexpected = prediction.mismatch.as_ref().map(
        |it| json!({ "step": it.step + 1, "event": symbol(&it.symbol), "reason": it.to_string() }),
    );
    merge(chance.unwrap_or_else(|| json!({})), json!({ "unexpected": unexpected }))
}
