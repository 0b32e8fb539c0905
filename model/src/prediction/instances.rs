//! Instantiates a rule for each case: fills in the case's own attributes, and spells events as the
//! automaton does.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::error::Error;
use crate::automaton::Automaton;
use crate::{Arena, Formula, Node, Term, TraceSet};

/// The distinct instances of `rule`, each with the indices of its cases. No instance reads an
/// attribute.
pub(super) fn of_cases(
    automaton: &Automaton,
    cases: &TraceSet,
    rule: &Formula,
) -> Result<Vec<(Formula, Vec<usize>)>, Error> {
    let tests = tests_of_cases(cases, rule);
    let verdicts =
        cases.verdicts_of_each(&Vec::from_iter(tests.iter().map(|&id| rule.subformula(id))))?;
    let mut groups: BTreeMap<Vec<bool>, Vec<usize>> = BTreeMap::new();
    for index in 0..cases.len() {
        groups.entry(verdicts.iter().map(|it| it[index]).collect()).or_default().push(index);
    }
    let events = automaton.symbols().iter().flat_map(|symbol| symbol.propositions());
    let spellings: HashMap<_, _> =
        events.filter(|_| cases.ignores_case()).map(|name| (name.to_lowercase(), name)).collect();
    let instance = |(truths, members): (Vec<bool>, _)| {
        let mut arena = Arena::new();
        let mut replacements: HashMap<&Node, _> = HashMap::new();
        for (&id, holds) in tests.iter().zip(truths) {
            replacements.insert(&rule[id], arena.add(if holds { Node::True } else { Node::False }));
        }
        for node in rule.nodes() {
            if let Node::Proposition(name) = node
                && let Some(spelling) = spellings.get(&name.to_lowercase())
            {
                replacements.insert(node, arena.proposition(spelling));
            }
        }
        let root = arena.substitute(rule, |node| replacements.get(node).copied());
        let instance = arena.extract(root);
        let left = instance.attributes().next().map(|name| Error::Attribute(name.into()));
        left.map_or(Ok((instance, members)), Err)
    };
    groups.into_iter().map(instance).collect()
}

/// The comparisons in `rule` whose truth value is constant throughout a case, whatever steps
/// follow.
fn tests_of_cases(cases: &TraceSet, rule: &Formula) -> Vec<u32> {
    let is_of_case =
        |name| cases.column(name).is_none_or(|it| !(it.reads_steps() && it.is_on_steps()));
    let mut is_fixed: Vec<bool> = Vec::new();
    for node in rule.nodes() {
        is_fixed.push(match node {
            Node::Comparison(_) | Node::Term(Term::Attribute { step: None, .. }) => {
                node.attribute().is_some_and(is_of_case)
            }
            Node::Predicate(_)
            | Node::Term(
                Term::Literal(_)
                | Term::Case
                | Term::Arithmetic(..)
                | Term::Date(_)
                | Term::Calendar(..),
            ) => node.operands().all(|id| is_fixed[id as usize]),
            _ => false,
        });
    }
    let is_test = |&id: &u32| is_fixed[id as usize] && !matches!(rule[id], Node::Term(_));
    (0..=rule.root()).filter(is_test).collect()
}
