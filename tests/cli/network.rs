//! `--method gnn` and its options.

use spoor_learner::gnn::OPTIONS;

use crate::sandbox::Sandbox;

const RUNS: &str = "traces runs {
  + req; grant
  + idle; req; busy; grant
  + idle; idle
  - req; busy
  - grant; req
}
";

fn learn(options: &str) -> String {
    format!("spoor learn formula runs.spoor --method gnn --format json {options}")
}

#[test]
fn every_option_reaches_the_network() {
    let sandbox = Sandbox::with(&[("runs.spoor", RUNS)]);
    let network = |options: &[(&str, &str)]| {
        let flags: String = options.iter().map(|(name, to)| format!("--{name} {to} ")).collect();
        sandbox.run(&learn(&flags)).json()["network"].take()
    };
    let default = [("restarts", "1"), ("epochs", "4")];
    let paper = [("recipe", "paper"), ("rate", "0.02"), ("spread", "2"), ("epochs", "20")];
    let changes = [
        ("recipe", "paper"),
        ("rows", "4"),
        ("propositions", "1"),
        ("epochs", "0"),
        ("restarts", "3"),
        ("batch", "1"),
        ("rate", "0.2"),
        ("leak", "0.3"),
        ("sparsity", "1"),
        ("confinement", "0"),
        ("sharpness", "2"),
        ("spread", "0.5"),
        ("jitter", "1"),
        ("readings", "1"),
    ];
    assert!(OPTIONS.iter().map(|option| option.0).eq(changes.map(|change| change.0)));
    for change in changes {
        // The default recipe does not use `confinement`.
        let usual = if change.0 == "confinement" { &paper[..] } else { &default };
        let others = usual.iter().copied().filter(|(name, _)| *name != change.0);
        assert_ne!(
            network(&others.chain([change]).collect::<Vec<_>>()),
            network(usual),
            "{change:?}"
        );
    }
}

#[test]
fn a_formula_to_start_from_is_refined_and_its_row_is_named() {
    let sandbox = Sandbox::with(&[("runs.spoor", RUNS)]);
    let learned = sandbox.run(&learn("--from 'G(req -> X grant)' --restarts 4")).json();
    assert_eq!(learned["accuracy"], 1.0, "{learned}");
    let network = &learned["network"];
    assert!(
        network["rows"].as_array().unwrap().iter().any(|row| row["number"] == network["source"])
    );
}
