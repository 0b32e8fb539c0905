//! The formulae that have been judged on all the traces, and their order.

use std::cmp::Ordering;

use hashbrown::HashSet;
use spoor_model::Formula;

use super::Confusion;
use super::data::Data;
use super::meter::Meter;
use super::score::{FormulaCode, LabelCode};
use super::tidy::arrange;

/// Labels that take no more bits than this are too few for most formulae to pay for themselves.
const FEW_BITS: f64 = 24.0;
/// Random labels are compressed by this many bits less than once in twenty times.
const SIGNIFICANT_BITS: f64 = 4.4;
/// The work between two reports of progress that bring no new formula.
const REPORT_WORK: u64 = 20_000_000;

pub(super) struct Finalist {
    pub formula: Formula,
    pub confusion: Confusion,
    pub size: u64,
    /// Its description length.
    pub bits: f64,
    /// Whether it compresses the labels more than chance would allow.
    pub is_significant: bool,
}

pub(super) struct Finalists<'a> {
    pub data: &'a Data,
    /// Whether the searches look for the smallest formula that fits every label that can be fitted.
    pub must_fit: bool,
    pub labels: LabelCode,
    noise: Option<f64>,
    formulae: FormulaCode,
    /// In the order that the searches use.
    members: Vec<Finalist>,
    judged: HashSet<Formula>,
    reported_at: u64,
}

impl<'a> Finalists<'a> {
    pub(super) fn new(data: &'a Data, noise: Option<f64>, formulae: FormulaCode) -> Self {
        let labels = LabelCode::new(data.counts(), noise);
        let must_fit = noise.map_or(labels.plain_bits(labels.all) <= FEW_BITS, |rate| rate == 0.0);
        Self {
            data,
            must_fit,
            labels,
            noise,
            formulae,
            members: Vec::new(),
            judged: HashSet::new(),
            reported_at: 0,
        }
    }

    /// Evaluates the new ones among `formulae`, and reports the best if that changes. Past a timeout
    /// it evaluates only the first, so the most promising one should come first.
    pub(super) fn judge(&mut self, formulae: Vec<Formula>, meter: &mut Meter<'_>) {
        let before = self.members.first().map(|best| best.formula.clone());
        for (index, formula) in formulae.into_iter().enumerate() {
            let work = self.data.work(formula.nodes().len());
            let has_time = match index {
                0 => !meter.budget.is_cancelled(),
                _ => meter.budget.has_time_for(work),
            };
            if !has_time && !self.members.is_empty() || !self.judged.insert(formula.clone()) {
                continue;
            }
            meter.work += work;
            if let Some(finalist) = self.assess(formula) {
                let order = if self.must_fit { by_fit } else { by_bits };
                let place = self.members.partition_point(|other| order(other, &finalist).is_le());
                self.members.insert(place, finalist);
            }
        }
        if self.members.first().map(|best| &best.formula) != before.as_ref() {
            self.send(meter);
        }
    }

    /// Takes `formula` out, so that it can come in again behind its equals.
    pub(super) fn forget(&mut self, formula: &Formula) {
        self.members.retain(|member| member.formula != *formula);
        self.judged.remove(formula);
    }

    pub(super) fn find(&self, formula: &Formula) -> Option<&Finalist> {
        self.members.iter().find(|member| member.formula == *formula)
    }

    /// How `formula` does, unless it has a time bound that the traces cannot answer.
    fn assess(&self, formula: Formula) -> Option<Finalist> {
        let confusion = self.data.confusion(&self.data.traces.verdicts(&formula).ok()?);
        let (size, formula_bits) = (formula.size(), self.formulae.bits(&formula));
        // The code for formulae leans on many of them meaning the same. This much more makes it a true code.
        let free = LabelCode::new(self.labels.all, None);
        let saved =
            free.plain_bits(free.all) - free.bits_of(confusion) - formula_bits - 0.75 * size as f64;
        let bits = formula_bits + self.labels.bits_of(confusion);
        Some(Finalist { formula, confusion, size, bits, is_significant: saved > SIGNIFICANT_BITS })
    }

    /// Reports progress, if enough has happened since the last report.
    pub(super) fn report(&mut self, meter: &Meter<'_>) {
        if meter.work > self.reported_at + REPORT_WORK {
            self.send(meter);
        }
    }

    fn send(&mut self, meter: &Meter<'_>) {
        self.reported_at = meter.work;
        let best = self.members.first();
        meter.report(best.map(|best| (arrange(&best.formula), best.confusion.accuracy())));
    }

    /// A search starts with at least one finalist.
    pub(super) fn best(&self) -> &Finalist {
        &self.members[0]
    }

    /// The one with the shortest description, whether or not it fits.
    pub(super) fn shortest(&self) -> &Finalist {
        self.members.iter().min_by(|a, b| by_bits(a, b)).unwrap_or_else(|| self.best())
    }

    /// The size of the smallest finalist that makes only the forced errors.
    pub(super) fn fitting_size(&self) -> Option<u64> {
        let fitting = self
            .members
            .iter()
            .filter(|member| member.confusion.errors() == self.data.forced_errors);
        fitting.map(|member| member.size).min()
    }

    /// Whether the traces are so few that no formula pays for itself.
    pub(super) fn is_weak(&self) -> bool {
        self.labels.plain_bits(self.labels.all) <= FEW_BITS
            && !self.members.iter().any(|member| member.is_significant)
    }

    /// Best first. On few traces, fitting them comes first only if nothing pays for itself.
    pub(super) fn ranked(&self) -> Vec<&Finalist> {
        let mut ranked: Vec<_> = self.members.iter().collect();
        if self.noise.is_none() && !self.is_weak() {
            ranked.sort_by(|a, b| by_bits(a, b));
        }
        ranked
    }
}

fn by_bits(a: &Finalist, b: &Finalist) -> Ordering {
    a.bits.total_cmp(&b.bits)
}

fn by_fit(a: &Finalist, b: &Finalist) -> Ordering {
    (a.confusion.errors(), a.size).cmp(&(b.confusion.errors(), b.size)).then(by_bits(a, b))
}
