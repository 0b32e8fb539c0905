//! The facts about the data that the audit compares a rule's names with.

use std::mem::discriminant;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_model::automaton::Automaton;
use spoor_model::number::{Amount, is_missing};
use spoor_model::{Column, Comparison, Decimal, Literal, Trace, TraceSet, Value};

use super::near::{Folded, find_near};
use super::requirements::Requirement;
use crate::cache::Key;
use crate::session::Session;
use crate::traces::Origin;

/// The maximum number of an attribute's values that are kept as examples of unusable values.
const ODD_VALUES: usize = 100;

/// The numbers that are accepted as instants: Unix times, in seconds, from 1980 to 2099.
const RECENT_SECONDS: std::ops::Range<f64> = 315_532_800.0..4_102_444_800.0;

/// One or more trace sets as they were before any selection. Facts that take a pass over the sets
/// are cached.
pub(crate) struct Data {
    key: Key,
    sets: Vec<TraceSet>,
    events: Arc<Events>,
}

struct Events {
    /// The event names, in order of first occurrence.
    names: Vec<String>,
    /// Maps each folded name to the indices of its spellings in `names`.
    spellings: HashMap<String, Vec<usize>>,
}

/// Where an attribute has values.
#[derive(Default)]
pub(super) struct Coverage {
    pub(super) has_trace: bool,
    pub(super) has_first_step: bool,
    /// The events of the steps that have the attribute, in order of first occurrence.
    pub(super) events: Vec<String>,
}

/// Whether an attribute has values.
pub(super) struct ValuePresence {
    pub(super) has_any: bool,
    /// Whether some value is not a marker for a missing value, such as `NA`.
    pub(super) has_present: bool,
}

/// The result of looking for a text among an attribute's values.
pub(super) enum ValueMatch {
    /// The text is a value. The list has the other values that differ from it only in letter case.
    Exact(Vec<String>),
    Near(String),
    Nothing,
}

impl Data {
    /// The events of `automata` also count as events of the data. Each automaton comes with its
    /// cache key.
    pub(crate) fn new(
        session: &mut Session<'_>,
        origins: &[&Origin],
        automata: &[(Key, &Automaton)],
    ) -> Self {
        let keys = origins.iter().map(|origin| origin.key).chain(automata.iter().map(|it| it.0));
        let key = Key::of(keys.collect::<Vec<_>>());
        let sets: Vec<_> = origins.iter().map(|origin| origin.set.clone()).collect();
        let events = session.memo(key, || {
            let symbols = automata.iter().flat_map(|(_, automaton)| automaton.symbols());
            let of_automata = symbols.flat_map(|it| it.propositions()).map(String::as_str);
            Events::new(sets.iter().flat_map(TraceSet::propositions).chain(of_automata))
        });
        Self { key, sets, events }
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = &str> {
        self.events.names.iter().map(String::as_str)
    }

    pub(crate) fn has_event(&self, name: &str) -> bool {
        self.same_events(name).any(|other| self.are_one_event(name, other))
    }

    /// Other events of the data that differ from `name` only in letter case, accents or punctuation.
    pub(super) fn other_spellings<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let folded = Folded::new(name);
        self.same_events(name).filter(move |other| {
            !self.are_one_event(name, other) && folded.is_same(&Folded::new(other))
        })
    }

    pub(super) fn near_event(&self, session: &mut Session<'_>, name: &str) -> Option<String> {
        let near = || find_near(name, self.events()).map(String::from);
        Option::clone(&session.memo(Key::of((self.key, name)), near))
    }

    pub(super) fn are_one_event(&self, name: &str, other: &str) -> bool {
        let are_one = |set: &TraceSet| {
            set.find_proposition(name).is_some_and(|id| Some(id) == set.find_proposition(other))
        };
        name == other || self.sets.iter().any(are_one)
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = &str> {
        self.sets.iter().flat_map(TraceSet::attribute_names)
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.columns(name).next().is_some()
    }

    pub(super) fn coverage(&self, session: &mut Session<'_>, attribute: &str) -> Arc<Coverage> {
        session.memo(Key::of((self.key, attribute)), || {
            let (mut coverage, mut seen) = (Coverage::default(), HashSet::new());
            for (set, column) in self.columns(attribute) {
                coverage.has_trace |= column.is_on_traces();
                let mut first_steps = set.iter().filter_map(|trace| trace.steps().next());
                coverage.has_first_step |= first_steps.any(|step| column.of_step(step).is_some());
                let (mut is_carrier, mut left) =
                    (vec![false; set.symbol_count()], set.symbol_count());
                for step in set.iter().flat_map(|it| it.steps()) {
                    if !is_carrier[step.symbol() as usize] && column.of_step(step).is_some() {
                        is_carrier[step.symbol() as usize] = true;
                        let new = step.propositions().filter(|&name| seen.insert(name));
                        coverage.events.extend(new.map(String::from));
                        left -= 1;
                        if left == 0 {
                            break;
                        }
                    }
                }
            }
            coverage
        })
    }

    pub(super) fn find_value(
        &self,
        session: &mut Session<'_>,
        attribute: &str,
        text: &str,
    ) -> Arc<ValueMatch> {
        session.memo(Key::of((self.key, attribute, text)), || {
            let all: Vec<_> = self.values(attribute).map(Value::text).collect();
            let values = || all.iter().map(AsRef::as_ref);
            if values().any(|value| value == text) {
                let lower = text.to_lowercase();
                let others = values().filter(|&it| it != text && it.to_lowercase() == lower);
                return ValueMatch::Exact(others.map(String::from).collect());
            }
            let number = Decimal::parse(&text.replace([' ', ','], ""));
            let equal = number.and_then(|number| {
                values().find(|value| Decimal::parse(value).as_ref() == Some(&number))
            });
            let near = equal.or_else(|| find_near(text, values()));
            near.map_or(ValueMatch::Nothing, |near| ValueMatch::Near(near.into()))
        })
    }

    pub(super) fn presence(
        &self,
        session: &mut Session<'_>,
        attribute: &str,
    ) -> Arc<ValuePresence> {
        session.memo(Key::of((self.key, attribute)), || {
            let values = || self.columns(attribute).flat_map(|(_, column)| column.occurrences());
            let has_present = values().any(|value| !is_missing(&value.text()));
            ValuePresence { has_any: has_present || values().next().is_some(), has_present }
        })
    }

    /// Whether one of an attribute's values is `true` or `false`.
    pub(super) fn has_truth(&self, session: &mut Session<'_>, attribute: &str) -> bool {
        *session.memo(Key::of(("truth", self.key, attribute)), || {
            self.columns(attribute).any(|(_, column)| {
                column
                    .texts()
                    .any(|it| column.is_comparable(&Literal::Truth(true), Value::Text(it)))
            })
        })
    }

    /// Finds a value for which `test`, which compares texts, would give another result if it
    /// compared with `number`.
    pub(super) fn misordered(
        &self,
        session: &mut Session<'_>,
        test: &Comparison,
        number: Decimal,
    ) -> Arc<Option<String>> {
        session.memo(Key::of((self.key, test)), || {
            let numeric = Comparison { literal: Literal::Number(number), ..test.clone() };
            let differs = |&value: &Value<'_>| {
                let text = value.text();
                (Decimal::parse(&text).is_some() || Amount::split(&text).is_some())
                    && test.accepts(value) != numeric.accepts(value)
            };
            self.values(&test.attribute).find(differs).map(|value| value.to_string())
        })
    }

    /// Finds another attribute whose name differs from `attribute` only in letter case, and that
    /// never occurs at the same step. The two are then probably the same attribute.
    pub(super) fn case_variant(
        &self,
        session: &mut Session<'_>,
        attribute: &str,
    ) -> Arc<Option<String>> {
        session.memo(Key::of(("twin", self.key, attribute)), || {
            self.columns(attribute).find_map(|(set, ours)| {
                let lower = ours.name().to_lowercase();
                let is_case_variant =
                    |name: &&str| *name != ours.name() && name.to_lowercase() == lower;
                let theirs = set.column(set.attribute_names().find(is_case_variant)?)?;
                let has_both = |trace: Trace<'_>| {
                    let has = |it: Column<'_>, step| it.at(trace, step).is_some();
                    (0..trace.len()).any(|step| has(ours, step) && has(theirs, step))
                };
                (!set.iter().any(has_both)).then(|| theirs.name().into())
            })
        })
    }

    /// The first few values that `test` can never accept, because their type differs from its
    /// literal's type. Markers for missing values are skipped.
    pub(super) fn odd_values(
        &self,
        session: &mut Session<'_>,
        test: &Comparison,
    ) -> Arc<Vec<String>> {
        let Comparison { attribute, literal, .. } = test;
        session.memo(Key::of((self.key, attribute, discriminant(literal))), || {
            let odd = self.columns(attribute).flat_map(|(_, column)| {
                // Numeric values need checking only if the literal is `true` or `false`.
                let is_truth = matches!(literal, Literal::Truth(_));
                let numbers =
                    is_truth.then(|| column.values().filter(|it| matches!(it, Value::Number(_))));
                let values = column.texts().map(Value::Text).chain(numbers.into_iter().flatten());
                values.filter(move |&it| {
                    !column.is_comparable(literal, it) && !is_missing(&it.text())
                })
            });
            odd.take(ODD_VALUES).map(|value| value.to_string()).collect()
        })
    }

    /// The first few values of an attribute that do not meet a term's `requirement`. Markers for
    /// missing values are skipped.
    pub(super) fn unfit_values(
        &self,
        session: &mut Session<'_>,
        attribute: &str,
        requirement: Requirement,
    ) -> Arc<Vec<String>> {
        session.memo(Key::of((self.key, attribute, requirement)), || {
            let unfit = self.columns(attribute).flat_map(|(set, column)| {
                let is_asked = requirement >= Requirement::Numbers
                    || requirement == Requirement::Order && column.has_numbers();
                let texts = is_asked.then(|| column.texts().map(Value::Text)).into_iter().flatten();
                let numbers = (requirement == Requirement::Dates)
                    .then(|| column.occurrences())
                    .into_iter()
                    .flatten();
                let fits = move |value: Value<'_>| match (requirement, value) {
                    (Requirement::Dates, Value::Number(it)) => {
                        RECENT_SECONDS.contains(&it.to_f64())
                    }
                    (Requirement::Dates, Value::Text(it)) => {
                        set.calendar().instant(it.trim()).is_some()
                    }
                    (Requirement::OneUnit, _) => column.number(value).is_some(),
                    _ => column.measured(value).is_some(),
                };
                let numbers = numbers.filter(|it| matches!(it, Value::Number(_)));
                texts.chain(numbers).filter(move |&it| !fits(it) && !is_missing(&it.text()))
            });
            unfit.take(ODD_VALUES).map(|value| value.to_string()).collect()
        })
    }

    fn values(&self, attribute: &str) -> impl Iterator<Item = Value<'_>> {
        self.columns(attribute).flat_map(|(_, column)| column.values())
    }

    pub(super) fn columns(&self, name: &str) -> impl Iterator<Item = (&TraceSet, Column<'_>)> {
        self.sets.iter().filter_map(move |set| Some((set, set.column(name)?)))
    }

    fn same_events(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let indices = self.events.spellings.get(&Folded::new(name).text());
        indices.into_iter().flatten().map(|&index| self.events.names[index].as_str())
    }
}

impl Events {
    fn new<'a>(all: impl Iterator<Item = &'a str>) -> Self {
        let mut seen = HashSet::new();
        let names: Vec<String> = all.filter(|&name| seen.insert(name)).map(Into::into).collect();
        let mut spellings: HashMap<_, Vec<_>> = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            spellings.entry(Folded::new(name).text()).or_default().push(index);
        }
        Self { names, spellings }
    }
}
