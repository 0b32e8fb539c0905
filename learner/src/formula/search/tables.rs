//! A set of bit tables of equal length, stored in one vector.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

pub(super) struct Tables {
    words: usize,
    /// All tables, in order of id.
    pub flat: Vec<u64>,
    /// A hash index, with 32 bits of each table's hash and the table's id.
    index: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Tables {
    pub(super) fn new(words: usize) -> Self {
        Self {
            words,
            flat: Vec::new(),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.index.len()
    }

    /// Reserves room for more tables, and returns whether the allocation succeeded.
    pub(super) fn try_reserve(&mut self, tables: usize) -> bool {
        self.flat.try_reserve_exact(tables * self.words).is_ok()
            && self.index.try_reserve(tables, |&(hash, _)| widen(hash)).is_ok()
    }

    pub(super) fn find(&self, table: &[u64]) -> Option<u32> {
        self.find_hashed(self.hasher.hash_one(table) as u32, table)
    }

    /// The table's id, and whether it is new.
    pub(super) fn insert(&mut self, table: &[u64]) -> (u32, bool) {
        let hash = self.hasher.hash_one(table) as u32;
        if let Some(id) = self.find_hashed(hash, table) {
            return (id, false);
        }
        let id = self.len() as u32;
        self.flat.extend_from_slice(table);
        self.index.insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        (id, true)
    }

    fn find_hashed(&self, hash: u32, table: &[u64]) -> Option<u32> {
        let found =
            self.index.find(widen(hash), |&(other, id)| other == hash && self[id] == *table);
        found.map(|&(_, id)| id)
    }
}

/// Repeats a 32-bit hash, because the hash table reads both the high and the low bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index<u32> for Tables {
    type Output = [u64];

    fn index(&self, id: u32) -> &[u64] {
        &self.flat[id as usize * self.words..][..self.words]
    }
}
