//! Following logs that grow, through the crate's public interface.

mod agreement;
mod faults;
mod files;
mod spans;
mod times;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spoor_formats::live::{Position, Rows, Tail, Update};
use spoor_formats::{Error, Options};
use spoor_model::{Nanos, Time};

const HEADER: &str = "case,activity\n";

#[derive(Clone, Debug, PartialEq)]
struct Step {
    line: u64,
    case: String,
    event: String,
    time: Option<Nanos>,
    attributes: BTreeMap<String, String>,
}

/// Follows a path in a temporary folder, and records every update.
struct Follower {
    folder: tempfile::TempDir,
    name: String,
    options: Options,
    wait: Option<Duration>,
    tail: Option<Tail>,
    position: Option<Position>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    steps: Vec<Step>,
    /// The stream of each step.
    streams: Vec<u32>,
    horizons: Vec<Option<Time>>,
    bad_lines: Vec<Error>,
    notices: Vec<String>,
    ended: Vec<u32>,
    has_one_clock: bool,
    /// The file name of each step.
    files: Vec<String>,
    /// The cases that were reported as complete.
    whole: Vec<String>,
}

impl Seen {
    /// Records an update. Returns false if there is nothing more for now.
    fn take(&mut self, update: Update) -> bool {
        match update {
            Update::Rows(rows) => self.add(&rows),
            Update::BadLine(error) => self.bad_lines.push(error),
            Update::Notice(warning) => self.notices.push(warning.message),
            Update::StreamEnded(stream) => self.ended.push(stream),
            Update::Quiet | Update::Ended => return false,
        }
        true
    }

    fn add(&mut self, rows: &Rows) {
        self.has_one_clock = rows.has_one_clock;
        if rows.are_complete {
            assert!(!rows.has_one_clock);
            let cases: BTreeSet<_> = rows.cases.iter().filter(|&&it| it != u32::MAX).collect();
            self.whole.extend(cases.into_iter().map(|&case| rows.case_names.get(case).into()));
        }
        for (row, &symbol) in rows.symbols.iter().enumerate().filter(|it| *it.1 != u32::MAX) {
            let attributes = rows.columns.iter().filter_map(|column| {
                let value = column.values.as_ref()?.get(row as u32)?.text().to_string();
                Some((
                    format!("{}{}", if column.is_of_trace { "case:" } else { "" }, column.name),
                    value,
                ))
            });
            let mut events = rows.symbol_names[symbol as usize].clone();
            events.sort();
            self.steps.push(Step {
                line: rows.lines[row],
                case: rows.case_names.get(rows.cases[row]).into(),
                event: events.join("&"),
                time: rows.times.get(row).and_then(|time| time.get()),
                attributes: attributes.collect(),
            });
            self.files.push(rows.file_of(row).rsplit(['/', '\\']).next().unwrap().into());
            self.streams.push(rows.stream);
            self.horizons.push(rows.horizon);
        }
    }

    fn all_of(mut tail: Tail) -> Result<Self, Error> {
        let mut seen = Self::default();
        loop {
            match tail.poll(Duration::from_secs(1))? {
                Update::Ended => return Ok(seen),
                update => _ = seen.take(update),
            }
        }
    }

    fn events(&self) -> String {
        self.steps.iter().map(|step| &*step.event).collect::<Vec<_>>().join(" ")
    }

    fn bad(&self) -> Vec<u32> {
        self.bad_lines.iter().map(|error| error.line.unwrap()).collect()
    }

    fn was_told(&self, words: &str) -> bool {
        self.notices.iter().any(|notice| notice.contains(words))
    }
}

impl Follower {
    /// The follower starts when it is first polled.
    fn new(name: &str, settings: &[&str]) -> Self {
        let (folder, options) = (tempfile::tempdir().unwrap(), options(settings));
        Self {
            folder,
            name: name.into(),
            options,
            wait: None,
            tail: None,
            position: None,
            seen: Seen::default(),
        }
    }

    fn at(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        let file = std::fs::File::options().create(true).append(true).open(self.at(name));
        file.unwrap().write_all(bytes.as_ref()).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        std::fs::rename(self.at(from), self.at(to)).unwrap();
    }

    /// Replaces a file with its `.gz`, as gzip does.
    fn compress(&self, name: &str) {
        self.append(&format!("{name}.gz"), gzip(&std::fs::read(self.at(name)).unwrap()));
        std::fs::remove_file(self.at(name)).unwrap();
    }

    /// Records one update. Returns false if there is none.
    fn poll(&mut self) -> Result<bool, Error> {
        if self.tail.is_none() {
            let path = self.at(&self.name);
            let mut tail = Tail::new(Some(&path), &self.options, false, self.position.take())?;
            self.wait.into_iter().for_each(|wait| tail.set_wait(wait));
            self.tail = Some(tail);
        }
        Ok(self.seen.take(self.tail.as_mut().unwrap().poll(Duration::ZERO)?))
    }

    fn try_catch_up(&mut self) -> Result<(), Error> {
        while self.poll()? {}
        Ok(())
    }

    /// Appends to the followed file, and records all updates.
    fn write(&mut self, bytes: impl AsRef<[u8]>) -> &Seen {
        self.append(&self.name, bytes);
        self.try_catch_up().unwrap();
        &self.seen
    }

    /// Polls until `is_done`, for effects that need a new listing or a timeout.
    #[track_caller]
    fn wait_for(&mut self, is_done: impl Fn(&Seen) -> bool) {
        let start = Instant::now();
        while self.try_catch_up().map(|()| !is_done(&self.seen)).unwrap() {
            let Seen { notices, bad_lines, .. } = &self.seen;
            assert!(
                start.elapsed().as_secs() < 20,
                "{} {notices:?} {bad_lines:?}",
                self.seen.events()
            );
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    #[track_caller]
    fn expect(&mut self, events: &str) {
        self.wait_for(|seen| seen.events().len() >= events.len());
        assert_eq!(self.seen.events(), events, "{:?}", self.seen.notices);
    }

    /// Drops the tail, and keeps only its position after a round trip through JSON.
    fn stop(&mut self) {
        if let Some(tail) = self.tail.take() {
            let stored = serde_json::to_vec(&tail.position()).unwrap();
            self.position = Some(serde_json::from_slice(&stored).unwrap());
        }
    }

    /// Reads everything from the position to the end, without waiting.
    fn finish(&mut self) -> Result<Seen, Error> {
        self.stop();
        let path = self.at(&self.name);
        let mut tail = Tail::new(Some(&path), &self.options, true, self.position.take())?;
        self.wait.into_iter().for_each(|wait| tail.set_wait(wait));
        Seen::all_of(tail)
    }
}

/// Builds options from settings such as `time=Date&Hour`.
fn options(settings: &[&str]) -> Options {
    let mut options = Options::default();
    for (name, values) in settings.iter().map(|setting| setting.split_once('=').unwrap()) {
        options.set(name, &values.split('&').map(str::to_owned).collect::<Vec<_>>()).unwrap();
    }
    options
}

/// Follows a pipe with these bytes to its end.
fn piped(bytes: impl Into<Vec<u8>>, settings: &[&str]) -> Result<Seen, Error> {
    let bytes = std::io::Cursor::new(bytes.into());
    Seen::all_of(Tail::from_reader(bytes, Path::new("stdin"), &options(settings), None)?)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}
