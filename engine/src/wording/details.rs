//! The details of a result, which follow its one-line summary.

use spoor_dsl::syntax::Body;
use spoor_dsl::{Keyword, StatementId};
use spoor_formats::Log;
use spoor_model::Formula;
use spoor_model::spelling::counted;

use super::counterexamples::{counterexample, failure_count};
use super::detail::{LISTED, more};
use super::learning::learning_details;
use super::rules::{TITLE_WIDTH, rules_details};
use super::summary::FORMULA_WIDTH;
use super::{Detail, TraceNote};
use crate::check::EXAMPLES;
use crate::reasoned::Caveat;
use crate::{
    Assertion, Check, Comparison, Evidence, Outcome, Reasoned, RuleCheck, Run, Traces, Truth,
    Value, Witnesses,
};

/// The most rows that a table shows.
const ROWS: usize = 100;

impl Run {
    /// The details of a statement of the root file. A `show` gets more than a declaration.
    pub fn details(&self, id: StatementId) -> Vec<Detail> {
        let statement = self.program.statement(id);
        let is_shown = statement.keyword == Keyword::Show;
        // An alias has no details, as the original declaration already has them.
        let is_alias = matches!(statement.body, Body::Value(_) | Body::Formula { .. })
            && statement.exprs.len() == 1;
        match &self.outcomes[id.index] {
            Outcome::Value(..) if is_alias && !is_shown => Vec::new(),
            Outcome::Value(Value::Traces(traces)) => traces_details(traces, is_shown),
            Outcome::Value(Value::Formula(rule)) => rule
                .learning
                .as_deref()
                .map(|learning| learning_details(learning, &Formula::to_string))
                .unwrap_or_default(),
            Outcome::Value(Value::Rules(rules)) if is_shown || rules.mined.is_some() => {
                rules_details(rules)
            }
            Outcome::Value(Value::Automaton(model)) if is_shown => {
                vec![Detail::Code {
                    code: model.automaton.to_source("model").trim_end().into(),
                    note: String::new(),
                }]
            }
            Outcome::Value(value) if is_shown => value.figure_details(),
            Outcome::Assertion(Assertion::Truth(truth, evidence)) => claim_details(truth, evidence),
            Outcome::Assertion(Assertion::Traces(check)) => check_details(check),
            Outcome::Assertion(Assertion::Reasoned(reasoned)) => reasoned_details(reasoned),
            _ => Vec::new(),
        }
    }
}

impl Value {
    /// The histogram of a list, the rows of a table, or each change.
    pub fn figure_details(&self) -> Vec<Detail> {
        match self {
            Self::List(list) => list.histogram(None).map(Detail::Histogram).into_iter().collect(),
            Self::Table(table) if !table.rows.is_empty() => vec![Detail::Table(table.grid(ROWS))],
            Self::Lists(lists) if !lists.rows.is_empty() => vec![Detail::Table(lists.grid(ROWS))],
            Self::Changes(changes) => changes.details(),
            Self::Truth(truth) => claim_details(truth, &[]),
            _ => Vec::new(),
        }
    }
}

/// The rows that fail, and the traces that make a claim about numbers fail.
fn claim_details(truth: &Truth, evidence: &[Evidence]) -> Vec<Detail> {
    // The summary already shows the worst row, so a table needs at least two failing rows.
    let has_rows = |it: &&Comparison| !truth.holds && it.decides && it.failing().nth(1).is_some();
    let tables = truth.comparisons.iter().filter(has_rows);
    let mut details: Vec<_> = tables.map(|it| Detail::Table(it.failing_grid(ROWS))).collect();
    for part in evidence {
        if let Witnesses::Changes(changes) = &part.witnesses {
            details.extend(changes.details());
            continue;
        }
        let notes = part.notes(if evidence.len() > 2 { 1 } else { EXAMPLES });
        details.push(Detail::Note(part.lead(notes.len())));
        details.extend(notes.into_iter().map(Detail::Trace));
    }
    details
}

/// Says how a log file was read: its format, and the settings that were used.
pub fn reading(log: &Log) -> String {
    let choices = log.details.iter().map(|(name, value)| format!(" · {name}: {value}"));
    format!("read as {}{}", log.format, choices.collect::<String>())
}

impl Traces {
    /// Says why the trace at `index` is an outlier, or else how long it is.
    pub fn note(&self, index: usize) -> TraceNote {
        let outlier = self.outliers.as_ref().map(|outliers| &outliers[index]);
        let length = || counted(self.set.trace(index).len(), "step");
        let note = outlier.map_or_else(length, ToString::to_string);
        TraceNote::new(&self.set, index, outlier.map(|outlier| outlier.step), note)
    }
}

fn traces_details(traces: &Traces, is_shown: bool) -> Vec<Detail> {
    let mut details: Vec<_> = traces
        .log
        .iter()
        .filter(|log| !log.details.is_empty())
        .map(|log| Detail::Note(reading(log)))
        .collect();
    if is_shown || traces.outliers.is_some() {
        let listed = 0..traces.set.len().min(LISTED);
        details.extend(listed.map(|index| Detail::Trace(traces.note(index))));
        details.extend(more(traces.set.len(), "trace"));
    }
    details
}

fn check_details(check: &Check) -> Vec<Detail> {
    if let [only] = check.rules.as_slice() {
        return rule_details(only);
    }
    let mut details = Vec::new();
    for broken in check.broken_rules().take(LISTED) {
        details.push(Detail::Code {
            code: broken.rule.title(TITLE_WIDTH),
            note: failure_count(broken),
        });
        details.extend(
            broken
                .examples()
                .first()
                .map(|example| Detail::Trace(counterexample(&broken.set, example))),
        );
    }
    details.extend(more(check.broken_rules().count(), "rule"));
    details
}

/// How many traces break a rule, and the shortest few.
pub fn rule_details(check: &RuleCheck) -> Vec<Detail> {
    if check.failing == 0 {
        return Vec::new();
    }
    let pending = match check.pending() - check.excused.len() {
        _ if check.failing == 1 => String::new(),
        0 => String::new(),
        pending if pending == check.failing => ", all of them pending".into(),
        pending if check.knows_all_pending() => format!(", {pending} of them pending"),
        pending => format!(", at least {pending} of them pending"),
    };
    let lead = if check.failing > check.examples().len() { "; the shortest:" } else { ":" };
    let examples =
        check.examples().iter().map(|example| Detail::Trace(counterexample(&check.set, example)));
    [Detail::Note(format!("{}{pending}{lead}", failure_count(check)))]
        .into_iter()
        .chain(examples)
        .collect()
}

/// Says why the witness refutes the claim: `satisfies the first formula and not the second`.
pub(super) fn refutation(reasoned: &Reasoned) -> &'static str {
    if reasoned.witness_satisfies_left() {
        "satisfies the first formula and not the second"
    } else {
        "satisfies the second formula and not the first"
    }
}

fn reasoned_details(reasoned: &Reasoned) -> Vec<Detail> {
    let Some(witness) = &reasoned.witness else { return Vec::new() };
    let mut notes = vec![format!("a shortest counterexample: it {}", refutation(reasoned))];
    if reasoned.caveat == Some(Caveat::SharedSteps) {
        notes.push("there is none with at most one event a step, as in an event log".into());
    }
    // The summary already shows the trace, so it is repeated only if it was truncated there.
    match witness.to_string() {
        code if code.chars().count() > FORMULA_WIDTH => {
            vec![Detail::Code { code, note: notes.join("\n") }]
        }
        _ => notes.into_iter().map(Detail::Note).collect(),
    }
}
