//! Follows one log: decides what to read next, and when to wait.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use spoor_model::{Time, TraceSet, limits};

use super::case_ids::CaseIds;
use super::export::Export;
use super::file::{File, Outcome};
use super::findings::Findings;
use super::listing::Listing;
use super::pipe::Pipe;
use super::position::{Message, Pending, Position, Progress, SeriesState};
use super::reader::Reader;
use super::rows::Assembler;
use super::series::Series;
use super::step::Step;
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

/// A folder is listed again after 50 times as long as listing it took, but after no more than this.
/// One that is very slow to list waits 10 times as long.
const LONG_REST: Duration = Duration::from_secs(1);

/// Bytes that are read, in all, from the files of a stream that are read side by side.
const SIDE_BY_SIDE_BYTES: usize = 4 << 20;

/// Reads a file, a folder, a glob or a pipe as it grows.
pub struct Tail {
    all: Vec<Series>,
    /// The reader of a log that is a pipe. Such a log has one series, without files.
    pipe: Option<(Reader, Progress)>,
    findings: Findings,
    case_ids: CaseIds,
    export: Export,
    /// The series whose turn it is.
    turn: usize,
    /// When the files were last looked at.
    looked: Instant,
    next_listing: Instant,
    /// Whether [`Update::Quiet`] was the last thing returned.
    is_quiet: bool,
    has_ended: bool,
}

/// The series to read next, how much of it, and the [`Rows::horizon`] for that.
struct Next {
    index: usize,
    bytes: usize,
    horizon: Option<Time>,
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
        let Some(path) = path else {
            return Self::from_reader(std::io::stdin(), Path::new("stdin"), options, position);
        };
        let mut tail = Self::at(path, options, until_end, position.unwrap_or_default());
        tail.list(true)?;
        let has_file = path.is_file() || tail.all.iter().any(|it| it.followed().next().is_some());
        if !has_file && !tail.findings.until_end {
            tail.findings.notice(path, "there is no file yet; waiting for one");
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
        let mut tail = Self::at(name, options, true, position.unwrap_or_default());
        tail.start_pipe(|| Ok(Box::new(reader))).map(|()| tail)
    }

    /// Sets how long a trace of spans is held after the latest of them has ended, in case more come.
    /// It is 10 seconds at first.
    pub fn set_wait(&mut self, wait: Duration) {
        self.export.wait = wait;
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
            }
            let outcome = if self.has_ended {
                match self.export.due_at_end(&mut self.findings)? {
                    Some(rows) => Some(rows.into()),
                    None if self.findings.shared.pending.is_empty() => return Ok(Update::Ended),
                    None => continue,
                }
            } else {
                self.advance(has_looked)?
            };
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
            export: self.export.state.clone(),
        }
    }

    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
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

    fn at(root: &Path, options: &Options, until_end: bool, position: Position) -> Self {
        let mut findings = Findings::new(root, options, until_end, position.shared);
        let question = |(topic, message): (_, Message)| Question { topic, error: message.into() };
        findings.notes.questions = position.questions.into_iter().map(question).collect();
        let series = |(state, files): (_, Vec<_>)| Series {
            state,
            files: files.into_iter().map(File::new).collect(),
        };
        Self {
            all: position.series.into_iter().map(series).collect(),
            pipe: None,
            findings,
            case_ids: CaseIds::default(),
            export: Export::new(position.export),
            turn: 0,
            looked: Instant::now(),
            next_listing: Instant::now(),
            is_quiet: false,
            has_ended: false,
        }
    }

    fn start_pipe(
        &mut self,
        open: impl FnOnce() -> std::io::Result<Box<dyn Read + Send>> + Send + 'static,
    ) -> Result<(), Error> {
        let name = &self.findings.root.clone();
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
        let reader =
            Reader::new(Box::new(Pipe::new(open)?), name, &progress, None, &mut self.findings)?;
        (self.all, self.pipe) =
            (vec![Series { state, files: Vec::new() }], reader.zip(Some(progress)));
        Ok(())
    }

    /// Gives out the traces of spans that are whole, or else reads on. None if there is nothing to
    /// do. The log counts as silent only if it `has_looked` for more.
    fn advance(&mut self, has_looked: bool) -> Result<Option<Outcome>, Error> {
        if self.export.holds_spans() {
            let unread = self.all.iter().filter(|series| series.is_ready() || self.pipe.is_some());
            let reached = unread.map(Series::reached).min().flatten();
            if let Some(rows) = self.export.due_at(reached, &mut self.findings)? {
                return Ok(Some(rows.into()));
            }
        }
        match if self.pipe.is_some() { self.read_pipe()? } else { self.read_files()? } {
            None if has_looked => {
                Ok(self.export.due_in_silence(&mut self.findings)?.map(Into::into))
            }
            outcome => Ok(outcome),
        }
    }

    /// None if there is nothing to do.
    fn read_pipe(&mut self) -> Result<Option<Outcome>, Error> {
        let (Some((reader, progress)), [Series { state: series, .. }], findings) =
            (&mut self.pipe, &mut self.all[..], &mut self.findings)
        else {
            return Ok(None);
        };
        let step = reader.step(progress, BLOCK, false, findings);
        Ok(Some(match step.map_err(|error| error.in_file(&series.path))? {
            Step::Rows(parsed) => Assembler { series, progress, findings }.rows(*parsed)?.into(),
            Step::Spans(lines) => self.export.take_in(lines, series, findings)?.into(),
            Step::Busy => Outcome::Nothing,
            Step::Waiting { .. } => return Ok(None),
            Step::Stopped(_) => {
                findings.shared.pending.push_back(Pending::StreamEnded(series.stream));
                self.has_ended = true;
                Outcome::Nothing
            }
        }))
    }

    /// None if no file is known to have more.
    fn read_files(&mut self) -> Result<Option<Outcome>, Error> {
        if self.looked.elapsed() > TURN && !self.findings.until_end {
            self.turn += 1;
            self.look()?;
        }
        // The spans of one trace may be in several files.
        let is_side_by_side = self.findings.joins_files() || self.export.holds_spans();
        let next = if is_side_by_side { self.furthest_behind() } else { self.next_in_turn() };
        let Some(Next { index, bytes, horizon }) = next else {
            return Ok(self.end_streams().then_some(Outcome::Nothing));
        };
        self.make_room(index);
        let (series, findings) = (&mut self.all[index], &mut self.findings);
        let mut outcome = match series.read(bytes, findings)? {
            Outcome::Spans(lines) => {
                self.export.take_in(lines, &mut series.state, findings)?.into()
            }
            outcome => outcome,
        };
        match &mut outcome {
            Outcome::Rows(rows) if findings.joins_files() => {
                rows.horizon = horizon.filter(|_| !rows.times.is_empty());
            }
            Outcome::Rows(rows)
                if findings.is_collection && findings.options.joins_files.is_none() =>
            {
                let checked = self.case_ids.check(rows, &series.state.name);
                checked.map_err(|error| error.in_file(Path::new(&rows.file)))?;
            }
            Outcome::Changed => self.list(false)?,
            Outcome::Nothing if !findings.joins_files() => {
                end_stream(std::slice::from_mut(series), findings)
            }
            _ => {}
        }
        Ok(Some(outcome))
    }

    fn next_in_turn(&mut self) -> Option<Next> {
        let mut order = (0..self.all.len()).map(|step| (self.turn + step) % self.all.len());
        self.turn = order.find(|&index| self.all[index].is_ready())?;
        Some(Next { index: self.turn, bytes: BLOCK, horizon: None })
    }

    /// Of the files that have more, the one with the earliest time.
    fn furthest_behind(&mut self) -> Option<Next> {
        self.files().for_each(File::check_growth);
        let ready = self.all.iter().enumerate().filter(|(_, series)| series.is_ready());
        let reached = ready.map(|(index, series)| (Time::from(series.reached()), index));
        let (_, index) = reached.clone().min()?;
        let horizon = reached.clone().filter(|it| it.1 != index).map(|it| it.0).min();
        let bytes = (SIDE_BY_SIDE_BYTES / reached.count()).clamp(BLOCK / 128, BLOCK);
        Some(Next { index, bytes, horizon })
    }

    fn files(&mut self) -> impl Iterator<Item = &mut File> {
        self.all.iter_mut().flat_map(|series| &mut series.files)
    }

    /// Closes the file that was used longest ago, if this series could open one too many.
    fn make_room(&mut self, index: usize) {
        if self.all[index].followed().all(|file| file.open.is_some() || !file.is_ready) {
            return;
        }
        let open: Vec<_> = self.files().filter(|file| file.open.is_some()).collect();
        if open.len() >= limits::FOLLOWED_OPEN_FILES {
            // One that is gone cannot be opened again, and a compressed one is read again from its start.
            let may_close = open.into_iter().filter(|file| file.state.identity.is_some());
            let oldest = may_close
                .min_by_key(|it| it.open.as_ref().map(|it| (it.is_compressed, it.last_used)));
            oldest.into_iter().for_each(File::close);
        }
    }

    /// Ends the streams that have no more files, once no file has more. False if nothing ended.
    fn end_streams(&mut self) -> bool {
        let (is_joined, mut left) = (self.findings.joins_files(), self.all.len());
        for stream in self.all.chunks_mut(if is_joined { left.max(1) } else { 1 }) {
            end_stream(stream, &mut self.findings);
        }
        self.all.retain(|series| {
            // One is kept for the number and the name of the stream that joined files share.
            let is_over = if is_joined { left > 1 } else { series.state.has_ended };
            let is_dropped = is_over && series.files.iter().all(File::is_gone);
            left -= usize::from(is_dropped);
            !is_dropped
        });
        self.has_ended = self.findings.until_end;
        self.has_ended || !self.findings.shared.pending.is_empty()
    }

    /// Finds out which files have something new.
    fn look(&mut self) -> Result<(), Error> {
        if self.pipe.is_none()
            && (Instant::now() >= self.next_listing || self.findings.root.is_file())
        {
            self.list(false)?;
        }
        for file in self.files() {
            file.check_growth();
            file.check_waits();
        }
        self.looked = Instant::now();
        Ok(())
    }

    fn list(&mut self, is_first: bool) -> Result<(), Error> {
        let (root, start) = (self.findings.root.clone(), Instant::now());
        if root.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return self.start_pipe(|| Ok(Box::new(std::fs::File::open(root)?)));
        }
        Listing::new(&mut self.all, &mut self.findings, is_first).update()?;
        let took = start.elapsed();
        let rest = (50 * took).min(LONG_REST).max(10 * took);
        self.next_listing = if is_first { start } else { start + rest };
        Ok(())
    }
}

/// Ends the stream that these series make, if they have no more files.
fn end_stream(stream: &mut [Series], findings: &mut Findings) {
    // A file that is named outright is waited for, and joined files may go on in a new one.
    let may_end = findings.until_end || findings.is_collection && !findings.joins_files();
    let is_read = stream.iter().all(|series| series.followed().next().is_none());
    if may_end && is_read && stream.iter().any(|series| !series.state.has_ended) {
        stream.iter_mut().for_each(|series| series.state.has_ended = true);
        findings.shared.pending.push_back(Pending::StreamEnded(stream[0].state.stream));
    }
}
