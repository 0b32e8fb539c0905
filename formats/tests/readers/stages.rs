//! Long logs, which are decoded a chunk at a time on several threads, and a column at a time.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use rayon::ThreadPoolBuilder;
use serde_json::json;
use spoor_formats::{Log, Options, Topic, read};
use spoor_model::rng::Rng;
use spoor_model::{Budget, Nanos};

use crate::{describe, lines, load, options};

/// The same events as CSV, JSON Lines and logfmt, each several chunks long.
fn long_logs() -> [(&'static str, String); 3] {
    let mut rng = Rng::new(5);
    let (mut csv, mut json, mut logfmt) =
        ("case,activity,time,amount,note,padding\n".to_owned(), String::new(), String::new());
    for row in 0..12_000 {
        let (case, activity) = (row / 300 * 10 + rng.below(30), rng.pick(&["a", "b", "c"]));
        let time = format!("2024-03-01T09:{:02}:{:02}Z", rng.below(60), rng.below(60));
        // The amounts start late, and the notes stop early.
        let amount = if row < 7_000 { String::new() } else { format!("{}.5", rng.below(9_000)) };
        let note = if row < 5_000 { rng.pick(&["", "007", "7", "é x"]) } else { "" };
        let padding = "-x".repeat(50);
        csv += &format!("{case},{activity},{time},{amount},{note},{padding}\n");
        let mut event =
            json!({"case": case, "activity": activity, "time": time, "padding": padding});
        logfmt += &format!("case={case} activity={activity} time={time} padding={padding}");
        for (key, value) in [("amount", &*amount), ("note", note)] {
            if !value.is_empty() {
                event[key] = value.into();
                logfmt += &format!(" {key}={value:?}");
            }
        }
        json += &format!("{event}\n");
        logfmt += "\n";
    }
    [("log.csv", csv), ("log.jsonl", json), ("log.logfmt", logfmt)]
}

fn read_only(path: &Path, attributes: &[&str]) -> Log {
    let mut options = Options::default();
    options.decode_only(attributes.iter().map(|name| name.to_string()));
    read(path, &options, &Budget::default()).unwrap()
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    for (name, text) in long_logs() {
        // Several chunks have bad rows, and the first bad row must be the one that is reported.
        let damaged = text.replace("09:59:59", "soon").replace("09:00:00", "late");
        for (text, settings) in [(&damaged, &["bad_rows=skip"][..]), (&damaged, &[])] {
            let [one, many] = [1, 5].map(|threads| {
                let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| describe(&load(name, text, settings)))
            });
            assert!(one == many && one.contains("cannot read the time"), "{name}");
        }
    }
}

#[test]
fn cases_that_always_overlap_get_their_own_rows() {
    let (mut rng, mut text) = (Rng::new(6), "case,activity,time\n".to_owned());
    let mut expected = HashMap::<_, Vec<_>>::new();
    for row in 0..400_000 {
        // Most cases are short, and one lasts throughout.
        let case = if row % 9_000 == 0 { 0 } else { row / 20 + rng.below(3_000) }.to_string();
        let activity = rng.pick(&["a", "b", "c"]);
        text += &format!("{case},{activity},{row}\n");
        expected.entry(case).or_default().push((activity, row as Nanos));
    }
    let log = load("log.csv", text, &["time_format=ns"]).unwrap();
    assert_eq!(log.traces.len(), expected.len());
    for trace in log.traces.iter() {
        let steps = trace.steps().scan(trace.origin().unwrap(), |now, step| {
            *now += step.gap().unwrap_or(0);
            Some((step.propositions().next().unwrap(), *now))
        });
        assert_eq!(steps.collect::<Vec<_>>(), expected[trace.name().unwrap()]);
    }
}

#[test]
fn a_column_that_is_decoded_later_has_the_same_values() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in long_logs() {
        let path = folder.path().join(name);
        fs::write(&path, &text).unwrap();
        let log = read_only(&path, &["Note"]);
        let deferred = || ["amount", "note", "padding"].map(|name| log.is_deferred(name));
        assert_eq!(deferred(), [true, false, true], "{name}");
        log.decode(["amount"], &Budget::default()).unwrap();
        assert_eq!(deferred(), [false, false, true], "{name}");
        assert!(lines(&log) == lines(&load(name, &text, &[]).unwrap()), "{name}");
    }
}

#[test]
fn a_later_column_is_of_the_rows_that_were_read_or_else_an_error() {
    let mut file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    write!(file, "case,activity,size\nx,b,\"1,250\"\nx,a,2\n").unwrap();
    let [grown, rewritten] = [(); 2].map(|()| read_only(file.path(), &[]));

    writeln!(file, "x,c,3.5").unwrap();
    assert_eq!(grown.questions().count(), 0);
    assert_eq!(lines(&grown), [r#"x: b(size: "1,250"); a(size: 2)"#]);
    let questions: Vec<_> = grown.questions().map(|it| (it.topic, it.error.line)).collect();
    assert_eq!(questions, [(Topic::Numbers("size".into()), Some(2))]);

    fs::write(file.path(), "case,activity,size\nx,b,1\nx,a,2\nx,c,3\nx,d,4\n").unwrap();
    let error = rewritten.decode(["size"], &Budget::default()).unwrap_err();
    assert_eq!(error.message, "the file changed while it was read");
}

#[test]
fn a_file_that_grows_is_read_up_to_its_last_whole_record() {
    for (start, row, half) in [
        ("case,activity\n", "1,a\n", "1,unfini"),
        ("", "{\"case\":1,\"activity\":\"a\"}\n", "{\"case\":1,\"act"),
        ("", "case=1 activity=a\n", "case=1 activity=unfini"),
    ] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        write!(file, "{start}{}{half}", row.repeat(150_000)).unwrap();
        let writer = fs::OpenOptions::new().append(true).open(file.path()).unwrap();
        let budget = Budget::default().with_observer(move |_| write!(&writer, "s").unwrap());
        let log = read(file.path(), &options(&[]), &budget).unwrap();
        assert_eq!(log.traces.propositions().collect::<Vec<_>>(), ["a"]);
        assert_eq!((log.traces.step_count(), log.warnings), (150_000, vec![]));
    }
}

/// A line is read by the fast path if it has an earlier line's layout, and else by the library.
#[test]
fn a_json_line_reads_the_same_after_any_other() {
    #[rustfmt::skip]
    let values = [
        "1", "-0.50", "1e5", "01", "1.", "-", "1e", "true", "tru", "null", "nul", "false", "\"\"",
        "\"a long text of more than sixteen bytes\"", r#""\u00e9\"""#, "\"é\"", "\"tab\t\"", "\"open",
        r#""\x""#, "[]", "[1, \"]\"]", "[1,]", "{}", r#"{"y": 2}"#, "1 ", "1, \"x\": 2", "1}",
    ];
    let line = |value: &str| format!(r#"{{"case": "c", "event": "e", "x": {value}, "z": 0}}"#);
    let last_step = |first: String, value: &str| {
        let text = format!("{first}\n{first}\n{}\n", line(value));
        let log = load("log.jsonl", text, &["bad_rows=skip"]).unwrap();
        let step = log.traces.trace(0).steps().nth(2);
        let attributes = step.into_iter().flat_map(|step| step.attributes());
        let mut cells: Vec<_> = attributes.map(|(name, value)| format!("{name}={value}")).collect();
        cells.sort();
        (cells, log.warnings)
    };
    for value in values {
        let alone = last_step(r#"{"event": "e", "case": "c"}"#.into(), value);
        let is_json = serde_json::from_str::<serde_json::Value>(&line(value)).is_ok();
        assert_eq!(alone.1.is_empty(), is_json, "{value}");
        for first in ["1", "\"a\"", "null", r#"{"y": 1}"#] {
            assert_eq!(last_step(line(first), value), alone, "{value} after {first}");
        }
    }
}

#[test]
fn cells_are_cut_as_the_csv_library_cuts_them() {
    let mut rng = Rng::new(6);
    let pieces = ["a", "é", ",", "\"", "\n", "\r\n", ";", "x y", &"z".repeat(61)];
    for style in [csv::QuoteStyle::Necessary, csv::QuoteStyle::Always] {
        let mut cell = || {
            let inside: String = (0..rng.below(6)).map(|_| rng.pick(&pieces)).collect();
            format!("{}{inside}{}", rng.pick(&["a", "\"", ","]), rng.pick(&["a", "\"", ","]))
        };
        let rows: Vec<_> = (0..15_000).map(|_| [cell(), cell()]).collect();
        let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
        writer.write_record(["x", "case", "activity", "y"]).unwrap();
        rows.iter().for_each(|[x, y]| writer.write_record([x, "1", "a", y]).unwrap());
        let log = load("log.csv", writer.into_inner().unwrap(), &[]).unwrap();
        assert_eq!(log.traces.step_count(), rows.len());
        for (step, row) in log.traces.trace(0).steps().zip(&rows) {
            let cells: Vec<_> = step.attributes().map(|(_, value)| value.to_string()).collect();
            assert_eq!(cells, row);
        }
    }
}
