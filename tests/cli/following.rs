//! What the tests of `spoor follow` share: a spec, logs for it, and a process to watch.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::Value as Json;

use crate::sandbox::{CommandOutput, Sandbox};

/// The timeout for a line of output, which only a failing test reaches.
const GIVE_UP: Duration = Duration::from_secs(60);

pub(crate) const HEADER: &str = "case,activity,time,id\n";
pub(crate) const PROMPT: &str = "traces t = load(\"log.csv\")
assert t satisfies G(request as r -> F[..10s](reply & id == r.id))
assert t satisfies G(mark -> false)
known request, reply, mark
";

/// A `follow` that is running, and the JSON lines that it prints.
pub(crate) struct Watch {
    pub(crate) process: Child,
    lines: Receiver<Json>,
}

impl Watch {
    pub(crate) fn new(sandbox: &Sandbox, flags: &str) -> Self {
        let line = format!("exec spoor follow spec.spoor --format json {flags}");
        let (mut process, (sender, lines)) = (sandbox.command(&line).spawn().unwrap(), channel());
        let printed = BufReader::new(process.stdout.take().unwrap()).lines();
        std::thread::spawn(move || {
            printed
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(serde_json::from_str(&it).unwrap()))
        });
        Self { process, lines }
    }

    /// The next line of this kind.
    pub(crate) fn next(&self, kind: &str) -> Json {
        loop {
            let line =
                self.lines.recv_timeout(GIVE_UP).unwrap_or_else(|_| panic!("no {kind} came"));
            if line["kind"] == kind {
                return line;
            }
        }
    }

    /// The traces of the violations that are reported before the next violation by the trace
    /// `mark`.
    pub(crate) fn up_to_mark(&self) -> Vec<String> {
        let trace = || self.next("violation")["trace"].as_str().unwrap().to_owned();
        std::iter::repeat_with(trace).take_while(|trace| trace != "mark").collect()
    }

    /// Sends a signal, and returns the exit status and the summary.
    pub(crate) fn stop(mut self, sandbox: &Sandbox, signal: &str) -> (Option<i32>, Json) {
        sandbox.run(&format!("kill -{signal} {}", self.process.id())).ends_with(0);
        (self.process.wait().unwrap().code(), self.next("summary"))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Expands rows written as `case activity seconds id`, with `;` between them, to CSV.
pub(crate) fn rows(text: &str) -> String {
    let row = |row: &str| {
        let cells: Vec<_> = row.split_whitespace().collect();
        let time = jiff::Timestamp::from_second(1_710_000_000 + cells[2].parse::<i64>().unwrap());
        format!("{},{},{},{}\n", cells[0], cells[1], time.unwrap(), cells.get(3).unwrap_or(&""))
    };
    text.split(';').map(row).collect()
}

pub(crate) fn append(sandbox: &Sandbox, text: &str) {
    let file = fs::File::options().create(true).append(true).open(sandbox.path("log.csv"));
    file.unwrap().write_all(text.as_bytes()).unwrap();
}

pub(crate) fn with_log(spec: &str, log: &str) -> Sandbox {
    Sandbox::with(&[("spec.spoor", spec), ("log.csv", &(HEADER.to_owned() + &rows(log)))])
}

pub(crate) fn lines(ran: &CommandOutput, kind: &str) -> Vec<Json> {
    let all = ran.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    all.filter(|line| line["kind"] == kind).collect()
}
