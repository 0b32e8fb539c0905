//! A symbolic automaton: formulae as Boolean functions of the current step and of a few bits about
//! the later steps.
//!
//! *Atoms* say what is true at the current step. *Bits* summarise the rest of the trace: `F a`
//! needs one bit, for whether `a` is still to come. Each bit has an update function, which computes
//! it from a step's atoms and the bits about the steps after that step. Past the end of a trace
//! every bit is false. A function of the bits alone is a *state*: a condition on the rest of the
//! trace.
//!
//! Past operators need no other kind of bit. `Y a` is one more atom, called a *memory*. The
//! *history* constraint fixes its value: it is false at the first step, and true at any other step
//! exactly if `a` held at the previous step.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Reasoner;
use super::diagrams::{Bdd, Diagrams, FALSE, Role, TRUE, Variable};
use super::undecided::{Cause, Decided};
use crate::{Bound, Comparison, Direction, Formula, Measure, limits};

pub(super) struct Machine {
    pub(super) diagrams: Diagrams,
    pub(super) one_event_per_step: bool,
    /// The possible letters, cached for the current set of atoms.
    pub(super) alphabet: Option<Bdd>,
    /// The constraint that ties each memory to the previous step. It must hold at the first step.
    history: Bdd,
    meanings: Vec<Meaning>,
    /// For each variable, its update function if it is a bit, or `None` if it is an atom.
    updates: Vec<Option<Bdd>>,
    variables: HashMap<Meaning, Variable>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Proposition(Arc<str>),
    Comparison(Arc<Comparison>),
    /// An atom for the truth of a predicate or an `as`, whose values are not modelled.
    Opaque(Formula),
    /// A memory: there is a previous step, and this function holds there.
    Before(Bdd),
    /// A memory: `hold S goal` holds at the previous step.
    Since {
        hold: Bdd,
        goal: Bdd,
    },
    /// An atom for the truth of `hold U[bound] goal` or `hold S[bound] goal`, with a bound that is
    /// not modelled.
    Timed {
        direction: Direction,
        bound: Bound,
        hold: Bdd,
        goal: Bdd,
    },
    /// A bit: there is a next step, and this function holds there.
    Next(Bdd),
    /// A bit: `hold U goal` holds at the next step, with the goal at most `steps` further on.
    Until {
        hold: Bdd,
        goal: Bdd,
        steps: Option<i64>,
    },
    /// A bit: a binary digit of the distance from the next step to the nearest `goal`.
    Distance {
        goal: Bdd,
        digit: u32,
    },
}

impl Machine {
    pub(super) fn new(reasoner: &Reasoner) -> Self {
        Self {
            diagrams: Diagrams::new(reasoner.work, reasoner.budget.clone()),
            one_event_per_step: reasoner.one_event_per_step,
            alphabet: None,
            history: TRUE,
            meanings: Vec::new(),
            updates: Vec::new(),
            variables: HashMap::new(),
        }
    }

    /// The condition that `f` holds at a trace's first step. Call this only after translating all
    /// formulae.
    pub(super) fn at_start(&mut self, f: Bdd) -> Decided<Bdd> {
        self.diagrams.and(f, self.history)
    }

    /// Quantifies the memories out of `f`. The history constraint allows each memory only one
    /// value.
    pub(super) fn without_memories(&mut self, f: Bdd) -> Decided<Bdd> {
        if self.history == TRUE {
            return Ok(f);
        }
        self.diagrams
            .rewrite(f, |it| if self.meanings[it].is_memory() { Role::Any } else { Role::Keep })
    }

    /// The reason, other than comparisons, why the machine is not an exact model.
    pub(super) fn obstacle(&self) -> Option<Cause> {
        self.atoms().find_map(|(_, meaning)| match meaning {
            Meaning::Opaque(_) => Some(Cause::Terms),
            Meaning::Timed { bound, .. } if bound.measure == Measure::Steps => Some(Cause::Past),
            Meaning::Timed { .. } => Some(Cause::Time),
            _ => None,
        })
    }

    /// The state in which a step must follow where `f` holds.
    pub(super) fn next(&mut self, f: Bdd) -> Decided<Bdd> {
        if f == FALSE {
            return Ok(FALSE);
        }
        let bit = self.bit(Meaning::Next(f), |_, _| Ok(f))?;
        self.diagrams.variable(bit)
    }

    /// The condition on a step, and on the bits about later steps, under which `state` holds before
    /// that step.
    pub(super) fn unfold(&mut self, state: Bdd) -> Decided<Bdd> {
        self.diagrams.rewrite(state, |bit| self.updates[bit].map_or(Role::Keep, Role::Replace))
    }

    /// Rewrites `f`, with separate roles for atoms and for bits.
    pub(super) fn rewrite(
        &mut self,
        f: Bdd,
        atoms: impl Fn(Variable) -> Role,
        bits: impl Fn(Variable) -> Role,
    ) -> Decided<Bdd> {
        self.diagrams.rewrite(f, |it| if self.updates[it].is_none() { atoms(it) } else { bits(it) })
    }

    /// Whether the trace may end in `state`.
    pub(super) fn accepts(&self, state: Bdd) -> bool {
        self.diagrams.evaluate(state, |_| false)
    }

    pub(super) fn updates(&self) -> &[Option<Bdd>] {
        &self.updates
    }

    pub(super) fn meaning(&self, variable: Variable) -> &Meaning {
        &self.meanings[variable]
    }

    /// The atoms, in order.
    pub(super) fn atoms(&self) -> impl DoubleEndedIterator<Item = (Variable, &Meaning)> {
        self.meanings.iter().enumerate().filter(|&(variable, _)| self.updates[variable].is_none())
    }

    pub(super) fn time_bounds(&self) -> impl Iterator<Item = Bound> {
        self.atoms().filter_map(|(_, meaning)| match *meaning {
            Meaning::Timed { bound, .. } if bound.measure == Measure::Time => Some(bound),
            _ => None,
        })
    }

    pub(super) fn neighbour(&mut self, direction: Direction, f: Bdd) -> Decided<Bdd> {
        match direction {
            Direction::Future => self.next(f),
            Direction::Past if f == FALSE => Ok(FALSE),
            Direction::Past => Ok(self.memory(Meaning::Before(f), |_, _| Ok(f))?.0),
        }
    }

    fn since(&mut self, hold: Bdd, goal: Bdd, steps: Option<i64>) -> Decided<Bdd> {
        let widened = |diagrams: &mut Diagrams, before| {
            diagrams.and(hold, before).and_then(|held| diagrams.or(goal, held))
        };
        if let Some(steps) = steps {
            return (0..steps).try_fold(goal, |nearer, _| {
                let before = self.neighbour(Direction::Past, nearer)?;
                widened(&mut self.diagrams, before)
            });
        }
        let (_, holds) = self.memory(Meaning::Since { hold, goal }, widened)?;
        // `Y(a S b)` needs no memory of its own.
        let memory = self.variables[&Meaning::Since { hold, goal }];
        self.variables.entry(Meaning::Before(holds)).or_insert(memory);
        Ok(holds)
    }

    /// Declares a memory. `subject` builds the function to remember, and may use the memory itself.
    /// Returns the memory and that function.
    fn memory(
        &mut self,
        meaning: Meaning,
        subject: impl FnOnce(&mut Diagrams, Bdd) -> Decided<Bdd>,
    ) -> Decided<(Bdd, Bdd)> {
        let (variable, is_new) = self.declare(meaning)?;
        let memory = self.diagrams.variable(variable)?;
        let subject = subject(&mut self.diagrams, memory)?;
        if is_new {
            let (goes_on, remembers) = (self.next(TRUE)?, self.next(memory)?);
            let should = self.diagrams.and(goes_on, subject)?;
            let is_wrong = self.diagrams.xor(remembers, should)?;
            let is_ever_wrong = self.until(TRUE, is_wrong, None)?;
            let is_broken = self.diagrams.or(memory, is_ever_wrong)?;
            self.history = self.diagrams.minus(self.history, is_broken)?;
        }
        Ok((memory, subject))
    }

    /// `hold U goal` or `hold S goal`, with the goal at most `steps` away.
    pub(super) fn reach(
        &mut self,
        direction: Direction,
        hold: Bdd,
        goal: Bdd,
        steps: Option<i64>,
    ) -> Decided<Bdd> {
        match direction {
            Direction::Future => self.until(hold, goal, steps),
            Direction::Past => self.since(hold, goal, steps),
        }
    }

    fn until(&mut self, hold: Bdd, goal: Bdd, steps: Option<i64>) -> Decided<Bdd> {
        if goal == FALSE || goal == TRUE || steps == Some(0) {
            return Ok(goal);
        }
        let in_time = steps.map_or(Ok(TRUE), |steps| self.nearer_than(goal, steps))?;
        let bit = self.bit(Meaning::Until { hold, goal, steps }, |diagrams, later| {
            let later = diagrams.and(later, in_time)?;
            let waits = diagrams.and(hold, later)?;
            diagrams.or(goal, waits)
        })?;
        let holds = self.updates[bit].unwrap_or(FALSE);
        // `X F a` requires the same of the rest of the trace as `F a` does, so they share a bit.
        self.variables.entry(Meaning::Next(holds)).or_insert(bit);
        Ok(holds)
    }

    /// Whether the nearest `goal` is fewer than `steps` from the next step. A binary counter needs
    /// only ten bits for a deadline of a thousand steps, and keeps only the earlier of two open
    /// deadlines.
    fn nearer_than(&mut self, goal: Bdd, steps: i64) -> Decided<Bdd> {
        let (mut carry, mut is_less) = (TRUE, FALSE);
        for digit in 0..=steps.ilog2() {
            let bit = self.bit(Meaning::Distance { goal, digit }, |diagrams, later| {
                let sum = diagrams.xor(later, carry)?;
                diagrams.minus(sum, goal)
            })?;
            let later = self.diagrams.variable(bit)?;
            carry = self.diagrams.and(carry, later)?;
            is_less = match steps >> digit & 1 {
                1 => self.diagrams.ite(later, is_less, TRUE)?,
                _ => self.diagrams.minus(is_less, later)?,
            };
        }
        Ok(is_less)
    }

    pub(super) fn within(
        &mut self,
        direction: Direction,
        bound: Bound,
        hold: Bdd,
        goal: Bdd,
        atom: &mut Option<Variable>,
    ) -> Decided<Bdd> {
        let low = bound.low.max(0);
        let is_empty = bound.high.is_some_and(|high| high < low);
        let wait_a_step = |this: &mut Self, then| {
            this.neighbour(direction, then).and_then(|it| this.diagrams.and(hold, it))
        };
        let is_near = direction == Direction::Future
            || bound.high.unwrap_or(low) <= limits::REASONING_PAST_STEPS;
        if bound.measure == Measure::Steps && is_near {
            let steps = bound.high.map(|high| high - low);
            let open = if is_empty { FALSE } else { self.reach(direction, hold, goal, steps)? };
            // For a huge lower bound, the limit on bits stops this loop with an error. A `false`
            // result skips the loop, as it would add no bits.
            return (0..if open == FALSE { 0 } else { low })
                .try_fold(open, |then, _| wait_a_step(self, then));
        }
        // The bound decides only whether a goal at another step counts.
        let later =
            self.reach(direction, hold, goal, None).and_then(|then| wait_a_step(self, then))?;
        let counts = self.atom(Meaning::Timed { direction, bound, hold, goal }, atom)?;
        let counts = if (low, bound.high) == (0, None) { TRUE } else { counts };
        let later = self.diagrams.and(counts, later)?;
        self.diagrams.or(if bound.contains(0) { goal } else { FALSE }, later)
    }

    pub(super) fn atom(&mut self, meaning: Meaning, atom: &mut Option<Variable>) -> Decided<Bdd> {
        let (variable, is_new) = self.declare(meaning)?;
        self.alphabet = self.alphabet.filter(|_| !is_new);
        self.diagrams.variable(*atom.insert(variable))
    }

    /// Declares a bit. `update` receives the bit's own value one step later.
    fn bit(
        &mut self,
        meaning: Meaning,
        update: impl FnOnce(&mut Diagrams, Bdd) -> Decided<Bdd>,
    ) -> Decided<Variable> {
        let (bit, is_new) = self.declare(meaning)?;
        if is_new {
            let later = self.diagrams.variable(bit)?;
            self.updates[bit] = Some(update(&mut self.diagrams, later)?);
        }
        Ok(bit)
    }

    fn declare(&mut self, meaning: Meaning) -> Decided<(Variable, bool)> {
        self.diagrams.spend(4)?;
        if let Some(&variable) = self.variables.get(&meaning) {
            return Ok((variable, false));
        }
        if self.meanings.len() >= limits::REASONING_STATES {
            return Err(Cause::States.into());
        }
        self.variables.insert(meaning.clone(), self.meanings.len());
        self.meanings.push(meaning);
        self.updates.push(None);
        Ok((self.meanings.len() - 1, true))
    }
}

impl Meaning {
    pub(super) fn is_memory(&self) -> bool {
        matches!(self, Self::Before(_) | Self::Since { .. })
    }
}
