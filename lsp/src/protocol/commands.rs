//! The commands behind lenses and code actions. Each returns at once, and its work goes on in a task.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spoor_engine::Fault;
use spoor_model::Budget;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Command, MessageType, TextEdit, Url};

use super::convert;
use super::edits::Change;
use super::positions::Lines;
use super::session::{Question, Session, refusal};
use crate::answers::{Deed, Effect};
use crate::workspace::Wait;

const CANCEL: &str = "spoor.cancel";
const RESUME: &str = "spoor.resume";
const PERFORM: &str = "spoor.perform";
pub(super) const ALL: [&str; 3] = [CANCEL, RESUME, PERFORM];

/// How long a deed waits for the check of the latest edit.
const FOR_RESULTS: Wait = Wait::Data(Duration::from_secs(30));

#[derive(Serialize, Deserialize)]
struct Argument {
    uri: Url,
    /// The one piece of the spec's work that is meant. Without it, all are.
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deed: Option<Deed>,
    /// A ready edit, for an editor whose code actions cannot hold one.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
}

pub(super) fn command(
    title: String,
    uri: &Url,
    effect: Effect,
    question: &Question<'_>,
) -> Command {
    let plain = Argument { uri: uri.clone(), activity: None, deed: None, change: None };
    let (command, argument) = match effect {
        Effect::Stop(id) => (CANCEL, Argument { activity: Some(id), ..plain }),
        Effect::Resume(id) => (RESUME, Argument { activity: Some(id), ..plain }),
        Effect::Deed(deed) => (PERFORM, Argument { deed: Some(deed), ..plain }),
        Effect::Edit(edit) => {
            let change = Change::new(edit, question.view, question.places.lines());
            (PERFORM, Argument { change: Some(change), ..plain })
        }
    };
    Command::new(title, command.into(), Some(vec![json!(argument)]))
}

pub(super) fn execute(session: &Arc<Session>, command: &str, arguments: Vec<Value>) -> Result<()> {
    let Argument { uri, activity, deed, change } =
        serde_json::from_value(arguments.into_iter().next().unwrap_or_default()).map_err(
            |error| Error::invalid_params(format!("expected one argument with a `uri`: {error}")),
        )?;
    let activities =
        session.workspace.view(uri.as_str()).into_iter().flat_map(|view| view.activities);
    let meant = activities.filter(|it| activity.is_none_or(|id| id == it.id));
    match (command, deed, change) {
        (CANCEL, ..) => meant.for_each(|it| session.workspace.cancel(it.id)),
        (RESUME, ..) => meant.for_each(|it| session.workspace.resume(it.id)),
        (PERFORM, Some(deed), _) => _ = tokio::spawn(perform(Arc::clone(session), uri, deed)),
        (PERFORM, _, Some(change)) => {
            let now = session.workspace.snapshot(uri.as_str()).map(|it| it.buffer.version);
            if now != Some(change.version) {
                return Err(refusal("the spec has changed since this was offered".into()));
            }
            tokio::spawn(apply(Arc::clone(session), uri, change, None));
        }
        _ => {
            return Err(Error::invalid_params(format!(
                "there is no command `{command}` with these arguments"
            )));
        }
    }
    Ok(())
}

async fn perform(session: Arc<Session>, uri: Url, deed: Deed) {
    let work = tokio::task::spawn_blocking({
        let (session, uri) = (Arc::clone(&session), uri.clone());
        move || edit_for(&session, &uri, &deed)
    });
    match work.await.unwrap_or_else(|_| Err(Fault::bug())) {
        Ok(None) => {}
        Ok(Some((change, remark))) => apply(session, uri, change, remark).await,
        Err(fault) => {
            let message = convert::with_hint(&fault.message, fault.hint.as_deref());
            tell(&session, MessageType::WARNING, &message).await;
        }
    }
}

/// Has the editor make the change. If it cannot, the user is shown the new text instead.
async fn apply(session: Arc<Session>, uri: Url, change: Change, remark: Option<String>) {
    if session.preferences.applies_edits {
        let edit = change.into_workspace_edit(&uri, &session.preferences);
        if !session.client.apply_edit(edit).await.is_ok_and(|response| response.applied) {
            let message = "the editor did not take the change; try again";
            return tell(&session, MessageType::WARNING, message).await;
        }
    } else {
        let TextEdit { range, new_text } = change.edit;
        let (line, text) = (range.start.line + 1, new_text.trim());
        let message = format!(
            "this editor does not let a server edit. The new text at line {line} is: {text}"
        );
        tell(&session, MessageType::WARNING, &message).await;
    }
    if let Some(remark) = remark {
        tell(&session, MessageType::INFO, &remark).await;
    }
}

async fn tell(session: &Session, level: MessageType, message: &str) {
    session.client.show_message(level, format!("Spoor: {message}")).await;
}

/// The edit to the spec as it is when the work ends, and a remark on it. `None` if that was cancelled.
fn edit_for(
    session: &Session,
    uri: &Url,
    deed: &Deed,
) -> std::result::Result<Option<(Change, Option<String>)>, Fault> {
    let workspace = &session.workspace;
    let changed = || Fault::new("the statement changed meanwhile, so it was left as it is");
    let buffer = Arc::clone(&workspace.snapshot(uri.as_str()).ok_or_else(changed)?.buffer);
    let run =
        workspace.results(&buffer, FOR_RESULTS).and_then(|view| view.run).ok_or_else(changed)?;
    let outcome = match deed.activity() {
        Some(title) => {
            workspace.run_task(&buffer.name, &title, |budget| deed.perform(&run, budget))
        }
        None => Some(deed.perform(&run, Budget::default())),
    };
    let Some((patch, now)) = outcome.transpose()?.zip(workspace.view(uri.as_str())) else {
        return Ok(None);
    };
    let edit = patch.edit(now.file()).ok_or_else(changed)?;
    let lines = Lines::new(&now.file().text, session.preferences.encoding);
    Ok(Some((Change::new(edit, &now, &lines), patch.remark)))
}
