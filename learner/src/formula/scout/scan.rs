//! One pass over the catalogue, to find the tests that are most informative about the labels of
//! some traces.
//!
//! The quantities of a family are screened on as many traces as its share of the work allows. The
//! best are then fitted again on more traces.

use rayon::prelude::*;
use spoor_model::Formula;

use super::panel::Panel;
use super::scope::Scope;
use crate::formula::meter::Meter;
use crate::formula::score::FormulaCode;
use crate::labels::Counts;
use crate::quantities::{Columns, Quantity};
use crate::tuner::Scale;

/// Screening takes at least this many traces, even if that leaves quantities out.
const FEWEST_TRACES: usize = 48;
/// The share of a family's work that goes to screening.
const SCREENING: f64 = 0.7;
/// How many of its best scopes each quantity keeps.
const SCOPES: usize = 2;
/// The minimum and maximum number of a family's quantities that are fitted again. The number of
/// traces is chosen so that the minimum is affordable.
const REFITTED: [usize; 2] = [8, 24];
/// The maximum number of one attribute's values that are tested for.
const VALUES: usize = 8;
/// The best window length so far is multiplied and divided by each of these factors in turn.
const WINDOW_FACTORS: [f64; 5] = [1.6, 1.3, 1.15, 1.07, 1.03];

/// A formula for whole traces that is made of one test.
pub(in crate::formula) struct Proposal {
    pub formula: Formula,
    /// The label bits that the formula saves. `net` is that minus the formula's own bits.
    pub gain: f64,
    pub net: f64,
    scope: usize,
}

pub(super) struct Scan<'a> {
    pub columns: &'a Columns,
    /// The label of every trace of the columns.
    pub labels: &'a [bool],
    /// The traces to look at, in a random order.
    pub traces: &'a [usize],
    pub scopes: &'a [Scope<'a>],
    pub code: &'a FormulaCode,
}

/// A quantity to fit, with the indices of its scopes.
struct Job {
    quantity: Quantity,
    scopes: Vec<usize>,
    moves_window: bool,
}

impl Job {
    fn work(&self, panel: &Panel<'_>) -> u64 {
        let fits = if self.moves_window { 1 + 2 * WINDOW_FACTORS.len() as u64 } else { 1 };
        fits * (panel.work(&self.scopes) + 10_000)
    }
}

impl Scan<'_> {
    /// The best proposals that about this much `work` finds, best first.
    pub(super) fn run(
        &self,
        catalogue: &[Vec<Quantity>],
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<Proposal> {
        let (end, whole) = (meter.work + work, self.panel(self.traces.len(), meter));
        let mut families = catalogue.to_vec();
        families.push(self.informative_values(&whole));
        // Work that a small family does not use goes to the larger families.
        families.retain(|family| !family.is_empty());
        families.sort_by_key(Vec::len);
        let mut proposals = Vec::new();
        for (left, family) in (1..=families.len() as u64).rev().zip(families) {
            let work = (end.saturating_sub(meter.work) / left).max(work / 10);
            proposals.extend(self.run_family(family, &whole, work, meter));
        }
        proposals.sort_by(|a, b| b.net.total_cmp(&a.net));
        proposals
    }

    fn run_family(
        &self,
        family: Vec<Quantity>,
        whole: &Panel<'_>,
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<Proposal> {
        let job =
            |quantity| Job { scopes: whole.scopes_for(&quantity), quantity, moves_window: false };
        let jobs: Vec<_> = family.into_iter().map(job).filter(|it| !it.scopes.is_empty()).collect();
        let screening = (SCREENING * work as f64) as u64;
        let few = self.affordable(&jobs, whole, screening).max(FEWEST_TRACES);
        let mut screened = self.fit_all(jobs, few, screening, meter);
        screened.sort_by(|a, b| b.1[0].net.total_cmp(&a.1[0].net));

        let job = |(mut quantity, best): (Quantity, Vec<Proposal>)| Job {
            moves_window: quantity.window_mut().is_some(),
            scopes: best.iter().map(|it| it.scope).collect(),
            quantity,
        };
        let jobs: Vec<_> = screened.into_iter().take(REFITTED[1]).map(job).collect();
        let more = self.affordable(&jobs[..jobs.len().min(REFITTED[0])], whole, work - screening);
        let fitted =
            self.fit_all(jobs, more.max(few).max(4 * FEWEST_TRACES), work - screening, meter);
        fitted.into_iter().flat_map(|(_, best)| best).collect()
    }

    /// The number of traces on which all the `jobs` take this much `work`.
    fn affordable(&self, jobs: &[Job], whole: &Panel<'_>, work: u64) -> usize {
        let all: u64 = jobs.iter().map(|job| job.work(whole)).sum();
        (work as f64 / all.max(1) as f64 * self.traces.len() as f64) as usize
    }

    fn panel(&self, traces: usize, meter: &mut Meter<'_>) -> Panel<'_> {
        let traces = &self.traces[..traces.min(self.traces.len())];
        let panel = Panel::new(self.columns, self.labels, traces, self.scopes);
        meter.work += panel.building_work();
        panel
    }

    /// Does the first jobs on this many traces, for about this much `work`.
    fn fit_all(
        &self,
        mut jobs: Vec<Job>,
        traces: usize,
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<(Quantity, Vec<Proposal>)> {
        let panel = &self.panel(traces, meter);
        let (budget, end) = (meter.budget, meter.work + work + work / 10);
        jobs.retain(|job| {
            let is_affordable = meter.work <= end;
            meter.work += if is_affordable { job.work(panel) } else { 0 };
            is_affordable
        });
        let fit = |Job { quantity, scopes, moves_window }| {
            let best = match moves_window {
                _ if budget.is_overdue() => Vec::new(),
                true => self.fit_window(panel, quantity.clone(), &scopes),
                false => self.fit(panel, &quantity, &scopes),
            };
            (!best.is_empty()).then_some((quantity, best))
        };
        jobs.into_par_iter().filter_map(fit).collect()
    }

    /// The best few proposals about one quantity, best first.
    fn fit(&self, panel: &Panel<'_>, quantity: &Quantity, scopes: &[usize]) -> Vec<Proposal> {
        let mut cuts = panel.cuts(quantity, scopes);
        cuts.sort_by(|a, b| b.1.gain.total_cmp(&a.1.gain));
        let proposals = cuts.into_iter().take(2 * SCOPES).filter_map(|(scope, cut)| {
            let formula = self.scopes[scope].formula(quantity, &cut, self.columns)?;
            Some(Proposal {
                net: cut.gain - self.code.bits(&formula),
                gain: cut.gain,
                formula,
                scope,
            })
        });
        let mut proposals: Vec<_> = proposals.collect();
        proposals.sort_by(|a, b| b.net.total_cmp(&a.net));
        proposals.truncate(SCOPES);
        proposals
    }

    /// Like [`Self::fit`], but also searches for the best window length. A longer window needs a
    /// higher threshold, so tuning the two separately would get stuck.
    fn fit_window(
        &self,
        panel: &Panel<'_>,
        mut quantity: Quantity,
        scopes: &[usize],
    ) -> Vec<Proposal> {
        let net = |proposals: &[Proposal]| proposals.first().map_or(f64::NEG_INFINITY, |it| it.net);
        let mut best = self.fit(panel, &quantity, scopes);
        for factor in WINDOW_FACTORS {
            let slack = 1.0 + (factor - 1.0) / 3.0;
            for (factor, mut moved) in [factor, 1.0 / factor].map(|it| (it, quantity.clone())) {
                let Some(length) = moved.window_mut() else { return best };
                let aim = *length * factor;
                *length = Scale::Time.roundest(aim / slack, aim * slack).unwrap_or(*length);
                let proposals = self.fit(panel, &moved, scopes);
                if net(&proposals) > net(&best) {
                    (best, quantity) = (proposals, moved);
                }
            }
        }
        best
    }

    /// Equality tests for the values whose presence in a trace is most informative. A value that
    /// only one trace has is a name, and says nothing about other traces.
    fn informative_values(&self, panel: &Panel<'_>) -> Vec<Quantity> {
        let mut rated = Vec::new();
        // For each code, the counts of the traces that have it, and the latest such trace.
        let mut holders = vec![(Counts::default(), usize::MAX); self.columns.code_count()];
        for (attribute, column) in self.columns.attributes.iter().enumerate() {
            for &trace in self.traces {
                let cells =
                    if column.is_of_trace { trace..trace + 1 } else { self.columns.steps(trace) };
                for &code in &column.codes[cells] {
                    let (counts, latest) = &mut holders[code as usize];
                    counts.add(
                        self.labels[trace],
                        usize::from(std::mem::replace(latest, trace) != trace),
                    );
                }
            }
            holders[0].0 = Counts::default();
            let is_few = column.distinct.len() <= VALUES;
            let values = column.distinct.iter().filter_map(|&code| {
                let (counts, _) =
                    std::mem::replace(&mut holders[code as usize], (Counts::default(), usize::MAX));
                let is_common = counts.sum()
                    > if column.scale.is_some() { self.traces.len() / 50 + 1 } else { 1 };
                (is_few || is_common).then(|| (panel.code.apart_bits(counts), attribute, code))
            });
            let mut values: Vec<_> = values.collect();
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
            rated.extend(values.into_iter().take(VALUES));
        }
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = rated.into_iter().take(VALUES * VALUES);
        best.map(|(_, attribute, code)| Quantity::Is { attribute, code }).collect()
    }
}
