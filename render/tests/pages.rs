//! The report and the panel, from the text of a spec.

mod common;

use std::collections::BTreeSet;

use common::{elements, listings, panel_at, run, words};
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
    insta::assert_snapshot!("timeline", drawn("assert bad satisfies served", 1));
    insta::assert_snapshot!("timed_automaton", drawn("automaton shop", 0));
    insta::assert_snapshot!("formula_automaton", drawn("formula responds", 0));
}

#[test]
fn a_step_in_the_panel_links_to_where_it_is_written() {
    let run = run(
        "traces t {\n  a; skip; b\n}\nassert t without skip satisfies G !b\nimport \"none.spoor\"",
    );
    let html = panel_at(&run, "assert");
    let steps = elements(&html, "g class=\"step");
    assert!(steps[0].contains(r#"data-uri="file:///spec.spoor" data-line="1" data-character="2""#));
    assert!(steps[1].starts_with(r#"<g class="step marked""#));
    assert!(steps[1].split('>').next().unwrap().contains(r#"data-line="1" data-character="11""#));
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
        assert_eq!(listings(&page)[0]["traces"][0][0], spoor_model::spelling::visible(name));
        assert!(!page.contains(['\u{202e}', '\u{1b}']));
        for html in panels.chain([page]) {
            assert!(!html.contains("<evil") && !html.contains("<!--") && !html.contains("onx=\""));
            assert_eq!(html.matches("<script").count(), html.matches("</script>").count());
        }
    }
}

#[test]
fn a_counterexample_is_drawn_with_the_times_that_it_needs() {
    let html = panel_at(&run("assert F[..2s] a implies F[..1s] a"), "assert");
    assert!(html.contains("time from step") && html.contains("2s</text>"), "{}", words(&html));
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
fn a_page_stays_small_however_many_traces_fail() {
    let spec = "automaton any {\n start s\n s -> s on a prob 0.5\n s -> s on b prob 0.49\n s ends prob 0.01\n}
traces many = sample(any, 20000, seed: 1)
assert many satisfies G(a -> X b)";
    let page = report(&run(spec));
    let listed = listings(&page)[0]["traces"].as_array().unwrap().clone();
    assert!(page.len() < 4 << 20, "{} bytes", page.len());
    assert!(listed.len() > 5_000 && page.contains(&format!("{} of the ", listed.len())));
    let steps: BTreeSet<_> = listed[..100].iter().map(|trace| trace[6].to_string()).collect();
    assert_eq!(steps.len(), 100, "repeats come last");
}

#[test]
fn odd_specs_give_a_page() {
    let long = format!("traces t {{ {}b }}\nassert t satisfies G a", "a; ".repeat(5_000));
    assert!(words(&report(&run(&long))).contains("Steps 4922 to 5001 of 5001 are shown."));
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
    let tips: Vec<_> = elements(&html, "title")
        .iter()
        .map(|it| it.replace("<title>", "").replace('\n', ", "))
        .collect();
    assert_eq!(
        tips,
        [
            "open, fd: 3, count(open): 1",
            "open as o, fd: &lt;4&gt;, count(open): 2",
            "close, fd: 3, count(open): 2",
            "idle, count(open): 2"
        ]
    );
    assert_eq!(html.matches("<text class=\"value\"").count(), 7);
    assert!(words(&html).contains("o = step 2, o.fd = "), "{}", words(&html));
    assert!(!html.contains("did not fit"));
}
