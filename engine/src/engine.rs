//! The engine's settings, and the state that it keeps between runs.

use std::sync::Arc;

use crate::cache::Cache;
use crate::stdin::Stdin;

/// Runs specs, and caches the results of each run for the next run.
#[derive(Default)]
pub struct Engine {
    pub(crate) settings: Settings,
    pub(crate) cache: Cache,
    pub(crate) stdin: Arc<Stdin>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Treats every trace set as `ongoing`.
    pub allow_pending: bool,
    /// Refuses to `load` devices and pipes, which could block or never end.
    pub regular_files_only: bool,
    /// Whether the caller polls [`crate::Run::is_stale`]. If so, a folder or glob, which can be
    /// huge, is listed only once, as a job. Later runs use the listing from the latest poll.
    pub is_polled: bool,
    /// Whether specs are run again when their logs change. If so, the engine remembers how far it
    /// has read each log, and parses only the new lines.
    pub is_watching: bool,
    /// Whether several specs are run, each of which may load standard input.
    pub shares_stdin: bool,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}
