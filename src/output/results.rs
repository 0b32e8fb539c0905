//! `--format` and `--output`, for the commands whose results make a table.

use std::fmt::Display;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spoor_formats::{Sheet, SheetFormat};

use super::endings::Endings;
use super::file::OutputFile;
use super::stdout::Stdout;
use super::write::{write_sheet, write_text};
use crate::failure::Result;
use crate::{ci_log, terminal};

#[derive(Args)]
pub(crate) struct ResultFlags {
    /// [default: what the ending of `--output` says, or text]
    #[arg(long)]
    format: Option<ResultFormat>,
    /// Write to this file, and show a summary. Its ending sets the format: `.csv`, `.parquet`, `.json` or `.txt`
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ResultFormat {
    Text,
    Json,
    Csv,
    /// Only a file extension selects this.
    #[value(skip)]
    Parquet,
}

const ENDINGS: &Endings<ResultFormat> = &[
    ("txt", ResultFormat::Text),
    ("json", ResultFormat::Json),
    ("csv", ResultFormat::Csv),
    ("parquet", ResultFormat::Parquet),
];

/// Where the results go, and in which format.
pub(crate) struct ResultOutput {
    pub(crate) format: ResultFormat,
    file: Option<OutputFile>,
}

impl ResultFlags {
    /// Call this before reading anything, as for [`OutputFile::prepare`].
    pub(crate) fn prepare(&self) -> Result<ResultOutput> {
        let (file, format) = OutputFile::prepare(self.output.as_deref(), ENDINGS, self.format)?;
        Ok(ResultOutput { format: format.unwrap_or(ResultFormat::Text), file })
    }
}

impl ResultOutput {
    pub(crate) fn is_sheet(&self) -> bool {
        matches!(self.format, ResultFormat::Csv | ResultFormat::Parquet)
    }

    /// Whether standard output is for people.
    pub(crate) fn shows_text(&self) -> bool {
        self.file.is_some() || self.format == ResultFormat::Text
    }

    pub(crate) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// Writes `text` to the file, if there is one, without its styles.
    pub(crate) fn save_text(&self, text: &str) -> Result<()> {
        Ok(self.file.iter().try_for_each(|file| file.save(terminal::unstyled(text)))?)
    }

    /// Writes `value`, whose `Display` output must be JSON.
    pub(crate) fn json(&self, value: &impl Display, out: &mut Stdout) -> Result<()> {
        write_text(&ci_log::escape(&format!("{value}\n")), self.file.as_ref(), out)
    }

    pub(crate) fn sheet(&self, sheet: &Sheet<'_>, out: &mut Stdout) -> Result<()> {
        let is_parquet = self.format == ResultFormat::Parquet;
        let format = if is_parquet { SheetFormat::Parquet } else { SheetFormat::Csv };
        write_sheet(sheet, format, self.file.as_ref(), out)
    }
}
