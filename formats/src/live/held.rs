//! Holds the spans of each trace until no more of them are to be expected.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use spoor_model::{Nanos, limits};

use super::place::Origin;
use crate::readers::spans::Item;

/// Traces are known by a hash of their id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Held {
    traces: BTreeMap<u64, Trace>,
    /// The traces that have their root and those that lack it, each in order of [`Trace::end`].
    rooted: BTreeSet<(Nanos, u64)>,
    rootless: BTreeSet<(Nanos, u64)>,
    bytes: usize,
    /// The latest traces that were taken. The older half is dropped when the newer one is full.
    newer: BTreeSet<u64>,
    older: BTreeSet<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trace {
    pub(super) entries: Vec<Entry>,
    pub(super) has_root: bool,
    pub(super) bytes: usize,
    /// The latest end of its spans.
    end: Option<Nanos>,
}

/// An item, and where it was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) item: Item,
    pub(super) origin: Origin,
    /// That of its file.
    pub(super) stream: u32,
}

/// How far the log has got.
#[derive(Clone, Copy)]
pub(super) enum Now {
    /// The time that it has been read up to, and how long it has been silent since.
    At(Option<Nanos>, Duration),
    End,
}

impl Held {
    pub(super) fn is_empty(&self) -> bool {
        self.traces.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn was_taken(&self, key: u64) -> bool {
        self.newer.contains(&key) || self.older.contains(&key)
    }

    pub(super) fn add(&mut self, key: u64, entry: Entry, end: Option<Nanos>) {
        let mut trace = self.remove(key).unwrap_or_default();
        trace.has_root |= entry.item.is_root();
        trace.end = trace.end.max(end);
        trace.bytes += entry.item.bytes() + size_of::<Origin>();
        trace.entries.push(entry);
        self.queue_of(&trace).insert((trace.end.unwrap_or(Nanos::MAX), key));
        self.bytes += trace.bytes;
        self.traces.insert(key, trace);
    }

    /// Takes a trace that has waited long enough, unless the first of those is not `wanted`.
    pub(super) fn take_due(
        &mut self,
        now: Now,
        wait: Duration,
        wanted: impl Fn(&Trace) -> bool,
    ) -> Option<Trace> {
        let due = |queue: &BTreeSet<(Nanos, u64)>, wait| {
            queue.first().filter(|(end, _)| now.is_past(*end, wait)).map(|&(_, key)| key)
        };
        let key = due(&self.rooted, wait)
            .or_else(|| due(&self.rootless, root_wait(wait)))
            .filter(|key| self.traces.get(key).is_some_and(wanted))?;
        if self.newer.len() >= limits::FOLLOWED_CASE_IDS {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key);
        self.remove(key)
    }

    fn remove(&mut self, key: u64) -> Option<Trace> {
        let trace = self.traces.remove(&key)?;
        self.queue_of(&trace).remove(&(trace.end.unwrap_or(Nanos::MAX), key));
        self.bytes = self.bytes.saturating_sub(trace.bytes);
        Some(trace)
    }

    fn queue_of(&mut self, trace: &Trace) -> &mut BTreeSet<(Nanos, u64)> {
        if trace.has_root { &mut self.rooted } else { &mut self.rootless }
    }
}

/// How long a trace without a root is held, if the others are held for `wait`.
pub(super) fn root_wait(wait: Duration) -> Duration {
    wait.saturating_mul(10).max(Duration::from_secs(5 * 60))
}

impl Now {
    /// Whether `wait` has passed since `end`.
    fn is_past(self, end: Nanos, wait: Duration) -> bool {
        let Self::At(time, silence) = self else { return true };
        let has_passed = |time: Nanos| time.saturating_sub(end) >= wait.as_nanos() as Nanos;
        time.is_some_and(has_passed) || !silence.is_zero() && silence >= wait
    }
}
