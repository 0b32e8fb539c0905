//! Splits CSV text into rows and cells. A quote is special only at a cell's start, after any
//! spaces.

use spoor_model::limits;
use wide::u8x16;

use crate::cells::is_formula;
use crate::error::{Error, Result};
use crate::open::last_line_end;

/// The cells of one row.
pub(super) struct Row<'a> {
    pub(super) line: u32,
    text: &'a str,
    cells: Vec<Cell>,
    /// The text of the cells that needed unescaping.
    unescaped: String,
}

#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    end: u32,
    /// Whether the range refers to [`Row::unescaped`].
    is_escaped: bool,
}

/// Iterates over the positions of the marks: separators, line breaks and quotes.
struct Marks<'a> {
    bytes: &'a [u8],
    separator: u8,
    /// A bit for each mark not yet returned in the 64 bytes before `end`.
    found: u64,
    end: usize,
}

impl Row<'_> {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(super) fn cell(&self, index: usize) -> &str {
        let Cell { start, end, is_escaped } = self.cells[index];
        let cell =
            &if is_escaped { &self.unescaped } else { self.text }[start as usize..end as usize];
        // Drop the apostrophe that only stops a spreadsheet from running the cell as a formula.
        if cell.as_bytes().first() == Some(&b'\'') && is_formula(cell) { &cell[1..] } else { cell }
    }

    /// Unquotes a cell that has doubled quotes inside it, or text after its closing quote.
    #[inline(never)]
    fn unescape(&mut self, cell: Cell) -> Cell {
        let (start, mut rest) =
            (self.unescaped.len(), &self.text[cell.start as usize + 1..cell.end as usize]);
        while let Some((inside, after)) = rest.split_once('"') {
            self.unescaped.push_str(inside);
            rest = after.strip_prefix('"').unwrap_or(after);
            if rest.len() == after.len() {
                break;
            }
            self.unescaped.push('"');
        }
        self.unescaped.push_str(rest);
        Cell { start: start as u32, end: self.unescaped.len() as u32, is_escaped: true }
    }
}

/// Calls `each` with every row of `text`, which starts at `line` and ends in a line break.
#[inline]
pub(super) fn split<'a>(
    text: &'a str,
    line: u32,
    separator: u8,
    mut each: impl FnMut(&Row<'a>),
) -> Result<()> {
    let bytes = text.as_bytes();
    let mut marks = Marks { bytes, separator, found: 0, end: 0 };
    let mut row = Row { line, text, cells: Vec::new(), unescaped: String::new() };
    let (mut start, mut breaks) = (0, 0);
    while let Some(mut at) = marks.next() {
        let mut cell = Cell { start: start as u32, end: at as u32, is_escaped: false };
        if bytes[at] == b'"' {
            if !starts_cell(bytes, at, separator) {
                continue;
            }
            (cell, at) =
                marks.quoted(at, &mut breaks).ok_or_else(|| unclosed_quote().at(row.line))?;
            if cell.is_escaped {
                cell = row.unescape(cell);
            }
        }
        row.cells.push(cell);
        start = at + 1;
        if bytes[at] == b'\n' {
            each(&row);
            row.cells.clear();
            row.unescaped.clear();
            row.line = row.line.saturating_add(1 + std::mem::take(&mut breaks));
        } else if row.cells.len() > limits::COLUMNS {
            let message = format!("this row is past the limit of {} cells", limits::COLUMNS);
            return Err(Error::new(message).at(row.line));
        }
    }
    Ok(())
}

/// Where the last whole row of `bytes` ends.
pub(super) fn last_row_end(bytes: &[u8], separator: u8) -> Option<usize> {
    let (mut quotes, mut outside, mut end) = (memchr::memchr_iter(b'"', bytes), 0, None);
    while let Some(open) = quotes.find(|&at| starts_cell(bytes, at, separator)) {
        if open > outside + 1 || bytes.get(outside) == Some(&b'\n') {
            end = last_line_end(&bytes[outside..open]).map(|it| outside + it).or(end);
        }
        outside = loop {
            match quotes.next() {
                Some(at) if bytes.get(at + 1) == Some(&b'"') => _ = quotes.next(),
                Some(at) => break at + 1,
                None => return end,
            }
        };
    }
    last_line_end(&bytes[outside..]).map(|it| outside + it).or(end)
}

#[inline]
fn starts_cell(bytes: &[u8], at: usize, separator: u8) -> bool {
    let before = bytes[..at].iter().rfind(|&&byte| byte != b' ' || byte == separator);
    before.is_none_or(|&byte| byte == separator || byte == b'\n')
}

impl Marks<'_> {
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            self.found =
                find_marks(self.bytes.get(self.end..).filter(|it| !it.is_empty())?, self.separator);
            self.end += 64;
        }
        let at = self.end - 64 + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(at)
    }

    /// Parses the quoted cell that starts at `open`. Returns it with the position of the next mark,
    /// and adds its line breaks to `breaks`.
    #[inline]
    fn quoted(&mut self, open: usize, breaks: &mut u32) -> Option<(Cell, usize)> {
        let (bytes, before, mut is_escaped) = (self.bytes, *breaks, false);
        let close = loop {
            let at = self.next()?;
            match bytes[at] {
                b'"' if bytes.get(at + 1) != Some(&b'"') => break at,
                b'"' => is_escaped = self.next().is_some(),
                byte => *breaks += u32::from(byte == b'\n'),
            }
        };
        let end = std::iter::from_fn(|| self.next()).find(|&at| bytes[at] != b'"')?;
        // A closing quote on a later line that has text after it really opens another cell.
        let has_more = !bytes[close + 1..end].trim_ascii().is_empty();
        let range = if is_escaped || has_more { open..end } else { open + 1..close };
        let cell = Cell {
            start: range.start as u32,
            end: range.end as u32,
            is_escaped: is_escaped || has_more,
        };
        (!has_more || *breaks == before).then_some((cell, end))
    }
}

/// A bitmask of the marks in the first 64 bytes. Cells are too short for one search each to pay
/// off.
#[inline(always)]
fn find_marks(bytes: &[u8], separator: u8) -> u64 {
    let find = |bytes: &[u8; 64]| {
        bytes.as_chunks().0.iter().rev().fold(0, |bits, &block| {
            let is = |byte| u8x16::new(block).simd_eq(u8x16::splat(byte));
            bits << 16 | u64::from((is(separator) | is(b'\n') | is(b'"')).to_bitmask())
        })
    };
    bytes.first_chunk().map_or_else(
        || find(&std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0x80))),
        find,
    )
}

pub(crate) fn unclosed_quote() -> Error {
    Error::new("a quote in this row is never closed")
        .hint("put the whole cell in quotes, and double the quotes inside it")
}
