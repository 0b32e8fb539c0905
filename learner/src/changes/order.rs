//! Changes in which event comes straight after which.

use hashbrown::HashSet;

use super::change::{Change, Difference, Subject};
use super::family::TestFamily;
use super::logs::{Event, Logs};
use super::outcome_counts::OutcomeCounts;

pub(super) struct Order(Vec<OrderCandidate>);

struct OrderCandidate {
    from: Event,
    to: Event,
    difference: Difference,
}

pub(super) fn compare(logs: &Logs<'_>, family: &mut TestFamily) -> Order {
    let [before, now] = logs.each(|side| {
        let mut tallies = vec![OutcomeCounts::default(); logs.names.len()];
        for (_, steps) in side.traces() {
            for step in steps.clone() {
                let next = if step + 1 < steps.end { side.paired(step + 1) } else { &[] };
                for &from in side.paired(step) {
                    tallies[from].open(side.unit(step));
                    next.iter().for_each(|&to| tallies[from].add(to, step + 1));
                }
            }
        }
        tallies
    });
    let mut candidates = Vec::new();
    for (from, tallies) in before.into_iter().zip(now).enumerate() {
        let differences = OutcomeCounts::compare(tallies.into(), logs, family).into_iter();
        candidates.extend(differences.map(|(to, difference)| OrderCandidate {
            from,
            to,
            difference,
        }));
    }
    Order(candidates)
}

impl Order {
    /// Returns the changes with a p-value within `threshold`, except those that a changed event
    /// explains. Moving one event changes several pairs, so pairs that share an event are one
    /// change.
    pub(super) fn select(
        self,
        logs: &Logs<'_>,
        threshold: f64,
        has_changed: &[bool],
    ) -> Vec<Change> {
        let mut pairs = self.0;
        pairs.retain(|it| it.difference.p_value <= threshold);
        // What a changed event gains as a successor, the other successors lose.
        let displaced: HashSet<_> = (pairs.iter().filter(|it| has_changed[it.to]))
            .map(|it| (it.from, !it.difference.is_rise()))
            .collect();
        pairs.retain(|it| {
            let is_displaced = displaced.contains(&(it.from, it.difference.is_rise()));
            !(has_changed[it.from] || has_changed[it.to] || is_displaced)
        });

        // Two events that swapped places are best described by their new order.
        let fallen: HashSet<_> =
            pairs.iter().filter(|it| !it.difference.is_rise()).map(|it| (it.from, it.to)).collect();
        let is_swap =
            |it: &OrderCandidate| it.difference.is_rise() && fallen.contains(&(it.to, it.from));
        pairs.sort_by(|a, b| {
            is_swap(b).cmp(&is_swap(a)).then(b.difference.effect.total_cmp(&a.difference.effect))
        });
        let (mut found, mut listed_in) =
            (Vec::<Change>::new(), vec![None::<usize>; logs.names.len()]);
        for OrderCandidate { from, to, difference } in pairs {
            let subject = Subject::Order { from: logs.name(from), to: logs.name(to) };
            if let Some(index) = listed_in[from].or(listed_in[to]) {
                found[index].also.push(subject);
            } else {
                (listed_in[from], listed_in[to]) = (Some(found.len()), Some(found.len()));
                found.push(Change::new(subject, difference));
            }
        }
        found
    }
}
