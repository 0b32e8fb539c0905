//! A change to one statement, which still applies after the rest of the spec has been edited.

use spoor_dsl::Span;
use spoor_dsl::syntax::{File, Statement};

use crate::answers::Edit;

pub(crate) struct Patch {
    /// The statement's text and start offset when the patch was made.
    statement: String,
    start: usize,
    /// The part of the statement to replace. If this is `None`, the text is inserted below the
    /// statement.
    replaced: Option<Span>,
    text: String,
    /// A line to add below the statement, in addition to the replacement.
    next_line: String,
    /// A description of the change, if the user has to agree to it before it is made.
    pub(crate) preview: Option<String>,
}

impl Patch {
    pub(super) fn replace(file: &File, statement: &Statement, span: Span, text: &str) -> Self {
        Self { replaced: Some(span), ..Self::below(file, statement, text) }
    }

    pub(super) fn below(file: &File, statement: &Statement, text: &str) -> Self {
        Self {
            statement: file.slice(statement.span).into(),
            start: statement.span.start,
            replaced: None,
            text: text.trim_end().into(),
            next_line: String::new(),
            preview: None,
        }
    }

    pub(super) fn then(self, next_line: &str) -> Self {
        Self { next_line: next_line.trim_end().into(), ..self }
    }

    /// The edit that applies this patch to `file`, or `None` if the statement has changed or is
    /// gone.
    pub(crate) fn edit(&self, file: &File) -> Option<Edit> {
        let same = file
            .statements
            .iter()
            .map(|it| it.span)
            .filter(|&span| file.slice(span) == self.statement);
        let now = same.min_by_key(|span| span.start.abs_diff(self.start))?;
        let rest = &file.text[now.end..];
        let end = now.end + rest.find(['\n', '\r']).unwrap_or(rest.len());
        let moved = |offset| offset - self.start + now.start;
        let (span, text) =
            match self.replaced.map(|span| Span::new(moved(span.start), moved(span.end))) {
                Some(span) if self.next_line.is_empty() => (span, self.text.clone()),
                Some(span) => {
                    let kept = &file.text[span.end..end];
                    (Span::new(span.start, end), format!("{}{kept}\n{}", self.text, self.next_line))
                }
                None => {
                    let is_crowded =
                        file.text[end..].lines().nth(1).is_some_and(|line| !line.trim().is_empty());
                    (
                        Span::new(end, end),
                        format!("\n\n{}{}", self.text, if is_crowded { "\n" } else { "" }),
                    )
                }
            };
        Some(Edit {
            span,
            text: if file.text.contains("\r\n") {
                text.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                text
            },
        })
    }
}
