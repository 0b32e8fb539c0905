//! The formulae that have been judged on all the traces, and their order.

use std::cmp::Ordering;

use hashbrown::HashSet;
use spoor_model::Formula;

use super::data::Data;
use super::hoist::{hoist, is_wrapped};
use super::meter::Meter;
use super::score::FormulaCode;
use super::tidy::arrange;
use super::{Confusion, Operators, atoms};
use crate::labels::LabelCode;

/// Labels that take no more bits than this are too few for most formulae to pay for themselves.
const FEW_BITS: f64 = 24.0;
/// Random labels are compressed by this many bits less than once in twenty times.
const SIGNIFICANT_BITS: f64 = 4.4;
/// Where fitting comes first, an atom that is no event counts as one more node for each this many bits.
const NODE_BITS: f64 = 2.0;
/// A formula with at least this balanced accuracy is taken for a rule, and its errors for noise.
const RULE_ACCURACY: f64 = 0.82;
/// What the bits of a formula count for in a best guess, where none is significant.
const GUESS_WEIGHT: f64 = 0.5;
/// The work between two reports of progress that bring no new formula.
const REPORT_WORK: u64 = 20_000_000;

pub(super) struct Finalist {
    pub formula: Formula,
    pub confusion: Confusion,
    /// Its size, and more for the choices behind each atom that is no event.
    pub size: u64,
    /// Its description length.
    pub bits: f64,
    /// Whether it compresses the labels more than chance would allow.
    pub is_significant: bool,
}

pub(super) struct Finalists {
    pub data: Data,
    /// Whether the searches look for the smallest formula that fits every label that can be fitted.
    pub must_fit: bool,
    pub labels: LabelCode,
    noise: Option<f64>,
    pub code: FormulaCode,
    /// The code that significance is judged by, which never changes.
    strict_code: FormulaCode,
    /// Whether they are ranked as predictions of an outcome.
    is_outcome: bool,
    pub operators: Operators,
    /// In the order that the searches use.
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

    /// Evaluates the new ones among `formulae`, and reports the best if that changes. Past a timeout
    /// it evaluates only the first, so the most promising one should come first.
    pub(super) fn judge(&mut self, formulae: Vec<Formula>, meter: &mut Meter<'_>) {
        let before = self.members.first().map(|best| best.formula.clone());
        for (index, formula) in formulae.into_iter().enumerate() {
            let hoisted = Some(hoist(&formula, &self.data.of_traces));
            let formula = hoisted.filter(|it| self.operators.allow(it)).unwrap_or(formula);
            if !self.must_fit
                && !self.members.is_empty()
                && is_wrapped(&formula, &self.data.of_cases)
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

    /// If the best formula leaves this much unexplained, the labels are taken for an outcome that no
    /// rule decides. From then on the order is by how well a formula predicts it.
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

    /// How `formula` does, unless it has a time bound that the traces cannot answer.
    fn assess(&self, formula: Formula) -> Option<Finalist> {
        let confusion = self.data.confusion(&self.data.traces.verdicts(&formula).ok()?);
        let (size, formula_bits) = (formula.size(), self.strict_code.bits(&formula));
        // The code for formulae leans on many of them meaning the same. This much more makes it a true code.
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

    /// The same for the answer. A prediction has to be significant, if any is. If none is, there is
    /// no rule to report, and the first is only the best guess.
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
