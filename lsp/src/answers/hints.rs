//! Inlay hints, which show each statement's result or progress at its end.

use std::collections::HashMap;

use spoor_dsl::syntax::{AutomatonLine, AutomatonLineKind, Body, File, Statement};
use spoor_dsl::{FileId, Keyword, Kind, Span};
use spoor_engine::{Key, Outcome, Rule, Value};
use spoor_model::Progress;
use spoor_model::automaton::Automaton;
use spoor_model::spelling::{percent, rough_duration, rough_number};

use super::overlaps;
use crate::workspace::{Activity, Phase, View};

/// The most characters that are shown of a learner's best formula so far.
const FORMULA_WIDTH: usize = 120;

pub(crate) struct Hint {
    pub(crate) offset: usize,
    pub(crate) text: String,
}

pub(crate) fn hints(view: &View, within: Span) -> Vec<Hint> {
    let (mut hints, jobs) = (Vec::new(), view.jobs());
    let repeats = view.activities.iter().filter(|it| it.is_repeat);
    let repeats: HashMap<_, _> = repeats.filter_map(|it| Some((it.job?.1, &it.title))).collect();
    let statements = view.program().statements(FileId::ROOT);
    for (id, statement) in statements.filter(|(_, it)| overlaps(it.span, within)) {
        let outcome = view.run.as_ref().map(|run| (run, &run.outcomes[id.index]));
        let text = match outcome {
            None => has_result(statement).then(|| "… checking".into()),
            Some((_, &Outcome::Waiting { job, own })) => Some(waiting(&jobs, job, own)),
            Some((_, Outcome::Value(Value::Formula(Rule { learning: Some(learning), .. })))) => {
                // Without the `=`, a learned formula would look like a continuation of the
                // statement.
                let sign = if learning.found_rule() { "= " } else { "" };
                Some(format!("{sign}{}", learning.brief_summary()))
            }
            Some((run, _)) => run.summary(id),
        };
        let text = match repeats.get(&id).filter(|_| outcome.is_some()) {
            Some(title) => text.map(|text| format!("{text} · {title} again")),
            None => text,
        };
        hints.extend(text.map(|text| Hint { offset: hint_offset(view.file(), statement), text }));
        if let (Body::Automaton(lines), Some((_, Outcome::Value(Value::Automaton(model))))) =
            (&statement.body, outcome)
        {
            hints.extend(state_hints(lines, &model.automaton));
        }
    }
    hints.retain(|hint| within.touches(hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// `best so far: F a · 93% accurate`
pub(crate) fn best_so_far(progress: &Progress) -> Option<String> {
    let (formula, accuracy) = progress.best.as_ref()?;
    let formula = formula.brief(formula.root(), FORMULA_WIDTH);
    Some(format!("best so far: {formula} · {} accurate", percent(*accuracy)))
}

/// Describes the progress of the job that a statement waits for. `own` is false if the job belongs
/// to another statement.
pub(super) fn waiting(jobs: &HashMap<Key, &Activity>, job: Key, own: bool) -> String {
    let Some(Activity { title, phase, progress, .. }) = jobs.get(&job) else {
        return "… checking".into();
    };
    match progress {
        _ if !own => format!("… waiting ({title})"),
        Some(progress) => {
            let best = best_so_far(progress).map(|best| format!(" · {best}")).unwrap_or_default();
            format!("… {title} {:.0}%{best}", (progress.spent * 100.0).floor())
        }
        None if *phase == Phase::Queued => format!("… {title} soon"),
        None => format!("… {title}"),
    }
}

/// For each state, its expected visits and a summary such as `2.5 visits a run · 45s to the end`.
pub(super) fn state_figures(automaton: &Automaton) -> Option<Vec<(f64, String)>> {
    let (visits, times) =
        (automaton.expected_visits().ok()?, automaton.expected_time_to_end().ok()?);
    let figures = visits.into_iter().zip(times).map(|(visits, time)| {
        let count = rough_number(visits, 3);
        let noun = if count == "1" { "visit" } else { "visits" };
        let time = automaton.is_timed().then(|| format!(" · {} to the end", rough_duration(time)));
        (visits, format!("{count} {noun} a run{}", time.unwrap_or_default()))
    });
    Some(figures.collect())
}

fn has_result(statement: &Statement) -> bool {
    !matches!(statement.keyword, Keyword::Import | Keyword::Known)
        && statement.parameters().is_empty()
        && !matches!(statement.body, Body::Broken)
}

/// The offset of a statement's hint: after the opening bracket if its first line ends with one, or
/// else at the statement's end.
fn hint_offset(file: &File, statement: &Statement) -> usize {
    let tokens = file.tokens_in(statement.span).iter();
    let line = tokens.take_while(|(kind, _)| !matches!(kind, Kind::Newline | Kind::Comment));
    match line.last() {
        Some((Kind::OpenBrace | Kind::OpenBracket, span)) => span.end,
        _ => statement.span.end,
    }
}

/// A hint with the figures of each state, placed at the state's first edge.
fn state_hints(lines: &[AutomatonLine], automaton: &Automaton) -> Vec<Hint> {
    let figures = state_figures(automaton).unwrap_or_default();
    let mut by_state: HashMap<_, _> = automaton.states().iter().zip(figures).collect();
    let hint = |line: &AutomatonLine| {
        let AutomatonLineKind::Edge { from, .. } = &line.kind else { return None };
        Some(Hint { offset: line.span.end, text: by_state.remove(&from.text)?.1 })
    };
    lines.iter().filter_map(hint).collect()
}
