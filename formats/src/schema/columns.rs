//! Finds columns among the first rows of a file, by name or by what they hold.

use std::cell::RefCell;

use spoor_model::number::is_missing;
use spoor_model::spelling::TRACE_PREFIX;

use super::shape::Shape;
use crate::cells::plain;
use crate::error::{Error, Result, listed, nearest, shown};
use crate::options::Options;
use crate::table::{Table, TextColumn};

/// How many values of a column are examined.
const SAMPLE: usize = 1_000;

pub(super) struct Columns<'a> {
    pub(super) shape: &'a Shape,
    pub(super) options: &'a Options,
    table: &'a Table,
    /// Each column's normalised name, and its cells.
    plain: Vec<String>,
    cells: Vec<TextColumn>,
    unseen: RefCell<Vec<(&'static str, String)>>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(table: &'a Table, shape: &'a Shape, options: &'a Options) -> Self {
        let plain = table.names().iter().map(plain).collect();
        let cells = table.names().iter().map(|name| table.texts(&[name], "")).collect();
        Self { shape, options, table, plain, cells, unseen: RefCell::default() }
    }

    /// Whether there are columns to choose from. Without a header, that takes at least one event.
    pub(super) fn are_known(&self) -> bool {
        self.shape.has_header || self.table.has_events()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.table.names().iter()
    }

    pub(super) fn exact(&self, name: &str) -> Option<&'a str> {
        self.table.names().find(name).map(|column| self.table.names().get(column))
    }

    /// The column whose name comes first in `known`. Columns that have values are preferred.
    pub(super) fn best(&self, known: &str) -> Option<&'a str> {
        let mut found = known.split(' ').filter_map(|name| self.by_plain_name(name));
        found.clone().find(|name| self.values(name).next().is_some()).or_else(|| found.next())
    }

    fn by_plain_name(&self, name: &str) -> Option<&'a str> {
        self.all()
            .zip(&self.plain)
            .find(|(_, plain)| *plain == name && !name.is_empty())
            .map(|it| it.0)
    }

    /// A column's first values, without markers for missing values.
    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &str> + Clone + use<'_> {
        let cells = self.table.names().find(name).map(|column| &self.cells[column as usize]);
        let texts = cells.into_iter().flat_map(TextColumn::iter).map(|(_, text)| text);
        texts.filter(|text| !is_missing(text)).take(SAMPLE)
    }

    /// Whether a column's first value passes `test`.
    pub(super) fn holds(&self, name: &str, test: impl Fn(&str) -> bool) -> bool {
        self.values(name).next().is_some_and(test)
    }

    /// A column's name as the file has it.
    pub(super) fn title<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(TRACE_PREFIX).filter(|_| self.shape.is_nested).unwrap_or(name)
    }

    /// Whether an option is `none`, and there is no column of that name.
    pub(super) fn is_none(&self, given: &[String]) -> bool {
        given == ["none"] && self.exact("none").is_none()
    }

    /// The columns that an option names. Without a header, some of them may appear only later.
    pub(super) fn find_all(&self, option: &'static str, given: &[String]) -> Result<Vec<String>> {
        let classifier = self.shape.classifiers.iter().find(|(name, _)| given == [name.as_str()]);
        let names = classifier.map_or(given.to_vec(), |(_, words)| self.classifier_keys(words));
        let found: Vec<_> = names.iter().map(|name| self.find(option, name)).collect();
        let may_come = !self.shape.has_header
            && (matches!(option, "time" | "label") || found.iter().any(Option::is_some));
        let column = |(name, found): (String, Option<&str>)| match found {
            Some(column) => Ok(column.into()),
            None if may_come => {
                self.unseen.borrow_mut().push((option, name.clone()));
                Ok(name)
            }
            None => {
                let classifiers = self.shape.classifiers.iter().map(|(name, _)| name.as_str());
                Err(not_found(
                    option,
                    &name,
                    self.all().map(|it| self.title(it)).chain(classifiers),
                ))
            }
        };
        names.into_iter().zip(found).map(column).collect()
    }

    /// Some tools leave out the quotes around a key with spaces, so the longest known key wins.
    fn classifier_keys(&self, mut words: &[String]) -> Vec<String> {
        let mut keys = Vec::new();
        while !words.is_empty() {
            let is_key = |&count: &usize| self.exact(&words[..count].join(" ")).is_some();
            let (key, rest) = words.split_at((2..=words.len().min(8)).rfind(is_key).unwrap_or(1));
            keys.push(key.join(" "));
            words = rest;
        }
        keys
    }

    fn find(&self, option: &str, name: &str) -> Option<&'a str> {
        let of_traces = format!("{TRACE_PREFIX}{name}");
        let mut spellings = [name, &of_traces];
        if self.shape.is_nested && matches!(option, "case" | "label") {
            spellings.reverse();
        }
        let loosely = || spellings.iter().find_map(|name| self.by_plain_name(&plain(name)));
        spellings.iter().find_map(|name| self.exact(name)).or_else(loosely)
    }

    /// The error for a role for which no column was found.
    pub(super) fn missing(&self, option: &str, purpose: &str, more: &str) -> Error {
        let (noun, titles) = (self.shape.noun(), listed(self.all().map(|name| self.title(name))));
        let hint = match self.plain.len() {
            0 => format!("it has no {noun}s"),
            1 if noun == "column" && option == "activity" => {
                "for a table, give the `activity` option or the `separator` option; for raw text, the `events` option; for an event a line, set the `format` option to `texada`".into()
            }
            _ => format!("name one of {titles} with the `{option}` option{more}"),
        };
        Error::new(format!("cannot tell which {noun} {purpose}")).hint(hint)
    }

    pub(super) fn into_unseen(self) -> Vec<(&'static str, String)> {
        self.unseen.into_inner()
    }
}

/// The error for an option that names none of the `columns`.
pub(crate) fn not_found<'a>(
    option: &str,
    name: &str,
    columns: impl Iterator<Item = &'a str> + Clone,
) -> Error {
    let hint = match nearest(name, columns.clone()) {
        Some(near) => format!("did you mean {}?", shown(near)),
        None => format!("it has {}", listed(columns)),
    };
    Error::new(format!("the `{option}` option names {}, which the log does not have", shown(name)))
        .hint(hint)
}
