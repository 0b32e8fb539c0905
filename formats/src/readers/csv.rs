//! Delimited text tables, with one event per row.

use std::cmp::Reverse;
use std::io::BufRead;

use super::head::{Fit, Head};
use super::header::{Header, TITLE_ROWS};
pub(crate) use super::splitter::unclosed_quote;
use super::splitter::{last_row_end, split};
use crate::cells::trimmed;
use crate::error::{Error, Result, shown};
use crate::notes::Notes;
use crate::open::{Chunk, Input};
use crate::options::{Options, SEPARATORS};
use crate::pipeline::{Needs, Pipeline};
use crate::schema::Shape;
use crate::table::Table;

/// The message for a `#Fields:` directive that differs from the first such directive.
pub(crate) const FIELDS_CHANGE: &str = "the log's fields change here";

/// Where a file's table is, and how it is written.
pub(super) struct Layout {
    separator: u8,
    /// The header's line and cells, or those of the first row if there is no header.
    line: u32,
    pub(super) cells: Vec<String>,
    /// Whether the header is a `#Fields:` directive. Then `#` starts a comment, and `-` is a blank.
    has_directives: bool,
    /// How many roles the header names, and whether most rows are about as wide as it is.
    score: usize,
    is_even: bool,
    first_rows: Vec<Vec<String>>,
}

/// Parses the rows of a file whose layout has been detected.
pub(crate) struct Parser {
    layout: Layout,
    header: Header,
    has_header: bool,
}

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let (options, layout) = (head.options, Layout::find(head.text, head.options));
    let is_explicit = options.separator.is_some() || options.has_header.is_some();
    let has_time = || crate::time::TimeFinder::choose(head.lines().take(1)).is_some();
    Fit::likely_if(match options.events {
        _ if is_explicit || layout.has_directives || layout.score >= 2 => true,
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

/// Reads a table with a custom `parse`, which calls [`Parser::table`] on each chunk.
pub(super) fn read_with(
    input: &mut Input<'_>,
    pipeline: &mut Pipeline,
    parse: impl Fn(&Parser, &Chunk, Needs<'_>) -> Result<Table> + Send + Sync + 'static,
) -> Result<()> {
    let log = &mut pipeline.log;
    let parser = Parser::new(&String::from_utf8_lossy(input.rest()), &log.options, &mut log.notes)?;
    let title = input.rest().split_inclusive(|&byte| byte == b'\n').take(parser.title_lines());
    input.consume(title.map(<[u8]>::len).sum());
    pipeline.shape = parser.shape();
    let separator = parser.layout.separator;
    let last_end = |bytes: &[u8]| last_row_end(bytes, separator);
    pipeline.submit_chunks(input, last_end, move |chunk, needs| parse(&parser, chunk, needs))
}

impl Parser {
    /// Detects the layout of the file that starts with `head`.
    pub(crate) fn new(head: &str, options: &Options, notes: &mut Notes) -> Result<Self> {
        let layout = Layout::find(head, options);
        let (separator, has_header) = (layout.separator, options.has_header != Some(false));
        let named = SEPARATORS.iter().find(|it| it.1 == separator).map(|it| it.0.to_owned());
        notes.detail(
            "separator",
            named.unwrap_or_else(|| shown(&char::from(separator).to_string())),
        );
        if layout.line > 1 && has_header {
            notes.detail("header", format!("line {}", layout.line));
        }
        let header = if has_header {
            Header::new(layout.cells.clone())
        } else {
            Header::numbered(&layout.first_rows)
        };
        Ok(Self { header: header.map_err(|it| it.at(layout.line))?, layout, has_header })
    }

    /// Reuses this parser for another file, if its `head` has rows of this table and no header.
    pub(crate) fn continued(mut self, head: &str, options: &Options) -> Option<Self> {
        let (ours, theirs) = (&self.layout, Layout::find(head, options));
        let mut has_row = false;
        _ = split(head, 1, ours.separator, |row| has_row |= row.len() == ours.cells.len());
        let has_header = theirs.has_directives
            || theirs.score >= ours.score.clamp(1, 2)
            || theirs.cells == ours.cells;
        self.layout.line = 0;
        (has_row && !has_header).then_some(self)
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape { suggests_comma: self.layout.separator == b';', ..Shape::sheet() }
    }

    /// The number of lines above the table, which are not to be parsed.
    pub(crate) fn title_lines(&self) -> usize {
        self.layout.line.saturating_sub(1) as usize
    }

    /// The line of the header, if the file has one.
    pub(crate) fn header_line(&self) -> Option<u32> {
        Some(self.layout.line).filter(|&line| line > 0 && self.has_header)
    }

    /// Whether the header is certainly a header, and not a title or a line of a message.
    pub(crate) fn is_sure(&self) -> bool {
        self.layout.has_directives || self.layout.score > 0 && self.layout.cells.len() > 1
    }

    /// Where the last whole row of `bytes` ends.
    pub(crate) fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        last_row_end(bytes, self.layout.separator)
    }

    /// Whether `line`, taken alone, has a cell for each column.
    pub(crate) fn is_row(&self, line: &str) -> bool {
        let mut width = 0;
        _ = split(line, 1, self.layout.separator, |row| width = row.len());
        width == self.header.names.len()
    }

    pub(crate) fn table(&self, chunk: &Chunk, needs: Needs<'_>) -> Result<Table> {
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
                return Err(Error::new(FIELDS_CHANGE).hint("split the file at this line").at(line));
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
        // Below a clear header, anything that looks like another header is a cell's text. The comma
        // wins ties.
        let rank = |it: &Self| {
            let filled = it.cells.iter().filter(|cell| !cell.is_empty()).count();
            (it.has_directives, (it.score >= 2).then_some(Reverse(it.line)), it.score, filled)
        };
        layouts.rev().max_by_key(rank).expect("a separator is tried")
    }

    fn with(text: &str, separator: u8, skips_first: bool, options: &Options) -> Self {
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        let text = text.split_once('\n').filter(|_| skips_first).map_or(text, |(_, rest)| rest);
        // An error is ignored here, and reported when the rows are read.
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

/// The names after `#Fields:` in a W3C log, or after `#fields` in a Zeek log.
fn fields(cells: &[String]) -> Option<Vec<String>> {
    let (first, rest) = cells.split_first()?;
    let inline =
        first.get(..7).filter(|it| it.eq_ignore_ascii_case("#fields")).map(|_| &first[7..])?;
    let inline = inline.trim_start_matches([':', ' ']);
    let names =
        [inline].into_iter().chain(rest.iter().map(String::as_str)).filter(|it| !it.is_empty());
    Some(names.map(String::from).collect()).filter(|_| !rest.is_empty() && !inline.contains(' '))
}
