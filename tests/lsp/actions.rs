//! Code actions and lenses.

use std::thread;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::editor::Editor;
use crate::text::{list, string};
use crate::{LOG, SETS, hard_sets};

const HABITS: &str = "open; work; close\nopen; work; work; close\nopen; close\n";

/// A little longer than the interval within which the server treats two clicks as a double click.
const DOUBLE_CLICK: Duration = Duration::from_millis(600);

impl Editor {
    fn lenses(&mut self) -> Vec<Value> {
        list(&self.request("textDocument/codeLens", self.document())).to_vec()
    }

    fn lens(&mut self, title: &str) -> Value {
        self.lenses().into_iter().find(|lens| lens["command"]["title"] == title).expect(title)["command"].take()
    }

    /// Clicks a lens, late enough not to make a double click with the one before.
    pub(crate) fn click(&mut self, title: &str) {
        thread::sleep(DOUBLE_CLICK);
        let command = self.lens(title);
        self.execute(&command);
    }

    /// Waits, and meanwhile agrees to any change that the server proposes.
    pub(crate) fn agree_until(&mut self, holds: impl Fn(&Self) -> bool) {
        self.wait_until(|editor| {
            if editor.question.is_some() {
                editor.answer(json!({ "title": "Apply" }));
            }
            holds(editor)
        });
    }

    pub(crate) fn actions(&mut self, mut params: Value) -> Vec<Value> {
        params["context"] = json!({ "diagnostics": [] });
        list(&self.request("textDocument/codeAction", params)).to_vec()
    }

    /// Takes the action whose title starts with `title`, and waits for the results of its edit.
    pub(crate) fn act(&mut self, around: &str, title: &str) {
        let version = self.buffer().version;
        let actions = self.actions(self.at(around));
        let action =
            actions.iter().find(|it| string(&it["title"]).starts_with(title)).expect(title);
        match action.get("edit") {
            Some(edit) => self.apply(edit),
            None => self.execute(&action["command"]),
        }
        self.agree_until(|editor| {
            editor.buffer().version > version || !editor.heard("window/showMessage").is_empty()
        });
        assert!(self.buffer().version > version, "{:?}", self.heard("window/showMessage"));
        self.settle();
        assert_eq!(self.buffer().status["errors"], 0, "{}", self.problems());
    }

    pub(crate) fn message(&mut self) -> String {
        self.wait_until(|editor| !editor.heard("window/showMessage").is_empty());
        string(&self.heard("window/showMessage")[0]["message"]).into()
    }
}

#[test]
fn lenses_are_the_likeliest_of_the_actions() {
    let spec = format!(
        "{SETS}traces marked {{\n  + x; y\n  - y; x\n}}
traces log = load(\"log.csv\")
traces busy_ones = good where F busy
formula served = G(req -> F grant)
formula guess = learn(bad, against: log)
formula padded = F F grant & true
assert log satisfies served
assert good satisfies served
assert served implies G(req -> X grant)
"
    );
    let mut editor = Editor::with_files(&[("log.csv", LOG)], &spec);
    let (lenses, mut shown) = (editor.lenses(), String::new());
    for (number, line) in
        spec.lines().enumerate().filter(|(_, line)| line.starts_with(char::is_alphabetic))
    {
        shown += &format!("{line}\n");
        for action in editor.actions(editor.at(line)) {
            let is_lens = lenses.iter().any(|it| {
                it["range"]["start"]["line"] == number && it["command"]["title"] == action["title"]
            });
            shown += &format!(
                "    {} {}\n",
                if is_lens { "lens  " } else { "action" },
                string(&action["title"])
            );
        }
    }
    assert_eq!(shown.matches("    lens").count(), lenses.len());
    assert_snapshot!(shown);
}

#[test]
fn a_misspelt_name_is_fixed() {
    let mut editor = Editor::with(&format!("{SETS}assert good satisfies F grnat\n"));
    editor.act("grnat", "Change to grant");
    assert_eq!(editor.hint("F grant"), "✓ 2 of 2 pass");
}

#[test]
fn the_events_of_a_raw_log_are_named() {
    let log =
        "May  2 10:00:00 host app[7]: opened file 1\nMay  2 10:00:09 host app[7]: closed file 1\n";
    let spec = "traces log = load(\"app.log\")\nassert log satisfies G(opened_file -> F[..5s] closed_file)\n";
    let mut editor = Editor::with_files(&[("app.log", log)], spec);
    editor.act("load", "Name the log's 2 events");
    assert!(editor.text().contains(r"opened_file: 'opened\s+file\s+(?<file>\S+)',  # 1 line"));
    assert_eq!(editor.hint("assert"), "✗ 1 of 1 fails");
}

#[test]
fn a_formula_is_learned_then_pinned() {
    let mut editor = Editor::with(SETS);
    editor.act("good", "Learn what separates good from bad");
    assert!(editor.text().ends_with("busy }\n\nformula why_good = learn(good, against: bad)\n"));
    editor.act("learn", "Insert alternatives");
    assert!(editor.text().contains("# 100% accurate, size "), "{}", editor.text());
    assert!(editor.hint("why_good_2").starts_with("✓ good: 2 of 2 pass"));
    editor.act("learn", "Replace with the result");
    assert_eq!(editor.hint("why_good ="), "✓ good: 2 of 2 pass · ✗ bad: 1 of 1 fails");
}

#[test]
fn the_events_that_chose_two_sets_are_left_out_of_learning() {
    let mut editor = Editor::with(
        "traces runs {\n  a; b; pass\n  a; a; fail\n}
traces passed = runs where F pass
traces failed = runs where F fail
",
    );
    editor.act("passed", "Learn what separates passed from failed");
    let hint = editor.hint("learn(passed without pass, against: failed without fail)");
    assert!(hint.starts_with("= ") && hint.contains("100% accurate"), "{hint}");
}

#[test]
fn a_result_keeps_its_meaning_in_its_place() {
    let mut editor = Editor::with(
        "traces t {\n  + {a, t}\n  - a\n  - t\n  - b\n}\nformula f = !learn(t, noise: 0, operators: \"&\")  # why\n",
    );
    let before = editor.hint("formula");
    editor.act("learn", "Replace");
    let text = editor.text();
    assert!(text.ends_with("= !(a & \"t\")  # why\nknown a, t\n"), "{text}");
    assert!(before.starts_with("✗ t: 1 of 4 fails") && editor.hint("formula") == before);
}

#[test]
fn an_automaton_is_learned_then_written_out() {
    let mut editor = Editor::with(&format!("traces t {{\n{}}}\n", HABITS.repeat(20)));
    editor.act("traces", "Learn an automaton");
    let learned = editor.hint("automaton t_model = learn(t)");
    editor.act("learn", "Replace");
    assert_eq!(editor.hint("automaton t_model {"), learned);
}

#[test]
fn mined_rules_are_inserted_and_hold() {
    let spec = format!("traces t {{\n{}}}\n", HABITS.repeat(10)).replace('\n', "\r\n");
    let mut editor = Editor::with(&spec);
    editor.act("traces", "Mine rules");
    let inserted = editor.text().strip_prefix(&spec).unwrap().to_owned();
    assert!(
        inserted.starts_with("\r\nrules t_rules = [\r\n  # ")
            && !inserted.replace("\r\n", "").contains('\n')
    );
    editor.set(&format!("{spec}{inserted}assert t satisfies t_rules"));
    editor.settle();
    assert_eq!(editor.buffer().status["passed"], 1);

    editor.set(&format!("{spec}rules t_rules = mine(t)\r\n"));
    editor.settle();
    editor.act("mine", "Replace");
    assert_eq!(editor.text(), spec + inserted.trim_start());
}

#[test]
fn counterexamples_are_copied_from_logs_and_proofs() {
    let spec = "traces log = load(\"log.csv\")\nassert log satisfies G(req -> F grant) # why?\nassert F a implies a\n";
    let mut editor = Editor::with_files(&[("log.csv", LOG)], spec);
    editor.act("assert log", "Copy a counterexample");
    editor.act("assert F", "Copy a counterexample");
    assert_snapshot!(editor.text());
}

#[test]
fn a_counterexample_keeps_the_attributes_that_the_spec_compares() {
    let spec = "traces log = load(\"log.csv\")\nassert log satisfies G !(amount > 25)\n";
    let mut editor = Editor::with_files(&[("log.csv", LOG)], spec);
    editor.act("assert log", "Copy a counterexample");
    assert!(editor.text().contains("grant(amount: 30)"), "{}", editor.text());
}

#[test]
fn each_doubt_has_a_fix_that_lets_the_assertion_be_checked() {
    let log = "case,activity,channel,crp\n1,Submit,Web,\n1,test,Web,240\n1,Pay,Web,\n2,SUBMIT,Web,\n2,Pay,Web,\n";
    for (before, title, after) in [
        ("assert t satisfies G(tset -> F Pay)", "Change to test", "G(test -> F Pay)"),
        (
            "# Why\nassert t satisfies G(refund -> F Pay)",
            "Declare refund as known",
            "\nknown refund\n# Why\n",
        ),
        ("known a\nassert t satisfies G !tests", "Declare tests as known", "\nknown a, tests\n"),
        (
            "assert t satisfies G(Submit -> F Pay)",
            "Ignore letter case",
            "\"log.csv\", ignore_case: true)",
        ),
        ("assert t satisfies G(Submit -> F Pay)", "Change to (", "G((Submit | SUBMIT) -> F Pay)"),
        ("assert t satisfies G !(cpr > 500)", "Change to crp", "G !(crp > 500)"),
        (
            "formula f = channel != \"web\" | F Pay\nassert t satisfies f",
            "Change to \"Web\"",
            "!= \"Web\"",
        ),
    ] {
        let spec = format!("traces t = load(\"log.csv\")\n{before}\n");
        let mut editor = Editor::with_files(&[("log.csv", log)], &spec);
        assert!(editor.hint("assert").starts_with("? not checked: "), "{before}");
        assert_eq!(editor.buffer().status["unchecked"], 1);
        editor.act("assert", title);
        assert!(editor.text().contains(after), "{}", editor.text());
        assert!(editor.hint("assert").starts_with('✓'), "{}", editor.text());
    }
}

#[test]
fn a_where_on_first_steps_has_a_fix() {
    let mut editor =
        Editor::with("traces t { register; test(crp: 240) }\nshow count(t where crp > 200)\n");
    editor.act("crp >", "Change to F(crp > 200)");
    assert_eq!(editor.hint("show"), "1");
}

#[test]
fn a_formula_is_simplified() {
    let mut editor = Editor::with("formula f = F F a & (F a | b)\n");
    editor.act("formula", "Simplify");
    assert_eq!(editor.text(), "formula f = F a\n");
    assert!(editor.actions(editor.at("formula")).is_empty());
}

#[test]
fn a_lens_finds_its_statement_after_other_edits() {
    let mut editor = Editor::with(&format!("traces t {{\n{}}}\n", HABITS.repeat(10)));
    let lens = editor.lens("Mine rules");
    editor.splice(0, 0, "traces first { x }\n");
    editor.execute(&lens);
    editor.wait_until(|editor| editor.text().contains("close\n}\n\nrules t_rules"));

    editor.replace("rules t_rules", "rules kept");
    editor.settle();
    let lens = editor.lens("Mine rules");
    editor.replace("traces t", "traces u");
    thread::sleep(DOUBLE_CLICK);
    editor.execute(&lens);
    assert_eq!(editor.message(), "Spoor: the spec has changed since this was offered; try again");
}

#[test]
fn slow_work_is_not_applied_to_a_statement_that_changed_meanwhile() {
    let mut editor = Editor::with(&format!(
        "{}formula why = learn(these, against: those, noise: 0, timeout: 50ms)\n",
        hard_sets()
    ));
    editor.click("Insert alternatives");
    editor.wait_for_status(|status| status["running"] == json!(["finding alternatives to why"]));
    editor.replace("learn(these, against: those, noise: 0, timeout: 50ms)", "F a");
    assert_eq!(editor.message(), "Spoor: the spec has changed since this was offered; try again");
    assert!(editor.heard("workspace/applyEdit").is_empty());
}

/// Returns the text once the server has handled every earlier command. Edits run in order, so this
/// waits for the edit of one more command.
fn final_text(editor: &mut Editor) -> String {
    thread::sleep(DOUBLE_CLICK);
    editor.act("traces end", "Mine rules");
    assert_eq!(editor.heard("window/showMessage"), [] as [&Value; 0]);
    editor.text()
}

#[test]
fn a_double_click_on_any_lens_acts_once() {
    let spec = format!(
        "{SETS}traces habits {{\n{}}}
traces marked {{\n  + x; y\n  - y; x\n}}
traces log = load(\"log.csv\")
formula guess = learn(good, against: bad)
assert log satisfies G(req -> F grant)
assert good satisfies G(req -> X grant)
traces end {{\n{0}}}
",
        HABITS.repeat(10)
    );
    let after = |title: &str, clicks: &dyn Fn(&mut Editor, &Value)| {
        let mut editor = Editor::with_files(&[("log.csv", LOG)], &spec);
        let lenses = editor.lenses();
        let mut same = lenses.iter().map(|it| &it["command"]).filter(|it| it["title"] == title);
        let lens = if title.starts_with("Repair") { same.next_back() } else { same.next() };
        clicks(&mut editor, lens.expect(title));
        editor.agree_until(|editor| editor.buffer().version > 0);
        final_text(&mut editor)
    };
    for title in [
        "Mine rules",
        "Learn what separates + from -",
        "Replace with the result",
        "Insert alternatives",
        "Repair the formula",
        "Copy a counterexample into the spec",
    ] {
        let once = after(title, &|editor, lens| editor.execute(lens));
        let at_once = after(title, &|editor, lens| {
            editor.ask("workspace/executeCommand", lens.clone());
            editor.execute(lens);
        });
        // On a busy machine, the second click can arrive long after the edit.
        let late = after(title, &|editor, lens| {
            editor.execute(lens);
            editor.agree_until(|editor| editor.buffer().version > 0);
            thread::sleep(DOUBLE_CLICK);
            editor.execute(lens);
        });
        assert_eq!([&at_once, &late], [&once; 2], "{title}");
    }
}

#[test]
fn the_second_click_is_ignored_if_it_lands_on_another_lens() {
    let mut editor = Editor::with(&format!("{SETS}traces end {{\n{}}}\n", HABITS.repeat(10)));
    let lenses = [editor.lens("Learn what separates good from bad"), editor.lens("Mine rules")];
    lenses.iter().for_each(|lens| _ = editor.ask("workspace/executeCommand", lens.clone()));
    editor.wait_until(|editor| editor.text().contains("why_good"));
    assert_eq!(final_text(&mut editor).matches("rules end_rules").count(), 1);
}

#[test]
fn a_command_that_is_sent_twice_acts_once_and_can_be_used_again_after_an_undo() {
    let spec = format!("{SETS}traces habits {{\n{0}}}\ntraces end {{\n{0}}}\n", HABITS.repeat(10));
    let mut editor = Editor::with(&spec);
    for _ in 0..2 {
        let actions = editor.actions(editor.at("habits"));
        let command = &actions.iter().find(|it| it["title"] == "Mine rules").unwrap()["command"];
        editor.ask("workspace/executeCommand", command.clone());
        editor.execute(command);
        editor.wait_until(|editor| editor.text().contains("habits_rules"));
        editor.execute(command);
        assert_eq!(final_text(&mut editor).matches("rules habits_rules").count(), 1);
        editor.set(&spec);
        editor.settle();
    }
}

#[test]
fn an_unanswered_edit_does_not_block_later_edits() {
    let mut editor = Editor::with(&format!("traces t {{\n{}}}\n", HABITS.repeat(10)));
    editor.ignores_edits = true;
    editor.click("Mine rules");
    assert!(editor.message().starts_with("Spoor: the editor has not confirmed the change"));

    // A late answer does no harm either.
    let request = editor.heard.iter().find(|it| it["method"] == "workspace/applyEdit").unwrap();
    let late = json!({ "id": request["id"], "result": { "applied": false } });
    editor.connection.send(late);
    editor.ignores_edits = false;
    editor.heard.clear();
    editor.act("traces t", "Mine rules");
    assert!(editor.text().contains("rules t_rules"));
}
