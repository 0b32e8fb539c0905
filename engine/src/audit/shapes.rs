//! What a formula's shape says about the names in it: which set a rule off, and which share a step.

use spoor_model::{Binary, Formula, Node, NodeId, Unary};

/// Events or comparisons that are kept for one step. More are not looked at.
const PER_STEP: usize = 32;

/// For a trigger that can hold nowhere, a leaf of it that `is_absent` from the data.
pub(super) fn absent_in(trigger: &Formula, is_absent: impl FnMut(&Node) -> bool) -> Option<&Node> {
    never_holding(trigger, is_absent)[trigger.root() as usize].map(|leaf| &trigger[leaf])
}

/// The same for the left side of each `->` that the formula asks for, and does not deny.
pub(super) fn absent_in_conditions(
    formula: &Formula,
    is_absent: impl FnMut(&Node) -> bool,
) -> Vec<&Node> {
    let never = never_holding(formula, is_absent);
    let mut found = Vec::new();
    // By node, whether it stands under an even number of negations, and whether under an odd one.
    let mut signs = vec![[false; 2]; formula.nodes().len()];
    signs[formula.root() as usize][0] = true;
    for (id, node) in formula.nodes().iter().enumerate().rev() {
        let [even, odd] = signs[id];
        for (index, operand) in node.operands().enumerate() {
            let passed = match (node, index) {
                (Node::Unary(Unary::Not, _), _) => [odd, even],
                (Node::Binary(Binary::Implies, ..), 0) => {
                    found.extend(never[operand as usize].filter(|_| even));
                    [odd, even]
                }
                (Node::Binary(Binary::Iff, ..), _) => [even || odd; 2],
                _ => [even, odd],
            };
            let sign = &mut signs[operand as usize];
            *sign = [sign[0] || passed[0], sign[1] || passed[1]];
        }
    }
    found.into_iter().rev().map(|leaf| &formula[leaf]).collect()
}

/// By node, an absent leaf that makes it false at every step.
fn never_holding(
    formula: &Formula,
    mut is_absent: impl FnMut(&Node) -> bool,
) -> Vec<Option<NodeId>> {
    let mut never: Vec<Option<NodeId>> = Vec::with_capacity(formula.nodes().len());
    for (id, node) in (0..).zip(formula.nodes()) {
        let of = |operand: NodeId| never[operand as usize];
        never.push(match *node {
            Node::Proposition(_) | Node::Comparison(_) => is_absent(node).then_some(id),
            Node::Binary(Binary::And, a, b) => of(a).or(of(b)),
            Node::Binary(Binary::Or | Binary::WeakUntil, a, b) => of(b).and(of(a)),
            Node::Unary(Unary::Next | Unary::Eventually | Unary::Always, goal)
            | Node::EventuallyWithin(_, goal)
            | Node::Binary(Binary::Until | Binary::Release, _, goal)
            | Node::UntilWithin(_, _, goal) => of(goal),
            Node::True
            | Node::False
            | Node::Last
            | Node::Unary(Unary::Not | Unary::WeakNext, _)
            | Node::AlwaysWithin(..)
            | Node::Binary(Binary::Implies | Binary::Iff, ..) => None,
        });
    }
    never
}

/// Each comparison that matters only at steps with one of some events, as in `triage & urgent == true`
/// or `triage -> urgent == true`, with those events.
pub(super) fn comparisons_at_events(formula: &Formula) -> Vec<(NodeId, Vec<NodeId>)> {
    #[derive(Default)]
    struct Step {
        /// It holds only where one of these does. Empty if no such events are known.
        events: Vec<NodeId>,
        comparisons: Vec<NodeId>,
    }
    let (mut steps, mut found): (Vec<Step>, _) = (Vec::new(), Vec::new());
    let joined = |a: &[NodeId], b: &[NodeId]| Vec::from_iter(a.iter().chain(b).copied());
    for (id, node) in (0..).zip(formula.nodes()) {
        let mut step = Step::default();
        match *node {
            Node::Proposition(_) => step.events.push(id),
            Node::Comparison(_) => step.comparisons.push(id),
            Node::Unary(Unary::Not, a) => step.comparisons = steps[a as usize].comparisons.clone(),
            Node::Binary(op, a, b) if !node.is_temporal() => {
                let (a, b) = (&steps[a as usize], &steps[b as usize]);
                let mut pair = |guard: &Step, other: &Step| {
                    let comparisons = other.comparisons.iter().filter(|_| !guard.events.is_empty());
                    found.extend(comparisons.map(|&test| (test, guard.events.clone())));
                };
                if matches!(op, Binary::And | Binary::Implies) {
                    pair(a, b);
                }
                if op == Binary::And {
                    pair(b, a);
                    step.events = if a.events.is_empty() { &b.events } else { &a.events }.clone();
                } else if op == Binary::Or && !a.events.is_empty() && !b.events.is_empty() {
                    step.events = joined(&a.events, &b.events);
                }
                step.comparisons = joined(&a.comparisons, &b.comparisons);
            }
            _ => {}
        }
        step.comparisons.truncate(PER_STEP);
        if step.events.len() > PER_STEP {
            step.events.clear();
        }
        steps.push(step);
    }
    found
}
