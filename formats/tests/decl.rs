use std::fmt::Write;

use spoor_formats::decl::{read, write};
use spoor_model::rng::Rng;

fn rule(name: &str, events: &[&str]) -> (String, Vec<String>) {
    (name.into(), events.iter().map(|&event| event.into()).collect())
}

fn each(lines: &[&str]) -> String {
    let mut out = String::new();
    for line in lines {
        let result = read(line).unwrap_or_else(|error| {
            let hint = error.hint.map_or_else(String::new, |hint| format!(" [{hint}]"));
            format!("error: {}{hint}\n", error.message)
        });
        write!(out, "{line}\n    {result}").unwrap();
    }
    out
}

#[test]
fn each_constraint_stays_on_its_line() {
    let text = "\u{feff}# Orders\r\nactivity Pay, by card\r\nbind Pay, by card: amount\r\n\
                activity Ship\r\namount: integer between 1 and 50\r\n\r\n\
                Response[Pay, by card, Ship] | | |\r\nInit[Pay, by card]\r\n";
    let source = "\n\n\n\n\n\nresponse(\"Pay, by card\", Ship)\ninit(\"Pay, by card\")\n";
    assert_eq!(read(text).unwrap(), source);
    assert_eq!(read(&format!("{text}Respond[Ship]")).unwrap_err().line, Some(9));
}

#[test]
fn constraints() {
    let read = each(&[
        "Not Co-Existence[ER Triage, when] | | |",
        "notchainresponse[a,b]",
        "Existence1[a] | |",
        "Absence2[a] |A.grade > 2 |",
        "Exactly[a]",
        "Exactly3[a]",
        "Absence4[a] |A.x = 1 or A.y = 2 |",
        "Choice[a, b] |A.urgent is True | |",
        "Response[Pay, Ship] |A.amount > 9 |T.site is north |0,2,h",
        "Precedence[a, b] |A.org:group is not ? |T.unit name is Intensive Care |",
        "Response[a, b] |(a.x<=0.5) OR (A.y in (p, q) AND A.z not in (1, 2)) |B.v=\"and (so)\"",
        "Existence[a] | |1,5,s",
        "Absence[a] | | |0,1.5,d",
        "Not Response[a, b] | | |0,30,m",
        "Not Precedence[a, b] |A.x > 1 | |0,30,m",
        "Chain Response[a, b] | | |1,2,s",
        "Chain Precedence[a, b] | | |0,2,s",
        "Not Chain Response[a, b] | | |0,2,s",
        "Alternate Response[a, b] | | |0,2,s",
        "Alternate Response[a, b] | | |1,2,s",
        "Precedence[a, b] | | |0,1,h",
        "Alternate Precedence[a, b] | |same owner |0,1,h",
        "Responded Existence[a, b] | |different org:group |0,1,h",
        "Response[a, b] |A.due > A.paid |T.amount >= A.due - A.paid |",
        "Not Response[a, b] | |same owner |",
        "Not Precedence[a, a] | |same invoice |0,1,d",
        "Chain Response[a, a] | | |0,1,h",
        "Succession[O, S] | |same as |",
        "Absence2[a] | |1,2,h",
    ]);
    insta::assert_snapshot!(read);
}

#[test]
fn refusals() {
    let read = each(&[
        "Responce[a, b]",
        "Response(a: b)",
        "Response[a]",
        "Response[a, b, c]",
        "Init[a, b]",
        "Init[]",
        "Existence0[a]",
        "Response[a, b] | | | |x",
        "Response[a, b] |amount > 9 | |",
        "Response[a, b] |A.amount > high | |",
        "Response[a, b] |(A.x > 1 | |",
        "Response[a, b] |same owner | |",
        "Existence[a] |A.x > T.x |",
        "Response[a, b] | |T.x > A.x + 2 kg |",
        "Response[a, b] | |same |",
        "Response[a, b] | | |2,1,h",
        "End[a] | |0,1,h",
        "Choice[a, b] | |same owner |",
        "Succession[a, b] |A.x > 1 | |",
        "Succession[a, b] | |same owner and T.x > A.x |",
    ]);
    insta::assert_snapshot!(read);
}

#[test]
fn is_and_in_compare_text_and_concept_name_is_the_activity() {
    for (condition, formula) in [
        ("A.id is 007", r#"id == "007""#),
        ("A.id is not 7", r#"id != "7""#),
        ("A.id in (1e3, 1.50)", r#"(id == "1e3" | id == "1.50")"#),
        ("A.id = 7", "id == 7"),
        ("A.concept:name is Pay now", r#""Pay now""#),
        ("A.concept:name not in (True, b)", "!True & !b"),
        ("A.concept:name = 007", r#""007""#),
    ] {
        assert_eq!(
            read(&format!("Init[a] |{condition}")).unwrap(),
            format!("init(a & {formula})\n")
        );
    }
    assert!(read("Init[a] |A.concept:name > 1").unwrap_err().message.contains("order"));
}

#[test]
fn arithmetic_is_told_from_names_and_texts() {
    for (condition, formula) in [
        ("T.x>=A.x+5", "x >= A.x + 5"),
        ("T.x-A.x*2 < (A.y - 1) / 2", "x - A.x * 2 < (A.y - 1) / 2"),
        ("((T.x + 1) * 2 > A.x)", "(x + 1) * 2 > A.x"),
        ("t.x = a.x and 5 < t.y", "x == A.x & y > 5"),
        ("T.x is not A.y", "x != A.y"),
        ("T.line-1 > A.km/h", r#""line-1" > A."km/h""#),
        ("T.net - tax > A.total invoices", r#""net - tax" > A."total invoices""#),
        ("T.Q - 1 is yes", r#""Q - 1" == "yes""#),
        ("T.terms and fees > 1", r#""terms and fees" > 1"#),
        ("T.day = 2024-01-02", r#"day == "2024-01-02""#),
        ("T.file = a.txt", r#"file == "a.txt""#),
        ("T.size = 12 kg", r#"size == "12 kg""#),
        (
            "not (same unit name or A.concept:name = T.x)",
            r#"!("unit name" == A."unit name" | x == "a")"#,
        ),
        ("different concept:name", "!a"),
    ] {
        let source = read(&format!("Response[a, b] | |{condition}")).unwrap();
        let forms =
            [format!("G(a as A -> F(b & {formula}))"), format!("response(a, b & {formula})")];
        assert!(forms.contains(&source.trim().into()), "{condition}: {source}");
    }
}

#[test]
fn written_rules_read_back() {
    let rules = [rule("not_co_existence", &["Pay (card)", "Ship"]), rule("exactly1", &["Ship"])];
    let text = write(&rules).unwrap();
    insta::assert_snapshot!(text, @"
    activity Pay (card)
    activity Ship
    Not Co-Existence[Pay (card), Ship] | | |
    Exactly1[Ship] | |
    ");
    insta::assert_snapshot!(read(&text).unwrap().trim(), @r#"
    not_co_existence("Pay (card)", Ship)
    exactly1(Ship)
    "#);
}

#[test]
fn what_another_tool_would_misread_is_not_written() {
    for name in ["a|b", "a, b", "a,b", "a [EU]", "a]", "x: y", "x:y", "a\nb", " a", ""] {
        assert!(write(&[rule("init", &[name])]).unwrap_err().message.contains("cannot spell"));
    }
    assert!(write(&[rule("mine_own", &["a"])]).unwrap_err().message.contains("mine_own"));
    assert!(write(&[rule("response", &["a"])]).is_err());
}

#[test]
fn noise_gives_source_or_an_error_with_its_line() {
    let pieces = ["A.x", "T.é", " is ", " in ", "(", ")", " or ", ">", "1", ",", "\"", "|", "h"];
    let pieces = [&pieces[..], &["same ", "not ", " - ", "*", "=", "A.concept:name"]].concat();
    let mut rng = Rng::new(1);
    for _ in 0..20_000 {
        let conditions: String = (0..rng.below(9)).map(|_| rng.pick(&pieces)).collect();
        match read(&format!("\nResponse[a, b] |{conditions}")) {
            Ok(source) => assert_eq!(source.lines().count(), 2),
            Err(error) => assert_eq!(error.line, Some(2)),
        }
    }
    let deep = format!("Init[a] |{}", "(".repeat(100_000));
    assert!(read(&deep).unwrap_err().message.contains("nest"));
}
