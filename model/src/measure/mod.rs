//! Quantitative questions about a log. The answer is a [`List`] of measurements, or one list for
//! each value of a key.

mod groups;
mod list;

pub use groups::RowKey;
pub use list::{Datum, List, Measurement, Statistic};

use crate::eval::{Coercion, EvalError, read_clock};
use crate::formula::{Formula, Measure};
use crate::number::Exact;
use crate::traces::TraceSet;

/// What to measure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// 1 for each trace.
    Traces,
    /// The duration of each trace.
    Durations,
    /// The value of `term` at each step where it has one and `at` holds.
    Values { term: Formula, at: Formula },
    /// For each step where `at` holds, 1 if `formula` also holds, and 0 otherwise.
    Truths { formula: Formula, at: Formula },
    /// For each step where `from` holds, the time to the next later step where `to` holds.
    Delays { from: Formula, to: Formula, skips_unanswered: bool },
}

impl Question {
    /// The formulae and terms in the question.
    pub fn formulae(&self) -> Vec<&Formula> {
        match self {
            Self::Traces | Self::Durations => Vec::new(),
            Self::Values { term: first, at: second }
            | Self::Truths { formula: first, at: second }
            | Self::Delays { from: first, to: second, .. } => vec![first, second],
        }
    }

    pub fn needs_times(&self) -> bool {
        matches!(self, Self::Durations | Self::Delays { .. })
    }
}

impl TraceSet {
    /// Returns a list for each value of `keys`, sorted by key. Without keys there is a single list.
    pub fn measure(
        &self,
        question: &Question,
        keys: &[Formula],
    ) -> Result<Vec<(RowKey, List)>, EvalError> {
        let mut all = match question {
            Question::Traces => {
                (0..self.len()).map(|trace| Measurement::of_trace(trace, truth(true))).collect()
            }
            Question::Durations => self.durations()?,
            Question::Values { term, at } => self.values(term, at)?,
            Question::Truths { formula, at } => self.truths(formula, at)?,
            Question::Delays { from, to, .. } => self.delays(from, to)?,
        };
        // Rows are assigned before filtering, so a row with only unanswered delays stays, as an
        // empty row.
        let rows = groups::assign(self, keys, &mut all)?;
        if let Question::Delays { skips_unanswered: true, .. } = question {
            all.retain(|it| it.value != Datum::Infinite);
        }
        let lists = List::of_rows(all, rows.len());
        Ok(rows.into_iter().zip(lists).collect())
    }

    fn durations(&self) -> Result<Vec<Measurement>, EvalError> {
        let mut clock = Vec::new();
        let measured = self.iter().map(|trace| {
            read_clock(trace, Measure::Time, &mut clock)?;
            let length = clock[clock.len() - 1] + trace.time_outside_steps();
            Ok(Measurement::of_trace(trace.index(), Datum::Number(Exact::seconds(length))))
        });
        measured.collect()
    }

    fn values(&self, term: &Formula, at: &Formula) -> Result<Vec<Measurement>, EvalError> {
        let mut all = self.steps_where(at)?;
        let mut rest = all.as_mut_slice();
        self.read_terms(std::slice::from_ref(term), Coercion::Measured, |cursor| {
            while let Some(trace) = cursor.next_trace()? {
                for (step, it) in Measurement::take_steps(&mut rest, trace) {
                    it.value = cursor.at(step).next().flatten().into();
                }
            }
            Ok(())
        })?;
        all.retain(|it| it.value != Datum::Missing);
        Ok(all)
    }

    fn truths(&self, formula: &Formula, at: &Formula) -> Result<Vec<Measurement>, EvalError> {
        let mut all = self.steps_where(at)?;
        let mut rest = all.as_mut_slice();
        self.for_each_truth(formula, |trace, holds| {
            Measurement::take_steps(&mut rest, trace)
                .for_each(|(step, it)| it.value = truth(holds(step)))
        })?;
        Ok(all)
    }

    fn delays(&self, from: &Formula, to: &Formula) -> Result<Vec<Measurement>, EvalError> {
        let (mut all, mut clock) = (self.steps_where(from)?, Vec::new());
        let (mut rest, mut timed) = (all.as_mut_slice(), Ok(()));
        self.for_each_truth(to, |trace, holds| {
            let mut end = 0;
            for (step, it) in Measurement::take_steps(&mut rest, trace) {
                if end == 0 && timed.is_ok() {
                    timed = read_clock(trace, Measure::Time, &mut clock);
                }
                end = (end.max(step + 1)..trace.len()).find(|&it| holds(it)).unwrap_or(trace.len());
                it.value = Datum::Infinite;
                if end < trace.len() && timed.is_ok() {
                    it.end_at(end, Datum::Number(Exact::seconds(clock[end] - clock[step])));
                }
            }
        })?;
        timed.map(|()| all)
    }

    /// A measurement without a value for each step where `formula` holds, in order.
    fn steps_where(&self, formula: &Formula) -> Result<Vec<Measurement>, EvalError> {
        let mut all = Vec::new();
        self.for_each_truth(formula, |trace, holds| {
            let steps = (0..trace.len()).filter(|&step| holds(step));
            all.extend(steps.map(|step| Measurement::of_step(trace.index(), step)));
        })?;
        Ok(all)
    }
}

fn truth(holds: bool) -> Datum {
    Datum::Number(Exact::new(holds.into(), 0))
}
