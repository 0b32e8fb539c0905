//! Scarlet's `.trace`: a row of bits a step.

use std::io::{self, Write};

use hashbrown::HashSet;
use spoor_model::TraceSet;

use super::losses::Losses;

/// Scarlet would read a proposition with one of these names as an operator or a constant.
const OPERATORS: [&str; 11] = ["true", "false", "L", "F", "G", "X", "U", "!", "&", "|", "->"];

pub(super) fn write(traces: &TraceSet, mut out: impl Write, losses: &mut Losses) -> io::Result<()> {
    losses.note(traces, "a trace without a label is written as positive", |trace| {
        trace.label().is_none()
    });
    losses.note(
        traces,
        "a trace without steps is written as one step in which nothing holds",
        |trace| trace.is_empty(),
    );
    losses.note(traces, "names, times and attributes are left out", |trace| {
        trace.name().is_some()
            || trace.end_gap().is_some()
            || trace.attributes().next().is_some()
            || trace.steps().any(|step| step.gap().is_some() || step.attributes().next().is_some())
    });
    let names = names(traces);
    let renamed = traces.propositions().zip(&names).filter(|(old, new)| old != new).count();
    losses.note_count(
        renamed,
        "proposition",
        "a name that the format cannot hold, or that Scarlet takes for an operator, is changed",
    );

    let blank = vec!["0"; names.len()].join(",").into_bytes();
    let mut bits = blank.clone();
    for is_negative in [false, true] {
        for trace in traces.iter().filter(|trace| (trace.label() == Some(false)) == is_negative) {
            if trace.is_empty() {
                out.write_all(&blank)?;
            }
            for (index, &symbol) in trace.symbols().iter().enumerate() {
                bits.copy_from_slice(&blank);
                traces.symbol(symbol).iter().for_each(|&id| bits[2 * id as usize] = b'1');
                out.write_all(if index == 0 { b"" } else { b";" })?;
                out.write_all(&bits)?;
            }
            writeln!(out)?;
        }
        writeln!(out, "---")?;
    }
    writeln!(out, "All Operators\n---\n{}", names.join(","))
}

/// The proposition names to write: at least one, all distinct, and without commas or line breaks.
fn names(traces: &TraceSet) -> Vec<String> {
    let is_alone = traces.propositions().len() == 1;
    let mut taken: HashSet<_> = traces.propositions().map(str::to_owned).collect();
    let names = traces.propositions().map(|old| {
        let mut name = old.trim().replace(|c: char| c == ',' || c.is_control(), "_");
        // A line of only a number or dashes would be read as a depth bound or a section break.
        let is_syntax = is_alone && (name.parse::<usize>().is_ok() || name.starts_with("---"));
        if name.is_empty() || is_syntax || OPERATORS.contains(&name.as_str()) {
            name.insert(0, '_');
        }
        while name != old && !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    });
    let names: Vec<_> = names.collect();
    if names.is_empty() { vec!["p".into()] } else { names }
}
