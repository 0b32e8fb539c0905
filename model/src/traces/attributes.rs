//! The names and values of a trace set's attributes.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::AttributeId;
use super::rows::{Names, Texts};
use crate::number::{Amount, Decimal};

/// The distinct pairs of an attribute's name and a value. A comparison is decided once per pair.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes {
    pub(crate) keys: Names,
    values: Texts,
    key_of: Vec<u32>,
    index: HashTable<AttributeId>,
    hasher: DefaultHashBuilder,
    // The rest is worked out on first use, which is after the set has been built.
    /// By name in lower case, the only key that fits it.
    lower_case_keys: OnceLock<HashMap<String, Option<u32>>>,
    /// By key.
    has_one_unit: OnceLock<Vec<bool>>,
}

/// The units that the values of one attribute have shown.
#[derive(Clone, Copy, Default)]
struct Units<'a> {
    first: Option<Amount<'a>>,
    has_other: bool,
    has_bare_number: bool,
}

impl Attributes {
    pub(crate) fn intern(&mut self, key: &str, value: &str) -> AttributeId {
        let key = self.keys.intern(key);
        self.intern_value(key, value)
    }

    #[inline]
    pub(crate) fn intern_value(&mut self, key: u32, value: &str) -> AttributeId {
        let Self { values, key_of, index, hasher, .. } = self;
        let hash = hasher.hash_one((key, value));
        index
            .find(hash, |&id| key_of[id as usize] == key && values.get(id) == value)
            .copied()
            .unwrap_or_else(|| {
                key_of.push(key);
                let id = values.push(value);
                index.insert_unique(hash, id, |&id| {
                    hasher.hash_one((key_of[id as usize], values.get(id)))
                });
                id
            })
    }

    pub(crate) fn get(&self, id: AttributeId) -> (&str, &str) {
        (self.keys.get(self.key_of[id as usize]), self.values.get(id))
    }

    /// The value of the pair `id`, if the pair has this `key`.
    #[inline]
    pub(crate) fn value_of(&self, key: u32, id: AttributeId) -> Option<&str> {
        (self.key_of[id as usize] == key).then(|| self.values.get(id))
    }

    pub(crate) fn len(&self) -> usize {
        self.key_of.len()
    }

    /// The key of this name, or else the only one that has it in another letter case.
    pub(crate) fn find_key(&self, name: &str) -> Option<u32> {
        let index = || {
            let mut keys = HashMap::new();
            for (key, name) in (0..).zip(self.keys.iter()) {
                keys.entry(name.to_lowercase()).and_modify(|it| *it = None).or_insert(Some(key));
            }
            keys
        };
        let in_any_case = || *self.lower_case_keys.get_or_init(index).get(&name.to_lowercase())?;
        self.keys.find(name).or_else(in_any_case)
    }

    /// Whether the numbers under `key` are all in one currency or unit. A currency may be left out
    /// of some, but a unit only of zero: `900` beside `1.2s` is likely in milliseconds.
    pub(crate) fn has_one_unit(&self, key: u32) -> bool {
        let survey = || {
            let mut all = vec![Units::default(); self.keys.len()];
            for (id, &key) in (0..).zip(&self.key_of) {
                all[key as usize].add(self.values.get(id).trim());
            }
            all.into_iter().map(Units::are_one).collect()
        };
        self.has_one_unit.get_or_init(survey)[key as usize]
    }
}

impl<'a> Units<'a> {
    fn add(&mut self, value: &'a str) {
        if let Some(number) = Decimal::approximate(value) {
            self.has_bare_number |= number != 0.0;
        } else if let Some(amount) = Amount::split(value) {
            self.has_other |= self.first.get_or_insert(amount).unit != amount.unit;
        }
    }

    fn are_one(self) -> bool {
        !self.has_other && self.first.is_some_and(|first| first.is_money() || !self.has_bare_number)
    }
}
