//! Logs that are still being written: `run --watch`, and standard input.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crate::sandbox::Sandbox;

const SPEC: &str = "traces log = load(\"log.csv\")\nassert log satisfies G(req -> F grant)\n";
const PIPED: &str = "traces log = load(\"-\")\nassert log satisfies G(req -> F grant)\n";
const LOG: &str = "case,activity,user\n1,req,ann\n1,grant,bob\n2,req,ann\n";

/// Only a test that would otherwise hang waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// `spoor run --watch`, and the lines that it prints.
struct Watcher(Child, Receiver<String>);

impl Watcher {
    fn start(sandbox: &Sandbox) -> Self {
        let mut child = sandbox.command("exec spoor run --watch a.spoor 2>&1").spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self(child, lines)
    }

    /// Waits for a line with `part` in it, and does something `meanwhile` every few milliseconds.
    #[track_caller]
    fn wait_for(&self, part: &str, mut meanwhile: impl FnMut()) {
        let started = Instant::now();
        while !self.1.recv_timeout(Duration::from_millis(2)).is_ok_and(|it| it.contains(part)) {
            assert!(started.elapsed() < PATIENCE, "no {part:?}");
            meanwhile();
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn served(case: usize) -> String {
    format!("{case},req\n{case},grant\n")
}

fn log(cases: usize) -> String {
    "case,activity\n".to_owned() + &(0..cases).map(served).collect::<String>()
}

#[test]
fn verdicts_keep_coming_while_the_writer_is_busy() {
    let mut cases = 60_000;
    let sandbox = Sandbox::with(&[("a.spoor", SPEC), ("log.csv", &log(cases))]);
    let file = File::options().append(true).open(sandbox.path("log.csv")).unwrap();
    let append = |text: &str| (&file).write_all(text.as_bytes()).unwrap();
    let mut write = || {
        append(&served(cases));
        cases += 1;
    };
    let watcher = Watcher::start(&sandbox);
    watcher.wait_for("1 assertion passed", &mut write);
    append("late,req\n");
    watcher.wait_for("1 failed", &mut write);
    append("late,grant\n");
    watcher.wait_for("1 assertion passed", &mut write);
    append("last,grant\n");
    watcher.wait_for(&format!("✓ {0} of {0} pass", cases + 2), || {});
}

#[test]
fn an_edit_in_the_middle_is_noticed_although_the_log_has_grown() {
    let sandbox = Sandbox::with(&[("a.spoor", SPEC), ("log.csv", &log(60_000))]);
    let watcher = Watcher::start(&sandbox);
    watcher.wait_for("✓ 60000 of 60000 pass", || {});
    let edited = log(60_001).replace("\n9000,grant", "\n9000,grunt");
    let mut file = File::options().write(true).open(sandbox.path("log.csv")).unwrap();
    file.write_all(edited.as_bytes()).unwrap();
    watcher.wait_for("✗ 1 of 60001 fails", || {});
}

#[test]
fn a_spec_can_load_standard_input() {
    let twice = format!("{PIPED}assert count(load(\"-\", activity: user) where F bob) == 1\n");
    let by_user = "assert count(load(\"-\", case: user)) == 2\n";
    let sandbox =
        Sandbox::with(&[("in/a.spoor", PIPED), ("in/b.spoor", by_user), ("c.spoor", &twice)]);
    sandbox.feed("spoor run in/a.spoor", LOG).ends_with(1).says("✗ 1 of 2 fails").says("stdin:4");
    for line in ["spoor run c.spoor", "spoor run in"] {
        sandbox.feed(line, LOG).ends_with(1).says("1 assertion passed · 1 failed");
    }
    sandbox.run("spoor run in/a.spoor").ends_with(2).says("stdin: the file is empty");
    sandbox.write("log.json", "{\"case\": 1, \"activity\": \"req\"}");
    sandbox
        .run("spoor run in/a.spoor -o log.json < log.json")
        .ends_with(2)
        .says("will not write over");
}

#[test]
fn standard_input_is_refused_where_it_cannot_be_a_log() {
    let sandbox = Sandbox::with(&[("a.spoor", PIPED)]);
    sandbox.feed("spoor run -", PIPED).ends_with(2).says("standard input holds the spec");
    let watcher = Watcher::start(&sandbox);
    watcher.wait_for("standard input cannot be watched", || {});
    watcher.wait_for("`spoor follow`", || {});
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_that_does_not_fit_in_memory_points_to_follow() {
    let sandbox = Sandbox::with(&[("a.spoor", PIPED)]);
    let log = "(echo case,activity; seq -f \"%.0f$(printf %0900d 0),req\" 9000000)";
    sandbox
        .run(&format!("{log} | (ulimit -d 400000; RAYON_NUM_THREADS=2 spoor run a.spoor)"))
        .ends_with(2)
        .says("the memory at hand")
        .says("`spoor follow --until-end` checks a log in time order of any length");
}
