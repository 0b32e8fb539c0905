//! What there is to say about a log that is followed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;

use super::position::{Pending, Shared};
use crate::decode::Selection;
use crate::error::{Error, Warning};
use crate::format::Format;
use crate::notes::Notes;
use crate::options::Options;

/// Kinds of warning that are told.
const WARNINGS: usize = 100;

/// The options, and what all the files have shown.
pub(super) struct Findings {
    pub(super) options: Arc<Options>,
    /// The file, folder or glob.
    pub(super) root: PathBuf,
    pub(super) selection: Selection,
    /// Whether the log ends where its text does, as a pipe does too.
    pub(super) until_end: bool,
    /// Whether the path is a folder or a glob.
    pub(super) is_collection: bool,
    pub(super) format: Option<Format>,
    pub(super) notes: Notes,
    pub(super) shared: Shared,
    /// The warnings that have been told, without their numbers.
    told: HashSet<String>,
}

impl Findings {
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
            told: HashSet::new(),
        }
    }

    /// Whether all files are one stream.
    pub(super) fn joins_files(&self) -> bool {
        self.options.joins_files.unwrap_or(self.shared.is_dataset)
    }

    /// Keeps what was noted while the way to read the file at `path` was chosen.
    pub(super) fn note_choice(&mut self, format: Format, notes: Notes, path: &Path) {
        if self.format.replace(format) != Some(format) {
            self.notes.details.clear();
        }
        self.note_details(notes.details);
        for warning in notes.warnings {
            self.warn(Error { path: Some(path.into()), ..warning });
        }
    }

    /// Puts these details first, in place of any with their names.
    pub(super) fn note_details(&mut self, details: Vec<(String, String)>) {
        self.notes.details.retain(|old| details.iter().all(|new| new.0 != old.0));
        self.notes.details.splice(..0, details);
    }

    /// The number for a new stream.
    pub(super) fn new_stream(&mut self) -> u32 {
        self.shared.streams = self.shared.streams.wrapping_add(1);
        self.shared.streams.wrapping_sub(1)
    }

    pub(super) fn bad_line(&mut self, error: Error) {
        self.shared.pending.push_back(Pending::BadLine(error.into()));
    }

    /// Tells of something that has happened to a file.
    pub(super) fn notice(&mut self, path: &Path, message: &str) {
        self.shared.pending.push_back(Pending::Notice(Error::new(message).in_file(path).into()));
    }

    /// Tells of it unless one like it has been told of.
    pub(super) fn warn(&mut self, warning: Warning) {
        let kind = warning.message.replace(|c: char| c.is_ascii_digit(), "");
        if self.told.len() < WARNINGS && self.told.insert(kind) {
            self.shared.pending.push_back(Pending::Notice(warning.into()));
        }
    }
}
