//! One thing that Spoor offers to do, as a code action or a lens.

use spoor_dsl::Span;

use super::action::Action;
use crate::answers::Edit;

pub(crate) struct Offer {
    pub(crate) title: String,
    /// The span of the statement or the error that the offer is for.
    pub(crate) span: Span,
    pub(crate) purpose: Purpose,
    pub(crate) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A fix for an error that is safe to apply automatically.
    Correction,
    /// A way to deal with a failure.
    Remedy,
    Other,
}

pub(crate) enum Effect {
    Edit(Edit),
    Action(Action),
    /// Stops the activity with this id.
    Stop(u64),
    Resume(u64),
}
