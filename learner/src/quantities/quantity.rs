//! The kinds of quantity.

use spoor_model::{Direction, Fold};

use super::columns::Columns;
use super::links::Link;
use crate::tuner::Scale;

/// A feature that has a number, or no value, at each step. Marks and attributes are given by their
/// indices in the [`Columns`], and durations are in seconds. A truth value is 1 or 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Quantity {
    Attribute(usize),
    /// The attribute's value at the latest earlier step that has it (and has the mark `at`, if
    /// given).
    Previous {
        attribute: usize,
        at: Option<usize>,
    },
    /// The number of steps so far that have the mark, and share this step's value of `key`.
    Count {
        at: Option<usize>,
        key: Option<usize>,
        window: Option<f64>,
    },
    /// An aggregate of the attribute so far. Only `Fold::Sum` may have a window.
    Total {
        fold: Fold,
        attribute: usize,
        at: Option<usize>,
        window: Option<f64>,
    },
    Elapsed,
    /// The time since the latest earlier step that has the mark.
    Gap(Option<usize>),
    /// The time to the nearest step in that direction that has the mark, this step included. With a
    /// link, that step must also have this step's id.
    Wait {
        direction: Direction,
        to: usize,
        link: Option<Link>,
    },
    Difference(Box<[Quantity; 2]>),
    /// Whether the step that [`Self::Wait`] looks for exists.
    Finds {
        direction: Direction,
        to: usize,
        link: Option<Link>,
    },
    /// Whether the attribute has the value with this code.
    Is {
        attribute: usize,
        code: u32,
    },
    Has(usize),
    /// Whether the attribute is equal to an [`Self::Attribute`] or a [`Self::Previous`].
    Equals(usize, Box<Quantity>),
}

impl Quantity {
    /// The kind of number that the quantity is, or `None` for a truth value.
    pub(crate) fn scale(&self, columns: &Columns) -> Option<Scale> {
        match self {
            Self::Attribute(attribute)
            | Self::Previous { attribute, .. }
            | Self::Total { attribute, .. } => {
                columns.attributes[*attribute].scale.or(Some(Scale::Number))
            }
            Self::Count { .. } => Some(Scale::Whole),
            Self::Elapsed | Self::Gap(_) | Self::Wait { .. } => Some(Scale::Time),
            Self::Difference(sides) => sides[0].scale(columns),
            Self::Finds { .. } | Self::Is { .. } | Self::Has(_) | Self::Equals(..) => None,
        }
    }

    /// Whether the quantity's formulae refer to the measured step by name (`as s`).
    pub(crate) fn names_its_step(&self) -> bool {
        match self {
            Self::Count { key, .. } => key.is_some(),
            Self::Wait { link, .. } | Self::Finds { link, .. } => link.is_some(),
            Self::Difference(sides) => sides[0].names_its_step(),
            _ => false,
        }
    }

    /// The length of its window, if it has one.
    pub(crate) fn window_mut(&mut self) -> Option<&mut f64> {
        match self {
            Self::Count { window, .. } | Self::Total { window, .. } => window.as_mut(),
            _ => None,
        }
    }
}
