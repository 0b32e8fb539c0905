//! Reads traces, for `load` and for the command line.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use spoor_formats::Bookmark;
use spoor_model::spelling::visible;

use crate::cache::Key;
use crate::fault::Fault;
use crate::files::require_regular;
use crate::job::JobKind;
use crate::needed::Needed;
use crate::options::Options;
use crate::session::{Halt, Session, Task};
use crate::traces::Traces;

/// A request to read a log.
pub(crate) struct Request {
    pub(crate) source: Source,
    /// The path as the user wrote it.
    pub(crate) title: String,
    /// A hash that changes when the log's files change.
    pub(crate) stamp: Key,
    pub(crate) options: Options,
    pub(crate) needed: Needed,
}

pub(crate) enum Source {
    Path(PathBuf),
    /// `is_shared` is true if another `load` may also read standard input.
    Stdin {
        is_shared: bool,
    },
}

impl Session<'_> {
    pub(crate) fn load(&mut self, request: Request) -> Result<Traces, Halt> {
        let Request { source, title, stamp, options, needed } = request;
        let path = if let Source::Path(path) = &source { Some(path) } else { None };
        // The key leaves out `needed`, so that naming another attribute does not reload the log.
        let slot = Key::of(("load", path, &options));
        let (key, title) = (Key::of((slot, stamp)), visible(&title));
        let (settings, stdin) = (self.engine.settings, Arc::clone(&self.engine.stdin));
        let bookmark = settings.is_watching.then(|| self.memo(slot, Mutex::<Bookmark>::default));
        let task = Task { slot, ..Task::new(JobKind::Read, format!("reading {title}"), key) };
        let at_first = needed.clone();
        let traces = self.job(task, move |budget| {
            let mut options = options.for_reading()?;
            if let Needed::Only(names) = at_first {
                options.decode_only(names.iter().cloned());
            }
            if let (Source::Path(path), true) = (&source, settings.regular_files_only) {
                require_regular_files(path)?;
            }
            let log = match (source, bookmark) {
                (Source::Path(path), Some(bookmark)) => {
                    let mut bookmark = bookmark.lock().unwrap_or_else(PoisonError::into_inner);
                    bookmark.read(&path, &options, &budget)?
                }
                (Source::Path(path), None) => spoor_formats::read(&path, &options, &budget)?,
                (Source::Stdin { is_shared }, _) => stdin.load(is_shared, &options, &budget)?,
            };
            Ok(Traces::read(key, log))
        })?;
        let Some(log) = traces.log.clone() else { return Ok(traces) };
        let names: Vec<_> = match &needed {
            Needed::All => log.traces.attribute_names().collect(),
            Needed::Only(names) => {
                names.iter().filter_map(|it| Some(log.traces.column(it)?.name())).collect()
            }
        };
        let missing: Vec<_> =
            names.into_iter().filter(|name| log.is_deferred(name)).map(String::from).collect();
        if !missing.is_empty() {
            let task = Task::new(
                JobKind::Compute,
                format!("reading columns of {title}"),
                Key::of((key, &missing)),
            );
            self.job(task, move |budget| {
                Ok(log.decode(missing.iter().map(String::as_str), &budget)?)
            })?;
        }
        Ok(traces)
    }
}

fn require_regular_files(path: &Path) -> Result<(), Fault> {
    for file in spoor_formats::files(path)?.iter().filter(|file| file.exists()) {
        require_regular(file).map_err(|cause| Fault::new(cause).in_file(file))?;
    }
    Ok(())
}
