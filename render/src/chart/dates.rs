//! Positions and ticks for an axis of months or days.

use std::ops::RangeInclusive;

/// The possible intervals between ticks, in days and in months.
const DAYS: [usize; 4] = [1, 2, 7, 14];
const MONTHS: [usize; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1_200, 12_000];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Date {
    /// Months since January of the year 0.
    month: usize,
    /// The day of the month, from 1. It is `None` if the date is a whole month.
    day: Option<usize>,
}

impl Date {
    /// `2014-06` or `2014-06-01`
    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts: Vec<usize> = text.split('-').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let month = parts[0] * 12 + parts.get(1)?.checked_sub(1)?;
        Some(Self { month, day: parts.get(2).copied() })
    }

    pub(super) fn ordinal(self) -> usize {
        let Some(day) = self.day else { return self.month };
        // In a year that starts in March, the leap day comes last.
        let (year, month) = ((self.month + 4_798) / 12, (self.month + 4_798) % 12);
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day
    }

    fn label(self, with_day: bool, with_month: bool) -> String {
        let parts = [with_month.then_some(self.month % 12 + 1), self.day.filter(|_| with_day)];
        let rest: String = parts.iter().flatten().map(|part| format!("-{part:02}")).collect();
        format!("{:04}{rest}", self.month / 12)
    }
}

/// Returns the ordinal and the label of each tick within `dates`. The ticks are as dense as `fits`
/// allows, which receives the distance between two ticks and a label.
pub(super) fn ticks(
    dates: RangeInclusive<Date>,
    fits: impl Fn(usize, &str) -> bool,
) -> Vec<(usize, String)> {
    let (first, last) = (*dates.start(), *dates.end());
    let start = |month| Date { month, day: first.day.map(|_| 1) };
    let months = first.month..=last.month;
    let by_days = DAYS.iter().find(|&&days| first.day.is_some() && fits(days, "2000-01-01"));
    // A short range has too few starts of months to show the scale, so its ticks count days.
    let is_short = first.day.is_some() && last.month - first.month < 2;
    if let Some(&step) = by_days.or(is_short.then_some(&28)) {
        let days = months.flat_map(|month| {
            let length = start(month + 1).ordinal() - start(month).ordinal();
            (1..=length).map(move |day| Date { month, day: Some(day) })
        });
        let days = days.filter(|day| dates.contains(day)).step_by(step);
        return days.map(|day| (day.ordinal(), day.label(true, true))).collect();
    }
    let length = if first.day.is_some() { 30 } else { 1 };
    let step = MONTHS.into_iter().find(|&it| fits(it * length, &first.label(false, it < 12)));
    let step = step.unwrap_or(usize::MAX);
    let starts =
        months.filter(|month| month % step == 0).map(start).filter(|it| dates.contains(it));
    starts.map(|date| (date.ordinal(), date.label(false, step < 12))).collect()
}

#[cfg(test)]
mod tests {
    use super::Date;

    #[test]
    fn ordinals_count_days_and_months() {
        let gap =
            |from, to| Date::parse(to).unwrap().ordinal() - Date::parse(from).unwrap().ordinal();
        assert_eq!(gap("2023-12", "2024-01"), 1);
        assert_eq!(gap("2024-02-28", "2024-03-01"), 2);
        assert_eq!(gap("1900-02-28", "1900-03-01"), 1);
        assert_eq!(gap("1970-01-01", "2000-03-01"), 11_017);
        assert!(Date::parse("(none)").is_none());
    }
}
