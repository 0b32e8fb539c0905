//! What there is to say about a log: how it was read, and what was wrong or left open.

use std::path::PathBuf;

use spoor_model::spelling::{counted, visible};

use crate::error::{Error, Question, Result, Topic, Warning};
use crate::options::DateOrder;

/// Warnings that are reported one by one. The rest are counted.
const REPORTED: usize = 40;

#[derive(Clone, Default)]
pub(crate) struct Notes {
    /// The file that is being read.
    pub(crate) path: PathBuf,
    pub(crate) details: Vec<(String, String)>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) questions: Vec<Question>,
    /// The orders of day and month that the files' times have shown.
    pub(crate) date_orders: Vec<DateOrder>,
    /// The lines that no pattern of `events` matched.
    pub(crate) other_lines: usize,
    skips_bad_rows: bool,
    /// For each cause, the first row that was skipped for it, and how many were.
    skipped: Vec<(Error, usize)>,
    unreported: usize,
}

impl Notes {
    pub(crate) fn new(skips_bad_rows: bool) -> Self {
        Self { skips_bad_rows, ..Self::default() }
    }

    /// Records how the file was read. Among several files, the first to say speaks for all.
    pub(crate) fn detail(&mut self, name: &str, value: impl AsRef<str>) {
        if !self.has_detail(name) {
            self.details.push((name.into(), visible(value.as_ref())));
        }
    }

    pub(crate) fn has_detail(&self, name: &str) -> bool {
        self.details.iter().any(|(known, _)| known == name)
    }

    /// Of the warnings in one file that say the same, the first is kept.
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

    /// Notes what the file leaves open. Among several files, the first to ask speaks for all.
    pub(crate) fn ask(&mut self, topic: Topic, error: Error) {
        if self.questions.iter().all(|asked| asked.topic != topic) {
            self.questions.push(Question { topic, error: error.in_file(&self.path) });
        }
    }

    /// Asks about the dates, and about the lengths of time too if they depend on the answer.
    pub(crate) fn ask_about_dates(&mut self, error: Error, changes_lengths: bool) {
        if changes_lengths {
            self.ask(Topic::Times, error.clone());
        }
        self.ask(Topic::Dates, error);
    }

    /// Stops at a row that cannot be read, or skips it, as the options say.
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

    /// Adds the summaries.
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

/// A message up to where it first quotes a value or gives a number.
fn cause(error: &Error) -> &str {
    error.message.split(|c: char| c == '"' || c.is_ascii_digit()).next().unwrap_or_default()
}
