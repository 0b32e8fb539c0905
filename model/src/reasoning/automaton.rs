//! A formula's minimal deterministic automaton, with a formula on each edge.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Reasoner;
use super::diagrams::{Bdd, FALSE, Role, Variable};
use super::machine::{Machine, Meaning};
use super::undecided::{Cause, Decided, Undecided};
use crate::{Arena, Binary, Formula, Node, NodeId, Unary, limits};

/// A deterministic automaton that accepts exactly the traces that satisfy a formula. Each step
/// matches exactly one of the edges out of a state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaAutomaton {
    pub start: usize,
    /// In breadth-first order.
    pub states: Vec<State>,
    /// In order of source, then of target.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Whether a trace that ends here satisfies the formula.
    pub accepting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// The steps that take this edge. It has no temporal operators.
    pub guard: Formula,
}

/// Whether a state accepts, and for each target the letters that lead there.
type Row = (bool, BTreeMap<usize, Bdd>);

impl Reasoner {
    /// The minimal automaton of `f`, which must have no time bounds and no terms.
    pub fn automaton(&self, f: &Formula) -> Result<FormulaAutomaton, Undecided> {
        let mut machine = Machine::new(self);
        let holds = machine.translate(f)?.holds;
        if let Some(cause) = machine.obstacle() {
            return Err(cause.into());
        }
        let rows = machine.explore(holds).and_then(|rows| machine.minimise(&rows))?;
        let mut automaton = FormulaAutomaton { start: 0, states: Vec::new(), edges: Vec::new() };
        for (from, (accepting, targets)) in rows.into_iter().enumerate() {
            automaton.states.push(State { accepting });
            for (to, letters) in targets {
                automaton.edges.push(Edge { from, to, guard: machine.guard(letters)? });
            }
        }
        Ok(automaton)
    }
}

impl Machine {
    fn explore(&mut self, holds: Bdd) -> Decided<Vec<Row>> {
        // The start state accepts if the empty trace satisfies the formula. There, every atom and
        // bit is false.
        let first = self.at_start(holds).and_then(|first| self.without_memories(first))?;
        let mut unfolded = vec![(self.accepts(holds), first)];
        let (mut rows, mut ids) = (Vec::new(), HashMap::new());
        while let Some(&(accepting, step)) = unfolded.get(rows.len()) {
            let (mut targets, mut unseen) = (BTreeMap::new(), self.alphabet()?);
            while unseen != FALSE {
                let letter = self.diagrams.least(unseen);
                let value = |atom| Role::Replace(letter.binary_search(&atom).is_ok().into());
                let next = self.rewrite(step, value, |_| Role::Keep)?;
                let differs = self.diagrams.xor(step, next)?;
                let elsewhere = self.rewrite(differs, |_| Role::Keep, |_| Role::Any)?;
                let id = *ids.entry(next).or_insert(unfolded.len());
                if id == unfolded.len() {
                    let step = self.unfold(next).and_then(|step| self.without_memories(step))?;
                    unfolded.push((self.accepts(next), step));
                }
                self.diagrams.spend(16)?;
                targets.insert(id, self.diagrams.minus(unseen, elsewhere)?);
                unseen = self.diagrams.and(unseen, elsewhere)?;
            }
            if unfolded.len() > limits::REASONING_STATES {
                return Err(Cause::States.into());
            }
            rows.push((accepting, targets));
        }
        Ok(rows)
    }

    /// Moore's refinement: states stay in one class while the same letters lead to the same
    /// classes.
    fn minimise(&mut self, rows: &[Row]) -> Decided<Vec<Row>> {
        let mut classes = vec![0; rows.len()];
        loop {
            let (mut merged, mut ids, mut refined) = (Vec::new(), HashMap::new(), Vec::new());
            for (accepting, targets) in rows {
                self.diagrams.spend(8 + 2 * targets.len())?;
                let mut by_class = BTreeMap::new();
                for (&target, &letters) in targets {
                    let all = by_class.entry(classes[target]).or_insert(FALSE);
                    *all = self.diagrams.or(*all, letters)?;
                }
                refined.push(*ids.entry((*accepting, by_class)).or_insert_with_key(|row| {
                    merged.push(row.clone());
                    merged.len() - 1
                }));
            }
            if refined == classes {
                return Ok(merged);
            }
            classes = refined;
        }
    }

    /// A formula in disjunctive normal form for `letters`. Impossible letters are treated as
    /// don't-cares.
    fn guard(&mut self, letters: Bdd) -> Decided<Formula> {
        let forbidden = self.alphabet().and_then(|all| self.diagrams.minus(all, letters))?;
        let (mut terms, mut uncovered) = (Vec::new(), letters);
        while uncovered != FALSE {
            let letter = self.diagrams.least(uncovered);
            let mut term: Vec<_> =
                self.atoms().map(|(atom, _)| (atom, letter.contains(&atom))).collect();
            // Negated atoms are dropped first: `a` reads better than `!b & !c`.
            let mut by_worth = term.clone();
            by_worth.sort_by_key(|&(_, value)| value);
            for literal in by_worth {
                self.diagrams.spend(term.len())?;
                let wider = self.diagrams.cube(term.iter().copied().filter(|&it| it != literal))?;
                if self.diagrams.and(wider, forbidden)? == FALSE {
                    term.retain(|&it| it != literal);
                }
            }
            let covered = self.diagrams.cube(term.iter().copied())?;
            uncovered = self.diagrams.minus(uncovered, covered)?;
            terms.push(term);
        }
        terms.sort();
        Ok(self.spell(&terms))
    }

    fn spell(&self, terms: &[Vec<(Variable, bool)>]) -> Formula {
        let mut arena = Arena::new();
        let mut atoms: HashMap<Variable, NodeId> = HashMap::new();
        for (atom, meaning) in self.atoms() {
            match meaning {
                Meaning::Proposition(name) => atoms.insert(atom, arena.proposition(name)),
                Meaning::Comparison(test) => {
                    atoms.insert(atom, arena.add(Node::Comparison(test.clone())))
                }
                _ => None,
            };
        }
        let join = |arena: &mut Arena, op, parts: Vec<NodeId>| {
            let joined = parts.into_iter().reduce(|left, right| arena.binary(op, left, right));
            joined.unwrap_or_else(|| arena.add(Node::True))
        };
        let mut conjunctions = Vec::new();
        for term in terms {
            let literal = |&(atom, value): &(Variable, bool)| {
                if value { atoms[&atom] } else { arena.unary(Unary::Not, atoms[&atom]) }
            };
            let literals = term.iter().map(literal).collect();
            conjunctions.push(join(&mut arena, Binary::And, literals));
        }
        let root = join(&mut arena, Binary::Or, conjunctions);
        arena.extract(root)
    }
}
