//! A trace set's attributes: a column of values for each name.

use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use super::names::Names;
use super::rows::Rows;
use super::values::Values;
use crate::number::{Amount, Decimal};
use crate::value::Value;

/// With more attributes than this, a row's values are listed through an index instead of a scan.
const SCANNED: usize = 16;

/// Columns that have not been decoded from their file yet.
pub trait Deferred: Debug + Send + Sync {
    /// Decodes these columns together, unless they are decoded already.
    fn prepare(&self, columns: &[usize]);

    /// A column's values, decoding them first if necessary.
    fn values(&self, column: usize) -> &Values;
}

/// The values that steps have for one attribute.
#[derive(Debug)]
pub enum StepValues {
    Ready(Values),
    /// A file, and the index of the column in it.
    Deferred(Arc<dyn Deferred>, usize),
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub(super) of_traces: Values,
    of_steps: StepValues,
    has_one_unit: OnceLock<bool>,
    has_numbers: OnceLock<bool>,
}

#[derive(Clone, Copy)]
pub(super) enum Level {
    Step,
    Trace,
}

#[derive(Debug, Default)]
pub(crate) struct Attributes {
    pub(super) names: Names,
    all: Vec<Arc<Attribute>>,
    // The remaining fields are computed on first use.
    /// Maps a lower-case name to its attribute, or to `None` if several attributes match.
    by_lower_case: OnceLock<HashMap<String, Option<u32>>>,
    /// For each level and each row, the attributes that have a value.
    indexes: [OnceLock<Option<Rows<u32>>>; 2],
    every_key: Vec<u32>,
}

impl Attributes {
    pub(super) fn new(names: Names, all: Vec<Arc<Attribute>>) -> Self {
        Self { names, every_key: (0..all.len() as u32).collect(), all, ..Self::default() }
    }

    /// Keeps only the attributes whose names satisfy `keeps`.
    pub(super) fn filter(&self, keeps: impl Fn(&str) -> bool) -> Self {
        let (mut names, mut all) = (Names::default(), Vec::new());
        for (name, attribute) in self.names.iter().zip(&self.all).filter(|(name, _)| keeps(name)) {
            names.intern(name);
            all.push(Arc::clone(attribute));
        }
        Self::new(names, all)
    }

    /// The attribute with this name, or else the only attribute whose name differs just in letter
    /// case.
    pub(super) fn find(&self, name: &str) -> Option<(&str, &Attribute)> {
        let index = || {
            let mut keys = HashMap::new();
            for (key, name) in (0..).zip(self.names.iter()) {
                keys.entry(name.to_lowercase()).and_modify(|it| *it = None).or_insert(Some(key));
            }
            keys
        };
        let in_any_case = || *self.by_lower_case.get_or_init(index).get(&name.to_lowercase())?;
        let key = self.names.find(name).or_else(in_any_case)?;
        Some((self.names.get(key), &self.all[key as usize]))
    }

    /// The names and values that one step or trace has.
    pub(super) fn of(&self, level: Level, row: u32) -> impl Iterator<Item = (&str, Value<'_>)> {
        let index = self.indexes[level as usize].get_or_init(|| self.index(level));
        let keys = index.as_ref().map_or(&self.every_key[..], |index| index.get(row as usize));
        keys.iter().filter_map(move |&key| {
            Some((self.all[key as usize].values(level).get(row)?, key))
                .map(|(value, key)| (self.names.get(key), value))
        })
    }

    fn index(&self, level: Level) -> Option<Rows<u32>> {
        if let Level::Step = level {
            self.prepare();
        }
        let all = (0..).zip(&self.all);
        let pairs =
            || all.clone().flat_map(|(key, it)| it.values(level).iter().map(move |it| (it.0, key)));
        (self.all.len() > SCANNED).then(|| Rows::grouped(pairs))
    }

    /// Decodes all deferred columns in one pass over their file.
    fn prepare(&self) {
        let deferred = self.all.iter().filter_map(|attribute| match &attribute.of_steps {
            StepValues::Deferred(file, column) => Some((file, *column)),
            StepValues::Ready(_) => None,
        });
        let (files, columns): (Vec<_>, Vec<_>) = deferred.unzip();
        files.first().into_iter().for_each(|file| file.prepare(&columns));
    }
}

impl Attribute {
    pub(super) fn new(of_traces: Values, of_steps: StepValues) -> Arc<Self> {
        Arc::new(Self {
            of_traces,
            of_steps,
            has_one_unit: OnceLock::new(),
            has_numbers: OnceLock::new(),
        })
    }

    #[inline]
    pub(super) fn values(&self, level: Level) -> &Values {
        match (level, &self.of_steps) {
            (Level::Trace, _) => &self.of_traces,
            (Level::Step, StepValues::Ready(values)) => values,
            (Level::Step, StepValues::Deferred(file, column)) => file.values(*column),
        }
    }

    /// Whether any of the attribute's values is a number, with or without a unit.
    #[inline]
    pub(super) fn has_numbers(&self) -> bool {
        let is_number = |text: &str| {
            !text.starts_with(|c: char| c.is_ascii_lowercase())
                && Decimal::approximate(&amount(text).map_or(text.trim().into(), Amount::number))
                    .is_some()
        };
        *self.has_numbers.get_or_init(|| {
            [Level::Step, Level::Trace]
                .map(|level| self.values(level))
                .iter()
                .any(|values| values.numbers().next().is_some() || values.texts().any(is_number))
        })
    }

    /// Whether the attribute's numbers all have the same currency or unit. Any value may omit a
    /// currency, but only zero may omit a unit: `900` beside `1.2s` is probably in milliseconds.
    pub(super) fn has_one_unit(&self) -> bool {
        *self.has_one_unit.get_or_init(|| {
            let levels = [Level::Step, Level::Trace].map(|level| self.values(level));
            let mut amounts = levels.iter().flat_map(|it| it.texts()).filter_map(amount);
            let Some(first) = amounts.next() else { return false };
            let is_bare = |(_, value): (u32, Value<'_>)| match value {
                Value::Number(number) => number.digits() != 0,
                Value::Text(text) => Decimal::approximate(text.trim()).is_some_and(|it| it != 0.0),
            };
            amounts.all(|other| other.unit == first.unit)
                && (first.is_money() || !levels.iter().flat_map(|it| it.iter()).any(is_bare))
        })
    }
}

fn amount(text: &str) -> Option<Amount<'_>> {
    Amount::split(text.trim())
}
