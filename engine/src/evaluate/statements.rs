//! Evaluates a program's statements in dependency order, and records the outcome of each.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use spoor_dsl::{Diagnostic, FileId, Keyword, Program, StatementId};

use super::{Evaluator, StatementResult};
use crate::assertion::Assertion;
use crate::audit::Doubt;
use crate::cache::Key;
use crate::session::{Halt, Session};
use crate::store::Store;
use crate::value::Value;

#[derive(Clone, Debug)]
pub enum Outcome {
    /// The statement has an error, or depends on a statement that has an error.
    Broken,
    /// The statement waits for an unfinished job. The job is its `own`, or belongs to a statement
    /// that it depends on.
    Waiting {
        job: Key,
        own: bool,
    },
    /// The value of a declaration or a `show`.
    Value(Value),
    /// Like `Value`, for a formula that is written in the spec. Such a formula may refer to many
    /// others, so it is only built on demand, by [`Run::value`].
    Written,
    Assertion(Assertion),
    /// An assertion that would pass, but that depends on a probable mistake.
    Unchecked(Assertion, Arc<Doubt>),
    /// An `import` or a `known`.
    Nothing,
}

impl Outcome {
    /// Whether the assertion passed, or `None` if this is not an evaluated assertion. An assertion
    /// that was not checked counts as not passed.
    pub fn passed(&self) -> Option<bool> {
        match self {
            Self::Assertion(assertion) => Some(assertion.passed()),
            Self::Unchecked(..) => Some(false),
            _ => None,
        }
    }
}

/// The results of a program's statements, before the audit and the lints.
pub(crate) struct Evaluation {
    pub(crate) store: Store,
    /// One outcome per statement of the root file.
    pub(crate) outcomes: Vec<Outcome>,
    /// The errors and warnings from checking and evaluating the program, unsorted.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Evaluation {
    /// Evaluates the statements in `order`, which comes from [`evaluation_order`].
    pub(crate) fn of(
        session: &mut Session<'_>,
        program: &Arc<Program>,
        order: &[StatementId],
    ) -> Self {
        let mut evaluation = Self {
            store: Store::new(Arc::clone(program)),
            outcomes: vec![Outcome::Broken; program.root().file.statements.len()],
            diagnostics: program.diagnostics.clone(),
        };
        evaluation.statements(session, program, order);
        evaluation
    }

    fn statements(&mut self, session: &mut Session<'_>, program: &Program, order: &[StatementId]) {
        let mut waiting: HashMap<StatementId, Key> = HashMap::new();
        for &id in order {
            let outcome = match program
                .checked(id)
                .dependencies
                .iter()
                .find(|&needed| !self.store.results.contains_key(needed))
            {
                Some(missing) => waiting
                    .get(missing)
                    .map_or(Outcome::Broken, |&job| Outcome::Waiting { job, own: false }),
                None => self.statement(session, program, id),
            };
            if let Outcome::Waiting { job, .. } = outcome {
                waiting.insert(id, job);
            }
            if id.file == FileId::ROOT {
                self.outcomes[id.index] = outcome;
            }
        }
    }

    fn statement(
        &mut self,
        session: &mut Session<'_>,
        program: &Program,
        id: StatementId,
    ) -> Outcome {
        session.statement = id;
        let store = &mut self.store;
        let mut evaluator =
            Evaluator { session, program, id, store, slots: Vec::new(), warnings: Vec::new() };
        let result = evaluator.run();
        let Evaluator { slots, warnings: mut diagnostics, .. } = evaluator;
        let outcome = match result {
            Ok(StatementResult::Value(slot)) => {
                let outcome = slot.held().cloned().map_or(Outcome::Written, Outcome::Value);
                self.store.results.insert(id, slot);
                outcome
            }
            Ok(StatementResult::Assertion(assertion)) => Outcome::Assertion(assertion),
            Ok(StatementResult::Nothing) => Outcome::Nothing,
            Err(Halt::Waiting(job)) => Outcome::Waiting { job, own: true },
            Err(Halt::Fault(fault)) => {
                diagnostics.push(fault.at(program.statement(id).span));
                Outcome::Broken
            }
            Err(Halt::Errors(errors)) => {
                diagnostics.extend(errors);
                Outcome::Broken
            }
        };
        self.diagnostics
            .extend(diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(id.file)));
        self.store.expressions.insert(id, slots);
        outcome
    }
}

/// The statements to evaluate, in dependency order. From an imported file, only the trace sets and
/// the declarations that are used are needed.
pub(crate) fn evaluation_order(
    program: &Program,
    only: Option<&[StatementId]>,
) -> Vec<StatementId> {
    let mut wanted: HashSet<StatementId> = match only {
        Some(only) => only.iter().copied().collect(),
        None => {
            let sets = program
                .visible(FileId::ROOT)
                .into_iter()
                .filter(|&id| program.statement(id).keyword == Keyword::Traces);
            program.statements(FileId::ROOT).map(|(id, _)| id).chain(sets).collect()
        }
    };
    for id in program.order.iter().rev() {
        if wanted.contains(id) {
            wanted.extend(&program.checked(*id).dependencies);
        }
    }
    // The prelude goes first, because `mine` uses it without naming it.
    let prelude = program.order.iter().filter(|id| id.file == FileId::PRELUDE);
    prelude
        .chain(program.order.iter().filter(|id| id.file != FileId::PRELUDE && wanted.contains(*id)))
        .copied()
        .collect()
}
