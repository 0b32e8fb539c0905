//! Counts, unit by unit, of what came of some occasions, such as the steps with one event.

use hashbrown::HashMap;

use super::sample::{Entry, Sample};

#[derive(Clone, Default)]
pub(super) struct Tally {
    /// The number of occasions in each unit that has any.
    occasions: Vec<u32>,
    last_unit: Option<u32>,
    outcomes: HashMap<usize, Vec<Entry>>,
}

impl Tally {
    /// Starts an occasion. Units come in order.
    pub(super) fn open(&mut self, unit: u32) {
        match (self.last_unit.replace(unit) == Some(unit), self.occasions.last_mut()) {
            (true, Some(count)) => *count += 1,
            _ => self.occasions.push(1),
        }
    }

    /// Notes an outcome of the latest occasion.
    pub(super) fn add(&mut self, outcome: usize, step: usize) {
        let place = self.occasions.len() as u32 - 1;
        let entries = self.outcomes.entry(outcome).or_default();
        match entries.last_mut() {
            Some(entry) if entry.place == place => entry.value += 1.0,
            _ => entries.push(Entry { place, step: step as u32, value: 1.0 }),
        }
    }

    /// Each outcome of either side, in order, with its count over the occasions of each unit.
    pub(super) fn shares(mut sides: [Self; 2]) -> impl Iterator<Item = (usize, [Sample; 2])> {
        let mut outcomes: Vec<_> =
            sides.iter().flat_map(|it| it.outcomes.keys().copied()).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        outcomes.into_iter().map(move |it| (it, sides.each_mut().map(|side| side.take(it))))
    }

    fn take(&mut self, outcome: usize) -> Sample {
        let mut entries = self.outcomes.remove(&outcome).unwrap_or_default();
        entries.iter_mut().for_each(|it| it.value /= f64::from(self.occasions[it.place as usize]));
        Sample::new(entries, self.occasions.len())
    }
}
