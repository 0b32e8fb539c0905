//! The parts of one log, which are read one after another. A file that is never rotated is one part.

use std::time::{Duration, Instant};

use super::beside::{Entry, Neighbours};
use super::findings::Findings;
use super::fingerprint::{Fingerprint, START_BYTES};
use super::position::{FileState, Progress, SeriesState, Status};
use super::reader::{Reader, Step};
use super::rows::Assembler;
use super::source::{Flow, Handle};
use super::update::Rows;
use crate::error::Result;

/// How long a file that has been rotated or deleted is watched after it was last written.
pub(super) const LINGER: Duration = Duration::from_secs(5);

pub(super) struct Series {
    pub(super) state: SeriesState,
    /// Oldest first.
    pub(super) files: Vec<File>,
}

pub(super) struct File {
    pub(super) state: FileState,
    pub(super) open: Option<OpenFile>,
    /// Whether it may have something to give.
    pub(super) is_ready: bool,
    /// When it will be taken as finished, if it has been rotated or deleted.
    pub(super) expires: Option<Instant>,
}

pub(super) struct OpenFile {
    handle: Handle,
    reader: Reader,
    pub(super) is_compressed: bool,
    pub(super) last_used: Instant,
    /// Whether it may get on after a while, even if nothing is written.
    is_timed: bool,
}

/// What came of reading a series.
pub(super) enum Outcome {
    Rows(Box<Rows>),
    Nothing,
    /// A file is not where or what it was, so the files have to be listed again.
    Changed,
}

impl Series {
    pub(super) fn followed(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.state.status == Status::Followed)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.followed().any(|file| file.is_ready)
    }

    /// Notes which files have something new. Those that are closed change only by a listing.
    pub(super) fn refresh(&mut self) {
        for file in self.files.iter_mut().filter(|file| file.state.status == Status::Followed) {
            if let Some(stamp) = file.open.as_ref().and_then(|open| open.handle.stamp().ok()) {
                file.is_ready |= std::mem::replace(&mut file.state.stamp, stamp) != stamp;
            }
            file.is_ready |= file.has_expired() || file.open.as_ref().is_some_and(|it| it.is_timed);
        }
    }

    /// Reads about `most` bytes of the oldest part that has any.
    pub(super) fn read(&mut self, most: usize, findings: &mut Findings) -> Result<Outcome> {
        let is_next = |file: &File| file.state.status == Status::Followed && file.is_ready;
        let Some(index) = self.files.iter().position(is_next) else { return Ok(Outcome::Nothing) };
        let file = &mut self.files[index];
        match file
            .read(&mut self.state, most, findings)
            .map_err(|it| it.in_file(&file.state.path))?
        {
            Some(outcome) => Ok(outcome),
            None => Ok(self.after_truncation(index, findings)),
        }
    }

    /// Goes on in a copy of the file, if one was made. The file itself is then a new one.
    fn after_truncation(&mut self, index: usize, findings: &mut Findings) -> Outcome {
        let state = &self.files[index].state;
        let (path, copy) =
            (state.path.clone(), Neighbours::of(&self.state.path).copy(state).cloned());
        let is_taken = |copy: &Entry| {
            self.files.iter().any(|it| {
                it.state.identity == Some(copy.identity) && it.state.status != Status::Copy
            })
        };
        let copy = copy.filter(|copy| !is_taken(copy) && path == self.state.path);
        let file = &mut self.files[index];
        file.open = None;
        match copy {
            Some(copy) => {
                findings.notice(&path, "the file was copied and truncated; the copy is read first");
                file.move_to(&copy);
                self.forget_copy(copy.identity);
            }
            None => {
                findings.notice(&path, "the file was truncated, and is read again from its start");
                (file.state.identity, file.state.status) = (None, Status::Finished);
            }
        }
        Outcome::Changed
    }

    /// Drops the note that a file is a copy, as it now stands in for its original.
    pub(super) fn forget_copy(&mut self, identity: super::fingerprint::Identity) {
        self.files
            .retain(|it| it.state.status != Status::Copy || it.state.identity != Some(identity));
    }
}

impl File {
    pub(super) fn new(state: FileState) -> Self {
        Self { state, open: None, is_ready: true, expires: None }
    }

    /// Notes that the file, or a copy that is to be read in its place, is now `entry`.
    pub(super) fn move_to(&mut self, entry: &Entry) {
        if self.state.identity != Some(entry.identity) {
            (self.open, self.is_ready) = (None, true);
        }
        if self.state.path != entry.path {
            self.state.path.clone_from(&entry.path);
            self.open.iter_mut().for_each(|open| open.reader.path.clone_from(&entry.path));
        }
        self.is_ready |= self.state.stamp != entry.stamp;
        (self.state.identity, self.state.stamp) = (Some(entry.identity), entry.stamp);
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|time| time <= Instant::now())
    }

    /// None if it has been truncated.
    fn read(
        &mut self,
        series: &mut SeriesState,
        most: usize,
        findings: &mut Findings,
    ) -> Result<Option<Outcome>> {
        if self.open.is_none() {
            let handle = match Handle::open(&self.state.path) {
                Ok(handle) if Some(handle.identity()?) == self.state.identity => handle,
                Err(error) if findings.until_end => return Err(error.into()),
                _ => {
                    self.is_ready = false;
                    // It counts as changed, and is tried again, when it is next listed.
                    self.state.stamp.length = u64::MAX;
                    return Ok(Some(Outcome::Changed));
                }
            };
            if self.state.progress.next.bytes == 0 && self.state.progress.head_bytes == 0 {
                self.state.progress =
                    Progress { header: series.header.clone(), ..Progress::default() };
            }
            self.open = self.opened(handle, findings)?;
        }
        let is_final = findings.until_end || self.has_expired();
        let (Some(open), FileState { progress, start, .. }) = (&mut self.open, &mut self.state)
        else {
            return Ok(None);
        };
        let before = progress.next.bytes;
        // The start is noted before more of it is read, so that it never stands for a later file.
        if start.length < START_BYTES && !open.is_compressed {
            *start = open
                .handle
                .start()?
                .filter(|it| start.starts(it))
                .map_or(*start, |it| Fingerprint::of(&it));
        }
        open.last_used = Instant::now();
        let outcome = match open.reader.step(progress, most, is_final, findings)? {
            Step::Rows(parsed) => {
                Outcome::Rows(Assembler { series, progress, findings }.rows(*parsed)?.into())
            }
            Step::Busy => Outcome::Nothing,
            Step::Stopped(Flow::Truncated) => return Ok(None),
            Step::Stopped(_) if is_final || self.expires.is_some() => {
                (self.open, self.state.status) = (None, Status::Finished);
                return Ok(Some(Outcome::Nothing));
            }
            Step::Waiting { is_timed } if !open.is_compressed => {
                (open.is_timed, self.is_ready) = (is_timed, false);
                Outcome::Nothing
            }
            // A decompressor cannot go on once it has met the end.
            Step::Waiting { .. } | Step::Stopped(_) => {
                (self.open, self.is_ready) = (None, false);
                Outcome::Nothing
            }
        };
        if self.state.progress.next.bytes > before && !is_final {
            self.expires = self.expires.map(|_| Instant::now() + LINGER);
        }
        Ok(Some(outcome))
    }

    /// None if it no longer holds what has been read of it.
    fn opened(&self, handle: Handle, findings: &mut Findings) -> Result<Option<OpenFile>> {
        let FileState { path, start, progress, .. } = &self.state;
        if handle.start()?.is_some_and(|bytes| !start.starts(&bytes)) {
            return Ok(None);
        }
        let (source, is_compressed) = handle.source(findings.until_end)?;
        let reader = Reader::new(source, path, progress, findings)?;
        let last_used = Instant::now();
        Ok(reader.map(|reader| OpenFile {
            handle,
            reader,
            is_compressed,
            last_used,
            is_timed: false,
        }))
    }
}
