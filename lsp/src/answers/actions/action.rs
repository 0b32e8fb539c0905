//! The changes that Spoor makes to a spec when it is asked to.

use serde::{Deserialize, Serialize};
use spoor_dsl::StatementId;
use spoor_engine::wording::one_line;
use spoor_engine::{Fault, Run};
use spoor_model::Budget;

use super::counterexample::copy_counterexample;
use super::learning::{insert_alternatives, learn_automaton, mine, replace_with_result, separate};
use super::patch::Patch;
use super::repair::{Project, repair};
use super::rewriter::{Rewriter, changed};
use super::simplify::simplify;

/// An action on one statement. It stores no position, as the text may change before the editor
/// sends the action back.
#[derive(Serialize, Deserialize)]
pub(crate) struct Action {
    /// The statement's [`Run::heading`].
    statement: String,
    kind: ActionKind,
}

/// The tag keeps the JSON object from being empty. Neovim 0.11 drops null fields, and sends an
/// empty object back as an array.
#[derive(Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "camelCase")]
pub(super) enum ActionKind {
    /// Learns a formula that separates two sets, or without `against`, the set's positive traces
    /// from its negative traces.
    Separate {
        against: Option<String>,
    },
    Mine,
    LearnAutomaton,
    ReplaceWithResult,
    InsertAlternatives,
    /// Repairs a formula. An assertion already names the traces to fit, but a `formula` statement
    /// needs `set`.
    Repair {
        set: Option<String>,
    },
    CopyCounterexample,
    Simplify,
}

impl ActionKind {
    pub(super) fn title(&self, run: &Run, id: StatementId) -> String {
        let name = run.program.name(id);
        match self {
            Self::Separate { against: Some(other) } => {
                format!("Learn what separates {name} from {other}")
            }
            Self::Separate { against: None } => "Learn what separates + from -".into(),
            Self::Mine => "Mine rules".into(),
            Self::LearnAutomaton => "Learn an automaton".into(),
            Self::ReplaceWithResult => "Replace with the result".into(),
            Self::InsertAlternatives => "Insert alternatives".into(),
            Self::Repair { set: Some(set) } => format!("Repair the formula to fit {set}"),
            Self::Repair { set: None } => "Repair the formula".into(),
            Self::CopyCounterexample => "Copy a counterexample into the spec".into(),
            Self::Simplify => "Simplify the formula".into(),
        }
    }
}

impl Action {
    pub(super) fn new(run: &Run, id: StatementId, kind: ActionKind) -> Self {
        Self { statement: run.heading(id, usize::MAX), kind }
    }

    /// The title of the action's progress indicator. Only slow actions have a title.
    pub(crate) fn activity(&self) -> Option<String> {
        let verb = match self.kind {
            ActionKind::Mine => "mining",
            ActionKind::InsertAlternatives => "finding alternatives to",
            ActionKind::Repair { .. } => "repairing",
            _ => return None,
        };
        let (_, subject) = self.statement.split_once(' ').unwrap_or_default();
        Some(format!("{verb} {}", one_line(subject, 60)))
    }

    pub(crate) fn perform(
        &self,
        run: &Run,
        project: &Project<'_>,
        budget: Budget,
    ) -> Result<Patch, Fault> {
        let mut ids = run.results().map(|(id, _)| id);
        let id = ids.find(|&id| run.heading(id, usize::MAX) == self.statement);
        let rewriter = Rewriter { run, id: id.ok_or_else(changed)? };
        match &self.kind {
            ActionKind::Mine => mine(&rewriter, budget),
            ActionKind::InsertAlternatives => insert_alternatives(&rewriter, budget),
            ActionKind::Repair { set } => repair(&rewriter, set.as_deref(), project, &budget),
            _ => self.instant_patch(&rewriter).ok_or_else(changed),
        }
    }

    /// The patch of an action that has no [`Self::activity`], if the action applies.
    pub(super) fn instant_patch(&self, rewriter: &Rewriter<'_>) -> Option<Patch> {
        match &self.kind {
            ActionKind::Separate { against } => separate(rewriter, against.as_deref()),
            ActionKind::LearnAutomaton => Some(learn_automaton(rewriter)),
            ActionKind::ReplaceWithResult => replace_with_result(rewriter),
            ActionKind::CopyCounterexample => copy_counterexample(rewriter),
            ActionKind::Simplify => simplify(rewriter),
            ActionKind::Mine | ActionKind::InsertAlternatives | ActionKind::Repair { .. } => None,
        }
    }
}
