//! Event logs labelled by a known rule: `G(req -> F grant) & G(lock -> X unlock)`.

use spoor_model::rng::Rng;
use spoor_model::{TraceInfo, TraceSet, TraceSetBuilder};

#[derive(Clone, Copy)]
pub(crate) struct Log {
    pub traces: usize,
    /// The mean length, at least 20.
    pub steps: usize,
    /// The number of events, the rule's four included.
    pub events: usize,
    /// The share of traces that break the rule.
    pub broken: f64,
    /// The share of labels that are wrong.
    pub noise: f64,
}

impl Log {
    /// The positive traces and the negative ones.
    pub(crate) fn draw(self, seed: u64) -> [TraceSet; 2] {
        let mut rng = Rng::new(seed);
        let others: Vec<_> = (4..self.events).map(|event| format!("e{event}")).collect();
        let mut sets = [TraceSetBuilder::new(), TraceSetBuilder::new()];
        for _ in 0..self.traces {
            let is_broken = rng.chance(self.broken);
            let set = &mut sets[usize::from(is_broken != rng.chance(self.noise))];
            for event in self.trace(is_broken, &others, &mut rng) {
                let symbol = set.event(event);
                set.step(symbol, None, 0, &[]);
            }
            set.end_trace(TraceInfo::default(), &[]);
        }
        sets.map(TraceSetBuilder::build)
    }

    fn trace<'a>(self, is_broken: bool, others: &'a [String], rng: &mut Rng) -> Vec<&'a str> {
        let length = self.steps / 2 + rng.below(self.steps);
        let mut trace: Vec<_> = (0..length).map(|_| &*others[rng.below(others.len())]).collect();
        loop {
            let places: Vec<_> = (0..3 + rng.below(6)).map(|_| rng.below(length - 1)).collect();
            let changed = || places.iter().flat_map(|&place| [place, place + 1]);
            let before: Vec<_> = changed().map(|place| trace[place]).collect();
            for &place in &places {
                trace[place] = rng.pick(&["req", "req", "grant", "grant", "lock", "unlock"]);
                if trace[place] == "lock" && rng.chance(0.75) {
                    trace[place + 1] = "unlock";
                }
            }
            let last = |event| changed().filter(|&place| trace[place] == event).max();
            let is_stuck = |&place: &usize| trace[place] == "lock" && trace[place + 1] != "unlock";
            if is_broken == (last("req") > last("grant") || places.iter().any(is_stuck)) {
                return trace;
            }
            changed().zip(before).for_each(|(place, event)| trace[place] = event);
        }
    }
}
