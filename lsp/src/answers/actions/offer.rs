//! One thing that Spoor offers to do, as a code action or a lens.

use spoor_dsl::Span;

use super::action::Action;
use crate::answers::Edit;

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
    Action(Action),
    /// With the id of the activity.
    Stop(u64),
    Resume(u64),
}
