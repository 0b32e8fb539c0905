//! The report and the panel, from the text of a spec.

mod common;

use common::{elements, panel_at, run, timelines, unpacked, words};
use serde_json::json;
use spoor_dsl::{FileId, Location, StatementId};
use spoor_render::{Link, panel, report};

const SPEC: &str = "\
# Requests, and the `grant` that answers them.
traces good {
  quick: req; grant after 200ms
  idle: ends
}
traces bad {
  slow: req; {req, busy} after 1s; grant after 5s; req after 1s
  stuck: req; busy after 1s
}
formula served = G(req -> F grant)
formula responds(a, b) = G(a -> X b)
assert good satisfies served
assert bad satisfies served
assert bad satisfies [F req, F grant]
assert served implies responds(req, grant)
assert share(bad, F grant) > 90%
automaton shop {
  start home
  home -> item on view prob 0.7 mean 8s
  home ends prob 0.3 mean 20s
  item -> home on back prob 0.5 mean 30s
  item -> item on zoom prob 0.1 mean 2s
  item ends prob 0.4 mean 1m
}
show bad where F busy
show F gramt
show nothing(1)
";

#[test]
fn the_report_words_every_statement() {
    let page = report(&run(SPEC));
    insta::assert_snapshot!(words(&page).replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    assert_eq!(page, report(&run(SPEC)));
}

#[test]
fn pictures() {
    let run = run(SPEC);
    let drawn =
        |at, index: usize| elements(&panel_at(&run, at), "svg")[index].replace("><", ">\n<");
    let timeline = &timelines(&report(&run))[0];
    insta::assert_snapshot!("timeline", format!("{timeline:#}"));
    insta::assert_snapshot!("timed_automaton", drawn("automaton shop", 0));
    insta::assert_snapshot!("formula_automaton", drawn("formula responds", 0));
}

#[test]
fn a_step_in_the_panel_links_to_where_it_is_written() {
    let run = run(
        "traces t {\n  a; skip; b\n}\nassert t without skip satisfies G !b\nimport \"none.spoor\"",
    );
    let html = panel_at(&run, "assert");
    let link =
        |character| json!({ "uri": "file:///spec.spoor", "line": 1, "character": character });
    assert_eq!(timelines(&html)[0]["links"], json!([link(2), link(11)]));
    assert_eq!(timelines(&html)[0]["marked"], 1);
    assert!(!html.contains("<script"));
    assert_eq!(panel(&run, StatementId { file: FileId::PRELUDE, index: 0 }, &|_| None), None);
}

#[test]
fn a_learned_formula_comes_with_its_accuracy_against_size() {
    let spec = "automaton any {\n start s\n s -> s on a prob 0.3\n s -> s on b prob 0.3\n s -> s on c prob 0.2\n s ends prob 0.2\n}
traces all = sample(any, 200, seed: 1)
formula hidden = G(a -> F b) & F c
formula guess = learn(all where hidden, against: all where !hidden)";
    let html = panel_at(&run(spec), "formula guess");
    let rows = elements(elements(&html, "tbody")[0], "tr");
    assert!(rows.len() >= 2);
    assert_eq!(html.matches("<circle class=\"point\"").count(), rows.len());
    assert!(
        words(rows[rows.len() - 1]).contains("100%") && rows[rows.len() - 1].contains("chosen")
    );
    assert!(!html.contains("not the most accurate"));
}

#[test]
fn names_stay_text() {
    let names = [
        "</script><evil onx=\"1\">",
        "a\"b|c' onx='1",
        "<!--<script>",
        "</title></svg></template><evil>",
        "`<evil>` &lt; \u{202e}\u{1b}",
    ];
    for name in names {
        let (quoted, comment) = (spoor_model::spelling::quoted(name), name.replace('\u{1b}', ""));
        let run = run(&format!(
            "# {comment}
traces t {{
  {quoted}({quoted}: {quoted}): {quoted}; {{{quoted}, b}}
  b; {quoted}
}}
formula f = G({quoted} & {quoted} == {quoted} -> F c)
assert t satisfies G({quoted} -> F c)
rules mined = mine(t)
assert t satisfies [F {quoted}, G {quoted}]
assert F {quoted} implies G {quoted}
automaton m {{
  start {quoted}
  {quoted} -> {quoted} on {quoted} prob 0.5
  {quoted} ends prob 0.5
}}
show outliers(t, m, 2)
automaton fitted = learn(t)
show t where true
show load({quoted})"
        ));
        assert_eq!((run.score().passed, run.score().failed), (0, 3), "{:?}", run.diagnostics);
        let link = |_: &Location| Some(Link { uri: name.into(), line: 0, character: 0 });
        let panels = run.results().map(|(id, _)| panel(&run, id, &link).unwrap().html);
        let page = report(&run);
        assert_eq!(unpacked(&page, "index")[0]["titles"][0], spoor_model::spelling::visible(name));
        assert!(!page.contains(['\u{202e}', '\u{1b}']));
        // The script sets a chunk's captions and paths as HTML.
        let chunks = unpacked(&page, "chunk");
        let entries = chunks.iter().flat_map(|chunk| chunk.as_array().unwrap());
        let fragments = entries.flat_map(|entry| [&entry["caption"], &entry["path"]]);
        let fragments = fragments.filter_map(|it| it.as_str()).map(String::from);
        for html in panels.chain(fragments).chain([page]) {
            assert!(!html.contains("<evil") && !html.contains("<!--") && !html.contains("onx=\""));
            assert_eq!(html.matches("<script").count(), html.matches("</script>").count());
        }
    }
}

#[test]
fn a_counterexample_is_drawn_with_the_times_that_it_needs() {
    let html = panel_at(&run("assert F[..2s] a implies F[..1s] a"), "assert");
    assert_eq!(timelines(&html)[0]["times"], json!(["0s", "2s"]));
}

#[test]
fn a_large_automaton_is_folded_and_says_so() {
    let edges = (0..300).map(|state| {
        let (next, far) = ((state + 1) % 300, (state * 7 + 3) % 300);
        format!("s{state} -> s{next} on next prob 0.7\ns{state} -> s{far} on rare prob 0.001\ns{state} ends prob 0.299\n")
    });
    let html = panel_at(
        &run(&format!("automaton m {{\nstart s0\n{}}}", edges.collect::<String>())),
        "automaton",
    );
    let html = elements(&html, "figure")[0];
    let nodes = html.matches("<g class=\"node\"").count();
    assert!(
        (5..50).contains(&nodes)
            && html.contains(&format!(">{} other states<", 300 - nodes))
            && !html.contains(">rare")
    );
    assert!(words(html).contains(&format!("This shows {nodes} of 300 states")));
}

#[test]
fn odd_specs_give_a_page() {
    let long = format!("traces t {{ {}b }}\nassert t satisfies G a", "a; ".repeat(5_000));
    assert_eq!(timelines(&report(&run(&long)))[0]["spans"], json!([[4801, 5001]]));
    let empty = "traces t {}\ntraces e { ends\nends }\nformula f = F a\nassert t satisfies f\nassert e satisfies f\nassert e violates G !a\nassert e satisfies []\nshow e";
    for spec in [
        "",
        "# only a comment",
        "}{ \"",
        "formula",
        "assert true implies false",
        "traces t { a; b }\nformula f = F[..1s] b",
        empty,
    ] {
        assert!(report(&run(spec)).ends_with("</html>"));
    }
}

#[test]
fn a_timeline_has_its_values_and_its_named_step() {
    let run = run("traces t { open(fd: 3); open(fd: \"<4>\"); close(fd: 3); idle }
assert t satisfies G(open as o -> F(close & fd == o.fd & count(open) > 1))");
    let html = panel_at(&run, "assert");
    let timeline = &timelines(&html)[0];
    let rows = timeline["rows"].as_array().unwrap().iter().filter(|row| row["cells"].is_array());
    let values: Vec<_> = rows.map(|row| json!([row["label"], row["cells"]])).collect();
    assert_eq!(
        json!(values),
        json!([["fd", ["3", "<4>", "3", ""]], ["count(open)", ["1", "2", "2", "2"]]])
    );
    assert_eq!(timeline["tags"], json!(["", "as o", "", ""]));
    assert_eq!(timeline["namings"], json!(["o = step 2, o.fd = <4>"]));
    assert!(timeline["omitted"].is_null());
}

#[test]
fn the_heading_counts_only_the_assertions_that_there_are() {
    let heading = |spec: &str| words(&report(&run(&format!("traces t {{ a }}\n{spec}"))));
    assert!(
        heading("")
            .starts_with("spec.spoor · SpoorSkip to the summary\nspec.spoor\nNo assertions\n")
    );
    assert!(heading("assert t satisfies !a").contains("spec.spoor\n✗ 1 assertion failed\n"));
    assert!(heading("assert u satisfies a").contains("spec.spoor\n! 1 error\n"));
}

#[test]
fn every_comment_on_a_line_of_its_own_is_kept() {
    assert!(
        words(&report(&run("traces t { a } # beside\n# The\n# end."))).contains("\nThe end.\n")
    );
    assert!(words(&report(&run("# Only this."))).contains("\nOnly this.\n"));
}

#[test]
fn backticks_in_names_and_values_are_kept() {
    let spec = r#"traces t {
  "x`1`": "run `ls`"(cmd: "a`b`c")
  "y`2`": "run `ls`"(cmd: "a`b`c"); b
}
assert t satisfies G("run `ls`" -> F b)
assert t satisfies G(cmd == "a`b`c" -> cmd != "a`b`c")
assert share(t, b, by: cmd) > 50%
assert t satisfies G !"run `lz`"
automaton m {
  start s
  s ends prob 1
}
show outliers(t, m, 2)"#;
    let page = report(&run(spec));
    let packed = [unpacked(&page, "index"), unpacked(&page, "chunk")].concat();
    let text = words(&page) + &json!(packed).to_string();
    for start in ["run ", "cmd = a", "cmd is a"] {
        assert_eq!(
            text.matches(start).count(),
            text.matches(&format!("{start}`")).count(),
            "{text}"
        );
    }
    assert!(text.contains("did you mean \"run `ls`\""), "{text}");
}

#[test]
fn the_accuracy_chart_says_so_if_the_chosen_formula_is_not_the_most_accurate() {
    // `F a` finds all the positives, but calling every case negative is right more often.
    let traces = |line: &str, count| format!("{line}\n").repeat(count);
    let (positives, negatives) = (traces("s; a", 40), traces("s; a", 60) + &traces("s; b", 200));
    let spec = format!(
        "traces p {{\n{positives}}}\ntraces n {{\n{negatives}}}\nformula f = learn(p, against: n)"
    );
    let text = words(&panel_at(&run(&spec), "formula f"));
    for part in [
        "40% of the cases that match are positive, against 0% of the rest",
        "80% accurate",
        "the commoner label would be 86.7% accurate. The chosen formula is not the most accurate.",
        "\n2 80% 40% 0% ",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}
