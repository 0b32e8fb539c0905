//! The outline, colours, folds, links and formatting.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::LOG;
use crate::editor::Editor;
use crate::text::{self, list, slice, string};

const TEXT: &str = "# Two lines
# of comment.
import \"lib.spoor\"
traces t {
  + quick(tier: \"gold\"): req; \"😀\" after 2s
  req
}
traces log = load(\"log.csv\", case: case)
traces gone = load(\"gone.csv\")
formula f(a) = G(a ->
  F[..3] amount > 1)
automaton m {
  start on
  on ends prob 1
}
assert t satisfies f(req) & init(shared)
";

fn request(method: &str, text: &str) -> (Editor, Value) {
    let mut editor =
        Editor::with_files(&[("lib.spoor", "formula shared = true"), ("log.csv", LOG)], text);
    let answer = editor.request(method, editor.document());
    (editor, answer)
}

#[test]
fn the_outline_has_statements_traces_and_states() {
    let (_, symbols) = request("textDocument/documentSymbol", TEXT);
    let shown = list(&symbols).iter().map(|symbol| {
        assert_eq!(slice(TEXT, &symbol["selectionRange"]), symbol["name"]);
        let children =
            list(&symbol["children"]).iter().map(|child| format!(" > {}", string(&child["name"])));
        string(&symbol["name"]).to_owned() + &children.collect::<String>()
    });
    let assertion = "assert t satisfies f(req) & init(shared)";
    assert_eq!(
        shown.collect::<Vec<_>>(),
        ["import \"lib.spoor\"", "t > quick", "log", "gone", "f", "m > on", assertion]
    );
}

#[test]
fn colours_follow_meaning() {
    assert_snapshot!(coloured(TEXT));
}

/// `text` with each semantic token and its type in `⟨⟩`.
pub(crate) fn coloured(text: &str) -> String {
    let (editor, tokens) = request("textDocument/semanticTokens/full", text);
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"];
    let numbers: Vec<_> =
        list(&tokens["data"]).iter().map(|number| number.as_u64().unwrap()).collect();
    let (mut line, mut start, mut edits) = (0, 0, Vec::new());
    for token in numbers.chunks(5) {
        (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
        let range = json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": start + token[2] } });
        let modifiers = list(&legend["tokenModifiers"])
            .iter()
            .enumerate()
            .filter(|(bit, _)| token[4] >> bit & 1 == 1);
        let names = [&legend["tokenTypes"][token[3] as usize]]
            .into_iter()
            .chain(modifiers.map(|(_, name)| name));
        let marked = format!(
            "⟨{} {}⟩",
            slice(text, &range),
            names.map(string).collect::<Vec<_>>().join(".")
        );
        edits.push(json!({ "range": range, "newText": marked }));
    }
    text::apply(text, &edits)
}

#[test]
fn comments_and_long_statements_fold() {
    let (_, folds) = request("textDocument/foldingRange", TEXT);
    let folds: Vec<_> =
        list(&folds).iter().map(|it| json!([it["startLine"], it["endLine"], it["kind"]])).collect();
    assert_eq!(
        json!(folds),
        json!([[0, 1, "comment"], [3, 5, null], [9, 10, null], [11, 13, null]])
    );
}

#[test]
fn paths_link_to_the_files_that_exist() {
    let (editor, links) = request("textDocument/documentLink", TEXT);
    let links: Vec<_> = list(&links)
        .iter()
        .map(|it| (slice(TEXT, &it["range"]), editor.name(&it["target"])))
        .collect();
    assert_eq!(links, [("lib.spoor", "lib.spoor".into()), ("log.csv", "log.csv".into())]);
}

#[test]
fn formatting_touches_only_the_lines_that_change() {
    let mut editor = Editor::with("# é\r\nformula  f=G(a=>b)\r\nshow f\r\n");
    let format = |editor: &mut Editor| {
        let mut params = editor.document();
        params["options"] = json!({ "tabSize": 4, "insertSpaces": true });
        editor.request("textDocument/formatting", params)
    };
    let edits = format(&mut editor);
    assert_eq!(edits[0]["newText"], "formula f = G(a -> b)\r\n");
    editor.set(&text::apply(&editor.text(), list(&edits)));
    assert_eq!(editor.text(), "# é\r\nformula f = G(a -> b)\r\nshow f\r\n");
    assert_eq!(format(&mut editor), json!([]));

    let broken = "formula  g = G( a ->\n\n\n      F  b  # why \nshow  1 +* 2\nnonsense  here\n";
    editor.set(&format!("formula  f=a\n{broken}\n\n  show  f"));
    let edits = format(&mut editor);
    editor.set(&text::apply(&editor.text(), list(&edits)));
    assert_eq!(editor.text(), format!("formula f = a\n{broken}\nshow f\n"));
    assert_eq!(format(&mut editor), json!([]));
    assert_eq!(editor.message(), "Spoor: line 2 was not formatted, because it has a syntax error");
}
