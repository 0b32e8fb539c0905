//! The readers and writers, through the crate's public interface.

mod bookmarks;
mod containers;
mod files;
mod fuzz;
mod parquet;
mod round_trip;
mod snapshots;
mod spans;
mod stages;
mod tables;
mod times;

use std::fmt::Write;
use std::path::Path;

use spoor_formats::{Error, Log, Options, read_from};
use spoor_model::Budget;

const LOG_LINE: &str =
    r"pattern=^(?<time>\S+ \S+) \[(?<case>\w+)\] (?<activity>\w+)( size=(?<size>\d+))?";

const LOGINS: &str =
    r"events=refused=refused (?<who>\w+) from (?<case>\S+)&admitted=admitted \w+ from (?<case>\S+)";

/// A file in `data/` for each text format, with the options that it needs.
const SAMPLES: [(&str, &[&str]); 27] = [
    ("orders.csv", &[]),
    ("orders.xes", &[]),
    ("events.jsonl", &[]),
    ("nested.json", &[]),
    ("spans.json", &[]),
    ("records.json", &[]),
    ("console.json", &[]),
    ("jaeger.json", &[]),
    ("zipkin.json", &[]),
    ("chrome.json", &[]),
    ("objects.jsonocel", &["case=item"]),
    ("objects.json", &["case=item"]),
    ("objects.csv", &["case=item"]),
    ("signals.csv", &["activity=none"]),
    ("service.log", &[]),
    ("access.log", &["case=c-ip", "activity=cs-uri-stem"]),
    ("auth.log", &[LOGINS, "year=2023"]),
    ("server.log", &[LOG_LINE]),
    ("calls.txt", &[]),
    ("sample.trace", &[]),
    ("sample.words", &[]),
    ("gltlf.json", &[]),
    ("bolt.json", &[]),
    ("flie.json", &["cut=true"]),
    ("abbadingo.dat", &[]),
    ("pautomac.train", &[]),
    ("flexfringe.dat", &[]),
];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/readers/data").join(name))
        .unwrap()
}

/// Builds options from settings such as `time=Date&Hour`.
fn options(settings: &[&str]) -> Options {
    let mut options = Options::default();
    for (name, values) in settings.iter().map(|setting| setting.split_once('=').unwrap()) {
        options.set(name, &values.split('&').map(str::to_owned).collect::<Vec<_>>()).unwrap();
    }
    options
}

fn load(name: &str, bytes: impl AsRef<[u8]>, settings: &[&str]) -> Result<Log, Error> {
    read_from(bytes.as_ref(), name, &options(settings), &Budget::default())
}

/// The traces, as lines of a spec.
fn lines(log: &Log) -> Vec<String> {
    log.traces.iter().map(|trace| trace.to_line()).collect()
}

/// Everything that a user is told about the outcome, as text.
fn describe(outcome: &Result<Log, Error>) -> String {
    let say = |kind: &str, error: &Error| {
        let hint = error.hint.as_ref().map(|hint| format!("  hint: {hint}\n"));
        format!("{kind}: {error}\n{}", hint.unwrap_or_default())
    };
    let log = match outcome {
        Ok(log) => log,
        Err(error) => return say("error", error),
    };
    let mut text = log.format.to_string();
    log.details.iter().for_each(|(name, value)| _ = write!(text, "; {name}: {value}"));
    log.operators
        .iter()
        .for_each(|operators| _ = write!(text, "; operators: {}", operators.join(" ")));
    text.push('\n');
    for trace in log.traces.iter() {
        let places: Vec<_> = trace.steps().map(|step| step.place()).collect();
        _ = writeln!(text, "  {}   @{} {places:?}", trace.to_line(), trace.place());
    }
    text.extend(log.questions().map(|question| say("question", &question.error)));
    text + &log.warnings.iter().map(|warning| say("warning", warning)).collect::<String>()
}
