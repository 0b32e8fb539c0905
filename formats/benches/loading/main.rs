//! Measures the time from a generated log to a verdict: in each format, with and without a column
//! of a million distinct values, and with ten times the rows and the columns.
//!
//! Each round runs in its own process, so that it starts with fresh memory. The best round counts.

mod logs;

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use spoor_formats::Options;
use spoor_model::{Binary, Budget, Comparison, Formula, Literal, Relation, Unary};

/// The same allocator as the `spoor` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 5;
const EVENTS: usize = 10_000_000;

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    if let [_, flag, path, attributes] = arguments.as_slice()
        && flag == "--measure"
    {
        return measure(Path::new(path), attributes);
    }
    let folder = tempfile::tempdir().unwrap();
    println!("format   open cases  seconds  bytes/event  with amount  over a tenth of the rows");
    let logs = [("csv", 1_000), ("csv", 200_000), ("parquet", 1_000), ("jsonl", 1_000)];
    for (format, open_cases) in logs {
        let path = folder.path().join("log").with_extension(format);
        logs::write_events(&path, EVENTS / 10, open_cases.min(20_000));
        let (tenth, _) = least(&path, "none");
        logs::write_events(&path, EVENTS, open_cases);
        let [(seconds, bytes), (with_amount, _)] = ["none", "amount"].map(|it| least(&path, it));
        println!(
            "{format:<8} {open_cases:>10} {seconds:>8.2} {:>12.1} {:>11.2}x {:>24.1}x",
            bytes / EVENTS as f64,
            with_amount / seconds,
            seconds / tenth
        );
        std::fs::remove_file(path).unwrap();
    }
    let path = folder.path().join("wide.csv");
    let [narrow, wide] = [300, 3_000].map(|columns| {
        logs::write_wide(&path, 10_000, columns).unwrap();
        ["none", "all"].map(|attributes| least(&path, attributes).0)
    });
    println!(
        "3,000 columns over 300: {:.1}x with none of them decoded, and {:.1}x with all",
        wide[0] / narrow[0],
        wide[1] / narrow[1]
    );
}

/// The least seconds and the least peak bytes over all rounds.
fn least(path: &Path, attributes: &str) -> (f64, f64) {
    let round = |_| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.arg("--measure").arg(path).arg(attributes).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let (seconds, bytes) = text.trim().split_once(' ').unwrap();
        (seconds.parse::<f64>().unwrap(), bytes.parse::<f64>().unwrap())
    };
    (0..ROUNDS).map(round).reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap()
}

/// Prints the seconds to load and check, and the peak bytes. `attributes` says which are decoded:
/// `none`, `all`, or `amount`, which the rule then reads.
fn measure(path: &Path, attributes: &str) {
    let (mut options, mut trigger) = (Options::default(), Formula::proposition("activity 0"));
    if attributes == "amount" {
        let (attribute, literal) = (attributes.into(), Literal::from_f64(5_000.0));
        let large = Comparison { attribute, relation: Relation::Greater, literal };
        trigger = trigger.binary(Binary::And, &Formula::comparison(large));
    }
    let response = Formula::proposition("activity 1").unary(Unary::Eventually);
    let rule = trigger.binary(Binary::Implies, &response).unary(Unary::Always);
    if attributes != "all" {
        options.decode_only(rule.attributes().map(String::from));
    }
    let started = Instant::now();
    let log = spoor_formats::read(path, &options, &Budget::default()).unwrap();
    black_box(log.traces.verdicts_of_each(&[rule]).unwrap());
    println!("{} {}", started.elapsed().as_secs_f64(), peak_bytes());
}

/// The peak resident memory, or NaN if the system does not report it.
fn peak_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    kibibytes.unwrap_or(f64::NAN) * 1024.0
}
