//! The files of a log in their order, and how much of each is read.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::file::Extent;
use super::files::files;
use super::oldest_first;
use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct Files {
    /// The file, folder or glob that was named.
    pub(crate) root: PathBuf,
    pub(crate) all: Vec<DataFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct DataFile {
    pub(crate) path: PathBuf,
    /// The log that this file is a rotated part of.
    pub(crate) rotated: Option<PathBuf>,
    /// Set by the first pass, unless the file is a pipe or a device. Clones share it.
    pub(crate) extent: Arc<OnceLock<Arc<Extent>>>,
}

impl Files {
    pub(crate) fn list(root: &Path) -> Result<Self> {
        let file = |(path, rotated)| DataFile { path, rotated, extent: Default::default() };
        let all = oldest_first(files(root)?).into_iter().map(file).collect();
        Ok(Self { root: root.into(), all })
    }

    /// Whether all are regular files, which can be read a second time.
    pub(crate) fn are_regular(&self) -> bool {
        self.paths().all(Path::is_file)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.all.iter().map(|file| file.path.as_path())
    }

    /// Fixes how much of the last file every pass reads. `file` is that file, opened.
    pub(crate) fn measure_last(&self, file: &File) -> Result<&Extent> {
        let extent = Arc::new(Extent::of(file)?);
        Ok(self.last().extent.get_or_init(|| extent))
    }

    /// Replaces the last file with the last file of `newer`.
    pub(crate) fn with_last_of(mut self, newer: &Self) -> Self {
        self.all.pop();
        self.all.push(newer.last().clone());
        self
    }

    pub(crate) fn last(&self) -> &DataFile {
        self.all.last().expect("a log has a file")
    }

    pub(crate) fn last_length(&self) -> u64 {
        self.last().extent.get().map_or(0, |extent| extent.length)
    }
}
