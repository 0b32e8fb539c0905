//! Writes trace sets, and says what a format cannot hold.

mod csv;
mod trace;
mod xes;

use std::io::{BufWriter, Write};

use spoor_model::spelling::{self, counted};
use spoor_model::{Nanos, Step, Trace, TraceSet, limits};

use crate::calendar::{INSTANTS, rfc3339};
use crate::cells::{plain, trimmed};
use crate::error::{Error, Result, Warning};
use crate::format::Format;

/// Writes `traces` in one of [`Format::WRITABLE`]. The warnings say what the format cannot hold.
///
/// # Errors
/// If the format cannot be written, or `out` fails.
pub fn write(traces: &TraceSet, format: Format, out: impl Write) -> Result<Vec<Warning>, Error> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let mut losses = Losses::default();
    match format {
        Format::Csv => csv::write(traces, &mut out, &mut losses)?,
        Format::Xes => xes::write(traces, &mut out, &mut losses)?,
        Format::Trace => trace::write(traces, &mut out, &mut losses)?,
        Format::Spoor => {
            writeln!(out, "traces log {{")?;
            let mut bytes = "traces log {\n}\n".len();
            for line in traces.iter().map(|trace| format!("  {}\n", trace.to_line())) {
                out.write_all(line.as_bytes())?;
                bytes += line.len();
            }
            if bytes > limits::SPEC_BYTES {
                let limit = limits::SPEC_BYTES >> 20;
                let message = format!("the file is past the limit of {limit} MiB for a spec");
                losses.0.push(Error::new(message).hint("write CSV, and `load` that"));
            }
            writeln!(out, "}}")?;
        }
        _ => {
            let names: Vec<_> = Format::WRITABLE.iter().map(|format| format.name()).collect();
            return Err(Error::new(format!("{format} cannot be written"))
                .hint(format!("choose one of {}", names.join(", "))));
        }
    }
    out.flush()?;
    Ok(losses.0)
}

#[derive(Default)]
struct Losses(Vec<Warning>);

impl Losses {
    /// Reports what befalls the traces that pass `test`, if any does.
    fn note(&mut self, traces: &TraceSet, what: &str, test: impl Fn(Trace<'_>) -> bool) {
        self.note_count(traces.iter().filter(|&trace| test(trace)).count(), "trace", what);
    }

    fn note_count(&mut self, count: usize, noun: &str, what: &str) {
        if count > 0 {
            self.0.push(Error::new(format!("{what} ({})", counted(count, noun))));
        }
    }

    /// What CSV and XES share: one name and one instant an event.
    fn note_events(&mut self, traces: &TraceSet) {
        self.note(traces, "a step has one activity, so several propositions are joined with + and none is written {}", |trace| {
            trace.steps().any(|step| step.propositions().len() != 1)
        });
        self.note(
            traces,
            "the time before the first step and after the last is left out",
            |trace| {
                trace.end_gap().is_some()
                    || trace
                        .steps()
                        .next()
                        .is_some_and(|first| first.gap().is_some_and(|gap| gap > 0))
            },
        );
        self.note(traces, "times after a gap of unknown length are left out", |trace| {
            with_instants(trace).any(|(step, instant)| instant.is_none() && step.gap().is_some())
        });
    }
}

/// By symbol, the name of its activity.
fn activities(traces: &TraceSet) -> Vec<String> {
    let name = |symbol| match traces.symbol(symbol) {
        [] => "{}".into(),
        &[id] if trimmed(traces.proposition(id)).is_empty() => {
            spelling::quoted(traces.proposition(id))
        }
        ids => ids.iter().map(|&id| traces.proposition(id)).collect::<Vec<_>>().join("+"),
    };
    (0..traces.symbol_count() as u32).map(name).collect()
}

/// Each step with its instant. A trace that has gaps but no origin starts in 1970.
fn with_instants(trace: Trace<'_>) -> impl Iterator<Item = (Step<'_>, Option<Nanos>)> {
    let first_gap = || {
        trace
            .steps()
            .take(2)
            .any(|step| step.gap().is_some())
            .then(|| trace.step(0).gap().unwrap_or(0))
    };
    let origin = trace.origin().or_else(first_gap);
    trace.steps().enumerate().scan(origin, |now, (index, step)| {
        if index > 0 {
            *now = now.zip(step.gap()).map(|(now, gap)| now + gap);
        }
        Some((step, now.filter(|now| INSTANTS.contains(now))))
    })
}

fn timestamp(instant: Option<Nanos>) -> Option<String> {
    instant.and_then(rfc3339)
}

fn name(trace: Trace<'_>) -> String {
    let name = trace.name().map(trimmed).filter(|name| !name.is_empty());
    name.map_or_else(|| format!("#{}", trace.number() + 1), str::to_owned)
}

fn label(trace: Trace<'_>) -> Option<&'static str> {
    trace.label().map(|is_positive| if is_positive { "positive" } else { "negative" })
}

/// An attribute's name, moved aside if the format uses it for something else.
fn free_name(name: &str, taken: &[&str]) -> String {
    if taken.iter().any(|taken| plain(taken) == plain(name)) {
        format!("attribute:{name}")
    } else {
        name.to_owned()
    }
}
