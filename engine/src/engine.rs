//! What outlasts one run.

use std::sync::Arc;

use crate::cache::Cache;
use crate::stdin::Stdin;

/// Runs specs, and keeps what one run computed for the next.
#[derive(Default)]
pub struct Engine {
    pub(crate) settings: Settings,
    pub(crate) cache: Cache,
    pub(crate) stdin: Arc<Stdin>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Takes every trace set as `ongoing`.
    pub allow_pending: bool,
    /// Refuses to `load` devices and pipes, which could block or never end.
    pub regular_files_only: bool,
    /// The caller keeps asking [`Run::is_stale`]. A folder or glob, which can be vast, is then
    /// listed once, as a job, and later runs go by what that question last found.
    pub is_polled: bool,
    /// Specs are run again when their logs change. How far each log was read is then kept, so that
    /// only its new lines are parsed.
    pub is_watching: bool,
    /// Several specs are run, and each may load standard input.
    pub shares_stdin: bool,
}

impl Engine {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }
}
