//! The saved state of a followed log: how far it has been read, and all that is needed to resume.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use spoor_model::Nanos;

use super::fingerprint::{FileStamp, Fingerprint, Identity};
use super::span_buffer::SpanBuffer;
use crate::decimal::{Evidence, NumberFormat};
use crate::error::{Error, Topic};
use crate::time::RunningTimes;

/// A position in a log, from which a new [`Tail`](super::Tail) with the same path and options
/// resumes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub(super) series: Vec<(SeriesState, Vec<FileState>)>,
    pub(super) shared: Shared,
    pub(super) questions: Vec<(Topic, Message)>,
    pub(super) export: ExportState,
}

/// The saved state of an export of spans.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ExportState {
    pub(super) held: SpanBuffer,
    /// The state of the stream of complete traces, once a trace has been emitted.
    pub(super) series: Option<SeriesState>,
    /// The latest time that has been read since the log was last quiet.
    pub(super) latest: Option<Nanos>,
    pub(super) has_spans: bool,
    /// Whether log records have been emitted.
    pub(super) has_given_records: bool,
}

/// The state that all the files of a log share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shared {
    /// How many streams there have been.
    pub(super) streams: u32,
    /// How many traces the `trace_separator` option has made.
    pub(super) marked_traces: u64,
    /// Whether the files are the parts of a Parquet dataset.
    pub(super) is_dataset: bool,
    pub(super) other_lines: u64,
    pub(super) convention: NumberFormat,
    /// The updates that are queued and not yet returned.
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

/// The state that carries over from one part of a rotated log to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SeriesState {
    /// The path of the current part, which is being written.
    #[serde(with = "any_path")]
    pub(super) path: PathBuf,
    pub(super) stream: u32,
    /// The name of the trace for events that have no case.
    pub(super) name: String,
    pub(super) has_ended: bool,
    pub(super) times: RunningTimes,
    /// For an export of spans, the latest time in the most recently read lines.
    pub(super) span_time: Option<Nanos>,
    /// The evidence for each attribute's number format.
    pub(super) numbers: BTreeMap<String, Evidence>,
    /// The last header, which is reused for a part that has no header.
    pub(super) header: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FileState {
    /// Where the file was last seen.
    #[serde(with = "any_path")]
    pub(super) path: PathBuf,
    /// `None` once the file is gone.
    pub(super) identity: Option<Identity>,
    pub(super) stamp: FileStamp,
    /// The fingerprint of the file's first bytes, after decompression.
    pub(super) start: Fingerprint,
    /// The file's modification time when `start` was taken.
    pub(super) start_modified: u64,
    pub(super) status: Status,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Status {
    Followed,
    Finished,
    /// The file is a copy of another file, and is not read.
    Copy,
}

/// How far a file's text has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) next: Offset,
    /// The fingerprint of the text just before `next`.
    pub(super) before: Fingerprint,
    /// The start and length of the text from which the format and schema were detected. The length
    /// is 0 until they have been detected.
    pub(super) head: Offset,
    pub(super) head_bytes: usize,
    /// The file's header, or the previous part's header until the file has shown its own.
    pub(super) header: Option<String>,
    /// The number of the trace that the next line continues, if separators mark the traces.
    pub(super) trace: Option<u64>,
    /// Whether the reader is skipping the rest of a line that is too long.
    pub(super) is_skipping: bool,
}

/// An offset into the text, after conversion to UTF-8.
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
        Self { path: path.map(Into::into), line, message: text, hint, ..Self::new("") }
    }
}

/// Serialises a path as an `OsString`, because serde refuses a `Path` that is not UTF-8.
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
