//! Lists the files of a log, and works out which are new, renamed, copied or gone.

use std::path::{Path, PathBuf};
use std::time::Instant;

use hashbrown::{HashMap, HashSet};

use super::beside::{Entry, Neighbours, is_part_of};
use super::findings::Findings;
use super::fingerprint::{Fingerprint, Identity, START_BYTES};
use super::position::{FileState, Progress, SeriesState, Status};
use super::series::{File, LINGER, Series};
use super::source::Handle;
use crate::error::{Error, Result};
use crate::open::{files, oldest_first, stem};

/// Parts of a log that are remembered after they are gone, in case a copy of one shows up.
const GONE_PARTS: usize = 16;

/// What [`files`] says when there is nothing yet.
const NO_FILES: [&str; 3] =
    ["there is no such file", "this folder holds no files", "no file matches"];

/// One look at the files.
pub(super) struct Listing<'a> {
    all: &'a mut Vec<Series>,
    findings: &'a mut Findings,
    /// Whether the files were there before the log was followed.
    is_first: bool,
}

/// A file that may be new, with the name that the part of its log being written has.
struct Candidate {
    entry: Entry,
    log: PathBuf,
}

impl<'a> Listing<'a> {
    pub(super) fn new(
        all: &'a mut Vec<Series>,
        findings: &'a mut Findings,
        is_first: bool,
    ) -> Self {
        Self { all, findings, is_first }
    }

    /// Brings the series up to date with the files that `root` stands for.
    pub(super) fn update(&mut self, root: &Path) -> Result<()> {
        let paths = match files(root) {
            Ok(paths) => paths,
            Err(error) if NO_FILES.contains(&&*error.message) && !self.findings.until_end => {
                Vec::new()
            }
            Err(error) if self.is_first => return Err(error),
            // A folder can vanish while it is walked.
            Err(error) => {
                self.findings.warn(error);
                return Ok(());
            }
        };
        self.findings.is_collection |= paths.iter().any(|path| path != root);
        let entries: Vec<_> = paths.into_iter().filter_map(Entry::at).collect();
        let listed = entries.iter().map(|entry| (entry.identity, entry)).collect();
        let mut candidates = Vec::new();
        for series in self.all.iter_mut() {
            let later = find_again(series, &listed, self.findings);
            let log = &series.state.path;
            candidates.extend(later.into_iter().map(|entry| Candidate { entry, log: log.clone() }));
        }
        let files = self.all.iter().flat_map(|series| &series.files);
        let mut known: HashSet<_> = files.filter_map(|file| file.state.identity).collect();
        if entries.iter().any(|entry| !known.contains(&entry.identity)) {
            candidates.extend(self.grouped(&entries));
        }
        candidates.retain(|candidate| known.insert(candidate.entry.identity));
        self.add_all(candidates)?;
        for series in self.all.iter_mut() {
            retire(series, self.is_first);
        }
        Ok(())
    }

    /// Each file with its log, and the parts of each log from the oldest on.
    fn grouped(&mut self, entries: &[Entry]) -> Vec<Candidate> {
        let by_path: HashMap<_, _> = entries.iter().map(|entry| (&entry.path, entry)).collect();
        let mut paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        // A log keeps its name while no file has it.
        paths.extend(
            self.all.iter().map(|it| it.state.path.clone()).filter(|it| !by_path.contains_key(it)),
        );
        let files = oldest_first(paths);
        let logs: HashMap<_, _> =
            files.iter().filter_map(|(path, log)| Some((path, log.as_ref()?))).collect();
        for series in self.all.iter_mut() {
            // A file that was alone may turn out to be a part.
            series.state.path =
                logs.get(&series.state.path).map_or(&series.state.path, |it| it).clone();
        }
        let candidate = |(path, log): &(PathBuf, Option<PathBuf>)| {
            Some(Candidate {
                entry: (*by_path.get(path)?).clone(),
                log: log.as_ref().unwrap_or(path).clone(),
            })
        };
        files.iter().filter_map(candidate).collect()
    }

    fn add_all(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let mut by_log: HashMap<_, _> =
            self.all.iter().map(|it| it.state.path.clone()).zip(0..).collect();
        let counts: Vec<_> = self.all.iter().map(|series| series.files.len()).collect();
        for Candidate { entry, log } in candidates {
            let start = match Handle::open(&entry.path).and_then(|handle| handle.start()) {
                Ok(Some(start)) => start,
                Ok(None) if self.findings.until_end => Vec::new(),
                Err(error) if self.is_first => return Err(Error::from(error).in_file(&entry.path)),
                // It is tried again when more of it is there, or its owner has been set.
                Ok(None) => continue,
                Err(error) => {
                    if error.kind() != std::io::ErrorKind::NotFound {
                        self.findings.warn(Error::from(error).in_file(&entry.path));
                    }
                    continue;
                }
            };
            let own = by_log.get(&log).copied();
            // An empty part may be a copy that has only just been begun.
            if start.is_empty() && entry.path != log && !self.findings.until_end {
                continue;
            }
            let is_copied = |&index: &usize| {
                let series = &self.all[index];
                let earlier = counts.get(index).copied().unwrap_or(0);
                series.files.iter().enumerate().any(|(at, file)| {
                    let is_part = at < earlier
                        && is_part_of(&entry.path, &series.state.path)
                        && (own == Some(index) || is_packed(&entry.path));
                    (is_part
                        || is_packed(&entry.path)
                            && entry.path.with_extension("") == file.state.path)
                        && is_copy(&start, &file.state)
                })
            };
            let original = match own {
                Some(index) if entry.path != log => Some(index).filter(is_copied),
                None if is_packed(&entry.path) => (0..self.all.len()).find(is_copied),
                _ => None,
            };
            let state = FileState {
                path: entry.path.clone(),
                identity: Some(entry.identity),
                stamp: entry.stamp,
                start: Fingerprint::of(&start),
                status: if original.is_some() { Status::Copy } else { Status::Followed },
                progress: Progress::default(),
            };
            let is_apart = self.findings.options.joins_files == Some(false)
                && own.is_none_or(|it| it >= counts.len());
            let index = match original.or(own.filter(|_| !is_apart)) {
                Some(index) => index,
                None => {
                    let log = if is_apart { entry.path.clone() } else { log };
                    by_log.insert(log.clone(), self.all.len());
                    self.add_series(log, &entry.path)
                }
            };
            self.all[index].files.push(File::new(state));
            self.all[index].state.has_ended &= original.is_some();
        }
        Ok(())
    }

    fn add_series(&mut self, path: PathBuf, first: &Path) -> usize {
        if !self.is_first && self.findings.is_collection {
            self.findings.notice(first, "this file is new, and is followed too");
        }
        let joined = self.all.first().filter(|_| self.findings.options.joins_files == Some(true));
        let (stream, name) = match joined {
            Some(Series { state, .. }) => (state.stream, state.name.clone()),
            None => (self.findings.new_stream(), stem(&path)),
        };
        let state = SeriesState { path, stream, name, ..SeriesState::default() };
        self.all.push(Series { state, files: Vec::new() });
        self.all.len() - 1
    }
}

/// Finds out where each file of a series is. It gives the parts that have come and been rotated
/// since the last one was seen.
fn find_again(
    series: &mut Series,
    listed: &HashMap<Identity, &Entry>,
    findings: &mut Findings,
) -> Vec<Entry> {
    let (log, mut later, mut copies) = (&series.state.path, Vec::new(), Vec::new());
    let (mut neighbours, taken) = (None, identities(&series.files));
    for file in &mut series.files {
        let Some(identity) = file.state.identity else { continue };
        let (is_followed, was_current) =
            (file.state.status == Status::Followed, file.state.path == *log);
        let unlisted = || {
            Entry::at(file.state.path.clone()).filter(|it| is_followed && it.identity == identity)
        };
        // Once a file is closed, another can get its identity.
        let is_same = |entry: &Entry| {
            file.open.is_some()
                || entry.path == file.state.path && (is_followed || entry.stamp == file.state.stamp)
                || entry.starts_as(&file.state)
        };
        let mut found =
            listed.get(&identity).map(|&it| it.clone()).or_else(unlisted).filter(is_same);
        if found.is_none() && (is_followed || was_current) {
            let neighbours = neighbours.get_or_insert_with(|| Neighbours::of(log));
            let is_free = |entry: &&Entry| file.open.is_none() && !taken.contains(&entry.identity);
            let in_place = || {
                Entry::at(file.state.path.clone()).filter(|it| {
                    is_free(&it) && file.state.start.length > 0 && it.starts_as(&file.state)
                })
            };
            found = neighbours
                .renamed(&file.state)
                .or_else(|| neighbours.copy(&file.state).filter(is_free))
                .cloned()
                .or_else(in_place);
            copies.extend(found.as_ref().map(|it| it.identity).filter(|&it| it != identity));
        }
        if was_current && found.as_ref().is_none_or(|entry| entry.path != *log) {
            later = neighbours
                .get_or_insert_with(|| Neighbours::of(log))
                .later(&file.state, found.as_ref());
            let message = match &found {
                Some(entry) => format!("the file was rotated to {}", entry.path.display()),
                None if file.open.is_some() => "the file was deleted or moved away".into(),
                None => LOST.into(),
            };
            findings.notice(log, &message);
        } else if found.is_none() && is_followed && file.open.is_none() {
            findings.notice(&file.state.path, LOST);
        }
        match found {
            Some(entry) => {
                if file.state.status == Status::Finished && entry.stamp != file.state.stamp {
                    (file.state.status, file.expires, series.state.has_ended) =
                        (Status::Followed, None, false);
                }
                file.move_to(&entry);
            }
            None if is_followed && file.open.is_none() => {
                (file.state.identity, file.state.status) = (None, Status::Finished)
            }
            None => file.state.identity = None,
        }
    }
    copies.into_iter().for_each(|identity| series.forget_copy(identity));
    later
}

const LOST: &str =
    "the file is gone, so lines that were written to it since it was last read are lost";

/// Those of the files that are no copies.
fn identities(files: &[File]) -> Vec<Identity> {
    files
        .iter()
        .filter(|it| it.state.status != Status::Copy)
        .filter_map(|it| it.state.identity)
        .collect()
}

/// Sets when the files that are no longer being written will be let go, and forgets old ones.
fn retire(series: &mut Series, is_first: bool) {
    let (mut has_later, mut gone) = (false, 0);
    for file in series.files.iter_mut().rev() {
        let FileState { identity, status, stamp, ref path, .. } = file.state;
        if status == Status::Followed
            && (identity.is_none() || has_later && *path != series.state.path)
        {
            let age = if is_first { stamp.age() } else { Default::default() };
            file.expires.get_or_insert_with(|| Instant::now() + LINGER.saturating_sub(age));
        }
        has_later |= status != Status::Copy && identity.is_some();
    }
    let is_gone =
        |file: &File| file.state.identity.is_none() && file.state.status != Status::Followed;
    let count = series.files.iter().filter(|file| is_gone(file)).count();
    series.files.retain(|file| {
        gone += usize::from(is_gone(file));
        !is_gone(file) || gone + GONE_PARTS > count
    });
}

fn is_packed(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["gz", "zst", "zstd"].iter().any(|end| it.eq_ignore_ascii_case(end)))
}

/// Whether the file with this `start` holds what `original` does.
fn is_copy(start: &[u8], original: &FileState) -> bool {
    let length = original.start.length;
    // One that is still followed may have grown since its start was noted.
    let is_whole = length == START_BYTES || length == start.len();
    let has_rows = original.status == Status::Followed && original.progress.next.lines > 1;
    length > 0 && original.start.starts(start) && (is_whole || has_rows)
}
