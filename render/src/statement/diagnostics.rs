//! Renders errors and warnings beside the statements that they are about.

use std::path::Path;

use maud::{Markup, html};
use spoor_dsl::{Diagnostic, FileId, Location, Program, StatementId};
use spoor_model::spelling::visible;

use super::{Status, View};
use crate::link::{Link, linked};
use crate::prose::prose;
use crate::text::file_name;

impl View<'_> {
    /// The diagnostics that start in a statement, or between it and the next statement.
    pub(crate) fn diagnostics(&self, id: StatementId) -> &[Diagnostic] {
        &self.run.diagnostics
            [self.diagnostics_before(id.index)..self.diagnostics_before(id.index + 1)]
    }

    /// Renders the diagnostics before the first statement, and those in imported files.
    pub(crate) fn stray_diagnostics(&self) -> Markup {
        let (all, end) = (&self.run.diagnostics, self.diagnostics_before(self.run.outcomes.len()));
        html! { @for diagnostic in all[..self.diagnostics_before(0)].iter().chain(&all[end..]) { (self.diagnostic(diagnostic)) } }
    }

    /// The number of diagnostics before the statement at `index`. The run's diagnostics are sorted.
    fn diagnostics_before(&self, index: usize) -> usize {
        let statement = self.run.program.root().file.statements.get(index);
        let start = statement.map_or(usize::MAX, |statement| statement.span.start);
        self.run.diagnostics.partition_point(|it| (it.file, it.span.start) < (FileId::ROOT, start))
    }

    pub(super) fn diagnostic(&self, diagnostic: &Diagnostic) -> Markup {
        let status = Status::from(diagnostic.severity);
        html! {
            div class={ "diagnostic " (status.class()) } {
                p {
                    b { (status.class()) ": " } (prose(&visible(&diagnostic.message)))
                    " " (self.location_label(&Location::Spec(diagnostic.file, diagnostic.span)))
                }
                @for related in &diagnostic.related {
                    p { (prose(&visible(&related.message))) " " (self.location_label(&related.location)) }
                }
                @if let Some(hint) = &diagnostic.hint { p { "hint: " (prose(&visible(hint))) } }
            }
        }
    }

    fn location_label(&self, location: &Location) -> Markup {
        location_label(&self.run.program, location, self.linker.and_then(|linker| linker(location)))
    }
}

/// Renders a location as `log.csv:12`. Folders are left out, as reports get shared.
pub(super) fn location_label(program: &Program, location: &Location, link: Option<Link>) -> Markup {
    let (path, line): (&Path, _) = match location {
        Location::Data(path, line) => (path, line.map(|line| line as usize)),
        Location::Spec(file, span) => {
            let module = program.module(*file);
            (&module.path, Some(module.file.line(span.start)))
        }
    };
    linked!(span, link, [class = "place"], (file_name(path)) @if let Some(line) = line { ":" (line) })
}
