//! Completion at a cursor.

mod blocks;
mod data;
mod expressions;
mod operands;
mod snippets;
mod suggestions;

use std::collections::BTreeSet;

use spoor_dsl::{Keyword, Kind, Span, Takes};
use spoor_engine::is_spec;
use spoor_model::Budget;
use spoor_model::spelling::quoted;
pub(crate) use suggestions::Suggestions;

use super::context::Context;
use super::cursor::Cursor;
use super::{Class, Page, glossary};
use crate::workspace::View;

/// The most entries in one response. A longer list is filtered by the typed text and marked as
/// incomplete, so that the editor asks again.
const MOST: usize = 500;

pub(crate) struct Completions {
    /// The text that each entry replaces.
    pub(crate) span: Span,
    /// The likeliest entry comes first.
    pub(crate) entries: Vec<Completion>,
    pub(crate) is_partial: bool,
}

pub(crate) struct Completion {
    pub(crate) text: String,
    /// The text that the typed word is matched against.
    pub(crate) key: String,
    /// `None` for a path.
    pub(crate) class: Option<Class>,
    pub(crate) detail: Option<String>,
    pub(crate) documentation: Page,
    /// A statement with fields to fill in, which is inserted in place of `text`.
    pub(crate) snippet: Option<&'static str>,
    /// Whether the entry is offered only after the first letter of a word, because it is seldom
    /// wanted here.
    needs_letter: bool,
}

impl Completion {
    fn new(text: impl Into<String>, class: Class) -> Self {
        let text = text.into();
        Self {
            key: text.clone(),
            text,
            class: Some(class),
            detail: None,
            documentation: Page::default(),
            snippet: None,
            needs_letter: false,
        }
    }

    fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    fn documented(self, documentation: Option<impl Into<String>>) -> Self {
        Self { documentation: documentation.map(Page::documenting).unwrap_or_default(), ..self }
    }

    fn word(kind: Kind) -> Self {
        Self::new(kind.text(), Class::Keyword).documented(glossary::meaning(kind))
    }

    /// An entry for a name from the data. It inserts `written`, or the quoted name if the user has
    /// typed an opening quote.
    fn datum(cursor: &Cursor<'_>, name: &str, written: String, class: Class) -> Self {
        match cursor.in_string() {
            true => Self::new(quoted(name), class),
            false => Self { key: name.into(), ..Self::new(written, class) },
        }
    }
}

/// The completions at `offset`. A request is `unprompted` if a trigger character, such as a space,
/// caused it. Such a request gets entries only in a word or a string, after a dot, or after the `=`
/// of a formula.
pub(crate) fn complete(
    view: &View,
    offset: usize,
    unprompted: bool,
    suggestions: &Suggestions,
    budget: &Budget,
) -> Option<Completions> {
    let cursor = Cursor::new(view.file(), offset)?;
    let typed = view.file().slice(Span::new(cursor.word.start, offset));
    if is_path(view, &cursor) {
        return paths(view, &cursor, typed);
    }
    let kinds: Vec<_> = cursor.before.iter().take(4).map(|&(kind, _)| kind).collect();
    let starts_formula = kinds == [Kind::Keyword(Keyword::Formula), Kind::Name, Kind::Equals];
    let follows_dot = cursor.previous() == Some(Kind::Dot);
    if unprompted && typed.is_empty() && !starts_formula && !follows_dot {
        return None;
    }
    let mut entries = match (cursor.keyword(), starts_formula) {
        (None, _) if kinds.is_empty() => statement_starts(&cursor),
        (None | Some(Keyword::Import), _) => return None,
        (Some(Keyword::Known), _) => data::named(view, &cursor),
        _ if cursor.in_block() => blocks::complete(view, &cursor),
        (_, true) => {
            let mut learned = suggestions.offer(view, typed.is_empty().then_some(budget));
            learned.extend(expressions::complete(view, &cursor));
            learned
        }
        _ => expressions::complete(view, &cursor),
    };
    entries.retain(|entry| !cursor.in_string() || entry.text.starts_with('"'));
    let count = entries.len();
    entries.retain(|entry| !(entry.needs_letter && typed.is_empty()));
    let is_partial = entries.len() < count;
    let found = Completions::new(cursor.word, entries, typed.trim_start_matches(['"', '\'']));
    Some(Completions { is_partial: found.is_partial || is_partial, ..found })
}

impl Completions {
    fn new(span: Span, mut entries: Vec<Completion>, typed: &str) -> Self {
        let (is_partial, typed) = (entries.len() > MOST, typed.to_lowercase());
        entries.retain(|entry| !is_partial || entry.key.to_lowercase().contains(&typed));
        entries.truncate(MOST);
        Self { span, entries, is_partial }
    }
}

/// The keywords, and on a line with no other code the snippets too.
fn statement_starts(cursor: &Cursor<'_>) -> Vec<Completion> {
    let rest = cursor.file.text[cursor.word.end..].trim_start_matches([' ', '\t']);
    let is_alone = rest.is_empty() || rest.starts_with(['\n', '\r', '#']);
    let keywords = Keyword::ALL.into_iter().map(|it| Completion::word(Kind::Keyword(it)));
    keywords.chain(snippets::statements().filter(|_| is_alone)).collect()
}

fn is_path(view: &View, cursor: &Cursor<'_>) -> bool {
    let loads = || {
        let call = Context::new(cursor, view.program()).call.filter(|call| call.option.is_none());
        call.and_then(|call| call.parameter()).is_some_and(|it| it.takes == Takes::Text)
    };
    cursor.in_string() && (cursor.keyword() == Some(Keyword::Import) || loads())
}

/// The files and folders that complete a path. `typed` is the path so far, with its opening quote.
fn paths(view: &View, cursor: &Cursor<'_>, typed: &str) -> Option<Completions> {
    let name_start = typed.rfind('/').unwrap_or(0) + 1;
    let folder = view.program().root().resolve(&typed[1..name_start]);
    let is_import = cursor.keyword() == Some(Keyword::Import);
    let name = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
        let is_plain = !name.starts_with('.') && quoted(&name).len() == name.len() + 2;
        let is_wanted =
            path.is_dir() || (is_spec(&path) == is_import && path != view.snapshot.buffer.path);
        (is_plain && is_wanted).then(|| name + if path.is_dir() { "/" } else { "" })
    };
    let names: BTreeSet<_> = folder.read_dir().ok()?.flatten().filter_map(name).collect();
    let entries = names
        .into_iter()
        .map(|name| Completion { class: None, ..Completion::new(name, Class::String) });
    let is_closed = cursor.word.end > cursor.word.start + typed.len();
    let span = Span::new(cursor.word.start + name_start, cursor.word.end - usize::from(is_closed));
    Some(Completions::new(span, entries.collect(), &typed[name_start..]))
}
