//! What users read about formulae and verdicts.

mod notation;

use std::fmt::Write;

use notation::{formula, trace};
use spoor_model::explain::{english, explain, timeline, trigger};
use spoor_model::rng::Rng;
use spoor_model::testing::{
    random_rich_formula, random_rule, random_traces, random_valued_traces, truth_by_definition,
    with_past,
};
use spoor_model::{Arena, Binary, EvalError, Formula, NodeId, TraceSet, Unary, spelling};

/// Formulae, each with traces to explain.
const CASES: &[(&str, &[&str])] = &[
    (
        "G -> req F grant",
        &["req; grant; req; busy", "req; grant; req; grant", "req; grant", "idle"],
    ),
    ("G | ! req F grant", &["idle; req"]),
    ("G -> req X F grant", &["req grant", "req; idle"]),
    ("G -> req X grant", &["req; busy; grant", "req; grant; req", "req;"]),
    ("G -> req N grant", &["req; busy"]),
    ("G -> req X | grant deny", &["req; busy"]),
    ("G -> req F | grant deny", &["req; busy"]),
    ("G -> req X U ! req grant", &["req; busy; req; grant", "req; busy", "req"]),
    ("G -> req U busy grant", &["req busy; idle; grant", "req busy; busy"]),
    ("G -> stop N G ! go", &["stop; idle; go"]),
    ("G -> stop N ! go", &["stop; go"]),
    ("G -> stop ! go", &["idle; stop go"]),
    ("G -> stop N X go", &["stop; idle; idle"]),
    ("G -> pay receipt", &["idle; pay"]),
    ("G -> pay & F ship F bill", &["pay; ship"]),
    ("G -> pay F & ship F bill", &["pay; ship"]),
    ("G -> pay N G ! pay", &["pay; ship; pay"]),
    ("G -> pay N G -> pay N G ! pay", &["pay; pay; ship; pay"]),
    ("W ! ship pay", &["idle; ship; pay", "pay; ship", "idle"]),
    ("U ! ship pay", &["idle; idle"]),
    ("& W ! ship pay G -> ship N W ! ship pay", &["pay; ship; idle; ship"]),
    ("& ! ship G -> X ship pay", &["ship", "pay; idle; ship"]),
    ("& G -> pay F ship W ! ship pay", &["pay", "pay; ship"]),
    ("-> F pay F ship", &["idle; pay", "idle", "ship; pay"]),
    ("<-> F pay F ship", &["idle; pay", "idle"]),
    ("| F pay F ship", &["idle", "idle; ship"]),
    ("! & F pay F ship", &["pay; ship"]),
    ("& | F pay F ship ! & F pay F ship", &["ship; pay"]),
    ("F pay", &["idle", "idle; pay", "ends"]),
    ("G ! crash", &["idle; crash", "idle"]),
    ("G up", &["up; down slow", "up; up", "ends"]),
    ("G | up down", &["up; idle"]),
    ("boot", &["idle", "boot"]),
    ("X boot", &["idle", "idle; idle"]),
    ("F & close last", &["close; idle", "idle; close"]),
    ("G F close", &["close; idle"]),
    ("F & pay X F pay", &["pay; idle", "pay; idle; pay", "idle"]),
    ("F & pay X F & pack X ship", &["pay; pack; idle"]),
    ("! F & pay X F & pay X F pay", &["pay; pay; pay"]),
    ("R unlock safe", &["safe; idle", "safe; safe unlock; idle"]),
    (
        "G -> req F[..1h] grant",
        &[
            "req; busy +20m; grant +70m",
            "req; grant +3601s",
            "req; grant +7777s",
            "req",
            "req; grant +1m",
        ],
    ),
    ("G -> req F[1m..1h] grant", &["req; grant +2s"]),
    ("G -> req F[..2] grant", &["req; busy; busy; grant"]),
    ("G -> alarm G[1..3] ! alarm", &["alarm; idle; alarm"]),
    ("F[..5m] boot", &["idle; boot +6m", "idle; boot +4m"]),
    ("G[..2] ! crash", &["idle; crash", "idle; idle; idle; crash"]),
    ("U[2..] busy done", &["busy; idle; done", "busy; done"]),
    ("G -> & test crp>200 F treat", &["test crp=90; test crp=240"]),
    ("G -> crp>200 F[..1h] treat", &["test crp=240"]),
    ("G -> pay amount<=100", &["pay amount=250", "pay"]),
    ("G temperature<90", &["temperature=70; temperature=95"]),
    ("G -> F pay U ! ship & pay X ship", &["ship; pay"]),
];

#[test]
fn common_shapes_read_well() {
    let mut page = String::new();
    for (text, traces) in CASES {
        let formula = formula(text);
        writeln!(page, "{formula}\n  reads: {}", english(&formula)).unwrap();
        for traces in traces.iter().map(|text| trace(text)) {
            let why = explain(&formula, traces.trace(0)).unwrap();
            let step = why.step.map_or(String::new(), |step| format!(" [{}]", step + 1));
            let mark = if why.holds { '✓' } else { '✗' };
            writeln!(page, "  {mark} {}\n      {}{step}", traces.trace(0), why.text).unwrap();
        }
    }
    insta::assert_snapshot!(page);
}

#[test]
fn explanations_and_timelines_agree_with_the_definition() {
    let (mut rng, names) = (Rng::new(1), ["a", "b", "c"]);
    let traces = random_traces(&mut rng, &names, 12, &[0, 1, 2, 5, 70]);
    for _ in 0..300 {
        let formula = random_rich_formula(&mut rng, &names, 4);
        let formula = with_past(&mut rng, &formula);
        assert!(!english(&formula).is_empty());
        for trace in traces.iter() {
            let why = explain(&formula, trace).unwrap();
            assert_eq!(why.holds, truth_by_definition(&formula, trace)[0], "{formula} on {trace}");
            assert!(why.step.is_none_or(|step| step < trace.len()), "{formula} on {trace}");
        }
        let trace = traces.trace(rng.below(traces.len()));
        let rows = timeline(&formula, trace, usize::MAX).unwrap();
        assert_eq!(rows.len(), formula.nodes().len());
        for row in rows {
            assert_eq!(row.holds, truth_by_definition(&formula.subformula(row.node), trace));
        }
    }
}

#[test]
fn rules_with_terms_have_explanations_and_timelines() {
    let mut rng = Rng::new(2);
    let traces = random_valued_traces(&mut rng, 10, &[0, 1, 2, 5, 9]);
    for _ in 0..400 {
        let rule = random_rule(&mut rng, 3).unary(rng.pick(&[Unary::Always, Unary::Eventually]));
        assert!(!english(&rule).is_empty());
        for trace in traces.iter() {
            let (why, truth) = (explain(&rule, trace).unwrap(), truth_by_definition(&rule, trace));
            assert_eq!(why.holds, truth[0], "{rule} on {trace}");
            assert!(why.step.is_none_or(|step| step < trace.len()), "{rule} on {trace}");
            let rows = timeline(&rule, trace, usize::MAX).unwrap();
            assert_eq!(rows[0].holds, truth);
            for row in rows.iter().filter(|row| row.named.is_empty()) {
                assert_eq!(row.holds, truth_by_definition(&rule.subformula(row.node), trace));
            }
        }
    }
}

/// `formula` expanded to a tree, with a distinct name for each event and comparison.
fn with_distinct_leaves(formula: &Formula, id: NodeId, arena: &mut Arena) -> NodeId {
    if formula[id].operands().next().is_none() {
        return arena.proposition(&format!("e{}", arena.nodes().len()));
    }
    let node = formula[id].map(|operand| with_distinct_leaves(formula, operand, arena));
    arena.add(node)
}

#[test]
fn no_phrase_comes_twice_in_a_row() {
    let mut rng = Rng::new(3);
    let mut formulae =
        ["X X a", "X N X a", "X & a X & b X c", "F & a X & b X c"].map(formula).to_vec();
    for _ in 0..5000 {
        let mut formula = random_rich_formula(&mut rng, &["a"], 3);
        for _ in 0..rng.below(5) {
            formula = formula.unary(rng.pick(&Unary::LTL));
        }
        formulae.extend([with_past(&mut rng, &formula), formula]);
    }
    for formula in formulae {
        let mut arena = Arena::new();
        let root = with_distinct_leaves(&formula, formula.root(), &mut arena);
        let formula = arena.extract(root);
        let text = english(&formula);
        let plain = text.replace(", if any,", "");
        let words: Vec<_> =
            plain.split([' ', ',', ';', '(', ')']).filter(|it| !it.is_empty()).collect();
        for length in 2..=words.len() / 2 {
            for run in words.windows(2 * length) {
                // Operators that are left as symbols do not count as words.
                let is_phrase =
                    run[0] != run[1] && run.iter().any(|it| it.starts_with(char::is_lowercase));
                assert!(!is_phrase || run[..length] != run[length..], "{formula} reads: {text}");
            }
        }
    }
}

#[test]
fn a_short_timeline_keeps_what_is_nearest_the_root() {
    let (formula, traces) = (formula("& G F X a b"), trace("a; b"));
    let outline = |rows| -> Vec<String> {
        let rows = timeline(&formula, traces.trace(0), rows).unwrap();
        rows.iter().map(|row| " ".repeat(row.depth) + &formula.brief(row.node, 80)).collect()
    };
    assert_eq!(outline(4), ["G F X a & b", " G F X a", "  F X a", " b"]);
    assert!(outline(0).is_empty());
}

#[test]
fn a_rule_fires_at_the_condition_under_its_g() {
    assert_eq!(trigger(&formula("G -> | a b F c")), Some(formula("| a b")));
    assert_eq!(trigger(&formula("-> a F c")), None);
}

#[test]
fn a_missing_time_is_an_error() {
    let error = explain(&formula("F[..1h] b"), trace("a; b").trace(0)).unwrap_err();
    assert!(matches!(error, EvalError::MissingTime { step: 1, .. }));
}

#[test]
fn texts_are_one_short_line_whatever_the_formula() {
    let name = "\u{1b}[2J\né".repeat(10_000);
    let traces = TraceSet::from_events([[name.as_str(), "other"]]);
    let mut formulae = vec![Formula::proposition(&name).unary(Unary::Always)];
    for op in Binary::LTL {
        // Deep, and exponentially long when written out.
        let mut arena = Arena::new();
        let leaf = arena.proposition(&name);
        let root = (0..20_000).fold(leaf, |inner, _| {
            let later = arena.unary(Unary::Eventually, inner);
            arena.binary(op, inner, later)
        });
        formulae.push(arena.extract(root));
    }
    for formula in formulae {
        for text in [english(&formula), explain(&formula, traces.trace(0)).unwrap().text] {
            assert!(text.len() < 500 && !text.contains(spelling::is_control), "{text}");
        }
    }
}
