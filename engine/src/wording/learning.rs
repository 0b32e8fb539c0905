//! A learned formula in words.

use spoor_learner::formula::{Candidate, Confusion, Leak, Learned, Suspect};
use spoor_model::spelling::{self, counted, percent};
use spoor_model::{Formula, Stop, explain};

use super::detail::{LISTED, more};
use super::summary::FORMULA_WIDTH;
use super::{Detail, TraceNote};
use crate::{Fit, Learning};

/// What stands in place of a formula that chance explains.
const NO_RULE: &str = "no rule found";

impl Learning {
    /// The formula and its [quality](Self::quality).
    pub fn summary(&self) -> String {
        self.after_formula(self.quality())
    }

    /// The summary in the fewest words, for the end of a line in an editor.
    pub fn brief_summary(&self) -> String {
        self.after_formula(self.judged(brief_fit))
    }

    /// What the formula says about the labels, and how far to trust that. Or that there is no rule.
    pub fn quality(&self) -> String {
        self.judged(|confusion| {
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

    /// The `fit` to the traces that it learned from, with the held-out one and the caveats.
    fn judged(&self, fit: impl Fn(&Confusion) -> String) -> String {
        let (learned, found) = (&self.learned, self.found_rule());
        let held_out = |confusion| {
            let shares =
                contrast(&confusion, |matching, rest| format!("{matching} against {rest}"));
            format!("held out: {shares}")
        };
        let parts = [
            Some(if found { fit(&learned.best.confusion) } else { NO_RULE.into() }),
            learned.holdout.filter(|_| found).map(held_out),
            learned.leak.as_ref().map(|leak| format!("{} the label away", giveaways(leak))),
            learned.weak.then(|| "weak evidence".into()),
            (found && !learned.weak && !learned.significant).then(|| "may be chance".into()),
            (learned.stop == Stop::Cancelled).then(|| "cancelled".into()),
        ];
        joined(parts)
    }
}

/// `68% positive if it holds, 12% if not`. Accuracy is shorter, but misleads unless it is full.
pub fn brief_fit(confusion: &Confusion) -> String {
    match confusion.errors() {
        0 => "100% accurate".into(),
        _ => contrast(confusion, |matching, rest| {
            format!("{matching} positive if it holds, {rest} if not")
        }),
    }
}

/// Has `say` word the shares of positives among the traces that match and among the rest.
fn contrast(confusion: &Confusion, say: impl Fn(String, String) -> String) -> String {
    let Fit { matching, rest, .. } = Fit::of(confusion);
    match (matching.rate(), rest.rate()) {
        (Some(matching), Some(rest)) => say(percent(matching), percent(rest)),
        (None, _) => "no case matches".into(),
        (_, None) => "every case matches".into(),
    }
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// What there is to say beyond the summary. `spell` prints formulae.
pub fn learning_details(learning: &Learning, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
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
        return notes([Some(verdict), Some(base), unsearched(learning), network(learned)])
            .collect();
    }
    let notes = notes([
        Some(format!("in words: {}", explain::english(&learned.best.formula))),
        Some(counts("base rate", confusion)),
        learned.holdout.map(|confusion| counts("held out", &confusion)),
        Some(measures(learned)),
        unsearched(learning).filter(|_| confusion.errors() > 0),
        network(learned),
    ]);
    let without =
        learned.leak.iter().flat_map(|leak| without_leak(leak, &learned.best.formula, spell));
    notes.chain(without).chain(unexplained(learning)).chain(alternatives(learned, spell)).collect()
}

fn notes(notes: impl IntoIterator<Item = Option<String>>) -> impl Iterator<Item = Detail> {
    notes.into_iter().flatten().map(Detail::Note)
}

/// `28% of 1050 cases are positive`
fn positives(confusion: &Confusion) -> String {
    let all = Fit::of(confusion).all;
    format!(
        "{} of {} are positive",
        percent(all.rate().unwrap_or_default()),
        counted(all.total, "case")
    )
}

/// The share of positives, and how many of them are on each side of the rule.
fn counts(title: &str, confusion: &Confusion) -> String {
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

/// The times and attributes that the traces have and the learner left out, unless an option named them.
fn unsearched(Learning { learned, sample, options }: &Learning) -> Option<String> {
    let classes = [&sample.positives, &sample.negatives];
    let is_default = |name| options.list(name).is_none();
    let mut names: Vec<_> = classes.iter().flat_map(|set| set.attribute_names()).collect();
    names
        .retain(|name| is_default("attributes") && !learned.attributes.iter().any(|it| it == name));
    names.sort_unstable();
    names.dedup();
    let lacks_times =
        is_default("timing") && !learned.timing && classes.iter().any(|set| set.is_timed());
    if learned.network.is_some() || names.is_empty() && !lacks_times {
        return None;
    } else if !is_default("operators") || sample.sources[0].operators.is_some() {
        return Some("with `operators`, times and attributes are searched only if `timing` and `attributes` ask for them".into());
    }
    Some(joined([
        lacks_times.then(|| "no deadlines were tried, as some steps have no time".into()),
        (!names.is_empty())
            .then(|| format!("not searched, unless named in `attributes`: {}", listed(&names))),
    ]))
}

/// `a, b and c`
fn listed(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> =
        names.iter().map(|it| spelling::visible(&spelling::name(it.as_ref()))).collect();
    match &names[..] {
        [first @ .., last] if (1..4).contains(&first.len()) => {
            format!("{} and {last}", first.join(", "))
        }
        [_, _, ..] => format!("{} and {} more", names[..3].join(", "), names.len() - 3),
        _ => names.concat(),
    }
}

/// `status and fail give`
fn giveaways(leak: &Leak) -> String {
    let names = [&leak.events[..], &leak.attributes].concat();
    format!("{} {}", listed(&names), if names.len() == 1 { "gives" } else { "give" })
}

/// What is left to find if the events and attributes that give the label away only record it.
fn without_leak(leak: &Leak, best: &Formula, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
    let is_one = leak.events.len() + leak.attributes.len() == 1;
    let (records, it) =
        if is_one { ("it only records", "it") } else { ("they only record", "them") };
    let lead = format!("{} the label away. If {records} the outcome,", giveaways(leak));
    let Some(Candidate { formula, confusion, .. }) = &leak.rest else {
        return vec![Detail::Note(format!("{lead} no rule was found without {it}"))];
    };
    if formula == best {
        return vec![Detail::Note(format!(
            "{} the label away, but this rule does without {it}",
            giveaways(leak)
        ))];
    }
    let held_out = leak.holdout.map(|confusion| format!("held out: {}", brief_fit(&confusion)));
    vec![
        Detail::Note(format!("{lead} this is the best rule without {it}:")),
        Detail::Code { code: spell(formula), note: joined([Some(brief_fit(confusion)), held_out]) },
    ]
}

/// The limit that ended the search.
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

/// The traces that the rule gets wrong, with some from each class.
fn unexplained(learning: &Learning) -> Vec<Detail> {
    let (traces, sample) = (learning.unexplained(), &learning.sample);
    let share = traces.len() as f64 / (sample.positives.len() + sample.negatives.len()) as f64;
    let (cases, share) = (counted(traces.len(), "case"), percent(share));
    let heading = match (traces.len(), learning.doubts_labels()) {
        (0, _) => return Vec::new(),
        (_, true) => format!("{cases} ({share}) may have the wrong label:"),
        (1, false) => format!("{cases} ({share}) is not explained by this rule:"),
        (_, false) => format!("{cases} ({share}) are not explained by this rule:"),
    };
    let (positives, negatives) = traces.split_at(traces.partition_point(|it| it.positive));
    let room = LISTED - negatives.len().min(LISTED / 2);
    let listed = positives.iter().take(room).chain(negatives).take(LISTED);
    let note = |&Suspect { positive, index }| {
        let (set, label) = (sample.class(positive), if positive { "positive" } else { "negative" });
        let why = explain::explain(&learning.learned.best.formula, set.trace(index)).ok();
        let but = why.as_ref().map(|why| format!(", but {}", why.text)).unwrap_or_default();
        let step = why.and_then(|why| why.step);
        Detail::Trace(TraceNote::new(set, index, step, format!("is {label}{but}")))
    };
    let notes = listed.map(note).chain(more(traces.len(), "case"));
    [Detail::Note(heading)].into_iter().chain(notes).collect()
}

fn alternatives(learned: &Learned, spell: &dyn Fn(&Formula) -> String) -> Vec<Detail> {
    let heading = learned.alternatives.first().map(|_| Detail::Note("alternatives:".into()));
    let line = |Candidate { formula, confusion, .. }: &Candidate| Detail::Code {
        code: spell(formula),
        note: format!("{} · size {}", brief_fit(confusion), formula.size()),
    };
    heading.into_iter().chain(learned.alternatives.iter().map(line)).collect()
}
