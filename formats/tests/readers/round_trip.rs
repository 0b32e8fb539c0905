//! What is written reads back the same, or a warning says what is lost.

use spoor_formats::{Format, write};
use spoor_model::rng::Rng;
use spoor_model::{TraceInfo, TraceSet, TraceSetBuilder, testing};

use crate::{lines, load, sample};

const TEXTS: [&str; 12] =
    ["a", "b c", "x,y;z", "\"q\"", "<&>'", "é→", "two\nlines", "=1+1", "'=1", "-5", "007", "t\tab"];

/// A log of the kind that CSV and XES hold in full.
fn random_log(rng: &mut Rng) -> TraceSet {
    let mut builder = TraceSetBuilder::new();
    let count = 1 + rng.below(5);
    for index in 0..count {
        let is_timed = rng.chance(0.7);
        for step in 0..=rng.below(5) {
            let symbol = builder.event(rng.pick(&TEXTS));
            let attribute =
                rng.chance(0.5).then(|| builder.attribute(rng.pick(&TEXTS), rng.pick(&TEXTS)));
            let gap = (is_timed && step > 0).then(|| (rng.below(3) * rng.below(1 << 40)) as i128);
            builder.step(symbol, gap, 0, attribute.as_slice());
        }
        let attribute = builder.attribute("tier", rng.pick(&TEXTS));
        let name = format!("{}{index}", rng.pick(&TEXTS));
        let origin = is_timed.then(|| rng.below(1 << 60) as i128);
        let info = TraceInfo {
            name: Some(&name),
            label: Some(index < count / 2),
            origin,
            ..TraceInfo::default()
        };
        builder.end_trace(info, &[attribute]);
    }
    builder.build()
}

#[test]
fn event_logs_read_back_the_same() {
    let mut rng = Rng::new(1);
    let facts = |traces: &TraceSet| {
        traces.iter().map(|trace| (trace.to_line(), trace.origin())).collect::<Vec<_>>()
    };
    for _ in 0..200 {
        let traces = random_log(&mut rng);
        for format in [Format::Csv, Format::Xes] {
            let mut bytes = Vec::new();
            write(&traces, format, &mut bytes).unwrap();
            assert_eq!(facts(&load("log", bytes, &[]).unwrap().traces), facts(&traces), "{format}");
        }
    }
}

#[test]
fn samples_keep_their_steps() {
    let mut rng = Rng::new(2);
    let steps = |traces: &TraceSet| {
        traces
            .iter()
            .flat_map(|trace| trace.steps().map(|step| step.to_string()).chain(["end".into()]))
            .collect::<Vec<_>>()
    };
    let traces = testing::random_traces(&mut rng, &["a", "b c", "d"], 50, &[1, 2, 9]);
    let mut bytes = Vec::new();
    write(&traces, Format::Trace, &mut bytes).unwrap();
    assert_eq!(steps(&load("log", bytes, &[]).unwrap().traces), steps(&traces));
}

#[test]
fn names_that_a_sample_cannot_hold_stay_distinct() {
    let mut bytes = Vec::new();
    write(&TraceSet::from_events([["a,b", "a_b"]]), Format::Trace, &mut bytes).unwrap();
    assert_eq!(lines(&load("log", bytes, &[]).unwrap()), ["+ a_b_; a_b"]);
}

#[test]
fn written_files() {
    let mut text = String::new();
    for name in ["nested.json", "gltlf.json"] {
        for &format in Format::WRITABLE {
            let mut bytes = Vec::new();
            let warnings =
                write(&load(name, sample(name), &[]).unwrap().traces, format, &mut bytes).unwrap();
            text += &format!("== {name} as {format}\n{}", String::from_utf8(bytes).unwrap());
            text.extend(warnings.iter().map(|warning| format!("warning: {warning}\n")));
        }
    }
    insta::assert_snapshot!(text);
}
