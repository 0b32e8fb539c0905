//! Reads a file on disk up to the length that it had when first opened. A writer may still append.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use encoding_rs::{Encoding, UTF_8};
use spoor_model::Budget;

use crate::error::{Error, Result};

/// A file that was modified this recently may end in the middle of a record.
const RECENT: Duration = Duration::from_secs(60);

/// How many bytes at a file's end are compared to check that it was only appended to.
const TAIL: u64 = 1024;

/// The part of a file that was read. Reading the same extent again gives the same rows.
#[derive(Debug)]
pub(crate) struct Extent {
    pub(crate) length: u64,
    modified: Option<SystemTime>,
    tail: Vec<u8>,
    pub(crate) is_recent: bool,
    /// Whether the file had grown when the first read reached its end.
    has_grown: OnceLock<bool>,
}

pub(crate) struct OpenFile {
    file: Arc<Mutex<File>>,
    meter: Arc<ProgressMeter>,
    pub(crate) extent: Arc<Extent>,
}

/// Reports the share of the files' bytes that has been read.
pub(crate) struct ProgressMeter {
    budget: Budget,
    done: AtomicU64,
}

/// A reader with its own position, so that several readers can share one file.
pub(super) struct FileReader {
    file: Arc<Mutex<File>>,
    meter: Arc<ProgressMeter>,
    position: u64,
    length: u64,
}

impl OpenFile {
    /// `extent` comes from an earlier read, if there was one.
    pub(crate) fn new(
        file: File,
        extent: Option<Arc<Extent>>,
        meter: Arc<ProgressMeter>,
    ) -> Result<Self> {
        let extent = extent.map_or_else(|| Extent::of(&file).map(Arc::new), Ok)?;
        Ok(Self { file: Arc::new(Mutex::new(file)), meter, extent })
    }

    pub(super) fn reader(&self) -> FileReader {
        let (file, meter) = (Arc::clone(&self.file), Arc::clone(&self.meter));
        FileReader { file, meter, position: 0, length: self.extent.length }
    }

    /// The length of the file's UTF-8 byte-order mark, or 0. `None` if it has a UTF-16 mark.
    pub(super) fn utf8_mark(&self) -> Option<u64> {
        let mut start = Vec::new();
        self.reader().take(3).read_to_end(&mut start).ok()?;
        let mark = Encoding::for_bom(&start);
        mark.map_or(Some(0), |(encoding, length)| (encoding == UTF_8).then_some(length as u64))
    }

    /// Whether a writer has appended to the file since it was opened. The first answer is cached.
    pub(super) fn has_grown(&self) -> bool {
        let length = || lock(&self.file).metadata().map_or(0, |data| data.len());
        *self.extent.has_grown.get_or_init(|| length() > self.extent.length)
    }

    pub(super) fn length(&self) -> u64 {
        self.extent.length
    }

    pub(super) fn is_recent(&self) -> bool {
        self.extent.is_recent
    }

    /// Returns an error if the file has changed in any way other than by growing.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        let (file, before) = (lock(&self.file), &self.extent);
        let now = file.metadata()?;
        let is_same = match now.len() > before.length {
            true => tail(&file, before.length)? == before.tail,
            false => (now.len(), now.modified().ok()) == (before.length, before.modified),
        };
        is_same.then_some(()).ok_or_else(changed)
    }
}

pub(super) fn changed() -> Error {
    Error::new("the file changed while it was read")
        .hint("try again when it is complete, or read a copy")
}

impl Extent {
    pub(crate) fn of(file: &File) -> io::Result<Self> {
        let data = file.metadata()?;
        let modified = data.modified().ok();
        Ok(Self {
            length: data.len(),
            modified,
            tail: tail(file, data.len())?,
            is_recent: modified.is_some_and(|time| time.elapsed().unwrap_or_default() < RECENT),
            has_grown: OnceLock::new(),
        })
    }
}

/// Reads the bytes of `file` just before the offset `length`.
pub(super) fn tail(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL)))?;
    file.take(length.min(TAIL)).read_to_end(&mut bytes).map(|_| bytes)
}

fn lock(file: &Mutex<File>) -> std::sync::MutexGuard<'_, File> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ProgressMeter {
    pub(crate) fn new(budget: &Budget, bytes: u64) -> Arc<Self> {
        Arc::new(Self { budget: budget.clone().with_work(bytes), done: AtomicU64::new(0) })
    }

    fn add(&self, bytes: u64) {
        let before = self.done.fetch_add(bytes, Relaxed);
        if (before + bytes) >> 18 > before >> 18 {
            self.budget.report(before + bytes, None);
        }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        let count = (&*file).take(self.length.saturating_sub(self.position)).read(buffer)?;
        drop(file);
        self.position += count as u64;
        self.meter.add(count as u64);
        Ok(count)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.position)
    }
}
