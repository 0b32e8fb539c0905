//! Chooses the charts for a list, a table or a comparison.

use spoor_engine::{Comparison, Histogram, List, Quantity, Value};
use spoor_model::measure::Question;

use crate::chart::{self, Marks, Rows};
use crate::drawing::Drawing;
use crate::text::{self, clip};

/// The maximum width, in columns, of a histogram's axis title.
const TERM_COLUMNS: usize = 24;

pub(crate) enum Plot<'a> {
    /// A list of texts, or one without a finite number, has no histogram.
    List {
        list: &'a List,
        histogram: Option<Histogram>,
        marks: Option<Marks>,
    },
    Table(Rows),
}

impl<'a> Plot<'a> {
    /// The plot of a list, or of a table that has rows.
    pub(crate) fn of_value(value: &'a Value) -> Option<Self> {
        let rows = match value {
            Value::List(list) => {
                return Some(Self::List { list, histogram: list.histogram(None), marks: None });
            }
            Value::Table(table) => Rows::of_numbers(table),
            Value::Lists(table) => Rows::of_lists(table),
            _ => return None,
        };
        (!rows.rows.is_empty()).then_some(Self::Table(rows))
    }

    /// The plot of a comparison, if it compares a table or a statistic of a list.
    pub(crate) fn of_comparison(comparison: &'a Comparison) -> Option<Self> {
        let Some(sides) = comparison.table.only() else {
            return Some(Self::Table(Rows::of_comparison(comparison)));
        };
        let (list, limit) = sides.list_and_limit()?;
        let statistic = if sides.left.list().is_some() { &sides.left } else { &sides.right };
        let mark = |name: &str, number: &Quantity| {
            (number.value, format!("{name} {}", text::quantity(number)))
        };
        let name = statistic.name.as_deref().unwrap_or("value");
        let marks = Marks { statistic: mark(name, statistic), limit: mark("limit", limit) };
        Some(Self::List { list, histogram: list.histogram(Some(limit)), marks: Some(marks) })
    }

    pub(crate) fn draw(&self, width: f64) -> Option<Drawing> {
        match self {
            Self::List { list, histogram, marks } => {
                let noun = list.source.noun();
                let measure = match &list.source.question {
                    Question::Values { term, .. } => term.brief(term.root(), TERM_COLUMNS),
                    _ => noun.into(),
                };
                let names = (noun, &*clip(&measure, TERM_COLUMNS));
                Some(chart::histogram(histogram.as_ref()?, names, marks.as_ref(), width))
            }
            Self::Table(rows) => chart::of_rows(rows, width),
        }
    }
}
