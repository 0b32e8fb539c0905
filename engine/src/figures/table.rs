//! A number or a list for each value of a key.

use std::sync::Arc;

use hashbrown::HashSet;
use spoor_model::measure::{Datum, Question, RowKey};
use spoor_model::{Arithmetic, DatePart, Formula, Node, Term};

use super::basis::{Basis, Effect};
use super::list::{List, Source};
use super::quantity::Quantity;
use crate::text::one_line;
use crate::{Fault, Key, Measure, Predictions, Traces};

/// The maximum number of characters shown of a key's heading or of a text. A key's value gets twice
/// as many, because it may be a URL.
pub(crate) const KEY_WIDTH: usize = 48;

/// A table without keys has exactly one row, so the same code handles measurements with and without
/// `by:`.
#[derive(Clone, Debug)]
pub struct Table<T> {
    /// The headings of the key columns.
    pub by: Arc<[String]>,
    /// If the only key is a part of a date, such as the month, that part.
    pub period: Option<DatePart>,
    /// The rows, sorted by key.
    pub rows: Arc<[(RowKey, T)]>,
    /// The default value for a key that has no row. For a count, this is 0.
    absent: Option<Arc<T>>,
    /// If the table comes directly from `predict`, the full predictions and the measure that the
    /// table shows.
    pub predictions: Option<(Arc<Predictions>, Measure)>,
}

impl<T> Table<T> {
    pub(crate) fn of_one(value: T) -> Self {
        let rows = [(RowKey::default(), value)].into();
        Self { by: Arc::default(), period: None, rows, absent: None, predictions: None }
    }

    /// The single value of a table without keys.
    pub fn only(&self) -> Option<&T> {
        self.by.is_empty().then(|| &self.rows[0].1)
    }

    /// Names a row in a message, such as `team = A`. The result is safe to print.
    pub fn title(&self, key: &RowKey) -> String {
        let part = |(heading, value): (&String, &Datum)| {
            format!("{} = {}", one_line(heading, KEY_WIDTH), key_text(value))
        };
        self.by.iter().zip(key.iter()).map(part).collect::<Vec<_>>().join(", ")
    }

    /// The error for a row without a value.
    pub(super) fn empty_row(&self, key: &RowKey) -> Fault {
        Fault::new(format!("the row for {} has no value", self.title(key))).hint(
            "it has nothing to measure, is in only one of two tables, or divides by zero; \
             leave its traces out with `where`",
        )
    }

    pub(crate) fn map<U>(&self, change: impl Fn(&T) -> U) -> Table<U> {
        let rows = self.rows.iter().map(|(key, value)| (key.clone(), change(value)));
        self.with_rows(rows.collect(), self.absent.as_deref().map(&change))
    }

    pub(crate) fn try_map<U>(
        &self,
        change: impl Fn(&T) -> Result<U, Fault>,
    ) -> Result<Table<U>, Fault> {
        let rows = self.rows.iter().map(|(key, value)| Ok((key.clone(), change(value)?)));
        Ok(self.with_rows(rows.collect::<Result<_, Fault>>()?, None))
    }

    /// Joins two tables by key. The result has a row for each key that is in either table.
    pub(super) fn join<O, U>(
        &self,
        other: &Table<O>,
        pair: impl Fn(Option<&T>, Option<&O>) -> Result<U, Fault>,
    ) -> Result<Table<U>, Fault> {
        let mut keys: Vec<_> = self.keys().chain(other.keys()).collect();
        keys.sort();
        keys.dedup();
        let is_common = |key: &&RowKey| {
            !key.contains(&Datum::Missing) && self.row(key).is_some() && other.row(key).is_some()
        };
        if self.only().is_none()
            && other.only().is_none()
            && ((self.by.len(), self.period) != (other.by.len(), other.period)
                || self.by != other.by && !keys.iter().any(is_common))
        {
            return Err(
                Fault::new("these tables have different keys").hint("give both the same `by:`")
            );
        }
        let default_value = pair(self.default_value(), other.default_value());
        if self.only().is_some() && other.only().is_some() {
            return default_value.map(Table::of_one);
        }
        let row = |key: &RowKey| Ok((key.clone(), pair(self.get(key), other.get(key))?));
        let rows = keys.into_iter().map(row).collect::<Result<_, Fault>>()?;
        Ok(match self.only() {
            Some(_) => other.with_rows(rows, default_value.ok()),
            None => self.with_rows(rows, default_value.ok()),
        })
    }

    fn with_rows<U>(&self, rows: Arc<[(RowKey, U)]>, absent: Option<U>) -> Table<U> {
        let absent = absent.map(Arc::new);
        Table { by: self.by.clone(), period: self.period, rows, absent, predictions: None }
    }

    fn keys(&self) -> impl Iterator<Item = &RowKey> {
        self.rows.iter().map(|(key, _)| key).filter(|key| !key.is_empty())
    }

    fn row(&self, key: &RowKey) -> Option<&T> {
        let found = self.rows.binary_search_by(|(other, _)| other.cmp(key));
        Some(&self.rows[found.ok()?].1)
    }

    fn get(&self, key: &RowKey) -> Option<&T> {
        self.row(key).or_else(|| self.default_value())
    }

    /// The value for a key that has no row.
    fn default_value(&self) -> Option<&T> {
        self.only().or(self.absent.as_deref())
    }
}

impl Table<List> {
    /// Measures `traces`, with one row for each value of `keys`. The `key` is the result's cache
    /// key.
    pub(crate) fn measure(
        key: Key,
        traces: Traces,
        question: Question,
        keys: &[Formula],
    ) -> Result<Self, Fault> {
        let rows = traces.set.measure(&question, keys)?.into_iter().enumerate();
        let source = Arc::new(Source::new(key, traces, question));
        let rows = rows.map(|(row, (key, measurements))| {
            (key, List { measurements, source: Arc::clone(&source), row })
        });
        let period = match keys.iter().map(|key| &key[key.root()]).collect::<Vec<_>>()[..] {
            [&Node::Term(Term::Calendar(part, _))] => Some(part),
            _ => None,
        };
        Ok(Self {
            by: keys.iter().map(Formula::label).collect(),
            period,
            rows: rows.collect(),
            absent: None,
            predictions: None,
        })
    }
}

impl Table<Quantity> {
    /// A table with one row per case, under the same key as `by: case()` gives. If an earlier case
    /// has the same name, the case's number is appended.
    pub(crate) fn of_predictions(predictions: Arc<Predictions>, measure: Measure) -> Self {
        let (mut rows, mut names) = (Vec::new(), HashSet::new());
        for (case, prediction) in predictions.cases.iter().zip(&predictions.each) {
            let mut name = case.name().map_or_else(|| case.title(), Into::into);
            while !names.insert(name.clone()) {
                name += &format!(" #{}", case.index() + 1);
            }
            let number = Quantity::predicted(prediction, measure)
                .resting_on(Basis::Prediction(case.index()), Effect::SameScale);
            rows.push((RowKey::from([Datum::Text(name.into())]), number));
        }
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        let (by, predictions) = (["case()".into()].into(), Some((predictions, measure)));
        Self { by, period: None, rows: rows.into(), absent: None, predictions }
    }

    /// The same table, with 0 as the value of each missing row.
    pub(crate) fn of_counts(self) -> Self {
        Self { absent: Some(Quantity::plain(0.0).into()), ..self }
    }

    /// The names of the [parts](Quantity::parts) of the table's numbers.
    pub fn part_names(&self) -> impl Iterator<Item = &'static str> {
        Quantity::part_names(self.rows.iter().map(|(_, number)| number))
    }

    /// Fails if the numbers are predictions of remaining time from an automaton that is not timed.
    pub(crate) fn require_numbers(&self) -> Result<(), Fault> {
        match &self.predictions {
            Some((all, measure))
                if *measure != Measure::Probability && !all.automaton.is_timed() =>
            {
                Err(Fault::new("the automaton has no waits, so there is no remaining time")
                    .hint("learn it from a log with times, or give `predict` a `rule:`"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn combined(&self, op: Arithmetic, other: &Self) -> Result<Self, Fault> {
        self.require_numbers().and(other.require_numbers())?;
        let table = self.join(other, |a, b| {
            a.zip(b).map_or(Ok(Quantity::none()), |(a, b)| a.combined(op, b))
        })?;
        if table.only().is_some_and(|it| !it.has_value()) {
            return Err(Fault::new("this divides by zero"));
        }
        Ok(table)
    }
}

/// One value of a key, safe to print.
pub(crate) fn key_text(value: &Datum) -> String {
    value.text().map_or("(none)".into(), |text| one_line(&text, 2 * KEY_WIDTH))
}
