//! Following a log gives the same steps as reading it whole, however the log is split into writes
//! and wherever following is stopped and resumed.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use spoor_formats::live::Tail;
use spoor_formats::{Sheet, SheetFormat, write_sheet};
use spoor_model::Budget;
use spoor_model::rng::Rng;

use super::{Follower, Seen, Step, gzip, piped};

const EVENTS: &str = r"events=opens=open by (?<case>\S+)&pays=pay by (?<case>\S+) of (?<sum>\S+)";

/// A log layout: its file name, its options, its first lines, and a record with placeholders.
type Layout = (&'static str, &'static [&'static str], &'static str, &'static str);

const LAYOUTS: [Layout; 16] = [
    (
        "a.csv",
        &[],
        "case,activity,time,sum,note,case:kind\n",
        "<case>,<event>,<iso>,<sum>,<quoted>,k<case>\n",
    ),
    ("a.log", &[], "Export\n\ncase;activity;time;sum\n", "<case>;<event>;<epoch>;<comma>\n"),
    ("a.tsv", &["zone=Europe/Paris"], "case\tactivity\tdate\n", "<case>\t<event>\t<dotted>\n"),
    (
        "a.csv",
        &["header=false", "case=c1", "activity=c2", "time=c3"],
        "",
        "<case>,<event>,<iso>,<sum>\n",
    ),
    ("a.csv", &["activity=none"], "time,up,busy,sum\n", "<iso>,<flag>,<flag>,<comma>0\n"),
    ("a.csv", &[EVENTS], "time,message,user\n", "<iso>,<event> by <case> of <sum>,u<case>\n"),
    ("a.csv", &[], "case,activity,time\n", "<case>,<event>,<clock>\n"),
    (
        "a.log",
        &["case=c-ip", "activity=cs-method"],
        "#Software: a server\n#Fields: date time c-ip cs-method sum\n",
        "<date> <clock> <case> <event> <sum>\n",
    ),
    (
        "a.jsonl",
        &[],
        "",
        "{\"case\":\"<case>\",\"event\":\"<event>\",\"ts\":<epoch>,\"in\":{\"sum\":<sum>}}\n",
    ),
    (
        "a.log",
        &[EVENTS],
        "{\"msg\":\"starting\"}\n",
        "{\"time\":\"<iso>\",\"msg\":\"<event> by <case> of 3\"}\n",
    ),
    ("a.log", &[], "", "ts=<iso> session=<case> event=<event> note=\"a b\" sum=<sum>\n"),
    (
        "a.log",
        &[EVENTS, "year=2023"],
        "Welcome\n",
        "<syslog> host app[1]: <event> by <case> of <sum>\n",
    ),
    ("a.log", &[EVENTS], "", "<iso> \x1B[32mINFO\x1B[0m begin\n  <event> by <case> of <sum>\n"),
    (
        "a.log",
        &[r"pattern=^(?<time>\S+) \[(?<case>\S+)\] (?<activity>\w+)"],
        "",
        "<iso> [<case>] <event>\n",
    ),
    (
        "a.log",
        &["events=opens=open&pays=pay", "trace_separator=^--"],
        "",
        "<iso> <event>\n<separator>",
    ),
    ("a.log", &["events=opens=open&pays=pay"], "", "<event>\n"),
];

fn generate((_, _, head, record): Layout, records: usize, rng: &mut Rng) -> String {
    let (mut text, mut second) = (head.to_owned(), 1_704_060_000);
    for _ in 0..records {
        second += rng.below(1_200) as i64;
        let (time, sum) = (Timestamp::from_second(second).unwrap(), rng.below(500));
        let blanks = [
            ("<case>", rng.pick(&["a", "b", "007", "Zoe\u{308}", "Zoë"]).into()),
            ("<event>", rng.pick(&["open", "pay", "close"]).into()),
            ("<iso>", time.to_string()),
            ("<epoch>", format!("{second}000")),
            ("<dotted>", time.strftime("%d.%m.%Y %H:%M:%S").to_string()),
            ("<syslog>", time.strftime("%b %e %H:%M:%S").to_string()),
            ("<date>", time.strftime("%F").to_string()),
            ("<clock>", time.strftime("%T").to_string()),
            ("<sum>", format!("{sum}.5")),
            ("<comma>0", sum.max(2).to_string()),
            ("<comma>", format!("{sum},25")),
            ("<quoted>", rng.pick(&["", "5\" disk", "\"a,b\"", "\"one\n\"\"two\"\"\n\""]).into()),
            ("<separator>", rng.pick(&["", "", "\n", "--\n", "--\n--\n"]).into()),
        ];
        let mut line =
            blanks.iter().fold(record.to_owned(), |line, (blank, it)| line.replace(blank, it));
        while line.contains("<flag>") {
            line = line.replacen("<flag>", rng.pick(&["true", "false"]), 1);
        }
        text += &line;
    }
    text
}

/// Encodes `text` with random line endings and a random encoding, as various programs would.
fn saved(text: &str, rng: &mut Rng) -> Vec<u8> {
    let text = text.replace('\n', rng.pick(&["\n", "\n", "\r\n", "\r"]));
    let marked = || format!("\u{FEFF}{text}");
    match rng.below(5) {
        0 => marked().into(),
        1 => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text.trim_end().into(),
        _ => text.into(),
    }
}

/// The steps that `read` gives, sorted by line.
fn read_whole(follower: &Follower) -> Vec<Step> {
    let mut steps = read_traces(follower);
    steps.sort_by_key(|step| step.line);
    steps
}

/// The steps that `read` gives, trace by trace.
pub(super) fn read_traces(follower: &Follower) -> Vec<Step> {
    let path = follower.at(&follower.name);
    let log = spoor_formats::read(&path, &follower.options, &Budget::default()).unwrap();
    let mut steps = Vec::new();
    for trace in log.traces.iter() {
        let mut time = trace.origin();
        for (index, step) in trace.steps().enumerate() {
            time = time.map(|time| time + step.gap().filter(|_| index > 0).unwrap_or(0));
            let of_trace = trace.attributes().map(|(name, value)| (format!("case:{name}"), value));
            let all =
                step.attributes().map(|(name, value)| (name.to_owned(), value)).chain(of_trace);
            let attributes: BTreeMap<_, _> =
                all.map(|(name, it)| (name, it.text().to_string())).collect();
            let mut events: Vec<_> = step.propositions().collect();
            events.sort_unstable();
            let (line, event) = (step.place().into(), events.join("&"));
            steps.push(Step { line, case: trace.title(), event, time, attributes });
        }
    }
    steps
}

#[track_caller]
fn assert_same(parts: &[&Seen], expected: &[Step], context: &str) {
    assert!(
        parts.iter().all(|seen| seen.bad_lines.is_empty()),
        "{context}: {:?}",
        parts[0].bad_lines
    );
    let steps: Vec<_> = parts.iter().flat_map(|seen| &seen.steps).collect();
    steps.iter().zip(expected).for_each(|(&ours, theirs)| assert_eq!(ours, theirs, "{context}"));
    assert_eq!(steps.len(), expected.len(), "{context}");
}

#[test]
fn any_writes_and_restarts_give_the_steps_of_the_whole_file() {
    let rounds = std::env::var("SPOOR_LIVE_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    for (seed, layout) in (0..).zip(LAYOUTS.repeat(rounds)) {
        let (mut rng, mut follower) = (Rng::new(seed), Follower::new(layout.0, layout.1));
        let bytes = saved(&generate(layout, 10 + rng.below(40), &mut rng), &mut rng);
        let (mut rest, longest) = (&bytes[..], rng.pick(&[20, 150, 2_000]));
        while let Some(part) =
            rest.split_off(..rest.len().min(1 + rng.below(longest))).filter(|it| !it.is_empty())
        {
            follower.append(layout.0, part);
            loop {
                if rng.chance(0.03) {
                    follower.stop();
                }
                if !follower.poll().unwrap_or_else(|error| panic!("seed {seed}: {error}")) {
                    break;
                }
            }
        }
        let last = follower.finish().unwrap();
        assert_same(&[&follower.seen, &last], &read_whole(&follower), &format!("seed {seed}"));
    }
}

#[test]
fn a_long_log_is_the_same_after_restarts_and_from_a_pipe() {
    for (seed, index) in (0..).zip([0, 8, 14]) {
        let (layout, mut rng) = (LAYOUTS[index], Rng::new(seed));
        let text = generate(layout, 24_000, &mut rng);
        let mut follower = Follower::new(["a.csv", "a.jsonl.gz", "a.log"][seed as usize], layout.1);
        let packed = if seed == 1 { gzip(text.as_bytes()) } else { text.clone().into() };
        follower.append(&follower.name, packed);
        let mut count = 0;
        while follower.poll().unwrap() {
            if std::mem::replace(&mut count, follower.seen.steps.len()) < count {
                follower.stop();
            }
        }
        let expected = read_whole(&follower);
        assert_same(&[&follower.seen], &expected, layout.3);
        let packed = zstd::encode_all(text.as_bytes(), 1).unwrap();
        assert_same(&[&piped(packed, layout.1).unwrap()], &expected, layout.3);
    }
}

#[test]
fn a_parquet_dataset_is_one_stream() {
    let mut follower = Follower::new("", &[]);
    for (name, rows) in
        [("region=eu/a.parquet", 0..30_000), ("region=us/b.parquet", 30_000..30_010)]
    {
        let sheet = Sheet::new(rows.len())
            .text("case", |row| Some(format!("c{}", row % 7)))
            .text("activity", |row| Some(["open", "pay"][row % 2]))
            .integer("time", |row| Some(1_700_000_000 + (rows.start + row) as i64))
            .number("sum", |row| (row % 3 > 0).then_some(row as f64 / 4.0));
        let mut bytes = Vec::new();
        write_sheet(&sheet, SheetFormat::Parquet, &mut bytes).unwrap();
        follower.append(name, bytes);
    }
    let mut tail = Tail::new(Some(&follower.at("")), &follower.options, true, None).unwrap();
    while follower.seen.steps.is_empty() {
        follower.seen.take(tail.poll(Duration::ZERO).unwrap());
    }
    follower.position = Some(tail.position());
    let (mut rest, mut expected) = (follower.finish().unwrap(), read_whole(&follower));
    assert!(rest.steps.len() > 10 && rest.ended == [0] && rest.streams.iter().all(|&it| it == 0));
    rest.steps.sort_by_key(|step| step.time);
    expected.sort_by_key(|step| step.time);
    assert_same(&[&follower.seen, &rest], &expected, "");
}

#[test]
fn only_the_attributes_that_are_named_are_decoded() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.options.decode_only(["SUM".to_owned()]);
    let seen = follower.write("case,activity,sum,note\n1,pay,\"1,250.5\",x\n");
    assert_eq!(seen.steps[0].attributes, [("sum".into(), "1250.5".into())].into());
}
