//! Texada's logs: an event a line, and `--` after each trace.

use crate::builder::LogBuilder;
use crate::error::Result;
use crate::open::Input;
use crate::readers::head::{Fit, Head};

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    let has_separator = || head.text.lines().skip(1).any(|line| line.trim() == "--");
    Fit::likely_if(head.options.events.is_none() && has_separator())
}

pub(crate) fn read(input: &mut Input<'_>, log: &mut LogBuilder) -> Result<()> {
    let options = std::sync::Arc::clone(&log.options);
    // In the mode with several events a step, `..` ends a step.
    let has_sets = options.step_separator.is_some()
        || input.rest().split(|&byte| byte == b'\n').any(|line| line.trim_ascii() == b"..");
    let mut trace = OpenTrace::default();
    let mut has_separator = false;
    input.each_line(|line, text| {
        let event = text.trim();
        let is = |separator: &Option<regex::Regex>, usual| {
            separator.as_ref().map_or(event == usual, |separator| separator.is_match(text))
        };
        let first_line = *trace.line.get_or_insert(line);
        if is(&options.trace_separator, "--") {
            has_separator = true;
            trace.line = None;
            trace.end_step(log)?;
            log.end_trace(None, first_line)
        } else if !has_sets {
            let symbol = log.event(event);
            log.step(symbol, line)
        } else if is(&options.step_separator, "..") {
            trace.step_line.get_or_insert(line);
            trace.end_step(log)
        } else {
            trace.step_line.get_or_insert(line);
            trace.events.push(event.into());
            log.hold(event.len() + 48)
        }
    })?;
    trace.end_step(log)?;
    match trace.line {
        _ if log.in_collection && !has_separator => log.end_file_as_trace(),
        Some(line) => log.end_trace(None, line),
        None => Ok(()),
    }
}

/// The trace and the step that are being read.
#[derive(Default)]
struct OpenTrace {
    line: Option<u32>,
    step_line: Option<u32>,
    events: Vec<String>,
}

impl OpenTrace {
    fn end_step(&mut self, log: &mut LogBuilder) -> Result<()> {
        let Some(line) = self.step_line.take() else { return Ok(()) };
        let symbol = log.symbol(self.events.drain(..));
        log.step(symbol, line)
    }
}
