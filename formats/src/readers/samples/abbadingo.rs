//! Abbadingo's samples, PAutomaC's, which have no labels, and FlexFringe's, which have attributes.
//!
//! A header gives the numbers of traces and symbols. A line is `[label] length symbol...`.

use spoor_model::spelling::{SECOND, counted};
use spoor_model::{AttributeId, Nanos, TraceInfo, limits};

use crate::builder::LogBuilder;
use crate::error::{Error, Result, listed, shown};
use crate::open::Input;
use crate::readers::head::{Fit, Head};
use crate::time;

/// An attribute with one of these names is the time since the previous step.
const DELAYS: [&str; 4] = ["delay", "time", "duration", "dt"];

pub(crate) fn fit(head: &Head<'_>) -> Fit {
    Fit::likely_if(head.options.events.is_none() && is_header(head.first_line()))
}

fn is_header(line: &str) -> bool {
    let mut fields = line.split_ascii_whitespace();
    let mut is_count = || fields.next().and_then(count).is_some();
    is_count() && is_count() && fields.next().is_none()
}

/// The number that a field starts with. Attributes may follow it.
fn count(field: &str) -> Option<usize> {
    field.parse().ok().or_else(|| field.split([':', '/']).next()?.parse().ok())
}

pub(crate) fn read(input: &mut Input<'_>, log: &mut LogBuilder) -> Result<()> {
    let mut has_labels = log.options.format.map(|format| format != "pautomac");
    let has_data =
        log.options.format.map_or_else(|| has_data(input.rest()), |it| it == "flexfringe");
    let mut parser = None;
    // A line such as `1 0` can be read with or without a label, so it waits for an unambiguous
    // line.
    let mut waiting = Vec::new();
    input.each_line(|line, text| {
        let Some(parser) = &mut parser else {
            parser = Some(Parser::new(line, text, has_data, log)?);
            return Ok(());
        };
        if has_labels.is_none() {
            let fields = text.split_ascii_whitespace();
            let total = fields.clone().count();
            let fits = |index: usize| fields.clone().nth(index).and_then(count) == total.checked_sub(index + 1) && total > index;
            match (fits(1), fits(0)) {
                (true, true) => {
                    waiting.push((line, text.to_owned()));
                    return log.hold(text.len() + 64);
                }
                (false, false) => return log.notes.bad_row(Error::new("neither the first nor the second number here counts the symbols that follow").at(line)),
                (with_label, _) => has_labels = Some(with_label),
            }
        }
        let has_label = has_labels == Some(true);
        waiting.drain(..).try_for_each(|(line, text)| parser.trace(line, &text, has_label, log).map_err(|error| error.at(line)))?;
        parser.trace(line, text, has_label, log)
    })?;
    if let Some((line, _)) = waiting.first() {
        return Err(Error::new(
            "cannot tell whether the lines start with a label or with a length",
        )
        .hint("set the `format` option to `abbadingo` for a label, or to `pautomac`")
        .at(*line));
    }
    let parser = parser.ok_or_else(|| Error::new("the file is empty"))?;
    if parser.announced != parser.traces {
        let message = format!(
            "the header announces {}, but the file has {}",
            counted(parser.announced, "trace"),
            parser.traces
        );
        log.notes.warn(Error::new(message).at(parser.header_line));
    }
    log.format = match has_labels {
        _ if parser.has_attributes => "flexfringe",
        Some(false) => "pautomac",
        _ => "abbadingo",
    };
    Ok(())
}

/// Whether every symbol is written `symbol/data`, as FlexFringe allows.
fn has_data(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let lines = head.trim_start().lines().skip(1).take(1_000);
    let mut symbols = lines.flat_map(|line| line.split_ascii_whitespace().skip(2)).peekable();
    let has_data = |symbol: &str| {
        symbol.split('/').filter(|part| !part.is_empty()).count() == 2
            && symbol.matches('/').count() == 1
    };
    symbols.peek().is_some() && symbols.all(has_data)
}

struct Parser {
    header_line: u32,
    announced: usize,
    traces: usize,
    has_attributes: bool,
    trace_keys: Vec<String>,
    step_keys: Vec<String>,
    /// The index of the step attribute that holds the gap, and its unit.
    delay: Option<(usize, Nanos)>,
    values: Vec<AttributeId>,
}

impl Parser {
    fn new(line: u32, header: &str, has_data: bool, log: &mut LogBuilder) -> Result<Self> {
        let mut fields = header.split_ascii_whitespace();
        let (Some(traces), Some(symbols), true) = (fields.next(), fields.next(), is_header(header))
        else {
            return Err(Error::new("expected a header with the numbers of traces and of symbols"));
        };
        let (trace_names, step_names) =
            (attribute_names(traces, "trace_attribute")?, attribute_names(symbols, "attribute")?);
        let options = std::sync::Arc::clone(&log.options);
        let delay = match options.time.as_slice() {
            [] => step_names
                .iter()
                .position(|name| DELAYS.iter().any(|known| known.eq_ignore_ascii_case(name))),
            [none] if none == "none" => None,
            given => Some(step_names.iter().position(|name| given == [name.as_str()]).ok_or_else(
                || {
                    Error::new(format!(
                        "the `time` option must name one of the steps' attributes: {}",
                        listed(&step_names)
                    ))
                },
            )?),
        };
        if let Some(delay) = delay {
            log.notes.detail("time", format!("{}, since the step before", step_names[delay]));
        }
        Ok(Self {
            header_line: line,
            announced: count(traces).unwrap_or(0),
            traces: 0,
            has_attributes: has_data || header.contains(':'),
            trace_keys: trace_names,
            step_keys: step_names,
            delay: delay.map(|delay| {
                (delay, options.time_format.as_deref().and_then(time::unit).unwrap_or(SECOND))
            }),
            values: Vec::new(),
        })
    }

    fn trace(
        &mut self,
        line: u32,
        text: &str,
        has_label: bool,
        log: &mut LogBuilder,
    ) -> Result<()> {
        let mut fields = text.split_ascii_whitespace();
        let class = if has_label { fields.next() } else { None };
        let length = fields.next().unwrap_or_default();
        let found = fields.clone().count();
        self.traces += 1;
        if count(length) != Some(found) {
            let message = format!(
                "the length is given as {}, but the trace has {}",
                shown(length),
                counted(found, "symbol")
            );
            return log.notes.bad_row(Error::new(message).at(line));
        }
        for field in fields {
            let (name, gap) = self.field(field, true, log)?;
            let symbol = log.event(name);
            log.traces.step(symbol, gap, line, &self.values);
            log.count(1, self.values.len())?;
        }
        self.field(length, false, log)?;
        let label = match class {
            // In Abbadingo's test sets, these mark a withheld label.
            None | Some("-1" | "?") => None,
            Some(class) => log.options.is_positive(class).ok().or_else(|| {
                self.values.push(log.traces.attribute("class", class));
                None
            }),
        };
        log.traces
            .end_trace(TraceInfo { label, place: line, ..TraceInfo::default() }, &self.values);
        log.count_trace("")
    }

    /// Parses `name:1.5,2.0/data`. Returns the name and the gap, and puts the attributes in
    /// `values`.
    #[inline]
    fn field<'t>(
        &mut self,
        field: &'t str,
        is_step: bool,
        log: &mut LogBuilder,
    ) -> Result<(&'t str, Option<Nanos>)> {
        self.values.clear();
        // In plain Abbadingo, a symbol is any text without spaces.
        if !self.has_attributes {
            return Ok((field, None));
        }
        let (rest, data) = field.split_once('/').unwrap_or((field, ""));
        let (name, numbers) = rest.split_once(':').unwrap_or((rest, ""));
        if name.is_empty() {
            return Err(Error::new(format!("{} has attributes but no symbol", shown(field))));
        }
        let keys = if is_step { &self.step_keys } else { &self.trace_keys };
        let mut gap = None;
        for (index, value) in numbers.split(',').enumerate().filter(|(_, value)| !value.is_empty())
        {
            let key = keys.get(index).ok_or_else(|| {
                Error::new(format!("{} has more attributes than the header declares", shown(field)))
            })?;
            self.values.push(log.attribute(key, value));
            if let Some((_, unit)) = self.delay.filter(|&(delay, _)| is_step && delay == index) {
                let known =
                    time::scaled(value, unit).filter(|&gap| (0..=limits::NANOS).contains(&gap));
                gap = Some(known.ok_or_else(|| {
                    Error::new(format!("cannot read the delay {}", shown(value)))
                        .hint("set the `time` option to `none` if it is no delay")
                })?);
            }
        }
        if !data.is_empty() {
            self.values.push(log.attribute("data", data));
        }
        Ok((name, gap))
    }
}

/// Parses the attribute names in `2:f/delay,d/port`. The older form `2:2` only gives their number.
fn attribute_names(field: &str, stem: &str) -> Result<Vec<String>> {
    let Some((_, declared)) = field.split_once(':') else { return Ok(Vec::new()) };
    let number = declared.parse::<usize>().ok();
    if number.unwrap_or_else(|| declared.split([',', ':']).count()) > limits::COLUMNS {
        return Err(Error::new(format!(
            "the header is past the limit of {} attributes",
            limits::COLUMNS
        )));
    }
    Ok(match number {
        Some(number) => (1..=number).map(|index| format!("{stem}{index}")).collect(),
        None => declared
            .split([',', ':'])
            .map(|part| part.split_once('/').map_or(part, |(_, name)| name).to_owned())
            .collect(),
    })
}
