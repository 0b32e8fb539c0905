//! `spoor fmt`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use spoor_model::spelling::visible;

use crate::failure::{Failure, Result, Status};
use crate::output::{OutputFile, Stdout};
use crate::{specs, terminal};

#[derive(Args)]
pub(crate) struct Fmt {
    /// Specs, folders to search for them, or `-` to go from standard input to standard output
    #[arg(value_name = "SPEC", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let statuses = specs::find(&self.paths)?
            .into_iter()
            .map(|path| self.format(&path, out).unwrap_or_else(Failure::report));
        Ok(statuses.max().unwrap_or(Status::Fine))
    }

    fn format(&self, path: &Path, out: &mut Stdout) -> Result {
        let program = specs::checked(path)?;
        let file = &program.root().file;
        if !file.diagnostics.is_empty() {
            terminal::diagnostics(&program, &file.diagnostics);
            return Err(Failure::Reported);
        }
        let formatted = spoor_dsl::format(file);
        let is_tidy = formatted == *file.text;
        if specs::is_stdin(path) && !self.check {
            out.write_all(formatted.as_bytes())?;
        } else if !is_tidy {
            if !self.check {
                OutputFile::unguarded(path).save(&formatted)?;
            }
            let verb = if self.check { "would change" } else { "formatted" };
            out.styled(&format!("{verb} {}\n", visible(&path.to_string_lossy())))?;
        }
        Ok(Status::holds(is_tidy || !self.check))
    }
}
