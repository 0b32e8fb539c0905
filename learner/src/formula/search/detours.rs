//! Short rounds on subproblems, whose results seed the rounds on the whole problem.

use spoor_model::{Binary, Formula, TraceSet};

use super::packed_traces::PackedTraces;
use super::{Search, focus};
use crate::formula::atoms;
use crate::formula::capacity::FIRST_STEPS;
use crate::formula::meter::Deadline;

/// Above this mean trace length, or above [`MANY`] propositions, it pays to search a few atoms at a
/// time.
const LONG: usize = 48;
const MANY: usize = 24;
/// The work per step of choosing the atoms to focus on and shortening the traces.
const FOCUS_WORK: u64 = 20;
/// How many results of a detour become seeds. The first [`JUDGED`] are scored on all the data at
/// once.
const FINDINGS: usize = 40;
const JUDGED: usize = 4;
/// The maximum number of searches for alternative explanations.
const RIVALS: usize = 4;

/// A subset of the traces, with their labels.
struct Excerpt {
    traces: TraceSet,
    labels: Vec<bool>,
}

impl Search<'_, '_> {
    /// Searches over a few rare propositions, if the traces are long or the propositions many.
    pub(super) fn focus(&mut self, end: Deadline) {
        if !self.needs_focus() || self.is_over(end) {
            return;
        }
        let excerpt = self.excerpt(|_| true, usize::MAX, end);
        let known: Vec<_> = self.finalists.shortest().formula.propositions().collect();
        let atoms = focus::choose(&excerpt.traces, &excerpt.labels, &known);
        let found = self.detour(excerpt, &atoms, end);
        self.adopt(found);
    }

    /// Searches over just the best formula's atoms, where enumeration reaches much further.
    pub(super) fn polish(&mut self, end: Deadline) {
        let atoms = atoms::of(&self.finalists.best().formula);
        if atoms.len() < self.language.atoms && !self.is_over(end) {
            let excerpt = self.excerpt(|_| true, usize::MAX, end);
            let found = self.detour(excerpt, &atoms, end);
            self.adopt(found);
        }
    }

    /// Looks for a part to join to the best formula with `op`, using only the traces whose verdicts
    /// that could change. A part that says little about all the traces can say much about those.
    pub(super) fn extend(&mut self, op: Binary, end: Deadline) {
        let (trunk, confusion) =
            (&self.finalists.shortest().formula, self.finalists.shortest().confusion);
        let (wrong, right) = match op {
            Binary::And => (confusion.false_positives, confusion.true_positives),
            _ => (confusion.false_negatives, confusion.true_negatives),
        };
        let is_allowed = self.language.operators.binary.contains(&op);
        if wrong.min(right) == 0 || !is_allowed || self.is_over(end) {
            return;
        }
        let verdicts = self.data.traces.verdicts(trunk).expect("it was evaluated before");
        let trunk = trunk.clone();
        self.meter.work += self.data.work(&trunk);
        let is_open = |trace: usize| verdicts[trace] == (op == Binary::And);
        let excerpt = self.excerpt(is_open, (8 * wrong).max(100), end);
        let mut atoms = Vec::new();
        if self.needs_focus() {
            atoms = focus::choose(&excerpt.traces, &excerpt.labels, &[]);
        }
        let parts = self.detour(excerpt, &atoms, end);
        self.seeds.extend(parts.iter().filter_map(|part| self.language.term(part)));
        self.adopt(parts.iter().map(|part| trunk.binary(op, part)).collect());
    }

    /// Looks for alternative explanations, each without the atoms of the explanations before it.
    pub(super) fn rivals(&mut self, count: usize, deadline: Deadline) {
        let mut allowed: Vec<_> = self.language.atoms().cloned().collect();
        let mut latest = self.finalists.best().formula.clone();
        for left in (1..=count.min(RIVALS)).rev() {
            allowed.retain(|atom| {
                !atoms::subjects(&latest).any(|it| atoms::subjects(atom).next() == Some(it))
            });
            if allowed.is_empty() || self.meter.is_past(deadline) {
                return;
            }
            let end = self.meter.part(deadline, 1.0 / left as f64);
            let excerpt = self.excerpt(|_| true, usize::MAX, end);
            let found = self.detour(excerpt, &allowed, end);
            let Some(first) = found.first() else { return };
            latest = first.clone();
            self.adopt(found);
        }
    }

    fn needs_focus(&self) -> bool {
        self.has_long_traces() || self.data.traces.propositions().len() > MANY
    }

    fn has_long_traces(&self) -> bool {
        self.data.traces.step_count() > LONG * self.data.traces.len()
    }

    /// Picks up to `most` of the wanted traces: enough to fill a sample after they are shortened.
    fn excerpt(
        &mut self,
        is_wanted: impl Fn(usize) -> bool,
        most: usize,
        end: Deadline,
    ) -> Excerpt {
        let affordable = (self.meter.left(end) / 3 / FOCUS_WORK) as usize;
        let wanted = self.order.iter().copied().filter(|&trace| is_wanted(trace));
        let chosen = self.data.balanced(wanted, |traces, steps| {
            traces >= most
                || steps >= FIRST_STEPS && (steps >= affordable || traces >= FIRST_STEPS / LONG)
        });
        let traces = self.data.traces.select(chosen.iter().copied());
        self.meter.work += FOCUS_WORK * traces.step_count() as u64;
        Excerpt {
            traces,
            labels: chosen.iter().map(|&trace| self.data.is_positive(trace)).collect(),
        }
    }

    /// Runs a separate round over these atoms, or over all if `atoms` is empty, and returns its
    /// best formulae.
    fn detour(&mut self, excerpt: Excerpt, atoms: &[Formula], end: Deadline) -> Vec<Formula> {
        let Excerpt { mut traces, labels } = excerpt;
        let narrowed = (!atoms.is_empty()).then(|| self.language.over(atoms));
        let language = narrowed.as_ref().unwrap_or(self.language);
        // Shortening the traces would change the value of an atom that reads other steps.
        let is_local = atoms.iter().all(|atom| atom.nodes().len() == 1);
        if (1..=MANY).contains(&atoms.len()) && is_local && self.has_long_traces() {
            traces = focus::squeeze(&traces, atoms);
        }
        let count =
            (traces.len() * FIRST_STEPS / traces.step_count().max(1)).max(2).min(traces.len());
        let sample = PackedTraces::of(&traces.select(0..count), &labels[..count], language);
        let known = self.finalists.ranked().into_iter().take(FINDINGS);
        let seeds = known.filter_map(|finalist| language.term(&finalist.formula)).collect();
        let mut round = self.open_round(language, sample, seeds, end);
        while !self.meter.is_past(end) && round.step(self.meter, end) {
            self.finalists.report(self.meter);
        }
        round.pool.leaders(1).take(FINDINGS).map(|term| language.formula(term)).collect()
    }

    fn adopt(&mut self, mut found: Vec<Formula>) {
        self.seeds.extend(found.iter().filter_map(|formula| self.language.term(formula)));
        found.truncate(JUDGED);
        self.finalists.judge(found, self.meter);
    }
}
