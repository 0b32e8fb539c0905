//! Whether a longer trace could still change a verdict, and if not, from which step it is final.

use super::finality::{FinalityChecker, Finding};
use super::settling::{OPEN, Settling};
use super::{Outlook, Reasoner, trial};
use crate::{EvalError, Formula, Node, NodeId, Packed, TraceSet, limits};

/// Steps that are packed at a time.
const BATCH_STEPS: usize = 1 << 16;
/// Extra work that is allowed for each step, because more traces lead to more states.
const WORK_PER_STEP: u64 = 200;
/// The longest trace that a quick reasoner copies with its values in order to try extensions.
const QUICK_TRIAL_STEPS: usize = 1 << 18;
/// The most nodes, and nodes times steps, that [`Settling`] is run on.
const SETTLED_NODES: usize = 1_000;
const SETTLED_CELLS: usize = 1 << 26;

impl Reasoner {
    /// The outlook of each of the traces at `indices`, whether or not it satisfies `f`. No further
    /// step can come during a trace's [`silence`](crate::Trace::silence). The work limit grows with
    /// the number of steps, up to the default limit.
    pub fn outlooks(
        &self,
        f: &Formula,
        traces: &TraceSet,
        indices: &[usize],
    ) -> Result<Vec<Outlook>, EvalError> {
        let steps: u64 = indices.iter().map(|&index| traces.trace(index).len() as u64).sum();
        let work = (self.work + WORK_PER_STEP * steps).min(limits::REASONING_WORK);
        let mut checker = FinalityChecker::new(&Self { work, ..self.clone() }, f).ok();
        let is_quick = self.work < limits::REASONING_WORK;
        let mut outlooks = Vec::with_capacity(indices.len());
        while outlooks.len() < indices.len() && self.budget.stop(0).is_none() {
            let (rest, mut steps) = (&indices[outlooks.len()..], 0);
            let is_full = |&index: &usize| {
                steps += traces.trace(index).len().max(1);
                steps >= BATCH_STEPS
            };
            let count = rest.iter().position(is_full).map_or(rest.len(), |last| last + 1);
            outlooks.extend(judge(
                f,
                &traces.select(rest[..count].iter().copied()),
                checker.as_mut(),
                if is_quick && f.has_terms() { QUICK_TRIAL_STEPS } else { usize::MAX },
            )?);
        }
        outlooks.resize(indices.len(), Outlook::Unknown);
        Ok(outlooks)
    }
}

fn judge(
    f: &Formula,
    traces: &TraceSet,
    mut checker: Option<&mut FinalityChecker>,
    longest_trial: usize,
) -> Result<Vec<Outlook>, EvalError> {
    let needs_settling = checker.as_ref().is_some_and(|checker| checker.needs_settling);
    let is_small =
        f.nodes().len() <= SETTLED_NODES && f.nodes().len() * traces.step_count() <= SETTLED_CELLS;
    let packed = Packed::new(traces);
    let tables = packed.tables_where(f, |node| {
        is_small || node == f.root() || matches!(f[node], Node::Comparison(_))
    })?;
    let (mut settling, mut outlooks, mut trials) = (Settling::new(f), Vec::new(), Vec::new());
    for trace in traces.iter() {
        let holds =
            |node: NodeId, step| packed.layout().get(&tables[node as usize], trace.index(), step);
        let by_operands = |settling: &mut Settling| {
            if !is_small || trace.is_empty() {
                return Ok(None);
            }
            settling.read(f, trace, holds)?;
            Ok(Some(settling.at(f.root(), 0)).filter(|&step| step != OPEN))
        };
        let settled = if needs_settling { by_operands(&mut settling)? } else { None };
        let followed = match checker.as_deref_mut() {
            Some(checker) if settled.is_none() && (is_small || !needs_settling) => {
                checker.follow(f, trace, &holds, &settling).ok()
            }
            _ => None,
        };
        outlooks.push(match followed {
            Some(Finding::Sure(outlook)) => outlook,
            Some(Finding::Perhaps(trial)) => {
                trials.extend((trace.len() <= longest_trial).then_some(trial));
                Outlook::Unknown
            }
            None => (if needs_settling { settled } else { by_operands(&mut settling)? })
                .map_or(Outlook::Unknown, |step| Outlook::Final { step: step as usize }),
        });
    }
    for index in trial::succeeding(f, traces, trials)? {
        outlooks[index] = Outlook::Pending;
    }
    Ok(outlooks)
}
