//! Counting formulae together gives the same counts as counting each formula alone.

use std::sync::Arc;

use spoor_dsl::{check, parse};
use spoor_engine::{Disk, Engine, Inline, Tally, Value, builtins};
use spoor_model::rng::Rng;

fn random_spec(rng: &mut Rng) -> String {
    let (events, mut spec) = (["a", "b", "c", "d", "e", "f"], String::new());
    for set in 0..rng.below(10) {
        let (one, other, gap) =
            (rng.pick(&events), rng.pick(&events), rng.pick(&["", " after 2s"]));
        spec += &format!("traces t{set} {{\n  {one}; {other}{gap}\n  {other}(x: {set})\n}}\n");
    }
    for formula in 0..12 {
        let mut operand = || match rng.below(6) {
            0 | 1 if formula > 0 => format!("f{}", rng.below(formula)),
            2 => rng.pick(&["x > 3", "unheard", "last"]).into(),
            _ => rng.pick(&events).to_owned(),
        };
        let (a, b) = (operand(), operand());
        let shapes =
            [format!("G({a} -> F {b})"), format!("!{a} W {b} when {a}"), format!("F[..1s] {a}"), a];
        spec += &format!("formula f{formula} = {}\n", shapes[rng.below(shapes.len())]);
    }
    spec
}

#[test]
fn the_first_tallies_start_the_whole_list() {
    let (mut rng, engine, mut compared) = (Rng::new(1), Engine::default(), 0);
    let figures = |all: &[Tally]| Vec::from_iter(all.iter().map(|it| (it.name.clone(), it.counts)));
    for _ in 0..60 {
        let spec = random_spec(&mut rng);
        let program = check("spec.spoor".as_ref(), parse(spec.as_str()), &Disk, builtins());
        let run = engine.run(Arc::new(program), &mut Inline::default());
        assert!(!run.has_errors(), "{spec}");
        for (id, _) in run.results() {
            let Some(Value::Formula(rule)) = run.value(id) else { continue };
            let (first, all) = (figures(run.first_tallies(id)), figures(&run.tallies(&rule)));
            assert!(all.starts_with(&first) && (first == all || run.sets.len() > 7), "{spec}");
            compared += first.len();
        }
    }
    assert!(compared > 1000);
}
