//! Specs on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spoor_dsl::{Keyword, Loader, nearest};
use spoor_model::limits;
use walkdir::{DirEntry, WalkDir};

use crate::Fault;
use crate::near_path::near_path;

/// Why a file of another kind, such as a log, is not read as a spec.
pub const NOT_A_SPEC: &str = "it is not a spec";

/// How many bytes at the start of a file tell whether it is a spec.
const HEAD_BYTES: u64 = 64 << 10;

/// Reads imports from the disk.
pub struct Disk;

impl Loader for Disk {
    fn identify(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.into())
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        read_spec(path, open_regular(path)?)
    }

    fn near_path(&self, folder: &Path, written: &str) -> Option<String> {
        near_path(folder, written, &|path| is_spec(path) && path.is_file())
    }
}

pub fn is_spec(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spoor"))
}

/// What is under `folder`, in order, without hidden entries and the output of builds.
pub fn project_files(
    folder: &Path,
    depth: usize,
) -> impl Iterator<Item = Result<PathBuf, Fault>> + use<> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let fault = |error: walkdir::Error| Fault {
        place: error.path().map(|path| (path.into(), None)),
        ..Fault::new(error.io_error().map_or(error.to_string(), describe))
    };
    WalkDir::new(folder)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
        .map(move |entry| entry.map(DirEntry::into_path).map_err(fault))
}

/// The text of the spec at `path`. Unless its name ends in `.spoor`, it has to start as a spec
/// does, so that a log gets one error and not one for each line.
pub fn read_spec(path: &Path, mut source: impl Read) -> Result<Arc<str>, String> {
    let mut head = Vec::new();
    source.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| describe(&error))?;
    if !is_spec(path) && !starts_as_spec(&encoding_rs::UTF_8.decode(&head).0) {
        return Err(NOT_A_SPEC.into());
    }
    read_text(head.chain(source))
}

/// Whether the first word after any comments is a keyword, perhaps misspelt, or there is no word.
fn starts_as_spec(text: &str) -> bool {
    let is_blank = |c: char| c.is_whitespace() || c == '\0';
    let mut lines = text.split(['\n', '\r']).map(|line| line.trim_matches(is_blank));
    let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return true;
    };
    let keywords = Keyword::ALL.map(Keyword::word);
    let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    // A table's heading, such as `Trace ID,Event`, is not a misspelt `traces`.
    let is_misspelt = !line.contains([',', ';', '\t']) && nearest(word, keywords).is_some();
    !rest.is_empty() && (keywords.contains(&word) || is_misspelt)
}

/// A file's text, in UTF-8 or in the encoding that its byte-order mark names.
pub fn read_text(source: impl Read) -> Result<Arc<str>, String> {
    let mut bytes = Vec::new();
    source
        .take(limits::SPEC_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| describe(&error))?;
    if bytes.len() > limits::SPEC_BYTES {
        return Err(format!(
            "it is larger than the limit of {} MiB for a spec",
            limits::SPEC_BYTES >> 20
        ));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.split_once(char::REPLACEMENT_CHARACTER) {
        Some((before, _)) if malformed => Err(format!(
            "line {} is not UTF-8; save the file in that encoding",
            before.split('\n').count()
        )),
        _ => Ok(text.into()),
    }
}

/// Opens a file, unless it is a folder, a device or a pipe.
pub fn open_regular(path: &Path) -> Result<File, String> {
    require_regular(path)?;
    File::open(path).map_err(|error| describe(&error))
}

/// Refuses what could block for ever or never end.
pub(crate) fn require_regular(path: &Path) -> Result<(), String> {
    match fs::metadata(path).map_err(|error| describe(&error))?.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err("it is a folder".into()),
        _ => Err("it is a device or a pipe, not a file".into()),
    }
}

/// An I/O error without the operating system's number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
