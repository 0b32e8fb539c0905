//! Errors, warnings and questions, each with a location and a hint.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use spoor_model::{Source, limits, spelling};

use crate::survey::Survey;

/// Why a file could not be read or written. The message and the hint are safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    pub path: Option<PathBuf>,
    /// Counted from 1.
    pub line: Option<u32>,
    pub message: String,
    /// What to do about the error. It names the option that fixes it, if there is one.
    pub hint: Option<String>,
    /// A summary of the file's lines, if it is raw text that needs the `events` option.
    pub survey: Option<Box<Survey>>,
    pub(crate) kind: ErrorKind,
}

/// Marks the errors that a followed log recovers from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    NoFiles,
    NotUtf8,
    Other,
}

/// Something the user should know about a file that was still read or written.
pub type Warning = Error;

/// An ambiguity in a file. Only code that depends on its `topic` should fail with the `error`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    pub topic: Topic,
    pub error: Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    /// Durations are unknown, as when times are numbers of an unknown unit. The times were used to
    /// order the steps, and then dropped.
    Times,
    /// The dates are unknown, as when they have no year. The traces have placeholder dates.
    Dates,
    /// This attribute has values such as `1,250`, which could be two numbers.
    Numbers(String),
}

/// The hint for a log that is too large.
pub(crate) const ANY_LENGTH: &str =
    "`spoor follow --until-end` checks a log in time order of any length";

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl AsRef<str>) -> Self {
        let message = spelling::visible(message.as_ref());
        Self { path: None, line: None, message, hint: None, survey: None, kind: ErrorKind::Other }
    }

    /// The path names no file, or is an empty folder or a glob with no match.
    pub(crate) fn no_files(message: &str) -> Self {
        Self { kind: ErrorKind::NoFiles, ..Self::new(message) }
    }

    pub(crate) fn hint(self, hint: impl AsRef<str>) -> Self {
        Self { hint: Some(spelling::visible(hint.as_ref())), ..self }
    }

    /// Sets the line unless it is known already. 0 means no line.
    pub(crate) fn at(self, line: u32) -> Self {
        Self { line: self.line.or((line > 0).then_some(line)), ..self }
    }

    /// Sets the file unless it is known already.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: self.path.or_else(|| Some(path.to_owned())), ..self }
    }

    pub(crate) fn at_place(self, (source, line): (Option<&Source>, u32)) -> Self {
        if let Some(Source::File(path)) = source { self.at(line).in_file(path) } else { self }
    }

    /// Copies the file and the line from `other`.
    pub(crate) fn placed_as(self, other: &Self) -> Self {
        Self { path: other.path.clone(), line: other.line, ..self }
    }

    /// Turns this error into a warning that the file's last record is still being written.
    pub(crate) fn into_unfinished(self) -> Warning {
        Self::new("the last record is unfinished, and is left out")
            .hint(format!("if the file is not being written, it is cut short: {}", self.message))
            .placed_as(&self)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("reading was cancelled")
    }

    pub(crate) fn too_large() -> Self {
        Self::new(format!("the file is larger than the limit of {} GiB", limits::DATA_BYTES >> 30))
            .hint(ANY_LENGTH)
    }

    pub(crate) fn too_many_columns() -> Self {
        Self::new(format!(
            "the log is past the limit of {} columns or keys, with names of up to {} bytes",
            limits::COLUMNS,
            limits::COLUMN_NAME_BYTES
        ))
    }

    pub(crate) fn not_utf8() -> Self {
        Self { kind: ErrorKind::NotUtf8, ..Self::new("this text is not UTF-8") }.hint(
            "name its encoding with the `encoding` option; Excel in Western Europe and the \
             Americas saves windows-1252",
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.as_ref().map(|path| spelling::visible(&path.to_string_lossy()));
        match (path, self.line) {
            (Some(path), Some(line)) => write!(out, "{path}:{line}: ")?,
            (Some(path), None) => write!(out, "{path}: ")?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

/// Recovers an error of ours that had to pass through a library as an I/O error.
impl From<&io::Error> for Error {
    fn from(error: &io::Error) -> Self {
        match (error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()), error.kind()) {
            (Some(ours), _) => ours.clone(),
            (_, io::ErrorKind::NotFound) => Self::no_files("there is no such file"),
            (_, io::ErrorKind::UnexpectedEof) => {
                Self::new("the file is cut short").hint("copy or download it again")
            }
            _ => Self::new(error.to_string()),
        }
    }
}

/// Quotes a user's text for a message, and truncates it if it is long.
pub(crate) fn shown(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => spelling::quoted(&format!("{}…", &text[..cut])),
        None => spelling::quoted(text),
    }
}

/// Quotes the first few of a user's names for a message.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let mut first: Vec<_> = names.by_ref().take(12).map(|name| shown(name.as_ref())).collect();
    first.extend(names.next().map(|_| "…".to_owned()));
    first.join(", ")
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|other| (strsim::jaro_winkler(name, other), other));
    scored.filter(|(score, _)| *score > 0.85).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
