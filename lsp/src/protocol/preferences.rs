//! The editor's capabilities and initialization options.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::positions::Encoding;

pub(super) struct Preferences {
    pub(super) encoding: Encoding,
    pub(super) folders: Vec<PathBuf>,
    pub(super) allow_pending: bool,
    /// Whether the editor opens `spoor-log:` URIs, whose text it gets with the request
    /// `spoor/logView`.
    pub(super) log_views: bool,
    /// Whether the editor shows the diagnostics at a place in the same box as the hover.
    pub(super) diagnostics_in_hover: bool,
    pub(super) hover_format: MarkupKind,
    /// `None` if the editor names no format, and so takes only a string.
    pub(super) completion_format: Option<MarkupKind>,
    pub(super) signature_format: Option<MarkupKind>,
    pub(super) snippets: bool,
    pub(super) label_details: bool,
    /// Whether the editor supports the kinds that were added after the protocol's first version.
    pub(super) newer_completion_kinds: bool,
    pub(super) newer_symbol_kinds: bool,
    pub(super) related_information: bool,
    /// Whether the editor supports code action literals. Without them, a code action can only be a
    /// command.
    pub(super) action_literals: bool,
    pub(super) preferred_actions: bool,
    pub(super) progress: bool,
    pub(super) applies_edits: bool,
    pub(super) versioned_edits: bool,
    pub(super) nested_symbols: bool,
    pub(super) label_offsets: bool,
    pub(super) active_parameter_in_signature: bool,
    pub(super) prepares_renames: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_lenses: bool,
    pub(super) refreshes_tokens: bool,
}

impl Preferences {
    pub(super) fn of(params: &InitializeParams) -> Self {
        let all = serde_json::to_value(&params.capabilities).unwrap_or_default();
        let signature = "/textDocument/signatureHelp/signatureInformation";
        let item = "/textDocument/completion/completionItem";
        let has = |pointer: &str| all.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer: &str| all.pointer(pointer).is_some_and(Value::is_array);
        let first = |pointer: &str| all.pointer(pointer).and_then(|list| list[0].as_str());
        let format = |pointer: &str| serde_json::from_value(first(pointer)?.into()).ok();
        let options = params.initialization_options.as_ref();
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        let mut folders: Vec<_> =
            folders.chain(&params.root_uri).filter_map(|uri| uri.to_file_path().ok()).collect();
        folders.dedup();
        Self {
            encoding: match first("/general/positionEncodings") {
                Some("utf-8") => Encoding::Utf8,
                _ => Encoding::Utf16,
            },
            folders,
            allow_pending: options.is_some_and(|options| options["allowPending"] == true),
            log_views: options.is_some_and(|options| options["logViews"] == true),
            diagnostics_in_hover: options.is_some_and(|it| it["diagnosticsInHover"] == true),
            hover_format: format("/textDocument/hover/contentFormat")
                .unwrap_or(MarkupKind::PlainText),
            completion_format: format(&format!("{item}/documentationFormat")),
            signature_format: format(&format!("{signature}/documentationFormat")),
            snippets: has(&format!("{item}/snippetSupport")),
            label_details: has(&format!("{item}/labelDetailsSupport")),
            newer_completion_kinds: lists("/textDocument/completion/completionItemKind/valueSet"),
            newer_symbol_kinds: lists("/textDocument/documentSymbol/symbolKind/valueSet"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            action_literals: lists(
                "/textDocument/codeAction/codeActionLiteralSupport/codeActionKind/valueSet",
            ),
            preferred_actions: has("/textDocument/codeAction/isPreferredSupport"),
            progress: has("/window/workDoneProgress"),
            applies_edits: has("/workspace/applyEdit"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            label_offsets: has(&format!("{signature}/parameterInformation/labelOffsetSupport")),
            active_parameter_in_signature: has(&format!("{signature}/activeParameterSupport")),
            prepares_renames: has("/textDocument/rename/prepareSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
        }
    }
}
