//! Results as tables, with the traces in their set's order. Steps count from 1.

mod predictions;
mod values;

use spoor_engine::{Reasons, Rule, Verdict};
use spoor_formats::Sheet;
use spoor_model::TraceSet;
use spoor_model::automaton::Impossible;
use spoor_model::spelling::SECOND;

pub(crate) use predictions::predicted;
pub(crate) use values::{of_changes, of_value};

use super::json;

/// A rule's title in the table, and its verdict on each trace.
pub(crate) struct RuleVerdicts {
    pub(crate) title: String,
    pub(crate) verdicts: Vec<Verdict>,
}

/// Maps a table's rows to pairs of a trace and a rule, ordered by trace and then by rule.
#[derive(Clone, Copy)]
struct Pairs<'a> {
    set: &'a TraceSet,
    rules: &'a [RuleVerdicts],
}

/// The table of `eval`. `reasons` has an entry for each rule.
pub(crate) fn checked<'a>(
    set: &'a TraceSet,
    rules: &'a [RuleVerdicts],
    reasons: &'a [Reasons],
    allows_pending: bool,
) -> Sheet<'a> {
    let pairs = Pairs { set, rules };
    let reason = move |row| reasons[pairs.rule(row)].get(pairs.trace(row));
    let sheet = pairs
        .sheet()
        .integer("step", move |row| Some(reason(row)?.step? as i64 + 1))
        .text("reason", move |row| Some(&reason(row)?.text));
    if !allows_pending {
        return sheet;
    }
    sheet.truth("pending", move |row| Some(pairs.verdict(row) == Verdict::Pending))
}

/// The table of `mine`. `rules` has an entry for each rule in `found`.
pub(crate) fn mined<'a>(
    set: &'a TraceSet,
    rules: &'a [RuleVerdicts],
    found: &'a [Rule],
) -> Sheet<'a> {
    let pairs = Pairs { set, rules };
    let mined = move |row| Some(&found[pairs.rule(row)].finding.as_ref()?.mined);
    let deadline = move |row| mined(row)?.deadline.as_ref();
    pairs
        .sheet()
        .number("support", move |row| Some(mined(row)?.support()))
        .number("confidence", move |row| Some(mined(row)?.confidence()))
        .number("deadline_seconds", move |row| Some(deadline(row)?.within as f64 / SECOND as f64))
        .number("deadline_share", move |row| Some(deadline(row)?.share))
}

/// The table of `score`.
pub(crate) fn scored<'a>(set: &'a TraceSet, scores: &'a [Result<f64, Impossible>]) -> Sheet<'a> {
    let impossible = |row: usize| scores[row].as_ref().err();
    Sheet::new(set.len())
        .text("case", |row| Some(json::name(set.trace(row))))
        .integer("steps", |row| Some(set.trace(row).len() as i64))
        .number("log_likelihood", |row| Some(*scores[row].as_ref().unwrap_or(&f64::NEG_INFINITY)))
        .integer("step", move |row| Some(impossible(row)?.step as i64 + 1))
        .text("reason", move |row| Some(impossible(row)?.to_string()))
}

impl<'a> Pairs<'a> {
    /// The columns that every such table starts with.
    fn sheet(self) -> Sheet<'a> {
        Sheet::new(self.set.len() * self.rules.len())
            .text("case", move |row| Some(json::name(self.set.trace(self.trace(row)))))
            .text("rule", move |row| Some(&self.rules[self.rule(row)].title))
            .truth("satisfied", move |row| Some(self.verdict(row).is_satisfied()))
            .truth("vacuous", move |row| Some(self.verdict(row) == Verdict::Vacuous))
    }

    fn trace(self, row: usize) -> usize {
        row / self.rules.len()
    }

    fn rule(self, row: usize) -> usize {
        row % self.rules.len()
    }

    fn verdict(self, row: usize) -> Verdict {
        self.rules[self.rule(row)].verdicts[self.trace(row)]
    }
}
