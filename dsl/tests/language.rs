use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use spoor_dsl::{
    Builtins, FileId, Loader, OptionTables, Parameter, Program, Takes, bracket_fixes, check,
    format, parse,
};
use spoor_model::rng::Rng;

static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    let option = |name, takes| Parameter { name, takes, doc: "" };
    Builtins::new(OptionTables {
        load: vec![option("case", Takes::Texts), option("format", Takes::Word(&["csv", "xes"]))],
        learn_formula: vec![
            option("noise", Takes::ShareOrAuto),
            option("timeout", Takes::Duration),
        ],
        learn_automaton: vec![option("max_states", Takes::Count)],
        mine: vec![option("templates", Takes::Templates)],
    })
});

struct Files(&'static [(&'static str, &'static str)]);

impl Loader for Files {
    fn identify(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|&(_, text)| text.into()).ok_or_else(|| "no such file".into())
    }
}

fn program(text: &str) -> Program {
    let files = Files(&[
        ("one.spoor", "import \"two.spoor\"\nformula one = F two"),
        ("two.spoor", "import \"one.spoor\"\nformula two = a"),
        ("twin.spoor", "formula two = b"),
    ]);
    check(Path::new("spec.spoor"), parse(text), &files, &BUILTINS)
}

/// Each spec, followed by its diagnostics with the text that they point at.
fn errors(specs: &[&str]) -> String {
    let mut out = String::new();
    for spec in specs {
        writeln!(out, "{spec}").unwrap();
        let program = program(spec);
        for diagnostic in &program.diagnostics {
            let at = program.module(diagnostic.file).file.slice(diagnostic.span);
            let hint =
                diagnostic.hint.as_ref().map_or_else(String::new, |hint| format!(" [{hint}]"));
            writeln!(out, "    at `{at}`: {}{hint}", diagnostic.message).unwrap();
        }
        out.push('\n');
    }
    out
}

const EVERYTHING: &str = r#"import "one.spoor"

# Comments stay.
traces good {  # here
  + quick(tier: "gold", n: -1.5): req; grant(ok: true) after 200ms
  - "slow one": req; {req, busy}; {}; ends after 1s
  ends
}
traces bad { req; busy }
formula f(a, b) = G(a -> F[..1h] b) & a U[1..3] (b | !X c) when a
formula g = learn(good where F(Age >= -70), against: bad, noise: 5%) ->
  N last
rules r = [
  response(a, "b c"),
  g,
]
rules none = []
formula h(n, limit) = G(a as s & x - 1 > -2 -> O[..limit](b & s."x y" == n * (this.x + 1))) & Y c S[1..]
  H(count(O, within: 1m) / 2 <= previous(x, at: by))
show bad by [x, hour(time())] where matches(x, 'a+')
automaton m {
  start start
  clock 1ms
  symbols x, {y, z}
  start -> prob on prob prob 0.5 mean 1.5e-3s
  start -> prob on _    prob 25%
  start ends            prob 0.25 wait gamma(shape: 2, mean: 1s)

  clock ends prob 1 wait 10% instant + 0.2 fixed(1m) + 30% exponential(mean: 2h) +
    40% lognormal(median: 5m, sigma: 1.5)
}
assert share(good without busy, g) >= 30% & count(bad) == 1
show mine(load('a\b.csv', case: [a, b]), templates: [f, response])
"#;

#[test]
fn the_whole_grammar_checks_and_is_already_formatted() {
    assert_eq!(program(EVERYTHING).diagnostics, []);
    assert_eq!(format(&parse(EVERYTHING)), EVERYTHING);
}

#[test]
fn the_prelude_documents_every_template() {
    let program = program("");
    let prelude = &program.module(FileId::PRELUDE).file;
    assert_eq!(program.diagnostics, []);
    assert!(prelude.statements.iter().all(|statement| prelude.documentation(statement).is_some()));
}

#[test]
fn formatting_mends_spacing_and_other_tools_spellings() {
    let messy = "\u{FEFF}\r\n\r\n  formula  f ( a,b )=[] (a=> <>b)&&~X[!] a||\r\nWX b #c  \r\n\r\n\r\ntraces t{a ;{ b,c }}\r\n\r\n";
    let tidy =
        "formula f(a, b) = G(a -> F b) & !X a |\r\n  N b  #c\r\n\r\ntraces t { a; {b, c} }\r\n";
    assert_eq!(format(&parse(messy)), tidy);
}

#[test]
fn syntax_errors() {
    let shown = errors(&[
        "formula f = GF p",
        "formula f = G(a -> F[0,5] b)",
        "formula f = (p U) & (& p)",
        "formula f = G(a -> F b\nformula g = a)\nformula h = a U",
        "formula f = a and not b",
        "formula f = always p",
        "formula f = F[1:3] a",
        "formula f = F[1..3s] a & G[3..1] b & F[..1.5] c",
        "formula f = F[..1 h] a",
        "formula f = F[..1h30m] a",
        "formula f = ER Triage",
        "formula f = Age = 3",
        "formula f = 1 < Age < 3",
        "formula f = a\n  & b",
        "formula f = F show",
        "formula f = F X",
        "formula f = “a”",
        "formula f = G(\"a -> b)",
        "formula last = a",
        "formula f a",
        "fromula f = a",
        "traces t = load(\"C:\\logs\\a.csv\")",
        "traces t {\n  a, b\n  a; b;\n  1: a\n  a; import\n  a after 5\n  ends; a\n  log-in\n}",
        "traces t { a } where a",
        "automaton m {\n  s -> t a prob 1\n  s ends\n  s ends prob 1 mean 3\n}",
        "automaton m {\n  clock 1\n  s ends prob 1 wait 5s\n  s ends prob 1 wait lognormal(5m, 1)\n  s ends prob 1 wait weibull(mean: 1s)\n  s ends prob 1 wait gamma(mean: 1s, shape: 2s)\n  s ends prob 1 instant\n}",
        "assert t satisfy a",
        "import other",
        "traces u = t without a, b\ntraces v = t without (\"a b\", c)\ntraces w = t without {a, b}",
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn name_and_type_errors() {
    let shown = errors(&[
        "formula first = G second\nformula second = F first",
        "formula a = x\nformula a = y",
        "traces log { a }\nassert lgo satisfies a",
        "assert G a",
        "traces t { a }\nassert t\nassert count(t)\nassert t satisfies t",
        "formula f = respons(a, b) & GF(a) & response(a)",
        "formula f(a, a) = a",
        "traces t { a }\nformula f(x) = learn(t where x)\nformula g = F f",
        "traces t = load(\"a\", cse: id, format: cvs, case: a, case: b)",
        "traces t { a }\nformula f = learn(t, noise: 2, timeout: 5)\nautomaton m = learn(t, noise: 0)",
        "formula f = group == A",
        "traces t = \"log.csv\"",
        "traces t { a }\nrules r = mine(t, templates: [respons])",
        "import \"gone.spoor\"",
        "import \"one.spoor\"\nimport \"twin.spoor\"",
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn a_broken_statement_spoils_only_itself_and_its_users() {
    let program = program("formula a = G(\nformula b = F a\nformula c = F d\nformula d = x\n");
    let sound =
        program.order.iter().filter(|id| id.file == FileId::ROOT).map(|&id| program.name(id));
    assert_eq!(sound.collect::<Vec<_>>(), ["d", "c"]);
    assert_eq!(program.diagnostics.len(), 1);
}

#[test]
fn long_chains_need_no_stack() {
    for chain in ["!", "p U ", "p & "] {
        assert_eq!(program(&format!("formula f = {}p", chain.repeat(30_000))).diagnostics, []);
    }
    let nested =
        |depth| program(&format!("formula f = {}p{}", "(".repeat(depth), ")".repeat(depth)));
    assert_eq!(nested(256).diagnostics, []);
    assert!(nested(100_000).diagnostics[0].message.contains("nest"));
}

/// Set `SPOOR_FUZZ_SECONDS` for a longer run.
#[test]
fn mutated_specs_give_sound_spans_and_format_to_the_same_tokens() {
    let seconds = std::env::var("SPOOR_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let pieces: Vec<_> = EVERYTHING
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .chain(["é😀", "\r", "\u{FEFF}", "[]", "<>", "1e999", "\\", "~"])
        .collect();
    let lines: Vec<_> = EVERYTHING.split_inclusive('\n').collect();
    let (started, mut rng, mut rounds) = (std::time::Instant::now(), Rng::new(1), 0);
    while rounds < 1500 || started.elapsed().as_secs() < seconds {
        rounds += 1;
        let from = rng.below(lines.len());
        let mut text = if rng.chance(0.5) {
            EVERYTHING.to_owned()
        } else {
            lines[from..lines.len().min(from + 3)].concat()
        };
        for _ in 0..=rng.below(4) {
            let places: Vec<_> =
                text.char_indices().map(|(index, _)| index).chain([text.len()]).collect();
            let start = rng.below(places.len());
            let end = (start + rng.pick(&[0, 0, 1, 5])).min(places.len() - 1);
            text.replace_range(
                places[start]..places[end],
                if rng.chance(0.8) { rng.pick(&pieces) } else { "" },
            );
        }
        let program = program(&text);
        for diagnostic in &program.diagnostics {
            assert!(
                program.module(diagnostic.file).file.text.get(diagnostic.span.range()).is_some(),
                "{text:?}"
            );
        }
        let before = &program.root().file;
        let formatted = format(before);
        let after = parse(formatted.as_str());
        let meaning = |file: &spoor_dsl::syntax::File| -> Vec<String> {
            let words = file
                .tokens()
                .iter()
                .map(|&(kind, span)| kind.spelling().unwrap_or(file.slice(span).trim()).to_owned());
            words
                .filter(|word| !word.is_empty())
                .chain([file.statements.len().to_string()])
                .collect()
        };
        assert_eq!(meaning(before), meaning(&after), "{text:?}");
        assert_eq!(format(&after), formatted, "{text:?}");
        assert_eq!(after.diagnostics.len(), before.diagnostics.len(), "{text:?}");
        for error in before.diagnostics.iter().take(2) {
            let found = bracket_fixes(before, error.span.start);
            for fix in found.into_iter().flat_map(|found| found.fixes) {
                let mut fixed = text.clone();
                fixed.replace_range(fix.span.range(), &fix.replacement);
                assert!(parse(fixed).diagnostics.len() < before.diagnostics.len(), "{text:?}");
            }
        }
    }
    println!("{rounds} rounds");
}
