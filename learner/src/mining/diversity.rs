//! Orders rules for diversity, so that a short list describes the whole log.
//!
//! Ranked by interest alone, the few most common events would fill the list, and each strict order
//! would add many rules about what never follows what. So a rule's score falls the more the list
//! already mentions its events, and falls if it only forbids an order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashSet;

use super::chance::Ranked;
use super::space::{Event, Space};
use super::template::Template;

/// The factor on the interest of a rule that only forbids an order.
const FORBIDDING: f64 = 0.125;
/// The factor on the interest of a rule on the same events as a listed rule.
pub(super) const REPEATING: f64 = 0.25;

pub(super) struct Queue<'a> {
    space: &'a Space<'a>,
    ranked: &'a [Ranked],
    /// For each template, whether it only forbids an order.
    forbids_order: Vec<bool>,
    /// Scores only fall, so an entry is an upper bound, which is recomputed when it reaches the
    /// top.
    waiting: BinaryHeap<(ScoreBits, Reverse<usize>)>,
    /// For each event, the number of listed rules that mention it.
    mentions: Vec<u32>,
    /// The events of each listed rule, sorted.
    subjects: HashSet<Vec<Event>>,
}

/// A non-negative score as the bits of its `f64`, which sort in the same order.
type ScoreBits = u64;

impl<'a> Queue<'a> {
    pub(super) fn new(space: &'a Space<'a>, ranked: &'a [Ranked]) -> Self {
        let entry = |(rank, rule): (usize, &Ranked)| (score_bits(rule.interest), Reverse(rank));
        Self {
            space,
            ranked,
            forbids_order: space.templates.iter().map(Template::only_forbids_order).collect(),
            waiting: ranked.iter().enumerate().map(entry).collect(),
            mentions: vec![0; space.events().len()],
            subjects: HashSet::new(),
        }
    }

    /// Pops the rule that would add the most, and returns its rank and its discounted interest.
    pub(super) fn pop(&mut self) -> Option<(usize, f64)> {
        loop {
            let (was, Reverse(rank)) = self.waiting.pop()?;
            let now = self.score(rank);
            if now == was {
                return Some((rank, f64::from_bits(now)));
            }
            self.waiting.push((now, Reverse(rank)));
        }
    }

    /// Notes that a rule was listed.
    pub(super) fn list(&mut self, rank: usize) {
        let (_, subject) = self.subject(rank);
        subject.iter().for_each(|&event| self.mentions[event] += 1);
        self.subjects.insert(subject);
    }

    fn score(&self, rank: usize) -> ScoreBits {
        let (template, subject) = self.subject(rank);
        let mentions = subject.iter().map(|&event| self.mentions[event]).min().unwrap_or(0);
        let mut interest = self.ranked[rank].interest / f64::from(1 + mentions);
        if self.forbids_order[template] {
            interest *= FORBIDDING;
        }
        if self.subjects.contains(&subject) {
            interest *= REPEATING;
        }
        score_bits(interest)
    }

    fn subject(&self, rank: usize) -> (usize, Vec<Event>) {
        let (template, mut events) = self.space.decode(self.ranked[rank].instance);
        events.sort_unstable();
        (template, events)
    }
}

fn score_bits(interest: f64) -> ScoreBits {
    if interest > 0.0 { interest.to_bits() } else { 0 }
}
