//! A learned formula in words.

use spoor_learner::formula::{Candidate, Confusion, Learned, Suspect};
use spoor_model::spelling::{counted, percent};
use spoor_model::{Formula, Stop, explain};

use super::caveats::{leak_subject, unsearched_note, without_leak};
use super::detail::{LISTED, more};
use super::rates::{brief_fit, contrast, counts, joined, positives};
use super::summary::FORMULA_WIDTH;
use super::{Detail, TraceNote};
use crate::Learning;

/// The text that replaces a formula which fits no better than chance would.
const NO_RULE: &str = "no rule found";

impl Learning {
    /// The formula and its [quality](Self::quality).
    pub fn summary(&self) -> String {
        self.after_formula(self.quality())
    }

    /// A shorter summary, for the end of a line in an editor.
    pub fn brief_summary(&self) -> String {
        self.after_formula(self.quality_with(brief_fit))
    }

    /// Says how well the formula predicts the labels and how reliable that is, or that no rule was
    /// found.
    pub fn quality(&self) -> String {
        self.quality_with(|confusion| {
            contrast(confusion, |matching, rest| {
                format!(
                    "{matching} of the cases that match are positive, against {rest} of the rest"
                )
            })
        })
    }

    fn after_formula(&self, quality: String) -> String {
        let formula = &self.learned.best.formula;
        match self.found_rule() {
            true => format!("{} · {quality}", formula.brief(formula.root(), FORMULA_WIDTH)),
            false => quality,
        }
    }

    /// Describes the fit to the training traces with `fit`, and adds the fit to the held-out traces
    /// and the caveats.
    fn quality_with(&self, fit: impl Fn(&Confusion) -> String) -> String {
        let (learned, found) = (&self.learned, self.found_rule());
        let held_out = |confusion| {
            let shares =
                contrast(&confusion, |matching, rest| format!("{matching} against {rest}"));
            format!("held out: {shares}")
        };
        let parts = [
            Some(if found { fit(&learned.best.confusion) } else { NO_RULE.into() }),
            learned.holdout.filter(|_| found).map(held_out),
            learned.leak.as_ref().map(|leak| format!("{} the label away", leak_subject(leak))),
            learned.weak.then(|| "weak evidence".into()),
            (found && !learned.weak && !learned.significant).then(|| "may be chance".into()),
            (learned.stop == Stop::Cancelled).then(|| "cancelled".into()),
        ];
        joined(parts)
    }
}

/// The details that follow the summary. `spell` formats a formula.
pub fn learning_details(learning: &Learning, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
    let unexplained = unexplained_details(learning, &learning.unexplained());
    [fit_details(learning, spell), unexplained, alternative_details(learning, spell)].concat()
}

/// Says how well the formula fits, or why there is none.
pub fn fit_details(learning: &Learning, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
    let (learned, confusion) = (&learning.learned, &learning.learned.best.confusion);
    if !learning.found_rule() {
        let verdict = match confusion.errors() {
            0 => format!(
                "{} fits, but there are too few cases to tell that from chance",
                spell(&learned.best.formula)
            ),
            _ => "no formula that was tried tells the cases apart better than chance".into(),
        };
        let base = joined([Some(format!("base rate: {}", positives(confusion))), limit(learned)]);
        return notes([Some(verdict), Some(base), unsearched_note(learning), network(learned)])
            .collect();
    }
    let notes = notes([
        Some(format!("in words: {}", explain::english(&learned.best.formula))),
        Some(counts("base rate", confusion)),
        learned.holdout.map(|confusion| counts("held out", &confusion)),
        Some(measures(learned)),
        unsearched_note(learning).filter(|_| confusion.errors() > 0),
        network(learned),
    ]);
    let without =
        learned.leak.iter().flat_map(|leak| without_leak(leak, &learned.best.formula, spell));
    notes.chain(without).collect()
}

fn notes(notes: impl IntoIterator<Item = Option<String>>) -> impl Iterator<Item = Detail> {
    notes.into_iter().flatten().map(Detail::Note)
}

/// `size 5, proven minimal · 98.3% accurate · recall 100%`
fn measures(learned: &Learned) -> String {
    let Candidate { formula, confusion, .. } = &learned.best;
    let (minimal, rivals) = match learned.is_beyond_order() {
        true => {
            ("minimal among the formulae on the order of events", "formula on the order of events")
        }
        false => ("minimal", "formula"),
    };
    let proof = match (learned.minimal, learned.none_smaller_than) {
        (true, _) => format!(", proven {minimal}"),
        (false, Some(size)) if size > 1 => {
            format!(", and no {rivals} under size {size} does as well")
        }
        _ => String::new(),
    };
    joined([
        Some(format!("size {}{proof}", formula.size())),
        Some(format!("{} accurate", percent(confusion.accuracy()))),
        confusion.recall().map(|recall| format!("recall {}", percent(recall))),
        limit(learned),
    ])
}

/// Names the resource limit that ended the search, if one did.
fn limit(learned: &Learned) -> Option<String> {
    match learned.stop {
        Stop::Budget => Some("used its whole budget".into()),
        Stop::Timeout => Some("used all its time".into()),
        Stop::Memory => Some("reached the memory cap".into()),
        _ => None,
    }
}

fn network(learned: &Learned) -> Option<String> {
    let network = learned.network.as_ref()?;
    Some(format!(
        "the network itself is {} accurate, and the formula's similarity to it is {:.2}",
        percent(network.accuracy),
        network.similarity
    ))
}

impl Learning {
    /// The sentence that introduces `count` traces that the rule gets wrong.
    pub fn unexplained_heading(&self, count: usize) -> String {
        let total = self.sample.positives.len() + self.sample.negatives.len();
        let (cases, share) = (counted(count, "case"), percent(count as f64 / total as f64));
        match (count, self.doubts_labels()) {
            (_, true) => format!("{cases} ({share}) may have the wrong label:"),
            (1, false) => format!("{cases} ({share}) is not explained by this rule:"),
            (_, false) => format!("{cases} ({share}) are not explained by this rule:"),
        }
    }

    /// Says why the rule's verdict on a trace differs from its label.
    pub fn unexplained_note(&self, &Suspect { positive, index }: &Suspect) -> TraceNote {
        let set = self.sample.class(positive);
        let label = if positive { "positive" } else { "negative" };
        let why = explain::explain(&self.learned.best.formula, set.trace(index)).ok();
        let but = why.as_ref().map(|why| format!(", but {}", why.text)).unwrap_or_default();
        TraceNote::new(set, index, why.and_then(|why| why.step), format!("is {label}{but}"))
    }
}

/// Lists the first of the `traces` that the rule gets wrong, with some from each class.
fn unexplained_details(learning: &Learning, traces: &[Suspect]) -> Vec<Detail> {
    if traces.is_empty() {
        return Vec::new();
    }
    let (positives, negatives) = traces.split_at(traces.partition_point(|it| it.positive));
    let room = LISTED - negatives.len().min(LISTED / 2);
    let listed = positives.iter().take(room).chain(negatives).take(LISTED);
    let notes = listed.map(|it| Detail::Trace(learning.unexplained_note(it)));
    let heading = Detail::Note(learning.unexplained_heading(traces.len()));
    [heading].into_iter().chain(notes).chain(more(traces.len(), "case")).collect()
}

/// Lists the next best formulae, if a rule was found.
pub fn alternative_details(learning: &Learning, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
    if !learning.found_rule() {
        return Vec::new();
    }
    let learned = &learning.learned;
    let heading = learned.alternatives.first().map(|_| Detail::Note("alternatives:".into()));
    let line = |Candidate { formula, confusion, .. }: &Candidate| Detail::Code {
        code: spell(formula),
        note: format!("{} · size {}", brief_fit(confusion), formula.size()),
    };
    heading.into_iter().chain(learned.alternatives.iter().map(line)).collect()
}
