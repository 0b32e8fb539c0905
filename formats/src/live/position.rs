//! How far a log has been read, and all that is needed to go on from there.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use spoor_model::Nanos;

use super::fingerprint::{Fingerprint, Identity, Stamp};
use super::held::Held;
use crate::decimal::{Convention, Evidence};
use crate::error::{Error, Topic};
use crate::time::RunningTimes;

/// A place in a log, from which a new [`Tail`](super::Tail) with the same path and options goes on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub(super) series: Vec<(SeriesState, Vec<FileState>)>,
    pub(super) shared: Shared,
    pub(super) questions: Vec<(Topic, Message)>,
    pub(super) export: ExportState,
}

/// What an export of spans has shown so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ExportState {
    pub(super) held: Held,
    /// For the stream of whole traces, once there has been one.
    pub(super) series: Option<SeriesState>,
    /// The latest time that has been read since the log was last quiet.
    pub(super) latest: Option<Nanos>,
    pub(super) has_spans: bool,
    /// Whether log records have been given out.
    pub(super) has_given_records: bool,
}

/// What holds for all the files of a log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shared {
    /// How many streams there have been.
    pub(super) streams: u32,
    /// How many traces the `trace_separator` option has made.
    pub(super) marked_traces: u64,
    /// Whether the files are the parts of a Parquet dataset.
    pub(super) is_dataset: bool,
    pub(super) other_lines: u64,
    pub(super) convention: Convention,
    /// What has been found and not yet returned.
    pub(super) pending: VecDeque<Pending>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Pending {
    BadLine(Message),
    Notice(Message),
    StreamEnded(u32),
}

/// An [`Error`] as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Message {
    path: Option<OsString>,
    line: Option<u32>,
    text: String,
    hint: Option<String>,
}

/// What passes from one part of a rotated log to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SeriesState {
    /// The name that the part being written has.
    #[serde(with = "any_path")]
    pub(super) path: PathBuf,
    pub(super) stream: u32,
    /// The name for the trace of the events that are in no case.
    pub(super) name: String,
    pub(super) has_ended: bool,
    pub(super) times: RunningTimes,
    /// If it is an export of spans, the latest time in the lines that were read last.
    pub(super) span_time: Option<Nanos>,
    /// By attribute, how its numbers are written.
    pub(super) numbers: BTreeMap<String, Evidence>,
    /// The last header, for a part that has none.
    pub(super) header: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileState {
    /// Where it was last seen.
    #[serde(with = "any_path")]
    pub(super) path: PathBuf,
    /// None once it is gone.
    pub(super) identity: Option<Identity>,
    pub(super) stamp: Stamp,
    /// Of its first bytes, after decompression.
    pub(super) start: Fingerprint,
    /// When it had last been written, at the time that its start was noted.
    pub(super) start_modified: u64,
    pub(super) status: Status,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Status {
    Followed,
    Finished,
    /// It holds what another file does, and is not read.
    Copy,
}

/// How far a file's text has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) next: Offset,
    /// Of the text just before that.
    pub(super) before: Fingerprint,
    /// Where the text starts that the format and the schema are chosen by, and its length. That is 0
    /// until they have been.
    pub(super) head: Offset,
    pub(super) head_bytes: usize,
    /// Its header, or until it has shown one, that of the part before.
    pub(super) header: Option<String>,
    /// The number of the marked trace that the next line is in, if that has begun.
    pub(super) trace: Option<u64>,
    /// Whether the rest of a line that is too long is still to come.
    pub(super) is_skipping: bool,
}

/// An amount of text, in UTF-8.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Offset {
    pub(super) bytes: u64,
    pub(super) lines: u64,
}

impl From<Error> for Message {
    fn from(Error { path, line, message, hint, .. }: Error) -> Self {
        Self { path: path.map(Into::into), line, text: message, hint }
    }
}

impl From<Message> for Error {
    fn from(Message { path, line, text, hint }: Message) -> Self {
        Self { path: path.map(Into::into), line, message: text, hint, survey: None }
    }
}

/// Serde refuses a path that is not UTF-8, but takes the same as a string of the system's.
mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(out)
    }

    pub(super) fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(Into::into)
    }
}
