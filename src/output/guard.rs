//! Keeps a command from overwriting a file that it reads.
//!
//! A command registers its output before it reads anything. The modules that read, `specs` and
//! `input`, then check each input here, so no command has to list its own inputs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use same_file::Handle;
use spoor_dsl::Program;
use spoor_engine::{Fault, named_paths};
use spoor_model::spelling::visible;

use crate::failure::{Failure, Result};

/// The file that the command will write. If it is unset at the first read, it is fixed as `None`.
static OUTPUT: OnceLock<Option<PathBuf>> = OnceLock::new();

pub(super) fn set_output(path: &Path) {
    OUTPUT.set(Some(path.into())).expect("a command names one output, before it reads anything");
}

pub(crate) fn output() -> Option<&'static Path> {
    OUTPUT.get_or_init(|| None).as_deref()
}

/// Stops the command if its output is this file, is in this folder or glob, or is the file that
/// standard input (`-`) comes from.
pub(crate) fn check_input(path: &Path) -> Result<()> {
    check(|| vec![path.into()])
}

/// Stops the command if its output is a file that the spec imports or loads.
pub(crate) fn check_spec(program: &Program) -> Result<()> {
    check(|| named_paths(program))
}

fn check(inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
    let Some((output, existing)) = output().and_then(|path| Some((path, open(path)?))) else {
        return Ok(());
    };
    let includes_output = |input: &PathBuf| {
        if input.as_os_str() == "-" && Handle::stdin().is_ok_and(|stdin| stdin == existing) {
            return true;
        }
        match spoor_formats::files(input) {
            Ok(files) => files.iter().any(|file| open(file).is_some_and(|file| file == existing)),
            // A folder that is too large to list, or partly unreadable, still holds inputs.
            Err(_) => is_inside(output, input),
        }
    };
    let Some(input) = inputs().into_iter().find(includes_output) else { return Ok(()) };
    let route = match input.to_string_lossy() {
        _ if input == output => String::new(),
        name if name == "-" => " from standard input".into(),
        name => format!(" through `{}`", visible(&name)),
    };
    let message = format!("this command reads the file{route}, and will not write over it");
    Err(Failure::stop(&Fault::new(message).in_file(output).hint("choose another output file")))
}

/// Only a regular file is opened, since opening a pipe could block.
fn open(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn is_inside(file: &Path, folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|it| file.canonicalize().is_ok_and(|file| file.starts_with(it)))
}
