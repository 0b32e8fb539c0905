//! What a repair must not do: change a protected verdict, or make the rule vacuous.
//!
//! A part of a formula *matters* on a trace if the verdict with `true` in its place differs from the
//! verdict with `false`. An implication *fires* on a trace that passes only if its consequence can
//! hold. For `G(a -> b)`, those are the traces in which `a` occurs.

use spoor_model::{Arena, Binary, Formula, Node, NodeId, TraceSet, Unary};

/// An implication must still fire on at least `1 / OF_PASSING` of the passing traces on which it
/// fired.
const OF_PASSING: usize = 2;
/// An implication must still fire on at least `1 / OF_FIRING` of all the traces on which it fired.
const OF_FIRING: usize = 10;

/// What is expected of one trace.
#[derive(Clone, Copy)]
pub(super) struct Label {
    /// The index of the set that the trace comes from.
    pub set: usize,
    pub verdict: bool,
    /// Whether a repair must give the trace this verdict, and not just try to.
    pub is_protected: bool,
}

/// The requirements for repairs of one formula, on some labelled traces.
pub(super) struct Requirements {
    traces: TraceSet,
    labels: Vec<Label>,
    /// The verdicts of the original formula.
    held: Vec<bool>,
    /// For each implication of the original, the traces on which it fires, by set.
    firing: Vec<Vec<Vec<usize>>>,
    /// Each atom of the original, with the number of accepted traces on which it matters.
    atoms: Vec<(Formula, usize)>,
}

impl Requirements {
    pub(super) fn new(original: &Formula, traces: TraceSet, labels: Vec<Label>) -> Option<Self> {
        let held = traces.verdicts(original).ok()?;
        let mut this = Self { traces, labels, held, firing: Vec::new(), atoms: Vec::new() };
        let sets = this.labels.iter().map(|label| label.set + 1).max().unwrap_or(0);
        for fires in this.firing_of(original) {
            let mut by_set = vec![Vec::new(); sets];
            for trace in this.positives().filter(|&trace| fires[trace]) {
                by_set[this.labels[trace].set].push(trace);
            }
            this.firing.push(by_set);
        }
        let count = |id| (original.subformula(id), this.witnesses(original, id, &this.held));
        this.atoms = atoms(original).map(count).collect();
        Some(this)
    }

    /// How many evaluations of a repair [`Self::are_met`] takes, roughly.
    pub(super) fn evaluations(&self) -> u64 {
        2 * (self.firing.len() + self.atoms.len()) as u64
    }

    /// How many of these `verdicts` are wrong, or `None` if a protected one is.
    pub(super) fn errors(&self, verdicts: &[bool]) -> Option<usize> {
        let mut wrong =
            self.labels.iter().zip(verdicts).filter(|(label, it)| label.verdict != **it);
        wrong.try_fold(0, |count, (label, _)| (!label.is_protected).then_some(count + 1))
    }

    /// Whether `repair`, which has these `verdicts`, is neither vacuous nor nearly so.
    pub(super) fn are_met(&self, repair: &Formula, verdicts: &[bool]) -> bool {
        self.keeps_firing(repair) && self.keeps_atoms_in_use(repair, verdicts)
    }

    /// Whether each implication of the original has a counterpart in `repair` that fires on enough
    /// of the same traces in every set.
    fn keeps_firing(&self, repair: &Formula) -> bool {
        let new = self.firing_of(repair);
        let covers = |fires: &[bool], fired: &[usize]| {
            let count = |keep: &dyn Fn(usize) -> bool| fired.iter().filter(|&&it| keep(it)).count();
            let passing = count(&|trace| self.held[trace]);
            count(&|trace| self.held[trace] && fires[trace]) * OF_PASSING >= passing
                && count(&|trace| fires[trace]) * OF_FIRING >= fired.len()
        };
        self.firing
            .iter()
            .all(|sets| new.iter().any(|fires| sets.iter().all(|fired| covers(fires, fired))))
    }

    /// This covers rules that are not implications. Each atom that the repair keeps must matter on
    /// half as many accepted traces as before, and at least one of those atoms must matter somewhere.
    fn keeps_atoms_in_use(&self, repair: &Formula, verdicts: &[bool]) -> bool {
        let kept = atoms(repair).filter_map(|id| {
            let atom = repair.subformula(id);
            let &(_, before) = self.atoms.iter().find(|(old, _)| *old == atom)?;
            Some((before, self.witnesses(repair, id, verdicts)))
        });
        let kept: Vec<_> = kept.collect();
        let can_matter = !kept.is_empty() && self.positives().next().is_some();
        kept.iter().all(|&(before, after)| after * OF_PASSING >= before)
            && (!can_matter || kept.iter().any(|&(_, after)| after > 0))
    }

    fn positives(&self) -> impl Iterator<Item = usize> {
        (0..self.labels.len()).filter(|&trace| self.labels[trace].verdict)
    }

    /// For each implication in `formula`, whether it fires on each trace.
    fn firing_of(&self, formula: &Formula) -> Vec<Vec<bool>> {
        let fires = |id: NodeId| {
            let side = consequence(formula, id)?;
            let verdicts = self.with_constants(formula, id, |constant| {
                let mut sides = 0..;
                formula[id].map(|old| if sides.next() == Some(side) { constant } else { old })
            });
            Some(verdicts.into_iter().map(|(if_true, if_false)| if_true && !if_false).collect())
        };
        (0..=formula.root()).filter_map(fires).collect()
    }

    /// The number of positive traces that `formula` accepts, and on which its `atom` matters.
    fn witnesses(&self, formula: &Formula, atom: NodeId, verdicts: &[bool]) -> usize {
        // `c & c` is the constant `c`.
        let both = self.with_constants(formula, atom, |it| Node::Binary(Binary::And, it, it));
        self.positives().filter(|&trace| verdicts[trace] && both[trace].0 != both[trace].1).count()
    }

    /// For each trace, the verdicts when node `id` is `build(true)` and when it is `build(false)`.
    fn with_constants(
        &self,
        formula: &Formula,
        id: NodeId,
        build: impl Fn(NodeId) -> Node,
    ) -> Vec<(bool, bool)> {
        let variants = [Node::True, Node::False].map(|constant| {
            let mut arena = Arena::new();
            // Importing into an empty arena keeps the ids.
            let mut ids = Vec::from_iter(0..=arena.import(formula));
            let constant = arena.add(constant);
            ids[id as usize] = arena.add(build(constant));
            for later in id + 1..=formula.root() {
                ids[later as usize] = arena.add(formula[later].map(|it| ids[it as usize]));
            }
            arena.extract(ids[formula.root() as usize])
        });
        match self.traces.verdicts_of_each(&variants) {
            Ok(both) => both[0].iter().zip(&both[1]).map(|(&a, &b)| (a, b)).collect(),
            Err(_) => vec![(false, false); self.labels.len()],
        }
    }
}

/// If node `id` is `a -> b`, `!a | b` or `b | !a`, the index of `b` among its operands.
fn consequence(formula: &Formula, id: NodeId) -> Option<usize> {
    let is_negated = |id: NodeId| matches!(formula[id], Node::Unary(Unary::Not, _));
    match formula[id].in_ltl() {
        Node::Binary(Binary::Implies, ..) => Some(1),
        Node::Binary(Binary::Or, left, _) if is_negated(left) => Some(1),
        Node::Binary(Binary::Or, _, right) if is_negated(right) => Some(0),
        _ => None,
    }
}

/// The nodes of `formula` that test the data.
fn atoms(formula: &Formula) -> impl Iterator<Item = NodeId> {
    (0..=formula.root()).filter(|&id| {
        matches!(formula[id], Node::Proposition(_) | Node::Comparison(_) | Node::Predicate(_))
    })
}
