//! Signal handling. Ctrl-C stops a learner or `follow`, and any signal that ends the process first
//! removes the temporary output file.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use spoor_model::Budget;
use tempfile::TempPath;

/// The exit status after Ctrl-C.
pub(crate) const INTERRUPTED_STATUS: u8 = 130;

/// The budget that Ctrl-C cancels. If there is none, or on a second Ctrl-C, the process exits.
static RUNNING: Mutex<Option<Budget>> = Mutex::new(None);
/// The budget of a command that normally runs until Ctrl-C or SIGTERM asks it to finish.
static ENDLESS: Mutex<Option<Budget>> = Mutex::new(None);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The temporary file that is being written. Dropping the path removes the file.
static DRAFT: Mutex<Option<TempPath>> = Mutex::new(None);

pub(crate) fn was_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Gives `work` a budget that Ctrl-C cancels.
pub(crate) fn interruptible<T>(work: impl FnOnce(Budget) -> T) -> T {
    let budget = Budget::default();
    *lock(&RUNNING) = Some(budget.clone());
    install_handlers();
    let result = work(budget);
    *lock(&RUNNING) = None;
    result
}

/// Returns a budget that the first Ctrl-C or SIGTERM cancels. A second signal ends the process.
pub(crate) fn stop_request() -> Budget {
    install_handlers();
    lock(&ENDLESS).insert(Budget::default()).clone()
}

/// Asks the endless command to finish. Returns false if there is no such command.
fn ask_to_stop() -> bool {
    lock(&ENDLESS).take().inspect(Budget::cancel).is_some()
}

/// A temporary file that is removed when it is dropped or a signal ends the process.
/// There is only one at a time.
pub(crate) struct Draft(());

impl Draft {
    pub(crate) fn create(folder: &Path) -> io::Result<(File, Self)> {
        install_handlers();
        let mut draft = lock(&DRAFT);
        // Unlike tempfile's own files, a file created this way gets the default permissions.
        let created = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let (file, path) = created.into_parts();
        *draft = Some(path);
        Ok((file, Self(())))
    }

    pub(crate) fn move_to(self, target: &Path) -> io::Result<()> {
        let mut draft = lock(&DRAFT);
        Ok(draft.take().expect("a draft has a path").persist(target)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        *lock(&DRAFT) = None;
    }
}

/// Removes the draft, and holds its lock while `end` ends the process, so no new draft is created.
fn end_without_draft(end: impl FnOnce()) {
    let mut draft = lock(&DRAFT);
    *draft = None;
    end();
}

/// A failure to install a handler is ignored, as the signal then still ends the process.
fn install_handlers() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        _ = ctrlc::set_handler(|| {
            if ask_to_stop() {
                return;
            }
            INTERRUPTED.store(true, Ordering::Relaxed);
            match lock(&RUNNING).take() {
                Some(budget) => budget.cancel(),
                None => end_without_draft(|| std::process::exit(INTERRUPTED_STATUS.into())),
            }
        });
        #[cfg(unix)]
        handle_termination();
    });
}

#[cfg(unix)]
fn handle_termination() {
    use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    let wanted = [SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever().filter(|&signal| signal != SIGTERM || !ask_to_stop()) {
            end_without_draft(|| _ = emulate_default_handler(signal));
        }
    });
}

/// Whether the process was started with this signal ignored, as by `nohup`. This can be detected
/// only on Linux.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| mask & (1 << (signal - 1)) != 0)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
