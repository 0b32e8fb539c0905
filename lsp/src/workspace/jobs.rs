//! Queues, runs, tracks and cancels background jobs.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuilder;
use spoor_dsl::StatementId;
use spoor_engine::{Finished, Job, JobKind, Key};
use spoor_model::{Budget, Progress};

use super::{Name, Workspace};

/// How long a learner's inputs must stay the same before it starts.
const PAUSE: Duration = Duration::from_millis(400);

/// The most jobs of one kind that run at once. Further jobs are queued.
const MOST_CONCURRENT: usize = 3;

/// A computation that has run this long lets another start, so that slow rules do not delay quick
/// ones. At most [`MOST_COMPUTATIONS`] run at once.
const SLOW: Duration = Duration::from_millis(200);
const MOST_COMPUTATIONS: usize = 16;

/// A piece of slow work, as the user sees it.
#[derive(Clone)]
pub(crate) struct Activity {
    pub(crate) id: u64,
    pub(crate) title: String,
    pub(crate) phase: Phase,
    pub(crate) progress: Option<Progress>,
    /// The key of the job, and the statement that needs it. This is set only in a view of one spec.
    pub(crate) job: Option<(Key, StatementId)>,
    /// Whether this is a learner that is running again on a longer log, while its previous result
    /// is shown.
    pub(crate) is_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Queued,
    Running,
    Done,
    /// The user cancelled it.
    Stopped,
}

/// A job that a statement has asked for.
pub(super) struct Wanted {
    pub(super) asked: Key,
    /// The job that actually runs. It differs from `asked` if a learner on a shorter log is used
    /// instead.
    pub(super) job: Key,
    pub(super) statement: StatementId,
    pub(super) is_repeat: bool,
}

#[derive(Default)]
pub(super) struct Jobs {
    entries: HashMap<Key, Entry>,
    queues: HashMap<JobKind, JobQueue>,
    /// Work that the user asked for in a spec, and that no statement needs.
    tasks: Vec<(Name, Tracker)>,
    last_id: u64,
}

/// The unfinished jobs of one kind.
#[derive(Default)]
struct JobQueue {
    /// The queued jobs, oldest first, each with its earliest start time.
    queued: VecDeque<(Key, Instant)>,
    /// The running jobs, each with its start time.
    running: HashMap<Key, Instant>,
}

impl JobQueue {
    fn has_room(&self, kind: JobKind) -> bool {
        let counts = |started: &&Instant| kind != JobKind::Compute || started.elapsed() < SLOW;
        self.running.values().filter(counts).count() < MOST_CONCURRENT
            && self.running.len() < MOST_COMPUTATIONS
    }
}

struct Entry {
    kind: JobKind,
    tracker: Tracker,
    stage: Stage,
}

enum Stage {
    Queued(Job),
    Running,
    Finished(Finished),
}

struct Tracker {
    id: u64,
    title: String,
    budget: Budget,
    progress: Arc<Mutex<Option<Progress>>>,
}

impl Jobs {
    /// Queues `job`, and returns whether it is new.
    pub(super) fn add(&mut self, job: Job) -> bool {
        if self.entries.contains_key(&job.key) {
            return false;
        }
        let (key, kind, tracker) = (job.key, job.kind, self.track(&job.title));
        let due = Instant::now() + if kind == JobKind::Learn { PAUSE } else { Duration::ZERO };
        self.queues.entry(kind).or_default().queued.push_back((key, due));
        self.entries.insert(key, Entry { kind, tracker, stage: Stage::Queued(job) });
        true
    }

    pub(super) fn result(&self, key: Key) -> Option<&Finished> {
        if let Stage::Finished(result) = &self.entries.get(&key)?.stage {
            Some(result)
        } else {
            None
        }
    }

    pub(super) fn phase(&self, key: Key) -> Option<Phase> {
        self.entries.get(&key).map(Entry::phase)
    }

    /// Starts the queued jobs that are due, as far as the limits allow.
    pub(super) fn start_due(&mut self, workspace: &Arc<Workspace>) {
        for (&kind, queue) in &mut self.queues {
            while queue.has_room(kind)
                && let Some(&(key, _)) =
                    queue.queued.front().filter(|(_, due)| *due <= Instant::now())
            {
                queue.queued.pop_front();
                queue.running.insert(key, Instant::now());
                self.entries.entry(key).and_modify(|entry| entry.start(workspace));
            }
        }
    }

    /// Stores a result, unless its job was dropped in the meantime. `id` distinguishes the job from
    /// a later one with the same key.
    fn finish(&mut self, key: Key, id: u64, result: Finished) -> bool {
        let Some(entry) = self.entries.get_mut(&key).filter(|it| it.tracker.id == id) else {
            return false;
        };
        entry.stage = Stage::Finished(result);
        self.queues.entry(entry.kind).or_default().running.remove(&key);
        true
    }

    /// Cancels and forgets the jobs that are not `wanted`.
    pub(super) fn retain(&mut self, wanted: &HashSet<Key>) {
        let dropped = self.entries.extract_if(|key, _| !wanted.contains(key));
        dropped.for_each(|(_, entry)| entry.tracker.budget.cancel());
        for JobQueue { queued, running } in self.queues.values_mut() {
            queued.retain(|(key, _)| wanted.contains(key));
            running.retain(|key, _| wanted.contains(key));
        }
    }

    pub(super) fn cancel(&mut self, id: u64, workspace: &Arc<Workspace>) {
        let jobs = self.entries.values().map(|entry| &entry.tracker);
        let all = jobs.chain(self.tasks.iter().map(|(_, tracker)| tracker));
        all.filter(|tracker| tracker.id == id).for_each(|tracker| tracker.budget.cancel());
        // A cancelled job ends at once, so it skips the queue.
        let is_held_up = |it: &Entry| it.tracker.id == id && it.phase() == Phase::Queued;
        if let Some((key, entry)) = self.entries.iter_mut().find(|(_, entry)| is_held_up(entry)) {
            self.queues.entry(entry.kind).or_default().queued.retain(|(other, _)| other != key);
            entry.start(workspace);
        }
    }

    pub(super) fn forget_if_stopped(&mut self, id: u64) -> Option<Key> {
        let is_meant = |it: &Entry| it.tracker.id == id && it.phase() == Phase::Stopped;
        self.entries.extract_if(|_, entry| is_meant(entry)).next().map(|(key, _)| key)
    }

    pub(super) fn begin_task(&mut self, name: &Name, title: &str) -> (u64, Budget) {
        let tracker = self.track(title);
        let handle = (tracker.id, tracker.budget.clone());
        self.tasks.push((Arc::clone(name), tracker));
        handle
    }

    pub(super) fn end_task(&mut self, id: u64) {
        self.tasks.retain(|(_, tracker)| tracker.id != id);
    }

    pub(super) fn cancel_tasks(&self, name: &str) {
        self.tasks_of(name).for_each(|tracker| tracker.budget.cancel());
    }

    pub(super) fn activities_of(&self, name: &str, wanted: &[Wanted]) -> Vec<Activity> {
        let jobs = wanted.iter().filter_map(|&Wanted { asked, job, statement, is_repeat }| {
            let entry = self.entries.get(&job)?;
            Some(Activity {
                job: Some((asked, statement)),
                is_repeat,
                ..entry.tracker.activity(entry.phase())
            })
        });
        jobs.chain(self.tasks_of(name).map(|tracker| tracker.activity(Phase::Running))).collect()
    }

    pub(super) fn in_progress(&self) -> Vec<Activity> {
        let jobs = self.entries.values().filter(|entry| entry.phase() == Phase::Running);
        let all = jobs.map(|entry| &entry.tracker).chain(self.tasks.iter().map(|(_, it)| it));
        all.map(|tracker| tracker.activity(Phase::Running)).collect()
    }

    fn tasks_of(&self, name: &str) -> impl Iterator<Item = &Tracker> {
        self.tasks.iter().filter(move |(of, _)| **of == *name).map(|(_, tracker)| tracker)
    }

    fn track(&mut self, title: &str) -> Tracker {
        self.last_id += 1;
        let progress = Arc::new(Mutex::new(None::<Progress>));
        let shared = Arc::clone(&progress);
        let budget = Budget::default().with_observer(move |report| {
            let mut latest = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let mut report = report.clone();
            report.best = report.best.or_else(|| latest.take()?.best);
            *latest = Some(report);
        });
        Tracker { id: self.last_id, title: title.into(), budget, progress }
    }
}

impl Entry {
    fn phase(&self) -> Phase {
        match &self.stage {
            Stage::Queued(_) => Phase::Queued,
            Stage::Running => Phase::Running,
            Stage::Finished(result) if result.complete => Phase::Done,
            Stage::Finished(_) => Phase::Stopped,
        }
    }

    fn start(&mut self, workspace: &Arc<Workspace>) {
        let Stage::Queued(job) = std::mem::replace(&mut self.stage, Stage::Running) else {
            unreachable!("only a queued job is started")
        };
        let (workspace, id, budget) =
            (Arc::clone(workspace), self.tracker.id, self.tracker.budget.clone());
        thread::spawn(move || {
            let key = job.key;
            let result = in_background(|| job.run(budget));
            workspace.update(|state| {
                if state.jobs.finish(key, id, result) {
                    state.check_those_wanting(key);
                    state.jobs.start_due(&workspace);
                }
            });
        });
    }
}

impl Tracker {
    fn activity(&self, phase: Phase) -> Activity {
        let progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Activity {
            id: self.id,
            title: self.title.clone(),
            phase,
            progress,
            job: None,
            is_repeat: false,
        }
    }
}

/// Runs `work` in a separate thread pool, which leaves one core free for checking.
pub(crate) fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let threads = thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
