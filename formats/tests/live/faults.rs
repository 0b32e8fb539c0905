//! Bad lines, unclear first lines, and what cannot be followed.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use spoor_formats::live::{Tail, Update};
use spoor_formats::{Format, Topic};
use spoor_model::rng::Rng;
use spoor_model::{TraceSetBuilder, limits};

use super::{Follower, HEADER, Seen, options, piped};

#[test]
fn a_bad_line_costs_no_other() {
    let table: (&str, &str, &[&[u8]]) = (
        "case,activity,time,note\n",
        "1,ok,2024-01-01,\"x\"\n",
        &[
            b"1,\xFF,2024-01-01,\n",
            b"1,a,2024-01-01,b,c\n",
            b"1,a,soon,\n",
            b"1,\"a,2024-01-01,\n",
            b",a,2024-01-01,\n",
            b"7.30002E+12,a,2024-01-01,\n",
        ],
    );
    let json: (&str, &str, &[&[u8]]) = (
        "",
        "{\"case\":1,\"event\":\"ok\"}\n",
        &[
            b"{\"case\":\n",
            b"panic: oh\n",
            b"{\"case\":1,\"event\":\"\xC3\"}\n",
            b"{\"event\":\"a\"}\n",
            b"7\n",
        ],
    );
    let logfmt: (&str, &str, &[&[u8]]) =
        ("", "case=1 event=ok\n", &[b"case=1 event=\"a\n", b"case=\xFF event=a\n"]);
    for (seed, (head, good, bad)) in (0..).zip([table, json, logfmt].repeat(8)) {
        let (mut rng, mut follower) = (Rng::new(seed), Follower::new("a.log", &[]));
        let (mut bytes, mut lines) = (Vec::from(head), [Vec::new(), Vec::new()]);
        for line in (1 + head.lines().count() as u32..).take(30) {
            let is_bad =
                line < 29 && rng.chance(0.25) && bytes.last_chunk() != Some(b"a,2024-01-01,\n");
            bytes.extend(if is_bad { rng.pick(bad) } else { good.as_bytes() });
            lines[usize::from(is_bad)].push(line);
        }
        for part in bytes.chunks(rng.pick(&[7, 60, 9_000])) {
            follower.append("a.log", part);
            while follower.poll().unwrap() {
                if rng.chance(0.2) {
                    follower.stop();
                }
            }
        }
        let read: Vec<_> = follower.seen.steps.iter().map(|step| step.line as u32).collect();
        assert_eq!([read, follower.seen.bad()], lines, "seed {seed}");
    }
}

#[test]
fn a_quote_that_stays_open_is_given_up() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.write("case,activity\n1,a\n1,\"b\n1,c\n");
    follower.expect("a c");
    assert_eq!(follower.seen.bad(), [3]);
    assert_eq!(piped("case,activity\n1,\"a\nno row\n1,b", &[]).unwrap().events(), "b");
}

#[test]
fn bad_bytes_spoil_all_lines_of_their_row() {
    let seen = piped(*b"case,activity,note\n1,a,\"x\n\xFF\n2,y,z\"\n1,b,\n", &[]).unwrap();
    assert_eq!((seen.events(), seen.bad()), ("b".into(), vec![3]));
}

#[test]
fn a_line_past_the_limit_is_passed_over() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.write(format!("{HEADER}1,a\n1,{}", "x".repeat(limits::FOLLOWED_LINE_BYTES)));
    follower.stop();
    let seen = follower.write("xx\n1,b\n");
    assert_eq!((seen.events(), seen.bad(), seen.steps[1].line), ("a b".into(), vec![3], 4));
}

#[test]
fn lines_are_counted_past_32_bits() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.write(format!("{HEADER}1,a\n"));
    follower.stop();
    let stored = serde_json::to_string(&follower.position).unwrap();
    follower.position =
        serde_json::from_str(&stored.replace("\"lines\":2", "\"lines\":5000000000")).unwrap();
    let seen = follower.write("1,b\n1,c,d\n");
    assert_eq!(seen.steps[1].line, 5_000_000_001);
    assert!(seen.bad_lines[0].to_string().contains("line 5000000002: "));
}

#[test]
fn first_lines_that_lack_keys_do_not_settle_the_schema() {
    let mut follower = Follower::new("a.log", &[]);
    follower.write("Defaulted container \"app\" out of: app, proxy\n");
    follower.write("{\"event\":\"boot\"}\n");
    let seen = follower.write("{\"event\":\"a\",\"case\":1}\n");
    assert_eq!((seen.events(), seen.bad()), ("a".into(), vec![1, 2]));
    let seen = follower.write("{\"event\":\"b\",\"case\":1,\"created_at\":\"1970-01-02\"}\n");
    assert_eq!(seen.steps[1].time, Some(86_400_000_000_000));

    let mut follower = Follower::new("a.log", &["events=a=hello"]);
    follower.write("{\"msg\":\"starting\"}\n".repeat(200));
    assert_eq!(follower.write("{\"msg\":\"hello\",\"trace_id\":\"t\"}\n").steps[0].case, "t");
}

#[test]
fn new_fields_are_read_by_their_own_directive() {
    let text = "#Fields: case activity\n1 a\n#Version: 1\n#Fields: activity size case\nb 7 1\n";
    let seen = piped(text, &[]).unwrap();
    assert_eq!((seen.events(), seen.steps[1].line, seen.bad()), ("a b".into(), 5, vec![]));
}

#[test]
fn a_quiet_pipe_holds_nothing_back() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut tail = Tail::from_reader(reader, Path::new("stdin"), &options(&[]), None).unwrap();
    let mut seen = Seen::default();
    writer.write_all(b"case,activity\n1,a\n1,").unwrap();
    while seen.steps.is_empty() {
        seen.take(tail.poll(Duration::from_secs(60)).unwrap());
    }
    assert!(matches!(tail.poll(Duration::ZERO), Ok(Update::Quiet)));
    writer.write_all(b"b").unwrap();
    drop(writer);
    let rest = Seen::all_of(tail).unwrap();
    assert_eq!((seen.events(), rest.events(), rest.ended), ("a".into(), "b".into(), vec![0]));
}

#[test]
fn what_cannot_be_followed_is_refused_by_name() {
    for (text, words) in [
        ("<?xml version=\"1.0\"?>\n<log>\n<trace>\n", "`xes` cannot be followed"),
        ("[\n{\"case\":1,\"event\":\"a\"}\n]\n", "a JSON list cannot"),
        ("{\n  \"case\": 1,\n  \"event\": \"a\"\n}\n", "span lines"),
        ("{\"id\":1,\"events\":[\"a\"]}\n", "lists of events"),
        ("a\nb\n--\na\n", "`texada`"),
        ("{\n\"resourceSpans\":[]}\n", "`otlp` can be followed only if each line"),
        ("{\"traceEvents\":[]}\n", "`chrome` cannot be followed"),
        ("PAR1\x15", "Parquet cannot be followed"),
        ("PK\x03\x04", "zip archive"),
        ("%PDF-1.4\n", "a PDF document"),
        ("case,colour\n1,red\n", "which column names the events"),
        ("2024-01-01 10:00:00 it has begun\n", "events have to be named"),
    ] {
        let error = piped(text, &[]).err().expect(text);
        assert!(error.message.contains(words) && error.path == Some("stdin".into()), "{error}");
    }
    let error = piped("{\"case\":1,\"event\":\"a\",\"at\":5}\n", &["time=att"]).err().unwrap();
    assert!(error.message.contains("the log does not have"), "{error}");

    let mut follower = Follower::new("a.csv", &[]);
    follower.write("case,colour\n");
    follower.append("a.csv", "1,red\n");
    assert!(follower.try_catch_up().is_err());
}

#[test]
fn a_log_is_described_before_and_after_its_rows() {
    let mut follower = Follower::new("a.csv", &[]);
    let describe =
        |it: &Follower| it.tail.as_ref().unwrap().describe(TraceSetBuilder::new().build());
    follower.write("");
    assert_eq!(describe(&follower).questions().count(), 0);
    follower.write("case;activity;sum\n1;a;1.250\n");
    follower.stop();
    follower.write("1;b;\n");
    let log = describe(&follower);
    assert_eq!((log.format, &*log.details[0].1), (Format::Csv, "semicolon"));
    let questions: Vec<_> = log.questions().map(|it| (it.topic, it.error.line)).collect();
    assert_eq!(questions, [(Topic::Numbers("sum".into()), Some(2))]);
}

#[test]
fn damaged_logs_neither_panic_nor_hang() {
    let samples = [
        ("orders.csv", &[][..]),
        ("events.jsonl", &[]),
        ("service.log", &[]),
        ("access.log", &["case=c-ip", "activity=cs-uri-stem"]),
        ("auth.log", &["events=refused=refused", "trace_separator=cron"]),
    ];
    let rounds = std::env::var("SPOOR_LIVE_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    for (seed, (name, settings)) in (0..).zip(samples.repeat(4 * rounds)) {
        let (mut rng, mut follower) = (Rng::new(seed), Follower::new(name, settings));
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/readers/data");
        let mut bytes = std::fs::read(folder.join(name)).unwrap();
        for _ in 0..1 + rng.below(6) {
            let (at, byte) = (rng.below(bytes.len()), rng.pick(b"\"\n\r\0\xFF,{#9 "));
            bytes.splice(at..at + rng.below(2), vec![byte; rng.pick(&[0, 1, 1, 5])]);
        }
        let is_read = bytes.chunks(1 + rng.below(200)).all(|part| {
            follower.append(name, part);
            if rng.chance(0.3) {
                follower.stop();
            }
            follower.try_catch_up().is_ok()
        });
        let rest = if is_read { follower.finish().unwrap_or_default() } else { Seen::default() };
        let lines = follower.seen.steps.iter().chain(&rest.steps).map(|step| step.line);
        assert!(lines.is_sorted_by(|a, b| a < b), "seed {seed}");
    }
}
