use std::fmt::Write;

use spoor_formats::Error;
use spoor_formats::dialect::Dialect;
use spoor_model::rng::Rng;
use spoor_model::testing::{random_formula, random_rich_formula, random_traces, with_past};
use spoor_model::{Binary, Direction, Formula, TraceSet, Unary};

use Dialect::{Ltlf2dfa, Scarlet, Spot};

const NAMES: [&str; 3] = ["p", "q", "r"];

fn traces() -> TraceSet {
    random_traces(&mut Rng::new(0), &NAMES, 200, &[0, 1, 2, 3, 4, 7])
}

fn shown(result: Result<impl ToString, Error>) -> String {
    result.map(|value| value.to_string()).unwrap_or_else(|error| {
        let hint = error.hint.map_or_else(String::new, |hint| format!(" [{hint}]"));
        format!("error: {}{hint}", error.message)
    })
}

#[test]
fn each_name_picks_its_dialect() {
    let dialects: Vec<_> = Dialect::NAMES.iter().filter_map(|it| Dialect::from_name(it)).collect();
    assert_eq!(dialects, [Spot, Ltlf2dfa, Scarlet]);
    assert_eq!(Dialect::from_name("black"), None);
}

#[test]
fn what_is_printed_reads_back_with_the_same_meaning() {
    let (mut rng, traces, mut bounded) = (Rng::new(1), traces(), 0);
    for _ in 0..400 {
        let rich = random_rich_formula(&mut rng, &NAMES, 2);
        let plain = random_formula(&mut rng, &NAMES, 4);
        let mut cases = vec![(Spot, &plain), (Ltlf2dfa, &plain), (Scarlet, &plain)];
        if Spot.print(&rich).is_ok() && rich.nodes().iter().any(|node| node.bound().is_some()) {
            cases.push((Spot, &rich));
            bounded += 1;
        }
        for (dialect, formula) in cases {
            let text = dialect.print(formula).unwrap();
            let back = dialect.parse(&text).unwrap();
            assert!(traces.verdicts(formula) == traces.verdicts(&back), "{formula} as {text}");
        }
    }
    assert!(bounded > 10);
}

#[test]
fn the_past_is_printed_for_ltlf2dfa_with_its_meaning_or_refused() {
    let (mut rng, traces, mut printed) = (Rng::new(3), traces(), 0);
    for _ in 0..3000 {
        let plain = random_formula(&mut rng, &NAMES, 3);
        let formula = with_past(&mut rng, &plain);
        if formula.nodes().iter().all(|node| node.direction() != Some(Direction::Past)) {
            continue;
        }
        for dialect in [Spot, Scarlet] {
            assert!(shown(dialect.print(&formula)).contains("has no past operators"));
        }
        match Ltlf2dfa.print(&formula) {
            Ok(text) => {
                let back = Ltlf2dfa.parse(&text).unwrap();
                assert!(traces.verdicts(&formula) == traces.verdicts(&back), "{formula} as {text}");
                assert_eq!(Ltlf2dfa.print(&back).unwrap(), text);
                printed += 1;
            }
            Err(error) => assert!(error.message.contains("cannot mix")),
        }
    }
    assert!(printed > 200, "{printed}");
}

#[test]
fn ltlf2dfa_reads_the_past_at_the_last_step() {
    let traces = traces();
    for (past, future) in [
        ("Y p", "F(p & X last)"),
        ("WY p", "last | F(p & X last)"),
        ("O(start & p)", "p"),
        ("H(q -> O p)", "p R (p | !q)"),
        ("p S q", "F(q & WX G p)"),
        ("p P q", "G q | F(p & G q)"),
    ] {
        let [a, b] = [past, future].map(|text| traces.verdicts(&Ltlf2dfa.parse(text).unwrap()));
        assert!(a == b, "{past}");
    }
}

#[test]
fn printing_the_past() {
    let once = |name| Formula::proposition(name).unary(Unary::Once);
    let asked = Formula::proposition("b").binary(Binary::Implies, &once("a")).unary(Unary::Always);
    let mut out = String::new();
    for (dialect, formula) in [
        (Ltlf2dfa, asked.clone()),
        (Ltlf2dfa, once("last_login")),
        (Ltlf2dfa, once("started")),
        (Ltlf2dfa, asked.unary(Unary::Next)),
        (Spot, asked),
    ] {
        writeln!(out, "{formula}\n    {dialect}: {}", shown(dialect.print(&formula))).unwrap();
    }
    insta::assert_snapshot!(out);
}

#[test]
fn spots_bounds_mean_what_they_unroll_to() {
    let traces = traces();
    for (short, long) in [
        ("X[2] p", "X X p"),
        ("X[2!] p", "X[!] X[!] p"),
        ("F[1:3] p", "X(p | X(p | X p))"),
        ("F[1..3!] p", "X[!](p | X[!](p | X[!] p))"),
        ("G[0:2] p", "p & X(p & X p)"),
        ("G[1:2!] p", "X[!](p & X[!] p)"),
        ("F[2:$] p", "X X F p"),
        ("G[2:!] p", "X[!] X[!] G p"),
    ] {
        let [a, b] = [short, long].map(|text| traces.verdicts(&Spot.parse(text).unwrap()));
        assert!(a == b, "{short}");
    }
}

#[test]
fn reading() {
    let cases: [(Dialect, &[&str]); 3] = [
        (
            Spot,
            &[
                "G(a -> X b) && X[!]c",
                "GFa | Fail | X0 | aUb | FALSE | 1",
                r#"[]("ER \"Triage\"" => <>x.y)"#,
                "a -> b <-> c -> d",
                r"a \/ b xor c /\ d",
                "a U b V c M d",
                "last",
                "O & S",
                "G(b -> O a)",
                "a &",
                "(a",
                "a) & b",
                "a b",
                "F[3:1] a",
                "\"open",
                "",
            ],
        ),
        (
            Ltlf2dfa,
            &[
                "G(a -> X b) & WX(c) | LAST | True | lasting",
                "a -> b -> c",
                "a <-> b <-> c -> d",
                "(a <-> b) <-> c",
                "a R b U c U d",
                "a W b",
                "X[!] a",
                "F Pay",
                "start & FALSE",
                "H(b -> WY a) | START | last",
                "a P b S c S d & OH(e)",
                "G(b -> O a)",
            ],
        ),
        (
            Scarlet,
            &[
                "G(->(p,X(q)))",
                "|(&(x0, !(x1)), U(true,L))",
                "G(F(p)) & (p U q)",
                "U(p)",
                "& p",
                "p, q",
                "S(p,q)",
            ],
        ),
    ];
    let mut out = String::new();
    for (dialect, texts) in cases {
        for text in texts {
            writeln!(out, "{dialect}: {text}\n    {}", shown(dialect.parse(text))).unwrap();
        }
    }
    insta::assert_snapshot!(out);
}

#[test]
fn printing() {
    let mut out = String::new();
    let texts =
        ["G(a -> X b & X[!] c & !d)", "(a W b) <-> !(a R b)", "F[1:2!] a", r#""Fail" U "1""#];
    let formulae = texts.map(|text| Spot.parse(text).unwrap());
    for formula in formulae.iter().chain([&Ltlf2dfa.parse("F last").unwrap()]) {
        writeln!(out, "{formula}").unwrap();
        for dialect in [Spot, Ltlf2dfa, Scarlet] {
            writeln!(out, "    {dialect}: {}", shown(dialect.print(formula))).unwrap();
        }
    }
    insta::assert_snapshot!(out);
}

#[test]
fn a_name_that_the_tool_takes_for_a_keyword_is_quoted_or_refused() {
    let print = |dialect: Dialect, name| shown(dialect.print(&Formula::proposition(name)));
    for name in ["last", "last_login", "trueish", "false_alarm"] {
        assert!(print(Ltlf2dfa, name).contains("cannot spell"), "{name}");
    }
    for name in ["first_match", "xor", "tRuE", "M", "Fail"] {
        assert_eq!(print(Spot, name), format!("\"{name}\""));
    }
    for (dialect, name) in
        [(Ltlf2dfa, "blast"), (Ltlf2dfa, "end"), (Spot, "last"), (Spot, "trueish")]
    {
        assert_eq!(print(dialect, name), name);
    }
}

#[test]
fn size_and_noise_give_a_formula_or_an_error() {
    assert!(shown(Spot.parse(&"(".repeat(100_000))).contains("nest"));
    assert_eq!(Spot.parse(&format!("{}a", "X a U ".repeat(5_000))).unwrap().size(), 15_001);
    assert_eq!(Spot.parse("a &\nb &\n?").unwrap_err().line, Some(3));
    let doubling = (0..60).fold(Formula::proposition("p"), |it, _| it.binary(Binary::Until, &it));
    assert!(shown(Scarlet.print(&doubling)).contains("limit"));

    let pieces =
        ["(", ")", ",", "p", "U", "X", "[", "!", "]", "1", ":", "&", "<->", "\"", "\\", "é"];
    let (mut rng, mut read) = (Rng::new(2), 0);
    for _ in 0..5000 {
        let text: String = (0..rng.below(7)).map(|_| rng.pick(&pieces)).collect();
        read += [Spot, Ltlf2dfa, Scarlet].iter().filter(|it| it.parse(&text).is_ok()).count();
    }
    assert!(read > 100);
}
