//! Places in a spec and in the files that it names, as the editor knows them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use spoor_dsl::{FileId, Loader, Location};
use spoor_engine::Disk;
use tower_lsp::lsp_types::{self as lsp, Position, Range, Url};

use super::positions::{Encoding, Lines};
use super::prelude;
use crate::workspace::View;

pub(super) struct Places<'a> {
    view: &'a View,
    pub(super) encoding: Encoding,
    /// By file of the program.
    lines: Vec<OnceCell<Lines>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(view: &'a View, encoding: Encoding) -> Self {
        let lines = view.program().modules.iter().map(|_| OnceCell::new()).collect();
        Self { view, encoding, lines }
    }

    /// Those of the spec itself.
    pub(super) fn lines(&self) -> &Lines {
        self.lines_of(FileId::ROOT)
    }

    /// A place in the prelude is given in a read-only copy of it.
    pub(super) fn location(&self, location: &Location) -> Option<lsp::Location> {
        let (uri, range) = match *location {
            Location::Spec(FileId::PRELUDE, span) => {
                let path = prelude::copy(&self.view.program().module(FileId::PRELUDE).file.text)?;
                (self.uri(&path)?, self.lines_of(FileId::PRELUDE).range(span))
            }
            Location::Spec(FileId::ROOT, span) => {
                (self.view.snapshot.buffer.name.parse().ok()?, self.lines().range(span))
            }
            Location::Spec(file, span) => {
                let path = &self.view.program().module(file).path;
                (self.uri(path)?, self.lines_of(file).range(span))
            }
            Location::Data(ref path, line) => {
                let start = Position::new(line.unwrap_or(1).saturating_sub(1), 0);
                (self.uri(path)?, Range::new(start, start))
            }
        };
        Some(lsp::Location { uri, range })
    }

    /// An open file keeps the editor's spelling, so that it is not opened twice.
    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        match self.view.buffers.at(path) {
            Some(buffer) => buffer.name.parse().ok(),
            None => Url::from_file_path(Disk.identify(path)).ok(),
        }
    }

    /// The version of the file at `path`, if it is open.
    pub(super) fn version(&self, path: &Path) -> Option<i32> {
        Some(self.view.buffers.at(path)?.version)
    }

    fn lines_of(&self, file: FileId) -> &Lines {
        let text = &self.view.program().module(file).file.text;
        self.lines[file.0].get_or_init(|| Lines::new(text, self.encoding))
    }
}

/// A document that is not a file counts as one in the project's first folder.
pub(super) fn path(uri: &Url, folders: &[PathBuf]) -> PathBuf {
    let file = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    file.unwrap_or_else(|| {
        folders.first().cloned().unwrap_or_default().join(uri.as_str().replace(['/', '\\'], "_"))
    })
}
