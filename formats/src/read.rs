//! Reads a path or a stream into a [`Log`].

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use spoor_model::{Budget, Names, StepValues, TraceSet, Values, ValuesBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::builder::{Column, LogBuilder};
use crate::decode::Selection;
use crate::deferred::{DeferredColumns, SharedCheckpoint};
use crate::error::{Error, Question, Topic, Warning, shown};
use crate::format::{Format, Reader};
use crate::load::{Checkpoint, Loaded, Loader};
use crate::open::Files;
use crate::options::Options;

/// How many activities are compared when looking for two that look alike.
const COMPARED: usize = 10_000;

/// Traces, and how they were read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Log {
    /// In the file's order, but with positive traces first and negative ones next.
    pub traces: TraceSet,
    /// For a folder or glob, the format of the first file.
    pub format: Format,
    /// What was chosen or worked out, as names and values to show: `("separator", "comma")`.
    pub details: Vec<(String, String)>,
    pub warnings: Vec<Warning>,
    /// The operators that a `.trace` or `.words` file allows, in Spoor's spelling, if it lists any.
    pub operators: Option<Vec<String>>,
    /// The number of lines that no pattern matched, if it was read with the `events` option.
    pub other_lines: Option<usize>,
    /// At most one question for each topic.
    pub(crate) questions: Vec<Question>,
    pub(crate) deferred: Option<Arc<DeferredColumns>>,
}

/// Reads a file, a folder or a glob. `budget` receives progress and can cancel the read, but its
/// limit does not apply.
///
/// # Errors
/// If a file cannot be opened, is malformed, ambiguous or past a limit, or changes while it is
/// read in another way than by growing, or if `budget` is cancelled.
pub fn read(path: &Path, options: &Options, budget: &Budget) -> Result<Log, Error> {
    read_files(Files::list(path)?, options, budget, None)
}

/// `checkpoints` holds the checkpoints of the pass for the steps and of the pass for deferred
/// columns, if the caller keeps them.
pub(crate) fn read_files(
    files: Files,
    options: &Options,
    budget: &Budget,
    checkpoints: Option<(&mut Option<Checkpoint>, SharedCheckpoint)>,
) -> Result<Log, Error> {
    let (of_steps, of_columns) = checkpoints.unzip();
    let needed = options.needed.as_deref().filter(|_| files.are_regular());
    let selection = needed.map_or_else(Selection::default, Selection::of);
    let loaded = Loader::new(Arc::new(options.clone()), selection, budget).files(&files, of_steps);
    Ok(Log::new(loaded.map_err(|error| error.in_file(&files.root))?, Some(files), of_columns))
}

/// Reads a stream, such as standard input. `name` identifies it in messages and sources.
///
/// # Errors
/// As for [`read`].
pub fn read_from(
    reader: impl Read,
    name: impl AsRef<Path>,
    options: &Options,
    budget: &Budget,
) -> Result<Log, Error> {
    let loader = Loader::new(Arc::new(options.clone()), Selection::default(), budget);
    Ok(Log::new(loader.stream(reader, name.as_ref())?, None, None))
}

impl Log {
    fn new(
        Loaded { mut log, format }: Loaded,
        files: Option<Files>,
        checkpoint: Option<SharedCheckpoint>,
    ) -> Self {
        let mut columns = normalised_columns(&mut log);
        let LogBuilder {
            options, mut traces, mut notes, operators, convention, in_collection, ..
        } = log;
        // The names in the `events` option are propositions even if no line matches them.
        let kinds = options.events.iter().flat_map(|kinds| &kinds.patterns);
        kinds.for_each(|(name, _)| _ = traces.proposition(name));
        let mut names = Names::default();
        columns
            .iter()
            .filter(|(_, column)| column.is_deferred)
            .for_each(|(name, _)| _ = names.intern(name));
        let deferred = files.map(|files| {
            Arc::new(DeferredColumns::new(
                files,
                checkpoint,
                Arc::clone(&options),
                convention,
                names,
            ))
        });
        let traces = traces.build_with(|name, of_steps, of_traces| {
            let column = columns.remove(name).unwrap_or_default();
            let number = deferred.as_ref().and_then(|it| Some((it, it.names.find(name)?)));
            let of_steps = match number {
                Some((file, number)) => {
                    StepValues::Deferred(Arc::clone(file) as _, number as usize)
                }
                None => StepValues::Ready(merged(of_steps, column.of_steps)),
            };
            (of_steps, merged(of_traces, column.of_traces))
        });
        let calendar = crate::time::calendar(&options, &notes.date_orders);
        let traces = traces.positives_first().renumbered().with_calendar(calendar);
        notes.finish();
        if options.events.is_none()
            && matches!(
                format.reader(),
                Ok(Reader::Rows(_) | Reader::Records(_) | Reader::File(..))
            )
        {
            let warning = lookalikes(traces.propositions().take(COMPARED));
            notes
                .warnings
                .extend(warning.map(|it| if in_collection { it } else { it.in_file(&notes.path) }));
        }
        if !options.positive.is_empty() && traces.iter().all(|trace| trace.label() != Some(true)) {
            notes.warnings.push(
                Error::new("no trace has a label that the `positive` option lists")
                    .hint("the `label` option names the column that holds the labels"),
            );
        }
        let other_lines = options.events.as_ref().map(|_| notes.other_lines);
        let (details, warnings, questions) = (notes.details, notes.warnings, notes.questions);
        Self { traces, format, details, warnings, operators, other_lines, questions, deferred }
    }

    /// The log's open questions, except about attributes that are not yet [decoded](Self::decode).
    pub fn questions(&self) -> impl Iterator<Item = Question> {
        let late = self.deferred.iter().flat_map(|columns| {
            columns.names.iter().enumerate().filter_map(|(column, name)| {
                let error = columns.get(column)?.question.clone()?;
                Some(Question { topic: Topic::Numbers(name.into()), error })
            })
        });
        self.questions.iter().cloned().chain(late)
    }

    /// Drops the questions whose topic the caller has `settled` in some other way.
    pub fn dismiss(&mut self, settled: impl Fn(&Topic) -> bool) {
        self.questions.retain(|question| !settled(&question.topic));
    }

    /// Whether [`Options::decode_only`] deferred this attribute, and it is not decoded yet.
    pub fn is_deferred(&self, attribute: &str) -> bool {
        let is_there = |it: &Arc<DeferredColumns>| {
            it.names.find(attribute).is_some_and(|at| it.get(at as usize).is_none())
        };
        self.deferred.as_ref().is_some_and(is_there)
    }

    /// Decodes any of these attributes that are still deferred, in one pass over the file.
    ///
    /// # Errors
    /// If the file has changed in another way than by growing, or if `budget` is cancelled.
    pub fn decode<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a str>,
        budget: &Budget,
    ) -> Result<(), Error> {
        let Some(deferred) = &self.deferred else { return Ok(()) };
        let columns = attributes.into_iter().filter_map(|name| deferred.names.find(name));
        deferred.decode(&columns.map(|column| column as usize).collect::<Vec<_>>(), budget)
    }
}

/// Takes the table columns out of `log`, normalises their numbers and records any questions.
fn normalised_columns(log: &mut LogBuilder) -> HashMap<String, Column> {
    let mut columns: Vec<_> = log.columns.drain().collect();
    columns.sort_by_cached_key(|(name, _)| log.traces.attribute_key(name));
    let normalise = |(name, column): (String, Column)| {
        let (of_steps, on_step) = log.convention.normalise(column.of_steps);
        let (of_traces, on_trace) = log.convention.normalise(column.of_traces);
        let on_step = on_step.map(|(row, error)| error.at_place(log.traces.place_of_row(row)));
        let on_trace = on_trace.map(|(row, error)| error.at_place(log.traces.place_of_trace(row)));
        let question = on_step
            .or(on_trace)
            .map(|error| Question { topic: Topic::Numbers(name.clone()), error });
        log.notes.questions.extend(question);
        (name, Column { of_steps, of_traces, ..column })
    };
    columns.into_iter().map(normalise).collect()
}

/// Merges an attribute's values from sample files and from tables. Both are present only in a
/// folder with both kinds of file.
fn merged(of_samples: Values, of_tables: Values) -> Values {
    match (of_samples.filled(), of_tables.filled()) {
        (0, _) => of_tables,
        (_, 0) => of_samples,
        _ => {
            let (mut all, mut values) = (
                Vec::from_iter(of_samples.iter().chain(of_tables.iter())),
                ValuesBuilder::default(),
            );
            all.sort_by_key(|&(row, _)| row);
            all.into_iter().for_each(|(row, value)| values.push(row, value));
            values.build()
        }
    }
}

/// Warns about the first two activities that look like two spellings of one name.
fn lookalikes<'a>(activities: impl Iterator<Item = &'a str>) -> Option<Warning> {
    let mut seen = HashMap::new();
    let mut pairs = activities.filter(|name| name.len() > 1).filter_map(|name| {
        let letters = name.trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace());
        Some((seen.insert(letters.flat_map(char::to_lowercase).collect::<String>(), name)?, name))
    });
    let (one, other) = pairs.next()?;
    let message = format!("{} and {} look alike, but are two events", shown(one), shown(other));
    Some(Error::new(message).hint(match one.to_lowercase() == other.to_lowercase() {
        true => "if they are one, set the `ignore_case` option to `true`",
        false => "if they are one, spell it one way in the file",
    }))
}
