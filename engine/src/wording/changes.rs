//! Changes between two trace sets, in words.

use spoor_learner::changes::{Change, Difference, Figure, Scale, Subject};
use spoor_model::number::Amount;
use spoor_model::spelling::{self, counted, percent, rough_duration, rough_number, visible};

use super::detail::Detail;
use super::trace_note::TraceNote;
use crate::changes::Changes;
use crate::text::one_line;

/// The most changes that are listed, and the most that get an example trace.
const LISTED: usize = 50;
const ILLUSTRATED: usize = 3;
/// The most names in a comma-separated list.
const NAMED: usize = 3;
/// The most characters of a name or a value.
const NAME_WIDTH: usize = 80;

impl Changes {
    /// `3 changes, of 412 things compared`
    pub fn summary(&self) -> String {
        let found = match self.found.len() {
            0 => "no changes".into(),
            count => counted(count, "change"),
        };
        format!("{found}, of {} compared", counted(self.compared, "thing"))
    }

    /// A sentence for each change, examples of the largest, and then what was not compared.
    pub fn details(&self) -> Vec<Detail> {
        let mut details = Vec::new();
        for (index, change) in self.found.iter().enumerate().take(LISTED) {
            details.push(Detail::Note(self.sentence(change)));
            details.extend(self.example(change).filter(|_| index < ILLUSTRATED).map(Detail::Trace));
        }
        let more = self.found.len().saturating_sub(LISTED);
        let left_out =
            self.left_out.iter().map(|(it, why)| format!("{} ({})", name(it), why.name()));
        let notes = [
            (more > 0).then(|| format!("and {}", counted(more, "smaller change"))),
            list(self.rare.iter().map(|it| name(it))).map(|names| {
                format!("new or in a burst, but too rare to tell from chance: {names}")
            }),
            list(left_out).map(|names| format!("not compared: {names}")),
            self.lacks_times.then(|| "not compared: waits, as only one side has times".into()),
            self.stretch.map(|steps| {
                format!("the traces are few, so stretches of about {steps} steps were compared")
            }),
        ];
        details.extend(notes.into_iter().flatten().map(Detail::Note));
        details
    }

    /// Describes one change in a line, which is safe to print.
    pub fn sentence(&self, change: &Change) -> String {
        let other = |subject: &Subject| match (&change.subject, subject) {
            (Subject::Value { event: first, .. }, Subject::Value { event, value, .. })
                if event == first =>
            {
                quoted(value)
            }
            _ => label(subject),
        };
        let others = list(change.also.iter().map(other));
        describe(change, self.stretch.is_some())
            + &others.map(|it| format!("; also changed: {it}")).unwrap_or_default()
    }

    /// A typical trace for a change, from the trace set that has more of what changed.
    pub fn example(&self, change: &Change) -> Option<TraceNote> {
        let example = change.difference.example?;
        let note = if example.is_now { "as it is now" } else { "as it was before" };
        Some(TraceNote::new(self.set_of(example), example.trace, Some(example.step), note.into()))
    }
}

fn describe(change: &Change, in_stretches: bool) -> String {
    let units = if in_stretches { "stretches" } else { "traces" };
    let Difference { figure, before, now, .. } = change.difference;
    let subject = label(&change.subject);
    let [was, is] = [before, now].map(share);
    let among = |units: &str| match figure {
        Figure::Steps if in_stretches => format!("{is} of the time (was {was})"),
        Figure::Steps => format!("{is} of the time, averaged over traces (was {was})"),
        _ => format!("in {is} of {units} (was {was})"),
    };
    let having = |what: &str| among(&format!("the {units} that have {what}"));
    let spread = |share| match figure {
        Figure::Steps => format!("at {share} of steps"),
        _ => format!("in {share} of {units}"),
    };
    let trend = if now > before { "more" } else { "less" };
    match (&change.subject, figure) {
        (Subject::Event(_), Figure::Over(cut)) => {
            format!("{subject} occurs more than {} {}", counted(cut as usize, "time"), among(units))
        }
        (Subject::Event(_), Figure::Mean) => {
            let [was, is] = [before, now].map(|mean| rough_number(mean, 3));
            let how = compared(before, now, "as often", "less often");
            format!("{subject} occurs {how} (mean {was} to {is} a trace)")
        }
        (Subject::Event(_) | Subject::Attribute(_), _) => match (before, now) {
            (0.0, _) => format!("new: {subject}, {}", spread(&is)),
            (_, 0.0) => format!("gone: {subject}, which was {}", spread(&was)),
            _ => format!("{subject} is {trend} common: {} (was {was})", spread(&is)),
        },
        (Subject::Times, _) => format!("{is} of {units} have times (was {was})"),
        (Subject::Unmatched, _) => {
            format!("{is} of lines match no pattern of `events` (was {was})")
        }
        (Subject::Order { from, to }, _) => {
            format!("{} comes straight after {} {}", name(to), name(from), having(&name(from)))
        }
        (Subject::Value { .. }, _) => format!("{subject} {}", having("it")),
        (Subject::Number { scale, .. }, Figure::Over(cut)) => {
            format!("{subject} averages over {} {}", amount(cut, scale), having("it"))
        }
        (Subject::Number { scale, .. }, _) => {
            let how = match (before.min(now) > 0.0, now > before) {
                (true, _) => compared(before, now, "as high", "lower"),
                (false, true) => "higher".into(),
                (false, false) => "lower".into(),
            };
            format!(
                "{subject} is {how} (median {} to {})",
                amount(before, scale),
                amount(now, scale)
            )
        }
        (Subject::Duration, Figure::Over(cut)) => {
            format!("{is} of traces take over {} (was {was})", rough_duration(cut))
        }
        (_, Figure::Over(cut)) => {
            format!("{subject} averages over {} {}", rough_duration(cut), having("it"))
        }
        _ => {
            let how = match (before, now) {
                (0.0, _) => "longer".into(),
                (_, 0.0) => "less time".into(),
                _ => compared(before, now, "as long", "less time"),
            };
            let [was, is] = [before, now].map(rough_duration);
            format!("{subject} takes {how} (median {was} to {is})")
        }
    }
}

fn label(subject: &Subject) -> String {
    let at = |event: &Option<String>| {
        event.as_ref().map(|it| format!(" at {}", name(it))).unwrap_or_default()
    };
    match subject {
        Subject::Event(event) => name(event),
        Subject::Wait { from, to, adjacent: true } => {
            format!("{} → {} (with no step between)", name(from), name(to))
        }
        Subject::Order { from, to } | Subject::Wait { from, to, .. } => {
            format!("{} → {}", name(from), name(to))
        }
        Subject::Duration => "a trace".into(),
        Subject::Gap => "the wait between steps".into(),
        Subject::Times => "having times".into(),
        Subject::Unmatched => "unmatched lines".into(),
        Subject::Attribute(attribute) => format!("the attribute {}", name(attribute)),
        Subject::Number { attribute, event, .. } => name(attribute) + &at(event),
        Subject::Value { attribute, event, value } => {
            format!("{}{} is {}", name(attribute), at(event), quoted(value))
        }
    }
}

/// `2.5 times as long`, or `60% less time`. Both figures are positive.
fn compared(before: f64, now: f64, more: &str, less: &str) -> String {
    let fall = 1.0 - now / before;
    match fall {
        ..0.0 => format!("{} times {more}", rough_number(now / before, 2)),
        ..0.99 => format!("{:.0}% {less}", 100.0 * fall),
        _ => format!("{} {less}", percent(fall)),
    }
}

/// Formats a share. Unlike [`percent`], it keeps two significant digits of a share under 1%.
fn share(share: f64) -> String {
    if share < 0.01 { format!("{}%", rough_number(100.0 * share, 2)) } else { percent(share) }
}

fn amount(number: f64, scale: &Scale) -> String {
    match scale {
        Scale::Plain => rough_number(number, 3),
        Scale::Seconds => rough_duration(number),
        Scale::Bytes => {
            let power = (1..=4).take_while(|&power| number.abs() >= 1e3_f64.powi(power)).count();
            let unit = ["bytes", "kB", "MB", "GB", "TB"][power];
            format!("{} {unit}", rough_number(number / 1e3_f64.powi(power as i32), 3))
        }
        // Only a currency symbol can be written directly before the digits.
        Scale::Unit(unit) if Amount::split(&format!("{unit}1")).is_some() => {
            let minus = if number < 0.0 { "-" } else { "" };
            format!("{minus}{unit}{}", rough_number(number.abs(), 3))
        }
        Scale::Unit(unit) if unit == "%" => format!("{}%", rough_number(number, 3)),
        Scale::Unit(unit) => format!("{} {}", rough_number(number, 3), visible(unit)),
    }
}

fn name(text: &str) -> String {
    spelling::name(&cut_short(text)).into()
}

fn quoted(value: &str) -> String {
    spelling::quoted(&cut_short(value))
}

fn cut_short(text: &str) -> String {
    if text.chars().count() > NAME_WIDTH { one_line(text, NAME_WIDTH) } else { text.into() }
}

/// Joins items as `a, b, c and 4 more`. Returns `None` if there are no items.
fn list(items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).reduce(|all, item| format!("{all}, {item}"))?;
    Some(if more > 0 { format!("{named} and {more} more") } else { named })
}
