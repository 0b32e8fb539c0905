//! Reading files as users have them, all the way to a verdict.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const RAW: &str = "\
Feb 28 23:59:58 gate login[41]: refused password for ann from 10.0.0.1
Feb 28 23:59:59 gate login[41]: refused password for bob from 10.0.0.2
Mar  1 00:00:03 gate login[42]: it's all (over)
";

#[test]
fn what_stats_suggests_for_a_raw_log_reads_it() {
    let sandbox = Sandbox::with(&[("auth.log", RAW)]);
    let stats = sandbox.run("spoor stats auth.log --zone +01:00 --format json").ends_with(0).json();
    let load = stats["load"].as_str().unwrap();
    sandbox.write("order.spoor", format!("{load}\nassert log satisfies X X it_all_over\n"));
    sandbox.write("time.spoor", format!("{load}\nassert log satisfies F[..1m] it_all_over\n"));
    sandbox.run("spoor fmt --check order.spoor").ends_with(0);
    assert_snapshot!(sandbox.transcript(&[
        "spoor stats auth.log",
        "spoor run order.spoor",
        "spoor run time.spoor",
        "spoor eval auth.log --formula 'F bad'",
        r"spoor eval auth.log --events 'bad=refused .* from (?<case>\S+)' --formula 'F bad'",
        "spoor eval auth.log --events 'bad=denied' --formula 'G !bad'",
    ]));
}

#[test]
fn a_step_s_attribute_hides_its_trace_s() {
    let log = "case,activity,case:who,who,size\n1,a,ann,bob,1\n1,b,ann,,2\n";
    let sandbox = Sandbox::with(&[("log.csv", log)]);
    let rule = r#"who == "bob" & !(who == "ann") & X(who == "ann") & G("case:who" == "ann")"#;
    sandbox.run(&format!("spoor eval log.csv --formula '{rule}'")).ends_with(0);
    let stats = sandbox.run("spoor stats log.csv --format json").json();
    assert_eq!(stats["case_attributes"], serde_json::json!(["who"]));
    assert_eq!(stats["step_attributes"], serde_json::json!(["who", "size"]));
}

#[test]
fn a_raw_log_may_be_coloured_or_empty() {
    let line = |time, text| format!("\x1b[32m{time}\x1b[0m job \x1b[1;31m{text}\x1b[m\n");
    let log = line("2024-03-01 09:00:00", "began") + &line("2024-03-03 09:00:00", "ended");
    let sandbox = Sandbox::with(&[("ci.log", &log), ("new.log", "")]);
    let rule = "--events 'a=job began$' --events 'b=job ended$' --formula 'a & F[2d..2d] b'";
    sandbox.run(&format!("spoor eval ci.log {rule}")).ends_with(0);
    sandbox.run(&format!("spoor eval new.log {rule}")).ends_with(1).says("the log has no events");
}

#[test]
fn a_message_of_one_key_and_numbers_gets_a_template() {
    let log = "2024-03-01 09:00:00 speed:3 14 0\n2024-03-01 09:00:05 speed:4 15 0\n";
    Sandbox::with(&[("car.log", log)]).run("spoor stats car.log").says(r"'speed:(?<speed>\S+)'");
}

#[test]
fn full_width_digits_are_a_number() {
    let sandbox = Sandbox::with(&[("log.csv", "case,activity,yen\n1,a,１２５０．５\n1,b,－７\n")]);
    sandbox.run("spoor eval log.csv --formula 'yen == 1250.5 & X(yen == -7)'").ends_with(0);
}
