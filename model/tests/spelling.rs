//! Lengths of time in text for people.

use spoor_model::Nanos;
use spoor_model::spelling::{SECOND, spoken_duration};

const MILLISECOND: Nanos = SECOND / 1000;
const DAY: Nanos = 86_400 * SECOND;

#[test]
fn a_length_of_time_is_said_in_at_most_three_units() {
    for (nanos, said) in [
        (0, "0s"),
        (7, "7ns"),
        (1_234, "1.23us"),
        (250 * MILLISECOND, "250ms"),
        (1_500 * MILLISECOND, "1.5s"),
        (1_050 * MILLISECOND, "1.05s"),
        (12_345 * MILLISECOND, "12.3s"),
        (90 * SECOND, "1m 30s"),
        (8_137 * SECOND, "2h 15m 37s"),
        (1_209_686_777 * MILLISECOND, "14d 1m 27s"),
        (DAY + 8_137 * SECOND, "1d 2h 16m"),
        (400 * DAY, "400d"),
        (-90 * SECOND, "-1m 30s"),
        (-1, "-1ns"),
    ] {
        assert_eq!(spoken_duration(nanos), said);
    }
}

#[test]
fn rounding_carries_into_the_next_unit() {
    assert_eq!(spoken_duration(SECOND - 1), "1s");
    assert_eq!(spoken_duration(59_960 * MILLISECOND), "1m");
    assert_eq!(spoken_duration(3_599_500 * MILLISECOND), "1h");
    assert_eq!(spoken_duration(2 * DAY - 20 * SECOND), "2d");
    assert_eq!(spoken_duration(Nanos::MIN), format!("-{}", spoken_duration(Nanos::MAX)));
}
