//! Folders, globs, limits, and interrupted reading.

use std::fs;
use std::io::{self, Read};
use std::path::MAIN_SEPARATOR;

use spoor_formats::{Format, Options, read, read_from, write};
use spoor_model::{Budget, TraceSet, limits};

use crate::containers::gzip;
use crate::{describe, lines, load, options};

#[test]
fn a_folder_or_glob_has_a_trace_a_file() {
    let folder = tempfile::Builder::new().prefix("runs[1]").tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("more")).unwrap();
    fs::write(path("b.csv.gz"), gzip(b"activity,time_ms,size\nstop,7,1\nstart,2,\n")).unwrap();
    fs::write(path("a.csv"), "activity\nstart\n").unwrap();
    fs::write(path("more/c.jsonl"), r#"{"event": "idle"}"#).unwrap();
    fs::write(path(".hidden"), "\0").unwrap();
    let load = |name: &str, settings| {
        read(&path(name), &options(settings), &Budget::default()).map(|log| lines(&log))
    };

    assert_eq!(
        load("", &[]).unwrap(),
        ["a: start", "b: start; stop(size: 1) after 5ms", "c: idle"]
    );
    assert_eq!(load("a*.csv", &["format=texada"]).unwrap(), ["a: activity; start"]);
    assert_eq!(load("**/*.jsonl", &[r#"pattern=: "(?<activity>\w+)"#]).unwrap(), ["c: idle"]);
    assert_eq!(load("*.xes", &[]).unwrap_err().message, "no file matches");
    assert_eq!(load("d.csv", &[]).unwrap_err().message, "there is no such file");
}

/// What a user is told about a folder of these files.
fn read_folder(files: &[(&str, &[u8])], settings: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let told = describe(&read(folder.path(), &options(settings), &Budget::default()));
    let names: Vec<_> = files.iter().map(|file| file.0).collect();
    let told = told.replace(&format!("{}{}", folder.path().display(), MAIN_SEPARATOR), "");
    format!("== {} {}\n{told}", names.join(" "), settings.join(" "))
}

#[test]
fn files_that_are_parts_of_a_whole() {
    let table = |activity: &str| format!("case,activity\n1,{activity}\n").into_bytes();
    let (first, second, third) = (table("first"), table("second"), table("third"));
    let months = [("april.csv", &second[..]), ("2024/march.csv", &first)];
    let rotated = [
        ("a.log", &third[..]),
        ("a.log.2", &second),
        ("a.log.10.gz", &gzip(&first)),
        ("a.log.1", b""),
    ];
    let parquet = &crate::parquet::files()[0][..];
    let dataset =
        [("in=e%2Fu/0.parquet", parquet), ("in=us/0.parquet", parquet), ("_SUCCESS", b"")];
    let span = |id: u8, parent: u8| {
        format!(
            r#"[{{"traceId":"a","id":"{id}","parentId":"{parent}","name":"s{id}","timestamp":{id},"duration":1}}]"#
        )
    };
    let (child, parent) = (span(2, 1), span(1, 0));
    let outcomes = [
        read_folder(&months, &[]),
        read_folder(&months, &["files=join"]),
        read_folder(&months, &["files=apart"]),
        read_folder(&rotated, &[]),
        read_folder(&dataset, &["activity=in"]),
        read_folder(&[("a.json", child.as_bytes()), ("b.json", parent.as_bytes())], &[]),
    ];
    insta::assert_snapshot!(outcomes.join("\n"));
}

/// Repeats its text for ever.
struct Endless(Vec<u8>, usize);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&self.0[self.1..]).read(buffer)?;
        self.1 = (self.1 + count) % self.0.len();
        Ok(count)
    }
}

fn endless(start: &'static str, rest: &str) -> impl Read {
    start.as_bytes().chain(Endless(rest.repeat(10_000).into(), 0))
}

#[test]
fn cancelling_stops_an_endless_stream() {
    struct Cancel(Budget);
    impl Read for Cancel {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0.cancel();
            Ok(0)
        }
    }
    for (start, rest) in [("case,activity\n", "1,a\n"), ("<log>", "<trace/>"), ("", "[\"a\"]\n")] {
        let budget = Budget::default();
        let stream = endless(start, rest)
            .take(240_000 + start.len() as u64)
            .chain(Cancel(budget.clone()))
            .chain(endless("", rest));
        let error = read_from(stream, "log", &Options::default(), &budget).unwrap_err();
        assert_eq!(error.message, "reading was cancelled");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let refusal = |start, rest| {
        read_from(endless(start, rest), "log", &Options::default(), &Budget::default())
            .unwrap_err()
            .message
    };
    assert!(refusal("case,activity\n1,", "a").contains("longer than the limit"));
    assert!(refusal("<log>", "<list>").contains("nested past the limit"));
    assert!(
        refusal("<log><trace><event>", r#"<int key="a" value="1"/>"#).contains("past the limit")
    );
    let wide = format!("case,activity\n{}", ",".repeat(2 * limits::COLUMNS));
    assert!(load("log", wide, &[]).unwrap_err().message.contains("past the limit"));
}

#[test]
fn deep_json_is_kept_as_text() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let log = load("log", format!(r#"{{"case": 1, "event": "a", "deep": {deep}}}"#), &[]).unwrap();
    assert_eq!(log.traces.trace(0).step(0).attributes().next(), Some(("deep", (&deep).into())));
}

#[test]
fn a_full_disk_is_an_error() {
    for &format in Format::WRITABLE {
        assert!(
            write(&TraceSet::from_events([["a", "b"]]), format, [0; 4].as_mut_slice()).is_err()
        );
    }
}
