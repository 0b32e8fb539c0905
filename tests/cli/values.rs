//! Numbers, units, attributes' names and times mean what the file says.

use crate::sandbox::{CommandOutput, Sandbox};

/// Runs `statements` on a log that is loaded as `t` with these `options`.
fn run(log: &str, options: &str, statements: &str) -> CommandOutput {
    let spec = format!("traces t = load(\"log\"{options})\n{statements}\n");
    Sandbox::with(&[("log", log), ("spec.spoor", &spec)]).run("spoor run spec.spoor")
}

/// A log with one step for each of these values of `x`.
fn column(values: &[&str]) -> String {
    let rows = values.iter().map(|value| format!("1,a,\"{value}\"\n"));
    format!("case,activity,x\n{}", rows.collect::<String>())
}

#[test]
fn integers_of_any_length_are_exact() {
    for stem in ["123456789012345678".to_owned(), "-".to_owned() + &"9".repeat(400)] {
        let [one, other] = [8, 9].map(|digit| format!("{stem}{digit}"));
        let claims = format!(
            "assert t satisfies x == {one} & x != {other} & X(x == {other}.0 & x != {one})\n\
             assert {one} != {other}\n\
             assert x == {one} implies x != {other}\n"
        );
        let json =
            [&one, &other].map(|id| format!("{{\"case\":1,\"activity\":\"a\",\"x\":{id}}}\n"));
        run(&column(&[&one, &other]), "", &claims).ends_with(0);
        run(&json.concat(), "", &claims).ends_with(0);
        let proof = format!("assert x == {one} equivalent x == {other}");
        run(&column(&["1"]), "", &proof).ends_with(1).says("fails on");
    }
    let between = "assert x > 9007199254740992 implies x >= 9007199254740993";
    run(&column(&["1"]), "", between).ends_with(1).says("x: 9007199254740992.5");
}

#[test]
fn one_currency_or_unit_makes_a_column_numeric() {
    for (values, claim) in [
        (
            &["$2500", "-$80.00", "($1,000)", "7"][..],
            "x == 2500 & X(x == -80 & X(x == -1000 & X x == 7))",
        ),
        (&["$1,250", "N/A"], "x == 1250"),
        (&["1.250,50 €"], "x == 1250.5"),
        (&["CHF 1'200"], "x == 1200"),
        (&["12 kg", "0", "3kg"], "x == 12 & x == \"12 kg\" & X X x == 3"),
        (&["21.5°C", "-4 °C"], "x > 21 & X x == -4"),
        (&["250ms", "90ms"], "x == 250 & x == 250ms & x < 1s"),
        (&["250ms", "1.5s", "2 min"], "x == 0.25s & X(x == 1500ms & X x == 120s)"),
        (&["85%"], "x == 85 & x == 85% & x < 90%"),
    ] {
        run(&column(values), "", &format!("assert t satisfies {claim}")).ends_with(0);
    }
    run(&column(&["$2500"]), "", "assert t satisfies G !(x > 1000)")
        .ends_with(1)
        .says("x is $2500");
    for values in [["$5", "€7"], ["900", "1.2s"], ["2k", "5k"], ["12A", "7B"]] {
        let claim = "assert t satisfies G !(x > 1000)\nshow count(t where F(x < 100))";
        run(&column(&values), "", claim).ends_with(1).says("not checked").says("  0\n");
    }
}

#[test]
fn a_number_that_could_be_two_is_asked_about_only_where_it_is_read() {
    for log in [
        "case,activity,x\n1,a,\"1,250\"\n",
        "case;activity;x\n1;a;1.250\n",
        "case;activity;x;y\n1;a;1,250;9,5\n",
        "case,activity,x,y\n1,a,1.250,\"1,2\"\n",
    ] {
        run(log, "", "assert t satisfies a\nautomaton m = learn(t)").ends_with(0);
        for reader in ["assert t satisfies x > 0", "show t where X > 0", "show share(t, x > 0)"] {
            run(log, "", &reader.replace('X', "\"X\""))
                .ends_with(2)
                .says("log:2")
                .says("`decimal`");
        }
        let [small, large] =
            if log.contains("1,250") { ["comma", "point"] } else { ["point", "comma"] };
        run(log, &format!(", decimal: {small}"), "assert t satisfies x == 1.25").ends_with(0);
        run(log, &format!(", decimal: {large}"), "assert t satisfies x == 1250").ends_with(0);
    }
    run("case,activity,x\n1,a,1.250\n", "", "assert t satisfies x == 1.25").ends_with(0);
}

#[test]
fn an_attribute_is_found_by_its_column_and_in_any_case() {
    let log = "case,activity,Amount,case:channel,channel,id,ID\n1,a,20,Web,Phone,1,2\n";
    let claim =
        "amount == 20 & \"CASE:Channel\" == \"Web\" & !(\"case:channel\" == \"Phone\") & ID == 2";
    run(log, "", &format!("known Phone\nassert t satisfies {claim}")).ends_with(0);
    // Only a lower-case `case:` prefix makes a column a trace attribute.
    let steps = "case,activity,Case:Stage\n1,a,new\n1,b,old\n";
    run(steps, "", "assert t satisfies X(\"Case:Stage\" == \"old\")").ends_with(0);
    run(log, "", "assert t satisfies AMOUNT > 50").ends_with(1).says("AMOUNT is 20");
    run(log, "", "assert t satisfies G !(Id == 1)").ends_with(1).says("no trace has the attribute");
}

#[test]
fn whatever_needs_a_length_of_time_asks_for_its_unit() {
    let log = "case,activity,time\n1,b,250\n1,a,0\n";
    run(log, "", "assert t satisfies a & F[1..1] b\nrules r = mine(t)").ends_with(0);
    let model = "automaton m {\n  start s\n  s -> s on a prob 0.5 mean 1s\n  s ends prob 0.5\n}\n";
    for statement in [
        "assert t satisfies G[..1s] !b",
        "show t where F[..1s] b",
        "show share(t, F[..1s] b)",
        "automaton m = learn(t)",
        &format!("{model}show outliers(t, m, 1)"),
    ] {
        run(log, "", statement).ends_with(2).says("log:2").says("`time_format`");
    }
    run(log, ", time_format: ms", "assert t satisfies F[250ms..250ms] b").ends_with(0);
    let sandbox = Sandbox::with(&[("log.csv", log), ("m.spoor", model)]);
    for command in ["convert log.csv --to xes", "score m.spoor log.csv", "learn automaton log.csv"]
    {
        sandbox.run(&format!("spoor {command}")).ends_with(2).says("`--time-format`");
    }
}

#[test]
fn the_logs_clock_passes_deadlines() {
    let log = "case,activity,time\n\
        lost,req,2024-05-02 09:00:00\n\
        edge,req,2024-05-02 17:59:58\n\
        other,tick,2024-05-02 18:00:00\n";
    let rule = "G(req -> F[..2s] resp)";
    for set in ["t", "t where req", "t without tick"] {
        run(log, "", &format!("assert ongoing({set}) satisfies {rule}"))
            .ends_with(1)
            .says(", 1 pending)")
            .says("lost (log:2): req at step 1 is not followed by resp within 2s: it has not come after 9h");
    }
    run(log, "", "assert ongoing(t) satisfies G(req -> F resp)").ends_with(0);
    // Time still passes during the steps that were dropped.
    let typed = format!(
        "traces u {{ req; tick after 1h }}\nassert ongoing(u without tick) satisfies {rule}"
    );
    run(log, "", &typed).ends_with(1);
}

#[test]
fn a_pending_verdict_reads_attributes_as_the_log_has_them() {
    let log = "case,activity,Weight\n1,SHIP,12 kg\n";
    let claim =
        "known check\nassert ongoing(t) satisfies G(ship & weight > 10 -> F(check & weight < 5))";
    run(log, ", ignore_case: true", claim).ends_with(0).says("(1 pending)");
    run(log, ", ignore_case: true", "assert ongoing(t) satisfies G !(ship & weight > 10)")
        .ends_with(1);
}
