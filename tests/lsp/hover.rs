//! Hovers, timelines and pictures.

use insta::assert_snapshot;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::editor::{Editor, SPEC};
use crate::text::{list, slice, string};
use crate::{LOG, SETS};

fn hover(editor: &mut Editor, around: &str) -> Value {
    editor.request("textDocument/hover", editor.at(around))
}

/// For each place, the text that the hover covers and the hover's contents.
pub(crate) fn hovers(spec: &str, places: &[&str]) -> String {
    hovers_with(&[("log.csv", LOG)], spec, places)
}

pub(crate) fn hovers_with(files: &[(&str, &str)], spec: &str, places: &[&str]) -> String {
    let mut editor = Editor::with_files(files, spec);
    let shown = places.iter().map(|around| match hover(&mut editor, around) {
        Value::Null => format!("══ {around}: nothing\n\n"),
        found => format!(
            "══ {around} ⟨{}⟩\n{}\n\n",
            slice(spec, &found["range"]),
            string(&found["contents"]["value"])
        ),
    });
    shown.collect()
}

#[test]
fn formulae() {
    let spec = format!(
        "{SETS}# Nobody waits for ever.
formula served = G(req -> F grant)
formula twice(a) = F(a & X F a)
formula guess = learn(good, against: bad)
rules all = [served, response(busy, grant), twice(req)]
assert (good where F busy) violates F[..5s] grant
assert served implies G(req -> X grant)
show share(good, served)
"
    );
    let places = [
        "formula ‸served",
        "‸F grant",
        "‸-> F",
        "[‸served",
        "formula ‸twice",
        "‸X F a",
        "(‸a &",
        "‸guess",
        "‸against",
        "‸all",
        "‸response",
        "‸assert (",
        "‸F[..5s]",
        "‸implies",
        "‸share",
        "‸Nobody",
    ];
    assert_snapshot!(hovers(&spec, &places));
}

#[test]
fn data() {
    let spec = format!(
        "{SETS}traces log = load(\"log.csv\")
formula served = G(req -> F grant)
assert good satisfies !F busy
assert log satisfies G(amount < 25) | F \"ER Triage\" | F nothing
"
    );
    let places = [
        "‸slow",
        "{req, ‸busy}",
        "‸after 2s",
        "traces ‸log",
        "‸load",
        "(‸req ->",
        "‸\"ER",
        "F ‸nothing",
        "‸amount",
    ];
    assert_snapshot!(hovers(&spec, &places));
}

#[test]
fn automata() {
    let spec = "automaton shop {
  start home
  home -> item on view prob 0.5 mean 8s
  home ends prob 0.5 mean 20s
  item -> home on back prob 1 mean 30s
}
show kl(shop, shop)
";
    assert_snapshot!(hovers(spec, &["‸shop", "start ‸home", "‸prob", "‸kl"]));
}

#[test]
fn a_network_shows_its_rows() {
    let mut editor = Editor::with(&format!(
        "{SETS}formula net = learn(good, against: bad, method: gnn, timeout: 200ms)"
    ));
    let found = hover(&mut editor, "‸net");
    let lines: Vec<_> = string(&found["contents"]["value"]).lines().collect();
    let header = lines.iter().position(|line| line.starts_with("row  read as")).unwrap();
    assert!(lines[header + 1].starts_with("r1 "), "{lines:#?}");
}

#[test]
fn hostile_names_stay_text() {
    let names = [
        "<script>",
        "a\"b|c",
        "[x](command:quit)",
        "![](x.png)",
        "```",
        "`a`",
        "*b* _c_ ~~d~~",
        "# e",
        "&lt;",
        "1. f",
        "<1@g.h>",
        "    n",
        "<-@o.p>",
        "\\",
        "- i",
        "[j]: k",
        "l\n# m",
    ];
    for name in names {
        let written = serde_json::to_string(name).unwrap();
        let comment = name.replace('\n', " ");
        let spec = format!(
            "traces t {{ {written}({written}: {written}): {written}; other }}
# {comment}
formula f = G({written} -> X {written}) & {written} == {written}
assert t satisfies f
automaton m {{ start {written}\n{written} -> {written} on {written} prob 0.5\n{written} ends prob 0.5 }}
"
        );
        let (mut editor, mut seen) = (Editor::with(&spec), String::new());
        assert_eq!(editor.buffer().status["errors"], 0, "{}", editor.problems());
        let starts = spec.match_indices([' ', '\n', '(']).map(|(offset, _)| offset + 1).chain([0]);
        for offset in starts {
            let found = editor.request("textDocument/hover", editor.at_offset(offset));
            for event in Parser::new_ext(
                found["contents"]["value"].as_str().unwrap_or_default(),
                Options::all() - Options::ENABLE_SMART_PUNCTUATION,
            ) {
                match event {
                    Event::Text(text) | Event::Code(text) => seen += &text,
                    Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
                    | Event::End(_)
                    | Event::Rule => {}
                    markup => panic!("{name} became {markup:?} in {found}"),
                }
            }
        }
        assert!(seen.contains(&format!("Proposition {written}")), "{seen}");
        let picture = editor.request("spoor/picture", editor.at("assert"));
        assert!(!string(&picture["html"]).contains("<script"));
    }
}

#[test]
fn an_editor_without_markdown_gets_plain_text() {
    let mut editor = Editor::initialized(&[], json!({ "capabilities": {} }));
    editor.open(SPEC, "traces t { \"<b>\" }\nassert t satisfies F \"<b>\"");
    editor.settle();
    let contents = hover(&mut editor, "F ‸\"")["contents"].take();
    assert_eq!(
        contents,
        json!({ "kind": "plaintext", "value": "Proposition \"<b>\"\n\nt  1 step  in 1 of 1 trace  100%" })
    );
}

#[test]
fn timelines_follow_the_cursor() {
    let spec = format!(
        "{SETS}formula served = G(req -> F grant)\nassert good satisfies F grant\nassert good violates F busy\nassert F a implies G a\nshow count(good)\n"
    );
    let mut editor = Editor::with(&spec);
    let shown = ["served", "satisfies", "violates", "implies", "slow", "show"].map(|around| {
        let timeline = editor.request("spoor/timeline", editor.at(around));
        let lines: Vec<_> = list(&timeline["lines"]).iter().map(string).collect();
        format!("══ {around}\n{}\n", lines.join("\n"))
    });
    assert_snapshot!(shown.concat());
}

#[test]
fn a_picture_links_steps_to_their_source() {
    let spec = "traces log = load(\"log.csv\")\n\nassert log satisfies G(req -> F grant)\n";
    let mut editor = Editor::with_files(&[("log.csv", LOG)], spec);
    let picture = editor.request("spoor/picture", editor.at("assert"));
    assert!(string(&picture["title"]).starts_with("assert log"));
    let link = format!("data-uri=\"{}\" data-line=\"5\"", editor.uri("log.csv"));
    assert!(string(&picture["html"]).contains(&link), "{picture}");
    assert_eq!(editor.request("spoor/picture", editor.at("\n‸\n")), Value::Null);
}

#[test]
fn a_learner_that_finds_no_rule_shows_no_formula() {
    let alike = "  + a; b\n  - a; b\n  - a; b\n  + b\n  - b\n  - b\n".repeat(20);
    let mut editor = Editor::with(&format!("traces t {{\n{alike}}}\nformula why = learn(t)\n"));
    assert_eq!(editor.hint("formula why"), "no rule found");
    let found = hover(&mut editor, "‸why");
    let text = string(&found["contents"]["value"]);
    assert!(text.contains("33.3") && !text.contains("Shortest"), "{text}");
}

#[test]
fn a_failure_lists_each_trace_once_in_an_editor_that_shows_diagnostics_in_its_hover() {
    let capabilities =
        json!({ "textDocument": { "publishDiagnostics": { "relatedInformation": true } } });
    let options = json!({ "diagnosticsInHover": true });
    let params = json!({ "capabilities": capabilities, "initializationOptions": options });
    let (mut editor, mut shown) = (Editor::initialized(&[("log.csv", LOG)], params), String::new());
    editor.open(SPEC, "");
    for claim in [
        "log satisfies G(req -> F[..500ms] grant)",
        "log satisfies [G(req -> F grant), G(amount < 25)]",
        "max(values(log, amount)) < 15",
    ] {
        editor.set(&format!("traces log = load(\"log.csv\")\nassert {claim}\n"));
        editor.settle();
        let page = hover(&mut editor, "assert");
        let text = editor.problems() + string(&page["contents"]["value"]);
        let related = list(&editor.buffer().diagnostics[0]["relatedInformation"]);
        assert!(!related.is_empty());
        for trace in related {
            assert_eq!(text.matches(string(&trace["message"])).count(), 1, "{text}");
        }
        shown += &format!("{text}\n\n");
    }
    assert_snapshot!(shown);
}
