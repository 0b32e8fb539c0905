//! A fast path for JSON Lines. Most lines of a log have the same keys in the same order. Once the
//! library has parsed one line, other lines are read by matching the text between their values.

use serde_json::value::RawValue;
use spoor_model::bytes::are_equal;
use wide::u8x16;

/// The fixed text between the values of a line.
pub(super) struct Layout<'a> {
    /// The text before each value, and the value's column if it is needed.
    fields: Vec<(&'a [u8], Option<u32>)>,
    end: &'a [u8],
}

impl<'a> Layout<'a> {
    /// Builds the layout of a well-formed `line`. `values` are slices of the line, in order.
    pub(super) fn of(line: &'a str, values: &[(&'a str, Option<u32>)]) -> Self {
        let mut end = 0;
        let field = |&(value, column): &(&str, Option<u32>)| {
            let start = value.as_ptr().addr() - line.as_ptr().addr();
            (&line.as_bytes()[std::mem::replace(&mut end, start + value.len())..start], column)
        };
        Self { fields: values.iter().map(field).collect(), end: &line.as_bytes()[end..] }
    }

    /// Fills `cells` with the needed values of `line`, if it is well-formed and has this layout. A
    /// line with an escape in a needed string is refused, and left to the library.
    #[inline]
    pub(super) fn read<'l>(&self, line: &'l str, cells: &mut Vec<(u32, &'l str)>) -> Option<()> {
        let (bytes, mut at) = (line.as_bytes(), 0);
        cells.clear();
        for &(before, column) in &self.fields {
            at += are_equal(bytes[at..].get(..before.len())?, before).then_some(before.len())?;
            let (length, text) = match *bytes.get(at)? {
                b'"' => match plain_length(&bytes[at + 1..]) {
                    length if bytes.get(at + 1 + length) == Some(&b'"') => {
                        (length + 2, at + 1..at + 1 + length)
                    }
                    _ if column.is_none() => (any_length(&line[at..])?, at..at),
                    _ => return None,
                },
                b'-' | b'0'..=b'9' => {
                    number_length(&bytes[at..]).map(|length| (length, at..at + length))?
                }
                b'n' if bytes[at..].starts_with(b"null") => (4, at..at),
                b't' if bytes[at..].starts_with(b"true") => (4, at..at + 4),
                b'f' if bytes[at..].starts_with(b"false") => (5, at..at + 5),
                b'[' if column.is_none() => (any_length(&line[at..])?, at..at),
                _ => return None,
            };
            if let Some(column) = column {
                cells.push((column, &line[text]));
            }
            at += length;
        }
        are_equal(&bytes[at..], self.end).then_some(())
    }
}

/// The number of bytes before the first quote, backslash or control character.
#[inline(always)]
fn plain_length(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks::<16>();
    for (index, &block) in blocks.iter().enumerate() {
        let (block, is) =
            (u8x16::new(block), |block: u8x16, byte| block.simd_eq(u8x16::splat(byte)));
        let found =
            (is(block, b'"') | is(block, b'\\') | is(block & u8x16::splat(0xE0), 0)).to_bitmask();
        if found != 0 {
            return 16 * index + found.trailing_zeros() as usize;
        }
    }
    16 * blocks.len()
        + rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

#[inline(always)]
fn number_length(text: &[u8]) -> Option<usize> {
    let digits = |from: usize| {
        let count = text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let start = usize::from(text[0] == b'-');
    let mut end = digits(start).filter(|&end| text[start] != b'0' || end == start + 1)?;
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(end) {
        end = digits(end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

/// The length of the value that `text` starts with.
#[inline(never)]
fn any_length(text: &str) -> Option<usize> {
    let mut parser = serde_json::Deserializer::from_str(text);
    <&RawValue as serde::Deserialize>::deserialize(&mut parser).ok().map(|raw| raw.get().len())
}
