//! A learned formula as JSON.

use serde_json::{Value as Json, json};
use spoor_engine::{Fit, Learning};
use spoor_learner::formula::{Candidate, Confusion, Leak, Suspect};
use spoor_learner::gnn;
use spoor_model::Formula;

use super::parts::{merge, name};

pub(crate) fn learning(learning: &Learning, spell: &dyn Fn(&Formula) -> String) -> Json {
    let learned = &learning.learned;
    let candidate = |it: &Candidate| {
        merge(
            json!({ "formula": spell(&it.formula), "size": it.formula.size() }),
            quality(&it.confusion),
        )
    };
    let trace = |&Suspect { positive, index }| {
        let trace = learning.sample.class(positive).trace(index);
        json!({ "trace": name(trace), "positive": positive, "index": index })
    };
    let leak = |leak: &Leak| {
        let holdout = json!({ "holdout": leak.holdout.as_ref().map(quality) });
        let without = leak.rest.as_ref().map(|rest| merge(candidate(rest), holdout));
        json!({ "events": leak.events, "attributes": leak.attributes, "without": without })
    };
    let rest = json!({
        "found": learning.found_rule(),
        "minimal": learned.minimal,
        "none_smaller_than": learned.none_smaller_than,
        "proof_covers": if learned.is_beyond_order() { "order" } else { "all" },
        "searched": { "timing": learned.timing, "attributes": learned.attributes },
        "leak": learned.leak.as_ref().map(leak),
        "significant": learned.significant,
        "weak": learned.weak,
        "noise": learned.noise,
        "stopped": learned.stop.name(),
        "holdout": learned.holdout.as_ref().map(quality),
        "network": learned.network.as_ref().map(network),
        "alternatives": learned.alternatives.iter().map(candidate).collect::<Json>(),
        "suspects": learned.suspects.iter().map(trace).collect::<Json>(),
        "unexplained": learning.unexplained().iter().map(trace).collect::<Json>(),
    });
    merge(candidate(&learned.best), rest)
}

fn quality(confusion: &Confusion) -> Json {
    let fit = Fit::of(confusion);
    json!({
        "accuracy": confusion.accuracy(),
        "precision": confusion.precision(),
        "recall": confusion.recall(),
        "balanced_accuracy": fit.balanced_accuracy(),
        "base_rate": fit.all.rate(),
        "matching_rate": fit.matching.rate(),
        "rest_rate": fit.rest.rate(),
        "true_positives": confusion.true_positives,
        "false_positives": confusion.false_positives,
        "true_negatives": confusion.true_negatives,
        "false_negatives": confusion.false_negatives,
    })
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
