//! The workspace's three threads, which check specs, start due jobs and report their progress, and
//! watch files.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use spoor_dsl::{Diagnostic, Span};
use spoor_engine::{Change, JobKind, Part, Run, Watched};

use super::background::Background;
use super::document::{CheckPlan, CheckResult, Document};
use super::learners::Learners;
use super::{Event, Snapshot, Workspace};

const TICK: Duration = Duration::from_millis(200);

/// After polling the files, the watcher sleeps this many times as long as the poll took, as a
/// folder can be large.
const REST_FACTOR: u32 = 20;
const LONGEST_REST: Duration = Duration::from_secs(10);

impl Workspace {
    pub(super) fn keep_checking(self: Arc<Self>) {
        loop {
            let waited = self.changed.wait_while(self.lock(), |state| state.unchecked.is_empty());
            let mut state = waited.unwrap_or_else(PoisonError::into_inner);
            let next = state.unchecked.pop_front().and_then(|name| state.documents.get_mut(&name));
            let plan = next.map(Document::plan);
            drop(state);
            if let Some(plan) = plan {
                // A panic has already been logged, and the next edit starts a new check.
                _ = catch_unwind(AssertUnwindSafe(|| self.check(plan)));
            }
        }
    }

    pub(super) fn keep_time(self: Arc<Self>) {
        let mut was_working = false;
        loop {
            thread::sleep(TICK);
            let working = self.update(|state| {
                state.jobs.start_due(&self);
                state.jobs.in_progress()
            });
            if std::mem::replace(&mut was_working, !working.is_empty()) || was_working {
                (self.listener)(Event::Working(working));
            }
        }
    }

    pub(super) fn keep_watch(self: Arc<Self>) {
        loop {
            let started = Instant::now();
            self.notice_changed_files();
            thread::sleep(TICK.max(started.elapsed() * REST_FACTOR).min(LONGEST_REST));
        }
    }

    fn check(self: &Arc<Self>, CheckPlan { snapshot, before, reads_new_lines }: CheckPlan) {
        let of_same_text = before.as_ref().filter(|it| Arc::ptr_eq(&it.snapshot, &snapshot));
        let learners = match of_same_text {
            Some(before) => before.learners.rerun(reads_new_lines),
            None => before.as_ref().map(|it| it.learners.after_edit()).unwrap_or_default(),
        };
        let pinned =
            before.as_ref().filter(|_| !reads_new_lines).map_or(&[][..], |it| it.run.watched());
        let mut scheduler = Background::new(self, pinned, learners);
        let run = Arc::new(self.run(&snapshot, &mut scheduler));
        let is_replaced = of_same_text.is_some_and(|before| has_other_files(&before.run, &run));
        let Background { learners, wanted, missed, .. } = scheduler;
        let learners = if is_replaced { Learners::default() } else { learners };
        let waits_for_data = missed.iter().any(|&(_, kind)| kind != JobKind::Learn);
        let name = Arc::clone(&snapshot.buffer.name);
        let checked = CheckResult { snapshot, run, wanted, learners, waits_for_data };
        // The previous runs are dropped outside the lock, as dropping them may free a large log.
        let (_dropped, needs_refresh) = self.update(|state| {
            if is_replaced {
                state.invalidate(&name);
            }
            let stored = state.documents.get_mut(&name).map(|document| {
                let dropped = document.store(checked, reads_new_lines);
                (dropped, document.is_up_to_date() && std::mem::take(&mut document.needs_refresh))
            });
            if missed.iter().any(|&(key, _)| state.jobs.result(key).is_some()) {
                state.check_again(&name);
            }
            state.drop_unwanted_jobs();
            stored.unwrap_or_default()
        });
        (self.listener)(Event::Changed(name));
        if needs_refresh {
            (self.listener)(Event::Refresh);
        }
    }

    /// Runs the engine on a snapshot. If the engine panics, the result still has the syntax and
    /// type errors.
    fn run(&self, snapshot: &Snapshot, scheduler: &mut Background<'_>) -> Run {
        let program = || Arc::clone(snapshot.program());
        catch_unwind(AssertUnwindSafe(|| self.engine.run(program(), scheduler))).unwrap_or_else(
            |_| {
                let nothing = Part { only: Some(Vec::new()), ..Part::default() };
                let mut run = self.engine.run_part(program(), &nothing, scheduler);
                let error = Diagnostic::error(Span::default(), "Spoor failed on this spec");
                run.diagnostics.push(error.hint("that is a bug in Spoor; please report it"));
                run
            },
        )
    }

    fn notice_changed_files(&self) {
        let checked: Vec<_> = (self.lock().documents.values())
            .filter_map(|it| Some((Arc::clone(&it.snapshot), Arc::clone(it.run()?))))
            .collect();
        for (snapshot, run) in checked {
            let name = &snapshot.buffer.name;
            match run.watched().iter().map(Watched::change).max() {
                change if change == Some(Change::Other) || snapshot.is_stale() => {
                    self.update(|state| state.invalidate(name));
                }
                Some(Change::Grown) => self.update(|state| state.read_new_lines(name)),
                _ => {}
            }
        }
    }
}

/// Whether any file has changed between two runs, other than by growing.
fn has_other_files(before: &Run, after: &Run) -> bool {
    let mut pairs =
        before.watched().iter().flat_map(|it| after.watched().iter().map(move |later| (it, later)));
    pairs.any(|(earlier, later)| earlier.compare(later) == Some(Change::Other))
}
