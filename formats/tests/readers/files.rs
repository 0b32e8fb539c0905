//! Folders, globs, limits, and reading that is disturbed.

use std::fs;
use std::io::{self, Read, Write};

use spoor_formats::{Format, Options, read, read_from, write};
use spoor_model::{Budget, TraceSet, limits};

use crate::{gzip, lines, load, options, sample};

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

#[test]
fn a_file_that_grows_while_it_is_read_is_refused() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "case,activity\n{}", "1,a\n".repeat(100_000)).unwrap();
    let writer = file.reopen().unwrap();
    let budget = Budget::default().with_observer(move |_| writer.set_len(400_016).unwrap());
    let error = read(file.path(), &Options::default(), &budget).unwrap_err();
    assert_eq!(error.message, "the file changed while it was read");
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
fn gzip_that_is_cut_short_or_damaged_is_refused() {
    let mut bytes = gzip(&sample("orders.csv"));
    for length in 2..bytes.len() {
        assert!(load("log", &bytes[..length], &[]).is_err(), "{length} bytes");
    }
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert!(load("log", bytes, &[]).is_err());
}

#[test]
fn a_full_disk_is_an_error() {
    for &format in Format::WRITABLE {
        assert!(
            write(&TraceSet::from_events([["a", "b"]]), format, [0; 4].as_mut_slice()).is_err()
        );
    }
}
