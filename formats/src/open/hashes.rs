//! Checks whether a file still starts with the bytes that it had before.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

/// The size of a hashed block.
const BLOCK: u64 = 1 << 17;

/// A file up to this long is compared in full every time.
const ALWAYS_COMPARED: u64 = 64 << 20;

/// After a longer file is compared in full, only its ends are compared for this many times as long
/// as the full comparison took.
const REST_FACTOR: u32 = 20;

pub(crate) struct BlockHashes {
    length: u64,
    /// The hash of each block. The last block may be short.
    hashes: Vec<u64>,
    /// When the whole file is to be compared again.
    due: Instant,
}

impl BlockHashes {
    /// Hashes the first `length` bytes of `file`.
    pub(crate) fn new(file: &File, length: u64) -> io::Result<Self> {
        let started = Instant::now();
        let hashes = hashes(file, 0..length)?;
        Ok(Self { length, hashes, due: next_due(started) })
    }

    /// Extends the hashes to the first `length` bytes of `file`. Returns `None` if the bytes hashed
    /// before have changed. `looks_appended` says that it is the same file and has grown.
    pub(crate) fn extended(
        mut self,
        file: &File,
        length: u64,
        looks_appended: bool,
    ) -> io::Result<Option<Self>> {
        if length < self.length {
            return Ok(None);
        }
        // The new part is hashed before the old part is checked, so that no edit in between is
        // missed.
        let whole_blocks = self.length / BLOCK;
        let new = hashes(file, whole_blocks * BLOCK..length)?;
        let started = Instant::now();
        let is_same = if looks_appended && self.length > ALWAYS_COMPARED && started < self.due {
            self.matches(file, 0..BLOCK)?
                && self.matches(file, (whole_blocks - 1) * BLOCK..self.length)?
        } else {
            let is_same = self.matches(file, 0..self.length)?;
            self.due = next_due(started);
            is_same
        };
        self.hashes.splice(whole_blocks as usize.., new);
        Ok(is_same.then_some(Self { length, ..self }))
    }

    fn matches(&self, file: &File, bytes: Range<u64>) -> io::Result<bool> {
        let first = (bytes.start / BLOCK) as usize;
        Ok(self.hashes[first..].starts_with(&hashes(file, bytes)?))
    }
}

fn next_due(started: Instant) -> Instant {
    Instant::now() + started.elapsed() * REST_FACTOR
}

/// Hashes each block in `bytes`, which must start at a block boundary.
fn hashes(mut file: &File, bytes: Range<u64>) -> io::Result<Vec<u64>> {
    file.seek(SeekFrom::Start(bytes.start))?;
    let mut buffer = vec![0; BLOCK as usize];
    let hash = |start: u64| {
        let block = &mut buffer[..BLOCK.min(bytes.end - start) as usize];
        file.read_exact(block).map(|()| xxh3_64(block))
    };
    bytes.clone().step_by(BLOCK as usize).map(hash).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_long_file_is_compared_at_its_ends_and_now_and_then_in_full() {
        let (file, length) = (tempfile::tempfile().unwrap(), ALWAYS_COMPARED + 10);
        file.set_len(length + 5).unwrap();
        let hashes = BlockHashes::new(&file, length).unwrap().hashes;
        let write = |at, byte| {
            (&file).seek(SeekFrom::Start(at)).and_then(|_| (&file).write_all(&[byte])).unwrap()
        };
        let notices = |edit: u64, rest: u64, looks_appended| {
            let due = Instant::now() + Duration::from_secs(rest);
            let before = BlockHashes { length, hashes: hashes.clone(), due };
            write(edit, 1);
            let after = before.extended(&file, length + 5, looks_appended).unwrap();
            write(edit, 0);
            after.is_none()
        };
        assert!(notices(0, 3600, true) && notices(length - 1, 3600, true));
        assert!(notices(length / 2, 0, true) && notices(length / 2, 3600, false));
        assert!(!notices(length / 2, 3600, true) && !notices(length, 0, true));
    }
}
