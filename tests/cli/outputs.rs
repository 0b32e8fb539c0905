//! No output overwrites an input, a file's format fits its name, and names in the data stay text.
#![cfg(unix)]

use std::fs;

use quick_xml::events::Event;

use crate::sandbox::{CommandOutput, Sandbox};

const LOG: &str = "case,activity\n1,a\n1,b\n2,a\n2,b\n";
const READS_IT: &str = "this command reads the file";

/// Runs a command that has to give exactly one error and change no file.
#[track_caller]
fn refused(sandbox: &Sandbox, line: &str) -> CommandOutput {
    let contents = || {
        let read = |name: String| (fs::read(sandbox.path(&name)).unwrap(), name);
        sandbox.files().into_iter().map(read).collect::<Vec<_>>()
    };
    let before = contents();
    let ran = sandbox.run(line);
    assert!(ran.status == 2 && ran.stderr.matches("error:").count() == 1, "{line}\n{ran}");
    assert!(contents() == before, "`{line}` changed a file");
    ran
}

#[test]
fn a_log_is_not_overwritten_by_any_path_or_link() {
    let sandbox = Sandbox::with(&[("logs/a.csv", LOG), ("logs/deep/b.csv", LOG)]);
    sandbox
        .run("ln -s logs/a.csv soft.csv && ln logs/a.csv hard.csv && ln -s logs alias")
        .ends_with(0);
    for arguments in [
        "logs/a.csv logs/a.csv",
        "logs/a.csv ./logs/deep/../a.csv",
        "logs/a.csv $PWD/logs/a.csv",
        "logs/a.csv soft.csv",
        "soft.csv logs/a.csv",
        "logs/a.csv hard.csv",
        "logs/a.csv alias/a.csv",
        "logs logs/deep/b.csv",
        "'logs/**/*.csv' hard.csv",
        "- logs/a.csv < soft.csv",
        "/dev/stdin logs/a.csv < logs/a.csv",
    ] {
        refused(&sandbox, &format!("spoor convert {arguments}")).says(READS_IT);
    }
    sandbox.run("spoor convert 'logs/*.csv' logs/deep/b.csv").ends_with(0);
    assert!(sandbox.read("logs/deep/b.csv").starts_with("case:concept:name"));
}

#[test]
fn no_command_overwrites_any_kind_of_input() {
    let spec = "import \"middle\"\ntraces t = load(\"log\")\nrules r = load(\"policy\")\n";
    let sandbox = Sandbox::with(&[
        ("log", LOG),
        ("policy", "Init[a]"),
        ("inner", "formula next(x, y) = G(x -> X y)"),
        ("middle", "import \"inner\""),
        ("own.spoor", "import \"middle\""),
        ("spec.spoor", spec),
        ("page.html", spec),
    ]);
    sandbox.run("ln -s spec.spoor alias").ends_with(0);
    for command in [
        "run spec.spoor --format json --output",
        "run . --output",
        "run - < spec.spoor --output",
        "report spec.spoor --output",
        "mine spec.spoor --output",
        "learn automaton spec.spoor:t --output",
        "convert spec.spoor --to csv",
    ] {
        for input in ["alias", "middle", "inner", "log", "policy"] {
            let ran = refused(&sandbox, &format!("spoor {command} {input}")).says(READS_IT);
            assert_eq!(ran.stdout, "", "{command}");
        }
    }
    for line in [
        "mine log --output log",
        "learn automaton log --output log",
        "mine log --templates own.spoor --output own.spoor",
        "mine log --templates own.spoor --output inner",
        "report page.html",
    ] {
        refused(&sandbox, &format!("spoor {line}")).says(READS_IT);
    }
}

#[test]
fn an_input_is_safe_even_if_its_statement_does_not_run() {
    let sandbox = Sandbox::with(&[
        ("logs/a", LOG),
        ("unused.spoor", "automaton m = learn(load(\"logs/a\"))"),
    ]);
    for spec in [
        "import \"unused.spoor\"",
        "traces t = load(\"logs/a\", case: \"no such column\")",
        "traces t = load(\"logs\", no_such_option: 1)",
        "traces t = load(\"logs/*\") where",
        "traces t = load(\"logs/a)",
        "traces t = laod(\"logs/a\")",
        "import \"logs/a\"",
    ] {
        sandbox.write("spec.spoor", spec);
        refused(&sandbox, "spoor report spec.spoor --output logs/a").says(READS_IT);
    }
    // These strings are not paths, so the report of a broken spec can still replace the old report.
    sandbox.write("spec.spoor", "formula f = G(\".\" -> \"*\") &");
    sandbox.write("spec.html", "old");
    sandbox.run("spoor report spec.spoor").ends_with(2).says("wrote spec.html");
}

#[test]
fn a_read_only_file_is_kept() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("a.spoor", "show  1"), ("kept", "old")]);
    sandbox.run("chmod a-w kept a.spoor && ln -s kept alias").ends_with(0);
    for line in [
        "convert log.csv kept --to csv",
        "convert log.csv alias --to csv",
        "mine log.csv --output kept",
        "learn automaton log.csv --output kept",
        "run a.spoor --output kept",
        "report a.spoor --output kept",
        "fmt a.spoor",
    ] {
        refused(&sandbox, &format!("spoor {line}")).says("it is read-only");
    }
    sandbox.run("spoor fmt --check a.spoor").ends_with(1);
}

#[test]
fn an_output_is_refused_before_anything_is_read() {
    let sandbox = Sandbox::with(&[("folder/file", "")]);
    refused(&sandbox, "spoor mine missing.csv -o nowhere/a.spoor")
        .says("its folder does not exist");
    refused(&sandbox, "spoor mine missing.csv -o folder").says("it is a folder");
    refused(&sandbox, "spoor mine missing.csv -o rules.pdf").says("`.pdf`");
}

#[test]
fn the_ending_sets_the_format() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("a.spoor", "assert 1 < 2")]);
    for (command, name, start) in [
        ("run a.spoor -o", "results.xml", "<?xml"),
        ("run a.spoor -o", "RESULTS.JSON", "{"),
        ("run a.spoor -o", "results.txt", "a.spoor"),
        ("run a.spoor --format json -o", "results.txt", "{"),
        ("run a.spoor --format junit -o", "results.v2", "<?xml"),
        ("report a.spoor -o", "page.htm", "<!DOCTYPE"),
        ("mine log.csv -o", "rules.json", "{"),
        ("mine log.csv -o", "rules.decl", "activity"),
        ("mine log.csv -o", "rules.txt", "# "),
        ("mine log.csv --templates init -o", "rules.ltlf", "a\n"),
        ("learn automaton log.csv -o", "model.json", "{"),
        ("learn automaton log.csv -o", "model.GV", "digraph"),
        ("learn automaton log.csv --format json -o", "model.spoor", "# "),
        ("convert log.csv", "out.xml", "<?xml"),
        ("convert log.csv --to csv", "out.dat", "case:"),
    ] {
        let line = format!("spoor {command} {name}");
        sandbox
            .run(&format!("{line} && {line}.gz && gzip -dc {name}.gz | cmp - {name}"))
            .ends_with(0);
        assert!(sandbox.read(name).starts_with(start), "{line}: {}", sandbox.read(name));
    }
}

#[test]
fn an_ending_that_cannot_be_honoured_is_refused_with_those_that_can() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("a.spoor", "assert 1 < 2")]);
    for (line, endings) in [
        (
            "mine log.csv -o rules.xlsx",
            "`.spoor`, `.json`, `.decl`, `.csv`, `.parquet`, `.ltlf` or `.ltl`",
        ),
        ("mine log.csv --format json -o rules.decl", "`.json`"),
        ("mine log.csv --dialect spot -o rules.spoor", "`.ltlf` or `.ltl`"),
        ("learn automaton log.csv -o model.svg", "`.spoor`, `.dot`, `.gv` or `.json`"),
        ("learn automaton log.csv -o model.PNML.gz", "`.spoor`, `.dot`, `.gv` or `.json`"),
        ("run a.spoor -o results.html", "`.txt`, `.json`, `.xml` or `.junit`"),
        ("run a.spoor --format json -o results.xml", "`.json`"),
        ("run a.spoor --format github -o results.json", "`.txt`"),
        ("report a.spoor -o other.spoor", "`.html` or `.htm`"),
        ("convert log.csv --to csv out.xes", "`.csv`"),
        ("convert log.csv --to csv out.tsv", "`.csv`"),
        ("convert log.csv --to xes out.xes.zip", "`.xes` or `.xml`"),
    ] {
        refused(&sandbox, &format!("spoor {line}")).says(&format!("end the name with {endings}\n"));
    }
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("a.spoor", "assert 1 < 2")]);
    for command in ["run a.spoor --format junit", "mine log.csv", "learn automaton log.csv"] {
        let stdout = |flag| sandbox.run(&format!("spoor {command} {flag}")).ends_with(0).stdout;
        assert_eq!(stdout("--output -"), stdout(""));
    }
    assert_eq!(sandbox.files(), ["a.spoor", "log.csv"]);
}

#[test]
fn a_file_that_output_is_redirected_to_keeps_what_it_has() {
    let sandbox = Sandbox::with(&[("log.csv", LOG), ("build.log", "earlier\n")]);
    sandbox.run("spoor convert log.csv /dev/stdout --to csv >> build.log").ends_with(0);
    assert!(sandbox.read("build.log").starts_with("earlier\ncase:concept:name"));
    refused(&sandbox, "spoor convert log.csv /dev/stdout --to csv >> log.csv").says(READS_IT);
}

#[test]
fn a_log_in_the_place_of_a_spec_gets_one_error() {
    let sandbox = Sandbox::with(&[
        ("log.csv", LOG),
        ("log.html", "an earlier report"),
        ("tabs", "Trace\tEvent\n1\ta\n"),
        ("table", "Trace ID,Event\n1,a\n"),
        ("log.jsonl", "{\"case\": 1, \"event\": \"a\"}\n{\"case\": 1, \"event\": \"b\"}\n"),
        ("app.log", "#Fields: time text\n09:00:01 import started\n"),
        ("model.decl", "activity a\nInit[a] | |\n"),
    ]);
    sandbox.run("spoor convert log.csv log.xes && spoor convert log.csv log.xes.gz").ends_with(0);
    for log in ["log.csv", "table", "tabs", "log.jsonl", "app.log", "log.xes", "log.xes.gz"] {
        for command in ["run", "check", "fmt", "report", "run -o results.xml"] {
            let hint = format!("`traces log = load(\"{log}\")`");
            refused(&sandbox, &format!("spoor {command} {log}")).says("not a spec").says(&hint);
        }
        refused(&sandbox, &format!("spoor run - < {log}")).says("not a spec");
        refused(&sandbox, &format!("spoor score {log} log.csv")).says("the model comes before");
        sandbox.write("a.spoor", format!("import \"{log}\""));
        for command in ["check", "run", "report"] {
            refused(&sandbox, &format!("spoor {command} a.spoor")).says("with `load`");
        }
    }
    refused(&sandbox, "spoor run model.decl").says("`rules policy = load(\"model.decl\")`");
    let diagnostics = sandbox.run("spoor check log.csv --format json").json()["diagnostics"].take();
    assert_eq!(diagnostics.as_array().unwrap().len(), 1);
}

#[test]
fn a_spec_can_have_any_name() {
    let sandbox =
        Sandbox::with(&[("policy.txt", "# Why.\n\nassert 1 < 2"), ("typo", "asert 1 < 2")]);
    sandbox.run("spoor run policy.txt").ends_with(0).says("1 assertion passed");
    sandbox.run("spoor check typo").ends_with(2).says("did you mean `assert`?");
}

/// The attribute values and text of an XML document, which must have only characters of XML 1.0.
fn xml_text(xml: &str) -> String {
    let is_allowed = |c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..);
    assert!(xml.chars().all(is_allowed), "{xml:?}");
    let mut reader = quick_xml::Reader::from_str(xml);
    while reader.read_event().unwrap() != Event::Eof {}
    quick_xml::escape::unescape(xml).unwrap().into()
}

#[test]
fn markup_has_only_characters_that_xml_allows() {
    let odd = "a\u{FFFE}\u{FFFF}\u{1}<&";
    let spec = format!(
        "# {odd}\ntraces t = load(\"log.csv\")\nshow t\nautomaton m = learn(t)
assert t satisfies G !'\u{FFFF}' & b\nshow {odd}"
    );
    let log = format!("case,activity,{odd}\n{odd},{odd},{odd}\n");
    let sandbox = Sandbox::with(&[("log.csv", &log), (&format!("{odd}.spoor"), &spec)]);
    let junit = sandbox.run("spoor run --format junit").ends_with(2).stdout;
    assert!(xml_text(&junit).contains(r"a\ufffe\uffff\u0001<&"), "{junit}");
    assert!(junit.contains(r#"<testsuites name="spoor" tests="2" failures="1" errors="1">"#));
    let xes = sandbox.run("spoor convert log.csv --to xes").says("so they are replaced").stdout;
    assert!(xml_text(&xes).contains("a\u{FFFD}\u{FFFD}\u{FFFD}<&"));
    for line in ["report *.spoor -o -", "learn automaton log.csv --format dot"] {
        let text = sandbox.run(&format!("spoor {line}")).says(r"\uffff").stdout;
        assert!(!text.contains(['\u{FFFE}', '\u{FFFF}', '\u{1}']), "{line}");
    }
}

#[test]
fn a_name_is_no_command_in_a_ci_log() {
    let log = "case,activity\n##[error]x,::error::y\n##[error]x,##[group]z
 ::warning::w,#\u{200B}#[error]\n##vso[task.complete],::error::y\n";
    let spec = "traces t = load(\"log.csv\")\nshow t\nassert t satisfies \"##[grop]z\" # ##[error]";
    let sandbox = Sandbox::with(&[("log.csv", log), ("a.spoor", spec)]);
    sandbox.run("spoor learn automaton log.csv --output m.spoor").ends_with(0);
    for command in [
        "run a.spoor",
        "run a.spoor --color always",
        "run a.spoor --format github",
        "run a.spoor --format json",
        "run a.spoor --format junit",
        "report a.spoor --output -",
        "stats log.csv",
        "eval log.csv --formula b",
        "score m.spoor log.csv",
        "predict m.spoor log.csv",
        "predict m.spoor log.csv --format json",
        "mine log.csv --support 1% --prune=false",
        "learn automaton log.csv",
        "learn automaton log.csv --format dot",
    ] {
        let shown = sandbox.run(&format!("spoor {command}")).to_string().replace('\u{200B}', "");
        let shown = anstream::adapter::strip_str(&shown).to_string();
        assert!(
            shown.contains("##") && !shown.contains("##[") && !shown.contains("##vso["),
            "{shown}"
        );
        let mut commands = shown.lines().filter(|line| line.trim_start().starts_with("::"));
        assert!(commands.all(|line| line.contains(" file=a.spoor,")), "{shown}");
    }
    // Programs still get the names as they are.
    let scores = sandbox.run("spoor score m.spoor log.csv --format json").json();
    assert_eq!(scores["traces"][0], "##[error]x");
    let junit = sandbox.run("spoor run a.spoor --format junit").stdout;
    assert!(xml_text(&junit).contains("##[error]x"));
    let again =
        "spoor learn automaton log.csv > n.spoor && spoor score n.spoor log.csv --format json";
    assert_eq!(sandbox.run(again).json(), scores);
    sandbox.run("spoor convert log.csv --to csv").says("##[error]x");
}

#[test]
fn an_annotation_names_its_file_from_the_top_of_the_checkout() {
    let sandbox = Sandbox::with(&[
        ("repo/checks/a.spoor", "import \"../lib/b.spoor\"\nassert 2 < 1"),
        ("repo/lib/b.spoor", "formula f = ("),
        ("outside.spoor", "assert 2 < 1"),
    ]);
    sandbox.run("ln -s repo alias").ends_with(0);
    let files = |workspace: &str, spec: &str| {
        let line =
            format!("top=$PWD; cd repo/checks; {workspace} spoor run --format github {spec}");
        let file = |line: &str| Some(line.strip_prefix("::error file=")?.split_once(',')?.0.into());
        sandbox.run(&line).stdout.lines().filter_map(file).collect::<Vec<String>>()
    };
    for workspace in ["GITHUB_WORKSPACE=$top/repo", "GITHUB_WORKSPACE=$top/alias/"] {
        for spec in ["a.spoor", "$PWD/a.spoor", "../checks"] {
            assert_eq!(files(workspace, spec), ["lib/b.spoor", "checks/a.spoor"]);
        }
        let outside = sandbox.path("outside.spoor").canonicalize().unwrap();
        assert_eq!(files(workspace, "../../outside.spoor"), [outside.to_str().unwrap()]);
    }
    assert_eq!(files("", "a.spoor"), ["../lib/b.spoor", "a.spoor"]);
}

#[test]
fn an_export_refuses_or_changes_a_name_that_the_other_tool_would_misread() {
    let sandbox = Sandbox::with(&[]);
    let mine = |name: &str, flags: &str| {
        sandbox.write("log.csv", format!("case,activity\n1,\"{name}\"\n2,\"{name}\"\n"));
        format!("spoor mine log.csv --templates init --prune=false {flags}")
    };
    refused(&sandbox, &mine("Pay, by card", "-o rules.decl")).says("cannot spell \"Pay, by card\"");
    refused(&sandbox, &mine("last_login", "--dialect ltlf2dfa")).says("cannot spell");
    assert_eq!(sandbox.run(&mine("first_match", "--dialect spot")).stdout, "\"first_match\"\n");
    sandbox.write("log.csv", "case,activity\n1,G\n1,true\n1,Go\n");
    sandbox
        .run("spoor convert log.csv --to trace")
        .says("---\n_G,_true,Go\n")
        .says("2 propositions");
}

#[test]
fn a_decl_condition_compares_text_and_knows_the_activity() {
    let log = "case,activity,agent\n1,a,007\n1,b,1\n2,a,7\n2,c,1\n";
    let rules = "Existence[a] |A.agent is 007 |\nExistence[a] |A.agent in (7, 8) |
Existence[a] |A.agent > 6 |\nResponse[a, b] |A.concept:name is a |T.concept:name is not c |\n";
    let sandbox = Sandbox::with(&[("log.csv", log), ("rules.decl", rules)]);
    let ran = sandbox.run("spoor eval log.csv --formulas rules.decl --format json").json();
    let verdicts = ran["results"].as_array().unwrap().iter().map(|it| it["verdicts"].to_string());
    assert_eq!(
        verdicts.collect::<Vec<_>>(),
        ["[true,false]", "[false,true]", "[true,true]", "[true,false]"]
    );
}
