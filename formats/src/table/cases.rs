//! Groups events into traces and puts each in order of time.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use spoor_model::spelling::counted;
use spoor_model::{AttributeId, Events, Names, Nanos, TraceInfo};

use crate::error::{Error, Result, shown};
use crate::reading::Reading;
use crate::time::Timing;

#[derive(Default)]
pub(super) struct Cases {
    names: Names,
    /// In order of first sight.
    cases: Vec<Case>,
    /// By case, as far as any has one.
    labels: Vec<Option<bool>>,
    /// Each case's attributes, in order of first sight, and the same by case and key.
    attributes: Vec<(u32, AttributeId)>,
    by_key: HashMap<(u32, u32), AttributeId>,
    has_conflict: bool,
    /// By event.
    case_of: Vec<u32>,
    ranks: Vec<i64>,
}

struct Case {
    name: u32,
    line: u32,
}

impl Cases {
    /// The case of this name. Not to be mixed with [`Self::close`].
    #[inline(never)]
    pub(super) fn named(
        &mut self,
        name: &str,
        line: u32,
        reading: &mut Reading<'_>,
    ) -> Result<u32> {
        if let Some(&last) = self.case_of.last().filter(|&&last| self.names.get(last) == name) {
            return Ok(last);
        }
        let case = self.names.intern(name);
        if case == self.open() {
            self.cases.push(Case { name: case, line });
            reading.count_trace(name)?;
        }
        Ok(case)
    }

    /// The case that the next [`Self::close`] ends.
    pub(super) fn open(&self) -> u32 {
        self.cases.len() as u32
    }

    pub(super) fn close(&mut self, name: &str, line: u32, reading: &mut Reading<'_>) -> Result<()> {
        self.cases.push(Case { name: self.names.intern(name), line });
        reading.count_trace(name)
    }

    /// Puts the next event in `case`. Of two at one time, the lower `rank` comes first.
    #[inline(always)]
    pub(super) fn assign(&mut self, case: u32, rank: Option<i64>) {
        self.case_of.push(case);
        if let Some(rank) = rank {
            self.ranks.push(rank);
        }
    }

    pub(super) fn label(&mut self, case: u32, is_positive: bool) -> Result<()> {
        self.labels.resize(self.labels.len().max(case as usize + 1), None);
        if *self.labels[case as usize].get_or_insert(is_positive) == is_positive {
            return Ok(());
        }
        Err(Error::new("this case is labelled both positive and negative")
            .hint("the `label` option must name a column with one value a case, or be `none`"))
    }

    /// Gives a case an attribute. False if it has another value already.
    pub(super) fn describe(
        &mut self,
        case: u32,
        key: u32,
        id: AttributeId,
        reading: &mut Reading<'_>,
    ) -> Result<bool> {
        match self.by_key.entry((case, key)) {
            Entry::Occupied(known) => Ok(*known.get() == id),
            Entry::Vacant(place) => {
                place.insert(id);
                self.attributes.push((case, id));
                reading.count(1).map(|()| true)
            }
        }
    }

    pub(super) fn report_conflict(&mut self, name: &str, line: u32, reading: &mut Reading<'_>) {
        if !std::mem::replace(&mut self.has_conflict, true) {
            let message = format!(
                "the trace attribute {} changes within a case; its first value is kept",
                shown(name)
            );
            reading.warn(Error::new(message).at(line));
        }
    }

    pub(super) fn attributes(&mut self) -> impl Iterator<Item = &mut AttributeId> {
        self.attributes.iter_mut().map(|(_, id)| id)
    }

    pub(super) fn finish(mut self, mut events: Events, timing: Timing, reading: &mut Reading<'_>) {
        drop(self.by_key);
        let mut lengths = vec![0u32; self.cases.len()];
        self.case_of.iter().for_each(|&case| lengths[case as usize] += 1);
        let is_grouped = self.case_of.is_sorted();
        let is_in_time =
            self.ranks.is_empty() && is_in_time(&self.case_of, lengths.len(), events.times());
        if !is_grouped || !is_in_time {
            let mut order = group(self.case_of, &lengths);
            let sorted = if is_in_time {
                0
            } else {
                sort(&mut order, &lengths, events.times(), &self.ranks)
            };
            if sorted > 0 {
                reading
                    .detail("order", format!("{} put in order of time", counted(sorted, "trace")));
            }
            if !is_grouped || sorted > 0 {
                events.reorder(&order);
            }
        }

        let now = match timing {
            Timing::Dates => events.times().iter().copied().max(),
            Timing::Offsets => None,
            Timing::OrderOnly => {
                events.times().fill(Events::NO_TIME);
                None
            }
        };
        self.attributes.sort_by_key(|&(case, _)| case);
        let (owners, ids): (Vec<_>, Vec<_>) = self.attributes.into_iter().unzip();
        let mut next = 0;
        let traces = self.cases.iter().enumerate().map(|(index, case)| {
            let first = next;
            next += owners[first..].iter().take_while(|&&owner| owner as usize == index).count();
            let info = TraceInfo {
                name: Some(self.names.get(case.name)),
                label: self.labels.get(index).copied().flatten(),
                place: case.line,
                ..TraceInfo::default()
            };
            (lengths[index] as usize, info, &ids[first..next])
        });
        reading.builder.append(events, now, traces);
    }
}

/// Whether each case's events come in order of time, as they do in most logs.
fn is_in_time(case_of: &[u32], cases: usize, times: &[Nanos]) -> bool {
    let mut last = vec![Events::NO_TIME; cases];
    let mut events = case_of.iter().zip(times);
    events.all(|(&case, &time)| std::mem::replace(&mut last[case as usize], time) <= time)
}

/// The events' numbers, case by case and else as in the file: a counting sort.
fn group(case_of: Vec<u32>, lengths: &[u32]) -> Vec<u32> {
    let mut next: Vec<_> =
        lengths.iter().scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))).collect();
    let mut order = vec![0; case_of.len()];
    for (event, case) in (0..).zip(case_of) {
        order[next[case as usize] as usize] = event;
        next[case as usize] += 1;
    }
    order
}

/// Sorts each case's part of `order`, and counts the cases that were out of order.
fn sort(mut order: &mut [u32], lengths: &[u32], times: &[Nanos], ranks: &[i64]) -> usize {
    let mut keys = Vec::new();
    let mut sorted = 0;
    for &length in lengths {
        let events = order.split_off_mut(..length as usize).unwrap_or_default();
        // An event without a time takes that of the one before it, and so stays behind it.
        let keyed = events.iter().scan(Events::NO_TIME, |last, &event| {
            *last = times
                .get(event as usize)
                .copied()
                .filter(|&time| time != Events::NO_TIME)
                .unwrap_or(*last);
            Some((*last, ranks.get(event as usize).copied().unwrap_or(0), event))
        });
        if !keyed.clone().is_sorted() {
            keys.clear();
            keys.extend(keyed);
            keys.sort_unstable();
            events.iter_mut().zip(&keys).for_each(|(event, key)| *event = key.2);
            sorted += 1;
        }
    }
    sorted
}
