//! Counts the traces in which each instance holds, and those in which it is broken.

mod automaton;
mod pairs;
mod tables;

use spoor_model::{EvalError, TraceSet};

use super::clock::Clock;
use super::counts::{Instance, RuleCounts, Wanted};
use super::space::Space;
use automaton::Automaton;

/// Returns the instances that are still `wanted` once all traces are read, in order, with their
/// counts. If time runs out, some are missing.
pub(super) fn count(
    traces: &TraceSet,
    space: &Space<'_>,
    wanted: &Wanted<'_>,
    clock: &Clock<'_>,
) -> Result<Vec<(Instance, RuleCounts)>, EvalError> {
    let (plain, mut others): (Vec<usize>, Vec<usize>) =
        (0..space.templates.len()).partition(|&index| automaton::fits(&space.templates[index]));
    let (mut automata, mut pending) = (Vec::new(), vec![&plain[..]]);
    while let Some(group) = pending.pop().filter(|group| !group.is_empty()) {
        match Automaton::new(space, group) {
            Some(automaton) => automata.push(automaton),
            None if group.len() == 1 => others.extend(group),
            None => pending.extend(group.chunks(group.len().div_ceil(2))),
        }
    }

    // The quickest passes come first, so that a timeout keeps their rules. For progress reports,
    // templates of one parameter take no time, and all other passes take equally long.
    let (quick, slow): (Vec<usize>, Vec<usize>) =
        others.into_iter().partition(|&index| space.templates[index].arity() <= 1);
    let passes = automata.len() + slow.len();
    let progress =
        |pass: usize| move |done: f64| clock.report((pass as f64 + done) / passes as f64);
    let mut found = tables::count(traces, space, &quick, wanted, clock, &|_| ())?;
    for (pass, automaton) in automata.iter().enumerate() {
        found.extend(pairs::count(traces, space, automaton, wanted, clock, &progress(pass)));
    }
    for (pass, template) in (automata.len()..).zip(slow) {
        found.extend(tables::count(traces, space, &[template], wanted, clock, &progress(pass))?);
    }
    found.sort_unstable_by_key(|&(instance, _)| instance);
    Ok(found)
}
