//! A learned formula as JSON.

use serde_json::{Value as Json, json};
use spoor_engine::Learning;
use spoor_learner::formula::Confusion;
use spoor_learner::gnn;
use spoor_model::Formula;

use super::parts::{merge, name};

pub(crate) fn learning(
    Learning { learned, sample, .. }: &Learning,
    spell: &dyn Fn(&Formula) -> String,
) -> Json {
    let quality = |confusion: &Confusion| {
        json!({
            "accuracy": confusion.accuracy(),
            "precision": confusion.precision(),
            "recall": confusion.recall(),
        })
    };
    let candidate = |it: &spoor_learner::formula::Candidate| {
        merge(
            json!({ "formula": spell(&it.formula), "size": it.formula.size() }),
            quality(&it.confusion),
        )
    };
    let suspects = learned.suspects.iter().map(|suspect| {
        let set = if suspect.positive { &sample.positives } else { &sample.negatives };
        json!({
            "trace": name(set.trace(suspect.index)),
            "positive": suspect.positive,
            "index": suspect.index,
        })
    });
    let rest = json!({
        "minimal": learned.minimal,
        "none_smaller_than": learned.none_smaller_than,
        "significant": learned.significant,
        "weak": learned.weak,
        "noise": learned.noise,
        "stopped": learned.stop.name(),
        "holdout": learned.holdout.as_ref().map(quality),
        "network": learned.network.as_ref().map(network),
        "alternatives": learned.alternatives.iter().map(candidate).collect::<Json>(),
        "suspects": suspects.collect::<Json>(),
    });
    merge(candidate(&learned.best), rest)
}

fn network(report: &gnn::Report) -> Json {
    let row = |row: &gnn::Row| {
        json!({
            "number": row.number,
            "weights": row.weights,
            "reading": row.reading,
            "similarity": row.similarity,
        })
    };
    json!({
        "accuracy": report.accuracy,
        "similarity": report.similarity,
        "restarts": report.restarts,
        "source": report.source,
        "rows": report.rows.iter().map(row).collect::<Json>(),
    })
}
