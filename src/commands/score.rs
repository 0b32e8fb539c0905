//! `spoor score`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value as Json, json};
use spoor_engine::Needed;
use spoor_model::spelling::counted;

use crate::arguments::{Given, Reading, TextOrJson};
use crate::failure::{Result, Status};
use crate::machine::json;
use crate::output::Stdout;
use crate::{input, terminal};

/// Impossible traces whose cause is spelled out in the text.
const EXPLAINED: usize = 10;

#[derive(Args)]
pub(crate) struct Score {
    /// A spec with one automaton (`file.spoor:name` picks one)
    model: PathBuf,
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    reading: Given<Reading>,
}

impl Score {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let model = input::model(&self.model)?;
        let traces = input::traces(&self.traces, &self.reading.0, Needed::none())?;
        model.require_times(&traces)?;
        let set = traces.set;
        let scores = model.automaton.log_likelihoods(&set);
        let impossible: Vec<_> = set
            .iter()
            .zip(&scores)
            .filter_map(|(trace, score)| Some((trace, score.as_ref().err()?)))
            .collect();
        let possible = set.len() - impossible.len();
        let mean = (possible > 0).then(|| scores.iter().flatten().sum::<f64>() / possible as f64);
        if self.format == TextOrJson::Json {
            let likelihoods = scores.iter().map(|score| score.as_ref().ok().copied());
            let causes = impossible.iter().map(|&(trace, why)| {
                json!({
                    "trace": json::name(trace),
                    "step": why.step + 1,
                    "reason": why.to_string(),
                })
            });
            out.json(&json!({
                "log_likelihoods": likelihoods.collect::<Json>(),
                "traces": set.iter().map(json::name).collect::<Json>(),
                "mean": mean,
                "impossible": causes.collect::<Json>(),
            }))?;
            return Ok(Status::Fine);
        }
        let figure = |score: &std::result::Result<f64, _>| {
            score.as_ref().map_or("impossible".into(), |score| format!("{score:.3}"))
        };
        let rows: Vec<_> = set
            .iter()
            .zip(&scores)
            .map(|(trace, score)| [trace.title(), trace.len().to_string(), figure(score)])
            .collect();
        let mut text = terminal::table(["trace", "steps", "log-likelihood"], &rows) + "\n";
        text.extend(
            mean.map(|mean| format!("mean {mean:.3} over {}\n", counted(possible, "trace"))),
        );
        text.extend(
            impossible
                .first()
                .map(|_| format!("{}:\n", counted(impossible.len(), "impossible trace"))),
        );
        text.extend(
            impossible
                .iter()
                .take(EXPLAINED)
                .map(|(trace, why)| format!("  {}: {why}\n", trace.title())),
        );
        out.styled(&text)?;
        Ok(Status::Fine)
    }
}
