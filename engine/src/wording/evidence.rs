//! The evidence against a claim about a number, in words.

use std::ops::Range;

use spoor_model::measure::{Datum, Measurement, Question};
use spoor_model::spelling::counted;
use spoor_model::{Binary, explain};

use super::counterexamples::{counterexample, failure_count};
use super::{TraceNote, one_line};
use crate::figures::KEY_WIDTH;
use crate::{Evidence, List, Quantity, Style, Witnesses};

/// Explaining one step of a trace evaluates the whole trace. So a note after the first
/// `ALWAYS_EXPLAINED` has an explanation only if its rank times its trace's length is at most
/// `EXPLAINED_STEPS`. The other notes just name the step.
const ALWAYS_EXPLAINED: usize = 100;
const EXPLAINED_STEPS: usize = 100_000_000;

impl Evidence {
    /// The sentence that introduces the [`Self::notes`], of which `shown` will be listed.
    pub fn lead(&self, shown: usize) -> String {
        let count = self.witnesses.count();
        let (claim, first) = match &self.witnesses {
            Witnesses::Verdicts(check) => (failure_count(check), "the shortest"),
            Witnesses::Traces(_) => (format!("it counts {}", counted(count, "trace")), "the first"),
            Witnesses::Changes(changes) => (changes.summary(), "the largest"),
            Witnesses::Extremes { list, are_greatest, limit } => {
                extremes(list, *are_greatest, limit.as_deref(), &self.witnesses)
            }
        };
        let row = self.row.as_ref().map(|(_, row)| format!("for {row}, ")).unwrap_or_default();
        if count > shown { format!("{row}{claim}; {first}:") } else { format!("{row}{claim}:") }
    }

    /// Notes on up to `most` traces or steps, with the strongest evidence first.
    pub fn notes(&self, most: usize) -> Vec<TraceNote> {
        self.notes_in(0..most)
    }

    /// The [`Self::notes`] whose ranks are in a range.
    pub fn notes_in(&self, Range { start, end: most }: Range<usize>) -> Vec<TraceNote> {
        match &self.witnesses {
            Witnesses::Verdicts(check) => {
                let ready = check.examples().get(..most.min(check.failing));
                let examples = ready.map_or_else(|| check.shortest(most), <[_]>::to_vec);
                examples.iter().skip(start).map(|it| counterexample(&check.set, it)).collect()
            }
            Witnesses::Traces(traces) => {
                let note = |trace: spoor_model::Trace<'_>| {
                    TraceNote::new(&traces.set, trace.index(), None, counted(trace.len(), "step"))
                };
                traces.set.iter().take(most).skip(start).map(note).collect()
            }
            Witnesses::Changes(changes) => {
                let note =
                    |it| Some(TraceNote { note: changes.sentence(it), ..changes.example(it)? });
                changes.found.iter().take(most).skip(start).filter_map(note).collect()
            }
            Witnesses::Extremes { list, are_greatest, limit } => {
                let note = |(rank, it)| list.note(it, rank, limit.as_deref());
                // Equal values stay in the order of the log.
                let runs = self.witnesses.measurements().chunk_by(|a, b| a.value == b.value);
                match are_greatest {
                    true => {
                        runs.rev().flatten().enumerate().take(most).skip(start).map(note).collect()
                    }
                    false => runs.flatten().enumerate().take(most).skip(start).map(note).collect(),
                }
            }
        }
    }
}

/// Says what is wrong with the measurements of `witnesses`. Also returns a phrase for those that
/// are listed first, such as `the longest`.
fn extremes(
    list: &List,
    are_greatest: bool,
    limit: Option<&Quantity>,
    witnesses: &Witnesses,
) -> (String, &'static str) {
    let (wrong, all) = (witnesses.measurements(), counted(list.len(), list.source.noun()));
    let verb = |one, many| if wrong.len() == 1 { one } else { many };
    if list.is_of_truths() {
        let verb =
            if are_greatest { verb("satisfies it", "satisfy it") } else { verb("fails", "fail") };
        return (format!("{} of {all} {verb}", wrong.len()), "the first");
    }
    let first = match (list.source.style, are_greatest) {
        (Style::Seconds, true) => "the longest",
        (Style::Seconds, false) => "the shortest",
        (_, true) => "the greatest",
        (_, false) => "the least",
    };
    let claim = limit.map_or(format!("the list has {all}"), |limit| {
        let nearest = &wrong[if are_greatest { 0 } else { wrong.len() - 1 }].value;
        let nearest = list.number(nearest);
        let is_equal = nearest.value == limit.value;
        let side = if is_equal {
            ""
        } else if are_greatest {
            "over "
        } else {
            "under "
        };
        format!(
            "{} of {all} {} {side}{}",
            wrong.len(),
            verb("is", "are"),
            limit.figure_beside(&nearest)
        )
    });
    (claim, first)
}

impl List {
    /// Describes one measurement, with the trace and the step where it was taken.
    fn note(&self, measurement: &Measurement, rank: usize, limit: Option<&Quantity>) -> TraceNote {
        let (set, step) = (&self.source.traces.set, measurement.step());
        let trace = set.trace(measurement.trace());
        let figure = match &measurement.value {
            Datum::Text(text) => one_line(text, KEY_WIDTH),
            number => {
                let number = self.number(number);
                number.figure_beside(limit.unwrap_or(&number))
            }
        };
        let at = |step: usize| {
            format!("{} at step {}", one_line(&trace.step(step).to_string(), 60), step + 1)
        };
        let note = match (&self.source.question, step, measurement.end()) {
            (Question::Delays { .. }, Some(from), Some(to)) => {
                format!("{figure} from {} to {}", at(from), at(to))
            }
            (Question::Delays { .. }, Some(from), None) => {
                format!("{} is never answered", at(from))
            }
            (Question::Values { term, .. }, Some(step), _) => {
                format!("{} is {figure} at step {}", term.brief(term.root(), KEY_WIDTH), step + 1)
            }
            (Question::Truths { .. }, Some(step), _)
                if rank >= ALWAYS_EXPLAINED
                    && rank.saturating_mul(trace.len()) > EXPLAINED_STEPS =>
            {
                at(step)
            }
            (Question::Truths { formula, at: trigger }, Some(step), _) => {
                let rule = trigger.binary(Binary::Implies, formula);
                explain::explain_at(&rule, trace, step).map_or_else(|_| at(step), |why| why.text)
            }
            _ => format!("lasts {figure}"),
        };
        TraceNote::new(set, measurement.trace(), step, note)
    }
}
