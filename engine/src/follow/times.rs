//! Formats the times of a followed log, without showing a date or a time that the log does not
//! give.

use spoor_formats::{Log, Topic};
use spoor_model::{Calendar, Nanos};

use crate::traces::UNDATED;

#[derive(Clone)]
pub(super) struct TimeStyle {
    calendar: Calendar,
    known: Known,
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    /// The log gives times of day and durations, but no dates.
    TimeOfDay,
    Dates,
}

impl TimeStyle {
    pub(super) fn of(log: &Log) -> Self {
        let asks = |topic: Topic| log.questions().any(|question| question.topic == topic);
        let known = match log.traces.iter().find_map(|trace| trace.origin()) {
            None => Known::Nothing,
            Some(_) if asks(Topic::Times) => Known::Nothing,
            Some(origin) if UNDATED.contains(&origin) || asks(Topic::Dates) => Known::TimeOfDay,
            Some(_) => Known::Dates,
        };
        Self { calendar: log.traces.calendar().clone(), known }
    }

    pub(super) fn has_times(&self) -> bool {
        self.known != Known::Nothing
    }

    /// Formats a time as `2024-03-09 16:00:02`, in the log's time zone.
    pub(super) fn for_people(&self, time: Nanos) -> Option<String> {
        match self.known {
            Known::Nothing => None,
            Known::TimeOfDay => Some(self.calendar.civil(time)?.time().to_string()),
            Known::Dates => {
                self.calendar.civil(time).map(|it| format!("{} {}", it.date(), it.time()))
            }
        }
    }

    pub(super) fn for_programs(&self, time: Nanos) -> Option<String> {
        if self.known == Known::Dates { self.calendar.rfc3339(time) } else { self.for_people(time) }
    }
}
