//! How the formula learner's time and memory grow with the traces, their length and the events.
//!
//! Each row runs on one thread, in a process of its own, and reads its CPU time and its peak of
//! memory from Linux's `/proc`.

#[path = "../tests/planted/mod.rs"]
mod planted;

use std::process::Command;
use std::sync::{Arc, Mutex};

use planted::Log;
use spoor_learner::formula::{Options, learn};
use spoor_model::{Budget, Formula, TraceSet};

const BASE: Log = Log { traces: 1000, steps: 100, events: 20, broken: 0.5, noise: 0.05 };
const LOGS: [Log; 8] = [
    BASE,
    Log { traces: 10_000, ..BASE },
    Log { traces: 100_000, ..BASE },
    Log { steps: 1000, ..BASE },
    Log { steps: 10_000, ..BASE },
    Log { events: 200, ..BASE },
    Log { events: 2000, ..BASE },
    Log { traces: 10_000, broken: 0.01, noise: 0.001, ..BASE },
];

fn main() -> std::io::Result<()> {
    if let Some(row) = std::env::args().find_map(|argument| argument.parse::<usize>().ok()) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        pool.map_err(std::io::Error::other)?.install(|| measure(LOGS[row]));
        return Ok(());
    }
    println!(" traces  steps events broken  found  total  memory  fresh  formula");
    for row in 0..LOGS.len() {
        let status = Command::new(std::env::current_exe()?).arg(row.to_string()).status()?;
        assert!(status.success(), "row {row} failed");
    }
    Ok(())
}

fn measure(log: Log) {
    let [positives, negatives] = log.draw(1);
    let (before, started) = (megabytes("VmRSS:"), seconds());
    let last_change = Arc::new(Mutex::new((None, 0.0)));
    let observed = Arc::clone(&last_change);
    let budget = Budget::default().with_observer(move |progress| {
        let mut last = observed.lock().expect("no observer panics");
        if last.0 != progress.best {
            *last = (progress.best.clone(), seconds() - started);
        }
    });
    let learned = learn(&positives, &negatives, &Options::default(), &budget).expect("an answer");
    let total = seconds() - started;
    let memory = megabytes("VmHWM:").zip(before).map(|(peak, before)| peak - before);

    let Log { traces, steps, events, broken, .. } = log;
    let fresh = Log { traces: 1000, broken: 0.5, noise: 0.0, ..log }.draw(2);
    println!(
        "{traces:7} {steps:6} {events:6} {:5}% {:5.2}s {total:5.2}s {:>4} MB {:5.1}%  {}",
        100.0 * broken,
        last_change.lock().expect("no observer panics").1,
        memory.map_or("?".into(), |memory| memory.to_string()),
        100.0 * accuracy(&learned.best.formula, &fresh),
        learned.best.formula,
    );
}

fn accuracy(formula: &Formula, [positives, negatives]: &[TraceSet; 2]) -> f64 {
    let accepted = |set: &TraceSet| set.satisfying(formula).expect("no time bounds").len();
    let right = accepted(positives) + negatives.len() - accepted(negatives);
    right as f64 / (positives.len() + negatives.len()) as f64
}

/// The CPU time of this thread.
fn seconds() -> f64 {
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanoseconds = figures.split(' ').next().and_then(|figure| figure.parse().ok());
    nanoseconds.unwrap_or(f64::NAN) / 1e9
}

/// A memory figure of this process from `/proc/self/status`, in megabytes.
fn megabytes(key: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(key))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024 / 1_000_000)
}
