//! From a path or a stream to a [`Log`].

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use hashbrown::HashMap;
use spoor_model::{Budget, TraceSet};

use crate::error::{Error, Question, Result, Warning, shown};
use crate::input::Input;
use crate::reading::Reading;
use crate::{Format, Options, detect, events, files, json, samples};

/// Traces, and how they were read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Log {
    /// In the file's order, but with positive traces first and negative ones next.
    pub traces: TraceSet,
    /// For a folder or glob, that of the first file.
    pub format: Format,
    /// What was chosen or worked out, as names and values to show: `("separator", "comma")`.
    pub details: Vec<(String, String)>,
    pub warnings: Vec<Warning>,
    /// At most one for each topic.
    pub questions: Vec<Question>,
    /// The operators that a `.trace` or `.words` file allows, in Spoor's spelling, if it lists some.
    pub operators: Option<Vec<String>>,
}

/// Reads a file, a folder or a glob. `budget` can cancel and gets progress; its limit does not apply.
///
/// # Errors
/// If a file cannot be opened, is malformed, ambiguous or past a limit, or changes while it is
/// read, or if `budget` is cancelled.
pub fn read(path: &Path, options: &Options, budget: &Budget) -> Result<Log, Error> {
    let paths = files(path)?;
    let size = paths.iter().filter_map(|path| path.metadata().ok()).map(|data| data.len()).sum();
    let mut meter = Meter { budget: budget.clone().with_work(size), done: 0, reported: 0 };
    let mut reading = Reading::new(options, budget, paths != [path]);
    if reading.in_collection {
        reading.detail("files", paths.len().to_string());
    }
    let mut formats = Vec::new();
    for path in &paths {
        formats
            .push(read_file(path, &mut meter, &mut reading).map_err(|error| error.in_file(path))?);
    }
    let mut log = reading.finish(formats[0]);
    if paths.len() > 1 {
        log.warnings.extend(split_case(&log.traces).map(|warning| warning.in_file(path)));
    }
    Ok(log)
}

/// Reads a stream, such as standard input. `name` stands for it in messages and sources.
///
/// # Errors
/// As for [`read`].
pub fn read_from(
    reader: impl Read,
    name: impl AsRef<Path>,
    options: &Options,
    budget: &Budget,
) -> Result<Log, Error> {
    let name = name.as_ref();
    let mut reading = Reading::new(options, budget, false);
    let format = read_stream(reader, name, &mut reading).map_err(|error| error.in_file(name))?;
    Ok(reading.finish(format))
}

fn read_file(path: &Path, meter: &mut Meter, reading: &mut Reading<'_>) -> Result<Format> {
    let stamp = |data: Metadata| data.is_file().then(|| (data.len(), data.modified().ok()));
    let file = File::open(path)?;
    let before = stamp(file.metadata()?);
    let outcome = read_stream(Metered { file: &file, meter }, path, reading);
    // Checked first, since a half-written row is not the fault to report.
    if stamp(file.metadata()?) != before {
        return Err(Error::new("the file changed while it was read")
            .hint("try again when it is complete, or read a copy"));
    }
    outcome
}

fn read_stream(reader: impl Read, path: &Path, reading: &mut Reading<'_>) -> Result<Format> {
    reading.start_file(path.to_owned());
    let input = &mut Input::open(reader, reading.options.encoding, reading.budget)?;
    let format = detect::format(input.head(), path, reading)?;
    match format {
        Format::Csv => events::csv::read(input, reading)?,
        Format::Xes => events::xes::read(input, reading)?,
        Format::Parquet => events::parquet::read(input, reading)?,
        Format::Text => events::text::read(input, reading)?,
        Format::Texada => samples::texada::read(input, reading)?,
        Format::Trace => samples::scarlet::read_trace(input, reading)?,
        Format::Words => samples::scarlet::read_words(input, reading)?,
        Format::Abbadingo | Format::Pautomac | Format::Flexfringe => {
            return samples::abbadingo::read(input, reading);
        }
        Format::Json | Format::Otlp | Format::Gltlf | Format::Bolt | Format::Flie => {
            return json::read(input, reading);
        }
        Format::Spoor => {
            return Err(
                Error::new("this is a spec, not a log").hint("a spec is read with `import`")
            );
        }
    }
    Ok(format)
}

/// Files are read one by one, so a case that goes on in another file becomes two traces.
fn split_case(traces: &TraceSet) -> Option<Warning> {
    let mut sources = HashMap::new();
    let name = traces.iter().find_map(|trace| {
        let name = trace.name()?;
        (*sources.entry(name).or_insert(trace.source()) != trace.source()).then_some(name)
    })?;
    let message = format!("several files have a trace {}; each is a trace of its own", shown(name));
    Some(Error::new(message).hint("if they are parts of one case, join the files first"))
}

/// Reports the share of the files' bytes that has been read.
struct Meter {
    budget: Budget,
    done: u64,
    reported: u64,
}

struct Metered<'a> {
    file: &'a File,
    meter: &'a mut Meter,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let Meter { budget, done, reported } = self.meter;
        *done += count as u64;
        if *done - *reported >= 256 << 10 {
            *reported = *done;
            budget.report(*done, None);
        }
        Ok(count)
    }
}
