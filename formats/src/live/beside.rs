//! Looks in its folder for a file that is no longer where it was, and for the parts of its log that
//! were rotated after it.

use std::path::{Path, PathBuf};

use super::fingerprint::{Identity, START_BYTES, Stamp};
use super::position::FileState;
use super::source::Handle;
use crate::open::oldest_first;

const PACKED: [&str; 3] = ["gz", "zst", "zstd"];

/// A file as it is now.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) path: PathBuf,
    pub(super) identity: Identity,
    pub(super) stamp: Stamp,
}

/// The files in one folder, the least recently written first.
pub(super) struct Neighbours {
    entries: Vec<Entry>,
    /// The name that the part being written has.
    log: PathBuf,
}

impl Entry {
    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { path, identity: Identity::of(&metadata), stamp: Stamp::of(&metadata) })
    }

    /// Whether it starts as `file` did, if its start can be read.
    pub(super) fn starts_as(&self, file: &FileState) -> Option<bool> {
        Some(file.start.starts(&Handle::open(&self.path).ok()?.start().ok()??))
    }
}

impl Neighbours {
    pub(super) fn of(log: &Path) -> Self {
        let folder = log.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let names = folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
        let mut entries: Vec<_> =
            names.filter_map(|it| Entry::at(log.with_file_name(it))).collect();
        entries.sort_by(|a, b| (a.stamp.modified, &b.path).cmp(&(b.stamp.modified, &a.path)));
        Self { entries, log: log.into() }
    }

    /// Where `file` is under a new name.
    pub(super) fn renamed(&self, file: &FileState) -> Option<&Entry> {
        let is_it =
            |entry: &&Entry| Some(entry.identity) == file.identity && entry.path != file.path;
        self.entries.iter().filter(is_it).find(|entry| entry.starts_as(file) == Some(true))
    }

    /// A copy of `file`, perhaps a compressed one, under a name that a rotation would give it.
    /// Those that are `taken` are other files.
    pub(super) fn copy(&self, file: &FileState, taken: &[Identity]) -> Option<&Entry> {
        // A short start, such as a header, may be that of older parts too.
        let is_recent = |entry: &&Entry| {
            file.start.length == START_BYTES || entry.stamp.modified >= file.start_modified
        };
        let mut parts = self.parts().filter(is_recent).filter(|_| file.start.length > 0);
        parts.find(|entry| !taken.contains(&entry.identity) && entry.starts_as(file) == Some(true))
    }

    /// The parts that were rotated after `file`, oldest first. It has been `found`, or is gone.
    pub(super) fn later(&self, file: &FileState, found: Option<&Entry>) -> Vec<Entry> {
        let mut paths: Vec<_> = self.parts().map(|entry| entry.path.clone()).collect();
        paths.push(self.log.clone());
        let ordered = oldest_first(paths).into_iter().filter(|it| it.1.as_ref() == Some(&self.log));
        let by_name: Vec<_> =
            ordered.filter_map(|it| self.parts().find(|entry| entry.path == it.0)).collect();
        let modified = found.map_or(file.start_modified, |found| found.stamp.modified);
        let is_newer = |entry: &&Entry| entry.stamp.modified > modified;
        let Some(found) = found else {
            return by_name.into_iter().filter(is_newer).cloned().collect();
        };
        match by_name.iter().position(|entry| entry.path == found.path) {
            Some(index) => by_name[index + 1..].iter().copied().cloned().collect(),
            None => {
                let is_alike = |entry: &&Entry| pattern(&entry.path) == pattern(&found.path);
                self.parts().filter(is_alike).filter(is_newer).cloned().collect()
            }
        }
    }

    fn parts(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| is_part_of(&entry.path, &self.log))
    }
}

/// Whether `path` is named as a rotation of `app.log` could be: `app.log.1.gz`, `app-2024-05-02.log`.
pub(super) fn is_part_of(path: &Path, log: &Path) -> bool {
    let [name, stem, extension] = [path.file_name(), log.file_stem(), log.extension()]
        .map(|it| it.unwrap_or_default().to_string_lossy());
    let is_added = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'T')
            || [&extension, "old", "bak"].contains(&word)
            || PACKED.contains(&word)
    };
    let rest = name.strip_prefix(&*stem).and_then(|rest| rest.strip_prefix(['.', '-', '_']));
    path != log
        && path.parent() == log.parent()
        && rest.is_some_and(|it| it.split(['.', '-', '_']).all(is_added))
}

/// Whether `path` has the ending of a compressor.
pub(super) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|it| PACKED.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// A file's name without its digits and without the ending of a compressor.
fn pattern(path: &Path) -> String {
    let name = if is_packed(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().replace(|c: char| c.is_ascii_digit(), "")
}
