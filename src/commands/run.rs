//! `spoor run` and `spoor check`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use spoor_dsl::{Loader, Module, Severity};
use spoor_engine::wording::mark;
use spoor_engine::{Disk, Engine, Fault, Run, Score, Settings};
use spoor_model::spelling::counted;

use crate::arguments::TextOrJson;
use crate::failure::{Failure, Result, Status};
use crate::machine::{Spec, github, json, junit};
use crate::output::{Endings, OutputFile, Stdout, write_text};
use crate::terminal::{self, Foreground};
use crate::{ci_log, signals, specs};

const POLL: Duration = Duration::from_millis(200);

#[derive(Args)]
pub(crate) struct RunSpecs {
    /// Specs, folders to search for them, or `-`
    #[arg(value_name = "SPEC", default_value = ".")]
    paths: Vec<PathBuf>,
    /// [default: what the ending of `--output` says, or text]
    #[arg(long)]
    format: Option<Format>,
    /// Write that format to this file, and show the text
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Run again whenever a spec or its data changes
    #[arg(long, short)]
    watch: bool,
    /// Let traces pass that a longer run could still put right
    #[arg(long)]
    allow_pending: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// JUnit XML, with a test for each assertion
    Junit,
    /// The text, and annotations for GitHub Actions
    Github,
}

const ENDINGS: &Endings<Format> = &[
    ("txt", Format::Text),
    ("txt", Format::Github),
    ("json", Format::Json),
    ("xml", Format::Junit),
    ("junit", Format::Junit),
];

#[derive(Args)]
pub(crate) struct CheckSpecs {
    /// Specs, folders to search for them, or `-`
    #[arg(value_name = "SPEC", default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

impl RunSpecs {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        if self.watch && self.paths.iter().any(|path| specs::is_stdin(path)) {
            return Err(Fault::new("standard input cannot be watched").hint("name a file").into());
        }
        let (file, format) = OutputFile::prepare(self.output.as_deref(), ENDINGS, self.format)?;
        let (file, format) = (file.as_ref(), format.unwrap_or(Format::Text));
        let found = specs::find(&self.paths)?;
        let engine = Engine::new(Settings {
            allow_pending: self.allow_pending,
            is_watching: self.watch,
            shares_stdin: found.len() > 1,
            ..Settings::default()
        });
        let texts = || {
            specs::find(&self.paths).map(|paths| {
                paths.into_iter().map(|path| (Disk.read(&path), path)).collect::<Vec<_>>()
            })
        };
        let mut seen = self.watch.then(texts);
        let mut started = Instant::now();
        let mut specs = Self::once(&found, &engine, format, file, out)?;
        while self.watch && !out.is_closed() && !signals::was_interrupted() {
            terminal::note("watching for changes; Ctrl-C ends");
            let is_current = |seen: &Option<_>| {
                *seen == Some(texts()) && !specs.iter().filter_map(Spec::run).any(is_stale)
            };
            // A busy log changes constantly, so without this pause the spec would run non-stop.
            std::thread::sleep(POLL.saturating_sub(started.elapsed()));
            while is_current(&seen) || specs::find(&self.paths).is_err() {
                std::thread::sleep(POLL);
            }
            if std::io::stdout().is_terminal() {
                out.write_all(b"\x1b[2J\x1b[H")?;
            }
            (seen, started) = (Some(texts()), Instant::now());
            // The old results are dropped only after the new run, which keeps their data cached.
            specs = Self::once(&specs::find(&self.paths)?, &engine, format, file, out)?;
        }
        Ok(status(&specs))
    }

    fn once(
        paths: &[PathBuf],
        engine: &Engine,
        format: Format,
        file: Option<&OutputFile>,
        out: &mut Stdout,
    ) -> Result<Vec<Spec>> {
        let shows_text = file.is_some() || matches!(format, Format::Text | Format::Github);
        let (mut specs, mut text) = (Vec::new(), String::new());
        for spec in check_all(paths)? {
            let spec = match spec {
                Spec::Checked(program) => {
                    Spec::Evaluated(engine.run(program, &mut Foreground).into())
                }
                unreadable => unreadable,
            };
            if shows_text {
                let results =
                    spec.run().map(|run| terminal::results(run) + "\n").unwrap_or_default();
                out.styled(&results)?;
                text += &results;
                print_diagnostics(&spec);
            }
            specs.push(spec);
        }
        if shows_text {
            let totals = totals(&specs);
            out.styled(&totals)?;
            text += &totals;
        }
        let formatted = match format {
            Format::Text if file.is_none() => String::new(),
            Format::Text => terminal::unstyled(&text),
            Format::Json => ci_log::escape(&format!("{}\n", json::results(&specs))),
            Format::Junit => junit::report(&specs)?,
            Format::Github => github::annotations(&specs),
        };
        write_text(&formatted, file, out)?;
        out.flush()?;
        if !shows_text {
            specs.iter().for_each(print_diagnostics);
        }
        Ok(specs)
    }
}

impl CheckSpecs {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let specs = check_all(&specs::find(&self.paths)?)?;
        specs.iter().for_each(print_diagnostics);
        let errors = count(&specs, Severity::Error);
        match self.format {
            TextOrJson::Json => out.json(&json::diagnostics(&specs))?,
            TextOrJson::Text => out.styled(&terminal::marked(&format!(
                "{} {} · {}\n",
                mark(errors == 0),
                counted(specs.len(), "spec"),
                counted(errors, "error")
            )))?,
        }
        Ok(status(&specs))
    }
}

/// Checks every spec before any runs, so that an output that would overwrite an input is refused
/// first.
fn check_all(paths: &[PathBuf]) -> Result<Vec<Spec>> {
    let check = |path: &PathBuf| match specs::checked(path) {
        Ok(program) => Ok(Spec::Checked(program)),
        Err(Failure::Fault(fault)) => Ok(Spec::Unreadable(fault)),
        Err(Failure::Reported) => Err(Failure::Reported),
    };
    paths.iter().map(check).collect()
}

/// An import can also change after it was checked, while an earlier spec is still running.
fn is_stale(run: &Run) -> bool {
    let has_changed = |import: &Module| Disk.read(&import.path).as_ref() != Ok(&import.file.text);
    run.is_stale() || run.program.imports().iter().any(has_changed)
}

pub(super) fn print_diagnostics(spec: &Spec) {
    match spec {
        Spec::Unreadable(fault) => terminal::error(fault),
        Spec::Checked(program) => terminal::diagnostics(program, &program.diagnostics),
        Spec::Evaluated(run) => terminal::diagnostics(&run.program, &run.diagnostics),
    }
}

fn count(specs: &[Spec], severity: Severity) -> usize {
    specs
        .iter()
        .flat_map(Spec::diagnostics)
        .filter(|placed| placed.diagnostic.severity == severity)
        .count()
}

fn score(specs: &[Spec]) -> Score {
    specs.iter().filter_map(Spec::run).map(Run::score).fold(Score::default(), |sum, it| Score {
        passed: sum.passed + it.passed,
        failed: sum.failed + it.failed,
        unchecked: sum.unchecked + it.unchecked,
    })
}

pub(super) fn status(specs: &[Spec]) -> Status {
    match count(specs, Severity::Error) {
        _ if signals::was_interrupted() => Status::Interrupted,
        0 => Status::holds(score(specs).is_clean()),
        _ => Status::BadInput,
    }
}

/// The line of totals, such as `✗ 3 assertions passed · 1 failed · 2 warnings`.
pub(super) fn totals(specs: &[Spec]) -> String {
    let Score { passed, failed, unchecked } = score(specs);
    let (errors, warnings) = (count(specs, Severity::Error), count(specs, Severity::Warning));
    let is_fine = status(specs) == Status::Fine;
    let parts = [
        Some(match passed {
            0 if is_fine => "no assertions".into(),
            _ => format!("{} passed", counted(passed, "assertion")),
        }),
        (failed > 0).then(|| format!("{failed} failed")),
        (unchecked > 0).then(|| format!("{unchecked} not checked")),
        (errors > 0).then(|| counted(errors, "error")),
        (warnings > 0).then(|| counted(warnings, "warning")),
        signals::was_interrupted().then(|| "interrupted".into()),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    terminal::marked(&format!("{} {}\n", mark(is_fine), parts.join(" · ")))
}
