//! Finds a rule's deadline: the time within which most traces give the response that it asks for.

use spoor_model::{Direction, TraceSet};

use super::counts::{RuleCounts, share};
use super::options::Options;
use super::response::Response;
use super::rule::{Deadline, Rule};
use crate::quantities::{Columns, Link, Quantity};
use crate::tuner::{Scale, nanos};

/// The share of the traces that have to meet a deadline, as a fraction.
const MOST: (usize, usize) = (9, 10);

/// Sets a rule's deadline, and puts it into the formula if `options` says so. A rule gets no
/// deadline if it asks for no response, or if most responses take zero time on the log's clock.
pub(super) fn add(traces: &TraceSet, rule: &mut Rule, options: &Options) {
    let Some((mut deadline, met)) = measure(traces, rule, options) else { return };
    if options.deadlines {
        (rule.formula, deadline.share) = (deadline.formula.clone(), 1.0);
        *rule = rule.clone().counted(if_bounded(rule, met), rule.total);
    }
    rule.deadline = Some(deadline);
}

/// The counts that a rule would have with a time bound that only `met` traces meet.
fn if_bounded(rule: &Rule, met: usize) -> RuleCounts {
    RuleCounts { held: met as u32, broken: (rule.fired - met) as u32 }
}

/// Returns the deadline, and the number of traces that meet it.
fn measure(traces: &TraceSet, rule: &Rule, options: &Options) -> Option<(Deadline, usize)> {
    let response = Response::find(&rule.formula)?;
    let held = rule.held_in(traces)?;
    let needed = ((held.len() * MOST.0).div_ceil(MOST.1)..=held.len())
        .find(|&met| !options.deadlines || options.accepts(if_bounded(rule, met), rule.total))?;
    let mut waits =
        longest_waits(&traces.select(held.iter().copied()), &response, &rule.attributes);
    let wait = *waits.select_nth_unstable_by(needed.checked_sub(1)?, f64::total_cmp).1;
    if wait == 0.0 || wait.is_infinite() {
        return None;
    }
    // As a float, a wait of months can be a few nanoseconds too short.
    [wait, wait.next_up()].into_iter().find_map(|wait| {
        let within = nanos(Scale::Time.round_up(wait));
        let clause = response.clause(within);
        let verdicts = traces.verdicts(&clause).ok()?;
        let met = held.iter().filter(|&&trace| verdicts[trace]).count();
        let (formula, share) = (response.bounded(&clause), share(met, held.len()));
        (met >= needed).then_some((Deadline { within: within.into(), share, formula, clause }, met))
    })
}

/// Each trace's longest wait for a response, in seconds. `ids` names the id attributes of the
/// earlier and the later event, if they have to match.
fn longest_waits(traces: &TraceSet, response: &Response<'_>, ids: &[String]) -> Vec<f64> {
    let &Response { request, answer, direction, .. } = response;
    let columns = Columns::new(traces, &[request, answer], ids, true);
    let here = usize::from(direction == Direction::Past);
    let link = (!ids.is_empty()).then_some(Link { here, there: 1 - here });
    let (quantity, mut waits) = (Quantity::Wait { direction, to: 1, link }, Vec::new());
    let longest = |trace| {
        let is_request = &columns.marks[0].holds[columns.steps(trace)];
        waits.resize(is_request.len(), 0.0);
        quantity.measure(&columns, trace, &mut waits);
        let waits = waits.iter().zip(is_request).filter(|(_, is_request)| **is_request);
        waits.map(|(&wait, _)| if wait.is_nan() { f64::INFINITY } else { wait }).fold(0.0, f64::max)
    };
    (0..columns.len()).map(longest).collect()
}
