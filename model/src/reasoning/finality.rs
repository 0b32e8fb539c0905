//! Decides whether a verdict is final, by running the trace through the automaton of the opposite
//! verdict.

use std::rc::Rc;

use hashbrown::HashMap;

use super::alphabet::Content;
use super::diagrams::{Bdd, FALSE, Variable};
use super::machine::{Machine, Meaning};
use super::progression::Progression;
use super::responses::missing_responses;
use super::settling::{OPEN, Settling};
use super::trial::Trial;
use super::undecided::Decided;
use super::{Outlook, Reasoner};
use crate::{Bound, Direction, Formula, Nanos, Node, NodeId, Trace, Unary};

/// The most times that one attempt repeats a goal.
const REPEATS: i64 = 32;

/// Checks the traces of one formula. Results about states are cached for later traces.
pub(super) struct FinalityChecker {
    /// Whether later steps can change a condition's truth value.
    pub(super) needs_settling: bool,
    progression: Progression,
    /// Indexed by a trace's verdict, the start state that requires the opposite verdict.
    starts: [Bdd; 2],
    /// The atoms that are not propositions.
    conditions: Vec<(NodeId, Variable)>,
    /// The nodes with a time bound, each with the state in which its goal comes next.
    deadlines: Vec<(NodeId, Bound, Bdd)>,
    /// Maps a symbol and the values of the conditions to the id of their valuation.
    valuations: HashMap<Vec<u32>, usize>,
    continuations: HashMap<Bdd, Continuation>,
    /// For the current trace: the state after each step, and the step by which the inputs that led
    /// there are settled.
    path: Vec<(Bdd, u32)>,
    key: Vec<u32>,
}

pub(super) enum Finding {
    Sure(Outlook),
    /// Pending if the trial succeeds.
    Perhaps(Trial),
}

/// Whether more steps can satisfy a state.
#[derive(Clone)]
enum Continuation {
    None,
    /// These steps satisfy the state. `None` if no concrete steps were found.
    By(Option<Rc<[Content]>>),
}

impl FinalityChecker {
    pub(super) fn new(reasoner: &Reasoner, f: &Formula) -> Decided<Self> {
        let mut machine = Machine::new(reasoner);
        let translation = machine.translate(f)?;
        let fails = machine.diagrams.not(translation.holds)?;
        let [holds, fails] = [machine.at_start(translation.holds)?, machine.at_start(fails)?];
        let mut conditions = translation.atoms;
        conditions.retain(|&(node, _)| !matches!(f[node], Node::Proposition(_)));
        let mut deadlines = Vec::new();
        for &(node, atom) in &conditions {
            if let Meaning::Timed { direction: Direction::Future, bound, goal, .. } =
                *machine.meaning(atom)
            {
                deadlines.push((node, bound, machine.next(goal)?));
            }
        }
        Ok(Self {
            needs_settling: conditions.iter().any(|it| !matches!(f[it.0], Node::Comparison(_))),
            starts: [machine.next(holds)?, machine.next(fails)?],
            deadlines,
            progression: Progression::new(machine),
            conditions,
            valuations: HashMap::new(),
            continuations: HashMap::new(),
            path: Vec::new(),
            key: Vec::new(),
        })
    }

    /// Finds the outlook of one trace. `holds` gives the truth of the root and of the conditions.
    /// If `needs_settling` is set, `settling` must have read the trace.
    pub(super) fn follow(
        &mut self,
        f: &Formula,
        trace: Trace<'_>,
        holds: &impl Fn(NodeId, usize) -> bool,
        settling: &Settling,
    ) -> Decided<Finding> {
        let verdict = holds(f.root(), 0);
        let state = self.run(f, trace, self.starts[usize::from(verdict)], holds, settling)?;
        Ok(Finding::Sure(match self.continuation(state)? {
            Continuation::None => {
                Outlook::Final { step: self.first_final()?.min(trace.len().max(1) - 1) }
            }
            Continuation::By(_) if self.conditions.is_empty() => Outlook::Pending,
            Continuation::By(None) => Outlook::Unknown,
            Continuation::By(Some(steps)) => {
                let mut attempts = self.attempts(&steps, trace, settling)?;
                let owed = missing_responses(f, trace, holds);
                if !owed.is_empty() {
                    let both = owed.iter().chain(&*steps).cloned().collect();
                    attempts.splice(..0, [(owed.into(), 0), (both, 0)]);
                }
                return Ok(Finding::Perhaps(Trial { index: trace.index(), verdict, attempts }));
            }
        }))
    }

    /// Fills `path`, and returns its last state.
    fn run(
        &mut self,
        f: &Formula,
        trace: Trace<'_>,
        mut state: Bdd,
        holds: &impl Fn(NodeId, usize) -> bool,
        settling: &Settling,
    ) -> Decided<Bdd> {
        const EITHER: u32 = 2;
        let mut known_at = 0;
        self.path.clear();
        for (index, step) in trace.steps().enumerate() {
            self.key.clear();
            self.key.push(step.symbol());
            known_at = known_at.max(index as u32);
            for &(node, _) in &self.conditions {
                let is_instant = matches!(f[node], Node::Comparison(_));
                let settled = if is_instant { 0 } else { settling.at(node, index) };
                let is_denied = matches!(f[node].in_ltl(), Node::Unary(Unary::Always, _));
                let truth = holds(node, index) != is_denied;
                self.key.push(if settled == OPEN { EITHER } else { u32::from(truth) });
                known_at = known_at.max(if settled == OPEN { 0 } else { settled });
            }
            let number = match self.valuations.get(&self.key) {
                Some(&number) => number,
                None => {
                    let mut valuation = self.progression.read(trace.held_at(index, f).into_iter());
                    let values = self.conditions.iter().zip(&self.key[1..]).filter(|it| *it.1 != 0);
                    valuation.extend(
                        values
                            .map(|(&(_, atom), &value)| (atom, (value != EITHER).then_some(true))),
                    );
                    let number = self.progression.number(valuation)?;
                    *self.valuations.entry(self.key.clone()).or_insert(number)
                }
            };
            state = self.progression.advance(state, number)?;
            self.path.push((state, known_at));
            if state == FALSE {
                break;
            }
        }
        Ok(state)
    }

    /// Finds the first unsatisfiable state of the path by bisection, and returns the step that
    /// settles it.
    fn first_final(&mut self) -> Decided<usize> {
        let (mut low, mut high) = (0, self.path.len());
        while low < high {
            let middle = (low + high) / 2;
            let state = self.path[middle].0;
            if self.progression.machine.accepts(state)
                || matches!(self.continuation(state)?, Continuation::By(_))
            {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(self.path.get(low).map_or(usize::MAX, |&(_, known_at)| known_at as usize))
    }

    fn continuation(&mut self, state: Bdd) -> Decided<Continuation> {
        if !self.continuations.contains_key(&state) {
            let machine = &mut self.progression.machine;
            let run = machine.unfold(state).and_then(|step| machine.shortest(step))?;
            let steps = run.map(|run| machine.contents(&run.letters).map(Rc::from));
            self.continuations.insert(state, steps.map_or(Continuation::None, Continuation::By));
        }
        Ok(self.continuations[&state].clone())
    }

    /// The extensions to try, each with its gap. The first is `steps` with no delay. Then, for each
    /// time bound:
    /// - its goal, or `steps`, when the earliest open window starts;
    /// - its goal, repeated often enough to meet every window;
    /// - `steps` when the latest window starts, and `steps` after all windows have closed.
    fn attempts(
        &mut self,
        steps: &Rc<[Content]>,
        trace: Trace<'_>,
        settling: &Settling,
    ) -> Decided<Vec<(Rc<[Content]>, Nanos)>> {
        let mut attempts = vec![(steps.clone(), 0)];
        for (node, bound, goal) in self.deadlines.clone() {
            let open = (0..trace.len()).find(|&step| settling.at(node, step) == OPEN);
            let wait = (bound.low - open.map_or(0, |step| settling.time_since(step))).max(0);
            if let Continuation::By(Some(goal)) = self.continuation(goal)? {
                attempts.push((goal.clone(), wait.into()));
                let width = bound.high.map_or(bound.low, |high| high - bound.low).min(bound.low);
                if width > 0 {
                    let count = ((bound.low - 1) / width + 1).min(REPEATS);
                    attempts.push((
                        (0..count).flat_map(|_| goal.iter().cloned()).collect(),
                        width.into(),
                    ));
                }
            }
            let gaps = [wait, bound.low, bound.high.unwrap_or(0).saturating_add(1)];
            attempts.extend(
                gaps.into_iter().filter(|&gap| gap > 0).map(|gap| (steps.clone(), gap.into())),
            );
        }
        Ok(attempts)
    }
}
