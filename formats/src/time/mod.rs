//! Times. A [`Clock`] reads each value as far as it can alone. What one value leaves open, such as
//! its year or whether the day comes first, the whole column [settles](Times::settle).

mod clock;
mod find;
mod laps;
mod number;
mod pattern;
mod running;
mod settle;
mod times;
mod written;
mod zones;

pub(crate) use clock::{Clock, calendar, instant, is_date, is_time_of_day};
pub(crate) use find::TimeFinder;
pub(crate) use number::{is_epoch, is_unit, scaled, unit};
pub(crate) use pattern::check_pattern;
pub(crate) use running::RunningTimes;
pub(crate) use settle::Timing;
pub(crate) use times::Times;
