//! Sorted lists of measurements, and their exact statistics.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::eval::Scalar;
use crate::number::{Decimal, Exact};
use crate::traces::Trace;

/// Marks the absence of a step.
const NO_STEP: u32 = u32::MAX;

/// A measured value, or a part of a row's key. The variants sort in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    Number(Exact),
    /// The length of a delay that never ends.
    Infinite,
    Text(Arc<String>),
    /// Occurs only in a key, or as the statistic of an empty list.
    Missing,
}

/// A value, and the trace or the step that has it.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub value: Datum,
    pub(super) row: u32,
    trace: u32,
    step: u32,
    end: u32,
}

/// Measurements in ascending order. A list is cheap to clone.
#[derive(Clone, Debug)]
pub struct List {
    /// The measurements of all rows of the table, of which this list is a `range`.
    all: Arc<Vec<Measurement>>,
    range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Count,
    Sum,
    Min,
    Max,
    Mean,
    Median,
    Percentile,
}

impl Statistic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Percentile => "percentile",
        }
    }
}

impl Datum {
    /// The value as a float, or NaN if it is text or missing.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Number(number) => number.to_f64(),
            Self::Infinite => f64::INFINITY,
            Self::Text(_) | Self::Missing => f64::NAN,
        }
    }

    /// The value as text, or `None` if it is infinite or missing.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Number(number) => Some(number.to_string()),
            Self::Text(text) => Some(text.to_string()),
            Self::Infinite | Self::Missing => None,
        }
    }

    fn number(&self) -> Option<&Exact> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

impl From<Option<Scalar<'_>>> for Datum {
    fn from(value: Option<Scalar<'_>>) -> Self {
        match value {
            Some(Scalar::Number(number)) => Self::Number(number),
            Some(Scalar::Text(text)) => Self::Text(text.into_owned().into()),
            None => Self::Missing,
        }
    }
}

impl Measurement {
    /// The index of the measured trace.
    pub fn trace(&self) -> usize {
        self.trace as usize
    }

    /// The measured step, or `None` for a measurement of a whole trace.
    pub fn step(&self) -> Option<usize> {
        (self.step != NO_STEP).then_some(self.step as usize)
    }

    /// The step at which a delay ends.
    pub fn end(&self) -> Option<usize> {
        (self.end != NO_STEP).then_some(self.end as usize)
    }

    pub(super) fn of_trace(trace: usize, value: Datum) -> Self {
        Self { value, row: 0, trace: trace as u32, step: NO_STEP, end: NO_STEP }
    }

    pub(super) fn of_step(trace: usize, step: usize) -> Self {
        Self { step: step as u32, ..Self::of_trace(trace, Datum::Missing) }
    }

    pub(super) fn end_at(&mut self, step: usize, delay: Datum) {
        (self.end, self.value) = (step as u32, delay);
    }

    /// Takes the measurements of `trace` from the front of `rest`.
    pub(super) fn take<'a>(rest: &mut &'a mut [Self], trace: Trace<'_>) -> &'a mut [Self] {
        let count = rest.iter().take_while(|it| it.trace() == trace.index()).count();
        rest.split_off_mut(..count).unwrap_or_default()
    }

    /// Like [`Self::take`] for measurements of steps, pairing each with its step.
    pub(super) fn take_steps<'a>(
        rest: &mut &'a mut [Self],
        trace: Trace<'_>,
    ) -> impl Iterator<Item = (usize, &'a mut Self)> + use<'a> {
        Self::take(rest, trace).iter_mut().map(|it| (it.step as usize, it))
    }
}

impl List {
    /// A list of values that do not come from a log, such as the numbers in a table. Each value's
    /// index is used as its trace.
    pub fn of_values(values: impl Iterator<Item = Datum>) -> Self {
        let all = values.enumerate().map(|(index, value)| Measurement::of_trace(index, value));
        Self::of_rows(all.collect(), 1).swap_remove(0)
    }

    pub(super) fn of_rows(mut all: Vec<Measurement>, rows: usize) -> Vec<Self> {
        // Equal values stay in the order of the log.
        all.sort_by(|a, b| a.row.cmp(&b.row).then_with(|| a.value.cmp(&b.value)));
        all.shrink_to_fit();
        let (all, mut start) = (Arc::new(all), 0);
        let list = |row| {
            let end = start + all[start..].iter().take_while(|it| it.row as usize == row).count();
            Self { all: Arc::clone(&all), range: std::mem::replace(&mut start, end)..end }
        };
        (0..rows).map(list).collect()
    }

    /// The measurements that are finite numbers, which sort first.
    pub fn numbers(&self) -> &[Measurement] {
        &self[..self.partition_point(|it| it.value < Datum::Infinite)]
    }

    /// Computes a statistic. `rank`, from 0 to 1, selects a percentile. For an empty list, every
    /// statistic but the count is missing. For a list that contains text, every statistic but the
    /// count returns one of the texts.
    pub fn statistic(&self, statistic: Statistic, rank: Option<&Decimal>) -> Datum {
        let count = Exact::new(self.len() as i128, 0);
        let sum = || Exact::sum(self.iter().filter_map(|it| it.value.number()));
        let greatest = self.last().map_or(Datum::Missing, |it| it.value.clone());
        match (statistic, &greatest) {
            (Statistic::Count, _) => Datum::Number(count),
            (Statistic::Max, _) | (_, Datum::Missing | Datum::Text(_)) => greatest,
            (Statistic::Sum | Statistic::Mean, Datum::Infinite) => greatest,
            (Statistic::Sum, _) => Datum::Number(sum()),
            (Statistic::Mean, _) => sum().over(&count).map_or(Datum::Missing, Datum::Number),
            (Statistic::Min, _) => self[0].value.clone(),
            (Statistic::Median, _) => self.percentile(&Exact::new(5, 1)),
            (Statistic::Percentile, _) => {
                rank.map_or(Datum::Missing, |it| self.percentile(&it.into()))
            }
        }
    }

    /// Interpolates linearly between the two nearest values.
    fn percentile(&self, rank: &Exact) -> Datum {
        let position = rank.times(&Exact::new(self.len() as i128 - 1, 0));
        let whole = position.nanos().unwrap_or(0) / crate::spelling::SECOND;
        let (fraction, index) = (position.minus(&Exact::new(whole, 0)), whole as usize);
        if fraction == Exact::ZERO {
            return self[index].value.clone();
        }
        match (&self[index].value, &self[index + 1].value) {
            (Datum::Number(low), Datum::Number(high)) => {
                Datum::Number(low.plus(&high.minus(low).times(&fraction)))
            }
            _ => Datum::Infinite,
        }
    }
}

impl Deref for List {
    type Target = [Measurement];

    fn deref(&self) -> &[Measurement] {
        &self.all[self.range.clone()]
    }
}
