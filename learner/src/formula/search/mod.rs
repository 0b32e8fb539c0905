//! The searches for a formula, and how they share the budget.
//!
//! The [`Prover`] searches exhaustively for a smallest formula that fits. Alongside it, a [`Round`]
//! runs enumeration, rewriting, pattern growing and Boolean set cover on a sample. Each stage of
//! the [`plan`] has one round on the whole problem, seeded by the previous round and by [`detours`]
//! into subproblems.

mod bank;
mod context;
mod cover;
mod descend;
mod detours;
mod focus;
mod packed_traces;
mod patterns;
mod plan;
mod pool;
mod prover;
mod reach;
mod restate;
mod rewrite;
mod round;
mod site;
mod tables;
mod term;

use context::Checkpoints;
use packed_traces::PackedTraces;
use prover::Prover;
use round::Round;
use site::Scorer;
use spoor_model::rng::Rng;
use spoor_model::{Binary, Stop};
pub(super) use term::Language;
use term::Term;

use super::capacity::{self, FIRST_STEPS};
use super::data::Data;
use super::finalists::Finalists;
use super::meter::{Deadline, Meter};
use super::separate::{Limits, separate};
use super::{Error, Options, atoms};
use crate::work;

/// The work that the prover does before any other search starts. Most small problems end there.
const HEAD_START: u64 = 20_000_000;
/// If a formula has to fit and none was found after this share of the budget, one is constructed.
const PATIENCE: f64 = 0.1;
/// The maximum work for constructing such a formula, unless the user asked for no errors.
const FITTING_WORK: u64 = 500_000_000;

/// What is known when the search ends.
pub(super) struct SearchResult {
    /// A proven lower bound on the size of a formula that makes only the unavoidable errors.
    pub smallest_fit: u64,
    pub stop: Stop,
}

struct Search<'a, 'b> {
    data: &'a Data,
    language: &'a Language,
    /// Whether the language has every atom that a formula may use.
    is_complete: bool,
    options: &'a Options,
    finalists: &'a mut Finalists,
    meter: &'a mut Meter<'b>,
    deadline: Deadline,
    prover: Prover<'a>,
    prover_work: u64,
    rng: Rng,
    /// The indices of all traces, shuffled.
    order: Vec<usize>,
    /// The formulae that the next round on the whole problem starts from.
    seeds: Vec<Term>,
    /// Whether the memory cap ended the latest attempt to build a formula that fits.
    lacks_memory_to_fit: bool,
}

/// Adds what the searches find before `deadline` to `finalists`, whose members are the seeds.
pub(super) fn search(
    language: &Language,
    is_complete: bool,
    options: &Options,
    finalists: &mut Finalists,
    meter: &mut Meter<'_>,
    deadline: Deadline,
) -> Result<SearchResult, Error> {
    let data = &finalists.data.clone();
    // The language has only some of the possible non-plain atoms, so no proof could cover those.
    let events: Vec<_> = language.atoms().filter(|atom| atoms::is_plain(atom)).cloned().collect();
    let plain = (1..language.atoms).contains(&events.len()).then(|| language.over(&events));
    let prover = Prover::new(data, plain.as_ref().unwrap_or(language), options.memory / 2);
    let (mut rng, mut order) = (Rng::new(options.seed), Vec::from_iter(0..data.traces.len()));
    rng.shuffle(&mut order);
    let known = finalists.ranked().into_iter().take(20);
    let seeds = known.filter_map(|finalist| language.term(&finalist.formula)).collect();
    let mut search = Search {
        data,
        language,
        is_complete,
        options,
        finalists,
        meter,
        deadline,
        prover,
        prover_work: 0,
        rng,
        order,
        seeds,
        lacks_memory_to_fit: false,
    };
    if options.top > 1 {
        search.deadline = search.meter.part(deadline, 0.75);
    }
    let is_exhausted = search.run()?;
    // Limits the search for alternatives, so that a quickly solved problem returns quickly.
    let end = search.meter.after(deadline, search.meter.work.max(5 * HEAD_START));
    search.rivals(options.top - 1, end);
    let stop = match search.meter.stop() {
        _ if search.is_proven() && !search.meter.budget.is_cancelled() => Stop::Finished,
        None | Some(Stop::Budget)
            if search.lacks_memory_to_fit && search.finalists.fitting_size().is_none() =>
        {
            Stop::Memory
        }
        Some(stop) => stop,
        None if is_exhausted => search.prover.stuck.unwrap_or(Stop::Finished),
        None => search.meter.limit(),
    };
    Ok(SearchResult { smallest_fit: search.prover.size as u64, stop })
}

impl Search<'_, '_> {
    /// Runs the stages. Returns whether the search ran out of things to try.
    fn run(&mut self) -> Result<bool, Error> {
        let share = if self.options.minimal { 0.1 } else { 0.02 };
        self.prove_until(self.meter.after(self.meter.part(self.deadline, share), HEAD_START));
        let (literals, work) = (self.language.literals.len(), self.meter.left(self.deadline));
        let most_steps = capacity::steps_in_memory(self.options.memory, literals)
            .min(capacity::steps_in_budget(work, literals, self.language.step_work()));
        let patience = self.meter.part(self.deadline, PATIENCE);
        let (mut chosen, mut is_exhausted) = (Vec::new(), false);
        let stages = plan::stages(self.data, work, most_steps);
        for (number, plan::Stage { share, steps }) in stages.into_iter().enumerate() {
            // The first stage gives a first answer, so it runs even if the budget is already spent.
            let is_late = number > 0 && self.meter.is_past(self.deadline);
            if self.is_proven() || is_late || self.meter.budget.is_cancelled() {
                break;
            }
            let end = self.meter.part(self.deadline, share);
            self.focus(self.meter.part(end, 0.3));
            for op in [Binary::And, Binary::Or].into_iter().filter(|_| number > 0) {
                self.extend(op, self.meter.part(end, 0.15));
            }
            if self.meter.is_past(patience) {
                self.force_fit()?;
            }
            if number > 0 && self.meter.budget.stop(0).is_some() {
                break;
            }
            chosen = self.choose(chosen, steps);
            let can_polish = atoms::of(&self.finalists.best().formula).len() < self.language.atoms;
            let share = if can_polish { 0.93 } else { 1.0 };
            is_exhausted = self.round(&chosen, self.meter.part(end, share), false);
            self.polish(end);
            self.restate();
        }
        self.force_fit()?;
        if self.finalists.must_fit || self.finalists.fitting_size().is_some() {
            self.prove_until(self.deadline);
        }
        if self.is_proven() && !self.meter.is_past(self.deadline) {
            self.final_round();
        }
        Ok(is_exhausted)
    }

    /// Tries to restate the best formula more simply. This may run a little past the deadline, so
    /// that the last formula found is restated too.
    fn restate(&mut self) {
        let some = self.data.balanced(self.order.iter().copied(), |_, steps| steps >= FIRST_STEPS);
        let (best, traces) = (&self.finalists.best().formula, self.data.traces.select(some));
        let end =
            self.meter.after(Deadline::NEVER, (self.meter.work / 10).clamp(500_000, 15_000_000));
        let restated = restate::restate(best, self.language, &traces, self.meter, end);
        self.seeds.extend(restated.as_ref().and_then(|formula| self.language.term(formula)));
        self.finalists.judge(restated.into_iter().collect(), self.meter);
    }

    /// Runs one more round after a proof, since a formula can still win by being more readable, or
    /// by being smaller with few errors.
    fn final_round(&mut self) {
        let is_settled = self.options.noise == Some(0.0) && self.options.top == 1;
        let work = match is_settled {
            true => 100_000 + self.prover_work / 10,
            false => 2_000_000 + (3 * self.prover_work).min(10 * HEAD_START),
        };
        let steps = ((work / 20) as usize).min(FIRST_STEPS);
        let chosen = self.data.balanced(self.order.iter().copied(), |_, so_far| so_far >= steps);
        self.seeds.extend(self.language.term(&self.finalists.best().formula));
        self.round(&chosen, self.meter.after(self.deadline, work), true);
        self.restate();
    }

    fn is_over(&self, end: Deadline) -> bool {
        self.meter.is_past(end) || self.is_proven()
    }

    fn is_proven(&self) -> bool {
        self.finalists.fitting_size().is_some_and(|size| size <= self.prover.size as u64)
    }

    fn prove_until(&mut self, end: Deadline) {
        while self.prove() && !self.meter.is_past(end) {}
    }

    /// Runs one step of the prover. Returns whether it had anything to do.
    fn prove(&mut self) -> bool {
        if self.prover.stuck.is_some() || self.is_proven() {
            return false;
        }
        let before = self.meter.work;
        if let Some(formula) = self.prover.step(self.meter, self.deadline) {
            self.finalists.judge(vec![formula], self.meter);
        }
        self.prover_work += self.meter.work - before;
        true
    }

    /// The ratio of the prover's work to the other searches' work. It is higher when a proof is
    /// near.
    fn prover_share(&self) -> f64 {
        match self.finalists.fitting_size() {
            Some(_) if self.options.minimal => 8.0,
            Some(size) if size <= self.prover.size as u64 + 3 => 1.0,
            _ if self.options.minimal => 1.0,
            _ if self.finalists.must_fit => 0.1,
            _ => 0.0,
        }
    }

    /// Chooses a sample of about this many steps, with balanced classes. It takes the `last`
    /// sample, the best formula's mistakes if it must not make any, and then random traces.
    fn choose(&mut self, last: Vec<usize>, steps: usize) -> Vec<usize> {
        let mut is_urgent = vec![false; self.order.len()];
        last.into_iter().for_each(|trace| is_urgent[trace] = true);
        if self.finalists.must_fit {
            let verdicts = self.data.traces.verdicts(&self.finalists.shortest().formula);
            let verdicts = verdicts.expect("it was evaluated before");
            self.data
                .mistakes(&verdicts)
                .take(steps / 200)
                .for_each(|trace| is_urgent[trace] = true);
        }
        let (urgent, rest): (Vec<_>, Vec<_>) =
            self.order.iter().partition(|&&trace| is_urgent[trace]);
        let mut chosen =
            self.data.balanced(urgent.into_iter().chain(rest), |_, so_far| so_far >= steps);
        self.rng.shuffle(&mut chosen);
        chosen
    }

    fn open_round<'l>(
        &mut self,
        language: &'l Language,
        sample: PackedTraces,
        seeds: Vec<Term>,
        end: Deadline,
    ) -> Round<'l> {
        self.meter.work +=
            sample.packing_work() + 3 * language.literals.len() as u64 * sample.term_work(2);
        let code = self.finalists.labels.over(sample.counts).cached();
        let scorer = Scorer { language, checkpoints: Checkpoints::new(&sample, code), sample };
        let (memory, rng) = (self.options.memory / 2, Rng::new(self.rng.bits()));
        let mut round = Round::new(scorer, self.finalists.must_fit, &seeds, memory, rng);
        round.open(seeds, self.meter, end);
        round
    }

    /// Runs a round on the whole problem, alternating with the prover. Returns whether the round
    /// ran out of things to try.
    fn round(&mut self, chosen: &[usize], end: Deadline, is_final_round: bool) -> bool {
        let (sample, seeds) =
            (PackedTraces::new(self.data, self.language, chosen), std::mem::take(&mut self.seeds));
        let mut round = self.open_round(self.language, sample, seeds, end);

        // Scoring on all the data comes out of this round's budget, and must not dominate it.
        let judging = work::operators(15, &self.data.traces)
            .max(self.data.work(&self.finalists.best().formula));
        let leaders = (self.meter.left(end) / 20 / judging).clamp(4, 150) as usize;
        let (mut judged, mut judged_at, mut is_exhausted) = (Term::new(), 0, false);
        while !self.meter.is_past(end) && (is_final_round || !self.is_proven()) && !is_exhausted {
            if let Some(best) = round.pool.best().filter(|best| best.term != judged)
                && (judged.is_empty() || self.meter.work > judged_at + 20 * judging)
            {
                (judged, judged_at) = (best.term.clone(), self.meter.work);
                self.finalists.judge(vec![self.language.formula(&judged)], self.meter);
            }
            let is_behind = (self.prover_work as f64)
                < self.prover_share() * (self.meter.work - self.prover_work) as f64;
            is_exhausted = !(is_behind && self.prove() || round.step(self.meter, end));
            self.finalists.report(self.meter);
        }

        let top = self.options.top.min(50);
        self.seeds = round
            .pool
            .leaders((2 * top).max(8))
            .take(leaders.max(10 * top).max(100))
            .cloned()
            .collect();
        let others = if top > 1 { round.same_as_best(20 * top) } else { Vec::new() };
        let terms = self.seeds.iter().take(leaders.max(10 * top)).chain(&others);
        self.finalists.judge(terms.map(|term| self.language.formula(term)).collect(), self.meter);
        is_exhausted
    }

    /// Constructs a formula that fits every label, if one is required and no finalist does.
    fn force_fit(&mut self) -> Result<(), Error> {
        let is_hopeless = self.data.twins.is_some() && self.data.reads.is_open_ended();
        if !self.finalists.must_fit || self.finalists.fitting_size().is_some() || is_hopeless {
            return Ok(());
        }
        let start = self.finalists.best().formula.clone();
        // If the user asked for no errors, the work budget does not limit this.
        let is_asked_for = self.options.noise == Some(0.0);
        let work = if is_asked_for { u64::MAX } else { FITTING_WORK };
        let mut limits =
            Limits::new(self.meter.after(Deadline::NEVER, work), self.options.memory / 2);
        let built = separate(self.data, &self.language.operators, &start, self.meter, &mut limits);
        self.lacks_memory_to_fit = limits.is_memory_reached;
        let built = match built {
            Ok(None) if self.prover.stuck == Some(Stop::Finished) && self.is_complete => {
                Err(Error::NoFormula)
            }
            built => built,
        };
        let formula =
            if is_asked_for && !self.data.is_partial { built? } else { built.unwrap_or(None) };
        self.seeds.extend(formula.as_ref().and_then(|formula| self.language.term(formula)));
        self.finalists.judge(formula.into_iter().collect(), self.meter);
        Ok(())
    }
}
