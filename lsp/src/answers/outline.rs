//! Answers about a spec's layout: its outline, folds, links and formatting.

use std::collections::HashSet;
use std::path::PathBuf;

use spoor_dsl::syntax::{Body, ExprKind, File};
use spoor_dsl::{FileId, Function, Kind, Meaning, Program, Span, StatementId};
use spoor_engine::wording::one_line;
use spoor_model::spelling;

use super::symbols::{self, Role, Symbol};
use super::{Class, Edit};

/// The most characters of an assertion that the outline shows.
const WIDTH: usize = 80;

pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) detail: Option<&'static str>,
    pub(crate) class: Class,
    pub(crate) span: Span,
    pub(crate) name_span: Span,
    pub(crate) children: Vec<Entry>,
}

pub(crate) struct Fold {
    pub(crate) span: Span,
    pub(crate) is_comment: bool,
}

pub(crate) fn outline(program: &Program) -> Vec<Entry> {
    let file = &program.root().file;
    let entries = program.statements(FileId::ROOT).map(|(id, statement)| {
        let (span, name) = (statement.span, statement.name.as_ref());
        Entry {
            name: name.map_or_else(|| one_line(file.slice(span), WIDTH), |name| name.text.clone()),
            detail: name.map(|_| statement.keyword.word()),
            class: name.map_or(Class::Keyword, |_| Class::of(statement)),
            span,
            name_span: name.map_or(span, |name| name.span),
            children: members(program, id),
        }
    });
    entries.collect()
}

/// The states of an automaton, or the named traces of a set.
fn members(program: &Program, id: StatementId) -> Vec<Entry> {
    let mut states = HashSet::new();
    let definitions =
        symbols::in_statement(program, id).into_iter().filter(|it| it.role == Role::Definition);
    let entries = definitions.filter_map(|found| {
        let (name, span) = match (found.symbol, &program.statement(id).body) {
            (Symbol::State(_, name), _) if states.insert(name) => (name, found.span),
            (Symbol::Trace(_, index), Body::Traces(block)) => {
                (block.lines()[index].name.as_ref()?.text.as_str(), block.spans[index])
            }
            _ => return None,
        };
        let (name, children) = (spelling::name(name).into(), Vec::new());
        Some(Entry {
            name,
            detail: None,
            class: Class::Member,
            span,
            name_span: found.span,
            children,
        })
    });
    entries.collect()
}

/// Statements and runs of comments that take several lines. A closing bracket stays in view.
pub(crate) fn folds(file: &File) -> Vec<Fold> {
    let mut folds: Vec<Fold> = Vec::new();
    let lines = file.tokens().split(|(kind, _)| *kind == Kind::Newline);
    for line in lines {
        let &[(Kind::Comment, span)] = line else { continue };
        match folds
            .last_mut()
            .filter(|above| file.line(above.span.end) + 1 == file.line(span.start))
        {
            Some(above) => above.span = above.span.to(span),
            None => folds.push(Fold { span, is_comment: true }),
        }
    }
    for statement in &file.statements {
        let end = match *file.tokens_in(statement.span) {
            [.., (Kind::Newline, line_end), (last, _)] if last.is_closer() => line_end.start,
            _ => statement.span.end,
        };
        folds.push(Fold { span: Span::new(statement.span.start, end), is_comment: false });
    }
    folds.retain(|fold| file.line(fold.span.start) < file.line(fold.span.end));
    folds.sort_by_key(|fold| fold.span);
    folds
}

/// The imported or loaded paths that lead to a file, each with the span inside its quotes.
pub(crate) fn links(program: &Program) -> Vec<(Span, PathBuf)> {
    let mut written = Vec::new();
    for (id, statement) in program.statements(FileId::ROOT) {
        if let Body::Import(path) = &statement.body {
            written.push((path.span, &path.text));
        }
        for (expr, meaning) in statement.exprs.iter().zip(&program.checked(id).meanings) {
            if let Meaning::Builtin(Function::Load | Function::LoadRules) = meaning
                && let Some(&first) = expr.kind.operands().first()
                && let ExprKind::String(path) = &statement.exprs[first].kind
            {
                written.push((statement.exprs[first].span, path));
            }
        }
    }
    let links = written.into_iter().map(|(span, path)| {
        (Span::new(span.start + 1, span.end - 1), program.root().resolve(path))
    });
    links.filter(|(_, path)| path.is_file()).collect()
}

/// What the formatter changes, as one edit of whole lines.
pub(crate) fn formatted(file: &File) -> Option<Edit> {
    let (old, new) = (&*file.text, spoor_dsl::format(file));
    let same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize =
        old.split_inclusive('\n').zip(new.split_inclusive('\n')).map_while(same).sum();
    let (old, new) = (&old[start..], &new[start..]);
    let pairs = old.split_inclusive('\n').rev().zip(new.split_inclusive('\n').rev());
    let kept: usize = pairs.map_while(same).sum();
    let span = Span::new(start, start + old.len() - kept);
    (old != new).then(|| Edit { span, text: new[..new.len() - kept].into() })
}
