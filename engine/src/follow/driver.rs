//! The main loop of following. It feeds each log's rows to its monitor, and passes the findings of
//! the monitors and the audit to the caller.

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
use super::plan::{FollowedRule, LogPlan, description, plans};
use super::routes::routes;
use super::state;
use crate::fault::Fault;
use crate::job::Scheduler;

/// How long to wait for Ctrl-C after a pipe closes. Ctrl-C also ends the program that writes to the
/// pipe, so the pipe may close just before the signal arrives.
const SIGNAL_DELAY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default)]
pub struct FollowSettings {
    /// Whether to stop at the current end of the log's files.
    pub until_end: bool,
    /// The time without an event after which a case ends.
    pub idle: Option<Nanos>,
    /// How long an event is buffered in case earlier events arrive.
    pub lateness: Nanos,
    /// Whether deadlines can expire in real time while a log is silent.
    pub wall_clock: bool,
    /// Whether an obligation that is still pending at the end of a log is allowed, and so is not a
    /// violation.
    pub allow_pending: bool,
    /// Whether the state is saved, so that a later run can resume the pending obligations.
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
    logs: Vec<(LogPlan, LiveLog)>,
    /// A description of everything that a saved state depends on.
    description: String,
    auditor: Auditor,
    outbox: Outbox,
    /// The number of violations of each followed assertion.
    violations: BTreeMap<StatementId, u64>,
    not_followed: usize,
    is_quiet: bool,
}

impl Follow {
    /// Prepares to follow `program`, resuming from the `saved` state if that is given. The
    /// `scheduler` reads the finished logs and learns the rules, and must finish each job at once.
    pub fn new(
        program: Arc<Program>,
        settings: FollowSettings,
        saved: Option<&[u8]>,
        scheduler: &mut dyn Scheduler,
    ) -> Result<Self, Halt> {
        Halt::on_errors(&program.diagnostics)?;
        let (routes, others) = routes(&program);
        let auditor = Auditor::new(Arc::clone(&program), &routes, scheduler)?;
        let plans = plans(&auditor.run, &routes)?;
        let mut follow = Self {
            settings,
            logs: Vec::new(),
            description: description(&plans),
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
        for plan in plans {
            let log = LiveLog::open(
                &plan.source,
                settings.until_end && !settings.leaves_open(),
                saved.next(),
            );
            let log = log.map_err(|fault| plan.error(&program, &fault))?;
            follow.add(plan, log);
        }
        Ok(follow)
    }

    /// Adds a log, and registers its rules with its monitor.
    fn add(&mut self, mut plan: LogPlan, mut log: LiveLog) {
        (log.monitor.idle, log.monitor.lateness) = (self.settings.idle, self.settings.lateness);
        if let Ok(nanos @ 1..) = self.settings.lateness.try_into() {
            log.tail.set_wait(Duration::from_nanos(nanos));
        }
        let mut warned = HashSet::new();
        plan.rules.retain(|FollowedRule { assertion, selections, formula, wanted, .. }| {
            let added = log.monitor.add(selections, formula, *wanted);
            match &added {
                Ok(Some(remembering))
                    if self.settings.idle.is_none() && warned.insert(*assertion) =>
                {
                    self.outbox.notice(Topic::Memory, Some(*assertion), growth(remembering));
                }
                Ok(_) => {}
                Err(error) => self.auditor.mark_uncheckable(
                    *assertion,
                    error.clone().into(),
                    &mut self.outbox,
                ),
            }
            added.is_ok()
        });
        log.named = plan.names();
        log.needs_times = plan.formulae().flat_map(Formula::nodes).any(Node::needs_times);
        log.refresh_sample();
        self.logs.push((plan, log));
    }

    /// Whether the spec has an assertion to follow.
    pub fn has_assertions(&self) -> bool {
        !self.violations.is_empty()
    }

    /// Checks the next rows of each log, and waits up to `timeout` if no log has any. Returns
    /// whether any log is still open. Once `stop` is cancelled, a closed pipe does not count as the
    /// end of its log.
    pub fn poll(&mut self, timeout: Duration, stop: &Budget) -> Result<bool, Halt> {
        let open = self.logs.iter().filter(|(_, log)| !log.has_ended).count() as u32;
        let timeout = if self.is_quiet { timeout / open.max(1) } else { Duration::ZERO };
        self.is_quiet = true;
        for index in 0..self.logs.len() {
            let (plan, log) = &mut self.logs[index];
            if log.has_ended {
                continue;
            }
            let polled = log.poll(timeout, &mut self.outbox);
            let polled = polled.map_err(|fault| plan.error(&self.auditor.run.program, &fault))?;
            self.is_quiet &= matches!(polled, Polled::Quiet);
            let is_pipe = log.tail.is_pipe();
            if matches!(polled, Polled::End(Some(_))) && is_pipe {
                std::thread::sleep(SIGNAL_DELAY);
                if stop.is_cancelled() {
                    continue;
                }
            }
            let is_urgent =
                matches!(polled, Polled::Rows(_)) && std::mem::take(&mut log.needs_audit_now);
            if is_urgent || self.auditor.is_due() {
                self.auditor.audit(&mut self.logs, &mut self.outbox)?;
            }
            let (log, settings) = (&mut self.logs[index].1, self.settings);
            // A log that is left open may end in a partial line, which has to wait for the next
            // run.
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
            log.refresh_sample();
        }
        self.collect();
        self.auditor.audit(&mut self.logs, &mut self.outbox)
    }

    /// Takes the messages that have arrived since the last call.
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

    /// Each followed assertion with its number of violations. An assertion without violations also
    /// has the reason why it is not checked, if there is such a reason.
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

    /// How much the monitors hold, and which assertion holds the most. The total has all pending
    /// obligations and buffered events, and for each log the cases of the rule that has the most
    /// cases. This visits every open case.
    pub fn load(&self) -> (Load, Option<StatementId>) {
        let (mut all, mut heaviest) = (Load::default(), None);
        for (plan, log) in &self.logs {
            let loads = log.loads();
            all.cases += loads.iter().map(|it| it.cases).max().unwrap_or(0);
            all.owed += loads.iter().map(|it| it.owed).sum::<usize>();
            all.owed += log.progress.streams.values().map(|it| it.cases.held()).sum::<usize>();
            let weights = loads
                .iter()
                .zip(&plan.rules)
                .map(|(it, rule)| (it.cases + it.owed, rule.assertion));
            heaviest = heaviest.max(weights.max());
        }
        (all, heaviest.map(|it| it.1))
    }

    /// The state to resume from. Save it only after all messages have been delivered.
    pub fn state(&self) -> Result<Vec<u8>, Fault> {
        let logs = self.logs.iter().map(|(_, log)| (log.tail.position(), &log.progress));
        state::encode(&self.description, &logs.collect::<Vec<_>>())
    }

    /// Moves the violations that the monitors have found to the outbox.
    fn collect(&mut self) {
        for (plan, log) in &mut self.logs {
            for found in log.monitor.violations.drain(..) {
                let rule = &plan.rules[found.rule];
                if found.is_at_end && (rule.is_ongoing || self.settings.allow_pending) {
                    continue;
                }
                let count = self.violations.entry(rule.assertion).or_default();
                (*count, self.outbox.totals.violations) =
                    (*count + 1, self.outbox.totals.violations + 1);
                self.outbox.messages.push(Message::Violation(Violation {
                    assertion: rule.assertion,
                    rule: rule.title.clone(),
                    trace: found.trace,
                    file: found.place.file.to_string(),
                    line: found.place.line,
                    time: log.times.for_programs(found.time),
                    reason: found.reason,
                }));
                if *count == 1 && !found.is_at_end && !self.settings.until_end {
                    reported_once_notice(rule).into_iter().for_each(|it| {
                        self.outbox.notice(Topic::ToldOnce, Some(rule.assertion), it)
                    });
                }
            }
        }
    }
}

/// The notice for a rule like `G !panic`. Users may expect it to report every step, but it reports
/// each trace only once.
fn reported_once_notice(FollowedRule { formula, wanted, .. }: &FollowedRule) -> Option<Fault> {
    let is_always = matches!(formula[formula.root()], Node::Unary(Unary::Always, _));
    (*wanted && is_always && trigger(formula).is_none()).then(|| {
        Fault::new("this rule reports only the first violation in each trace")
            .hint("to report each step, give it a trigger, as in `G(panic -> false)` or `G(error -> count(error) < 5)`")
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
