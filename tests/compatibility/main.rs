//! What worked with a release keeps working.
//!
//! Each folder holds one release's specs, saved models and data, its `commands.txt`, and what those printed.
//! A line of that file is a name, an exit status and a command. `NAME.json` is the command's output, and every key in
//! it must keep its value. Learned results (names that start with `learned`) and prose may change, but each value must
//! keep its type, and must not become null or empty.
//!
//! Where a release gave a wrong result, `corrections.json` has the right one: by release and name, the JSON pointers
//! with their values. `CHANGELOG.md` says why.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const PROSE: [&str; 6] = ["summary", "message", "hint", "reason", "english", "reading"];

/// Lists the places where `now` no longer has the value that `then` had. Prose may be reworded.
fn changed_values(then: &Value, now: &Value, place: &str) -> Vec<String> {
    let are_close = |then: f64, now: f64| (then - now).abs() <= 1e-9 * then.abs().max(1.0);
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            let member = |(key, then): (&String, &Value)| {
                let place = format!("{place}.{key}");
                match now.get(key) {
                    Some(now) if PROSE.contains(&&**key) => lost_fields(then, now, &place),
                    Some(now) => changed_values(then, now, &place),
                    None => vec![format!("{place} is gone")],
                }
            };
            then.iter().flat_map(member).collect()
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            let item =
                |(index, (then, now))| changed_values(then, now, &format!("{place}[{index}]"));
            then.iter().zip(now).enumerate().flat_map(item).collect()
        }
        _ if then == now => Vec::new(),
        _ if then.as_f64().zip(now.as_f64()).is_some_and(|(a, b)| are_close(a, b)) => Vec::new(),
        _ => vec![format!("{place} was {then}, and is {now}")],
    }
}

/// Lists the keys and the kinds of value that `then` had and `now` lacks.
fn lost_fields(then: &Value, now: &Value, place: &str) -> Vec<String> {
    let [then, now] = [then, now].map(|value| fields(value, place));
    then.difference(&now).map(|field| format!("{field} is gone")).collect()
}

/// Describes each key, and each value that is not null or empty, by its path and its type.
/// All items of a list share one path, since a learner may give others, in another order.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let kind = match value {
        Value::Null => return BTreeSet::new(),
        Value::String(text) if text.trim().is_empty() => return BTreeSet::new(),
        Value::Array(items) => {
            return items.iter().flat_map(|item| fields(item, &format!("{path}[]"))).collect();
        }
        Value::Object(members) => {
            let member = |(key, value)| {
                let path = format!("{path}.{key}");
                fields(value, &path).into_iter().chain([format!("the key {path}")])
            };
            return members.iter().flat_map(member).collect();
        }
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) => "truth value",
    };
    BTreeSet::from([format!("the {kind} at {path}")])
}

fn replay(release: &Path, line: &str) -> Vec<String> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [name, status, "spoor", arguments @ ..] = &words[..] else { panic!("bad line: {line}") };
    let spoor = env!("CARGO_BIN_EXE_spoor");
    let ran = Command::new(spoor).args(arguments).current_dir(release).output().unwrap();
    if ran.status.code() != status.parse().ok() {
        return vec![format!("{line}: {}\n{}", ran.status, String::from_utf8_lossy(&ran.stderr))];
    }
    if ran.stdout.is_empty() && !arguments.contains(&"--check") {
        return vec![format!("{line}: printed nothing")];
    }
    if !line.contains("--format json") {
        return Vec::new();
    }
    let stored = fs::read(release.join(format!("{name}.json"))).unwrap();
    let [mut then, now]: [Value; 2] =
        [stored, ran.stdout].map(|bytes| serde_json::from_slice(&bytes).unwrap());
    let corrections: Value = serde_json::from_str(include_str!("corrections.json")).unwrap();
    let version = release.file_name().unwrap().to_str().unwrap();
    for (pointer, right) in corrections[version][name].as_object().into_iter().flatten() {
        *then.pointer_mut(pointer).unwrap() = right.clone();
    }
    let compare = if name.starts_with("learned") { lost_fields } else { changed_values };
    compare(&then, &now, name)
}

#[test]
fn every_release_replays() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility");
    let (mut replayed, mut broken) = (0, Vec::new());
    for release in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if release.is_dir() {
            for line in fs::read_to_string(release.join("commands.txt")).unwrap().lines() {
                broken.extend(replay(&release, line));
                replayed += 1;
            }
        }
    }
    assert!(replayed > 0 && broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_new_key_or_wording_is_no_break_and_a_lost_key_or_changed_value_is() {
    let then = serde_json::json!({ "passed": true, "summary": "old", "total": 2 });
    let found = |now| changed_values(&then, &now, "");
    assert!(
        found(serde_json::json!({ "passed": true, "summary": "new", "total": 2, "more": 1 }))
            .is_empty()
    );
    assert_eq!(
        found(serde_json::json!({ "passed": false, "summary": "old" })),
        [".passed was true, and is false", ".total is gone"]
    );
}

#[test]
fn a_learned_answer_may_change_but_must_not_be_emptied() {
    let then = serde_json::json!({ "formula": "F a", "rules": [{ "size": 2 }], "accuracy": 1.0 });
    let found = |now| lost_fields(&then, &now, "");
    let better = serde_json::json!({ "formula": "a", "rules": [{ "size": 1 }], "accuracy": 0.9 });
    assert!(found(better).is_empty());
    assert_eq!(
        found(serde_json::json!({ "formula": "", "rules": [], "accuracy": null })),
        [
            "the key .rules[].size is gone",
            "the number at .accuracy is gone",
            "the number at .rules[].size is gone",
            "the text at .formula is gone"
        ]
    );
}
