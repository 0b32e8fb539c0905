//! Time conditions: `0,2,h`.

use spoor_model::spelling::UNITS;
use spoor_model::{Bound, Measure};

use crate::error::{Error, shown};

pub(super) fn parse(text: &str) -> Result<Bound, Error> {
    window(text).ok_or_else(|| {
        Error::new(format!("{} is not a time condition", shown(text)))
            .hint("write the least and the most time, and `s`, `m`, `h` or `d`: `0,2,h`")
    })
}

fn window(text: &str) -> Option<Bound> {
    let [low, high, unit] = text.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
    let &(_, unit) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let unit = unit as i64;
    let nanos = |number: &str| match number.parse::<i64>() {
        Ok(whole) => whole.checked_mul(unit),
        Err(_) => (number.parse::<f64>().ok())
            .map(|number| (number * unit as f64).round())
            .filter(|nanos| nanos.abs() < i64::MAX as f64)
            .map(|nanos| nanos as i64),
    };
    let (low, high) = (nanos(low)?, nanos(high)?);
    (0 <= low && low <= high).then_some(Bound { measure: Measure::Time, low, high: Some(high) })
}
