//! Tells when files have changed, and whether they have only grown.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use spoor_formats::Stamp;

use crate::Key;

/// A file, folder or glob that a run read or missed, as it was then.
#[derive(Clone, Debug)]
pub struct Watched {
    path: PathBuf,
    /// Whether it stands for all the files that `load` would read.
    is_data: bool,
    seen: Arc<Look>,
    /// What the last look at the disk found. Clones share it.
    latest: Arc<Mutex<Arc<Look>>>,
}

/// What has become of some files, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// A log seems to have more lines or more files, and to have lost nothing. That is good for
    /// choosing when to read it. The reader decides for itself what it can skip.
    Grown,
    Other,
}

#[derive(Debug)]
struct Look {
    files: Vec<Stamp>,
    key: Key,
    /// The last bytes of a log's last file.
    ending: Option<Vec<u8>>,
}

impl Watched {
    /// Watches the one file of this name.
    pub fn file(path: &Path) -> Self {
        Self::new(path, false)
    }

    /// Watches all the files that `load` would read.
    pub(crate) fn data(path: &Path) -> Self {
        Self::new(path, true)
    }

    fn new(path: &Path, is_data: bool) -> Self {
        let seen = Arc::new(Look::at(path, is_data));
        Self { path: path.into(), is_data, latest: Arc::new(Mutex::new(Arc::clone(&seen))), seen }
    }

    /// Stands for the content of its files.
    pub(crate) fn stamp(&self) -> Key {
        self.seen.key
    }

    pub fn has_changed(&self) -> bool {
        self.change() != Change::None
    }

    /// Looks at the disk.
    pub fn change(&self) -> Change {
        *self.latest() = Arc::new(Look::at(&self.path, self.is_data));
        self.change_to(&self.as_last_seen())
    }

    /// `None` unless `later` watches the same path.
    pub fn compare(&self, later: &Self) -> Option<Change> {
        ((&self.path, self.is_data) == (&later.path, later.is_data)).then(|| self.change_to(later))
    }

    /// The same files, as they were when last looked at.
    pub(crate) fn as_last_seen(&self) -> Self {
        Self { seen: Arc::clone(&self.latest()), ..self.clone() }
    }

    fn change_to(&self, later: &Self) -> Change {
        match () {
            _ if self.seen.key == later.seen.key => Change::None,
            _ if later.seen.adds_to(&self.seen) => Change::Grown,
            _ => Change::Other,
        }
    }

    fn latest(&self) -> MutexGuard<'_, Arc<Look>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Look {
    fn at(path: &Path, is_data: bool) -> Self {
        let paths = if is_data { spoor_formats::files(path).ok() } else { Some(vec![path.into()]) };
        let files: Vec<_> = paths.iter().flatten().map(|file| Stamp::of(file)).collect();
        Self {
            key: Key::of(&files),
            ending: files.last().filter(|_| is_data).and_then(Stamp::ending),
            files,
        }
    }

    fn adds_to(&self, earlier: &Self) -> bool {
        let by_path: HashMap<_, _> = self.files.iter().map(|file| (file.path(), file)).collect();
        let is_kept = |then: &Stamp| {
            by_path.get(then.path()).is_some_and(|&now| now == then || now.is_longer_than(then))
        };
        earlier.ending.is_some()
            && earlier.files.iter().all(is_kept)
            && earlier.files.last().and_then(Stamp::ending) == earlier.ending
    }
}
