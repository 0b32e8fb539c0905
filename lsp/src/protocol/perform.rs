//! Carries out a command that edits a spec: does its work, asks the user if need be, and makes the edit.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use spoor_engine::Fault;
use spoor_model::Budget;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tower_lsp::lsp_types::{MessageType, TextEdit, Url};

use super::edits::Change;
use super::positions::LineIndex;
use super::repeats::Running;
use super::session::Session;
use super::{convert, notices};
use crate::answers::{Action, Patch, Project, changed, recheck_repair};
use crate::workspace::{View, Wait};

/// How long an action waits for the check of the latest edit.
const FOR_RESULTS: Wait = Wait::Data(Duration::from_secs(30));

/// How long the server waits for the editor to answer an edit. Other edits wait meanwhile.
const FOR_ANSWER: Duration = Duration::from_secs(5);

/// How long the server waits for the new text, after the editor has taken an edit.
const FOR_NEW_TEXT: Duration = Duration::from_secs(2);

/// How long an unanswered preview blocks its command. After that the command can show it again,
/// because an editor may hide a question without answering it.
const PREVIEW_SHOWN: Duration = Duration::from_secs(3);

type Result<T = ()> = std::result::Result<T, Fault>;

pub(super) async fn action(session: Arc<Session>, uri: Url, action: Action, running: Running) {
    report(&session, perform(&session, &uri, action, running).await).await;
}

/// Makes an edit that was ready when it was offered.
pub(super) async fn change(session: Arc<Session>, uri: Url, change: Change, running: Running) {
    let if_current = move |now: &View| match now.snapshot.buffer.version == change.version {
        true => Ok(change),
        false => Err(changed()),
    };
    report(&session, apply(&session, &uri, Some(running), if_current).await).await;
}

async fn report(session: &Session, outcome: Result) {
    if let Err(fault) = outcome {
        let message = convert::with_hint(&fault.message, fault.hint.as_deref());
        notices::show(&session.client, MessageType::WARNING, &message).await;
    }
}

async fn perform(session: &Arc<Session>, uri: &Url, action: Action, running: Running) -> Result {
    let (shared, name) = (Arc::clone(session), uri.clone());
    let Some((patch, text)) = blocking(move || patch_for(&shared, &name, &action)).await? else {
        return Ok(());
    };
    let (patch, mut running) = (Arc::new(patch), Some(running));
    if let Some(preview) = &patch.preview {
        let mut question = pin!(notices::confirm(&session.client, preview));
        let answer = match timeout(PREVIEW_SHOWN, &mut question).await {
            Ok(answer) => answer,
            Err(_) => {
                running = None;
                question.await
            }
        };
        let cannot_ask =
            |_| Fault::new(preview).hint("This editor cannot ask you, so make the change by hand.");
        if !answer.map_err(cannot_ask)? {
            return Ok(());
        }
        let (shared, name, patch) = (Arc::clone(session), uri.clone(), Arc::clone(&patch));
        if blocking(move || recheck(&shared, &name, &patch)).await?.is_none() {
            return Ok(());
        }
    }
    let encoding = session.preferences.encoding;
    apply(session, uri, running, move |now| {
        // A preview is valid only for the text that it was computed from.
        if patch.preview.is_some() && now.snapshot.buffer.text != text {
            return Err(changed());
        }
        let edit = patch.edit(now.file()).ok_or_else(changed)?;
        Ok(Change::new(edit, now, &LineIndex::new(&now.file().text, encoding)))
    })
    .await
}

/// The patch that `action` makes, and the text that it was made for. `None` if the work was cancelled.
fn patch_for(session: &Session, uri: &Url, action: &Action) -> Result<Option<(Patch, Arc<str>)>> {
    let (workspace, folders) = (&session.workspace, &session.preferences.folders);
    let buffer = &workspace.snapshot(uri.as_str()).ok_or_else(changed)?.buffer;
    let view = workspace.results(buffer, FOR_RESULTS).ok_or_else(changed)?;
    let run = view.run.as_ref().ok_or_else(changed)?;
    let project = Project { view: &view, folders, engine: workspace.engine() };
    let work = |budget| action.perform(run, &project, budget);
    let patch = match action.activity() {
        Some(title) => workspace.run_task(&buffer.name, &title, work),
        None => Some(work(Budget::default())),
    };
    Ok(patch.transpose()?.map(|patch| (patch, Arc::clone(&buffer.text))))
}

/// Fails if the repair in `patch` has become harmful while the user was asked about it. `None` if
/// the work was cancelled.
fn recheck(session: &Session, uri: &Url, patch: &Patch) -> Result<Option<()>> {
    let (workspace, folders) = (&session.workspace, &session.preferences.folders);
    let view = workspace.view(uri.as_str()).ok_or_else(changed)?;
    let project = Project { view: &view, folders, engine: workspace.engine() };
    let work = |budget| recheck_repair(patch, &project, &budget);
    workspace.run_task(&view.snapshot.buffer.name, "checking the repair", work).transpose()
}

/// Calls `make` on the current text, and asks the editor to apply the change. Edits run one at a
/// time, and each waits for the resulting text, so that the next edit is not computed from an old
/// text.
async fn apply(
    session: &Arc<Session>,
    uri: &Url,
    running: Option<Running>,
    make: impl FnOnce(&View) -> Result<Change> + Send + 'static,
) -> Result {
    let _turn = session.editing.lock().await;
    let Some(now) = session.workspace.view(uri.as_str()) else { return Ok(()) };
    let buffer = Arc::clone(&now.snapshot.buffer);
    let change = blocking(move || make(&now)).await?;
    if !session.preferences.applies_edits {
        let TextEdit { range, new_text } = change.edit;
        let (line, text) = (range.start.line + 1, new_text.trim());
        return Err(Fault::new(format!(
            "this editor does not let a server edit. The new text at line {line} is: {text}"
        )));
    }
    let edit = change.into_workspace_edit(uri, &session.preferences);
    // The request has its own task, so that something still receives an answer that comes late.
    let client = session.client.clone();
    let request = tokio::spawn(async move { client.apply_edit(edit).await });
    let answer = timeout(FOR_ANSWER, request).await.map_err(|_| {
        Fault::new("the editor has not confirmed the change; if it is missing, try again")
    })?;
    if !matches!(answer, Ok(Ok(response)) if response.applied) {
        return Err(Fault::new("the editor did not take the change; try again"));
    }
    if let Some(running) = running {
        running.applied_to(buffer.version);
    }
    let workspace = Arc::clone(&session.workspace);
    _ = spawn_blocking(move || workspace.wait_for_edit(&buffer, FOR_NEW_TEXT)).await;
    Ok(())
}

/// Does `work` off the protocol's thread, and turns a panic into an error.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    spawn_blocking(work).await.unwrap_or_else(|_| Err(Fault::bug()))
}
