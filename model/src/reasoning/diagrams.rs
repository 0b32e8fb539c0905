//! Binary decision diagrams with shared nodes, counted work and no recursion.

use hashbrown::{HashMap, HashTable};

use super::undecided::{Cause, Decided};
use crate::{Budget, limits};

/// Variables with lower numbers are nearer the root.
pub(super) type Variable = usize;

/// A Boolean function. Within one [`Diagrams`], two values are equal exactly when their functions
/// are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bdd(u32);

pub(super) const FALSE: Bdd = Bdd(0);
pub(super) const TRUE: Bdd = Bdd(1);

/// What [`Diagrams::rewrite`] does with a variable.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Keep,
    /// Quantifies the variable existentially.
    Any,
    Replace(Bdd),
}

pub(super) struct Diagrams {
    nodes: Vec<Decision>,
    unique: HashTable<Bdd>,
    /// A cache of the operands and results of recent `ite` calls, indexed by hash. Its length is a
    /// power of two.
    recent: Vec<([Bdd; 3], Bdd)>,
    frames: Vec<Frame>,
    work_left: u64,
    budget: Budget,
}

#[derive(Clone, Copy, PartialEq)]
struct Decision {
    variable: u32,
    low: Bdd,
    high: Bdd,
}

/// A stack frame for an `ite` call that is waiting for the result of a branch.
struct Frame {
    operands: [Bdd; 3],
    variable: u32,
    low: Option<Bdd>,
}

impl From<bool> for Bdd {
    fn from(truth: bool) -> Self {
        Self(u32::from(truth))
    }
}

impl Diagrams {
    pub(super) fn new(work: u64, budget: Budget) -> Self {
        Self {
            nodes: [FALSE, TRUE]
                .map(|it| Decision { variable: u32::MAX, low: it, high: it })
                .into(),
            unique: HashTable::with_capacity(128),
            recent: vec![([FALSE; 3], FALSE); 256],
            frames: Vec::new(),
            work_left: work,
            budget,
        }
    }

    /// Charges work against the limit. One unit is about one step of an operation.
    pub(super) fn spend(&mut self, units: usize) -> Decided<()> {
        let before = self.work_left;
        self.work_left = before.saturating_sub(units as u64);
        if before >> 12 != self.work_left >> 12 && self.budget.stop(0).is_some() {
            self.work_left = 0;
            return Err(Cause::Stopped.into());
        }
        if self.work_left == 0 { Err(Cause::Work.into()) } else { Ok(()) }
    }

    pub(super) fn variable(&mut self, variable: Variable) -> Decided<Bdd> {
        self.decision(variable as u32, FALSE, TRUE)
    }

    /// If `condition` then `then`, else `otherwise`.
    pub(super) fn ite(&mut self, condition: Bdd, then: Bdd, otherwise: Bdd) -> Decided<Bdd> {
        self.frames.clear();
        let mut operands = [condition, then, otherwise];
        loop {
            let Some(mut result) = self.known(&mut operands) else {
                self.spend(1)?;
                let variable =
                    operands.iter().fold(u32::MAX, |top, &f| top.min(self.at(f).variable));
                self.frames.push(Frame { operands, variable, low: None });
                operands = operands.map(|f| self.branch(f, variable, false));
                continue;
            };
            while let Some(&Frame { operands, variable, low: Some(low) }) = self.frames.last() {
                result = self.decision(variable, low, result)?;
                let slot = self.slot(operands);
                self.recent[slot] = (operands, result);
                self.frames.pop();
            }
            let Some(frame) = self.frames.last_mut() else { return Ok(result) };
            frame.low = Some(result);
            let (waiting, variable) = (frame.operands, frame.variable);
            operands = waiting.map(|f| self.branch(f, variable, true));
        }
    }

    /// Applies each variable's `role` to `f`, all simultaneously.
    pub(super) fn rewrite(&mut self, f: Bdd, role: impl Fn(Variable) -> Role) -> Decided<Bdd> {
        let mut done: HashMap<Bdd, Bdd> = HashMap::with_capacity(14);
        let result =
            |done: &HashMap<Bdd, Bdd>, f| if f <= TRUE { Some(f) } else { done.get(&f).copied() };
        let mut pending = if f <= TRUE { Vec::new() } else { vec![f] };
        while let Some(&next) = pending.last() {
            let Decision { variable, low, high } = self.at(next);
            let role = role(variable as Variable);
            let (low, high) = match role {
                Role::Replace(FALSE) => (low, low),
                Role::Replace(TRUE) => (high, high),
                _ => (low, high),
            };
            let (low, high) = match (result(&done, low), result(&done, high)) {
                (Some(low), Some(high)) => (low, high),
                (known, _) => {
                    pending.push(if known.is_none() { low } else { high });
                    continue;
                }
            };
            self.spend(2)?;
            let condition = match role {
                Role::Keep => self.variable(variable as Variable)?,
                Role::Any => high,
                Role::Replace(condition) => condition,
            };
            done.insert(next, self.ite(condition, high, low)?);
            pending.pop();
        }
        Ok(result(&done, f).unwrap_or(f))
    }

    pub(super) fn evaluate(&self, mut f: Bdd, value: impl Fn(Variable) -> bool) -> bool {
        while f > TRUE {
            let Decision { variable, low, high } = self.at(f);
            f = if value(variable as Variable) { high } else { low };
        }
        f == TRUE
    }

    /// The variables that are true in the least assignment that satisfies `f`, in order.
    pub(super) fn least(&self, mut f: Bdd) -> Vec<Variable> {
        let mut chosen = Vec::new();
        while f > TRUE {
            let Decision { variable, low, high } = self.at(f);
            chosen.extend((low == FALSE).then_some(variable as Variable));
            f = if low == FALSE { high } else { low };
        }
        chosen
    }

    /// The result of `ite` if it is trivial or cached. Also normalises the operands.
    fn known(&self, operands: &mut [Bdd; 3]) -> Option<Bdd> {
        let [f, g, h] = *operands;
        let (g, h) = (if g == f { TRUE } else { g }, if h == f { FALSE } else { h });
        *operands = match (f, g, h) {
            (TRUE, ..) => return Some(operands[1]),
            (FALSE, ..) => return Some(operands[2]),
            _ if g == h => return Some(g),
            (_, TRUE, FALSE) => return Some(f),
            (_, _, FALSE) => [f.min(g), f.max(g), FALSE],
            (_, TRUE, _) => [f.min(h), TRUE, f.max(h)],
            _ => [f, g, h],
        };
        let (stored, result) = self.recent[self.slot(*operands)];
        (stored == *operands).then_some(result)
    }

    fn decision(&mut self, variable: u32, low: Bdd, high: Bdd) -> Decided<Bdd> {
        if low == high {
            return Ok(low);
        }
        let wanted = Decision { variable, low, high };
        let hash = |node: Decision| mix([node.variable, node.low.0, node.high.0]);
        if let Some(&found) = self.unique.find(hash(wanted), |&f| self.at(f) == wanted) {
            return Ok(found);
        }
        if self.nodes.len() >= limits::REASONING_NODES {
            return Err(Cause::Nodes.into());
        }
        let new = Bdd(self.nodes.len() as u32);
        self.nodes.push(wanted);
        self.unique.insert_unique(hash(wanted), new, |f| hash(self.nodes[f.0 as usize]));
        if self.nodes.len() > self.recent.len() {
            // Doubling by copying keeps every entry valid, as its new slot is its old slot or the
            // copy of that slot.
            self.recent.extend_from_within(..);
        }
        Ok(new)
    }

    fn at(&self, f: Bdd) -> Decision {
        self.nodes[f.0 as usize]
    }

    fn branch(&self, f: Bdd, variable: u32, value: bool) -> Bdd {
        match self.at(f) {
            node if node.variable != variable => f,
            node if value => node.high,
            node => node.low,
        }
    }

    fn slot(&self, operands: [Bdd; 3]) -> usize {
        mix(operands.map(|f| f.0)) as usize & (self.recent.len() - 1)
    }
}

impl Diagrams {
    pub(super) fn not(&mut self, f: Bdd) -> Decided<Bdd> {
        self.ite(f, FALSE, TRUE)
    }

    pub(super) fn and(&mut self, f: Bdd, g: Bdd) -> Decided<Bdd> {
        self.ite(f, g, FALSE)
    }

    pub(super) fn or(&mut self, f: Bdd, g: Bdd) -> Decided<Bdd> {
        self.ite(f, TRUE, g)
    }

    pub(super) fn xor(&mut self, f: Bdd, g: Bdd) -> Decided<Bdd> {
        let not_g = self.not(g)?;
        self.ite(f, not_g, g)
    }

    /// `f` and not `g`.
    pub(super) fn minus(&mut self, f: Bdd, g: Bdd) -> Decided<Bdd> {
        self.ite(g, FALSE, f)
    }

    pub(super) fn implies(&mut self, f: Bdd, g: Bdd) -> Decided<bool> {
        Ok(self.minus(f, g)? == FALSE)
    }

    /// The conjunction of these literals, which must be sorted by variable.
    pub(super) fn cube(
        &mut self,
        values: impl DoubleEndedIterator<Item = (Variable, bool)>,
    ) -> Decided<Bdd> {
        values.rev().try_fold(TRUE, |rest, (variable, value)| {
            let variable = self.variable(variable)?;
            if value { self.and(rest, variable) } else { self.minus(rest, variable) }
        })
    }
}

/// A hash with no random seed, because cache hits affect how much work is counted.
fn mix([a, b, c]: [u32; 3]) -> u64 {
    let hash = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = (hash ^ hash >> 32 ^ u64::from(c)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    hash ^ hash >> 32
}
