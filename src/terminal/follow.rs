//! What `spoor follow` shows people: violations, notices, a status line and a summary.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use spoor_dsl::{Program, StatementId};
use spoor_engine::Fault;
use spoor_engine::follow::{Follow, Notice, Topic, Totals, Violation};
use spoor_engine::wording::{UNCHECKED, mark};
use spoor_model::spelling::{counted, visible};

use super::diagnostics::unquoted;
use super::results::marked;
use super::{BOLD, DIM, WARNING};

/// The least time between updates of the status line. The pause is also at least `UPDATE_PAUSE`
/// times as long as the last update took.
const UPDATE_EVERY: Duration = Duration::from_millis(200);
const UPDATE_PAUSE: u32 = 50;

/// The running counts at the bottom of a terminal. It is hidden if there is no terminal.
pub(crate) struct StatusLine {
    bar: ProgressBar,
    due: Cell<Instant>,
}

impl StatusLine {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        Self { bar: ProgressBar::no_length().with_style(style), due: Instant::now().into() }
    }

    pub(crate) fn update(&self, follow: &Follow) {
        let started = Instant::now();
        if !self.bar.is_hidden() && started >= self.due.get() {
            self.bar.set_message(format!("following · {}", counts(follow, true)));
            self.due.set(Instant::now() + UPDATE_EVERY.max(UPDATE_PAUSE * started.elapsed()));
        }
    }

    /// Hides the status line while `print` writes.
    pub(crate) fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub(crate) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Formats a violation on one line, so that other tools can process it.
pub(crate) fn violation(violation: &Violation, program: &Program) -> String {
    let Violation { assertion, rule, trace, file, line, reason, .. } = violation;
    let (cross, place) = (marked(mark(false)), place(*assertion, program));
    format!(
        "{cross} {BOLD}{}{BOLD:#} {DIM}({}:{line}){DIM:#}: {reason} {DIM}[{place} {rule}]{DIM:#}\n",
        visible(trace),
        visible(file),
    )
}

pub(crate) fn notice(Notice { topic, statement, text }: &Notice, program: &Program) {
    let place = statement.map_or_else(String::new, |id| place(id, program) + ": ");
    let (style, kind) = if matches!(topic, Topic::NotFollowed | Topic::ToldOnce | Topic::Log) {
        (BOLD, "note")
    } else {
        (WARNING, "warning")
    };
    unquoted(style, kind, &(place + &text.located()), text.hint.clone());
}

/// A line for each assertion that has not passed, and then the totals.
pub(crate) fn summary(follow: &Follow, program: &Program) -> String {
    let mut lines = Vec::new();
    for (id, violations, doubt) in follow.assertions() {
        let place = place(id, program);
        if let Some(Fault { message, hint, .. }) = doubt {
            lines.push(marked(&format!("{UNCHECKED} {place}: not checked: {}", visible(message))));
            lines
                .extend(hint.iter().map(|hint| format!("  {BOLD}hint:{BOLD:#} {}", visible(hint))));
        } else if violations > 0 {
            let count = counted(violations as usize, "violation");
            lines.push(format!("{} {place}: {count}", marked(mark(false))));
        }
    }
    let unchecked = follow.assertions().filter(|it| it.2.is_some()).count();
    let asides = [(unchecked, "not checked"), (follow.not_followed(), "not followed")];
    let asides =
        asides.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(" · {count} {what}"));
    lines.push(format!(
        "{} {}{}",
        marked(mark(follow.is_clean())),
        counts(follow, false),
        asides.collect::<String>()
    ));
    lines.join("\n")
}

/// The counts, such as `12 events · 2 open cases · 1 owed · 0 violations`. With no open cases, the
/// two middle counts are shown only if `is_live` is set.
fn counts(follow: &Follow, is_live: bool) -> String {
    let (Totals { events, violations, bad_lines, late }, (load, _)) =
        (follow.totals(), follow.load());
    let has_load = is_live || load.cases > 0;
    let parts = [
        Some(counted(events as usize, "event")),
        has_load.then(|| format!("{} · {} owed", counted(load.cases, "open case"), load.owed)),
        Some(counted(violations as usize, "violation")),
        (bad_lines > 0).then(|| counted(bad_lines as usize, "bad line")),
        (late > 0).then(|| counted(late as usize, "late event")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn place(id: StatementId, program: &Program) -> String {
    format!("{}:{}", visible(&program.root().path.to_string_lossy()), program.line(id))
}
