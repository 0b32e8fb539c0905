//! The Parquet library trusts the sizes in a file, and allocates any amount of memory. These guards
//! check the sizes first, so that a damaged file gives an error.

use std::io::{self, BufReader, Read, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};
use spoor_model::limits;

use crate::open::Seekable;

/// The largest uncompressed size of a page.
const PAGE_BYTES: u64 = 2 * limits::RECORD_BYTES as u64;

/// A file that several threads can read. It checks each page's declared size against the limit.
#[derive(Clone)]
pub(super) struct CheckedFile {
    file: Arc<Mutex<Box<dyn Seekable>>>,
    length: u64,
    position: u64,
}

impl CheckedFile {
    pub(super) fn new(mut file: Box<dyn Seekable>) -> io::Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        Ok(Self { file: Arc::new(Mutex::new(file)), length, position: 0 })
    }

    fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for CheckedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for CheckedFile {
    type T = BufReader<Self>;

    /// The library reads each page header through this. A header starts with the page's type and
    /// size.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut reader = BufReader::with_capacity(256, self.at(start));
        if let [0x15, _, 0x15, rest @ ..] = io::BufRead::fill_buf(&mut reader)?
            && Reader(rest).varint().is_none_or(|zigzag| zigzag / 2 > PAGE_BYTES)
        {
            return Err(too_large());
        }
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a part of it lies past its end".into()));
        }
        let mut bytes = vec![0; length];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// A page reader that rejects pages which declare more values than they can hold.
pub(super) struct CheckedPages {
    pub(super) pages: Box<dyn PageReader>,
    /// Whether the column is optional, so that a page starts with definition levels.
    pub(super) has_levels: bool,
}

impl CheckedPages {
    fn is_plausible(&self, page: &Page) -> Option<()> {
        let (mut bytes, count) = (Reader(page.buffer()), u64::from(page.num_values()));
        let lists = match page.encoding() {
            _ if page.is_dictionary_page() => {
                return (count <= bytes.0.len() as u64 && count <= PAGE_BYTES / 16).then_some(());
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        let levels = match page {
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                u64::from(*def_levels_byte_len) + u64::from(*rep_levels_byte_len)
            }
            _ if self.has_levels => u32::from_le_bytes(bytes.take(4)?.try_into().ok()?).into(),
            _ => 0,
        };
        bytes.take(levels)?;
        (0..lists).try_for_each(|_| bytes.pass_lengths(count.min(PAGE_BYTES / 16)))
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(page) if self.is_plausible(&page).is_none() => Err(too_large()),
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

fn too_large() -> ParquetError {
    ParquetError::General("a page announces more than it can hold".into())
}

/// A cursor over the remaining bytes.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    fn varint(&mut self) -> Option<u64> {
        let last = self.0.iter().take(10).position(|&byte| byte < 0x80)?;
        let bytes = self.take(last as u64 + 1)?;
        Some(bytes.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 0x7F)))
    }

    /// Skips a DELTA_BINARY_PACKED list. Returns `None` if it has more than `most` values.
    fn pass_lengths(&mut self, most: u64) -> Option<()> {
        let (block, parts, count) = (self.varint()?, self.varint()?, self.varint()?);
        let per_part = block.checked_div(parts).filter(|&values| values > 0 && count <= most)?;
        self.varint()?;
        let mut left = count.saturating_sub(1);
        while left > 0 {
            self.varint()?;
            for &width in self.take(parts)? {
                if left > 0 {
                    self.take(per_part.checked_mul(width.into())? / 8)?;
                    left = left.saturating_sub(per_part);
                }
            }
        }
        Some(())
    }
}
