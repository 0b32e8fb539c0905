//! The server uses only the capabilities that the editor declares.

use serde_json::{Value, json};

use crate::SETS;
use crate::editor::{Editor, SPEC};
use crate::text::{list, string};

fn opened(capabilities: Value, rest: &str) -> Editor {
    let mut editor = Editor::capable_of(capabilities);
    editor.open(SPEC, &format!("{SETS}{rest}"));
    editor.settle();
    editor
}

fn without_action_literals(rest: &str) -> Editor {
    let workspace = json!({ "applyEdit": true, "workspaceEdit": { "documentChanges": true } });
    opened(json!({ "workspace": workspace }), rest)
}

fn completions(editor: &mut Editor, around: &str) -> Vec<Value> {
    list(&editor.request("textDocument/completion", editor.at(around))["items"]).to_vec()
}

#[test]
fn an_editor_with_no_capabilities_is_asked_nothing() {
    let mut editor = opened(json!({}), "formula guess = learn(good, against: bad)");
    let mut params = editor.at("guess");
    params["newName"] = "rule".into();
    let edit = editor.request("textDocument/rename", params);
    assert_eq!(edit["changes"][editor.uri(SPEC)][0]["newText"], "rule");
    let symbols = editor.request("textDocument/documentSymbol", editor.document());
    assert_eq!(symbols[0]["location"]["uri"], editor.uri(SPEC));
    assert_eq!(editor.heard, [] as [Value; 0]);
}

#[test]
fn without_action_literals_each_action_is_a_command_that_works() {
    for (rest, around, title, result) in [
        ("show F grnat", "grnat", "Change to grant", "show F grant"),
        ("formula f = F F req", "F F", "Simplify the formula", "formula f = F req"),
        ("assert good satisfies G req", "assert", "Repair the formula", "assert good satisfies"),
    ] {
        let mut editor = without_action_literals(rest);
        let actions = editor.actions(editor.at(around));
        for action in &actions {
            let keys: Vec<_> = action.as_object().unwrap().keys().collect();
            assert_eq!(keys, ["title", "command", "arguments"]);
        }
        editor.execute(actions.iter().find(|it| it["title"] == title).expect(title));
        editor.agree_until(|editor| editor.buffer().version == 1);
        editor.settle();
        assert!(editor.text().contains(result), "{}", editor.text());
        assert_eq!(editor.problems(), "");
    }
}

#[test]
fn a_command_with_an_edit_is_refused_once_the_text_has_changed() {
    let mut editor = without_action_literals("show F grnat");
    let fix = editor.actions(editor.at("grnat")).remove(0);
    editor.replace("show F", "show G F");
    let refusal = editor.try_request("workspace/executeCommand", fix).unwrap_err();
    assert_eq!(refusal, "the spec has changed since this was offered; try again");
}

#[test]
fn an_editor_that_takes_no_edits_is_shown_the_new_text() {
    let mut editor = opened(json!({}), "show F grnat");
    let fix = editor.actions(editor.at("grnat")).remove(0);
    editor.execute(&fix);
    editor.wait_until(|editor| !editor.heard.is_empty());
    assert_eq!(editor.heard[0]["method"], "window/showMessage");
    assert!(string(&editor.heard[0]["params"]["message"]).ends_with("at line 6 is: grant"));
}

#[test]
fn a_fix_is_preferred_only_if_the_editor_knows_of_that() {
    for (supported, expected) in [(true, json!(true)), (false, json!(null))] {
        let action = json!({
            "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
            "isPreferredSupport": supported,
        });
        let mut editor =
            opened(json!({ "textDocument": { "codeAction": action } }), "show F grnat");
        let fix = editor.actions(editor.at("grnat")).remove(0);
        assert_eq!(fix["edit"]["changes"][editor.uri(SPEC)][0]["newText"], "grant");
        assert_eq!(fix["isPreferred"], expected);
    }
}

#[test]
fn hovers_completions_and_signatures_each_have_their_own_format() {
    let (markdown, plain) = (Some("markdown"), Some("plaintext"));
    for wanted in [[markdown, plain, None], [plain, None, markdown], [plain, markdown, plain]] {
        let [hover, completion, signature] = wanted.map(|format| format.map(|it| [it]));
        let features = json!({
            "hover": { "contentFormat": hover },
            "completion": { "completionItem": { "documentationFormat": completion } },
            "signatureHelp": { "signatureInformation": { "documentationFormat": signature } },
        });
        let mut editor = opened(json!({ "textDocument": features }), "show count(good)");
        let hover = editor.request("textDocument/hover", editor.at("count"));
        let items = completions(&mut editor, "cou‸nt");
        let help = editor.request("textDocument/signatureHelp", editor.at("count(‸"));
        let texts = [
            &hover["contents"],
            &items.iter().find(|it| it["label"] == "count").unwrap()["documentation"],
            &help["signatures"][0]["documentation"],
        ];
        assert_eq!(texts.map(|text| text["kind"].as_str()), wanted);
        assert_eq!(texts.map(Value::is_string), wanted.map(|format| format.is_none()));
    }
}

#[test]
fn newer_fields_and_kinds_are_sent_only_to_an_editor_that_takes_them() {
    let kinds = json!({ "valueSet": (1..=25).collect::<Vec<_>>() });
    let newer = json!({
        "completion": { "completionItem": { "labelDetailsSupport": true }, "completionItemKind": kinds },
        "documentSymbol": { "symbolKind": kinds },
        "signatureHelp": { "signatureInformation": { "activeParameterSupport": true } },
    });
    let has_newer_kind = |items: &[Value]| items.iter().any(|it| it["kind"].as_u64() > Some(18));
    for (features, expected) in [(newer, true), (json!({}), false)] {
        let mut editor = opened(json!({ "textDocument": features }), "show share(good, req)");
        let items =
            [completions(&mut editor, "share(‸"), completions(&mut editor, "good, ‸")].concat();
        assert_eq!(items.iter().any(|it| it.get("labelDetails").is_some()), expected);
        assert_eq!(has_newer_kind(&items), expected);
        let symbols = editor.request("textDocument/documentSymbol", editor.document());
        assert_eq!(has_newer_kind(list(&symbols)), expected);
        let help = editor.request("textDocument/signatureHelp", editor.at("good, ‸"));
        assert_eq!(help["activeParameter"], 1);
        assert_eq!(help["signatures"][0]["activeParameter"] == 1, expected);
    }
}

#[test]
fn without_related_information_the_message_names_the_failing_steps() {
    let editor = opened(json!({}), "assert bad satisfies G(req -> F grant)");
    let failure = &editor.buffer().diagnostics[0];
    assert_eq!(failure.get("relatedInformation"), None);
    assert!(string(&failure["message"]).contains("\nspec.spoor:5: stuck"), "{failure}");
    assert_eq!(string(&failure["message"]).matches("stuck").count(), 1, "{failure}");
}
