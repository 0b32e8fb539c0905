//! One constraint: `Response[Pay, Ship] |A.amount > 9 |T.site is north |0,2,h`.

use hashbrown::HashSet;
use spoor_model::{Binary, Bound, Formula};

use super::templates::{Activation, Template};
use super::{condition, window};
use crate::error::{Error, shown};

pub(super) struct Constraint<'a> {
    template: Template,
    events: Vec<&'a str>,
    activation: &'a str,
    target: &'a str,
    time: &'a str,
}

impl<'a> Constraint<'a> {
    pub(super) fn parse(line: &'a str, activities: &HashSet<&str>) -> Result<Self, Error> {
        let mut fields = line.split('|').map(str::trim);
        let head = fields.next().and_then(|head| head.strip_suffix(']')?.split_once('['));
        let (title, arguments) = head.ok_or_else(|| {
            Error::new(format!("expected a constraint, found {}", shown(line)))
                .hint("a constraint looks like `Response[Pay, Ship] | | |`")
        })?;
        let template = Template::parse(title.trim())?;
        let events = split_events(arguments, template, activities)?;

        let mut conditions: Vec<&str> = fields.collect();
        // A template of one activity has no target, though some files leave room for one.
        if template.arity() == 1 && conditions.get(1).is_some_and(|time| !time.is_empty()) {
            conditions.insert(1, "");
        }
        if let Some(extra) = conditions.iter().skip(3).find(|field| !field.is_empty()) {
            return Err(Error::new(format!("{} is one condition too many", shown(extra)))
                .hint("the conditions are `|activation |target |time`"));
        }
        let [activation, target, time] =
            std::array::from_fn(|index| conditions.get(index).copied().unwrap_or(""));
        Ok(Self { template, events, activation, target, time })
    }

    /// The same as a formula of a spec.
    pub(super) fn source(&self) -> Result<String, Error> {
        let arguments = self.arguments()?;
        if !self.time.is_empty() {
            return self.timed(&arguments, window::parse(self.time)?);
        }
        let Template { title, count, .. } = self.template;
        let is_named = Template::all().any(|known| (known.title, known.count) == (title, count));
        Ok(match count.filter(|_| !is_named) {
            None => format!("{}({})", self.template.name(), arguments.join(", ")),
            Some(count) => occurrences(title, &arguments[0], count),
        })
    }

    /// Each activity with its condition.
    fn arguments(&self) -> Result<Vec<String>, Error> {
        let (activation, target) = ((self.activation, 'A'), (self.target, 'T'));
        let conditions = match self.template.activation {
            Activation::Mutual if !(self.activation.is_empty() && self.target.is_empty()) => {
                return Err(self
                    .unsupported("data", "tools disagree on what activates it")
                    .hint("write its two directions apart, such as `Response` and `Precedence`"));
            }
            Activation::Both if !self.target.is_empty() => {
                return Err(self.unsupported("target", "it has no target"));
            }
            Activation::Only | Activation::Both => [activation, activation],
            Activation::First | Activation::Mutual => [activation, target],
            Activation::Second => [target, activation],
        };
        let argument = |(event, (text, subject)): (&&str, (&str, char))| {
            let event = Formula::proposition(event);
            Ok(match text {
                "" => event.to_string(),
                _ => event.binary(Binary::And, &condition::parse(text, subject)?).to_string(),
            })
        };
        self.events.iter().zip(conditions).map(argument).collect()
    }

    /// A window runs from the activation, or from the first event for a template of one activity.
    fn timed(&self, arguments: &[String], window: Bound) -> Result<String, Error> {
        let operand = |index: usize| match arguments.get(index) {
            Some(text) if text.contains(" & ") => format!("({text})"),
            text => text.cloned().unwrap_or_default(),
        };
        let (a, b) = (operand(0), operand(1));
        let early = Bound { low: 0, high: Some(window.low - 1), ..window };
        let not_early = if window.low > 0 { format!(" & G{early} !{b}") } else { String::new() };
        // Where `b` is next, this says that the next step is in the window.
        let in_time = format!("F{window} {b}{not_early}");
        Ok(match (self.template.title, self.template.count) {
            ("Existence", Some(1)) => format!("F{window} {a}"),
            ("Absence", Some(1)) => format!("G{window} !{a}"),
            _ if self.events.get(1) == self.events.first() => {
                return Err(self.unsupported("time", "a window includes the step that opens it"));
            }
            ("Response", _) => format!("G({a} -> F{window} {b})"),
            ("Not Response" | "Not Precedence", _) => format!("G({a} -> G{window} !{b})"),
            ("Chain Response", _) => format!("G({a} -> X {b} & {in_time})"),
            ("Chain Precedence", _) => format!("!{b} & G(X {b} -> {a} & {in_time})"),
            ("Not Chain Response" | "Not Chain Precedence", _) => {
                format!("G({a} -> !(X {b} & {in_time}))")
            }
            ("Alternate Response", _) if window.low == 0 => {
                format!("G({a} -> X(!{a} U {b}) & {in_time})")
            }
            _ => {
                let error = self.unsupported("time", "Spoor's bounds cannot express it");
                return Err(error.hint("a bound looks ahead from one event, as `Response` does"));
            }
        })
    }

    fn unsupported(&self, kind: &str, reason: &str) -> Error {
        Error::new(format!("`{}` cannot take this {kind} condition: {reason}", self.template))
    }
}

/// Names may hold commas, so the declared activities decide where a list of two is cut.
fn split_events<'a>(
    text: &'a str,
    template: Template,
    activities: &HashSet<&str>,
) -> Result<Vec<&'a str>, Error> {
    let cut = |(at, _)| vec![text[..at].trim(), text[at + 1..].trim()];
    let mut readings: Vec<Vec<&str>> = match template.arity() {
        1 => vec![vec![text.trim()]],
        _ => text.match_indices(',').take(MOST_COMMAS).map(cut).collect(),
    };
    if text.matches(',').count() >= template.arity() {
        readings.retain(|events| events.iter().all(|event| activities.contains(event)));
    }
    match readings.pop() {
        Some(events) if readings.is_empty() && !events.contains(&"") => Ok(events),
        _ => {
            let wanted = if template.arity() == 1 { "one activity" } else { "two activities" };
            Err(Error::new(format!("`{template}` takes {wanted}, not {}", shown(text)))
                .hint("a name with a comma needs an `activity` line, and must leave one reading"))
        }
    }
}

/// Commas in a first activity's name that are tried as the cut.
const MOST_COMMAS: usize = 32;

/// `Existence`, `Absence` or `Exactly` with any count.
fn occurrences(title: &str, event: &str, count: usize) -> String {
    let at_least = |count: usize| {
        format!(
            "{}existence({event}){}",
            format!("F({event} & X ").repeat(count - 1),
            ")".repeat(count - 1)
        )
    };
    match title {
        "Existence" => at_least(count),
        "Absence" => format!("!{}", at_least(count)),
        _ => format!("{} & !{}", at_least(count), at_least(count + 1)),
    }
}
