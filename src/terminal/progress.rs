//! Runs long work in the foreground, with a progress bar.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use spoor_engine::{Finished, Job, JobKind, Scheduler};
use spoor_model::spelling::percent;
use spoor_model::{Budget, Progress};

use crate::signals::{interruptible, was_interrupted};

/// The progress bar appears only after this long.
const BAR_DELAY: Duration = Duration::from_millis(400);

/// Runs each job at once. On Ctrl-C the learners return their best result so far.
pub(crate) struct Foreground;

impl Scheduler for Foreground {
    fn schedule(&mut self, job: Job) -> Option<Finished> {
        let (title, kind) = (job.title.clone(), job.kind);
        let run = |budget: Budget| {
            if kind == JobKind::Learn && was_interrupted() {
                budget.cancel();
            }
            with_progress(&title, budget, |budget| job.run(budget))
        };
        Some(if kind == JobKind::Learn { interruptible(run) } else { run(Budget::default()) })
    }
}

pub(crate) fn with_progress<T>(title: &str, budget: Budget, work: impl FnOnce(Budget) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(budget);
    }
    let style = ProgressStyle::with_template("{prefix} {bar:24} {wide_msg}")
        .expect("the template is valid");
    let bar = ProgressBar::new(1000).with_style(style).with_prefix(title.to_owned());
    let (started, shown) = (Instant::now(), bar.clone());
    let result = work(budget.with_observer(move |progress: &Progress| {
        if started.elapsed() > BAR_DELAY {
            if let Some((formula, accuracy)) = &progress.best {
                shown.set_message(format!(
                    "{} {}",
                    percent(*accuracy),
                    formula.brief(formula.root(), 200)
                ));
            }
            shown.set_position((progress.spent * 1000.0) as u64);
        }
    }));
    bar.finish_and_clear();
    result
}
