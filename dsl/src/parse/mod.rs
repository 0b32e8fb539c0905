//! The parser. It lexes the text, splits the tokens into statements and parses each statement
//! separately.

mod atoms;
mod blocks;
mod expression;
mod lexer;
mod mistakes;
mod soft;
mod split;
mod waits;

use std::sync::{Arc, OnceLock};

use atoms::Rule;
use chumsky::Parser as _;
use chumsky::input::Input as _;
use expression::Exprs;
pub(crate) use mistakes::{meant_operator, shown};
use split::Chunk;
use spoor_model::limits;

use crate::syntax::{Body, File, Name, Statement, TraceBlock, TraceLine};
use crate::{Diagnostic, Keyword, Kind, Span, Token};

/// Parses a spec. Any text gives a tree, and all errors are in the tree's diagnostics.
pub fn parse(text: impl Into<Arc<str>>) -> File {
    parse_lines(text.into(), false)
}

/// Like [`parse`], but a line with no keyword is a formula without a name, as on the command line.
pub fn parse_formulae(text: impl Into<Arc<str>>) -> File {
    parse_lines(text.into(), true)
}

impl File {
    /// All tokens, including comments and line breaks. The text is lexed again on first use, since
    /// only editors and the formatter need the tokens.
    pub fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| {
            let mut tokens: Vec<_> =
                lexer::lex(within_limit(&self.text), 0, &mut Vec::new()).collect();
            for &(kind, word) in &self.soft_words {
                let at = tokens.partition_point(|(_, span)| span.start < word.start);
                tokens[at].0 = kind;
            }
            tokens
        })
    }

    /// The tokens that lie within `span`.
    pub fn tokens_in(&self, span: Span) -> &[Token] {
        let all = self.tokens();
        let rest = &all[all.partition_point(|(_, it)| it.start < span.start)..];
        &rest[..rest.partition_point(|(_, it)| it.end <= span.end)]
    }
}

impl TraceBlock {
    /// Parses one line of the block again, without caching the result.
    pub fn line(&self, index: usize) -> TraceLine {
        let tokens = line_tokens(&self.text, self.spans[index]);
        run(&self.text, &blocks::trace_line(&self.text), &tokens, true, &mut Vec::new())
            .expect("the line was parsed before")
    }

    /// Parses all the lines of the block, and caches them for later calls.
    pub fn lines(&self) -> &[TraceLine] {
        self.lines.get_or_init(|| (0..self.spans.len()).map(|index| self.line(index)).collect())
    }
}

fn parse_lines(text: Arc<str>, bare_formulae: bool) -> File {
    let (mut diagnostics, mut bad_tokens) = (Vec::new(), Vec::new());
    let source = within_limit(&text);
    if source.len() < text.len() {
        let error = Diagnostic::error(
            Span::default(),
            format!("a spec is limited to {} MiB", limits::SPEC_BYTES >> 20),
        );
        diagnostics.push(error.hint("keep large trace sets in a CSV file, and `load` it"));
    }
    let mut chunks = split::split(source, lexer::lex(source, 0, &mut bad_tokens), &mut diagnostics);
    let mut soft_words = Vec::new();
    for chunk in &mut chunks {
        soft_words.extend(mark_keyword(source, &mut chunk.tokens, bare_formulae));
        soft_words.append(&mut chunk.soft_words.marked);
    }
    diagnostics.splice(..0, bad_tokens);
    let exprs = Exprs::default();
    let mut parser = Parser {
        text: &text,
        exprs: &exprs,
        statement: expression::statement(&text, &exprs),
        bare_formula: bare_formulae.then(|| expression::bare_formula(&text, &exprs)),
        diagnostics: &mut diagnostics,
    };
    let statements = chunks.iter().filter_map(|chunk| parser.statement(chunk)).collect();
    drop(parser);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    let breaks =
        source.match_indices(['\n', '\r']).filter(|&(at, _)| !source[at..].starts_with("\r\n"));
    File {
        line_starts: [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect(),
        text,
        tokens: OnceLock::new(),
        soft_words,
        statements,
        diagnostics,
    }
}

/// Returns `text`, or an empty string if `text` is over the size limit.
fn within_limit(text: &str) -> &str {
    if text.len() > limits::SPEC_BYTES { "" } else { text }
}

/// Marks a leading `known` or `let` as a keyword, unless it could be the start of a bare formula.
fn mark_keyword(text: &str, tokens: &mut [Token], bare_formulae: bool) -> Option<Token> {
    if let [(kind @ Kind::Name, span), rest @ ..] = tokens
        && let Some(keyword) = Keyword::unreserved(&text[span.range()])
        && (!bare_formulae || matches!(rest, [(Kind::Name | Kind::String, _), ..]))
    {
        *kind = Kind::Keyword(keyword);
        return Some((*kind, *span));
    }
    None
}

struct Parser<'a> {
    text: &'a Arc<str>,
    exprs: &'a Exprs,
    statement: Rule<'a, Body>,
    bare_formula: Option<Rule<'a, Body>>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn statement(&mut self, chunk: &'a Chunk) -> Option<Statement> {
        let tokens = &chunk.tokens[..];
        let (&(first, start), &(_, last)) = (tokens.first()?, tokens.last()?);
        let (keyword, rule) = match (first, &self.bare_formula) {
            (Kind::Keyword(keyword), _) => (keyword, self.statement.clone()),
            (_, Some(rule)) => (Keyword::Formula, rule.clone()),
            _ if first == Kind::Invalid || (first.is_closer() && chunk.is_refused) => return None,
            _ => {
                self.diagnostics.push(mistakes::no_statement(self.text, tokens));
                return None;
            }
        };
        let name = match *tokens {
            [(Kind::Keyword(_), _), (Kind::Name, span), ..] if keyword.declares() => {
                Some(Name { text: self.text[span.range()].into(), span })
            }
            _ => None,
        };
        let body = match chunk.after_block() {
            _ if chunk.is_refused => None,
            Some(rest) => self.block(keyword, &chunk.lines, rest),
            None => run(self.text, &rule, tokens, false, self.diagnostics),
        };
        let exprs = self.exprs.take();
        let (body, exprs) = body.map_or((Body::Broken, Vec::new()), |body| (body, exprs));
        let end = chunk.lines.last().map_or(last, |&line| line.max(last));
        Some(Statement { keyword, span: start.to(end), name, body, exprs })
    }

    /// Parses each of a block's `lines`. The `rest` of the statement starts at its closing brace.
    fn block(&mut self, keyword: Keyword, lines: &[Span], rest: &[Token]) -> Option<Body> {
        let (text, mut edges, mut is_sound) = (self.text, Vec::new(), true);
        for &span in lines {
            let tokens = line_tokens(text, span);
            is_sound &= if keyword == Keyword::Traces {
                run(text, &blocks::trace_line(text), &tokens, true, self.diagnostics).is_some()
            } else {
                let edge =
                    run(text, &blocks::automaton_line(text), &tokens, true, self.diagnostics);
                edge.map(|edge| edges.push(edge)).is_some()
            };
        }
        if let Some(&(_, span)) = rest.get(1) {
            let message =
                format!("expected the end of the line, found {}", mistakes::shown(text, span));
            self.diagnostics
                .push(Diagnostic::error(span, message).hint("a block ends its statement"));
            return None;
        }
        is_sound.then(|| match keyword {
            Keyword::Traces => Body::Traces(TraceBlock {
                text: Arc::clone(text),
                spans: lines.to_vec(),
                lines: OnceLock::new(),
            }),
            _ => Body::Automaton(edges),
        })
    }
}

/// The tokens of a block's line, which may go on over several lines of text.
fn line_tokens(text: &str, line: Span) -> Vec<Token> {
    let mut reported = Vec::new();
    let tokens = lexer::lex(&text[..line.end], line.start, &mut reported);
    tokens.filter(|(kind, _)| !matches!(kind, Kind::Comment | Kind::Newline)).collect()
}

fn run<'a, T>(
    text: &str,
    rule: &Rule<'a, T>,
    tokens: &'a [Token],
    in_block: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<T> {
    if tokens.iter().any(|(kind, _)| *kind == Kind::Invalid) {
        return None;
    }
    let end = tokens.last()?.1.end;
    let (output, mistakes) =
        rule.parse(tokens.split_token_span(Span::new(end, end))).into_output_errors();
    let mut found: Vec<_> = mistakes
        .iter()
        .map(|mistake| mistakes::describe(text, tokens, in_block, mistake))
        .collect();
    found.dedup_by_key(|diagnostic| diagnostic.span);
    diagnostics.extend(found);
    output.filter(|_| mistakes.is_empty())
}
