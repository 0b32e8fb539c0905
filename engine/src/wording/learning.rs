//! A learned formula in words.

use spoor_learner::formula::Candidate;
use spoor_model::spelling::percent;
use spoor_model::{Formula, Stop, explain};

use super::detail::{LISTED, more};
use super::{Detail, TraceNote};
use crate::Learning;

impl Learning {
    /// How far to trust the formula: `97.5% accurate`.
    pub fn quality(&self) -> String {
        let learned = &self.learned;
        let mut text = format!("{} accurate", percent(learned.best.confusion.accuracy()));
        if let Some(holdout) = &learned.holdout {
            text += &format!(", {} on held-out traces", percent(holdout.accuracy()));
        }
        let caveats = [
            (learned.weak, ", on weak evidence"),
            (!learned.weak && !learned.significant, ", which chance explains"),
            (learned.stop == Stop::Cancelled, " · cancelled"),
        ];
        text.extend(caveats.iter().filter(|(applies, _)| *applies).map(|(_, caveat)| *caveat));
        text
    }
}

/// `spell` prints the alternatives.
pub fn learning_details(
    Learning { learned, sample, .. }: &Learning,
    spell: &dyn Fn(&Formula) -> String,
) -> Vec<Detail> {
    let best = &learned.best;
    let mut notes = vec![format!("in words: {}", explain::english(&best.formula))];
    let proof = match (learned.minimal, learned.none_smaller_than) {
        (true, _) => ", proven minimal".into(),
        (false, Some(size)) if size > 1 => {
            format!(", and no formula under size {size} does as well")
        }
        _ => String::new(),
    };
    let ratio = |name, share: Option<f64>| {
        share.map(|share| format!(" · {name} {}", percent(share))).unwrap_or_default()
    };
    let stop = match learned.stop {
        Stop::Budget => " · used its whole budget",
        Stop::Timeout => " · used all its time",
        Stop::Memory => " · reached the memory cap",
        _ => "",
    };
    notes.push(format!(
        "size {}{proof}{}{}{stop}",
        best.formula.size(),
        ratio("precision", best.confusion.precision()),
        ratio("recall", best.confusion.recall())
    ));
    notes.extend(learned.network.as_ref().map(|network| {
        format!(
            "the network itself is {} accurate, and the formula's similarity to it is {:.2}",
            percent(network.accuracy),
            network.similarity
        )
    }));
    if !learned.suspects.is_empty() {
        notes.push(format!("about {} of the labels look wrong:", percent(learned.noise)));
    }
    let mut details: Vec<_> = notes.into_iter().map(Detail::Note).collect();
    details.extend(learned.suspects.iter().take(LISTED).map(|suspect| {
        let (set, label) = if suspect.positive {
            (&sample.positives, "positive")
        } else {
            (&sample.negatives, "negative")
        };
        let why = explain::explain(&best.formula, set.trace(suspect.index)).ok();
        let note = why
            .as_ref()
            .map_or_else(|| format!("is {label}"), |why| format!("is {label}, but {}", why.text));
        Detail::Trace(TraceNote::new(set, suspect.index, why.and_then(|why| why.step), note))
    }));
    details.extend(more(learned.suspects.len(), "trace"));
    details.extend(learned.alternatives.first().map(|_| Detail::Note("alternatives:".into())));
    details.extend(learned.alternatives.iter().map(|Candidate { formula, confusion, .. }| {
        Detail::Code {
            code: spell(formula),
            note: format!("{} accurate, size {}", percent(confusion.accuracy()), formula.size()),
        }
    }));
    details
}
