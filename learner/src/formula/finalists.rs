//! The finalists: the formulae that have been scored on all the traces, and their ranking.

use std::cmp::Ordering;

use hashbrown::HashSet;
use spoor_model::Formula;

use super::data::Data;
use super::hoist::{has_nested_case_test, hoist};
use super::meter::Meter;
use super::score::FormulaCode;
use super::tidy::arrange;
use super::{Confusion, Operators, atoms};
use crate::labels::LabelCode;

/// If the labels take at most this many bits, few formulae can save more bits than they cost.
const FEW_BITS: f64 = 24.0;
/// A formula is significant if it saves more than this many bits, which happens on random labels
/// less than once in twenty times.
const SIGNIFICANT_BITS: f64 = 4.4;
/// When formulae are ranked by size, an atom that is not an event counts as one extra node per this
/// many bits.
const NODE_BITS: f64 = 2.0;
/// A formula with at least this balanced accuracy is treated as a rule, and its errors as noise.
const RULE_ACCURACY: f64 = 0.82;
/// The weight of a formula's own bits when none is significant and a best guess is chosen.
const GUESS_WEIGHT: f64 = 0.5;
/// The work between two progress reports when the best formula has not changed.
const REPORT_WORK: u64 = 20_000_000;

pub(super) struct Finalist {
    pub formula: Formula,
    pub confusion: Confusion,
    /// The formula's size, plus extra nodes for each atom that is not an event (see [`NODE_BITS`]).
    pub size: u64,
    /// The description length of the formula and the labels.
    pub bits: f64,
    /// Whether the formula compresses the labels more than chance would allow.
    pub is_significant: bool,
}

pub(super) struct Finalists {
    pub data: Data,
    /// Whether the searches look for the smallest formula that fits every label that can be fitted.
    pub must_fit: bool,
    pub labels: LabelCode,
    noise: Option<f64>,
    pub code: FormulaCode,
    /// The formula code used to judge significance. Unlike `code`, it never changes.
    strict_code: FormulaCode,
    /// Whether the finalists are ranked as predictions of an outcome, and not as rules.
    is_outcome: bool,
    pub operators: Operators,
    /// The finalists, best first by the searches' criterion.
    members: Vec<Finalist>,
    judged: HashSet<Formula>,
    reported_at: u64,
}

impl Finalists {
    pub(super) fn new(
        data: Data,
        noise: Option<f64>,
        code: FormulaCode,
        operators: Operators,
    ) -> Self {
        let labels = LabelCode::new(data.counts(), noise);
        let must_fit = noise.map_or(labels.plain_bits(labels.all) <= FEW_BITS, |rate| rate == 0.0);
        Self {
            data,
            must_fit,
            labels,
            noise,
            strict_code: code.clone(),
            is_outcome: false,
            code,
            operators,
            members: Vec::new(),
            judged: HashSet::new(),
            reported_at: 0,
        }
    }

    /// Evaluates the new formulae among `formulae`, and reports the best if it changes. After a
    /// timeout, only the first is evaluated, so the most promising should come first.
    pub(super) fn judge(&mut self, formulae: Vec<Formula>, meter: &mut Meter<'_>) {
        let before = self.members.first().map(|best| best.formula.clone());
        for (index, formula) in formulae.into_iter().enumerate() {
            let hoisted = Some(hoist(&formula, &self.data.of_traces));
            let formula = hoisted.filter(|it| self.operators.allow(it)).unwrap_or(formula);
            if !self.must_fit
                && !self.members.is_empty()
                && has_nested_case_test(&formula, &self.data.of_cases)
            {
                continue;
            }
            let work = self.data.work(&formula);
            let has_time = match index {
                0 => !meter.budget.is_cancelled(),
                _ => meter.budget.has_time_for(work + self.data.preparation(&formula)),
            };
            if !has_time && !self.members.is_empty() || !self.judged.insert(formula.clone()) {
                continue;
            }
            meter.work += work;
            if let Some(finalist) =
                self.data.prepare(&formula, meter).ok().and_then(|()| self.assess(formula))
            {
                let order = if self.must_fit { by_fit } else { by_bits };
                let place = self.members.partition_point(|other| order(other, &finalist).is_le());
                self.members.insert(place, finalist);
            }
        }
        if self.members.first().map(|best| &best.formula) != before.as_ref() {
            self.send(meter);
        }
    }

    /// If the best formula's balanced accuracy is below [`RULE_ACCURACY`], treats the labels as an
    /// outcome that no rule decides. From then on, formulae are ranked by how well they predict it.
    pub(super) fn consider_outcome(&mut self) {
        let accuracy = self.labels.balanced_accuracy(self.best().confusion.accepted());
        if self.must_fit || self.noise.is_some() || self.is_outcome || accuracy >= RULE_ACCURACY {
            return;
        }
        (self.labels, self.code) =
            (self.labels.over(self.labels.all).balanced(), self.code.for_outcomes());
        self.is_outcome = true;
        for member in &mut self.members {
            member.bits =
                self.code.bits(&member.formula) + self.labels.bits(member.confusion.accepted());
        }
        self.members.sort_by(by_bits);
    }

    pub(super) fn find(&self, formula: &Formula) -> Option<&Finalist> {
        self.members.iter().find(|member| member.formula == *formula)
    }

    /// Scores `formula`. Returns `None` if it has a time bound that the traces cannot answer.
    fn assess(&self, formula: Formula) -> Option<Finalist> {
        let confusion = self.data.confusion(&self.data.traces.verdicts(&formula).ok()?);
        let (size, formula_bits) = (formula.size(), self.strict_code.bits(&formula));
        // The formula code is short because it relies on many formulae being equivalent. Adding
        // 0.75 bits per node makes it a true code, as the significance test needs.
        let free = LabelCode::new(self.labels.all, None);
        let saved = free.plain_bits(free.all)
            - free.bits(confusion.accepted())
            - formula_bits
            - 0.75 * size as f64;
        let bits = self.code.bits(&formula) + self.labels.bits(confusion.accepted());
        let others = if atoms::is_plain(&formula) { Vec::new() } else { atoms::of(&formula) };
        let others = others.iter().filter(|atom| !atoms::is_plain(atom));
        let size =
            size.saturating_add(others.map(|atom| (self.code.bits(atom) / NODE_BITS) as u64).sum());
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

    /// The best finalist. A search always starts with at least one.
    pub(super) fn best(&self) -> &Finalist {
        &self.members[0]
    }

    /// The finalist with the shortest description, whether or not it fits.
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

    /// Whether there are so few traces that no formula is significant.
    pub(super) fn is_weak(&self) -> bool {
        self.labels.plain_bits(self.labels.all) <= FEW_BITS
            && !self.members.iter().any(|member| member.is_significant)
    }

    /// The finalists, best first. With few traces, exact fit decides the order only if no formula
    /// is significant.
    pub(super) fn ranked(&self) -> Vec<&Finalist> {
        let mut ranked: Vec<_> = self.members.iter().collect();
        if self.noise.is_none() && !self.is_weak() {
            ranked.sort_by(|a, b| by_bits(a, b));
        }
        ranked
    }

    /// The ranking for the final answer. For an outcome, significant formulae come first. If there
    /// are none, there is no rule to report, and the first formula is only a best guess.
    pub(super) fn final_ranking(&self) -> Vec<&Finalist> {
        let mut ranked = self.ranked();
        if self.is_outcome {
            let bits = |it: &Finalist| match it.is_significant {
                true => it.bits,
                false => it.bits - (1.0 - GUESS_WEIGHT) * self.code.bits(&it.formula),
            };
            ranked.sort_by(|a, b| {
                b.is_significant.cmp(&a.is_significant).then(bits(a).total_cmp(&bits(b)))
            });
        }
        ranked
    }

    pub(super) fn is_outcome(&self) -> bool {
        self.is_outcome
    }
}

fn by_bits(a: &Finalist, b: &Finalist) -> Ordering {
    a.bits.total_cmp(&b.bits)
}

fn by_fit(a: &Finalist, b: &Finalist) -> Ordering {
    (a.confusion.errors(), a.size).cmp(&(b.confusion.errors(), b.size)).then(by_bits(a, b))
}
