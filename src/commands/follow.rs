//! `spoor follow`.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use spoor_dsl::{Number, Program, Takes};
use spoor_engine::follow::{Follow, FollowSettings, Halt, Message};
use spoor_engine::{Fault, describe, named_paths};
use spoor_model::spelling::counted;
use spoor_model::{Nanos, limits};

use crate::arguments::TextOrJson;
use crate::failure::{Failure, Result, Status};
use crate::output::{OutputFile, Stdout, guard};
use crate::terminal::follow::StatusLine;
use crate::terminal::{self, Foreground};
use crate::{machine, signals, specs};

/// The longest wait for a line before timers and signals are checked.
const POLL_TIMEOUT: Duration = Duration::from_millis(20);
/// The intervals between checks of the memory in use, and between saves of the state.
const MEMORY_EVERY: Duration = Duration::from_millis(50);
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// The pause after a save is at least this many times as long as the save took.
const SAVE_PAUSE: u32 = 10;

#[derive(Args)]
pub(crate) struct FollowSpec {
    /// The spec whose `satisfies` and `violates` assertions are checked
    #[arg(value_name = "SPEC")]
    path: PathBuf,
    /// `json` prints an object a line
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    /// Stop at the end of the logs, where what is still owed is a violation
    #[arg(long)]
    until_end: bool,
    /// End a case after this long without an event, such as 1h
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    idle: Option<Nanos>,
    /// Wait this long for events that come out of order, such as 5s
    #[arg(long, value_name = "TIME", value_parser = length_of_time)]
    lateness: Option<Nanos>,
    /// Let real time pass deadlines while a log is silent
    #[arg(long)]
    wall_clock: bool,
    /// Save the place in the logs and what is owed to this file, and go on from it
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// At the end of a log, let cases pass that a longer run could still put right
    #[arg(long)]
    allow_pending: bool,
    /// Stop with an error past this much memory
    #[arg(long, value_name = "MEGABYTES", default_value_t = limits::FOLLOW_MEGABYTES)]
    memory: usize,
}

/// Saves the state periodically.
struct Saver {
    file: OutputFile,
    /// When the state was last saved, and how long that took.
    saved: Instant,
    took: Duration,
    has_changed: bool,
    /// Whether a violation has been printed since the last save. A restart would print it again.
    is_urgent: bool,
}

impl FollowSpec {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let file = self.state.as_deref().map(OutputFile::guarded).transpose()?;
        let program = specs::checked(&self.path)?;
        if specs::is_stdin(&self.path) && named_paths(&program).iter().any(|it| specs::is_stdin(it))
        {
            let fault = Fault::new("standard input cannot be both the spec and its log");
            return Err(fault.hint("put the spec in a file").into());
        }
        let saved = self.state.as_deref().map(read_state).transpose()?.flatten();
        let halted = |halt| self.failure(&program, halt);
        let follow =
            Follow::new(Arc::clone(&program), self.settings(), saved.as_deref(), &mut Foreground);
        let (mut follow, status) = (follow.map_err(halted)?, StatusLine::new());
        self.print_messages(&mut follow, &program, &status, out)?;
        if !follow.has_assertions() {
            let fault = specs::at(&self.path, "this spec has nothing to follow".into());
            return Err(fault.hint("`follow` checks assertions like `assert t satisfies …`, where `t` comes from `load`").into());
        }
        let mut saver =
            file.map(|file| Saver::new(file, &follow, &program, saved.is_none())).transpose()?;
        drop(saved);
        let (stop, base, mut measured) = (signals::stop_request(), memory_in_use(), Instant::now());
        let mut is_open = true;
        while is_open && !stop.is_cancelled() {
            let polled = follow.poll(POLL_TIMEOUT, &stop);
            let has_printed = self.print_messages(&mut follow, &program, &status, out)?;
            is_open = polled.inspect_err(|_| status.clear()).map_err(halted)?;
            if out.is_closed() {
                // Nobody received the last violations, so the saved state must not move past them.
                return Ok(Status::holds(follow.totals().violations == 0));
            }
            saver.iter_mut().try_for_each(|saver| saver.save_if_due(&follow, has_printed))?;
            status.update(&follow);
            if measured.elapsed() >= MEMORY_EVERY {
                measured = Instant::now();
                self.check_memory(&follow, &program, base)?;
            }
        }
        status.clear();
        follow.finish().map_err(halted)?;
        self.print_messages(&mut follow, &program, &status, out)?;
        saver.iter_mut().try_for_each(|saver| saver.save(&follow))?;
        match self.format {
            TextOrJson::Text => terminal::note(&terminal::follow::summary(&follow, &program)),
            TextOrJson::Json => out.json(&machine::follow::summary(&follow, &program))?,
        }
        Ok(if is_open && self.until_end {
            Status::Interrupted
        } else {
            Status::holds(follow.is_clean())
        })
    }

    fn settings(&self) -> FollowSettings {
        let &Self { until_end, idle, wall_clock, allow_pending, .. } = self;
        let (lateness, is_saved) = (self.lateness.unwrap_or(0), self.state.is_some());
        FollowSettings { until_end, idle, lateness, wall_clock, allow_pending, is_saved }
    }

    /// Prints the new messages, and returns whether any was a violation.
    fn print_messages(
        &self,
        follow: &mut Follow,
        program: &Program,
        status: &StatusLine,
        out: &mut Stdout,
    ) -> Result<bool> {
        let messages: Vec<_> = follow.messages().collect();
        let print = |message: &Message| match (self.format, message) {
            (TextOrJson::Json, _) => {
                out.json(&machine::follow::message(message, program)).and_then(|()| out.flush())
            }
            (TextOrJson::Text, Message::Violation(it)) => {
                out.styled(&terminal::follow::violation(it, program))
            }
            (TextOrJson::Text, Message::Notice(it)) => {
                terminal::follow::notice(it, program);
                Ok(())
            }
        };
        if !messages.is_empty() {
            status.above(|| messages.iter().try_for_each(print))?;
        }
        Ok(messages.iter().any(|it| matches!(it, Message::Violation(_))))
    }

    /// Enforces `--memory`. `base` is the memory that the program and the finished logs took at the
    /// start.
    fn check_memory(&self, follow: &Follow, program: &Program, base: usize) -> Result<()> {
        if memory_in_use().saturating_sub(base) <= self.memory.saturating_mul(1_000_000) {
            return Ok(());
        }
        let (load, heaviest) = follow.load();
        let most = heaviest
            .map_or_else(String::new, |id| format!("; line {} keeps the most", program.line(id)));
        let message = format!(
            "following takes more than the limit of {} MB, with {} and {} owed{most}",
            self.memory,
            counted(load.cases, "open case"),
            load.owed,
        );
        let hint = "end quiet cases with `--idle`, give the rule a bound such as `F[..1h]`, or raise `--memory`";
        Err(specs::at(&self.path, message).hint(hint).into())
    }

    fn failure(&self, program: &Program, halt: Halt) -> Failure {
        match halt {
            Halt::Fault(fault) => fault.into(),
            Halt::State(fault) => fault.in_file(self.state.as_deref().unwrap_or(&self.path)).into(),
            Halt::Errors(errors) => {
                terminal::diagnostics(program, &errors);
                Failure::Reported
            }
        }
    }
}

impl Saver {
    /// If the file `is_new`, saves the state at once, and removes the file again if the spec would
    /// read it as a log.
    fn new(file: OutputFile, follow: &Follow, program: &Program, is_new: bool) -> Result<Self> {
        let mut saver = Self {
            file,
            saved: Instant::now(),
            took: Duration::ZERO,
            has_changed: false,
            is_urgent: false,
        };
        if is_new {
            saver.save(follow)?;
            guard::check_spec(program)
                .inspect_err(|_| _ = guard::output().map(std::fs::remove_file))?;
        }
        Ok(saver)
    }

    /// Saves the state if a save is due. It is due sooner if a violation was printed.
    fn save_if_due(&mut self, follow: &Follow, has_printed: bool) -> Result<()> {
        self.has_changed |= has_printed || !follow.is_quiet();
        self.is_urgent |= has_printed;
        let least = if self.is_urgent { Duration::ZERO } else { SAVE_EVERY };
        let is_due = self.has_changed && self.saved.elapsed() >= least.max(SAVE_PAUSE * self.took);
        if is_due { self.save(follow) } else { Ok(()) }
    }

    fn save(&mut self, follow: &Follow) -> Result<()> {
        let started = Instant::now();
        self.file.save(follow.state()?)?;
        (self.saved, self.took) = (Instant::now(), started.elapsed());
        (self.has_changed, self.is_urgent) = (false, false);
        Ok(())
    }
}

/// A file that is absent or empty has no state yet.
fn read_state(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.exists() && !path.is_file() {
        return Err(specs::at(path, "a state has to be a regular file".into()).into());
    }
    match std::fs::read(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(specs::at(path, describe(&error)).into())
        }
        read => Ok(read.ok().filter(|bytes| !bytes.is_empty())),
    }
}

fn memory_in_use() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

fn length_of_time(text: &str) -> std::result::Result<Nanos, String> {
    Takes::Duration.check(text)?;
    text.parse::<Number>().ok().and_then(|it| it.nanos().ok()).ok_or_else(String::new)
}
