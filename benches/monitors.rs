//! Times rules about values and the past, from a CSV file to a verdict. It compares `run` and
//! `follow` with MonPoly on a million events, and times `run` alone on ten million.
//!
//! Run it with `MONPOLY=path/to/monpoly cargo bench --bench monitors`. It needs GNU `time`. The
//! programs take turns, and the round with the least CPU time counts.

mod common;

use std::collections::HashSet;
use std::path::Path;

use common::logs::{Log, cases, files, signals};
use common::runs::{Run, TIMEOUT, run, spoor, write};

const EVENTS: usize = 1_000_000;
const ROUNDS: usize = 3;

struct Rule {
    name: &'static str,
    log: fn(usize) -> Log,
    spoor: &'static str,
    /// MonPoly prints violations, so it takes the negation.
    monpoly: &'static str,
}

const RULES: [Rule; 4] = [
    Rule {
        name: "a deadline in each case",
        log: cases,
        spoor: "G(A -> F[..1h] B)",
        monpoly: "A(c,r) AND NOT EVENTUALLY[0,3600] (EXISTS s. B(c,s))",
    },
    Rule {
        name: "four eyes in each case",
        log: cases,
        spoor: "G(B as b -> !O(A & resource == b.resource))",
        monpoly: "B(c,r) AND ONCE A(c,r)",
    },
    Rule {
        name: "only an open file is closed",
        log: files,
        spoor: "G(close as c -> Y(!(close & f == c.f) S (open & f == c.f)))",
        monpoly: "close(f) AND NOT PREVIOUS ((NOT close(f)) SINCE open(f))",
    },
    Rule {
        name: "bounded response on signals",
        log: signals,
        spoor: "G((s -> O[3s..10s] p) & !(!s S[10s..] p))",
        monpoly: "(s() AND NOT ONCE[3,10] p()) OR ((NOT s()) SINCE[10,*) p())",
    },
];

/// Rules for one long trace, which has an id for every ten steps.
const LONG_RULES: [&str; 9] = [
    "G(open -> F close)",
    "G(open as o -> F(close & f == o.f))",
    "G(close as c -> Y(!(close & f == c.f) S (open & f == c.f)))",
    "G(close as c -> sum(bytes, at: f == c.f) < 20000)",
    "G(open as o -> !F(close & bytes > o.bytes + 4095))",
    "G(open as o -> !F(close & f == o.f & bytes > o.bytes + 4095))",
    "G(open as o -> F[..10](bytes != o.bytes) | last)",
    "G(max(bytes, within: 10) <= 4096)",
    "G(max(bytes, within: 1d) <= 4096)",
];

fn main() {
    let folder = tempfile::tempdir().expect("a folder for the logs");
    let folder = folder.path();
    match std::env::var("MONPOLY") {
        Ok(monpoly) => compare(folder, &monpoly),
        Err(_) => println!("MONPOLY is not set, so there is no comparison"),
    }
    println!("\n{:<66}{:>10}{:>8}{:>8}", "one trace", "steps", "CPU s", "MB");
    for steps in [EVENTS, 10 * EVENTS] {
        write(folder, "log.csv", &files(steps).csv);
        for rule in LONG_RULES {
            let run = check(folder, "", rule);
            println!("{rule:<66}{steps:>10}{:>8.2}{:>8}", run.seconds, run.megabytes);
        }
    }
}

fn compare(folder: &Path, monpoly: &str) {
    println!(
        "{:<30}{:>16}{:>16}{:>16}{:>7}{:>7}{:>11}",
        "events per CPU s, MB", "run", "follow", "MonPoly", "run", "follow", "violations"
    );
    let mut finished = Vec::new();
    for rule in &RULES {
        let log = (rule.log)(EVENTS);
        write(folder, "log.csv", &log.csv);
        write(folder, "log", &log.events);
        write(folder, "signature", &log.signature);
        write(folder, "formula", rule.monpoly);
        let [mut whole, mut followed, mut theirs] = <[Vec<Run>; 3]>::default();
        for _ in 0..ROUNDS {
            whole.push(check(folder, log.options, rule.spoor));
            followed.push(run(
                folder,
                env!("CARGO_BIN_EXE_spoor"),
                "follow spec.spoor --until-end",
            ));
            if theirs.iter().all(|run| run.is_finished) {
                theirs.push(run(folder, monpoly, "-sig signature -formula formula -log log"));
            }
        }
        let [whole, followed, theirs] = [whole, followed, theirs].map(|runs| {
            runs.into_iter()
                .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
                .expect("there was a round")
        });
        let json: serde_json::Value =
            serde_json::from_str(&whole.output).expect("Spoor prints JSON");
        let count = |key: &str| json["results"][1][key].as_u64().expect("an assertion has counts");
        let failing = (count("total") - count("passing")) as usize;
        // MonPoly prints a violation like `@71 (time point 3): ("c3","r18")`, and Spoor like
        // `✗ c3 …`.
        let cases = |run: &Run, separator| {
            let case = |line: &str| {
                line.split(separator).nth(1).filter(|_| count("total") > 1).map(String::from)
            };
            run.output.lines().map(case).collect::<HashSet<_>>()
        };
        assert_eq!(
            cases(&followed, ' ').len(),
            failing,
            "`run` and `follow` disagree on {}",
            rule.spoor
        );
        assert!(
            !theirs.is_finished || cases(&theirs, '"') == cases(&followed, ' '),
            "MonPoly disagrees on {}",
            rule.spoor
        );

        let ratios = [&whole, &followed].map(|ours| theirs.seconds / ours.seconds);
        print!("{:<30}", rule.name);
        for run in [&whole, &followed, &theirs] {
            match run.is_finished {
                true => {
                    print!("{:>10.0}k, {:>3}", EVENTS as f64 / run.seconds / 1e3, run.megabytes)
                }
                false => print!("{:>16}", format!("over {TIMEOUT} s")),
            }
        }
        println!("{:>7.1}{:>7.1}{:>11}", ratios[0], ratios[1], followed.output.lines().count());
        finished.extend(theirs.is_finished.then_some(ratios));
    }
    let [whole, followed] = [0, 1].map(|side| {
        finished.iter().map(|it| it[side]).product::<f64>().powf(1.0 / finished.len() as f64)
    });
    println!(
        "geometric mean of the {} that all finish: run {whole:.1}, follow {followed:.1}",
        finished.len()
    );
}

fn check(folder: &Path, options: &str, rule: &str) -> Run {
    spoor(folder, options, &format!("assert t satisfies {rule}"))
}
