//! Raw text. The named groups of `pattern` are the columns. Without it, `events` matches whole
//! lines.

mod templates;

use std::sync::Arc;

use crate::captures::Groups;
use crate::error::{Error, Result, shown};
use crate::open::{Chunk, Input, last_line_end, uncoloured};
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::schema::{MESSAGE, Shape, is_time};
use crate::table::{RowKind, Table};
use crate::time::TimeFinder;

/// Parses the lines of a file whose time format has been detected.
#[derive(Clone)]
pub(crate) struct Parser {
    finder: Option<&'static TimeFinder>,
    options: Arc<Options>,
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    let parser = Parser::new(input, &pipeline.log.options)?;
    pipeline.shape = parser.shape();
    // Even an empty file gives a table, which has the groups as its columns.
    let mut next = Some(pipeline.next_chunk(input, last_line_end)?.unwrap_or_default());
    while let Some(chunk) = next {
        let (chunk, parser, first_trace) =
            (parser.cleaned(chunk), parser.clone(), pipeline.separators);
        pipeline.separators += parser.separators(&chunk)?;
        pipeline.submit(move |_| parser.table(&chunk, first_trace))?;
        next = pipeline.next_chunk(input, last_line_end)?;
    }
    Ok(())
}

impl Parser {
    /// Consumes `input` only if no events are named, in order to survey the log for the error.
    pub(crate) fn new(input: &mut Input<'_>, options: &Arc<Options>) -> Result<Self> {
        let start = String::from_utf8_lossy(&uncoloured(input.rest())).into_owned();
        let finder = TimeFinder::choose(start.lines().filter(|line| !line.trim().is_empty()));
        if options.pattern.is_empty() && options.events.is_none() {
            let error = Error::new("this is raw text, whose events have to be named").hint(
            "give the `events` option, which `spoor stats` suggests for this file; for a table without a header, set the `header` option to `false`; for an event a line, set the `format` option to `texada`",
        );
            return Err(Error {
                survey: Some(Box::new(templates::survey(input, finder)?)),
                ..error
            });
        }
        let mut groups = options.pattern.iter().flat_map(|regex| regex.capture_names().flatten());
        let finder = finder.filter(|_| {
            options.events.is_some() && options.time.is_empty() && !groups.any(is_time)
        });
        Ok(Self { finder, options: Arc::clone(options) })
    }

    pub(crate) fn shape(&self) -> Shape {
        let Self { finder, options } = self;
        Shape {
            is_text: true,
            is_raw: options.pattern.is_empty(),
            is_nested: options.trace_separator.is_some(),
            may_be_one_trace: true,
            keeps_strays: options.events.is_some(),
            time: finder.map(TimeFinder::column),
            ..Shape::sheet()
        }
    }

    /// Prepares `chunk` for the other methods. It removes colour codes unless `pattern` is set.
    pub(crate) fn cleaned(&self, chunk: Chunk) -> Chunk {
        if self.options.pattern.is_empty() { chunk.uncoloured() } else { chunk }
    }

    /// Counts the trace separator lines.
    pub(crate) fn separators(&self, chunk: &Chunk) -> Result<u32> {
        let Some(separator) = &self.options.trace_separator else { return Ok(0) };
        Ok(chunk.lines()?.filter(|(_, text)| separator.is_match(text)).count() as u32)
    }

    /// `trace` is the number of separators before `chunk`. Two separators in a row make no empty
    /// trace.
    pub(crate) fn table(&self, chunk: &Chunk, mut trace: u32) -> Result<Table> {
        let Self { finder, options } = self;
        let mut table = Table::new(chunk.unfinished);
        let mut patterns = Vec::new();
        for regex in &options.pattern {
            patterns.push(Groups::new(regex, &mut table)?);
        }
        let whole = patterns.is_empty().then(|| table.column(MESSAGE)).transpose()?;
        let time = finder.map(|finder| table.column(finder.column())).transpose()?;
        for (line, text) in chunk.lines()? {
            if options.trace_separator.as_ref().is_some_and(|separator| separator.is_match(text)) {
                trace += 1;
                continue;
            }
            let groups = patterns.iter_mut().find_map(|groups| groups.find(text));
            if groups.is_none() && options.events.is_none() {
                let error = Error::new(format!("no pattern matches the line {}", shown(text)));
                table.bad_rows.push(error.at(line));
                continue;
            }
            table.start_row_in(trace, RowKind::Event, line);
            groups
                .into_iter()
                .flatten()
                .chain(whole.zip(Some(text)))
                .for_each(|(column, text)| table.push(column, text));
            if let Some((column, time)) = time.zip(finder.and_then(|finder| finder.time(text))) {
                table.push(column, &time);
            }
        }
        Ok(table)
    }
}
