//! The exhaustive search for a smallest formula that classifies every decisive trace correctly.
//!
//! It is guided by counterexamples, and works on a few traces. A size that is too small for those
//! is too small for all. When a formula fits them but not the rest, some misclassified traces are
//! added and that size starts again.

use rayon::prelude::*;
use spoor_model::{Formula, Stop};

use super::bank::Bank;
use super::descend::{TASK_BYTES, Task, TaskResult, TopDownSearch};
use super::packed_traces::PackedTraces;
use super::term::Language;
use crate::formula::data::Data;
use crate::formula::meter::{Deadline, Meter};

const FIRST_TRACES: usize = 32;
const FIRST_STEPS: usize = 1400;
const MISTAKES_ADDED: usize = 8;
const TASKS_IN_A_BATCH: usize = 64;

pub(super) struct Prover<'a> {
    data: &'a Data,
    language: &'a Language,
    memory: usize,
    chosen: Vec<usize>,
    descent: TopDownSearch,
    /// The size being searched. No smaller formula fits.
    pub size: usize,
    tasks: Vec<Task>,
    /// The work spent on the last size that was ruled out, and on the current size.
    descent_work: (u64, u64),
    /// Why the prover cannot continue. [`Stop::Finished`] means that no formula of any size fits.
    pub stuck: Option<Stop>,
}

impl<'a> Prover<'a> {
    pub(super) fn new(data: &'a Data, language: &'a Language, memory: usize) -> Self {
        // Long traces make large tables, and fewer of them give the same information.
        let chosen = data.balanced(data.decisive.iter().copied(), |traces, steps| {
            traces >= FIRST_TRACES && steps >= FIRST_STEPS || steps >= 4 * FIRST_STEPS
        });
        let chosen = if chosen.is_empty() { vec![0] } else { chosen };
        let descent = TopDownSearch::new(PackedTraces::new(data, language, &chosen), language);
        Self {
            data,
            language,
            memory,
            chosen,
            descent,
            size: 1,
            tasks: Vec::new(),
            descent_work: (0, 0),
            stuck: None,
        }
    }

    /// Does a little more work, and returns a smallest fitting formula if it finds one.
    pub(super) fn step(&mut self, meter: &mut Meter<'_>, deadline: Deadline) -> Option<Formula> {
        if self.tasks.is_empty() {
            if self.deepen(meter, deadline) {
                return None;
            }
            self.tasks.push(Task::root(self.size));
            self.descent_work.1 = 0;
        }
        let batch = self.next_batch();
        let run = |task: &Task| match meter.is_past(deadline) {
            true => TaskResult { tasks: vec![task.clone()], ..TaskResult::default() },
            false => self.descent.run(self.language, task),
        };
        let outcomes: Vec<_> = match self.descent_work.0 {
            ..100_000 => batch.iter().map(run).collect(),
            _ => batch.par_iter().with_max_len(1).map(run).collect(),
        };
        let mut found = Vec::new();
        for outcome in outcomes {
            meter.work += outcome.work;
            self.descent_work.1 += outcome.work;
            self.tasks.extend(outcome.tasks);
            found.extend(outcome.found);
        }
        let bits = |term: &Vec<_>| self.language.bits(term);
        if let Some(term) = found.iter().min_by(|a, b| bits(a).total_cmp(&bits(b))) {
            return self.verify(self.language.formula(term), meter);
        }
        if self.tasks.is_empty() {
            self.descent_work.0 = self.descent_work.1;
            self.size += 1;
            if self.size > self.descent.bank.depth() && self.descent.bank.is_saturated() {
                self.stuck = Some(Stop::Finished);
            }
        } else if self.tasks.len() * TASK_BYTES > self.spare_memory() {
            (self.tasks, self.stuck) = (Vec::new(), Some(Stop::Memory));
        }
        None
    }

    fn spare_memory(&self) -> usize {
        self.memory.saturating_sub(self.descent.bank.bytes_with(&self.descent.sample, 0))
    }

    /// Takes the newest tasks: at least one, and no more than can run in parallel in the spare
    /// memory.
    fn next_batch(&mut self) -> Vec<Task> {
        let (room, mut bytes) = (self.spare_memory() / 2, 0);
        let fitting = self.tasks.iter().rev().take(TASKS_IN_A_BATCH).take_while(|task| {
            bytes += self.descent.bytes_to_run(self.language, task);
            bytes <= room
        });
        self.tasks.split_off(self.tasks.len() - fitting.count().max(1))
    }

    /// Adds the next size to the bank if the top-down search needs it or would benefit. Returns
    /// whether it tried.
    fn deepen(&mut self, meter: &mut Meter<'_>, deadline: Deadline) -> bool {
        let TopDownSearch { sample, bank, .. } = &mut self.descent;
        let candidates = bank.candidates(self.language, u32::MAX);
        let work = (candidates as u64).saturating_mul(Bank::candidate_work(sample));
        let is_needed = bank.depth() < (self.size - 1) / 2;
        let pays = bank.depth() < self.size && work <= self.descent_work.0.max(20_000) / 2;
        let obstacle = if bank.bytes_with(sample, candidates) > self.memory {
            Some(Stop::Memory)
        } else {
            (work > meter.left(deadline) / 2).then(|| meter.limit())
        };
        if is_needed && obstacle.is_some() {
            self.stuck = obstacle;
        } else if !is_needed && (!pays || obstacle.is_some()) {
            return false;
        } else if !bank.grow(sample, self.language, u32::MAX, meter, deadline) {
            self.stuck = Some(if meter.is_past(deadline) { meter.limit() } else { Stop::Memory });
        }
        true
    }

    fn verify(&mut self, formula: Formula, meter: &mut Meter<'_>) -> Option<Formula> {
        let verdicts = self.data.traces.verdicts(&formula).ok()?;
        let mistakes: Vec<_> = self.data.mistakes(&verdicts).collect();
        meter.work += self.data.work(&formula);
        if mistakes.is_empty() {
            return Some(formula);
        }
        // The hardest traces come first, where they reject the most candidates early.
        let added = self.data.balanced(mistakes.into_iter(), |traces, steps| {
            traces >= MISTAKES_ADDED || steps >= FIRST_STEPS
        });
        self.chosen.splice(..0, added);
        // The old and the new sample and bank each hold a table for every literal, which makes
        // four.
        let steps: usize = self.chosen.iter().map(|&at| self.data.traces.trace(at).len()).sum();
        if 4 * self.language.literals.len() * steps.div_ceil(8) > self.memory {
            self.stuck = Some(Stop::Memory);
            return None;
        }
        self.descent = TopDownSearch::new(
            PackedTraces::new(self.data, self.language, &self.chosen),
            self.language,
        );
        meter.work += self.descent.sample.packing_work();
        self.tasks.clear();
        None
    }
}
