//! Detects a file's format and schema from the lines that it has so far.

use std::path::Path;

use serde::de::IgnoredAny;
use spoor_model::{Budget, Names};

use super::context::Context;
use crate::error::{Error, Result};
use crate::format::{Format, Reader};
use crate::json::{opens_json, without_mark};
use crate::notes::Notes;
use crate::open::{Chunk, Content, Input, Opener, Source, is_parquet, is_zip, last_line_end};
use crate::options::Options;
use crate::pipeline::Needs;
use crate::readers::spans::Tracer;
use crate::readers::{csv, json, logfmt, text};
use crate::schema::{Schema, Shape, has_role};
use crate::table::Table;

/// The most malformed lines that are removed from a file's first lines so that they can be parsed.
const BROKEN_LINES: usize = 20;

const FOLLOWED: &str = "check it with `spoor run`; CSV, JSON Lines, logfmt, raw text, and OTLP or Zipkin with a value a line can be followed";

/// The parser of a format that has one record per line.
pub(super) enum Parser {
    Csv(Box<csv::Parser>),
    Json,
    Logfmt,
    Text(text::Parser),
}

/// How a file is read, as detected from its first lines.
pub(super) enum ReadPlan {
    Table(Box<Layout>),
    Spans(Tracer),
}

/// The parser and schema that turn a file's records into rows.
pub(super) struct Layout {
    pub(super) parser: Parser,
    pub(super) schema: Schema,
    /// A table's header, as it is written.
    pub(super) header: Option<String>,
    /// The columns that the schema was inferred from.
    pub(super) columns: Names,
}

/// Why no [`ReadPlan`] could be chosen.
pub(super) struct DetectionError {
    pub(super) error: Error,
    /// Whether the error is permanent, so that more lines cannot help.
    pub(super) is_final: bool,
}

/// The first whole lines of a file.
pub(super) struct FirstLines<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) path: &'a Path,
    /// The header of the log's previous part.
    pub(super) header: Option<&'a str>,
}

impl Parser {
    /// Where the last whole record of `bytes` ends.
    pub(super) fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Csv(parser) => parser.last_end(bytes),
            _ => last_line_end(bytes),
        }
    }

    /// The number of lines at the file's start that are not to be parsed.
    pub(super) fn title_lines(&self) -> usize {
        if let Self::Csv(parser) = self { parser.title_lines() } else { 0 }
    }

    /// Parses `chunk`. Returns its rows and its number of trace separator lines.
    pub(super) fn table(&self, chunk: Chunk, needs: Needs<'_>) -> Result<(Table, u32)> {
        Ok(match self {
            Self::Csv(parser) => (parser.table(&chunk, needs)?, 0),
            Self::Json => (json::lines::table(&chunk, needs)?, 0),
            Self::Logfmt => (logfmt::table(&chunk, needs)?, 0),
            Self::Text(parser) => {
                let chunk = parser.cleaned(chunk);
                (parser.table(&chunk, 0)?, parser.separators(&chunk)?)
            }
        })
    }

    fn format(&self) -> Format {
        match self {
            Self::Csv(_) => Format::Csv,
            Self::Json => Format::Json,
            Self::Logfmt => Format::Logfmt,
            Self::Text(_) => Format::Text,
        }
    }

    fn shape(&self, options: &Options) -> Shape {
        match self {
            Self::Csv(parser) => parser.shape(),
            Self::Json | Self::Logfmt => Shape::keyed(options),
            Self::Text(parser) => parser.shape(),
        }
    }

    /// Parses a file's first lines, and leaves out the malformed lines.
    fn sample(&self, head: &str) -> Result<Table> {
        let mut lines: Vec<_> = head.split_inclusive('\n').collect();
        lines.iter_mut().take(self.title_lines()).for_each(|line| *line = "\n");
        let mut broken = 0;
        loop {
            let chunk = Chunk { bytes: lines.concat().into(), line: 1, unfinished: None };
            let error = match self.table(chunk, &|_| true) {
                Ok((table, _)) => return Ok(table),
                Err(error) => error,
            };
            broken += 1;
            match error.line.map(|line| line as usize - 1).filter(|&index| index < lines.len()) {
                Some(index) if broken < BROKEN_LINES && error.message != csv::FIELDS_CHANGE => {
                    lines[index] = "\n"
                }
                Some(index) => lines.truncate(index),
                None => return Err(error),
            }
        }
    }
}

impl ReadPlan {
    pub(super) fn layout(&self) -> Option<&Layout> {
        if let Self::Table(layout) = self { Some(layout) } else { None }
    }

    /// Where the last whole record of `bytes` ends.
    pub(super) fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.layout().map_or_else(|| last_line_end(bytes), |it| it.parser.last_end(bytes))
    }
}

impl Layout {
    /// Whether `table` has a new column that could have changed the schema.
    pub(super) fn has_missed(&self, table: &Table) -> bool {
        table.names().iter().any(|name| self.columns.find(name).is_none() && has_role(name))
    }
}

impl From<Error> for DetectionError {
    fn from(error: Error) -> Self {
        Self { error, is_final: false }
    }
}

impl FirstLines<'_> {
    pub(super) fn choose(&self, context: &mut Context) -> Result<ReadPlan, DetectionError> {
        let (text, options) = (&*String::from_utf8_lossy(self.bytes), &context.options.clone());
        refuse_binary(self.bytes, options)
            .map_err(|error| DetectionError { error, is_final: true })?;
        if let Some((format, tracer)) = self.tracer(text, options) {
            context.note_plan(format, Notes::default(), self.path);
            return Ok(ReadPlan::Spans(tracer));
        }
        let mut notes = Notes::default();
        let earlier = self.header.and_then(|it| csv::Parser::new(it, options, &mut notes).ok());
        if let Some(parser) = earlier.and_then(|parser| parser.continued(text, options))
            && let Ok(plan) = self.with(Parser::Csv(parser.into()), text, notes, context)
        {
            return Ok(plan);
        }
        let mut notes = Notes::default();
        let parser = self.parser(text, context, &mut notes);
        parser.and_then(|parser| self.with(parser, text, notes, context)).or_else(|failure| {
            match self.after_banner(text, context).filter(|_| !failure.is_final) {
                Some(parser) => self.with(parser, text, Notes::default(), context),
                None => Err(failure),
            }
        })
    }

    /// Detects an export of spans with one JSON value per line. Malformed lines may come first.
    fn tracer(&self, text: &str, options: &Options) -> Option<(Format, Tracer)> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let starts_broken =
            !opens_json(text.as_bytes()) || values.next()?.is_err_and(|error| !error.is_eof());
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let line = lines
            .take(if starts_broken { BROKEN_LINES } else { 1 })
            .filter(|line| !starts_broken || !line.starts_with([' ', '\t']))
            .map(without_mark)
            .find(|line| line.starts_with(['{', '[']) && is_json(line))?;
        match Format::of_text(&mut input(line).ok()?, self.path, options).ok()? {
            Format::Otlp => Some((Format::Otlp, Tracer::Otlp)),
            Format::Zipkin => Some((Format::Zipkin, Tracer::Zipkin)),
            _ => None,
        }
    }

    fn parser(
        &self,
        text: &str,
        context: &Context,
        notes: &mut Notes,
    ) -> Result<Parser, DetectionError> {
        let (options, mut input) = (&context.options, input(text)?);
        match Format::of_text(&mut input, self.path, options)? {
            Format::Csv => Ok(Parser::Csv(csv::Parser::new(text, options, notes)?.into())),
            Format::Json => check_json(text, options).map(|()| Parser::Json),
            Format::Logfmt => Ok(Parser::Logfmt),
            Format::Text => Ok(Parser::Text(text::Parser::new(&mut input, options)?)),
            other @ (Format::Otlp | Format::Zipkin) => {
                let message = format!(
                    "the format `{other}` can be followed only if each line is a whole JSON value"
                );
                Err(Error::new(message).hint("check this file with `spoor run`").into())
            }
            other if matches!(other.reader()?, Reader::Tracer(_)) => {
                let message = format!("spans in the format `{other}` cannot be followed");
                Err(DetectionError { error: Error::new(message).hint(FOLLOWED), is_final: true })
            }
            // A few lines of any format can look like a sample file.
            other => Err(DetectionError {
                is_final: !matches!(other.reader()?, Reader::Sample(_)),
                error: not_followed(&format!("the format `{other}`")),
            }),
        }
    }

    /// Finds the parser for JSON or logfmt that follows a banner of plain text.
    fn after_banner(&self, text: &str, context: &Context) -> Option<Parser> {
        let is_plain = |line: &&str| !line.starts_with('{') && !logfmt::is_pairs(line);
        let banner: usize = text.split_inclusive('\n').take_while(is_plain).map(str::len).sum();
        let parser = self.parser(&text[banner..], context, &mut Notes::default()).ok();
        parser.filter(|parser| matches!(parser, Parser::Json | Parser::Logfmt))
    }

    /// Infers the schema for `parser`, and records the `notes` if that succeeds.
    fn with(
        &self,
        parser: Parser,
        text: &str,
        mut notes: Notes,
        context: &mut Context,
    ) -> Result<ReadPlan, DetectionError> {
        let (mut table, options) = (parser.sample(text)?, &context.options);
        let (shape, has_rows) = (parser.shape(options), table.len() > 0);
        if !has_rows && !shape.has_header {
            let first = table.bad_rows.drain(..).next();
            return Err(first.unwrap_or_else(|| Error::new("the file has no events")).into());
        }
        let csv = if let Parser::Csv(parser) = &parser { Some(parser) } else { None };
        let (columns, is_final) =
            (table.names().clone(), has_rows && csv.is_some_and(|it| it.is_sure()));
        let (schema, table) =
            Schema::choose(table, shape, options, context.is_collection, &mut notes)
                .map_err(|error| DetectionError { error, is_final })?;
        context.shared.convention.observe(&table, &schema, &mut notes);
        let line =
            csv.and_then(|it| text.split_inclusive('\n').nth(it.header_line()? as usize - 1));
        let header = line.filter(|_| csv.is_some_and(|it| it.is_sure())).map(String::from);

        notes.warnings.retain(|_| has_rows);
        context.note_plan(parser.format(), notes, self.path);
        Ok(ReadPlan::Table(Layout { parser, schema, header, columns }.into()))
    }
}

fn input(text: &str) -> Result<Input<'_>> {
    Input::new(text.as_bytes(), None, None, Budget::default())
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Refuses JSON that does not have an event on each line.
fn check_json(text: &str, options: &Options) -> Result<(), DetectionError> {
    let refuse = |what, is_final| Err(DetectionError { error: not_followed(what), is_final });
    if text.trim_start().starts_with('[') && opens_json(text.as_bytes()) {
        return refuse("a JSON list", true);
    }
    let mut lines = text.lines().filter(|line| !line.starts_with([' ', '\t'])).map(without_mark);
    let is_object = |line: &&str| line.starts_with('{') && is_json(line);
    match lines.find(is_object) {
        Some(line) if json::starts_with_event(&mut input(line)?, options)? => Ok(()),
        Some(_) => refuse("JSON with lists of events", false),
        None => refuse("JSON whose values span lines", false),
    }
}

/// Returns an error if the file starts like a binary format.
pub(super) fn refuse_binary(start: &[u8], options: &Options) -> Result<()> {
    if is_zip(start) {
        return Err(not_followed("a workbook or a zip archive"));
    } else if is_parquet(start) {
        return Err(Error::new("Parquet cannot be followed, as it can be read only once it is whole")
            .hint("check it with `spoor run`, or if it is a file and not compressed again, with `--until-end`"));
    }
    let mut visit = |_: Content<'_>, _: &Path, _| Ok(());
    let mut opener = Opener { options, budget: &Budget::default(), visit: &mut visit };
    let start = Source::Stream(Box::new(&start[..start.len().min(512)]));
    opener.open(start, Path::new("")).map_err(|error| Error { path: None, ..error })
}

fn not_followed(what: &str) -> Error {
    Error::new(format!("{what} cannot be followed, as it does not have an event a line"))
        .hint(FOLLOWED)
}
