//! The messages that following a spec produces.

use spoor_dsl::{Diagnostic, Severity, StatementId};

use crate::fault::Fault;

pub(super) const IDLE_HINT: &str =
    "end a case after a quiet spell with `--idle`, such as `--idle 1h`";

/// How many bad lines, and how many late events, are reported individually.
const REPORTED_INDIVIDUALLY: u64 = 100;

pub enum Message {
    Violation(Violation),
    Notice(Notice),
}

pub struct Violation {
    pub assertion: StatementId,
    /// The rule that is broken, as the spec writes it.
    pub rule: String,
    pub trace: String,
    /// The file, line and time of the step that the violation is about. A time with a date is in
    /// RFC 3339 format.
    pub file: String,
    pub line: u64,
    pub time: Option<String>,
    pub reason: String,
}

pub struct Notice {
    pub topic: Topic,
    /// The statement that the notice is about, or `None` if it is about a log.
    pub statement: Option<StatementId>,
    pub text: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A statement cannot be followed, and needs `spoor run`.
    NotFollowed,
    /// An assertion depends on a probable mistake.
    NotChecked,
    /// A rule's memory use grows even when no obligation is pending.
    Memory,
    /// A rule reports only the first violation in each trace.
    ToldOnce,
    BadLine,
    /// An event arrived after a later event had been checked.
    Late,
    /// A log file has changed, or has something unusual in it.
    Log,
}

/// The counts since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub events: u64,
    pub violations: u64,
    pub bad_lines: u64,
    pub late: u64,
}

/// Why following cannot start or continue.
pub enum Halt {
    Fault(Fault),
    /// The saved state cannot be used.
    State(Fault),
    Errors(Vec<Diagnostic>),
}

impl Halt {
    pub(super) fn on_errors(diagnostics: &[Diagnostic]) -> Result<(), Self> {
        let errors =
            Vec::from_iter(diagnostics.iter().filter(|it| it.severity == Severity::Error).cloned());
        if errors.is_empty() { Ok(()) } else { Err(Self::Errors(errors)) }
    }
}

impl<E: Into<Fault>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotFollowed => "not_followed",
            Self::NotChecked => "not_checked",
            Self::Memory => "memory",
            Self::ToldOnce => "told_once",
            Self::BadLine => "bad_line",
            Self::Late => "late",
            Self::Log => "log",
        }
    }
}

/// The messages that the caller has not yet taken, and the running totals.
#[derive(Default)]
pub(super) struct Outbox {
    pub(super) messages: Vec<Message>,
    pub(super) totals: Totals,
}

impl Outbox {
    pub(super) fn notice(&mut self, topic: Topic, statement: Option<StatementId>, text: Fault) {
        self.messages.push(Message::Notice(Notice { topic, statement, text }));
    }

    pub(super) fn bad_line(&mut self, text: impl FnOnce() -> Fault) {
        self.totals.bad_lines += 1;
        self.counted(Topic::BadLine, self.totals.bad_lines, "bad lines", text);
    }

    pub(super) fn late(&mut self, text: impl FnOnce() -> Fault) {
        self.totals.late += 1;
        self.counted(Topic::Late, self.totals.late, "late events", text);
    }

    /// Reports each of the first few occurrences, and after that only one each time `count`
    /// doubles.
    fn counted(&mut self, topic: Topic, count: u64, what: &str, text: impl FnOnce() -> Fault) {
        if count < REPORTED_INDIVIDUALLY {
            self.notice(topic, None, text());
        } else if count.is_multiple_of(REPORTED_INDIVIDUALLY)
            && (count / REPORTED_INDIVIDUALLY).is_power_of_two()
        {
            let text = text();
            let message = format!(
                "{} ({count} {what} so far; the next {} are only counted)",
                text.message,
                count - 1
            );
            self.notice(topic, None, Fault { message, ..text });
        }
    }
}
