//! Counts the outcomes of some *occasions* in each unit. For example, the occasions may be the
//! steps with one event, and the outcomes the events that come next.

use std::cell::LazyCell;

use hashbrown::HashMap;
use spoor_model::rng::Rng;

use super::change::Difference;
use super::difference::Comparison;
use super::family::TestFamily;
use super::logs::Logs;
use super::unit_values::{UnitValue, UnitValues};
use super::{thinning, totals};

#[derive(Clone, Default)]
pub(super) struct OutcomeCounts {
    /// The number of occasions in each unit that has any.
    occasions: Vec<u32>,
    last_unit: Option<u32>,
    outcomes: HashMap<usize, Vec<UnitValue>>,
}

impl OutcomeCounts {
    /// Starts a new occasion in `unit`. Units must be given in order.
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
            _ => entries.push(UnitValue { place, step: step as u32, value: 1.0 }),
        }
    }

    /// Each outcome of either side, in order, with its count in each unit.
    pub(super) fn counts(mut sides: [Self; 2]) -> impl Iterator<Item = (usize, [UnitValues; 2])> {
        let mut outcomes: Vec<_> =
            sides.iter().flat_map(|it| it.outcomes.keys().copied()).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        outcomes.into_iter().map(move |it| (it, sides.each_mut().map(|side| side.take(it))))
    }

    /// The outcomes whose share of the occasions differs.
    pub(super) fn compare(
        sides: [Self; 2],
        logs: &Logs<'_>,
        family: &mut TestFamily,
    ) -> Vec<(usize, Difference)> {
        let occasions = sides.each_ref().map(|side| side.occasions.clone());
        let in_all = occasions.each_ref().map(|it| it.iter().map(|&count| count as usize).sum());
        let quotas = LazyCell::new(|| thinning::quotas([&occasions[0], &occasions[1]]));
        let compare = |(outcome, counts): (usize, [UnitValues; 2])| {
            let shares = [0, 1].map(|side| {
                counts[side].map(|it| it.value / f64::from(occasions[side][it.place as usize]))
            });
            let thinned = || {
                let mut rng = Rng::new(0);
                [0, 1].map(|side| {
                    counts[side].map(|entry| {
                        let place = entry.place as usize;
                        let quota = quotas[side][place];
                        let kept = thinning::kept(occasions[side][place], quota, &mut rng);
                        let hits = kept.take(entry.value as usize).filter(|&it| it).count();
                        hits as f64 / f64::from(quota)
                    })
                })
            };
            let in_units = Comparison::with_thinning(logs, &shares, &thinned, family).of_shares();
            let burst = totals::of_burst(logs, &counts, in_all, family);
            Some((outcome, totals::more_significant(in_units, burst)?))
        };
        Self::counts(sides).filter_map(compare).collect()
    }

    fn take(&mut self, outcome: usize) -> UnitValues {
        UnitValues::new(self.outcomes.remove(&outcome).unwrap_or_default(), self.occasions.len())
    }
}
