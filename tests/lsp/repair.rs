//! The repair of a formula: what it respects, and how the user is asked.

use std::fs::File;
use std::io::Write;

use insta::assert_snapshot;
use serde_json::{Value, json};
use spoor_model::rng::Rng;

use crate::editor::Editor;
use crate::text::string;
use crate::{SETS, hard_sets};

const SERVED: &str = "traces web { req; grant }
traces api { req; ack }
formula served = G(req -> F grant)
assert api satisfies served
";

impl Editor {
    /// Starts the repair at `around`, and returns its preview, or the message that there is none.
    fn start_repair(&mut self, around: &str) -> Result<String, String> {
        self.heard.clear();
        let actions = self.actions(self.at(around));
        let repair = actions.iter().find(|it| string(&it["title"]).starts_with("Repair"));
        self.execute(&repair.expect("a repair is offered")["command"]);
        self.wait_until(|it| it.question.is_some() || !it.heard("window/showMessage").is_empty());
        match &self.question {
            Some(question) => Ok(string(&question["params"]["message"]).into()),
            None => Err(self.message()),
        }
    }

    fn apply_repair(&mut self) {
        let version = self.buffer().version;
        self.answer(json!({ "title": "Apply" }));
        self.wait_until(|editor| editor.buffer().version > version);
        self.settle();
    }
}

#[test]
fn a_failing_formula_is_repaired_where_it_is_declared() {
    let claims = "assert good satisfies served\nassert bad violates served\n";
    let mut editor =
        Editor::with(&format!("{SETS}formula served = G(req -> X grant)  # stays\n{claims}"));
    editor.act("assert good", "Repair the formula");
    assert!(editor.text().ends_with(&format!("  # stays\n{claims}")));
    assert_eq!(editor.buffer().status["passed"], 2, "{}", editor.text());
}

#[test]
fn a_formula_is_repaired_to_fit_labels() {
    let mut editor = Editor::with(
        "traces t {\n  + a; b\n  + a; c; b\n  - a; c\n}\nformula f = G(a -> X b)\nshow accuracy(f, t)",
    );
    let preview = editor.start_repair("formula").unwrap();
    assert!(preview.ends_with("On the 3 traces of `t`, its errors go from 1 to 0."), "{preview}");
    editor.apply_repair();
    assert_eq!(editor.hint("show"), "100% (3 of 3 traces)");
}

#[test]
fn a_repair_respects_every_kind_of_assertion() {
    let mut shown = String::new();
    for others in [
        "assert web satisfies served",
        "traces lost { req; idle; ack }\nassert web satisfies served\nassert lost violates served",
        "formula wrapped = F req -> served\nassert web satisfies wrapped",
        "assert web satisfies [served, F req]",
        "assert count(web where served) == 1",
        "assert (web where served) satisfies F grant",
        "assert share(web, served) == 100%",
        "assert G(req -> F grant) implies served",
        "traces late { idle; req; ack }\nassert count(late where served) == 0",
        "traces late { idle; req; ack }\nformula denied = !served\nassert late satisfies denied",
        "assert served implies G(req -> F grant | F idle)",
        "assert served equivalent G(req -> F grant)",
        "assert api violates served",
    ] {
        let mut editor = Editor::with(&format!("{SERVED}{others}\n"));
        let passed = editor.buffer().status["passed"].as_u64().unwrap();
        let outcome = editor.start_repair("assert api");
        if outcome.is_ok() {
            editor.apply_repair();
            assert_eq!(editor.buffer().status["passed"], passed + 1, "{}", editor.text());
        }
        shown += &format!("══ {others}\n{}\n\n", outcome.unwrap_or_else(|message| message));
    }
    assert_snapshot!(shown);
}

#[test]
fn a_repair_respects_the_specs_that_import_the_formula() {
    let user = "import \"spec.spoor\"\nassert share(web, served) == 100%\n";
    let mut editor = Editor::with_files(&[("user.spoor", user)], SERVED);
    let preview = editor.start_repair("assert api").unwrap();
    assert!(preview.contains("== 100%` in user.spoor is unchanged: ✓"), "{preview}");
    editor.apply_repair();
    editor.open("user.spoor", user);
    editor.settle();
    assert_eq!(editor.buffer().status["passed"], 1);
}

/// The only repair of `small` raises its limit to 5. It then accepts `low` too, but never `high`.
const LIMIT: &str = "traces own { a(x: 5) }
traces mixed {
  fine: a(x: 1, team: \"p\")
  low: b(x: 4, team: \"q\")
  high: c(x: 9, team: \"q\")
}
formula small = G(true as s -> s.x <= 2)
assert own satisfies small
";

#[test]
fn a_failing_assertion_may_get_better_but_not_worse() {
    let mut wrong = Vec::new();
    for (other, is_allowed) in [
        ("assert share(mixed, small) >= 95%", true),
        ("assert share(mixed, small) <= 5%", false),
        ("assert !(share(mixed, small) < 95%)", true),
        ("assert !(share(mixed, small) > 5%)", false),
        ("assert share(mixed, small) >= 95% & count(mixed) == 3", true),
        ("assert count(mixed) == 0 & share(mixed, small) <= 50%", false),
        ("assert share(mixed, small) > 5% -> count(mixed) == 0", false),
        ("let rare = share(mixed, small) <= 5%\nassert rare", false),
        ("assert share(mixed, small, by: team) >= 95%", true),
        ("assert share(mixed, small, by: team) <= 5%", false),
        ("assert mixed satisfies small | F a", true),
        ("assert (mixed where !small) satisfies F a", true),
        ("assert (mixed where small) satisfies F a", false),
    ] {
        let outcome = Editor::with(&format!("{LIMIT}{other}\n")).start_repair("assert own");
        if outcome.is_ok() != is_allowed {
            wrong.push((other, outcome));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_repair_does_not_swap_the_traces_that_fail() {
    let pair = "traces pair {\n  a(x: 4)\n  b(x: 4)\n}\n";
    for other in ["pair satisfies small <-> F a", "(pair where (small <-> F a)) satisfies F c"] {
        let mut editor = Editor::with(&format!("{LIMIT}{pair}assert {other}\n"));
        assert_eq!(editor.buffer().status["failed"], 2, "{other}");
        let message = editor.start_repair("assert own").unwrap_err();
        assert!(message.starts_with("Spoor: no repair was found."), "{message}");
    }
}

#[test]
fn a_repair_does_not_turn_a_failure_into_not_checked() {
    let other = "assert own satisfies small & G(A -> F a)\n";
    let mut editor = Editor::with(&format!("{LIMIT}{other}"));
    assert_eq!(editor.buffer().status["failed"], 2);
    assert!(editor.start_repair("assert own").is_err());
    editor.replace("<= 2", "<= 5");
    editor.settle();
    assert_eq!(editor.buffer().status["unchecked"], 1);
}

#[test]
fn a_repair_is_tried_again_when_it_is_applied() {
    let log = "case,activity,x\n1,a,9\n";
    let spec = format!(
        "import \"lib.spoor\"\n{LIMIT}assert bad violates small\n\
         assert load(\"log.csv\") violates small\n"
    );
    for (name, text, is_applied) in [
        ("user.spoor", "import \"spec.spoor\"\nassert count(own where small) == 0\n", false),
        ("lib.spoor", "traces bad { a(x: 4) }\n", false),
        ("log.csv", "case,activity,x\n22,a,4\n", false),
        ("log.csv", &format!("{log}2,a,4\n"), false),
        ("log.csv", &format!("{log}2,a,8\n"), true),
    ] {
        let files = [("lib.spoor", "traces bad { a(x: 9) }\n"), ("log.csv", log)];
        let mut editor = Editor::with_files(&files, &spec);
        editor.start_repair("assert own").unwrap();
        if text.starts_with(log) {
            let mut file = File::options().append(true).open(editor.path(name)).unwrap();
            file.write_all(&text.as_bytes()[log.len()..]).unwrap();
        } else {
            editor.write(name, text);
        }
        editor.answer(json!({ "title": "Apply" }));
        editor.wait_until(|it| it.text() != spec || !it.heard("window/showMessage").is_empty());
        assert_eq!(editor.text() != spec, is_applied, "{text}");
        assert!(is_applied || editor.message().starts_with("Spoor: the repair was not applied."));
    }
}

#[test]
fn two_repairs_of_one_formula_can_run_at_once() {
    let mut editor = Editor::with(&format!("{}formula f = F(a & X b)\n", hard_sets()));
    let mut repairs = editor.actions(editor.at("formula f"));
    repairs.retain(|it| string(&it["title"]).starts_with("Repair"));
    assert_eq!(repairs.len(), 2);
    for repair in repairs {
        editor.ask("workspace/executeCommand", repair["command"].clone());
    }
    let mut questions = 0;
    editor.wait_until(|editor| {
        questions += editor.question.take().iter().count();
        questions + editor.heard("window/showMessage").len() == 2
    });
}

#[test]
fn a_threshold_is_not_moved_to_where_the_rule_no_longer_fires() {
    let traces = "traces t {\n  lab(CRP: 250)\n  lab(CRP: 570)\n  lab(CRP: 300); icu\n}\n";
    for rule in [
        "G(CRP > 200 -> F icu)",
        "G(!(CRP > 200) | F icu)",
        "F(CRP > 200) -> F icu",
        "F lab & G(CRP > 200 -> F icu)",
        "G(CRP > 200 & count(lab) < 9 -> F icu)",
        "response(CRP > 200, icu)",
    ] {
        let mut editor = Editor::with(&format!("{traces}assert t satisfies {rule}\n"));
        match editor.start_repair("assert") {
            Ok(preview) => assert_eq!(preview.matches("CRP > 200").count(), 3, "{preview}"),
            Err(message) => {
                assert!(message.starts_with("Spoor: no repair was found."), "{message}")
            }
        }
    }
}

#[test]
fn a_repair_still_asks_for_something_when_the_rule_fires() {
    // `F lab` would pass, but only a `lab` step has a `CRP`, so that rule could never fail.
    let traces = "traces t {\n  lab(CRP: 250)\n  idle; lab(CRP: 570)\n}\n";
    let mut editor = Editor::with(&format!("{traces}assert t satisfies G(CRP > 200 -> F icu)\n"));
    let outcome = editor.start_repair("assert");
    assert!(!outcome.as_ref().is_ok_and(|it| it.contains("lab")), "{outcome:?}");
}

#[test]
fn nothing_changes_until_the_user_agrees() {
    let mut editor = Editor::with(SERVED);
    for refusal in [json!({ "title": "Cancel" }), Value::Null] {
        editor.start_repair("assert").unwrap();
        editor.answer(refusal);
        editor.request("textDocument/codeLens", editor.document());
        assert_eq!(editor.text(), SERVED);
    }

    editor.start_repair("assert").unwrap();
    editor.set(&format!("{SERVED}assert web satisfies served\n"));
    editor.answer(json!({ "title": "Apply" }));
    assert!(editor.message().starts_with("Spoor: the spec has changed"));
    assert_eq!(editor.buffer().version, 1);
}

#[test]
fn an_editor_that_cannot_ask_is_shown_the_repair() {
    let mut editor = Editor::with(SERVED);
    let preview = editor.start_repair("assert").unwrap();
    let id = editor.question.take().unwrap()["id"].take();
    editor.connection.send(json!({ "id": id, "error": { "code": -32601, "message": "unknown" } }));
    assert!(editor.message().starts_with(&preview));
    assert_eq!(editor.text(), SERVED);
}

#[test]
fn a_preview_is_short_and_has_no_links() {
    let spec =
        SERVED.replace("ack", "\"[ack](command:x)\"") + &"assert api satisfies served\n".repeat(40);
    let preview = Editor::with(&spec).start_repair("assert").unwrap();
    assert!(preview.contains("\"[ack] (command:x)\""), "{preview}");
    assert!(preview.ends_with(" more assertions, of which none gets worse."), "{preview}");
    assert!(preview.chars().count() <= 1000);
}

/// Three sets, a rule `f`, an assertion of it on the first set, and a few other assertions that use it.
fn random_spec(rng: &mut Rng) -> String {
    let event = |rng: &mut Rng| rng.pick(&["a", "b", "c", "d"]);
    let mut spec = String::from("known a, b, c, d\n");
    for set in ["s", "t", "u"] {
        spec += &format!("traces {set} {{\n");
        for _ in 0..=rng.below(3) {
            let steps =
                (0..2 + rng.below(3)).map(|_| format!("{}(x: {})", event(rng), rng.below(9)));
            spec += &format!("  {}\n", steps.collect::<Vec<_>>().join("; "));
        }
        spec += "}\n";
    }
    let (trigger, operator) = (rng.pick(&["a", "b", "x > 4"]), rng.pick(&["F", "X", "O", "N !"]));
    let rule = format!("G({trigger} -> {operator} {})", rng.pick(&["c", "d"]));
    spec +=
        &format!("formula f = {rule}\nformula g = f | G {}\nassert s satisfies f\n", event(rng));
    for _ in 0..4 {
        let (set, verb) = (rng.pick(&["t", "u"]), rng.pick(&["satisfies", "violates"]));
        spec += &match rng.below(6) {
            0 | 1 => format!("assert {set} {verb} f\n"),
            2 => format!("assert {set} {verb} g\n"),
            3 => format!("assert ({set} where f) {verb} F {}\n", event(rng)),
            4 => format!("assert share({set}, f) {} 50%\n", rng.pick(&["<", ">="])),
            _ => format!("assert {rule} implies f\n"),
        };
    }
    spec
}

#[test]
fn a_repair_never_breaks_a_passing_assertion_or_makes_the_rule_vacuous() {
    let (mut editor, mut repairs) = (Editor::with(""), 0);
    for seed in 0..80 {
        editor.set(&random_spec(&mut Rng::new(seed)));
        editor.settle();
        if !editor.hint("assert s").starts_with('✗') || editor.start_repair("assert s").is_err() {
            continue;
        }
        let before = editor.hinted();
        editor.apply_repair();
        let after = editor.hinted();
        let context = format!("seed {seed}:\n{before}\n{after}");
        for (old, new) in before.lines().zip(after.lines()).filter(|it| it.0.starts_with("assert"))
        {
            assert!(!old.contains("«✓") || new.contains("«✓"), "{context}");
        }
        // The rule fires on `s` only if some trace there fails it when its consequence is `false`.
        let text = editor.text();
        let rule = text.lines().find_map(|line| line.strip_prefix("formula f = ")).unwrap();
        editor.set(&format!("{text}assert s satisfies {} # never\n", without_consequence(rule)));
        editor.settle();
        assert!(editor.hint("# never").starts_with('✗'), "{context}");
        repairs += 1;
    }
    assert!(repairs >= 20, "only {repairs} repairs");
}

/// `rule` with `false` on the right of its first `->`.
fn without_consequence(rule: &str) -> String {
    let (left, right) = rule.split_once(" -> ").unwrap_or_else(|| panic!("{rule} has no trigger"));
    let mut depth = 0;
    let end = right.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0
    });
    format!("{left} -> false{}", &right[end.unwrap_or(right.len())..])
}
