//! What worked with a release keeps working.
//!
//! Each folder holds one release's specs, saved models and data, its `commands.txt`, and what those printed.
//! A line of that file is a name, an exit status and a command. `NAME.json` is the command's output, and every key in
//! it must keep its value. Under a name that starts with `learned`, or a key that holds prose, only the type must stay.
//!
//! Where a release gave a wrong result, `corrections.json` has the right one: by release and name, the JSON pointers
//! with their values. `CHANGELOG.md` says why.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const PROSE: [&str; 6] = ["summary", "message", "hint", "reason", "english", "reading"];

/// The places where `now` no longer gives what `then` did.
fn breaks(then: &Value, now: &Value, place: &str, is_exact: bool) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            let under = |(key, then): (&String, &Value)| match now.get(key) {
                Some(now) => breaks(
                    then,
                    now,
                    &format!("{place}.{key}"),
                    is_exact && !PROSE.contains(&&**key),
                ),
                None => vec![format!("{place}.{key} is gone")],
            };
            then.iter().flat_map(under).collect()
        }
        (Value::Array(then), Value::Array(now)) if !is_exact || then.len() == now.len() => {
            let under =
                |(index, (then, now))| breaks(then, now, &format!("{place}[{index}]"), is_exact);
            then.iter().zip(now).enumerate().flat_map(under).collect()
        }
        _ if is_kept(then, now, is_exact) => Vec::new(),
        _ => vec![format!("{place} was {then}, and is {now}")],
    }
}

fn is_kept(then: &Value, now: &Value, is_exact: bool) -> bool {
    match (then.as_f64(), now.as_f64()) {
        _ if !is_exact => {
            then.is_null()
                || now.is_null()
                || std::mem::discriminant(then) == std::mem::discriminant(now)
        }
        (Some(then), Some(now)) => (then - now).abs() <= 1e-9 * then.abs().max(1.0),
        _ => then == now,
    }
}

fn replay(release: &Path, line: &str) -> Vec<String> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [name, status, "spoor", arguments @ ..] = &words[..] else { panic!("bad line: {line}") };
    let spoor = env!("CARGO_BIN_EXE_spoor");
    let ran = Command::new(spoor).args(arguments).current_dir(release).output().unwrap();
    if ran.status.code() != status.parse().ok() {
        return vec![format!("{line}: {}\n{}", ran.status, String::from_utf8_lossy(&ran.stderr))];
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
    breaks(&then, &now, name, !name.starts_with("learned"))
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
    let found = |now| breaks(&then, &now, "", true);
    assert!(
        found(serde_json::json!({ "passed": true, "summary": "new", "total": 2, "more": 1 }))
            .is_empty()
    );
    assert_eq!(
        found(serde_json::json!({ "passed": false, "summary": "old" })),
        [".passed was true, and is false", ".total is gone"]
    );
}
