//! Breadth-first search for a shortest trace, with all the states at one depth in one diagram.

use super::Reasoner;
use super::alphabet::Run;
use super::diagrams::{Bdd, FALSE, Role};
use super::machine::Machine;
use super::undecided::{Cause, Decided, Undecided};
use super::witness::Witness;
use crate::{Binary, Formula, Unary, limits};

impl Reasoner {
    /// A shortest trace that satisfies `f`, or `None` if no trace does.
    pub fn witness(&self, f: &Formula) -> Result<Option<Witness>, Undecided> {
        self.counterexample(f, &Formula::constant(false))
    }

    /// A shortest trace that satisfies `f` and not `g`, or `None` if `f` implies `g`.
    pub fn counterexample(&self, f: &Formula, g: &Formula) -> Result<Option<Witness>, Undecided> {
        let mut machine = Machine::new(self);
        let (given, claimed) = (machine.conjuncts(f)?, machine.conjuncts(g)?);
        let runs = machine.refutations(&given, &claimed)?;
        machine.realise(runs, || f.binary(Binary::And, &g.unary(Unary::Not)))
    }

    /// A shortest trace that satisfies exactly one of `f` and `g`, or `None` if they are
    /// equivalent.
    pub fn difference(&self, f: &Formula, g: &Formula) -> Result<Option<Witness>, Undecided> {
        let mut machine = Machine::new(self);
        let (left, right) = (machine.conjuncts(f)?, machine.conjuncts(g)?);
        let mut runs = machine.refutations(&left, &right)?;
        runs.extend(machine.refutations(&right, &left)?);
        machine.realise(runs, || f.binary(Binary::Iff, g).unary(Unary::Not))
    }

    /// The ascending indices of the `parts` that the other parts imply. All of them can be dropped
    /// together. If a limit is reached, returns those found so far.
    pub fn redundant(&self, parts: &[Formula]) -> Vec<usize> {
        let (mut machine, mut redundant) = (Machine::new(self), Vec::new());
        let translated = parts.iter().map(|part| machine.conjuncts(part)).collect();
        let Ok(mut kept): Decided<Vec<_>> = translated else { return redundant };
        // From the right, so that of two equivalent parts the first stays.
        for index in (0..parts.len()).rev() {
            let part = kept.remove(index);
            match machine.refutations(&kept.concat(), &part) {
                Ok(runs) if runs.is_empty() && !kept.is_empty() => redundant.push(index),
                Ok(_) => kept.push(part),
                Err(_) => break,
            }
        }
        redundant.reverse();
        redundant
    }
}

impl Machine {
    pub(super) fn conjuncts(&mut self, f: &Formula) -> Decided<Vec<Bdd>> {
        let ids = f.chain(Binary::And, f.root());
        ids.into_iter().map(|id| Ok(self.translate(&f.subformula(id))?.holds)).collect()
    }

    /// For each of `claimed` that the conjunction of `given` does not imply, a shortest
    /// counterexample.
    pub(super) fn refutations(&mut self, given: &[Bdd], claimed: &[Bdd]) -> Decided<Vec<Run>> {
        let mut runs = Vec::new();
        for &claim in claimed {
            self.diagrams.spend(1 + given.len() / 16)?;
            if !given.contains(&claim) {
                let denial = self.diagrams.not(claim).and_then(|it| self.at_start(it))?;
                runs.extend(self.shortest_of_all(denial, given)?);
            }
        }
        Ok(runs)
    }

    /// A shortest run that satisfies `wanted` and all of `others`. A member of `others` is added
    /// only when a candidate run violates it, so the irrelevant rules of a long list cost almost
    /// nothing.
    fn shortest_of_all(&mut self, mut wanted: Bdd, others: &[Bdd]) -> Decided<Option<Run>> {
        while let Some(run) = self.shortest(wanted)? {
            self.diagrams.spend(others.len())?;
            match others.iter().find(|&&other| !self.diagrams.evaluate(other, |it| run.first[it])) {
                Some(&broken) => wanted = self.diagrams.and(wanted, broken)?,
                None => return Ok(Some(run)),
            }
        }
        Ok(None)
    }

    /// A shortest run at whose first step `wanted` holds.
    pub(super) fn shortest(&mut self, mut wanted: Bdd) -> Decided<Option<Run>> {
        let alphabet = self.alphabet()?;
        let (mut layers, mut seen) = (Vec::new(), FALSE);
        while layers.len() < limits::REASONING_STATES {
            let layer = self.diagrams.and(wanted, alphabet)?;
            layers.push(layer);
            let states = self.rewrite(layer, |_| Role::Any, |_| Role::Keep)?;
            if self.accepts(states) {
                return self.trace_back(&layers).map(Some);
            }
            let before = seen;
            seen = self.diagrams.or(before, states)?;
            if seen == before {
                return Ok(None);
            }
            wanted = self.unfold(states)?;
        }
        Err(Cause::States.into())
    }

    /// Picks a letter in each layer, last layer first, so that the bits about later steps are
    /// always known.
    fn trace_back(&mut self, layers: &[Bdd]) -> Decided<Run> {
        let single_values = self.single_values()?;
        let mut run = Run { letters: Vec::new(), first: vec![false; self.updates().len()] };
        for &layer in layers.iter().rev() {
            self.diagrams.spend(1 + run.first.len() / 2)?;
            if !run.letters.is_empty() {
                let value = |update| self.diagrams.evaluate(update, |it| run.first[it]);
                run.first = self.updates().iter().map(|update| update.is_some_and(value)).collect();
            }
            let letters =
                self.rewrite(layer, |_| Role::Keep, |bit| Role::Replace(run.first[bit].into()))?;
            let preferred = self.diagrams.and(letters, single_values)?;
            let letter = self.diagrams.least(if preferred == FALSE { letters } else { preferred });
            letter.iter().for_each(|&atom| run.first[atom] = true);
            run.letters.push(letter);
        }
        run.letters.reverse();
        Ok(run)
    }
}
