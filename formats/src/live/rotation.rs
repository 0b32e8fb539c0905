//! Searches a log's folder for a file that has moved, and for the parts that were rotated after it.

use std::path::{Path, PathBuf};

use super::fingerprint::{FileStamp, Identity, START_BYTES};
use super::position::FileState;
use super::source::Handle;
use crate::open::oldest_first;

const PACKED: [&str; 3] = ["gz", "zst", "zstd"];

/// A file's current path, identity and stamp.
#[derive(Clone)]
pub(super) struct DiskFile {
    pub(super) path: PathBuf,
    pub(super) identity: Identity,
    pub(super) stamp: FileStamp,
}

/// The files in one folder, the least recently written first.
pub(super) struct Neighbours {
    entries: Vec<DiskFile>,
    /// The path of the log's current part, which is being written.
    log: PathBuf,
}

impl DiskFile {
    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { path, identity: Identity::of(&metadata), stamp: FileStamp::of(&metadata) })
    }

    /// Whether this file starts with the same bytes as `file`. `None` if it cannot be read.
    pub(super) fn starts_as(&self, file: &FileState) -> Option<bool> {
        Some(file.start.starts(&Handle::open(&self.path).ok()?.start().ok()??))
    }
}

impl Neighbours {
    pub(super) fn of(log: &Path) -> Self {
        let folder = log.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let names = folder.read_dir().into_iter().flatten().flatten().map(|it| it.file_name());
        let mut entries: Vec<_> =
            names.filter_map(|it| DiskFile::at(log.with_file_name(it))).collect();
        entries.sort_by(|a, b| (a.stamp.modified, &b.path).cmp(&(b.stamp.modified, &a.path)));
        Self { entries, log: log.into() }
    }

    /// Finds `file` under a new name.
    pub(super) fn renamed(&self, file: &FileState) -> Option<&DiskFile> {
        let is_it =
            |entry: &&DiskFile| Some(entry.identity) == file.identity && entry.path != file.path;
        self.entries.iter().filter(is_it).find(|entry| entry.starts_as(file) == Some(true))
    }

    /// Finds a copy of `file`, perhaps compressed, that is named like a rotated part. The `taken`
    /// identities belong to other files, and are skipped.
    pub(super) fn copy(&self, file: &FileState, taken: &[Identity]) -> Option<&DiskFile> {
        // A short start, such as a header, may match older parts too.
        let is_recent = |entry: &&DiskFile| {
            file.start.length == START_BYTES || entry.stamp.modified >= file.start_modified
        };
        let mut parts = self.parts().filter(is_recent).filter(|_| file.start.length > 0);
        parts.find(|entry| !taken.contains(&entry.identity) && entry.starts_as(file) == Some(true))
    }

    /// The parts that were rotated after `file`, oldest first. `found` is where `file` is now, or
    /// `None` if it is gone.
    pub(super) fn later(&self, file: &FileState, found: Option<&DiskFile>) -> Vec<DiskFile> {
        let mut paths: Vec<_> = self.parts().map(|entry| entry.path.clone()).collect();
        paths.push(self.log.clone());
        let ordered = oldest_first(paths).into_iter().filter(|it| it.1.as_ref() == Some(&self.log));
        let by_name: Vec<_> =
            ordered.filter_map(|it| self.parts().find(|entry| entry.path == it.0)).collect();
        let modified = found.map_or(file.start_modified, |found| found.stamp.modified);
        let is_newer = |entry: &&DiskFile| entry.stamp.modified > modified;
        let Some(found) = found else {
            return by_name.into_iter().filter(is_newer).cloned().collect();
        };
        match by_name.iter().position(|entry| entry.path == found.path) {
            Some(index) => by_name[index + 1..].iter().copied().cloned().collect(),
            None => {
                let is_alike = |entry: &&DiskFile| pattern(&entry.path) == pattern(&found.path);
                self.parts().filter(is_alike).filter(is_newer).cloned().collect()
            }
        }
    }

    fn parts(&self) -> impl Iterator<Item = &DiskFile> {
        self.entries.iter().filter(|entry| is_part_of(&entry.path, &self.log))
    }
}

/// Whether `path` is named like a rotated part of `log`. For `app.log`, examples are `app.log.1.gz`
/// and `app-2024-05-02.log`.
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

/// Whether `path` has the extension of a compressed file.
pub(super) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|it| PACKED.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// A file's name without digits and without a compression extension.
fn pattern(path: &Path) -> String {
    let name = if is_packed(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().replace(|c: char| c.is_ascii_digit(), "")
}
