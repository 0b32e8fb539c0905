//! Makes patches to one statement, and spells formulae and new names so that they fit the spec.

use spoor_dsl::StatementId;
use spoor_dsl::syntax::{Body, ExprId};
use spoor_engine::wording::known_source;
use spoor_engine::{Fault, Run};
use spoor_model::Formula;

use super::patch::Patch;

pub(super) struct Rewriter<'a> {
    pub(super) run: &'a Run,
    pub(super) id: StatementId,
}

/// The error for an action that no longer fits the text of the spec.
pub(crate) fn changed() -> Fault {
    Fault::new("the spec has changed since this was offered; try again")
}

impl Rewriter<'_> {
    /// Puts `formula` in place of `expr`, in brackets if that is an operator's operand.
    pub(super) fn rewrite(&self, expr: ExprId, formula: &Formula) -> Patch {
        let statement = self.run.program.statement(self.id);
        let is_whole = match statement.body {
            Body::Value(root)
            | Body::Formula { body: root, .. }
            | Body::Assert { right: Some((_, root)), .. } => root == expr,
            _ => false,
        };
        let is_tight = formula[formula.root()].operands().count() < 2;
        let text = if is_whole || is_tight {
            self.spell(formula)
        } else {
            format!("({})", self.spell(formula))
        };
        Patch::replace(&self.run.program.root().file, statement, statement.exprs[expr].span, &text)
    }

    /// The `known` statement that learned or mined formulae need, or an empty string if they need
    /// none.
    pub(super) fn known<'f>(&'f self, formulae: impl IntoIterator<Item = &'f Formula>) -> String {
        known_source(formulae, self.run.program.known()).unwrap_or_default()
    }

    pub(super) fn below(&self, text: &str) -> Patch {
        Patch::below(&self.run.program.root().file, self.run.program.statement(self.id), text)
    }

    pub(super) fn spell(&self, formula: &Formula) -> String {
        formula.to_string_avoiding(|name| self.is_taken(name))
    }

    pub(super) fn is_taken(&self, name: &str) -> bool {
        let parameters = self.run.program.statement(self.id).parameters();
        self.run.program.declares(name) || parameters.iter().any(|it| it.text == name)
    }

    /// Whether a new declaration could have this name without shadowing anything.
    pub(super) fn is_free(&self, name: &str) -> bool {
        !self.is_taken(name)
            && self.run.sets.iter().all(|(_, traces)| traces.set.find_proposition(name).is_none())
    }

    pub(super) fn fresh(&self, stem: &str) -> String {
        let mut names =
            [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| self.is_free(name)).unwrap_or_default()
    }
}
