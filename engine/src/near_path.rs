//! Guesses the file that a misspelt path was meant to name.

use std::fs;
use std::path::{Path, is_separator};

/// The most entries of a folder that are compared with a misspelt name.
const ENTRIES: usize = 20_000;

/// No file system has longer names, and comparing one would be slow.
const LONGEST_NAME: usize = 255;

/// The most near names that are tried for one part of a path.
const GUESSES: usize = 3;

/// Corrects each part of `written` that does not exist to a near name that does. The path starts at
/// `folder`, and must lead to something that `fits`. Returns `None` if it finds nothing to correct.
pub(crate) fn near_path(
    folder: &Path,
    written: &str,
    fits: &dyn Fn(&Path) -> bool,
) -> Option<String> {
    let folder = Path::new(".").join(folder);
    let mut found = corrections(&folder, "", written);
    found.retain(|near| near != written && fits(&folder.join(near)));
    found.into_iter().min_by_key(|near| distance(written, near))
}

/// The paths that go on from `start`, which exists, with a near name for each missing part of `rest`.
fn corrections(folder: &Path, start: &str, rest: &str) -> Vec<String> {
    let mut start = start.to_owned();
    let mut parts = rest.split_inclusive(is_separator).peekable();
    while let Some(part) = parts.next_if(|part| folder.join(format!("{start}{part}")).exists()) {
        start += part;
    }
    // A glob stands for many names, so it is not a misspelling of one.
    let Some(missing) = parts.next_if(|part| !part.contains(['*', '?', '['])) else {
        start.extend(parts);
        return vec![start];
    };
    let (name, rest) = (missing.trim_end_matches(is_separator), parts.collect::<String>());
    if name.len() > LONGEST_NAME {
        return Vec::new();
    }
    let entries = fs::read_dir(folder.join(&start)).into_iter().flatten().take(ENTRIES).flatten();
    let names = entries.filter_map(|it| it.file_name().into_string().ok());
    // Names that share only an extension are not near, so the extension does not count as length.
    let allowed = if name.split('.').next().is_some_and(|stem| stem.len() > 4) { 2 } else { 1 };
    let near = names.map(|other| (distance(name, &other), other)).filter(|it| it.0 <= allowed);
    let mut near: Vec<_> = near.collect();
    near.sort();
    let starts = near.iter().map(|(_, near)| format!("{start}{near}{}", &missing[name.len()..]));
    starts.take(GUESSES).flat_map(|start| corrections(folder, &start, &rest)).collect()
}

/// The number of letters that are added, dropped, changed or swapped. Their case does not count.
fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())
}
