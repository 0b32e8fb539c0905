//! Decides claims about formulae over all possible traces, without any data.

use spoor_dsl::Verb;
use spoor_model::reasoning::{Reasoner, Undecided, Witness};
use spoor_model::{Budget, Formula};

/// The result of an `implies` or `equivalent` assertion.
#[derive(Clone, Debug)]
pub struct Reasoned {
    pub verb: Verb,
    pub left: Formula,
    pub right: Formula,
    /// A shortest trace that refutes the claim, or `None` if the claim holds.
    pub witness: Option<Witness>,
    pub(crate) caveat: Option<Caveat>,
}

/// A reason for the result of `implies` or `equivalent` that may surprise the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caveat {
    /// The claim holds only because no trace satisfies the first formula.
    Unsatisfiable,
    /// The claim fails only on traces with several propositions at one step.
    SharedSteps,
}

impl Reasoned {
    pub(crate) fn new(
        verb: Verb,
        left: Formula,
        right: Formula,
        budget: Budget,
    ) -> Result<Self, Undecided> {
        let refute = |reasoner: Reasoner| match verb {
            Verb::Implies => reasoner.counterexample(&left, &right),
            _ => reasoner.difference(&left, &right),
        };
        let witness = refute(Reasoner::default().with_budget(budget))?;
        let caveat = match &witness {
            Some(witness) => (witness.steps.iter().any(|step| step.len() > 1)
                && refute(Reasoner::quick().one_event_per_step()) == Ok(None))
            .then_some(Caveat::SharedSteps),
            None => (right != Formula::constant(false)
                && Reasoner::quick().witness(&left) == Ok(None))
            .then_some(Caveat::Unsatisfiable),
        };
        Ok(Self { verb, left, right, witness, caveat })
    }

    /// Whether the witness satisfies the first formula, and therefore not the second.
    pub(crate) fn witness_satisfies_left(&self) -> bool {
        let verdicts = self.witness.as_ref().map(|it| it.trace().set().verdicts(&self.left));
        verdicts == Some(Ok(vec![true]))
    }
}
