//! One look through the catalogue for the tests that say most about the labels of some traces.
//!
//! All quantities are screened on a few hundred traces. The best are then fitted again on all.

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
const FEWEST_TRACES: usize = 200;
/// The share of a scan's work that goes to screening.
const SCREENING: f64 = 0.65;
/// The scopes that one quantity goes on with, and the most quantities that are fitted again.
const SCOPES: usize = 2;
const REFITTED: usize = 100;
/// The values of one attribute that are tested for.
const VALUES: usize = 8;
/// A window is tried at these factors from its best length so far, one after the other.
const WINDOW_FACTORS: [f64; 5] = [1.6, 1.3, 1.15, 1.07, 1.03];

/// A formula for whole traces that is made of one test.
pub(in crate::formula) struct Proposal {
    pub formula: Formula,
    /// The bits of the labels that it saves, and that less its own bits.
    pub gain: f64,
    pub net: f64,
    scope: usize,
}

pub(super) struct Scan<'a> {
    pub columns: &'a Columns,
    /// Of all the traces of the columns.
    pub labels: &'a [bool],
    /// The traces to look at, in a random order.
    pub traces: &'a [usize],
    pub scopes: &'a [Scope<'a>],
    pub code: &'a FormulaCode,
}

impl Scan<'_> {
    /// The best proposals that about this much `work` finds, best first.
    pub(super) fn run(
        &self,
        catalogue: &[Quantity],
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<Proposal> {
        let whole = Panel::new(self.columns, self.labels, self.traces, self.scopes);
        let values = self.telling_values(&whole);
        let quantities: Vec<_> = values.iter().chain(catalogue).collect();
        let all_work: u64 = quantities.iter().map(|it| whole.work(&whole.scopes_for(it))).sum();
        let share = SCREENING * work as f64 / all_work.max(1) as f64;
        let count = ((share * self.traces.len() as f64) as usize).max(FEWEST_TRACES);
        let few = Panel::new(
            self.columns,
            self.labels,
            &self.traces[..count.min(self.traces.len())],
            self.scopes,
        );
        let end = meter.work + work;
        meter.work += whole.building_work() + few.building_work();

        let jobs = quantities.into_iter().map(|it| (it.clone(), few.scopes_for(it)));
        let screening_end = meter.work + (1.1 * SCREENING * work as f64) as u64;
        let mut screened = self.fit_all(&few, jobs, false, screening_end, meter);
        screened.sort_by(|a, b| b.1[0].net.total_cmp(&a.1[0].net));

        let jobs = screened.into_iter().take(REFITTED);
        let jobs =
            jobs.map(|(quantity, best)| (quantity, best.iter().map(|it| it.scope).collect()));
        let fitted = self.fit_all(&whole, jobs, true, end.max(meter.work + work / 5), meter);
        let mut proposals: Vec<_> = fitted.into_iter().flat_map(|(_, best)| best).collect();
        proposals.sort_by(|a, b| b.net.total_cmp(&a.net));
        proposals
    }

    /// Fits the first quantities in their scopes, until the meter reaches `end`.
    fn fit_all(
        &self,
        panel: &Panel<'_>,
        jobs: impl Iterator<Item = (Quantity, Vec<usize>)>,
        moves_windows: bool,
        end: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<(Quantity, Vec<Proposal>)> {
        let (budget, mut affordable) = (meter.budget, Vec::new());
        for (mut quantity, scopes) in jobs.filter(|(_, scopes)| !scopes.is_empty()) {
            if meter.work >= end && !affordable.is_empty() {
                break;
            }
            let moves = moves_windows && quantity.window_mut().is_some();
            let fits = if moves { 1 + 2 * WINDOW_FACTORS.len() as u64 } else { 1 };
            meter.work += fits * (panel.work(&scopes) + 10_000);
            affordable.push((quantity, scopes, moves));
        }
        let fit = |(quantity, scopes, moves): (Quantity, Vec<usize>, bool)| {
            let best = match moves {
                _ if budget.is_overdue() => Vec::new(),
                true => self.fit_window(panel, quantity.clone(), &scopes),
                false => self.fit(panel, &quantity, &scopes),
            };
            (!best.is_empty()).then_some((quantity, best))
        };
        affordable.into_par_iter().filter_map(fit).collect()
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

    /// The same, for the best length of its window. A longer window needs a higher threshold, so
    /// tuning one after the other would get stuck.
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

    /// Tests for the values whose presence in a trace says most. One that only one trace has is a
    /// name, and says nothing of other traces.
    fn telling_values(&self, panel: &Panel<'_>) -> Vec<Quantity> {
        let mut rated = Vec::new();
        // By code, the traces that have it, and the latest of them.
        let mut holders = vec![(Counts::default(), usize::MAX); self.columns.code_count()];
        for (attribute, column) in self.columns.attributes.iter().enumerate() {
            for &trace in self.traces {
                let cells =
                    if column.is_of_trace { trace..trace + 1 } else { self.columns.steps(trace) };
                for &code in &column.codes[cells] {
                    let (counts, latest) = &mut holders[code as usize];
                    counts.add(
                        self.labels[trace],
                        isize::from(std::mem::replace(latest, trace) != trace),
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
