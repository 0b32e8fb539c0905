//! Runs the method `search` from start to end.
//!
//! If only the order of events is read, there is one search. With times or attributes there are
//! several passes. In each pass, the scout proposes tests, the search combines their atoms, and the
//! tuner fits the constants of the best results. The next pass looks at the traces that are still
//! misclassified.

use spoor_model::{Binary, Formula, Stop, TraceSet};

use super::answer::{answer, stop_reason};
use super::finalists::Finalists;
use super::meter::{Deadline, Meter};
use super::problem::Problem;
use super::score::FormulaCode;
use super::scout::{Proposal, Scout};
use super::search::{Language, SearchResult, search};
use super::{Error, Leak, Learned, Operators, Options, atoms, capacity, leak, tuning, vote};

/// For each pass but the last, the share of the remaining budget that its search gets.
const EARLY_SHARES: [f64; 2] = [0.1, 0.25];
/// The share of the remaining budget for the search on order alone, which follows the first pass.
const ORDER_SHARE: f64 = 0.4;
/// The shares of the whole budget for the first scan, for a later one, and for evaluating the terms
/// of the proposals that one scan gives.
const FIRST_SCAN: f64 = 0.1;
const LATER_SCAN: f64 = 0.035;
const ADOPTION: f64 = 0.03;
/// The share of the budget for repeating the first scan, if no proposal saved more bits than it
/// cost.
const SECOND_LOOK: f64 = 0.25;
/// The share of the remaining budget for tuning after a pass. If something leaks the label, the
/// search gets only [`WITH_LEAK`], and the rest goes to a search without the leak.
const TUNING: f64 = 0.05;
const WITH_LEAK: f64 = 0.2;
/// The maximum number of proposals taken from the first scan, and from a later scan. A proposal
/// must save [`LEAST_GAIN`] bits, or a third of the label bits if that is less.
const FIRST_PROPOSALS: usize = 16;
const LATER_PROPOSALS: usize = 5;
const LEAST_GAIN: f64 = 7.0;
/// How many finalists are tuned. The atoms of the best [`KEPT`] finalists stay in the search.
const TUNED: usize = 3;
const KEPT: usize = 12;
/// A finalist larger than this was constructed to fit the labels, so its atoms are not informative.
const LARGEST_KEPT: u64 = 100;

struct Passes<'a, 'b> {
    options: &'a Options,
    events: Vec<Formula>,
    /// The atoms other than events that the next search will use.
    proposed: Vec<Formula>,
    /// Whether the events are all that a formula may use.
    is_complete: bool,
    finalists: Finalists,
    meter: &'a mut Meter<'b>,
}

pub(super) fn by_search(
    classes: [&TraceSet; 2],
    options: &Options,
    meter: &mut Meter<'_>,
) -> Result<Learned, Error> {
    let Problem { data, events, narrowed_by } = Problem::new(classes, options, meter)?;
    let must_separate = options.noise == Some(0.0);
    if must_separate && !data.reads.is_open_ended() {
        data.check_separable()?;
    }
    let memory = capacity::spare_memory(options.memory, &data.traces);
    let options = &Options { memory, ..options.clone() };
    let operators = options.operators.clone().unwrap_or_else(Operators::unrestricted);
    meter.work += 20 * data.traces.step_count() as u64;

    let scout = data.reads.is_beyond_order().then(|| Scout::new(&data, options, meter));
    let code =
        FormulaCode::new(events.len()).with_attributes(scout.iter().flat_map(Scout::attributes));
    let is_complete = narrowed_by.is_none() && scout.is_none();
    let finalists = Finalists::new(data, options.noise, code, operators);
    let mut passes =
        Passes { options, events, proposed: Vec::new(), is_complete, finalists, meter };
    let (result, leak) = passes.run(scout.as_ref())?;

    let finalists = passes.finalists;
    let (data, mut ranked) = (&finalists.data, finalists.final_ranking());
    let fits = ranked[0].confusion.errors() <= data.forced_errors;
    if must_separate && !fits {
        data.check_separable()?;
    }
    if !finalists.must_fit && !finalists.is_outcome() && !fits && !meter.budget.is_overdue() {
        let winner = vote::winner(&ranked, data);
        ranked[..=winner].rotate_right(1);
    }
    let stop = stop_reason(result.stop, narrowed_by);
    let mut learned = answer(&ranked, &finalists, options.top, stop, meter.budget);
    // The proof covers the formulae on the order of all the events.
    if fits && narrowed_by.is_none() && atoms::is_plain(&learned.best.formula) {
        let size = learned.best.formula.size();
        learned.none_smaller_than = Some(result.smallest_fit.min(size));
        learned.minimal = result.smallest_fit >= size;
    }
    Ok(Learned { leak, ..learned })
}

impl Passes<'_, '_> {
    fn run(&mut self, scout: Option<&Scout>) -> Result<(SearchResult, Option<Leak>), Error> {
        self.start(scout)?;
        let leaking = leak::leaking_attributes(&self.finalists.data);
        let find_leak = |it: &Self| leak::find(&it.finalists, &leaking);
        for (pass, share) in EARLY_SHARES.into_iter().enumerate() {
            let is_open =
                |it: &Self| it.meter.stop().is_none() && !it.is_solved() && find_leak(it).is_none();
            let Some(scout) = scout.filter(|_| is_open(self)) else { break };
            self.extend(scout);
            self.search(1, self.meter.part(Deadline::END, share))?;
            self.proposed.truncate(FIRST_PROPOSALS / 2);
            self.tune(self.meter.part(Deadline::END, TUNING));
            if pass == 0 && is_open(self) {
                self.search_order(self.meter.part(Deadline::END, ORDER_SHARE))?;
            }
            self.finalists.consider_outcome();
        }
        let leak = find_leak(self);
        let end = self.meter.part(Deadline::END, if leak.is_some() { WITH_LEAK } else { 1.0 });
        if let (Some(scout), None) = (scout, &leak) {
            self.extend(scout);
        }
        let is_tuned = scout.is_some() || !self.proposed.is_empty();
        let share = if is_tuned { 1.0 - TUNING } else { 1.0 };
        let result = self.search(self.options.top, self.meter.part(end, share))?;
        if is_tuned && result.stop != Stop::Cancelled {
            self.tune(end);
        }
        Ok((result, leak))
    }

    /// Adds the first finalists.
    fn start(&mut self, scout: Option<&Scout>) -> Result<(), Error> {
        let from = self.options.from.as_ref().filter(|from| self.finalists.operators.allow(from));
        let first = from.cloned().into_iter().chain(self.events.first().cloned());
        let first = first.chain(leak::leaking_events(&self.finalists.data));
        self.judge(first);
        if let Some(from) = from {
            atoms::add_others(from, &mut self.proposed);
            tuning::tune(
                from,
                &mut self.finalists,
                self.meter,
                self.meter.part(Deadline::END, 0.3),
            );
        }
        if let Some(scout) = scout {
            let mut proposals = scout.propose(self.share(FIRST_SCAN), self.meter);
            if proposals.first().is_none_or(|best| best.net < 0.0) {
                proposals = scout.propose(self.share(SECOND_LOOK), self.meter);
            }
            let rules = self.adopt(proposals, FIRST_PROPOSALS, None);
            let refined = scout.refine(
                &self.finalists.data,
                &rules,
                None,
                self.share(LATER_SCAN),
                self.meter,
            );
            self.adopt(refined, LATER_PROPOSALS, None);
            self.tune(self.meter.part(Deadline::END, TUNING));
        }
        if self.finalists.ranked().is_empty() { Err(Error::NoPropositions) } else { Ok(()) }
    }

    /// Looks for a test to join to the best formula, using only the traces whose verdicts that
    /// could change.
    fn extend(&mut self, scout: &Scout) {
        let rules: Vec<_> =
            self.finalists.ranked().iter().take(TUNED).map(|it| it.formula.clone()).collect();
        let (trunk, confusion) =
            (self.finalists.shortest().formula.clone(), self.finalists.shortest().confusion);
        for (op, errors) in
            [(Binary::And, confusion.false_positives), (Binary::Or, confusion.false_negatives)]
        {
            if errors > 0 && self.meter.stop().is_none() {
                let (among, work) = (Some((&trunk, op == Binary::And)), self.share(LATER_SCAN));
                let proposals = scout.refine(&self.finalists.data, &rules, among, work, self.meter);
                self.adopt(proposals, LATER_PROPOSALS, Some((&trunk, op)));
            }
        }
    }

    /// Scores the best `count` proposals, alone and joined to the formula in `trunk`, and keeps
    /// their atoms. Returns the proposals that were taken.
    fn adopt(
        &mut self,
        proposals: Vec<Proposal>,
        count: usize,
        trunk: Option<(&Formula, Binary)>,
    ) -> Vec<Formula> {
        let labels = &self.finalists.labels;
        let least = LEAST_GAIN.min(labels.plain_bits(labels.all) / 3.0);
        let (end, mut taken) = (self.meter.work + self.share(ADOPTION), Vec::new());
        for Proposal { formula, gain, net, .. } in proposals {
            let work = self.finalists.data.preparation(&formula);
            let is_affordable = self.meter.work + work <= end || taken.len() < 2 && net > 0.0;
            let is_wanted = gain >= least && is_affordable && self.meter.budget.has_time_for(work);
            let (is_needed, mut atoms) =
                (self.events.is_empty() && taken.is_empty(), atoms::of(&formula));
            if taken.len() < count
                && (is_wanted || is_needed)
                && atoms.iter().all(|it| self.finalists.operators.allow(it))
            {
                let joined = trunk.map(|(trunk, op)| trunk.binary(op, &formula));
                // The operators may allow an atom but not the rule around it.
                let atom = atoms.pop().filter(|_| !self.finalists.operators.allow(&formula));
                self.judge(joined.into_iter().chain([formula.clone()]).chain(atom));
                atoms::add_others(&formula, &mut self.proposed);
                taken.push(formula);
            }
        }
        taken
    }

    fn search(&mut self, top: usize, end: Deadline) -> Result<SearchResult, Error> {
        let (atoms, code) = (self.atoms(), self.finalists.code.clone());
        let language = Language::new(&atoms, self.finalists.operators.clone(), code);
        let options = Options { top, ..self.options.clone() };
        search(&language, self.is_complete, &options, &mut self.finalists, self.meter, end)
    }

    /// Runs a separate search on the events alone. A large rule on order would be missed among many
    /// other atoms.
    fn search_order(&mut self, end: Deadline) -> Result<(), Error> {
        let Some(first) = self.events.first().filter(|_| self.events.len() > 1) else {
            return Ok(());
        };
        let noise = self.options.noise.filter(|&rate| rate > 0.0);
        let options = Options { top: 1, noise, minimal: false, ..self.options.clone() };
        let (code, operators) = (&self.finalists.code, &self.finalists.operators);
        let mut own =
            Finalists::new(self.finalists.data.clone(), noise, code.clone(), operators.clone());
        own.judge(vec![first.clone()], self.meter);
        let language = Language::new(&self.events, operators.clone(), code.clone());
        search(&language, false, &options, &mut own, self.meter, end)?;
        self.judge(own.ranked().into_iter().take(KEPT).map(|it| it.formula.clone()));
        Ok(())
    }

    /// The events, the proposed atoms and those of the best finalists.
    fn atoms(&mut self) -> Vec<Formula> {
        let mut others = self.proposed.clone();
        let best =
            self.finalists.ranked().into_iter().filter(|it| it.formula.size() <= LARGEST_KEPT);
        best.take(KEPT).for_each(|it| atoms::add_others(&it.formula, &mut others));
        // `x <= 5` is not `!(x > 5)` at a step without `x`, so the search gets both.
        for related in [atoms::without_fold, atoms::opposite] {
            for atom in Vec::from_iter(others.iter().filter_map(related)) {
                atoms::add_others(&atom, &mut others);
            }
        }
        let (data, meter) = (&mut self.finalists.data, &mut *self.meter);
        others.retain(|it| {
            meter.budget.has_time_for(data.preparation(it)) && data.prepare(it, meter).is_ok()
        });
        [&self.events[..], &others].concat()
    }

    fn judge(&mut self, formulae: impl Iterator<Item = Formula>) {
        let allowed = formulae.filter(|it| self.finalists.operators.allow(it)).collect();
        self.finalists.judge(allowed, self.meter);
    }

    fn tune(&mut self, end: Deadline) {
        tuning::tune_best(TUNED, &mut self.finalists, self.meter, end);
    }

    /// Whether the formula with the shortest description makes no errors.
    fn is_solved(&self) -> bool {
        self.finalists.shortest().confusion.errors() == 0
    }

    /// The work that is this share of the whole budget.
    fn share(&self, share: f64) -> u64 {
        (share * self.meter.budget.total() as f64) as u64
    }
}
