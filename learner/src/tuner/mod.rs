//! Finds the value of one constant for which the whole formula has the lowest cost.
//!
//! The search is a branch and bound. As a threshold or a bound rises, a trace's verdict changes at
//! most once, so the tuner needs no list of values to try. It splits the range at its roundest
//! number, and searches each part with only the traces whose verdicts differ at that part's two
//! ends. A part is pruned if it could not lower the cost even with all those traces classified
//! correctly. The result is the roundest number in the best interval.

mod constant;
mod scale;
#[cfg(test)]
mod tests;

pub(crate) use constant::Constant;
use constant::FARTHEST;
pub(crate) use scale::{Scale, nanos, seconds};
use spoor_model::{Formula, TraceSet};

use crate::labels::Counts;
use crate::work;

/// The most times that a range is split.
const SPLITS: usize = 200;
/// A split point is within this factor of the range's end that is nearer to the starting value.
const STRIDE: f64 = 30.0;

pub(crate) struct Tuner<'a> {
    /// The positive traces, then the negative ones.
    pub traces: &'a TraceSet,
    pub positives: usize,
    /// The cost in bits of a formula that accepts these numbers of positive and negative traces.
    pub cost: &'a dyn Fn(Counts) -> f64,
    /// The cost in bits of doubling or halving the constant. It applies only if the best interval
    /// is open-ended.
    pub pull: f64,
}

/// The values strictly between two values that were tried.
struct Range {
    ends: [f64; 2],
    /// The traces whose verdicts differ at the two ends, each with its verdict at the lower one.
    open: Vec<(usize, bool)>,
    /// The counts of the traces that are accepted throughout the range.
    settled: Counts,
}

/// The search for one constant.
struct Tuning<'a> {
    tuner: &'a Tuner<'a>,
    formula: &'a Formula,
    constant: Constant,
    pull: f64,
    /// Is called with the amount of work that comes next, and returns whether that work is allowed.
    spend: &'a mut dyn FnMut(u64) -> bool,
    /// The values tried so far, each with its cost. The first is the starting value.
    tried: Vec<(f64, f64)>,
    /// The ranges left to search, each with a lower bound on the cost of its values.
    ranges: Vec<(Range, f64)>,
}

impl Tuner<'_> {
    /// Returns `formula` with the best value for `constant`, and that value. `spend` is called
    /// before each piece of work, and can end the search by returning false.
    pub(crate) fn tune(
        &self,
        formula: &Formula,
        constant: Constant,
        spend: &mut dyn FnMut(u64) -> bool,
    ) -> Option<(Formula, f64)> {
        let mut tuning = self.search(formula, constant, 0.0, spend)?;
        if self.pull > 0.0 && tuning.is_open_ended() {
            tuning = self.search(formula, constant, self.pull, tuning.spend)?;
        }
        let (value, _) = tuning.best();
        Some(tuning.try_other_strictness().unwrap_or_else(|| (constant.set(formula, value), value)))
    }

    fn search<'s>(
        &'s self,
        formula: &'s Formula,
        constant: Constant,
        pull: f64,
        spend: &'s mut dyn FnMut(u64) -> bool,
    ) -> Option<Tuning<'s>> {
        let (tried, ranges) = (Vec::new(), Vec::new());
        let mut tuning = Tuning { tuner: self, formula, constant, pull, spend, tried, ranges };
        tuning.start()?;
        (0..SPLITS).try_for_each(|_| tuning.split());
        Some(tuning)
    }

    fn count(&self, accepted: impl Iterator<Item = usize>, mut counts: Counts) -> Counts {
        accepted.for_each(|trace| counts.add(trace < self.positives, 1));
        counts
    }

    /// The range in which `traces` have these verdicts at the ends, and `settled` others are accepted.
    fn range(
        &self,
        ends: [f64; 2],
        traces: &[usize],
        verdicts: [&[bool]; 2],
        settled: Counts,
    ) -> Range {
        let all = (0..traces.len()).map(|at| (traces[at], verdicts[0][at], verdicts[1][at]));
        let open = all.clone().filter(|(_, low, high)| low != high);
        let accepted = all.filter(|&(_, low, high)| low && high).map(|(trace, ..)| trace);
        let open = open.map(|(trace, low, _)| (trace, low)).collect();
        Range { ends, open, settled: self.count(accepted, settled) }
    }
}

impl Tuning<'_> {
    fn start(&mut self) -> Option<()> {
        let (start, all) = (self.constant.value, Vec::from_iter(0..self.tuner.traces.len()));
        let verdicts = self.try_value(start, &all, Counts::default())?;
        let [least, greatest] = self.constant.range(self.formula);
        for (end, side) in [(least, 0), (greatest, 1)].into_iter().filter(|it| it.0 != start) {
            let (mut ends, mut both) = ([start; 2], [&verdicts[..]; 2]);
            let at_end = self.try_value(end, &all, Counts::default())?;
            (ends[side], both[side]) = (end, &at_end);
            self.queue(self.tuner.range(ends, &all, both, Counts::default()));
        }
        Some(())
    }

    /// Splits the most promising range, if any range could lower the cost.
    fn split(&mut self) -> Option<()> {
        let (_, least) = self.best();
        self.ranges.retain(|&(_, lower_bound)| lower_bound < least);
        let next = (0..self.ranges.len())
            .min_by(|&a, &b| self.ranges[a].1.total_cmp(&self.ranges[b].1))?;
        let (Range { ends: [low, high], open, settled }, _) = self.ranges.remove(next);
        let middle = self.middle([low, high])?;
        let (traces, at_low): (Vec<_>, Vec<_>) = open.into_iter().unzip();
        let at_middle = self.try_value(middle, &traces, settled)?;
        let at_high: Vec<_> = at_low.iter().map(|holds| !holds).collect();
        self.queue(self.tuner.range([low, middle], &traces, [&at_low, &at_middle], settled));
        self.queue(self.tuner.range([middle, high], &traces, [&at_middle, &at_high], settled));
        Some(())
    }

    /// The point at which to split a range. It stays near the starting value, as distant values are
    /// seldom the best.
    fn middle(&self, [low, high]: [f64; 2]) -> Option<f64> {
        let reach = |near: f64| STRIDE * if near == 0.0 { 1.0 } else { near.abs() };
        let (low, high) = match high <= self.constant.value && high.is_finite() {
            true => (low.max(high - reach(high)), high),
            false => (low, high.min(low + reach(low))),
        };
        self.constant.scale.roundest(low.next_up(), high.next_down())
    }

    fn queue(&mut self, range: Range) {
        let Some(middle) = self.middle(range.ends) else { return };
        let positives = range.open.iter().map(|it| it.0).filter(|&it| it < self.tuner.positives);
        let at_best = self.tuner.count(positives, range.settled);
        let nearest = self.constant.value.clamp(range.ends[0], range.ends[1]);
        let lower_bound =
            (self.tuner.cost)(at_best) + self.constant.bits(middle) + self.pull(nearest);
        self.ranges.push((range, lower_bound));
    }

    /// Records the cost of `value`, and returns the verdicts on the `open` traces.
    fn try_value(&mut self, value: f64, open: &[usize], settled: Counts) -> Option<Vec<bool>> {
        let verdicts = self.verdicts(&self.constant.set(self.formula, value), open)?;
        self.tried.push((value, self.cost(value, open, &verdicts, settled)));
        Some(verdicts)
    }

    fn verdicts(&mut self, formula: &Formula, traces: &[usize]) -> Option<Vec<bool>> {
        let traces = self.tuner.traces.select(traces.iter().copied());
        let step_work = 2 * work::STEP_WORK + work::terms(formula);
        let work =
            10_000 + work::prepared(formula, &traces) + step_work * traces.step_count() as u64;
        (self.spend)(work).then(|| traces.verdicts(formula).ok())?
    }

    fn cost(&self, value: f64, open: &[usize], verdicts: &[bool], settled: Counts) -> f64 {
        let accepted = open.iter().zip(verdicts).filter(|it| *it.1).map(|it| *it.0);
        (self.tuner.cost)(self.tuner.count(accepted, settled))
            + self.constant.bits(value)
            + self.pull(value)
    }

    fn pull(&self, value: f64) -> f64 {
        if self.pull > 0.0 { self.pull * distance(self.constant.value, value) } else { 0.0 }
    }

    /// The cheapest value and its cost. The value tried first wins a tie, and the extremes of a
    /// threshold's range are excluded.
    fn best(&self) -> (f64, f64) {
        let is_far = |value: f64| {
            value.is_finite() && value.abs() >= FARTHEST && value != self.constant.value
        };
        let values = self.tried.iter().copied().filter(|&(value, _)| !is_far(value));
        values.min_by(|a, b| a.1.total_cmp(&b.1)).expect("the start was tried")
    }

    /// Whether an end of the whole range does as well on the labels as the best value.
    fn is_open_ended(&self) -> bool {
        let on_labels = |(value, cost): (f64, f64)| cost - self.constant.bits(value);
        let ends = self.constant.range(self.formula);
        let mut at_ends = self.tried.iter().filter(|(value, _)| ends.contains(value));
        at_ends.any(|&end| on_labels(end) <= on_labels(self.best()) + 1e-6)
    }

    /// Tries the nearest rounder values with the other strictness, which can be cheaper: `>= 70`
    /// for `> 69`.
    fn try_other_strictness(&mut self) -> Option<(Formula, f64)> {
        let ((best, least), constant) = (self.best(), self.constant);
        let rounder =
            self.tried.iter().map(|it| it.0).filter(|&it| constant.bits(it) < constant.bits(best));
        let (below, above): (Vec<f64>, Vec<f64>) = rounder.partition(|&value| value < best);
        let neighbours = [below.into_iter().reduce(f64::max), above.into_iter().reduce(f64::min)];
        let all = Vec::from_iter(0..self.tuner.traces.len());
        neighbours.into_iter().flatten().find_map(|value| {
            let formula = constant.set_with_other_strictness(self.formula, value)?;
            let verdicts = self.verdicts(&formula, &all)?;
            (self.cost(value, &all, &verdicts, Counts::default()) < least)
                .then_some((formula, value))
        })
    }
}

/// About how many times `from` has to be doubled or halved to give `to`.
pub(crate) fn distance(from: f64, to: f64) -> f64 {
    let unit = if from == 0.0 { 1.0 } else { from.abs() };
    if from == to { 0.0 } else { libm::log2(1.0 + (to - from).abs() / unit) }
}
