//! Decides whether any formula over the operators distinguishes two traces.
//!
//! With "and" and "or", the sets of steps that formulae can define form a lattice. It is determined
//! by two sets for each step: the smallest that contains the step, and the largest that does not.
//! Every operator distributes over "and" or over "or" in each operand. So applying the operators to
//! just those sets, until a fixed point, reaches every set that any formula can define.

use spoor_model::{Binary, Formula, Layout, NodeId, Packed, TraceSet, Unary};

use super::builder::Builder;
use crate::formula::meter::{Deadline, Meter};

/// The work that one pair may take.
const WORK: u64 = 300_000_000;

pub(super) enum Answer {
    Test(Formula),
    /// No formula distinguishes the traces.
    None,
    GaveUp,
}

#[derive(Clone)]
struct Marked {
    node: NodeId,
    table: Vec<u64>,
}

struct Lattice<'a, 'b> {
    layout: &'a Layout,
    builder: &'a mut Builder<'b>,
    /// The trace and step of each position that matters. The two to be distinguished come first.
    places: Vec<(usize, usize)>,
    mask: Vec<u64>,
    /// For each position, the smallest known set that contains it and the largest that does not.
    bounds: Vec<[Option<Marked>; 2]>,
    has_grown: bool,
    work: u64,
    deadline: Deadline,
}

/// The most bytes that [`distinguish`] holds, on a pair with this many steps in all.
pub(super) fn bytes(steps: usize, from: usize, atoms: usize) -> usize {
    // Each place has two bounds and each atom two literals, and the operands are copies of those.
    let (places, table) = (steps.saturating_sub(2 * from), steps / 8 + 200);
    (6 * places + 7 * atoms) * table
}

/// Looks for a formula that holds at step `from` of the first trace of `pair` and not of the
/// second.
pub(super) fn distinguish(
    pair: &TraceSet,
    from: usize,
    atoms: &[Formula],
    builder: &mut Builder<'_>,
    meter: &mut Meter<'_>,
    deadline: Deadline,
) -> Answer {
    let packed = Packed::new(pair);
    let layout = packed.layout();
    let later = pair
        .iter()
        .flat_map(|trace| (from + 1..trace.len()).map(move |step| (trace.index(), step)));
    let places: Vec<_> = [(0, from), (1, from)].into_iter().chain(later).collect();
    let mut mask = vec![0; layout.words()];
    places.iter().for_each(|&(trace, step)| layout.set(&mut mask, trace, step));

    let mut literals = Vec::new();
    for literal in atoms.iter().flat_map(|atom| [atom.clone(), atom.unary(Unary::Not)]) {
        if meter.is_past(deadline) {
            return Answer::GaveUp;
        }
        let table = packed.table(&literal).expect("a literal has no time bound");
        literals.push(Marked { node: builder.arena.import(&literal), table });
    }
    let bounds = vec![[None, None]; places.len()];
    let mut lattice =
        Lattice { layout, builder, places, mask, bounds, has_grown: false, work: 20_000, deadline };
    let answer = lattice.close(literals, meter).err().unwrap_or(Answer::None);
    meter.work += lattice.work;
    answer
}

impl Lattice<'_, '_> {
    /// Computes the closure. It returns early, with the answer as `Err`, when it finds a test or
    /// gives up.
    fn close(&mut self, literals: Vec<Marked>, meter: &Meter<'_>) -> Result<(), Answer> {
        let operators = self.builder.operators;
        let mut operands = literals;
        if let [atom, negation, ..] = &operands[..] {
            let constants = [Binary::And, Binary::Or].map(|op| self.connect(op, atom, negation));
            operands.extend(constants);
        }
        let first = operands.clone();
        first.iter().try_for_each(|literal| self.add(literal.clone(), meter))?;
        loop {
            let is_first = operands.len() == first.len();
            self.has_grown = false;
            for operand in &operands {
                for &op in &operators.unary {
                    let mut table = operand.table.clone();
                    self.layout.unary(op, &operand.table, &mut table);
                    let node = self.builder.arena.unary(op, operand.node);
                    self.add(Marked { node, table }, meter)?;
                }
            }
            // There are many pairs, so binary operators wait until the unary operators add nothing.
            let binary =
                operators.binary.iter().filter(|op| !matches!(op, Binary::And | Binary::Or));
            for &op in binary.take(if self.has_grown { 0 } else { usize::MAX }) {
                for (left, right) in
                    operands.iter().flat_map(|left| operands.iter().map(move |right| (left, right)))
                {
                    let mut table = left.table.clone();
                    self.layout.binary(op, &left.table, &right.table, &mut table);
                    let node = self.builder.arena.binary(op, left.node, right.node);
                    self.add(Marked { node, table }, meter)?;
                }
            }
            let mut seen: hashbrown::HashSet<_> =
                first.iter().map(|literal| &literal.table).collect();
            let bounds =
                self.bounds.iter().flatten().flatten().filter(|bound| seen.insert(&bound.table));
            operands = first.iter().chain(bounds).cloned().collect();
            let has_new_operands = is_first && operands.len() > first.len();
            if !self.has_grown && !has_new_operands {
                return Ok(());
            }
        }
    }

    fn add(&mut self, new: Marked, meter: &Meter<'_>) -> Result<(), Answer> {
        let has = |(trace, step): (usize, usize)| self.layout.get(&new.table, trace, step);
        if has(self.places[0]) && !has(self.places[1]) {
            return Err(Answer::Test(self.builder.arena.extract(new.node)));
        }
        self.work += 300 + (self.places.len() * (4 + self.mask.len())) as u64;
        if self.work > WORK || meter.would_pass(self.deadline, self.work) {
            return Err(Answer::GaveUp);
        }
        for at in 0..self.places.len() {
            let lacks = !self.layout.get(&new.table, self.places[at].0, self.places[at].1);
            // Whether `a` bounds the place at least as tightly as `b`.
            let is_tighter = |a: &Marked, b: &Marked| {
                let (inner, outer) = if lacks { (b, a) } else { (a, b) };
                (inner.table.iter().zip(&outer.table).zip(&self.mask))
                    .all(|((inner, outer), mask)| inner & !outer & mask == 0)
            };
            let bound = match &self.bounds[at][usize::from(lacks)] {
                Some(old) if is_tighter(old, &new) => continue,
                Some(old) if !is_tighter(&new, old) => {
                    self.connect(if lacks { Binary::Or } else { Binary::And }, &old.clone(), &new)
                }
                _ => new.clone(),
            };
            self.bounds[at][usize::from(lacks)] = Some(bound);
            self.has_grown = true;
        }
        Ok(())
    }

    fn connect(&mut self, op: Binary, left: &Marked, right: &Marked) -> Marked {
        let mut table = left.table.clone();
        self.layout.binary(op, &left.table, &right.table, &mut table);
        Marked { node: self.builder.connect(op, left.node, right.node), table }
    }
}
