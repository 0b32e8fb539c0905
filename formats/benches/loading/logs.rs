//! Writes the logs that are measured.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, TimestampMillisecondArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use spoor_model::rng::Rng;

struct Event {
    case: usize,
    activity: usize,
    millisecond: i64,
    resource: usize,
    /// The amount has a million possible values.
    amount: f64,
}

/// Cases of 20 events on average, of which `open_cases` run at any time.
fn events(count: usize, open_cases: usize) -> impl Iterator<Item = Event> {
    let (mut rng, mut open) = (Rng::new(1), Vec::from_iter(0..open_cases));
    let (mut cases, mut millisecond) = (open_cases, 1_700_000_000_000);
    (0..count).map(move |_| {
        let slot = rng.below(open_cases);
        let case = open[slot];
        if rng.below(20) == 0 {
            open[slot] = cases;
            cases += 1;
        }
        millisecond += rng.below(500) as i64;
        let amount = rng.below(1_000_000) as f64 / 100.0;
        Event { case, activity: rng.below(25), millisecond, resource: rng.below(300), amount }
    })
}

/// The extension of `path` picks the format.
pub(crate) fn write_events(path: &Path, count: usize, open_cases: usize) {
    let (file, events) = (File::create(path).unwrap(), events(count, open_cases));
    match path.extension().unwrap().to_str().unwrap() {
        "parquet" => write_parquet(file, events),
        ending => write_text(BufWriter::new(file), events, ending == "csv").unwrap(),
    }
}

fn write_text(
    mut out: impl Write,
    events: impl Iterator<Item = Event>,
    is_csv: bool,
) -> std::io::Result<()> {
    if is_csv {
        writeln!(out, "case,activity,timestamp,resource,amount")?;
    }
    for Event { case, activity, millisecond, resource, amount } in events {
        let time = jiff::Timestamp::from_millisecond(millisecond).unwrap();
        if is_csv {
            writeln!(out, "case-{case},activity {activity},{time:.3},user{resource},{amount}")?;
        } else {
            write!(out, r#"{{"case":"case-{case}","activity":"activity {activity}","#)?;
            writeln!(
                out,
                r#""timestamp":"{time:.3}","resource":"user{resource}","amount":{amount}}}"#
            )?;
        }
    }
    out.flush()
}

fn write_parquet(file: File, events: impl Iterator<Item = Event>) {
    let events: Vec<_> = events.collect();
    let mut batches = events.chunks(100_000).map(batch).peekable();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let schema = batches.peek().unwrap().schema();
    let mut writer = ArrowWriter::try_new(file, schema, Some(properties)).unwrap();
    batches.for_each(|batch| writer.write(&batch).unwrap());
    writer.close().unwrap();
}

fn batch(events: &[Event]) -> RecordBatch {
    let texts = |text: fn(&Event) -> String| {
        Arc::new(StringArray::from_iter_values(events.iter().map(text))) as ArrayRef
    };
    let times = TimestampMillisecondArray::from_iter_values(events.iter().map(|it| it.millisecond));
    let amounts = Float64Array::from_iter_values(events.iter().map(|it| it.amount));
    let columns = [
        ("case", texts(|it| format!("case-{}", it.case))),
        ("activity", texts(|it| format!("activity {}", it.activity))),
        ("timestamp", Arc::new(times)),
        ("resource", texts(|it| format!("user{}", it.resource))),
        ("amount", Arc::new(amounts)),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

/// A CSV file with this many `columns` of attributes, which are numbers and words in turn.
pub(crate) fn write_wide(path: &Path, rows: usize, columns: usize) -> std::io::Result<()> {
    let (mut out, mut rng) = (BufWriter::new(File::create(path)?), Rng::new(2));
    write!(out, "case,activity,timestamp")?;
    (0..columns).try_for_each(|column| write!(out, ",field{column}"))?;
    for Event { case, activity, millisecond, .. } in events(rows, 100) {
        write!(out, "\ncase-{case},activity {activity},{millisecond}")?;
        for column in 0..columns {
            write!(out, ",{}{}", ["", "word"][column % 2], rng.below(1_000))?;
        }
    }
    out.flush()
}
