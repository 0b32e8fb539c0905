//! Analyses a formula's structure to find which names trigger a rule, and which names are read at
//! the same step.

use hashbrown::HashMap;
use spoor_model::{Binary, Direction, Formula, Node, NodeId, Predicate, Term, Unary};

/// The maximum number of events or comparisons that are tracked for one step. The rest are ignored.
const PER_STEP: usize = 32;

/// If `trigger` can never hold because one of its leaves `is_absent` from the data, returns that
/// leaf.
pub(super) fn absent_in(trigger: &Formula, is_absent: impl FnMut(&Node) -> bool) -> Option<&Node> {
    never_holding(trigger, is_absent)[trigger.root() as usize].map(|leaf| &trigger[leaf])
}

/// Like [`absent_in`], for each condition in the formula: the `a` of `a -> b` or of `!a | b`.
pub(super) fn absent_in_conditions(
    formula: &Formula,
    is_absent: impl FnMut(&Node) -> bool,
) -> Vec<&Node> {
    let never = never_holding(formula, is_absent);
    let denied = |id| if let Node::Unary(Unary::Not, a) = formula[id] { Some(a) } else { None };
    let conditions = formula.nodes().iter().filter_map(|node| match node.in_ltl() {
        Node::Binary(Binary::Implies, condition, _) => Some(condition),
        // `!a | !b` has no condition: it forbids a combination, so the data may well lack either
        // event.
        Node::Binary(Binary::Or, a, b) => denied(a).xor(denied(b)),
        _ => None,
    });
    conditions.filter_map(|id| never[id as usize]).map(|leaf| &formula[leaf]).collect()
}

/// For each node, an absent leaf that makes the node false at every step, if there is such a leaf.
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
            // A bounded `G` holds vacuously if its window lies past the end of the trace.
            Node::Unary(Unary::Always, _) if node.bound().is_some() => None,
            Node::Unary(Unary::Next | Unary::Eventually | Unary::Always, goal)
            | Node::Binary(Binary::Until | Binary::Release, _, goal) => of(goal),
            _ => None,
        });
    }
    never
}

/// The attributes and comparisons that are outside every temporal operator, and so read only a
/// trace's first step.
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

/// Finds a subformula that looks into the past from a trace's first step, and so sees no other
/// step.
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

/// What a formula without temporal operators implies about a single step.
#[derive(Clone, Default)]
struct StepFacts {
    /// The formula can be true only at a step with one of these events. Empty if no such events are
    /// known.
    if_true: Vec<NodeId>,
    /// The formula can be false only at a step with one of these events.
    if_false: Vec<NodeId>,
    comparisons: Vec<NodeId>,
}

impl StepFacts {
    fn not(&self) -> Self {
        let Self { if_true, if_false, comparisons } = self.clone();
        Self { if_true: if_false, if_false: if_true, comparisons }
    }

    /// The facts about a conjunction. Also adds each side's comparisons to `found`, with the events
    /// that the other side requires.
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

/// Finds each comparison that matters only at steps with certain events, and returns it with those
/// events. Examples are `triage & urgent == true` and `urgent == true -> !triage`.
pub(super) fn comparisons_at_events(formula: &Formula) -> Vec<(NodeId, Vec<NodeId>)> {
    let (mut steps, mut found): (Vec<StepFacts>, _) = (Vec::new(), Vec::new());
    // For each step name: the attributes that are read through it, and the events of each `as` that
    // binds it.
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
            Node::Proposition(_) => StepFacts { if_true: vec![id], ..StepFacts::default() },
            Node::Comparison(_) | Node::Term(Term::Attribute { step: None, .. }) => {
                StepFacts { comparisons: vec![id], ..StepFacts::default() }
            }
            Node::Predicate(Predicate::Compare(_, a, b) | Predicate::Matches(a, b))
            | Node::Term(Term::Arithmetic(_, a, b)) => of(a).and(of(b), &mut found),
            Node::Term(Term::Calendar(_, a)) => of(a).clone(),
            Node::Unary(Unary::Not, a) => of(a).not(),
            Node::Binary(Binary::And, a, b) => of(a).and(of(b), &mut found),
            Node::Binary(Binary::Or, a, b) => of(a).not().and(&of(b).not(), &mut found).not(),
            Node::Binary(Binary::Implies, a, b) => of(a).and(&of(b).not(), &mut found).not(),
            _ => StepFacts::default(),
        });
    }
    for (attributes, steps) in named.into_values().filter(|it| it.1.iter().all(|it| !it.is_empty()))
    {
        found.extend(attributes.into_iter().map(|attribute| (attribute, steps.concat())));
    }
    found.sort_by_key(|it| it.0);
    found
}
