//! Outliers, false alarms, and events that an automaton never saw.

use serde_json::{Value as Json, json};

use crate::sandbox::Sandbox;

const SOURCE: &str = "automaton source {
  start idle
  idle -> busy on open   prob 0.8 wait lognormal(median: 5s, sigma: 2)
  idle ends              prob 0.2
  busy -> busy on read   prob 0.6 wait 30% instant + 70% gamma(mean: 2s, shape: 4)
  busy -> idle on close  prob 0.39 mean 1s
  busy -> idle on cancel prob 0.01 mean 1m
}
";

/// The JSON result of the last statement of `spec`.
fn result(sandbox: &Sandbox, spec: &str) -> Json {
    sandbox.write("spec.spoor", spec);
    let run = sandbox.run("spoor run spec.spoor --format json").ends_with(0).json();
    run["results"].as_array().unwrap().last().unwrap().clone()
}

/// A log with a case for each word, and an event for each of its letters.
fn log(words: impl IntoIterator<Item = String>) -> String {
    let rows = |(case, word): (usize, String)| {
        word.chars().map(|event| format!("c{case},{event}\n")).collect::<String>()
    };
    "case,activity\n".to_owned() + &words.into_iter().enumerate().map(rows).collect::<String>()
}

/// Words with as many `a` as `b`, in an order that a small automaton cannot track.
fn balanced(count: usize) -> impl Iterator<Item = String> {
    let mut rng = spoor_model::rng::Rng::new(1);
    (0..count).map(move |_| {
        let mut letters: Vec<_> = "ab".repeat(5 + rng.below(20)).chars().collect();
        rng.shuffle(&mut letters);
        letters.into_iter().collect()
    })
}

#[test]
fn a_saved_automaton_ranks_by_counts_as_one_that_is_learned_in_the_spec() {
    let today = balanced(50).chain(["ab".repeat(12) + "a", "ababababxab".into()]);
    let sandbox = Sandbox::with(&[("normal.csv", &log(balanced(500))), ("today.csv", &log(today))]);
    sandbox.run("spoor learn automaton normal.csv --output m.spoor").ends_with(0);
    sandbox.run("spoor fmt --check m.spoor").ends_with(0);
    assert!(sandbox.read("m.spoor").contains("\n  count "));
    let [saved, fresh] = ["import \"m.spoor\"", "automaton model = learn(load(\"normal.csv\"))"]
        .map(|model| format!("{model}\nshow outliers(load(\"today.csv\"), model, 2)"))
        .map(|spec| result(&sandbox, &spec)["outliers"].clone());
    assert_eq!(saved, fresh);
    assert_eq!(saved[0]["reason"], "`x` at step 9 is an event that the automaton never saw");
    assert!(saved[0]["surprise"].is_null() && saved[0]["surprise_of_rest"].is_f64());
    assert_eq!((&saved[0]["cause"], &saved[0]["unseen"]), (&json!("symbol"), &json!(true)));
    assert_eq!(saved[1]["reason"], "it has 13 `a`, but 12 `b`");
    assert_eq!((&saved[1]["cause"], &saved[1]["step"]), (&json!("count"), &json!(25)));
}

#[test]
fn count_lines_are_formatted_and_checked() {
    let spec = |line| {
        format!(
            "automaton m {{\n  start count\n  count -> count on a prob 0.5\n  count ends          prob 0.5\n\n  {line}\n}}\n"
        )
    };
    let sandbox = Sandbox::with(&[("m.spoor", &spec("count a<=2*a+1   prob 99%"))]);
    sandbox.run("spoor fmt m.spoor").ends_with(0);
    assert_eq!(sandbox.read("m.spoor"), spec("count a <= 2 * a + 1 prob 99%"));
    for (line, error) in [
        ("count a == b prob 0.9", "the automaton has no symbol `b`"),
        ("count a == 1 prob 1", "above 0 and below 1"),
        ("count a == 1.5 prob 0.9", "a count is a whole number"),
        ("count a == 1", "`prob`"),
    ] {
        sandbox.write("m.spoor", spec(line));
        sandbox.run("spoor run m.spoor").ends_with(2).says(error).says("m.spoor:6");
    }
}

#[test]
fn the_rate_of_false_alarms_holds_wherever_the_normal_traces_come_from() {
    let sandbox = Sandbox::with(&[]);
    let start = format!(
        "{SOURCE}traces fresh = sample(source, 10000, seed: 1)
         automaton poor = learn(sample(source, 3000, seed: 2), max_states: 1)"
    );
    for arguments in ["source", "poor", "poor, against: sample(source, 3000, seed: 3)"] {
        let spec = format!("{start}\nshow count(outliers(fresh, {arguments}, false_alarms: 5%))");
        let flagged = result(&sandbox, &spec)["value"].as_f64().unwrap();
        assert!((380.0..620.0).contains(&flagged), "{arguments}: {flagged}");
    }
    let capped = format!("{start}\nshow count(outliers(fresh, source, 7, false_alarms: 5%))");
    assert_eq!(result(&sandbox, &capped)["value"], 7);
}

#[test]
fn a_rate_that_cannot_be_kept_is_an_error_with_a_hint() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("spoor learn automaton claims.csv --output m.spoor").ends_with(0);
    for (arguments, error, hint) in [
        ("flow", "takes 3 arguments, not 2", "with `false_alarms`"),
        ("flow, false_alarms: 0", "must be above 0", "`false_alarms: 1%`"),
        ("flow, false_alarms: 0.01%", "needs at least 9999 normal traces", "learn from more"),
        (
            "flow, false_alarms: 5%, against: load(\"claims.csv\", time: none)",
            "have no times",
            "`time: none`",
        ),
        ("model, false_alarms: 5%", "needs normal traces for a saved automaton", "`against: t`"),
    ] {
        let start =
            "import \"m.spoor\"\ntraces t = load(\"claims.csv\")\nautomaton flow = learn(t)";
        sandbox.write("spec.spoor", format!("{start}\nshow outliers(t, {arguments})"));
        sandbox.run("spoor run spec.spoor").ends_with(2).says(error).says(hint);
    }
}

#[test]
fn a_saved_automatons_own_traces_cannot_set_the_rate() {
    let mut rng = spoor_model::rng::Rng::new(2);
    let mut letter = |_| char::from(b'a' + (4.0 * rng.exponential()).min(25.0) as u8);
    let mut words = || log((0..300).map(|_| (0..8).map(&mut letter).collect()).collect::<Vec<_>>());
    let sandbox = Sandbox::with(&[("own.csv", &words()), ("new.csv", &words())]);
    sandbox.run("spoor learn automaton own.csv --method markov --output m.spoor").ends_with(0);
    let run = |normal| {
        let call = format!(
            "outliers(load(\"new.csv\"), model, false_alarms: 5%, against: load(\"{normal}\"))"
        );
        sandbox.write("spec.spoor", format!("import \"m.spoor\"\nshow {call}"));
        sandbox.run("spoor run spec.spoor")
    };
    run("own.csv").ends_with(2).says("was learned from the traces in `against`");
    run("new.csv").ends_with(0);
}

#[test]
fn score_and_kl_say_what_to_do_about_an_unseen_event() {
    let today = log(["abab".into(), "axbx".into()]);
    let sandbox = Sandbox::with(&[("normal.csv", &log(balanced(100))), ("today.csv", &today)]);
    sandbox.run("spoor learn automaton normal.csv --output m.spoor").ends_with(0);
    let score = "spoor score m.spoor today.csv";
    sandbox.run(score).ends_with(0).says("`x` in 1 trace").says("`--allow-unseen`");
    let [strict, lenient] = ["", " --allow-unseen"]
        .map(|flag| sandbox.run(&format!("{score} --format json{flag}")).ends_with(0).json());
    assert!(strict["log_likelihoods"][1].is_null() && lenient["log_likelihoods"][1].is_f64());
    assert_eq!(strict["unseen"], json!([{ "event": "x", "traces": 1 }]));

    let start = "import \"m.spoor\"\nautomaton today = learn(load(\"today.csv\"))";
    let kl = |option| result(&sandbox, &format!("{start}\nshow kl(today, model{option})"));
    assert!(kl("").to_string().contains("`allow_unseen: true`"));
    assert!(kl(", allow_unseen: true")["value"].is_f64());
}

#[test]
fn traces_that_are_all_alike_raise_no_alarm_but_a_broken_count_does() {
    let sandbox = Sandbox::with_examples();
    let spec = "automaton timer {
  start a
  a -> b on request prob 1
  b -> c on retry   prob 1 wait fixed(1h)
  c ends            prob 1
}
automaton m = learn(sample(timer, 1000))
traces late { request; retry after 89m }
assert count(outliers(sample(timer, 1000), m, false_alarms: 1%)) == 0
assert count(outliers(late, m, false_alarms: 1%)) == 1
show outliers(sample(timer, 1), m, 1)

automaton store {
  start s
  s -> s on allocate prob 0.45
  s -> s on stored   prob 0.45
  s ends             prob 0.1
  count stored == allocate prob 0.999
}
traces lost { allocate; allocate; stored }
assert count(outliers(lost, store, false_alarms: 5%)) == 1
";
    sandbox.write("alike.spoor", spec);
    let run = sandbox.run("spoor run alike.spoor").ends_with(0);
    assert!(run.stdout.contains("nothing in it is unusual"), "{}", run.stdout);
}
