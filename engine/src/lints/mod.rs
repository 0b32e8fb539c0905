//! Warnings that need evaluated values, and so cannot come from the checker.

mod meaning;
mod names;
mod selections;

use spoor_dsl::{Diagnostic, FileId};

use crate::audit::Audit;
use crate::session::Session;
use crate::store::Store;

/// The lint warnings, without the warnings that the `audit` has already given.
pub(crate) fn warnings(session: &mut Session<'_>, store: &Store, audit: &Audit) -> Vec<Diagnostic> {
    let mut warnings = names::warnings(store, audit);
    let sizes = meaning::sizes(&store.arena);
    for (id, statement) in store.program.statements(FileId::ROOT) {
        warnings.extend(
            meaning::trivial_or_redundant(session, store, &sizes, id).into_iter().flatten(),
        );
        warnings.extend(selections::list_after_without(statement));
        warnings.extend(selections::first_steps_only(session, store, id));
    }
    warnings
}
