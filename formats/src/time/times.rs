//! A column of times, as far as its values could be read one by one.

use std::path::Path;

use spoor_model::{Time, copy_with_room};

use super::number::Scale;
use super::written::Day;
use crate::error::Error;

#[derive(Default)]
pub(crate) struct Times {
    /// By row. Empty if the log has no times.
    pub(crate) times: Vec<Time>,
    /// By row, what is still to be settled. It stops after the last row that has any.
    pub(super) open: Vec<Option<Open>>,
    pub(super) marks: Marks,
}

/// A time whose date or zone is not yet known. Its entry in the column counts from its day's start.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) day: Day,
    /// Whether it is still to be put in the `zone`.
    pub(super) is_local: bool,
}

/// The first value of a kind, as it is written, and its place.
pub(super) type Mark = Option<Box<(String, Error)>>;

/// What kinds of value the column has.
#[derive(Clone, Default)]
pub(super) struct Marks {
    pub(super) scale: Option<Scale>,
    pub(super) by_kind: [Mark; Kind::COUNT],
    /// By [`DateOrder`](crate::options::DateOrder), a date that cannot be read so.
    pub(super) against_order: [Mark; 3],
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number,
    Dated,
    /// A date that can be read as two.
    Undecided,
    Yearless,
    Dateless,
    /// Without an offset, and with one.
    Local,
    Absolute,
    /// In a zone such as `CST`, with no `zone` option to say which.
    AmbiguousZone,
    /// Not in such a zone.
    Unambiguous,
    /// In an hour that the clocks show twice.
    Repeated,
}

impl Kind {
    const COUNT: usize = Self::Repeated as usize + 1;
}

impl Marks {
    /// The first value of this kind, and an error at its place that is still to be worded.
    pub(super) fn first(&self, kind: Kind) -> Option<&(String, Error)> {
        self.by_kind[kind as usize].as_deref()
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.first(kind).is_some()
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Mark> {
        self.by_kind.iter_mut().chain(&mut self.against_order)
    }
}

impl Clone for Times {
    fn clone(&self) -> Self {
        let (times, open) = (copy_with_room(&self.times), copy_with_room(&self.open));
        Self { times, open, marks: self.marks.clone() }
    }
}

impl Times {
    /// Forgets the time of a row that is left out.
    pub(crate) fn clear(&mut self, row: usize) {
        self.times.get_mut(row).into_iter().for_each(|time| *time = Time::NONE);
        self.open.get_mut(row).into_iter().for_each(|open| *open = None);
    }

    /// Adds the times of some more rows of `file`, of which the first is `first`.
    pub(crate) fn append(&mut self, first: usize, mut other: Self, file: &Path) {
        if !other.times.is_empty() {
            self.times.resize(first, Time::NONE);
            self.times.extend(other.times);
        }
        if !other.open.is_empty() {
            self.open.resize(first, None);
            self.open.extend(other.open);
        }
        self.marks.scale = self.marks.scale.or(other.marks.scale);
        for (ours, theirs) in self.marks.all().zip(other.marks.all()).filter(|it| it.0.is_none()) {
            *ours = theirs.take().map(|mark| Box::new((mark.0, mark.1.in_file(file))));
        }
    }
}
