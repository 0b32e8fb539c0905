//! `spoor predict`.

use std::path::PathBuf;

use clap::Args;
use spoor_engine::wording::Detail;
use spoor_engine::{Doubt, Engine, Needed, Predictions, Simulation, Subject};
use spoor_model::Formula;

use crate::arguments::{Flags, ReadingOptions};
use crate::failure::{Result, Status};
use crate::input::{Formulae, Input};
use crate::machine::{self, json, sheets};
use crate::output::{ResultFlags, ResultFormat, Stdout};
use crate::terminal::Foreground;
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct Predict {
    #[arg(help = input::MODEL_HELP)]
    model: PathBuf,
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// Also give the chance that each case satisfies this formula in the end
    #[arg(long, short)]
    formula: Option<String>,
    #[arg(long, value_name = "NAME", requires = "formula", help = input::KNOWN_HELP)]
    known: Vec<String>,
    /// The futures to simulate for each case [default: by the size of the model]
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// The same seed gives the same predictions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: ResultFlags,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

impl Predict {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let output = self.output.prepare()?;
        let model = input::model(&self.model)?;
        let written = self.formula.as_ref().map(|it| Formulae::new("--formula".as_ref(), it, None));
        let written = written.transpose()?;
        let needed = Needed::of(written.iter().flat_map(Formulae::attributes));
        let Input { traces, known, doubt } =
            input::read(&self.traces, &self.reading.0, needed)?.with_known(&self.known);
        let subject = Subject {
            traces: vec![traces.clone()],
            models: vec![model.clone()],
            known: Some(known),
        };
        let rules = written.map(|it| it.rules(subject)).transpose()?;
        let rule = rules.as_ref().map(|all| Formula::all(all.iter().map(|(it, _)| &it.formula)));
        let doubt = doubt.or(rules.into_iter().flatten().find_map(|(_, doubt)| doubt));

        let simulation = Simulation { runs: self.runs, seed: self.seed };
        let predictions =
            Engine::default().predict(traces, model, rule, simulation, &mut Foreground)?;
        let summary = summary(&predictions, doubt.as_ref());
        match output.format {
            ResultFormat::Text => {
                let table = terminal::details(&[Detail::Table(predictions.grid())], None, 0);
                let text = format!("{table}\n{summary}");
                if output.has_file() { output.save_text(&text)? } else { out.styled(&text)? }
            }
            ResultFormat::Json => {
                let unchecked = json::unchecked(doubt.as_ref());
                output.json(&machine::predictions::added_to(unchecked, &predictions), out)?;
            }
            ResultFormat::Csv | ResultFormat::Parquet => {
                output.sheet(&sheets::predicted(&predictions), out)?;
            }
        }
        if output.has_file() {
            out.styled(&summary)?;
        }
        Ok(Status::holds(doubt.is_none()))
    }
}

fn summary(predictions: &Predictions, doubt: Option<&Doubt>) -> String {
    let summary = doubt.map_or_else(|| predictions.summary(), Doubt::summary);
    format!(
        "{}\n{}",
        terminal::marked(&summary),
        terminal::details(&predictions.caveats(), None, 0)
    )
}
