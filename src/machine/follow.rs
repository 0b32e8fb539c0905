//! The lines of `spoor follow --format json`.

use serde_json::{Value as Json, json};
use spoor_dsl::Program;
use spoor_engine::Fault;
use spoor_engine::follow::{Follow, Message, Notice, Totals};

pub(crate) fn message(message: &Message, program: &Program) -> Json {
    let spec = program.root().path.to_string_lossy();
    match message {
        Message::Violation(it) => json!({
            "kind": "violation",
            "file": spec,
            "line": program.line(it.assertion),
            "rule": it.rule,
            "trace": it.trace,
            "time": it.time,
            "log": it.file,
            "log_line": it.line,
            "reason": it.reason,
        }),
        Message::Notice(Notice { topic, statement, text }) => json!({
            "kind": "notice",
            "topic": topic.name(),
            "file": spec,
            "line": statement.map(|id| program.line(id)),
            "log": text.place.as_ref().map(|(path, _)| path.to_string_lossy()),
            "log_line": text.place.as_ref().and_then(|place| place.1),
            "message": text.message,
            "hint": text.hint,
        }),
    }
}

pub(crate) fn summary(follow: &Follow, program: &Program) -> Json {
    let (Totals { events, violations, bad_lines, late }, (load, _)) =
        (follow.totals(), follow.load());
    let assertion = |(id, violations, unchecked): (_, u64, Option<&Fault>)| {
        let passed = violations == 0 && unchecked.is_none();
        json!({ "line": program.line(id), "passed": passed, "violations": violations, "unchecked": unchecked.map(|it| &it.message) })
    };
    json!({
        "kind": "summary",
        "events": events,
        "violations": violations,
        "bad_lines": bad_lines,
        "late": late,
        "open_cases": load.cases,
        "owed": load.owed,
        "not_followed": follow.not_followed(),
        "assertions": follow.assertions().map(assertion).collect::<Json>(),
    })
}
