//! Detects whether files have changed, and whether they have only grown.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use spoor_formats::Stamp;

use crate::Key;

/// A file, folder or glob that a run read or failed to find, with its state at that time.
#[derive(Clone, Debug)]
pub struct Watched {
    path: PathBuf,
    /// Whether the path covers all the files that `load` would read from it, and not just one file.
    is_data: bool,
    seen: Arc<Snapshot>,
    /// The snapshot from the latest check of the disk. Clones share it.
    latest: Arc<Mutex<Arc<Snapshot>>>,
}

/// How some files have changed. The variants are ordered from the least change to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// A log seems to have gained lines or files, and to have lost nothing. This guess is only used
    /// to choose when to read the log. The reader makes its own check of what it can skip.
    Grown,
    Other,
}

#[derive(Debug)]
struct Snapshot {
    files: Vec<Stamp>,
    key: Key,
    /// The last bytes of a log's last file.
    ending: Option<Vec<u8>>,
}

impl Watched {
    /// Watches the single file at `path`.
    pub fn file(path: &Path) -> Self {
        Self::new(path, false)
    }

    /// Watches all the files that `load` would read.
    pub(crate) fn data(path: &Path) -> Self {
        Self::new(path, true)
    }

    fn new(path: &Path, is_data: bool) -> Self {
        let seen = Arc::new(Snapshot::at(path, is_data));
        Self { path: path.into(), is_data, latest: Arc::new(Mutex::new(Arc::clone(&seen))), seen }
    }

    /// A hash that identifies the version of the files that the run saw.
    pub(crate) fn stamp(&self) -> Key {
        self.seen.key
    }

    pub fn has_changed(&self) -> bool {
        self.change() != Change::None
    }

    /// Checks the disk for changes since the run saw the files.
    pub fn change(&self) -> Change {
        *self.latest() = Arc::new(Snapshot::at(&self.path, self.is_data));
        self.change_to(&self.as_last_seen())
    }

    /// The change from `self` to `later`, or `None` if they watch different paths.
    pub fn compare(&self, later: &Self) -> Option<Change> {
        ((&self.path, self.is_data) == (&later.path, later.is_data)).then(|| self.change_to(later))
    }

    /// The same files, in their state at the latest check of the disk.
    pub(crate) fn as_last_seen(&self) -> Self {
        Self { seen: Arc::clone(&self.latest()), ..self.clone() }
    }

    fn change_to(&self, later: &Self) -> Change {
        match () {
            _ if self.seen.key == later.seen.key => Change::None,
            _ if later.seen.extends(&self.seen) => Change::Grown,
            _ => Change::Other,
        }
    }

    fn latest(&self) -> MutexGuard<'_, Arc<Snapshot>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Snapshot {
    fn at(path: &Path, is_data: bool) -> Self {
        let paths = if is_data { spoor_formats::files(path).ok() } else { Some(vec![path.into()]) };
        let files: Vec<_> = paths.iter().flatten().map(|file| Stamp::of(file)).collect();
        Self {
            key: Key::of(&files),
            ending: files.last().filter(|_| is_data).and_then(Stamp::ending),
            files,
        }
    }

    fn extends(&self, earlier: &Self) -> bool {
        let by_path: HashMap<_, _> = self.files.iter().map(|file| (file.path(), file)).collect();
        let is_kept = |then: &Stamp| {
            by_path.get(then.path()).is_some_and(|&now| now == then || now.is_longer_than(then))
        };
        earlier.ending.is_some()
            && earlier.files.iter().all(is_kept)
            && earlier.files.last().and_then(Stamp::ending) == earlier.ending
    }
}
