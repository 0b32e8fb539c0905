//! The open specs and their results. A single thread checks the specs, and never waits for a
//! learner.

mod background;
mod checker;
mod document;
mod jobs;
mod learners;
mod snapshot;
mod state;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

pub(crate) use jobs::{Activity, Phase, in_background};
pub(crate) use snapshot::{Buffer, Buffers, Name, Snapshot};
use spoor_dsl::syntax::File;
use spoor_dsl::{Loader, Program};
use spoor_engine::{Disk, Engine, Key, Run, Settings};
use spoor_model::Budget;
use state::State;

pub(crate) struct Workspace {
    state: Mutex<State>,
    /// Signalled at every change of the state.
    changed: Condvar,
    engine: Engine,
    listener: Box<dyn Fn(Event) + Send + Sync>,
}

pub(crate) enum Event {
    /// A spec has new results, or has started or ended some work, or has been closed.
    Changed(Name),
    /// Answers have changed without an edit to their spec, so the editor must ask again.
    Refresh,
    /// All the running activities. This event is sent at every tick while any are running, and once
    /// more afterwards.
    Working(Vec<Activity>),
}

/// What to wait for, and for how long at most. Nothing waits for a learner.
#[derive(Clone, Copy)]
pub(crate) enum Wait {
    Check(Duration),
    /// Waits for the check and for the jobs that it starts, other than learners.
    Data(Duration),
}

/// All that is known of one spec at one moment.
pub(crate) struct View {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) buffers: Arc<Buffers>,
    /// The results for this exact text, once it has been checked.
    pub(crate) run: Option<Arc<Run>>,
    /// The latest results, which may be for an earlier text. Use them for names, but never for
    /// verdicts.
    pub(crate) latest_run: Option<Arc<Run>>,
    pub(crate) activities: Vec<Activity>,
}

impl View {
    pub(crate) fn program(&self) -> &Program {
        self.snapshot.program()
    }

    pub(crate) fn file(&self) -> &File {
        &self.program().root().file
    }

    /// The activities that are jobs, by the key that a waiting statement holds.
    pub(crate) fn jobs(&self) -> HashMap<Key, &Activity> {
        self.activities.iter().filter_map(|activity| Some((activity.job?.0, activity))).collect()
    }
}

impl Workspace {
    /// Creates the workspace and starts its threads, which run until the process ends.
    pub(crate) fn start(
        allow_pending: bool,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> io::Result<Arc<Self>> {
        let workspace = Arc::new(Self {
            state: Mutex::default(),
            changed: Condvar::new(),
            engine: Engine::new(Settings {
                allow_pending,
                regular_files_only: true,
                is_polled: true,
                is_watching: true,
                shares_stdin: false,
            }),
            listener: Box::new(listener),
        });
        for work in [Self::keep_checking, Self::keep_time, Self::keep_watch] {
            let workspace = Arc::clone(&workspace);
            thread::Builder::new().spawn(move || work(workspace))?;
        }
        Ok(workspace)
    }

    pub(crate) fn open(&self, name: Name, path: PathBuf, version: i32, text: &str) {
        let buffer =
            Buffer { name, identity: Disk.identify(&path), path, version, text: text.into() };
        self.update(|state| state.store(buffer));
    }

    pub(crate) fn edit(
        &self,
        name: &str,
        version: i32,
        change: impl FnOnce(&Arc<str>) -> Arc<str>,
    ) {
        let Some(snapshot) = self.snapshot(name) else { return };
        let text = change(&snapshot.buffer.text);
        self.update(|state| {
            state.store(Buffer { version, text, ..Buffer::clone(&snapshot.buffer) })
        });
    }

    pub(crate) fn close(&self, name: &str) {
        self.update(|state| state.close(name));
        (self.listener)(Event::Changed(name.into()));
    }

    pub(crate) fn snapshot(&self, name: &str) -> Option<Arc<Snapshot>> {
        Some(Arc::clone(&self.lock().documents.get(name)?.snapshot))
    }

    /// The spec as it is now, without waiting for its results.
    pub(crate) fn view(&self, name: &str) -> Option<View> {
        self.lock().view(name)
    }

    /// Waits for the results of `buffer`. `None` if the text has changed since.
    pub(crate) fn results(&self, buffer: &Arc<Buffer>, wait: Wait) -> Option<View> {
        let (Wait::Check(longest) | Wait::Data(longest)) = wait;
        let is_awaited = |state: &mut State| match state.document_of(buffer).map(|it| it.checked())
        {
            Some(Some(checked)) => matches!(wait, Wait::Data(_)) && checked.waits_for_data,
            Some(None) => true,
            None => false,
        };
        let waited = self.changed.wait_timeout_while(self.lock(), longest, is_awaited);
        let (mut state, waited) = waited.unwrap_or_else(PoisonError::into_inner);
        state.document_of(buffer)?.needs_refresh |= waited.timed_out();
        state.view(&buffer.name)
    }

    /// Waits until the text of `buffer` is edited or closed, but no longer than `timeout`.
    pub(crate) fn wait_for_edit(&self, buffer: &Arc<Buffer>, timeout: Duration) {
        let is_current = |state: &mut State| state.document_of(buffer).is_some();
        drop(self.changed.wait_timeout_while(self.lock(), timeout, is_current));
    }

    /// The engine that runs the specs. Its cache holds their logs.
    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Stops an activity, which keeps its best result so far. It stays stopped until its inputs
    /// change.
    pub(crate) fn cancel(self: &Arc<Self>, activity: u64) {
        self.update(|state| state.jobs.cancel(activity, self));
    }

    /// Starts a job afresh, if it was stopped.
    pub(crate) fn resume(&self, activity: u64) {
        self.update(|state| {
            if let Some(job) = state.jobs.forget_if_stopped(activity) {
                state.check_those_wanting(job);
            }
        });
    }

    /// Runs slow `work` that the user asked for, with progress and cancellation as for a learner.
    /// Returns `None` if the work was cancelled.
    pub(crate) fn run_task<T: Send>(
        &self,
        name: &Name,
        title: &str,
        work: impl FnOnce(Budget) -> T + Send,
    ) -> Option<T> {
        let (id, budget) = self.lock().jobs.begin_task(name, title);
        let _guard = TaskGuard { workspace: self, name, id };
        (self.listener)(Event::Changed(Arc::clone(name)));
        Some(in_background(|| work(budget.clone()))).filter(|_| !budget.is_cancelled())
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ends a task when it is dropped, so that a panic ends the task too.
struct TaskGuard<'a> {
    workspace: &'a Workspace,
    name: &'a Name,
    id: u64,
}

impl Drop for TaskGuard<'_> {
    fn drop(&mut self) {
        self.workspace.lock().jobs.end_task(self.id);
        (self.workspace.listener)(Event::Changed(Arc::clone(self.name)));
    }
}
