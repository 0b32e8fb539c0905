//! Lists, tables and claims about numbers, in a page and in a file.

#[expect(dead_code, reason = "the other tests use the rest")]
mod common;

use common::{elements, panel_at, run, unpacked, words};
use spoor_engine::Run;
use spoor_model::spelling::{is_control, quoted};
use spoor_render::{report, svg};

const LOG: &str = r#"
traces t {
  one: req(team: "a", gain: 5, at: 1704067200); grant after 2s
  two: req(team: "a", gain: 8, at: 1706745600); grant after 3s
  three: req(team: "b", gain: -4, at: 1706745600); grant after 20s
  four: req(team: "b", gain: -1, at: 1711929600); grant after 2h
  five: req(gain: 2, at: 1714521600)
}
let waits = delays(t, from: req, to: grant)
"#;

fn with_log(statements: &str) -> Run {
    let run = run(&format!("{LOG}{statements}"));
    assert!(!run.has_errors(), "{:?}", run.diagnostics);
    run
}

/// The wide chart of a statement about the log, with one element on each line.
fn chart(statement: &str) -> String {
    elements(&panel_at(&with_log(statement), statement), "svg")[0].replace("><", ">\n<")
}

/// The SVG file of the last statement.
fn file(run: &Run) -> Option<String> {
    svg(run, run.results().last().unwrap().0)
}

#[test]
fn the_report_words_lists_tables_and_claims() {
    let page = report(&with_log(
        r#"show values(t, team)
show sum(values(t, gain, by: team))
show delays(t, from: req, to: grant, by: [team, month(at)])
assert median(waits) < 1m & max(waits) < 1h
assert 50% < share(t, F[..1m] grant, by: team)
assert count(t where F grant, by: team) / count(t, by: team) >= 50%
assert max(values(t, gain, at: gain > 0, by: team)) < min(values(t, gain, by: team))
assert count(t where !F grant) == 0"#,
    ));
    insta::assert_snapshot!(words(&page).replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn charts() {
    insta::assert_snapshot!("histogram", chart("assert percentile(waits, 60%) < 1m"));
    insta::assert_snapshot!("bars", chart("assert sum(values(t, gain, by: team)) > 0"));
    insta::assert_snapshot!("line", chart("show delays(t, from: req, to: grant, by: month(at))"));
}

#[test]
fn a_limit_off_the_scale_has_an_arrow() {
    assert!(chart("assert max(values(t, gain)) < 5000").contains(">limit 5000 →<"));
    let chart = chart("assert 0 - 5000 < mean(values(t, gain))");
    assert!(chart.contains(">← limit -5000<") && chart.contains(">mean 2<"), "{chart}");
}

#[test]
fn a_line_breaks_where_a_date_has_no_row() {
    let runs = |by| {
        let chart = chart(&format!("show count(t, by: {by}(at))"));
        elements(&chart, "path class=\"curve")[0].matches('M').count()
    };
    assert_eq!((runs("month"), runs("day")), (2, 4));
    assert!(chart("show count(t where gain == 5, by: day(at))").contains("A bar chart"));
}

#[test]
fn a_failed_share_lists_the_traces_on_its_wrong_side() {
    let listed = |claim| {
        let listings = unpacked(&report(&with_log(claim)), "index");
        assert_eq!(listings.len(), 1);
        let names = listings[0]["titles"].as_array().unwrap().iter();
        names.map(|name| name.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(listed("assert share(t, F req) > 90% & share(t, gain > 0) > 90%"), "three four");
    assert_eq!(listed("assert share(t, gain > 2) <= 10%"), "one two");

    let shown = words(&panel_at(&with_log("show share(t, F grant)"), "show"));
    assert!(shown.contains("five") && !shown.contains("four"), "{shown}");
}

#[test]
fn a_large_table_keeps_the_rows_that_matter_and_says_so() {
    let traces: String =
        (0..2_500).map(|id| format!("a(id: {id}, at: {})\n", id * 86_400)).collect();
    let run = run(&format!(
        "traces t {{\n{traces}}}
show max(values(t, id, by: id))
assert max(values(t, id, by: day(at))) >= 30
assert min(values(t, id)) >= 30"
    ));
    let bars = words(&panel_at(&run, "show"));
    assert!(bars.contains("25 of the 2500 rows are drawn: the largest."));
    assert!(bars.contains("2000 of the 2500 rows are listed") && bars.contains("\n2499 2499 1"));
    let line = panel_at(&run, "assert max");
    assert!(line.contains("2000 of the 2500 rows are drawn: those that fail, and the latest."));
    assert_eq!(line.matches("<tr class=\"failed\"").count(), 30);
    assert!(
        words(&panel_at(&run, "assert min"))
            .ends_with("the first of 30. The report lists the others.")
    );
}

#[test]
fn odd_numbers_give_finite_coordinates() {
    let pairs =
        [("0", "0"), ("7", "7"), ("-3", "-3.0000001"), ("1e-40", "2e-40"), ("-1e90", "1e90")];
    for (a, b) in pairs {
        let run = run(&format!(
            "traces t {{\n a(x: {a}, at: 0)\n a(x: {b}, at: 86400)\n a(x: {b})\n}}
show values(t, x)
show values(t, x, by: x)
show values(t, x, by: day(at))
show count(t where false, by: x)
assert mean(values(t, x)) > 1
assert mean(values(t, x, by: day(at))) > 1
show delays(t, from: a, to: a, by: day(at))"
        ));
        assert!(!run.has_errors(), "{:?}", run.diagnostics);
        for picture in elements(&report(&run), "svg") {
            let is_odd = ["NaN", "\"inf", " inf ", "-inf", "width=\"-", "height=\"-"];
            assert!(!is_odd.iter().any(|it| picture.contains(it)), "{a}, {b}: {picture}");
        }
    }
}

#[test]
fn a_file_stands_alone() {
    let pictured = [
        "",
        "let teams = count(t, by: team)",
        "let each = values(t, gain, by: month(at))",
        "assert median(waits) < 1m",
        "formula served = G(req -> F grant)",
        "formula follows(a, b) = G(a -> X b)",
        "automaton m {\n start s\n s -> s on a prob 0.5\n s ends prob 0.5\n}",
    ];
    for statement in pictured {
        let file = file(&with_log(statement)).expect(statement);
        assert!(file.contains("<svg xmlns=\"http://www.w3.org/2000/svg\""));
        assert!(!file.contains("var("), "{file}");
    }
    for statement in ["let n = count(t)", "formula f = F[..1s] grant", "let all = values(t, team)"]
    {
        assert_eq!(file(&with_log(statement)), None);
    }
    let file = file(&with_log("let teams = share(t, F grant, by: team)")).unwrap();
    insta::assert_snapshot!(
        file.replace(elements(&file, "style")[0], "<style>").replace("><", ">\n<")
    );
}

#[test]
fn keys_and_names_stay_text() {
    let name = quoted("</text></svg><evil a=\"1\">]]>&nbsp;\u{1}\u{ffff}\u{202e}");
    let run = run(&format!(
        "traces t {{ {name}({name}: {name}, x: 1) }}
show count(t, by: {name}) # \u{1}
assert max(values(t, x, by: [{name}, x])) < 0
show values(t, count({name}))
show G({name} -> F b)
automaton m {{\n start {name}\n {name} -> {name} on {name} prob 0.5\n {name} ends prob 0.5\n}}"
    ));
    let files: Vec<_> = run.results().filter_map(|(id, _)| svg(&run, id)).collect();
    assert_eq!(files.len(), 6, "{:?}", run.diagnostics);
    for text in files.into_iter().chain([report(&run)]) {
        assert!(!text.contains("<evil") && !text.contains("&nbsp;") && !text.contains("]]>"));
        assert!(!text.contains(|c| c != '\n' && is_control(c)));
    }
}

#[test]
fn predictions_have_no_blank_verdict_and_no_empty_chart() {
    let model = |wait| {
        format!(
            "automaton m {{\nstart s\ns -> t on a prob 1 {wait}\nt -> u on b prob 1 {wait}\nu ends prob 1\n}}\ntraces open {{\na\na; b after 1d\n}}\n"
        )
    };
    let untimed = panel_at(&run(&(model("") + "show predict(open, m)")), "show");
    assert!(untimed.contains("<td data-text>b 100%</td>"), "{}", words(&untimed));
    assert!(!untimed.contains("<svg"));

    // The first case has an even chance, as the median wait is 41m 35s. The second one fails.
    let claim = "show predict(open, m, rule: G(a -> F[..2495s] b)) > 50%";
    let undecided = words(&panel_at(&run(&(model("mean 1h") + claim)), "show"));
    assert!(undecided.contains("#1 ? undecided"), "{undecided}");
}

#[test]
fn long_keys_that_differ_in_their_ends_can_be_told_apart() {
    let key =
        |end| format!("a(url: \"https://example.org/a/rather/long/path/to/the/orders/{end}\")\n");
    let spec = format!("traces t {{\n{}{}}}\nshow share(t, a, by: url)", key("new"), key("old"));
    let html = panel_at(&run(&spec), "show");
    let narrow = elements(&html, "svg")[1];
    assert!(
        narrow.contains('…') && narrow.contains("/new</text>") && narrow.contains("/old</text>")
    );
}
