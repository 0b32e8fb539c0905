//! Tables as people save them.

use spoor_model::rng::Rng;

use crate::containers::gzip;
use crate::{SAMPLES, lines, load, sample};

#[test]
fn every_format_survives_the_ways_of_saving_text() {
    for (name, settings) in SAMPLES {
        // A line break inside a cell is data, and would change with the others.
        let text = String::from_utf8(sample(name)).unwrap().replace("two\nlines", "one line");
        let expected = lines(&load(name, &text, settings).unwrap());
        let utf16 = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let (front, back) = text.as_bytes().split_at(text.len() / 2);
        let saved: [Vec<u8>; 8] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "\n\n").into(),
            text.trim_end().into(),
            format!("\u{FEFF}{text}").into(),
            utf16,
            gzip(text.as_bytes()),
            [gzip(front), gzip(back)].concat(),
        ];
        for (index, bytes) in saved.iter().enumerate() {
            assert_eq!(
                load(name, bytes, settings).map(|log| lines(&log)),
                Ok(expected.clone()),
                "{name}, way {index}"
            );
        }
    }
}

#[test]
fn an_unknown_encoding_is_asked_for() {
    let bytes = b"case,activity\n1,a\n1,caf\xE9\n";
    let error = load("log.csv", bytes, &[]).unwrap_err();
    assert_eq!(error.line, Some(3));
    assert!(error.hint.unwrap().contains("`encoding`"));
    assert_eq!(lines(&load("log.csv", bytes, &["encoding=latin-1"]).unwrap()), [r#""1": a; café"#]);

    let xes = b"<?xml version='1.0' encoding='ISO-8859-1'?><log><trace><string key='concept:name' value='\xE9'/></trace></log>";
    assert_eq!(lines(&load("log.xes", xes, &[]).unwrap()), ["é: ends"]);
}

#[test]
fn a_page_is_the_activity_only_where_nothing_else_is() {
    for (name, text, expected) in [
        ("log.csv", "visit_id,Page Path\nx,home\nx,cart\n", "x: home; cart"),
        ("log.csv", "session,page,event\nx,home,click\n", "x: click(page: \"home\")"),
        ("log.json", r#"{"page": 1, "items": [{"case": "x", "event": "click"}]}"#, "x: click"),
    ] {
        assert_eq!(lines(&load(name, text, &[]).unwrap()), [expected]);
    }
}

#[test]
fn the_header_is_found_under_a_title() {
    for title in [
        "",
        "Orders, March;;\n;;\n",
        "sep=;\n",
        "# event log\n\n",
        "Report;Activity\nBy;me;today;at;nine\n",
    ] {
        let log = load("log.csv", format!("{title}CASE ID;Activity;Cost\nx;a;1\n;;\nx;b;2\n"), &[])
            .unwrap();
        assert_eq!(lines(&log), ["x: a(Cost: 1); b(Cost: 2)"], "{title}");
    }
}

#[test]
fn numbers_are_read_by_what_their_column_shows() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["1,250", "9,5"], &["1.250", "9.5"]),
        (&["1,250", "9.5"], &["1250", "9.5"]),
        (&["1.250", "-1.234.567,5"], &["1250", "-1234567.5"]),
        (&["1 250,5", "1'250", "1,5E-3"], &["1250.5", "1250", "1.5E-3"]),
        (&["12,34,567.5"], &["1234567.5"]),
        (&["$1,250.50", "-$80", "($1,000)"], &["$1250.50", "-$80", "($1000)"]),
        (&["1.250,5 €", "1.250 €"], &["1250.5 €", "1250 €"]),
        (&["1,2", "1,2,3"], &["1,2", "1,2,3"]),
        (&["192.168.100.200", "007"], &["192.168.100.200", "007"]),
    ];
    for (written, expected) in cases {
        let rows: String = written.iter().map(|value| format!("1;a;{value}\n")).collect();
        let log = load("log.csv", format!("case;activity;size\n{rows}"), &[]).unwrap();
        let values: Vec<_> = log
            .traces
            .trace(0)
            .steps()
            .flat_map(|step| step.attributes())
            .map(|(_, value)| value.to_string())
            .collect();
        assert_eq!(values, *expected);
        assert_eq!(log.warnings, []);
    }
}

/// The log is several blocks long, so rows and quoted cells straddle their edges.
#[test]
fn shuffled_rows_are_grouped_and_sorted_stably() {
    let mut rng = Rng::new(3);
    let notes = ["plain", "a,b", "say \"hi\"", "two\nlines", "é"];
    let rows: Vec<_> =
        (0..15_000).map(|row| (rng.below(300), rng.below(40), row, rng.pick(&notes))).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["case", "activity", "time", "note"]).unwrap();
    for (case, second, row, note) in &rows {
        let time = format!("2024-03-01 09:00:{second:02}");
        writer.write_record([&case.to_string(), &row.to_string(), &time, *note]).unwrap();
    }
    let log = load("log.csv", writer.into_inner().unwrap(), &[]).unwrap();
    let places: Vec<_> = rows
        .iter()
        .scan(2, |line, row| Some(std::mem::replace(line, *line + row.3.lines().count() as u32)))
        .collect();

    assert_eq!(log.traces.step_count(), rows.len());
    assert!(log.traces.iter().is_sorted_by_key(|trace| trace.place()));
    for trace in log.traces.iter() {
        let mut expected: Vec<_> =
            rows.iter().filter(|row| Ok(row.0) == trace.name().unwrap().parse()).collect();
        expected.sort_by_key(|row| row.1);
        let mut before = None;
        for (step, &&(_, second, row, note)) in trace.steps().zip(&expected) {
            assert_eq!(step.propositions().collect::<Vec<_>>(), [row.to_string()]);
            assert_eq!(step.attributes().collect::<Vec<_>>(), [("note", note.into())]);
            assert_eq!(
                step.gap(),
                before.replace(second).map(|before| (second - before) as i128 * 1_000_000_000)
            );
            assert_eq!(step.place(), places[row]);
        }
    }
}

#[test]
fn a_time_key_that_first_appears_late_is_used() {
    let early = "{\"case\":1,\"event\":\"a\"}\n".repeat(1_500);
    let late = "{\"case\":2,\"event\":\"b\",\"time\":\"2024-03-02\"}\n{\"case\":2,\"event\":\"a\",\"time\":\"2024-03-01\"}";
    assert_eq!(lines(&load("log", early + late, &[]).unwrap())[1], r#""2": a; b after 1d"#);
}

/// The list is several blocks long, so numbers, escapes and characters straddle their edges.
#[test]
fn a_long_json_list_reads_as_its_lines_do() {
    let mut rng = Rng::new(4);
    let events: Vec<_> = (0..8_000)
        .map(|row| {
            let note = r"é,\u00e9\\".repeat(if row == 4_000 { 30_000 } else { rng.below(9) });
            format!(
                r#"{{"case": {}, "event": "a", "note": "{note}", "size": {row}.5e-3}}"#,
                row % 7
            )
        })
        .collect();
    let read = |text: String| crate::describe(&load("log", text, &[]));
    let by_lines = read(events.join("\n"));
    assert!(by_lines.contains("7999.5e-3"));
    assert_eq!(read(format!("[{}]", events.join(",\n"))), by_lines);
}

#[test]
fn roles_are_found_after_many_empty_traces_and_in_a_long_first_one() {
    let last = r#"<trace><event><string key="concept:name" value="a"/></event></trace>"#;
    let xes = format!("<log>{}{last}</log>", "<trace/>".repeat(1_500));
    assert_eq!(lines(&load("log", xes, &[]).unwrap())[1_500], "a");

    let json =
        format!(r#"{{"events": [{}"a"], "id": "x", "label": "fail"}}"#, r#""a","#.repeat(1_500));
    assert!(lines(&load("log", json, &[]).unwrap())[0].starts_with("- x: a; a"));
}

#[test]
fn a_case_that_is_named_by_a_date_is_not_the_time() {
    let log = load("log.csv", "case,activity\n2024-03-01,b\n2024-03-01,a\nlater,c\n", &[]).unwrap();
    assert_eq!(lines(&log), [r#""2024-03-01": b; a"#, "later: c"]);
}

#[test]
fn a_space_that_does_not_break_is_a_space() {
    let log = load("log.csv", "case,activity,size\nx,a\u{A0}b,1\u{A0}250\n", &[]).unwrap();
    assert_eq!(lines(&log), [r#"x: "a b"(size: 1250)"#]);
}
