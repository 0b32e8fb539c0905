//! Tables in text, with an event a row.

use std::cmp::Reverse;
use std::io::BufRead;

use super::head::{Fit, Head};
use super::header::{Header, TITLE_ROWS};
use super::splitter::{last_row_end, split};
use crate::cells::trimmed;
use crate::error::{Error, Result, shown};
use crate::open::{Chunk, Input};
use crate::options::{Options, SEPARATORS};
use crate::pipeline::{Needs, Pipeline};
use crate::schema::Shape;
use crate::table::Table;

/// Where a file's table is, and how it is written.
pub(super) struct Layout {
    separator: u8,
    /// The header's line, and its cells. Without a header, those of the first row.
    line: u32,
    pub(super) cells: Vec<String>,
    /// Whether the header is a `#Fields:` directive. Then `#` starts a comment, and `-` is a blank.
    has_directives: bool,
    /// How many roles the header names, and whether most rows are about as wide as it is.
    score: usize,
    is_even: bool,
    first_rows: Vec<Vec<String>>,
}

pub(super) struct Parser {
    layout: Layout,
    header: Header,
    has_header: bool,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let (options, layout) = (head.options, Layout::find(head.text, head.options));
    let is_told = options.separator.is_some() || options.has_header.is_some();
    let has_time = || crate::time::TimeFinder::choose(head.lines().take(1)).is_some();
    Fit::likely_if(match options.events {
        _ if is_told || layout.has_directives || layout.score >= 2 => true,
        Some(_) => layout.score == 1 && layout.is_even && layout.cells.len() > 1 && !has_time(),
        None => {
            !options.activity.is_empty()
                || !has_time() && layout.is_even && layout.score + layout.cells.len() > 1
        }
    })
}

pub(crate) fn read(input: &mut Input<'_>, pipeline: &mut Pipeline) -> Result<()> {
    read_with(input, pipeline, Parser::table)
}

/// `parse` gives the rows of a chunk, by way of [`Parser::table`].
pub(super) fn read_with(
    input: &mut Input<'_>,
    pipeline: &mut Pipeline,
    parse: impl Fn(&Parser, &Chunk, Needs<'_>) -> Result<Table> + Send + Sync + 'static,
) -> Result<()> {
    let options = &pipeline.log.options;
    let layout = Layout::find(&String::from_utf8_lossy(input.rest()), options);
    let (separator, has_header) = (layout.separator, options.has_header != Some(false));
    let title = input.rest().split_inclusive(|&byte| byte == b'\n').take(layout.line as usize - 1);
    input.consume(title.map(<[u8]>::len).sum());
    let named = SEPARATORS.iter().find(|(_, byte)| *byte == separator).map(|it| it.0.to_owned());
    let notes = &mut pipeline.log.notes;
    notes.detail("separator", named.unwrap_or_else(|| shown(&char::from(separator).to_string())));
    if layout.line > 1 && has_header {
        notes.detail("header", format!("line {}", layout.line));
    }
    pipeline.shape = Shape { suggests_comma: separator == b';', ..Shape::sheet() };
    let header = if has_header {
        Header::new(layout.cells.clone())
    } else {
        Header::numbered(&layout.first_rows)
    };
    let parser = Parser { header: header.map_err(|it| it.at(layout.line))?, layout, has_header };
    let last_end = |bytes: &[u8]| last_row_end(bytes, separator);
    pipeline.submit_chunks(input, last_end, move |chunk, needs| parse(&parser, chunk, needs))
}

impl Parser {
    pub(super) fn table(&self, chunk: &Chunk, needs: Needs<'_>) -> Result<Table> {
        let Self { layout, header, has_header } = self;
        let (mut rows, mut changed) = (header.rows(needs), None);
        rows.table.unfinished = chunk.unfinished;
        let outcome = split(chunk.text()?, chunk.line, layout.separator, |row| {
            if !layout.has_directives {
                if row.line != layout.line || !has_header {
                    rows.add(row.line, row.len(), |index| row.cell(index));
                }
            } else if !row.cell(0).starts_with('#') {
                let blank = |index| {
                    Some(row.cell(index)).filter(|cell| trimmed(cell) != "-").unwrap_or_default()
                };
                rows.add(row.line, row.len(), blank);
            } else if fields(&cells(row)).is_some_and(|names| names != layout.cells) {
                changed.get_or_insert(row.line);
            }
        });
        match (outcome, changed) {
            (_, Some(line)) => {
                return Err(Error::new("the log's fields change here")
                    .hint("split the file at this line")
                    .at(line));
            }
            (Err(error), _) if error.line == chunk.unfinished => rows.table.bad_rows.push(error),
            (outcome, _) => outcome?,
        }
        Ok(rows.table)
    }
}

impl Layout {
    pub(super) fn find(text: &str, options: &Options) -> Self {
        let end = memchr::memchr_iter(b'\n', text.as_bytes()).nth(TITLE_ROWS).unwrap_or(text.len());
        let text = format!("{}\n", &text[..end]);
        // Excel's own way to name the separator.
        let declared = match text.strip_prefix('"').unwrap_or(&text).as_bytes() {
            [
                b's' | b'S',
                b'e' | b'E',
                b'p' | b'P',
                b'=',
                separator @ (b'\t' | b' '..=b'~'),
                ..,
            ] => Some(*separator),
            _ => None,
        };
        let tried = SEPARATORS.map(|(_, byte)| byte);
        let given = options.separator.or(declared);
        let layout = |&separator: &u8| Self::with(&text, separator, declared.is_some(), options);
        let all = if given.is_some() { given.as_slice() } else { &tried };
        let layouts = all
            .iter()
            .map(layout)
            .filter(|it| it.separator != b' ' || given.is_some() || it.has_directives);
        // Below a clear header, whatever looks like another is in a cell. Of equals, the comma wins.
        let rank = |it: &Self| {
            let filled = it.cells.iter().filter(|cell| !cell.is_empty()).count();
            (it.has_directives, (it.score >= 2).then_some(Reverse(it.line)), it.score, filled)
        };
        layouts.rev().max_by_key(rank).expect("a separator is tried")
    }

    fn with(text: &str, separator: u8, skips_first: bool, options: &Options) -> Self {
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        let text = text.split_once('\n').filter(|_| skips_first).map_or(text, |(_, rest)| rest);
        // A fault is reported when the rows are read.
        _ = split(text, 1 + u32::from(skips_first), separator, |row| {
            lines.push(row.line);
            rows.push(cells(row));
        });
        let comments = rows
            .iter()
            .take_while(|row| row.first().is_none_or(|it| it.is_empty() || it.starts_with('#')));
        let directive = comments.enumerate().find_map(|(index, row)| Some((index, fields(row)?)));
        let found = Header::find(&rows, options).filter(|_| options.has_header != Some(false));
        let has_directives = directive.is_some();
        let index = found.map_or(0, |found| found.index);
        let (index, cells) =
            directive.unwrap_or_else(|| (index, rows.get(index).cloned().unwrap_or_default()));
        let below =
            || rows.iter().skip(index).filter(|row| row.iter().any(|cell| !cell.is_empty()));
        Self {
            separator,
            line: lines.get(index).copied().unwrap_or(1 + u32::from(skips_first)),
            has_directives,
            score: found.map_or(0, |found| found.score),
            is_even: 2 * below().filter(|row| row.len() == cells.len()).count() > below().count(),
            cells,
            first_rows: rows,
        }
    }
}

fn cells(row: &super::splitter::Row<'_>) -> Vec<String> {
    (0..row.len()).map(|index| trimmed(row.cell(index)).into()).collect()
}

/// The names after `#Fields:` in a W3C log, or after `#fields` in one of Zeek's.
fn fields(cells: &[String]) -> Option<Vec<String>> {
    let (first, rest) = cells.split_first()?;
    let inline =
        first.get(..7).filter(|it| it.eq_ignore_ascii_case("#fields")).map(|_| &first[7..])?;
    let inline = inline.trim_start_matches([':', ' ']);
    let names =
        [inline].into_iter().chain(rest.iter().map(String::as_str)).filter(|it| !it.is_empty());
    Some(names.map(String::from).collect()).filter(|_| !rest.is_empty() && !inline.contains(' '))
}
