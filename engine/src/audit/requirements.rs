//! Infers what a formula's terms require of the attributes that they read.

use spoor_model::{Comparison, Formula, Node, NodeId, Predicate, Relation, Term, Unit};

/// What a term requires of an attribute, ordered from the weakest requirement to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Requirement {
    /// The name must not be a misspelling. `has(x)` requires no more, because a rule may use it to
    /// say that no step has a value.
    Spelling,
    /// Some step has a value.
    Presence,
    /// The values are all numbers, or all texts.
    Order,
    /// The values are numbers, durations, percentages or dates.
    Numbers,
    /// The values are numbers that all have the same unit, or all have no unit.
    OneUnit,
    Dates,
}

/// Each attribute term in `formula`, with what the formula requires of it.
pub(super) fn requirements(formula: &Formula) -> Vec<(NodeId, Requirement)> {
    let units = Unit::of_each(formula.nodes());
    let mut requirements: Vec<Option<Requirement>> = vec![None; formula.nodes().len()];
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        // The root is a term if the formula is a `by` key or gives the values of a list.
        let is_alone = id == formula.root() as usize && matches!(node, Node::Term(_));
        requirements[id] = requirements[id].or(is_alone.then_some(Requirement::Presence));
        let (own, unit) = (requirements[id], |id: NodeId| units[id as usize]);
        let beside = |relation: Relation, other| match unit(other) {
            Unit::Data if relation.is_equality() || is_literal(&formula[other]) => {
                Requirement::Presence
            }
            Unit::Data => Requirement::Order,
            Unit::Number | Unit::Seconds | Unit::Percentage => Requirement::Numbers,
            Unit::Instant => Requirement::Dates,
        };
        // If the result must be a date and the other operand is a duration, this operand must be a
        // date too.
        let with = |other| match own {
            Some(Requirement::Dates) if unit(other) == Unit::Seconds => own,
            Some(Requirement::OneUnit | Requirement::Spelling) => own,
            _ => own.map(|_| Requirement::Numbers),
        };
        let passed = match *node {
            Node::Predicate(Predicate::Compare(_, a, b))
                if Unit::are_ignored(formula.nodes(), &units, [a, b]) =>
            {
                vec![(a, Some(Requirement::OneUnit)), (b, Some(Requirement::OneUnit))]
            }
            Node::Predicate(Predicate::Has(a)) => vec![(a, Some(Requirement::Spelling))],
            Node::Predicate(Predicate::Compare(relation, a, b)) => {
                vec![(a, Some(beside(relation, b))), (b, Some(beside(relation, a)))]
            }
            Node::Predicate(Predicate::Matches(a, _)) => vec![(a, Some(Requirement::Presence))],
            Node::Term(Term::Arithmetic(_, a, b)) => vec![(a, with(b)), (b, with(a))],
            Node::Term(Term::Previous { value, .. }) => vec![(value, own)],
            Node::Term(Term::Fold { value, .. }) => {
                vec![(value, own.max(Some(Requirement::Numbers)))]
            }
            Node::Term(Term::Calendar(_, a)) => vec![(a, Some(Requirement::Dates))],
            _ => Vec::new(),
        };
        for (operand, requirement) in passed {
            requirements[operand as usize] = requirements[operand as usize].max(requirement);
        }
    }
    let is_attribute = |&id: &NodeId| matches!(formula[id], Node::Term(Term::Attribute { .. }));
    (0..=formula.root())
        .filter(is_attribute)
        .filter_map(|id| Some((id, requirements[id as usize]?)))
        .collect()
}

/// If `node` compares an attribute at any step with a text, returns the same comparison at the
/// current step. For `activity()`, the attribute's name is empty.
pub(super) fn text_comparison(formula: &Formula, node: &Node) -> Option<Comparison> {
    let &Node::Predicate(Predicate::Compare(relation, mut a, b)) = node else { return None };
    let Node::Term(Term::Literal(literal)) = &formula[b] else { return None };
    while let Node::Term(Term::Previous { value, .. }) = formula[a] {
        a = value;
    }
    let attribute =
        if formula[a] == Node::Term(Term::Activity) { "" } else { formula[a].attribute()? };
    (literal.number().is_none()).then(|| Comparison {
        attribute: attribute.into(),
        relation,
        literal: (**literal).clone(),
    })
}

fn is_literal(node: &Node) -> bool {
    matches!(node, Node::Term(Term::Literal(_)))
}
