//! Graphs of automata, process maps and outliers' paths, from the text of a spec.

#[expect(dead_code, reason = "the other tests use the rest")]
mod common;

use common::{elements, panel_at, run, words};
use spoor_render::{report, svg};

const LOANS: &str = "\
automaton loans {
  start new
  new -> filed on apply prob 1
  filed -> checked on check prob 1 wait fixed(2m)
  checked -> rated on rate prob 1 mean 1h
  rated -> granted on approve prob 0.3 wait 40% instant + 60% fixed(1d)
  rated -> closed on decline prob 0.7 mean 10m
  granted -> closed on pay prob 1 mean 2d
  closed ends prob 1
}
traces log = sample(loans, 2000, seed: 1)
automaton fitted = learn(log)
";

/// The lines of each group of this class in the first picture of `html`.
fn labels(html: &str, class: &str) -> Vec<Vec<String>> {
    let line = |text: &&str| words(text).trim().to_owned();
    let groups = elements(html, "svg")[0].split("<g class=\"");
    let groups = groups.fold(Vec::<String>::new(), |mut groups, group| {
        match groups.last_mut().filter(|_| group.starts_with("shade")) {
            Some(last) => *last += group,
            None => groups.push(group.into()),
        }
        groups
    });
    let groups = groups.iter().filter(|group| group.starts_with(class));
    groups.map(|group| elements(group, "text").iter().map(line).collect()).collect()
}

fn first_words(lines: &[String]) -> Vec<&str> {
    lines.iter().filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn a_learned_automaton_has_chains_and_telling_names() {
    let html = panel_at(&run(LOANS), "automaton fitted");
    let nodes = labels(&html, "node");
    let mut names: Vec<_> = nodes.iter().map(|lines| first_words(lines)).collect();
    names.sort();
    assert_eq!(
        names,
        [
            &["approve", "pay", "ends"][..],
            &["decline", "ends"],
            &["start", "apply", "check", "rate"]
        ]
    );
    assert!(
        html.contains("data-name=\"q1: apply\"") && html.contains("<title>q0: start\nq1: apply")
    );
}

#[test]
fn names_that_people_wrote_are_kept_and_edges_have_medians() {
    let html = panel_at(&run(LOANS), "automaton loans");
    let nodes = labels(&html, "node");
    let mut names: Vec<_> = nodes.iter().map(|lines| lines[0].as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["checked", "closed", "filed", "granted", "new", "rated"]);
    let edges: Vec<_> = labels(&html, "edge").iter().map(|lines| lines.join(" ")).collect();
    for label in ["check 100% · 2m", "rate 100% · 42m", "approve 30% · 1d"] {
        assert!(edges.iter().any(|edge| edge == label), "{label} in {edges:?}");
    }
}

#[test]
fn a_saved_model_keeps_the_states_that_were_renamed() {
    let spec = "automaton m {\n start q0\n q0 -> q1 on a prob 0.5\n q0 -> waiting on b prob 0.499
 q0 -> ground on _ prob 0.001\n symbols c\n q1 ends prob 1\n waiting ends prob 1\n ground ends prob 1\n}";
    let nodes = labels(&panel_at(&run(spec), "automaton"), "node");
    let mut names: Vec<_> = nodes.iter().map(|lines| lines[0].as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["a", "start", "waiting"]);
}

#[test]
fn a_states_table_has_all_its_edges_with_real_and_fitted_waits() {
    let html = panel_at(&run(LOANS), "automaton fitted");
    let tables = elements(&html, "template");
    let table =
        tables.iter().find(|table| table.split('>').next().unwrap().ends_with(": rate\"")).unwrap();
    let rows = elements(elements(table, "tbody")[0], "tr");
    let cell = |row: &str, index: usize| words(elements(row, "td")[index]);
    assert!(cell(rows[0], 0).starts_with("decline") && cell(rows[1], 0).starts_with("approve"));
    let steps: usize = rows.iter().map(|row| cell(row, 1).parse::<usize>().unwrap()).sum();
    assert_eq!(steps, 2000);
    assert!(rows[0].contains("class=\"bar\"") && rows[0].contains("class=\"fitted\""));
    assert!(rows[1].contains("class=\"bar exact\"") && rows[1].contains(">0s</text>"));
}

#[test]
fn a_process_map_has_counts_and_median_waits() {
    let run = run(
        "traces t {\n a; b after 1s; b after 2h\n a; b after 5s\n a; b after 1m\n ends\n}\nshow t",
    );
    let html = panel_at(&run, "show");
    let sorted = |class| {
        let mut labels: Vec<_> = labels(&html, class).iter().map(|it| it.join(" ")).collect();
        labels.sort();
        labels
    };
    assert_eq!(sorted("node"), ["a 3", "b 4", "end", "start 4"]);
    assert_eq!(sorted("edge"), ["1", "1 · 2h", "3", "3", "3 · 5s"]);
    let file = svg(&run, run.program.statement_at(0).unwrap()).unwrap();
    assert!(file.contains("A process map with 2 events") && !file.contains("var(--"));
}

#[test]
fn a_page_has_each_process_map_once() {
    let page = report(&run(LOANS));
    assert_eq!(page.matches("aria-label=\"A process map").count(), 1);
    assert!(page.contains("id=\"statement-2-map\"") && page.contains("href=\"#statement-2-map\""));
}

#[test]
fn an_outliers_path_is_drawn_up_to_its_marked_step() {
    let run = run(&format!(
        "{LOANS}traces slow {{ apply; check after 2m; rate after 30d; decline after 9m }}
traces stray {{ apply; pay after 1s }}
show outliers(slow, loans, 1)
show outliers(stray, loans, 1)"
    ));
    let html = panel_at(&run, "show outliers(slow");
    let taken = labels(&html, "edge taken");
    let mut steps: Vec<_> = taken.iter().map(|lines| lines[lines.len() - 1].as_str()).collect();
    steps.sort_unstable();
    assert_eq!(steps, ["step 1", "step 2", "step 4"]);
    assert_eq!(labels(&html, "edge marked")[0].last().unwrap(), "! step 3: rate after 30d");

    let html = panel_at(&run, "show outliers(stray");
    let nodes = labels(&html, "node taken");
    assert_eq!(nodes, [&["new"][..], &["filed", "! step 2: pay is impossible"]]);
}

#[test]
fn large_automata_and_logs_keep_the_page_small() {
    const STATES: usize = 5_000;
    let automaton = |name: &str, edges: &dyn Fn(usize) -> String| {
        format!("automaton {name} {{\nstart s0\n{}}}\n", (0..STATES).map(edges).collect::<String>())
    };
    let spec = automaton("line", &|state| match state + 1 {
        STATES => format!("s{state} ends prob 1\n"),
        next => format!("s{state} -> s{next} on next prob 1 mean 1s\n"),
    }) + &automaton("maze", &|state| {
        let edge = |turn: usize| {
            let to = (3 * state + turn) % STATES;
            format!("s{state} -> s{to} on e{} prob 0.3 mean 1m\n", to % 3_000)
        };
        (1..=3).map(edge).collect::<String>() + &format!("s{state} ends prob 0.1\n")
    });
    let run = run(&(spec + "show sample(maze, 5000, seed: 1)"));
    let line = panel_at(&run, "automaton line");
    assert!(labels(&line, "node")[0].contains(&"⋮ 4988 more steps".to_owned()));
    let (maze, map) = (panel_at(&run, "automaton maze"), panel_at(&run, "show"));
    assert!(labels(&maze, "node rest")[0][0].ends_with("other states"));
    let rest = labels(&map, "node rest")[0][0].replace(" other events", "");
    assert!(rest.parse::<usize>().unwrap() > 2_900);
    for html in [line, maze, map] {
        assert!(labels(&html, "node").len() < 60 && html.len() < 600_000, "{} bytes", html.len());
    }
}
