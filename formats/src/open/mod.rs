//! The first stage of reading: opens a path or a stream, unpacks any containers and decodes the
//! text.

mod excerpt;
mod file;
mod files;
mod hashes;
mod input;
mod listing;
mod magic;
mod names;
mod stamp;

use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

pub use excerpt::{Excerpt, excerpt, is_binary};
pub(crate) use file::{OpenFile, ProgressMeter};
pub use files::files;
use flate2::read::MultiGzDecoder;
pub(crate) use hashes::BlockHashes;
pub(crate) use input::{BLOCK, Chunk, Input, ResumePoint, breaks, last_line_end, uncoloured, utf8};
pub(crate) use listing::{DataFile, Files};
pub(crate) use magic::{Compression, is_parquet, is_zip};
pub(crate) use names::{extension, oldest_first, partitions, stem};
use spoor_model::{Budget, limits};
pub use stamp::Stamp;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::options::Options;

/// Files that users mistake for logs: their first bytes, what they are, and what to do.
const FOREIGN: [(&[u8], &str, &str); 11] = [
    (b"\xD0\xCF\x11\xE0", "an old or encrypted Excel workbook", "save it as .xlsx or CSV"),
    (b"\xFD7zXZ", "compressed with xz", UNPACK),
    (b"BZh9", "compressed with bzip2", UNPACK),
    (b"\x04\x22\x4D\x18", "compressed with lz4", UNPACK),
    (b"7z\xBC\xAF\x27\x1C", "a 7z archive", UNPACK),
    (b"SQLite format 3", "a SQLite database", "export the events as CSV, or an OCEL log as JSON"),
    (b"ARROW1", "an Arrow or Feather table", "save it as Parquet"),
    (b"Obj\x01", "an Avro table", "save it as Parquet"),
    (b"ElfFile\0", "a Windows event log", "export it as CSV"),
    (b"%PDF-", "a PDF document", "export the events as CSV"),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the data with `git lfs pull`"),
];
const UNPACK: &str = "unpack it; gzip, zstd and zip are read directly";

pub(crate) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub(crate) enum Source<'a> {
    File(&'a OpenFile),
    Stream(Box<dyn Read + 'a>),
}

/// A file's content, after any containers are unpacked.
pub(crate) enum Content<'a> {
    Text(Input<'a>),
    Binary(Binary, Box<dyn Seekable>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Binary {
    Parquet,
    Workbook,
}

pub(crate) struct Opener<'o> {
    pub(crate) options: &'o Options,
    pub(crate) budget: &'o Budget,
    /// Is called with each content, its path, and whether it is one of several files in an archive.
    pub(crate) visit: &'o mut dyn FnMut(Content<'_>, &Path, bool) -> Result<()>,
}

impl Opener<'_> {
    pub(crate) fn open(&mut self, source: Source<'_>, path: &Path) -> Result<()> {
        self.unpack(source, path, false, 0).map_err(|error| error.in_file(path))
    }

    fn unpack(
        &mut self,
        source: Source<'_>,
        path: &Path,
        is_part: bool,
        depth: usize,
    ) -> Result<()> {
        let (file, mut reader) = match source {
            Source::File(file) => (Some(file), Box::new(file.reader()) as Box<dyn Read>),
            Source::Stream(reader) => (None, reader),
        };
        let mut start = Vec::new();
        reader.by_ref().take(512).read_to_end(&mut start)?;
        let reader = Cursor::new(start.clone()).chain(reader);
        let inner: Box<dyn Read> = match (Compression::of(&start), &start[..]) {
            _ if depth > limits::ARCHIVE_DEPTH => {
                let limit = limits::ARCHIVE_DEPTH;
                return Err(Error::new(format!("archives are nested past the limit of {limit}")));
            }
            (Some(Compression::Gzip), _) => Box::new(MultiGzDecoder::new(reader)),
            (Some(Compression::Zstd), _) => Box::new(zstd::Decoder::new(reader)?),
            (_, start) if is_zip(start) => {
                return self.zip(seekable(file, reader)?, path, is_part, depth);
            }
            (_, start) if is_parquet(start) => {
                let content = Content::Binary(Binary::Parquet, seekable(file, reader)?);
                return (self.visit)(content, path, is_part);
            }
            _ => {
                refuse_foreign(&start)?;
                let encoding = self.options.encoding.or_else(|| input::declared_encoding(&start));
                let input = Input::new(reader, encoding, file, self.budget.clone())?;
                return (self.visit)(Content::Text(input), path, is_part);
            }
        };
        self.unpack(Source::Stream(inner), path, is_part, depth + 1)
    }

    /// Opens a zip file as a workbook, or else as an archive, which is read like a folder.
    fn zip(
        &mut self,
        file: Box<dyn Seekable>,
        path: &Path,
        is_part: bool,
        depth: usize,
    ) -> Result<()> {
        let damaged = |error| Error::new(format!("this zip archive cannot be read: {error}"));
        let mut archive = ZipArchive::new(file).map_err(damaged)?;
        if archive.decompressed_size().is_some_and(|size| size > limits::DATA_BYTES.into()) {
            return Err(Error::too_large());
        }
        let has = |name| archive.index_for_name(name).is_some();
        if has("xl/workbook.xml") {
            return (self.visit)(
                Content::Binary(Binary::Workbook, archive.into_inner()),
                path,
                is_part,
            );
        } else if has("[Content_Types].xml") || has("mimetype") {
            return Err(Error::new("this file is an office document, but no .xlsx workbook")
                .hint("save the sheet as .xlsx or CSV"));
        }
        let names = archive.file_names().map(|name| name.map(String::from).map_err(damaged));
        let mut names = names.collect::<Result<Vec<_>>>()?;
        names.retain(|name| !name.ends_with('/') && !name.split('/').any(files::is_hidden));
        names.sort_unstable();
        if names.is_empty() {
            return Err(Error::new("this archive holds no files"));
        }
        for name in &names {
            let (entry, path) =
                (archive.by_name(name).map_err(damaged)?, path.join(name.trim_start_matches('/')));
            self.unpack(
                Source::Stream(Box::new(entry)),
                &path,
                is_part || names.len() > 1,
                depth + 1,
            )
            .map_err(|error| error.in_file(&path))?;
        }
        Ok(())
    }
}

/// Gives random access, for formats whose index is at the end. A stream is read into memory.
fn seekable(file: Option<&OpenFile>, stream: impl Read) -> Result<Box<dyn Seekable>> {
    if let Some(file) = file {
        return Ok(Box::new(file.reader()));
    }
    let mut bytes = Vec::new();
    stream.take(limits::DATA_BYTES + 1).read_to_end(&mut bytes)?;
    match bytes.len() as u64 > limits::DATA_BYTES {
        true => Err(Error::too_large()),
        false => Ok(Box::new(io::Cursor::new(bytes))),
    }
}

fn refuse_foreign(start: &[u8]) -> Result<()> {
    let is_tar = start.get(257..262) == Some(b"ustar".as_slice()) && start[..257].contains(&0);
    let (_, what, hint) = match FOREIGN.iter().find(|(magic, ..)| start.starts_with(magic)) {
        Some(&found) => found,
        None if is_tar => (&[][..], "a tar archive", UNPACK),
        None => return Ok(()),
    };
    Err(Error::new(format!("this file is {what}, which Spoor does not read")).hint(hint))
}
