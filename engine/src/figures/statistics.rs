//! Statistics of a list, a table or a set of changes.

use spoor_model::Decimal;
use spoor_model::measure::{self, Datum, Statistic};
use spoor_model::number::Exact;
use spoor_model::spelling::{counted, quoted};

use super::basis::{Basis, Effect};
use super::list::{List, Style};
use super::quantity::Quantity;
use super::table::{KEY_WIDTH, Table};
use crate::text::one_line;
use crate::{Changes, Fault};

impl List {
    pub const FIGURES: [(&'static str, Statistic); 5] = [
        ("min", Statistic::Min),
        ("median", Statistic::Median),
        ("mean", Statistic::Mean),
        ("p90", Statistic::Percentile),
        ("max", Statistic::Max),
    ];

    /// Computes a statistic. For an empty list, only the count has a value. The `rank` is used for
    /// a percentile.
    pub(crate) fn statistic(
        &self,
        statistic: Statistic,
        rank: Option<&Decimal>,
    ) -> Result<Quantity, Fault> {
        if let Some(text) = self.text().filter(|_| statistic != Statistic::Count) {
            let example = quoted(&one_line(text, KEY_WIDTH));
            return Err(Fault::new(format!(
                "this list has values that are not numbers, such as {example}"
            ))
            .hint("pick the steps that have numbers with `at:`, as in `at: amount >= 0`"));
        }
        let (style, effect) = match statistic {
            Statistic::Count => (Style::Plain, Effect::Raises),
            Statistic::Sum => (self.source.style, Effect::Raises),
            _ => (self.source.style, Effect::SameScale),
        };
        let mut number = Quantity::measured(&self.measurements.statistic(statistic, rank), style);
        number.name = Some(match rank.filter(|_| statistic == Statistic::Percentile) {
            Some(rank) => format!("p{}", rank.scaled(100, 0)).into(),
            None => statistic.name().into(),
        });
        if statistic != Statistic::Count {
            number.parts.push(("count", self.len() as f64));
        }
        Ok(number.resting_on(Basis::List(self.clone()), effect))
    }

    /// The list's summary statistics, each with its name. They have no value if the list contains
    /// text.
    pub fn figures(&self) -> [(&'static str, Quantity); 5] {
        Self::FIGURES.map(|(name, statistic)| (name, self.figure(statistic)))
    }

    /// One of the list's [`Self::figures`].
    pub(crate) fn figure(&self, statistic: Statistic) -> Quantity {
        self.statistic(statistic, Decimal::parse("0.9").as_ref())
            .unwrap_or_else(|_| Quantity::none())
    }

    /// Converts one of the list's values to a number.
    pub(crate) fn number(&self, value: &Datum) -> Quantity {
        Quantity::measured(value, self.source.style)
            .resting_on(Basis::List(self.clone()), Effect::SameScale)
    }

    /// The share of ones in a list of ones and zeros.
    pub(crate) fn share(&self) -> Quantity {
        let ones = self.len() - self.partition_point(|it| it.value.to_f64() == 0.0);
        Quantity::share(ones, self.len(), self.source.noun())
            .resting_on(Basis::List(self.clone()), Effect::Raises)
    }
}

impl Table<Quantity> {
    /// Computes a statistic over the numbers in all rows.
    pub(crate) fn statistic(
        &self,
        statistic: Statistic,
        rank: Option<&Decimal>,
    ) -> Result<Quantity, Fault> {
        if statistic == Statistic::Count {
            return Ok(Quantity::plain(self.rows.len() as f64));
        }
        self.require_numbers()?;
        if let Some((key, _)) = self.rows.iter().find(|(_, number)| !number.has_value()) {
            return Err(self.empty_row(key));
        }
        let style = self.rows.first().ok_or_else(no_rows)?.1.style;
        let datum = |number: &Quantity| {
            let exact = number.literal().and_then(|it| it.number().map(Exact::from));
            exact.map_or(Datum::Infinite, Datum::Number)
        };
        let list = measure::List::of_values(self.rows.iter().map(|(_, number)| datum(number)));
        let extreme = match statistic {
            Statistic::Min => list.first(),
            Statistic::Max => list.last(),
            _ => None,
        };
        let number = match extreme.map(|it| &self.rows[it.trace()]) {
            Some((key, number)) => Quantity { note: Some(self.title(key)), ..number.clone() },
            None => Quantity::measured(&list.statistic(statistic, rank), style),
        };
        if self.rows.iter().all(|(_, number)| number.interval.is_none()) {
            return Ok(number);
        }
        // Every statistic is monotonic in each number, so applying it to the numbers' lower and
        // upper bounds gives its own bounds.
        let [low, high] = [0, 1].map(|end| {
            let ends = self.map(|number| Quantity::plain(number.ends()[end]));
            let is_finite = ends.rows.iter().all(|(_, end)| end.value.is_finite());
            let found = ends.statistic(statistic, rank).ok().filter(|_| is_finite);
            found.map_or([f64::NEG_INFINITY, f64::INFINITY][end], |it| it.value)
        });
        Ok(Quantity { interval: Some((low, high)).filter(|_| low < high), ..number })
    }
}

impl Changes {
    pub(crate) fn count(self) -> Quantity {
        let note = Some(format!("of {} compared", counted(self.compared, "thing")));
        Quantity { note, ..Quantity::plain(self.found.len() as f64) }
            .resting_on(Basis::Changes(self.into()), Effect::Raises)
    }
}

pub(super) fn no_rows() -> Fault {
    Fault::new("this table has no rows")
        .hint("there is nothing to measure; check its traces and formulae")
}
