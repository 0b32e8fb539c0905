//! Rereading a growing log with a bookmark gives the same log as a fresh read.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use spoor_formats::{Bookmark, Error, Log, Options, read};
use spoor_model::Budget;
use spoor_model::rng::Rng;

use crate::containers::gzip;
use crate::{describe, options};

/// The size of a chunk. Only a file longer than this is reread incrementally.
const CHUNK: usize = 1 << 19;

const ACTIVITIES: [&str; 5] = ["open", "pay", "ship", "close", "réclamé"];

/// One event, as any format may write it.
struct Event {
    case: usize,
    activity: &'static str,
    time: String,
    amount: String,
    /// The number of an extra key. Later events draw from more keys.
    key: usize,
    /// Padding that makes the line long, so that a file of several chunks is quick to read.
    note: String,
}

struct Kind {
    name: &'static str,
    settings: &'static [&'static str],
    header: &'static str,
    line: fn(&Event, &mut Rng) -> String,
}

const CSV: Kind = Kind {
    name: "log.csv",
    settings: &[],
    header: "\u{FEFF}A title\ncase,activity,time,amount,case:owner,note\n",
    line: |Event { case, activity, time, amount, key, note }, rng| {
        let (inside, end) = (rng.pick(&["", "\n", "\"\","]), rng.pick(&["\n", "\r\n", "\n\n"]));
        format!("{case},{activity},{time},\"{amount}\",o{key},\"{note}{inside}.\"{end}")
    },
};

const JSON: Kind = Kind {
    name: "log.jsonl",
    settings: &["bad_rows=skip"],
    header: "",
    line: |Event { case, activity, time, amount, key, note }, rng| {
        let end = if rng.chance(0.002) { "" } else { "}" };
        format!(
            "{{\"case\":{case},\"activity\":\"{activity}\",\"time\":\"{time}\",\"amount\":\"{amount}\",\"k{key}\":{case},\"note\":\"{note}\"{end}\n"
        )
    },
};

const LOGFMT: Kind = Kind {
    name: "log.logfmt",
    settings: &["ignore_case=true"],
    header: "",
    line: |Event { case, activity, time, amount, key, note }, _| {
        format!(
            "time=\"{time}\" case={case} event={activity} amount={amount} k{key}=1 note={note}\n"
        )
    },
};

const RAW: Kind = Kind {
    name: "raw.log",
    settings: &[r"events=paid=pay (?<case>\d+) for (?<amount>\S+)&shipped=ship (?<case>\d+)"],
    header: "",
    line: |Event { case, activity, time, amount, note, .. }, _| {
        format!("{time} INFO {activity} {case} for {amount} {note}\n")
    },
};

const SEPARATED: Kind = Kind {
    name: "runs.txt",
    settings: &[r"pattern=^(?<activity>\S+) (?<amount>\S+)", "trace_separator=^--"],
    header: "",
    line: |Event { activity, amount, note, .. }, rng| {
        format!("{activity} {amount} {note}\n{}", if rng.chance(0.05) { "--\n" } else { "" })
    },
};

impl Kind {
    /// Generates a log. Some times are out of order, and only late rows may show that the day is
    /// first.
    fn text(&self, bytes: usize, rng: &mut Rng) -> Vec<u8> {
        let (mut text, is_iso) = (self.header.to_owned(), rng.chance(0.5));
        for row in 0.. {
            let minute = row - usize::from(rng.chance(0.1)) * rng.below(row + 1);
            let (day, clock) =
                (1 + minute / 240, format!("1{}:{:02}", minute / 60 % 4, minute % 60));
            let event = Event {
                case: rng.below(2 + row / 5),
                activity: rng.pick(&ACTIVITIES[..ACTIVITIES.len().min(2 + row / 700)]),
                time: match is_iso {
                    true => format!("2024-03-{day:02}T{clock}:00Z"),
                    false => format!("{day:02}/03/2024 {clock}:00"),
                },
                amount: rng
                    .pick(&["7", "$1,250", "1,250", "$2,5"][..1 + (row / 1000).min(3)])
                    .into(),
                key: rng.below(1 + row / 900),
                note: "x".repeat(300 + rng.below(300)),
            };
            text += &(self.line)(&event, rng);
            if text.len() >= bytes {
                break;
            }
        }
        text.into()
    }
}

/// A log file, and a bookmark that rereads it.
struct Reader {
    folder: tempfile::TempDir,
    path: PathBuf,
    options: Options,
    bookmark: Bookmark,
}

impl Reader {
    fn new(name: &str, settings: &[&str]) -> Self {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), options(settings));
        options.decode_only(["k1".into()]);
        Self { path: folder.path().join(name), folder, options, bookmark: Bookmark::default() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Rereads the log and compares it with a fresh read. Returns whether the reread took fewer
    /// bytes.
    #[track_caller]
    fn check(&mut self) -> bool {
        let ((budget, reports), (fresh_budget, fresh_reports)) = (counting(), counting());
        let log = self.bookmark.read(&self.path, &self.options, &budget);
        let fresh = read(&self.path, &self.options, &fresh_budget);
        let (ours, theirs) = (everything(&log), everything(&fresh));
        assert_eq!(ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs), None);
        assert_eq!(ours.len(), theirs.len());
        reports.load(Relaxed) < fresh_reports.load(Relaxed)
    }
}

/// A budget that counts progress reports, as a measure of the bytes read.
fn counting() -> (Budget, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let shared = Arc::clone(&count);
    (Budget::default().with_observer(move |_| _ = shared.fetch_add(1, Relaxed)), count)
}

fn everything(outcome: &Result<Log, Error>) -> String {
    let mut text = String::new();
    if let Ok(log) = outcome {
        let names = log.traces.attribute_names().map(|name| (name, log.is_deferred(name)));
        let events = Vec::from_iter(log.traces.propositions());
        let times = log.traces.iter().map(|trace| (trace.origin(), trace.silence()));
        _ = writeln!(text, "{:?} {events:?} {:?}", Vec::from_iter(names), log.other_lines);
        times.for_each(|times| _ = writeln!(text, "{times:?}"));
    }
    text + &describe(outcome)
}

fn append(path: &Path, bytes: &[u8]) {
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes).unwrap();
}

fn grows_as_it_is_read_afresh(kind: &Kind, seed: u64) {
    let mut rng = Rng::new(seed);
    let (text, mut reader) =
        (kind.text(7 * CHUNK / 2, &mut rng), Reader::new(kind.name, kind.settings));
    let line_end = |at| at + 1 + text[at..].iter().position(|&byte| byte == b'\n').unwrap();
    let mut cuts =
        vec![rng.below(CHUNK), (2 + rng.below(2)) * CHUNK + rng.below(5) - 1, text.len()];
    for _ in 0..3 {
        let at = CHUNK + rng.below(text.len() - CHUNK);
        cuts.extend([at, line_end(at) - rng.below(2)]);
    }
    cuts.sort_unstable();
    let (mut written, mut was_quick) = (0, false);
    for cut in cuts {
        append(&reader.path, &text[std::mem::replace(&mut written, cut)..cut]);
        was_quick = reader.check();
    }
    assert!(was_quick, "{} was read whole", kind.name);
    assert!(read(&reader.path, &reader.options, &Budget::default()).is_ok());
}

/// `SPOOR_SEEDS=100` tries that many logs of each format.
#[test]
fn a_growing_log_is_the_same_as_one_that_is_read_afresh() {
    let seeds = std::env::var("SPOOR_SEEDS").map_or(1, |count| count.parse().unwrap());
    for (number, kind) in (0..).zip(&[CSV, JSON, LOGFMT, RAW, SEPARATED]) {
        (0..seeds).for_each(|seed| grows_as_it_is_read_afresh(kind, 5 * seed + number));
    }
}

#[test]
fn any_other_change_has_the_log_read_afresh() {
    let text = String::from_utf8(LOGFMT.text(5 * CHUNK / 2, &mut Rng::new(1))).unwrap();
    let (first, second) = text.split_at(CHUNK / 2 + text[CHUNK / 2..].find('\n').unwrap() + 1);
    let edited = format!("{first}{}", second.replacen("=open", "=shut", 1));
    let changes = [
        edited.clone().into_bytes(),
        (edited + first).into_bytes(),
        second.into(),
        gzip(text.as_bytes()),
        Vec::new(),
    ];
    for changed in changes {
        let mut reader = Reader::new("log", &[]);
        fs::write(&reader.path, &text).unwrap();
        reader.bookmark.read(&reader.path, &reader.options, &Budget::default()).unwrap();
        fs::write(&reader.path, changed).unwrap();
        assert!(!reader.check());
    }
}

#[test]
fn a_log_in_another_encoding_is_read_afresh() {
    let text = LOGFMT.text(5 * CHUNK / 2, &mut Rng::new(2));
    let text: Vec<_> =
        text.into_iter().map(|byte| if byte == b'y' { 0xE9 } else { byte }).collect();
    let mut reader = Reader::new("log", &["encoding=windows-1252"]);
    for part in text.chunks(2 * CHUNK + 7) {
        append(&reader.path, part);
        assert!(!reader.check());
    }
}

#[test]
fn of_a_rotated_log_only_the_new_lines_are_read() {
    let text = String::from_utf8(LOGFMT.text(4 * CHUNK, &mut Rng::new(3))).unwrap();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut parts = lines.chunks(lines.len() / 10).map(<[_]>::concat);
    let mut reader = Reader::new("app.log*", &[]);
    let (live, rotated) = (reader.file("app.log"), reader.file("app.log.1"));
    parts.by_ref().take(4).for_each(|part| append(&live, part.as_bytes()));
    reader.check();
    fs::rename(&live, &rotated).unwrap();
    append(&live, b"");
    assert!(!reader.check());
    for part in parts.by_ref().take(4) {
        append(&live, part.as_bytes());
        assert!(reader.check());
    }
    append(&rotated, parts.next().unwrap().as_bytes());
    assert!(!reader.check());
}

#[test]
fn a_column_that_is_decoded_late_is_read_on_too() {
    let text = String::from_utf8(JSON.text(4 * CHUNK, &mut Rng::new(4))).unwrap();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut reader, mut logs) = (Reader::new(JSON.name, JSON.settings), Vec::new());
    for part in [&lines[..2000], &lines[2000..3500], &lines[3500..3600], &lines[3600..]] {
        append(&reader.path, part.concat().as_bytes());
        let log = reader.bookmark.read(&reader.path, &reader.options, &Budget::default());
        logs.push((log.unwrap(), read(&reader.path, &reader.options, &Budget::default())));
    }
    let is_whole_pass = |index: usize, name| {
        let (budget, reports) = counting();
        logs[index].0.decode([name], &budget).unwrap();
        reports.load(Relaxed) > 4
    };
    assert!(is_whole_pass(1, "amount"));
    assert!(!is_whole_pass(2, "amount"));
    assert!(is_whole_pass(2, "note"));
    assert!(!is_whole_pass(3, "amount") && !is_whole_pass(3, "note"));
    // The first log ends before the checkpoint that the later logs share.
    for (log, fresh) in logs {
        assert!(describe(&Ok(log)) == describe(&fresh));
    }
}
