//! Long sessions of seeded random edits.

use serde_json::json;
use spoor_model::rng::Rng;

use crate::editor::Editor;
use crate::text::{self, list};
use crate::{LOG, SETS};

const FILES: [(&str, &str); 2] =
    [("log.csv", LOG), ("lib.spoor", "formula shared(a) = G(a -> F grant)")];

const REST: &str = "import \"lib.spoor\"
traces log = load(\"log.csv\", case: case)
traces marked {
  + \"é😀\"(tier: 1): req(amount: 3); grant
  - ends
}
# Nobody waits.
formula served = G(req -> F[..5s] grant) when req
formula twice(a) = F(a & X F a)
rules all = [served, shared(busy), twice(\"ER Triage\")]
assert log where amount > 5 satisfies served
assert good satisfies all
assert bad violates F grant
formula rises(x, d) = G(req as r -> F[..d](grant & x > r.amount + 1) | O(busy) S last)
assert (log by amount) satisfies rises(this.amount, 5s) & G(sum(amount, at: req) < 30)
assert served implies F F req & true
automaton shop {
  start home
  home -> home on req prob 0.5 mean 8s
  home ends prob 0.5 mean 20s
}
traces odd = outliers(sample(shop, 5, seed: 1), shop, 2)
show share(odd without busy, last) >= 50%
let waits = delays(log, from: req, to: grant, unanswered: skip, by: [amount, day(time())])
assert max(waits) < 2s & percentile(values(before(log, busy), amount * 2), 90%) > 50
";

const SCRAPS: &[&str] = &[
    "\n", "\r\n", "\r", " ", "(", ")", "[", "]", "{", "}", "\"", "'", "#", ",", ";", ":", "=", "!",
    " & ", " -> ", " U ", "G ", "F[..2] ", "😀", "é", "\u{2028}", "\\", "req", "good", "served",
    "twice(", "1", "5s", " where ", "formula ", "traces ", "assert ", "import ", "ends", " after ",
    "count(", "load(", "prob ", " on ", "+", "-", ".", " as ", " by ", "O ", " S ", " == ", "let ",
    "max(", "waits", ", by: ",
];

const REQUESTS: [&str; 17] = [
    "textDocument/hover",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/rename",
    "textDocument/documentSymbol",
    "textDocument/semanticTokens/full",
    "textDocument/foldingRange",
    "textDocument/documentLink",
    "textDocument/formatting",
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/inlayHint",
    "spoor/picture",
    "spoor/timeline",
];

/// A place where an editor could put its cursor.
fn place(rng: &mut Rng, text: &str, from: usize, within: usize) -> usize {
    let is_place = |&at: &usize| {
        text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
    };
    (from + rng.below(within + 1)..text.len()).find(is_place).unwrap_or(text.len())
}

/// Makes a random edit, and returns its offset.
fn edit(editor: &mut Editor, rng: &mut Rng, original: &str) -> usize {
    let text = editor.text();
    let start = place(rng, &text, 0, text.len());
    let end = if rng.chance(0.5) { start } else { place(rng, &text, start, 12) };
    let copied = place(rng, original, 0, original.len());
    let new = match rng.below(4) {
        0 => "",
        1 => &original[copied..place(rng, original, copied, 30)],
        _ => rng.pick(SCRAPS),
    };
    editor.splice(start, end, new);
    start + new.len()
}

fn ask_anything(editor: &mut Editor, rng: &mut Rng, near: usize) {
    let text = editor.text();
    let (from, within) = if rng.chance(0.5) { (near, 0) } else { (0, text.len()) };
    let (mut params, method) =
        (editor.at_offset(place(rng, &text, from, within)), rng.pick(&REQUESTS));
    params["context"] = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false });
    params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
    params["newName"] = rng.pick(SCRAPS).into();
    match editor.try_request(method, params) {
        Err(refusal) => assert!(
            method.ends_with("rename") && !refusal.contains("bug"),
            "{method}: {refusal}\n{text}"
        ),
        // The range of every offered edit must exist in the text.
        Ok(answer) if method.ends_with("completion") => {
            list(&answer["items"])
                .iter()
                .take(1)
                .for_each(|item| _ = text::slice(&text, &item["textEdit"]["range"]));
        }
        Ok(answer) if method.ends_with("formatting") => _ = text::apply(&text, list(&answer)),
        Ok(_) => {}
    }
}

#[test]
fn random_edits_end_in_the_results_of_a_fresh_start() {
    let original = format!("{SETS}{REST}");
    let mut editor = Editor::with_files(&FILES, &original);
    assert_eq!(editor.buffer().status["errors"], 0, "{}", editor.problems());
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        editor.set(&original);
        for _ in 0..2 + rng.below(50) {
            let near = edit(&mut editor, &mut rng, &original);
            // Without a request, edits pile up on the checker.
            for _ in 0..rng.below(3) {
                ask_anything(&mut editor, &mut rng, near);
            }
        }
        editor.settle();
        let mut fresh = Editor::with_files(&FILES, &editor.text());
        assert_eq!(editor.hinted(), fresh.hinted(), "seed {seed}");
        assert_eq!(editor.problems(), fresh.problems(), "seed {seed}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_over_ten_thousand_edits() {
    let resident_kb = |editor: &Editor| -> usize {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", editor.connection.process.id()))
                .unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    // Each version has new data, a new formula, a new proof and a learner that never gets to start.
    let spec = |n: usize| {
        format!(
            "traces t {{ a; b{n} }}\nassert t satisfies G(a -> F b{n})\nassert b{n} implies F b{n}\nrules r = mine(t)\n"
        )
    };
    let mut editor = Editor::with(&spec(0));
    let mut sizes = Vec::new();
    for n in 1..=10_000 {
        editor.set(&spec(n));
        // As in fast typing, some versions are replaced before they are checked.
        if n % 4 == 0 {
            editor.wait_for_status(|_| true);
            assert_eq!(editor.hint("satisfies"), "✓ 1 of 1 passes");
            editor.heard.clear();
        }
        sizes.extend((n % 1000 == 0).then(|| resident_kb(&editor)));
    }
    // A leak of 250 bytes an edit would show.
    assert!(sizes[9] < sizes[1] + 2000, "kB after each thousand edits: {sizes:?}");
}

#[test]
fn a_long_chain_of_sets_gets_its_lenses() {
    let chain: String = (1..500).map(|n| format!("traces t{n} = t{} where F a\n", n - 1)).collect();
    let mut editor = Editor::with(&format!("traces t0 {{\n{}}}\n{chain}", "a; b\n".repeat(100)));
    let lenses = editor.request("textDocument/codeLens", editor.document());
    let titles = lenses.as_array().unwrap().iter().map(|lens| &lens["command"]["title"]);
    assert_eq!(titles.collect::<Vec<_>>(), ["Mine rules"; 500]);
}

#[test]
fn warnings_do_not_crowd_out_a_failure() {
    let idle = "assert t satisfies a | !a\n".repeat(1100);
    let editor = Editor::with(&format!("traces t {{ a }}\n{idle}assert t violates a"));
    assert_eq!(editor.buffer().diagnostics[0]["severity"], 1);
}

#[test]
fn only_the_first_hundred_sets_get_a_lens_that_compares_them() {
    let pair = |n| format!("traces a{n} {{ e{n} }}\ntraces b{n} {{ e{n}; e{n} }}\n");
    let mut editor = Editor::with(&(0..60).map(pair).collect::<String>());
    assert_eq!(list(&editor.request("textDocument/codeLens", editor.document())).len(), 50);
    assert_eq!(editor.actions(editor.at("a59"))[0]["title"], "Learn what separates a59 from b59");
}
