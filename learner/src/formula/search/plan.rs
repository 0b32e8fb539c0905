//! The stages of a search: first more work on a small sample, then larger samples.

use crate::formula::capacity::FIRST_STEPS;
use crate::formula::data::Data;

/// The first sample has this many traces, if the data and the budget have them.
const FIRST_TRACES: usize = 200;
/// Each later sample is this many times larger.
const GROWTH: usize = 8;
/// No sample has more steps than the work allowed divided by this.
const WORK_A_STEP: u64 = 1000;
/// The stages on the first sample start at about [`FIRST_WORK`] and grow by this factor, so that a
/// good answer comes early however large the budget is.
const WARMING: u64 = 6;
const FIRST_WORK: u64 = 15_000_000;

pub(super) struct Stage {
    /// The stage's share of the budget that the earlier stages leave.
    pub share: f64,
    /// The number of steps in the stage's sample.
    pub steps: usize,
}

/// Plans the stages. `most_steps` is the largest sample that memory and the cost of packing allow.
pub(super) fn stages(data: &Data, work: u64, most_steps: usize) -> Vec<Stage> {
    let all = data.traces.step_count().max(data.traces.len());
    let affordable = |work: u64| usize::try_from(work / WORK_A_STEP).unwrap_or(usize::MAX);
    let most = all.min(affordable(work).min(most_steps).max(2000));
    let mut sizes = vec![(FIRST_TRACES * all / data.traces.len()).min(most / 4).max(FIRST_STEPS)];
    while let Some(&last) = sizes.last().filter(|&&last| 2 * last < most) {
        sizes.push(GROWTH * last);
    }
    sizes.pop();
    sizes.push(if most == all { usize::MAX } else { most });

    let (first, later) = (sizes[0], sizes.len() as u64 - 1);
    let mut stages = vec![(if later == 0 { work } else { work / 2 }, first)];
    while let Some(work) = Some(stages[0].0 / WARMING).filter(|&work| work >= FIRST_WORK) {
        stages.insert(0, (work, first.min(affordable(work).max(FIRST_STEPS))));
    }
    stages.extend(sizes[1..].iter().map(|&steps| (work / 2 / later, steps)));
    let stage = |at: usize| {
        let weights = stages[at..].iter().map(|&(work, _)| work.max(1) as f64);
        Stage { share: stages[at].0.max(1) as f64 / weights.sum::<f64>(), steps: stages[at].1 }
    };
    (0..stages.len()).map(stage).collect()
}
