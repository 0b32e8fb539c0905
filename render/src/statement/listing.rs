//! The data behind a list of traces, which `assets/listing.js` reads.
//!
//! The data consists of an index, for the rows and the filter, and the timelines in chunks. The
//! script unpacks a chunk only when the reader selects one of its traces.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use maud::{Markup, PreEscaped};
use rayon::prelude::*;
use serde::Serialize;
use spoor_dsl::Program;
use spoor_engine::wording::TraceNote;
use spoor_model::{Formula, SymbolId, Trace};

use super::directory::{SEARCHED_COLUMNS, searched_title};
use super::trace::Caption;
use crate::pack::pack;
use crate::timeline::{Data, Timeline};
use crate::{prose, text};

/// The number of traces in a chunk, and the most chunks that are made in one parallel batch.
const CHUNK: usize = 100;
const BATCH: usize = 32;

/// The most distinct events of one trace that the filter searches.
const SEARCHED_EVENTS: usize = 1_000;

pub(super) type DrawPath<'a> = &'a (dyn Fn(&TraceNote) -> Markup + Sync);

/// Packs the entries of one list, on all cores.
pub(super) struct Packer<'a> {
    pub(super) program: &'a Program,
    pub(super) formula: Option<&'a Formula>,
    pub(super) path: Option<DrawPath<'a>>,
}

/// The script's `Entry`. The caption and the path are HTML.
#[derive(Serialize)]
struct Entry {
    caption: String,
    timeline: Option<Data>,
    path: Option<String>,
}

/// One entry's fields in the index.
struct Row {
    title: String,
    reason: String,
    lateness: String,
    length: usize,
    number: usize,
}

impl Packer<'_> {
    /// Makes the index and the chunks for as many of `count` entries as fit in about `room` bytes.
    pub(super) fn chunks(
        &self,
        count: usize,
        notes: &dyn Fn(Range<usize>) -> Vec<TraceNote>,
        room: usize,
    ) -> (Index, Markup) {
        let (mut index, mut chunks, mut start) = (Index::default(), String::new(), 0);
        let mut used = 0;
        while start < count && used < room {
            // Batches start small, so that little work is wasted on a page that is nearly full.
            let end = count.min(start + (start + CHUNK).min(BATCH * CHUNK));
            let notes = notes(start..end);
            let made: Vec<_> = notes.par_chunks(CHUNK).map(|notes| self.chunk(notes)).collect();
            for ((rows, chunk), notes) in made.into_iter().zip(notes.chunks(CHUNK)) {
                if used < room {
                    used += index.add_chunk(rows, notes) + chunk.0.len();
                    chunks += &chunk.0;
                }
            }
            start = end;
        }
        (index, PreEscaped(chunks))
    }

    fn chunk(&self, notes: &[TraceNote]) -> (Vec<Row>, Markup) {
        let (rows, entries): (_, Vec<_>) = notes.iter().map(|note| self.entry(note)).unzip();
        (rows, pack("chunk", &entries))
    }

    fn entry(&self, note: &TraceNote) -> (Row, Entry) {
        let (trace, has_code) = (note.trace(), self.path.is_some());
        let timeline = Timeline::for_page(self.formula, trace, note.step);
        let lateness = timeline.as_ref().and_then(Timeline::lateness);
        let row = Row {
            title: searched_title(trace),
            reason: if has_code { prose::plain(&note.note) } else { note.note.clone() },
            lateness: lateness.clone().unwrap_or_default(),
            length: trace.len(),
            number: trace.number(),
        };
        let entry = Entry {
            caption: Caption { note, has_code, lateness }.draw(self.program, |_| None).0,
            timeline: timeline.map(|timeline| timeline.data(None)),
            path: self.path.map(|path| path(note).0),
        };
        (row, entry)
    }
}

/// The distinct events of a trace, one on each line.
fn events(trace: Trace<'_>) -> String {
    let (set, symbols) = (trace.set(), trace.symbols().iter().collect::<BTreeSet<_>>());
    let name = |&symbol: &_| {
        text::symbol(set.symbol(symbol).iter().map(|&id| set.proposition(id)), SEARCHED_COLUMNS)
    };
    symbols.into_iter().take(SEARCHED_EVENTS).map(name).collect::<Vec<_>>().join("\n")
}

/// The script's `Index`. It is stored by column, which compresses better than by row.
#[derive(Default, Serialize)]
pub(super) struct Index {
    titles: Vec<String>,
    reasons: Vec<String>,
    lateness: Vec<String>,
    lengths: Vec<usize>,
    numbers: Vec<usize>,
    /// Each entry's index into `vocabularies`, as many traces have the same events.
    events: Vec<usize>,
    vocabularies: Vec<String>,
    #[serde(skip)]
    vocabulary_ids: HashMap<String, usize>,
    /// The same IDs by the address of a trace's steps, as a long trace can have many entries.
    #[serde(skip)]
    trace_vocabularies: HashMap<*const [SymbolId], usize>,
    /// The first entry of each chunk.
    chunks: Vec<usize>,
    /// Each reason why traces are not listed, with their delta-encoded IDs in the page's directory.
    pub(super) absent: Vec<(String, Vec<usize>)>,
    /// Whether some entries did not fit in the page.
    pub(super) cut: bool,
}

impl Index {
    pub(super) fn len(&self) -> usize {
        self.titles.len()
    }

    /// Adds the row of each note, and returns about how many bytes that adds to the packed index.
    fn add_chunk(&mut self, rows: Vec<Row>, notes: &[TraceNote]) -> usize {
        let (first, known) = (self.len(), self.vocabularies.len());
        self.chunks.push(first);
        for (row, note) in rows.into_iter().zip(notes) {
            self.titles.push(row.title);
            self.reasons.push(row.reason);
            self.lateness.push(row.lateness);
            self.lengths.push(row.length);
            self.numbers.push(row.number);
            let vocabulary = self.vocabulary(note.trace());
            self.events.push(vocabulary);
        }
        let texts = [&self.titles[first..], &self.reasons[first..], &self.vocabularies[known..]];
        pack("index", &texts).0.len()
    }

    fn vocabulary(&mut self, trace: Trace<'_>) -> usize {
        *self.trace_vocabularies.entry(trace.symbols()).or_insert_with(|| {
            *self.vocabulary_ids.entry(events(trace)).or_insert_with_key(|events| {
                self.vocabularies.push(events.clone());
                self.vocabularies.len() - 1
            })
        })
    }
}
