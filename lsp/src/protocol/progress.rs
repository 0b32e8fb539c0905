//! Shows a progress indicator in the editor for each long-running activity.

use std::collections::hash_map::{Entry, HashMap};

use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::notices::without_links;
use crate::answers::best_so_far;
use crate::workspace::Activity;

const PREFIX: &str = "spoor/";

pub(super) async fn report(client: Client, mut working: watch::Receiver<Vec<Activity>>) {
    // For each activity, whether the editor agreed to show its progress.
    let mut shown: HashMap<u64, bool> = HashMap::new();
    while working.changed().await.is_ok() {
        let activities = working.borrow_and_update().clone();
        let ended: Vec<_> =
            shown.extract_if(|&id, _| activities.iter().all(|it| it.id != id)).collect();
        for (id, _) in ended.into_iter().filter(|&(_, is_shown)| is_shown) {
            send(&client, id, WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
        for Activity { id, title, progress, .. } in activities {
            let percentage = Some(progress.as_ref().map_or(0, |it| (it.spent * 100.0) as u32));
            let message = progress.as_ref().and_then(best_so_far).map(|it| without_links(&it));
            let cancellable = Some(true);
            let update = match shown.entry(id) {
                Entry::Occupied(_) => WorkDoneProgress::Report(WorkDoneProgressReport {
                    cancellable,
                    message,
                    percentage,
                }),
                Entry::Vacant(entry) => {
                    let create = WorkDoneProgressCreateParams { token: token(id) };
                    entry.insert(
                        client.send_request::<WorkDoneProgressCreate>(create).await.is_ok(),
                    );
                    WorkDoneProgress::Begin(WorkDoneProgressBegin {
                        title: without_links(&title),
                        cancellable,
                        message,
                        percentage,
                    })
                }
            };
            if shown[&id] {
                send(&client, id, update).await;
            }
        }
    }
}

/// The id of the activity that a progress token belongs to.
pub(super) fn activity(token: &ProgressToken) -> Option<u64> {
    let ProgressToken::String(token) = token else { return None };
    token.strip_prefix(PREFIX)?.parse().ok()
}

fn token(id: u64) -> ProgressToken {
    ProgressToken::String(format!("{PREFIX}{id}"))
}

async fn send(client: &Client, id: u64, update: WorkDoneProgress) {
    let params = ProgressParams { token: token(id), value: ProgressParamsValue::WorkDone(update) };
    client.send_notification::<Progress>(params).await;
}
