//! A read-only copy of Declare's templates, so that any editor can open their definitions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

/// The path of a file in the user's own cache folder that holds `text`. It is written if need be.
pub(super) fn copy(text: &str) -> Option<PathBuf> {
    let folder = cache_folder()?.join("spoor").join(env!("CARGO_PKG_VERSION"));
    let path = folder.join("declare-templates.spoor");
    if !fs::read(&path).is_ok_and(|found| found == text.as_bytes())
        && let Err(error) = write(&folder, &path, text)
    {
        eprintln!("cannot write {}: {error}", path.display());
        return None;
    }
    Some(path)
}

/// Writes a new file and renames it, so that another server never reads half of it.
fn write(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    // Windows does not rename onto a read-only file.
    _ = fs::remove_file(path);
    let file = file.persist(path)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    file.set_permissions(permissions)
}

fn cache_folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let folders =
        [env::var_os(variable).map(PathBuf::from), env::home_dir().map(|it| it.join(in_home))];
    folders.into_iter().flatten().find(|folder| folder.is_absolute())
}
