//! Renders a statement's source, and the comments before it.

use maud::{Markup, html};
use spoor_dsl::{Kind, Span, StatementId, Token};
use spoor_model::spelling::{counted, visible};

use super::View;
use crate::prose::prose;

/// How much of a statement is shown.
const LINES: usize = 14;
const BYTES: usize = 2_000;

impl View<'_> {
    pub(super) fn source(&self, id: StatementId) -> Markup {
        let (file, statement) = (&self.run.program.root().file, self.run.program.statement(id));
        let Span { start, end } = statement.span;
        let fits = |(_, span): &&Token| {
            span.end - start <= BYTES && file.line(span.end) < file.line(start) + LINES
        };
        let shown: Vec<_> = file.tokens_in(statement.span).iter().take_while(fits).collect();
        let cut = shown.last().map_or(start, |(_, span)| span.end);
        let gaps = [start].into_iter().chain(shown.iter().map(|(_, span)| span.end));
        let class = |&(kind, span): &Token| match kind {
            _ if statement.name.as_ref().is_some_and(|name| name.span == span) => Some("declared"),
            Kind::Keyword(_)
            | Kind::Verb(_)
            | Kind::Where
            | Kind::Without
            | Kind::By
            | Kind::As
            | Kind::When
            | Kind::After
            | Kind::Ends => Some("keyword"),
            Kind::Unary(_) | Kind::Binary(_) | Kind::Relation(_) => Some("operator"),
            Kind::String | Kind::Number | Kind::True | Kind::False | Kind::Last => Some("literal"),
            Kind::Comment => Some("faint"),
            _ => None,
        };
        let hidden = file.line(end) - file.line(cut);
        html! {
            code.source {
                @for (&token, gap) in shown.iter().zip(gaps) {
                    (printable(file.slice(Span::new(gap, token.1.start))))
                    @let text = printable(file.slice(token.1));
                    @match class(token) { Some(class) => span class=(class) { (text) }, None => (text) }
                }
                @if cut < end {
                    span.faint { @if hidden > 0 { "\n… " (counted(hidden, "more line")) } @else { " …" } }
                }
            }
        }
    }

    /// Renders the whole-line comments between a statement and the previous one, as a paragraph for
    /// each block. If `id` is `None`, it renders the comments after the last statement.
    pub(crate) fn commentary(&self, id: Option<StatementId>) -> Markup {
        let file = &self.run.program.root().file;
        let index = id.map_or(file.statements.len(), |id| id.index);
        let after = index.checked_sub(1).map(|index| file.statements[index].span.end);
        let end = file.statements.get(index).map_or(file.text.len(), |next| next.span.start);
        let between = file.tokens_in(Span::new(after.unwrap_or(0), end));
        let comments: Vec<_> = between
            .iter()
            .filter(|(kind, _)| *kind == Kind::Comment)
            .map(|&(_, span)| {
                (file.line(span.start), file.slice(span).trim_start_matches('#').trim())
            })
            .filter(|&(line, text)| {
                !text.is_empty() && after.is_none_or(|end| line > file.line(end))
            })
            .collect();
        html! {
            @for block in comments.chunk_by(|a, b| a.0 + 1 == b.0) {
                p.commentary { (prose(&printable(&block.iter().map(|line| line.1).collect::<Vec<_>>().join(" ")))) }
            }
        }
    }
}

/// Escapes invisible characters, but keeps line breaks and turns tabs into spaces.
fn printable(text: &str) -> String {
    let line = |line: &str| visible(&line.trim_end_matches('\r').replace('\t', "  "));
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
