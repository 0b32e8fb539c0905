//! Finds the threshold on a quantity that best separates the classes.
//!
//! Some step of a trace is above a threshold exactly if the trace's highest value is. So each trace
//! reduces to its highest and lowest value, and one sort gives the gain of every threshold.

use crate::labels::{Counts, LabelCode};
use crate::quantities::{Quantity, Side};

/// The number of a value's low bits that are left out of its sort key. Two of them hold flags.
const SPARE_BITS: u32 = 12;
const IS_POSITIVE: u64 = 1;
const IS_PARTIAL: u64 = 2;

/// A threshold test on the steps of a scope, oriented to accept the traces that are mostly
/// positive.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// The label bits that the test saves.
    pub gain: f64,
    /// The values on either side of the threshold.
    pub gap: [f64; 2],
    pub side: Side,
    /// Whether the steps have to fail the test instead of passing it.
    pub is_negated: bool,
    /// Whether all the steps have to do so, or just one.
    pub is_universal: bool,
}

/// The range of the values that one trace has at the steps of a scope.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    pub lowest: f64,
    pub highest: f64,
    /// Whether one of those steps has no value.
    pub is_partial: bool,
    pub is_positive: bool,
}

/// A prefix of the traces, sorted by their extreme value on one side.
struct Prefix {
    bits: f64,
    counts: Counts,
    /// The sort key of the last trace in the prefix.
    key: u64,
}

impl Extremes {
    #[inline]
    pub(super) fn of(values: impl Iterator<Item = f64>, is_positive: bool) -> Self {
        let (lowest, highest) = (f64::INFINITY, f64::NEG_INFINITY);
        values.fold(Self { lowest, highest, is_partial: false, is_positive }, |so_far, value| {
            Self {
                lowest: if value < so_far.lowest { value } else { so_far.lowest },
                highest: if value > so_far.highest { value } else { so_far.highest },
                is_partial: so_far.is_partial | value.is_nan(),
                is_positive,
            }
        })
    }

    fn has_values(&self) -> bool {
        self.lowest <= self.highest
    }

    fn furthest(&self, side: Side) -> f64 {
        if side == Side::Above { self.highest } else { self.lowest }
    }

    /// A sort key that puts the trace with the most extreme value on this side first.
    #[inline]
    fn key(&self, side: Side) -> u64 {
        let bits =
            (if side == Side::Above { 0.0 - self.highest } else { self.lowest + 0.0 }).to_bits();
        let ordered = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
        let flags =
            u64::from(self.is_positive) * IS_POSITIVE + u64::from(self.is_partial) * IS_PARTIAL;
        ordered >> SPARE_BITS << SPARE_BITS | flags
    }
}

/// The best cut, given the traces that have a step in the scope. `keys` is scratch space.
pub(super) fn best(
    quantity: &Quantity,
    traces: &[Extremes],
    code: &LabelCode,
    keys: &mut Vec<u64>,
) -> Option<Cut> {
    let mut partial = Counts::default();
    traces.iter().filter(|it| it.is_partial).for_each(|it| partial.add(it.is_positive, 1));
    let mut best: Option<Cut> = None;
    for (side, other) in [(Side::Above, Side::Below), (Side::Below, Side::Above)] {
        keys.clear();
        keys.extend(traces.iter().filter(|it| it.has_values()).map(|it| it.key(side)));
        keys.sort_unstable();
        // A prefix holds the traces with a step on this side. Adding the partial traces gives those
        // with a step that is not on the other side.
        for (tested, start) in [(side, Counts::default()), (other, partial)] {
            let is_repeat = tested == other && partial.sum() == 0 && quantity.can_test(side);
            if is_repeat || !quantity.can_test(tested) {
                continue;
            }
            let Some(prefix) = best_prefix(keys, start, tested == other, code) else { continue };
            let gain = code.plain_bits(code.all) - prefix.bits;
            if best.is_none_or(|best| gain > best.gain + 1e-9) {
                let is_universal = !prefix.counts.favours_positives(code.all);
                let (mut tested, mut is_negated) = (tested, is_universal == (tested == side));
                if is_negated && partial.sum() == 0 && quantity.can_test(tested.other()) {
                    (tested, is_negated) = (tested.other(), false);
                }
                let gap = gap(traces, side, prefix.key);
                best = Some(Cut { gain, gap, side: tested, is_negated, is_universal });
            }
        }
    }
    best
}

/// The prefix of the sorted `keys` that, together with the traces counted in `start`, gives the
/// fewest label bits.
fn best_prefix(keys: &[u64], start: Counts, has_partial: bool, code: &LabelCode) -> Option<Prefix> {
    let (mut counts, mut best) = (start, None::<Prefix>);
    let counted = if has_partial { IS_PARTIAL } else { 0 };
    for pair in keys.windows(2) {
        counts.add(pair[0] & IS_POSITIVE != 0, usize::from(pair[0] & counted == 0));
        if pair[0] >> SPARE_BITS != pair[1] >> SPARE_BITS {
            let bits = code.apart_bits(counts);
            if best.as_ref().is_none_or(|best| bits < best.bits) {
                best = Some(Prefix { bits, counts, key: pair[0] });
            }
        }
    }
    best
}

/// The values on either side of the end of a prefix.
fn gap(traces: &[Extremes], side: Side, key: u64) -> [f64; 2] {
    let mut gap = [f64::NEG_INFINITY, f64::INFINITY];
    for trace in traces.iter().filter(|it| it.has_values()) {
        let is_inside = trace.key(side) >> SPARE_BITS <= key >> SPARE_BITS;
        match is_inside == (side == Side::Above) {
            true => gap[1] = gap[1].min(trace.furthest(side)),
            false => gap[0] = gap[0].max(trace.furthest(side)),
        }
    }
    gap
}
