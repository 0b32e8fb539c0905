//! `spoor eval`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde_json::json;
use spoor_engine::wording::{one_line, rule_details};
use spoor_engine::{Doubt, Engine, Fault, Needed, Reasons, RuleCheck, Subject, Verdict, is_decl};
use spoor_formats::dialect::Dialect;

use crate::arguments::{self, Flags, ReadingOptions};
use crate::failure::{Result, Status};
use crate::input::{Formulae, Input};
use crate::machine::json;
use crate::machine::sheets::{self, RuleVerdicts};
use crate::output::{ResultFlags, ResultFormat, Stdout};
use crate::terminal::Foreground;
use crate::{input, specs, terminal};

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).multiple(true).args(["formula", "formulas"])))]
pub(crate) struct Eval {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// A formula; give the flag again for more
    #[arg(long, short)]
    formula: Vec<String>,
    /// A file with a formula a line, or a `.decl` file
    #[arg(long, value_name = "FILE")]
    formulas: Option<PathBuf>,
    /// Read and print formulae as another tool spells them
    #[arg(long, value_parser = arguments::dialect())]
    dialect: Option<Dialect>,
    /// Let traces pass that a longer run could still put right
    #[arg(long)]
    allow_pending: bool,
    #[arg(long, value_name = "NAME", help = input::KNOWN_HELP)]
    known: Vec<String>,
    #[command(flatten)]
    output: ResultFlags,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

impl Eval {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let output = self.output.prepare()?;
        let written =
            self.formula.iter().map(|text| Formulae::new("--formula".as_ref(), text, self.dialect));
        let listed =
            self.formulas.iter().map(|path| Formulae::new(path, &specs::read(path)?, self.dialect));
        let formulae = written.chain(listed).collect::<Result<Vec<_>>>()?;
        let needed = Needed::of(formulae.iter().flat_map(Formulae::attributes));
        let Input { traces, known, doubt: inherited } =
            input::read(&self.traces, &self.reading.0, needed)?.with_known(&self.known);
        // The JSON output is documented to list the positive traces first.
        let mut traces =
            if output.is_sheet() { traces.in_file_order() } else { traces.positives_first() };
        traces.ongoing |= self.allow_pending;
        let subject = || Subject {
            traces: vec![traces.clone()],
            models: Vec::new(),
            known: Some(known.clone()),
        };
        let mut rules = Vec::new();
        for each in &formulae {
            rules.extend(each.rules(subject())?);
        }
        let as_templates = self.formulas.as_deref().is_some_and(is_decl) && self.dialect.is_none();
        let (mut text, mut results, mut all_hold) = (String::new(), Vec::new(), true);
        let (mut columns, mut reasons) = (Vec::new(), Vec::new());
        for (rule, doubt) in &rules {
            let traces = Engine::default().prepare(traces.clone(), rule, &mut Foreground)?;
            let check = RuleCheck::new(rule, &traces, true)?;
            let formula = input::spell(&rule.formula, self.dialect)?;
            let doubt = inherited.as_ref().or(doubt.as_ref()).filter(|_| check.failing == 0);
            let passed = check.failing == 0 && doubt.is_none();
            all_hold &= passed;
            let title = rule.label.as_ref().filter(|_| as_templates).unwrap_or(&formula);
            if output.shows_text() {
                let lines = as_text(title, &check, doubt);
                out.styled(&lines)?;
                text += &lines;
            } else if let Some(doubt) = doubt.filter(|_| output.is_sheet()) {
                terminal::note(&heading(title, &doubt.summary()));
            }
            if output.is_sheet() {
                let verdicts = Verdict::of_check(&check, &traces)?;
                reasons.push(Reasons::new(rule, &traces, &verdicts));
                columns.push(RuleVerdicts { title: title.clone(), verdicts });
            } else if output.format == ResultFormat::Json {
                let verdicts = traces.set.verdicts(&rule.formula).map_err(Fault::from)?;
                let own = json!({ "formula": formula, "passed": passed, "verdicts": verdicts });
                let result = json::merge(json::rule_check(&check, None), own);
                results.push(json::merge(result, json::unchecked(doubt)));
            }
        }
        match output.format {
            ResultFormat::Text => output.save_text(&text)?,
            ResultFormat::Json => {
                let names: Vec<_> = traces.set.iter().map(json::name).collect();
                output.json(&json!({ "results": results, "traces": names }), out)?;
            }
            ResultFormat::Csv | ResultFormat::Parquet => {
                let sheet = sheets::checked(&traces.set, &columns, &reasons, traces.ongoing);
                output.sheet(&sheet, out)?;
            }
        }
        Ok(Status::holds(all_hold))
    }
}

fn as_text(title: &str, check: &RuleCheck, doubt: Option<&Doubt>) -> String {
    let summary = doubt.map_or_else(|| check.summary(), Doubt::summary);
    format!("{}\n{}", heading(title, &summary), terminal::details(&rule_details(check), None, 2))
}

fn heading(title: &str, summary: &str) -> String {
    format!("{}  {}", one_line(title, 200), terminal::marked(summary))
}
