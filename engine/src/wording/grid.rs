//! Tables and histograms as cells of text, and as lines for a monospaced font.

use std::sync::Arc;

use spoor_model::measure::RowKey;
use spoor_model::spelling::{SECOND, counted, exact_spoken_duration, rough_number};
use spoor_model::{Nanos, Trace};
use unicode_width::UnicodeWidthStr;

use super::one_line;
use crate::figures::{KEY_WIDTH, key_text};
use crate::{Comparison, Histogram, List, Predictions, Quantity, Sides, Style, Table};

/// The maximum width of a column. A longer cell overflows.
const CELL_WIDTH: usize = 100;

/// The length of a histogram's longest bar, in characters.
const BAR_WIDTH: usize = 24;

/// A formatted number and its sort key. The key is NaN if the value is missing.
type Cell = (String, f64);

/// A table of text cells, which are safe to print.
#[derive(Clone, Debug)]
pub struct Grid {
    pub heading: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The number of leading columns that hold text. The other columns hold numbers.
    pub labels: usize,
    /// The number of rows that were left out.
    pub omitted: usize,
}

impl Grid {
    /// The heading and the rows as lines of text, with the columns aligned.
    pub fn lines(&self) -> Vec<String> {
        let all = || [&self.heading].into_iter().chain(&self.rows);
        let width = |column: usize| all().map(|row| row[column].width().min(CELL_WIDTH)).max();
        let widths: Vec<_> = (0..self.heading.len()).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let gap = " ".repeat(width.saturating_sub(cell.width()));
                if column < self.labels { format!("{cell}{gap}") } else { format!("{gap}{cell}") }
            });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let rest = (self.omitted > 0).then(|| format!("and {}", counted(self.omitted, "more row")));
        all().map(line).chain(rest).collect()
    }

    /// Keeps the first rows.
    pub fn truncate(&mut self, count: usize) {
        self.omitted += self.rows.len().saturating_sub(count);
        self.rows.truncate(count);
    }
}

impl<T> Table<T> {
    /// A row's key without its headings: `A`, or `A, 2014-06`.
    pub fn brief(&self, key: &RowKey) -> String {
        self.key_cells(key).join(", ")
    }

    pub fn key_headings(&self) -> Vec<String> {
        self.by.iter().map(|it| one_line(it, KEY_WIDTH)).collect()
    }

    pub fn key_cells(&self, key: &RowKey) -> Vec<String> {
        key.iter().map(key_text).collect()
    }

    /// Makes a grid of the first `most` of `rows`. Each row has its keys and then its `cells`.
    fn grid_of<'a>(
        &'a self,
        rows: impl Iterator<Item = &'a (RowKey, T)> + Clone,
        most: usize,
        (heading, cells): (Vec<String>, impl Fn(&T) -> Vec<Cell>),
    ) -> Grid {
        let row = |(key, value): &(RowKey, T)| {
            self.key_cells(key).into_iter().chain(cells(value).into_iter().map(|it| it.0)).collect()
        };
        Grid {
            heading: [self.key_headings(), heading].concat(),
            rows: rows.clone().take(most).map(row).collect(),
            labels: self.by.len(),
            omitted: rows.skip(most).count(),
        }
    }
}

impl Table<Quantity> {
    /// A grid of the table's first `most` rows.
    pub fn grid(&self, most: usize) -> Grid {
        let grid = self.grid_of(self.rows.iter(), most, self.columns());
        Grid { labels: grid.labels + self.text_columns(), ..grid }
    }

    /// The number of text columns after the keys. They come before the numeric columns.
    pub fn text_columns(&self) -> usize {
        self.predictions.as_ref().map_or(0, |(all, _)| all.columns().texts())
    }

    /// Returns the headings after the keys, and a function that makes a row's cells. The cells hold
    /// the row's number and its components, or else its whole prediction.
    pub fn columns(&self) -> (Vec<String>, impl Fn(&Quantity) -> Vec<Cell> + use<>) {
        let names = parts(self.rows.iter().map(|(_, number)| number));
        let predicted = self.predictions.as_ref().map(|(all, _)| (Arc::clone(all), all.columns()));
        let heading = match &predicted {
            Some((_, columns)) => columns.heading(),
            None => [&["value".into()], &names[..]].concat(),
        };
        let cells = move |number: &Quantity| match predicted.as_ref().zip(number.case()) {
            Some(((all, columns), case)) => all.cells(case, columns),
            None => [vec![(number.figure(), number.value)], part_cells(&names, number)].concat(),
        };
        (heading, cells)
    }

    /// The heading of the column that a chart plots, as a list with one item.
    pub fn series(&self) -> &'static [&'static str] {
        self.predictions.as_ref().map_or(&["value"], |(_, measure)| measure.as_series())
    }
}

impl Predictions {
    /// A row for each case, in the file's order.
    pub fn grid(&self) -> Grid {
        let columns = self.columns();
        let row = |case: Trace<'_>| {
            let cells = self.cells(case.index(), &columns).into_iter().map(|cell| cell.0);
            [case.title()].into_iter().chain(cells).collect()
        };
        Grid {
            heading: [vec!["trace".into()], columns.heading()].concat(),
            rows: self.cases.iter().map(row).collect(),
            labels: 1 + columns.texts(),
            omitted: 0,
        }
    }
}

/// The names of the components of `numbers`. Each component gets a column.
fn parts<'a>(numbers: impl Iterator<Item = &'a Quantity> + Clone) -> Vec<String> {
    let has_vacuous = numbers.clone().any(|number| number.part("vacuous") > Some(0.0));
    Quantity::part_names(numbers)
        .filter(|&it| it != "vacuous" || has_vacuous)
        .map(Into::into)
        .collect()
}

fn part_cells(names: &[String], number: &Quantity) -> Vec<Cell> {
    let cell = |part: f64| (part.to_string(), part);
    names.iter().map(|it| number.part(it).map_or((String::new(), f64::NAN), cell)).collect()
}

impl Table<List> {
    /// A grid of the table's first `most` rows.
    pub fn grid(&self, most: usize) -> Grid {
        self.grid_of(self.rows.iter(), most, self.columns())
    }

    /// Returns the headings after the keys, and a function that makes a row's cells: the list's
    /// count and its [`List::figures`].
    pub fn columns(&self) -> (Vec<String>, impl Fn(&List) -> Vec<Cell> + use<>) {
        let has_unanswered = self.rows.iter().any(|(_, list)| list.unanswered() > 0);
        let names = ["count"].into_iter().chain(List::FIGURES.map(|(name, _)| name));
        let heading = names.chain(has_unanswered.then_some("unanswered")).map(Into::into).collect();
        (heading, move |list: &List| {
            let count = |count: usize| (count.to_string(), count as f64);
            let figures = list.figures().map(|(_, number)| (number.figure(), number.value));
            let unanswered = has_unanswered.then(|| count(list.unanswered()));
            [count(list.len())].into_iter().chain(figures).chain(unanswered).collect()
        })
    }
}

impl Comparison {
    /// A grid of the first `most` rows in which the comparison fails.
    pub fn failing_grid(&self, most: usize) -> Grid {
        let heading = vec!["value".into(), format!("is not {}", self.relation.symbol())];
        let cells = |row: &Sides| {
            row.figures().into_iter().zip([row.left.value, row.right.value]).collect()
        };
        self.table.grid_of(self.failing(), most, (heading, cells))
    }

    /// Returns the headings after the keys, and a function that makes a row's cells: its value, its
    /// limit and the value's components.
    pub fn columns(&self) -> (Vec<String>, impl Fn(&Sides) -> Vec<Cell> + use<>) {
        let side = self.measured_side();
        let relation = if side == 0 { self.relation } else { self.relation.flipped() };
        let names = parts(self.table.rows.iter().map(|(_, row)| [&row.left, &row.right][side]));
        let heading = [&["value".into(), "limit".into()], &names[..]].concat();
        let cells = move |row: &Sides| {
            let (numbers, figures) = ([&row.left, &row.right], row.bare_figures());
            let [value, limit] = [&figures[side], &figures[1 - side]];
            let limit = (format!("{} {limit}", relation.symbol()), numbers[1 - side].value);
            [vec![(value.into(), numbers[side].value), limit], part_cells(&names, numbers[side])]
                .concat()
        };
        (heading, cells)
    }

    /// Says which side is the measured value: 0 for the left, 1 for the right. The other side is
    /// the limit.
    pub fn measured_side(&self) -> usize {
        let rows = || self.table.rows.iter().map(|(_, row)| [&row.left, &row.right]);
        let rank = |side: usize| {
            let varies = rows().zip(rows().skip(1)).any(|(a, b)| a[side].value != b[side].value);
            (rows().any(|row| !row[side].basis.is_empty()), varies)
        };
        usize::from(rank(1) > rank(0))
    }
}

impl Style {
    /// Formats a round number, such as a bin's edge, with enough digits to differ from the next.
    pub fn spell_round(self, value: f64) -> String {
        match self {
            Self::Percent => format!("{}%", rough_number(value * 100.0, 13)),
            Self::Plain if (1e-6..1e15).contains(&value.abs()) => rough_number(value, 13),
            Self::Seconds if (1.0..1e9).contains(&value.abs()) => {
                exact_spoken_duration((value * 1e6).round() as Nanos * (SECOND / 1_000_000))
            }
            _ => self.spell(value),
        }
    }
}

impl Histogram {
    /// `5m to 10m`, or just `7` for a bin of one whole number.
    pub fn label(&self, bin: usize) -> String {
        let [low, high] = [bin, bin + 1].map(|edge| self.edge_label(edge));
        if self.is_whole && self.edges[bin + 1] - self.edges[bin] == 1.0 {
            low
        } else {
            format!("{low} to {high}")
        }
    }

    pub fn edge_label(&self, edge: usize) -> String {
        self.style.spell_round(self.edges[edge])
    }

    /// A bar for each bin, and a line at the limit.
    pub fn lines(&self) -> Vec<String> {
        let bins = self.counts.iter().enumerate().map(|(bin, &count)| (self.label(bin), count));
        let never = (self.unanswered > 0).then(|| ("unanswered".into(), self.unanswered));
        let rows: Vec<(String, usize)> = bins.chain(never).collect();
        let most = rows.iter().map(|(_, count)| *count).fold(1, usize::max);
        let (left, digits) =
            (rows.iter().map(|it| it.0.len()).max().unwrap_or(0), most.to_string().len());
        let line = |(label, count): &(String, usize)| {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(most));
            format!("{label:>left$}  {count:>digits$} {bar}").trim_end().to_owned()
        };
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        if let Some(limit) = self.limit {
            let (position, mark) =
                (self.position(limit), format!("limit {}", self.style.spell(limit)));
            match position.fract() == 0.0 {
                true => lines
                    .insert(position as usize, format!("{} {mark}", "─".repeat(left + digits + 2))),
                false => lines[position as usize] += &format!(" ← {mark}"),
            }
        }
        lines
    }
}
