//! Measures `spoor follow`: the delay from a line to its violation, and a billion events from a
//! pipe.
//!
//! Run it with `cargo bench --bench follow`, or with `EVENTS=10000000` for fewer. It needs GNU
//! `time`.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use spoor_model::rng::Rng;

const SPOOR: &str = env!("CARGO_BIN_EXE_spoor");
const HEADER: &str = "case,activity,time,id\n";
const RULES: &str = "assert t satisfies G(request as r -> F[..10s](reply & id == r.id))
assert t satisfies G(error -> count(error, within: 1m) <= 8)
known request, reply, error
";
const OPEN_CASES: usize = 2_000;
const EVENTS_A_SECOND: u64 = 10_000;

fn main() {
    let folder = tempfile::tempdir().expect("a folder for the logs");
    delay(folder.path());
    let events = std::env::var("EVENTS").map_or(1_000_000_000, |it| it.parse().expect("a count"));
    for events in [events / 100, events] {
        endurance(folder.path(), events);
    }
}

fn write_spec(folder: &Path, log: &str) {
    let spec = format!("traces t = load(\"{log}\")\n{RULES}");
    std::fs::write(folder.join("spec.spoor"), spec).expect("the folder takes a file");
}

fn date(second: u64) -> String {
    jiff::Timestamp::from_second(1_710_000_000 + second as i64).expect("it is in range").to_string()
}

/// Measures the latency: after a random pause, appends the line that passes a deadline, and waits
/// for the violation.
fn delay(folder: &Path) {
    write_spec(folder, "log.csv");
    let mut log = File::create(folder.join("log.csv")).expect("the folder takes a file");
    let mut follow = Command::new(SPOOR);
    follow.args(["follow", "spec.spoor"]).current_dir(folder).stdout(Stdio::piped());
    let mut follow = follow.spawn().expect("Spoor starts");
    let mut told = BufReader::new(follow.stdout.take().expect("it is piped")).lines();
    let mut append = |text: String| log.write_all(text.as_bytes()).expect("the log takes a line");
    append(HEADER.into());
    let (mut rng, mut delays) = (Rng::new(1), Vec::new());
    for round in 0..200 {
        append(format!("c{round},request,{},1\n", date(20 * round)));
        std::thread::sleep(Duration::from_millis(20 + rng.below(60) as u64));
        let written = Instant::now();
        append(format!("other,work,{},\n", date(20 * round + 11)));
        told.next().expect("a violation is told").expect("it is text");
        delays.push(written.elapsed());
    }
    follow.kill().and_then(|()| follow.wait()).expect("Spoor stops");
    delays.sort();
    println!(
        "from a line to its violation: median {:.0?}, longest {:.0?}",
        delays[100], delays[199]
    );
}

/// Measures CPU time and memory on interleaved cases. About one request in 100,000 gets no reply.
fn endurance(folder: &Path, events: u64) {
    write_spec(folder, "-");
    let mut follow = Command::new("time");
    follow.args([
        "-f",
        "%U %S %M",
        SPOOR,
        "follow",
        "spec.spoor",
        "--until-end",
        "--memory",
        "256",
    ]);
    let output = File::create(folder.join("told")).expect("the folder takes a file");
    follow.current_dir(folder).stdin(Stdio::piped()).stdout(output).stderr(Stdio::piped());
    let mut follow = follow.spawn().expect("GNU time is installed");
    let mut pipe = BufWriter::with_capacity(1 << 16, follow.stdin.take().expect("it is piped"));
    pipe.write_all(HEADER.as_bytes()).expect("Spoor reads");
    let (mut rng, mut time, mut lost) = (Rng::new(2), String::new(), 0);
    let mut open = Vec::from_iter((0..OPEN_CASES as u64).map(|case| (case, None)));
    for event in 0..events {
        if event % EVENTS_A_SECOND == 0 {
            time = date(event / EVENTS_A_SECOND);
        }
        let (case, owed) = &mut open[rng.below(OPEN_CASES)];
        let written = match (*owed, rng.below(8)) {
            (None, _) => writeln!(pipe, "c{case},request,{time},{}", owed.insert(event)),
            (Some(_), 0) if rng.below(50) == 0 => writeln!(pipe, "c{case},error,{time},"),
            (Some(_), ..4) => writeln!(pipe, "c{case},work,{time},"),
            (Some(id), _) => {
                let is_lost = rng.below(100_000) == 0;
                lost += usize::from(is_lost);
                let written = writeln!(pipe, "c{case},reply,{time},{}", id + u64::from(is_lost));
                (*case, *owed) = (OPEN_CASES as u64 + event, None);
                written
            }
        };
        written.expect("Spoor reads");
    }
    drop(pipe);
    let done = follow.wait_with_output().expect("Spoor ends");
    let errors = String::from_utf8_lossy(&done.stderr);
    let told = std::fs::read_to_string(folder.join("told")).expect("it is text").lines().count();
    assert_eq!(told, lost + open.iter().filter(|it| it.1.is_some()).count(), "{errors}");
    let figures = errors.lines().last().unwrap_or_default().split(' ');
    let figures: Vec<f64> = figures.map(|it| it.parse().expect("a figure")).collect();
    let (seconds, megabytes) = (figures[0] + figures[1], figures[2] / 1024.0);
    println!(
        "{events} events from a pipe: {seconds:.0} CPU s, {megabytes:.0} MB, {told} violations"
    );
}
