//! The `.trace` samples of Scarlet and flie, and Scarlet's `.words`.
//!
//! Both have sections separated by `---`: positive traces, negative traces, operators, and names.

use spoor_model::spelling::counted;
use spoor_model::{Names, limits};

use super::guards::too_many_names;
use crate::builder::LogBuilder;
use crate::error::{Error, Result, shown};
use crate::open::Input;
use crate::readers::head::{Fit, Head};

const OPERATORS: [&str; 12] = ["!", "X", "N", "F", "G", "U", "R", "W", "&", "|", "->", "<->"];

/// The sections after the traces.
#[derive(Default)]
struct Trailer {
    /// The proposition names, and the line that they are on.
    names: Option<(u32, Vec<String>)>,
    /// Whether the fourth section is flie's bound on depth.
    has_depth: bool,
}

pub(crate) fn fit_trace(head: &Head<'_>) -> Fit {
    let first = head.first_line();
    let is_bits = first.bytes().all(|byte| b"01,; ".contains(&byte));
    let is_lasso = first
        .split_once("::")
        .is_some_and(|(bits, _)| bits.bytes().all(|it| b"01,; ".contains(&it)));
    Fit::likely_if(
        head.options.events.is_none()
            && (is_bits || is_lasso && !first.starts_with(':') || first == "---"),
    )
}

pub(crate) fn read_trace(input: &mut Input<'_>, log: &mut LogBuilder) -> Result<()> {
    // The names come last, so each distinct step is kept as text until then.
    let mut spellings = Names::default();
    let mut count = 0;
    let mut width = None;
    let mut steps = Vec::new();
    let mut traces = Vec::new();
    let trailer = sections(input, log, |line, text, label, log| {
        let first = steps.len();
        let mut start = 0;
        for end in memchr::memchr_iter(b';', text.as_bytes())
            .chain((!text.ends_with(';')).then_some(text.len()))
        {
            let step = &text[std::mem::replace(&mut start, end + 1)..end];
            let id = spellings.intern(step);
            if id == count {
                count += 1;
                check_step(step, &mut width)?;
                log.hold(3 * step.len() + 64)?;
            }
            steps.push(id);
            log.count(1, 0)?;
        }
        traces.push((steps.len() - first, label, line));
        log.hold(16)
    })?;

    let names = match (trailer.names, width) {
        (Some((line, names)), Some(width)) if names.len() != width => {
            return Err(Error::new(format!(
                "this line has {}, but a step has {}",
                counted(names.len(), "name"),
                counted(width, "value")
            ))
            .at(line));
        }
        (Some((_, names)), _) => names,
        (None, width) => default_names(width.unwrap_or(0), trailer.has_depth),
    };
    let ids: Vec<_> = names.iter().map(|name| log.traces.proposition(name)).collect();
    let mut held = Vec::new();
    let symbols = spellings.iter().map(|step| {
        held.clear();
        held.extend(
            step.bytes()
                .filter(u8::is_ascii_digit)
                .zip(&ids)
                .filter(|(bit, _)| *bit == b'1')
                .map(|(_, &id)| id),
        );
        log.traces.symbol(&held)
    });
    let symbols: Vec<_> = symbols.collect();
    let mut steps = steps.into_iter();
    for (length, label, line) in traces {
        steps
            .by_ref()
            .take(length)
            .for_each(|id| log.traces.step(symbols[id as usize], None, line, &[]));
        log.end_trace(Some(label), line)?;
    }
    Ok(())
}

fn check_step(step: &str, width: &mut Option<usize>) -> Result<()> {
    let mut count = 0;
    for value in step.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
        if !matches!(value, b"0" | b"1") {
            return Err(Error::new(format!(
                "expected 0 or 1, not {}",
                shown(&String::from_utf8_lossy(value))
            ))
            .hint("a trace is written like 1,0;0,1 with `;` between its steps"));
        }
        count += 1;
    }
    match *width.get_or_insert(count) {
        _ if count > limits::COLUMNS => Err(too_many_names()),
        width if width == count => Ok(()),
        width => Err(Error::new(format!(
            "a step here has {}, but the first step has {width}",
            counted(count, "value")
        ))),
    }
}

/// Scarlet's default names, `p` to `z`, if there are enough of them. Otherwise flie's: `x0`, `x1`…
fn default_names(width: usize, is_flie: bool) -> Vec<String> {
    if is_flie || width > ('p'..='z').count() {
        (0..width).map(|index| format!("x{index}")).collect()
    } else {
        ('p'..='z').take(width).map(String::from).collect()
    }
}

pub(crate) fn read_words(input: &mut Input<'_>, log: &mut LogBuilder) -> Result<()> {
    let head = String::from_utf8_lossy(input.rest());
    let mut traces = head.split("---").take(2).flat_map(str::lines);
    let has_spaces = traces.any(|line| line.trim().contains(char::is_whitespace));
    let trailer = sections(input, log, |line, text, label, log| {
        let parts = text.split_inclusive(|c: char| !has_spaces || c.is_whitespace());
        for event in parts.map(str::trim).filter(|event| !event.is_empty()) {
            let symbol = log.event(event);
            log.step(symbol, line)?;
        }
        log.end_trace(Some(label), line)
    })?;
    for name in trailer.names.iter().flat_map(|(_, names)| names) {
        log.traces.proposition(name);
    }
    Ok(())
}

/// Calls `trace` with the line, text and label of each trace, and reads the other sections.
fn sections(
    input: &mut Input<'_>,
    log: &mut LogBuilder,
    mut trace: impl FnMut(u32, &str, bool, &mut LogBuilder) -> Result<()>,
) -> Result<Trailer> {
    let mut trailer = Trailer::default();
    let mut section = 0usize;
    input.each_line(|line, text| {
        let text = text.trim();
        match section {
            _ if text.len() >= 3 && text.bytes().all(|byte| byte == b'-') => section += 1,
            0 | 1 => {
                let lasso = memchr::memchr(b':', text.as_bytes()).map(|colon| text.split_at(colon));
                let lasso = lasso.filter(|(_, suffix)| {
                    suffix
                        .strip_prefix("::")
                        .is_some_and(|start| start.trim().parse::<usize>().is_ok())
                });
                if lasso.is_some() {
                    super::guards::cut_loop(line, log)?;
                }
                trace(line, lasso.map_or(text, |(steps, _)| steps.trim_end()), section == 0, log)?;
            }
            2 => operators(text, log)?,
            3 if text.parse::<usize>().is_ok() => trailer.has_depth = true,
            3 if trailer.names.is_none() => trailer.names = Some((line, names(text)?)),
            3 => return Err(Error::new("the names of the propositions take one line")),
            // flie's expected formula.
            _ => {}
        }
        Ok(())
    })?;
    Ok(trailer)
}

fn operators(text: &str, log: &mut LogBuilder) -> Result<()> {
    if text.eq_ignore_ascii_case("All Operators") {
        return Ok(());
    }
    let listed = log.operators.get_or_insert_default();
    for word in text.split(',').map(str::trim).filter(|word| !matches!(*word, "" | "prop")) {
        if !OPERATORS.contains(&word) {
            return Err(Error::new(format!("{} is not an operator", shown(word))).hint(format!(
                "the third section lists some of {}, or says All Operators",
                OPERATORS.join(" ")
            )));
        } else if listed.iter().all(|known| known != word) {
            listed.push(word.into());
        }
    }
    Ok(())
}

fn names(text: &str) -> Result<Vec<String>> {
    let mut seen = hashbrown::HashSet::new();
    let names = text.trim_end_matches(',').split(',').map(str::trim).map(|name| match name {
        "" => Err(Error::new("a proposition has no name")),
        _ if !seen.insert(name) => {
            Err(Error::new(format!("two propositions are named {}", shown(name))))
        }
        _ if seen.len() > limits::COLUMNS => Err(too_many_names()),
        _ => Ok(name.to_owned()),
    });
    names.collect()
}
