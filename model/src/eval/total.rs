//! A count or a fold over a sliding window. In each method, a `fold` of `None` means `count`.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::formula::Fold;
use crate::number::Exact;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Total<Position> {
    /// The numbers in the window. For `min` and `max`, only the numbers that can still become the
    /// result.
    members: VecDeque<(Position, Exact)>,
    count: u64,
    sum: Exact,
}

impl<Position> Default for Total<Position> {
    fn default() -> Self {
        Self { members: VecDeque::new(), count: 0, sum: Exact::ZERO }
    }
}

impl<Position> Total<Position> {
    pub(crate) fn clear(&mut self) {
        self.members.clear();
        (self.count, self.sum) = (0, Exact::ZERO);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Adds the newest number. It has to be stored only if it `can_expire`, or is the current
    /// extreme.
    #[inline]
    pub(crate) fn add(
        &mut self,
        fold: Option<Fold>,
        can_expire: bool,
        at: Position,
        number: Exact,
    ) {
        let mut is_kept = can_expire;
        match fold {
            Some(Fold::Min | Fold::Max) => {
                let is_beaten = |it: &(_, Exact)| (number < it.1) == (fold == Some(Fold::Min));
                while self.members.back().is_some_and(is_beaten) {
                    self.members.pop_back();
                    self.count -= 1;
                }
                is_kept |= self.members.is_empty();
                self.count += u64::from(is_kept);
            }
            Some(Fold::Sum | Fold::Mean) => {
                (self.sum, self.count) = (self.sum.plus(&number), self.count + 1)
            }
            None => self.count += 1,
        }
        if is_kept {
            self.members.push_back((at, number));
        }
    }

    /// Drops the oldest numbers for as long as they are `too_old`.
    #[inline]
    pub(crate) fn expire(&mut self, fold: Option<Fold>, too_old: impl Fn(&Position) -> bool) {
        while let Some((_, number)) = self.members.front().filter(|it| too_old(&it.0)) {
            self.count -= 1;
            if let Some(Fold::Sum | Fold::Mean) = fold {
                self.sum = self.sum.minus(number);
            }
            self.members.pop_front();
        }
    }

    #[inline]
    pub(crate) fn value(&self, fold: Option<Fold>) -> Option<Exact> {
        let count = Exact::new(self.count.into(), 0);
        match fold {
            None => Some(count),
            Some(Fold::Sum) => Some(self.sum.clone()),
            Some(Fold::Mean) => self.sum.over(&count),
            Some(Fold::Min | Fold::Max) => Some(self.members.front()?.1.clone()),
        }
    }
}
