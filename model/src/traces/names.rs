//! A string interner. Ids are given in order of first appearance.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;

use super::rows::Texts;
use crate::bytes::are_equal;

/// Interned strings. Looking up names is most of the work of reading a log, so this type has its
/// own hash table, which compares short names inline and grows without rehashing them.
#[derive(Clone, Debug, Default)]
pub struct Names {
    texts: Texts,
    /// Each slot is empty, or holds a name's hash and its id plus one. At least half are empty.
    slots: Vec<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Names {
    #[inline(always)]
    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = self.hash(name);
        self.find_hashed(hash, name).unwrap_or_else(|| self.add(hash, name))
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_hashed(self.hash(name), name)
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

    /// Brings the slots of these names into the processor's cache. Fetching many together is
    /// several
    /// times as fast as fetching each when it is needed.
    pub fn prefetch<'a>(&self, names: impl Iterator<Item = &'a str>) {
        let mask = self.slots.len().wrapping_sub(1);
        let places: Vec<_> = names.map(|name| self.hash(name) as usize & mask).collect();
        std::hint::black_box(
            places.iter().filter_map(|&at| self.slots.get(at)).fold(0, |all, it| all ^ it.1),
        );
    }

    /// Reserves room for this many more short names, if memory allows.
    pub fn reserve(&mut self, names: usize) {
        self.texts.reserve(names);
    }

    /// Frees the hash table. After this, names can be looked up only by id.
    pub fn drop_index(&mut self) {
        self.slots = Vec::new();
    }

    pub(super) fn into_texts(self) -> Texts {
        self.texts
    }

    #[inline(always)]
    fn hash(&self, name: &str) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name.as_bytes());
        (hasher.finish().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    }

    #[inline(always)]
    fn find_hashed(&self, hash: u32, name: &str) -> Option<u32> {
        let mut at = hash as usize;
        loop {
            let &(other, id) = self.slots.get(at & self.slots.len().wrapping_sub(1))?;
            let id = id.checked_sub(1)?;
            if other == hash && are_equal(self.texts.bytes_of(id), name.as_bytes()) {
                return Some(id);
            }
            at = at.wrapping_add(1);
        }
    }

    #[inline(never)]
    fn add(&mut self, hash: u32, name: &str) -> u32 {
        if 2 * self.len() >= self.slots.len() {
            // A small table is kept mostly empty, because collisions slow down lookups.
            let size = if self.len() < 1 << 10 { (8 * self.len()).max(8) } else { 4 * self.len() };
            let old = std::mem::replace(&mut self.slots, vec![(0, 0); size.next_power_of_two()]);
            old.into_iter().filter(|slot| slot.1 > 0).for_each(|slot| self.place(slot));
        }
        let id = self.texts.push(name);
        self.place((hash, id + 1));
        id
    }

    fn place(&mut self, slot: (u32, u32)) {
        let mask = self.slots.len() - 1;
        let mut at = slot.0 as usize & mask;
        while self.slots[at].1 > 0 {
            at = (at + 1) & mask;
        }
        self.slots[at] = slot;
    }
}

#[cfg(test)]
mod tests {
    use super::Names;
    use crate::rng::Rng;

    #[test]
    fn names_that_differ_in_one_byte_keep_their_ids() {
        let (mut rng, mut names, mut plain) = (Rng::new(1), Names::default(), Vec::new());
        for _ in 0..20_000 {
            let (length, letter) = (rng.below(40), rng.pick(&['b', 'c', 'd']));
            let odd = rng.below(length + 1);
            let name: String = (0..length).map(|at| if at == odd { letter } else { 'a' }).collect();
            let known = plain.iter().position(|other| *other == name);
            assert_eq!(names.find(&name), known.map(|id| id as u32));
            assert_eq!(names.intern(&name) as usize, known.unwrap_or(plain.len()));
            plain.extend(known.is_none().then_some(name));
        }
    }
}
