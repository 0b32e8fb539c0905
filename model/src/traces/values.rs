//! The values that one attribute has, by row.

use super::names::Names;
use super::rows::{Texts, copy_with_room};
use crate::number::Fixed;
use crate::value::Value;

/// A column is stored densely, blanks included, while at least one row in this many has a value.
const SPARSE: usize = 8;

/// A column of values. A number is stored in its cell, so distinct numbers take no extra memory. A
/// text is stored in a separate list, which may have duplicates.
#[derive(Debug, Default)]
pub struct Values {
    cells: Vec<Cell>,
    /// The row of each cell, if the column is sparse. Otherwise this is empty, and the cells are
    /// for consecutive rows from `first`.
    rows: Vec<u32>,
    first: u32,
    filled: usize,
    texts: Texts,
}

/// A value in a [`Values`]. The low five bits are a number's scale plus one, or 0 for a text. The
/// rest is the number's digits, or the text's index plus one. So 0 is a blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(i64);

/// Fills a [`Values`], and stores each text once.
#[derive(Clone, Debug, Default)]
pub struct ValuesBuilder {
    values: Values,
    texts: Names,
}

impl Cell {
    const BLANK: Self = Self(0);

    #[inline]
    fn number(number: Fixed) -> Self {
        Self(number.digits << 5 | (i64::from(number.scale) + 1))
    }

    #[inline]
    fn text(index: usize) -> Self {
        Self((index as i64 + 1) << 5)
    }

    #[inline]
    pub(crate) fn as_number(self) -> Option<Fixed> {
        Some(Fixed { digits: self.0 >> 5, scale: (self.0 as u8 & 31).checked_sub(1)? })
    }

    #[inline]
    pub(crate) fn text_index(self) -> Option<usize> {
        (self.0 & 31 == 0).then(|| (self.0 as usize >> 5).checked_sub(1))?
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        let (cells, rows) = (copy_with_room(&self.cells), copy_with_room(&self.rows));
        Self { cells, rows, texts: self.texts.clone(), ..*self }
    }
}

impl Values {
    /// The number of rows that have a value.
    pub fn filled(&self) -> usize {
        self.filled
    }

    /// Reserves room for this many more rows, if memory allows.
    pub fn reserve(&mut self, rows: usize) {
        _ = self.cells.try_reserve(rows);
    }

    /// The approximate memory use in bytes.
    pub fn bytes(&self) -> usize {
        8 * self.cells.len() + 4 * self.rows.len() + self.texts.bytes()
    }

    #[inline]
    pub fn get(&self, row: u32) -> Option<Value<'_>> {
        self.value(self.cell(row)?)
    }

    /// Each row that has a value, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Value<'_>)> {
        self.cells().filter_map(|(row, cell)| Some((row, self.value(cell)?)))
    }

    /// Each [`Value::Number`], in order.
    pub fn numbers(&self) -> impl Iterator<Item = Fixed> {
        self.cells.iter().filter_map(|cell| cell.as_number())
    }

    /// The values that are not [`Value::Number`]. Some may be repeated, or be in no row.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter()
    }

    /// Appends the values of `other`. Its row 0 becomes row `first`, which must come after all rows
    /// so far.
    pub fn append(&mut self, first: u32, other: &Self) {
        let shift = (self.texts.len() as i64) << 5;
        let shifted =
            |cell: Cell| Cell(cell.0 + if cell.text_index().is_some() { shift } else { 0 });
        self.texts.append(&other.texts);
        if self.rows.is_empty() && other.rows.is_empty() && self.end() == first + other.first {
            match other.texts.len() {
                0 => self.cells.extend_from_slice(&other.cells),
                _ => self.cells.extend(other.cells.iter().copied().map(shifted)),
            }
            self.filled += other.filled;
        } else {
            other.cells().for_each(|(row, cell)| self.push(first + row, shifted(cell)));
        }
    }

    /// The same rows, with each value replaced by the text that `change` gives for it, if any.
    #[must_use]
    pub fn respelt(mut self, change: impl Fn(Value<'_>) -> Option<String>) -> Self {
        let mut builder = ValuesBuilder::default();
        let mut respell = |value: Value<'_>| match change(value) {
            Some(text) => builder.cell(Value::from(&text)),
            None => builder.cell(value),
        };
        let by_text: Vec<_> = self.texts.iter().map(|text| respell(Value::Text(text))).collect();
        for cell in &mut self.cells {
            if let Some(number) = cell.as_number() {
                *cell = respell(Value::Number(number));
            } else if let Some(index) = cell.text_index() {
                *cell = by_text[index];
            }
        }
        Self { texts: builder.texts.into_texts(), ..self }
    }

    #[inline]
    pub(crate) fn cell(&self, row: u32) -> Option<Cell> {
        let index = match self.rows.is_empty() {
            true => row.wrapping_sub(self.first) as usize,
            false => self.rows.binary_search(&row).ok()?,
        };
        self.cells.get(index).copied().filter(|&cell| cell != Cell::BLANK)
    }

    #[inline]
    pub(crate) fn value(&self, cell: Cell) -> Option<Value<'_>> {
        let text = || Some(Value::Text(self.texts.get(cell.text_index()? as u32)));
        cell.as_number().map(Value::Number).or_else(text)
    }

    fn cells(&self) -> impl Iterator<Item = (u32, Cell)> {
        let row = |index: usize| self.rows.get(index).copied().unwrap_or(self.first + index as u32);
        let all = self.cells.iter().enumerate().map(move |(index, &cell)| (row(index), cell));
        all.filter(|&(_, cell)| cell != Cell::BLANK)
    }

    /// One past the last row that has a value.
    #[inline]
    fn end(&self) -> u32 {
        self.rows.last().map_or(self.first + self.cells.len() as u32, |last| last + 1)
    }

    /// Sets the value of `row`. Does nothing if that row or a later row already has a value.
    #[inline]
    fn push(&mut self, row: u32, cell: Cell) {
        if !self.rows.is_empty() || row != self.end() {
            return self.push_after_blanks(row, cell);
        }
        self.cells.push(cell);
        self.filled += 1;
    }

    fn push_after_blanks(&mut self, row: u32, cell: Cell) {
        if self.cells.is_empty() {
            self.first = row;
        } else if row < self.end() {
            return;
        }
        let (span, room) = ((row - self.first) as usize, SPARSE * self.filled + 64);
        if self.rows.is_empty() && span > room {
            (self.rows, self.cells) = self.cells().unzip();
        } else if !self.rows.is_empty() && 2 * span < room {
            let mut cells = vec![Cell::BLANK; span];
            self.cells().for_each(|(row, cell)| cells[(row - self.first) as usize] = cell);
            (self.rows, self.cells) = (Vec::new(), cells);
        }
        match self.rows.is_empty() {
            true => self.cells.resize(span, Cell::BLANK),
            false => self.rows.push(row),
        }
        self.cells.push(cell);
        self.filled += 1;
    }
}

impl ValuesBuilder {
    /// Allocates room for about this many values.
    pub fn with_capacity(values: usize) -> Self {
        Self {
            values: Values { cells: Vec::with_capacity(values), ..Values::default() },
            ..Self::default()
        }
    }

    /// Rows must come in order. If a row gets two values, the first is kept.
    #[inline(always)]
    pub fn push(&mut self, row: u32, value: Value<'_>) {
        let cell = self.cell(value);
        self.push_cell(row, cell);
    }

    /// Adds a text for each row, given by its index among `texts`.
    pub fn extend<'t>(
        &mut self,
        texts: impl Iterator<Item = &'t str>,
        rows: impl Iterator<Item = (u32, usize)>,
    ) {
        let cell = |text: &str| (!text.is_empty()).then(|| self.cell(text.into()));
        let cells: Vec<_> = texts.map(cell).collect();
        for (row, index) in rows {
            cells[index].into_iter().for_each(|cell| self.push_cell(row, cell));
        }
    }

    pub fn build(self) -> Values {
        Values { texts: self.texts.into_texts(), ..self.values }
    }

    #[inline(always)]
    pub(super) fn cell(&mut self, value: Value<'_>) -> Cell {
        match value {
            Value::Number(number) => Cell::number(number),
            Value::Text(text) => self.text_cell(text),
        }
    }

    fn text_cell(&mut self, text: &str) -> Cell {
        Cell::text(self.texts.intern(text) as usize)
    }

    #[inline]
    pub(super) fn push_cell(&mut self, row: u32, cell: Cell) {
        self.values.push(row, cell);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::rng::Rng;

    #[test]
    fn a_column_holds_what_a_map_holds() {
        let mut rng = Rng::new(1);
        for _ in 0..100 {
            let (mut values, mut map, mut first) = (Values::default(), BTreeMap::new(), 0);
            for _ in 0..rng.below(6) {
                let (mut part, rows) = (ValuesBuilder::default(), rng.below(900) as u32);
                let share = rng.pick(&[0.0, 0.01, 0.3, 1.0]);
                for row in 0..rows {
                    let text = rng.pick(&["-1.50", "0", "007", "x", "99999999999999999"]);
                    if rng.chance(share) {
                        part.push(row, text.into());
                        part.push(row, "ignored".into());
                        map.insert(first + row, Value::from(text));
                    }
                }
                values.append(first, &part.build());
                first += rows;
            }
            assert!((0..=first).all(|row| values.get(row) == map.get(&row).copied()));
            assert_eq!(values.filled(), map.len());
            assert!(values.iter().eq(map));
        }
    }
}
