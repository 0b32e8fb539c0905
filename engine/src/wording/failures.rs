//! Failed assertions as diagnostics, with links to the traces and steps that break them.

use spoor_dsl::{Diagnostic, Severity, StatementId};
use spoor_model::spelling::counted;

use super::counterexamples::{counterexample, failure_count};
use super::details::refutation;
use super::{TraceNote, one_line};
use crate::check::EXAMPLES;
use crate::{Assertion, Check, Outcome, Run, audit};

/// The most rules of a list whose counterexamples a diagnostic links to.
const LINKED_RULES: usize = 5;

impl Run {
    pub fn failures(&self) -> Vec<Diagnostic> {
        self.results().filter_map(|(id, _)| self.failure(id)).collect()
    }

    /// The diagnostic of a statement of the root file, if it is an assertion that did not pass.
    pub fn failure(&self, id: StatementId) -> Option<Diagnostic> {
        let assertion = match &self.outcomes[id.index] {
            Outcome::Assertion(assertion) => assertion,
            Outcome::Unchecked(_, doubt) => return Some(audit::unchecked(&self.store, id, doubt)),
            _ => return None,
        };
        let failure =
            |message| Diagnostic::new(Severity::Failure, self.program.statement(id).span, message);
        (!assertion.passed()).then(|| match assertion {
            Assertion::Traces(check) => self.link(failure(message(check)), examples(check)),
            Assertion::Reasoned(reasoned) => {
                let witness =
                    reasoned.witness.as_ref().map(|witness| one_line(&witness.to_string(), 500));
                failure(format!(
                    "this trace {}: {}",
                    refutation(reasoned),
                    witness.unwrap_or_default()
                ))
            }
            Assertion::Truth(truth, evidence) => {
                let notes: Vec<_> = evidence.iter().flat_map(|it| it.notes(EXAMPLES)).collect();
                self.link(failure(format!("{truth}{}", example_suffix(notes.first()))), notes)
            }
        })
    }

    fn link(&self, mut failure: Diagnostic, notes: Vec<TraceNote>) -> Diagnostic {
        for note in notes {
            if let Some(location) = note.location(Some(&self.program)) {
                failure = failure.related(location, format!("{}: {}", note.title(), note.note));
            }
        }
        failure
    }
}

fn examples(check: &Check) -> Vec<TraceNote> {
    let each = if check.rules.len() == 1 { EXAMPLES } else { 1 };
    let notes = check.broken_rules().take(LINKED_RULES).flat_map(|broken| {
        broken.examples().iter().take(each).map(|example| counterexample(&broken.set, example))
    });
    notes.collect()
}

/// Describes an example trace, for the end of a message. It is empty without a note.
fn example_suffix(note: Option<&TraceNote>) -> String {
    note.map(|note| format!(". {}: {}", note.title(), note.note)).unwrap_or_default()
}

fn message(check: &Check) -> String {
    let Some(first) = check.broken_rules().next() else { return String::new() };
    let example = first.examples().first().map(|example| counterexample(&first.set, example));
    let example = example_suffix(example.as_ref());
    match check.rules.len() {
        1 => format!("{}{example}", failure_count(first)),
        count => format!(
            "{} of {} fail, first {}: {}{example}",
            check.broken_rules().count(),
            counted(count, "rule"),
            first.rule.title(100),
            failure_count(first)
        ),
    }
}
