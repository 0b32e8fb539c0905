//! The messages that the server sends on its own: diagnostics, each spec's status and refresh
//! requests.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc, watch};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, SemanticTokensRefresh,
};
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::locator::Locator;
use super::session::Session;
use super::{convert, progress};
use crate::answers::{self, Status};
use crate::workspace::Event;

/// `spoor/status`, which follows each set of diagnostics.
#[derive(Serialize, Deserialize)]
struct StatusNotice {
    uri: Url,
    version: i32,
    #[serde(flatten)]
    status: Status,
}

impl Notification for StatusNotice {
    type Params = Self;
    const METHOD: &str = "spoor/status";
}

/// Forwards the workspace's events to the editor. Events that arrive together are merged.
pub(super) async fn relay(session: Arc<Session>, mut events: mpsc::UnboundedReceiver<Event>) {
    let preferences = &session.preferences;
    let hints = refresher::<InlayHintRefreshRequest>(&session, preferences.refreshes_hints);
    let lenses = refresher::<CodeLensRefresh>(&session, preferences.refreshes_lenses);
    let tokens = refresher::<SemanticTokensRefresh>(&session, preferences.refreshes_tokens);
    let (working, watched) = watch::channel(Vec::new());
    if preferences.progress {
        tokio::spawn(progress::report(session.client.clone(), watched));
    }
    let mut batch = Vec::new();
    while events.recv_many(&mut batch, usize::MAX).await > 0 {
        let mut changed = BTreeSet::new();
        for event in batch.drain(..) {
            match event {
                Event::Changed(name) => _ = changed.insert(name),
                Event::Refresh => [&hints, &lenses, &tokens].iter().for_each(|it| it.notify_one()),
                Event::Working(activities) => {
                    working.send_replace(activities);
                    hints.notify_one();
                }
            }
        }
        for uri in changed.iter().filter_map(|name| name.parse().ok()) {
            publish(&session, uri).await;
        }
    }
}

/// Sends the request `R` whenever the returned `Notify` fires, with at most one request in flight.
fn refresher<R: Request<Params = ()> + 'static>(
    session: &Session,
    is_supported: bool,
) -> Arc<Notify>
where
    R::Result: Send,
{
    let wanted = Arc::new(Notify::new());
    let (client, awaited) = (session.client.clone(), Arc::clone(&wanted));
    if is_supported {
        tokio::spawn(async move {
            loop {
                awaited.notified().await;
                _ = client.send_request::<R>(()).await;
            }
        });
    }
    wanted
}

async fn publish(session: &Arc<Session>, uri: Url) {
    let Some(view) = session.workspace.view(uri.as_str()) else {
        return session.client.publish_diagnostics(uri, Vec::new(), None).await;
    };
    let (shared, version) = (Arc::clone(session), view.snapshot.buffer.version);
    let report = tokio::task::spawn_blocking(move || -> Option<(Vec<Diagnostic>, Status)> {
        let preferences = &shared.preferences;
        let (run, locator) = (view.run.as_ref()?, Locator::new(&view, preferences));
        let found = answers::diagnostics(run);
        let diagnostics =
            found.iter().map(|it| convert::diagnostic(it, &locator, preferences)).collect();
        Some((diagnostics, Status::of(run, &view.activities)))
    });
    // Results for an outdated text are never sent. The results for the new text will follow.
    let is_current =
        || session.workspace.snapshot(uri.as_str()).is_some_and(|it| it.buffer.version == version);
    if let Some((diagnostics, status)) = report.await.ok().flatten().filter(|_| is_current()) {
        session.client.publish_diagnostics(uri.clone(), diagnostics, Some(version)).await;
        session
            .client
            .send_notification::<StatusNotice>(StatusNotice { uri, version, status })
            .await;
    }
}
