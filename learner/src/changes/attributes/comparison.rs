//! Compares one attribute, at all steps together and at the steps of each event.

use hashbrown::{HashMap, HashSet};
use spoor_model::{Value, Values};

use super::kind::{Kind, number};
use crate::changes::change::{Change, Difference, Figure, Subject};
use crate::changes::difference::Comparison;
use crate::changes::family::TestFamily;
use crate::changes::logs::{Event, Logs, Side};
use crate::changes::outcome_counts::OutcomeCounts;
use crate::changes::unit_values::{UnitValues, relative_change};

pub(super) struct AttributeChanges {
    /// A change in how many units have the attribute.
    presence: Option<Change>,
    /// Changes in the attribute's values, each at one event or at all steps.
    candidates: Vec<(Option<Event>, Change)>,
    /// The events whose steps have the attribute.
    events: Vec<Event>,
    /// Whether the attribute was also compared at each of those events separately.
    is_by_event: bool,
}

/// An attribute's values at some steps of one side.
#[derive(Default)]
struct Group {
    numbers: Vec<(u32, f64)>,
    categories: OutcomeCounts,
}

impl AttributeChanges {
    pub(super) fn compare(
        name: &str,
        values: &[Values; 2],
        kind: &Kind,
        logs: &Logs<'_>,
        family: &mut TestFamily,
    ) -> Self {
        let sides = || logs.sides.iter().zip(values);
        let mut events = HashSet::new();
        for (side, values) in sides() {
            values
                .iter()
                .for_each(|(step, _)| events.extend(side.events(step as usize).iter().copied()));
        }
        let mut events = Vec::from_iter(events);
        events.sort_unstable();
        // An attribute that never varies within a trace describes the trace, and counts once per
        // trace.
        let is_of_traces =
            logs.stretch.is_none() && sides().all(|(side, values)| is_constant(side, values));
        let is_by_event = !is_of_traces && events.len() > 1;

        let scale = if let Kind::Numbers(scale) = kind { Some(scale) } else { None };
        let (mut categories, mut ids) = (Vec::new(), HashMap::new());
        let mut groups = HashMap::<Option<Event>, [Group; 2]>::new();
        for (index, (side, values)) in sides().enumerate() {
            let mut last_unit = None;
            for (step, value) in values.iter() {
                let unit = side.unit(step as usize);
                if last_unit.replace(unit) == Some(unit) && is_of_traces {
                    continue;
                }
                let number = scale.and_then(|scale| number(value, scale));
                let category = number.is_none().then(|| {
                    *ids.entry(value).or_insert_with(|| {
                        categories.push(value);
                        categories.len() - 1
                    })
                });
                let own = if is_by_event { side.paired(step as usize) } else { &[] };
                for event in own.iter().copied().map(Some).chain([None]) {
                    let group = &mut groups.entry(event).or_default()[index];
                    group.categories.open(unit);
                    group.numbers.extend(number.map(|number| (step, number)));
                    category.into_iter().for_each(|it| group.categories.add(it, step as usize));
                }
            }
        }

        let mut groups = Vec::from_iter(groups);
        groups.sort_unstable_by_key(|it| it.0);
        let mut candidates = Vec::new();
        for (at, [before, now]) in groups {
            let event = || at.map(|event| logs.name(event));
            let numbers = [before.numbers, now.numbers];
            let samples =
                [0, 1].map(|side| UnitValues::of_means(&logs.sides[side], &numbers[side]));
            let shift = Comparison::of_numbers(logs, &samples, &numbers, family);
            if let (Some((difference, _)), Some(scale)) = (shift, scale.cloned()) {
                let subject = Subject::Number { attribute: name.into(), event: event(), scale };
                candidates.push((at, Change::new(subject, difference)));
            }
            for (category, difference) in
                OutcomeCounts::compare([before.categories, now.categories], logs, family)
            {
                let value = categories[category].text().into();
                let subject = Subject::Value { attribute: name.into(), event: event(), value };
                candidates.push((at, Change::new(subject, difference)));
            }
        }
        let presence = compare_presence(values, logs, family)
            .map(|difference| Change::new(Subject::Attribute(name.into()), difference));
        Self { presence, candidates, events, is_by_event }
    }

    /// Returns at most one change in the attribute's presence, and one in its values.
    pub(super) fn select(&self, threshold: f64, has_changed: &[bool]) -> Vec<Change> {
        let passes = |change: &Change| change.difference.p_value <= threshold;
        // A change in one event's frequency changes the overall mix of values, but not the mix at
        // any single event.
        let is_mix_changed = self.events.iter().any(|&event| has_changed[event]);
        let (overall, by_event): (Vec<_>, Vec<_>) =
            self.candidates.iter().filter(|it| passes(&it.1)).partition(|it| it.0.is_none());
        let is_widespread = by_event.iter().any(|it| it.0 != by_event[0].0);
        let mut changes = match by_event.is_empty() {
            true if self.is_by_event && is_mix_changed => Vec::new(),
            true => overall,
            false if is_widespread && !overall.is_empty() => overall,
            false => by_event,
        };
        let gain = |change: &Change| match change.subject {
            Subject::Value { .. } => change.difference.now - change.difference.before,
            _ => 0.0,
        };
        // A value whose share fell is ranked after the values that rose, if they gained at least
        // half of its loss.
        let gains: f64 = changes.iter().map(|it| gain(&it.1).max(0.0)).sum();
        let rank = |change: &Change| match (-2.0 * gains..0.0).contains(&gain(change)) {
            true => interest(&change.difference) - 1.0,
            false => interest(&change.difference),
        };
        changes.sort_by(|a, b| rank(&b.1).total_cmp(&rank(&a.1)));
        let of_values = changes.split_first().map(|((_, first), rest)| Change {
            also: rest.iter().map(|it| it.1.subject.clone()).collect(),
            ..first.clone()
        });
        let presence = self.presence.clone().filter(|it| passes(it) && !is_mix_changed);
        presence.into_iter().chain(of_values).collect()
    }
}

/// Ranks a change for listing. Errors that rise from 1% to 10% are more interesting than the
/// successes that they displace.
fn interest(difference: &Difference) -> f64 {
    match difference.figure {
        Figure::Median => difference.effect,
        _ => difference.effect * relative_change([difference.before, difference.now]),
    }
}

fn is_constant(side: &Side<'_>, values: &Values) -> bool {
    let mut last: Option<(u32, Value<'_>)> = None;
    values.iter().all(|(step, value)| {
        let unit = side.unit(step as usize);
        last.replace((unit, value)).is_none_or(|last| last.0 != unit || last.1 == value)
    })
}

fn compare_presence(
    values: &[Values; 2],
    logs: &Logs<'_>,
    family: &mut TestFamily,
) -> Option<Difference> {
    let samples = [0, 1]
        .map(|side| UnitValues::of_presence(&logs.sides[side], values[side].iter().map(|it| it.0)));
    Comparison::new(logs, &samples, family).of_shares()
}
