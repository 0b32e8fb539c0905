//! What surrounds a cursor, read from the tokens, since a statement seldom parses while it is typed.

use spoor_dsl::syntax::File;
use spoor_dsl::{Keyword, Kind, Span, Token, Type};

pub(super) struct Cursor<'a> {
    pub(super) file: &'a File,
    /// The word or string that is being typed. The span is empty if the user has not started one.
    pub(super) word: Span,
    /// The statement's tokens before the word. Line breaks remain only in a block.
    pub(super) before: Vec<Token>,
    /// The brackets that are open, as indices into `before`.
    pub(super) open: Vec<usize>,
}

impl<'a> Cursor<'a> {
    /// Returns `None` if `offset` is in a comment.
    pub(super) fn new(file: &'a File, offset: usize) -> Option<Self> {
        let mut tokens =
            &file.tokens()[..file.tokens().partition_point(|(_, span)| span.start < offset)];
        let mut word = Span::new(offset, offset);
        if let Some((&(kind, span), rest)) =
            tokens.split_last().filter(|((_, span), _)| offset <= span.end)
        {
            let is_closed = kind == Kind::String && offset == span.end;
            let is_word =
                file.slice(span).starts_with(|c: char| c.is_alphanumeric() || "_\"'".contains(c));
            if kind == Kind::Comment {
                return None;
            } else if is_word && !is_closed {
                // An unclosed string token runs to the end of the line, so it may cover unrelated
                // code.
                word = if kind == Kind::Invalid { Span::new(span.start, offset) } else { span };
                tokens = rest;
            }
        }
        let statement = file.statements.iter().rfind(|statement| statement.span.start < word.start);
        let start = statement.map_or(0, |statement| statement.span.start);
        let mut cursor = Self { file, word, before: Vec::new(), open: Vec::new() };
        tokens[tokens.partition_point(|(_, span)| span.start < start)..]
            .iter()
            .for_each(|&it| cursor.push(it));
        Some(cursor)
    }

    fn push(&mut self, token @ (kind, _): Token) {
        match kind {
            Kind::Comment => return,
            Kind::Newline if self.previous().is_some_and(Kind::is_infix) => return,
            Kind::Newline if self.open.is_empty() => return self.before.clear(),
            Kind::Newline if self.innermost() != Some(Kind::OpenBrace) => return,
            _ if kind.closer().is_some() => self.open.push(self.before.len()),
            _ if kind.is_closer() => _ = self.open.pop(),
            _ => {}
        }
        self.before.push(token);
    }

    pub(super) fn keyword(&self) -> Option<Keyword> {
        if let (Kind::Keyword(keyword), _) = self.before.first()? { Some(*keyword) } else { None }
    }

    pub(super) fn previous(&self) -> Option<Kind> {
        Some(self.before.last()?.0)
    }

    pub(super) fn innermost(&self) -> Option<Kind> {
        Some(self.before[*self.open.last()?].0)
    }

    pub(super) fn in_block(&self) -> bool {
        self.open.first().is_some_and(|&index| self.before[index].0 == Kind::OpenBrace)
    }

    /// The text of the token at this index of `before`.
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.file.slice(self.before[index].1)
    }

    /// The file's tokens from `offset` on, also past the cursor, without comments and line breaks.
    pub(super) fn tokens_from(&self, offset: usize) -> impl Iterator<Item = Token> {
        let rest = self.file.tokens_in(Span::new(offset, self.file.text.len()));
        rest.iter().copied().filter(|(kind, _)| !matches!(kind, Kind::Comment | Kind::Newline))
    }

    /// The names between `formula f` and its `=`.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &'a str> {
        let head = self.before.iter().skip(2).take_while(|(kind, _)| *kind != Kind::Equals);
        let names = head
            .filter(|(kind, _)| *kind == Kind::Name && self.keyword() == Some(Keyword::Formula));
        names.map(|&(_, span)| self.file.slice(span))
    }

    pub(super) fn in_string(&self) -> bool {
        self.file.slice(self.word).starts_with(['"', '\''])
    }

    /// The type that the statement's keyword declares. It is `None` for a `let`, which allows
    /// several types.
    pub(super) fn declared_type(&self) -> Option<Type> {
        let start = self.before.first()?.1.start;
        Type::declared_by(self.file.statements.iter().find(|it| it.span.start == start)?)
    }
}
