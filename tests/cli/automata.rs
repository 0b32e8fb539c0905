//! Learning, saving and scoring automata.

use crate::sandbox::Sandbox;

#[test]
fn a_saved_model_is_formatted_and_gives_the_very_same_scores() {
    let sandbox = Sandbox::with_examples();
    for method in ["auto", "aslearner", "markov"] {
        let learn = format!("spoor learn automaton claims.csv --method {method} --output m.spoor");
        sandbox.run(&learn).ends_with(0);
        sandbox.run("spoor fmt --check m.spoor").ends_with(0);
        let fresh = format!("automaton m = learn(load(\"claims.csv\"), method: {method})");
        sandbox.write("fresh.spoor", fresh);
        let [saved, fresh] = ["m", "fresh"].map(|model| {
            let score = format!("spoor score {model}.spoor claims.csv --format json");
            sandbox.run(&score).ends_with(0).json()
        });
        assert!(saved["mean"].is_f64() && saved["impossible"] == serde_json::json!([]));
        assert_eq!(saved, fresh, "{method}");
    }
}

#[test]
fn the_default_method_beats_a_markov_chain_on_held_out_words() {
    let sandbox = Sandbox::with_examples();
    let [learned, chain] = ["auto", "markov"].map(|method| {
        let learn = format!("spoor learn automaton words.dat --method {method} --holdout 25%");
        sandbox.run(&format!("{learn} --format json")).ends_with(0).json()
    });
    assert_eq!(learned["states"], 2);
    assert!(learned["holdout"].as_f64().unwrap() > chain["holdout"].as_f64().unwrap());
}

#[test]
fn a_files_name_asks_for_a_graph() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("spoor learn automaton words.dat --output m.dot").ends_with(0);
    let printed = sandbox.run("spoor learn automaton words.dat --format dot").stdout;
    assert!(printed.starts_with("digraph"));
    assert_eq!(sandbox.read("m.dot"), printed);
}

const DESK: &str = "automaton desk {
  start new
  clock 1s

  new -> open on ticket prob 1

  open -> open on note prob 0.5 wait 30% instant + 70% lognormal(median: 5m, sigma: 0.8)
  open -> done on shut prob 0.4 wait gamma(mean: 2h, shape: 5)
  open ends            prob 0.1

  done ends prob 1
}
traces tickets = sample(desk, 3000, seed: 1)
";

#[test]
fn waits_survive_a_sample_a_log_and_learning() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("desk.spoor", DESK);
    sandbox.run("spoor fmt --check desk.spoor").ends_with(0);
    sandbox.run("spoor convert desk.spoor tickets.csv").ends_with(0);
    assert!(!sandbox.read("tickets.csv").contains(",\n"), "a case of one step has its time");

    let learned =
        sandbox.run("spoor learn automaton tickets.csv --format json").ends_with(0).json();
    assert_eq!(learned["clock"], 1.0);
    let edge = |event: &str| {
        learned["transitions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["on"] == event && it["prob"].as_f64() > Some(0.3))
            .unwrap()
    };
    assert!(edge("ticket")["wait"].is_null() && edge("ticket")["mean"].is_null());
    let [note, shut] = ["note", "shut"].map(edge);
    let family = |edge: &serde_json::Value, part: usize| {
        &learned["waits"][edge["wait"].as_u64().unwrap() as usize][part]["family"]
    };
    assert_eq!(
        [family(note, 0), family(note, 1), family(shut, 0)],
        ["instant", "lognormal", "gamma"]
    );
    assert!((shut["mean"].as_f64().unwrap() / 7_200.0 - 1.0).abs() < 0.05);
    assert!(shut["median"].as_f64() < shut["mean"].as_f64());

    sandbox.write("near.spoor", format!("{DESK}automaton m = learn(tickets)\nshow kl(desk, m)\n"));
    let run = sandbox.run("spoor run near.spoor --format json").ends_with(0).json();
    let kl = &run["results"][3];
    let [timing, error] = ["timing", "error"].map(|key| kl[key].as_f64().unwrap());
    assert!(timing < 0.01 && 0.0 < error && error < timing / 10.0, "{kl}");
}
