//! One file of a log, which is opened when it has something to give.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::beside::Entry;
use super::findings::Findings;
use super::fingerprint::{Fingerprint, START_BYTES};
use super::parquet::RowGroups;
use super::parser::Choice;
use super::position::{FileState, SeriesState, Status};
use super::reader::Reader;
use super::rows::Assembler;
use super::source::{Flow, Handle};
use super::step::{Lines, Step};
use super::update::Rows;
use crate::error::{Error, Result};
use crate::open::is_parquet;

/// How long a file that has been rotated or deleted is watched after it was last written.
pub(super) const LINGER: Duration = Duration::from_secs(5);

pub(super) struct File {
    pub(super) state: FileState,
    pub(super) open: Option<OpenFile>,
    /// How it was read, kept while it is closed, as choosing again is slow.
    choice: Option<Choice>,
    /// Whether it may have something to give.
    pub(super) is_ready: bool,
    /// Whether it has been found not to hold what was read from it.
    pub(super) is_truncated: bool,
    /// When it will be taken as finished, if it has been rotated or deleted.
    pub(super) expires: Option<Instant>,
}

pub(super) struct OpenFile {
    handle: Handle,
    content: Content,
    pub(super) is_compressed: bool,
    pub(super) last_used: Instant,
    /// Whether it may get on after a while, even if nothing is written.
    is_timed: bool,
}

enum Content {
    Text(Box<Reader>),
    Parquet(Box<RowGroups>),
}

/// What came of reading.
pub(super) enum Outcome {
    Rows(Box<Rows>),
    Spans(Lines),
    Nothing,
    /// The file is not where or what it was, so the files have to be listed again.
    Changed,
}

impl From<Rows> for Outcome {
    fn from(rows: Rows) -> Self {
        Self::Rows(rows.into())
    }
}

impl File {
    pub(super) fn new(state: FileState) -> Self {
        Self { state, open: None, choice: None, is_ready: true, is_truncated: false, expires: None }
    }

    pub(super) fn is_followed(&self) -> bool {
        self.state.status == Status::Followed
    }

    /// Whether it is neither there nor still open.
    pub(super) fn is_gone(&self) -> bool {
        self.state.identity.is_none() && !self.is_followed()
    }

    /// Notes whether it has been written to, if it is open. A listing shows that of the others.
    pub(super) fn check_growth(&mut self) {
        if let Some(stamp) = self.open.as_ref().and_then(|open| open.handle.stamp().ok()) {
            self.is_ready |= std::mem::replace(&mut self.state.stamp, stamp) != stamp;
        }
    }

    /// Notes whether the time that has passed can have changed anything.
    pub(super) fn check_waits(&mut self) {
        self.is_ready |= self.has_expired() || self.open.as_ref().is_some_and(|open| open.is_timed);
    }

    /// Notes that the file, or a copy that is to be read in its place, is now `entry`.
    pub(super) fn move_to(&mut self, entry: &Entry) {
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

    /// Takes in more of its start, if it has grown. If it cannot be read, reading it will say why.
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
        findings: &mut Findings,
    ) -> Result<Outcome> {
        let is_final = findings.until_end || self.has_expired();
        self.note_start();
        let Some(open) = &mut self.open else { return self.open(series, findings) };
        open.last_used = Instant::now();
        let progress = &mut self.state.progress;
        let before = progress.next.bytes;
        let step = match &mut open.content {
            Content::Text(reader) => reader.step(progress, most, is_final, findings)?,
            Content::Parquet(groups) => groups.step(progress, most, findings)?,
        };
        let mut outcome = Outcome::Nothing;
        match step {
            Step::Rows(parsed) => {
                outcome = Assembler { series, progress, findings }.rows(*parsed)?.into();
            }
            Step::Spans(lines) => outcome = Outcome::Spans(lines),
            Step::Busy => {}
            Step::Stopped(Flow::Truncated) => return Ok(self.truncated()),
            Step::Stopped(_) if is_final || self.expires.is_some() => {
                (self.open, self.state.status) = (None, Status::Finished);
            }
            Step::Waiting { is_timed } if !open.is_compressed => {
                (open.is_timed, self.is_ready) = (is_timed, false);
            }
            // A decompressor cannot go on once it has met the end.
            Step::Waiting { .. } | Step::Stopped(_) => (self.open, self.is_ready) = (None, false),
        }
        if self.state.progress.next.bytes > before && !is_final {
            self.expires = self.expires.map(|_| Instant::now() + LINGER);
        }
        Ok(outcome)
    }

    /// Lets go of it until it has more.
    pub(super) fn close(&mut self) {
        if let Some(OpenFile { content: Content::Text(reader), .. }) = self.open.take() {
            self.choice = reader.into_choice();
        }
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|time| time <= Instant::now())
    }

    fn truncated(&mut self) -> Outcome {
        (self.open, self.is_ready, self.is_truncated) = (None, false, true);
        Outcome::Changed
    }

    /// Opens it where its reading stopped.
    fn open(&mut self, series: &SeriesState, findings: &mut Findings) -> Result<Outcome> {
        let FileState { path, identity, stamp, start, progress, .. } = &mut self.state;
        let handle = match Handle::open(path) {
            Ok(handle) if Some(handle.identity()?) == *identity => handle,
            Err(error) if findings.until_end => return Err(error.into()),
            other => {
                // With such a stamp it counts as changed, and is tried again, when it is next listed.
                (self.is_ready, stamp.length) = (false, u64::MAX);
                let Some(error) = other.err().filter(|it| it.kind() != ErrorKind::NotFound) else {
                    return Ok(Outcome::Changed);
                };
                findings.warn(Error::from(error).in_file(path));
                return Ok(Outcome::Nothing);
            }
        };
        let bytes = handle.start()?;
        if bytes.as_ref().is_some_and(|bytes| !start.starts(bytes)) {
            return Ok(self.truncated());
        } else if progress.head_bytes == 0 {
            progress.header.clone_from(&series.header);
        }
        let (source, is_compressed) = handle.source(findings.until_end)?;
        let content =
            if bytes.is_some_and(|it| is_parquet(&it)) && findings.until_end && !is_compressed {
                Content::Parquet(RowGroups::new(path, findings)?.into())
            } else if let Some(reader) =
                Reader::new(source, path, progress, self.choice.take(), findings)?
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
