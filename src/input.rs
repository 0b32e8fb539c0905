//! The TRACES, MODEL and formula arguments of commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spoor_dsl::{FileId, StatementId, Type, nearest};
use spoor_engine::{
    Doubt, Engine, Fault, Model, NOT_A_SPEC, Needed, Options, Part, Rule, Run, Subject, Traces,
    Value, compared_in, is_decl, is_spec, run_formulae,
};
use spoor_formats::decl;
use spoor_formats::dialect::Dialect;
use spoor_model::spelling::visible;

use crate::failure::{Failure, Result};
use crate::output::guard;
use crate::specs::{self, at};
use crate::terminal::{self, Foreground};

pub(crate) const TRACES_HELP: &str = "A file in any format, a folder, a glob, `-`, \
    or a spec with one trace set (`file.spoor:name` picks one)";

pub(crate) const MODEL_HELP: &str = "A spec with one automaton (`file.spoor:name` picks one)";
pub(crate) const KNOWN_HELP: &str = "A name or value that is meant as written, \
    whatever the traces have; give the flag again for more";

/// The traces that a command was given. If they come from a spec, this also has the spec's `known`
/// names and any doubt about the traces.
pub(crate) struct Input {
    pub(crate) traces: Traces,
    pub(crate) known: Vec<String>,
    pub(crate) doubt: Option<Doubt>,
}

impl Input {
    /// Adds the `names` of the `--known` flags.
    pub(crate) fn with_known(mut self, names: &[String]) -> Self {
        // A name may contain a comma, so the whole argument is added as well as its parts.
        let parts = names.iter().flat_map(|names| names.split(',').map(str::trim));
        self.known.extend(parts.map(String::from).chain(names.iter().cloned()));
        self
    }
}

pub(crate) fn traces(argument: &Path, options: &Options, needed: Needed) -> Result<Traces> {
    Ok(read(argument, options, needed)?.traces)
}

pub(crate) fn read(argument: &Path, options: &Options, needed: Needed) -> Result<Input> {
    if let Some((path, name)) = spec_to_run(argument, options)? {
        let (run, id) = declared(&path, name, &[Type::Traces], Type::Traces.noun())?;
        let Some(Value::Traces(traces)) = run.value(id) else { return Err(Failure::Reported) };
        let known = run.program.known().map(Into::into).collect();
        return Ok(Input { traces, known, doubt: run.doubt(id).cloned() });
    }
    guard::check_input(argument)?;
    let path = Some(argument).filter(|path| !specs::is_stdin(path));
    let traces = Engine::default().load(path, options.clone(), needed, &mut Foreground)?;
    let warnings = traces.log.iter().flat_map(|log| &log.warnings);
    warnings.for_each(|warning| terminal::warning(&warning.clone().into()));
    Ok(Input { traces, known: Vec::new(), doubt: None })
}

pub(crate) fn model(argument: &Path) -> Result<Model> {
    let (path, name) = spec_and_name(argument).unwrap_or((argument.into(), None));
    let (run, id) =
        declared(&path, name, &[Type::Automaton], Type::Automaton.noun()).map_err(|failure| {
            match failure {
        Failure::Fault(fault) if fault.message == NOT_A_SPEC => fault
            .hint("the model comes before the traces; `spoor learn automaton --output` saves one")
            .into(),
        other => other,
    }
        })?;
    let Some(Value::Automaton(model)) = run.value(id) else { return Err(Failure::Reported) };
    Ok(model)
}

/// [`spec_and_name`] for an argument that could also be a data file, to be read with `options`.
pub(crate) fn spec_to_run<'a>(
    argument: &'a Path,
    options: &Options,
) -> Result<Option<(PathBuf, Option<&'a str>)>> {
    match (spec_and_name(argument), options.iter().next()) {
        (Some((path, _)), Some((option, _))) => {
            let fault = at(&path, format!("the `{option}` option is for data files"));
            Err(fault.hint("give it to `load` in the spec").into())
        }
        (spec, _) => Ok(spec),
    }
}

/// Splits `file.spoor:name`, unless a file has that whole name.
pub(crate) fn spec_and_name(argument: &Path) -> Option<(PathBuf, Option<&str>)> {
    if is_spec(argument) {
        return Some((argument.into(), None));
    }
    let (path, name) = argument.to_str()?.rsplit_once(':')?;
    (is_spec(path.as_ref()) && !argument.exists()).then(|| (path.into(), Some(name)))
}

/// Runs the declaration called `name`, or else the spec's only declaration of a `wanted` type.
/// `noun` describes those types in messages.
pub(crate) fn declared(
    path: &Path,
    name: Option<&str>,
    wanted: &[Type],
    noun: &str,
) -> Result<(Run, StatementId)> {
    let program = specs::checked(path)?;
    let fits = |&id: &StatementId| {
        program.declared_type(id).is_some_and(|it| wanted.contains(&it))
            && (name.is_some() || id.file == FileId::ROOT)
    };
    let fitting: Vec<_> = program.visible(FileId::ROOT).into_iter().filter(fits).collect();
    let names = || fitting.iter().map(|&id| program.name(id));
    let picked = match (name, fitting.as_slice()) {
        (Some(name), _) => {
            fitting.iter().copied().find(|&id| program.name(id) == name).ok_or_else(|| {
                let hint = nearest(name, names()).map(|near| format!("did you mean `{near}`?"));
                at(path, format!("it does not declare {noun} named `{}`", visible(name)))
                    .maybe_hint(hint)
            })
        }
        (None, &[only]) => Ok(only),
        (None, []) => Err(at(path, format!("it does not declare {noun}"))),
        (None, [first, ..]) => {
            let hint = format!(
                "pick one, as in `{}:{}`",
                visible(&path.to_string_lossy()),
                program.name(*first)
            );
            Err(at(
                path,
                format!("it declares several: {}", names().take(12).collect::<Vec<_>>().join(", ")),
            )
            .hint(hint))
        }
    };
    let picked = picked.inspect_err(|_| terminal::diagnostics(&program, &program.diagnostics))?;
    Ok((evaluate(Arc::clone(&program), vec![picked])?, picked))
}

/// Runs part of a spec, and prints its diagnostics.
pub(crate) fn evaluate(program: Arc<spoor_dsl::Program>, only: Vec<StatementId>) -> Result<Run> {
    without_errors(Engine::default().run_part(
        program,
        &Part { only: Some(only), ..Part::default() },
        &mut Foreground,
    ))
}

fn without_errors(run: Run) -> Result<Run> {
    terminal::diagnostics(&run.program, &run.diagnostics);
    if run.has_errors() { Err(Failure::Reported) } else { Ok(run) }
}

/// The formulae that a command was given, one per line, in Spoor's syntax.
pub(crate) struct Formulae<'a> {
    /// The name of the text in messages.
    origin: &'a Path,
    text: String,
}

impl<'a> Formulae<'a> {
    /// Reads one formula per line, or the constraints of a `.decl` file.
    pub(crate) fn new(origin: &'a Path, text: &str, dialect: Option<Dialect>) -> Result<Self> {
        let text = match (is_decl(origin), dialect) {
            (true, _) => decl::read(text).map_err(|error| placed(origin, error.line, error))?,
            (false, Some(dialect)) => translate(origin, text, dialect)?,
            (false, None) => text.into(),
        };
        Ok(Self { origin, text })
    }

    pub(crate) fn attributes(&self) -> Vec<String> {
        compared_in(&self.text)
    }

    /// The rules, each with any doubt that `subject` raises about it.
    pub(crate) fn rules(&self, mut subject: Subject) -> Result<Vec<(Rule, Option<Doubt>)>> {
        // A Declare model was made from data, so its names are not misspelt.
        subject.known.take_if(|_| is_decl(self.origin));
        let run = run_formulae(self.origin, &self.text, Some(subject));
        guard::check_spec(&run.program)?;
        let run = without_errors(run)?;
        let rules: Vec<_> =
            run.formulae().map(|(id, rule)| (rule, run.doubt(id).cloned())).collect();
        if rules.is_empty() {
            return Err(at(self.origin, "there is no formula here".into()).into());
        }
        Ok(rules)
    }
}

fn translate(origin: &Path, text: &str, dialect: Dialect) -> Result<String> {
    let mut translated = String::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with('#') {
            let formula =
                dialect.parse(line).map_err(|error| placed(origin, Some(number), error))?;
            translated += &formula.to_string();
        }
        translated.push('\n');
    }
    Ok(translated)
}

fn placed(origin: &Path, line: Option<u32>, error: spoor_formats::Error) -> Fault {
    Fault { place: Some((origin.into(), line)), ..error.into() }
}

/// Prints `formula` in `dialect`, or else in Spoor's syntax.
pub(crate) fn spell(formula: &spoor_model::Formula, dialect: Option<Dialect>) -> Result<String> {
    let spelled = dialect.map_or_else(|| Ok(formula.to_string()), |dialect| dialect.print(formula));
    Ok(spelled.map_err(|error| Fault { place: None, ..error.into() })?)
}
