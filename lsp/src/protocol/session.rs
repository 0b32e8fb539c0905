//! The state of one editor's connection. Requests are answered from a snapshot, off the protocol's
//! thread.

use std::io;
use std::sync::Arc;

use spoor_model::Budget;
use tokio::sync::{Mutex, mpsc};
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{Position, Url};

use super::locator::Locator;
use super::notices::without_links;
use super::preferences::Preferences;
use super::repeats::Repeats;
use crate::answers::Suggestions;
use crate::workspace::{Event, View, Wait, Workspace};

/// The protocol's code for a request that was understood and cannot be met.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub(super) struct Session {
    pub(super) client: Client,
    pub(super) preferences: Preferences,
    pub(super) workspace: Arc<Workspace>,
    pub(super) suggestions: Suggestions,
    pub(super) repeats: Repeats,
    /// Held while the editor makes an edit for the server, so that two never overlap.
    pub(super) editing: Mutex<()>,
}

/// The data that a request needs.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    Text,
    /// The text, and also the results if they arrive in time.
    Results(Wait),
}

pub(super) struct RequestContext<'a> {
    pub(super) session: &'a Session,
    pub(super) view: &'a View,
    pub(super) locator: Locator<'a>,
    /// This budget is cancelled when the request is cancelled.
    pub(super) budget: Budget,
}

impl RequestContext<'_> {
    pub(super) fn offset(&self, position: Position) -> usize {
        self.locator.lines().offset(position)
    }
}

impl Session {
    /// Starts a session. Also returns the workspace's events, which must be forwarded to the
    /// editor.
    pub(super) fn start(
        client: Client,
        preferences: Preferences,
    ) -> io::Result<(Arc<Self>, mpsc::UnboundedReceiver<Event>)> {
        let (sender, events) = mpsc::unbounded_channel();
        let workspace =
            Workspace::start(preferences.allow_pending, move |event| _ = sender.send(event))?;
        let session = Arc::new(Self {
            client,
            preferences,
            workspace,
            suggestions: Suggestions::default(),
            repeats: Repeats::default(),
            editing: Mutex::default(),
        });
        Ok((session, events))
    }

    /// Answers from the text as it is when the request is first polled.
    pub(super) async fn answer<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Url,
        needs: Needs,
        answer: impl FnOnce(&RequestContext<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(view) = self.workspace.view(uri.as_str()) else { return Ok(None) };
        let session = Arc::clone(self);
        in_thread(move |budget| {
            let view = match needs {
                Needs::Text => view,
                Needs::Results(wait) => (session.workspace)
                    .results(&view.snapshot.buffer, wait)
                    .ok_or_else(Error::content_modified)?,
            };
            let locator = Locator::new(&view, &session.preferences);
            Ok(answer(&RequestContext { session: &session, view: &view, locator, budget }))
        })
        .await
    }
}

/// Runs a request's `work` on a thread of its own, with a budget that is cancelled when the request
/// is. A panic fails only this request.
pub(super) async fn in_thread<T: Send + 'static>(
    work: impl FnOnce(Budget) -> Result<T> + Send + 'static,
) -> Result<T> {
    let budget = Budget::default();
    let _guard = CancelOnDrop(budget.clone());
    tokio::task::spawn_blocking(move || work(budget)).await.unwrap_or_else(|_| Err(bug()))
}

/// The error for a request that ended in a panic.
pub(super) fn bug() -> Error {
    let message = "Spoor failed on this request. That is a bug; please report it".into();
    Error { message, ..Error::internal_error() }
}

/// An error that the editor shows to the user.
pub(super) fn refusal(message: String) -> Error {
    Error { code: REQUEST_FAILED, message: without_links(&message).into(), data: None }
}

/// Cancels a budget when it is dropped. Cancelling a request only drops its future, which would not
/// stop the worker thread.
struct CancelOnDrop(Budget);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tower_lsp::LspService;
    use tower_lsp::lsp_types::InitializeParams;

    use super::*;
    use crate::protocol::Server;

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let mut editor = None;
        let _service = LspService::new(|client| Server::new(editor.insert(client).clone()));
        let preferences = Preferences::of(&InitializeParams::default());
        let (session, _events) = Session::start(editor.unwrap(), preferences).unwrap();
        let uri: Url = "untitled:spec".parse().unwrap();
        session.workspace.open(uri.as_str().into(), "spec.spoor".into(), 0, "show 1");
        let needs = Needs::Results(Wait::Check(Duration::from_secs(60)));

        let failed = session.answer::<()>(&uri, needs, |_| panic!("a bug")).await;
        assert_eq!(failed.unwrap_err().code, ErrorCode::InternalError);
        let next = session.answer(&uri, needs, |request| Some(request.view.run.is_some())).await;
        assert_eq!(next, Ok(Some(true)));
    }
}
