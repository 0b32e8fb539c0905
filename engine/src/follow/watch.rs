//! Takes each log's rows to its monitor, and what the monitors and the audit find to the caller.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashSet;
use spoor_dsl::{Program, StatementId};
use spoor_model::explain::trigger;
use spoor_model::monitor::{Growth, GrowthWarning, Load};
use spoor_model::{Budget, Formula, Nanos, Node, Unary};

use super::audit::Auditor;
use super::log::{LiveLog, Polled};
use super::message::{Halt, IDLE_HINT, Message, Outbox, Topic, Totals, Violation};
use super::routes::routes;
use super::state;
use super::tasks::{Subject, Task, description, subjects};
use crate::fault::Fault;
use crate::job::Scheduler;

/// Ctrl-C also ends the program that writes to a pipe. The signal has this long to show that it did.
const SIGNAL_DELAY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default)]
pub struct FollowSettings {
    /// Whether a log ends where its files do now.
    pub until_end: bool,
    /// The time without an event after which a case ends.
    pub idle: Option<Nanos>,
    /// How long an event waits for earlier ones.
    pub lateness: Nanos,
    /// Whether real time passes deadlines while a log is silent.
    pub wall_clock: bool,
    /// Whether what is still owed at the end of a log is no violation.
    pub allow_pending: bool,
    /// Whether a state is saved, so that what is pending at the end can be taken up again.
    pub is_saved: bool,
}

impl FollowSettings {
    /// Whether the cases that are open at the end of a log are left for the next run.
    fn leaves_open(self) -> bool {
        self.allow_pending && self.is_saved
    }
}

pub struct Follow {
    settings: FollowSettings,
    logs: Vec<(Subject, LiveLog)>,
    /// All that a saved state depends on.
    description: String,
    auditor: Auditor,
    outbox: Outbox,
    /// By followed assertion.
    violations: BTreeMap<StatementId, u64>,
    not_followed: usize,
    is_quiet: bool,
}

impl Follow {
    /// Gets ready to follow `program`, from a `saved` state if there is one. The `scheduler` reads
    /// the finished logs and learns the rules, and must finish each job at once.
    pub fn new(
        program: Arc<Program>,
        settings: FollowSettings,
        saved: Option<&[u8]>,
        scheduler: &mut dyn Scheduler,
    ) -> Result<Self, Halt> {
        Halt::on_errors(&program.diagnostics)?;
        let (routes, others) = routes(&program);
        let auditor = Auditor::new(Arc::clone(&program), &routes, scheduler)?;
        let subjects = subjects(&auditor.run, &routes)?;
        let mut follow = Self {
            settings,
            logs: Vec::new(),
            description: description(&subjects),
            auditor,
            outbox: Outbox::default(),
            violations: routes.iter().map(|it| (it.assertion, 0)).collect(),
            not_followed: others.len(),
            is_quiet: false,
        };
        for (id, why) in others {
            let text = Fault::new(format!("not followed: {why}")).hint("`spoor run` takes it");
            follow.outbox.notice(Topic::NotFollowed, Some(id), text);
        }
        let saved = saved.map(|bytes| state::decode(&follow.description, bytes));
        let mut saved = saved.transpose().map_err(Halt::State)?.into_iter().flatten();
        for subject in subjects {
            let log = LiveLog::open(
                &subject.source,
                settings.until_end && !settings.leaves_open(),
                saved.next(),
            );
            let log = log.map_err(|fault| subject.error(&program, &fault))?;
            follow.add(subject, log);
        }
        Ok(follow)
    }

    /// Gives a log's monitor its rules.
    fn add(&mut self, mut subject: Subject, mut log: LiveLog) {
        (log.monitor.idle, log.monitor.lateness) = (self.settings.idle, self.settings.lateness);
        if let Ok(nanos @ 1..) = self.settings.lateness.try_into() {
            log.tail.set_wait(Duration::from_nanos(nanos));
        }
        let mut warned = HashSet::new();
        subject.tasks.retain(|Task { assertion, selections, formula, wanted, .. }| {
            let added = log.monitor.add(selections, formula, *wanted);
            match &added {
                Ok(Some(remembering))
                    if self.settings.idle.is_none() && warned.insert(*assertion) =>
                {
                    self.outbox.notice(Topic::Memory, Some(*assertion), growth(remembering));
                }
                Ok(_) => {}
                Err(error) => {
                    self.auditor.give_up(*assertion, error.clone().into(), &mut self.outbox)
                }
            }
            added.is_ok()
        });
        log.named = subject.names();
        log.needs_times = subject.formulae().flat_map(Formula::nodes).any(Node::needs_times);
        log.describe();
        self.logs.push((subject, log));
    }

    /// Whether the spec has an assertion to follow.
    pub fn has_assertions(&self) -> bool {
        !self.violations.is_empty()
    }

    /// Checks some more of each log, and waits up to `patience` if none has more. Says whether any
    /// log is still open. Once `stop` is cancelled, the end of a pipe is not that of its log.
    pub fn poll(&mut self, patience: Duration, stop: &Budget) -> Result<bool, Halt> {
        let open = self.logs.iter().filter(|(_, log)| !log.has_ended).count() as u32;
        let patience = if self.is_quiet { patience / open.max(1) } else { Duration::ZERO };
        self.is_quiet = true;
        for index in 0..self.logs.len() {
            let (subject, log) = &mut self.logs[index];
            if log.has_ended {
                continue;
            }
            let polled = log.poll(patience, &mut self.outbox);
            let polled =
                polled.map_err(|fault| subject.error(&self.auditor.run.program, &fault))?;
            self.is_quiet &= matches!(polled, Polled::Quiet);
            let is_pipe = log.tail.is_pipe();
            if matches!(polled, Polled::End(Some(_))) && is_pipe {
                std::thread::sleep(SIGNAL_DELAY);
                if stop.is_cancelled() {
                    continue;
                }
            }
            let is_urgent = matches!(polled, Polled::Rows(_)) && std::mem::take(&mut log.has_news);
            if is_urgent || self.auditor.is_due() {
                self.auditor.audit(&mut self.logs, &mut self.outbox)?;
            }
            let (log, settings) = (&mut self.logs[index].1, self.settings);
            // A log that is left open may have half a line at its end, which has to wait for the next run.
            let is_caught_up = matches!(polled, Polled::Quiet) && !is_pipe;
            log.has_ended = matches!(polled, Polled::End(None))
                || is_caught_up && settings.until_end && settings.leaves_open();
            match polled {
                Polled::Rows(rows) => log.check(&rows, &mut self.outbox),
                Polled::End(_) if settings.leaves_open() && is_pipe => {}
                Polled::End(stream) => log.end(stream),
                Polled::Quiet => log.wait(settings.wall_clock),
                Polled::Other => {}
            }
            self.collect();
        }
        Ok(self.logs.iter().any(|(_, log)| !log.has_ended))
    }

    /// Checks and audits all that has been read, so that [`Self::assertions`] is up to date.
    pub fn finish(&mut self) -> Result<(), Halt> {
        for (_, log) in &mut self.logs {
            if !self.settings.is_saved {
                log.flush();
            }
            log.describe();
        }
        self.collect();
        self.auditor.audit(&mut self.logs, &mut self.outbox)
    }

    /// The messages since this was last called.
    pub fn messages(&mut self) -> impl Iterator<Item = Message> {
        self.outbox.messages.drain(..)
    }

    /// Whether the last [`Self::poll`] found nothing new.
    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub fn totals(&self) -> Totals {
        self.outbox.totals
    }

    /// Each followed assertion, with its violations, and why it is not checked if it has none.
    pub fn assertions(&self) -> impl Iterator<Item = (StatementId, u64, Option<&Fault>)> {
        self.violations
            .iter()
            .map(|(&id, &count)| (id, count, self.auditor.doubt(id).filter(|_| count == 0)))
    }

    /// Whether every followed assertion is checked, and has no violation.
    pub fn is_clean(&self) -> bool {
        self.assertions().all(|(_, violations, doubt)| violations == 0 && doubt.is_none())
    }

    pub fn not_followed(&self) -> usize {
        self.not_followed
    }

    /// What is held: all that is owed, and in each log the cases of the rule that has the most. With
    /// it comes the assertion that holds the most. This goes through every open case.
    pub fn load(&self) -> (Load, Option<StatementId>) {
        let (mut all, mut heaviest) = (Load::default(), None);
        for (subject, log) in &self.logs {
            let loads = log.loads();
            all.cases += loads.iter().map(|it| it.cases).max().unwrap_or(0);
            all.owed += loads.iter().map(|it| it.owed).sum::<usize>();
            all.owed += log.progress.streams.values().map(|it| it.cases.held()).sum::<usize>();
            let weights = loads
                .iter()
                .zip(&subject.tasks)
                .map(|(it, task)| (it.cases + it.owed, task.assertion));
            heaviest = heaviest.max(weights.max());
        }
        (all, heaviest.map(|it| it.1))
    }

    /// The state to go on from. Save it only after all messages have been told.
    pub fn state(&self) -> Result<Vec<u8>, Fault> {
        let logs = self.logs.iter().map(|(_, log)| (log.tail.position(), &log.progress));
        state::encode(&self.description, &logs.collect::<Vec<_>>())
    }

    /// Takes the violations that the monitors have found.
    fn collect(&mut self) {
        for (subject, log) in &mut self.logs {
            for found in log.monitor.violations.drain(..) {
                let task = &subject.tasks[found.rule];
                if found.is_at_end && (task.is_ongoing || self.settings.allow_pending) {
                    continue;
                }
                let count = self.violations.entry(task.assertion).or_default();
                (*count, self.outbox.totals.violations) =
                    (*count + 1, self.outbox.totals.violations + 1);
                self.outbox.messages.push(Message::Violation(Violation {
                    assertion: task.assertion,
                    rule: task.title.clone(),
                    trace: found.trace,
                    file: found.place.file.to_string(),
                    line: found.place.line,
                    time: log.times.for_programs(found.time),
                    reason: found.reason,
                }));
                if *count == 1 && !found.is_at_end && !self.settings.until_end {
                    told_once(task).into_iter().for_each(|it| {
                        self.outbox.notice(Topic::ToldOnce, Some(task.assertion), it)
                    });
                }
            }
        }
    }
}

/// For a rule like `G !panic`, which could be taken to tell of each step.
fn told_once(Task { formula, wanted, .. }: &Task) -> Option<Fault> {
    let is_always = matches!(formula[formula.root()], Node::Unary(Unary::Always, _));
    (*wanted && is_always && trigger(formula).is_none()).then(|| {
        Fault::new("this rule tells of each trace once, and then only remembers that it has")
            .hint("to hear of each step, give it a trigger, as in `G(panic -> false)` or `G(error -> count(error) < 5)`")
    })
}

fn growth(GrowthWarning { growth, cause }: &GrowthWarning) -> Fault {
    let what = match growth {
        Growth::Cases => "cases",
        Growth::Values => "cases, and each value that it compares,",
        Growth::Firings => "each step that fires the rule",
        Growth::Steps => "cases, and the steps that it looks back at,",
    };
    Fault::new(format!("`{cause}` has to remember {what} without end")).hint(IDLE_HINT)
}
