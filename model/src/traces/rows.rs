//! Compact lists of lists, and of strings.

use std::ops::Range;

/// Copies a column with spare capacity, so that some rows can be added without reallocating.
#[doc(hidden)]
pub fn copy_with_room<T: Copy>(column: &[T]) -> Vec<T> {
    let mut copy = Vec::with_capacity(column.len() + column.len() / 8);
    copy.extend_from_slice(column);
    copy
}

/// Short lists stored end to end. Empty lists at the end take no room.
#[derive(Clone, Debug)]
pub(crate) struct Rows<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T: Copy> Rows<T> {
    /// Sets `row`, which must come after every row set before.
    #[inline(always)]
    pub(crate) fn set(&mut self, row: usize, items: &[T]) {
        if !items.is_empty() {
            if self.ends.len() != row {
                self.ends.resize(row, self.items.len() as u32);
            }
            // The lists are so short that a loop is faster than a call to `memcpy`.
            items.iter().for_each(|&item| self.items.push(item));
            self.ends.push(self.items.len() as u32);
        }
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &[T] {
        let Some(&end) = self.ends.get(row) else { return &[] };
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.items[start as usize..end as usize]
    }
}

impl Rows<u32> {
    /// Groups `(row, item)` pairs, which can be in any order. Iterates over `pairs` twice.
    pub(super) fn grouped<I: Iterator<Item = (u32, u32)>>(pairs: impl Fn() -> I) -> Self {
        let mut ends = Vec::new();
        for (row, _) in pairs() {
            ends.resize(ends.len().max(row as usize + 1), 0);
            ends[row as usize] += 1;
        }
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut items = vec![0; total as usize];
        for (row, item) in pairs() {
            items[ends[row as usize] as usize] = item;
            ends[row as usize] += 1;
        }
        Self { items, ends }
    }
}

/// Strings stored end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    pub(crate) fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> &str {
        &self.text[self.range(id)]
    }

    #[inline]
    pub(super) fn bytes_of(&self, id: u32) -> &[u8] {
        &self.text.as_bytes()[self.range(id)]
    }

    #[inline]
    fn range(&self, id: u32) -> Range<usize> {
        let start = if id == 0 { 0 } else { self.ends[id as usize - 1] };
        start..self.ends[id as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice())
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    pub(super) fn reserve(&mut self, texts: usize) {
        _ = self.ends.try_reserve(texts);
        _ = self.text.try_reserve(16 * texts);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }
}
