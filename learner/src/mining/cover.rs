//! Shortens a ranked list by dropping the rules that others imply.
//!
//! Rules are ordered from basic to derived: those on fewer events first, then those on events that
//! lie closer together, then the stronger. A rule is covered if more basic ones imply it, listed or
//! not. That can never go in a circle, and can be asked of each rule alone, so a short list costs
//! little however many rules there are.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::SHORT_LIST;
use super::chance::Ranked;
use super::clock::Clock;
use super::prover::{Prover, ShapeId};
use super::space::{Event, Space};
use super::variety::Queue;

/// Stands for an instance that is not among the rules.
const MISSING: u32 = u32::MAX;

struct Cover<'a> {
    space: &'a Space<'a>,
    ranked: &'a [Ranked],
    /// By instance, its index in `ranked`.
    ranks: Vec<u32>,
    /// By template; less for a stronger one.
    weakness: Vec<u32>,
    prover: Prover<'a>,
}

/// Up to `top` of the `ranked` rules that are not covered, those that add most first. When the time
/// is over, a short list is filled without asking whether its rules are covered.
pub(super) fn prune(
    space: &Space<'_>,
    ranked: &[Ranked],
    top: usize,
    clock: &Clock<'_>,
) -> Vec<Ranked> {
    let mut cover = Cover::new(space, ranked);
    let (mut listed, mut unseen) = (Vec::new(), Queue::new(space, ranked));
    loop {
        let settled = listed.len();
        while listed.len() < top
            && let Some(rank) = unseen.pop()
        {
            let has_time = clock.allows_rule(listed.len());
            if !has_time && listed.len() >= SHORT_LIST {
                break;
            }
            if !has_time || !cover.is_derived(rank, clock) {
                unseen.list(rank);
                listed.push(rank);
            }
        }
        if listed.len() == settled {
            return listed.into_iter().map(|rank| ranked[rank]).collect();
        }
        cover.drop_implied(&mut listed, clock);
    }
}

impl<'a> Cover<'a> {
    fn new(space: &'a Space<'a>, ranked: &'a [Ranked]) -> Self {
        let mut ranks = vec![MISSING; space.len()];
        (0..).zip(ranked).for_each(|(rank, rule)| ranks[rule.instance as usize] = rank);
        let mut prover = Prover::new(space);
        let weakness = (0..space.templates.len()).map(|index| prover.weakness(index)).collect();
        Self { space, ranked, ranks, weakness, prover }
    }

    /// Whether more basic rules imply it, on its own events and at most one that lies between them.
    fn is_derived(&mut self, rank: usize, clock: &Clock<'_>) -> bool {
        let (space, ranked, weakness) = (self.space, self.ranked, self.weakness.clone());
        let order = |rank: usize| {
            let (template, events) = space.decode(ranked[rank].instance);
            (events.len(), between(&events).len(), weakness[template], rank)
        };
        let (own, thirds) = (order(rank), between(&self.events(rank)));
        let thirds = thirds.take_while(|_| clock.allows_rule(0));
        self.is_implied(rank, thirds, |other| order(other) < own)
    }

    /// Drops from a list, the last first, the rules that the rest of it imply.
    fn drop_implied(&mut self, listed: &mut Vec<usize>, clock: &Clock<'_>) {
        let mut neighbours = vec![Vec::new(); self.space.events().len()];
        for events in listed.iter().map(|&rank| self.events(rank)) {
            events.iter().for_each(|&event| neighbours[event].extend_from_slice(&events));
        }
        let mut kept: HashSet<usize> = listed.iter().copied().collect();
        // A count passes along a sequence one link at a time, so it has to go from the far end.
        let mut order: Vec<usize> = (0..listed.len()).rev().collect();
        order.sort_by_cached_key(|&index| match self.events(listed[index])[..] {
            [event] => Some(Reverse(event)),
            _ => None,
        });
        for index in order.into_iter().filter(|&index| clock.allows_rule(index)) {
            let rank = listed[index];
            let mut thirds: Vec<Event> =
                self.events(rank).iter().flat_map(|&event| &neighbours[event]).copied().collect();
            thirds.sort_unstable();
            thirds.dedup();
            let is_other = |other| other != rank && kept.contains(&other);
            if self.is_implied(rank, thirds.into_iter(), is_other) {
                kept.remove(&rank);
            }
        }
        listed.retain(|rank| kept.contains(rank));
    }

    /// Whether the `usable` rules on its events imply it, alone or with those on one of `thirds`.
    fn is_implied(
        &mut self,
        rank: usize,
        thirds: impl Iterator<Item = Event>,
        usable: impl Fn(usize) -> bool,
    ) -> bool {
        let (template, events) = self.space.decode(self.ranked[rank].instance);
        let places: Vec<usize> = (0..events.len()).collect();
        let claim = self.prover.shape(template, &places, &events);
        let thirds = thirds.filter(|third| !events.contains(third));
        [None].into_iter().chain(thirds.map(Some)).any(|third| {
            let scope: Vec<Event> = events.iter().copied().chain(third).collect();
            let premises = self.premises(&scope, &usable);
            self.prover.implies(&premises, claim)
        })
    }

    /// The `usable` rules whose arguments are all in `scope`.
    fn premises(&mut self, scope: &[Event], usable: impl Fn(usize) -> bool) -> Vec<ShapeId> {
        let (mut premises, mut places) = (Vec::new(), Vec::new());
        for (index, template) in self.space.templates.iter().enumerate() {
            let arity = template.arity() as u32;
            for choice in 0..scope.len().pow(arity) {
                places.clear();
                places.extend((0..arity).map(|at| choice / scope.len().pow(at) % scope.len()));
                let instance = self.space.encode(index, places.iter().map(|&place| scope[place]));
                let rank = self.ranks[instance as usize];
                if rank != MISSING && usable(rank as usize) {
                    premises.push(self.prover.shape(index, &places, scope));
                }
            }
        }
        premises
    }

    fn events(&self, rank: usize) -> Vec<Event> {
        self.space.decode(self.ranked[rank].instance).1
    }
}

/// From the earliest of these events up to the latest.
fn between(events: &[Event]) -> std::ops::Range<Event> {
    let [first, last] = [events.iter().min(), events.iter().max()].map(|end| *end.unwrap_or(&0));
    first..last
}
