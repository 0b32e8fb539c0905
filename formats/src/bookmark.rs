//! Rereads a growing log, and parses only what has been appended since the last read.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use spoor_model::Budget;

use crate::deferred::SharedCheckpoint;
use crate::error::Error;
use crate::load::Checkpoint;
use crate::open::{BlockHashes, Files, Stamp};
use crate::options::Options;
use crate::read::{Log, read_files};

/// Remembers how far a log has been read. It takes about as much memory as the [`Log`], but none
/// unless the log was written to in the last minute.
#[derive(Default)]
pub struct Bookmark(Option<ReadState>);

/// What the last read saw of the files, and where the next read can resume.
struct ReadState {
    files: Files,
    /// The stamp of each file, taken before the file was read.
    stamps: Vec<Stamp>,
    /// The hashes of the last file, also taken before it was read.
    hashes: BlockHashes,
    /// The checkpoints of the pass that reads the steps, and of the pass for deferred columns.
    of_steps: Option<Checkpoint>,
    of_columns: SharedCheckpoint,
}

impl Bookmark {
    /// Returns the same as [`read`](crate::read()). It is fast if the log has one record per line,
    /// and the only change since the last call is that its last file has grown.
    ///
    /// Each call must have the same `path` and `options`, apart from [`Options::decode_only`].
    ///
    /// # Errors
    /// As for [`read`](crate::read()).
    pub fn read(&mut self, path: &Path, options: &Options, budget: &Budget) -> Result<Log, Error> {
        let files = Files::list(path)?;
        // Errors are ignored here, because `read_files` reports whatever is wrong with a file.
        self.0 = ReadState::new(&files, self.0.take());
        let Some(ReadState { files, of_steps, of_columns, .. }) = &mut self.0 else {
            return read_files(files, options, budget, None);
        };
        read_files(files.clone(), options, budget, Some((of_steps, of_columns.clone())))
    }
}

impl ReadState {
    /// Continues from the `earlier` state if possible. Returns `None` if the files are unlikely to
    /// have lines appended.
    fn new(files: &Files, earlier: Option<Self>) -> Option<Self> {
        let stamps: Vec<_> = files.paths().map(Stamp::of).collect();
        let (last, others) = stamps.split_last().filter(|_| files.are_regular())?;
        let file = File::open(last.path()).ok()?;
        let extent = files.measure_last(&file).ok()?;
        if let Some(earlier) = earlier
            && let Some((was_last, were_others)) = earlier.stamps.split_last()
            && (was_last.path(), were_others) == (last.path(), others)
        {
            let looks_appended = last.is_longer_than(was_last);
            let extended = earlier.hashes.extended(&file, extent.length, looks_appended);
            if let Some(hashes) = extended.ok()? {
                let files = earlier.files.with_last_of(files);
                return Some(Self { files, stamps, hashes, ..earlier });
            }
        }
        if !extent.is_recent || !starts_as_text(&file) {
            return None;
        }
        Some(Self {
            files: files.clone(),
            stamps,
            hashes: BlockHashes::new(&file, extent.length).ok()?,
            of_steps: None,
            of_columns: SharedCheckpoint::default(),
        })
    }
}

/// Compressed and binary files have a zero byte near their start.
fn starts_as_text(mut file: &File) -> bool {
    let mut start = Vec::new();
    file.rewind().and_then(|()| file.take(64).read_to_end(&mut start)).is_ok()
        && !start.contains(&0)
}
