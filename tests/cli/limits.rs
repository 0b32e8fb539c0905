//! Input past a limit gets a clear error, and large input below it works, all within 2 GB.
#![cfg(target_os = "linux")]

use spoor_model::limits;

use crate::sandbox::{CommandOutput, Sandbox};

const CAPPED: &str = "ulimit -v 2000000; spoor run spec.spoor";

fn run(spec: &str) -> CommandOutput {
    Sandbox::with(&[("spec.spoor", spec)]).run(CAPPED)
}

#[test]
fn nesting() {
    let nested = |depth| format!("formula f = {}a{}", "F(".repeat(depth), ")".repeat(depth));
    run(&nested(limits::NESTING)).ends_with(0);
    run(&nested(100_000)).ends_with(2).says(&limits::NESTING.to_string());
}

#[test]
fn long_chains_and_shared_subformulae() {
    run(&format!("traces t {{ a }}\nassert t satisfies {}a", "!!".repeat(20_000))).ends_with(0);
    let doubling: String =
        (1..=80).map(|n| format!("formula f{n} = f{0} & N f{0}\n", n - 1)).collect();
    run(&format!("traces t {{ a; a }}\nformula f0 = a\n{doubling}assert t satisfies f80"))
        .ends_with(0);
}

#[test]
fn templates_that_explode() {
    let squaring: String =
        (1..=40).map(|n| format!("formula f{n}(a) = f{0}(f{0}(a))\n", n - 1)).collect();
    run(&format!("formula f0(a) = X a\n{squaring}show size(f40(p))"))
        .ends_with(2)
        .says(&limits::FORMULA_NODES.to_string());
}

#[test]
fn warnings_do_not_crowd_out_an_error() {
    run(&("traces t { a }\n".to_owned()
        + &"assert t satisfies a | !a\n".repeat(120)
        + "show size(t)"))
    .ends_with(2)
    .says("expected a formula, found a trace set");
}

#[test]
fn import_depth() {
    let sandbox = Sandbox::with(&[("spec.spoor", "import \"0.spoor\"")]);
    for n in 0..100 {
        sandbox.write(format!("{n}.spoor"), format!("import \"{}.spoor\"", n + 1));
    }
    sandbox.run(CAPPED).ends_with(2).says(&limits::IMPORT_DEPTH.to_string());
}

#[test]
fn sample_size() {
    run("automaton m {\n start s\n s ends prob 1\n}\ntraces t = sample(m, 1e12)")
        .ends_with(2)
        .says(&limits::SAMPLE_STEPS.to_string());
}

#[test]
fn a_spec_without_an_end() {
    Sandbox::with(&[]).run("ulimit -v 2000000; spoor run - < /dev/zero").ends_with(2).says("64");
}

#[test]
fn operators_count_towards_the_limit_on_subformulae() {
    for link in ["X ", "a U "] {
        let spec = format!("formula f = {}a", link.repeat(limits::FORMULA_NODES + 1));
        let ran = Sandbox::with(&[]).feed("ulimit -d 2000000; spoor run -", &spec);
        ran.ends_with(2).says(&limits::FORMULA_NODES.to_string());
    }
}

#[test]
fn a_statement_past_the_limit_is_not_parsed() {
    let spec = format!("formula f = {}a", "!".repeat(limits::STATEMENT_TOKENS));
    let ran = Sandbox::with(&[]).feed("ulimit -d 1000000; spoor check -", &spec);
    ran.ends_with(2).says(&limits::STATEMENT_TOKENS.to_string());
}

/// Each of these specs would take gigabytes if memory grew with the square of its length.
#[test]
fn long_specs_fit_in_little_memory() {
    let lines = |count, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let chain = lines(10_000, &|n| format!("formula f{} = a | X f{n}\n", n + 1));
    let pairs = lines(3_000, &|n| format!("traces t{n} {{ a; e{n} }}\nformula f{n} = F e{n}\n"));
    for (spec, last) in [
        (format!("traces t {{ a }}\nformula f0 = a\n{chain}"), "f10000  ✓ t: 1 of 1 passes"),
        (pairs, "f2999  ✗ t0: 1 of 1 fails · ✗ t1: 1 of 1 fails"),
    ] {
        let sandbox = Sandbox::with(&[("spec.spoor", &spec)]);
        sandbox.run("ulimit -d 500000; spoor run spec.spoor | tail -n 3").ends_with(0).says(last);
    }
}

#[test]
fn the_manual_states_every_limit() {
    let (source, page) =
        (include_str!("../../model/src/limits.rs"), include_str!("../../docs/limits.md"));
    let rows =
        page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| What ")).count();
    assert_eq!(rows, source.matches("pub const").count());
}
