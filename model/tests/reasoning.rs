//! Reasoning, checked against every short trace and against sampling.

mod notation;

use notation::{formula, trace};
use spoor_model::automaton::{Automaton, Declaration, Edge, Symbol};
use spoor_model::reasoning::{FormulaAutomaton, Outlook, Reasoner, Undecided, Witness};
use spoor_model::rng::Rng;
use spoor_model::testing::{
    random_formula, random_rich_formula, random_rule, random_traces, random_valued_traces,
    truth_by_definition, with_past,
};
use spoor_model::{
    Arena, Binary, Bound, Budget, Formula, Measure, Node, Trace, TraceInfo, TraceSet,
    TraceSetBuilder, Unary,
};

const NAMES: [&str; 2] = ["a", "b"];
const LETTERS: [&[&str]; 4] = [&[], &["a"], &["b"], &["a", "b"]];

/// Every non-empty trace over `letters` of up to `longest` steps, shortest first.
fn all_traces(letters: &[&[&str]], longest: u32) -> TraceSet {
    let base = letters.len();
    TraceSet::from_steps((1..=longest).flat_map(|length| {
        (0..base.pow(length))
            .map(move |code| (0..length).map(move |step| letters[code / base.pow(step) % base]))
    }))
}

/// A formula with every operator and only step bounds, so that every question about it is
/// decidable.
fn untimed_formula(rng: &mut Rng, depth: usize) -> Formula {
    let in_steps = |bound| Bound { measure: Measure::Steps, ..bound };
    let (mut arena, mut ids) = (Arena::new(), Vec::new());
    for node in random_rich_formula(rng, &NAMES, depth).nodes() {
        ids.push(arena.add(match (node.map(|id| ids[id as usize]), node.bound()) {
            (Node::Comparison(_), _) => Node::Proposition("a".into()),
            (node, Some(bound)) => node.with_bound(in_steps(bound)),
            (node, None) => node,
        }));
    }
    sometimes_with_past(rng, arena.extract(ids[ids.len() - 1]))
}

fn sometimes_with_past(rng: &mut Rng, formula: Formula) -> Formula {
    if rng.chance(0.5) { with_past(rng, &formula) } else { formula }
}

fn holds(f: &Formula, steps: &[Vec<String>]) -> bool {
    TraceSet::from_steps([steps]).verdicts(f).unwrap()[0]
}

/// Checks that `answer` is a shortest trace for `question`, by comparison with `traces`.
fn check_shortest(
    question: &Formula,
    answer: Result<Option<Witness>, Undecided>,
    traces: &TraceSet,
) {
    let first = traces.verdicts(question).unwrap().iter().position(|&holds| holds);
    let (expected, longest) =
        (first.map(|it| traces.trace(it).len()), traces.trace(traces.len() - 1).len());
    let witness = answer.unwrap();
    assert!(witness.as_ref().is_none_or(|it| holds(question, &it.steps)), "{question}");
    assert_eq!(
        witness.map(|it| it.steps.len()).filter(|&it| it <= longest),
        expected,
        "{question}"
    );
}

fn answer(result: Result<Option<Witness>, Undecided>) -> String {
    result.map_or_else(|it| it.to_string(), |it| it.map_or("holds".into(), |it| it.to_string()))
}

#[test]
fn implication_agrees_with_all_short_traces() {
    let mut rng = Rng::new(1);
    let worlds = [
        (Reasoner::default(), all_traces(&LETTERS, 6)),
        (Reasoner::default().one_event_per_step(), all_traces(&LETTERS[..3], 7)),
    ];
    for _ in 0..1000 {
        let (f, g) = (untimed_formula(&mut rng, 4), untimed_formula(&mut rng, 3));
        let (refuted, differ) = (
            f.binary(Binary::And, &g.unary(Unary::Not)),
            f.binary(Binary::Iff, &g).unary(Unary::Not),
        );
        for (reasoner, traces) in &worlds {
            check_shortest(&f, reasoner.witness(&f), traces);
            check_shortest(&refuted, reasoner.counterexample(&f, &g), traces);
            check_shortest(&differ, reasoner.difference(&f, &g), traces);
        }
    }
}

#[test]
fn times_and_comparisons_never_give_a_wrong_answer() {
    let mut rng = Rng::new(2);
    let traces = random_traces(&mut rng, &NAMES, 3000, &[0, 1, 2, 3, 4, 6]);
    let mut decided = 0;
    for _ in 0..1000 {
        let f = random_rich_formula(&mut rng, &NAMES, 4);
        let f = sometimes_with_past(&mut rng, f);
        let shortest = traces.satisfying(&f).unwrap().iter().map(|it| it.len().max(1)).min();
        let Ok(witness) = Reasoner::default().witness(&f) else { continue };
        decided += 1;
        assert!(witness.as_ref().is_none_or(|it| truth_by_definition(&f, it.trace())[0]), "{f}");
        let length = witness.map_or(usize::MAX, |it| it.steps.len());
        assert!(length <= shortest.unwrap_or(usize::MAX), "{f}");
    }
    assert!(decided > 950, "only {decided} were decided");
}

#[test]
fn answers_about_bounds_and_comparisons() {
    let cases = [
        ("G -> a F[..1000] b", "G -> a F[..2000] b"),
        ("G -> a F[..1000] b", "G -> a F b"),
        ("F[..3] b", "F[..2] b"),
        ("G -> a F[..1h] b", "G -> a F b"),
        ("G -> a F[..1h] b", "G -> a F[..2h] | b c"),
        ("G -> a F[..2h] b", "G -> a F[..1h] b"),
        ("F b", "F[..0s] b"),
        ("F b", "F[0s..] b"),
        ("F[..1h] F[..1h] b", "F[..2h] b"),
        ("x>5", "x>3"),
        ("x>3", "x>5"),
        ("x>=5", "| x>5 x==5"),
        ("& a x>5", "x>=6"),
        ("lab==A", "lab!=B"),
        ("lab!=B", "lab==A"),
        ("x>5", "! x<3"),
        ("F[1000000000..] a", "false"),
    ];
    let lines = cases.map(|(f, g)| {
        let (f, g) = (formula(f), formula(g));
        format!("{f} implies {g}\n  {}", answer(Reasoner::default().counterexample(&f, &g)))
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn rules_that_do_not_matter_cost_little() {
    let rule = |a: usize, b: usize| formula(&format!("G -> p{a} F p{b}"));
    let mut rules: Vec<_> = (0..300).map(|i| rule(100 + i, 100 + (i * 7 + 1) % 300)).collect();
    rules.extend((0..5).map(|i| rule(i, i + 1)));
    let rules = Formula::all(&rules);
    assert_eq!(Reasoner::quick().counterexample(&rules, &rule(0, 5)), Ok(None));
    assert_eq!(answer(Reasoner::quick().counterexample(&rules, &rule(5, 0))), "p5");
}

#[test]
fn limits_and_cancellation_leave_a_question_undecided() {
    let far = formula("F[5000..] a");
    let error = Reasoner::quick().witness(&far).unwrap_err();
    assert!(error.to_string().starts_with("cannot decide") && error.hint().is_some());
    assert_eq!(Reasoner::quick().simplify(&far), far);

    let budget = Budget::default();
    let reasoner = Reasoner::default().with_budget(budget.clone());
    assert_eq!(reasoner.witness(&far).unwrap().unwrap().steps.len(), 5001);
    budget.cancel();
    assert_eq!(answer(reasoner.witness(&far)), "cannot decide: the work was stopped");
}

#[test]
fn deep_formulae_need_no_deep_stack() {
    let mut arena = Arena::new();
    let root = (0..30_000).rev().fold(arena.proposition("end"), |rest, index| {
        let event = arena.proposition(&format!("p{index}"));
        arena.binary(Binary::Or, event, rest)
    });
    let (f, reasoner) = (arena.extract(root).unary(Unary::Always), Reasoner::default());
    assert_eq!(answer(reasoner.witness(&f)), "end");
    assert_eq!(
        reasoner.outlooks(&f, &trace("p7; idle"), &[0]),
        Ok(vec![Outlook::Final { step: 1 }])
    );
}

#[test]
fn redundant_conjuncts_can_all_be_dropped_and_no_more() {
    let (mut rng, reasoner, mut found) = (Rng::new(3), Reasoner::default(), 0);
    for _ in 0..300 {
        let parts = [(); 4].map(|()| untimed_formula(&mut rng, 2));
        let (f, redundant) = (Formula::all(&parts), reasoner.redundant(&parts));
        let kept = (0..parts.len()).filter(|index| !redundant.contains(index));
        let kept: Vec<_> = kept.map(|index| parts[index].clone()).collect();
        assert_eq!(reasoner.difference(&f, &Formula::all(&kept)), Ok(None), "{f}");
        assert_eq!(reasoner.redundant(&kept), [], "{f}");
        found += redundant.len();
    }
    assert!(found > 100);
    assert_eq!(reasoner.redundant(&["F a", "& G b F a", "G b"].map(formula)), [0, 2]);
    assert_eq!(reasoner.redundant(&["F a", "F a"].map(formula)), [1]);
}

#[test]
fn simplifying_keeps_the_meaning_and_never_grows() {
    let mut rng = Rng::new(4);
    let traces = random_traces(&mut rng, &NAMES, 500, &[0, 1, 2, 3, 5, 9]);
    for _ in 0..400 {
        let f = random_rich_formula(&mut rng, &NAMES, 4);
        let f = sometimes_with_past(&mut rng, f);
        let simple = Reasoner::quick().simplify(&f);
        assert!(simple.size() <= f.size(), "{f} became {simple}");
        assert_eq!(traces.verdicts(&simple), traces.verdicts(&f), "{f} became {simple}");
    }
}

#[test]
fn simplified_formulae_are_in_their_usual_form() {
    let cases = [
        ("! F & a G ! b", "G(a -> F b)"),
        ("G | F b ! a", "G(a -> F b)"),
        ("G -> a X U ! a b", "G(a -> X(!a U b))"),
        ("-> F a F b", "F a -> F b"),
        ("W ! b a", "!b W a"),
        ("| ! a ! b", "a -> !b"),
        ("U true a", "F a"),
        ("! X true", "last"),
        ("| U a b G a", "a W b"),
        ("& -> a b -> b a", "a <-> b"),
        ("& & G a F a F F b", "G a & F b"),
        ("G F & F a ! a", "false"),
        ("& F[..1h] a F[..2h] a", "F[..1h] a"),
        ("F & x>5 x>3", "F(x > 5)"),
    ];
    for (text, expected) in cases {
        assert_eq!(Reasoner::quick().simplify(&formula(text)).to_string(), expected);
    }
    let exclusive = Reasoner::quick().one_event_per_step().simplify(&formula("F & a ! b"));
    assert_eq!(exclusive, formula("F a"));
}

/// The first `length` steps of `trace`, followed by each of `endings`.
fn continuations(trace: Trace<'_>, length: usize, endings: &TraceSet) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    for ending in endings.iter() {
        for step in trace.steps().take(length).chain(ending.steps()) {
            let symbol = builder.symbol_of(step.propositions());
            let attributes = builder.attributes(step.attributes());
            builder.step(symbol, step.gap(), 0, &attributes);
        }
        let attributes = builder.attributes(trace.attributes());
        builder.end_trace(TraceInfo::default(), &attributes);
    }
    builder.build()
}

#[test]
fn a_verdict_is_final_from_the_first_step_after_which_nothing_changes_it() {
    let mut rng = Rng::new(5);
    let endings = [TraceSet::from_events([[""; 0]]), all_traces(&LETTERS, 4)];
    let endings = spoor_model::testing::collected(endings.iter().flat_map(TraceSet::iter));
    let traces = random_traces(&mut rng, &NAMES, 12, &[1, 2, 3, 5]);
    let prefixes = |trace: Trace<'_>| -> Vec<_> {
        (1..=trace.len()).map(|it| continuations(trace, it, &endings)).collect()
    };
    let prefixes: Vec<_> = traces.iter().map(prefixes).collect();
    for _ in 0..300 {
        let f = random_formula(&mut rng, &NAMES, 3);
        let f = sometimes_with_past(&mut rng, f);
        let is_final =
            |longer: &TraceSet| longer.verdicts(&f).unwrap().windows(2).all(|it| it[0] == it[1]);
        let expected = prefixes.iter().map(|it| {
            it.iter().position(is_final).map_or(Outlook::Pending, |step| Outlook::Final { step })
        });
        let outlooks = Reasoner::default().outlooks(&f, &traces, &Vec::from_iter(0..traces.len()));
        assert_eq!(outlooks.unwrap(), expected.collect::<Vec<_>>(), "{f}");
    }
}

#[test]
fn with_times_and_comparisons_final_is_never_wrong() {
    let mut rng = Rng::new(6);
    let endings = random_traces(&mut rng, &NAMES, 200, &[0, 1, 2, 3, 5]);
    let traces = random_traces(&mut rng, &NAMES, 10, &[0, 1, 2, 4, 7]);
    let prefixes = |trace: Trace<'_>| -> Vec<_> {
        (1..=trace.len().max(1)).map(|it| continuations(trace, it, &endings)).collect()
    };
    let (prefixes, mut unknown): (Vec<_>, _) = (traces.iter().map(prefixes).collect(), 0);
    for _ in 0..1500 {
        let f = random_rich_formula(&mut rng, &NAMES, 3);
        let f = sometimes_with_past(&mut rng, f);
        let outlooks =
            Reasoner::default().outlooks(&f, &traces, &Vec::from_iter(0..traces.len())).unwrap();
        for ((outlook, verdict), trace) in
            outlooks.into_iter().zip(traces.verdicts(&f).unwrap()).zip(traces.iter())
        {
            if let Outlook::Final { step } = outlook {
                let longer = prefixes[trace.index()][step].verdicts(&f).unwrap();
                assert!(!longer.contains(&!verdict), "{f} from step {step} of {trace}");
            }
            unknown += usize::from(outlook == Outlook::Unknown);
        }
    }
    assert!(unknown < 15_000 / 20, "{unknown} are unknown");
}

#[test]
fn with_terms_no_answer_is_wrong() {
    let mut rng = Rng::new(7);
    let endings = random_valued_traces(&mut rng, 100, &[0, 1, 2, 3]);
    let traces = random_valued_traces(&mut rng, 10, &[1, 2, 4, 7]);
    let (all, mut finals) = (Vec::from_iter(0..traces.len()), 0);
    for _ in 0..600 {
        let f = random_rule(&mut rng, 3).unary(rng.pick(&[Unary::Always, Unary::Eventually]));
        let verdicts = traces.verdicts(&f).unwrap();
        match Reasoner::default().witness(&f) {
            Ok(Some(witness)) => assert!(truth_by_definition(&f, witness.trace())[0], "{f}"),
            Ok(None) => assert!(!verdicts.contains(&true), "{f}"),
            Err(_) => {}
        }
        let outlooks = Reasoner::default().outlooks(&f, &traces, &all).unwrap();
        for (outlook, trace) in outlooks.into_iter().zip(traces.iter()) {
            if let Outlook::Final { step } = outlook {
                let longer = continuations(trace, step + 1, &endings).verdicts(&f).unwrap();
                assert!(
                    !longer.contains(&!verdicts[trace.index()]),
                    "{f} from step {step} of {trace}"
                );
                finals += 1;
            }
        }
    }
    assert!(finals > 1_000, "only {finals} were final");
}

#[test]
fn a_quick_look_keeps_up_with_many_traces() {
    let mut rng = Rng::new(9);
    let names: Vec<_> = (0..12).map(|index| format!("p{index}")).collect();
    let rules = names.windows(2).map(|it| formula(&format!("G -> {} F {}", it[0], it[1])));
    let traces =
        TraceSet::from_events((0..2000).map(|_| [(); 20].map(|()| &names[rng.below(names.len())])));
    let (f, all) = (Formula::all(&rules.collect::<Vec<_>>()), Vec::from_iter(0..traces.len()));
    assert_eq!(Reasoner::quick().outlooks(&f, &traces, &all).unwrap(), [Outlook::Pending; 2000]);
}

#[test]
fn a_passed_deadline_is_final_and_an_open_one_pending() {
    let prompt = "G -> req F[..1h] grant";
    let cases = [
        (prompt, "req; busy +59m", Outlook::Pending),
        (prompt, "req; busy +1h", Outlook::Pending),
        (prompt, "req; busy +1h; busy +1s; grant +1s", Outlook::Final { step: 2 }),
        (prompt, "req; ends +2h", Outlook::Final { step: 0 }),
        (prompt, "req; ends +2m", Outlook::Pending),
        (prompt, "req; grant +2m", Outlook::Pending),
        ("G -> req F[50m..1h] grant", "req; grant +30m", Outlook::Pending),
        ("G -> req F[50m..1h] grant", "idle; req +25m; idle +1m", Outlook::Pending),
        ("G -> req F[1h..] grant", "idle; req +30m; grant +1m", Outlook::Pending),
        ("G -> req F[..1h] & grant X use", "req; busy +2h; busy +1s", Outlook::Final { step: 1 }),
        (
            "& G ! grant G -> req F[..1h] grant",
            "idle; req +1s; idle +1s",
            Outlook::Final { step: 1 },
        ),
        ("G -> req F[..2] grant", "req; busy", Outlook::Pending),
        ("G -> req F[..2] grant", "req; busy; busy; busy", Outlook::Final { step: 2 }),
        ("F load>5", "load=3", Outlook::Pending),
        ("G load>5", "load=7; load=3; load=9", Outlook::Final { step: 1 }),
        ("boot", "ends", Outlook::Pending),
    ];
    for (f, steps, expected) in cases {
        let outlooks = Reasoner::quick().outlooks(&formula(f), &trace(steps), &[0]);
        assert_eq!(outlooks.unwrap(), [expected], "{f} on {steps}");
    }
    assert!(Reasoner::quick().outlooks(&formula(prompt), &trace("req; grant"), &[0]).is_err());
}

/// For each state and letter, the target of the single matching edge.
fn transition_table(automaton: &FormulaAutomaton) -> Vec<Vec<usize>> {
    let letters = all_traces(&LETTERS, 1);
    let target = |state: usize, letter: usize| {
        let edges = automaton.edges.iter().filter(|edge| edge.from == state);
        let fitting: Vec<_> =
            edges.filter(|edge| letters.verdicts(&edge.guard).unwrap()[letter]).collect();
        assert_eq!(fitting.len(), 1);
        fitting[0].to
    };
    (0..automaton.states.len())
        .map(|state| (0..4).map(|letter| target(state, letter)).collect())
        .collect()
}

#[test]
fn the_automaton_accepts_what_satisfies_the_formula_and_is_minimal() {
    let mut rng = Rng::new(7);
    let traces = random_traces(&mut rng, &NAMES, 200, &[0, 1, 2, 3, 5, 9]);
    for _ in 0..300 {
        let f = untimed_formula(&mut rng, 3);
        let automaton = Reasoner::default().automaton(&f).unwrap();
        let (table, count) = (transition_table(&automaton), automaton.states.len());
        for (trace, verdict) in traces.iter().zip(traces.verdicts(&f).unwrap()) {
            let letters = trace.steps().map(|step| {
                step.propositions().map(|name| if name == "a" { 1 } else { 2 }).sum::<usize>()
            });
            let end = letters.fold(automaton.start, |state, letter| table[state][letter]);
            assert_eq!(automaton.states[end].accepting, verdict, "{f} on {trace}");
        }
        // Remove the pairs of states that some sequence of steps distinguishes.
        let pairs = (0..count).flat_map(|p| (0..p).map(move |q| (p, q)));
        let mut alike: Vec<_> =
            pairs.filter(|&(p, q)| automaton.states[p] == automaton.states[q]).collect();
        while !alike.is_empty() {
            let before = alike.clone();
            let were_alike = |(p, q): (&usize, &usize)| {
                p == q || before.binary_search(&(*p.max(q), *p.min(q))).is_ok()
            };
            alike.retain(|&(p, q)| table[p].iter().zip(&table[q]).all(were_alike));
            assert!(alike.len() < before.len(), "{f} has equivalent states");
        }
    }
}

#[test]
fn guards_are_short() {
    let edges = |reasoner: Reasoner| -> Vec<String> {
        let edges = reasoner.automaton(&formula("G -> req F grant")).unwrap().edges;
        edges.iter().map(|edge| format!("{} -> {} on {}", edge.from, edge.to, edge.guard)).collect()
    };
    assert_eq!(
        edges(Reasoner::default()),
        ["0 -> 0 on !req | grant", "0 -> 1 on req & !grant", "1 -> 0 on grant", "1 -> 1 on !grant"]
    );
    assert_eq!(
        edges(Reasoner::default().one_event_per_step())[..2],
        ["0 -> 0 on !req", "0 -> 1 on req"]
    );
}

fn random_automaton(rng: &mut Rng) -> Automaton {
    let (states, mut edges) = (["p", "q", "r"], Vec::new());
    for from in states {
        let weights = [(); 5].map(|()| 0.05 + rng.unit());
        let chance = |index: usize| weights[index] / weights.iter().sum::<f64>();
        for (index, letter) in LETTERS.iter().enumerate() {
            edges.push(Edge::on(
                from,
                rng.pick(&states),
                Symbol::new(letter.iter().copied()),
                chance(index),
            ));
        }
        edges.push(Edge::ends(from, chance(4)));
    }
    Automaton::new(Declaration::new("p", edges)).unwrap()
}

#[test]
fn probability_agrees_with_sampling() {
    const RUNS: usize = 40_000;
    let mut rng = Rng::new(8);
    for seed in 0..8 {
        let automaton = random_automaton(&mut rng);
        let runs = automaton.sample(RUNS, seed).unwrap();
        for _ in 0..40 {
            let f = untimed_formula(&mut rng, 3);
            let exact = Reasoner::default().probability(&automaton, &f).unwrap();
            let count = runs.verdicts(&f).unwrap().iter().filter(|&&holds| holds).count() as f64;
            let expected = exact * RUNS as f64;
            let allowed = if exact == 0.0 || exact == 1.0 {
                0.0
            } else {
                2.0 + 4.5 * (expected * (1.0 - exact)).sqrt()
            };
            assert!((count - expected).abs() <= allowed, "{f}: {count} runs, {expected} expected");
        }
    }
}

#[test]
fn probability_is_exact_or_undecided() {
    let toss = |side| Edge::on("s", "s", Symbol::event(side), 0.25);
    let coin =
        Automaton::new(Declaration::new("s", vec![toss("a"), toss("b"), Edge::ends("s", 0.5)]))
            .unwrap();
    let probability = |text| Reasoner::default().probability(&coin, &formula(text));
    for (text, expected) in
        [("F a", 1.0 / 3.0), ("G a", 1.0 / 6.0), ("G ! c", 1.0), ("F[..1] a", 5.0 / 16.0)]
    {
        assert!((probability(text).unwrap() - expected).abs() < 1e-15, "{text}");
    }
    assert!(probability("F[..1h] a").is_err() && probability("F x>1").is_err());
}
