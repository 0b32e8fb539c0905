//! Reads traces, for `load` and for the command line.

use std::io;
use std::path::{Path, PathBuf};

use spoor_model::spelling::visible;

use crate::cache::Key;
use crate::fault::Fault;
use crate::files::require_regular;
use crate::job::JobKind;
use crate::needed::Needed;
use crate::options::Options;
use crate::session::{Halt, Session, Task};
use crate::traces::Traces;

/// A log to read.
pub(crate) struct Request {
    /// `None` for standard input.
    pub(crate) path: Option<PathBuf>,
    /// The path as the user wrote it.
    pub(crate) title: String,
    /// Stands for the content of its files.
    pub(crate) stamp: Key,
    pub(crate) options: Options,
    pub(crate) needed: Needed,
}

impl Session<'_> {
    pub(crate) fn load(&mut self, request: Request) -> Result<Traces, Halt> {
        let Request { path, title, stamp, options, needed } = request;
        // What is needed is no part of the key, so that naming an attribute does not read the log anew.
        let slot = Key::of(("load", &path, &options));
        let (key, title) = (Key::of((slot, stamp)), visible(&title));
        let regular_only = self.engine.settings.regular_files_only;
        let task = Task { slot, ..Task::new(JobKind::Read, format!("reading {title}"), key) };
        let at_first = needed.clone();
        let traces = self.job(task, move |budget| {
            let mut options = options.for_reading()?;
            if let Needed::Only(names) = at_first {
                options.decode_only(names.iter().cloned());
            }
            let log = match path {
                Some(path) if regular_only => {
                    require_regular_files(&path)?;
                    spoor_formats::read(&path, &options, &budget)
                }
                Some(path) => spoor_formats::read(&path, &options, &budget),
                None => spoor_formats::read_from(io::stdin().lock(), "stdin", &options, &budget),
            };
            Ok(Traces::read(key, log?))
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
