//! Recognises a file after it has been renamed, or after a restart.

use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// How many bytes at a file's start identify it. They must reach past a wide header.
pub(super) const START_BYTES: usize = 16 << 10;

/// How many bytes before the read position are compared to check that a file was only appended to.
pub(super) const END_BYTES: usize = 1 << 10;

/// The length and hash of some bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub(super) length: usize,
    hash: u64,
}

/// An id that a file keeps when it is renamed. A new file may reuse the id of a deleted file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Identity(u64, u64);

/// The metadata that changes when a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileStamp {
    pub(super) length: u64,
    /// In nanoseconds since 1970.
    pub(super) modified: u64,
}

impl Fingerprint {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len(), hash: xxh3_64(bytes) }
    }

    /// Whether `bytes` start with the fingerprinted bytes.
    pub(super) fn starts(self, bytes: &[u8]) -> bool {
        self.length == 0 || bytes.get(..self.length).is_some_and(|start| Self::of(start) == self)
    }
}

impl Identity {
    #[cfg(unix)]
    pub(super) fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(metadata.dev(), metadata.ino())
    }

    #[cfg(not(unix))]
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self(0, metadata.created().map_or(0, nanos))
    }
}

impl FileStamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), modified: metadata.modified().map_or(0, nanos) }
    }

    pub(super) fn age(self) -> std::time::Duration {
        std::time::Duration::from_nanos(nanos(SystemTime::now()).saturating_sub(self.modified))
    }
}

fn nanos(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}
