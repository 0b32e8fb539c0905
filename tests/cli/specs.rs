//! `run`, `check`, `fmt` and `init`: what users see, and what their scripts read.

use insta::assert_snapshot;
use spoor_model::rng::Rng;

use crate::sandbox::Sandbox;

const LOG: &str = "case,activity,time,amount
o1,pay,2024-03-01 09:00:00,30
o1,ship,2024-03-01 09:40:00,
o2,pay,2024-03-01 10:00:00,900
o2,remind,2024-03-02 10:00:00,
o2,ship,2024-03-04 10:00:00,
o3,ship,2024-03-02 08:00:00,
o3,pay,2024-03-02 09:00:00,45
o4,browse,2024-03-03 08:00:00,
";

const FAILING: &str = r#"traces orders = load("orders.csv")
formula shipped = G(pay -> F ship)
assert orders satisfies shipped
assert orders satisfies !ship W pay
assert orders satisfies G(pay & amount > 100 -> F[..1h] ship)
assert orders violates F remind
assert share(orders, shipped) >= 90%
assert shipped implies G(pay -> X ship)
assert count(orders) == 4
"#;

fn orders() -> Sandbox {
    Sandbox::with(&[("orders.csv", LOG), ("spec.spoor", FAILING)])
}

#[test]
fn a_failure_names_its_traces_and_what_was_owed() {
    assert_snapshot!(orders().run("spoor run"));
}

#[test]
fn ci_formats() {
    assert_snapshot!(orders().transcript(&[
        "spoor run --format junit",
        "spoor run --format github 2>/dev/null | grep '^::'",
    ]));
}

#[test]
fn a_misspelt_path_gets_the_near_one_as_a_hint() {
    let spec = "import \"lbi.spoor\"\ntraces t = load(\"lgo.csv\")\n";
    let files = [("spec.spoor", spec), ("lib.spoor", ""), ("log.csv", "case,activity\n1,a\n")];
    let shown = Sandbox::with(&files).transcript(&["spoor run spec.spoor"]);
    for near in ["lib.spoor", "log.csv"] {
        assert!(shown.contains(&format!("did you mean `\"{near}\"`?")), "{shown}");
    }
}

#[test]
fn one_run_reports_every_error_and_runs_the_rest() {
    let spec = r#"traces t { open; read; close }
formula a = G(open -> F clsoe)
formula b = GF read
formula c = (open &
traces u = load("missing.csv")
assert u satisfies a
assert t satisfies F[..1h] close
assert t satisfies F close
"#;
    assert_snapshot!(
        Sandbox::with(&[("spec.spoor", spec)]).transcript(&["spoor run", "spoor check"])
    );
}

#[test]
fn pending_traces_pass_only_when_asked() {
    let sandbox = Sandbox::with(&[
        ("cut.spoor", "traces t { req; busy }\nassert t satisfies G(req -> F grant)"),
        ("lost.spoor", "traces t { req; busy }\nassert t satisfies G(req -> X grant)"),
    ]);
    sandbox.run("spoor run cut.spoor").ends_with(1).says("pending");
    sandbox.run("spoor run cut.spoor --allow-pending").ends_with(0);
    sandbox.run("spoor run lost.spoor --allow-pending").ends_with(1).says("final");
}

#[test]
fn a_folder_runs_every_spec_with_paths_from_its_own_folder() {
    let sandbox = Sandbox::with(&[
        ("a/data/orders.csv", LOG),
        ("a/log.spoor", "traces orders = load(\"data/orders.csv\")"),
        ("b/spec.spoor", "import \"../a/log.spoor\"\nassert count(orders) == 4"),
        (".hidden/broken.spoor", "formula"),
    ]);
    let results = sandbox.run("spoor run --format json").ends_with(0).json()["results"].take();
    let files: Vec<_> = results.as_array().unwrap().iter().map(|result| &result["file"]).collect();
    assert_eq!(files, ["a/log.spoor", "b/spec.spoor", "b/spec.spoor"]);
}

#[test]
fn a_failing_trace_is_placed_in_its_own_file_when_its_set_is_hidden() {
    let spec = "import \"old.spoor\"\ntraces t { x: a after 2s }
assert t satisfies b\nassert kept satisfies b";
    let old = "traces t { x: a after 1s }\ntraces kept = t where a";
    let sandbox = Sandbox::with(&[("spec.spoor", spec), ("old.spoor", old)]);
    let shown = sandbox.run("spoor run spec.spoor").ends_with(1).to_string();
    let places: Vec<_> = shown
        .lines()
        .filter_map(|line| line.trim().strip_prefix("x (")?.split(')').next())
        .collect();
    assert_eq!(places, ["spec.spoor:2", "old.spoor:1"]);
}

#[test]
fn a_spec_as_people_save_it_gives_the_same_result() {
    let sandbox = orders();
    let clean = sandbox.run("spoor run --format json").stdout;
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(FAILING.encode_utf16()).collect();
    let saved: [Vec<u8>; 4] = [
        format!("\u{feff}{FAILING}").into(),
        FAILING.replace('\n', "\r\n").into(),
        FAILING.trim_end().into(),
        utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
    ];
    for bytes in saved {
        sandbox.write("spec.spoor", bytes);
        assert_eq!(sandbox.run("spoor run --format json").stdout, clean);
    }
}

#[test]
fn colour_is_for_terminals() {
    let sandbox = orders();
    assert!(!sandbox.run("spoor run").to_string().contains('\x1b'));
    assert!(sandbox.run("spoor run --color always").stdout.contains('\x1b'));
    assert!(!sandbox.run("NO_COLOR=1 CLICOLOR_FORCE=1 spoor run").to_string().contains('\x1b'));
}

#[test]
fn names_stay_text_in_every_output() {
    let log = "case,activity\n\"<b>\x1b[31m\n::error::x\",\"]]>\x1b]0;title\x07\"\n";
    let spec =
        "traces t = load(\"log.csv\")\nshow t\nassert t satisfies last & X true\nshow mine(t)";
    let sandbox = Sandbox::with(&[("log.csv", log), ("spec.spoor", spec)]);
    for line in ["run", "run --format junit", "run --format github", "stats log.csv"] {
        let shown = sandbox.run(&format!("spoor {line}")).to_string();
        assert!(!shown.contains(['\x1b', '\x07']) && !shown.contains("\n::error::x"), "{shown}");
    }
    assert!(!sandbox.run("spoor run --format junit").stdout.contains("<b>"));
}

#[test]
fn fmt_checks_mends_and_then_rests() {
    let sandbox = Sandbox::with(&[
        ("a.spoor", "formula  f=[](a=><>b)   # why\n"),
        ("broken/b.spoor", "formula   f = (\n"),
    ]);
    assert_snapshot!(sandbox.transcript(&[
        "spoor fmt --check a.spoor",
        "spoor fmt a.spoor && cat a.spoor",
        "spoor fmt --check a.spoor",
        "spoor fmt broken; cat broken/b.spoor",
    ]));
    assert_eq!(sandbox.feed("spoor fmt -", "show  1").stdout, "show 1\n");
}

#[test]
fn init_writes_a_project_that_runs_and_overwrites_nothing() {
    let sandbox = Sandbox::with(&[]);
    assert_snapshot!(sandbox.transcript(&[
        "spoor run",
        "spoor init",
        "spoor run | tail -n 1",
        "spoor fmt --check",
        "spoor init"
    ]));
}

/// Set `SPOOR_FUZZ_SECONDS` for a longer run.
#[test]
fn mutated_specs_end_in_results_or_errors() {
    let seconds = std::env::var("SPOOR_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let spec = include_str!("../compatibility/0.1/language.spoor");
    let words: Vec<_> = spec.split_inclusive([' ', '\n', '(', ')', '[']).collect();
    let odd = ["0", "-1", "1e308", "1e-320", "9999999999w", "\"\"", "é😀", "\r", "\t", "\u{2028}"];
    let sandbox =
        Sandbox::with(&[("library.spoor", include_str!("../compatibility/0.1/library.spoor"))]);
    let (started, mut rng, mut rounds) = (std::time::Instant::now(), Rng::new(1), 0);
    while rounds < 60 || started.elapsed().as_secs() < seconds {
        rounds += 1;
        let mut mutant: Vec<_> = words.iter().map(|&word| word.to_owned()).collect();
        for _ in 0..8 {
            let word = &mut mutant[rng.below(words.len())];
            let new = if rng.chance(0.3) { rng.pick(&odd) } else { rng.pick(&words) };
            let end = word.trim_end_matches([' ', '\n', '(', ')', '[']).len();
            word.replace_range(..end, new.trim_end());
        }
        sandbox.write("spec.spoor", mutant.concat());
        let format = rng.pick(&["text", "json", "junit", "github"]);
        let ran = sandbox.run(&format!("timeout 120 spoor run spec.spoor --format {format}"));
        let is_clean = (0..=2).contains(&ran.status) && !ran.stderr.contains("panicked");
        assert!(is_clean, "{}\n{ran}", mutant.concat());
    }
    println!("{rounds} rounds");
}

#[test]
fn a_name_in_the_data_is_no_command_to_github() {
    let spec = "traces t { \"::error::x\": a }\nshow t";
    let ran = Sandbox::with(&[("a.spoor", spec)]).run("spoor run --format github");
    ran.ends_with(0).says("  \"::error::x\" (a.spoor:1)");
}
