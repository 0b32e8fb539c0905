//! Follows one log: decides what to read next, and when to wait.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use spoor_model::{Time, TraceSet, limits};

use super::case_ids::CaseIds;
use super::context::Context;
use super::export::SpanExport;
use super::file::{File, Outcome};
use super::listing::Listing;
use super::output::ReaderOutput;
use super::pipe::Pipe;
use super::position::{Message, Pending, Position, Progress, SeriesState};
use super::reader::Reader;
use super::rows::RowsBuilder;
use super::series::Series;
use super::text::BLOCK;
use super::update::{Rows, Update};
use crate::error::{Error, Question};
use crate::format::Format;
use crate::options::Options;
use crate::read::Log;

/// How long to sleep between polls of idle files.
const PAUSE: Duration = Duration::from_millis(10);

/// How long to keep reading before checking the other files, or returning without rows.
const TURN: Duration = Duration::from_millis(50);

/// The pause between scans of a folder is 50 times the duration of a scan, capped at this. For a
/// very slow folder, the pause is still at least 10 times the duration.
const LONG_REST: Duration = Duration::from_secs(1);

/// The total read size, shared among the files of a stream that are read side by side.
const SIDE_BY_SIDE_BYTES: usize = 4 << 20;

/// Reads a file, a folder, a glob or a pipe as it grows.
pub struct Tail {
    all: Vec<Series>,
    /// The reader of a log that is a pipe. Such a log has one series, without files.
    pipe: Option<(Reader, Progress)>,
    context: Context,
    case_ids: CaseIds,
    export: SpanExport,
    /// The series whose turn it is.
    turn: usize,
    /// When the files were last polled.
    looked: Instant,
    next_listing: Instant,
    /// Whether [`Update::Quiet`] was the last thing returned.
    is_quiet: bool,
    has_ended: bool,
}

/// The series to read next, how many bytes to read, and the [`Rows::horizon`] of those rows.
struct Next {
    index: usize,
    bytes: usize,
    horizon: Option<Time>,
}

impl Tail {
    /// Follows `path`, or else standard input, from its start or from a `position`. With
    /// `until_end` it reads what is there and does not wait for more.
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
        if !has_file && !tail.context.until_end {
            tail.context.notice(path, "there is no file yet; waiting for one");
        }
        Ok(tail)
    }

    /// Follows a stream in the same way as standard input. `name` identifies it in messages.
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

    /// Sets how long a trace is buffered after its latest span has ended, in case more spans
    /// arrive. The default is 10 seconds.
    pub fn set_wait(&mut self, wait: Duration) {
        self.export.wait = wait;
    }

    /// Returns the next update as soon as there is one. Otherwise it returns [`Update::Quiet`]: at
    /// once the first time, and after waiting for `patience` on later calls.
    ///
    /// # Errors
    /// If the log cannot be read at all. Polling again will not help.
    pub fn poll(&mut self, patience: Duration) -> Result<Update, Error> {
        let (start, mut has_looked) = (Instant::now(), false);
        let was_quiet = std::mem::take(&mut self.is_quiet);
        loop {
            if let Some(pending) = self.context.shared.pending.pop_front() {
                return Ok(match pending {
                    Pending::BadLine(message) => Update::BadLine(message.into()),
                    Pending::Notice(message) => Update::Notice(message.into()),
                    Pending::StreamEnded(stream) => Update::StreamEnded(stream),
                });
            }
            let outcome = if self.has_ended {
                match self.export.due_at_end(&mut self.context)? {
                    Some(rows) => Some(rows.into()),
                    None if self.context.shared.pending.is_empty() => return Ok(Update::Ended),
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
                        && self.context.shared.pending.is_empty() =>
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

    /// The position just after everything that [`Self::poll`] has returned.
    pub fn position(&self) -> Position {
        let series =
            |it: &Series| (it.state.clone(), it.files.iter().map(|it| it.state.clone()).collect());
        let question = |it: &Question| (it.topic.clone(), it.error.clone().into());
        Position {
            series: self.all.iter().map(series).collect(),
            shared: self.context.shared.clone(),
            questions: self.questions().iter().map(question).collect(),
            export: self.export.state.clone(),
        }
    }

    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// The open questions about the rows so far. Any [`Update::Rows`] can add more.
    pub fn questions(&self) -> &[Question] {
        &self.context.notes.questions
    }

    /// Wraps `traces` in a [`Log`], with what is known so far about how the followed log is read.
    pub fn describe(&self, traces: TraceSet) -> Log {
        let Context { options, notes, format, shared, .. } = &self.context;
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
        let mut context = Context::new(root, options, until_end, position.shared);
        let question = |(topic, message): (_, Message)| Question { topic, error: message.into() };
        context.notes.questions = position.questions.into_iter().map(question).collect();
        let series = |(state, files): (_, Vec<_>)| Series {
            state,
            files: files.into_iter().map(File::new).collect(),
        };
        Self {
            all: position.series.into_iter().map(series).collect(),
            pipe: None,
            context,
            case_ids: CaseIds::default(),
            export: SpanExport::new(position.export),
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
        let name = &self.context.root.clone();
        let mut state = self.all.drain(..).next().map(|series| series.state).unwrap_or_else(|| {
            let stream = self.context.new_stream();
            SeriesState {
                path: name.into(),
                stream,
                name: crate::open::stem(name),
                ..SeriesState::default()
            }
        });
        (state.has_ended, self.context.until_end) = (false, true);
        let progress = Progress { header: state.header.clone(), ..Progress::default() };
        let reader =
            Reader::new(Box::new(Pipe::new(open)?), name, &progress, None, &mut self.context)?;
        (self.all, self.pipe) =
            (vec![Series { state, files: Vec::new() }], reader.zip(Some(progress)));
        Ok(())
    }

    /// Emits the span traces that are complete, or else reads more. Returns `None` if there is
    /// nothing to do. The log counts as silent only if the caller `has_looked` for more data.
    fn advance(&mut self, has_looked: bool) -> Result<Option<Outcome>, Error> {
        if self.export.holds_spans() {
            let unread = self.all.iter().filter(|series| series.is_ready() || self.pipe.is_some());
            let reached = unread.map(Series::reached).min().flatten();
            if let Some(rows) = self.export.due_at(reached, &mut self.context)? {
                return Ok(Some(rows.into()));
            }
        }
        match if self.pipe.is_some() { self.read_pipe()? } else { self.read_files()? } {
            None if has_looked => {
                Ok(self.export.due_in_silence(&mut self.context)?.map(Into::into))
            }
            outcome => Ok(outcome),
        }
    }

    /// Reads from the pipe. Returns `None` if there is nothing to do.
    fn read_pipe(&mut self) -> Result<Option<Outcome>, Error> {
        let (Some((reader, progress)), [Series { state: series, .. }], context) =
            (&mut self.pipe, &mut self.all[..], &mut self.context)
        else {
            return Ok(None);
        };
        let step = reader.step(progress, BLOCK, false, context);
        Ok(Some(match step.map_err(|error| error.in_file(&series.path))? {
            ReaderOutput::Rows(parsed) => {
                RowsBuilder { series, progress, context }.rows(*parsed)?.into()
            }
            ReaderOutput::Spans(lines) => self.export.buffer(lines, series, context)?.into(),
            ReaderOutput::Busy => Outcome::Nothing,
            ReaderOutput::Waiting { .. } => return Ok(None),
            ReaderOutput::Stopped(_) => {
                context.shared.pending.push_back(Pending::StreamEnded(series.stream));
                self.has_ended = true;
                Outcome::Nothing
            }
        }))
    }

    /// Reads from the next file. Returns `None` if no file is known to have more data.
    fn read_files(&mut self) -> Result<Option<Outcome>, Error> {
        if self.looked.elapsed() > TURN && !self.context.until_end {
            self.turn += 1;
            self.look()?;
        }
        // The spans of one trace may be in several files.
        let is_side_by_side = self.context.joins_files() || self.export.holds_spans();
        let next = if is_side_by_side { self.furthest_behind() } else { self.next_in_turn() };
        let Some(Next { index, bytes, horizon }) = next else {
            return Ok(self.end_streams().then_some(Outcome::Nothing));
        };
        self.make_room(index);
        let (series, context) = (&mut self.all[index], &mut self.context);
        let mut outcome = match series.read(bytes, context)? {
            Outcome::Spans(lines) => self.export.buffer(lines, &mut series.state, context)?.into(),
            outcome => outcome,
        };
        match &mut outcome {
            Outcome::Rows(rows) if context.joins_files() => {
                rows.horizon = horizon.filter(|_| !rows.times.is_empty());
            }
            Outcome::Rows(rows)
                if context.is_collection && context.options.joins_files.is_none() =>
            {
                let checked = self.case_ids.check(rows, &series.state.name);
                checked.map_err(|error| error.in_file(Path::new(&rows.file)))?;
            }
            Outcome::Changed => self.list(false)?,
            Outcome::Nothing if !context.joins_files() => {
                end_stream(std::slice::from_mut(series), context)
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

    /// Picks the series with the earliest time among those with unread data.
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

    /// Closes the least recently used file, if this series could exceed the limit on open files.
    fn make_room(&mut self, index: usize) {
        if self.all[index].followed().all(|file| file.open.is_some() || !file.is_ready) {
            return;
        }
        let open: Vec<_> = self.files().filter(|file| file.open.is_some()).collect();
        if open.len() >= limits::FOLLOWED_OPEN_FILES {
            // A deleted file cannot be reopened, and a compressed file must be reread from its
            // start.
            let may_close = open.into_iter().filter(|file| file.state.identity.is_some());
            let oldest = may_close
                .min_by_key(|it| it.open.as_ref().map(|it| (it.is_compressed, it.last_used)));
            oldest.into_iter().for_each(File::close);
        }
    }

    /// Ends the streams that have no files left to follow. It is called when no file has unread
    /// data. Returns false if nothing ended.
    fn end_streams(&mut self) -> bool {
        let (is_joined, mut left) = (self.context.joins_files(), self.all.len());
        for stream in self.all.chunks_mut(if is_joined { left.max(1) } else { 1 }) {
            end_stream(stream, &mut self.context);
        }
        self.all.retain(|series| {
            // One joined series is always kept, as it holds the number and name of the shared
            // stream.
            let is_over = if is_joined { left > 1 } else { series.state.has_ended };
            let is_dropped = is_over && series.files.iter().all(File::is_gone);
            left -= usize::from(is_dropped);
            !is_dropped
        });
        self.has_ended = self.context.until_end;
        self.has_ended || !self.context.shared.pending.is_empty()
    }

    /// Checks which files have new data.
    fn look(&mut self) -> Result<(), Error> {
        if self.pipe.is_none()
            && (Instant::now() >= self.next_listing || self.context.root.is_file())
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
        let (root, start) = (self.context.root.clone(), Instant::now());
        if root.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return self.start_pipe(|| Ok(Box::new(std::fs::File::open(root)?)));
        }
        Listing::new(&mut self.all, &mut self.context, is_first).update()?;
        let took = start.elapsed();
        let rest = (50 * took).min(LONG_REST).max(10 * took);
        self.next_listing = if is_first { start } else { start + rest };
        Ok(())
    }
}

/// Ends the stream that these series form, if they have no files left to follow.
fn end_stream(stream: &mut [Series], context: &mut Context) {
    // A single named file may reappear, and joined files may continue in a new file.
    let may_end = context.until_end || context.is_collection && !context.joins_files();
    let is_read = stream.iter().all(|series| series.followed().next().is_none());
    if may_end && is_read && stream.iter().any(|series| !series.state.has_ended) {
        stream.iter_mut().for_each(|series| series.state.has_ended = true);
        context.shared.pending.push_back(Pending::StreamEnded(stream[0].state.stream));
    }
}
