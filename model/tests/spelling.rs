//! How durations are formatted for people.

use spoor_model::Nanos;
use spoor_model::spelling::{
    SECOND, exact_spoken_duration, rough_duration, spoken_duration, spoken_duration_beside,
};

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

#[test]
fn a_time_stays_on_its_side_of_a_limit() {
    for (nanos, limit, said) in [
        (1_209_686_777 * MILLISECOND, 14 * DAY, "14d 1m 27s"),
        (14 * DAY + 345 * MILLISECOND, 14 * DAY, "14d 300ms"),
        (14 * DAY + 1, 14 * DAY, "14d 1ns"),
        (14 * DAY, 14 * DAY, "14d"),
        (14 * DAY - 20 * MILLISECOND, 14 * DAY, "13d 23h 59m 59.98s"),
        (1_250_120_000, 1_250 * MILLISECOND, "1.2501s"),
        (60_400 * MILLISECOND, 60_200 * MILLISECOND, "1m 400ms"),
        (-60_001 * MILLISECOND, -60 * SECOND, "-1m 1ms"),
    ] {
        assert_eq!(spoken_duration_beside(nanos, &[0, limit]), said);
    }
}

#[test]
fn a_limit_is_exact_and_an_estimate_is_short() {
    assert_eq!(exact_spoken_duration(1_209_686_777 * MILLISECOND), "14d 1m 26.777s");
    let said = [0.0, 0.25, 1.254, 87.0, 5_420.0, 86_390.0, 275_000.0].map(rough_duration);
    assert_eq!(said, ["0s", "250ms", "1.25s", "1m 27s", "1h 30m", "1d", "3d 4h"]);
}
