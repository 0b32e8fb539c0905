//! Quick fixes for brackets and paths.

use insta::assert_snapshot;

use crate::LOG;
use crate::editor::Editor;
use crate::text::string;

#[test]
fn every_fix_of_a_bracket_parses() {
    let (mut editor, mut shown) = (Editor::with(""), String::new());
    for broken in [
        "formula f = G(a -> F b",
        "formula f = G(a -> F(b | c  # why",
        "formula f = G(a -> F b))",
        "formula f = G((a -> F b)",
        "formula f = G a -> F b)",
        "formula f = G(a -> F b]",
        "formula f = G(a -> F b when a",
        "formula f = G(a -> F b\nknown a",
        "formula f = G(a -> F[..5 b)",
        "formula f = G(a -> F..5] b)",
        "formula f = response a, b)",
        "traces t { a }\nassert share(t, G(a -> F a) > 50%",
        "rules r = [F a, F b",
        "rules r = [F a, F b]]",
        "rules r = [\r\n  F a,\r\n  F b,  # last",
        "rules r =\n  F a,\n  F b,\n]",
        "traces t { a; b",
        "traces t { a; b }}",
        "traces t a; b }",
        "traces t {\n  a; b\n  b; a",
        "traces t\n  a; b\n}",
        "traces t {\n  a; b\n}\n}",
        "traces t {\n  {a, b; c\n  a\n}",
        "traces t {\n  a, b}; c\n  a\n}",
        "traces t {\n  a(x: 1; c\n}",
        "automaton m {\n  start s\n  s ends prob 1",
        "formula f = G(a ->",
    ] {
        let spec = format!("{broken}\nshow 1\n");
        shown += &format!("══ {broken:?}\n");
        for index in 0.. {
            editor.set(&spec);
            editor.settle();
            let actions = editor.actions(editor.at_offset(broken.len()));
            let mut fixes = actions.iter().filter(|it| it["kind"] == "quickfix");
            let Some(fix) = fixes.nth(index) else { break };
            editor.apply(&fix["edit"]);
            editor.settle();
            assert_eq!(editor.buffer().status["errors"], 0, "{}", editor.text());
            let fixed = editor.text().replace("\nshow 1\n", "");
            shown += &format!("{}: {fixed:?}\n", string(&fix["title"]));
        }
    }
    assert_snapshot!(shown);
}

#[test]
fn a_bracket_is_fixed_in_the_middle_of_a_long_block() {
    let lines = "  a; {b, c}; d\n".repeat(2000);
    let mut editor = Editor::with(&format!("traces t {{\n{lines}  a; {{b, e; d\n{lines}}}\n"));
    editor.act("traces", "Insert `}` after `e`");
}

#[test]
fn a_misspelt_path_is_fixed() {
    let files = [
        ("logs/orders.csv", LOG),
        ("logs/orders.decl", "Existence[req] | |\n"),
        ("logs2/other.csv", LOG),
        ("rules/shared.spoor", "formula f = F req\n"),
    ];
    let mut editor = Editor::with_files(&files, "");
    for (statement, wrong, right) in [
        ("traces t = load(@)", "logs/order.csv", "logs/orders.csv"),
        ("traces t = load(@)", "lgos/orders.csv", "logs/orders.csv"),
        ("traces t = load(@)", "./Logs/oders.cvs", "./logs/orders.csv"),
        ("traces t = load(@)", "logs1/other.csv", "logs2/other.csv"),
        ("traces t = load(@)", "log/*.csv", "logs/*.csv"),
        ("traces t = load(@)", "logs22/", "logs2/"),
        ("rules r = load(@)", "logs/order.decl", "logs/orders.decl"),
        ("import @", "rules/shard.spoor", "rules/shared.spoor"),
        ("import @", "rule/shared.spoor", "rules/shared.spoor"),
    ] {
        let [wrong, right] = [wrong, right].map(|path| format!("\"{path}\""));
        editor.set(&statement.replace('@', &wrong));
        editor.settle();
        assert!(
            editor.problems().contains(&format!("did you mean `{right}`?")),
            "{}",
            editor.problems()
        );
        editor.act(&wrong, &format!("Change to {right}"));
        assert_eq!(editor.text(), statement.replace('@', &right));
    }
    for hopeless in ["traces t = load(\"logs/payers.csv\")", "import \"logs/orders.cs\""] {
        editor.set(hopeless);
        editor.settle();
        assert!(editor.actions(editor.at("logs")).is_empty(), "{hopeless}");
    }
}
