//! `spoor follow --state`, across restarts.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;

use crate::following::{HEADER, PROMPT, Watch, append, lines, rows, with_log};
use crate::sandbox::{PROJECT, Sandbox};

#[test]
fn after_a_kill_no_violation_is_lost_and_after_a_stop_none_is_repeated() {
    let sandbox = with_log(PROMPT, "a request 0 1; b request 1 1; mark mark 2");
    assert!(Watch::new(&sandbox, "--state state").up_to_mark().is_empty());
    append(&sandbox, &rows("b reply 3 1; c request 8 1; d work 12; mark mark 12"));
    let watch = Watch::new(&sandbox, "--state state");
    // The first mark is reported again if the kill came before the state was saved.
    let told =
        Some(watch.up_to_mark()).filter(|it| !it.is_empty()).unwrap_or_else(|| watch.up_to_mark());
    assert_eq!(told, ["a"]);
    assert_eq!(watch.stop(&sandbox, "TERM").1["owed"], 1);

    fs::rename(sandbox.path("log.csv"), sandbox.path("log.csv.1")).unwrap();
    append(&sandbox, &(HEADER.to_owned() + &rows("mark mark 30")));
    assert_eq!(Watch::new(&sandbox, "--state state").up_to_mark(), ["c"]);
}

#[test]
fn a_state_that_does_not_fit_is_refused_and_kept() {
    let sandbox = with_log(PROMPT, "a request 0 1");
    let follow = |state: &str| {
        sandbox.run(&format!("spoor follow spec.spoor --until-end --allow-pending --state {state}"))
    };
    follow("state").ends_with(0);
    sandbox.write("spec.spoor", format!("# Only the layout differs.\n\n{PROMPT}"));
    follow("state").ends_with(0).says("0 events · 1 open case · 1 owed");

    let saved = fs::read(sandbox.path("state")).unwrap();
    sandbox.write("cut", &saved[..saved.len() - 1]);
    follow("cut").ends_with(2).says("damaged");
    sandbox.write("later", "spoor follow state, version 2\n");
    follow("later").ends_with(2).says("later release");
    follow("log.csv").ends_with(2).says("will not write over it");
    sandbox.write("notes", "Keep this.");
    follow("notes").ends_with(2).says("not a state");
    assert_eq!(sandbox.read("notes"), "Keep this.");

    sandbox.write("spec.spoor", PROMPT.replace("10s", "11s"));
    follow("state").ends_with(2).says("another spec");
    assert_eq!(fs::read(sandbox.path("state")).unwrap(), saved);
}

/// The folder has a state of each version, saved after `first.csv`.
#[test]
fn a_saved_state_of_each_version_goes_on() {
    let folder = format!("{PROJECT}/tests/cli/states");
    let sandbox = Sandbox::with(&[]);
    let follow = "spoor follow spec.spoor --format json";
    let whole =
        sandbox.run(&format!("cp {folder}/* . && (cat first.csv; tail -n +2 rest.csv) | {follow}"));
    let expected = BTreeSet::from_iter(
        lines(&whole, "violation").iter().map(|it| (it["line"].as_u64(), it["trace"].to_string())),
    );
    assert!(expected.len() > 5, "{whole}");
    let resumed = sandbox.run(&format!("{follow} --state version-1.state < rest.csv")).ends_with(1);
    let found = BTreeSet::from_iter(
        lines(&resumed, "violation")
            .iter()
            .map(|it| (it["line"].as_u64(), it["trace"].to_string())),
    );
    assert_eq!(found, expected);
}

#[test]
fn runs_that_share_a_state_each_take_the_whole_lines_that_are_new() {
    let sandbox = with_log(PROMPT, "a request 0 1; b request 1 1");
    let (follow, more) = (
        "spoor follow spec.spoor --until-end --allow-pending --state state",
        rows("a reply 5 1; c request 30 1"),
    );
    sandbox.run(follow).ends_with(0).says("2 events · 2 open cases");
    append(&sandbox, &more[..more.len() - 8]);
    sandbox.run(follow).ends_with(0).says("1 event · 1 open case · 1 owed · 0 violations\n");
    append(&sandbox, &more[more.len() - 8..]);
    sandbox
        .run(follow)
        .ends_with(1)
        .says("✗ b")
        .says("1 event · 1 open case · 1 owed · 1 violation\n");
}
