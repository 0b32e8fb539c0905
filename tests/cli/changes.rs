//! `spoor changes`.

use crate::sandbox::Sandbox;

/// A spec whose sets `before` and `now` have each of their lines 40 times.
fn typed(before: &[&str], now: &[&str]) -> Sandbox {
    let block = |name, lines: &[&str]| {
        format!("traces {name} {{\n{}}}\n", (lines.join("\n") + "\n").repeat(40))
    };
    Sandbox::with(&[("s.spoor", &(block("before", before) + &block("now", now)))])
}

const TYPED: &str = "spoor changes s.spoor:now --against s.spoor:before";

fn two_days() -> Sandbox {
    typed(
        &[
            "login; request after 1s; reply after 1s; logout after 5s",
            "login; request after 2s; reply after 2s; logout after 4s",
        ],
        &[
            "login; request after 1s; reply after 15s; logout after 5s",
            "login; request after 2s; reply after 25s; panic after 0s; logout after 4s",
        ],
    )
}

#[test]
fn a_slowdown_and_a_new_event() {
    let json = format!("{TYPED} --format json");
    let sandbox = two_days();
    insta::assert_snapshot!(sandbox.transcript(&[
        TYPED,
        "spoor changes s.spoor:before --against s.spoor:now",
        "spoor changes s.spoor:now --against s.spoor:now",
        &json,
    ]));
}

#[test]
fn each_kind_has_its_sentence() {
    let cases: [(&[&str], &[&str], &str); 15] = [
        (&["a; b", "a", "a", "a"], &["a; b"], "b is more common: in 100% of traces (was 25%)"),
        (&["a; b"], &["a; b; b"], "b occurs 2 times as often (mean 1 to 2 a trace)"),
        (&["a"], &["a; b; c"], "new: b, in 100% of traces; also changed: c"),
        (
            &["a; b"],
            &["b; a"],
            "a comes straight after b in 100% of the traces that have b (was 0%)",
        ),
        (&["a; b after 0s"], &["a; b after 1s"], "a → b takes longer (median 0s to 1s)"),
        (
            &["a; b after 1s"; 3],
            &["a; b after 1s", "a; b after 1s", "a; b after 9s"],
            "a → b averages over 1s in 33.3% of the traces that have it (was 0%)",
        ),
        (
            &["a(t: \"250ms\")"],
            &["a(t: \"1.2s\")"],
            "t is 4.8 times as high (median 250ms to 1.2s)",
        ),
        (&["a(n: \"8 kg\")"], &["a(n: \"2 kg\")"], "n is 75% lower (median 8 kg to 2 kg)"),
        (
            &["a(http: 200)"],
            &["a(http: 200)", "a(http: 500)"],
            "http is \"500\" in 50% of the traces that have it (was 0%)",
        ),
        (
            &["a(status: 200)"],
            &["a(status: 500)"],
            "status is \"500\" in 100% of the traces that have it (was 0%); also changed: \"200\"",
        ),
        (&["a(n: \"$15\")"], &["a(n: \"$45\")"], "n is 3 times as high (median $15 to $45)"),
        (
            &["a(n: \"300kB\")"],
            &["a(n: \"1.5MB\")"],
            "n is 5 times as high (median 300 kB to 1.5 MB)",
        ),
        (&["a; b after 1s"], &["a; b"], "0% of traces have times (was 100%)"),
        (&["a"], &["a(error: \"x\")"], "new: the attribute error, in 100% of traces"),
        (&["a"], &["a; \"\\u001b[2J\""], "new: \"\\u001b[2J\", in 100% of traces"),
    ];
    for (before, now, sentence) in cases {
        typed(before, now).run(TYPED).ends_with(1).says("1 change, of").says(sentence);
    }
}

#[test]
fn one_long_trace_is_cut_into_stretches() {
    let log = |error: &str| {
        let row = |at| format!("{},{at}\n", if at % 50 == 7 { error } else { "tick" });
        format!("what,when\n{}", (0..2500).map(row).collect::<String>())
    };
    let sandbox = Sandbox::with(&[("old.csv", &log("tick")), ("new.csv", &log("oops"))]);
    let line = "spoor changes new.csv --against old.csv --case none --activity what --time when";
    sandbox.run(line).ends_with(2).says("unknown unit");
    let ran = sandbox.run(&format!("{line} --time-format s")).ends_with(1);
    ran.says("new: oops, at 2% of steps").says("stretches of about 50 steps");
}

#[test]
fn lines_that_match_no_pattern_count_in_whole_logs() {
    let log = |other: &str| {
        let line = |at| if at % 4 == 0 { format!("{other}\n") } else { "served\n".into() };
        (0..2000).map(line).collect::<String>()
    };
    let sandbox = Sandbox::with(&[("old.log", &log("served")), ("new.log", &log("FATAL"))]);
    let line = "spoor changes new.log --against old.log --events ok=served";
    sandbox.run(line).ends_with(1).says("25% of lines match no pattern of `events` (was 0%)");
    let change = &sandbox.run(&format!("{line} --format json")).json()["changes"][0];
    assert_eq!((&change["kind"], change["example"].is_null()), (&"unmatched".into(), true));
    sandbox.run("spoor changes old.log --against new.log --events ok=served").ends_with(0);
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let sandbox = Sandbox::with(&[
        ("few.csv", "case,activity\n1,a\n2,b\n"),
        ("timed.csv", "case,activity,time\n1,a,2026-03-02\n1,b,2026-03-03\n"),
        ("none.csv", "case,activity\n"),
        ("unclear.csv", "case,activity,amount\n1,a,\"1,250\"\n"),
    ]);
    for (arguments, message) in [
        ("few.csv --against few.csv", "2 traces against 2 cannot show any change"),
        ("none.csv --against few.csv", "no steps to compare"),
        ("few.csv --against none.csv", "no steps to compare against"),
        ("few.csv --against unclear.csv", "1,250"),
        ("few.csv --against timed.csv", "only one of the two sets has times"),
        ("- --against -", "only one of the two logs"),
    ] {
        sandbox.run(&format!("spoor changes {arguments}")).ends_with(2).says(message);
    }
}

#[test]
fn a_spec_can_require_that_nothing_changed() {
    let sandbox = two_days();
    let spec = "import \"s.spoor\"
        let found = changes(now, against: before)
        assert count(found) == 0
        assert count(changes(before, against: before)) == 0
        assert count(changes(before where F logni | true, against: before)) == 0";
    sandbox.write("t.spoor", spec);
    insta::assert_snapshot!(
        sandbox.transcript(&["spoor run t.spoor", "spoor convert t.spoor:found --to csv"])
    );

    let json = sandbox.run("spoor run t.spoor --format json").json();
    let example = &json["results"][1]["changes"][1]["example"];
    assert_eq!((&example["file"], &example["line"]), (&"s.spoor".into(), &85.into()));
    assert_eq!(json["results"][2]["evidence"][0]["count"], 2);
    let csv = sandbox.run(&format!("{TYPED} --format csv")).ends_with(1).stdout;
    assert_eq!(csv, sandbox.run("spoor convert t.spoor:found --to csv").stdout);
}

#[test]
fn finding_nothing_in_a_doubtful_selection_is_no_pass() {
    let sandbox = two_days();
    sandbox.write("t.spoor", "import \"s.spoor\"\ntraces calm = before where G !logni");
    sandbox
        .run("spoor changes t.spoor:calm --against s.spoor:before")
        .ends_with(1)
        .says("not checked");
}
