//! Draws the statement at the cursor as lines of text, for a separate window.

use spoor_dsl::syntax::Body;
use spoor_engine::wording::mark;
use spoor_engine::{Assertion, Outcome, Run, Value};
use spoor_model::explain::{self, explain};
use spoor_model::{Formula, Trace};
use spoor_render::text_timeline;

use super::Page;
use super::hover::figures;
use super::tallies::{example, formulae_about, tallies, verdict};

/// The width and the height of the timeline.
const WIDTH: usize = 120;
const ROWS: usize = 14;

/// The timeline of the statement at the cursor, under two lines that say what it shows. A list, a
/// table or a claim about numbers has its histogram, rows or evidence instead.
pub(crate) fn timeline(run: &Run, offset: usize) -> Option<Vec<String>> {
    let id = run.program.statement_at(offset)?;
    let drawn = |title: String, formula: &Formula, set: &str, trace: Trace<'_>| {
        let mut lines = vec![title, verdict(formula, set, trace)?];
        lines.extend(text_timeline(formula, trace, WIDTH, ROWS));
        Some(lines)
    };
    let title = |id| format!("{}  {}", run.heading(id, WIDTH), run.summary(id).unwrap_or_default());
    let titled = |page: Page| {
        let text = page.plain();
        let lines = text.lines().filter(|line| !line.is_empty()).map(Into::into);
        Some([title(id)].into_iter().chain(lines).collect())
    };
    let rule = match (&run.outcomes[id.index], &run.program.statement(id).body) {
        (Outcome::Assertion(Assertion::Traces(check)), _) => {
            check.broken_rules().chain(&check.rules).next()?.rule.clone()
        }
        (Outcome::Assertion(Assertion::Reasoned(reasoned)), _) => {
            // The witness is drawn against the formula that it fails.
            let trace = reasoned.witness.as_ref()?.trace();
            let mut sides = [&reasoned.left, &reasoned.right].into_iter();
            let failed = sides.find(|side| holds(side, trace) == Some(false))?;
            let why = format!("{} {}", mark(false), explain(failed, trace).ok()?.text);
            return Some(
                [vec![title(id), why], text_timeline(failed, trace, WIDTH, ROWS)].concat(),
            );
        }
        (Outcome::Assertion(Assertion::Truth(truth, _)), _) => {
            return titled(figures::claim(truth, run.details(id)));
        }
        (Outcome::Value(Value::Traces(traces)), Body::Traces(block)) => {
            // The trace is drawn against the first formula that it fails, or else against the first
            // formula.
            let trace = traces.set.trace(block.spans.iter().position(|line| line.touches(offset))?);
            let formulae = formulae_about(run, id).into_iter();
            let (statement, rule) =
                formulae.min_by_key(|(_, rule)| holds(&rule.formula, trace) != Some(false))?;
            return drawn(title(statement), &rule.formula, run.program.name(id), trace);
        }
        _ => match run.value(id)? {
            Value::Formula(rule) if !matches!(run.outcomes[id.index], Outcome::Waiting { .. }) => {
                rule
            }
            other => return Some(figures::of(&other)).filter(|it| !it.is_empty()).and_then(titled),
        },
    };
    let rule = &rule;
    let tallies = tallies(run, id, rule);
    let (tally, trace) = example(run, id, rule, &tallies)?;
    drawn(title(id), &rule.formula, &tally.name, trace)
}

fn holds(formula: &Formula, trace: Trace<'_>) -> Option<bool> {
    Some(explain::timeline(formula, trace, 1).ok()?.first()?.holds[0])
}
