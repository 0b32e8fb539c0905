//! What the editor can do, and what the server offers.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp::lsp_types::*;

use super::commands;
use super::convert::{TOKEN_MODIFIERS, TOKEN_TYPES};
use super::positions::Encoding;

pub(super) struct Preferences {
    pub(super) encoding: Encoding,
    pub(super) folders: Vec<PathBuf>,
    pub(super) allow_pending: bool,
    pub(super) hover_format: MarkupKind,
    /// `None` if the editor names no format, and so takes only a string.
    pub(super) completion_format: Option<MarkupKind>,
    pub(super) signature_format: Option<MarkupKind>,
    pub(super) snippets: bool,
    pub(super) label_details: bool,
    /// Whether it takes the kinds that were added after the protocol's first version.
    pub(super) newer_completion_kinds: bool,
    pub(super) newer_symbol_kinds: bool,
    pub(super) related_information: bool,
    /// Without these, a code action can only be a command.
    pub(super) action_literals: bool,
    pub(super) preferred_actions: bool,
    pub(super) progress: bool,
    pub(super) applies_edits: bool,
    pub(super) versioned_edits: bool,
    pub(super) nested_symbols: bool,
    pub(super) label_offsets: bool,
    pub(super) active_parameter_in_signature: bool,
    prepares_renames: bool,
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

    pub(super) fn capabilities(&self) -> ServerCapabilities {
        let strings = |texts: &[&str]| texts.iter().map(|&text| text.into()).collect::<Vec<_>>();
        let tokens = SemanticTokensOptions {
            legend: SemanticTokensLegend {
                token_types: TOKEN_TYPES.iter().map(|(_, name)| name.clone()).collect(),
                token_modifiers: TOKEN_MODIFIERS.to_vec(),
            },
            full: Some(SemanticTokensFullOptions::Bool(true)),
            ..Default::default()
        };
        // VS Code has its Auto Fix and Refactor commands only for the kinds that are listed.
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR_REWRITE,
            ]),
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(strings(&["\"", "/", " "])),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(strings(&["(", ","])),
                retrigger_characters: Some(strings(&[":", ")"])),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            rename_provider: Some(match self.prepares_renames {
                true => OneOf::Right(RenameOptions {
                    prepare_provider: Some(true),
                    work_done_progress_options: Default::default(),
                }),
                false => OneOf::Left(true),
            }),
            document_symbol_provider: Some(OneOf::Left(true)),
            semantic_tokens_provider: Some(tokens.into()),
            folding_range_provider: Some(true.into()),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            document_formatting_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(if self.action_literals {
                actions.into()
            } else {
                true.into()
            }),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: strings(&commands::ALL),
                ..Default::default()
            }),
            ..Default::default()
        }
    }
}
