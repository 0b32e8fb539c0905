//! Buffers the spans of each trace until no more spans are expected.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use spoor_model::{Nanos, limits};

use super::line_map::Origin;
use crate::readers::spans::Item;

/// The buffered traces, keyed by a hash of their id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SpanBuffer {
    traces: BTreeMap<u64, BufferedTrace>,
    /// The traces with and without a root span, each ordered by [`BufferedTrace::end`].
    rooted: BTreeSet<(Nanos, u64)>,
    rootless: BTreeSet<(Nanos, u64)>,
    bytes: usize,
    /// The keys of recently emitted traces. When `newer` is full, it replaces `older`.
    newer: BTreeSet<u64>,
    older: BTreeSet<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct BufferedTrace {
    pub(super) entries: Vec<BufferedItem>,
    pub(super) has_root: bool,
    pub(super) bytes: usize,
    /// The latest end time of the trace's spans.
    end: Option<Nanos>,
}

/// A span or log record, and where it was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BufferedItem {
    pub(super) item: Item,
    pub(super) origin: Origin,
    /// The stream of the item's file.
    pub(super) stream: u32,
}

/// How far the log has advanced in time, which decides when a trace is complete.
#[derive(Clone, Copy)]
pub(super) enum Watermark {
    /// The time that the log has been read up to, and how long it has been silent since.
    At(Option<Nanos>, Duration),
    End,
}

impl SpanBuffer {
    pub(super) fn is_empty(&self) -> bool {
        self.traces.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn was_taken(&self, key: u64) -> bool {
        self.newer.contains(&key) || self.older.contains(&key)
    }

    pub(super) fn add(&mut self, key: u64, entry: BufferedItem, end: Option<Nanos>) {
        let mut trace = self.remove(key).unwrap_or_default();
        trace.has_root |= entry.item.is_root();
        trace.end = trace.end.max(end);
        trace.bytes += entry.item.bytes() + size_of::<Origin>();
        trace.entries.push(entry);
        self.queue_of(&trace).insert((trace.end.unwrap_or(Nanos::MAX), key));
        self.bytes += trace.bytes;
        self.traces.insert(key, trace);
    }

    /// Removes the next trace that has waited long enough, provided that it is `wanted`.
    pub(super) fn take_due(
        &mut self,
        watermark: Watermark,
        wait: Duration,
        wanted: impl Fn(&BufferedTrace) -> bool,
    ) -> Option<BufferedTrace> {
        let due = |queue: &BTreeSet<(Nanos, u64)>, wait| {
            queue.first().filter(|(end, _)| watermark.is_past(*end, wait)).map(|&(_, key)| key)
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

    fn remove(&mut self, key: u64) -> Option<BufferedTrace> {
        let trace = self.traces.remove(&key)?;
        self.queue_of(&trace).remove(&(trace.end.unwrap_or(Nanos::MAX), key));
        self.bytes = self.bytes.saturating_sub(trace.bytes);
        Some(trace)
    }

    fn queue_of(&mut self, trace: &BufferedTrace) -> &mut BTreeSet<(Nanos, u64)> {
        if trace.has_root { &mut self.rooted } else { &mut self.rootless }
    }
}

/// How long a trace without a root span is buffered, if other traces are buffered for `wait`.
pub(super) fn root_wait(wait: Duration) -> Duration {
    wait.saturating_mul(10).max(Duration::from_secs(5 * 60))
}

impl Watermark {
    /// Whether `wait` has passed since `end`.
    fn is_past(self, end: Nanos, wait: Duration) -> bool {
        let Self::At(time, silence) = self else { return true };
        let has_passed = |time: Nanos| time.saturating_sub(end) >= wait.as_nanos() as Nanos;
        time.is_some_and(has_passed) || !silence.is_zero() && silence >= wait
    }
}
