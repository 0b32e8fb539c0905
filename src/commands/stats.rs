//! `spoor stats`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value as Json, json};
use spoor_engine::{Fault, Needed, Spread, Statistics, Traces};
use spoor_formats::{LineTemplate, Survey, Topic};
use spoor_model::spelling::{self, counted, rough_duration};

use crate::arguments::{Flags, ReadingOptions, TextOrJson};
use crate::failure::{Failure, Result, Status};
use crate::input;
use crate::machine::json;
use crate::output::Stdout;
use crate::terminal::{self, DIM};

/// The most propositions and attributes that the text output lists.
const LISTED: usize = 40;

#[derive(Args)]
pub(crate) struct Stats {
    #[arg(help = input::TRACES_HELP)]
    traces: PathBuf,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    reading: Flags<ReadingOptions>,
}

impl Stats {
    pub(crate) fn run(&self, out: &mut Stdout) -> Result {
        let traces = match input::traces(&self.traces, &self.reading.0, Needed::All) {
            Err(Failure::Fault(Fault { survey: Some(survey), .. }))
                if !survey.templates.is_empty() =>
            {
                return self.suggest(&survey, out);
            }
            outcome => outcome?,
        };
        // Times of an unknown unit only lack durations, but ambiguous dates are an error.
        if traces.require_answers(|topic| *topic == Topic::Times).is_err() {
            traces.require_answers(|topic| *topic == Topic::Dates)?;
        }
        let statistics = Statistics::of(&traces.set);
        match self.format {
            TextOrJson::Json => out.json(&as_json(&traces, &statistics))?,
            TextOrJson::Text => out.styled(&as_text(&traces, &statistics))?,
        }
        Ok(Status::Fine)
    }

    /// Describes a raw log, and prints the `load` call that reads it.
    fn suggest(&self, survey: &Survey, out: &mut Stdout) -> Result {
        let (path, events) =
            (spelling::quoted(&self.traces.to_string_lossy()), survey.events_option());
        let load = format!("traces log = load({path}{}, {events})", self.reading.0.as_arguments());
        if self.format == TextOrJson::Json {
            let template = |it: &LineTemplate| json!({ "name": it.name, "pattern": it.pattern, "lines": it.lines });
            out.json(&json!({
                "format": "text",
                "lines": survey.lines,
                "timed_lines": survey.time.as_ref().map_or(0, |(_, lines)| *lines),
                "templates": survey.templates.iter().map(template).collect::<Json>(),
                "load": load,
            }))?;
            return Ok(Status::Fine);
        }
        let matched: usize = survey.templates.iter().map(|template| template.lines).sum();
        let time = |(first, lines): &(String, usize)| {
            format!("in {}, such as {}", counted(*lines, "line"), spelling::visible(first))
        };
        let facts = [
            ("format", "raw text".into()),
            (
                "lines",
                format!("{}{}", if survey.is_whole { "" } else { "the first " }, survey.lines),
            ),
            ("time", survey.time.as_ref().map_or("none found".into(), time)),
            ("events", format!("{}, in {}", survey.templates.len(), counted(matched, "line"))),
        ];
        let facts = listed(&facts.map(|(name, value)| (name.into(), value)));
        let advice = "Paste this into a spec, and keep the events that matter. A group named `case` says which trace a line is in.";
        out.styled(&format!("{facts}\n{advice}\n\n{load}\n"))?;
        Ok(Status::Fine)
    }
}

fn as_json(traces: &Traces, statistics: &Statistics) -> Json {
    let spread = |spread: Option<Spread>| {
        spread
            .map(|spread| json!({ "min": spread.min, "median": spread.median, "max": spread.max }))
    };
    let propositions = statistics
        .propositions
        .iter()
        .map(|(name, steps, traces)| json!({ "name": name, "steps": steps, "traces": traces }));
    let figures = json!({
        "positive": statistics.positive,
        "negative": statistics.negative,
        "variants": statistics.variants,
        "length": spread(statistics.length),
        "seconds": spread(statistics.seconds),
        "propositions": propositions.collect::<Json>(),
        "attributes": statistics.attributes.iter().map(|it| &*it.name).collect::<Json>(),
        "case_attributes": attributes(statistics, true).collect::<Json>(),
        "step_attributes": attributes(statistics, false).collect::<Json>(),
    });
    json::merge(json::traces(traces), figures)
}

fn as_text(traces: &Traces, statistics: &Statistics) -> String {
    let mut facts: Vec<(String, String)> = Vec::new();
    if let Some(log) = &traces.log {
        facts.push(("format".into(), log.format.to_string()));
        facts.extend(log.details.iter().cloned());
    }
    let spread = |spread: Spread, spell: &dyn Fn(f64) -> String| {
        format!("{} to {}, median {}", spell(spread.min), spell(spread.max), spell(spread.median))
    };
    let names = |of_cases| {
        let mut names: Vec<_> =
            attributes(statistics, of_cases).take(LISTED + 1).map(spelling::name).collect();
        names.iter_mut().skip(LISTED).for_each(|name| *name = "…".into());
        names.first().map(|_| names.join(", "))
    };
    let figures = [
        (
            "traces",
            Some(format!("{}, in {}", traces.set.len(), counted(statistics.variants, "variant"))),
        ),
        (
            "labels",
            (statistics.positive + statistics.negative > 0).then(|| {
                format!("{} positive, {} negative", statistics.positive, statistics.negative)
            }),
        ),
        ("steps", Some(traces.set.step_count().to_string())),
        ("length", statistics.length.map(|length| spread(length, &|steps| steps.to_string()))),
        ("duration", statistics.seconds.map(|seconds| spread(seconds, &rough_duration))),
        ("case attributes", names(true)),
        ("step attributes", names(false)),
    ];
    facts.extend(figures.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
    let mut text = listed(&facts);
    let rows: Vec<_> = (statistics.propositions.iter().take(LISTED))
        .map(|(name, steps, traces)| {
            [spelling::name(name).into(), steps.to_string(), traces.to_string()]
        })
        .collect();
    text += &format!("\n{}", terminal::table(["proposition", "steps", "traces"], &rows));
    if let Some(rest @ 1..) = statistics.propositions.len().checked_sub(LISTED) {
        text += &format!("and {rest} more; `--format json` lists all\n");
    }
    text
}

fn listed(facts: &[(String, String)]) -> String {
    let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    facts.iter().map(|(name, value)| format!("{DIM}{name:width$}{DIM:#}  {value}\n")).collect()
}

/// The attributes of cases if `of_cases` is set, or else the attributes of steps.
fn attributes(statistics: &Statistics, of_cases: bool) -> impl Iterator<Item = &str> {
    let all = statistics.attributes.iter();
    all.filter(move |it| if of_cases { it.is_on_cases } else { it.is_on_steps }).map(|it| &*it.name)
}
