//! `spoor score`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value as Json, json};
use spoor_engine::Needed;
use spoor_model::automaton::{Impossible, Symbol};
use spoor_model::spelling::counted;
use spoor_model::{Trace, TraceSet};

use crate::arguments::{Flags, ReadingOptions};
use crate::failure::{Result, Status};
use crate::machine::{json, sheets};
use crate::output::{ResultFlags, ResultFormat, Stdout};
use crate::{input, terminal};

/// The most impossible traces, and the most unseen events, that the text output lists.
const EXPLAINED: usize = 10;

#[derive(Args)]
pub(crate) struct Score {
    #[arg(help = input::MODEL_HELP)]
    model: PathBuf,
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    /// Let the automaton's `on _` stand for the events that it never saw
    #[arg(long)]
    allow_unseen: bool,
    #[command(flatten)]
    output: ResultFlags,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

/// A trace set with each trace's log-likelihood.
struct Scores {
    set: TraceSet,
    each: Vec<std::result::Result<f64, Impossible>>,
    /// The events that the automaton never saw, each with the number of traces that have it.
    unseen: Vec<(Symbol, usize)>,
    allows_unseen: bool,
}

impl Score {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let output = self.output.prepare()?;
        let model = input::model(&self.model)?;
        let traces = input::traces(&self.traces, &self.reading.0, Needed::none())?;
        model.require_times(&traces)?;
        let traces = if output.is_sheet() { traces.in_file_order() } else { traces };
        let (unseen, allows_unseen) = (model.automaton.unseen_in(&traces.set), self.allow_unseen);
        let allowed = unseen.iter().filter(|_| allows_unseen).map(|(symbol, _)| symbol);
        let each = model.automaton.allowing(allowed).log_likelihoods(&traces.set);
        let scores = Scores { each, set: traces.set, unseen, allows_unseen };
        match output.format {
            ResultFormat::Text if output.has_file() => output.save_text(&scores.text())?,
            ResultFormat::Text => out.styled(&scores.text())?,
            ResultFormat::Json => output.json(&scores.json(), out)?,
            ResultFormat::Csv | ResultFormat::Parquet => {
                output.sheet(&sheets::scored(&scores.set, &scores.each), out)?;
            }
        }
        if output.has_file() {
            out.styled(&scores.summary())?;
        }
        Ok(Status::Fine)
    }
}

impl Scores {
    fn impossible(&self) -> impl Iterator<Item = (Trace<'_>, &Impossible)> {
        let pairs = self.set.iter().zip(&self.each);
        pairs.filter_map(|(trace, score)| Some((trace, score.as_ref().err()?)))
    }

    fn possible(&self) -> usize {
        self.each.iter().flatten().count()
    }

    fn mean(&self) -> Option<f64> {
        let possible = self.possible();
        (possible > 0).then(|| self.each.iter().flatten().sum::<f64>() / possible as f64)
    }

    fn json(&self) -> Json {
        let likelihoods = self.each.iter().map(|score| score.as_ref().ok().copied());
        let causes = self.impossible().map(|(trace, why)| {
            json!({
                "trace": json::name(trace),
                "step": why.step + 1,
                "reason": why.to_string(),
            })
        });
        let unseen = (self.unseen.iter())
            .map(|(symbol, traces)| json!({ "event": symbol.propositions().join(", "), "traces": traces }));
        json!({
            "log_likelihoods": likelihoods.collect::<Json>(),
            "traces": self.set.iter().map(json::name).collect::<Json>(),
            "mean": self.mean(),
            "impossible": causes.collect::<Json>(),
            "unseen": unseen.collect::<Json>(),
        })
    }

    fn text(&self) -> String {
        let figure = |score: &std::result::Result<f64, _>| {
            score.as_ref().map_or("impossible".into(), |score| format!("{score:.3}"))
        };
        let rows: Vec<_> = (self.set.iter().zip(&self.each))
            .map(|(trace, score)| [trace.title(), trace.len().to_string(), figure(score)])
            .collect();
        terminal::table(["trace", "steps", "log-likelihood"], &rows) + "\n" + &self.summary()
    }

    fn summary(&self) -> String {
        let (mut text, possible) = (String::new(), self.possible());
        if let Some(mean) = self.mean() {
            text += &format!("mean {mean:.3} over {}\n", counted(possible, "trace"));
        }
        if possible < self.set.len() {
            text += &format!("{}:\n", counted(self.set.len() - possible, "impossible trace"));
        }
        for (trace, why) in self.impossible().take(EXPLAINED) {
            text += &format!("  {}: {why}\n", trace.title());
        }
        text + &self.about_unseen()
    }

    fn about_unseen(&self) -> String {
        if self.unseen.is_empty() {
            return String::new();
        }
        let listed = self.unseen.iter().take(EXPLAINED);
        let mut names: Vec<_> = listed
            .map(|(symbol, traces)| format!("`{symbol}` in {}", counted(*traces, "trace")))
            .collect();
        if self.unseen.len() > EXPLAINED {
            names.push(format!("and {} more", self.unseen.len() - EXPLAINED));
        }
        let hint = match (self.allows_unseen, self.impossible().next()) {
            (false, _) => {
                "hint: `--allow-unseen` scores such traces too; or learn from a log that has these events\n"
            }
            (true, Some(_)) => {
                "hint: a state needs an `on _` edge to read an event that it does not list\n"
            }
            (true, None) => "",
        };
        format!("never seen by the automaton: {}\n{hint}", names.join(", "))
    }
}
