//! The JSON samples of GLTLf, Bolt and flie. The keys that hold the expected answer are never read.

use spoor_model::spelling::counted;
use spoor_model::{PropositionId, limits};

use crate::builder::LogBuilder;
use crate::error::{Error, Result, shown};
use crate::json::{Kind, Text, Value, each_value};
use crate::open::Input;
use crate::readers::head::{Fit, Head};

/// One tool's way to write a sample.
pub(crate) struct Dialect {
    /// The keys for the proposition names, the positive traces and the negative traces.
    keys: [&'static str; 3],
    steps: fn(Value<'_>, &mut LogBuilder) -> Result<()>,
}

pub(crate) const GLTLF: Dialect =
    Dialect { keys: ["vocab", "traces_pos", "traces_neg"], steps: by_rows };
pub(crate) const BOLT: Dialect = Dialect {
    keys: ["atomic_propositions", "positive_traces", "negative_traces"],
    steps: by_columns,
};
pub(crate) const FLIE: Dialect =
    Dialect { keys: ["literals", "positive", "negative"], steps: by_text };

impl Dialect {
    pub(crate) fn fit(&self, head: &Head<'_>) -> Fit {
        Fit::sure_if(self.keys[1..].iter().any(|key| head.object.has(key, Kind::Array)))
    }

    pub(crate) fn read(&self, input: &mut Input<'_>, log: &mut LogBuilder) -> Result<()> {
        let (entry, mut count) = (log.options.entry, 0);
        let unfinished = each_value(input, false, |value| {
            let sample = match value {
                Ok(sample) => sample,
                Err(error) => return log.notes.bad_row(error),
            };
            count += 1;
            match entry {
                None if count > 1 => Err(Error::new("this file holds several samples")
                    .hint("pick one with the `entry` option, counted from 1")),
                Some(entry) if entry != count => Ok(()),
                _ => self.sample(sample, log),
            }
        })?;
        unfinished.into_iter().for_each(|warning| log.notes.warn(warning));
        match entry {
            Some(entry) if entry > count => Err(Error::new(format!(
                "the `entry` option is {entry}, but the file holds {}",
                counted(count, "sample")
            ))),
            _ => Ok(()),
        }
    }

    fn sample(&self, sample: Value<'_>, log: &mut LogBuilder) -> Result<()> {
        let Self { keys, steps } = self;
        let members = sample.members()?;
        let [names, positive, negative] =
            keys.map(|key| members.iter().find(|(name, _)| name == key).map(|&(_, value)| value));
        if positive.or(negative).is_none() {
            return Err(Error::new(format!(
                "this sample has neither `{}` nor `{}`",
                keys[1], keys[2]
            )));
        }
        if let Some(names) = names {
            names.each_element(|name| proposition(&name.text(), log).map(drop))?;
        }
        for (traces, label) in [(positive, true), (negative, false)] {
            let Some(traces) = traces else { continue };
            traces.each_element(|trace| {
                let line = trace.line();
                steps(trace, log).map_err(|error| error.at(line))?;
                log.end_trace(Some(label), line)
            })?;
        }
        Ok(())
    }
}

fn proposition(name: &str, log: &mut LogBuilder) -> Result<PropositionId> {
    let id = log.traces.proposition(name);
    if id as usize >= limits::COLUMNS {
        return Err(super::guards::too_many_names());
    }
    Ok(id)
}

/// Reads a trace such as `[["a"], [], ["a", "b"]]`.
fn by_rows(trace: Value<'_>, log: &mut LogBuilder) -> Result<()> {
    let mut held = Vec::new();
    trace.each_element(|step| {
        held.clear();
        let line = step.line();
        step.each_element(|name| {
            proposition(&name.parse::<Text<'_>>()?.0, log).map(|id| held.push(id))
        })?;
        let symbol = log.traces.symbol(&held);
        log.step(symbol, line)
    })
}

/// Reads a trace such as `{"a": [1, 0], "b": [0, 1]}`.
fn by_columns(trace: Value<'_>, log: &mut LogBuilder) -> Result<()> {
    let line = trace.line();
    let mut columns: Vec<(PropositionId, Vec<u8>)> = Vec::new();
    for (name, values) in trace.members()? {
        let plain = values.parse::<Vec<u8>>().ok().filter(|bits| bits.iter().all(|&bit| bit <= 1));
        let bits = plain.map_or_else(|| bits(values), Ok)?;
        if let Some((_, first)) = columns.first().filter(|(_, first)| first.len() != bits.len()) {
            let message = format!(
                "{} has {}, but the trace's first proposition has {}",
                shown(&name),
                counted(bits.len(), "value"),
                first.len()
            );
            return Err(Error::new(message).at(values.line()));
        }
        columns.push((proposition(&name, log)?, bits));
    }
    let mut held = Vec::new();
    for step in 0..columns.first().map_or(0, |(_, bits)| bits.len()) {
        held.clear();
        held.extend(columns.iter().filter(|(_, bits)| bits[step] == 1).map(|&(id, _)| id));
        let symbol = log.traces.symbol(&held);
        log.step(symbol, line)?;
    }
    Ok(())
}

/// Parses bits that may also be written as floats or Booleans, as Python does.
fn bits(values: Value<'_>) -> Result<Vec<u8>> {
    let mut bits = Vec::new();
    values.each_element(|value| {
        bits.push(match value.text().as_ref() {
            "0" | "0.0" | "false" => 0,
            "1" | "1.0" | "true" => 1,
            other => {
                let other = if value.kind() == Kind::Null { "null" } else { other };
                return Err(
                    Error::new(format!("expected 0 or 1, not {}", shown(other))).at(value.line())
                );
            }
        });
        Ok(())
    })?;
    Ok(bits)
}

/// Reads a trace such as `"a;a,b|null"`, where `|` starts the loop.
fn by_text(trace: Value<'_>, log: &mut LogBuilder) -> Result<()> {
    let (line, Text(text)) = (trace.line(), trace.parse()?);
    if text.contains('|') {
        super::guards::cut_loop(line, log)?;
    }
    for step in text.split([';', '|']).map(str::trim).filter(|step| !step.is_empty()) {
        let names = step.split(',').map(str::trim).filter(|name| !matches!(*name, "null" | ""));
        let held = names.map(|name| proposition(name, log)).collect::<Result<Vec<_>>>()?;
        let symbol = log.traces.symbol(&held);
        log.step(symbol, line)?;
    }
    Ok(())
}
