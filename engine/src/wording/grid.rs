//! Tables and histograms as cells of text, and as lines for a monospaced font.

use spoor_model::measure::{Datum, RowKey};
use spoor_model::spelling::counted;
use unicode_width::UnicodeWidthStr;

use super::one_line;
use crate::figures::KEY_WIDTH;
use crate::{Comparison, Histogram, List, Quantity, Table};

/// A longer cell sticks out, and does not widen its column.
const CELL_WIDTH: usize = 100;

/// Columns of a histogram's longest bar.
const BAR_WIDTH: usize = 24;

/// Cells that are safe to print.
#[derive(Clone, Debug)]
pub struct Grid {
    pub heading: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many of the columns, from the left, hold text. The others hold figures.
    pub labels: usize,
    /// The rows that were left out.
    pub omitted: usize,
}

impl Grid {
    /// The heading and the rows, in columns.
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
        all().map(line).chain(self.omission()).collect()
    }

    /// `and 3 more rows`
    pub fn omission(&self) -> Option<String> {
        (self.omitted > 0).then(|| format!("and {}", counted(self.omitted, "more row")))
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
        key.iter().map(key_cell).collect::<Vec<_>>().join(", ")
    }

    /// The first `most` of `rows`, with their keys and then their `cells` under `heading`.
    fn grid_of<'a>(
        &'a self,
        rows: impl Iterator<Item = &'a (RowKey, T)> + Clone,
        most: usize,
        heading: Vec<String>,
        cells: impl Fn(&T) -> Vec<String>,
    ) -> Grid {
        let row =
            |(key, value): &(RowKey, T)| key.iter().map(key_cell).chain(cells(value)).collect();
        Grid {
            heading: self.by.iter().map(|it| one_line(it, KEY_WIDTH)).chain(heading).collect(),
            rows: rows.clone().take(most).map(row).collect(),
            labels: self.by.len(),
            omitted: rows.skip(most).count(),
        }
    }
}

fn key_cell(value: &Datum) -> String {
    value.text().map_or("(none)".into(), |text| one_line(&text, KEY_WIDTH))
}

impl Table<Quantity> {
    /// Its first `most` rows. Each has its number, and then what that is made of.
    pub fn grid(&self, most: usize) -> Grid {
        let is_used = |name: &&str| {
            *name != "vacuous" || self.rows.iter().any(|(_, number)| number.part(name) > Some(0.0))
        };
        let parts: Vec<_> = self.part_names().filter(is_used).collect();
        let heading = ["value"].iter().chain(&parts).map(|&it| it.into()).collect();
        self.grid_of(self.rows.iter(), most, heading, |number| {
            let part = |name| number.part(name).map(|it| it.to_string()).unwrap_or_default();
            [number.figure()].into_iter().chain(parts.iter().copied().map(part)).collect()
        })
    }
}

impl Table<List> {
    /// Its first `most` rows. Each has its count, and then its [`List::figures`].
    pub fn grid(&self, most: usize) -> Grid {
        let has_unanswered = self.rows.iter().any(|(_, list)| list.unanswered() > 0);
        let names = ["count"].into_iter().chain(List::FIGURES.map(|(name, _)| name));
        let heading = names.chain(has_unanswered.then_some("unanswered")).map(Into::into).collect();
        self.grid_of(self.rows.iter(), most, heading, |list| {
            let figures = list.figures().map(|(_, number)| number.figure());
            let unanswered = has_unanswered.then(|| list.unanswered().to_string());
            [list.len().to_string()].into_iter().chain(figures).chain(unanswered).collect()
        })
    }
}

impl Comparison {
    /// The first `most` rows in which it does not hold.
    pub fn failing_grid(&self, most: usize) -> Grid {
        let heading = vec!["value".into(), format!("is not {}", self.relation.symbol())];
        self.table.grid_of(self.failing(), most, heading, |row| row.figures().into())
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
        self.style.spell(self.edges[edge])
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
