//! Converts locations in specs and logs to the protocol's URIs and ranges.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use spoor_dsl::{FileId, Loader, Location};
use spoor_engine::Disk;
use spoor_formats::is_binary;
use tower_lsp::lsp_types::{self as lsp, Position, Range, Url};

use super::positions::{Encoding, LineIndex};
use super::preferences::Preferences;
use super::prelude;
use crate::answers::line_in_view;
use crate::workspace::View;

/// The scheme of the read-only view of a log that is compressed, or is not text.
const LOG_VIEW: &str = "spoor-log";

pub(super) struct Locator<'a> {
    view: &'a View,
    pub(super) encoding: Encoding,
    /// The line index of each file of the program.
    lines: Vec<OnceCell<LineIndex>>,
    log_views: bool,
    /// Whether each log is binary. This is cached because a picture links to the same log many
    /// times.
    binary_logs: RefCell<HashMap<PathBuf, bool>>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(view: &'a View, preferences: &Preferences) -> Self {
        let Preferences { encoding, log_views, .. } = *preferences;
        let lines = view.program().modules.iter().map(|_| OnceCell::new()).collect();
        Self { view, encoding, lines, log_views, binary_logs: RefCell::default() }
    }

    /// The line index of the spec itself.
    pub(super) fn lines(&self) -> &LineIndex {
        self.lines_of(FileId::ROOT)
    }

    /// Converts a location. A location in the prelude points into a read-only copy of the prelude.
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
                let line = line.unwrap_or(1);
                let uri = self.data_uri(path, line)?;
                let line = if uri.scheme() == LOG_VIEW { line_in_view(line) } else { line };
                let start = Position::new(line.saturating_sub(1), 0);
                (uri, Range::new(start, start))
            }
        };
        Some(lsp::Location { uri, range })
    }

    /// The URI of `path`. An open file keeps the URI that the editor uses, so that it is not opened
    /// twice.
    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        match self.view.buffers.at(path) {
            Some(buffer) => buffer.name.parse().ok(),
            None => Url::from_file_path(Disk.identify(path)).ok(),
        }
    }

    /// Where the editor can show `line` of a log: in the file itself, or else in a view of it.
    pub(super) fn data_uri(&self, path: &Path, line: u32) -> Option<Url> {
        let (file, mut known) = (self.uri(path)?, self.binary_logs.borrow_mut());
        let needs_view =
            self.log_views && *known.entry(path.into()).or_insert_with(|| is_binary(path));
        if needs_view { log_view(&file, line) } else { Some(file) }
    }

    /// The version of the file at `path`, if it is open.
    pub(super) fn version(&self, path: &Path) -> Option<i32> {
        Some(self.view.buffers.at(path)?.version)
    }

    fn lines_of(&self, file: FileId) -> &LineIndex {
        let text = &self.view.program().module(file).file.text;
        self.lines[file.0].get_or_init(|| LineIndex::new(text, self.encoding))
    }
}

/// The file path of a document, from which its relative paths are resolved. A document that is not
/// a file gets a path in the project's first folder. An untitled document that already has a path
/// stays in that path's folder.
pub(super) fn path(uri: &Url, folders: &[PathBuf]) -> PathBuf {
    let folder = match (uri.scheme(), uri.to_file_path()) {
        ("file", Ok(path)) => return path,
        ("untitled", Ok(path)) => path.parent().map(Into::into),
        _ => folders.first().cloned(),
    };
    let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    folder.join(uri.as_str().replace(['/', '\\', ':'], "_"))
}

/// The URI of the view of `line` in the log at the URI `file`: `spoor-log://line-7/logs/may.csv.gz`.
/// The host of a Windows share follows the line, after a dot.
fn log_view(file: &Url, line: u32) -> Option<Url> {
    let host = file.host_str().map(|host| format!(".{host}")).unwrap_or_default();
    format!("{LOG_VIEW}://line-{line}{host}{}", file.path()).parse().ok()
}

/// The log and the line that the URI of a [`log_view`] names.
pub(super) fn viewed_line(uri: &Url) -> Option<(PathBuf, u32)> {
    let place = uri.host_str().filter(|_| uri.scheme() == LOG_VIEW)?.strip_prefix("line-")?;
    let (line, host) = place.split_once('.').unwrap_or((place, ""));
    let file: Url = format!("file://{host}{}", uri.path()).parse().ok()?;
    Some((file.to_file_path().ok()?, line.parse().ok()?))
}
