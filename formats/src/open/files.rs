//! Expands a path, folder or glob to a list of files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use spoor_model::limits;
use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};

/// The files that [`read`](crate::read()) opens for `path`, in order of name: the path itself, the
/// files in a folder and its subfolders, or the matches of a glob. Hidden files are left out.
///
/// A device or a pipe is listed only if `path` itself names it.
///
/// # Errors
/// If there is no such file, or the folder or glob holds none or is too large.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let found = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => in_folder(path)?,
        Ok(_) => vec![path.to_owned()],
        Err(_) if split(path).1.to_string_lossy().contains(['*', '?', '[']) => matches(path)?,
        Err(error) => return Err(Error::from(error).in_file(path)),
    };
    if found.is_empty() {
        let message = if path.is_dir() { "this folder holds no files" } else { "no file matches" };
        return Err(Error::no_files(message).in_file(path));
    }
    Ok(found)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    walk(WalkDir::new(folder), limits::FOLDER_ENTRIES, |entry| {
        !is_hidden(&entry.file_name().to_string_lossy())
    })
    .map_err(|error| error.in_file(folder))
}

/// Lists the files among the `wanted` entries. More than `most` entries is an error.
fn walk(tree: WalkDir, most: usize, wanted: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>> {
    let entries = tree.sort_by_file_name().into_iter();
    let mut found = Vec::new();
    for (seen, entry) in entries.filter_entry(|it| it.depth() == 0 || wanted(it)).enumerate() {
        match entry {
            _ if seen > most => {
                let message =
                    format!("this takes in more than the limit of {most} files and folders");
                return Err(Error::new(message));
            }
            Ok(entry) => found.extend(Some(entry.into_path()).filter(|path| path.is_file())),
            // Skip a broken link, or a link that loops back to a parent folder.
            Err(error) if error.path().is_some_and(Path::is_symlink) && error.depth() > 0 => {}
            Err(error) => return Err(Error::new(error.to_string())),
        }
    }
    Ok(found)
}

/// Spark and its like leave markers, summaries and unfinished parts beside the data.
pub(super) fn is_hidden(name: &str) -> bool {
    let starts =
        ["_SUCCESS", "_committed_", "_started_"].iter().any(|start| name.starts_with(start));
    starts
        || name.starts_with('.')
        || ["_metadata", "_common_metadata", "_temporary", "__MACOSX"].contains(&name)
}

/// Splits `path` into its longest existing folder and the rest. The folder is meant literally, even
/// if its name has brackets.
fn split(path: &Path) -> (&Path, &Path) {
    let base = path.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(Path::new(""));
    (base, path.strip_prefix(base).unwrap_or(path))
}

/// Expands a glob with our own walk, as the glob library has no limit and follows link cycles.
fn matches(path: &Path) -> Result<Vec<PathBuf>> {
    let (base, rest) = split(path);
    let compile = |text: &OsStr| {
        Pattern::new(&text.to_string_lossy())
            .map_err(|error| Error::new(format!("this is not a glob: {}", error.msg)).in_file(path))
    };
    let whole = compile(rest.components().collect::<PathBuf>().as_os_str())?;
    let parts = rest.iter().map(compile).collect::<Result<Vec<_>>>()?;
    let fixed = parts.iter().take_while(|part| part.as_str() != "**").count();
    let options = MatchOptions {
        require_literal_separator: true,
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let may_lead_to_match = |entry: &DirEntry| {
        let fits =
            |part: &Pattern| part.matches_with(&entry.file_name().to_string_lossy(), options);
        parts[..fixed].get(entry.depth() - 1).map_or_else(|| parts[fixed..].iter().any(fits), fits)
    };
    let root = Path::new(".").join(base);
    let depth = if fixed == parts.len() { fixed } else { usize::MAX };
    let tree = WalkDir::new(&root).follow_links(true).max_depth(depth);
    let found = walk(tree, limits::FOLDER_ENTRIES, may_lead_to_match)
        .map_err(|error| error.in_file(path))?;
    let found = found.iter().filter_map(|file| file.strip_prefix(&root).ok());
    let is_marker = |name: &str| name.starts_with('_') && is_hidden(name);
    let found = found.filter(|file| {
        whole.matches_with(&file.to_string_lossy(), options)
            && !file.iter().any(|name| is_marker(&name.to_string_lossy()))
    });
    Ok(found.map(|file| base.join(file)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_stops_at_its_limit() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b", "c"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let within = |most| walk(WalkDir::new(&folder), most, |_| true);
        assert_eq!(within(3).unwrap().len(), 3);
        assert!(within(2).unwrap_err().message.contains("the limit of 2 files"));
    }

    #[test]
    #[cfg(unix)]
    fn a_glob_follows_links_but_not_in_circles() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for file in ["top.log", "runs/a.log", "runs/deep/b.log", "runs/.old/c.log", "runs/d.txt"] {
            std::fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            std::fs::write(at(file), "").unwrap();
        }
        for (link, to) in
            [("runs/up", ".."), ("runs/here", "."), ("runs/x.log", "gone"), ("to", "runs/deep")]
        {
            std::os::unix::fs::symlink(to, at(link)).unwrap();
        }
        for (glob, expected) in [
            ("**/*.log", &["runs/a.log", "runs/deep/b.log", "to/b.log", "top.log"][..]),
            ("*/*.log", &["runs/a.log", "to/b.log"]),
            ("r*/**/.old/?.log", &["runs/.old/c.log"]),
        ] {
            let expected: Vec<_> = expected.iter().map(|name| at(name)).collect();
            assert_eq!(files(&at(glob)).unwrap(), expected, "{glob}");
        }
    }
}
