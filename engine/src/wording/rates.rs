//! Describes how well a formula separates positive from negative traces.

use spoor_learner::formula::Confusion;
use spoor_model::spelling::{counted, percent};

use crate::Fit;

/// `68% positive if it holds, 12% if not`. Accuracy is shorter, but misleads unless it is 100%.
pub fn brief_fit(confusion: &Confusion) -> String {
    match confusion.errors() {
        0 => "100% accurate".into(),
        _ => contrast(confusion, |matching, rest| {
            format!("{matching} positive if it holds, {rest} if not")
        }),
    }
}

/// Calls `say` with the share of positives among the matching traces, and among the rest.
pub(super) fn contrast(confusion: &Confusion, say: impl Fn(String, String) -> String) -> String {
    let Fit { matching, rest, .. } = Fit::of(confusion);
    match (matching.rate(), rest.rate()) {
        (Some(matching), Some(rest)) => say(percent(matching), percent(rest)),
        (None, _) => "no case matches".into(),
        (_, None) => "every case matches".into(),
    }
}

pub(super) fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// `28% of 1050 cases are positive`
pub(super) fn positives(confusion: &Confusion) -> String {
    let all = Fit::of(confusion).all;
    format!(
        "{} of {} are positive",
        percent(all.rate().unwrap_or_default()),
        counted(all.total, "case")
    )
}

/// Gives the share of positives, and their counts among the matching traces and among the rest.
pub(super) fn counts(title: &str, confusion: &Confusion) -> String {
    let Fit { matching, rest, .. } = Fit::of(confusion);
    format!(
        "{title}: {} ({} of the {} that match, {} of the other {})",
        positives(confusion),
        matching.positives,
        matching.total,
        rest.positives,
        rest.total
    )
}
