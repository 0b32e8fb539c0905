//! Translates a formula into a machine's Boolean functions.

use super::diagrams::{Bdd, FALSE, TRUE, Variable};
use super::machine::{Machine, Meaning};
use super::undecided::{Cause, Decided};
use crate::{Binary, Bound, Direction, Formula, Logic, Node, NodeId};

/// A formula in a machine.
pub(super) struct Translation {
    /// Whether the formula holds at a step.
    pub(super) holds: Bdd,
    /// The nodes that are represented by atoms. The atom of a bounded `G` or `H` represents its
    /// negation.
    pub(super) atoms: Vec<(NodeId, Variable)>,
}

impl Machine {
    pub(super) fn translate(&mut self, formula: &Formula) -> Decided<Translation> {
        self.diagrams.spend(4 * formula.nodes().len())?;
        let (mut truths, mut atoms) = (Vec::<Bdd>::new(), Vec::new());
        let modelled = modelled(formula);
        for (id, node) in (0..).zip(formula.nodes()) {
            let mut atom = None;
            let holds = match *node {
                _ if !modelled[id as usize] => FALSE,
                Node::Proposition(ref name) => {
                    self.atom(Meaning::Proposition(name.clone()), &mut atom)?
                }
                Node::Comparison(ref test) => {
                    self.atom(Meaning::Comparison(test.clone()), &mut atom)?
                }
                Node::Predicate(_) | Node::Named(..) => {
                    let part = formula.subformula(id);
                    self.diagrams.spend(4 * part.nodes().len())?;
                    let opaque = self.atom(Meaning::Opaque(part), &mut atom)?;
                    match *node {
                        Node::Named(_, op, a, _) => self.diagrams.ite(
                            truths[a as usize],
                            opaque,
                            (op == Binary::Implies).into(),
                        )?,
                        _ => opaque,
                    }
                }
                _ => {
                    let mut logic =
                        Translator { machine: self, bound: node.bound(), atom: &mut atom };
                    node.apply(&mut logic, |id| Ok(truths[id as usize])).ok_or(Cause::Terms)??
                }
            };
            truths.push(holds);
            atoms.extend(atom.map(|variable| (id, variable)));
        }
        Ok(Translation { holds: truths[formula.root() as usize], atoms })
    }
}

/// For each node, whether the machine has to translate it. A node is skipped if it occurs only
/// inside a predicate or in the body of an `as`.
fn modelled(formula: &Formula) -> Vec<bool> {
    let mut modelled = vec![false; formula.nodes().len()];
    modelled[formula.root() as usize] = true;
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        let count = match node {
            _ if !modelled[id] => 0,
            Node::Predicate(_) | Node::Term(_) => 0,
            Node::Named(..) => 1,
            _ => 2,
        };
        node.operands().take(count).for_each(|operand| modelled[operand as usize] = true);
    }
    modelled
}

/// The [`Logic`] on decision diagrams, for one operator.
struct Translator<'a> {
    machine: &'a mut Machine,
    bound: Option<Bound>,
    /// Receives the atom that represents the operator, if it needs one.
    atom: &'a mut Option<Variable>,
}

impl Logic for Translator<'_> {
    type Truth = Decided<Bdd>;

    fn truth(&mut self) -> Decided<Bdd> {
        Ok(TRUE)
    }

    fn not(&mut self, a: Decided<Bdd>) -> Decided<Bdd> {
        self.machine.diagrams.not(a?)
    }

    fn and(&mut self, a: Decided<Bdd>, b: Decided<Bdd>) -> Decided<Bdd> {
        self.machine.diagrams.and(a?, b?)
    }

    fn or(&mut self, a: Decided<Bdd>, b: Decided<Bdd>) -> Decided<Bdd> {
        self.machine.diagrams.or(a?, b?)
    }

    fn iff(&mut self, a: Decided<Bdd>, b: Decided<Bdd>) -> Decided<Bdd> {
        let differ = self.machine.diagrams.xor(a?, b?);
        self.not(differ)
    }

    fn next(&mut self, direction: Direction, a: Decided<Bdd>) -> Decided<Bdd> {
        self.machine.neighbour(direction, a?)
    }

    fn until(
        &mut self,
        direction: Direction,
        hold: Decided<Bdd>,
        goal: Decided<Bdd>,
    ) -> Decided<Bdd> {
        match self.bound {
            Some(bound) => self.machine.within(direction, bound, hold?, goal?, self.atom),
            None => self.machine.reach(direction, hold?, goal?, None),
        }
    }
}
