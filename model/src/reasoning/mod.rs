//! Reasoning about formulae over all possible traces: satisfiability, implication, simplification,
//! whether a verdict is final, a formula's automaton and its probability.
//!
//! No answer is a guess. A question that is too large, or that depends on details of time bounds,
//! comparisons or terms, is [`Undecided`].
//!
//! ```
//! use spoor_model::reasoning::Reasoner;
//! use spoor_model::{Formula, Unary};
//!
//! let always = Formula::proposition("up").unary(Unary::Always);
//! let eventually = Formula::proposition("up").unary(Unary::Eventually);
//! let reasoner = Reasoner::default();
//!
//! assert!(reasoner.counterexample(&always, &eventually)?.is_none());
//! let witness = reasoner.counterexample(&eventually, &always)?.expect("the converse fails");
//! assert_eq!(witness.steps.len(), 2);
//! # Ok::<(), spoor_model::reasoning::Undecided>(())
//! ```

mod alphabet;
mod automaton;
mod diagrams;
mod finality;
mod machine;
mod outlook;
mod probability;
mod progression;
mod responses;
mod search;
mod settling;
mod simplify;
mod translate;
mod trial;
mod undecided;
mod usual;
mod witness;

use std::fmt;

pub use automaton::{Edge, FormulaAutomaton, State};
pub use undecided::Undecided;
pub use witness::Witness;

use crate::{Budget, limits};

/// The work limit of [`Reasoner::quick`].
const QUICK_WORK: u64 = 150_000;

/// Whether more steps could change a trace's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// Every trace that begins with the steps up to this index, from 0, has the same verdict.
    Final { step: usize },
    /// Some extension of the trace has the opposite verdict.
    Pending,
    /// Neither could be shown.
    Unknown,
}

/// Answers questions about formulae. Its limits count work, so its answers are the same on any
/// machine.
#[derive(Clone)]
pub struct Reasoner {
    /// Operations on decision diagrams that one question may take.
    work: u64,
    one_event_per_step: bool,
    budget: Budget,
}

impl Default for Reasoner {
    fn default() -> Self {
        Self { work: limits::REASONING_WORK, one_event_per_step: false, budget: Budget::default() }
    }
}

impl Reasoner {
    /// Gives up on a question after a few milliseconds' worth of work.
    pub fn quick() -> Self {
        Self { work: QUICK_WORK, ..Self::default() }
    }

    /// Considers only traces in which no step has two propositions, as in an event log.
    #[must_use]
    pub fn one_event_per_step(self) -> Self {
        Self { one_event_per_step: true, ..self }
    }

    /// Also gives up when `budget` is cancelled or its wall time is over.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}

impl fmt::Debug for Reasoner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reasoner")
            .field("work", &self.work)
            .field("one_event_per_step", &self.one_event_per_step)
            .finish_non_exhaustive()
    }
}
