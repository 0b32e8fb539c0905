//! Finds the nearest step at which a test holds, without looking at most of the others.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::LazyLock;

use hashbrown::DefaultHashBuilder;

use super::frame::{Frame, Register, Version};
use super::peaks::Peaks;
use super::{FEW_STEPS, Mask, Search, Test, Value};
use crate::eval::scalar::{Coercion, Scalar};
use crate::formula::{Direction, Relation};

/// All keys share one hasher, so steps that are sorted by key visit an index in its own order.
static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);

/// Proposes candidate steps, which include every step at which a test holds.
#[derive(Clone)]
pub(super) enum Finder<'a> {
    Every,
    Index(Box<Index<'a>>),
    Any(Vec<Self>),
    /// The steps whose neighbour is a candidate of the inner finder.
    Next(Direction, Box<Self>),
}

/// An index of the steps of one trace that pass `masks`, keyed by the values of some terms. It is
/// built on first use.
#[derive(Clone)]
pub(super) struct Index<'a> {
    masks: Vec<Mask<'a>>,
    /// Each pair is a term that depends on the step, and the fixed term that it has to equal.
    keys: Vec<[Value<'a>; 2]>,
    /// Whether a missing value on either side also matches, as it does for `!(x != s.x)`.
    is_lenient: bool,
    /// Sorted entries, each with the hash of a step's values in its upper half and the step in its
    /// lower half.
    entries: Vec<u64>,
    /// Present if a term also has to be above or below some value.
    peaks: Option<Peaks<'a>>,
    version: Version,
}

/// A comparison with a step-dependent term on the left, and on the right a term that is the same at
/// every step.
struct Oriented<'a> {
    sides: [Value<'a>; 2],
    relation: Relation,
    coercion: Coercion,
    is_negated: bool,
}

impl<'a> Oriented<'a> {
    fn new(test: &Test<'a>, is_negated: bool, fixed: &[Register]) -> Option<Self> {
        let &Test::Compare(relation, coercion, ref sides) = test else { return None };
        let [a, b] = &**sides;
        let mut ways = [(a, relation, b), (b, relation.flipped(), a)].into_iter();
        let (a, relation, b) =
            ways.find(|it| it.0.registers().is_empty() && it.2.is_fixed_by(fixed))?;
        Some(Self { sides: [a.clone(), b.clone()], relation, coercion, is_negated })
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(test: Test<'a>) -> Self {
        let registers = test.registers();
        let finder = Finder::new(&test, Vec::new(), &registers);
        Self { test, finder, registers, clear: 0..0, version: 0 }
    }

    /// The registers whose values are looked up in an index.
    pub(super) fn keys(&self) -> Vec<Register> {
        self.finder.keys()
    }

    /// Whether the search is fast however far away the match is.
    pub(super) fn can_skip(&self) -> bool {
        matches!(self.test, Test::Table(..)) || self.finder.is_keyed()
    }

    /// The first of `steps` at which the test holds, or the last if `direction` is the past.
    #[inline]
    pub(super) fn nearest(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        steps: Range<usize>,
    ) -> Option<usize> {
        match steps.len() {
            0 => None,
            1 => self.test.holds_inline(frame, steps.start).then_some(steps.start),
            _ => self.nearest_of_several(frame, direction, steps),
        }
    }

    fn nearest_of_several(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        steps: Range<usize>,
    ) -> Option<usize> {
        let (version, is_past) = (frame.version(&self.registers), direction == Direction::Past);
        if std::mem::replace(&mut self.version, version) != version {
            self.clear = 0..0;
        }
        let (mut left, mut found) = (steps.clone(), None);
        while !left.is_empty() && frame.tick() {
            let finder = if left.len() > FEW_STEPS { &mut self.finder } else { &mut Finder::Every };
            let Some(step) = finder.nearest(frame, direction, left.clone()) else { break };
            let passed = match self.clear.contains(&step) {
                true => self.clear.clone(),
                false if self.test.holds_inline(frame, step) => {
                    found = Some(step);
                    break;
                }
                false => step..step + 1,
            };
            left = if is_past { left.start..passed.start } else { passed.end..left.end };
        }
        let clear = match found {
            Some(step) if is_past => step + 1..steps.end,
            Some(step) => steps.start..step,
            None => steps,
        };
        if clear.start <= self.clear.end && self.clear.start <= clear.end {
            self.clear = clear.start.min(self.clear.start)..clear.end.max(self.clear.end);
        } else if !clear.is_empty() {
            self.clear = clear;
        }
        found
    }
}

impl<'a> Finder<'a> {
    /// A finder for `test` among the steps that pass `masks`. Only the `fixed` registers keep their
    /// values from one step to the next.
    fn new(test: &Test<'a>, mut masks: Vec<Mask<'a>>, fixed: &[Register]) -> Self {
        let (mut pending, mut others, mut comparisons) = (vec![test], Vec::new(), Vec::new());
        while let Some(part) = pending.pop() {
            match part {
                Test::All(parts) => pending.extend(parts.iter().rev()),
                Test::Name(_, test) => pending.push(test),
                &Test::Table(table, truth) => masks.push((table, truth)),
                Test::Not(denied) => comparisons.extend(Oriented::new(denied, true, fixed)),
                Test::Compare(..) => comparisons.extend(Oriented::new(part, false, fixed)),
                _ => others.push(part),
            }
        }
        let order = comparisons.iter().find(|it| !it.relation.is_equality());
        let index = |masks, keys, is_lenient| {
            let peaks = order.map(|it| Peaks::new(it.sides.clone(), it.relation, it.is_negated));
            let (entries, version) = Default::default();
            Self::Index(Index { masks, keys, is_lenient, entries, peaks, version }.into())
        };
        let is_equal = |it: &&Oriented<'_>| it.relation == Relation::Equal && !it.is_negated;
        let keys: Vec<_> = comparisons.iter().filter(is_equal).map(|it| it.sides.clone()).collect();
        let is_not_unequal = |it: &&Oriented<'_>| {
            (it.relation, it.is_negated, it.coercion)
                == (Relation::Unequal, true, Coercion::Verbatim)
        };
        let inner = |part: &Test<'a>| match part {
            Test::Any(parts) => Some(Self::Any(
                parts.iter().map(|it| Self::new(it, masks.clone(), fixed)).collect(),
            )),
            Test::Next(way, test) => {
                Some(Self::Next(*way, Self::new(test, Vec::new(), fixed).into()))
            }
            _ => None,
        };
        if !keys.is_empty() {
            index(masks, keys, false)
        } else if let Some(it) = comparisons.iter().find(is_not_unequal) {
            index(masks, vec![it.sides.clone()], true)
        } else if let Some(finder) = others.into_iter().filter_map(inner).find(Self::is_keyed) {
            finder
        } else if masks.is_empty() && order.is_none() {
            Self::Every
        } else {
            index(masks, Vec::new(), false)
        }
    }

    /// Whether the values of named steps narrow down the candidates.
    fn is_keyed(&self) -> bool {
        match self {
            Self::Every => false,
            Self::Index(index) => !index.keys.is_empty() || index.peaks.is_some(),
            Self::Any(finders) => finders.iter().any(Self::is_keyed),
            Self::Next(_, finder) => finder.is_keyed(),
        }
    }

    fn keys(&self) -> Vec<Register> {
        match self {
            Self::Every => Vec::new(),
            Self::Index(index) => index.keys.iter().flat_map(|key| key[1].registers()).collect(),
            Self::Any(finders) => finders.iter().flat_map(Self::keys).collect(),
            Self::Next(_, finder) => finder.keys(),
        }
    }

    #[inline]
    fn nearest(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        steps: Range<usize>,
    ) -> Option<usize> {
        match self {
            Self::Every => first(direction, steps),
            Self::Index(index) => index.nearest(frame, direction, steps),
            Self::Any(finders) => {
                let each = finders.iter_mut().map(|it| it.nearest(frame, direction, steps.clone()));
                nearer(direction, each.flatten())
            }
            Self::Next(Direction::Future, finder) => {
                let later = steps.start + 1..frame.end().min(steps.end + 1);
                Some(finder.nearest(frame, direction, later)? - 1)
            }
            Self::Next(Direction::Past, finder) => {
                let earlier = steps.start.saturating_sub(1)..steps.end.saturating_sub(1);
                Some(finder.nearest(frame, direction, earlier)? + 1)
            }
        }
    }
}

impl<'a> Index<'a> {
    fn nearest(
        &mut self,
        frame: &mut Frame<'a>,
        direction: Direction,
        steps: Range<usize>,
    ) -> Option<usize> {
        if self.version != frame.trace_version {
            self.build(frame);
        }
        let Some(wanted) = self.key_at(frame, 1, 0) else {
            return first(direction, steps).filter(|_| self.is_lenient);
        };
        let missing = self.is_lenient.then(|| key([None].into_iter()));
        let nearest = |key: u64| {
            let after = |step: usize| self.entries.partition_point(|&it| it < key | step as u64);
            let entry = match (&mut self.peaks, direction) {
                (Some(peaks), _) => {
                    let entries = after(steps.start)..after(steps.end);
                    first(direction, peaks.narrow(frame, direction, entries)?)?
                }
                (None, Direction::Future) => after(steps.start),
                (None, Direction::Past) => after(steps.end).checked_sub(1)?,
            };
            Some((self.entries.get(entry)? ^ key) as usize).filter(|step| steps.contains(step))
        };
        nearer(direction, [wanted].into_iter().chain(missing).filter_map(nearest))
    }

    fn build(&mut self, frame: &mut Frame<'a>) {
        self.version = frame.trace_version;
        self.entries.clear();
        let missing = self.is_lenient.then(|| key([None].into_iter()));
        for step in 0..frame.end() {
            if self.masks.iter().all(|&(table, truth)| frame.bit(table, step) == truth) {
                let key = self.key_at(frame, 0, step).or(missing);
                self.entries.extend(key.map(|key| key | step as u64));
            }
        }
        self.entries.sort_unstable();
        if let Some(peaks) = &mut self.peaks {
            peaks.build(frame, self.entries.iter().map(|&entry| entry as u32 as usize));
        }
    }

    /// The key of one `side` of the equalities, unless a value is missing.
    #[inline]
    fn key_at(&mut self, frame: &mut Frame<'a>, side: usize, step: usize) -> Option<u64> {
        let mut is_whole = true;
        let values = self.keys.iter_mut().map(|key| key[side].at(frame, step));
        let key = key(values.inspect(|it| is_whole &= it.is_some()));
        is_whole.then_some(key)
    }
}

/// A hash of the values, in the upper half of a word. Different values may collide.
#[inline]
pub(super) fn key<'a>(values: impl Iterator<Item = Option<Scalar<'a>>>) -> u64 {
    let mut hasher = HASHER.build_hasher();
    values.for_each(|value| value.hash(&mut hasher));
    hasher.finish() << 32
}

#[inline]
fn first(direction: Direction, mut steps: Range<usize>) -> Option<usize> {
    if direction == Direction::Past { steps.next_back() } else { steps.next() }
}

fn nearer(direction: Direction, steps: impl Iterator<Item = usize>) -> Option<usize> {
    if direction == Direction::Past { steps.max() } else { steps.min() }
}
