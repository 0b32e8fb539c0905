//! `spoor report`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use spoor_engine::{Engine, Settings};

use super::run::{print_diagnostics, status, totals};
use crate::failure::{Result, Status};
use crate::machine::Spec;
use crate::output::{Endings, OutputFile, Stdout};
use crate::terminal::Foreground;
use crate::{ci_log, signals, specs};

const ENDINGS: &Endings<()> = &[("html", ()), ("htm", ())];

#[derive(Args)]
pub(crate) struct Report {
    /// A spec, or `-`
    #[arg(value_name = "SPEC")]
    path: PathBuf,
    /// Where to write the page, or `-` [default: the spec's path, ending in .html]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let traces pass that a longer run could still put right
    #[arg(long)]
    allow_pending: bool,
}

impl Report {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let (file, _) = OutputFile::prepare(Some(&self.target()), ENDINGS, None)?;
        let program = specs::checked(&self.path)?;
        let settings = Settings { allow_pending: self.allow_pending, ..Settings::default() };
        let run = Engine::new(settings).run(program, &mut Foreground);
        // Results that were cut short must not replace a whole report.
        if signals::was_interrupted() {
            return Ok(Status::Interrupted);
        }
        let page = ci_log::escape_markup(&spoor_render::report(&run));
        let specs = [Spec::Evaluated(run.into())];
        print_diagnostics(&specs[0]);
        match file {
            Some(file) => {
                file.save(&page)?;
                out.styled(&format!("{}wrote {file}\n", totals(&specs)))?;
            }
            None => out.write_all(page.as_bytes())?,
        }
        Ok(status(&specs))
    }

    fn target(&self) -> PathBuf {
        match &self.output {
            Some(path) => path.clone(),
            None if specs::is_stdin(&self.path) => self.path.clone(),
            None => self.path.with_extension("html"),
        }
    }
}
