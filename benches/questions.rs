//! Times questions about a log, from a CSV file to the answer, and compares each with checking one
//! rule on the same file.
//!
//! Run it with `cargo bench --bench questions`. It needs GNU `time`. The statements take turns, and
//! the round with the least CPU time counts.

mod common;

use common::logs::{Log, cases, files};
use common::runs::{Run, spoor, write};

const ROUNDS: usize = 3;

/// The first statement in each list is the rule that the others are compared with.
const ON_CASES: &[&str] = &[
    "assert t satisfies G(A -> F[..1h] B)",
    "show delays(t, from: A, to: B)",
    "show delays(t, from: A, to: B, by: resource)",
    "show durations(t, by: day(time()))",
    "show share(t, G(A -> F[..1h] B), by: resource)",
    "assert share(t, F[..1h] B, at: A, by: hour(time())) > 99%",
    "show before(t, B | elapsed() > 10m)",
];
const ON_ONE_TRACE: &[&str] = &[
    "assert t satisfies G(bytes < 4096)",
    "show values(t, bytes)",
    "assert percentile(values(t, bytes, by: activity()), 99%) < 4000",
    "assert percentile(delays(t by f, from: open, to: close), 99%) < 1m",
];

fn main() {
    let folder = tempfile::tempdir().expect("a folder for the logs");
    println!("{:<68}{:>10}{:>8}{:>7}{:>7}", "", "steps", "CPU s", "ratio", "MB");
    for (log, statements) in [(cases as fn(usize) -> Log, ON_CASES), (files, ON_ONE_TRACE)] {
        for steps in [1_000_000, 10_000_000] {
            write(folder.path(), "log.csv", &log(steps).csv);
            let round = || statements.iter().map(|it| spoor(folder.path(), "", it));
            let mut best: Vec<Run> = round().collect();
            for (index, run) in (1..ROUNDS).flat_map(|_| round().enumerate()) {
                if run.seconds < best[index].seconds {
                    best[index] = run;
                }
            }
            for (statement, Run { seconds, megabytes, .. }) in statements.iter().zip(&best) {
                let ratio = seconds / best[0].seconds;
                println!("{statement:<68}{steps:>10}{seconds:>8.2}{ratio:>7.1}{megabytes:>7}");
            }
        }
    }
}
