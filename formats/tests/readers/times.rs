//! The spellings of times.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use spoor_formats::Topic;
use spoor_model::rng::Rng;

use crate::load;

/// The instants that a column of times is read as.
fn instants(times: &[impl AsRef<str>], settings: &[&str]) -> Vec<Timestamp> {
    let rows = times.iter().enumerate().map(|(case, time)| format!("{case}|a|{}\n", time.as_ref()));
    let log =
        load("log.csv", format!("case|activity|time\n{}", rows.collect::<String>()), settings);
    let log = log.unwrap_or_else(|error| panic!("{error}"));
    log.traces
        .iter()
        .map(|trace| Timestamp::from_nanosecond(trace.origin().unwrap()).unwrap())
        .collect()
}

#[test]
fn each_spelling_gives_its_instant() {
    let cases: &[(&str, &[&str], &str)] = &[
        ("2024-03-13T09:05:00.123456789+01:00", &[], "2024-03-13T08:05:00.123456789Z"),
        ("2024-03-13T09:05:00+01:00[Europe/Paris]", &[], "2024-03-13T08:05:00Z"),
        ("2024-03-13 09:05:00 UTC", &[], "2024-03-13T09:05:00Z"),
        ("2024-03-13 09:05:00-03", &[], "2024-03-13T12:05:00Z"),
        ("1999/12/31 23:59:58,12345", &[], "1999-12-31T23:59:58.12345Z"),
        ("2024-03-13 09:05:00.1234567891234", &[], "2024-03-13T09:05:00.123456789Z"),
        ("2024-03-13T24:00:00Z", &[], "2024-03-14T00:00:00Z"),
        ("13-03-2024:09.05", &[], "2024-03-13T09:05:00Z"),
        ("3/13/24 12:05 AM", &[], "2024-03-13T00:05:00Z"),
        ("March 13th, 2024 at 12:05 p.m.", &[], "2024-03-13T12:05:00Z"),
        ("13-MAR-24 09.05.00.5 PM", &[], "2024-03-13T21:05:00.5Z"),
        ("Wed Mar 13 09:05:00 CET 2024", &[], "2024-03-13T08:05:00Z"),
        ("Wed Mar 13 09:05:00 -0500 2024", &[], "2024-03-13T14:05:00Z"),
        ("Wed Mar 13 2024 09:05:00 GMT+0100 (Central European Time)", &[], "2024-03-13T08:05:00Z"),
        ("2024年3月13日 9:05", &[], "2024-03-13T09:05:00Z"),
        ("20240313", &[], "2024-03-13T00:00:00Z"),
        ("20240313", &["time_format=s"], "1970-08-23T06:18:33Z"),
        ("1710320700", &[], "2024-03-13T09:05:00Z"),
        ("1710320700,25", &[], "2024-03-13T09:05:00.25Z"),
        ("1.7103207e12", &[], "2024-03-13T09:05:00Z"),
        ("1710320700000000001", &[], "2024-03-13T09:05:00.000000001Z"),
        ("45364.375", &["time_format=excel"], "2024-03-13T09:00:00Z"),
        ("45364.3784722222", &["time_format=excel", "zone=+01:00"], "2024-03-13T08:05:00Z"),
        ("01/02/2024", &["date_order=month_first"], "2024-01-02T00:00:00Z"),
        ("24-03-13 9h05", &["time_format=%y-%m-%d %Hh%M"], "2024-03-13T09:05:00Z"),
        ("2024-03-13 10:00:07:85", &[], "2024-03-13T10:00:07.085Z"),
        ("2024-03-13 10:00:07:125", &[], "2024-03-13T10:00:07.125Z"),
        ("2024-03-13 09:05 PM", &["time_format=%F %H:%M %p"], "2024-03-13T21:05:00Z"),
        ("2024-03-13 09:05 CST", &["zone=Asia/Shanghai"], "2024-03-13T01:05:00Z"),
        ("2024-01-13 09:05 CST", &["zone=America/Chicago"], "2024-01-13T15:05:00Z"),
        ("0001-01-01 00:00:00.000001", &[], "0001-01-01T00:00:00.000001Z"),
        ("9999-12-30 00:00:00", &[], "9999-12-30T00:00:00Z"),
        ("638459175000000000", &["time_format=ticks"], "2024-03-13T09:05:00Z"),
        ("133547943000000000", &["time_format=filetime"], "2024-03-13T09:05:00Z"),
        ("24/03/13", &["date_order=year_first"], "2024-03-13T00:00:00Z"),
        ("Mar 13 09:05:00", &["year=2024"], "2024-03-13T09:05:00Z"),
        ("2024-07-01 12:00", &["zone=CET-1CEST,M3.5.0,M10.5.0/3"], "2024-07-01T10:00:00Z"),
    ];
    for (text, settings, expected) in cases {
        // Each time is read twice, as rows after the first can take a fast path.
        assert_eq!(instants(&[text; 2], settings), [expected.parse().unwrap(); 2], "{text}");
    }
}

#[test]
fn columns_printed_by_jiff_read_back() {
    let patterns = [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M:%S.000",
        "%Y.%m.%d %H:%M:%S",
        "%d.%m.%Y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%B %-d, %Y %I:%M:%S%P",
        "%a %b %e %H:%M:%S %Y",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d%H%M%S",
        "%H:%M:%S %d-%m-%Y",
        "%s",
        "%s000",
    ];
    let mut rng = Rng::new(1);
    for pattern in patterns {
        // The first date is early in a month, so the order of day and month is undecided for some
        // rows.
        let first = Timestamp::from_second(1_709_280_000).unwrap();
        let random = (0..200).map(|_| {
            Timestamp::from_second(400_000_000 + rng.below(3_000_000_000) as i64).unwrap()
        });
        let times: Vec<_> = [first].into_iter().chain(random).collect();
        let texts: Vec<_> = times.iter().map(|time| time.strftime(pattern).to_string()).collect();
        assert_eq!(instants(&texts, &[]), times, "{pattern}");
    }
}

/// A clock runs through a New Year, some midnights and the hour that repeats in autumn.
#[test]
fn the_order_of_rows_supplies_what_times_leave_out() {
    let paris = TimeZone::get("Europe/Paris").unwrap();
    let mut rng = Rng::new(2);
    for (start, pattern, zone, settings) in [
        ("2023-12-30T00:00Z", "%b %e %T", &TimeZone::UTC, &["year=2023"][..]),
        ("2023-12-30T00:00Z", "%T", &TimeZone::UTC, &[]),
        ("2024-10-26T00:00Z", "%F %T", &paris, &["zone=Europe/Paris"]),
        ("2024-10-26T00:00Z", "%b %e %T", &paris, &["zone=Europe/Paris", "year=2024"]),
    ] {
        let gaps: Vec<_> = (0..400).map(|_| 1 + rng.below(1_500) as i64).collect();
        let mut now: Timestamp = start.parse().unwrap();
        let mut row = |&gap: &i64| {
            now += SignedDuration::from_secs(gap);
            format!("1,a,{}\n", now.to_zoned_datetime(zone.clone()).strftime(pattern))
        };
        let oldest_first: Vec<_> = gaps.iter().map(&mut row).collect();
        let newest_first = oldest_first.iter().rev().cloned().collect();
        for rows in [oldest_first.concat(), newest_first] {
            let log = load("log.csv", format!("case,activity,time\n{rows}"), settings).unwrap();
            let read = log.traces.trace(0).steps().filter_map(|step| step.gap());
            let read: Vec<_> = read.map(|gap| (gap / 1_000_000_000) as i64).collect();
            assert_eq!((&read[..], log.warnings), (&gaps[1..], vec![]), "{pattern}");
        }
    }
}

#[test]
fn numbers_of_an_unknown_unit_give_an_order_and_a_question() {
    for times in [
        ["-3", "0.5", "250"],
        ["45364.375", "45364.5", "45365"],
        ["250000000", "250000001", "9000000000000"],
        ["0", "4294967296", "1710320700000000001"],
    ] {
        let [a, b, c] = times;
        let text = format!("case,activity,time\n1,a,{a}\n1,c,{c}\n1,b,{b}\n");
        let log = load("log.csv", text, &[]).unwrap();
        assert_eq!(log.traces.trace(0).to_string(), "a; b; c", "{times:?}");
        let topics: Vec<_> = log.questions().map(|it| it.topic).collect();
        assert_eq!((topics, log.warnings), (vec![Topic::Times], vec![]));
    }
}

#[test]
fn only_dates_give_a_log_one_clock() {
    let hours = |early: &str, late: &str, settings| {
        let text = format!("case,activity,time\n1,a,{early}\n2,a,{late}\n");
        let log = load("log.csv", text, settings).unwrap();
        log.traces.iter().map(|trace| trace.silence() / 3_600_000_000_000).collect::<Vec<_>>()
    };
    assert_eq!(hours("2024-05-02 09:00", "2024-05-02 18:00", &[]), [9, 0]);
    assert_eq!(hours("1714640400", "1714672800", &[]), [9, 0]);
    assert_eq!(hours("09:00", "18:00", &[]), [0, 0]);
    assert_eq!(hours("0", "9000", &["time_format=d"]), [0, 0]);
}

#[test]
fn nonsense_is_refused() {
    for text in [
        "2024-13-01",
        "2024-03-01 25:00",
        "2024-03-01 13:00 AM",
        "2024-03-01 09:00 nachm.",
        "soon",
        "2024-03-01 09:0?:00",
        "2024-03-01 09;00:00",
        "1e99",
        "2024-03-01 09:00 XYZ",
    ] {
        let log = format!("case,activity,time\n1,a,2024-01-01\n1,a,{text}");
        assert_eq!(load("log.csv", log, &[]).unwrap_err().line, Some(3), "{text}");
    }
}
