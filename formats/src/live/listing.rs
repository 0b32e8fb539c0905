//! Lists the files of a log, and works out which are new, renamed, copied or gone.

use std::io;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::context::Context;
use super::file::File;
use super::fingerprint::{Fingerprint, START_BYTES};
use super::position::{FileState, Progress, SeriesState, Status};
use super::rotation::{DiskFile, is_packed, is_part_of};
use super::series::Series;
use super::source::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::open::{files, is_parquet, oldest_first, stem};

/// One scan of the log's files.
pub(super) struct Listing<'a> {
    all: &'a mut Vec<Series>,
    context: &'a mut Context,
    /// Whether this is the first scan, so that the files existed before following began.
    is_first: bool,
}

/// A file that may be new, and the path of its log's current part.
struct Candidate {
    entry: DiskFile,
    log: PathBuf,
}

impl<'a> Listing<'a> {
    pub(super) fn new(all: &'a mut Vec<Series>, context: &'a mut Context, is_first: bool) -> Self {
        Self { all, context, is_first }
    }

    /// Updates the series to match the files on disk.
    pub(super) fn update(&mut self) -> Result<()> {
        let paths = match files(&self.context.root) {
            Ok(paths) => paths,
            Err(error) if error.kind == ErrorKind::NoFiles && !self.context.until_end => Vec::new(),
            Err(error) if self.is_first => return Err(error),
            // A folder can vanish while it is walked.
            Err(error) => {
                self.context.warn(error);
                return Ok(());
            }
        };
        self.context.is_collection |= paths.iter().any(|path| *path != self.context.root);
        let entries: Vec<_> = paths.into_iter().filter_map(DiskFile::at).collect();
        let listed = entries.iter().map(|entry| (entry.identity, entry)).collect();
        let mut candidates = Vec::new();
        for series in self.all.iter_mut() {
            let later = series.find_parts(&listed, self.context);
            let log = &series.state.path;
            candidates.extend(later.into_iter().map(|entry| Candidate { entry, log: log.clone() }));
        }
        let files = self.all.iter().flat_map(|series| &series.files);
        let mut known: HashSet<_> = files.filter_map(|file| file.state.identity).collect();
        if entries.iter().any(|entry| !known.contains(&entry.identity)) {
            candidates.extend(self.grouped(&entries));
        }
        candidates.retain(|candidate| known.insert(candidate.entry.identity));
        if !candidates.is_empty() {
            self.add_all(candidates)?;
        }
        for series in self.all.iter_mut() {
            series.retire_parts(self.is_first);
        }
        Ok(())
    }

    /// Pairs each file with its log. The parts of each log are ordered oldest first.
    fn grouped(&mut self, entries: &[DiskFile]) -> Vec<Candidate> {
        let by_path: HashMap<_, _> = entries.iter().map(|entry| (&entry.path, entry)).collect();
        let mut paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
        // A known log's path is included even while no file has it, so that its parts stay grouped.
        paths.extend(
            self.all.iter().map(|it| it.state.path.clone()).filter(|it| !by_path.contains_key(it)),
        );
        let files = oldest_first(paths);
        let logs: HashMap<_, _> =
            files.iter().filter_map(|(path, log)| Some((path, log.as_ref()?))).collect();
        for series in self.all.iter_mut() {
            // A file that seemed to be a log of its own may turn out to be a rotated part.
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
        let mut by_log: HashMap<_, _> =
            self.all.iter().map(|it| it.state.path.clone()).zip(0..).collect();
        // How many files each series had before this scan.
        let earlier: Vec<_> = self.all.iter().map(|series| series.files.len()).collect();
        for Candidate { entry, mut log } in candidates {
            let Some(start) = self.start_of(&entry, &log)? else { continue };
            let mut own = by_log.get(&log).copied();
            let has_original = |&index: &usize| {
                has_original(
                    &self.all[index],
                    earlier.get(index).copied().unwrap_or(0),
                    &entry.path,
                    &start,
                )
            };
            let original = match own {
                Some(index) if entry.path != log => Some(index).filter(has_original),
                None if is_packed(&entry.path) => (0..self.all.len()).find(has_original),
                _ => None,
            };
            // A log that is rotated while it is followed stays one log, whatever the `files` option
            // says.
            if self.context.options.joins_files == Some(false)
                && own.is_none_or(|it| it >= earlier.len())
            {
                (own, log) = (None, entry.path.clone());
            }
            self.context.shared.is_dataset |= self.all.is_empty() && is_parquet(&start);
            let index = original.or(own).unwrap_or_else(|| {
                by_log.insert(log.clone(), self.all.len());
                self.add_series(log, &entry.path)
            });
            self.all[index].state.has_ended &= original.is_some();
            self.all[index].files.push(File::new(FileState {
                path: entry.path,
                identity: Some(entry.identity),
                stamp: entry.stamp,
                start: Fingerprint::of(&start),
                start_modified: entry.stamp.modified,
                status: if original.is_some() { Status::Copy } else { Status::Followed },
                progress: Progress::default(),
            }));
        }
        Ok(())
    }

    /// Reads the first bytes of a new file. `None` means to try again at the next scan.
    fn start_of(&mut self, entry: &DiskFile, log: &Path) -> Result<Option<Vec<u8>>> {
        match Handle::open(&entry.path).and_then(|handle| handle.start()) {
            Ok(start) if self.context.until_end => Ok(Some(start.unwrap_or_default())),
            // An empty part may be a copy that has only just been created.
            Ok(start) => {
                Ok(start.filter(|it| !it.is_empty() || entry.path == log && !is_packed(log)))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) if self.is_first => Err(Error::from(error).in_file(&entry.path)),
            Err(error) => {
                self.context.warn(Error::from(error).in_file(&entry.path));
                Ok(None)
            }
        }
    }

    fn add_series(&mut self, path: PathBuf, first: &Path) -> usize {
        if !self.is_first && self.context.is_collection {
            self.context.notice(first, "this file is new, and is followed too");
        }
        let (stream, name) = match self.all.first().filter(|_| self.context.joins_files()) {
            // A part of a dataset that has no cases is a trace of its own.
            Some(first) if self.context.options.joins_files.is_none() => {
                (first.state.stream, stem(&path))
            }
            Some(first) => (first.state.stream, first.state.name.clone()),
            None => (self.context.new_stream(), stem(&path)),
        };
        let state = SeriesState { path, stream, name, ..SeriesState::default() };
        self.all.push(Series { state, files: Vec::new() });
        self.all.len() - 1
    }
}

/// Whether the new file at `path`, which begins with `start`, is a copy of a part of `series`. Only
/// the first `earlier` parts can have been copied to a new name.
fn has_original(series: &Series, earlier: usize, path: &Path, start: &[u8]) -> bool {
    let (log, unpacked) = (&series.state.path, is_packed(path).then(|| path.with_extension("")));
    let is_copied = |file: &File| {
        let length = file.state.start.length;
        // The current part may have grown since its start was fingerprinted.
        let is_whole = length == START_BYTES || length == start.len();
        let is_current =
            file.is_followed() && file.state.path == *log && file.state.identity.is_some();
        length > 0 && (is_whole || is_current) && file.state.start.starts(start)
    };
    let may_be_copied = |(index, file): &(usize, &File)| {
        unpacked.as_ref() == Some(&file.state.path) || *index < earlier && is_part_of(path, log)
    };
    series.files.iter().enumerate().filter(may_be_copied).any(|(_, file)| is_copied(file))
}
