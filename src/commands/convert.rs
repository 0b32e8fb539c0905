//! `spoor convert`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spoor_engine::{Fault, Needed};
use spoor_formats::{Format, Topic, write};

use crate::arguments::{Given, Reading};
use crate::failure::{Result, Status};
use crate::output::{OutputFile, Stdout};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct Convert {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// The file to write, whose name sets the format and can end in `.gz`; by default standard output
    output: Option<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = writable_format())]
    to: Option<Format>,
    #[command(flatten)]
    reading: Given<Reading>,
}

impl Convert {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let named = Format::WRITABLE.iter().map(|&format| (format.name(), format));
        let endings: Vec<_> = named.chain([("xml", Format::Xes)]).collect();
        let (file, format) = OutputFile::prepare(self.output.as_deref(), &endings, self.to)?;
        let format = format.ok_or_else(|| {
            let names: Vec<_> = Format::WRITABLE.iter().map(|format| format.name()).collect();
            Fault::new("cannot tell which format to write").hint(format!(
                "give `--to`, or end the file's name, with one of {}",
                names.join(", ")
            ))
        })?;
        let traces = input::traces(&self.traces, &self.reading.0, Needed::All)?;
        // The new file would state as a fact what the old one left open.
        traces.require_answers(|topic| match format {
            Format::Trace => false,
            Format::Spoor => *topic != Topic::Dates,
            _ => true,
        })?;
        let set = traces.set;
        let warnings = match file {
            Some(file) => file.write(|file| Ok(write(&set, format, file)?))?,
            None => write(&set, format, &mut *out).map_err(Fault::from)?,
        };
        warnings.into_iter().for_each(|warning| terminal::warning(&warning.into()));
        Ok(Status::Fine)
    }
}

fn writable_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::WRITABLE.iter().map(|format| format.name()))
        .try_map(|name| Format::from_name(&name).ok_or("no such format"))
}
