//! What a formula's shape says about the names in it: which set a rule off, and which share a step.

use hashbrown::HashMap;
use spoor_model::{Binary, Direction, Formula, Node, NodeId, Predicate, Term, Unary};

/// Events or comparisons that are kept for one step. More are not looked at.
const PER_STEP: usize = 32;

/// For a trigger that can hold nowhere, a leaf of it that `is_absent` from the data.
pub(super) fn absent_in(trigger: &Formula, is_absent: impl FnMut(&Node) -> bool) -> Option<&Node> {
    never_holding(trigger, is_absent)[trigger.root() as usize].map(|leaf| &trigger[leaf])
}

/// The same for each condition in the formula: the `a` of `a -> b`, or of `!a | b`.
pub(super) fn absent_in_conditions(
    formula: &Formula,
    is_absent: impl FnMut(&Node) -> bool,
) -> Vec<&Node> {
    let never = never_holding(formula, is_absent);
    let denied = |id| if let Node::Unary(Unary::Not, a) = formula[id] { Some(a) } else { None };
    let conditions = formula.nodes().iter().filter_map(|node| match node.in_ltl() {
        Node::Binary(Binary::Implies, condition, _) => Some(condition),
        // `!a | !b` forbids two things together, and so is fine without them.
        Node::Binary(Binary::Or, a, b) => denied(a).xor(denied(b)),
        _ => None,
    });
    conditions.filter_map(|id| never[id as usize]).map(|leaf| &formula[leaf]).collect()
}

/// By node, an absent leaf that makes it false at every step.
fn never_holding(
    formula: &Formula,
    mut is_absent: impl FnMut(&Node) -> bool,
) -> Vec<Option<NodeId>> {
    let mut never: Vec<Option<NodeId>> = Vec::with_capacity(formula.nodes().len());
    for (id, node) in (0..).zip(formula.nodes()) {
        let of = |operand: NodeId| never[operand as usize];
        never.push(match node.in_ltl() {
            Node::Proposition(_) | Node::Comparison(_) => is_absent(node).then_some(id),
            Node::Predicate(Predicate::Has(a)) => is_absent(&formula[a]).then_some(a),
            Node::Binary(Binary::And, a, b) => of(a).or(of(b)),
            Node::Binary(Binary::Or | Binary::WeakUntil, a, b) => of(b).and(of(a)),
            // A window may be past the end.
            Node::Unary(Unary::Always, _) if node.bound().is_some() => None,
            Node::Unary(Unary::Next | Unary::Eventually | Unary::Always, goal)
            | Node::Binary(Binary::Until | Binary::Release, _, goal) => of(goal),
            _ => None,
        });
    }
    never
}

/// The attributes and comparisons that are under no temporal operator, and so read only a trace's first step.
pub(super) fn comparisons_at_start(formula: &Formula) -> impl Iterator<Item = &Node> {
    let mut is_later = vec![false; formula.nodes().len()];
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        if is_later[id] || node.is_temporal() {
            node.operands().for_each(|operand| is_later[operand as usize] = true);
        }
    }
    let at_start = formula.nodes().iter().zip(is_later).filter(|(_, is_later)| !is_later);
    at_start.map(|(node, _)| node).filter(|node| node.attribute().is_some())
}

/// A part that looks back from a trace's first step, and so sees no other.
pub(super) fn looking_back_at_start(formula: &Formula) -> Option<NodeId> {
    let mut is_at_start = vec![false; formula.nodes().len()];
    is_at_start[formula.root() as usize] = true;
    (0..=formula.root()).rev().find(|&id| {
        let direction = formula[id].direction();
        if is_at_start[id as usize] && direction.is_none() {
            formula[id].operands().for_each(|operand| is_at_start[operand as usize] = true);
        }
        is_at_start[id as usize] && direction == Some(Direction::Past)
    })
}

/// What a formula without temporal operators says of one step.
#[derive(Clone, Default)]
struct Step {
    /// It holds only where one of these events does. Empty if no such events are known.
    if_true: Vec<NodeId>,
    /// It fails only where one of these holds.
    if_false: Vec<NodeId>,
    comparisons: Vec<NodeId>,
}

impl Step {
    fn not(&self) -> Self {
        let Self { if_true, if_false, comparisons } = self.clone();
        Self { if_true: if_false, if_false: if_true, comparisons }
    }

    /// Adds to `found` each side's comparisons, with the events that the other side asks for.
    fn and(&self, other: &Self, found: &mut Vec<(NodeId, Vec<NodeId>)>) -> Self {
        for (guard, guarded) in [(self, other), (other, self)] {
            let comparisons = guarded.comparisons.iter().filter(|_| !guard.if_true.is_empty());
            found.extend(comparisons.map(|&test| (test, guard.if_true.clone())));
        }
        let if_false = [&self.if_false[..], &other.if_false];
        let is_known = if_false.iter().all(|events| (1..=PER_STEP).contains(&events.len()));
        let comparisons = self.comparisons.iter().chain(&other.comparisons);
        Self {
            if_true: if self.if_true.is_empty() { other } else { self }.if_true.clone(),
            if_false: if is_known { if_false.concat() } else { Vec::new() },
            comparisons: comparisons.copied().take(PER_STEP).collect(),
        }
    }
}

/// Each comparison that matters only at steps with one of some events, as in `triage & urgent == true`
/// or `urgent == true -> !triage`, with those events.
pub(super) fn comparisons_at_events(formula: &Formula) -> Vec<(NodeId, Vec<NodeId>)> {
    let (mut steps, mut found): (Vec<Step>, _) = (Vec::new(), Vec::new());
    // By a step's name, the attributes that are read there, and the events of each step that gets it.
    let mut named: HashMap<&str, (Vec<NodeId>, Vec<Vec<NodeId>>)> = HashMap::new();
    for (id, node) in (0..).zip(formula.nodes()) {
        let of = |operand: NodeId| &steps[operand as usize];
        match node {
            Node::Term(Term::Attribute { step: Some(name), .. }) => {
                named.entry(name).or_default().0.push(id)
            }
            Node::Named(name, _, a, _) => {
                named.entry(name).or_default().1.push(of(*a).if_true.clone())
            }
            &Node::Term(Term::Previous { value, at } | Term::Fold { value, at, .. }) => {
                of(at).and(of(value), &mut found);
            }
            _ => {}
        }
        steps.push(match if node.is_temporal() { Node::True } else { node.in_ltl() } {
            Node::Proposition(_) => Step { if_true: vec![id], ..Step::default() },
            Node::Comparison(_) | Node::Term(Term::Attribute { step: None, .. }) => {
                Step { comparisons: vec![id], ..Step::default() }
            }
            Node::Predicate(Predicate::Compare(_, a, b) | Predicate::Matches(a, b))
            | Node::Term(Term::Arithmetic(_, a, b)) => of(a).and(of(b), &mut found),
            Node::Term(Term::Calendar(_, a)) => of(a).clone(),
            Node::Unary(Unary::Not, a) => of(a).not(),
            Node::Binary(Binary::And, a, b) => of(a).and(of(b), &mut found),
            Node::Binary(Binary::Or, a, b) => of(a).not().and(&of(b).not(), &mut found).not(),
            Node::Binary(Binary::Implies, a, b) => of(a).and(&of(b).not(), &mut found).not(),
            _ => Step::default(),
        });
    }
    for (attributes, steps) in named.into_values().filter(|it| it.1.iter().all(|it| !it.is_empty()))
    {
        found.extend(attributes.into_iter().map(|attribute| (attribute, steps.concat())));
    }
    found.sort_by_key(|it| it.0);
    found
}
