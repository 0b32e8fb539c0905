//! Follows one log: decides what to read next, and when to wait.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spoor_model::{Time, TraceSet, limits};

use super::case_ids::CaseIds;
use super::findings::Findings;
use super::listing::Listing;
use super::pipe::Pipe;
use super::position::{Pending, Position, Progress, SeriesState, Status};
use super::reader::{Reader, Step};
use super::rows::Assembler;
use super::series::{File, Outcome, Series};
use super::text::BLOCK;
use super::update::{Rows, Update};
use crate::error::{Error, Question};
use crate::format::Format;
use crate::options::Options;
use crate::read::Log;

/// How long it sleeps between looks at files that are quiet.
const PAUSE: Duration = Duration::from_millis(10);

/// How long it goes on reading before it looks at the other files, or returns without rows.
const TURN: Duration = Duration::from_millis(50);

/// A listing that takes longer than this is followed by a rest of 20 times as long.
const QUICK_LISTING: Duration = Duration::from_micros(500);

/// Bytes that are read, in all, from the files of a stream that are read side by side.
const SIDE_BY_SIDE_BYTES: usize = 4 << 20;

/// Reads a file, a folder, a glob or a pipe as it grows.
pub struct Tail {
    /// None for standard input.
    root: Option<PathBuf>,
    all: Vec<Series>,
    /// If it is one. Its series is the only one, and has no files.
    pipe: Option<(Reader, Progress)>,
    findings: Findings,
    case_ids: CaseIds,
    /// The series whose turn it is, and when the files were last looked at.
    turn: usize,
    looked: Instant,
    next_listing: Instant,
    /// Whether [`Update::Quiet`] was the last thing returned.
    is_quiet: bool,
    has_ended: bool,
}

impl Tail {
    /// Follows `path`, or else standard input, from its start or from a `position`. With `until_end`
    /// it reads what is there and waits for no more.
    ///
    /// # Errors
    /// If the files cannot be listed or opened, or with `until_end`, if there are none.
    pub fn new(
        path: Option<&Path>,
        options: &Options,
        until_end: bool,
        position: Option<Position>,
    ) -> Result<Self, Error> {
        let mut tail = Self::at(path, options, until_end, position.unwrap_or_default());
        match path {
            None => tail.start_pipe(Path::new("stdin"), || Ok(Box::new(std::io::stdin())))?,
            Some(path) => {
                tail.list(true)?;
                if tail.pipe.is_none()
                    && !tail.all.iter().any(|it| it.followed().next().is_some())
                    && !until_end
                    && !path.is_file()
                {
                    tail.findings.notice(path, "there is no file yet; waiting for one");
                }
            }
        }
        Ok(tail)
    }

    /// Follows a stream as it does standard input. `name` stands for it in messages.
    ///
    /// # Errors
    /// If no thread can be started to read it.
    pub fn from_reader(
        reader: impl Read + Send + 'static,
        name: &Path,
        options: &Options,
        position: Option<Position>,
    ) -> Result<Self, Error> {
        let mut tail = Self::at(None, options, true, position.unwrap_or_default());
        tail.start_pipe(name, || Ok(Box::new(reader))).map(|()| tail)
    }

    /// Gives the next update as soon as there is one. If there is none, it says [`Update::Quiet`]:
    /// at once the first time, and after `patience` from then on.
    ///
    /// # Errors
    /// If the log cannot be read at all. It is then of no use to ask again.
    pub fn poll(&mut self, patience: Duration) -> Result<Update, Error> {
        let (start, mut has_looked) = (Instant::now(), false);
        let was_quiet = std::mem::take(&mut self.is_quiet);
        loop {
            if let Some(pending) = self.findings.shared.pending.pop_front() {
                return Ok(match pending {
                    Pending::BadLine(message) => Update::BadLine(message.into()),
                    Pending::Notice(message) => Update::Notice(message.into()),
                    Pending::StreamEnded(stream) => Update::StreamEnded(stream),
                });
            } else if self.has_ended {
                return Ok(Update::Ended);
            }
            let outcome = if self.pipe.is_some() { self.read_pipe()? } else { self.read_files()? };
            match outcome {
                Some(Outcome::Rows(rows)) if !rows.lines.is_empty() => {
                    return Ok(Update::Rows(*rows));
                }
                Some(_)
                    if start.elapsed() > patience.max(TURN)
                        && self.findings.shared.pending.is_empty() =>
                {
                    return Ok(Update::Rows(Rows::default()));
                }
                Some(_) => {}
                None if !std::mem::replace(&mut has_looked, true) => self.look()?,
                None if !was_quiet || start.elapsed() >= patience => {
                    self.is_quiet = true;
                    return Ok(Update::Quiet);
                }
                None => {
                    let left = patience.saturating_sub(start.elapsed());
                    match &mut self.pipe {
                        Some((reader, _)) => reader.wait(left.min(TURN)),
                        None => std::thread::sleep(left.min(PAUSE)),
                    }
                    has_looked = false;
                }
            }
        }
    }

    /// It stands right after all that [`Self::poll`] has returned.
    pub fn position(&self) -> Position {
        let series =
            |it: &Series| (it.state.clone(), it.files.iter().map(|it| it.state.clone()).collect());
        let question = |it: &Question| (it.topic.clone(), it.error.clone().into());
        Position {
            series: self.all.iter().map(series).collect(),
            shared: self.findings.shared.clone(),
            questions: self.questions().iter().map(question).collect(),
        }
    }

    /// What the rows so far leave open. Any [`Update::Rows`] can add to it.
    pub fn questions(&self) -> &[Question] {
        &self.findings.notes.questions
    }

    /// A log of these traces, with what is known so far about how this one is read.
    pub fn describe(&self, traces: TraceSet) -> Log {
        let Findings { options, notes, format, shared, .. } = &self.findings;
        let mut orders: Vec<_> =
            self.all.iter().filter_map(|it| it.state.times.proven_order()).collect();
        orders.dedup();
        let named = || options.format.and_then(Format::from_name);
        Log {
            traces: traces.with_calendar(crate::time::calendar(options, &orders)),
            format: format.or_else(named).unwrap_or(if options.events.is_some() {
                Format::Text
            } else {
                Format::Csv
            }),
            details: notes.details.clone(),
            warnings: Vec::new(),
            operators: None,
            other_lines: options.events.as_ref().map(|_| shared.other_lines as usize),
            questions: notes.questions.clone(),
            deferred: None,
        }
    }

    fn at(root: Option<&Path>, options: &Options, until_end: bool, position: Position) -> Self {
        let mut findings = Findings::new(options, until_end, position.shared);
        let question = |(topic, message): (_, super::position::Message)| Question {
            topic,
            error: message.into(),
        };
        findings.notes.questions = position.questions.into_iter().map(question).collect();
        let series = |(state, files): (_, Vec<_>)| Series {
            state,
            files: files.into_iter().map(File::new).collect(),
        };
        Self {
            root: root.map(Into::into),
            all: position.series.into_iter().map(series).collect(),
            pipe: None,
            findings,
            case_ids: CaseIds::default(),
            turn: 0,
            looked: Instant::now(),
            next_listing: Instant::now(),
            is_quiet: false,
            has_ended: false,
        }
    }

    fn start_pipe(
        &mut self,
        name: &Path,
        open: impl FnOnce() -> std::io::Result<Box<dyn Read + Send>> + Send + 'static,
    ) -> Result<(), Error> {
        let mut state = self.all.drain(..).next().map(|series| series.state).unwrap_or_else(|| {
            let stream = self.findings.new_stream();
            SeriesState {
                path: name.into(),
                stream,
                name: crate::open::stem(name),
                ..SeriesState::default()
            }
        });
        (state.has_ended, self.findings.until_end) = (false, true);
        let progress = Progress { header: state.header.clone(), ..Progress::default() };
        let reader = Reader::new(Box::new(Pipe::new(open)?), name, &progress, &mut self.findings)?;
        (self.all, self.pipe) =
            (vec![Series { state, files: Vec::new() }], reader.zip(Some(progress)));
        Ok(())
    }

    /// None if there is nothing to do.
    fn read_pipe(&mut self) -> Result<Option<Outcome>, Error> {
        let (Some((reader, progress)), [Series { state: series, .. }], findings) =
            (&mut self.pipe, &mut self.all[..], &mut self.findings)
        else {
            return Ok(None);
        };
        Ok(
            match reader
                .step(progress, BLOCK, false, findings)
                .map_err(|it| it.in_file(&series.path))?
            {
                Step::Rows(parsed) => Some(Outcome::Rows(
                    Assembler { series, progress, findings }.rows(*parsed)?.into(),
                )),
                Step::Busy => Some(Outcome::Nothing),
                Step::Waiting { .. } => None,
                Step::Stopped(_) => {
                    findings.shared.pending.push_back(Pending::StreamEnded(series.stream));
                    self.has_ended = true;
                    Some(Outcome::Nothing)
                }
            },
        )
    }

    /// None if no file is known to have more.
    fn read_files(&mut self) -> Result<Option<Outcome>, Error> {
        let is_joined = self.findings.options.joins_files == Some(true);
        if self.looked.elapsed() > TURN && !self.findings.until_end {
            self.turn += 1;
            return self.look().map(|()| Some(Outcome::Nothing));
        } else if is_joined && !self.findings.until_end {
            self.all.iter_mut().for_each(Series::refresh);
        }
        let count = self.all.len();
        let mut ready =
            (0..count).map(|step| (self.turn + step) % count).filter(|&it| self.all[it].is_ready());
        let reached = |&index: &usize| Time::from(self.all[index].state.times.last());
        let (next, most) = match is_joined {
            true => (
                ready.clone().min_by_key(reached),
                SIDE_BY_SIDE_BYTES / ready.clone().count().max(1),
            ),
            false => (ready.next(), BLOCK),
        };
        let Some(index) = next else { return Ok(self.end_streams().then_some(Outcome::Nothing)) };
        let horizon = is_joined
            .then(|| ready.filter(|&other| other != index).map(|it| reached(&it)).min())
            .flatten();
        self.turn = index;
        self.make_room(index);
        let series = &mut self.all[index];
        let mut outcome = series.read(most.clamp(4 << 10, BLOCK), &mut self.findings)?;
        match &mut outcome {
            Outcome::Rows(rows) => {
                rows.horizon = horizon.filter(|_| !rows.times.is_empty());
                if self.findings.is_collection && self.findings.options.joins_files.is_none() {
                    self.case_ids
                        .check(rows, &series.state.name)
                        .map_err(|it| it.in_file(Path::new(&rows.file)))?;
                }
            }
            Outcome::Changed => self.list(false)?,
            Outcome::Nothing if !is_joined => self.end_stream(index),
            Outcome::Nothing => {}
        }
        Ok(Some(outcome))
    }

    /// Closes the file that was used longest ago, if this series could open one too many.
    fn make_room(&mut self, index: usize) {
        if self.all[index].followed().all(|file| file.open.is_some() || !file.is_ready) {
            return;
        }
        let files = self.all.iter_mut().flat_map(|series| &mut series.files);
        let open: Vec<_> = files.filter(|file| file.open.is_some()).collect();
        if open.len() >= limits::FOLLOWED_OPEN_FILES {
            // One that is gone cannot be opened again, and a compressed one is read again from its start.
            let may_close = open.into_iter().filter(|file| file.state.identity.is_some());
            let oldest = may_close
                .min_by_key(|it| it.open.as_ref().map(|it| (it.is_compressed, it.last_used)));
            oldest.into_iter().for_each(|file| file.open = None);
        }
    }

    /// Ends the streams that have no more files, once no file has more. False if nothing ended.
    fn end_streams(&mut self) -> bool {
        if self.findings.options.joins_files != Some(true) || self.findings.until_end {
            (0..self.all.len()).for_each(|index| self.end_stream(index));
        }
        let pending = &mut self.findings.shared.pending;
        // Joined files end together.
        if self.findings.options.joins_files == Some(true) {
            pending.truncate(1);
        }
        self.has_ended = self.findings.until_end;
        if !self.findings.until_end {
            // The first has the number and the name of the stream that joined files share.
            let is_joined = self.findings.options.joins_files == Some(true);
            let mut index = 0;
            self.all.retain(|series| {
                index += 1;
                let is_over = series.state.has_ended || is_joined && index > 1;
                !is_over
                    || series.files.iter().any(|it| {
                        it.state.identity.is_some() || it.state.status == Status::Followed
                    })
            });
        }
        self.has_ended || !pending.is_empty()
    }

    fn end_stream(&mut self, index: usize) {
        let series = &mut self.all[index];
        // A file that is named outright is waited for.
        let may_end = self.findings.until_end || self.findings.is_collection;
        if may_end
            && series.followed().next().is_none()
            && !std::mem::replace(&mut series.state.has_ended, true)
        {
            self.findings.shared.pending.push_back(Pending::StreamEnded(series.state.stream));
        }
    }

    /// Finds out which files have something new.
    fn look(&mut self) -> Result<(), Error> {
        if self.pipe.is_none() && Instant::now() >= self.next_listing {
            self.list(false)?;
        }
        self.all.iter_mut().for_each(Series::refresh);
        self.looked = Instant::now();
        Ok(())
    }

    fn list(&mut self, is_first: bool) -> Result<(), Error> {
        let (Some(root), start) = (self.root.clone(), Instant::now()) else { return Ok(()) };
        if root.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return self.start_pipe(&root.clone(), || Ok(Box::new(std::fs::File::open(root)?)));
        }
        Listing::new(&mut self.all, &mut self.findings, is_first).update(&root)?;
        let took = start.elapsed();
        self.next_listing =
            if took > QUICK_LISTING && !is_first { start + 20 * took } else { start };
        Ok(())
    }
}
