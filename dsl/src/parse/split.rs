//! Splits tokens into statements before parsing, so that a syntax error affects only its own
//! statement.

use spoor_model::{limits, spelling};

use super::soft::{SoftKeywordMarker, ends_bound};
use crate::{Diagnostic, Keyword, Kind, Span, Token};

/// One statement's tokens, without comments and line breaks.
#[derive(Default)]
pub(super) struct Chunk {
    /// The tokens between the braces of a block are left out.
    pub(super) tokens: Vec<Token>,
    /// The spans of the lines of the statement's block, if it has a block.
    pub(super) lines: Vec<Span>,
    /// Whether the statement has unbalanced brackets or exceeds a limit. The error is already
    /// reported.
    pub(super) is_refused: bool,
    has_invalid: bool,
    open: Vec<Token>,
    pub(super) soft_words: SoftKeywordMarker,
}

/// The number of tokens in `traces t {` or `automaton m {`.
const HEADER: usize = 3;

pub(super) fn split(
    text: &str,
    tokens: impl Iterator<Item = Token>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let mut chunk = Chunk::default();
    for (kind, span) in tokens {
        let unindented = || text[..span.start].ends_with(['\n', '\r']);
        if kind == Kind::Newline && chunk.open.is_empty() {
            chunk.mark(text);
        }
        let ends_statement = match kind {
            Kind::Keyword(_) => unindented(),
            Kind::Name => unindented() && starts_let(&text[span.start..]),
            Kind::Newline => chunk.open.is_empty() && !chunk.continues(),
            _ => false,
        };
        if ends_statement && !chunk.tokens.is_empty() {
            chunks.push(std::mem::take(&mut chunk).close(text, diagnostics));
        }
        let ends_line = match (kind, chunk.open.last()) {
            (Kind::Newline, Some((Kind::OpenBrace, _))) => !chunk.continues(),
            (Kind::CloseBrace, _) => chunk.open.len() == 1,
            _ => false,
        };
        if ends_line && chunk.is_in_block() {
            chunk.end_line();
        }
        if !matches!(kind, Kind::Comment | Kind::Newline) {
            chunk.push((kind, span), diagnostics);
        }
    }
    if !chunk.tokens.is_empty() {
        chunks.push(chunk.close(text, diagnostics));
    }
    chunks
}

impl Chunk {
    /// The tokens from the block's closing `}` on, if the statement has a block.
    pub(super) fn after_block(&self) -> Option<&[Token]> {
        let is_header = matches!(
            self.tokens.get(..HEADER)?,
            [
                (Kind::Keyword(Keyword::Traces | Keyword::Automaton), _),
                (Kind::Name, _),
                (Kind::OpenBrace, _)
            ]
        );
        is_header.then(|| &self.tokens[HEADER..])
    }

    fn is_in_block(&self) -> bool {
        self.after_block().is_some() && self.open.first() == self.tokens.get(HEADER - 1)
    }

    /// Ends a line of a block. Only its span is kept, as its tokens would take many times the
    /// memory of the text.
    fn end_line(&mut self) {
        if let (Some(first), Some(last)) = (self.tokens.get(HEADER), self.tokens.last()) {
            self.lines.push(first.1.to(last.1));
            self.tokens.truncate(HEADER);
        }
    }

    fn continues(&self) -> bool {
        // A binary operator's bound is part of it.
        let opener = || self.tokens.iter().rposition(|&(kind, _)| kind == Kind::OpenBracket);
        let end = ends_bound(&self.tokens).then(opener).flatten().unwrap_or(self.tokens.len());
        let is_label = self.is_in_block() && end == HEADER + 1;
        self.tokens[..end].last().is_some_and(|(kind, _)| kind.is_infix() && !is_label)
    }

    fn mark(&mut self, text: &str) {
        if self.after_block().is_none() {
            self.soft_words.mark(text, &mut self.tokens);
        }
    }

    fn push(&mut self, (kind, span): Token, diagnostics: &mut Vec<Diagnostic>) {
        self.has_invalid |= kind == Kind::Invalid;
        if kind.closer().is_some() {
            self.open.push((kind, span));
            if self.open.len() > limits::NESTING {
                let error = Diagnostic::error(
                    span,
                    format!("brackets nest deeper than the limit of {}", limits::NESTING),
                );
                self.fail(error.hint("name the inner parts with `formula`"), diagnostics);
            }
        } else if kind.is_closer() {
            match self.open.pop() {
                None => self.fail(
                    Diagnostic::error(span, format!("this `{}` closes nothing", kind.text())),
                    diagnostics,
                ),
                Some(opener) if opener.0.closer() != Some(kind) => {
                    self.fail(unclosed(opener), diagnostics)
                }
                Some(_) => {}
            }
        }
        if self.tokens.len() == limits::STATEMENT_TOKENS && self.after_block().is_none() {
            // The last token says where the statement ends, and the others are not needed.
            self.tokens.truncate(HEADER);
            let limit = limits::STATEMENT_TOKENS;
            let message = format!("this is past the limit of {limit} names, numbers and operators");
            let error = Diagnostic::error(self.tokens[0].1, message);
            self.fail(error.hint("split it into several statements"), diagnostics);
        }
        self.tokens.push((kind, span));
    }

    fn close(mut self, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Self {
        self.mark(text);
        // An unclosed string swallows the brackets after it, and is reported already.
        self.is_refused |= !self.open.is_empty() && self.has_invalid;
        if let Some(&opener) = self.open.last() {
            self.fail(unclosed(opener), diagnostics);
        }
        self
    }

    fn fail(&mut self, error: Diagnostic, diagnostics: &mut Vec<Diagnostic>) {
        if !std::mem::replace(&mut self.is_refused, true) {
            diagnostics.push(error);
        }
    }
}

/// Whether `text` starts with `let NAME =`, which cannot occur inside another statement.
fn starts_let(text: &str) -> bool {
    let blank = [' ', '\t'];
    let Some(rest) = text.strip_prefix(Keyword::Let.word()).filter(|it| it.starts_with(blank))
    else {
        return false;
    };
    let rest = rest.trim_start_matches(blank).trim_start_matches(spelling::continues_name);
    rest.trim_start_matches(blank).strip_prefix('=').is_some_and(|it| !it.starts_with(['=', '>']))
}

fn unclosed((kind, span): Token) -> Diagnostic {
    let error = Diagnostic::error(span, format!("this `{}` is never closed", kind.text()));
    error.maybe_hint(kind.closer().map(|closer| format!("add a `{}`", closer.text())))
}
