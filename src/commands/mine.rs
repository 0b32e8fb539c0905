//! `spoor mine`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};

use spoor_dsl::{FileId, Function, StatementId, Type, nearest};
use spoor_engine::wording::{known_source, rules_source};
use spoor_engine::{
    Engine, Fault, Finding, Needed, Rule, Rules, Search, Template, Traces, Value, Verdict, is_spec,
    mine,
};
use spoor_formats::dialect::Dialect;
use spoor_formats::{SheetFormat, decl};
use spoor_model::Stop;
use spoor_model::spelling::quoted;

use super::learn::in_foreground;
use crate::arguments::{self, FlagGroup, Flags, ReadingOptions};
use crate::failure::{Result, Status};
use crate::machine::json;
use crate::machine::sheets::{self, RuleVerdicts};
use crate::output::{Endings, OutputFile, Stdout, write_sheet, write_text};
use crate::terminal::{self, Foreground};
use crate::{ci_log, input, specs};

#[derive(Args)]
pub(crate) struct Mine {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// Look only for these templates: Declare's by name, or a spec for all its formulae with parameters
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    templates: Vec<PathBuf>,
    /// Write to this file. Its ending sets the format: `.spoor`, `.json`, `.decl`, `.csv`, `.parquet`, or `.ltlf` for just the formulae
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print just the formulae, one a line, as another tool spells them
    #[arg(long, value_parser = arguments::dialect(), conflicts_with = "format")]
    dialect: Option<Dialect>,
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    mining: Flags<Self>,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A spec that loads the traces and lists the rules (the default)
    Text,
    Json,
    /// Declare's own format
    Decl,
    /// A row for each trace and rule
    Csv,
    /// The same rows as Parquet. Only a file extension selects this.
    #[value(skip)]
    Parquet,
    /// One formula per line. `--dialect` or the file extension selects this.
    #[value(skip)]
    Formulae,
}

const ENDINGS: &Endings<Format> = &[
    ("spoor", Format::Text),
    ("json", Format::Json),
    ("decl", Format::Decl),
    ("csv", Format::Csv),
    ("parquet", Format::Parquet),
    ("ltlf", Format::Formulae),
    ("ltl", Format::Formulae),
];

impl FlagGroup for Mine {
    const FUNCTION: Function = Function::Mine;
    const HEADING: &str = "Mining";
}

impl Mine {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let chosen = self.format.or(self.dialect.map(|_| Format::Formulae));
        let (file, format) = OutputFile::prepare(self.output.as_deref(), ENDINGS, chosen)?;
        let (templates, mut declared) = self.templates()?;
        let format = format.unwrap_or(Format::Text);
        // Other tools read these formats, and get only the rules that they can express.
        let is_for_others = matches!(format, Format::Decl | Format::Formulae);
        let (search, needed) = if self.templates.is_empty() && !is_for_others {
            (Search::AllKinds, Needed::All)
        } else {
            let formulae: Vec<_> = templates.iter().filter_map(|it| it.formula()).collect();
            (Search::Templates, Needed::of(formulae.iter().flat_map(|it| it.attributes())))
        };
        let traces = input::traces(&self.traces, &self.reading.0, needed)?;
        let rules = in_foreground("mining", |budget| {
            mine(&traces, &templates, search, &self.mining.0, budget)
        })?;
        let file = file.as_ref();
        let mut emit = |text: String, is_escaped: bool| {
            let text = if is_escaped && file.is_none() { ci_log::escape(&text) } else { text };
            write_text(&text, file, out)
        };
        match format {
            Format::Text => emit(self.spec(&rules, &mut declared)?, true)?,
            Format::Json => emit(format!("{}\n", json::mined(&rules)), true)?,
            Format::Decl => emit(as_decl(&rules, &declared)?, false)?,
            Format::Formulae => emit(self.formulae(&rules)?, false)?,
            Format::Csv => write_table(&rules, &traces, SheetFormat::Csv, file, out)?,
            Format::Parquet => write_table(&rules, &traces, SheetFormat::Parquet, file, out)?,
        }
        if let Some(file) = file {
            out.styled(&format!("saved {file}: {}\n", Value::Rules(rules).summary()))?;
        }
        Ok(Status::Fine)
    }

    fn formulae(&self, rules: &Rules) -> Result<String> {
        rules
            .rules
            .iter()
            .map(|rule| Ok(input::spell(&rule.formula, self.dialect)? + "\n"))
            .collect()
    }

    /// The templates to look for, and the names that their specs declare.
    fn templates(&self) -> Result<(Vec<Arc<Template>>, Vec<String>)> {
        let (own, named): (Vec<_>, Vec<_>) = self.templates.iter().partition(|path| is_spec(path));
        let imports: String = own
            .iter()
            .map(|path| format!("import {}\n", quoted(&path.to_string_lossy())))
            .collect();
        let program = specs::checked_text("--templates".as_ref(), imports.into())?;
        let is_template = |&id: &StatementId| program.declared_type(id) == Some(Type::Template);
        let (visible_ids, prelude) =
            (program.visible(FileId::ROOT), program.visible(FileId::PRELUDE));
        let mut ids: Vec<_> = if self.templates.is_empty() { &prelude } else { &visible_ids }
            .iter()
            .copied()
            .filter(is_template)
            .collect();
        for name in named.iter().map(|name| name.to_string_lossy()) {
            ids.push(program.lookup(FileId::PRELUDE, &name).ok_or_else(|| {
                let names: Vec<_> = prelude.iter().map(|&id| program.name(id)).collect();
                let hint = nearest(&name, names.iter().copied()).map_or_else(
                    || format!("the templates are {}", names.join(", ")),
                    |near| format!("did you mean `{near}`?"),
                );
                Fault::new(format!("there is no template `{name}`")).hint(hint)
            })?);
        }
        let run = input::evaluate(Arc::clone(&program), ids.clone())?;
        let templates = ids.iter().filter_map(|&id| run.value(id)?.template());
        Ok((templates.collect(), visible_ids.iter().map(|&id| program.name(id).into()).collect()))
    }

    fn spec(&self, rules: &Rules, declared: &mut Vec<String>) -> Result<String> {
        let mut text = format!("# {}\n", Value::Rules(rules.clone()).summary());
        for path in self.templates.iter().filter(|path| is_spec(path)) {
            text += &format!("import {}\n", self.as_written(path));
        }
        let traces = match input::spec_and_name(&self.traces) {
            _ if specs::is_stdin(&self.traces) => None,
            Some((path, name)) => {
                text += &format!("import {}\n", self.as_written(&path));
                let program = specs::checked(&path)?;
                let ids = program.visible(FileId::ROOT);
                declared.extend(ids.iter().map(|&id| program.name(id).to_owned()));
                let first = ids.iter().find(|&&id| program.declared_type(id) == Some(Type::Traces));
                name.or(first.map(|&id| program.name(id))).map(str::to_owned)
            }
            None => {
                let (path, options) =
                    (self.as_written(&self.traces), self.reading.0.as_arguments());
                text += &format!("traces log = load({path}{options})\n");
                Some("log".into())
            }
        };
        if let Some(known) = known_source(rules.rules.iter().map(|rule| &rule.formula), []) {
            text += &format!("\n{known}");
        }
        text += &format!(
            "\n{}",
            rules_source("habits", rules, |name| ["log", "habits"].contains(&name)
                || declared.iter().any(|other| other == name))
        );
        if rules.rules.is_empty() {
            text += "# A lower --support or --confidence, or --prune=false, may find some.\n";
        } else if let Some(traces) = traces {
            text += &format!(
                "\n# To see who breaks them: assert {traces} satisfies habits\nshow share({traces}, habits)\n"
            );
        }
        Ok(text)
    }

    /// Quotes `path`, relative to the folder that the spec is written to.
    fn as_written(&self, path: &Path) -> String {
        let from_output = |output: &PathBuf| {
            pathdiff::diff_paths(
                std::path::absolute(path).ok()?,
                std::path::absolute(output).ok()?.parent()?,
            )
        };
        let relative = self.output.as_ref().filter(|_| path.is_relative()).and_then(from_output);
        quoted(&relative.as_deref().unwrap_or(path).to_string_lossy())
    }
}

fn write_table(
    rules: &Rules,
    traces: &Traces,
    format: SheetFormat,
    file: Option<&OutputFile>,
    out: &mut Stdout,
) -> Result<()> {
    let traces = &traces.clone().in_file_order();
    let column = |rule: &Rule| {
        let traces = Engine::default().prepare(traces.clone(), rule, &mut Foreground)?;
        let title = rule.label.clone().unwrap_or_else(|| rule.formula.to_string());
        Ok(RuleVerdicts { title, verdicts: Verdict::of_each(rule, &traces)? })
    };
    let columns = rules.rules.iter().map(column).collect::<Result<Vec<_>>>()?;
    write_sheet(&sheets::mined(&traces.set, &columns, &rules.rules), format, file, out)?;
    // The table has no place to say that rules may be missing.
    if file.is_none() && rules.mined.is_some_and(|(_, stop)| stop != Stop::Finished) {
        terminal::note(&Value::Rules(rules.clone()).summary());
    }
    Ok(())
}

/// `own` has the names that the user declared, which may shadow Declare's templates.
fn as_decl(rules: &Rules, own: &[String]) -> Result<String> {
    let mut constraints = Vec::new();
    for Finding { template, mined, .. } in rules.rules.iter().flat_map(|it| it.finding.as_deref()) {
        let refuse = |what: &str| {
            let fault = Fault::new(format!("a `.decl` file cannot hold {what}"));
            Err(fault.hint("save the rules as a `.spoor` file").into())
        };
        if own.contains(template) {
            return refuse(&format!("your template `{template}`"));
        } else if mined.is_bounded() {
            return refuse("mined deadlines");
        }
        constraints.push((template.clone(), mined.arguments.clone()));
    }
    Ok(decl::write(&constraints)
        .map_err(|error| Fault::new(error.message).maybe_hint(error.hint))?)
}
