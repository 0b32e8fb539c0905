//! `spoor changes`.

use std::path::{Path, PathBuf};

use clap::Args;
use spoor_engine::{Fault, Needed, changes};
use spoor_model::Budget;

use crate::arguments::{Flags, ReadingOptions};
use crate::failure::{Result, Status};
use crate::machine::{self, json, sheets};
use crate::output::{ResultFlags, ResultFormat, Stdout};
use crate::terminal::{self, BOLD};
use crate::{input, specs};

#[derive(Args)]
pub(crate) struct Changes {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// The traces to compare them with, such as an earlier log. They are read in the same way
    #[arg(long, value_name = "TRACES")]
    against: PathBuf,
    #[command(flatten)]
    output: ResultFlags,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

impl Changes {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        if specs::is_stdin(&self.traces) && specs::is_stdin(&self.against) {
            return Err(Fault::new("only one of the two logs can be standard input").into());
        }
        let output = self.output.prepare()?;
        let read = |path: &Path| input::read(path, &self.reading.0, Needed::All);
        let (now, against) = (read(&self.traces)?, read(&self.against)?);
        let changes = changes(&now.traces, &against.traces, Budget::default())?;
        // As with a rule, finding no changes is not a pass if a doubtful formula selected the
        // traces.
        let doubt = now.doubt.or(against.doubt).filter(|_| changes.found.is_empty());
        let summary = match &doubt {
            Some(doubt) => terminal::marked(&doubt.summary()),
            None => format!("{BOLD}{}{BOLD:#}", changes.summary()),
        };
        let text = format!("{summary}\n{}", terminal::details(&changes.details(), None, 2));
        match output.format {
            ResultFormat::Text => output.save_text(&text)?,
            ResultFormat::Json => {
                let found = machine::changes::changes(&changes, None);
                output.json(&json::merge(found, json::unchecked(doubt.as_ref())), out)?;
            }
            ResultFormat::Csv | ResultFormat::Parquet => {
                output.sheet(&sheets::of_changes(&changes), out)?;
            }
        }
        if output.shows_text() {
            out.styled(&text)?;
        }
        Ok(Status::holds(changes.found.is_empty() && doubt.is_none()))
    }
}
