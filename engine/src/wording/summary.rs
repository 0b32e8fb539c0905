//! A statement's result in one line.

use spoor_dsl::{Keyword, StatementId};
use spoor_model::Stop;
use spoor_model::spelling::counted;

use super::one_line;
use crate::reasoned::Caveat;
use crate::tally::FIRST_SETS;
use crate::{Assertion, Check, Doubt, Outcome, RuleCheck, Run, Tally, Traces, Value};

/// The most characters of a formula in a summary.
pub(super) const FORMULA_WIDTH: usize = 200;

/// The most trace sets that a summary names.
const TALLIES: usize = FIRST_SETS - 1;

/// The sign of an assertion that was not checked.
pub const UNCHECKED: &str = "?";

pub fn mark(holds: bool) -> &'static str {
    if holds { "✓" } else { "✗" }
}

impl Run {
    /// Summarises the result of a statement of the root file. Returns `None` if it has no result
    /// yet, or nothing to report.
    pub fn summary(&self, id: StatementId) -> Option<String> {
        let is_shown = self.program.statement(id).keyword == Keyword::Show;
        match &self.outcomes[id.index] {
            Outcome::Broken | Outcome::Waiting { .. } | Outcome::Nothing => None,
            Outcome::Assertion(assertion) => Some(assertion.summary()),
            Outcome::Unchecked(_, doubt) => Some(doubt.summary()),
            Outcome::Written => {
                let shown = is_shown.then(|| self.value(id)).flatten().map(|value| value.summary());
                let parts: Vec<_> =
                    shown.into_iter().chain(tallies(self.first_tallies(id))).collect();
                (!parts.is_empty()).then(|| parts.join(" · "))
            }
            Outcome::Value(value) => Some(value.summary()),
        }
    }

    /// The heading that precedes a statement's summary: `formula served`, or a whole `assert`.
    pub fn heading(&self, id: StatementId, width: usize) -> String {
        let statement = self.program.statement(id);
        match &statement.name {
            Some(name) => one_line(&format!("{} {}", statement.keyword.word(), name.text), width),
            None => one_line(self.program.module(id.file).file.slice(statement.span), width),
        }
    }
}

/// `2 of 2 pass` or `707 of 1050 fail`. A bare fraction would not say what is counted.
pub fn passes_or_failures(passing: usize, total: usize) -> String {
    match (total - passing, total) {
        (0, 1) => "1 of 1 passes".into(),
        (0, _) => format!("{total} of {total} pass"),
        (1, _) => format!("1 of {total} fails"),
        (failing, _) => format!("{failing} of {total} fail"),
    }
}

/// Says how many of the passing traces are of each kind, such as vacuous or pending.
fn pass_breakdown(all_pass: bool, kinds: &[(usize, &str)]) -> String {
    let present = kinds.iter().filter(|(count, _)| *count > 0);
    let kinds: Vec<_> = present.map(|(count, kind)| format!("{count} {kind}")).collect();
    let among = if all_pass { "" } else { "of the rest, " };
    if kinds.is_empty() { String::new() } else { format!(" ({among}{})", kinds.join(", ")) }
}

impl Tally {
    /// `✗ bad: 1 of 3 fails`
    pub fn summary(&self) -> String {
        let (passing, total) = (self.counts.satisfied, self.counts.total);
        format!(
            "{} {}: {}{}",
            mark(passing == total),
            self.name,
            passes_or_failures(passing, total),
            pass_breakdown(passing == total, &[(self.counts.vacuous, "vacuous")])
        )
    }
}

/// `✓ good: 2 of 2 pass · ✗ bad: 1 of 3 fails`
pub fn tallies(tallies: &[Tally]) -> Option<String> {
    let parts: Vec<_> = tallies
        .iter()
        .take(TALLIES)
        .map(Tally::summary)
        .chain((tallies.len() > TALLIES).then(|| "…".into()))
        .collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

impl Value {
    pub fn summary(&self) -> String {
        let cut_short = |stop| match stop {
            Some(Stop::Cancelled) => " · cancelled",
            Some(Stop::Timeout | Stop::Budget | Stop::Memory) => " · cut short",
            _ => "",
        };
        match self {
            Self::Traces(traces) => traces.summary(),
            Self::Formula(rule) => match &rule.learning {
                Some(learning) => learning.summary(),
                None => rule.formula.brief(rule.formula.root(), FORMULA_WIDTH),
            },
            Self::Template(template) => match template.formula() {
                Some(formula) => formula.brief(formula.root(), FORMULA_WIDTH),
                None => one_line(&template.source, FORMULA_WIDTH),
            },
            Self::Rules(rules) => {
                let (count, (found, stop)) = (rules.rules.len(), rules.mined.unzip());
                let of = found
                    .filter(|&found| found > count)
                    .map(|found| format!(", of {found} found"))
                    .unwrap_or_default();
                format!("{}{of}{}", counted(count, "rule"), cut_short(stop))
            }
            Self::Automaton(model) => {
                let automaton = &model.automaton;
                let pace = if automaton.is_timed() { "timed" } else { "untimed" };
                let holdout = model.holdout.map_or_else(String::new, |score| {
                    format!(" · mean log-likelihood {score:.3} on held-out traces")
                });
                format!(
                    "{} · {} · {pace}{holdout}{}",
                    counted(automaton.state_count(), "state"),
                    counted(automaton.symbols().len(), "symbol"),
                    cut_short(model.stop)
                )
            }
            Self::Number(number) => number.to_string(),
            Self::List(list) => list.summary(),
            Self::Table(table) => table.summary(),
            Self::Lists(lists) => lists.summary(),
            Self::Changes(changes) => changes.summary(),
            Self::Truth(truth) => format!("{} {truth}", mark(truth.holds)),
        }
    }
}

impl Traces {
    fn summary(&self) -> String {
        let labelled = |label| self.set.iter().filter(|trace| trace.label() == Some(label)).count();
        let labels = match (labelled(true), labelled(false)) {
            (0, _) | (_, 0) => String::new(),
            (positive, negative) => format!(" ({positive} positive, {negative} negative)"),
        };
        format!(
            "{}{labels} · {}",
            counted(self.set.len(), "trace"),
            counted(self.set.step_count(), "step")
        )
    }
}

impl Assertion {
    pub fn summary(&self) -> String {
        let text = match self {
            Self::Traces(check) => return check.summary(),
            Self::Reasoned(reasoned) => match (&reasoned.witness, reasoned.caveat) {
                (Some(witness), _) => {
                    format!("fails on {}", one_line(&witness.to_string(), FORMULA_WIDTH))
                }
                (None, Some(Caveat::Unsatisfiable)) => {
                    "proven, but no trace satisfies the first formula".into()
                }
                (None, _) => "proven".into(),
            },
            Self::Truth(truth, _) => truth.to_string(),
        };
        format!("{} {text}", mark(self.passed()))
    }
}

impl Doubt {
    /// `? not checked: the log has no events`
    pub fn summary(&self) -> String {
        format!("{UNCHECKED} not checked: {}", self.cause())
    }
}

impl Check {
    fn summary(&self) -> String {
        if let [only] = self.rules.as_slice() {
            return only.summary();
        }
        let (total, holding) =
            (self.traces.set.len(), self.rules.len() - self.broken_rules().count());
        format!(
            "{} {} · {holding} of {} hold",
            mark(self.passing == total),
            passes_or_failures(self.passing, total),
            counted(self.rules.len(), "rule")
        )
    }
}

impl RuleCheck {
    /// `✓ 5 of 5 pass (2 vacuous)`
    pub fn summary(&self) -> String {
        let (total, vacuous) =
            (self.counts.total, if self.wanted { self.counts.vacuous } else { 0 });
        format!(
            "{} {}{}",
            mark(self.failing == 0),
            passes_or_failures(total - self.failing, total),
            pass_breakdown(
                self.failing == 0,
                &[(vacuous, "vacuous"), (self.excused.len(), "pending")]
            )
        )
    }
}
