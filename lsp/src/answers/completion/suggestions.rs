//! Formulae learned from a spec's trace sets, to complete `formula name =` with.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use spoor_engine::{Key, LabelledTraces, Options, Run, Search, Traces, learn_formula, mine};
use spoor_model::spelling::percent;
use spoor_model::{Budget, Formula, explain};

use super::Completion;
use crate::answers::actions::{CONTRASTED_SETS, contrasts};
use crate::answers::{Class, Page};
use crate::workspace::{View, in_background};

/// The work budget for all the learning in one completion. It is about half a second, as the user
/// is waiting.
const WORK: u64 = 500_000_000;

/// The most trace sets, or pairs of sets, to learn from.
const SOURCES: usize = 3;

/// The number of formulae to learn from each source.
const EACH: usize = 3;

/// Remembers the last suggestions, as an editor asks again at every letter.
#[derive(Default)]
pub(crate) struct Suggestions(Mutex<Option<(Key, Arc<[Suggestion]>)>>);

struct Suggestion {
    formula: Formula,
    figures: String,
}

impl Suggestions {
    /// The suggestions as completions. Without a `budget`, only cached suggestions are returned.
    pub(super) fn offer(&self, view: &View, budget: Option<&Budget>) -> Vec<Completion> {
        let Some(run) = &view.run else { return Vec::new() };
        let key =
            Key::of(run.sets.iter().map(|(name, traces)| (name, traces.key)).collect::<Vec<_>>());
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = last().clone().filter(|(of, _)| *of == key).map(|(_, found)| found);
        let found = remembered.or_else(|| {
            let budget = budget?;
            let found: Arc<[_]> = in_background(|| suggest(run, budget)).into();
            (!budget.is_cancelled()).then(|| *last() = Some((key, Arc::clone(&found))));
            Some(found)
        });
        let entry = |Suggestion { formula, figures }: &Suggestion| {
            let text = formula.to_string_avoiding(|name| view.program().declares(name));
            let mut documentation = Page::default();
            documentation.say(explain::english(formula));
            Completion { documentation, ..Completion::new(text, Class::Formula).detail(figures) }
        };
        found.unwrap_or_default().iter().map(entry).collect()
    }
}

/// Learns formulae that separate the sets. If there is no pair to separate, mines rules from each
/// set instead.
fn suggest(run: &Run, budget: &Budget) -> Vec<Suggestion> {
    let mut options = Options::default();
    options.set("top", vec![EACH.to_string()]);
    let share = |parts: usize| budget.clone().with_work(WORK / parts as u64);
    let pairs = run.sets.iter().take(CONTRASTED_SETS).enumerate().flat_map(|(index, set)| {
        let later = move |other: &Option<usize>| other.is_none_or(|other| other > index);
        contrasts(run, index)
            .into_iter()
            .filter(later)
            .map(move |other| (set, other.map(|it| &run.sets[it])))
    });
    let pairs: Vec<_> = pairs.take(SOURCES).collect();
    let mut found: Vec<_> = if pairs.is_empty() {
        let sets = &run.sets[..run.sets.len().min(SOURCES)];
        sets.iter().flat_map(|set| mined(run, set, &options, share(sets.len()))).flatten().collect()
    } else {
        pairs
            .iter()
            .flat_map(|&(set, other)| learned(set, other, &options, share(pairs.len())))
            .flatten()
            .collect()
    };
    let mut seen = HashSet::new();
    found.retain(|suggestion: &Suggestion| seen.insert(suggestion.formula.clone()));
    found
}

fn learned(
    (name, traces): &(String, Traces),
    against: Option<&(String, Traces)>,
    options: &Options,
    budget: Budget,
) -> Option<Vec<Suggestion>> {
    let sample = LabelledTraces::new(traces, against.map(|(_, traces)| traces)).ok()?;
    let learned = learn_formula(sample, None, options, budget).ok()?.learned;
    let source = against
        .map_or(format!("the labels of {name}"), |(other, _)| format!("{name} against {other}"));
    // On unbalanced sets, accepting or rejecting everything looks accurate, so a formula must beat
    // both.
    let suggestions = [learned.best]
        .into_iter()
        .chain(learned.alternatives)
        .filter(|it| {
            it.confusion.true_positives > it.confusion.false_positives
                && it.confusion.true_negatives > it.confusion.false_negatives
        })
        .map(|candidate| Suggestion {
            figures: format!("{} accurate on {source}", percent(candidate.confusion.accuracy())),
            formula: candidate.formula,
        });
    Some(suggestions.collect())
}

fn mined(
    run: &Run,
    (name, traces): &(String, Traces),
    options: &Options,
    budget: Budget,
) -> Option<Vec<Suggestion>> {
    let mined = mine(traces, &run.prelude(), Search::Templates, options, budget).ok()?;
    let suggestions = mined.rules.iter().filter_map(|rule| {
        let figures =
            format!("holds on {} of {name}", percent(rule.finding.as_ref()?.mined.support()));
        Some(Suggestion { formula: rule.formula.clone(), figures })
    });
    Some(suggestions.collect())
}
