//! Following an export of spans emits one complete trace at a time, with the same steps as reading
//! it.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use spoor_model::rng::Rng;

use super::agreement::read_traces;
use super::{Follower, Seen, Step, piped};

/// Tests count time in hours from here, so that no real pause is as long as their wait.
const START: u64 = 1_700_000_000;
const HOUR: u64 = 3_600;
const WAIT: u64 = 10;

#[derive(Clone, Default)]
struct Span {
    trace: usize,
    id: usize,
    /// The parent's id, or 0 for a root.
    parent: usize,
    name: &'static str,
    start: u64,
    end: u64,
    is_record: bool,
}

fn span(trace: usize, (id, parent): (usize, usize), name: &'static str, hours: [u64; 2]) -> Span {
    Span { trace, id, parent, name, start: hours[0], end: hours[1], is_record: false }
}

fn record(trace: usize, name: &'static str, hour: u64) -> Span {
    Span { is_record: true, ..span(trace, (0, 1), name, [hour; 2]) }
}

fn id(number: usize) -> String {
    format!("{number:016X}")
}

fn otlp(spans: &[Span]) -> String {
    let time = |hour| format!("{}000000000", START + hour * HOUR);
    let item = |it: &Span| {
        let attributes = json!([{"key": "sum", "value": {"doubleValue": it.end as f64 / 4.0}}]);
        if it.is_record {
            return json!({"traceId": id(it.trace), "spanId": id(it.parent), "attributes": attributes,
                "body": {"stringValue": it.name}, "timeUnixNano": time(it.start)});
        }
        let events = vec![json!({"name": "retry", "timeUnixNano": time(it.end)}); it.id % 2];
        json!({"traceId": id(it.trace), "spanId": id(it.id), "parentSpanId": id(it.parent),
            "name": it.name, "startTimeUnixNano": time(it.start), "endTimeUnixNano": time(it.end),
            "attributes": attributes, "events": events, "status": {"code": it.id % 3}})
    };
    let all = |records| Vec::from_iter(spans.iter().filter(|it| it.is_record == records).map(item));
    let export = json!({"resourceSpans": [{"scopeSpans": [{"spans": all(false)}]}],
        "resourceLogs": [{"scopeLogs": [{"logRecords": all(true)}]}]});
    format!("{export}\n")
}

/// Writes a Zipkin line. A log record is written as an addition to the span that contains it.
fn zipkin(spans: &[Span]) -> String {
    let item = |it: &Span| match it.is_record {
        true => json!({"traceId": id(it.trace), "id": id(it.parent), "tags": {"note": it.name},
            "localEndpoint": {"serviceName": "shop"}}),
        false => json!({"traceId": id(it.trace), "id": id(it.id), "parentId": id(it.parent),
            "name": it.name, "timestamp": (START + it.start * HOUR) * 1_000_000,
            "duration": (it.end - it.start) * HOUR * 1_000_000, "localEndpoint": {"serviceName": "shop"}}),
    };
    format!("{}\n", spans.iter().map(item).collect::<Value>())
}

/// Generates overlapping traces in a realistic write order: each span within `WAIT` of its end.
fn generate(traces: usize, rng: &mut Rng) -> Vec<Span> {
    let (mut all, mut hour) = (Vec::new(), 0);
    let mut below = |bound: u64| rng.below(bound as usize) as u64;
    for trace in 1..=traces {
        hour += below(6);
        let mut spans = vec![span(trace, (1, 0), "root", [hour, hour + below(30)])];
        for id in 2..2 + below(7) as usize {
            let parent = spans[below(spans.len() as u64) as usize].clone();
            let start = parent.start + below(parent.end - parent.start + 1) * below(2);
            let hours = [start, start + below(parent.end - start + 1)];
            spans.push(span(trace, (id, parent.id), ["pay", "ship"][below(2) as usize], hours));
        }
        spans.push(record(trace, "noted", spans[0].end));
        all.extend(spans.into_iter().map(|span| (span.end + below(WAIT), below(9), span)));
    }
    all.sort_by_key(|it| (it.0, it.1));
    all.into_iter().map(|it| it.2).collect()
}

fn follower(name: &str, settings: &[&str]) -> Follower {
    Follower { wait: Some(Duration::from_secs(WAIT * HOUR)), ..Follower::new(name, settings) }
}

#[track_caller]
fn assert_as_read(parts: &[&Seen], follower: &Follower, context: &str) {
    let by_case = |mut steps: Vec<Step>| {
        steps.sort_by(|a, b| a.case.cmp(&b.case));
        steps
    };
    parts.iter().for_each(|seen| assert_eq!(seen.bad_lines, [], "{context}"));
    let steps = by_case(parts.iter().flat_map(|seen| seen.steps.clone()).collect());
    let expected = by_case(read_traces(follower));
    steps.iter().zip(&expected).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{context}"));
    assert_eq!(steps.len(), expected.len(), "{context}");
    let mut whole: Vec<_> = parts.iter().flat_map(|seen| &seen.whole).collect();
    whole.sort();
    let cases: BTreeSet<_> = expected.iter().map(|step| &step.case).collect();
    assert_eq!(whole, Vec::from_iter(cases), "{context}");
}

#[test]
fn any_writes_and_restarts_give_the_traces_of_the_whole_file() {
    let rounds = std::env::var("SPOOR_LIVE_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let settings = [
        "spans=start",
        "spans=end",
        "spans=both",
        "spans=all",
        "activity=name events=pays=pay|root",
    ];
    for (seed, setting) in (0..).zip(settings.repeat(2 * rounds)) {
        let (mut rng, mut follower) =
            (Rng::new(seed), follower("a.jsonl", &Vec::from_iter(setting.split(' '))));
        let (spans, write) = (generate(25, &mut rng), [otlp, zipkin][seed as usize % 2]);
        let text: String = spans.chunks(1 + rng.below(12)).map(write).collect();
        let longest = rng.pick(&[300, 5_000]);
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let part = rest.split_off(..rest.len().min(1 + rng.below(longest))).unwrap();
            follower.append("a.jsonl", part);
            loop {
                if rng.chance(0.05) {
                    follower.stop();
                }
                if !follower.poll().unwrap_or_else(|error| panic!("seed {seed}: {error}")) {
                    break;
                }
            }
        }
        let (last, context) = (follower.finish().unwrap(), format!("seed {seed}"));
        assert!(!follower.seen.steps.is_empty() && !last.steps.is_empty(), "{context}");
        assert_as_read(&[&follower.seen, &last], &follower, &context);
    }
}

#[test]
fn the_files_of_several_services_are_read_side_by_side() {
    let (mut rng, mut follower) = (Rng::new(1), follower("", &["spans=all"]));
    let spans = generate(1_500, &mut rng);
    for (service, name) in ["a.jsonl", "b.jsonl"].into_iter().enumerate() {
        let own: Vec<_> = spans.iter().filter(|it| it.id % 2 == service).cloned().collect();
        follower.append(name, own.chunks(5).map(otlp).collect::<String>());
    }
    let seen = follower.finish().unwrap();
    assert_as_read(&[&seen], &follower, "");
    for (step, file) in seen.steps.iter().zip(&seen.files) {
        assert!(!step.event.starts_with("root") || file == "b.jsonl");
        assert!(step.event != "noted" || file == "a.jsonl");
    }
    assert_eq!(seen.ended.last(), seen.streams.last());
}

#[test]
fn files_that_are_apart_share_no_trace() {
    let mut follower = follower("", &["files=apart"]);
    follower.append("a.jsonl", otlp(&[span(1, (1, 0), "root", [0, 1])]));
    follower.append("b.jsonl", otlp(&[span(1, (1, 0), "root", [0, 1])]));
    assert_eq!(follower.finish().unwrap().whole.len(), 2);
}

#[test]
fn a_trace_waits_for_its_root_and_a_late_span_is_a_bad_line() {
    let mut follower = follower("a.jsonl", &[]);
    follower.write(otlp(&[span(1, (2, 1), "pay", [1, 2]), span(1, (1, 0), "root", [0, 3])]));
    assert_eq!(follower.write(otlp(&[span(2, (2, 1), "ship", [4, 12])])).events(), "");
    follower.rename("a.jsonl", "a.jsonl.1");
    follower.write(otlp(&[span(1, (3, 1), "log", [2, 3]), span(3, (1, 0), "other", [9, 13])]));
    follower.expect("root pay log");

    follower.stop();
    let seen = follower.write(otlp(&[span(1, (4, 1), "late", [2, 3])]));
    assert!(seen.bad() == [2] && seen.bad_lines[0].hint.as_ref().unwrap().contains("--lateness"));
    assert!(!follower.write(otlp(&[span(4, (1, 0), "next", [22, 111])])).was_told("root span"));
    let seen = follower.write(otlp(&[span(4, (2, 1), "last", [22, 112])]));
    assert!(seen.events() == "root pay log other ship" && seen.was_told("root span"));
    assert_eq!(follower.finish().unwrap().events(), "next last");
}

#[test]
fn silence_completes_a_trace() {
    let mut follower = Follower::new("a.jsonl", &[]);
    follower.wait = Some(Duration::from_millis(20));
    follower.write(otlp(&[span(1, (1, 0), "root", [0, 3]), span(2, (2, 1), "pay", [1, 3])]));
    follower.expect("root");
}

#[test]
fn one_time_in_the_far_future_does_no_lasting_harm() {
    let mut follower = follower("a.jsonl", &[]);
    follower.write(otlp(&[span(1, (1, 0), "odd", [0, 90_000])]));
    follower.write(otlp(&[span(2, (1, 0), "root", [1, 3])]));
    follower.write(otlp(&[span(2, (2, 1), "pay", [1, 2])]));
    let seen = follower.write(otlp(&[span(3, (1, 0), "next", [1, 20])]));
    assert_eq!((seen.events(), seen.bad()), ("root pay".into(), vec![]));
}

#[test]
fn a_broken_line_or_span_costs_no_other() {
    let good = |trace| otlp(&[span(trace, (1, 0), "root", [0, 1])]);
    let untimed = good(3).replace("startTime", "other");
    let lines = [&good(1)[30..], &good(2), "{\"resourceSpans\":7,\n", &untimed, &good(0), &good(4)];
    let seen = piped([lines.concat().as_bytes(), b"\xFF\n"].concat(), &[]).unwrap();
    assert_eq!((seen.events(), seen.bad()), ("root root".into(), vec![1, 3, 4, 5, 7]));
}

#[test]
fn log_records_in_no_trace_are_not_held() {
    let records = otlp(&[record(0, "stop", 2), record(0, "start", 1), record(1, "pay", 1)]);
    let mut by_trace = follower("a.jsonl", &[]);
    let seen = by_trace.write(&records);
    assert!(seen.events() == "start stop" && seen.whole.is_empty() && seen.has_one_clock);
    assert!(
        by_trace.write(otlp(&[span(1, (1, 0), "root", [0, 1])])).was_told("left out from here")
    );
    assert_eq!(by_trace.finish().unwrap().events(), "root");

    let seen = piped(&*records, &["case=sum"]).unwrap();
    assert_eq!((seen.events(), &*seen.steps[2].case), ("start pay stop".into(), "0.5"));
    assert!(piped(records, &["case=user"]).unwrap().was_told("no key \"user\""));
}

#[test]
fn spans_are_split_only_by_their_trace_id() {
    let text = otlp(&[span(1, (1, 0), "root", [0, 1])]);
    assert!(piped(&*text, &["case=sum"]).err().unwrap().message.contains("by their trace id"));
    assert_eq!(piped(text, &["case=trace_id"]).unwrap().whole.len(), 1);
}

#[test]
fn too_many_held_spans_stop_it() {
    let spans: Vec<_> = (1..30).map(|id| span(1, (id + 1, 1), "pay", [0, 1])).collect();
    let pair = json!({"key": "note", "value": {"stringValue": "x".repeat(1 << 20)}});
    let resource = format!("{{\"resource\":{{\"attributes\":[{pair}]}},\"scopeSpans\"");
    let error = piped(otlp(&spans).replace("{\"scopeSpans\"", &resource).repeat(10), &[]).err();
    assert!(error.unwrap().message.contains("limit of 256 MiB"));
}
