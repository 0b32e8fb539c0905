//! Converts every kind of table to the one form that HTML tables and charts use.

use spoor_engine::{Comparison, List, Quantity, Sides, Style, Table};
use spoor_model::DatePart;
use spoor_model::measure::RowKey;

use crate::text;

/// The most rows that are kept of a table.
const MOST: usize = 2_000;

pub(crate) struct Rows {
    /// The headings of the key columns. `columns` has the headings of the other columns.
    pub(crate) by: Vec<String>,
    pub(crate) columns: Vec<String>,
    /// How many of `columns` hold text. The text columns come first.
    pub(crate) text_columns: usize,
    /// The rows that were kept, sorted by key.
    pub(crate) rows: Vec<Row>,
    /// The number of rows in the full table.
    total: usize,
    /// Says which rows are kept if there are too many, such as `the largest`.
    choice: &'static str,
    pub(super) period: Option<DatePart>,
    /// The headings of the columns that a chart plots.
    pub(super) series: &'static [&'static str],
    pub(super) style: Style,
    /// The label of a comparison's limit.
    pub(super) limit: Option<String>,
}

pub(crate) struct Row {
    pub(crate) key: RowKey,
    pub(crate) key_cells: Vec<String>,
    /// Each column's text, and the number that it sorts by.
    pub(crate) cells: Vec<(String, f64)>,
    /// The row's verdict, if the table is a comparison.
    pub(crate) verdict: Option<Verdict>,
    /// The row's priority when only some rows can be shown. 0 is the highest.
    pub(super) rank: usize,
}

/// The verdict on one row of a comparison. The variants are in sort order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Fails,
    /// The simulation's margin of error allows both verdicts.
    Undecided,
    NoValue,
    Holds,
    /// The row passes because of the left side of a `|` or a `->`.
    Exempt,
}

impl Verdict {
    fn of(row: &Sides) -> Self {
        match row.holds {
            _ if row.is_exempt => Self::Exempt,
            Some(true) => Self::Holds,
            Some(false) => Self::Fails,
            None if row.left.has_value() && row.right.has_value() => Self::Undecided,
            None => Self::NoValue,
        }
    }
}

impl Row {
    pub(crate) fn fails(&self) -> bool {
        self.verdict == Some(Verdict::Fails)
    }
}

impl Rows {
    pub(crate) fn of_numbers(table: &Table<Quantity>) -> Self {
        let style = style_of(table.rows.iter().map(|(_, number)| number));
        let weight = |number: &Quantity| number.value.abs();
        let rows = Self::new(table, table.columns(), style, |_| None, ("the largest", weight));
        Self { series: table.series(), text_columns: table.text_columns(), ..rows }
    }

    pub(crate) fn of_lists(table: &Table<List>) -> Self {
        let style = table.rows.first().map_or(Style::Plain, |(_, list)| list.source.style);
        let choice = ("those with the highest count", |list: &List| list.len() as f64);
        Self {
            series: &["median", "p90"],
            ..Self::new(table, table.columns(), style, |_| None, choice)
        }
    }

    pub(crate) fn of_comparison(comparison: &Comparison) -> Self {
        let table = &comparison.table;
        let side =
            |side: usize| table.rows.iter().map(move |(_, row)| [&row.left, &row.right][side]);
        let measured = comparison.measured_side();
        let (values, mut limits) = (side(measured), side(1 - measured).filter(|it| it.has_value()));
        let style = match (style_of(values), style_of(limits.clone())) {
            (Style::Plain, Style::Percent) => Style::Percent,
            (style, _) => style,
        };
        let limit = match limits.next().filter(|first| limits.all(|it| it.value == first.value)) {
            Some(only) => format!("limit {}", text::quantity(only)),
            None => "limit".into(),
        };
        let weight = |row: &Sides| {
            let gap = (row.left.value - row.right.value).abs();
            if row.holds == Some(false) { gap } else { -gap }
        };
        let choice =
            (if comparison.holds { "those nearest the limit" } else { "the worst" }, weight);
        Self {
            limit: Some(limit),
            ..Self::new(table, comparison.columns(), style, |row| Some(Verdict::of(row)), choice)
        }
    }

    /// Keeps up to [`MOST`] rows. Failing rows have priority, and then the latest dates or, in a
    /// table without dates, the rows with the greatest `weight`.
    fn new<T>(
        table: &Table<T>,
        (columns, cells): (Vec<String>, impl Fn(&T) -> Vec<(String, f64)>),
        style: Style,
        verdict: impl Fn(&T) -> Option<Verdict>,
        (choice, weight): (&'static str, impl Fn(&T) -> f64),
    ) -> Self {
        let is_dated = matches!(table.period, Some(DatePart::Month | DatePart::Day));
        let priority = |(index, (_, value)): (usize, &(RowKey, T))| {
            let weight = if is_dated { index as f64 } else { weight(value).max(f64::NEG_INFINITY) };
            (verdict(value) == Some(Verdict::Fails), weight, index)
        };
        let mut priorities: Vec<_> = table.rows.iter().enumerate().map(priority).collect();
        priorities.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let row = |(rank, &(.., index)): (usize, &(bool, f64, usize))| {
            let (key, value) = &table.rows[index];
            let key_cells = table.key_cells(key);
            Row { key: key.clone(), key_cells, cells: cells(value), verdict: verdict(value), rank }
        };
        let mut rows: Vec<_> = priorities.iter().take(MOST).enumerate().map(row).collect();
        rows.sort_by_key(|row| priorities[row.rank].2);
        let choice = match (is_dated, priorities.first().is_some_and(|priority| priority.0)) {
            (true, true) => "those that fail, and the latest",
            (true, false) => "the latest",
            (false, _) => choice,
        };
        Self {
            by: table.key_headings(),
            columns,
            text_columns: 0,
            rows,
            total: table.rows.len(),
            choice,
            period: table.period,
            series: &["value"],
            style,
            limit: None,
        }
    }

    /// Says how many rows are `shown`, and which, if some are left out. `how` is `drawn` or
    /// `listed`.
    pub(crate) fn omission(&self, shown: usize, how: &str) -> Option<String> {
        let Self { total, choice, .. } = self;
        (shown < *total).then(|| format!("{shown} of the {total} rows are {how}: {choice}."))
    }

    /// A row's number in the column with this name, or NaN if it has none.
    pub(super) fn value(&self, row: &Row, name: &str) -> f64 {
        self.columns.iter().position(|it| it == name).map_or(f64::NAN, |it| row.cells[it].1)
    }

    /// Whether any row has a number to draw.
    pub(super) fn has_values(&self) -> bool {
        self.rows.iter().any(|row| self.series.iter().any(|name| !self.value(row, name).is_nan()))
    }

    /// The numbers of a row that a chart's scale must cover.
    pub(super) fn drawn<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = f64> + Clone {
        self.series.iter().chain(&["limit"]).map(|name| self.value(row, name))
    }

    /// A row's key and all its cells, for a tooltip.
    pub(super) fn tooltip(&self, row: &Row) -> String {
        let verdict = if row.fails() { " fails" } else { "" };
        let cells = self.columns.iter().zip(&row.cells).filter(|(_, cell)| !cell.0.is_empty());
        let lines: String = cells.map(|(name, (text, _))| format!("\n{name}: {text}")).collect();
        row.key_cells.join(", ") + verdict + &lines
    }

    /// `median and p90 by team`
    pub(super) fn subject(&self) -> String {
        format!("{} by {}", self.series.join(" and "), self.by.join(", "))
    }
}

fn style_of<'a>(mut numbers: impl Iterator<Item = &'a Quantity>) -> Style {
    numbers.find(|number| number.has_value()).map_or(Style::Plain, |number| number.style)
}
