//! An assertion that would pass only because of a probable mistake is "not checked".

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const LOG: &str = "case,activity,channel,owner,urgent,vip,amount,weight,size,case:tier\n\
    1,register,Internet,ann,true,yes,NA,2 kg,about 12,gold\n\
    1,triage,Internet,ann,,,20,3 t,5,gold\n\
    1,Submit,Phone,bob,,,-,,,gold\n\
    2,register,Phone,bob,false,no,,,,basic\n\
    2,SUBMIT,Phone,bob,,,30,,,basic\n";

const MIXED: &str = r#"{"case":1,"activity":"a","cost":35.0,"state":"failed","fee":"NA"}
{"case":1,"activity":"b","Cost":2500,"state":"Failed","sum":2500,"rate":2.0}
"#;

fn sandbox() -> Sandbox {
    Sandbox::with(&[
        ("log.csv", LOG),
        ("mixed.jsonl", MIXED),
        ("limit.decl", "activity triage\nAbsence[triage] |A.weight > 10 |\n"),
        ("empty.csv", "case,activity,time\n"),
        ("bad.csv", "case,activity,time\n1,a,soon\n"),
        ("rules.decl", "activity refund\nactivity triage\nResponse[refund, triage] | | |\n"),
        ("library.spoor", "formula quiet = G !traige\n"),
        ("names.spoor", "known refund\n"),
    ])
}

/// Why the last statement of each spec was not checked, if so. The other statements must not fail.
fn causes(specs: &[&str]) -> Vec<Option<String>> {
    let sandbox = sandbox();
    let cause = |spec: &&str| {
        sandbox.write("spec.spoor", format!("traces t = load(\"log.csv\")\n{spec}\n"));
        let ran = sandbox.run("spoor run spec.spoor --format json");
        let json = ran.json();
        let last = json["results"].as_array().unwrap().last().unwrap();
        let cause = last["unchecked"].as_str().map(String::from);
        assert_eq!(
            (ran.status == 0, &last["passed"]),
            (cause.is_none(), &cause.is_none().into()),
            "{spec}\n{ran}"
        );
        cause
    };
    specs.iter().map(cause).collect()
}

#[test]
fn each_cause_is_named() {
    let specs = [
        "assert load(\"empty.csv\") satisfies G(a -> F b)",
        "assert count(load(\"bad.csv\", bad_rows: skip) where F a) == 0",
        "assert t satisfies G !traige",
        "assert t violates F Triage",
        "assert t satisfies G(channel != \"internet\")",
        "assert t satisfies G(Submit -> channel == \"Phone\")",
        "assert t satisfies G(refund -> F triage)",
        "assert t satisfies G((refund & triage | Payout -> false) & true)",
        "assert t satisfies F register & precedence(triage, refund)",
        "assert t satisfies [F register, precedence(triage, refund)]",
        "assert t satisfies G(channel == \"Letter\" -> F triage)",
        "assert t satisfies G !(cost > 1000)",
        "assert t satisfies G !(\"case:tier\" == \"gold\" & amount > 1000) & G !(amonut > 1)",
        "assert t satisfies G(triage & urgent == true -> false)",
        "assert t satisfies G(triage -> !(urgent == true))",
        "assert t satisfies G(channel != \"owner\")",
        "assert t satisfies G !(size > 10)",
        "assert t satisfies G !(weight > 10)",
        "assert t satisfies G !(weight > 10s)",
        "assert t satisfies G !(vip == true)",
        "assert t satisfies G !(\"case:owner\" == \"ann\")",
        "assert t satisfies G !urgent",
        "assert t satisfies G(urgent == true -> !triage)",
        "assert t satisfies G(!triage | !(urgent == true))",
        "assert t satisfies G(!refund | F triage)",
        "assert count(t where !response(refund, triage)) == 0",
        "assert t violates !precedence(triage, refund)",
        "rules r = load(\"limit.decl\")\nassert t satisfies r",
        "assert load(\"mixed.jsonl\") satisfies G !(cost > 1000)",
        "assert load(\"mixed.jsonl\") satisfies G(state == \"failed\" -> X b)",
        "assert load(\"mixed.jsonl\") satisfies G !(fee > 1000)",
        "assert load(\"mixed.jsonl\") satisfies G !(sum > \"900\")",
        "assert load(\"mixed.jsonl\") satisfies G !(rate == \"2\")",
        "assert load(\"mixed.jsonl\") violates sum > 1000",
        "assert share(t, G(refund -> F triage)) >= 90%",
        "assert count(t where F traige) == 0",
        "traces u = t where F traige\nformula f = F register\nassert u satisfies f",
        "assert (t without traige) satisfies F register",
        "formula never(a) = G !a\nassert t satisfies never(traige)",
        "import \"library.spoor\"\nassert t satisfies quiet",
        "traces typed { start; timeout }\nassert typed satisfies G !timeuot",
        "automaton m {\n  start s\n  s -> s on crash prob 0.5\n  s ends prob 0.5\n}\nassert probability(m, G !crahs) > 99%",
    ];
    let lines = specs.iter().zip(causes(&specs)).map(|(spec, cause)| {
        format!("{}\n    {}\n", spec.lines().last().unwrap(), cause.expect(spec))
    });
    assert_snapshot!(lines.collect::<String>());
}

#[test]
fn sound_assertions_pass() {
    let specs = [
        "assert t satisfies G !panic",
        "assert t violates F(panic & X triage)",
        "assert t satisfies G !(unregister | triage2 | \"triage E\")",
        "assert t satisfies G(amount > 1000 -> false)",
        "assert t satisfies G(register & urgent == true -> X triage)",
        "assert t satisfies G(triage & tier == \"basic\" -> false)",
        "assert t satisfies G(refund | triage -> amount == 20)",
        "assert t satisfies G(channel != \"Letter\")",
        "assert t satisfies G(!panic | !triage)",
        "assert t satisfies G(urgent == true -> register)",
        "assert load(\"mixed.jsonl\") satisfies G !(cost > 9000 | Cost > 9000) & G(fee != \"x\" | b)",
        "assert load(\"mixed.jsonl\") satisfies G(state == \"failed\" | state == \"Failed\")",
        "assert t satisfies G(Submit | SUBMIT -> last)",
        "assert load(\"log.csv\", ignore_case: true) satisfies F submit & G(Submit -> last)",
        "assert (t where F panic) satisfies false",
        "assert (t where !F triage) satisfies G(triage -> false)",
        "traces typed { register }\nassert typed satisfies G(triage -> false)",
        "known traige, Submit, refund, cost, urgent\n\
         assert t satisfies G !traige & G(Submit | refund -> !(cost > 1)) & G !(triage & urgent == true)",
        "known internet, owner, \"about 12\", weight\n\
         assert t satisfies G(channel != \"internet\" & channel != \"owner\") & G !(size > 10 | weight > 10)",
        "import \"names.spoor\"\nassert t satisfies G(refund -> false)",
        "rules declared = load(\"rules.decl\")\nassert t satisfies declared",
        "traces other = load(\"log.csv\", activity: owner)\n\
         rules habits = mine(other, templates: [response], confidence: 100%, prune: false)\n\
         assert t satisfies habits & F register",
    ];
    for (spec, cause) in specs.iter().zip(causes(&specs)) {
        assert_eq!(cause, None, "{spec}");
    }
}

#[test]
fn it_shows_in_every_format() {
    let sandbox = sandbox();
    let spec =
        "traces t = load(\"log.csv\")\nassert t satisfies G !traige\nassert t satisfies F traige\n";
    sandbox.write("spec.spoor", spec);
    assert_snapshot!(sandbox.transcript(&[
        "spoor run spec.spoor",
        "spoor run spec.spoor --format junit 2>/dev/null | grep -A 1 'not checked'",
        "spoor run spec.spoor --format github 2>/dev/null | grep 'not checked'",
        "spoor report spec.spoor -o - 2>/dev/null | grep -o '[0-9]* not checked<'",
    ]));
}

#[test]
fn a_failed_load_hides_nothing_about_other_sets() {
    let sandbox = sandbox();
    let spec = "traces t = load(\"log.csv\")\ntraces u = load(\"gone.csv\")\nassert t satisfies G !traige\n";
    sandbox.feed("spoor run -", spec).ends_with(2).says("? not checked").says("`traige`");
}

#[test]
fn eval_gives_its_verdicts_and_takes_known() {
    let sandbox = sandbox();
    let ran = sandbox.run("spoor eval -f 'G !traige' log.csv --format json").ends_with(1);
    let result = &ran.json()["results"][0];
    assert_eq!(result["verdicts"], serde_json::json!([true, true]));
    assert!(result["passed"] == false && result["unchecked"].is_string());
    sandbox.run("spoor eval -f 'G !traige & G(a -> b)' log.csv --known traige,a").ends_with(0);
    sandbox.run("spoor eval --formulas rules.decl log.csv").ends_with(0);
    sandbox.run("spoor eval --formulas rules.decl empty.csv").ends_with(1).says("no events");

    sandbox.write(
        "spec.spoor",
        "known refund\ntraces t = load(\"log.csv\")\ntraces u = t where F traige\n",
    );
    sandbox.run("spoor eval -f 'G(refund -> false)' spec.spoor:t").ends_with(0);
    sandbox.run("spoor eval -f false spec.spoor:u").ends_with(1).says("not checked");
}

#[test]
fn saved_rules_still_pass_on_a_quiet_day() {
    let sandbox = Sandbox::with(&[("log.csv", "case,activity\n1,alarm\n1,reset\n2,idle\n")]);
    sandbox
        .run("spoor mine log.csv --templates response --prune=false -o rules.spoor")
        .ends_with(0);
    sandbox.write("log.csv", "case,activity\n1,idle\n");
    let spec = "import \"rules.spoor\"\nassert log satisfies habits\n";
    sandbox.feed("spoor run -", spec).ends_with(0).says("1 assertion passed\n");
}

#[test]
fn known_is_not_reserved() {
    let spec = "traces known {\nknown; a\n}\nformula f = a |\nknown_ | X \"known\"\nknown known_\nassert known violates f\n";
    let sandbox = Sandbox::with(&[("spec.spoor", spec)]);
    sandbox.run("spoor run spec.spoor").ends_with(0);
    sandbox.run("spoor eval -f 'known & X a' -f known spec.spoor").ends_with(0);
    sandbox.feed("spoor check -", "known a b\n").ends_with(2).says("expected `,`");
}

#[test]
fn a_where_that_sees_only_first_steps_gets_a_warning() {
    let warnings = |filter: &str| {
        let spec = format!(
            "traces t = load(\"log.csv\", ignore_case: true)\nshow count(t where {filter})\n"
        );
        let ran = sandbox().feed("spoor run - --format json", &spec).ends_with(0);
        let all = ran.json()["diagnostics"].as_array().unwrap().clone();
        all.iter().map(|it| it["hint"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let hint = |formula| [format!("to look at every step, write `{formula}`")];
    assert_eq!(warnings("amount > 25"), hint("F(amount > 25)"));
    assert_eq!(warnings("triage & amount > 5"), hint("F(triage & amount > 5)"));
    assert_eq!(warnings("F triage & !(amount > 25)"), hint("F(amount > 25)"));
    for sound in ["F(amount > 25)", "tier == \"gold\"", "urgent == true", "triage"] {
        assert_eq!(warnings(sound), [""; 0], "{sound}");
    }
}
