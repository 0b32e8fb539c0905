//! Catches panics in the libraries for binary formats, which panic on some damaged files.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// Runs `work`, and returns `None` if it panics.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    let before = IS_CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(before);
    outcome.ok()
}

/// Whether a panic on this thread would come from a damaged file, and be reported as an
/// [`Error`](crate::Error). A program's panic hook can ask this, and then print nothing.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}
