//! Collects what to report about a log: how it was read, warnings, and open questions.

use std::path::PathBuf;

use spoor_model::spelling::{counted, visible};

use crate::error::{Error, Question, Result, Topic, Warning};
use crate::options::DateOrder;

/// How many warnings are reported individually. The rest are only counted.
const REPORTED: usize = 40;

#[derive(Clone, Default)]
pub(crate) struct Notes {
    /// The file that is being read.
    pub(crate) path: PathBuf,
    pub(crate) details: Vec<(String, String)>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) questions: Vec<Question>,
    /// The date orders that were detected in the files.
    pub(crate) date_orders: Vec<DateOrder>,
    /// The number of lines that no pattern of `events` matched.
    pub(crate) other_lines: usize,
    skips_bad_rows: bool,
    /// For each cause, the error of the first skipped row and the number of skipped rows.
    skipped: Vec<(Error, usize)>,
    unreported: usize,
}

impl Notes {
    pub(crate) fn new(skips_bad_rows: bool) -> Self {
        Self { skips_bad_rows, ..Self::default() }
    }

    /// Records a detail of how the file was read. With several files, the first value is kept.
    pub(crate) fn detail(&mut self, name: &str, value: impl AsRef<str>) {
        if !self.has_detail(name) {
            self.details.push((name.into(), visible(value.as_ref())));
        }
    }

    pub(crate) fn has_detail(&self, name: &str) -> bool {
        self.details.iter().any(|(known, _)| known == name)
    }

    /// Adds a warning, unless the same file already has a warning with this message.
    pub(crate) fn warn(&mut self, warning: Warning) {
        let warning = warning.in_file(&self.path);
        if self
            .warnings
            .iter()
            .any(|it| (&it.path, &it.message) == (&warning.path, &warning.message))
        {
            return;
        }
        match self.warnings.len() < REPORTED {
            true => self.warnings.push(warning),
            false => self.unreported += 1,
        }
    }

    /// Records an ambiguity in the file. Only the first question on each topic is kept.
    pub(crate) fn ask(&mut self, topic: Topic, error: Error) {
        if self.questions.iter().all(|asked| asked.topic != topic) {
            self.questions.push(Question { topic, error: error.in_file(&self.path) });
        }
    }

    /// Asks about the dates, and also about durations if they depend on the answer.
    pub(crate) fn ask_about_dates(&mut self, error: Error, changes_lengths: bool) {
        if changes_lengths {
            self.ask(Topic::Times, error.clone());
        }
        self.ask(Topic::Dates, error);
    }

    /// Returns the error of an unreadable row, or skips the row if `bad_rows` says so.
    pub(crate) fn bad_row(&mut self, mut error: Error) -> Result<()> {
        if !self.skips_bad_rows {
            let skip = "set the `bad_rows` option to `skip` to leave such rows out";
            let hint = error.hint.take().map_or(skip.into(), |hint| format!("{hint}, or {skip}"));
            return Err(error.hint(hint));
        }
        match self.skipped.iter_mut().find(|(first, _)| cause(first) == cause(&error)) {
            Some((_, count)) => *count += 1,
            None => self.skipped.push((error.in_file(&self.path), 1)),
        }
        Ok(())
    }

    /// Adds the summaries of skipped rows and unreported warnings.
    pub(crate) fn finish(&mut self) {
        let total: usize = self.skipped.iter().map(|(_, count)| count).sum();
        if total > 0 {
            self.detail("skipped rows", total.to_string());
        }
        for (first, count) in self.skipped.drain(..) {
            let message = match count {
                1 => format!("skipped: {}", first.message),
                _ => format!("skipped {} like this: {}", counted(count, "row"), first.message),
            };
            self.warnings.push(Error { message, ..first });
        }
        if self.unreported > 0 {
            let message = format!("{} more warnings are not shown", self.unreported);
            self.warnings.push(Error::new(message));
        }
    }
}

/// The start of a message, up to its first quoted value or number.
fn cause(error: &Error) -> &str {
    error.message.split(|c: char| c == '"' || c.is_ascii_digit()).next().unwrap_or_default()
}
