//! Converts between byte offsets and the editor's lines and columns.

use std::sync::Arc;

use spoor_dsl::Span;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent};

/// What the editor's columns count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

/// An index of a text. Each conversion is a binary search, however long the line is.
pub(super) struct LineIndex {
    text: Arc<str>,
    /// The offset at which each line starts. A line ends at `\n`, `\r\n` or a lone `\r`.
    starts: Vec<usize>,
    /// For each character with more bytes than columns, the text's length up to its end.
    wide: Vec<Length>,
}

#[derive(Clone, Copy, Default)]
struct Length {
    bytes: u32,
    columns: u32,
}

impl LineIndex {
    pub(super) fn new(text: &Arc<str>, encoding: Encoding) -> Self {
        let (mut starts, mut wide, mut columns) = (vec![0], Vec::new(), 0);
        for (offset, c) in text.char_indices() {
            let end = offset + c.len_utf8();
            columns += c.len_utf16() as u32;
            if c == '\n' || (c == '\r' && !text[end..].starts_with('\n')) {
                starts.push(end);
            } else if !c.is_ascii() && encoding == Encoding::Utf16 {
                wide.push(Length { bytes: end as u32, columns });
            }
        }
        Self { text: Arc::clone(text), starts, wide }
    }

    /// The byte offset of `position`. A position past the end of its line or of the text is
    /// clamped, and a position inside a character moves to the character's start.
    pub(super) fn offset(&self, position: Position) -> usize {
        self.locate(position).0
    }

    pub(super) fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let character = self.columns_before(offset) - self.columns_before(self.starts[line]);
        Position::new(line as u32, character as u32)
    }

    pub(super) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// The offset of a position, and whether it is between the two halves of a surrogate pair.
    fn locate(&self, Position { line, character }: Position) -> (usize, bool) {
        let line = line as usize;
        let Some(&start) = self.starts.get(line) else { return (self.text.len(), false) };
        let next = self.starts.get(line + 1).copied().unwrap_or(self.text.len());
        let end = start + self.text[start..next].trim_end_matches(['\n', '\r']).len();
        let columns = self.columns_before(start).saturating_add(character as usize);
        let columns = columns.min(self.columns_before(end));
        let before = self.last_wide(|it| it.columns as usize <= columns);
        let exact = before.bytes as usize + columns - before.columns as usize;
        let offset = (0..=exact).rfind(|&it| self.text.is_char_boundary(it)).unwrap_or(0);
        // With UTF-8 positions `wide` is empty, and a position inside a character is just an error.
        (offset, offset < exact && !self.wide.is_empty())
    }

    /// The columns that the text takes up to `offset`, over all its lines.
    fn columns_before(&self, offset: usize) -> usize {
        let before = self.last_wide(|it| it.bytes as usize <= offset);
        before.columns as usize + offset - before.bytes as usize
    }

    fn last_wide(&self, is_before: impl Fn(&Length) -> bool) -> Length {
        self.wide[..self.wide.partition_point(is_before)].last().copied().unwrap_or_default()
    }

    /// The bytes that an edit replaces, and the text to put there. An edit can cut a surrogate
    /// pair in two, and each half that it leaves becomes U+FFFD, which is also one column wide.
    fn replacement(&self, range: Range, text: &str) -> (Span, String) {
        let (from, to) = (self.locate(range.start), self.locate(range.end));
        let ((start, cuts_start), (end, cuts_end)) = (from.min(to), from.max(to));
        let half = |is_cut| if is_cut { "\u{fffd}" } else { "" };
        let end = if cuts_end { end + char::MAX.len_utf8() } else { end };
        (Span::new(start, end), [half(cuts_start), text, half(cuts_end)].concat())
    }
}

/// Applies `changes` in order. The range of each change refers to the result of the previous
/// change.
pub(super) fn apply(
    text: &Arc<str>,
    changes: Vec<TextDocumentContentChangeEvent>,
    encoding: Encoding,
) -> Arc<str> {
    let mut text = String::from(&**text);
    // Editors send a batch from the bottom up, so one line index can serve the whole batch. The
    // index stays valid before the offset `intact`.
    let mut indexed: Option<(LineIndex, usize)> = None;
    for change in changes {
        let Some(range) = change.range else {
            (text, indexed) = (change.text, None);
            continue;
        };
        let usable = indexed.take().filter(|(lines, intact)| lines.span(range).end < *intact);
        let lines =
            usable.map_or_else(|| LineIndex::new(&text.as_str().into(), encoding), |(it, _)| it);
        let (span, new) = lines.replacement(range, &change.text);
        text.replace_range(span.range(), &new);
        indexed = Some((lines, span.start));
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use spoor_model::rng::Rng;

    use super::*;

    #[test]
    fn positions_count_the_columns_since_the_last_line_break() {
        let mut rng = Rng::new(1);
        for encoding in [Encoding::Utf8, Encoding::Utf16].repeat(500) {
            let parts: Vec<_> =
                (0..20).map(|_| rng.pick(&["a", "é", "→", "😀", "\n", "\r\n", "\ra"])).collect();
            let lines = LineIndex::new(&parts.concat().into(), encoding);
            for count in 0..=parts.len() {
                let before = parts[..count].concat();
                let plain = before.replace("\r\n", "\n").replace('\r', "\n");
                let last = plain.rsplit('\n').next().unwrap();
                let character = match encoding {
                    Encoding::Utf8 => last.len(),
                    Encoding::Utf16 => last.encode_utf16().count(),
                };
                let position = Position::new(plain.matches('\n').count() as u32, character as u32);
                assert_eq!(lines.position(before.len()), position);
                assert_eq!(lines.offset(position), before.len());
            }
        }
    }

    #[test]
    fn a_batch_of_changes_is_the_same_as_one_by_one() {
        let mut rng = Rng::new(1);
        let text = |rng: &mut Rng, length| -> String {
            (0..length).map(|_| rng.pick(&["a", "é", "😀", "\n", "\r"])).collect()
        };
        let position = |rng: &mut Rng| Position::new(rng.pick(&[0, 1, 2, 5]), rng.pick(&[0, 1, 3]));
        for encoding in [Encoding::Utf8, Encoding::Utf16].repeat(2000) {
            let start: Arc<str> = text(&mut rng, 14).into();
            let changes = [0, 1, 2, 1].map(|length| TextDocumentContentChangeEvent {
                range: Some(Range::new(position(&mut rng), position(&mut rng))),
                range_length: None,
                text: text(&mut rng, length),
            });
            let singly = changes.iter().fold(Arc::clone(&start), |text, change| {
                apply(&text, vec![change.clone()], encoding)
            });
            assert_eq!(apply(&start, changes.into(), encoding), singly);
        }
    }
}
