//! Lines of a log that an editor cannot open by itself, because the log is compressed or not text.

use std::fs::File;
use std::io::{BufRead, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use spoor_model::Budget;

use super::{
    Binary, Compression, Content, Input, OpenFile, Opener, ProgressMeter, Source, is_parquet,
    is_zip,
};
use crate::error::{Error, Result};
use crate::options::Options;

/// A line is cut after this many bytes.
const LINE_BYTES: usize = 10_000;

/// What [`excerpt`] found in a log.
#[derive(Debug, PartialEq, Eq)]
pub enum Excerpt {
    /// The lines with their numbers, and whether more follow. A line that was cut ends in `…`.
    Text {
        lines: Vec<(u32, String)>,
        has_more: bool,
    },
    Parquet,
    Workbook,
}

/// Whether `path` is a compressed file, a Parquet table, a workbook, or a zip archive or a file in one.
pub fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read =
        open_outermost(path).and_then(|(file, _)| Ok(file.take(8).read_to_end(&mut start)?));
    read.is_ok() && (Compression::of(&start).is_some() || is_zip(&start) || is_parquet(&start))
}

/// Decompresses a log, and returns its first line and the `wanted` lines, which count from 1.
/// `path` can lead into a zip archive. The path of the archive itself stands for its first file.
///
/// # Errors
/// If the log cannot be read, or if `budget` is cancelled.
pub fn excerpt(
    path: &Path,
    wanted: RangeInclusive<u32>,
    budget: &Budget,
) -> Result<Excerpt, Error> {
    let (file, outermost) = open_outermost(path)?;
    let file = OpenFile::new(file, None, ProgressMeter::new(budget, u64::MAX))?;
    let mut found = None;
    let mut visit = |content: Content<'_>, inner: &Path, _| {
        if found.is_none() && inner.starts_with(path) {
            found = Some(match content {
                Content::Text(mut input) => text(&mut input, &wanted)?,
                Content::Binary(Binary::Parquet, _) => Excerpt::Parquet,
                Content::Binary(Binary::Workbook, _) => Excerpt::Workbook,
            });
        }
        Ok(())
    };
    let opened = Opener { options: &Options::default(), budget, visit: &mut visit }
        .open(Source::File(&file), outermost);
    // A fault in a later file of the archive does not matter here.
    found.ok_or_else(|| opened.err().unwrap_or_else(|| Error::new("the archive has no such file")))
}

/// Opens the regular file at `path`, or else the archive that `path` leads into.
fn open_outermost(path: &Path) -> Result<(File, &Path)> {
    let outermost = path.ancestors().find(|path| path.is_file());
    let outermost = outermost.ok_or_else(|| Error::new("there is no such file"))?;
    Ok((File::open(outermost)?, outermost))
}

fn text(input: &mut Input<'_>, wanted: &RangeInclusive<u32>) -> Result<Excerpt> {
    let mut lines = Vec::new();
    for number in 1..=*wanted.end() {
        if input.fill_buf()?.is_empty() {
            break;
        } else if number == 1 || wanted.contains(&number) {
            let bytes = read_line(input, LINE_BYTES + 1)?;
            let mut line = String::from_utf8_lossy(&bytes[..bytes.len().min(LINE_BYTES)]);
            if bytes.len() > LINE_BYTES {
                line += "…";
            }
            // An editor would start a new line at a carriage return.
            lines.push((number, line.trim_end_matches('\r').replace('\r', " ")));
        } else {
            read_line(input, 0)?;
        }
    }
    Ok(Excerpt::Text { lines, has_more: !input.fill_buf()?.is_empty() })
}

/// Reads past the next line break, and returns at most `limit` of the bytes before it.
fn read_line(input: &mut Input<'_>, limit: usize) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    loop {
        input.end_record();
        let rest = input.fill_buf()?;
        let end = memchr::memchr(b'\n', rest);
        let length = end.unwrap_or(rest.len());
        line.extend_from_slice(&rest[..length.min(limit - line.len())]);
        input.consume(length + usize::from(end.is_some()));
        if end.is_some() || length == 0 {
            return Ok(line);
        }
    }
}
