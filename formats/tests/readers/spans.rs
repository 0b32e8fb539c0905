//! Spans and their parents.

use serde_json::json;
use spoor_formats::Log;
use spoor_model::rng::Rng;

use crate::{load, sample};

/// Each step's name, and its values of these attributes.
fn steps(log: &Log, attributes: &[&str]) -> Vec<String> {
    let steps = log.traces.iter().flat_map(|trace| trace.steps());
    let describe = |step: spoor_model::Step<'_>| {
        let value = |name: &&str| {
            step.attributes().find(|it| it.0 == *name).map_or("-".into(), |it| it.1.to_string())
        };
        let values: Vec<_> = attributes.iter().map(value).collect();
        format!("{} {}", step.propositions().collect::<String>(), values.join(" "))
    };
    steps.map(describe).collect()
}

#[test]
fn every_tracer_gives_the_same_steps() {
    for name in ["jaeger.json", "zipkin.json", "console.json", "chrome.json"] {
        let log = load(name, sample(name), &[]).unwrap();
        let found = steps(&log, &["duration", "parent", "depth", "self_time", "items"]);
        assert_eq!(found, ["checkout 5 - 0 3 3", "charge 2 checkout 1 2 -"], "{name}");
        assert_eq!(log.traces.trace(0).step(1).gap(), Some(1_000_000_000), "{name}");
    }
}

#[test]
fn depth_and_self_time_are_as_defined() {
    let mut rng = Rng::new(7);
    for _ in 0..50 {
        // Each span is its parent, its start and its end in seconds. Children may outlast their
        // parents.
        let mut spans: Vec<(Option<usize>, usize, usize)> = Vec::new();
        for index in 0..12 {
            let start = rng.below(10);
            spans.push(((index > 1).then(|| rng.below(index)), start, start + rng.below(10)));
        }
        let exported = spans.iter().enumerate().rev().map(|(index, &(parent, start, end))| {
            json!({
                "traceId": "a", "id": format!("s{index}"), "name": format!("s{index}"),
                "parentId": parent.map(|parent| format!("s{parent}")),
                "timestamp": start * 1_000_000, "duration": (end - start) * 1_000_000,
            })
        });
        let log = load("log", json!(exported.collect::<Vec<_>>()).to_string(), &[]).unwrap();
        let define = |(index, &(parent, start, end)): (usize, &(Option<usize>, usize, usize))| {
            let depth = std::iter::successors(parent, |&it| spans[it].0).count();
            let is_own = |second: &usize| {
                !spans.iter().any(|it| it.0 == Some(index) && (it.1..it.2).contains(second))
            };
            let parent = parent.map_or("-".into(), |parent| format!("s{parent}"));
            format!("s{index} {parent} {depth} {}", (start..end).filter(is_own).count())
        };
        let mut found = steps(&log, &["parent", "depth", "self_time"]);
        let mut expected: Vec<_> = spans.iter().enumerate().map(define).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_parent_surrounds_a_child_of_the_same_times() {
    let span = |id: &str, parent: &str| json!({"traceId": "a", "id": id, "parentId": parent, "name": id, "timestamp": 1, "duration": 0});
    let text = json!([span("child", "root"), span("root", ""), span("loop", "loop")]).to_string();
    let found = steps(&load("log", text, &["spans=both"]).unwrap(), &["depth"]);
    assert_eq!(found[..4], ["root+start 0", "child+start 1", "child+end 1", "root+end 0"]);
    assert_eq!(found.len(), 6);
}

#[test]
fn spans_that_start_together_keep_their_order_if_they_name_a_parent() {
    for (parent, expected) in [("absent", ["short 0", "long 0"]), ("", ["long 0", "short 0"])] {
        let span = |id: &str, duration: u32| json!({"traceId": "a", "id": id, "parentId": parent, "name": id, "timestamp": 1, "duration": duration});
        let text = json!([span("short", 1), span("long", 9)]).to_string();
        assert_eq!(steps(&load("log", text, &[]).unwrap(), &["depth"]), expected);
    }
}

#[test]
fn a_late_part_of_a_zipkin_span_is_merged_into_it() {
    let service = json!({"serviceName": "shop"});
    let spans = json!([
        {"traceId": "a", "id": "1", "name": "pay", "localEndpoint": service, "tags": {"error": "late"}},
        {"traceId": "a", "id": "1", "localEndpoint": service, "timestamp": 1, "duration": 5},
        {"traceId": "a", "id": "2", "localEndpoint": service, "timestamp": 2, "duration": 1},
    ]);
    let log = load("log", spans.to_string(), &[]).unwrap();
    assert_eq!(steps(&log, &["status", "error"]), ["pay error late", "unknown unset -"]);
}
