//! One file of a followed log. The file is opened only when it has data to read.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::context::Context;
use super::fingerprint::{Fingerprint, START_BYTES};
use super::output::{Lines, ReaderOutput};
use super::parquet::RowGroups;
use super::parser::ReadPlan;
use super::position::{FileState, SeriesState, Status};
use super::reader::Reader;
use super::rotation::DiskFile;
use super::rows::RowsBuilder;
use super::source::{Handle, ReadStatus};
use super::update::Rows;
use crate::error::{Error, Result};
use crate::open::is_parquet;

/// How long a file that has been rotated or deleted is watched after it was last written.
pub(super) const LINGER: Duration = Duration::from_secs(5);

pub(super) struct File {
    pub(super) state: FileState,
    pub(super) open: Option<OpenFile>,
    /// The detected format and schema. They are kept while the file is closed, as detection is
    /// slow.
    plan: Option<ReadPlan>,
    /// Whether the file may have unread data.
    pub(super) is_ready: bool,
    /// Whether the file no longer holds what was read from it.
    pub(super) is_truncated: bool,
    /// When the file will count as finished, if it has been rotated or deleted.
    pub(super) expires: Option<Instant>,
}

pub(super) struct OpenFile {
    handle: Handle,
    content: Content,
    pub(super) is_compressed: bool,
    pub(super) last_used: Instant,
    /// Whether a timeout can let the reader make progress, even if nothing more is written.
    is_timed: bool,
}

enum Content {
    Text(Box<Reader>),
    Parquet(Box<RowGroups>),
}

/// The result of one read.
pub(super) enum Outcome {
    Rows(Box<Rows>),
    Spans(Lines),
    Nothing,
    /// The file has been moved, replaced or truncated, so the files must be listed again.
    Changed,
}

impl From<Rows> for Outcome {
    fn from(rows: Rows) -> Self {
        Self::Rows(rows.into())
    }
}

impl File {
    pub(super) fn new(state: FileState) -> Self {
        Self { state, open: None, plan: None, is_ready: true, is_truncated: false, expires: None }
    }

    pub(super) fn is_followed(&self) -> bool {
        self.state.status == Status::Followed
    }

    /// Whether the file has disappeared and is no longer followed.
    pub(super) fn is_gone(&self) -> bool {
        self.state.identity.is_none() && !self.is_followed()
    }

    /// Marks an open file as ready if it has been written to. The listing does this for closed
    /// files.
    pub(super) fn check_growth(&mut self) {
        if let Some(stamp) = self.open.as_ref().and_then(|open| open.handle.stamp().ok()) {
            self.is_ready |= std::mem::replace(&mut self.state.stamp, stamp) != stamp;
        }
    }

    /// Marks the file as ready if it has expired or its reader is waiting for a timeout.
    pub(super) fn check_waits(&mut self) {
        self.is_ready |= self.has_expired() || self.open.as_ref().is_some_and(|open| open.is_timed);
    }

    /// Records that the file, or a copy to be read instead, is now at `entry`.
    pub(super) fn move_to(&mut self, entry: &DiskFile) {
        if self.state.identity != Some(entry.identity) {
            (self.open, self.is_ready) = (None, true);
        }
        if self.state.path != entry.path {
            self.state.path.clone_from(&entry.path);
            if let Some(OpenFile { content: Content::Text(reader), .. }) = &mut self.open {
                reader.path.clone_from(&entry.path);
            }
        }
        self.is_ready |= self.state.stamp != entry.stamp;
        (self.state.identity, self.state.stamp) = (Some(entry.identity), entry.stamp);
        if self.is_ready && self.is_followed() {
            self.note_start();
        }
    }

    /// Extends the fingerprint of the file's start, if the file has grown. Errors are ignored, as
    /// the next read reports them.
    pub(super) fn note_start(&mut self) -> Option<()> {
        let FileState { path, identity, start, start_modified, .. } = &mut self.state;
        let handle = match &self.open {
            _ if start.length == START_BYTES => return None,
            Some(open) => open.handle.clone(),
            None => Handle::open(path).ok().filter(|it| it.identity().ok() == *identity)?,
        };
        let modified = handle.stamp().ok()?.modified;
        let bytes = handle.start().ok()?.filter(|bytes| start.starts(bytes))?;
        (*start, *start_modified) = (Fingerprint::of(&bytes), modified);
        Some(())
    }

    /// Reads about `most` bytes.
    pub(super) fn read(
        &mut self,
        series: &mut SeriesState,
        most: usize,
        context: &mut Context,
    ) -> Result<Outcome> {
        let is_final = context.until_end || self.has_expired();
        self.note_start();
        let Some(open) = &mut self.open else { return self.open(series, context) };
        open.last_used = Instant::now();
        let progress = &mut self.state.progress;
        let before = progress.next.bytes;
        let step = match &mut open.content {
            Content::Text(reader) => reader.step(progress, most, is_final, context)?,
            Content::Parquet(groups) => groups.step(progress, most, context)?,
        };
        let mut outcome = Outcome::Nothing;
        match step {
            ReaderOutput::Rows(parsed) => {
                outcome = RowsBuilder { series, progress, context }.rows(*parsed)?.into();
            }
            ReaderOutput::Spans(lines) => outcome = Outcome::Spans(lines),
            ReaderOutput::Busy => {}
            ReaderOutput::Stopped(ReadStatus::Truncated) => return Ok(self.truncated()),
            ReaderOutput::Stopped(_) if is_final || self.expires.is_some() => {
                (self.open, self.state.status) = (None, Status::Finished);
            }
            ReaderOutput::Waiting { is_timed } if !open.is_compressed => {
                (open.is_timed, self.is_ready) = (is_timed, false);
            }
            // A decompressor cannot continue once it has reached the end, so the file is closed.
            ReaderOutput::Waiting { .. } | ReaderOutput::Stopped(_) => {
                (self.open, self.is_ready) = (None, false)
            }
        }
        if self.state.progress.next.bytes > before && !is_final {
            self.expires = self.expires.map(|_| Instant::now() + LINGER);
        }
        Ok(outcome)
    }

    /// Closes the file until it has more data.
    pub(super) fn close(&mut self) {
        if let Some(OpenFile { content: Content::Text(reader), .. }) = self.open.take() {
            self.plan = reader.into_plan();
        }
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|time| time <= Instant::now())
    }

    fn truncated(&mut self) -> Outcome {
        (self.open, self.is_ready, self.is_truncated) = (None, false, true);
        Outcome::Changed
    }

    /// Opens the file at the position where reading stopped.
    fn open(&mut self, series: &SeriesState, context: &mut Context) -> Result<Outcome> {
        let FileState { path, identity, stamp, start, progress, .. } = &mut self.state;
        let handle = match Handle::open(path) {
            Ok(handle) if Some(handle.identity()?) == *identity => handle,
            Err(error) if context.until_end => return Err(error.into()),
            other => {
                // This impossible length makes the next listing see a change, so the file is tried
                // again.
                (self.is_ready, stamp.length) = (false, u64::MAX);
                let Some(error) = other.err().filter(|it| it.kind() != ErrorKind::NotFound) else {
                    return Ok(Outcome::Changed);
                };
                context.warn(Error::from(error).in_file(path));
                return Ok(Outcome::Nothing);
            }
        };
        let bytes = handle.start()?;
        if bytes.as_ref().is_some_and(|bytes| !start.starts(bytes)) {
            return Ok(self.truncated());
        } else if progress.head_bytes == 0 {
            progress.header.clone_from(&series.header);
        }
        let (source, is_compressed) = handle.source(context.until_end)?;
        let content =
            if bytes.is_some_and(|it| is_parquet(&it)) && context.until_end && !is_compressed {
                Content::Parquet(RowGroups::new(path, context)?.into())
            } else if let Some(reader) =
                Reader::new(source, path, progress, self.plan.take(), context)?
            {
                Content::Text(reader.into())
            } else {
                return Ok(self.truncated());
            };
        let last_used = Instant::now();
        self.open = Some(OpenFile { handle, content, is_compressed, last_used, is_timed: false });
        Ok(Outcome::Nothing)
    }
}
