//! Takes each log's rows to its monitor, and what the monitors and the audit find to the caller.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use spoor_dsl::{Diagnostic, Program, Severity, StatementId};
use spoor_model::monitor::{Growth, Load, Remembering};
use spoor_model::spelling::name;
use spoor_model::{Formula, Nanos, Node, TraceSet};

use super::log::{LiveLog, Polled};
use super::message::{IDLE_HINT, Message, Outbox, Topic, Totals, Violation};
use super::routes::{Site, loads_under, routes};
use super::state;
use super::tasks::{Subject, Task, description, subjects};
use crate::audit::Doubt;
use crate::cache::Key;
use crate::engine::Engine;
use crate::fault::Fault;
use crate::job::{Inline, Scheduler};
use crate::run::{Part, Run};
use crate::traces::Traces;
use crate::value::Value;

/// The audit waits this many times as long as it last took.
const AUDIT_PAUSE: u32 = 20;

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

/// Why following cannot start or go on.
pub enum Halt {
    Fault(Fault),
    /// The saved state is at fault.
    State(Fault),
    Errors(Vec<Diagnostic>),
}

pub struct Follow {
    settings: FollowSettings,
    engine: Engine,
    /// The followed assertions, and traces in place of each of their `load`s.
    part: Part,
    /// The latest, which keeps the learned rules cached.
    run: Run,
    logs: Vec<(Subject, LiveLog)>,
    /// All that a saved state depends on.
    description: String,
    outbox: Outbox,
    assertions: BTreeMap<StatementId, Standing>,
    not_followed: usize,
    /// The number of audits so far, and when the next may start.
    audits: u64,
    next_audit: Instant,
    is_quiet: bool,
}

/// How an assertion has fared.
#[derive(Default)]
struct Standing {
    violations: u64,
    /// Why it is not checked, and whether that has been told.
    doubt: Option<Fault>,
    is_told: bool,
    /// Whether no later line can take the doubt away.
    is_final: bool,
}

impl<E: Into<Fault>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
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
        require_no_errors(&program.diagnostics)?;
        let (routes, others) = routes(&program);
        let empty = Traces::new(Key::of("a followed log"), TraceSet::default());
        let mut part = Part {
            only: Some(routes.iter().map(|it| it.assertion).collect()),
            given: routes.iter().map(|it| (it.load, empty.clone())).collect(),
            ..Part::default()
        };
        let engine = Engine::default();
        let run = engine.run_part(Arc::clone(&program), &part, scheduler);
        require_no_errors(&run.diagnostics)?;
        // A finished log is read once, whatever happens to its files later.
        for site in loads_under(&program, routes.iter().flat_map(|it| it.formulae()).collect()) {
            if let Some(Value::Traces(traces)) = run.expression(site.0, site.1) {
                part.given.insert(site, traces);
            }
        }
        let subjects = subjects(&run, &routes)?;
        let mut follow = Self {
            description: description(&subjects),
            assertions: routes.iter().map(|it| (it.assertion, Standing::default())).collect(),
            not_followed: others.len(),
            settings,
            engine,
            part,
            run,
            logs: Vec::new(),
            outbox: Outbox::default(),
            audits: 0,
            next_audit: Instant::now(),
            is_quiet: false,
        };
        for (id, why) in others {
            let text = Fault::new(format!("not followed: {why}")).hint("`spoor run` takes it");
            follow.outbox.notice(Topic::NotFollowed, Some(id), text);
        }
        let saved = saved.map(|bytes| state::decode(&follow.description, bytes));
        let mut saved = saved.transpose().map_err(Halt::State)?.into_iter().flatten();
        for subject in subjects {
            let log = LiveLog::open(&subject.source, settings.until_end, saved.next());
            let log = log.map_err(|fault| subject.error(&program, &fault))?;
            follow.add(subject, log);
        }
        Ok(follow)
    }

    /// Gives a log's monitor its rules.
    fn add(&mut self, mut subject: Subject, mut log: LiveLog) {
        (log.monitor.idle, log.monitor.lateness) = (self.settings.idle, self.settings.lateness);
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
                    let standing = self.assertions.entry(*assertion).or_default();
                    (standing.doubt, standing.is_final) = (Some(error.clone().into()), true);
                    standing.tell_doubt(*assertion, &mut self.outbox);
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
        !self.assertions.is_empty()
    }

    /// Checks some more of each log, and waits up to `patience` if none has more. Says whether any
    /// log is still open.
    pub fn poll(&mut self, patience: Duration) -> Result<bool, Halt> {
        let open = self.logs.iter().filter(|(_, log)| !log.has_ended).count() as u32;
        let patience = if self.is_quiet { patience / open.max(1) } else { Duration::ZERO };
        self.is_quiet = true;
        for index in 0..self.logs.len() {
            let (subject, log) = &mut self.logs[index];
            if log.has_ended {
                continue;
            }
            let polled = log.poll(patience, &mut self.outbox);
            let polled = polled.map_err(|fault| subject.error(&self.run.program, &fault))?;
            self.is_quiet &= matches!(polled, Polled::Quiet);
            let is_urgent = matches!(polled, Polled::Rows(_)) && std::mem::take(&mut log.has_news);
            if is_urgent || Instant::now() >= self.next_audit {
                self.audit()?;
            }
            let (log, settings) = (&mut self.logs[index].1, self.settings);
            log.has_ended = matches!(polled, Polled::End(None));
            match &polled {
                Polled::Rows(rows) => log.check(rows, &mut self.outbox),
                Polled::End(_) if settings.allow_pending && settings.is_saved => {}
                &Polled::End(stream) => {
                    log.wait(false);
                    self.collect(index, false);
                    self.logs[index].1.end(stream);
                }
                Polled::Quiet => log.wait(settings.wall_clock),
                Polled::Other => {}
            }
            self.collect(index, matches!(polled, Polled::End(_)));
        }
        Ok(self.logs.iter().any(|(_, log)| !log.has_ended))
    }

    /// Audits all that has been read, so that [`Self::assertions`] is up to date.
    pub fn finish(&mut self) -> Result<(), Halt> {
        self.logs.iter_mut().for_each(|(_, log)| log.describe());
        self.audit()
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
        let standings = self.assertions.iter();
        standings
            .map(|(&id, it)| (id, it.violations, it.doubt.as_ref().filter(|_| it.violations == 0)))
    }

    /// Whether every followed assertion is checked, and has no violation.
    pub fn is_clean(&self) -> bool {
        self.assertions.values().all(|it| it.violations == 0 && it.doubt.is_none())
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

    /// Takes the violations of a log's monitor. Where the log `has_ended`, some may be let pass.
    fn collect(&mut self, index: usize, has_ended: bool) {
        let (subject, log) = &mut self.logs[index];
        for found in log.monitor.violations.drain(..) {
            let task = &subject.tasks[found.rule];
            if has_ended && found.is_at_end && (task.is_ongoing || self.settings.allow_pending) {
                continue;
            }
            self.assertions.entry(task.assertion).or_default().violations += 1;
            self.outbox.totals.violations += 1;
            self.outbox.messages.push(Message::Violation(Violation {
                assertion: task.assertion,
                rule: task.title.clone(),
                trace: found.trace,
                file: found.place.file.to_string(),
                line: found.place.line,
                time: log.times.for_programs(found.time),
                reason: found.reason,
            }));
        }
    }

    /// Runs the spec on the samples, if one has changed.
    fn audit(&mut self) -> Result<(), Halt> {
        if !self.logs.iter().any(|(_, log)| log.is_unaudited) {
            return Ok(());
        }
        let (started, mut late) = (Instant::now(), HashMap::new());
        self.audits += 1;
        for (index, (subject, log)) in self.logs.iter_mut().enumerate() {
            log.require_times().map_err(|fault| subject.error(&self.run.program, &fault))?;
            let traces =
                Traces::read(Key::of(("sample", index, self.audits)), log.described.clone());
            self.part.given.extend(subject.sites.iter().map(|&site: &Site| (site, traces.clone())));
            late.extend(late_attributes(subject, log));
            log.is_unaudited = false;
        }
        self.run =
            self.engine.run_part(Arc::clone(&self.run.program), &self.part, &mut Inline::default());
        require_no_errors(&self.run.diagnostics)?;
        for (&id, standing) in self.assertions.iter_mut().filter(|it| !it.1.is_final) {
            let (doubt, late) = (self.run.doubt(id), late.remove(&id));
            let is_evident = late.is_some() || doubt.is_some_and(|it| !it.rests_on_absence);
            let doubt = late.or(doubt.map(cause));
            standing.is_told &= doubt.as_ref().map(|it| &it.message)
                == standing.doubt.as_ref().map(|it| &it.message);
            standing.doubt = doubt;
            if is_evident {
                standing.tell_doubt(id, &mut self.outbox);
            }
        }
        self.next_audit = Instant::now() + AUDIT_PAUSE * started.elapsed();
        Ok(())
    }
}

impl Subject {
    /// Places a fault of the log at its `load`.
    fn error(&self, program: &Program, fault: &Fault) -> Halt {
        let (id, expr) = self.sites[0];
        Halt::Errors(vec![fault.at(program.statement(id).exprs[expr].span).in_file(id.file)])
    }
}

impl Standing {
    fn tell_doubt(&mut self, id: StatementId, outbox: &mut Outbox) {
        if let Some(doubt) = self.doubt.clone().filter(|_| !self.is_told) {
            let message = format!("not checked: {}", doubt.message);
            outbox.notice(Topic::NotChecked, Some(id), Fault { message, ..doubt });
            self.is_told = true;
        }
    }
}

fn cause(doubt: &Doubt) -> Fault {
    Fault::new(doubt.cause()).maybe_hint(doubt.warning.hint.clone())
}

/// The assertions that read an attribute of whole cases which comes too late for their first steps.
fn late_attributes(subject: &Subject, log: &LiveLog) -> Vec<(StatementId, Fault)> {
    let (late, sample) = (log.progress.sample.late_attributes(), &log.described.traces);
    let doubt = |task: &Task| {
        let mut columns =
            task.formulae().flat_map(Formula::attributes).filter_map(|it| sample.column(it));
        let attribute = name(columns.find(|it| late.contains(it.name()))?.name());
        let text = format!(
            "a case gives its `{attribute}` only after its first row, so earlier steps were checked without it"
        );
        Some((
            task.assertion,
            Fault::new(text).hint("`spoor run` reads a case's attributes from any of its rows"),
        ))
    };
    subject.tasks.iter().filter_map(doubt).collect()
}

fn growth(Remembering { growth, cause }: &Remembering) -> Fault {
    let what = match growth {
        Growth::Cases => "cases",
        Growth::Values => "cases, and each value that it compares,",
        Growth::Steps => "cases, and the steps that it looks back at,",
    };
    Fault::new(format!("`{cause}` has to remember {what} without end")).hint(IDLE_HINT)
}

fn require_no_errors(diagnostics: &[Diagnostic]) -> Result<(), Halt> {
    let errors =
        Vec::from_iter(diagnostics.iter().filter(|it| it.severity == Severity::Error).cloned());
    if errors.is_empty() { Ok(()) } else { Err(Halt::Errors(errors)) }
}
