//! Formulae with parameters.

use spoor_model::reasoning::Reasoner;
use spoor_model::{Arena, Binary, Formula, Node, NodeId, Unary};

use super::response::Response;

/// A formula whose parameters the miner fills with events.
#[derive(Clone, Debug)]
pub struct Template {
    pub(super) name: String,
    pub(super) parameters: Vec<String>,
    formula: Formula,
    trigger: Option<Formula>,
}

/// The two nodes that classify a trace as held or broken. If neither holds, the trace is vacuous.
#[derive(Clone, Copy)]
pub(super) struct Outcomes {
    /// The rule fires and holds.
    pub(super) held: NodeId,
    pub(super) broken: NodeId,
}

impl Template {
    /// Makes a template. `parameters` are the propositions that the arguments replace. The rule
    /// fires at the steps where `trigger` holds; without a trigger, it fires in every trace.
    pub fn new(
        name: &str,
        parameters: Vec<String>,
        formula: Formula,
        trigger: Option<Formula>,
    ) -> Self {
        Self { name: name.into(), parameters, formula, trigger }
    }

    pub(super) fn arity(&self) -> usize {
        self.parameters.len()
    }

    /// The index of the parameter that `node` is.
    pub(super) fn parameter(&self, node: &Node) -> Option<usize> {
        let Node::Proposition(name) = node else { return None };
        self.parameters.iter().position(|parameter| **parameter == **name)
    }

    /// The nodes of the template's formula and trigger.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.trigger.iter().chain([&self.formula]).flat_map(Formula::nodes)
    }

    /// The events that the template mentions by name, as opposed to its parameters.
    pub(super) fn constants(&self) -> impl Iterator<Item = &str> {
        self.nodes().filter(|node| self.parameter(node).is_none()).filter_map(|node| match node {
            Node::Proposition(name) => Some(&**name),
            _ => None,
        })
    }

    /// Whether the template only forbids some order of its events: it holds if any of them is
    /// absent, and it can hold when all occur.
    pub(super) fn only_forbids_order(&self) -> bool {
        let reasoner = Reasoner::quick();
        let occurs = |name: &String| Formula::proposition(name).unary(Unary::Eventually);
        let all_occur = Formula::all(&self.parameters.iter().map(occurs).collect::<Vec<_>>());
        matches!(reasoner.counterexample(&all_occur.unary(Unary::Not), &self.formula), Ok(None))
            && matches!(reasoner.witness(&Formula::all([&all_occur, &self.formula])), Ok(Some(_)))
    }

    /// Whether the template's instances can have a deadline.
    pub(super) fn asks_for_response(&self) -> bool {
        Response::find(&self.formula).is_some()
    }

    /// The template's formula and trigger, with these events as arguments.
    pub(super) fn instantiate(&self, events: &[impl AsRef<str>]) -> (Formula, Option<Formula>) {
        let mut arena = Arena::new();
        let (formula, trigger) = self.import(&mut arena, events);
        (arena.extract(formula), trigger.map(|trigger| arena.extract(trigger)))
    }

    pub(super) fn outcomes(&self, arena: &mut Arena, events: &[impl AsRef<str>]) -> Outcomes {
        let (formula, trigger) = self.import(arena, events);
        let held = trigger.map_or(formula, |trigger| {
            let fires = arena.unary(Unary::Eventually, trigger);
            arena.binary(Binary::And, formula, fires)
        });
        Outcomes { held, broken: arena.unary(Unary::Not, formula) }
    }

    fn import(&self, arena: &mut Arena, events: &[impl AsRef<str>]) -> (NodeId, Option<NodeId>) {
        let events: Vec<_> = events.iter().map(|name| arena.proposition(name.as_ref())).collect();
        let mut import = |formula| {
            arena.substitute(formula, |node| self.parameter(node).map(|index| events[index]))
        };
        (import(&self.formula), self.trigger.as_ref().map(import))
    }
}
