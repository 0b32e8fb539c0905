//! `spoor convert`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spoor_dsl::Type;
use spoor_engine::{Fault, Needed, Traces, Value};
use spoor_formats::{Format, SheetFormat, Topic, write};
use spoor_model::spelling::visible;

use crate::arguments::{Flags, ReadingOptions};
use crate::failure::{Failure, Result, Status};
use crate::machine::sheets;
use crate::output::{OutputFile, Stdout, write_data, write_sheet, write_text};
use crate::{ci_log, input};

/// The types that can be written as a table, and those that have a picture.
const TABULAR: [Type; 5] = [Type::Number, Type::List, Type::Table, Type::Lists, Type::Changes];
const DRAWN: [Type; 5] = [Type::List, Type::Table, Type::Lists, Type::Automaton, Type::Formula];

#[derive(Args)]
pub(crate) struct Convert {
    /// Traces in any format, a folder, a glob, `-`, or a declaration of a spec: `file.spoor:name`
    input: PathBuf,
    /// The file to write, whose name sets the format and can end in `.gz`; by default standard output
    output: Option<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = target())]
    to: Option<Target>,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// A format for traces. CSV is also used for a list or a table.
    Traces(Format),
    Parquet,
    Svg,
}

impl Convert {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let others = [("xml", Target::Traces(Format::Xes)), ("parquet", Target::Parquet)];
        let endings: Vec<_> = named_targets().chain(others).collect();
        let (file, target) = OutputFile::prepare(self.output.as_deref(), &endings, self.to)?;
        let target = target.ok_or_else(|| {
            let names: Vec<_> = named_targets().map(|(name, _)| name).collect();
            Fault::new("cannot tell which format to write").hint(format!(
                "give `--to`, or end the file's name, with one of {}",
                names.join(", ")
            ))
        })?;
        let file = file.as_ref();
        let Some((path, name)) = input::spec_to_run(&self.input, &self.reading.0)? else {
            let traces = || input::traces(&self.input, &self.reading.0, Needed::All);
            return match target {
                Target::Traces(format) => write_traces(&traces()?, format, file, out),
                Target::Svg => {
                    let picture = spoor_render::process_map_svg(&traces()?, &self.input);
                    write_picture(picture, &visible(&self.input.to_string_lossy()), file, out)
                }
                Target::Parquet => Err(Fault::new("traces cannot be written in this format")
                    .hint("it is for a list or a table of a spec: `file.spoor:name`")
                    .into()),
            };
        };
        let (wanted, noun) = match target {
            Target::Svg if name.is_some() => (
                [&DRAWN[..], &[Type::Traces]].concat(),
                "a trace set, list, table, automaton or formula",
            ),
            Target::Svg => (DRAWN.to_vec(), "a list, table, automaton or formula"),
            Target::Parquet => (TABULAR.to_vec(), "a list or table"),
            Target::Traces(Format::Csv) if name.is_some() => {
                ([&TABULAR[..], &[Type::Traces]].concat(), "a trace set, list or table")
            }
            Target::Traces(_) => (vec![Type::Traces], Type::Traces.noun()),
        };
        let (run, id) = input::declared(&path, name, &wanted, noun)?;
        match (run.value(id).ok_or(Failure::Reported)?, target) {
            (Value::Traces(traces), Target::Traces(format)) => {
                return write_traces(&traces, format, file, out);
            }
            (_, Target::Svg) => {
                return write_picture(spoor_render::svg(&run, id), run.program.name(id), file, out);
            }
            (value, _) => {
                let format =
                    if target == Target::Parquet { SheetFormat::Parquet } else { SheetFormat::Csv };
                write_sheet(&sheets::of_value(&value), format, file, out)?;
            }
        }
        Ok(Status::Fine)
    }
}

fn write_picture(
    picture: Option<String>,
    name: &str,
    file: Option<&OutputFile>,
    out: &mut Stdout,
) -> Result {
    let picture = picture.ok_or_else(|| {
        Fault::new(format!("`{name}` has no picture"))
            .hint("it is empty, has no numbers, or is too large to draw")
    })?;
    write_text(&ci_log::escape_markup(&picture), file, out)?;
    Ok(Status::Fine)
}

fn write_traces(
    traces: &Traces,
    format: Format,
    file: Option<&OutputFile>,
    out: &mut Stdout,
) -> Result {
    // The new file would state as a fact what was ambiguous in the old file.
    traces.require_answers(|topic| match format {
        Format::Trace => false,
        Format::Spoor => *topic != Topic::Dates,
        _ => true,
    })?;
    write_data(file, out, |to| write(&traces.set, format, to))?;
    Ok(Status::Fine)
}

/// The targets that `--to` accepts. Parquet is binary, so only a file extension can select it.
fn named_targets() -> impl Iterator<Item = (&'static str, Target)> {
    let traces = Format::WRITABLE.iter().map(|&format| (format.name(), Target::Traces(format)));
    traces.chain([("svg", Target::Svg)])
}

fn target() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(named_targets().map(|(name, _)| name)).try_map(|name| {
        named_targets().find(|it| it.0 == name).map(|it| it.1).ok_or("no such format")
    })
}
