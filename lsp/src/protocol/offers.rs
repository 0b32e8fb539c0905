//! Converts offers to code actions and lenses, in the form that the editor supports.

use spoor_dsl::Span;
use tower_lsp::lsp_types::*;

use super::commands::{self, Origin};
use super::edits::Change;
use super::session::RequestContext;
use crate::answers::{Effect, Offer, Purpose};

/// Whether an offer passes the editor's `only` filter on the kinds of code actions.
pub(super) fn is_wanted(offer: &Offer, only: Option<&[CodeActionKind]>) -> bool {
    let kind = kind(offer.purpose);
    only.is_none_or(|only| only.iter().any(|it| kind.as_str().starts_with(it.as_str())))
}

fn kind(purpose: Purpose) -> CodeActionKind {
    match purpose {
        Purpose::Correction | Purpose::Remedy => CodeActionKind::QUICKFIX,
        Purpose::Other => CodeActionKind::REFACTOR_REWRITE,
    }
}

/// Converts an offer to a code action. `diagnostics` are the diagnostics that the editor shows at
/// the selection.
pub(super) fn action(
    Offer { title, span, purpose, effect }: Offer,
    uri: &Url,
    diagnostics: &[Diagnostic],
    request: &RequestContext<'_>,
) -> CodeActionOrCommand {
    let (lines, preferences) = (request.locator.lines(), &request.session.preferences);
    if !preferences.action_literals {
        return commands::command(title, uri, effect, Origin::CodeAction, request).into();
    }
    let range = lines.range(span);
    let settled = diagnostics.iter().filter(|it| purpose != Purpose::Other && it.range == range);
    let settled: Vec<_> = settled.cloned().collect();
    let is_preferred = preferences.preferred_actions && purpose == Purpose::Correction;
    let mut action = CodeAction {
        title: title.clone(),
        kind: Some(kind(purpose)),
        diagnostics: (!settled.is_empty()).then_some(settled),
        is_preferred: is_preferred.then_some(true),
        ..CodeAction::default()
    };
    match effect {
        Effect::Edit(edit) => {
            let edit = Change::new(edit, request.view, lines);
            action.edit = Some(edit.into_workspace_edit(uri, preferences));
        }
        _ => {
            action.command =
                Some(commands::command(title, uri, effect, Origin::CodeAction, request))
        }
    }
    action.into()
}

pub(super) fn lens(
    Offer { title, span, effect, .. }: Offer,
    uri: &Url,
    request: &RequestContext<'_>,
) -> CodeLens {
    let range = request.locator.lines().range(Span::new(span.start, span.start));
    let command = commands::command(title, uri, effect, Origin::Lens, request);
    CodeLens { range, command: Some(command), data: None }
}
