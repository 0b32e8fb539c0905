//! The state that all files of a followed log share: options, notes and queued messages.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;

use super::position::{Pending, Shared};
use crate::decode::Selection;
use crate::error::{Error, Warning};
use crate::format::Format;
use crate::notes::Notes;
use crate::options::Options;

/// The most kinds of warning that are reported.
const WARNINGS: usize = 100;

/// The options, and what has been learned from all the files.
pub(super) struct Context {
    pub(super) options: Arc<Options>,
    /// The file, folder or glob.
    pub(super) root: PathBuf,
    pub(super) selection: Selection,
    /// Whether to stop at the end of the data instead of waiting for more. This is set for a pipe.
    pub(super) until_end: bool,
    /// Whether the path is a folder or a glob.
    pub(super) is_collection: bool,
    pub(super) format: Option<Format>,
    pub(super) notes: Notes,
    pub(super) shared: Shared,
    /// The messages of the warnings reported so far, without their digits.
    reported: HashSet<String>,
}

impl Context {
    pub(super) fn new(root: &Path, options: &Options, until_end: bool, shared: Shared) -> Self {
        Self {
            selection: options.needed.as_deref().map_or_else(Selection::default, Selection::of),
            options: Arc::new(options.clone()),
            root: root.into(),
            until_end,
            is_collection: false,
            format: None,
            notes: Notes::default(),
            shared,
            reported: HashSet::new(),
        }
    }

    /// Whether all files are one stream.
    pub(super) fn joins_files(&self) -> bool {
        self.options.joins_files.unwrap_or(self.shared.is_dataset)
    }

    /// Records the notes from detecting the format and schema of the file at `path`.
    pub(super) fn note_plan(&mut self, format: Format, notes: Notes, path: &Path) {
        if self.format.replace(format) != Some(format) {
            self.notes.details.clear();
        }
        self.note_details(notes.details);
        for warning in notes.warnings {
            self.warn(Error { path: Some(path.into()), ..warning });
        }
    }

    /// Puts these details first, and removes older details with the same names.
    pub(super) fn note_details(&mut self, details: Vec<(String, String)>) {
        self.notes.details.retain(|old| details.iter().all(|new| new.0 != old.0));
        self.notes.details.splice(..0, details);
    }

    /// Allocates the number of a new stream.
    pub(super) fn new_stream(&mut self) -> u32 {
        self.shared.streams = self.shared.streams.wrapping_add(1);
        self.shared.streams.wrapping_sub(1)
    }

    pub(super) fn bad_line(&mut self, error: Error) {
        self.shared.pending.push_back(Pending::BadLine(error.into()));
    }

    /// Queues a notice about something that has happened to a file.
    pub(super) fn notice(&mut self, path: &Path, message: &str) {
        self.shared.pending.push_back(Pending::Notice(Error::new(message).in_file(path).into()));
    }

    /// Queues a warning, unless a similar warning has been reported.
    pub(super) fn warn(&mut self, warning: Warning) {
        let kind = warning.message.replace(|c: char| c.is_ascii_digit(), "");
        if self.reported.len() < WARNINGS && self.reported.insert(kind) {
            self.shared.pending.push_back(Pending::Notice(warning.into()));
        }
    }
}
