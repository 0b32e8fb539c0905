//! Feeds each reader damaged copies of a good file.
//!
//! By default each reader gets a thousand seeded inputs. With `SPOOR_FUZZ_SECONDS=600 cargo test
//! fuzz -- --nocapture`, each runs for that many seconds.

use std::time::{Duration, Instant};

use spoor_formats::{Format, Options, read_from, write};
use spoor_model::rng::Rng;
use spoor_model::{Budget, spelling};

use crate::containers::{gzip, workbook, zip, zstd};
use crate::{SAMPLES, describe, load, options, sample};

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "\n", "\r", "\t", " ", ",", ";", ":", "::", "/", "|", ".", "..", "-", "--", "---\n", "\"", "'",
    "\\", "\\ud800", "<", ">", "&", "&#0;", "<![CDATA[", "<!--", "<event>", "</event>", "<trace>",
    "</trace>", "{", "}", "[", "]", "{}", "[]", "null", "0", "1", "-1", "1e400", "4294967296",
    "9223372036854775807", "-9223372036854775808", "1.234,5", "01/02/2024", "2262-04-11T23:47:16Z",
    "1677-09-21 00:12:44", "12:00 PM", "45352.375", "é", "𝄞", "\u{1b}[2J", "\u{FEFF}", "\0", "=",
    "9999-12-31", "0001-01-01", "#Fields:", "Feb 29", "CST",
    "case:", "case", "label", "time", "events", "sep=", "_sorting",
];

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "bad_rows=skip", "case=none", "time=none", "lifecycle=complete", "lifecycle=join",
    "spans=both", "spans=end", "spans=all", "cut=true", "decimal=comma", "date_order=day_first",
    "zone=-11:30", "time_format=excel", "time_format=w", "time_format=%F %T", "encoding=shift_jis",
    "label=activity", "positive=a", "separator=space", "entry=1", "header=false", "activity=none",
    "year=2023", "zone=Europe/Paris", "date_order=year_first", "time_format=ticks",
];

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.below(bytes.len() + 1);
    let longest = rng.pick(&[1, 4, 16, 200]);
    let end = (at + 1 + rng.below(longest)).min(bytes.len());
    match rng.below(8) {
        // Repeat a piece until it outlasts the rows sampled for the schema, and often the first
        // block.
        _ if rng.chance(0.003) && bytes.len() < 10_000 => {
            let start = bytes[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
            let line = bytes[start..].split_inclusive(|&byte| byte == b'\n').next();
            let piece = if rng.chance(0.7) { line.unwrap_or_default() } else { &bytes[at..end] };
            bytes.splice(start..start, piece.repeat(rng.pick(&[1_000, 1_100, 4_000])));
        }
        0 => drop(bytes.drain(at..end)),
        1 => drop(bytes.splice(at..at, rng.pick(TOKENS).bytes())),
        2 => drop(bytes.splice(at..end, rng.pick(TOKENS).bytes())),
        3 => {
            let (piece, to) = (bytes[at..end].to_vec(), rng.below(bytes.len() + 1));
            bytes.splice(to..to, piece);
        }
        // Replace a whole word or number, which keeps the syntax around it valid.
        4 | 5 => {
            let start = bytes[..at]
                .iter()
                .rposition(|byte| !byte.is_ascii_alphanumeric())
                .map_or(0, |before| before + 1);
            let length =
                bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            bytes.splice(start..start + length, rng.pick(TOKENS).bytes());
        }
        _ => bytes[at..end].iter_mut().take(rng.pick(&[1, 1, 5])).for_each(|byte| {
            *byte = if rng.chance(0.5) { *byte ^ (1 << rng.below(8)) } else { rng.bits() as u8 };
        }),
    }
}

/// Checks that all messages are safe to print, and that a log that is read can be written and read
/// again. Returns whether the input was read.
fn check(name: &str, bytes: &[u8], options: &Options, rng: &mut Rng) -> bool {
    let outcome = read_from(bytes, name, options, &Budget::default());
    assert!(!describe(&outcome).contains(|c| c != '\n' && spelling::is_control(c)));
    let Ok(log) = outcome else { return false };
    let format = rng.pick(&[Format::Csv, Format::Xes, Format::Trace]);
    let mut written = Vec::new();
    let losses = write(&log.traces, format, &mut written).unwrap();
    // An attribute that is named `label` need not hold labels.
    match load(&format!("again.{format}"), written, &["label=none"]) {
        Ok(again) => {
            assert!(again.traces.step_count() == log.traces.step_count() || !losses.is_empty());
        }
        Err(error) => assert!(error.message.contains("past the limit"), "{error}"),
    }
    true
}

/// `pack` wraps the bytes in a container after the damage, which a checksum would otherwise catch.
fn fuzz(name: &str, mut pool: Vec<Vec<u8>>, settings: &[&str], pack: fn(&[u8]) -> Vec<u8>) {
    let seconds = std::env::var("SPOOR_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let varied: Vec<_> =
        SETTINGS.iter().map(|setting| options(&[settings, &[setting]].concat())).collect();
    let usual = options(settings);
    let originals = pool.len();
    let mut rng = Rng::new(seconds.unwrap_or(0));
    let (mut tried, mut accepted, mut failed) = (0, 0, 0);
    let mut slowest = Duration::ZERO;
    while failed < 20 && deadline.map_or(tried < 1_000, |deadline| Instant::now() < deadline) {
        let choices = if rng.chance(0.5) { originals } else { pool.len() };
        let mut bytes = pool[rng.below(choices)].clone();
        (0..=rng.below(3)).for_each(|_| damage(&mut bytes, &mut rng));
        let options = if rng.chance(0.5) { &usual } else { &varied[rng.below(varied.len())] };
        let attempt =
            std::panic::AssertUnwindSafe(|| check(name, &pack(&bytes), options, &mut rng));
        let started = Instant::now();
        let is_accepted = std::panic::catch_unwind(attempt).unwrap_or_else(|_| {
            println!("{name} fails on b\"{}\" with {options:?}", bytes.escape_ascii());
            failed += 1;
            false
        });
        slowest = slowest.max(started.elapsed());
        tried += 1;
        // Files that are still readable return to the pool, so that damage accumulates.
        accepted += usize::from(is_accepted);
        if is_accepted && bytes.len() < 4_000 {
            pool.push(bytes);
            if pool.len() > 200 {
                pool.swap_remove(originals + rng.below(200 - originals));
            }
        }
    }
    println!("{name}: {tried} inputs, {accepted} read, the slowest in {slowest:.1?}");
    assert_eq!(failed, 0);
    assert!(accepted > 0, "{name}: no damaged file was read, so the reader is hardly tried");
}

macro_rules! fuzz_samples {
    ($($test:ident: $name:literal,)*) => {$(
        #[test]
        fn $test() {
            let (name, settings) = SAMPLES.into_iter().find(|(name, _)| *name == $name).unwrap();
            fuzz(name, vec![sample(name)], settings, <[u8]>::to_vec);
        }
    )*};
}

fuzz_samples! {
    csv: "orders.csv",
    xes: "orders.xes",
    json_lines: "events.jsonl",
    nested_json: "nested.json",
    otlp: "spans.json",
    otlp_logs: "records.json",
    console: "console.json",
    jaeger: "jaeger.json",
    zipkin: "zipkin.json",
    chrome: "chrome.json",
    ocel_1: "objects.jsonocel",
    ocel_2: "objects.json",
    ocel_csv: "objects.csv",
    signals: "signals.csv",
    logfmt: "service.log",
    fields_header: "access.log",
    raw_text: "auth.log",
    text: "server.log",
    texada: "calls.txt",
    trace: "sample.trace",
    words: "sample.words",
    gltlf: "gltlf.json",
    bolt: "bolt.json",
    flie: "flie.json",
    abbadingo: "abbadingo.dat",
    pautomac: "pautomac.train",
    flexfringe: "flexfringe.dat",
}

#[test]
fn templates() {
    let mut rng = Rng::new(0);
    let surveys = (0..300).filter_map(|_| {
        let mut bytes = sample("auth.log");
        (0..=rng.below(6)).for_each(|_| damage(&mut bytes, &mut rng));
        Some((load("log", &bytes, &[]).err()?.survey?, bytes))
    });
    let mut tried = 0;
    for (survey, bytes) in surveys.filter(|(survey, _)| !survey.templates.is_empty()) {
        // The suggested option is safe to paste, and matches as many lines as the survey says.
        assert!(!survey.events_option().contains(|c| c != '\n' && spelling::is_control(c)));
        let events = survey.templates.iter().map(|it| format!("{}={}", it.name, it.pattern));
        let mut options = options(&["format=text", "time=none"]);
        options.set("events", &events.collect::<Vec<_>>()).unwrap();
        let log = read_from(&bytes[..], "log", &options, &Budget::default()).unwrap();
        assert_eq!(
            log.traces.step_count(),
            survey.templates.iter().map(|it| it.lines).sum::<usize>()
        );
        tried += 1;
    }
    assert!(tried > 100);
}

#[test]
fn parquet() {
    fuzz("log.parquet", crate::parquet::files().into(), &[], <[u8]>::to_vec);
}

#[test]
fn xlsx() {
    fuzz("log.xlsx", vec![sample("sheet.xml")], &[], |sheet| workbook(&[("Log", sheet)]));
}

#[test]
fn containers() {
    let (text, sheet) = (sample("orders.csv"), sample("sheet.xml"));
    let files =
        vec![gzip(&text), zstd(&text), zip(&[("log", &text)]), workbook(&[("Log", &sheet)])];
    fuzz("log", files, &[], <[u8]>::to_vec);
}
