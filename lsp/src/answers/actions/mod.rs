//! What Spoor offers to do to a spec, as code actions and as lenses above its statements.

mod action;
mod counterexample;
mod fixes;
mod index;
mod learning;
mod offer;
mod patch;
mod repair;
mod rewriter;
mod simplify;
mod targets;

pub(crate) use action::Action;
use action::ActionKind;
use hashbrown::HashMap;
use index::Index;
pub(crate) use offer::{Effect, Offer, Purpose};
pub(crate) use patch::Patch;
pub(crate) use repair::{Project, recheck_repair};
use rewriter::Rewriter;
pub(crate) use rewriter::changed;
use spoor_dsl::{FileId, Keyword, Span, StatementId};
use spoor_engine::{Outcome, Run, Value};
pub(super) use targets::{CONTRASTED_SETS, contrasts};

use super::overlaps;
use crate::workspace::{Activity, Phase, View};

/// The most trace sets for which a statement offers the same kind of action.
const CHOICES: usize = 4;
/// The most lenses in a spec. More would slow the editor down, and the code actions remain
/// available.
const LENSES: usize = 1000;

/// The fewest traces in which mining is likely to find a rule.
const MANY: usize = 20;

/// The code actions for the selection. A fast action is returned as a ready edit.
pub(crate) fn actions(view: &View, selection: Span) -> Vec<Offer> {
    let mut offers = fixes::fixes(view, selection);
    let Some(run) = &view.run else { return offers };
    let mut statements = run.program.statements(FileId::ROOT);
    let Some((id, _)) = statements.find(|(_, it)| overlaps(it.span, selection)) else {
        return offers;
    };
    offers.extend(control(run, id, &last_activities(view)));
    let kinds = kinds(&Index::new(run), id, true).into_iter().map(|(kind, _)| kind);
    let kinds = repairs(run, id).chain(kinds).chain(simplification(run, id));
    offers.extend(kinds.filter_map(|kind| {
        let mut offer = offer(run, id, kind);
        if let Effect::Action(action) = &offer.effect
            && action.activity().is_none()
        {
            offer.effect =
                Effect::Edit(action.instant_patch(&Rewriter { run, id })?.edit(view.file())?);
        }
        Some(offer)
    }));
    offers
}

/// The lenses of a spec, which are the likeliest actions of each statement.
pub(crate) fn lenses(view: &View) -> Vec<Offer> {
    let Some(run) = &view.run else { return Vec::new() };
    let (activities, index) = (last_activities(view), Index::new(run));
    let of_statement = |(id, _)| {
        let with_contrasts = index.position_of(id).is_some_and(|place| place < CONTRASTED_SETS);
        let likely =
            kinds(&index, id, with_contrasts).into_iter().filter(|&(_, is_likely)| is_likely);
        let offers = likely.map(move |(kind, _)| offer(run, id, kind));
        control(run, id, &activities).into_iter().chain(offers)
    };
    run.results().flat_map(of_statement).take(LENSES).collect()
}

fn last_activities(view: &View) -> HashMap<StatementId, &Activity> {
    view.activities.iter().filter_map(|activity| Some((activity.job?.1, activity))).collect()
}

/// The offer to stop the statement's learner, or to resume work that was stopped.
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

fn offer(run: &Run, id: StatementId, kind: ActionKind) -> Offer {
    let is_remedy = matches!(kind, ActionKind::Repair { .. } | ActionKind::CopyCounterexample);
    Offer {
        title: kind.title(run, id),
        span: run.program.statement(id).span,
        purpose: if is_remedy { Purpose::Remedy } else { Purpose::Other },
        effect: Effect::Action(Action::new(run, id, kind)),
    }
}

/// Repairs of a formula, one for each of the first few sets that it fits only in part.
fn repairs(run: &Run, id: StatementId) -> impl Iterator<Item = ActionKind> {
    let tallies = run.first_tallies(id).iter();
    let unfit = tallies.filter(move |tally| targets::formula_repair(run, id, tally).is_some());
    unfit.take(CHOICES).map(|tally| ActionKind::Repair { set: Some(tally.name.clone()) })
}

fn simplification(run: &Run, id: StatementId) -> Option<ActionKind> {
    targets::written_formula(run, id).map(|_| ActionKind::Simplify)
}

/// The other actions on a statement, each with whether it should also be a lens.
fn kinds(index: &Index<'_>, id: StatementId, with_contrasts: bool) -> Vec<(ActionKind, bool)> {
    let (run, mut kinds) = (index.run, Vec::new());
    let outcome = &run.outcomes[id.index];
    if let Outcome::Value(Value::Traces(traces)) = outcome
        && run.program.statement(id).keyword == Keyword::Traces
        && !traces.set.is_empty()
    {
        let place = index.position_of(id).filter(|_| with_contrasts);
        let others = place.map(|place| contrasts(run, place)).unwrap_or_default();
        let likeliest = others.iter().copied().find(|other| other.is_none() || *other > place);
        let (is_large, is_used) = (traces.set.len() >= MANY, index.is_learned_from(id));
        for &other in others.iter().take(CHOICES) {
            let against = other.map(|other| run.sets[other].0.clone());
            // If this set is large, a set with a single trace is probably an example copied from
            // it.
            let is_example = is_large && other.is_some_and(|it| run.sets[it].1.set.len() == 1);
            let is_likely = Some(other) == likeliest && !is_used && !is_example;
            kinds.push((ActionKind::Separate { against }, is_likely));
        }
        kinds.extend([
            (ActionKind::Mine, is_large && !is_used),
            (ActionKind::LearnAutomaton, false),
        ]);
    }
    if targets::assertion_repair(index, id).is_some() {
        kinds.push((ActionKind::Repair { set: None }, true));
    }
    if targets::counterexample(run, id).is_some() {
        kinds.push((ActionKind::CopyCounterexample, outcome.passed().is_some()));
    }
    if let Some((_, learned)) = targets::learned(run, id) {
        kinds.push((ActionKind::ReplaceWithResult, true));
        kinds.extend(
            matches!(learned, Value::Formula(_)).then_some((ActionKind::InsertAlternatives, true)),
        );
    }
    kinds
}
