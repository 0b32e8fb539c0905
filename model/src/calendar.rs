//! A log's time zone, and the format of the dates in its attributes.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use crate::time::Nanos;

type Reader = dyn Fn(&str) -> Option<Nanos> + Send + Sync;

/// A time zone and a date parser. By default the zone is UTC, and only ISO 8601 is read.
#[derive(Clone)]
pub struct Calendar {
    zone: TimeZone,
    reader: Option<Arc<Reader>>,
}

impl Calendar {
    /// `reader` parses a date that is written in the log's own format.
    pub fn new(
        zone: TimeZone,
        reader: impl Fn(&str) -> Option<Nanos> + Send + Sync + 'static,
    ) -> Self {
        Self { zone, reader: Some(Arc::new(reader)) }
    }

    /// Parses a date, with or without a time. A date without an offset is in this calendar's zone.
    pub fn instant(&self, text: &str) -> Option<Nanos> {
        self.reader.as_ref().and_then(|read| read(text)).or_else(|| {
            let pieces = Pieces::parse(text).ok()?;
            let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::MIN));
            let zone =
                pieces.to_numeric_offset().map_or_else(|| self.zone.clone(), TimeZone::fixed);
            Some(zone.to_timestamp(local).ok()?.as_nanosecond())
        })
    }

    /// The local date and time at `instant`, in this calendar's zone.
    pub fn civil(&self, instant: Nanos) -> Option<DateTime> {
        Some(self.zone.to_datetime(timestamp(instant)?))
    }

    /// `instant` in RFC 3339, with the zone's offset.
    pub fn rfc3339(&self, instant: Nanos) -> Option<String> {
        timestamp(instant).map(|it| it.display_with_offset(self.zone.to_offset(it)).to_string())
    }
}

fn timestamp(instant: Nanos) -> Option<Timestamp> {
    let range = Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond();
    Timestamp::from_nanosecond(Some(instant).filter(|it| range.contains(it))?).ok()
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
