//! Shortens a ranked list by dropping the rules that others imply.
//!
//! Rules are ordered from basic to derived: first by fewer events, then by events that lie closer
//! together, then by strength. A rule is *covered* if more basic rules imply it, whether or not
//! they are listed. This relation has no cycles and can be checked for each rule alone, so a short
//! list is cheap however many rules there are.
//!
//! Listed rules can also imply each other. They are compared a page at a time, and a full page
//! never changes, so a short list is a prefix of a longer one.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::chance::Ranked;
use super::clock::Clock;
use super::diversity::Queue;
use super::implication::{ImplicationChecker, ShapeId};
use super::options::SHORT_LIST;
use super::space::{Event, Space};

/// The rank of an instance that is not among the rules.
const MISSING: u32 = u32::MAX;

struct Cover<'a> {
    space: &'a Space<'a>,
    ranked: &'a [Ranked],
    /// For each instance, its index in `ranked`.
    ranks: Vec<u32>,
    /// For each template, a number that is lower for a logically stronger template.
    weakness: Vec<u32>,
    /// For each template, whether its rules will get a deadline. Only other such rules can cover
    /// them.
    is_bounded: Vec<bool>,
    checker: ImplicationChecker<'a>,
}

/// Returns at least `top` uncovered rules, if there are that many, ordered by the information that
/// each adds. That amount becomes the rule's `interest`. Once time runs out, a short list is filled
/// without checking whether its rules are covered.
pub(super) fn prune(
    space: &Space<'_>,
    ranked: &[Ranked],
    top: usize,
    with_deadlines: bool,
    clock: &Clock<'_>,
) -> Vec<Ranked> {
    let mut cover = Cover::new(space, ranked, with_deadlines);
    let (mut listed, mut unseen) = (Vec::new(), Queue::new(space, ranked));
    let (mut page, mut interests) = (0..SHORT_LIST, HashMap::new());
    while page.start < top {
        let before = listed.len();
        while listed.len() < page.end
            && let Some((rank, interest)) = unseen.pop()
        {
            let has_time = clock.allows_rule(listed.len());
            if !has_time && listed.len() >= SHORT_LIST {
                break;
            }
            if !has_time || !cover.is_derived(rank, clock) {
                unseen.list(rank);
                listed.push(rank);
                interests.insert(rank, interest);
            }
        }
        if listed.len() == before {
            break;
        }
        cover.drop_implied(&mut listed, page.start, clock);
        if listed.len() == page.end {
            page = page.end..2 * page.end;
        }
    }
    listed.iter().map(|rank| Ranked { interest: interests[rank], ..ranked[*rank] }).collect()
}

impl<'a> Cover<'a> {
    fn new(space: &'a Space<'a>, ranked: &'a [Ranked], with_deadlines: bool) -> Self {
        let mut ranks = vec![MISSING; space.len()];
        (0..).zip(ranked).for_each(|(rank, rule)| ranks[rule.instance as usize] = rank);
        let mut checker = ImplicationChecker::new(space);
        let weakness = (0..space.templates.len()).map(|index| checker.weakness(index)).collect();
        let is_bounded = space.templates.iter().map(|it| with_deadlines && it.asks_for_response());
        Self { space, ranked, ranks, weakness, is_bounded: is_bounded.collect(), checker }
    }

    /// Whether more basic rules imply this rule, using its own events and at most one other event
    /// that lies between them.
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

    /// Drops the rules of `listed`, from the last back to `start`, that the rest of the list
    /// implies.
    fn drop_implied(&mut self, listed: &mut Vec<usize>, start: usize, clock: &Clock<'_>) {
        let mut neighbours = vec![Vec::new(); self.space.events().len()];
        for events in listed.iter().map(|&rank| self.events(rank)) {
            events.iter().for_each(|&event| neighbours[event].extend_from_slice(&events));
        }
        let mut kept: HashSet<usize> = listed.iter().copied().collect();
        // A rule on one event's count follows from the previous event's, so those rules are dropped
        // from the latest event back.
        let mut order: Vec<usize> = (start..listed.len()).rev().collect();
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

    /// Whether the `usable` rules on this rule's events imply it, alone or together with the rules
    /// on one more event from `thirds`.
    fn is_implied(
        &mut self,
        rank: usize,
        thirds: impl Iterator<Item = Event>,
        usable: impl Fn(usize) -> bool,
    ) -> bool {
        let (template, events) = self.space.decode(self.ranked[rank].instance);
        let places: Vec<usize> = (0..events.len()).collect();
        let claim = self.checker.shape(template, &places, &events);
        let thirds = thirds.filter(|third| !events.contains(third));
        [None].into_iter().chain(thirds.map(Some)).any(|third| {
            let scope: Vec<Event> = events.iter().copied().chain(third).collect();
            let premises = self.premises(&scope, self.is_bounded[template], &usable);
            self.checker.implies(&premises, claim)
        })
    }

    /// The `usable` rules whose arguments are all in `scope`.
    fn premises(
        &mut self,
        scope: &[Event],
        only_bounded: bool,
        usable: impl Fn(usize) -> bool,
    ) -> Vec<ShapeId> {
        let (mut premises, mut places) = (Vec::new(), Vec::new());
        for (index, template) in self.space.templates.iter().enumerate() {
            if only_bounded && !self.is_bounded[index] {
                continue;
            }
            let arity = template.arity() as u32;
            for choice in 0..scope.len().pow(arity) {
                places.clear();
                places.extend((0..arity).map(|at| choice / scope.len().pow(at) % scope.len()));
                let instance = self.space.encode(index, places.iter().map(|&place| scope[place]));
                let rank = self.ranks[instance as usize];
                if rank != MISSING && usable(rank as usize) {
                    premises.push(self.checker.shape(index, &places, scope));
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
