//! The changes between two trace sets as JSON.

use serde_json::{Value as Json, json};
use spoor_dsl::Program;
use spoor_engine::Changes;
use spoor_learner::changes::{Change, Figure, Scale, Subject};

use super::parts::{merge, trace_note};

/// An object with the list under `changes`.
pub(crate) fn changes(changes: &Changes, program: Option<&Program>) -> Json {
    let left_out = changes
        .left_out
        .iter()
        .map(|(name, why)| json!({ "attribute": name, "reason": why.name() }));
    json!({
        "changes": changes.found.iter().map(|it| change(changes, it, program)).collect::<Json>(),
        "compared": changes.compared,
        "stretch": changes.stretch,
        "rare": changes.rare,
        "left_out": left_out.collect::<Json>(),
        "lacks_times": changes.lacks_times,
    })
}

fn change(changes: &Changes, change: &Change, program: Option<&Program>) -> Json {
    let difference = &change.difference;
    let (figure, over) = figure(difference.figure);
    let example = difference.example.zip(changes.example(change)).map(|(example, note)| {
        let side = json!({ "side": if example.is_now { "now" } else { "before" } });
        merge(side, trace_note(&note, program))
    });
    let head = json!({ "kind": change.kind(), "text": changes.sentence(change) });
    let figures = json!({
        "figure": figure,
        "over": over,
        "before": difference.before,
        "now": difference.now,
        "effect": difference.effect,
        "p_value": difference.p_value,
        "example": example,
        "also": change.also.iter().map(subject).collect::<Json>(),
    });
    merge(merge(head, subject(&change.subject)), figures)
}

/// The figure's name, and its threshold if it is the share of values above a threshold.
pub(super) fn figure(figure: Figure) -> (&'static str, Option<f64>) {
    match figure {
        Figure::Units => ("share", None),
        Figure::Steps => ("step_share", None),
        Figure::Mean => ("mean", None),
        Figure::Median => ("median", None),
        Figure::Over(cut) => ("share_over", Some(cut)),
    }
}

fn subject(subject: &Subject) -> Json {
    match subject {
        Subject::Event(event) => json!({ "event": event }),
        Subject::Order { from, to } => json!({ "from": from, "to": to }),
        Subject::Wait { from, to, adjacent } => {
            json!({ "from": from, "to": to, "adjacent": adjacent })
        }
        Subject::Duration | Subject::Gap | Subject::Times | Subject::Unmatched => json!({}),
        Subject::Attribute(attribute) => json!({ "attribute": attribute }),
        Subject::Number { attribute, event, scale } => {
            let unit = match scale {
                Scale::Plain => None,
                Scale::Seconds => Some("s"),
                Scale::Bytes => Some("B"),
                Scale::Unit(unit) => Some(unit.as_str()),
            };
            json!({ "attribute": attribute, "event": event, "unit": unit })
        }
        Subject::Value { attribute, event, value } => {
            json!({ "attribute": attribute, "event": event, "value": value })
        }
    }
}
