//! The request handlers. Each handler states which data it needs, calls `answers` and converts the
//! result.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use spoor_render::Link;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::positions::{self, LineIndex};
use super::preferences::Preferences;
use super::session::{Needs, RequestContext, Session, in_thread, refusal};
use super::{capabilities, commands, convert, edits, locator, notifier, offers, progress};
use crate::answers;
use crate::workspace::Wait;

/// For hints and completion, which must keep up with typing. A hint whose result is late starts
/// with `…`.
const SHORT_WAIT: Needs = Needs::Results(Wait::Check(Duration::from_millis(150)));
/// For requests that the user is waiting for, where a partial answer is better than a late one.
const MEDIUM_WAIT: Needs = Needs::Results(Wait::Check(Duration::from_secs(1)));
/// For requests where the editor shows the previous answer meanwhile, and an empty answer would
/// make the text jump.
const LONG_WAIT: Needs = Needs::Results(Wait::Check(Duration::from_secs(10)));

pub(super) struct Server {
    client: Client,
    session: OnceLock<Arc<Session>>,
}

impl Server {
    pub(super) fn new(client: Client) -> Self {
        Self { client, session: OnceLock::new() }
    }

    fn session(&self) -> &Arc<Session> {
        self.session.get().expect("tower-lsp passes nothing on before `initialize`")
    }

    async fn answer_at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        needs: Needs,
        answer: impl FnOnce(&RequestContext<'_>, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let answer = move |request: &RequestContext<'_>| answer(request, request.offset(position));
        self.session().answer(&text_document.uri, needs, answer).await
    }

    /// `spoor/picture`
    pub(super) async fn picture(&self, at: TextDocumentPositionParams) -> Result<Option<Value>> {
        self.answer_at(at, LONG_WAIT, |request, offset| {
            let link = |location: &spoor_dsl::Location| {
                let Location { uri, range: Range { start, .. } } =
                    request.locator.location(location)?;
                Some(Link { uri: uri.into(), line: start.line, character: start.character })
            };
            let run = request.view.run.as_ref()?;
            let picture = spoor_render::panel(run, run.program.statement_at(offset)?, &link)?;
            Some(json!({ "title": picture.title, "html": picture.html }))
        })
        .await
    }

    /// `spoor/timeline`
    pub(super) async fn timeline(&self, at: TextDocumentPositionParams) -> Result<Option<Value>> {
        self.answer_at(at, LONG_WAIT, |request, offset| {
            Some(json!({ "lines": answers::timeline(request.view.run.as_ref()?, offset)? }))
        })
        .await
    }

    /// `spoor/logView`
    pub(super) async fn log_view(&self, view: TextDocumentIdentifier) -> Result<Value> {
        let (path, line) = locator::viewed_line(&view.uri)
            .ok_or_else(|| Error::invalid_params("expected the `uri` of a log view"))?;
        let text = in_thread(move |budget| Ok(answers::log_view(&path, line, &budget))).await?;
        Ok(json!({ "text": text }))
    }

    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let Some(id) = progress::activity(&params.token) {
            self.session().workspace.cancel(id);
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let preferences = Preferences::of(&params);
        let capabilities = capabilities::capabilities(&preferences);
        let (session, events) = Session::start(self.client.clone(), preferences)
            .map_err(|error| refusal(format!("cannot start: {error}")))?;
        tokio::spawn(notifier::relay(Arc::clone(&session), events));
        self.session.set(session).map_err(|_| Error::invalid_request())?;
        let info =
            ServerInfo { name: "spoor".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(info) })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let (TextDocumentItem { uri, version, text, .. }, session) =
            (params.text_document, self.session());
        let path = locator::path(&uri, &session.preferences.folders);
        session.workspace.open(uri.as_str().into(), path, version, &text);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let (VersionedTextDocumentIdentifier { uri, version }, session) =
            (params.text_document, self.session());
        session.workspace.edit(uri.as_str(), version, |text| {
            positions::apply(text, params.content_changes, session.preferences.encoding)
        });
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session().repeats.forget(&params.text_document.uri);
        self.session().workspace.close(params.text_document.uri.as_str());
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let answer = move |RequestContext { view, locator, .. }: &RequestContext<'_>| {
            let (lines, hints) =
                (locator.lines(), answers::hints(view, locator.lines().span(params.range)));
            Some(
                hints
                    .into_iter()
                    .map(|hint| convert::hint(lines.position(hint.offset), hint.text))
                    .collect(),
            )
        };
        self.session().answer(&params.text_document.uri, SHORT_WAIT, answer).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.answer_at(params.text_document_position_params, MEDIUM_WAIT, |request, offset| {
            let shows_diagnostics = request.session.preferences.diagnostics_in_hover;
            let (span, page) = answers::hover(request.view, offset, shows_diagnostics)?;
            let contents = HoverContents::Markup(convert::markup(
                &page,
                &request.session.preferences.hover_format,
            ));
            Some(Hover { contents, range: Some(request.locator.lines().range(span)) })
        })
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let unprompted = params
            .context
            .is_some_and(|it| it.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
        self.answer_at(params.text_document_position, SHORT_WAIT, move |request, offset| {
            let RequestContext { session, view, locator, budget } = request;
            let found = answers::complete(view, offset, unprompted, &session.suggestions, budget)?;
            let range = locator.lines().range(found.span);
            let items = (found.entries.into_iter())
                .filter(|entry| entry.snippet.is_none() || session.preferences.snippets)
                .enumerate()
                .map(|(rank, entry)| convert::completion(rank, entry, range, &session.preferences));
            Some(CompletionList { is_incomplete: found.is_partial, items: items.collect() }.into())
        })
        .await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.answer_at(params.text_document_position_params, Needs::Text, |request, offset| {
            let signature = answers::signature(request.view.program(), offset)?;
            Some(convert::signature(&signature, &request.session.preferences))
        })
        .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.answer_at(params.text_document_position_params, Needs::Text, |request, offset| {
            let found = answers::definition(request.view.program(), offset)?;
            Some(request.locator.location(&found)?.into())
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.answer_at(params.text_document_position_params, Needs::Text, |request, offset| {
            let spans = answers::mentions_here(request.view.program(), offset)?.spans.into_iter();
            let ranges = spans.map(|(span, _)| request.locator.lines().range(span));
            Some(ranges.map(|range| DocumentHighlight { range, kind: None }).collect())
        })
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_definitions = params.context.include_declaration;
        self.answer_at(params.text_document_position, Needs::Text, move |request, offset| {
            let RequestContext { session, view, locator, .. } = request;
            let mut locations = Vec::new();
            for file in answers::references(view, offset, &session.preferences.folders)? {
                let (uri, lines) =
                    (locator.uri(&file.path)?, LineIndex::new(&file.text, locator.encoding));
                let spans =
                    file.spans.into_iter().filter(|&(_, defines)| with_definitions || !defines);
                locations
                    .extend(spans.map(|(span, _)| Location::new(uri.clone(), lines.range(span))));
            }
            Some(locations)
        })
        .await
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let answer = self.answer_at(at, Needs::Text, |request, offset| {
            let span = answers::renamable(request.view.program(), offset);
            Some(span.map(|span| PrepareRenameResponse::Range(request.locator.lines().range(span))))
        });
        answer.await?.transpose().map_err(refusal)
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let answer =
            self.answer_at(params.text_document_position, Needs::Text, move |request, offset| {
                let RequestContext { session, view, locator, .. } = request;
                let renamed =
                    answers::rename(view, offset, &params.new_name, &session.preferences.folders);
                Some(renamed.map(|files| edits::renaming(files, locator, &session.preferences)))
            });
        answer.await?.transpose().map_err(refusal)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri.clone();
        let answer = move |RequestContext { session, view, locator, .. }: &RequestContext<'_>| {
            let entries = answers::outline(view.program());
            Some(convert::symbols(entries, &uri, locator.lines(), &session.preferences))
        };
        self.session().answer(&params.text_document.uri, Needs::Text, answer).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let answer = |RequestContext { view, locator, .. }: &RequestContext<'_>| {
            Some(convert::tokens(&answers::highlights(view.program()), locator.lines()).into())
        };
        self.session().answer(&params.text_document.uri, Needs::Text, answer).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        let answer = |RequestContext { view, locator, .. }: &RequestContext<'_>| {
            let folds = answers::folds(view.file()).into_iter().map(|fold| {
                let Range { start, end } = locator.lines().range(fold.span);
                let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
                FoldingRange {
                    start_line: start.line,
                    end_line: end.line,
                    kind,
                    ..FoldingRange::default()
                }
            });
            Some(folds.collect())
        };
        self.session().answer(&params.text_document.uri, Needs::Text, answer).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        let answer = |RequestContext { view, locator, .. }: &RequestContext<'_>| {
            let links =
                answers::links(view.program()).into_iter().map(|(span, path)| DocumentLink {
                    range: locator.lines().range(span),
                    target: locator.data_uri(&path, 1),
                    tooltip: None,
                    data: None,
                });
            Some(links.collect())
        };
        self.session().answer(&params.text_document.uri, Needs::Text, answer).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let answer = |request: &RequestContext<'_>| Some(edits::formatting(request));
        self.session().answer(&params.text_document.uri, Needs::Text, answer).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, CodeActionContext { diagnostics, only, .. }) =
            (params.text_document.uri.clone(), params.context);
        let answer = move |request: &RequestContext<'_>| {
            let offers = answers::actions(request.view, request.locator.lines().span(params.range));
            let wanted =
                offers.into_iter().filter(|offer| offers::is_wanted(offer, only.as_deref()));
            Some(wanted.map(|offer| offers::action(offer, &uri, &diagnostics, request)).collect())
        };
        self.session().answer(&params.text_document.uri, MEDIUM_WAIT, answer).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = params.text_document.uri.clone();
        let answer = move |request: &RequestContext<'_>| {
            let offers = answers::lenses(request.view).into_iter();
            Some(offers.map(|offer| offers::lens(offer, &uri, request)).collect())
        };
        self.session().answer(&params.text_document.uri, LONG_WAIT, answer).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self.session(), &params.command, params.arguments).map(|()| None)
    }
}
