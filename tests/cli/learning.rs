//! How a learned formula is reported.

use insta::assert_snapshot;
use serde_json::json;
use spoor_model::rng::Rng;

use crate::sandbox::Sandbox;

/// Writes `runs.spoor`. `with` and `without` count the positive and the negative traces with and
/// without `alarm`.
fn alarms(with: [usize; 2], without: [usize; 2]) -> Sandbox {
    let lines = |steps, [positives, negatives]: [usize; 2]| {
        format!("  + {steps}\n").repeat(positives) + &format!("  - {steps}\n").repeat(negatives)
    };
    let traces = lines("start; alarm; stop", with) + &lines("start; work; stop", without);
    Sandbox::with(&[("runs.spoor", &format!("traces runs {{\n{traces}}}\n"))])
}

const LEARN: &str = "spoor learn formula runs.spoor --operators F";

#[test]
fn a_rule_is_told_by_the_rates_on_its_two_sides() {
    let sandbox = alarms([68, 32], [24, 176]);
    assert_snapshot!(sandbox.transcript(&[LEARN, &format!("{LEARN} --holdout 25%")]));
}

#[test]
fn json_has_the_rates_and_the_counts() {
    let sandbox = alarms([68, 32], [24, 176]);
    let learned = sandbox.run(&format!("{LEARN} --format json")).json();
    let expected = json!({
        "found": true,
        "matching_rate": 0.68,
        "rest_rate": 0.12,
        "base_rate": 92.0 / 300.0,
        "balanced_accuracy": (68.0 / 92.0 + 176.0 / 208.0) / 2.0,
        "true_positives": 68,
        "false_positives": 32,
        "false_negatives": 24,
        "true_negatives": 176,
    });
    for (key, value) in expected.as_object().unwrap() {
        let is_near = learned[key].as_f64().zip(value.as_f64()).map(|(a, b)| (a - b).abs() < 1e-12);
        assert!(is_near.unwrap_or(learned[key] == *value), "{key} in {learned}");
    }
    let held = sandbox.run(&format!("{LEARN} --holdout 25% --format json")).json();
    let matches = |it: &serde_json::Value| it["true_positives"].as_u64().unwrap();
    assert_eq!(matches(&held) + matches(&held["holdout"]), 68);
    assert_eq!(held["unexplained"].as_array().unwrap().len(), 56);
}

#[test]
fn labels_are_doubted_only_if_the_errors_are_few() {
    alarms([99, 1], [1, 99]).run(LEARN).says("2 cases (1%) may have the wrong label");
    // The errors are a small share of all traces, but half of the positive traces.
    alarms([15, 0], [15, 970]).run(LEARN).says("15 cases (1.5%) are not explained by this rule");
}

#[test]
fn a_rule_that_accuses_no_label_still_lists_what_it_misses() {
    let sandbox = alarms([40, 60], [4, 296]);
    let learned = sandbox.run(&format!("{LEARN} --format json")).json();
    assert_eq!(learned["suspects"], json!([]));
    assert_eq!(learned["unexplained"].as_array().unwrap().len(), 64);
    sandbox.run(LEARN).says("is positive, but alarm never occurs").says("is negative, but alarm");
}

#[test]
fn what_chance_explains_is_no_rule_and_passes_no_assertion() {
    let sandbox = alarms([12, 88], [12, 88]);
    let learned = sandbox.run(&format!("{LEARN} --format json")).json();
    assert!(learned["found"] == false && learned["formula"].is_string(), "{learned}");
    let declared = "import \"runs.spoor\"\nformula why = learn(runs)\n";
    sandbox.write("declared.spoor", declared);
    sandbox.write("used.spoor", format!("{declared}assert accuracy(why, runs) >= 85%\n"));
    let lines = [LEARN, "spoor run declared.spoor", "spoor run used.spoor"];
    assert_snapshot!(sandbox.transcript(&lines));
    let report = sandbox.run("spoor report declared.spoor --output page.html").ends_with(0);
    let page = sandbox.read("page.html");
    assert!(page.contains("no rule found") && !page.contains("that it rejects"), "{report}");
}

#[test]
fn a_formula_that_has_to_fit_is_shown_whatever_chance_says() {
    let mut rng = Rng::new(1);
    let line = |index: usize| {
        let steps: Vec<_> = (0..12).map(|_| rng.pick(&["a", "b", "c", "d"])).collect();
        format!("  {} {}\n", ["+", "-"][index % 2], steps.join("; "))
    };
    let traces = format!("traces runs {{\n{}}}\n", (0..60).map(line).collect::<String>());
    let sandbox = Sandbox::with(&[("runs.spoor", &traces)]);
    sandbox.run("spoor learn formula runs.spoor --noise 0").says("of the rest · may be chance");
}

#[test]
fn a_few_traces_give_a_rule_on_weak_evidence() {
    alarms([2, 0], [0, 2]).run(LEARN).says("F alarm").says("of the rest · weak evidence");
}
