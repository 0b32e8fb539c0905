//! Finds events that appeared, disappeared, or occur more or less often.

use hashbrown::HashMap;

use super::change::{Change, Difference, Figure, Subject};
use super::difference::{Comparison, is_large};
use super::family::TestFamily;
use super::logs::{Event, Logs};
use super::outcome_counts::OutcomeCounts;
use super::totals;
use super::unit_values::{UnitValues, relative_change};

pub(super) struct Events {
    candidates: Vec<EventCandidate>,
    /// For each event, the number of its steps on each side.
    counts: Vec<[f64; 2]>,
    /// The events that are new, or have a burst in the newer set.
    unusual: Vec<Event>,
}

struct EventCandidate {
    event: Event,
    difference: Difference,
    samples: [UnitValues; 2],
}

pub(super) struct Selected {
    pub(super) found: Vec<Change>,
    /// For each event, whether it changed.
    pub(super) has_changed: Vec<bool>,
    /// The unusual events that were not found to have changed.
    pub(super) rare: Vec<String>,
}

pub(super) fn compare(logs: &Logs<'_>, family: &mut TestFamily) -> Events {
    let tallies = logs.each(|side| {
        let mut tally = OutcomeCounts::default();
        for (unit, steps) in (0..).zip(&side.units) {
            tally.open(unit);
            for step in steps.clone() {
                side.events(step).iter().for_each(|&event| tally.add(event, step));
            }
        }
        tally
    });
    let (mut candidates, mut counts) = (Vec::new(), vec![[0.0; 2]; logs.names.len()]);
    let (mut unusual, steps) = (Vec::new(), logs.sides.each_ref().map(|it| it.set.step_count()));
    for (event, samples) in OutcomeCounts::counts(tallies) {
        counts[event] = samples.each_ref().map(UnitValues::sum);
        if counts[event][0] == 0.0 || totals::side_with_burst(logs, &samples) == Some(1) {
            unusual.push(event);
        }
        let in_units = Comparison::new(logs, &samples, family).of_counts();
        let difference =
            totals::more_significant(in_units, totals::of_burst(logs, &samples, steps, family));
        candidates.extend(difference.map(|difference| EventCandidate {
            event,
            difference,
            samples,
        }));
    }
    Events { candidates, counts, unusual }
}

impl Events {
    /// The changes with a p-value within `threshold`. Events that always come together are one
    /// change.
    pub(super) fn select(mut self, logs: &Logs<'_>, threshold: f64) -> Selected {
        self.candidates.retain(|it| it.difference.p_value <= threshold);
        if logs.stretch.is_some() {
            self.drop_diluted(logs);
        }
        let mut has_changed = vec![false; logs.names.len()];
        let (mut found, mut listed) = (Vec::<Change>::new(), HashMap::new());
        for EventCandidate { event, difference, samples } in self.candidates {
            has_changed[event] = true;
            let counted = |count: f64| (difference.figure != Figure::Units).then_some(count as u32);
            let units = samples.map(|sample| match logs.stretch {
                None => sample.entries.iter().map(|it| (it.place, counted(it.value))).collect(),
                // A stretch boundary can separate them, so only the totals are compared.
                Some(_) => vec![(0, counted(sample.sum()))],
            });
            let subject = Subject::Event(logs.name(event));
            let index = *listed.entry(units).or_insert(found.len());
            match found.get_mut(index) {
                Some(change) => change.also.push(subject),
                None => found.push(Change::new(subject, difference)),
            }
        }
        let rare = self.unusual.into_iter().filter(|&event| !has_changed[event]);
        let rare = rare.map(|event| logs.name(event)).collect();
        Selected { found, has_changed, rare }
    }

    /// When one event takes more of a stretch's steps, all others take fewer. This drops the events
    /// that kept their ratio to the median event, unless that would drop them all.
    fn drop_diluted(&mut self, logs: &Logs<'_>) {
        let stretches = logs.sides.each_ref().map(|side| side.units.len() as f64);
        let is_common = |it: &&[f64; 2]| 2.0 * it[0] >= stretches[0] && 2.0 * it[1] >= stretches[1];
        let mut ratios: Vec<_> =
            self.counts.iter().filter(is_common).map(|it| it[1] / it[0]).collect();
        ratios.sort_by(f64::total_cmp);
        let Some(&typical) = ratios.get(ratios.len().saturating_sub(1) / 2) else { return };
        let stands_out = |it: &EventCandidate| {
            let [before, now] = self.counts[it.event];
            is_large(relative_change([before * typical, now]))
        };
        if self.candidates.iter().any(stands_out) {
            self.candidates.retain(stands_out);
        }
    }
}
