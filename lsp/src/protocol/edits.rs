//! Changes to specs, in the protocol's types.

use tower_lsp::lsp_types::*;

use super::locator::Locator;
use super::notices;
use super::positions::LineIndex;
use super::preferences::Preferences;
use super::session::RequestContext;
use crate::answers::{self, Edit, Renaming};
use crate::workspace::View;

/// An edit to one version of an open spec.
pub(super) struct Change {
    pub(super) version: i32,
    pub(super) edit: TextEdit,
}

impl Change {
    pub(super) fn new(edit: Edit, view: &View, lines: &LineIndex) -> Self {
        Self { version: view.snapshot.buffer.version, edit: text_edit(edit, lines) }
    }

    pub(super) fn into_workspace_edit(self, uri: &Url, preferences: &Preferences) -> WorkspaceEdit {
        let document = OptionalVersionedTextDocumentIdentifier::new(uri.clone(), self.version);
        workspace_edit(vec![(document, vec![self.edit])], preferences)
    }
}

pub(super) fn text_edit(Edit { span, text }: Edit, lines: &LineIndex) -> TextEdit {
    TextEdit::new(lines.range(span), text)
}

/// The formatter's edits. If it has none and some lines do not parse, the user is told so.
pub(super) fn formatting(
    RequestContext { session, view, locator, .. }: &RequestContext<'_>,
) -> Vec<TextEdit> {
    let edit = answers::formatted(view.file());
    if let (None, Some(error)) = (&edit, view.file().diagnostics.first()) {
        let (client, line) = (session.client.clone(), view.file().line(error.span.start));
        let message = format!("line {line} was not formatted, because it has a syntax error");
        tokio::spawn(async move { notices::show(&client, MessageType::INFO, &message).await });
    }
    edit.into_iter().map(|edit| text_edit(edit, locator.lines())).collect()
}

pub(super) fn renaming(
    files: Vec<Renaming>,
    locator: &Locator<'_>,
    preferences: &Preferences,
) -> WorkspaceEdit {
    let files = files.into_iter().filter_map(|file| {
        let (uri, version) = (locator.uri(&file.path)?, locator.version(&file.path));
        let lines = LineIndex::new(&file.text, locator.encoding);
        let edits = file.edits.into_iter().map(|edit| text_edit(edit, &lines));
        Some((OptionalVersionedTextDocumentIdentifier { uri, version }, edits.collect()))
    });
    workspace_edit(files.collect(), preferences)
}

/// Builds a workspace edit. It includes versions if the editor supports them, so that the editor
/// refuses to edit a text that has changed.
fn workspace_edit(
    files: Vec<(OptionalVersionedTextDocumentIdentifier, Vec<TextEdit>)>,
    preferences: &Preferences,
) -> WorkspaceEdit {
    if !preferences.versioned_edits {
        return WorkspaceEdit::new(
            files.into_iter().map(|(document, edits)| (document.uri, edits)).collect(),
        );
    }
    let files = files.into_iter().map(|(text_document, edits)| TextDocumentEdit {
        text_document,
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(files.collect())),
        ..Default::default()
    }
}
