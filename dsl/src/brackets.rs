//! Fixes for a bracket that is missing, extra or of the wrong kind.
//!
//! Each guess is parsed before it is offered. That is too slow for every keystroke, so the parser's
//! diagnostics do not hold these fixes, and an editor asks for them.

use std::mem::{Discriminant, discriminant};

use crate::parse::{parse, shown};
use crate::syntax::{ExprId, ExprKind, File};
use crate::{Fix, Kind, Span, Token};

/// The most fixes that are returned.
const FIXES: usize = 8;

/// The most guesses that are parsed, and the most bytes in all of them together.
const GUESSES: usize = 400;
const GUESSED_BYTES: usize = 2 << 20;

const OPENERS: [Kind; 3] = [Kind::OpenParen, Kind::OpenBracket, Kind::OpenBrace];

pub struct BracketFixes {
    /// The span of the syntax error that the fixes remove.
    pub error: Span,
    /// The likeliest fix comes first. Each fix makes the statement parse, and no two fixes give the
    /// same syntax tree.
    pub fixes: Vec<Fix>,
}

/// The fixes for the statement at `offset`, if its brackets do not pair up.
pub fn bracket_fixes(file: &File, offset: usize) -> Option<BracketFixes> {
    // A wrong bracket can end a statement early, so all the text up to the next statement counts as
    // part of this one.
    let next = file.statements.partition_point(|statement| statement.span.start <= offset);
    let start = file.statements[..next].last().map_or(0, |it| it.span.start);
    let end = file.statements.get(next).map_or(file.text.len(), |it| it.span.start);
    let error = file.diagnostics.iter().find(|it| (start..end).contains(&it.span.start))?.span;
    let lines = file.tokens_in(Span::new(start, end)).split(|(kind, _)| *kind == Kind::Newline);
    let lines = lines.map(|line| match line {
        [code @ .., (Kind::Comment, _)] | code => code,
    });
    let guesser = Guesser { file, lines: lines.filter(|line| !line.is_empty()).collect() };

    let (mut fixes, mut structures) = (Vec::new(), Vec::new());
    let most = (GUESSED_BYTES / (end - start)).clamp(1, GUESSES);
    for fix in guesser.guesses()?.into_iter().take(most) {
        let (before, after) = (&file.text[start..fix.span.start], &file.text[fix.span.end..end]);
        let fixed = parse([before, &fix.replacement, after].concat());
        if fixed.diagnostics.is_empty() && !structures.contains(&structure(&fixed)) {
            structures.push(structure(&fixed));
            fixes.push(fix);
        }
    }
    fixes.truncate(FIXES);
    Some(BracketFixes { error, fixes })
}

/// The shape of the expressions in `file`, which redundant brackets do not change.
fn structure(file: &File) -> Vec<(Discriminant<ExprKind>, Vec<ExprId>)> {
    let exprs = file.statements.iter().flat_map(|statement| &statement.exprs);
    exprs.map(|expr| (discriminant(&expr.kind), expr.kind.operands())).collect()
}

/// For each of the [`OPENERS`], how many more brackets `tokens` open than they close.
fn balance<'a>(tokens: impl Iterator<Item = &'a Token> + Clone) -> [isize; 3] {
    let count = |kind| tokens.clone().filter(|it| Some(it.0) == kind).count() as isize;
    OPENERS.map(|opener| count(Some(opener)) - count(opener.closer()))
}

struct Guesser<'a> {
    file: &'a File,
    /// The tokens of each line that has code, without comments.
    lines: Vec<&'a [Token]>,
}

impl Guesser<'_> {
    /// Edits that make the numbers of opening and closing brackets equal, the likeliest first.
    fn guesses(&self) -> Option<Vec<Fix>> {
        let balance = balance(self.tokens());
        let with_sign =
            |sign| (0..3).find(|&at| balance[at].signum() == sign).map(|at| OPENERS[at]);
        Some(match (with_sign(1), with_sign(-1)) {
            (None, None) => return None,
            (Some(opener), None) => [self.closings()?, self.removals(opener)].concat(),
            (None, Some(opener)) => {
                [self.removals(opener.closer()?), self.openings(opener)].concat()
            }
            (Some(unclosed), Some(unopened)) => {
                let closers = self.changes(unopened.closer()?, unclosed.closer()?);
                [closers, self.changes(unclosed, unopened)].concat()
            }
        })
    }

    fn tokens(&self) -> impl DoubleEndedIterator<Item = &Token> + Clone {
        self.lines.iter().copied().flatten()
    }

    /// The lines whose own brackets do not pair up. A long block has few of them.
    fn suspect_lines(&self) -> impl DoubleEndedIterator<Item = &[Token]> {
        self.lines.iter().copied().filter(|line| balance(line.iter()) != [0; 3])
    }

    /// The tokens of this kind on the suspect lines, from the last to the first.
    fn suspects(&self, kind: Kind) -> impl Iterator<Item = Span> {
        self.suspect_lines().flatten().rev().filter(move |it| it.0 == kind).map(|it| it.1)
    }

    /// Inserts all the missing closers after one token.
    fn closings(&self) -> Option<Vec<Fix>> {
        let mut open: Vec<Kind> = Vec::new();
        for &(kind, _) in self.tokens() {
            if let Some(closer) = kind.closer() {
                open.push(closer);
            } else if kind.is_closer() {
                open.remove(open.iter().rposition(|&it| it == kind)?);
            }
        }
        let closers: String = open.into_iter().rev().map(Kind::text).collect();
        let inner = self.suspect_lines().flatten().rev();
        let line_ends = self.lines.iter().rev().filter_map(|line| line.last());
        let insert = |&(_, span): &Token| Fix {
            title: format!("Insert `{closers}` after {}", self.with_word(span)),
            span: Span::new(span.end, span.end),
            replacement: closers.clone(),
        };
        let last = self.tokens().next_back()?;
        let at_end = self.close_at_end(insert(last));
        Some([at_end].into_iter().chain(inner.chain(line_ends).take(GUESSES).map(insert)).collect())
    }

    /// Lays out a closer at the end of the statement as the formatter would.
    fn close_at_end(&self, fix: Fix) -> Fix {
        let text = &self.file.text;
        if self.lines.len() > 1 && self.lines[0].last().is_some_and(|it| it.0.closer().is_some()) {
            let rest = &text[fix.span.end..];
            let end = fix.span.end + rest.find(['\n', '\r']).unwrap_or(rest.len());
            let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let replacement = format!("{newline}{}", fix.replacement);
            Fix { span: Span::new(end, end), replacement, ..fix }
        } else if fix.replacement == "}" {
            Fix { replacement: " }".into(), ..fix }
        } else {
            fix
        }
    }

    /// Inserts `opener` between two tokens.
    fn openings(&self, opener: Kind) -> Vec<Fix> {
        let (bracket, text) = (opener.text(), &self.file.text);
        let before = |span: Span, start, replacement: &str| Fix {
            title: format!("Insert `{bracket}` before {}", shown(text, span)),
            span: Span::new(start, span.start),
            replacement: replacement.into(),
        };
        // A block opens after `traces t`, and a list or a call may open at the end of the first line.
        let first = self.lines[0];
        let header = if opener == Kind::OpenBrace { first.get(1) } else { first.last() };
        let header = header.map(|&(kind, span)| Fix {
            title: format!("Insert `{bracket}` after {}", shown(text, span)),
            span: Span::new(span.end, span.end),
            replacement: match opener == Kind::OpenBrace || kind.is_infix() {
                true => format!(" {bracket}"),
                false => bracket.into(),
            },
        });
        let (mut calls, mut others) = (Vec::new(), Vec::new());
        for line in self.suspect_lines().take(GUESSES).chain([first]) {
            others.push(before(line[0].1, line[0].1.start, bracket));
            for pair in line.windows(2).take(GUESSES) {
                let [(kind, left), (next, right)] = [pair[0], pair[1]];
                let is_bound = matches!(next, Kind::Number | Kind::Range);
                match kind {
                    Kind::Unary(_) if opener == Kind::OpenBracket && !is_bound => {}
                    Kind::Name | Kind::Unary(_) | Kind::CloseBracket => {
                        calls.push(before(right, left.end, bracket));
                    }
                    _ => others.push(before(right, right.start, bracket)),
                }
            }
        }
        header.into_iter().chain(calls).chain(others).collect()
    }

    /// Removes one bracket of this kind, or a run of them.
    fn removals(&self, kind: Kind) -> Vec<Fix> {
        let extra = balance(self.tokens()).iter().map(|it| it.unsigned_abs()).sum::<usize>();
        let spans: Vec<_> = self.suspects(kind).take(GUESSES).collect();
        let runs = spans.windows(extra).map(|run| run[extra - 1].to(run[0]));
        runs.filter(|run| run.range().len() == extra).map(|run| self.removal(run)).collect()
    }

    fn removal(&self, span: Span) -> Fix {
        let (before, after) = (&self.file.text[..span.start], &self.file.text[span.end..]);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        // The words on either side of the removed bracket must not join into one word.
        let joins = before.ends_with(is_word) && after.starts_with(is_word);
        let is_last = after.is_empty() || after.starts_with(['\n', '\r']);
        let start = if is_last { before.trim_end().len() } else { span.start };
        Fix {
            title: format!("Remove the {}", self.describe(span)),
            span: Span::new(start.max(self.lines[0][0].1.start), span.end),
            replacement: if joins { " " } else { "" }.into(),
        }
    }

    fn changes(&self, from: Kind, to: Kind) -> Vec<Fix> {
        let change = |span| Fix {
            title: format!("Change the {} to `{}`", self.describe(span), to.text()),
            span,
            replacement: to.text().into(),
        };
        self.suspects(from).take(GUESSES).map(change).collect()
    }

    /// Shows the token at `span`. A bracket is shown with the word before it, as in `grant)`.
    fn with_word(&self, span: Span) -> String {
        shown(&self.file.text, self.word_before(span.end).unwrap_or(span).to(span))
    }

    /// The last token on the line before `offset` that is not a bracket.
    fn word_before(&self, offset: usize) -> Option<Span> {
        let tokens = self.file.tokens();
        let earlier = &tokens[..tokens.partition_point(|(_, it)| it.start < offset)];
        let word = earlier.iter().rfind(|(kind, _)| !kind.is_closer() && kind.closer().is_none());
        word.filter(|it| it.0 != Kind::Newline).map(|it| it.1)
    }

    /// Names the brackets at `span` by the word before them, as in "`)` after `grant`".
    fn describe(&self, span: Span) -> String {
        let text = &self.file.text;
        match self.word_before(span.start) {
            Some(word) => format!("{} after {}", shown(text, span), shown(text, word)),
            None => format!("{} on line {}", shown(text, span), self.file.line(span.start)),
        }
    }
}
