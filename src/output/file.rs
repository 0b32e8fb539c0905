//! An output file, which is written atomically.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;
use spoor_engine::{Fault, describe};
use spoor_model::spelling::visible;

use super::endings::{self, Endings};
use super::guard;
use crate::signals::Draft;

pub(crate) struct OutputFile {
    path: PathBuf,
    is_gzip: bool,
}

impl OutputFile {
    /// Resolves a command's output argument to a file and a format. There is no file for standard
    /// output (`-`), and no format unless the extension implies one or a flag has `chosen` one.
    ///
    /// Call this before reading anything: from then on, reading this file stops the command.
    pub(crate) fn prepare<F: Copy + PartialEq>(
        argument: Option<&Path>,
        endings: &Endings<F>,
        chosen: Option<F>,
    ) -> Result<(Option<Self>, Option<F>), Fault> {
        let Some(path) = argument.filter(|path| path.as_os_str() != "-") else {
            return Ok((None, chosen));
        };
        let format = endings::format(path, endings, chosen)?;
        Ok((Some(Self { is_gzip: endings::is_gzip(path), ..Self::guarded(path)? }), format))
    }

    /// Like [`Self::prepare`], for a file whose extension does not choose its format.
    pub(crate) fn guarded(path: &Path) -> Result<Self, Fault> {
        let file = Self::unguarded(path);
        file.check_writable()?;
        guard::set_output(path);
        Ok(file)
    }

    /// A file that is not compared with the inputs: `fmt` rewrites its input, and `init` has none.
    pub(crate) fn unguarded(path: &Path) -> Self {
        Self { path: path.into(), is_gzip: false }
    }

    pub(crate) fn save(&self, content: impl AsRef<[u8]>) -> Result<(), Fault> {
        self.write(|file| {
            file.write_all(content.as_ref()).map_err(|error| Fault::new(describe(&error)))
        })
    }

    /// Lets `fill` write to a temporary file in the same folder, and then renames that over the
    /// file.
    pub(crate) fn write<T>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.check_writable()?;
        let failed = |error| self.io_fault(error);
        if self.is_stream() {
            let stream = File::options().append(true).open(&self.path).map_err(failed)?;
            return self.encode(&stream, fill);
        }
        let target = self.target().map_err(failed)?;
        let (file, draft) = Draft::create(folder_of(&target)).map_err(failed)?;
        if let Ok(existing) = fs::metadata(&target) {
            file.set_permissions(existing.permissions()).map_err(failed)?;
        }
        let value = self.encode(&file, fill)?;
        file.sync_all().and_then(|()| draft.move_to(&target)).map_err(failed)?;
        Ok(value)
    }

    fn encode<T>(
        &self,
        file: &File,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut plain = BufWriter::new(file);
        let (value, finished) = if self.is_gzip {
            let mut packed = GzEncoder::new(&mut plain, Compression::default());
            (fill(&mut packed), packed.try_finish())
        } else {
            (fill(&mut plain), Ok(()))
        };
        let value = value.map_err(|fault| self.fault(&fault.message).maybe_hint(fault.hint))?;
        finished.and_then(|()| plain.flush()).map_err(|error| self.io_fault(error))?;
        Ok(value)
    }

    /// Renaming a draft over the file would bypass the file's permissions, so they are checked
    /// here.
    fn check_writable(&self) -> Result<(), Fault> {
        let failed = |error| self.io_fault(error);
        match fs::metadata(&self.path) {
            Ok(metadata) if metadata.is_dir() => return Err(self.fault("it is a folder")),
            Ok(_) if self.is_stream() => return Ok(()),
            Ok(metadata) if metadata.permissions().readonly() => {
                return Err(self.fault("it is read-only").hint("make it writable to replace it"));
            }
            Ok(_) => _ = File::options().read(true).write(true).open(&self.path).map_err(failed)?,
            Err(_) => {}
        }
        let target = self.target().map_err(failed)?;
        if !folder_of(&target).exists() {
            return Err(self.fault("its folder does not exist"));
        }
        Draft::create(folder_of(&target)).map(drop).map_err(failed)
    }

    /// Whether it is a device, a pipe, or the file that an output stream is redirected to, as
    /// `/dev/stdout` can be. Replacing that file would lose what has been printed to it.
    fn is_stream(&self) -> bool {
        let is_redirection = || {
            let streams = [Handle::stdout(), Handle::stderr()];
            Handle::from_path(&self.path)
                .is_ok_and(|file| streams.iter().flatten().any(|it| *it == file))
        };
        fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file() || is_redirection())
    }

    /// The file behind any symbolic link, so that the link keeps pointing at it.
    fn target(&self) -> io::Result<PathBuf> {
        fs::canonicalize(&self.path).or_else(|_| std::path::absolute(&self.path))
    }

    fn fault(&self, cause: &str) -> Fault {
        Fault::new(format!("cannot write it: {cause}")).in_file(&self.path)
    }

    fn io_fault(&self, error: io::Error) -> Fault {
        self.fault(&describe(&error))
    }
}

/// The path, as a message shows it.
impl fmt::Display for OutputFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&visible(&self.path.to_string_lossy()))
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
