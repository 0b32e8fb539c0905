//! Detects repeated commands, so that a double click acts once.
//!
//! The second click can arrive while the first is being worked on, or after its edit, from a lens
//! that is out of date. It can also land on a new lens, such as "Run again" in the place of "Stop".

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tower_lsp::lsp_types::Url;

/// The longest time between the two clicks of a double click, as most desktops have it.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub(super) struct Repeats(Arc<Mutex<HashMap<Url, History>>>);

/// The recent commands for one spec. A command is identified by its JSON text.
#[derive(Default)]
struct History {
    last_click: Option<Instant>,
    running: HashSet<String>,
    /// For each command that has edited the spec, the version of the text that it edited.
    applied: HashMap<String, i32>,
}

/// A command that is being worked on. The same command is ignored until this is dropped.
pub(super) struct Running {
    repeats: Repeats,
    uri: Url,
    command: String,
}

impl Repeats {
    /// Records a click on a lens, and returns whether it closely follows another click in the same
    /// spec.
    pub(super) fn is_second_click(&self, uri: &Url) -> bool {
        let last = self.lock().entry(uri.clone()).or_default().last_click.replace(Instant::now());
        last.is_some_and(|last| last.elapsed() < DOUBLE_CLICK)
    }

    /// Starts a `command` that was `offered` for this version of the spec. Returns `None` if the
    /// command is running already, or has edited the spec since it was offered.
    pub(super) fn start(&self, uri: &Url, command: String, offered: i32) -> Option<Running> {
        let mut specs = self.lock();
        let history = specs.entry(uri.clone()).or_default();
        let is_done = history.applied.get(&command).is_some_and(|&edited| offered <= edited);
        (!is_done && history.running.insert(command.clone())).then(|| Running {
            repeats: self.clone(),
            uri: uri.clone(),
            command,
        })
    }

    /// Forgets a spec that is closed, as its versions start again when it is opened.
    pub(super) fn forget(&self, uri: &Url) {
        self.lock().remove(uri);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Url, History>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Running {
    /// Records that the command has edited this `version` of the spec.
    pub(super) fn applied_to(self, version: i32) {
        if let Some(history) = self.repeats.lock().get_mut(&self.uri) {
            history.applied.insert(self.command.clone(), version);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(history) = self.repeats.lock().get_mut(&self.uri) {
            history.running.remove(&self.command);
        }
    }
}
