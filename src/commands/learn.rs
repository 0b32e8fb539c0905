//! `spoor learn formula` and `spoor learn automaton`.

use std::io::Write;
use std::path::PathBuf;

use crate::input::Formulae;
use clap::{Args, Subcommand, ValueEnum};
use spoor_dsl::Function;
use spoor_engine::wording::{Detail, learning_details};
use spoor_engine::{Fault, LabelledTraces, Needed, Subject, Value, learn_automaton, learn_formula};
use spoor_formats::dialect::Dialect;
use spoor_model::{Budget, Formula};

use crate::arguments::{self, FlagGroup, Flags, ReadingOptions, TextOrJson};
use crate::failure::{Result, Status};
use crate::machine::json;
use crate::output::{Endings, OutputFile, Stdout};
use crate::terminal::{self, BOLD};
use crate::{ci_log, input, signals};

#[derive(Subcommand)]
pub(crate) enum Learn {
    /// Find a formula that tells positive traces from negative ones
    Formula(LearnFormula),
    /// Find a timed automaton that fits traces
    Automaton(LearnAutomaton),
}

#[derive(Args)]
pub(crate) struct LearnFormula {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// The negative traces; without it, the labels in TRACES decide
    #[arg(long, value_name = "TRACES")]
    against: Option<PathBuf>,
    /// A formula to start from
    #[arg(long, value_name = "FORMULA")]
    from: Option<String>,
    /// Read and print formulae as another tool spells them
    #[arg(long, value_parser = arguments::dialect())]
    dialect: Option<Dialect>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    learning: Flags<Self>,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

#[derive(Args)]
pub(crate) struct LearnAutomaton {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// Save the model as a spec, or as the name's ending says: `.dot`, `.gv` or `.json`
    #[arg(long, short, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    format: AutomatonFormat,
    #[command(flatten)]
    learning: Flags<Self>,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum AutomatonFormat {
    Text,
    Json,
    /// A graph for Graphviz
    Dot,
}

const MODEL_ENDINGS: &Endings<AutomatonFormat> = &[
    ("spoor", AutomatonFormat::Text),
    ("dot", AutomatonFormat::Dot),
    ("gv", AutomatonFormat::Dot),
    ("json", AutomatonFormat::Json),
];

impl FlagGroup for LearnFormula {
    const FUNCTION: Function = Function::LearnFormula;
    const HEADING: &str = "Learning";
}

impl FlagGroup for LearnAutomaton {
    const FUNCTION: Function = Function::LearnAutomaton;
    const HEADING: &str = "Learning";
}

impl Learn {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        match self {
            Self::Formula(command) => command.run(out),
            Self::Automaton(command) => command.run(out),
        }
        .map(|()| Status::Fine)
    }
}

impl LearnFormula {
    fn run(&self, out: &mut Stdout) -> Result<()> {
        let from = self
            .from
            .as_ref()
            .map(|text| Formulae::new("--from".as_ref(), text, self.dialect))
            .transpose()?;
        let mut options = self.learning.0.clone();
        // Other tools' syntaxes cannot express times and values.
        for name in ["attributes", "timing"].into_iter().filter(|_| self.dialect.is_some()) {
            options
                .set(name, options.list(name).map_or_else(|| vec!["none".into()], <[_]>::to_vec));
        }
        let needed = options.list("attributes").map_or(Needed::All, |named| {
            Needed::of(named.iter().cloned().chain(from.iter().flat_map(Formulae::attributes)))
        });
        let data: Vec<_> = [&self.traces]
            .into_iter()
            .chain(&self.against)
            .map(|path| input::traces(path, &self.reading.0, needed.clone()))
            .collect::<Result<_>>()?;
        let subject = Subject { traces: data.clone(), models: Vec::new(), known: None };
        let from = from.map(|from| from.rules(subject)).transpose()?;
        let from = from.map(|rules| Formula::all(rules.iter().map(|(rule, _)| &rule.formula)));
        let sample = LabelledTraces::new(&data[0], data.get(1))?;
        let learning =
            in_foreground("learning", |budget| learn_formula(sample, from, &options, budget))?;
        let formula = input::spell(&learning.learned.best.formula, self.dialect)?;
        let spell = |formula: &Formula| {
            input::spell(formula, self.dialect).unwrap_or_else(|_| formula.to_string())
        };
        match self.format {
            TextOrJson::Json => out.json(&json::learning(&learning, &spell))?,
            TextOrJson::Text => {
                let mut details = learning_details(&learning, &spell);
                let heading = if learning.found_rule() {
                    details.insert(0, Detail::Note(learning.quality()));
                    formula
                } else {
                    learning.quality()
                };
                let details = terminal::details(&details, None, 2);
                out.styled(&format!("{BOLD}{heading}{BOLD:#}\n{details}"))?;
            }
        }
        Ok(())
    }
}

impl LearnAutomaton {
    fn run(&self, out: &mut Stdout) -> Result<()> {
        // `--format` is for standard output, so only the name sets the file's format.
        let (file, saved_as) = OutputFile::prepare(self.output.as_deref(), MODEL_ENDINGS, None)?;
        let traces = input::traces(&self.traces, &self.reading.0, Needed::none())?;
        let model =
            in_foreground("learning", |budget| learn_automaton(&traces, &self.learning.0, budget))?;
        let summary = Value::Automaton(model.clone()).summary();
        let text = |format| match format {
            AutomatonFormat::Text => format!("# {summary}\n{}", model.automaton.to_source("model")),
            AutomatonFormat::Json => format!("{}\n", json::automaton(&model)),
            AutomatonFormat::Dot => model.automaton.to_dot(),
        };
        if let Some(file) = &file {
            file.save(text(saved_as.unwrap_or(AutomatonFormat::Text)))?;
        }
        match (self.format, file) {
            (AutomatonFormat::Text, Some(file)) => {
                out.styled(&format!("saved {file}: {summary}\n"))?
            }
            (AutomatonFormat::Text, None) => out.styled(&text(self.format))?,
            (AutomatonFormat::Json, _) => out.json(&json::automaton(&model))?,
            (AutomatonFormat::Dot, _) => {
                out.write_all(ci_log::escape_markup(&text(self.format)).as_bytes())?
            }
        }
        Ok(())
    }
}

/// Runs a learner with a progress bar. On Ctrl-C the learner returns its best result so far.
pub(super) fn in_foreground<T>(
    title: &str,
    learn: impl FnOnce(Budget) -> std::result::Result<T, Fault>,
) -> Result<T> {
    Ok(signals::interruptible(|budget| terminal::with_progress(title, budget, learn))?)
}
