//! The traces that break a rule, in words.

use spoor_model::TraceSet;
use spoor_model::reasoning::Outlook;
use spoor_model::spelling::counted;

use super::TraceNote;
use crate::{Counterexample, RuleCheck};

/// `2 of 5 traces fail`
pub(super) fn failure_count(check: &RuleCheck) -> String {
    let verb = match (check.wanted, check.failing) {
        (true, 1) => "fails",
        (true, _) => "fail",
        (false, 1) => "satisfies it",
        (false, _) => "satisfy it",
    };
    format!("{} of {} {verb}", check.failing, counted(check.counts.total, "trace"))
}

/// Says why a trace fails, and whether further steps could still make it pass.
pub fn counterexample(set: &TraceSet, example: &Counterexample) -> TraceNote {
    let outlook = match example.outlook {
        Outlook::Final { step } => format!(" (final from step {})", step + 1),
        Outlook::Pending => " (pending)".into(),
        _ => String::new(),
    };
    TraceNote::new(
        set,
        example.index,
        example.explanation.step,
        format!("{}{outlook}", example.explanation.text),
    )
}
