//! Past operators, terms and named steps, in each feature of the server.

use std::fmt::Write;

use insta::assert_snapshot;
use serde_json::json;

use crate::completion::{accept, items, offered, signatures, type_in};
use crate::editor::{Editor, SPEC};
use crate::hover::hovers;
use crate::layout::coloured;
use crate::live::progress;
use crate::names::rename;
use crate::text::{self, list, string};

/// The file that is opened at step 2 is never closed.
const FILES: &str = "traces t {
  run: open(fd: 3, path: \"a\"); open(fd: 4) after 1s; read(bytes: 70, \"os:user\": 1) after 2s; close(fd: 3) after 1s
}
";

#[test]
fn completion_follows_the_place() {
    let lines = [
        "assert t satisfies G(‸",
        "assert t satisfies G(c‸",
        "assert t satisfies G(open ‸",
        "assert t satisfies G(open as ‸",
        "assert t satisfies G(open as o -> F(close & fd == ‸",
        "assert t satisfies G(open as o -> F(close & fd == o.‸",
        "assert t satisfies G(read as r -> F(close & fd == r.b‸))",
        "assert t satisfies G(read as r -> F(r.\"‸",
        "assert t satisfies G(this.‸",
        "assert t satisfies G(nobody.‸",
        "assert t satisfies G(path == \"‸",
        "assert t satisfies G(bytes * (‸",
        "assert t satisfies G(‸ > 5)",
        "assert t satisfies G(close -> O ‸)",
        "assert t satisfies G(close -> O[..5s] ‸",
        "assert t satisfies G(close -> O(‸",
        "assert t satisfies G(!read S ‸",
        "assert t satisfies G(sum(‸",
        "assert t satisfies G(sum(bytes, ‸",
        "assert t satisfies G(sum(bytes, at: read, ‸",
        "assert t satisfies G(previous(fd, at: ‸",
        "assert t satisfies G(count(‸",
        "assert t satisfies G(count(open, ‸",
        "formula f(d) = G(count(open, within: ‸",
        "formula f(d) = G(open -> F[..‸",
        "formula f(d) = G(open -> O[‸..5s] read)",
        "formula f(p) = G matches(path, ‸",
        "traces u = t ‸",
        "traces u = t by ‸",
        "traces u = t by [fd, ‸",
        "traces u = t by fd ‸",
        "show count(‸",
        "assert count(t) > ‸",
        "assert share(t, G(fd > ‸",
        "assert G(fd > ‸",
    ];
    assert_snapshot!(offered(&mut Editor::with(FILES), FILES, &lines));
}

#[test]
fn a_step_is_offered_exactly_where_it_can_be_read() {
    let mut editor = Editor::with(FILES);
    for rule in [
        "open as o & ‸",
        "open as o & read -> close -> F(‸)",
        "(open as o & read) -> ‸",
        "(open as o) & ‸",
        "(open as o & read) & ‸",
        "close & (open as o & read) -> ‸",
        "open as o | ‸",
        "read | open as o -> ‸",
        "read | open as o & ‸",
        "open as o -> read | ‸",
        "open as o -> read <-> ‸",
        "(open as o -> read) -> ‸",
        "F(open as o) -> ‸",
        "read & (open as o) -> ‸",
        "read -> (open as o) -> ‸",
        "open as o & count(‸) > 1",
        "response(open as o, ‸)",
    ] {
        let line = format!("assert t satisfies G({rule})");
        let params = type_in(&mut editor, FILES, &line.replace('‸', "fd == ‸o.fd"));
        let is_offered = items(&mut editor, params).iter().any(|it| it["label"] == "o");
        assert_eq!(is_offered, editor.buffer().status["errors"] == 0, "{rule}");
    }
}

#[test]
fn a_dot_opens_the_list_and_a_compared_attribute_stays_one() {
    let mut editor = Editor::with(FILES);
    for (line, opens) in
        [("show open as o & o.‸", true), ("show F[1.‸", false), ("show 1.‸", false)]
    {
        let mut params = type_in(&mut editor, FILES, line);
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": "." });
        assert_eq!(!items(&mut editor, params).is_empty(), opens, "{line}");
    }
    let params = type_in(&mut editor, FILES, "assert t satisfies F(bytes > os‸)");
    let item = items(&mut editor, params).into_iter().find(|it| it["filterText"] == "os:user");
    accept(&mut editor, &item.unwrap());
    assert_eq!(editor.hint("bytes > this.\"os:user\""), "✓ 1 of 1 passes");
}

#[test]
fn signatures_tell_steps_from_traces() {
    assert_snapshot!(signatures(&[
        "show count(‸",
        "show G(count(‸",
        "formula f = count(req, within: ‸",
        "formula f = G(amount < count(good‸ where",
        "formula f = G(amount < count(good where ‸",
        "assert good satisfies G(sum(amount, at: ‸",
        "assert good satisfies G(previous(amount, at: O(‸",
        "assert good satisfies G matches(who, ‸",
        "traces t = good by month(‸",
    ]));
}

#[test]
fn colours_follow_meaning() {
    assert_snapshot!(coloured(
        "formula is(x, y, d) = O[..d] x == y
show G(open as o -> O(S) S this.fd + 1 > o.fd & is(who, \"me\", 5s))
show load(\"log.csv\") by count(by, within: 3)
"
    ));
}

#[test]
fn a_step_s_name_leads_to_its_own_as() {
    let rule = "show G(open as s -> F(read as s & s.bytes > 1) & F(fd == s.fd))\n";
    let mut editor = Editor::with(&format!("{FILES}{rule}"));
    let text = editor.text();
    for (around, marked) in [
        ("‸s.bytes", &["read as ‸s", "‸s.bytes"][..]),
        ("‸s.fd", &["open as ‸s", "‸s.fd"]),
        ("s.‸bytes", &["‸bytes: 70", "s.‸bytes"]),
    ] {
        let starts: Vec<_> = marked.iter().map(|it| text::find(&text, it)).collect();
        let found = editor.request("textDocument/documentHighlight", editor.at(around));
        let found = list(&found).iter().map(|it| text::offset(&text, &it["range"]["start"]));
        assert_eq!(found.collect::<Vec<_>>(), starts);
        let definition = editor.request("textDocument/definition", editor.at(around));
        assert_eq!(text::offset(&text, &definition["range"]["start"]), starts[0]);
    }
}

#[test]
fn renaming_keeps_the_meaning_or_is_refused() {
    let nested = "show G(a as ‸s -> F(b as t & x == s.x & y == t.y))";
    let same = "formula same(p, q) = G(p == q)\n";
    let cases: &[(&str, &[&str])] = &[
        (nested, &["first", "x", "t", "this", "two words", "S"]),
        ("show G(a as ‸s -> x == s.x & F(b as t & y == t.y))", &["t"]),
        ("show G(a as s -> x == s.‸x & y < x & y != \"x\")", &["s", "os:x", "Y"]),
        ("show G(‸this.x > 1)", &["that"]),
        ("show G(‸x > 1 & X(\"case:X\" > 1))", &["y"]),
        ("formula f(a, ‸d) = a as s & F[..d] count(a, within: d) > s.e", &["e", "s", "count", "a"]),
        ("show O ‸a S b", &["S", "by", "O"]),
        ("formula f(‸a) = O a S b", &["S", "O"]),
        ("show G !‸S & (S S b)", &["c"]),
        ("formula ‸f(a) = F a\nshow f(x) & O(y)", &["O", "H"]),
        ("formula ‸O(a) = F a\nshow O(x) & O y", &["f"]),
        (&format!("{same}show same(x, ‸y) & y > 1 & y & same(x, \"y\")"), &["z", "z z"]),
        (&format!("{same}show same(x, ‸\"y\")"), &["z"]),
        (&format!("{same}formula both(p) = p & same(p, 1)\nshow both(x) & ‸x"), &["z"]),
        ("show G(‸a -> X(activity() != \"a\"))", &["b"]),
    ];
    let (mut editor, mut shown) = (Editor::with(""), String::new());
    for &(spec, names) in cases {
        writeln!(shown, "{spec}").unwrap();
        for new in names {
            editor.set(&spec.replace('‸', ""));
            let result = match rename(&mut editor, spec, new) {
                Ok(()) => editor.text().replace(same, "").replace('\n', " ⏎ "),
                Err(refusal) => format!("refused: {refusal}"),
            };
            writeln!(shown, "    {new} ⇒ {result}").unwrap();
        }
    }
    assert_snapshot!(shown);
}

#[test]
fn hovers_show_values_and_named_steps() {
    let spec = format!(
        "{FILES}assert t satisfies G(open as o -> F(close & fd == o.fd))
assert (t by fd) satisfies G(close -> O[..3s] open)
formula calm = G(count(open, within: 1m) + 1 <= 2)
formula later(d) = G(open as o -> F[..d] this.fd > o.fd)
"
    );
    let places = [
        "‸G(open as",
        "‸F(close",
        "== ‸o.fd",
        "o.‸fd",
        "t ‸by",
        "‸O[",
        "‸count",
        "‸within",
        "‸+ 1",
        "‸this",
        "this.fd ‸>",
        "‸close(fd",
    ];
    assert_snapshot!(hovers(&spec, &places));
}

#[test]
fn only_actions_that_can_work_are_offered() {
    let head = "traces log = load(\"log.csv\")\n";
    let lines = [
        "assert log satisfies G(req as r -> F(grant & amount > r.amount))",
        "formula few = G(count(req) <= 1)",
        "assert log satisfies G(hour(time()) < 10)",
        "assert log satisfies G(\"ER Triage\" -> Y grant)",
        "formula padded = G G(req as r -> F F(amount > r.amount) & true)",
    ];
    let mut editor = Editor::with_files(&[("log.csv", crate::LOG)], head);
    let mut shown = String::new();
    for line in lines {
        let spec = format!("{head}{line}\n");
        editor.set(&spec);
        editor.settle();
        writeln!(shown, "══ {line}").unwrap();
        for action in editor.actions(editor.at(line)) {
            let title = string(&action["title"]);
            editor.act(line, title);
            writeln!(shown, "{title}\n{}", editor.hinted().split_once('\n').unwrap().1).unwrap();
            editor.set(&spec);
            editor.settle();
        }
    }
    assert_snapshot!(shown);
}

#[test]
fn a_slow_rule_holds_nothing_up_and_an_edit_cancels_it() {
    let rows: String = (0..40_000).map(|x| format!("1,a,{x}\n")).collect();
    let mut editor = Editor::new(&[("log.csv", &format!("case,activity,x\n{rows}"))]);
    let slow = |n| format!("assert log satisfies G(a as s -> F(x * s.x > {n}e12))\n");
    let slow: String = (1..=4).map(slow).collect();
    let quick = "traces t { b(y: 1) }\nassert t satisfies G(sum(y) < 2)\n";
    editor.open(SPEC, &format!("traces log = load(\"log.csv\")\n{slow}{quick}"));
    editor.wait_for_status(|status| status["passed"] == 1);
    let checking = |editor: &Editor| {
        let all = progress(editor, "begin").into_iter();
        all.filter(|it| string(&it["value"]["title"]).starts_with("checking G(a as s")).count()
    };
    editor.wait_until(|editor| checking(editor) == 4);
    assert!(editor.hint("1e12").starts_with("… checking G(a as s"));
    for around in ["‸G(a", "‸->", "‸as", "‸F(x", "‸*"] {
        for method in ["textDocument/hover", "spoor/timeline", "spoor/picture"] {
            assert!(!editor.request(method, editor.at(around)).to_string().contains('✗'));
        }
    }
    assert_eq!(list(&editor.buffer().status["running"]).len(), 4);

    // The rule is now about the log too, but is checked only on the small set.
    editor.replace(&slow, "assert (log without x > 1) satisfies G(a as s -> F(x * s.x > 1e12))\n");
    editor.settle();
    editor.wait_until(|editor| progress(editor, "end").len() == progress(editor, "begin").len());
    let hover = editor.request("textDocument/hover", editor.at("‸G(a")).to_string();
    assert!(
        hover.contains("✗ log without x > 1  1 of 1 fails") && !hover.contains("✗ log  "),
        "{hover}"
    );
}
