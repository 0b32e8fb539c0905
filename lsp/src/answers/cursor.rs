//! What surrounds a cursor, read from the tokens, since a statement seldom parses while it is typed.

use spoor_dsl::syntax::File;
use spoor_dsl::{Callee, FileId, Keyword, Kind, Program, Span, Token, Type};

pub(super) struct Cursor<'a> {
    pub(super) file: &'a File,
    /// The word or string that is being typed. Empty if none has been begun.
    pub(super) word: Span,
    /// The statement's tokens before the word. Line breaks remain only in a block.
    pub(super) before: Vec<Token>,
    /// The brackets that are open, as indices into `before`.
    pub(super) open: Vec<usize>,
}

/// A call whose brackets are around the cursor.
pub(super) struct Call<'a> {
    pub(super) callee: Callee,
    /// How many arguments without a name come before the one at the cursor.
    pub(super) position: usize,
    /// The name of the argument at the cursor.
    pub(super) option: Option<&'a str>,
    /// The names of those before it.
    pub(super) given: Vec<&'a str>,
    /// Whether the cursor is where the argument, or the value after its name, starts.
    pub(super) at_start: bool,
}

impl<'a> Cursor<'a> {
    /// `None` in a comment.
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
                // An unclosed string runs to the end of its line, over text that is not its own.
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

    pub(super) fn in_string(&self) -> bool {
        self.file.slice(self.word).starts_with(['"', '\''])
    }

    /// The type that the statement declares, if it declares anything.
    pub(super) fn declared_type(&self) -> Option<Type> {
        let start = self.before.first()?.1.start;
        Type::declared_by(self.file.statements.iter().find(|it| it.span.start == start)?)
    }

    /// The innermost call.
    pub(super) fn call(&self, program: &Program) -> Option<Call<'a>> {
        let is_call = |&&index: &&usize| {
            index > 0
                && matches!(self.before[index - 1..=index], [(Kind::Name, _), (Kind::OpenParen, _)])
        };
        let opener = *self.open.iter().rev().find(is_call)?;
        let declares = opener == 2 && self.keyword().is_some_and(Keyword::declares);
        if declares || self.in_block() {
            return None;
        }
        let callee = self.callee(program, opener - 1)?;
        let mut call =
            Call { callee, position: 0, option: None, given: Vec::new(), at_start: true };
        let mut depth = 0;
        for pair in self.before[opener..].windows(2) {
            let [(_, name), (kind, _)] = *pair else { continue };
            depth += i32::from(kind.closer().is_some()) - i32::from(kind.is_closer());
            call.at_start = depth == 0 && matches!(kind, Kind::Comma | Kind::Colon);
            match kind {
                Kind::Comma if depth == 0 => match call.option.take() {
                    Some(option) => call.given.push(option),
                    None => call.position += 1,
                },
                Kind::Colon if depth == 0 => call.option = Some(self.file.slice(name)),
                _ => {}
            }
        }
        Some(call)
    }

    fn callee(&self, program: &Program, index: usize) -> Option<Callee> {
        let name = self.file.slice(self.before[index].1);
        let is_whole_value = index > 0 && self.before[index - 1].0 == Kind::Equals;
        let wanted = self.declared_type().filter(|_| is_whole_value);
        program.callee(FileId::ROOT, name, wanted)
    }
}
