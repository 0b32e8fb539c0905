//! The parts of one log, which are read one after another. A file that is never rotated is a single
//! part.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use spoor_model::Nanos;

use super::context::Context;
use super::file::{File, LINGER, Outcome};
use super::fingerprint::Identity;
use super::position::{FileState, SeriesState, Status};
use super::rotation::{DiskFile, Neighbours};
use crate::error::Result;

/// How many deleted parts are remembered, in case a copy of such a part appears.
const GONE_PARTS: usize = 16;

pub(super) struct Series {
    pub(super) state: SeriesState,
    /// Oldest first.
    pub(super) files: Vec<File>,
}

impl Series {
    pub(super) fn followed(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.is_followed())
    }

    pub(super) fn is_ready(&self) -> bool {
        self.followed().any(|file| file.is_ready)
    }

    /// The time that the series has been read up to.
    pub(super) fn reached(&self) -> Option<Nanos> {
        self.state.span_time.or(self.state.times.last())
    }

    /// Reads about `most` bytes of the oldest part that has unread data.
    pub(super) fn read(&mut self, most: usize, context: &mut Context) -> Result<Outcome> {
        let next = self.files.iter_mut().find(|file| file.is_followed() && file.is_ready);
        let Some(file) = next else { return Ok(Outcome::Nothing) };
        file.read(&mut self.state, most, context).map_err(|error| error.in_file(&file.state.path))
    }

    /// Finds where each part is now. Returns the parts that were created and rotated since the last
    /// scan.
    pub(super) fn find_parts(
        &mut self,
        listed: &HashMap<Identity, &DiskFile>,
        context: &mut Context,
    ) -> Vec<DiskFile> {
        let (log, mut later, mut stand_ins) = (&self.state.path, Vec::new(), Vec::new());
        let places: Vec<_> = self.files.iter().map(|file| in_place(file, listed)).collect();
        let originals =
            self.files.iter().zip(&places).filter(|it| it.0.state.status != Status::Copy);
        let mut taken: Vec<_> =
            originals.filter_map(|(_, place)| Some(place.as_ref()?.identity)).collect();
        let neighbours = LazyCell::new(|| Neighbours::of(log));
        for (file, mut found) in self.files.iter_mut().zip(places) {
            let FileState { identity, status, .. } = file.state;
            if identity.is_none() && (file.open.is_some() || !file.is_followed()) {
                continue;
            }
            let was_current =
                identity.is_some() && status != Status::Copy && file.state.path == *log;
            if found.is_none() && (file.is_followed() || was_current) {
                file.note_start();
                taken.extend(identity.filter(|_| file.is_truncated));
                found = moved(file, &neighbours, &taken);
                taken.extend(found.as_ref().map(|entry| entry.identity));
                stand_ins.extend(
                    found.as_ref().map(|it| it.identity).filter(|&it| Some(it) != identity),
                );
            }
            let has_left = was_current && found.as_ref().is_none_or(|entry| entry.path != *log);
            if has_left {
                let rotated = found.as_ref().or_else(|| neighbours.copy(&file.state, &taken));
                later = neighbours.later(&file.state, rotated);
                context.notice(log, &what_happened(file, rotated));
            } else if found.is_none() && file.is_followed() && file.open.is_none() {
                context.notice(&file.state.path, &what_happened(file, None));
            }
            file.is_truncated = false;
            match found {
                Some(entry) if status == Status::Finished && entry.stamp != file.state.stamp => {
                    (file.state.status, file.expires) = (Status::Followed, None);
                    self.state.has_ended = false;
                    file.move_to(&entry);
                }
                Some(entry) => file.move_to(&entry),
                None if file.is_followed() && file.open.is_none() => {
                    (file.state.identity, file.state.status) = (None, Status::Finished);
                }
                None => file.state.identity = None,
            }
        }
        let stands_in =
            |state: &FileState| state.identity.is_some_and(|it| stand_ins.contains(&it));
        self.files.retain(|file| file.state.status != Status::Copy || !stands_in(&file.state));
        later
    }

    /// Sets an expiry time on the parts that are no longer being written, and forgets old deleted
    /// parts. At startup, the wait counts from each part's last write.
    pub(super) fn retire_parts(&mut self, is_start: bool) {
        let mut has_later = false;
        for file in self.files.iter_mut().rev() {
            let FileState { identity, status, stamp, ref path, .. } = file.state;
            if identity.is_none() || has_later && *path != self.state.path {
                let age = if is_start { stamp.age() } else { Duration::ZERO };
                file.expires.get_or_insert_with(|| Instant::now() + LINGER.saturating_sub(age));
            }
            has_later |= status != Status::Copy && identity.is_some();
        }
        let mut gone = self.files.iter().filter(|file| file.is_gone()).count();
        self.files.retain(|file| {
            let is_dropped = file.is_gone() && gone > GONE_PARTS;
            gone -= usize::from(is_dropped);
            !is_dropped
        });
    }
}

/// Finds `file` among the `listed` files, or else at its last known path.
fn in_place(file: &File, listed: &HashMap<Identity, &DiskFile>) -> Option<DiskFile> {
    let (state, identity) = (&file.state, file.state.identity.filter(|_| !file.is_truncated)?);
    let entry = match listed.get(&identity) {
        Some(&entry) => entry.clone(),
        None if file.is_followed() => {
            DiskFile::at(state.path.clone()).filter(|it| it.identity == identity)?
        }
        None => return None,
    };
    // Once a file is closed, another file can reuse its identity.
    let is_unchanged = entry.path == state.path && entry.stamp == state.stamp;
    (file.open.is_some() || is_unchanged || entry.starts_as(state) != Some(false)).then_some(entry)
}

/// Finds `file` under another name. If it is not open any more, a copy of it will also do.
fn moved(file: &File, neighbours: &Neighbours, taken: &[Identity]) -> Option<DiskFile> {
    let state = &file.state;
    let renamed = neighbours.renamed(state).filter(|_| !file.is_truncated).cloned();
    // Some file systems give files new identities each time that they are mounted.
    let is_it = |it: &DiskFile| {
        !taken.contains(&it.identity) && state.start.length > 0 && it.starts_as(state) == Some(true)
    };
    let copy = || {
        neighbours
            .copy(state, taken)
            .cloned()
            .or_else(|| DiskFile::at(state.path.clone()).filter(is_it))
    };
    renamed.or_else(|| file.open.is_none().then(copy).flatten())
}

fn what_happened(file: &File, found: Option<&DiskFile>) -> String {
    match found.map(|entry| entry.path.display()) {
        Some(path) if file.is_truncated => format!("the file was copied to {path} and truncated"),
        Some(path) => format!("the file was rotated to {path}"),
        None if file.is_truncated => {
            "the file was truncated, and is read again from its start; any lines that were not yet read are lost".into()
        }
        None if file.open.is_some() => "the file was deleted or moved away".into(),
        None => "the file that was being read is gone, so its last lines may have been lost".into(),
    }
}
