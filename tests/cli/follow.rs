//! `spoor follow`: on finished logs, on growing ones, and across restarts.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value as Json;
use spoor_model::rng::Rng;

use crate::sandbox::{PROJECT, Ran, Sandbox};

/// Only a test that fails waits this long.
const GIVE_UP: Duration = Duration::from_secs(60);

const HEADER: &str = "case,activity,time,id\n";
const PROMPT: &str = "traces t = load(\"log.csv\")
assert t satisfies G(request as r -> F[..10s](reply & id == r.id))
assert t satisfies G(mark -> false)
known request, reply, mark
";

/// A `follow` that is running, and the JSON lines that it prints.
struct Watch {
    process: Child,
    lines: Receiver<Json>,
}

impl Watch {
    fn new(sandbox: &Sandbox, flags: &str) -> Self {
        let line = format!("exec spoor follow spec.spoor --format json {flags}");
        let (mut process, (sender, lines)) = (sandbox.command(&line).spawn().unwrap(), channel());
        let printed = BufReader::new(process.stdout.take().unwrap()).lines();
        std::thread::spawn(move || {
            printed
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(serde_json::from_str(&it).unwrap()))
        });
        Self { process, lines }
    }

    /// The next line of this kind.
    fn next(&self, kind: &str) -> Json {
        loop {
            let line =
                self.lines.recv_timeout(GIVE_UP).unwrap_or_else(|_| panic!("no {kind} came"));
            if line["kind"] == kind {
                return line;
            }
        }
    }

    /// The traces of the violations before the next one of the trace `mark`.
    fn up_to_mark(&self) -> Vec<String> {
        let trace = || self.next("violation")["trace"].as_str().unwrap().to_owned();
        std::iter::repeat_with(trace).take_while(|trace| trace != "mark").collect()
    }

    /// Sends a signal, and gives the exit status and the summary.
    fn stop(mut self, sandbox: &Sandbox, signal: &str) -> (Option<i32>, Json) {
        sandbox.run(&format!("kill -{signal} {}", self.process.id())).ends_with(0);
        (self.process.wait().unwrap().code(), self.next("summary"))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Rows that are written as `case activity seconds id`, with `;` between them.
fn rows(text: &str) -> String {
    let row = |row: &str| {
        let cells: Vec<_> = row.split_whitespace().collect();
        let time = jiff::Timestamp::from_second(1_710_000_000 + cells[2].parse::<i64>().unwrap());
        format!("{},{},{},{}\n", cells[0], cells[1], time.unwrap(), cells.get(3).unwrap_or(&""))
    };
    text.split(';').map(row).collect()
}

fn append(sandbox: &Sandbox, text: &str) {
    let file = fs::File::options().create(true).append(true).open(sandbox.path("log.csv"));
    file.unwrap().write_all(text.as_bytes()).unwrap();
}

fn with_log(spec: &str, log: &str) -> Sandbox {
    Sandbox::with(&[("spec.spoor", spec), ("log.csv", &(HEADER.to_owned() + &rows(log)))])
}

fn lines(ran: &Ran, kind: &str) -> Vec<Json> {
    let all = ran.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    all.filter(|line| line["kind"] == kind).collect()
}

#[test]
fn reasons_name_steps_by_their_line_and_time() {
    let rules = [
        "G(request as r -> F[..10s](reply & id == r.id))",
        "G(request -> F done)",
        "G(request -> X reply)",
        "G(request -> X(!request U reply))",
        "G(request -> G[..5s] !error)",
        "G(request -> F[..1s] reply | F[..2s] error)",
        "G(reply as r -> O[..1s](request & id == r.id))",
        "G(reply as r -> Y(!(reply & id == r.id) S (request & id == r.id)))",
        "G(error as e -> !O(request & id == e.id))",
        "G(error -> Y request)",
        "G(reply -> H !error)",
        "G(request & id > 1 -> O reply)",
        "G(count(error, within: 1m) <= 1)",
        "G(reply -> id > previous(id, at: reply))",
        "G(reply -> since(request) < 2s)",
        "G(last -> count(reply) == count(request) + 1)",
        "G !error",
        "G(error -> H !error)",
        "G(request -> G(error -> F[..1s] request))",
        "F done",
        "!error U done",
    ];
    let mut spec = "traces t = load(\"log.csv\")\nknown done\n".to_owned();
    rules.iter().for_each(|rule| _ = writeln!(spec, "assert t satisfies {rule}"));
    spec +=
        "assert t violates F(error & F reply)\nassert (t by id) satisfies G(reply -> Y request)\n";
    spec += "assert t violates G(request -> F reply)\n";
    spec += "assert (t without id > 0) satisfies G(request | reply)\n";
    let sandbox = with_log(
        &spec,
        "a request 0 1; a request 1 2; a error 4 2; a reply 5 1; a error 6 3; a reply 20 1",
    );
    insta::assert_snapshot!(sandbox.transcript(&["spoor follow spec.spoor --until-end --idle 1d"]));
}

#[test]
fn the_start_says_what_is_not_followed_and_what_remembers_without_end() {
    let spec = "traces t = load(\"log.csv\")
traces typed { request; reply }
assert t satisfies G(request -> F[..1h] reply) & G(reply -> O[..1h] request)
assert t satisfies G(reply -> O request)
assert t satisfies G(reply as r -> O(request & id == r.id))
assert t satisfies G(reply as r -> !O(request & id > r.id))
assert (t where F reply) satisfies G !panic
assert t satisfies G(request -> G !panic)
assert share(t, F reply) > 90%
assert typed satisfies F reply
assert positives(t) satisfies F reply
assert G a implies a
show count(t)
";
    let sandbox = with_log(spec, "a request 0 1; a reply 1 1");
    sandbox.write("claims.spoor", "traces t = load(\"log.csv\")\nassert count(t) > 0");
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "spoor follow claims.spoor --format json",
    ]));
}

#[test]
fn on_a_log_in_order_of_time_the_failing_traces_are_those_of_run() {
    let (mut rng, mut log) = (Rng::new(1), "case,activity,time,id,weight,case:team\n".to_owned());
    let mut seen = BTreeSet::new();
    for step in 0..3_000 {
        let (case, time) = (
            step / 40 + rng.below(8),
            jiff::Timestamp::from_second(1_710_000_000 + step as i64 / 2),
        );
        let (activity, id) = (
            rng.pick(&["open", "Open", "close", "use", "fail"]),
            rng.pick(&["1", "2", "3", "007", "NA", ""]),
        );
        let team = if seen.insert(case) { ["red", "blue"][case % 2] } else { "" };
        _ = writeln!(log, "c{case},{activity},{},{id},{} kg,{team}", time.unwrap(), rng.below(40));
    }
    let sets =
        ["t", "(t by id)", "(t where team == \"red\" without fail)", "before(t, count(fail) > 2)"];
    let rules = [
        "G(open as o -> F[..40s](close & id == o.id) | weight > 5)",
        "G(close -> sum(weight, within: 3s) < 80)",
        "G(fail & team == \"blue\" -> F use)",
        "G(activity() != \"fail\" | hour(time()) == 16 & weight < 39)",
    ];
    let sandbox = Sandbox::with(&[("log.csv", &log)]);
    let pairs = sets.into_iter().flat_map(|set| rules.map(|rule| (set, rule)));
    for (set, rule) in pairs.chain([("ongoing(t)", "G(open -> F[..20s] close)")]) {
        sandbox.write("spec.spoor", format!("traces t = load(\"log.csv\", ignore_case: true)\ntraces s = {set}\nassert s satisfies {rule}"));
        let ran = sandbox.run("spoor follow spec.spoor --until-end --format json");
        let told = BTreeSet::from_iter(
            lines(&ran, "violation").iter().map(|it| it["trace"].as_str().unwrap().to_owned()),
        );
        let table =
            sandbox.run(&format!("spoor eval spec.spoor:s --formula '{rule}' --format csv")).stdout;
        let fails = |row: &&str| row.contains(",false,false,") && !row.ends_with(",true");
        let failing = BTreeSet::from_iter(
            table.lines().filter(fails).map(|row| row.split(',').next().unwrap().to_owned()),
        );
        assert!(table.lines().count() > 30, "{table}");
        assert_eq!(told, failing, "{set} satisfies {rule}");
    }
}

#[test]
fn rules_are_mined_from_a_finished_log_in_the_same_spec() {
    let spec = "traces old = load(\"old.csv\")
traces t = load(\"log.csv\")
rules habits = mine(old, templates: [response])
assert old satisfies habits
assert t satisfies habits
";
    let sandbox = with_log(spec, "a request 0; b request 1; b reply 2");
    sandbox.write(
        "old.csv",
        HEADER.to_owned() + &rows("a request 0; a reply 1; b request 2; b reply 3"),
    );
    let ran = sandbox.run("spoor follow spec.spoor --until-end --format json").ends_with(1);
    let violations = lines(&ran, "violation");
    assert_eq!(violations.len(), 1, "{ran}");
    assert_eq!(
        (&violations[0]["trace"], &violations[0]["rule"]),
        (&"a".into(), &"response(request, reply)".into())
    );
    assert_eq!(lines(&ran, "notice")[0]["line"], 4);
}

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
fn late_events_and_idle_cases() {
    let spec = "traces t = load(\"log.csv\")\nassert t satisfies G(request -> F reply)\n";
    let sandbox = with_log(
        spec,
        "a reply 3; a request 1; b request 4; c work 9; c work 70; b reply 71; d request 72",
    );
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "spoor follow spec.spoor --until-end --lateness 2s",
        "spoor follow spec.spoor --until-end --lateness 2s --idle 1m --allow-pending --format json",
    ]));
}

#[test]
fn a_pass_that_means_nothing_is_not_checked() {
    let spec = "traces t = load(\"log.csv\")
assert t satisfies G !timeuot
assert t satisfies G(checkout -> F reply)
assert t satisfies G !panic
";
    // The near name comes long after the rows that are all kept.
    let filler = Vec::from_iter((0..3_000).map(|case| format!("c{case} reply {case}"))).join(";");
    let sandbox = with_log(spec, &(filler + "; a timeout 3000"));
    insta::assert_snapshot!(sandbox.transcript(&[
        "spoor follow spec.spoor --until-end",
        "head -n 1 log.csv > header && mv header log.csv && spoor follow spec.spoor --until-end",
    ]));
    let sandbox = with_log(spec, "a timeout 0");
    assert_eq!(Watch::new(&sandbox, "").next("notice")["line"], 2);
}

#[test]
fn after_a_kill_no_violation_is_lost_and_after_a_stop_none_is_repeated() {
    let sandbox = with_log(PROMPT, "a request 0 1; b request 1 1; mark mark 2");
    assert!(Watch::new(&sandbox, "--state state").up_to_mark().is_empty());
    append(&sandbox, &rows("b reply 3 1; c request 8 1; d work 12; mark mark 12"));
    let watch = Watch::new(&sandbox, "--state state");
    // The first mark comes again if the kill was before the save.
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
fn memory_stays_flat_and_its_limit_is_a_clear_error() {
    let log = "(echo case,activity,time,id; seq 1 300000 | awk '{ print \"c\" $1 \",request,\" 1710000000 + $1 \",1\" }')";
    let follow = |rule: &str| {
        let spec = format!("traces t = load(\"-\")\nassert t satisfies {rule}");
        Sandbox::with(&[("spec.spoor", &spec)])
            .run(&format!("spoor follow spec.spoor --memory 40 < <({log})"))
    };
    follow("G(count(request, within: 1m) <= 1)").ends_with(0).says("300000 events");
    follow("G(request -> F reply)")
        .ends_with(2)
        .says("limit of 40 MB")
        .says("line 2")
        .says("--idle");
}

#[test]
fn what_a_rule_needs_of_the_times_is_asked_for() {
    let sandbox = Sandbox::with(&[
        ("spec.spoor", PROMPT),
        ("log.csv", "case,activity\na,request\na,reply\n"),
    ]);
    sandbox.run("spoor follow spec.spoor").ends_with(2).says("needs times");
    sandbox.write("log.csv", "case,activity,time\na,request,5\nb,reply,500\n");
    sandbox.run("spoor follow spec.spoor").ends_with(2).says("time_format");
    sandbox.write("spec.spoor", "traces t = load(\"log.csv\")\nassert t satisfies G !panic");
    sandbox.run("spoor follow spec.spoor --until-end").ends_with(0);
    sandbox.run("spoor follow spec.spoor --idle 1h").ends_with(2).says("time_format");
}

#[test]
fn files_that_are_joined_are_merged_by_time() {
    let file = |event: &str, offset: usize| {
        let all = Vec::from_iter(
            (0..30_000).map(|case| format!("c{case} {event} {} 1", 2 * case + offset)),
        );
        HEADER.to_owned() + &rows(&all.join(";"))
    };
    let spec = PROMPT.replace("\"log.csv\"", "\"*.csv\", files: join");
    let sandbox = Sandbox::with(&[
        ("spec.spoor", &spec),
        ("a.csv", &file("request", 0)),
        ("b.csv", &file("reply", 1)),
    ]);
    let ran = sandbox.run("spoor follow spec.spoor --until-end").ends_with(0);
    assert_eq!(ran.stderr, "✓ 60000 events · 0 violations\n");
}

#[test]
fn follow_and_run_agree_on_lists_other_lines_and_traces_that_are_cut() {
    let raw = "2026-01-01T00:00:00 request\n2026-01-01T00:01:00 heartbeat\n";
    let sandbox =
        Sandbox::with(&[("raw.log", raw), ("log.csv", "case,activity\nc,a\nc,b\nd,b\nd,e\n")]);
    let loads = "traces t = load(\"log.csv\")\ntraces raw = load(\"raw.log\", events: [request: 'request', reply: 'reply'])";
    for (claim, status) in [
        ("t violates [F a, F e]", 0),
        ("t violates [F a, F b]", 1),
        ("ongoing(raw) satisfies G(request -> F[..5s] reply)", 1),
        ("ongoing(raw) satisfies G(request -> F[..5m] reply)", 0),
        ("ongoing(before(t, b)) satisfies F e", 0),
    ] {
        sandbox.write("spec.spoor", format!("{loads}\nassert {claim}"));
        sandbox.run("spoor run spec.spoor").ends_with(status);
        sandbox.run("spoor follow spec.spoor --until-end").ends_with(status);
    }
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

#[test]
fn an_export_of_spans_is_checked_a_whole_trace_at_a_time() {
    let sandbox = Sandbox::with_examples();
    let rule = "G(charge -> parent == \"checkout\" & duration < 0.5)";
    sandbox.write("spec.spoor", format!("traces t = load(\"-\")\nassert t satisfies {rule}"));
    let failing =
        sandbox.run("spoor run spec.spoor --format json < spans.jsonl").ends_with(1).json();
    let ran = sandbox.run("spoor follow spec.spoor --format json < spans.jsonl").ends_with(1);
    let traces =
        BTreeSet::from_iter(lines(&ran, "violation").iter().map(|it| it["trace"].to_string()));
    assert_eq!(failing["results"][1]["rules"][0]["failing"], traces.len());
    assert_eq!(lines(&ran, "notice"), [] as [Json; 0]);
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
