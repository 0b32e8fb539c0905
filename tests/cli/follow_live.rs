//! `spoor follow` while its log is being written.
#![cfg(unix)]

use std::fs;
use std::io::Write;

use crate::following::{HEADER, PROMPT, Watch, append, rows, with_log};
use crate::sandbox::Sandbox;

#[test]
fn a_violation_is_told_with_the_line_that_decides_it() {
    let sandbox = Sandbox::with(&[("spec.spoor", PROMPT)]);
    let watch = Watch::new(&sandbox, "");
    let after = |text: &str| {
        append(&sandbox, text);
        watch.up_to_mark()
    };
    assert!(
        after(&(HEADER.to_owned() + &rows("a request 0 1; b request 1 1; mark mark 10")))
            .is_empty()
    );
    assert_eq!(after(&rows("b reply 11 1; mark mark 11")), ["a"]);
    assert!(after(&rows("c request 12 1; c request 12 2; mark mark 12")).is_empty());
    fs::rename(sandbox.path("log.csv"), sandbox.path("log.csv.1")).unwrap();
    assert_eq!(
        after(&(HEADER.to_owned() + "not, a row, at all\n" + &rows("c reply 13 2; mark mark 23"))),
        ["c"]
    );
    let (status, summary) = watch.stop(&sandbox, "INT");
    assert_eq!(
        (status, &summary["events"], &summary["bad_lines"]),
        (Some(1), &10.into(), &1.into())
    );
}

#[test]
fn a_quiet_pipe_holds_nothing_back_and_its_end_ends_the_cases() {
    let spec = PROMPT.replace("log.csv", "-");
    let sandbox = Sandbox::with(&[("spec.spoor", &spec)]);
    let mut watch = Watch::new(&sandbox, "");
    let mut pipe = watch.process.stdin.take().unwrap();
    pipe.write_all((HEADER.to_owned() + &rows("a request 0 1; mark mark 1")).as_bytes()).unwrap();
    assert!(watch.up_to_mark().is_empty());
    drop(pipe);
    assert_eq!(watch.next("violation")["log"], "stdin");
    assert_eq!(watch.process.wait().unwrap().code(), Some(1));
}

#[test]
fn real_time_passes_a_deadline_in_a_silent_log() {
    let sandbox = with_log(&PROMPT.replace("10s", "100ms"), "a request 0 1");
    assert_eq!(Watch::new(&sandbox, "--wall-clock").next("violation")["trace"], "a");
}

#[test]
fn a_stop_checks_the_events_that_wait_and_ends_no_case() {
    let sandbox = with_log(
        PROMPT,
        "a request 0 1; mark mark 0; b work 86400; b request 86401 1; b mark 86402",
    );
    let watch = Watch::new(&sandbox, "--lateness 1h");
    assert!(watch.up_to_mark().is_empty());
    let (status, summary) = watch.stop(&sandbox, "INT");
    assert_eq!((status, &summary["violations"], &summary["owed"]), (Some(1), &3.into(), &1.into()));
}

#[test]
fn an_attribute_of_a_case_counts_from_its_first_row_or_is_not_checked() {
    let spec = "traces t = load(\"log.csv\")\nassert t satisfies G(b & tier == \"gold\" -> false)";
    let sandbox = Sandbox::with(&[
        ("spec.spoor", spec),
        ("log.csv", "case,activity,case:tier\nmark,b,gold\n"),
    ]);
    let watch = Watch::new(&sandbox, "");
    assert!(watch.up_to_mark().is_empty());
    append(&sandbox, "mark,b,\n");
    assert!(watch.up_to_mark().is_empty());

    let filler = String::from_iter((0..3_000).map(|case| format!("c{case},a,gold\n")));
    sandbox.write("log.csv", format!("case,activity,case:tier\n{filler}z,b,\nz,a,gold\n"));
    sandbox
        .run("spoor follow spec.spoor --until-end")
        .ends_with(1)
        .says("only after its first row");
}

#[test]
fn a_number_that_can_be_read_in_two_ways_does_not_stop_the_watch() {
    let spec = PROMPT.to_owned() + "assert t satisfies G !(id > 100)";
    let sandbox = with_log(&spec, "mark mark 0 1");
    let watch = Watch::new(&sandbox, "");
    assert!(watch.up_to_mark().is_empty());
    append(&sandbox, &rows("a work 1 \"1,250\"; mark mark 2"));
    assert!(watch.up_to_mark().len() <= 1);
    let summary = watch.stop(&sandbox, "INT").1;
    assert_eq!(summary["assertions"][2]["passed"], false);
}
