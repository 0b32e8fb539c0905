//! Converts a timeline to the data that `assets/timeline.js` draws, with its labels and times as
//! text.

use std::collections::BTreeSet;

use serde::Serialize;
use spoor_model::spelling::{counted, spoken_duration_beside};
use spoor_model::{Measure, Nanos};

use super::{Cells, INDENTS, Line, MissedDeadline, TEXT_COLUMNS, Timeline, window};
use crate::link::Link;

/// The number of steps that are kept around the deciding step, and around each of a missed
/// deadline's start, end and late step.
const STEPS: usize = 200;
const STEPS_AT_DEADLINE: usize = 20;

/// The script's `TimelineData`. The per-step lists have an item for each step in `spans`.
#[derive(Serialize)]
pub(crate) struct Data {
    length: usize,
    /// The start and the end of each run of steps that is kept.
    spans: Vec<[usize; 2]>,
    marked: Option<usize>,
    deadline: Option<Deadline>,
    names: Vec<String>,
    rows: Vec<Row>,
    times: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    links: Option<Vec<Option<Link>>>,
    namings: Vec<String>,
    omitted: Option<String>,
}

#[derive(Serialize)]
struct Deadline {
    after: usize,
    time: Option<String>,
    late: Option<usize>,
}

#[derive(Serialize)]
struct Row {
    label: String,
    depth: usize,
    cells: RowCells,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RowCells {
    /// A `1` for each step where the subformula holds, and a `0` for the others.
    Truths(String),
    Values(Vec<String>),
}

impl Timeline<'_> {
    /// Builds the data for the script. `link` finds a step's source location.
    pub(crate) fn data(&self, link: Option<&dyn Fn(usize) -> Option<Link>>) -> Data {
        let miss = self.miss;
        let steps = self.kept_steps(miss);
        let each = |text: &dyn Fn(usize) -> String| steps.iter().map(|&it| text(it)).collect();
        let row = |Line { label, depth, cells }: Line<'_>| {
            let cells = match cells {
                Cells::Truths(holds) => RowCells::Truths(
                    steps.iter().map(|&step| if holds[step] { '1' } else { '0' }).collect(),
                ),
                Cells::Values(values) => {
                    RowCells::Values(each(&|step| values.get(&step).cloned().unwrap_or_default()))
                }
            };
            Row { label, depth: depth.min(INDENTS), cells }
        };
        let axis = self.time_axis(&steps);
        let deadline = |miss: MissedDeadline| Deadline {
            after: miss.last_in_time,
            time: (axis.as_ref().filter(|_| miss.measure == Measure::Time))
                .and_then(|axis| Some(axis.spell(axis.at(miss.start)? + miss.allowed))),
            late: miss.late,
        };
        let is_tagged = self.named().iter().any(|(step, _)| steps.contains(step));
        let hidden = self.hidden_rows();
        Data {
            length: self.trace.len(),
            spans: steps.chunk_by(|a, b| a + 1 == *b).map(|it| [it[0], it[0] + it.len()]).collect(),
            marked: self.marked,
            deadline: miss.map(deadline),
            names: each(&|step| self.name(step, TEXT_COLUMNS)),
            rows: self.lines(&steps).into_iter().map(row).collect(),
            times: axis.as_ref().map(|axis| {
                each(&|step| axis.at(step).map(|time| axis.spell(time)).unwrap_or_default())
            }),
            tags: is_tagged.then(|| each(&|step| self.tag(step, TEXT_COLUMNS))),
            links: link.map(|link| steps.iter().map(|&step| link(step)).collect()),
            namings: self.namings(),
            omitted: (hidden > 0)
                .then(|| format!("The {} did not fit.", counted(hidden, "innermost row"))),
        }
    }

    fn kept_steps(&self, miss: Option<MissedDeadline>) -> Vec<usize> {
        let around = |centre, count| window(self.columns(), centre, count, |_| 1);
        let landmarks = miss.iter().flat_map(|it| [Some(it.start), Some(it.last_in_time), it.late]);
        let near_deadline = landmarks.flatten().flat_map(|it| around(Some(it), STEPS_AT_DEADLINE));
        Vec::from_iter(around(self.marked, STEPS).chain(near_deadline).collect::<BTreeSet<_>>())
    }

    /// Makes the time axis for `steps`. Returns `None` for a single step, or if a time is missing.
    fn time_axis(&self, steps: &[usize]) -> Option<TimeAxis> {
        let (first, end) = (steps[0], self.trace.len().min(steps[steps.len() - 1] + 1));
        let mut times = vec![0];
        for step in first + 1..end {
            times.push(times[times.len() - 1] + self.trace.step(step).gap()?);
        }
        let origin = *times.get(self.marked.unwrap_or(0) - first).or(times.last())?;
        let bounds = self.formula.nodes().iter().filter_map(|node| node.bound());
        let limits = bounds.flat_map(|bound| bound.time_limits()).collect();
        (times.len() > 1).then_some(TimeAxis { first, times, origin, limits })
    }
}

/// Gives each step's time relative to the deciding step, as deadlines are usually measured from it.
struct TimeAxis {
    /// The step whose time is first in `times`.
    first: usize,
    times: Vec<Nanos>,
    origin: Nanos,
    /// The formula's bounds. Rounding must not move a time across one.
    limits: Vec<Nanos>,
}

impl TimeAxis {
    fn at(&self, step: usize) -> Option<Nanos> {
        Some(self.times.get(step - self.first)? - self.origin)
    }

    fn spell(&self, time: Nanos) -> String {
        let text = spoken_duration_beside(time.abs(), &self.limits);
        if time < 0 { format!("−{text}") } else { text }
    }
}
