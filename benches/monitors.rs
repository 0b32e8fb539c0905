//! Rules about values and the past, from a CSV file to a verdict: beside MonPoly on a million events,
//! and alone on ten million.
//!
//! Run it with `MONPOLY=path/to/monpoly cargo bench --bench monitors`. It needs GNU `time`. The two
//! programs take turns, and the least CPU time of the rounds counts.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use spoor_model::rng::Rng;

const EVENTS: usize = 1_000_000;
const ROUNDS: usize = 3;
const TIMEOUT: &str = "50";
/// 2024-03-09, in seconds since 1970.
const START: usize = 1_710_000_000;

/// The same events for each program.
#[derive(Default)]
struct Log {
    csv: String,
    options: &'static str,
    events: String,
    signature: String,
}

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

/// On one trace, with an id for every ten steps.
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
            let run = spoor(folder, "", rule);
            println!("{rule:<66}{steps:>10}{:>8.2}{:>8}", run.seconds, run.megabytes);
        }
    }
}

fn compare(folder: &Path, monpoly: &str) {
    println!(
        "{:<30}{:>20}{:>20}{:>7}{:>9}",
        "events per CPU s, MB", "Spoor", "MonPoly", "ratio", "failing"
    );
    let (mut ratios, mut finished) = (Vec::new(), Vec::new());
    for rule in &RULES {
        let log = (rule.log)(EVENTS);
        write(folder, "log.csv", &log.csv);
        write(folder, "log", &log.events);
        write(folder, "signature", &log.signature);
        write(folder, "formula", rule.monpoly);
        let (mut ours, mut theirs) = (Vec::new(), Vec::<Run>::new());
        for _ in 0..ROUNDS {
            ours.push(spoor(folder, log.options, rule.spoor));
            if theirs.iter().all(|run| run.is_finished) {
                theirs.push(run(folder, monpoly, "-sig signature -formula formula -log log"));
            }
        }
        let [ours, theirs] = [ours, theirs].map(|runs| {
            runs.into_iter()
                .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
                .expect("there was a round")
        });
        let json: serde_json::Value =
            serde_json::from_str(&ours.output).expect("Spoor prints JSON");
        let count = |key: &str| json["results"][1][key].as_u64().expect("an assertion has counts");
        let failing = (count("total") - count("passing")) as usize;
        // A violation is printed like `@71 (time point 3): ("c3","r18")`.
        let case =
            |line: &str| line.split('"').nth(1).filter(|_| count("total") > 1).map(String::from);
        let cases: HashSet<_> = theirs.output.lines().map(case).collect();
        assert!(!theirs.is_finished || cases.len() == failing, "they disagree on {}", rule.spoor);

        let speed = |run: &Run| match run.is_finished {
            true => format!("{:.0}k, {}", EVENTS as f64 / run.seconds / 1e3, run.megabytes),
            false => format!("over {TIMEOUT} s"),
        };
        let ratio = theirs.seconds / ours.seconds;
        println!(
            "{:<30}{:>20}{:>20}{ratio:>7.1}{failing:>9}",
            rule.name,
            speed(&ours),
            speed(&theirs)
        );
        finished.extend(theirs.is_finished.then_some(ratio));
        ratios.push(ratio);
    }
    let mean = |all: &[f64]| all.iter().product::<f64>().powf(1.0 / all.len() as f64);
    println!("geometric mean of the {} that both finish: {:.1}", finished.len(), mean(&finished));
    println!("of all, with a timeout counted as an answer: {:.1}", mean(&ratios));
}

struct Run {
    seconds: f64,
    megabytes: u64,
    is_finished: bool,
    output: String,
}

fn spoor(folder: &Path, options: &str, rule: &str) -> Run {
    let spec = format!("traces t = load(\"log.csv\"{options})\nassert t satisfies {rule}\n");
    write(folder, "spec.spoor", &spec);
    run(folder, env!("CARGO_BIN_EXE_spoor"), "run spec.spoor --format json")
}

fn run(folder: &Path, program: &str, arguments: &str) -> Run {
    let mut command = Command::new("time");
    command.args(["-f", "%U %S %M", "timeout", TIMEOUT, program]).args(arguments.split(' '));
    let done = command.current_dir(folder).output().expect("GNU time is installed");
    let errors = String::from_utf8_lossy(&done.stderr);
    assert!(matches!(done.status.code(), Some(0 | 1 | 124)), "{program} failed: {errors}");
    let last = errors.lines().last().unwrap_or_default().split(' ');
    let figures: Vec<f64> = last.map(|it| it.parse().expect("a figure")).collect();
    Run {
        seconds: figures[0] + figures[1],
        megabytes: figures[2] as u64 >> 10,
        is_finished: done.status.code() != Some(124),
        output: String::from_utf8_lossy(&done.stdout).into(),
    }
}

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::write(folder.join(name), text).expect("the folder takes a file");
}

fn date(seconds: usize) -> jiff::Timestamp {
    jiff::Timestamp::from_second((START + seconds) as i64).expect("it is in 2024")
}

/// Cases of 20 events, of which 2,000 are open at once, with 12 activities and 50 resources.
fn cases(events: usize) -> Log {
    let (mut rng, mut log) = (Rng::new(1), Log::default());
    let activities = ["A", "B", "C", "D", "E", "I", "J", "K", "L", "M", "P", "Q"];
    log.signature = activities.map(|name| format!("{name}(string,string)\n")).concat();
    log.csv += "case,activity,time,resource\n";
    let (mut open, mut next): (Vec<_>, _) = ((0..2_000).map(|case| (case, 20)).collect(), 2_000);
    for event in 0..events {
        let (slot, time) = (rng.below(open.len()), event / 10);
        let (case, activity, resource) = (open[slot].0, rng.pick(&activities), rng.below(50));
        _ = writeln!(log.csv, "c{case},{activity},{},r{resource}", date(time));
        _ = writeln!(log.events, "@{time} {activity}(c{case},r{resource})");
        open[slot].1 -= 1;
        if open[slot].1 == 0 {
            open.swap_remove(slot);
            open.extend((20 * next < events).then_some((next, 20)));
            next += 1;
        }
    }
    log
}

/// One trace in which files are opened, read and closed. A tenth as many as there are steps get a
/// name, and up to 10,000 are open at once. The last step closes one that was never opened.
fn files(events: usize) -> Log {
    let (mut rng, mut log, mut open) = (Rng::new(2), Log::default(), Vec::new());
    log.signature = "open(string)\nread(string)\nclose(string)\n".into();
    log.csv += "case,activity,time,f,bytes\n";
    let (mut is_open, time) = (vec![false; events / 10], |event: usize| event / 100);
    for event in 0..events {
        let (new, old) = (rng.below(is_open.len()), rng.below(open.len().max(1)));
        let (activity, file) = match rng.below(3) {
            _ if event + 1 == events => ("close", is_open.len()),
            choice if open.is_empty() || choice == 0 && !is_open[new] && open.len() < 10_000 => {
                open.push(new);
                ("open", new)
            }
            1 if open.len() > 5_000 => ("close", open.swap_remove(old)),
            _ => ("read", open[old]),
        };
        is_open.get_mut(file).into_iter().for_each(|it| *it = activity != "close");
        _ = writeln!(log.csv, "run,{activity},{},f{file},{}", date(time(event)), rng.below(4_097));
        _ = writeln!(log.events, "@{} {activity}(f{file})", time(event));
    }
    log
}

/// One trace with a step a second. Each `p` is answered by an `s` after 3 to 10 seconds, but for the last.
fn signals(events: usize) -> Log {
    let (mut rng, mut log, mut due) = (Rng::new(3), Log::default(), None);
    (log.signature, log.options) = ("p()\ns()\n".into(), ", activity: none");
    log.csv += "case,time,p,s\n";
    for time in 0..events {
        let (p, s) = (due.is_none(), due == Some(time) && time + 30 < events);
        due = if p { Some(time + 3 + rng.below(8)) } else { due.filter(|_| !s) };
        _ = writeln!(log.csv, "run,{},{p},{s}", date(time));
        _ = writeln!(
            log.events,
            "@{time} {}{}",
            if p { "p()" } else { "" },
            if s { "s()" } else { "" }
        );
    }
    log
}
