//! The formatter. It works on tokens, so it keeps comments and the author's line breaks.

use spoor_model::{Unary, limits};

use crate::syntax::{AutomatonLineKind, Body, File};
use crate::{Kind, Span, Token};

const INDENT: usize = 2;

/// The text with standard spacing, indentation and operators. Lines that do not parse stay as they are.
pub fn format(file: &File) -> String {
    if file.text.len() > limits::SPEC_BYTES {
        return file.text.to_string();
    }
    let mut layout = Layout {
        file,
        open: Vec::new(),
        continued: false,
        follows_operand: false,
        columns: prob_offsets(file),
    };
    let mut lines: Vec<Line> = Vec::new();
    let mut start = 0;
    for tokens in file.tokens().split_inclusive(|(kind, _)| *kind == Kind::Newline) {
        let (tokens, end) = match tokens {
            [code @ .., (Kind::Newline, end)] => (code, *end),
            _ => (tokens, Span::new(file.text.len(), file.text.len())),
        };
        let span = Span::new(std::mem::replace(&mut start, end.end), end.start);
        let line = match is_broken(file, span, tokens) {
            true => Line { code: file.slice(span).into(), is_verbatim: true, ..Line::default() },
            false => layout.line(tokens),
        };
        if !line.is_blank() || lines.last().is_some_and(|before| !before.is_blank()) {
            lines.push(line);
        }
    }
    lines.pop_if(|line| line.is_blank());
    join_aligned(&mut lines, |line| &mut line.weights, 1);
    join_aligned(&mut lines, |line| &mut line.comment, 2);
    let first_break = file.tokens().iter().find(|(kind, _)| *kind == Kind::Newline);
    let newline = if first_break.is_some_and(|&(_, span)| file.slice(span) == "\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    lines.iter().flat_map(|line| [line.code.as_str(), newline]).collect()
}

/// Whether the `line` with these `tokens` is in a statement that does not parse, or has code that is in no statement.
fn is_broken(file: &File, line: Span, tokens: &[Token]) -> bool {
    let next = file.statements.partition_point(|statement| statement.span.end <= line.start);
    match file.statements.get(next).filter(|statement| statement.span.start <= line.end) {
        Some(statement) => matches!(statement.body, Body::Broken),
        None => tokens.iter().any(|(kind, _)| *kind != Kind::Comment),
    }
}

/// A line, split into the parts that are aligned with those of neighbouring lines.
#[derive(Default)]
struct Line {
    code: String,
    /// An edge's `prob` and what follows.
    weights: String,
    /// A comment after code.
    comment: String,
    /// Whether `code` is the whole line as it was written.
    is_verbatim: bool,
}

impl Line {
    fn is_blank(&self) -> bool {
        self.code.is_empty() && !self.is_verbatim
    }
}

struct Layout<'a> {
    file: &'a File,
    open: Vec<Open>,
    /// The last line ended with an operator.
    continued: bool,
    follows_operand: bool,
    /// Where each edge's `prob` starts, in order.
    columns: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Open {
    role: Role,
    /// The indentation of the line that the bracket is on.
    indent: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Block,
    PrefixBound,
    InfixBound,
    /// A `-` between two operands.
    Subtraction,
    Other,
}

impl Layout<'_> {
    fn line(&mut self, tokens: &[Token]) -> Line {
        let mut line = Line::default();
        let Some(&(first, _)) = tokens.first() else { return line };
        let indent = match self.open.last() {
            Some(open) if first.is_closer() => open.indent,
            Some(open) => {
                open.indent + INDENT * (1 + usize::from(self.continued && open.role == Role::Block))
            }
            None => INDENT * usize::from(self.continued),
        };
        line.code = " ".repeat(indent);
        // The previous token, and the role of the bracket that it opens or closes.
        let mut before: Option<(Kind, Role)> = None;
        for &(kind, span) in tokens {
            let text = kind.spelling().unwrap_or_else(|| self.file.slice(span));
            if kind == Kind::Comment {
                (if before.is_some() { &mut line.comment } else { &mut line.code })
                    .push_str(text.trim_end());
                continue;
            }
            let role = self.bracket(kind, before.map(|(kind, _)| kind), indent);
            let starts_weights =
                before.is_some() && self.columns.binary_search(&span.start).is_ok();
            let out = if starts_weights || !line.weights.is_empty() {
                &mut line.weights
            } else {
                &mut line.code
            };
            if !starts_weights && before.is_some_and(|before| is_spaced(before, (kind, role))) {
                out.push(' ');
            }
            out.push_str(text);
            self.continued = kind.is_infix() || (kind.is_closer() && role == Role::InfixBound);
            self.follows_operand = kind.ends_operand() && role == Role::Other;
            before = Some((kind, role));
        }
        line
    }

    fn bracket(&mut self, kind: Kind, before: Option<Kind>, indent: usize) -> Role {
        let is_in_block = self.open.first().is_some_and(|open| open.role == Role::Block);
        let role = match (kind, before) {
            _ if kind.is_closer() => return self.open.pop().map_or(Role::Other, |open| open.role),
            (Kind::OpenBrace, _) if self.open.is_empty() => Role::Block,
            (Kind::OpenBracket, Some(Kind::Binary(op))) if op.takes_bound() => Role::InfixBound,
            (Kind::OpenBracket, Some(before)) if before.takes_bound() => Role::PrefixBound,
            (Kind::Minus, _) if self.follows_operand && !is_in_block => Role::Subtraction,
            _ => Role::Other,
        };
        if kind.closer().is_some() {
            self.open.push(Open { role, indent });
        }
        role
    }
}

fn is_spaced((left, left_role): (Kind, Role), (right, right_role): (Kind, Role)) -> bool {
    match (left, right) {
        (Kind::OpenBrace, Kind::CloseBrace) => false,
        (Kind::OpenBrace, _) => left_role == Role::Block,
        (_, Kind::CloseBrace) => right_role == Role::Block,
        (Kind::OpenParen | Kind::OpenBracket | Kind::Range | Kind::Unary(Unary::Not), _) => false,
        (
            _,
            Kind::CloseParen
            | Kind::CloseBracket
            | Kind::Comma
            | Kind::Colon
            | Kind::Semicolon
            | Kind::Range,
        ) => false,
        (Kind::Dot, _) | (_, Kind::Dot) => false,
        (Kind::Minus, Kind::Number) => left_role == Role::Subtraction,
        (Kind::Name | Kind::String | Kind::Unary(_) | Kind::CloseBrace, Kind::OpenParen) => false,
        (Kind::CloseBracket, Kind::OpenParen) => left_role != Role::PrefixBound,
        (_, Kind::OpenBracket) => right_role == Role::Other,
        _ => true,
    }
}

/// Where the keyword `prob` starts in each edge and `count` line. A state or a symbol may have the same name.
fn prob_offsets(file: &File) -> Vec<usize> {
    let blocks = file.statements.iter().filter_map(|statement| match &statement.body {
        Body::Automaton(lines) => Some(lines),
        _ => None,
    });
    let edges = blocks.flatten().filter(|line| {
        matches!(line.kind, AutomatonLineKind::Edge { .. } | AutomatonLineKind::Count { .. })
    });
    let last_prob = |edge: Span| {
        file.tokens_in(edge)
            .iter()
            .rfind(|&&(_, span)| file.slice(span) == "prob")
            .map(|(_, span)| span.start)
    };
    edges.filter_map(|line| last_prob(line.span)).collect()
}

/// Appends each line's `part` to its code. The parts of consecutive lines are aligned in one
/// column.
fn join_aligned(lines: &mut [Line], part: fn(&mut Line) -> &mut String, gap: usize) {
    let mut parts: Vec<_> =
        lines.iter_mut().map(|line| (std::mem::take(part(line)), &mut line.code)).collect();
    for run in parts.split_mut(|(part, _)| part.is_empty()) {
        // One very long line should not push its neighbours' parts out of sight.
        let widths = run.iter().map(|(_, code)| code.chars().count());
        let column = widths.filter(|&width| width <= 80).max().unwrap_or(0);
        for (part, code) in run {
            code.push_str(&" ".repeat(column.saturating_sub(code.chars().count()) + gap));
            code.push_str(part);
        }
    }
}
