//! The table of formats: each format's names, detection function and reader.

use std::fmt;
use std::path::Path;

use crate::builder::LogBuilder;
use crate::error::{Error, Result};
use crate::json::{Document, Object, first_value, opens_json};
use crate::open::{Binary, Input, Seekable, extension, utf8};
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::readers::head::{Fit, Head};
use crate::readers::samples::json::{BOLT, FLIE, GLTLF};
use crate::readers::samples::{abbadingo, scarlet, texada};
use crate::readers::spans::{Spans, chrome, console, jaeger, otlp, zipkin};
use crate::readers::{csv, json, logfmt, ocel, parquet, text, xes, xlsx};

/// A format's reader function. The variants differ in their input and output.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// Reads rows, and can reread one more column later without decoding the others.
    Rows(fn(&mut Input<'_>, &mut Pipeline) -> Result<()>),
    /// Reads records that must be parsed whole, so all their columns are decoded at once.
    Records(fn(&mut Input<'_>, &mut Pipeline) -> Result<()>),
    File(Binary, fn(Box<dyn Seekable>, &mut Pipeline) -> Result<()>),
    Tracer(fn(&mut Input<'_>, &mut Spans, &mut LogBuilder) -> Result<()>),
    Sample(fn(&mut Input<'_>, &mut LogBuilder) -> Result<()>),
}

struct Row {
    format: Format,
    /// The format's name, followed by its other file extensions.
    names: &'static [&'static str],
    fit: fn(&Head<'_>) -> Fit,
    reader: Reader,
}

macro_rules! formats {
    ($($(#[$doc:meta])* $format:ident [$name:literal $(, $more:literal)*], $fit:expr, $reader:expr;)*) => {
        /// A kind of file that holds traces.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $format,)*
            /// Spoor's own language. This crate only writes it.
            Spoor,
        }

        /// The names of the formats that can be read.
        pub(crate) const READABLE: &[&str] = &[$($name),*];

        const ROWS: &[Row] = {
            use Reader::{File, Records, Rows, Sample, Tracer};
            &[$(Row { format: Format::$format, names: &[$name $(, $more)*], fit: $fit, reader: $reader }),*]
        };
    };
}

// If several formats fit a file equally well, the first wins.
formats! {
    Parquet ["parquet"], never, File(Binary::Parquet, parquet::read);
    /// An Excel workbook.
    Xlsx ["xlsx"], never, File(Binary::Workbook, xlsx::read);
    /// The process miners' XML, IEEE 1849.
    Xes ["xes"], xes::fit, Records(xes::read);
    /// OpenTelemetry's spans and log records as JSON.
    Otlp ["otlp"], otlp::fit, Tracer(otlp::read);
    /// Spans from OpenTelemetry's console exporters.
    Console ["console"], console::fit, Tracer(console::read);
    Jaeger ["jaeger"], jaeger::fit, Tracer(jaeger::read);
    Zipkin ["zipkin"], zipkin::fit, Tracer(zipkin::read);
    /// Chrome's trace events.
    Chrome ["chrome"], chrome::fit, Tracer(chrome::read);
    /// An object-centric event log, as JSON or CSV.
    Ocel ["ocel", "jsonocel"], ocel::fit, Records(ocel::read);
    /// The JSON samples of GLTLf and BayesLTL.
    Gltlf ["gltlf"], |head| GLTLF.fit(head), Sample(|input, log| GLTLF.read(input, log));
    /// The JSON samples of Bolt's benchmark suite.
    Bolt ["bolt"], |head| BOLT.fit(head), Sample(|input, log| BOLT.read(input, log));
    /// flie's JSON samples.
    Flie ["flie"], |head| FLIE.fit(head), Sample(|input, log| FLIE.read(input, log));
    /// JSON or JSON Lines: events, or traces with nested events.
    Json ["json", "jsonl", "ndjson"], json::fit, Rows(json::read);
    Abbadingo ["abbadingo"], abbadingo::fit, Sample(abbadingo::read);
    Pautomac ["pautomac"], never, Sample(abbadingo::read);
    /// Abbadingo with attributes.
    Flexfringe ["flexfringe"], never, Sample(abbadingo::read);
    /// The `.trace` samples of Scarlet and flie.
    Trace ["trace"], scarlet::fit_trace, Sample(scarlet::read_trace);
    /// Scarlet's `.words`, with a letter or a word a step.
    Words ["words"], never, Sample(scarlet::read_words);
    /// An event a line, with `--` after each trace.
    Texada ["texada"], texada::fit, Sample(texada::read);
    /// A line of `key=value` pairs for each event.
    Logfmt ["logfmt"], logfmt::fit, Rows(logfmt::read);
    /// A table with an event a row.
    Csv ["csv", "tsv"], csv::fit, Rows(csv::read);
    /// Lines of text, read through regular expressions.
    Text ["text"], |_| Fit::Likely, Records(text::read);
}

/// The `fit` function of a format that is detected only by file extension or magic bytes.
fn never(_: &Head<'_>) -> Fit {
    Fit::No
}

impl Format {
    /// The formats that [`write`](crate::write()) takes.
    pub const WRITABLE: &[Self] = &[Self::Csv, Self::Xes, Self::Trace, Self::Spoor];

    /// The word that the `format` option takes.
    pub fn name(self) -> &'static str {
        READABLE.get(self as usize).unwrap_or(&"spoor")
    }

    /// The format of this name or file extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_it = |other: &&str| other.eq_ignore_ascii_case(name);
        let found = ROWS.iter().find(|row| row.names.iter().any(is_it)).map(|row| row.format);
        found.or(is_it(&"spoor").then_some(Self::Spoor))
    }

    /// The [writable](Self::WRITABLE) format that a path's extension names, ignoring `.gz`.
    pub fn for_writing(path: &Path) -> Option<Self> {
        let extension = extension(path)?;
        Self::WRITABLE.iter().copied().find(|format| format.name() == extension)
    }

    pub(crate) fn reader(self) -> Result<Reader> {
        let row = ROWS.get(self as usize).map(|row| row.reader);
        row.ok_or_else(|| {
            Error::new("this is a spec, not a log").hint("a spec is read with `import`")
        })
    }

    pub(crate) fn of_binary(binary: Binary) -> Self {
        let row = ROWS.iter().find(|row| matches!(row.reader, Reader::File(it, _) if it == binary));
        row.expect("each has a row").format
    }

    /// Detects a text file's format from the options, its first bytes and its name. `format: json`
    /// allows any JSON-based format.
    pub(crate) fn of_text(input: &mut Input<'_>, path: &Path, options: &Options) -> Result<Self> {
        // Some exports pad text with NULs, but never in the first bytes.
        if input.rest().iter().take(4).any(|&byte| byte == 0) {
            return Err(Error::new(
                "this file is not text, or it is UTF-16 without a byte-order mark",
            )
            .hint("name its encoding with the `encoding` option, such as `utf-16le`"));
        }
        let (given, is_json) = (options.format.and_then(Self::from_name), opens_json(input.rest()));
        let is_empty = input.rest().trim_ascii().is_empty();
        match given {
            Some(format @ (Self::Text | Self::Texada)) => return Ok(format),
            None if !options.pattern.is_empty() => return Ok(Self::Text),
            None if options.events.is_some() && (is_empty || options.trace_separator.is_some()) => {
                return Ok(Self::Text);
            }
            None if options.trace_separator.is_some() || options.step_separator.is_some() => {
                return Ok(Self::Texada);
            }
            _ if is_empty => return Err(Error::new("the file is empty")),
            Some(format) if format != Self::Json || !is_json => return Ok(format),
            _ => {}
        }
        let first = if is_json { first_value(input)? } else { None };
        let document =
            Document::new(first.map_or(Ok(""), |range| utf8(&input.rest()[range], 1))?, 1);
        let object = document.whole().and_then(Object::new).unwrap_or_default();
        let text = String::from_utf8_lossy(&input.rest()[..input.rest().len().min(1 << 20)]);
        let head = Head { text: text.trim_start(), object, options };
        let fits: Vec<_> = ROWS.iter().map(|row| (row.fit)(&head)).collect();
        let first = |fit| ROWS.iter().zip(&fits).find(|it| *it.1 == fit).map(|it| it.0.format);
        let by_name =
            extension(path).and_then(|it| Self::from_name(&it)).filter(|&it| it != Self::Text);
        Ok(first(Fit::Sure).or(by_name).or(first(Fit::Likely)).unwrap_or(Self::Text))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
