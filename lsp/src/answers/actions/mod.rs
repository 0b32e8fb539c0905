//! What Spoor offers to do to a spec, as code actions and as lenses above its statements.

mod deeds;
mod index;
mod patch;
mod targets;

pub(crate) use deeds::Deed;
use deeds::Task;
use hashbrown::HashMap;
use index::Index;
use spoor_dsl::{FileId, Fix, Keyword, Span, StatementId};
use spoor_engine::{Outcome, Run, Value};
use spoor_model::Budget;
pub(super) use targets::{CONTRASTED_SETS, contrasts};

use super::{Edit, overlaps};
use crate::workspace::{Activity, Phase, View};

/// Other trace sets that one is offered with.
const CHOICES: usize = 4;
/// Lenses in a spec. More only slow the editor down, and the actions are still there.
const LENSES: usize = 1000;

/// The fewest traces in which mining is likely to find a habit.
const MANY: usize = 20;

pub(crate) struct Offer {
    pub(crate) title: String,
    /// The statement or the mistake that it is for.
    pub(crate) span: Span,
    pub(crate) purpose: Purpose,
    pub(crate) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The one sure fix of a mistake.
    Correction,
    /// A way to deal with a failure.
    Remedy,
    Other,
}

pub(crate) enum Effect {
    Edit(Edit),
    Deed(Deed),
    /// With the id of the activity.
    Stop(u64),
    Resume(u64),
}

/// What can be done with the selection. What takes no time comes as a ready edit.
pub(crate) fn actions(view: &View, selection: Span) -> Vec<Offer> {
    let mut offers = corrections(view, selection);
    let Some(run) = &view.run else { return offers };
    let mut statements = run.program.statements(FileId::ROOT);
    let Some((id, _)) = statements.find(|(_, it)| overlaps(it.span, selection)) else {
        return offers;
    };
    offers.extend(control(run, id, &last_activities(view)));
    let tasks = tasks(&Index::new(run), id, true).into_iter().map(|(task, _)| task);
    let tasks = repairs(run, id).chain(tasks).chain(simplification(run, id));
    offers.extend(tasks.filter_map(|task| {
        let mut offer = offer(run, id, task);
        if let Effect::Deed(deed) = &offer.effect
            && deed.is_quick()
        {
            offer.effect =
                Effect::Edit(deed.perform(run, Budget::default()).ok()?.edit(view.file())?);
        }
        Some(offer)
    }));
    offers
}

/// The likeliest few of each statement's actions.
pub(crate) fn lenses(view: &View) -> Vec<Offer> {
    let Some(run) = &view.run else { return Vec::new() };
    let (activities, index) = (last_activities(view), Index::new(run));
    let of_statement = |(id, _)| {
        let with_contrasts = index.place_of(id).is_some_and(|place| place < CONTRASTED_SETS);
        let likely =
            tasks(&index, id, with_contrasts).into_iter().filter(|&(_, is_likely)| is_likely);
        let offers = likely.map(move |(task, _)| offer(run, id, task));
        control(run, id, &activities).into_iter().chain(offers)
    };
    run.results().flat_map(of_statement).take(LENSES).collect()
}

/// The fixes of the mistakes in the selection, and of what kept an assertion there from being checked.
fn corrections(view: &View, selection: Span) -> Vec<Offer> {
    let diagnostics = view.run.as_ref().map_or(&view.program().diagnostics, |run| &run.diagnostics);
    let id = view.program().statement_at(selection.start);
    let failure = view.run.as_ref().zip(id).and_then(|(run, id)| run.failure(id));
    let here = diagnostics.iter().chain(&failure);
    let mut offers: Vec<Offer> = Vec::new();
    for diagnostic in here.filter(|it| it.file == FileId::ROOT && overlaps(it.span, selection)) {
        for Fix { title, span, replacement } in diagnostic.fixes.clone() {
            // An editor may apply a correction unasked, so what only silences a doubt is none.
            let purpose =
                if span.range().is_empty() { Purpose::Remedy } else { Purpose::Correction };
            if offers.iter().all(|offer| offer.title != title) {
                let effect = Effect::Edit(Edit { span, text: replacement });
                offers.push(Offer { title, span: diagnostic.span, purpose, effect });
            }
        }
    }
    offers
}

fn last_activities(view: &View) -> HashMap<StatementId, &Activity> {
    view.activities.iter().filter_map(|activity| Some((activity.job?.1, activity))).collect()
}

/// Stops the statement's learner, or resumes work that was stopped.
fn control(
    run: &Run,
    id: StatementId,
    activities: &HashMap<StatementId, &Activity>,
) -> Option<Offer> {
    let activity = activities.get(&id)?;
    let learns = targets::learner(&run.program, id).is_some();
    let (title, effect) = match activity.phase {
        Phase::Queued | Phase::Running if learns => {
            ("Stop at the best so far", Effect::Stop(activity.id))
        }
        Phase::Stopped => ("Run again", Effect::Resume(activity.id)),
        _ => return None,
    };
    Some(Offer {
        title: title.into(),
        span: run.program.statement(id).span,
        purpose: Purpose::Other,
        effect,
    })
}

fn offer(run: &Run, id: StatementId, task: Task) -> Offer {
    let is_remedy = matches!(task, Task::Repair { .. } | Task::CopyCounterexample);
    Offer {
        title: task.title(run, id),
        span: run.program.statement(id).span,
        purpose: if is_remedy { Purpose::Remedy } else { Purpose::Other },
        effect: Effect::Deed(Deed::new(run, id, task)),
    }
}

/// Repairs of a formula, one for each of the first few sets that it fits only in part.
fn repairs(run: &Run, id: StatementId) -> impl Iterator<Item = Task> {
    let tallies = run.first_tallies(id).iter();
    let unfit = tallies.filter(move |tally| targets::formula_repair(run, id, tally).is_some());
    unfit.take(CHOICES).map(|tally| Task::Repair { set: Some(tally.name.clone()) })
}

fn simplification(run: &Run, id: StatementId) -> Option<Task> {
    targets::written_formula(run, id).map(|_| Task::Simplify)
}

/// What else can be done to a statement, each with whether it deserves a lens.
fn tasks(index: &Index<'_>, id: StatementId, with_contrasts: bool) -> Vec<(Task, bool)> {
    let (run, mut tasks) = (index.run, Vec::new());
    let outcome = &run.outcomes[id.index];
    if let Outcome::Value(Value::Traces(traces)) = outcome
        && run.program.statement(id).keyword == Keyword::Traces
        && !traces.set.is_empty()
    {
        let place = index.place_of(id).filter(|_| with_contrasts);
        let others = place.map(|place| contrasts(run, place)).unwrap_or_default();
        let likeliest = others.iter().copied().find(|other| other.is_none() || *other > place);
        let (is_large, is_used) = (traces.set.len() >= MANY, index.is_learned_from(id));
        for &other in others.iter().take(CHOICES) {
            let against = other.map(|other| run.sets[other].0.clone());
            // Beside a large set, a single trace is an example that was copied from it.
            let is_example = is_large && other.is_some_and(|it| run.sets[it].1.set.len() == 1);
            let is_likely = Some(other) == likeliest && !is_used && !is_example;
            tasks.push((Task::Separate { against }, is_likely));
        }
        tasks.extend([(Task::Mine, is_large && !is_used), (Task::LearnAutomaton, false)]);
    }
    if targets::assertion_repair(index, id).is_some() {
        tasks.push((Task::Repair { set: None }, true));
    }
    if targets::counterexample(run, id).is_some() {
        tasks.push((Task::CopyCounterexample, outcome.passed().is_some()));
    }
    if let Some((_, learned)) = targets::learned(run, id) {
        tasks.push((Task::ReplaceWithResult, true));
        tasks.extend(
            matches!(learned, Value::Formula(_)).then_some((Task::InsertAlternatives, true)),
        );
    }
    tasks
}
