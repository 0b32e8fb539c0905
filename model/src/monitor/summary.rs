//! Summaries: the state that a lookback keeps instead of the steps themselves.

use std::collections::VecDeque;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::plan::{Kind, Lookback};
use super::step::{Answer, Key, Mark, Position};
use crate::eval::{Scalar, Total};
use crate::number::Exact;

/// Fewer records than this are checked for expiry at every step. A larger map is checked when its
/// size has doubled.
const FEW_RECORDS: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) enum Summary {
    #[default]
    Empty,
    One(Record),
    /// A record for each key, and the number of records after the last expiry check.
    ByKey(HashMap<Key, Record>, usize),
}

/// A summary of the matching steps so far.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Record {
    /// The one step that matters, with its value.
    Step(Mark, Option<Scalar<'static>>),
    /// For a window with a positive lower bound: the steps that are in the window or will enter it,
    /// oldest first.
    Steps(VecDeque<Mark>),
    Total(Total<Position>),
}

impl Summary {
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::One(_) => false,
            Self::ByKey(records, _) => records.is_empty(),
        }
    }

    /// Adds a step that matches `lookback`.
    #[inline]
    pub(super) fn add(
        &mut self,
        lookback: &Lookback,
        key: Key,
        mark: Mark,
        value: Option<Scalar<'static>>,
    ) {
        match self {
            Self::Empty if lookback.is_keyed() => {
                *self = Self::ByKey([(key, Record::new(lookback, mark, value))].into(), 0)
            }
            Self::Empty => *self = Self::One(Record::new(lookback, mark, value)),
            Self::One(record) => record.add(lookback, mark, value),
            Self::ByKey(records, _) => match records.get_mut(&key) {
                Some(record) => record.add(lookback, mark, value),
                None => _ = records.insert(key, Record::new(lookback, mark, value)),
            },
        }
    }

    /// Forgets the steps with this key, or all steps if it is the empty key.
    #[inline]
    pub(super) fn forget(&mut self, key: &Key) {
        match self {
            Self::ByKey(records, _) if !key.0.is_empty() => _ = records.remove(key),
            _ => *self = Self::Empty,
        }
    }

    /// The result of `lookback` for this key at `now`.
    #[inline]
    pub(super) fn answer(
        &mut self,
        lookback: &Lookback,
        key: Option<&Key>,
        now: Position,
    ) -> Answer {
        let record = match self {
            Self::Empty => None,
            Self::One(record) => Some(record),
            Self::ByKey(records, _) => key.and_then(|key| records.get_mut(key)),
        };
        let record = record.and_then(|it| it.expire(lookback, now).then_some(&*it));
        match (record, lookback.kind) {
            (Some(Record::Total(total)), Kind::Total(fold)) => Answer::of_total(total.value(fold)),
            (_, Kind::Total(fold)) => Answer::of_total(Total::<Position>::default().value(fold)),
            (Some(Record::Step(mark, value)), _) => {
                Answer::of_step(lookback, mark.clone(), value.clone(), now)
            }
            (Some(Record::Steps(marks)), _) => {
                let found = marks.front().filter(|it| now.has_reached(it.position, lookback.bound));
                Answer { found: found.cloned(), value: None }
            }
            (Some(Record::Total(_)) | None, _) => Answer::default(),
        }
    }

    /// Drops what no step at `next` or later can see. Unless `is_thorough` is set, a large map may
    /// be left for later.
    #[inline]
    pub(super) fn expire(&mut self, lookback: &Lookback, next: Position, is_thorough: bool) {
        match self {
            Self::One(record) => {
                if !record.expire(lookback, next) {
                    *self = Self::Empty;
                }
            }
            Self::ByKey(records, cleaned)
                if is_thorough || !(FEW_RECORDS..2 * *cleaned).contains(&records.len()) =>
            {
                records.retain(|_, record| record.expire(lookback, next));
                records.shrink_to(2 * records.len() + FEW_RECORDS);
                *cleaned = records.len();
            }
            Self::Empty | Self::ByKey(..) => {}
        }
    }
}

impl Answer {
    pub(super) fn of_total(total: Option<Exact>) -> Self {
        Self { found: None, value: total.map(Scalar::Number) }
    }

    /// The answer of a lookback that has found this step.
    #[inline]
    pub(super) fn of_step(
        lookback: &Lookback,
        found: Mark,
        value: Option<Scalar<'static>>,
        now: Position,
    ) -> Self {
        let value = match lookback.kind {
            Kind::Since | Kind::Elapsed => {
                Some(Scalar::Number(Exact::seconds(now.time - found.position.time)))
            }
            Kind::Latest | Kind::Total(_) => value,
        };
        Self { found: Some(found), value }
    }
}

impl Record {
    #[inline]
    fn new(lookback: &Lookback, mark: Mark, value: Option<Scalar<'static>>) -> Self {
        let mut record = match lookback.kind {
            Kind::Total(_) => Self::Total(Total::default()),
            _ if lookback.bound.is_some_and(|it| it.low > 0) => Self::Steps(VecDeque::new()),
            _ => return Self::Step(mark, value),
        };
        record.add(lookback, mark, value);
        record
    }

    #[inline]
    fn add(&mut self, lookback: &Lookback, mark: Mark, value: Option<Scalar<'static>>) {
        let (bound, has_end) = (lookback.bound, lookback.bound.is_some_and(|it| it.high.is_some()));
        self.expire(lookback, mark.position);
        match (self, lookback.kind) {
            (Self::Total(total), Kind::Total(fold)) => {
                let number = value.and_then(Scalar::number).unwrap_or(Exact::ZERO);
                total.add(fold, has_end, mark.position, number);
            }
            (Self::Steps(marks), _) => {
                let adds_nothing = |last: &Mark| {
                    !has_end
                        || bound.is_some_and(|it| mark.position.distance(last.position, it) == 0)
                };
                if !marks.back().is_some_and(adds_nothing) {
                    marks.push_back(mark);
                }
            }
            (_, Kind::Elapsed) => {}
            (record, _) => *record = Self::Step(mark, value),
        }
    }

    /// Drops what no step at `now` or later can see, and returns whether anything is left.
    #[inline]
    fn expire(&mut self, lookback: &Lookback, now: Position) -> bool {
        let bound = lookback.bound;
        match self {
            Self::Step(mark, _) => !now.is_past(mark.position, bound),
            Self::Steps(marks) => {
                // Of the steps that are old enough, the latest stays in the window longest.
                while marks.front().is_some_and(|it| now.is_past(it.position, bound))
                    || marks.get(1).is_some_and(|it| now.has_reached(it.position, bound))
                {
                    marks.pop_front();
                }
                !marks.is_empty()
            }
            Self::Total(total) => {
                let fold = if let Kind::Total(fold) = lookback.kind { fold } else { None };
                total.expire(fold, |&at| now.is_past(at, bound));
                !total.is_empty()
            }
        }
    }
}
