//! A column of times that have been parsed individually, but may not be resolved yet.

use std::path::Path;

use spoor_model::{Time, copy_with_room};

use super::number::Scale;
use super::written::Day;
use crate::error::Error;

#[derive(Default)]
pub(crate) struct Times {
    /// The time of each row. Empty if the log has no times.
    pub(crate) times: Vec<Time>,
    /// What is still unresolved about each row. Rows past the end of this list are resolved.
    pub(super) unresolved: Vec<Option<Unresolved>>,
    pub(super) examples: Examples,
}

/// A time whose date or zone is not yet known. Its entry in the column counts from midnight.
#[derive(Clone, Copy)]
pub(super) struct Unresolved {
    pub(super) day: Day,
    /// Whether it is a local time that must still be converted from the `zone`.
    pub(super) is_local: bool,
}

/// The first value of some kind, as written, and an empty error that holds its location.
pub(super) type Example = Option<Box<(String, Error)>>;

/// The kinds of value that the column has, with the first example of each.
#[derive(Clone, Default)]
pub(super) struct Examples {
    pub(super) scale: Option<Scale>,
    pub(super) by_kind: [Example; Kind::COUNT],
    /// For each [`DateOrder`](crate::options::DateOrder), a date that is invalid in that order.
    pub(super) against_order: [Example; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number,
    Dated,
    /// A date that can be read as two different days.
    Undecided,
    Yearless,
    Dateless,
    /// `Local` has no offset, and `Absolute` has an offset.
    Local,
    Absolute,
    /// In a zone such as `CST`, with no `zone` option to say which.
    AmbiguousZone,
    /// Not in an ambiguous zone.
    Unambiguous,
    /// In the hour that repeats when the clocks go back.
    Repeated,
}

impl Kind {
    const COUNT: usize = Self::Repeated as usize + 1;
}

impl Examples {
    /// The first value of this kind, and an empty error that holds its location.
    pub(super) fn first(&self, kind: Kind) -> Option<&(String, Error)> {
        self.by_kind[kind as usize].as_deref()
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.first(kind).is_some()
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Example> {
        self.by_kind.iter_mut().chain(&mut self.against_order)
    }
}

impl Clone for Times {
    fn clone(&self) -> Self {
        let (times, unresolved) = (copy_with_room(&self.times), copy_with_room(&self.unresolved));
        Self { times, unresolved, examples: self.examples.clone() }
    }
}

impl Times {
    /// Forgets the time of a row that is left out.
    pub(crate) fn clear(&mut self, row: usize) {
        self.times.get_mut(row).into_iter().for_each(|time| *time = Time::NONE);
        self.unresolved.get_mut(row).into_iter().for_each(|unresolved| *unresolved = None);
    }

    /// Appends the times of more rows from `file`. `first` is the index of the first new row.
    pub(crate) fn append(&mut self, first: usize, mut other: Self, file: &Path) {
        if !other.times.is_empty() {
            self.times.resize(first, Time::NONE);
            self.times.extend(other.times);
        }
        if !other.unresolved.is_empty() {
            self.unresolved.resize(first, None);
            self.unresolved.extend(other.unresolved);
        }
        self.examples.scale = self.examples.scale.or(other.examples.scale);
        for (ours, theirs) in
            self.examples.all().zip(other.examples.all()).filter(|it| it.0.is_none())
        {
            *ours = theirs.take().map(|mark| Box::new((mark.0, mark.1.in_file(file))));
        }
    }
}
