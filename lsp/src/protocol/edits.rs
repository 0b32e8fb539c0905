//! Changes to specs, in the protocol's types.

use tower_lsp::lsp_types::*;

use super::notices;
use super::places::Places;
use super::positions::Lines;
use super::preferences::Preferences;
use super::session::Question;
use crate::answers::{self, Edit, Renaming};
use crate::workspace::View;

/// An edit to one version of an open spec.
pub(super) struct Change {
    pub(super) version: i32,
    pub(super) edit: TextEdit,
}

impl Change {
    pub(super) fn new(edit: Edit, view: &View, lines: &Lines) -> Self {
        Self { version: view.snapshot.buffer.version, edit: text_edit(edit, lines) }
    }

    pub(super) fn into_workspace_edit(self, uri: &Url, preferences: &Preferences) -> WorkspaceEdit {
        let document = OptionalVersionedTextDocumentIdentifier::new(uri.clone(), self.version);
        workspace_edit(vec![(document, vec![self.edit])], preferences)
    }
}

pub(super) fn text_edit(Edit { span, text }: Edit, lines: &Lines) -> TextEdit {
    TextEdit::new(lines.range(span), text)
}

/// The formatter's edits. If it has none and some lines do not parse, the user is told so.
pub(super) fn formatting(Question { session, view, places, .. }: &Question<'_>) -> Vec<TextEdit> {
    let edit = answers::formatted(view.file());
    if let (None, Some(error)) = (&edit, view.file().diagnostics.first()) {
        let (client, line) = (session.client.clone(), view.file().line(error.span.start));
        let message = format!("line {line} was not formatted, because it has a syntax error");
        tokio::spawn(async move { notices::tell(&client, MessageType::INFO, &message).await });
    }
    edit.into_iter().map(|edit| text_edit(edit, places.lines())).collect()
}

pub(super) fn renaming(
    files: Vec<Renaming>,
    places: &Places<'_>,
    preferences: &Preferences,
) -> WorkspaceEdit {
    let files = files.into_iter().filter_map(|file| {
        let (uri, version) = (places.uri(&file.path)?, places.version(&file.path));
        let lines = Lines::new(&file.text, places.encoding);
        let edits = file.edits.into_iter().map(|edit| text_edit(edit, &lines));
        Some((OptionalVersionedTextDocumentIdentifier { uri, version }, edits.collect()))
    });
    workspace_edit(files.collect(), preferences)
}

/// With versions, the editor refuses edits to a text that has changed.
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
