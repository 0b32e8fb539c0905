//! The one diagnostic type, which the terminal and the editor both show.

use std::path::PathBuf;

use crate::{FileId, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: FileId,
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    pub related: Vec<Related>,
    /// The likeliest fix comes first.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    /// An assertion that does not hold, or was not checked.
    Failure,
    Warning,
}

/// Another location that is related to a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Spec(FileId, Span),
    /// A data file, and a 1-based line number if the line is known.
    Data(PathBuf, Option<u32>),
}

/// An edit that would fix a diagnostic. It applies to the diagnostic's own file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

impl Fix {
    pub fn replace(span: Span, replacement: String) -> Self {
        Self { title: format!("Change to {replacement}"), span, replacement }
    }
}

impl Diagnostic {
    /// A diagnostic in the root file; see [`Self::in_file`].
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity,
            file: FileId::ROOT,
            span,
            message: message.into(),
            hint: None,
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    #[must_use]
    pub fn in_file(self, file: FileId) -> Self {
        Self { file, ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint))
    }

    #[must_use]
    pub fn maybe_hint(self, hint: Option<impl Into<String>>) -> Self {
        Self { hint: hint.map(Into::into).or(self.hint), ..self }
    }

    #[must_use]
    pub fn related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { location, message: message.into() });
        self
    }

    #[must_use]
    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// Offers `replacement` for the span, as a hint and as a fix.
    #[must_use]
    pub fn suggest(self, replacement: Option<impl Into<String>>) -> Self {
        let Some(replacement) = replacement.map(Into::into) else { return self };
        let (hint, span) = (format!("did you mean `{replacement}`?"), self.span);
        self.hint(hint).fix(Fix::replace(span, replacement))
    }
}

/// At most `count` of the diagnostics. Warnings are the first to be left out.
pub fn gravest(diagnostics: &[Diagnostic], count: usize) -> Vec<&Diagnostic> {
    let mut kept: Vec<_> = diagnostics.iter().collect();
    if kept.len() > count {
        kept.sort_by_key(|diagnostic| diagnostic.severity);
        kept.truncate(count);
    }
    kept
}

/// The candidate that `word` most likely misspells, if one is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (word, length) = (word.to_lowercase(), word.chars().count());
    let allowed = ((length + 1) / 3).min(8);
    let near = candidates
        .into_iter()
        .filter(|other| length <= 200 && other.chars().count().abs_diff(length) <= allowed);
    let scored = near.map(|other| (strsim::osa_distance(&word, &other.to_lowercase()), other));
    scored.filter(|(distance, _)| *distance <= allowed).min().map(|(_, other)| other)
}
