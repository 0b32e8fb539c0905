//! Detects from file system metadata whether a file has changed.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file::tail;

/// A file's metadata at one moment. Equal stamps mean equal content.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    path: PathBuf,
    /// `None` unless it is a regular file.
    state: Option<State>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct State {
    length: u64,
    modified: Option<SystemTime>,
    /// These detect another file with the same length and modification time, moved or copied here.
    identity: Identity,
    changed: (i64, i64),
}

#[cfg(unix)]
type Identity = u64;
#[cfg(not(unix))]
type Identity = Option<SystemTime>;

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = fs::metadata(path).ok().filter(Metadata::is_file).map(|data| State::of(&data));
        Self { path: path.into(), state }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn length(&self) -> u64 {
        self.state.map_or(0, |state| state.length)
    }

    /// Reads the bytes that the file now has just before the stamped length. Comparing them
    /// distinguishes an append from an overwrite with a longer file.
    pub fn ending(&self) -> Option<Vec<u8>> {
        // Opening a pipe could block.
        let file = self.path.is_file().then(|| File::open(&self.path).ok())??;
        tail(&file, self.length()).ok()
    }

    /// Whether this is the same file as `earlier`, and longer. Its old part may still have changed.
    pub fn is_longer_than(&self, earlier: &Self) -> bool {
        let is_longer =
            |(now, then): (State, State)| now.identity == then.identity && now.length > then.length;
        self.path == earlier.path && self.state.zip(earlier.state).is_some_and(is_longer)
    }
}

impl State {
    fn of(data: &Metadata) -> Self {
        #[cfg(unix)]
        let (identity, changed) = {
            use std::os::unix::fs::MetadataExt;
            (data.ino(), (data.ctime(), data.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (identity, changed) = (data.created().ok(), (0, 0));
        Self { length: data.len(), modified: data.modified().ok(), identity, changed }
    }
}
