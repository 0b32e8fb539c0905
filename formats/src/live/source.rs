//! The bytes of a file that grows, after decompression.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use spoor_model::limits;

use super::fingerprint::{END_BYTES, FileStamp, Identity, START_BYTES};
use crate::error::Result;
use crate::open::Compression;

/// The result of asking a source for more bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadStatus {
    /// Some bytes were read.
    More,
    /// No bytes are available yet.
    Waiting,
    Ended,
    /// The file no longer holds what has been read from it.
    Truncated,
}

pub(super) trait Source: Send {
    /// Appends about `most` bytes to `bytes`, or fewer if more would mean waiting.
    fn read(&mut self, bytes: &mut Vec<u8>, most: usize) -> Result<ReadStatus>;

    /// Moves to `offset`. Returns false if the source cannot seek.
    fn seek(&mut self, _offset: u64) -> bool {
        false
    }

    /// Waits for `longest`, or until more data arrives if the source can detect that.
    fn wait(&mut self, longest: Duration) {
        std::thread::sleep(longest);
    }
}

/// An open file. The handle stays valid if the file is renamed or deleted.
#[derive(Clone)]
pub(super) struct Handle(Arc<File>);

/// A reader with its own offset, so that several readers can share one file.
struct FileReader {
    file: Handle,
    offset: u64,
}

struct Plain {
    file: Handle,
    offset: u64,
    /// The bytes just before `offset`, which are compared to detect truncation.
    end: Vec<u8>,
}

struct Compressed {
    reader: Box<dyn Read + Send>,
    /// Whether the file should be complete. If not, an early end means that it is still being
    /// written.
    is_complete: bool,
    is_cut_short: bool,
}

impl Handle {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(|file| Self(file.into()))
    }

    pub(super) fn identity(&self) -> io::Result<Identity> {
        Ok(Identity::of(&self.0.metadata()?))
    }

    pub(super) fn stamp(&self) -> io::Result<FileStamp> {
        Ok(FileStamp::of(&self.0.metadata()?))
    }

    /// Reads the file's first bytes. `None` if it is compressed and too little has been written
    /// yet.
    pub(super) fn start(&self) -> io::Result<Option<Vec<u8>>> {
        let mut start = Vec::new();
        let read = |(reader, _): (Box<dyn Read + Send>, _)| {
            reader.take(START_BYTES as u64).read_to_end(&mut start)
        };
        match self.unpacked().and_then(read) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            outcome => outcome.map(|_| Some(start)),
        }
    }

    /// Returns a source that reads from the file's start, and whether the file is compressed.
    pub(super) fn source(&self, is_complete: bool) -> io::Result<(Box<dyn Source>, bool)> {
        Ok(match self.unpacked()? {
            (reader, true) => {
                (Box::new(Compressed { reader, is_complete, is_cut_short: false }), true)
            }
            _ => (Box::new(Plain { file: self.clone(), offset: 0, end: Vec::new() }), false),
        })
    }

    fn unpacked(&self) -> io::Result<(Box<dyn Read + Send>, bool)> {
        unpacked(Box::new(self.reader(0)))
    }

    fn reader(&self, offset: u64) -> FileReader {
        FileReader { file: self.clone(), offset }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file.0;
        file.seek(SeekFrom::Start(self.offset))?;
        file.read(buffer).inspect(|&count| self.offset += count as u64)
    }
}

impl Source for Plain {
    fn read(&mut self, bytes: &mut Vec<u8>, most: usize) -> Result<ReadStatus> {
        let (before, mut end) = (bytes.len(), Vec::with_capacity(self.end.len()));
        let mut file = &*self.file.0;
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.take(most as u64).read_to_end(bytes)?;
        // This is checked after reading, since the file can be truncated and rewritten at any
        // moment.
        file.seek(SeekFrom::Start(self.offset - self.end.len() as u64))?;
        file.take(self.end.len() as u64).read_to_end(&mut end)?;
        if end != self.end {
            bytes.truncate(before);
            return Ok(ReadStatus::Truncated);
        }
        self.offset += count as u64;
        self.end.extend(&bytes[bytes.len() - count.min(END_BYTES)..]);
        self.end.drain(..self.end.len().saturating_sub(END_BYTES));
        Ok(if count > 0 { ReadStatus::More } else { ReadStatus::Waiting })
    }

    fn seek(&mut self, offset: u64) -> bool {
        (self.offset, self.end) = (offset, Vec::new());
        true
    }
}

impl Source for Compressed {
    fn read(&mut self, bytes: &mut Vec<u8>, most: usize) -> Result<ReadStatus> {
        let before = bytes.len();
        if !self.is_cut_short {
            match self.reader.by_ref().take(most as u64).read_to_end(bytes) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof && !self.is_complete => {
                    self.is_cut_short = true
                }
                outcome => _ = outcome?,
            }
        }
        Ok(match bytes.len() > before {
            true => ReadStatus::More,
            false if self.is_cut_short => ReadStatus::Waiting,
            false => ReadStatus::Ended,
        })
    }
}

/// Removes any layers of gzip or zstd, and says whether there were any. It waits only for the bytes
/// that it needs to detect the compression.
pub(super) fn unpacked(
    mut reader: Box<dyn Read + Send>,
) -> io::Result<(Box<dyn Read + Send>, bool)> {
    for depth in 0..limits::ARCHIVE_DEPTH {
        let mut start = Vec::new();
        while matches!(
            start[..],
            [] | [0x1F | 0x28 | 0x50..=0x5F]
                | [0x28, 0xB5]
                | [0x28, 0xB5, 0x2F]
                | [_, 0x2A]
                | [_, 0x2A, 0x4D]
        ) && reader.by_ref().take(1).read_to_end(&mut start)? > 0
        {}
        let whole = Cursor::new(start.clone()).chain(reader);
        reader = match Compression::of(&start) {
            Some(Compression::Gzip) => Box::new(MultiGzDecoder::new(whole)),
            Some(Compression::Zstd) => Box::new(zstd::Decoder::new(whole)?),
            None => return Ok((Box::new(whole), depth > 0)),
        };
    }
    Ok((reader, true))
}
