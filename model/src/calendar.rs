//! The dates of a log: its zone, and how its attributes write them.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use crate::time::Nanos;

type Reader = dyn Fn(&str) -> Option<Nanos> + Send + Sync;

/// By default the zone is UTC, and only ISO 8601 is read.
#[derive(Clone)]
pub struct Calendar {
    zone: TimeZone,
    reader: Option<Arc<Reader>>,
}

impl Calendar {
    /// `reader` gives the instant of a date that is written in the log's own way.
    pub fn new(
        zone: TimeZone,
        reader: impl Fn(&str) -> Option<Nanos> + Send + Sync + 'static,
    ) -> Self {
        Self { zone, reader: Some(Arc::new(reader)) }
    }

    /// The instant that a date, with or without a time, stands for. Without an offset it is in the zone.
    pub fn instant(&self, text: &str) -> Option<Nanos> {
        self.reader.as_ref().and_then(|read| read(text)).or_else(|| {
            let pieces = Pieces::parse(text).ok()?;
            let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::MIN));
            let zone =
                pieces.to_numeric_offset().map_or_else(|| self.zone.clone(), TimeZone::fixed);
            Some(zone.to_timestamp(local).ok()?.as_nanosecond())
        })
    }

    /// What the zone's clocks show at `instant`.
    pub(crate) fn civil(&self, instant: Nanos) -> Option<DateTime> {
        let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
        let instant = Some(instant).filter(|instant| range.contains(instant))?;
        Some(self.zone.to_datetime(Timestamp::from_nanosecond(instant).ok()?))
    }
}

impl Default for Calendar {
    fn default() -> Self {
        Self { zone: TimeZone::UTC, reader: None }
    }
}

impl fmt::Debug for Calendar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Calendar").field("zone", &self.zone).finish_non_exhaustive()
    }
}
