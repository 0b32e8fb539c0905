//! Computes what an editor shows, as plain functions of a view of one spec. Positions are byte
//! offsets.

mod actions;
mod completion;
mod context;
mod cursor;
mod diagnostics;
mod glossary;
mod highlight;
mod hints;
mod hover;
mod log_view;
mod names;
mod outline;
mod page;
mod rename;
mod signature;
mod symbols;
mod tallies;
mod timeline;
mod uses;

use std::path::Path;

pub(crate) use actions::{
    Action, Effect, Offer, Patch, Project, Purpose, actions, changed, lenses, recheck_repair,
};
pub(crate) use completion::{Completion, Suggestions, complete};
pub(crate) use diagnostics::{Status, diagnostics};
pub(crate) use highlight::{Class, Highlight, highlights};
pub(crate) use hints::{best_so_far, hints};
pub(crate) use hover::hover;
pub(crate) use log_view::{line_in_view, log_view};
pub(crate) use names::{definition, mentions_here, references};
pub(crate) use outline::{Entry, folds, formatted, links, outline};
pub(crate) use page::Page;
pub(crate) use rename::{Renaming, renamable, rename};
pub(crate) use signature::{Signature, signature};
use spoor_dsl::Span;
use spoor_model::spelling::visible;
pub(crate) use timeline::timeline;

/// Text to put in place of a span.
pub(crate) struct Edit {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Edit {
    fn apply(&self, text: &str) -> String {
        [&text[..self.span.start], &self.text, &text[self.span.end..]].concat()
    }
}

/// The last part of `path`, safe to print.
pub(crate) fn file_name(path: &Path) -> String {
    visible(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether two spans overlap or touch, so that a cursor at either end of a statement counts as
/// inside it.
fn overlaps(a: Span, b: Span) -> bool {
    a.start <= b.end && b.start <= a.end
}
