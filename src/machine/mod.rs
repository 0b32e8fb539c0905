//! Machine-readable output. Its keys must stay the same in later releases.

mod automata;
pub(crate) mod changes;
mod figures;
pub(crate) mod follow;
pub(crate) mod github;
pub(crate) mod json;
pub(crate) mod junit;
mod learning;
mod parts;
pub(crate) mod predictions;
pub(crate) mod sheets;

use std::sync::Arc;

use spoor_dsl::{Diagnostic, Program};
use spoor_engine::{Fault, Run};

/// The outcome of one spec.
pub(crate) enum Spec {
    Unreadable(Fault),
    Checked(Arc<Program>),
    Evaluated(Box<Run>),
}

/// A diagnostic with its path and position. Lines and columns count from 1, in characters.
pub(crate) struct LocatedDiagnostic {
    pub(crate) path: String,
    pub(crate) start: (usize, usize),
    pub(crate) end: (usize, usize),
    pub(crate) diagnostic: Diagnostic,
}

impl Spec {
    pub(crate) fn run(&self) -> Option<&Run> {
        if let Self::Evaluated(run) = self { Some(run) } else { None }
    }

    /// The spec's errors and warnings.
    pub(crate) fn diagnostics(&self) -> Vec<LocatedDiagnostic> {
        match self {
            Self::Unreadable(Fault { message, hint, place, .. }) => vec![LocatedDiagnostic {
                path: place
                    .as_ref()
                    .map(|(path, _)| path.to_string_lossy().into())
                    .unwrap_or_default(),
                start: (1, 1),
                end: (1, 1),
                diagnostic: Diagnostic::error(Default::default(), message).maybe_hint(hint.clone()),
            }],
            Self::Checked(program) => LocatedDiagnostic::all(program, &program.diagnostics),
            Self::Evaluated(run) => LocatedDiagnostic::all(&run.program, &run.diagnostics),
        }
    }
}

impl LocatedDiagnostic {
    pub(crate) fn all(program: &Program, diagnostics: &[Diagnostic]) -> Vec<Self> {
        let place = |diagnostic: &Diagnostic| {
            let (module, span) = (program.module(diagnostic.file), diagnostic.span);
            let (start, end) = (module.file.position(span.start), module.file.position(span.end));
            Self {
                path: module.path.to_string_lossy().into(),
                start,
                end,
                diagnostic: diagnostic.clone(),
            }
        };
        diagnostics.iter().map(place).collect()
    }

    /// The message, and the hint on a line of its own.
    pub(crate) fn text(&self) -> String {
        let hint = self.diagnostic.hint.as_ref().map(|hint| format!("\nhint: {hint}"));
        self.diagnostic.message.clone() + &hint.unwrap_or_default()
    }
}
