//! Interprets a file's path: its extension, its position in a rotated log, and its partition.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use regex::Regex;

/// Matches the suffixes of logrotate and similar tools: `.1`, `-20240502` or `.2024-05-02`.
static ROTATED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?:\.([0-9]{1,4})|[-._]([0-9]{4}-?[0-9]{2}-?[0-9]{2}[-_.T0-9]*))$")
        .expect("the expression is valid")
});

/// The file's name, without a compression extension.
fn unpacked_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.rsplit_once('.') {
        Some((rest, "gz" | "GZ" | "zst" | "zstd")) => rest.into(),
        _ => name.into(),
    }
}

/// The file's name without its extensions. It names a trace that is a whole file.
pub(crate) fn stem(path: &Path) -> String {
    let name = unpacked_name(path);
    name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem).into()
}

/// The file's extension in lower case, ignoring compression and rotation suffixes.
pub(crate) fn extension(path: &Path) -> Option<String> {
    let name = unpacked_name(path);
    let name = ROTATED.captures(&name).and_then(|it| it.get(1)).map_or(&*name, |it| it.as_str());
    Some(name.rsplit_once('.')?.1.to_ascii_lowercase())
}

/// Pairs each file with the log that it is a rotated part of, if any. The parts of one log are
/// grouped together, from the oldest to the current part.
pub(crate) fn oldest_first(paths: Vec<PathBuf>) -> Vec<(PathBuf, Option<PathBuf>)> {
    let present: hashbrown::HashSet<_> = paths.iter().cloned().collect();
    let mut files = Vec::new();
    // For each log, the index of its first file and its number of files.
    let mut logs: HashMap<PathBuf, (usize, usize)> = HashMap::new();
    for (index, path) in paths.into_iter().enumerate() {
        let name = unpacked_name(&path);
        // Without an extension or a current file, `run.1` and `run.2` are two runs.
        let is_log =
            |name: &str| name.contains('.') || present.contains(&path.with_file_name(name));
        let (log, age) = match ROTATED.captures(&name).filter(|parts| is_log(&parts[1])) {
            Some(parts) => {
                let number = parts.get(2).and_then(|it| it.as_str().parse::<u32>().ok());
                let date = parts.get(3).map(|it| it.as_str().to_owned());
                (path.with_file_name(&parts[1]), (false, Reverse(number), date))
            }
            None => (path.clone(), (true, Reverse(None), None)),
        };
        let (first, count) = logs.entry(log.clone()).or_insert((index, 0));
        *count += 1;
        files.push(((*first, age), path, log));
    }
    files.sort();
    files.into_iter().map(|(_, path, log)| (path, (logs[&log].1 > 1).then_some(log))).collect()
}

/// The columns that Hive partition folders, such as `region=eu`, give to `file`. Folders that
/// `root` names literally are ignored.
pub(crate) fn partitions(file: &Path, root: &Path) -> Vec<(String, String)> {
    let shared = file.iter().zip(root).take_while(|(ours, theirs)| ours == theirs).count();
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = file.parent().into_iter().flatten().skip(shared);
    let pairs = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    pairs
        .map(|(name, value)| {
            (decoded(name), decoded(value).replace("__HIVE_DEFAULT_PARTITION__", ""))
        })
        .collect()
}
