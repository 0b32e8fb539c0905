//! Numbers, lists, tables and comparisons in a line each.

use std::cmp::Ordering;
use std::fmt;

use spoor_model::measure::Statistic;
use spoor_model::spelling::{
    SECOND, counted, exact_spoken_duration, percent, quoted, rough_number, spoken_duration,
};
use spoor_model::{Nanos, limits};

use super::one_line;
use crate::figures::KEY_WIDTH;
use crate::{Comparison, List, Quantity, Sides, Style, Table, Truth};

/// The placeholder for a missing value.
const NO_VALUE: &str = "–";

impl Style {
    /// Formats a number for display, rounded to a readable number of digits.
    pub fn spell(self, value: f64) -> String {
        match self {
            _ if value.is_nan() => NO_VALUE.into(),
            _ if value.is_infinite() => "infinite".into(),
            Self::Percent => percent(value),
            Self::Seconds => nanos(value).map_or_else(|| format!("{value:e}s"), spoken_duration),
            Self::Plain if value != 0.0 && value.abs() < 1e-6 => format!("{value:.3e}"),
            Self::Plain => rough_number(value, 6),
        }
    }
}

fn nanos(seconds: f64) -> Option<Nanos> {
    Some((seconds * SECOND as f64).round() as Nanos)
        .filter(|_| !seconds.is_nan())
        .filter(|it| it.unsigned_abs() <= limits::NANOS as u128)
}

impl Quantity {
    /// Formats the value without its note. A simulated value gets its margin of error.
    pub fn figure(&self) -> String {
        if let Some(error) = self.error() {
            let is_plain = self.style == Style::Plain && error.is_finite();
            let error = if is_plain { rough_number(error, 2) } else { self.style.spell(error) };
            return format!("{} ± {error}", self.style.spell(self.value));
        }
        // A limit is shown as it was written. A very large number is shown exactly, as a float has
        // too few digits for it.
        let is_written =
            self.is_constant() && self.literal().is_some_and(|it| it.to_string().len() <= 12);
        let is_long = self.exact.is_some() && self.value.abs() >= 1e15;
        if is_written || is_long { self.exact_figure() } else { self.style.spell(self.value) }
    }

    /// Formats the value, with all its digits if rounding would make it look equal to `other`.
    pub(super) fn figure_beside(&self, other: &Self) -> String {
        let is_close = self.order(other).is_some_and(Ordering::is_ne)
            && self.style.spell(self.value) == self.style.spell(other.value);
        if is_close { self.exact_figure() } else { self.figure() }
    }

    fn exact_figure(&self) -> String {
        match (self.style, nanos(self.value)) {
            (Style::Seconds, Some(nanos)) => exact_spoken_duration(nanos),
            (Style::Percent, _) => format!("{}%", rough_number(self.value * 100.0, 12)),
            _ => self.literal().map_or_else(|| self.style.spell(self.value), |it| it.to_string()),
        }
    }

    fn with_note(&self, figure: String) -> String {
        figure + &self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.with_note(self.figure()))
    }
}

impl List {
    /// `1049 delays · median 2h 15m · p90 5h · max 2d`
    pub fn summary(&self) -> String {
        let mut parts = vec![counted(self.len(), self.source.noun())];
        parts
            .extend(self.text().map(|it| {
                format!("not all numbers, such as {}", quoted(&one_line(it, KEY_WIDTH)))
            }));
        let [median, p90, max] =
            [Statistic::Median, Statistic::Percentile, Statistic::Max].map(|it| self.figure(it));
        parts.extend(median.has_value().then(|| format!("median {median} · p90 {p90}")));
        parts.extend(max.value.is_finite().then(|| format!("max {max}")));
        parts.extend((self.unanswered() > 0).then(|| format!("{} unanswered", self.unanswered())));
        parts.join(" · ")
    }
}

impl Table<Quantity> {
    /// `16 rows · from 27 (team = A) to 109 (team = F)`
    pub fn summary(&self) -> String {
        if let Some((predictions, _)) = &self.predictions {
            return predictions.summary();
        }
        let valued = self.rows.iter().filter(|(_, number)| number.has_value());
        let least = valued.clone().min_by(|a, b| a.1.value.total_cmp(&b.1.value));
        let most = valued.clone().rev().max_by(|a, b| a.1.value.total_cmp(&b.1.value));
        let end =
            |(key, number): &(_, Quantity)| format!("{} ({})", number.figure(), self.brief(key));
        let range = least.zip(most).map(|(least, most)| match least.1.value == most.1.value {
            true if valued.clone().count() > 1 => format!(" · each {}", least.1.figure()),
            true => format!(" · {}", end(least)),
            false => format!(" · from {} to {}", end(least), end(most)),
        });
        rows(self.rows.len(), valued.count()) + &range.unwrap_or_default()
    }
}

impl Table<List> {
    /// `16 rows · 1049 delays`
    pub fn summary(&self) -> String {
        let lists = self.rows.iter().map(|(_, list)| list);
        let count = lists.clone().map(|list| list.len()).sum();
        let all =
            lists.clone().next().map(|list| format!(" · {}", counted(count, list.source.noun())));
        rows(self.rows.len(), lists.filter(|list| !list.is_empty()).count())
            + &all.unwrap_or_default()
    }
}

fn rows(count: usize, filled: usize) -> String {
    let empty = (filled < count).then(|| format!(" ({} empty)", count - filled));
    counted(count, "row") + &empty.unwrap_or_default()
}

impl Sides {
    /// Formats the left and the right side, each with its note.
    pub fn figures(&self) -> [String; 2] {
        let [left, right] = self.bare_figures();
        [self.left.with_note(left), self.right.with_note(right)]
    }

    pub(super) fn bare_figures(&self) -> [String; 2] {
        // A plain number that was calculated, or is zero, takes the style of the other side. So a
        // ratio that is compared with a percentage is shown as a percentage.
        let beside = |it: &Quantity, other: &Quantity| {
            let is_calculated = it.exact.is_some() && !it.is_constant();
            let takes_style = it.style == Style::Plain && (is_calculated || it.value == 0.0);
            Quantity { style: if takes_style { other.style } else { it.style }, ..it.clone() }
        };
        let (left, right) = (&beside(&self.left, &self.right), &beside(&self.right, &self.left));
        [(left, right), (right, left)].map(|(it, other)| it.figure_beside(other))
    }
}

/// Shows the two numbers and whether the relation holds. For a table, it shows the worst row.
impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exempt = self.table.rows.iter().filter(|(_, row)| row.is_exempt).count();
        let all = match exempt {
            0 => counted(self.table.rows.len(), "row"),
            _ => format!("{} ({exempt} exempt)", counted(self.table.rows.len(), "row")),
        };
        let Some((key, row)) = self.worst(1).pop() else {
            return write!(out, "none of {all} fails");
        };
        let title = self.table.title(key);
        match (self.failing().count(), self.table.rows.len()) {
            _ if key.is_empty() => {}
            (_, 1) => write!(out, "for {title}, ")?,
            (0, _) => write!(out, "all {all} hold; the closest is {title}: ")?,
            (1, _) => write!(out, "1 of {all} fails, {title}: ")?,
            (failing, _) => write!(out, "{failing} of {all} fail; the worst is {title}: ")?,
        }
        let ([left, right], link) = (row.figures(), if self.holds { "" } else { "is not " });
        write!(out, "{left} {link}{} {right}", self.relation.symbol())
    }
}

impl fmt::Display for Truth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.comparisons.iter().map(Comparison::to_string).collect();
        out.write_str(&parts.join(" · "))
    }
}
