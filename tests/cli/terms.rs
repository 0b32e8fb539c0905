//! Rules about values and the past, as users write them and read their results.

use std::fmt::Write;

use insta::assert_snapshot;
use spoor_model::rng::Rng;
use spoor_model::testing::{random_rule, random_valued_traces, verdicts_by_definition};
use spoor_model::{Formula, Unary};

use crate::sandbox::{CommandOutput, Sandbox};

const LOG: &str = "case,activity,time,who,fd,amount,due,address,message,level
r1,open,2024-03-01T10:00:00,ann,41,,,,opened file,10
r1,open,2024-03-01T10:00:01,ann,52,,,,opened file,12
r1,close,2024-03-01T10:00:05,bob,41,,,,ok,NA
r1,close,2024-03-01T10:00:09,bob,41,,,,timeout after 3 tries,9
r2,submit,2024-03-02T10:00:00,ann,,$100.10,2024-03-05,,,
r2,pay,2024-03-03T10:00:00,cy,,$40.05,,,,
r2,approve,2024-03-06T10:00:00,ann,,,,,,
r3,failed,2024-04-01T10:00:00,,,,,10.0.0.1,,
r3,failed,2024-04-01T10:00:10,,,,,10.0.0.2,,
r3,failed,2024-04-01T10:00:20,,,,,10.0.0.1,,
r3,request,2024-04-01T10:00:31,,,,,,,
r3,reply,2024-04-01T10:00:39,,,,,,,
";

const CLOSED: &str = "formula closed(n, limit) = F[..limit](close & fd == n)";

/// Runs `statements` on a log that is loaded as `t` with these `options`.
fn run(log: &str, options: &str, statements: &str) -> CommandOutput {
    let spec = format!("traces t = load(\"log.csv\"{options})\n{statements}\n");
    Sandbox::with(&[("log.csv", log), ("spec.spoor", &spec)]).run("spoor run spec.spoor")
}

/// Each statement, with its diagnostics and whether it was checked.
fn diagnostics(log: &str, statements: &[impl std::fmt::Display]) -> String {
    let (sandbox, mut out) = (Sandbox::with(&[("log.csv", log)]), String::new());
    for statement in statements {
        let closed = if log == LOG { CLOSED } else { "" };
        let spec = format!("traces t = load(\"log.csv\")\n{statement}\n{closed}\n");
        sandbox.write("spec.spoor", spec);
        let ran = sandbox.run("spoor run spec.spoor --format json");
        let json = ran.json();
        let is_unchecked = json["results"][1]["unchecked"].is_string();
        writeln!(
            out,
            "{statement}\n  exit {}{}",
            ran.status,
            if is_unchecked { ", not checked" } else { "" }
        )
        .unwrap();
        for it in json["diagnostics"].as_array().unwrap() {
            let [message, hint] = ["message", "hint"].map(|key| it[key].as_str().unwrap_or(""));
            writeln!(out, "  column {}: {message} [{hint}]", it["column"]).unwrap();
        }
    }
    out
}

#[test]
fn failures_name_their_values_and_steps() {
    let rules = [
        "G(open as o -> F(close & fd == o.fd))",
        "G(open as o -> F[..3s](close & fd == o.fd))",
        "G(close as c -> Y(!(close & fd == c.fd) S (open & fd == c.fd)))",
        "G(close as c -> O(open & fd == c.fd & who == c.who))",
        "G(reply -> O[..5s] request)",
        "G(reply -> Y failed)",
        "G(open -> Y true)",
        "G(reply -> H !failed)",
        "G(approve -> who != previous(who, at: submit))",
        "G(approve as a -> H(submit -> who != a.who))",
        "G(approve as a -> !O(submit & who == a.who))",
        "G(last -> sum(amount, at: pay) >= sum(amount, at: submit))",
        "G(submit as s -> F(pay & amount >= s.amount))",
        "G(failed as f -> count(failed & address == f.address, within: 1m) <= 1)",
        "G !(level <= previous(level))",
        r"G !matches(message, 'timeout after \d+')",
        "G(approve -> time() <= previous(due))",
        "G(reply -> since(request) < 5s)",
    ];
    let (sandbox, mut out) =
        (Sandbox::with(&[("log.csv", LOG), ("rules", &rules.join("\n"))]), String::new());
    let json = sandbox.run("spoor eval log.csv --formulas rules --format json").ends_with(1).json();
    for result in json["results"].as_array().unwrap() {
        let example = &result["counterexamples"][0];
        let [formula, reason, outlook] =
            [&result["formula"], &example["reason"], &example["outlook"]]
                .map(|it| it.as_str().unwrap());
        writeln!(out, "{formula}\n  step {}, {outlook}: {reason}", example["step"]).unwrap();
    }
    assert_snapshot!(out);
}

#[test]
fn bad_input_has_a_place_and_a_hint() {
    assert_snapshot!(diagnostics(
        LOG,
        &[
            "assert t satisfies G(open as opened -> F(close & fd == opend.fd))",
            "assert t satisfies G(pay | open as o -> F(close & fd == o.fd))",
            "assert t satisfies G((open as o & has(fd)) & F(fd == o.fd))",
            "assert t satisfies G(open as o -> count(t where fd == o.fd) > fd)",
            "assert t satisfies G(http.status < 500)",
            "assert t satisfies G(open as this -> F close)",
            "assert t satisfies G(activity() + 1 > 2)",
            "assert t satisfies G !matches(message, '(a')",
            "assert t satisfies G !matches(message, who)",
            "assert t satisfies G(time() > date(\"yesterday\"))",
            "assert t satisfies G(time() > \"2014-06-01\")",
            "assert t satisfies G(time() > 2014-06-01)",
            "assert t satisfies G(month(time()) == 6)",
            "assert t satisfies G(month(time()) == \"06\")",
            "assert t satisfies G(day(time()) < \"01/06/2014\")",
            "assert t satisfies G(weekday(time()) != \"Monday\")",
            "assert t satisfies G(hour(time()) < 9h)",
            "assert t satisfies G(case() == 17)",
            "assert t satisfies G(fd + 1)",
            "assert t satisfies F my-event",
            "assert t satisfies G(fd > -level)",
            "assert t satisfies G(count(failed, within: soon) < 3)",
            "assert t satisfies closed(3, open)",
            "assert t satisfies closed(F open, 3)",
            "assert t satisfies response(3, open)",
            "assert G(a as s -> F(b & x == s.x)) implies G(a -> F b)",
            "assert G(a -> O[..60] b) implies G(a -> O[..50] b)",
            "show 1 / 0",
            "show fd + 1",
            "show mine(t, templates: [closed])",
        ]
    ));
}

#[test]
fn a_probable_mistake_is_no_pass() {
    assert_snapshot!(diagnostics(
        LOG,
        &[
            "assert t satisfies count(failed) <= 5",
            "assert t satisfies H !approve",
            "assert count(t where O approve) == 0",
            "assert t satisfies G !(levle < previous(level))",
            "assert t satisfies G(open as o -> G !(close & fd == o.fdd))",
            "assert t satisfies G(checkout as o -> F(close & fd == o.fd))",
            "assert t satisfies G(approve -> !(who == previous(address, at: submit)))",
            "assert t satisfies G(approve as a -> H !(level == a.fd))",
            "assert t satisfies G(pay -> !(who == ann))",
            "assert t satisfies G !(previous(who) == \"Ann\")",
            "assert t satisfies G(activity() != \"aprove\")",
            "assert t satisfies G !(who + 1 > 2)",
            "assert t satisfies G !(time() > message)",
            "assert t satisfies G !(time() < fd)",
            "assert t satisfies G !closed(fdd, 3)",
            "assert (t by adress) satisfies G(count(failed) <= 1)",
            "assert (t by address) satisfies G !(reply & O failed)",
            "assert t satisfies G !(time > date(\"2030-01-01\"))",
            "assert t satisfies G !has(mesage)",
            "assert t satisfies G(has(error) -> F reply)",
            "assert t satisfies G !has(error)",
            "assert count(t without count(failed) > 1) == 3",
        ]
    ));
}

#[test]
fn printed_rules_read_back_and_match_the_definition() {
    let mut rng = Rng::new(1);
    let traces = random_valued_traces(&mut rng, 25, &[1, 2, 5, 9]);
    // Some events are named like the keywords that are not reserved.
    let renamed = |rule: Formula, names: [&str; 3]| {
        let mut arena = spoor_model::Arena::new();
        let events = names.map(|name| arena.proposition(name));
        let root = arena.substitute(&rule, |node| {
            let is = |name: &&str| *node == spoor_model::Node::Proposition((*name).into());
            ["a", "b", "c"].iter().position(is).map(|index| events[index])
        });
        arena.extract(root).to_string()
    };
    for names in [["a", "b", "c"], ["O", "S", "as"], ["by", "Y", "H"]] {
        let rules: Vec<_> =
            (0..150).map(|_| random_rule(&mut rng, 4).unary(Unary::Eventually)).collect();
        let texts: Vec<_> = rules.iter().map(|rule| renamed(rule.clone(), names)).collect();
        let step =
            |step: &str| names[usize::from(step.as_bytes()[0] - b'a')].to_owned() + &step[1..];
        let line = |trace: spoor_model::Trace<'_>| {
            Vec::from_iter(trace.to_string().split("; ").map(step)).join("; ")
        };
        let spec =
            format!("traces t {{\n{}\n}}\n", Vec::from_iter(traces.iter().map(line)).join("\n"));
        let sandbox = Sandbox::with(&[("t.spoor", &spec), ("rules", &texts.join("\n"))]);
        let json = sandbox.run("spoor eval t.spoor --formulas rules --format json").json();
        let results = json["results"].as_array().unwrap();
        assert_eq!(results.len(), rules.len());
        for ((rule, text), result) in rules.iter().zip(&texts).zip(results) {
            assert_eq!(
                result["verdicts"],
                serde_json::json!(verdicts_by_definition(rule, &traces)),
                "{text}"
            );
        }
    }
}

#[test]
fn an_argument_is_read_where_its_parameter_stands() {
    let statements = format!(
        "{CLOSED}
formula says(key, text) = F(key == text)
formula rises(x) = F(x & x > previous(x))
formula within(a, low, high) = F[low..high] a
formula soon(a, limit) = within(a, 0, limit) & G(count(a, within: limit) <= 2)
formula finds(pattern) = F matches(message, pattern)
formula reopened(n) = F(open as o & fd != n & F(fd == o.fd & close))
traces r1 = t where case() == \"r1\"
traces levels {{ level(level: 1); level(level: 2) }}
assert r1 satisfies closed(41, 5s) & !closed(41, 4s) & closed(40 + 1, 2) & !closed(41, 1)
assert r1 satisfies F(open as o & closed(o.fd, 5s))
assert r1 satisfies says(who, \"bob\") & says(\"who\", who) & !says(who, message)
assert levels satisfies rises(level)
assert r1 satisfies soon(close, 5s) & within(close, 6s, 9s) & finds('\\d tries')
assert r1 satisfies F(fd == 52 as o & O reopened(o.fd))"
    );
    run(LOG, "", &statements).ends_with(0).says("6 assertions passed");
}

#[test]
fn a_name_lasts_as_the_manual_says() {
    let spec = "traces t { a(x: 1); b(x: 2); c(x: 1) }
formula inner = X(b as s & s.x == 2)
assert t satisfies a as s & X(b as s & s.x == 2) & X X(x == s.x)
assert t satisfies (a as s & s.x == 1) -> X X(x == s.x)
assert t satisfies a as s & X((b as s & s.x == 2) & s.x == 1)
assert t satisfies a as s & X(s.x == 1 & b as s & s.x == 2)
assert t satisfies a U b as s & inner & F(c & this.x == s.x)
assert t violates a as s & s.x == 1 -> X(x == s.x)
";
    Sandbox::with(&[("spec.spoor", spec)]).run("spoor run spec.spoor").ends_with(0);
}

#[test]
fn values_are_exact_and_keep_their_kinds() {
    let log = "case,activity,id,amount,big,wait,country
1,a,007,0.1,123456789012345678901234567890,900ms,NA
1,b,7,0.20,123456789012345678901234567891,1.2s,NA
1,c,x,NA,,,DE
";
    let statements = "assert t satisfies a as s & X(id != s.id & id >= s.id & id + 0 == s.id)
assert t satisfies X X(id != previous(id) & !(id < previous(id)) & !(id > previous(id)))
assert t satisfies F(last & sum(amount) == 0.3 & mean(amount) == 0.15 & !has(amount))
assert t satisfies X(big - previous(big) == 1 & big * 10 / 10 == big & !has(big / 0))
assert t satisfies X(wait > previous(wait) & sum(wait) == 2.1s)
assert t satisfies X(country == previous(country) & has(country))
assert t satisfies G(sum(amount, at: false) == 0 & !has(min(amount, at: false)))
assert 2 + 3 * 4 - 6 / 4 == 12.5 & 10 -1 - 2 == 7 & 1h / 30m == 2
known id";
    run(log, "", statements).ends_with(0).says("8 assertions passed");
}

const UNITS: &str = "case,activity,time,took,sla,used,quota,paid,fine,fee,rate,cap,sent,promised,due,done,at,till,who
1,a,2024-03-01 09:00,900ms,300,2 GB,500 MB,$2500,€100,5,95%,90,02/04/2024,15/03/2024,2024-03-01,2024-03-04,9:30,10:15,ann
1,b,2024-03-02 09:00,2s,300,1 GB,500 MB,$1200,€100,5,90%,90,02/04/2024,15/03/2024,N/A,2024-03-05,9:40,10:25,bob
";

#[test]
fn values_that_do_not_go_together_are_no_pass() {
    let rules = [
        "!(max(took) > 0)",
        "sum(took) <= 1",
        "!(done - due > 86400)",
        "used <= quota",
        "sum(paid) >= max(fine)",
        "took <= sla",
        "rate <= cap",
        "!(done - due > sla)",
        "!(due + fee < done - 9d)",
        "!(who > fee)",
        "sent <= promised",
        "!(at < till)",
        "!(paid > \"900\")",
    ];
    let statements = rules.map(|rule| format!("assert t satisfies G({rule})"));
    assert_snapshot!(diagnostics(UNITS, &statements));

    let fine = "assert t satisfies G(paid > fee & paid - fee > 1000 & took <= sla * 10ms)
assert t satisfies G(rate >= cap * 1% & max(took) <= 2s & used * 1000 > quota)
assert t satisfies F(done - due > took & due + took < done) & X !has(due)
assert t satisfies G(!(who < previous(who)) & who != fee)";
    run(UNITS, "", fine).ends_with(0).says("4 assertions passed");
}

#[test]
fn a_total_is_shown_in_the_unit_of_its_values() {
    for (rule, shown) in [
        ("sum(took) < 1s", "sum(took) is 2.9s"),
        ("max(rate) <= 90", "max(rate) is 95%"),
        ("max(done) < max(due)", "max(done) is 2024-03-04T00:00:00"),
    ] {
        run(UNITS, "", &format!("assert t satisfies G({rule})")).says(shown);
    }
}

#[test]
fn dates_are_in_the_zone_of_the_log() {
    let log = "case,activity,time,due\n1,a,2024-03-31T23:30:00Z,01/04/2024 02:00\n";
    let in_paris = "assert t satisfies day(time()) == \"2024-04-01\" & month(time()) == \"2024-04\"
assert t satisfies weekday(time()) == 1 & hour(time()) == 1 & time() >= date(\"2024-04-01\")
assert t satisfies due - time() == 30m & time() == date(\"2024-03-31T23:30Z\")";
    run(log, ", zone: \"Europe/Paris\", date_order: day_first", in_paris).ends_with(0);
    run(log, "", "assert t satisfies weekday(time()) == 7 & time() < date(\"2024-04-01\")")
        .ends_with(0);
    run(log, "", "assert t violates due > time()").ends_with(1).says("not dates");

    // The times show that the day comes first, unless they can be read either way.
    let written = |time| format!("case,activity,time,due\n1,a,{time} 09:00,01/04/2024\n");
    let in_april = "assert t satisfies month(due) == \"2024-04\"";
    run(&written("31/03/2024"), "", in_april).ends_with(0);
    run(&written("03/03/2024"), "", in_april).ends_with(1).says("not dates");

    let (yearless, clocks) =
        ("case,activity,time\n1,a,Mar 13 09:05:00\n", "case,activity,time\n1,a,09:05:00\n");
    for (log, cause) in [(yearless, "year"), (clocks, "needs dates")] {
        run(log, "", "assert t satisfies hour(time()) == 9").ends_with(0);
        run(log, "", "assert t violates time() > date(\"2024-01-01\")").ends_with(2).says(cause);
    }
}

#[test]
fn a_part_keeps_its_times_and_lines_and_can_be_pending() {
    let statements = "assert (t by [who, fd]) satisfies G(close -> !X close)
assert ongoing(t) satisfies G(open as o -> F(close & fd == o.fd))
assert ongoing(t by fd) satisfies G(open -> F[..1m] close)
assert count(t by fd where F[9s..9s] close) == 1";
    assert_snapshot!(run(LOG, "", statements).ends_with(1).to_string());
}
