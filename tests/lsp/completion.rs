//! Completion, learned suggestions and signature help.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::editor::{Editor, SPEC};
use crate::text::{self, list, string};
use crate::{LOG, SETS};

/// How many labels of each list a snapshot shows.
const SHOWN: usize = 12;

fn with_data() -> (Editor, String) {
    let head =
        format!("{SETS}traces log = load(\"log.csv\")\nformula served = G(req -> F grant)\n");
    let files = [("log.csv", LOG), ("lib.spoor", ""), ("logs/old.csv", LOG), (".hidden", "")];
    (Editor::with_files(&files, &head), head)
}

/// Types `line` after `head`, and gives the parameters of a request at its `‸`.
pub(crate) fn type_in(editor: &mut Editor, head: &str, line: &str) -> Value {
    editor.set(&format!("{head}{}\n", line.replace('‸', "")));
    editor.settle();
    editor.at_offset(head.len() + line.find('‸').unwrap())
}

pub(crate) fn items(editor: &mut Editor, params: Value) -> Vec<Value> {
    list(&editor.request("textDocument/completion", params)["items"]).to_vec()
}

/// For each line that is typed after `head`, all that is offered at its `‸`.
pub(crate) fn offered(editor: &mut Editor, head: &str, lines: &[&str]) -> String {
    // Declare's templates are many, and the same in every list.
    let is_template = |detail: &str| detail.ends_with("(a)") || detail.ends_with("(a, b)");
    let shown = lines.iter().map(|line| {
        let params = type_in(editor, head, line);
        let items = items(editor, params);
        let own = items.iter().filter(|it| !it["detail"].as_str().is_some_and(is_template));
        let labels: Vec<_> = own.map(|item| string(&item["label"])).collect();
        format!("{line}\n    ⇒ {}\n", labels.join(" "))
    });
    shown.collect()
}

pub(crate) fn accept(editor: &mut Editor, item: &Value) {
    editor.set(&text::apply(&editor.text(), &[item["textEdit"].clone()]));
    editor.settle();
}

#[test]
fn each_place_offers_what_it_can_take() {
    let lines = [
        "‸",
        "ass‸",
        "formula ‸",
        "# ‸",
        "assert ‸",
        "assert log ‸",
        "assert log satisfies G(req -> F ‸)",
        "assert log satisfies req ‸",
        "assert log satisfies F[‸",
        "assert log satisfies F[..1h] \"E‸\"",
        "formula f(x, req) = G(‸",
        "traces t = ‸",
        "traces t = log where ‸",
        "automaton m = ‸",
        "show share(‸",
        "formula f = learn(good, against: bad, ‸)",
        "formula f = learn(good, against: ‸)",
        "automaton m = learn(log, ‸)",
        "automaton m = learn(log, method: ‸)",
        "rules r = mine(log, templates: [‸])",
        "rules r = mine(log, prune: ‸)",
        "traces t = load(\"‸\")",
        "traces t = load(\"logs/‸",
        "import \"‸\"",
        "traces t {\n  open; close\n  o‸\n}",
        "traces t { open ‸ }",
        "traces t { open(‸) }",
        "automaton m {\n  start s\n  s -> t on go prob 1\n  ‸\n}",
        "automaton m {\n  s ends prob 1\n  t -> ‸\n}",
        "automaton m {\n  s -> t ‸\n}",
        "automaton m {\n  s -> t on ‸\n}",
        "automaton m {\n  s ends prob 1 ‸\n}",
    ];
    let (mut editor, head) = with_data();
    let shown = lines.map(|line| {
        let params = type_in(&mut editor, &head, line);
        let items = items(&mut editor, params);
        let labels: Vec<_> = items.iter().take(SHOWN).map(|item| string(&item["label"])).collect();
        format!(
            "{line}\n    ⇒ {}{}\n",
            labels.join("  "),
            if items.len() > SHOWN { "  …" } else { "" }
        )
    });
    assert_snapshot!(shown.concat());
}

#[test]
fn what_is_accepted_is_well_formed() {
    let (mut editor, head) = with_data();
    for (line, label, result) in [
        ("assert log satisfies F ER‸", "\"ER Triage\"", "assert log satisfies F \"ER Triage\""),
        ("assert log satisfies F \"ER‸\"", "\"ER Triage\"", "assert log satisfies F \"ER Triage\""),
        ("assert log satisfies F(\"gr‸)", "\"grant\"", "assert log satisfies F(\"grant\")"),
        (
            "formula busy = F grant\nshow F b‸",
            "\"busy\"",
            "formula busy = F grant\nshow F \"busy\"",
        ),
        ("traces t = load(\"logs/o‸\")", "old.csv", "traces t = load(\"logs/old.csv\")"),
        ("show sh‸", "share", "show share($0)"),
        ("traces t = load(\"log.csv\", ca‸)", "case:", "traces t = load(\"log.csv\", case: )"),
    ] {
        let params = type_in(&mut editor, &head, line);
        let item = items(&mut editor, params)
            .into_iter()
            .find(|item| item["label"] == label)
            .expect(label);
        accept(&mut editor, &item);
        assert_eq!(editor.text(), format!("{head}{result}\n"));
    }
}

#[test]
fn a_new_formula_is_offered_what_separates_the_sets() {
    let mut editor = Editor::with(SETS);
    let params = type_in(&mut editor, SETS, "formula found = ‸");
    let first = items(&mut editor, params).remove(0);
    assert_eq!(first["detail"], "100% accurate on good against bad");
    accept(&mut editor, &first);
    assert_eq!(editor.hint("found"), "✓ good: 2 of 2 pass · ✗ bad: 1 of 1 fails");
}

#[test]
fn a_lone_set_suggests_its_habits() {
    let head = format!(
        "traces t {{\n{}}}\n",
        "open; work; close\nopen; work; work; close\nopen; close\n".repeat(10)
    );
    let mut editor = Editor::with(&head);
    let params = type_in(&mut editor, &head, "formula found = ‸");
    let first = items(&mut editor, params).remove(0);
    assert_eq!(first["detail"], "holds on 100% of t");
    accept(&mut editor, &first);
    assert!(editor.hint("found").starts_with("✓ t: 30 of 30 pass"));
}

#[test]
fn a_space_opens_the_list_only_in_a_name_or_after_a_formula_s_equals_sign() {
    let mut editor = Editor::with(SETS);
    for (line, opens) in [
        ("formula f = ‸", true),
        ("formula f = req & ‸", false),
        ("assert ‸", false),
        ("show F \"ER ‸", true),
        ("show F \"ER ‸\"", true),
        ("show F \"ER\" ‸", false),
        ("# a \"comment ‸", false),
    ] {
        let mut params = type_in(&mut editor, SETS, line);
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": " " });
        assert_eq!(!items(&mut editor, params).is_empty(), opens, "{line}");
    }
}

fn snippets(editor: &mut Editor, line: &str) -> Vec<Value> {
    let params = type_in(editor, SETS, line);
    items(editor, params).into_iter().filter(|item| item["kind"] == 15).collect()
}

#[test]
fn snippets_are_offered_only_where_a_new_statement_starts() {
    let mut editor = Editor::with(SETS);
    for (line, is_offered) in [
        ("‸", true),
        ("form‸ # why", true),
        ("ass‸ert good satisfies F req", false),
        ("formula f = G(a‸", false),
        ("formula f = req &\n  a‸", false),
        ("traces t {\n  a‸\n}", false),
        ("automaton m {\n  a‸\n}", false),
    ] {
        assert_eq!(!snippets(&mut editor, line).is_empty(), is_offered, "{line}");
    }
    let mut plain = Editor::capable_of(json!({}));
    plain.open(SPEC, SETS);
    assert_eq!(snippets(&mut plain, "‸"), [] as [Value; 0]);
}

#[test]
fn each_snippet_is_a_well_formed_statement() {
    let found = snippets(&mut Editor::with(SETS), "‸");
    assert!(found.len() > 20);
    for snippet in found {
        // Fills each field with its default text, or with the first of its choices.
        let mut parts = string(&snippet["textEdit"]["newText"]).split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            text += &match part.strip_prefix('{').and_then(|field| field[2..].split_once('}')) {
                Some((default, rest)) => format!("{}{rest}", default.split(',').next().unwrap()),
                None => format!("{}{}", if part.starts_with('0') { "" } else { "x" }, &part[1..]),
            };
        }
        assert!(spoor_dsl::parse(text.as_str()).diagnostics.is_empty(), "{text}");
    }
}

#[test]
fn a_step_that_is_typed_in_full_is_offered_if_its_block_has_it() {
    let mut editor = Editor::with("");
    let lines = ["traces t {\n  end\n  end‸\n}", "traces t {\n  end‸\n}"];
    let shown = offered(&mut editor, "", &lines);
    assert_eq!(shown, format!("{}\n    ⇒ end ends\n{}\n    ⇒ ends\n", lines[0], lines[1]));
}

#[test]
fn a_step_that_is_typed_in_full_is_offered_if_other_data_has_it() {
    let files = [("log.csv", "case,activity\n1,end\n"), ("lib.spoor", "traces other { end }\n")];
    let (mut editor, line) = (Editor::with_files(&files, ""), "traces t {\n  end‸\n}");
    for head in ["traces log = load(\"log.csv\")\n", "import \"lib.spoor\"\n", "traces u { end }\n"]
    {
        assert_eq!(
            offered(&mut editor, head, &[line]),
            format!("{line}\n    ⇒ end ends\n"),
            "{head}"
        );
    }
}

#[test]
fn a_large_vocabulary_is_narrowed_by_what_is_typed() {
    let head = format!(
        "traces t {{ {} }}\n",
        (0..2000).map(|n| format!("e{n}")).collect::<Vec<_>>().join("; ")
    );
    let mut editor = Editor::with(&head);
    let params = type_in(&mut editor, &head, "show F e1999‸");
    let answer = editor.request("textDocument/completion", params);
    assert_eq!((&answer["isIncomplete"], list(&answer["items"]).len()), (&json!(true), 1));
}

#[test]
fn signatures_mark_the_argument_at_the_cursor() {
    let lines = [
        "show share(‸",
        "show share(good, G(req -> ‸",
        "show share(good where [a, b] ‸, req)",
        "show count(good)‸",
        "formula f = learn(good, against: ‸)",
        "formula f = learn(good, timeout: ‸)",
        "automaton m = learn(‸)",
        "show response(req, ‸)",
        "formula é(α, β) = α U β\nshow é(req, ‸",
        "formula init(‸",
        "traces t { end(‸) }",
    ];
    assert_snapshot!(signatures(&lines));
}

/// For each line, the signature at its `‸`, with the active parameter in `⟨⟩`.
pub(crate) fn signatures(lines: &[&str]) -> String {
    let mut editor = Editor::with(SETS);
    let shown = lines.iter().map(|line| {
        let params = type_in(&mut editor, SETS, line);
        let help = editor.request("textDocument/signatureHelp", params);
        let Some(label) = help["signatures"][0]["label"].as_str() else {
            return format!("{line}\n    ⇒ nothing\n");
        };
        let active = &help["signatures"][0]["parameters"]
            [help["activeParameter"].as_u64().unwrap() as usize];
        if active.is_null() {
            return format!("{line}\n    ⇒ {label}\n");
        }
        let [start, end] = [0, 1].map(|end| {
            text::offset(label, &json!({ "line": 0, "character": active["label"][end] }))
        });
        format!("{line}\n    ⇒ {}⟨{}⟩{}\n", &label[..start], &label[start..end], &label[end..])
    });
    shown.collect()
}
