//! The status of a statement. Each status has its own symbol, so colour is never the only cue.

use maud::{Markup, html};
use spoor_dsl::{Severity, StatementId};
use spoor_engine::Outcome;
use spoor_engine::wording::{UNCHECKED, mark};

use super::View;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    Failed,
    Unchecked,
    Broken,
    Warned,
    /// The statement has no verdict and no diagnostics.
    Plain,
}

impl View<'_> {
    pub(crate) fn status(&self, id: StatementId) -> Status {
        let outcome = &self.run.outcomes[id.index];
        match (outcome.passed(), self.diagnostics(id).iter().map(|it| it.severity).min()) {
            _ if matches!(outcome, Outcome::Unchecked(..)) => Status::Unchecked,
            (Some(false), _) => Status::Failed,
            _ if matches!(outcome, Outcome::Broken) => Status::Broken,
            (_, Some(severity)) => severity.into(),
            (Some(true), None) => Status::Passed,
            (None, None) => Status::Plain,
        }
    }
}

impl From<Severity> for Status {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Broken,
            Severity::Failure => Self::Failed,
            Severity::Warning => Self::Warned,
        }
    }
}

impl Status {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unchecked => "unchecked",
            Self::Broken => "error",
            Self::Warned => "warning",
            Self::Plain => "plain",
        }
    }

    pub(crate) fn badge(self) -> Markup {
        let sign = match self {
            Self::Passed | Self::Failed => mark(self == Self::Passed),
            Self::Unchecked => UNCHECKED,
            Self::Broken => "!",
            Self::Warned => "△",
            Self::Plain => return html! { span.badge {} },
        };
        html! { span class={ "badge " (self.class()) } role="img" aria-label=(self.class()) { (sign) } }
    }
}
