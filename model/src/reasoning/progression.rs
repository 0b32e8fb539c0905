//! A formula's deterministic automaton, built lazily as steps are read.

use hashbrown::HashMap;

use super::diagrams::{Bdd, FALSE, Role, Variable};
use super::machine::{Machine, Meaning};
use super::undecided::Decided;

/// The atoms that are not false at a step, sorted. Each is true, or `None` if its value is unknown.
pub(super) type Valuation = Vec<(Variable, Option<bool>)>;

pub(super) struct Progression {
    pub(super) machine: Machine,
    events: HashMap<String, Variable>,
    ids: HashMap<Valuation, usize>,
    /// For each valuation, the role of each variable once the step is known.
    roles: Vec<Vec<Role>>,
    moves: HashMap<(Bdd, usize), Bdd>,
}

impl Progression {
    /// No more formulae can be added to `machine` after this.
    pub(super) fn new(machine: Machine) -> Self {
        let events = machine.atoms().filter_map(|(atom, meaning)| match meaning {
            Meaning::Proposition(name) => Some((name.to_string(), atom)),
            _ => None,
        });
        let events = events.collect();
        Self { machine, events, ids: HashMap::new(), roles: Vec::new(), moves: HashMap::new() }
    }

    /// The valuation of a step with these propositions.
    pub(super) fn read<'a>(&self, names: impl Iterator<Item = &'a str>) -> Valuation {
        names.filter_map(|name| Some((*self.events.get(name)?, Some(true)))).collect()
    }

    /// Interns a valuation, and returns its id for [`Self::advance`].
    pub(super) fn number(&mut self, mut valuation: Valuation) -> Decided<usize> {
        valuation.sort_unstable();
        if let Some(&id) = self.ids.get(&valuation) {
            return Ok(id);
        }
        let updates = self.machine.updates().to_vec();
        self.machine.diagrams.spend(4 * updates.len())?;
        let mut atoms = vec![Role::Replace(FALSE); updates.len()];
        let memories = self.machine.atoms().filter(|(_, meaning)| meaning.is_memory());
        memories.for_each(|(memory, _)| atoms[memory] = Role::Keep);
        for &(atom, value) in &valuation {
            atoms[atom] = value.map_or(Role::Keep, |value| Role::Replace(value.into()));
        }
        let role = |update: &Option<Bdd>| match *update {
            Some(update) => {
                self.machine.rewrite(update, |atom| atoms[atom], |_| Role::Keep).map(Role::Replace)
            }
            None => Ok(Role::Keep),
        };
        let roles = updates.iter().map(role).collect::<Decided<_>>()?;
        self.ids.insert(valuation, self.roles.len());
        self.roles.push(roles);
        Ok(self.roles.len() - 1)
    }

    /// The state after a step. If an atom is unknown, this is the union of both outcomes.
    pub(super) fn advance(&mut self, state: Bdd, valuation: usize) -> Decided<Bdd> {
        if let Some(&next) = self.moves.get(&(state, valuation)) {
            return Ok(next);
        }
        self.machine.diagrams.spend(8)?;
        let next = self.machine.diagrams.rewrite(state, |bit| self.roles[valuation][bit])?;
        let next = self.machine.rewrite(next, |_| Role::Any, |_| Role::Keep)?;
        self.moves.insert((state, valuation), next);
        Ok(next)
    }
}
