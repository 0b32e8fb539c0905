//! Finds, reads and checks the specs that a command names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spoor_dsl::{Loader, Program, check, parse};
use spoor_engine::{
    Disk, Fault, NOT_A_SPEC, builtins, is_decl, is_spec, open_regular, project_files, read_spec,
    read_text,
};
use spoor_model::spelling::quoted;

use crate::failure::{Failure, Result};
use crate::output::guard;
use crate::terminal;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Replaces each folder in `paths` with the specs under it, and keeps the files and the order.
pub(crate) fn find(paths: &[PathBuf]) -> std::result::Result<Vec<PathBuf>, Fault> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let before = found.len();
        for entry in project_files(path, usize::MAX) {
            let entry = entry?;
            if is_spec(&entry) && entry.is_file() {
                found.push(entry.strip_prefix(".").unwrap_or(&entry).into());
            }
        }
        if found.len() == before {
            return Err(at(path, "there are no `.spoor` files in this folder".into())
                .hint("`spoor init` writes one to start from"));
        }
    }
    Ok(found)
}

/// The text of a file, or of standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Arc<str>> {
    Ok(read_text(open(path)?).map_err(|cause| at(path, cause))?)
}

/// Reads and checks a spec. A command that writes a file stops here if it would overwrite a file
/// that the spec names, or if the spec or one of its imports is really a log.
pub(crate) fn checked(path: &Path) -> Result<Arc<Program>> {
    let text = read_spec(path, open(path)?).map_err(|cause| match guard::output() {
        _ if cause != NOT_A_SPEC => at(path, cause).into(),
        Some(_) => Failure::stop(&not_a_spec(path)),
        None => not_a_spec(path).into(),
    })?;
    checked_text(path, text)
}

/// Like [`checked`], for a spec's text. `path` names it in messages.
pub(crate) fn checked_text(path: &Path, text: Arc<str>) -> Result<Arc<Program>> {
    let program = check(path, parse(text), &Disk, builtins());
    guard::check_spec(&program)?;
    let is_log = |import: &PathBuf| Disk.read(import).is_err_and(|cause| cause == NOT_A_SPEC);
    if guard::output().is_some() && program.missing.iter().any(is_log) {
        terminal::diagnostics(&program, &program.diagnostics);
        return Err(Failure::Reported);
    }
    Ok(Arc::new(program))
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    guard::check_input(path)?;
    Ok(match is_stdin(path) {
        true => Box::new(io::stdin().lock()),
        false => Box::new(open_regular(path).map_err(|cause| at(path, cause))?),
    })
}

fn not_a_spec(path: &Path) -> Fault {
    let name = if is_stdin(path) { "FILE".into() } else { path.to_string_lossy() };
    let load = format!("load({})", quoted(&name));
    at(path, NOT_A_SPEC.into()).hint(match is_decl(path) {
        true => format!("a spec reads a Declare model with `rules policy = {load}`"),
        false => format!(
            "a spec reads a log with `traces log = {load}`; `spoor stats` and `spoor eval` take a log directly"
        ),
    })
}

pub(crate) fn at(path: &Path, message: String) -> Fault {
    Fault::new(message).in_file(path)
}
