//! Parses times. A [`TimeParser`] first parses each value alone. Anything that a value leaves
//! ambiguous, such as its year or whether the day comes first, is then [resolved](Times::resolve)
//! from the whole column.

mod find;
mod number;
mod parser;
mod pattern;
mod resolve;
mod rollover;
mod running;
mod times;
mod written;
mod zones;

pub(crate) use find::TimeFinder;
pub(crate) use number::{is_epoch, is_unit, scaled, unit};
pub(crate) use parser::{TimeParser, calendar, instant, is_date, is_time_of_day};
pub(crate) use pattern::check_pattern;
pub(crate) use resolve::Timing;
pub(crate) use running::RunningTimes;
pub(crate) use times::Times;
