//! Finds the simplest equivalent of each small part of a formula.
//!
//! Searches stop at whichever of many equivalent formulae they meet first, such as
//! `F grant U G !req`. Enumeration over a part's own atoms finds `G(!req | F grant)`.

use spoor_model::rng::Rng;
use spoor_model::{Arena, Formula, Node, NodeId, TraceSet, Unary};

use super::bank::Bank;
use super::packed_traces::PackedTraces;
use super::term::Language;
use crate::formula::atoms;
use crate::formula::meter::{Deadline, Meter};

/// The maximum number of atoms in a part. Formulae of over [`LARGEST`] nodes are not restated.
const ATOMS: usize = 3;
const LARGEST: u64 = 60;
/// The number of random traces on which two parts must agree at every step.
const TRIALS: usize = 100;
/// The maximum work for enumerating one size for one part.
const SIZE_WORK: u64 = 4_000_000;

/// A formula that probably means the same as `formula` on traces whose steps are like those of
/// `traces`.
pub(super) fn restate(
    formula: &Formula,
    language: &Language,
    traces: &TraceSet,
    meter: &mut Meter<'_>,
    end: Deadline,
) -> Option<Formula> {
    let whole = language.term(formula).filter(|_| formula.size() <= LARGEST)?;
    let (formula, mut arena) = (language.formula(&whole), Arena::new());
    let mut pending = vec![formula.root()];
    let mut restated: Vec<(NodeId, NodeId)> = Vec::new();
    while let Some(id) = pending.pop().filter(|_| !meter.is_past(end)) {
        let part = formula.subformula(id);
        let atoms = atoms::of(&part);
        let plainest = match atoms.len() {
            1..=ATOMS if part.size() > 2 => plainest(&part, &atoms, language, traces, meter, end),
            _ => None,
        };
        match plainest {
            Some(plainest) => restated.push((id, arena.import(&plainest))),
            None => {
                pending.extend(formula[id].operands().filter(|_| !atoms::is_atom(&formula[id])))
            }
        }
    }
    let stand_in = |node: &Node| restated.iter().find(|(id, _)| formula[*id] == *node);
    let root = arena.substitute(&formula, |node| stand_in(node).map(|&(_, new)| new));
    Some(arena.extract(root))
}

/// The formula with the fewest nodes and then bits that agrees with `part`, if it is small enough.
fn plainest(
    part: &Formula,
    atoms: &[Formula],
    language: &Language,
    traces: &TraceSet,
    meter: &mut Meter<'_>,
    end: Deadline,
) -> Option<Formula> {
    // The trial traces name the atoms by number.
    let numbers: Vec<_> = (0..atoms.len()).map(|atom| atom.to_string()).collect();
    let stand_ins: Vec<_> = numbers.iter().map(|name| Formula::proposition(name)).collect();
    let (own, numbered) = (language.over(atoms), language.over(&stand_ins));
    let (steps, mut rng) = (kinds_of_step(atoms, traces), Rng::new(0));
    meter.work += 50_000 + 10 * traces.step_count() as u64;
    let trials = TraceSet::from_steps((0..TRIALS).map(|_| {
        let (usual, length) = (rng.pick(&steps), 1 + rng.below(8));
        let step = |_| if rng.chance(0.3) { usual } else { rng.pick(&steps) };
        let names =
            |step: usize| (0..).zip(&numbers).filter(move |(atom, _)| step >> atom & 1 == 1);
        (0..length).map(step).map(|step| names(step).map(|(_, name)| name)).collect::<Vec<_>>()
    }));
    let sample = PackedTraces::of(&trials, &[true; TRIALS], &numbered);
    let term = own.term(part)?;
    let table = sample.evaluate(&term).split_off((term.len() - 1) * sample.words());
    let mut bank = Bank::new(&sample, &numbered, 0..numbered.literals.len() as u32);
    loop {
        if let Some(id) = bank.tables.find(&table) {
            let found = bank.term(id);
            let is_plainer = (found.len(), own.bits(&found)) < (term.len(), own.bits(&term));
            return Some(if is_plainer { own.formula(&found) } else { part.clone() });
        }
        let candidates = bank.candidates(&numbered, u32::MAX) as u64;
        let is_affordable =
            candidates * Bank::candidate_work(&sample) <= meter.left(end).min(SIZE_WORK);
        if !is_affordable || !bank.grow(&sample, &numbered, u32::MAX, meter, end) {
            return None;
        }
    }
}

/// The combinations of the atoms that hold at some step, each as a bit set.
fn kinds_of_step(atoms: &[Formula], traces: &TraceSet) -> Vec<usize> {
    let somewhere = |kind: usize| {
        let literal = |(at, atom): (usize, &Formula)| match kind >> at & 1 {
            1 => atom.clone(),
            _ => atom.unary(Unary::Not),
        };
        let literals: Vec<_> = atoms.iter().enumerate().map(literal).collect();
        Formula::all(&literals).unary(Unary::Eventually)
    };
    let tests: Vec<_> = (0..1 << atoms.len()).map(somewhere).collect();
    let verdicts = traces.verdicts_of_each(&tests).expect("there is no time bound");
    (0..tests.len()).filter(|&kind| verdicts[kind].contains(&true)).collect()
}
