//! Compact lists of lists, and of strings.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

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
            // Lists are too short for a call to copy them.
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
    /// From `pairs` of a row and an item, in any order of rows. It goes through them twice.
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
        let start = if id == 0 { 0 } else { self.ends[id as usize - 1] };
        &self.text[start..self.ends[id as usize]]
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

    pub(super) fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }
}

/// Distinct strings, numbered in order of first sight.
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Texts,
    /// Each id with its hash, so that growing the table reads no text.
    index: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Names {
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = self.hash(name);
        self.find_hashed(hash, name).unwrap_or_else(|| self.add(hash, name))
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_hashed(self.hash(name), name)
    }

    #[inline]
    fn find_hashed(&self, hash: u32, name: &str) -> Option<u32> {
        let is_it = |&(other, id): &(u32, u32)| other == hash && self.texts.get(id) == name;
        self.index.find(widen(hash), is_it).map(|&(_, id)| id)
    }

    fn add(&mut self, hash: u32, name: &str) -> u32 {
        let id = self.texts.push(name);
        self.index.insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        id
    }

    #[inline]
    fn hash(&self, name: &str) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name.as_bytes());
        hasher.finish() as u32
    }

    #[inline]
    pub fn get(&self, id: u32) -> &str {
        self.texts.get(id)
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.texts.iter()
    }

    /// Frees the memory that finding a name takes. After this, only [`Self::get`] is of use.
    pub fn drop_index(&mut self) {
        self.index = HashTable::new();
    }

    pub(super) fn into_texts(self) -> Texts {
        self.texts
    }
}

/// The table reads both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
