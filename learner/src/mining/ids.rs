//! Suggests rules such as `G(open as s -> F(close & fd == s.fd))`, and their past-time versions.
//!
//! An attribute acts as an id only in traces where it changes between the first and the last step
//! of the two events. In other traces, the rule says no more than it would without the id. So the
//! support must come from those traces, and their ids must match far more often than after
//! shuffling the ids among an event's steps. That rules out a status attribute, of which most
//! traces have every value.

use std::collections::BTreeMap;

use spoor_model::Direction;
use spoor_model::rng::Rng;

use super::chance::compare;
use super::clock::Clock;
use super::counts::{RuleCounts, share};
use super::diversity::REPEATING;
use super::options::Options;
use super::rule::{Kind, Rule, ScoredRule};
use super::subsample::{EVIDENCE, Occurrences, SHUFFLES, Subsample};
use crate::quantities::{Columns, Link, Quantity, Side};

/// An id must distinguish steps: shuffled ids must fail to match at least this share of the time.
const LEAST_MISSED: f64 = 0.25;

/// What a step looks for: a step of event `to` in one direction, with the same id.
#[derive(Clone, Copy)]
struct IdSearch {
    direction: Direction,
    to: usize,
    link: Link,
}

/// How often a search succeeds from the steps of one event.
#[derive(Default)]
struct MatchCounts {
    traces: RuleCounts,
    /// The number of traces where the rule holds and the id changes.
    informative: usize,
    /// The successes and failures by step, in the traces where the id changes.
    steps: RuleCounts,
}

/// The best search and its score, keyed by (whether it looks back, source event, target event).
type Best = BTreeMap<(bool, usize, usize), (IdSearch, f64)>;

/// Suggests rules on ids, which are not counted yet. `sample` is restored before this returns.
pub(super) fn suggest(
    sample: &mut Subsample<'_>,
    links: &[Link],
    options: &Options,
    clock: &Clock<'_>,
) -> Vec<ScoredRule> {
    let mut best = Best::new();
    for &link in links {
        let (changes, sources) =
            (changes(&sample.columns, link), sample.columns.carriers(link.here));
        for to in sample.columns.carriers(link.there).into_iter().filter(|_| clock.allows_more()) {
            let sources: Vec<_> = sources.iter().copied().filter(|&from| from != to).collect();
            for direction in [Direction::Future, Direction::Past] {
                let search = IdSearch { direction, to, link };
                for (from, score) in search.beyond_chance(sample, &sources, &changes, options) {
                    let key = (direction == Direction::Past, from, to);
                    if best.get(&key).is_none_or(|&(_, other)| score > other) {
                        best.insert(key, (search, score));
                    }
                }
            }
        }
    }
    let kept = best
        .iter()
        .filter(|(key, (search, _))| !follows_by_transitivity(&best, **key, search.link));
    kept.filter_map(|(&(looks_back, from, to), &(search, score))| {
        let repeats = looks_back && best.contains_key(&(false, to, from));
        let score = if repeats { score * REPEATING } else { score };
        Some(ScoredRule { rule: search.rule(sample, from)?, score })
    })
    .collect()
}

/// Whether two other rules imply this one, by passing the id through an event that tends to lie
/// between its two events.
fn follows_by_transitivity(
    best: &Best,
    (looks_back, from, to): (bool, usize, usize),
    link: Link,
) -> bool {
    let link_of = |from, to| best.get(&(looks_back, from, to)).map(|(search, _)| search.link);
    (from.min(to) + 1..from.max(to)).any(|between| {
        link_of(from, between).zip(link_of(between, to)).is_some_and(|(first, second)| {
            (first.here, first.there, second.there) == (link.here, second.here, link.there)
        })
    })
}

/// For each step, how often the link's attributes have changed their values so far.
fn changes(columns: &Columns, link: Link) -> Vec<u32> {
    let (mut latest, mut changes) = ([0; 2], 0);
    let so_far = |step: usize| {
        for (latest, attribute) in latest.iter_mut().zip([link.here, link.there]) {
            let code = columns.attributes[attribute].codes[step];
            changes += u32::from(code > 0 && std::mem::replace(latest, code) != code);
        }
        changes
    };
    (0..columns.step_count()).map(so_far).collect()
}

impl IdSearch {
    fn quantity(self) -> Quantity {
        Quantity::Finds { direction: self.direction, to: self.to, link: Some(self.link) }
    }

    /// Returns the source events in `sources` for which this search may meet the thresholds and
    /// beats chance, each with its score.
    fn beyond_chance(
        self,
        sample: &mut Subsample<'_>,
        sources: &[usize],
        changes: &[u32],
        options: &Options,
    ) -> Vec<(usize, f64)> {
        if sources.is_empty() {
            return Vec::new();
        }
        let finds = self.measure(sample);
        let may_pass = |from: usize| {
            let MatchCounts { traces, informative, steps } =
                self.tally(sample, from, &finds, changes);
            let fired = traces.fired() as usize;
            let passes = informative > 0
                && share(informative, sample.columns.len()) >= options.support
                && share(traces.held as usize, fired)
                    >= sample.least_confidence(options.confidence, fired);
            passes.then_some((from, steps, RuleCounts::default()))
        };
        let mut passing: Vec<_> = sources.iter().copied().filter_map(may_pass).collect();
        let (sources, mut rng) = (Vec::from_iter(passing.iter().map(|it| it.0)), Rng::new(0));
        for _ in 0..if passing.is_empty() { 0 } else { SHUFFLES } {
            let finds = self.measure_shuffled(sample, &sources, &mut rng);
            for (from, _, chance) in &mut passing {
                let RuleCounts { held, broken } = self.tally(sample, *from, &finds, changes).steps;
                *chance = RuleCounts { held: chance.held + held, broken: chance.broken + broken };
            }
        }
        let rate = |(from, steps, chance): (_, _, RuleCounts)| {
            let (score, is_chance) = compare(steps, chance);
            let missed = share(chance.broken as usize, chance.fired() as usize);
            (!is_chance && missed >= LEAST_MISSED && score >= EVIDENCE).then_some((from, score))
        };
        passing.into_iter().filter_map(rate).collect()
    }

    /// For each step, 1 if the search succeeds from there and 0 otherwise.
    fn measure(self, sample: &Subsample<'_>) -> Vec<f64> {
        let (columns, quantity) = (&sample.columns, self.quantity());
        let mut finds = vec![0.0; columns.step_count()];
        for &Occurrences { trace, .. } in &sample.occurrences[self.to] {
            quantity.measure(columns, trace, &mut finds[columns.steps(trace)]);
        }
        finds
    }

    /// Like [`Self::measure`], but with the ids shuffled among the steps of each event in
    /// `sources`.
    fn measure_shuffled(
        self,
        sample: &mut Subsample<'_>,
        sources: &[usize],
        rng: &mut Rng,
    ) -> Vec<f64> {
        let codes = &mut sample.columns.attributes[self.link.here].codes;
        let real = codes.clone();
        for &from in sources {
            let steps = || sample.occurrences[from].iter().flat_map(|it| &it.steps);
            let mut ids = Vec::from_iter(steps().map(|&step| real[step]));
            rng.shuffle(&mut ids);
            steps().zip(ids).for_each(|(&step, id)| codes[step] = id);
        }
        let finds = self.measure(sample);
        sample.columns.attributes[self.link.here].codes = real;
        finds
    }

    fn tally(
        self,
        sample: &Subsample<'_>,
        from: usize,
        finds: &[f64],
        changes: &[u32],
    ) -> MatchCounts {
        let (mut tally, mut answers) = (MatchCounts::default(), &sample.occurrences[self.to][..]);
        for Occurrences { trace, steps } in &sample.occurrences[from] {
            answers = &answers[answers.iter().take_while(|it| it.trace < *trace).count()..];
            let answers = answers.first().filter(|it| it.trace == *trace);
            let both = answers.map_or([steps; 2], |answers| [steps, &answers.steps]);
            let first = both[0][0].min(both[1][0]);
            let last = both[0][both[0].len() - 1].max(both[1][both[1].len() - 1]);

            let found = || steps.iter().map(|&step| finds[step] > 0.0);
            // The matching step may be in the part of a trace that the sample cut off.
            let is_open = sample.is_cut[*trace] && self.direction == Direction::Future;
            let holds = is_open || found().all(|it| it);
            tally.traces.add(holds);
            if changes[first] != changes[last] {
                tally.informative += usize::from(holds);
                found().for_each(|it| tally.steps.add(it));
            }
        }
        tally
    }

    fn rule(self, sample: &Subsample<'_>, from: usize) -> Option<Rule> {
        let quantity = self.quantity();
        let test = quantity.test(&sample.columns, Side::Above, [0.0, 1.0])?;
        let (formula, trigger) = sample.rule(from, &quantity, &test);
        let mut ends = [(from, self.link.here), (self.to, self.link.there)];
        if self.direction == Direction::Past {
            ends.reverse();
        }
        let events = ends.map(|(event, _)| sample.events[event].into()).into();
        let attributes = ends.map(|(_, id)| sample.columns.attributes[id].name.clone()).into();
        Some(Rule {
            attributes,
            ..Rule::new(Kind::SameId(self.direction), events, formula, trigger)
        })
    }
}
