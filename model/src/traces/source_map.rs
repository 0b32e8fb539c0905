//! The source and line of each row of a trace set.

/// Where a trace came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A data file. A place is a line number from 1, or 0 if the format has no lines.
    File(std::path::PathBuf),
    /// A trace set in a spec. A step's place is its index in the trace as written.
    Declaration {
        /// The set's name.
        name: String,
        /// A hash of the set's traces, which distinguishes it from a set of the same name in
        /// another file.
        digest: u128,
    },
}

/// The source and place of each row, run-length encoded. Most files have one row on each line, and
/// so need only one run.
#[derive(Clone, Debug, Default)]
pub(super) struct SourceMap {
    /// Each source, with its first row.
    sources: Vec<(u32, Source)>,
    /// The first row of each run, and its place. Later rows count up from that place, unless it is
    /// 0.
    runs: Vec<(u32, u32)>,
    rows: u32,
}

impl SourceMap {
    pub(super) fn rows(&self) -> u32 {
        self.rows
    }

    /// Sets the source of the rows that follow, and returns its number.
    pub(super) fn start(&mut self, source: Source) -> u32 {
        self.sources.push((self.rows, source));
        self.sources.len() as u32 - 1
    }

    /// Adds a row.
    #[inline]
    pub(super) fn push(&mut self, place: u32) {
        if place != self.runs.last().map_or(0, |&run| place_in(run, self.rows)) {
            self.runs.push((self.rows, place));
        }
        self.rows += 1;
    }

    pub(super) fn place(&self, row: u32) -> u32 {
        last_up_to(&self.runs, row).map_or(0, |&run| place_in(run, row))
    }

    pub(super) fn source_of(&self, row: u32) -> Option<&Source> {
        last_up_to(&self.sources, row).map(|(_, source)| source)
    }

    pub(super) fn source(&self, number: u32) -> Option<&Source> {
        self.sources.get(number as usize).map(|(_, source)| source)
    }
}

#[inline]
fn place_in((first, place): (u32, u32), row: u32) -> u32 {
    if place == 0 { 0 } else { place.saturating_add(row - first) }
}

fn last_up_to<T>(runs: &[(u32, T)], row: u32) -> Option<&(u32, T)> {
    runs[..runs.partition_point(|run| run.0 <= row)].last()
}
