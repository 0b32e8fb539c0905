//! Times that can be resolved only from the neighbouring rows.

use spoor_formats::Topic;

use super::{Follower, Seen};

/// Writes the times one by one, with a restart before each.
fn follow(times: &[&str], settings: &[&str]) -> Follower {
    let mut follower = Follower::new("a.csv", settings);
    follower.write("case,activity,time\n");
    for time in times {
        follower.stop();
        follower.write(format!("1,a,{time}\n"));
    }
    follower
}

fn minutes(seen: &Seen) -> Vec<i128> {
    let times: Vec<_> = seen.steps.iter().map(|step| step.time.unwrap()).collect();
    times.windows(2).map(|pair| (pair[1] - pair[0]) / 60_000_000_000).collect()
}

fn topics(follower: &Follower) -> Vec<Topic> {
    follower.tail.as_ref().unwrap().questions().iter().map(|it| it.topic.clone()).collect()
}

#[test]
fn midnights_and_new_years_are_counted() {
    let days = follow(&["23:58:00", "00:00:10", "23:59:50", "00:02:00"], &[]);
    assert_eq!((minutes(&days.seen), days.seen.has_one_clock), (vec![2, 0, 2], false));
    let years = follow(&["Dec 31 23:59:00", "Jan  1 00:01:00"], &["year=2023"]);
    assert_eq!(years.seen.steps[1].time, Some(1_704_067_260_000_000_000));
    assert!(years.seen.has_one_clock && topics(&years).is_empty());
}

#[test]
fn a_missing_year_is_asked_for_when_it_matters() {
    assert_eq!(topics(&follow(&["Feb 27 10:00:00", "Feb 28 10:00:00"], &[])), [Topic::Dates]);
    let follower = follow(&["Feb 28 10:00:00", "Mar  1 10:00:00"], &[]);
    assert_eq!(topics(&follower), [Topic::Dates, Topic::Times]);
}

#[test]
fn the_repeated_hour_is_told_by_the_order_of_rows() {
    let follow = |clocks: &[&str]| {
        let times: Vec<_> = clocks.iter().map(|clock| format!("2024-10-27 {clock}")).collect();
        follow(&times.iter().map(String::as_str).collect::<Vec<_>>(), &["zone=Europe/Paris"]).seen
    };
    let seen = follow(&["01:50", "02:40", "02:10", "02:50", "03:00", "05:00"]);
    assert_eq!((minutes(&seen), seen.notices), (vec![50, 30, 40, 10, 120], vec![]));
    assert!(follow(&["02:40", "05:00"]).was_told("the clocks went back on 2024-10-27"));
}

#[test]
fn the_order_of_day_and_month_is_proved_or_asked_for() {
    let proved = follow(&["01/31/2024", "02/01/2024", "13/02/2024"], &[]);
    assert_eq!(
        (minutes(&proved.seen), proved.seen.bad(), topics(&proved)),
        (vec![1_440], vec![4], vec![])
    );
    assert_eq!(topics(&follow(&["11/02/2024", "12/02/2024"], &[])), [Topic::Dates, Topic::Times]);
    assert_eq!(topics(&follow(&["12/02/2024", "13/02/2024"], &[])), []);
    for (first, next) in [("01/02/2024", "02/01/2024"), ("01/12/2024", "01/13/2024")] {
        let mut follower = follow(&[first], &[]);
        follower.append("a.csv", format!("1,a,{next}\n"));
        assert!(follower.try_catch_up().unwrap_err().hint.unwrap().contains("`date_order`"));
    }
}

#[test]
fn numbers_keep_the_unit_of_the_first() {
    let follower = follow(&["1710320700000", "1710320760000", "1710320820"], &[]);
    assert_eq!((minutes(&follower.seen), follower.seen.bad()), (vec![1], vec![4]));
    assert_eq!(topics(&follow(&["3", "4"], &[])), [Topic::Times]);
}

#[test]
fn a_time_of_another_form_spoils_no_others() {
    let seen = follow(&["09:59", "2024-01-01 10:00", "10:01", "2024-01-01 10:02"], &[]).seen;
    assert_eq!((seen.bad(), minutes(&seen)[1], seen.has_one_clock), (vec![4], 2, true));
}
