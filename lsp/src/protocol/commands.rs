//! The commands behind lenses and code actions. Each returns at once, and its work goes on in a task.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Command, TextEdit, Url};

use super::edits::{Change, text_edit};
use super::perform;
use super::session::{RequestContext, Session, refusal};
use crate::answers::{Action, Effect, changed};

const CANCEL: &str = "spoor.cancel";
const RESUME: &str = "spoor.resume";
const PERFORM: &str = "spoor.perform";
pub(super) const ALL: [&str; 3] = [CANCEL, RESUME, PERFORM];

#[derive(Serialize, Deserialize)]
struct Argument {
    uri: Url,
    /// The version of the spec for which the command was offered.
    #[serde(default)]
    version: i32,
    /// Whether the command belongs to a lens, which can be double-clicked.
    #[serde(default)]
    lens: bool,
    /// The id of the activity to stop or resume. If it is absent, the command applies to all the
    /// spec's activities.
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<Action>,
    /// A ready edit, for an editor whose code actions cannot hold one.
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<TextEdit>,
}

/// Where the editor shows a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    CodeAction,
    Lens,
}

pub(super) fn command(
    title: String,
    uri: &Url,
    effect: Effect,
    origin: Origin,
    request: &RequestContext<'_>,
) -> Command {
    let plain = Argument {
        uri: uri.clone(),
        version: request.view.snapshot.buffer.version,
        lens: origin == Origin::Lens,
        activity: None,
        action: None,
        edit: None,
    };
    let (command, argument) = match effect {
        Effect::Stop(id) => (CANCEL, Argument { activity: Some(id), ..plain }),
        Effect::Resume(id) => (RESUME, Argument { activity: Some(id), ..plain }),
        Effect::Action(action) => (PERFORM, Argument { action: Some(action), ..plain }),
        Effect::Edit(edit) => {
            (PERFORM, Argument { edit: Some(text_edit(edit, request.locator.lines())), ..plain })
        }
    };
    Command::new(title, command.into(), Some(vec![json!(argument)]))
}

pub(super) fn execute(session: &Arc<Session>, command: &str, arguments: Vec<Value>) -> Result<()> {
    let Argument { uri, version, lens, activity, action, edit } =
        serde_json::from_value(arguments.into_iter().next().unwrap_or_default()).map_err(
            |error| Error::invalid_params(format!("expected one argument with a `uri`: {error}")),
        )?;
    if lens && session.repeats.is_second_click(&uri) {
        return Ok(());
    }
    let activities =
        session.workspace.view(uri.as_str()).into_iter().flat_map(|view| view.activities);
    let meant = activities.filter(|it| activity.is_none_or(|id| id == it.id));
    let start = |command: Value| session.repeats.start(&uri, command.to_string(), version);
    match (command, action, edit) {
        (CANCEL, ..) => meant.for_each(|it| session.workspace.cancel(it.id)),
        (RESUME, ..) => meant.for_each(|it| session.workspace.resume(it.id)),
        (PERFORM, Some(action), _) => {
            let Some(running) = start(json!(action)) else { return Ok(()) };
            tokio::spawn(perform::action(Arc::clone(session), uri, action, running));
        }
        (PERFORM, _, Some(edit)) => {
            let Some(running) = start(json!(edit)) else { return Ok(()) };
            if session.workspace.snapshot(uri.as_str()).map(|it| it.buffer.version) != Some(version)
            {
                return Err(refusal(changed().message));
            }
            tokio::spawn(perform::change(
                Arc::clone(session),
                uri,
                Change { version, edit },
                running,
            ));
        }
        _ => {
            return Err(Error::invalid_params(format!(
                "there is no command `{command}` with these arguments"
            )));
        }
    }
    Ok(())
}
