//! The error type for values that cannot be computed.

use std::path::{Path, PathBuf};

use spoor_dsl::{Diagnostic, Location, Span};
use spoor_formats::Survey;
use spoor_learner::{changes, formula, mining};
use spoor_model::reasoning::Undecided;
use spoor_model::spelling::visible;
use spoor_model::{EvalError, automaton, prediction};

/// An error without a position in a spec. It can therefore be cached, or come from a command that
/// has no spec.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    pub hint: Option<String>,
    /// The data file that caused the error, and the line if it is known.
    pub place: Option<(PathBuf, Option<u32>)>,
    /// A survey of that file's lines, if the file is raw text whose events the user has to name.
    pub survey: Option<Box<Survey>>,
}

impl Fault {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), hint: None, place: None, survey: None }
    }

    /// The error that replaces the result of work that panicked.
    pub fn bug() -> Self {
        Self::new("Spoor failed on this").hint("that is a bug in Spoor; please report it")
    }

    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { place: Some((path.into(), None)), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint))
    }

    #[must_use]
    pub fn maybe_hint(self, hint: Option<impl Into<String>>) -> Self {
        Self { hint: hint.map(Into::into), ..self }
    }

    /// The message, prefixed with its file and line: `log.csv:7: …`.
    pub fn located(&self) -> String {
        match &self.place {
            Some((path, Some(line))) => {
                format!("{}:{line}: {}", visible(&path.to_string_lossy()), self.message)
            }
            Some((path, None)) => format!("{}: {}", visible(&path.to_string_lossy()), self.message),
            None => self.message.clone(),
        }
    }

    pub(crate) fn at(&self, span: Span) -> Diagnostic {
        let error = Diagnostic::error(span, self.located()).maybe_hint(self.hint.clone());
        match self.place.clone() {
            Some((path, line @ Some(_))) => {
                error.related(Location::Data(path, line), self.message.clone())
            }
            _ => error,
        }
    }
}

impl From<spoor_formats::Error> for Fault {
    fn from(error: spoor_formats::Error) -> Self {
        Self {
            message: error.message,
            hint: error.hint,
            place: error.path.map(|path| (path, error.line)),
            survey: error.survey,
        }
    }
}

impl From<automaton::Error> for Fault {
    fn from(error: automaton::Error) -> Self {
        Self::new(error)
    }
}

macro_rules! from_hinted {
    ($($error:ty),*) => {$(
        impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                Self::new(&error).maybe_hint(error.hint())
            }
        }
    )*};
}

from_hinted!(
    EvalError,
    changes::Error,
    formula::Error,
    mining::Error,
    prediction::Error,
    Undecided
);
