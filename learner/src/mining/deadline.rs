//! The time in which most traces give the response that a rule asks for.

use spoor_model::spelling::SECOND;
use spoor_model::{
    Arena, Binary, Bound, Formula, Measure, Nanos, Node, NodeId, PropositionId, Trace, TraceSet,
    Unary,
};

use super::{Deadline, Rule, share};

/// The share of the traces that have to meet a deadline, as a fraction.
const MOST: (usize, usize) = (9, 10);

/// A time bound is an error on a set with any gap of unknown length.
pub(super) fn has_all_times(traces: &TraceSet) -> bool {
    traces.is_timed()
        && traces.iter().all(|trace| trace.steps().skip(1).all(|step| step.gap().is_some()))
}

/// `None` if the rule asks for no response, or if most come in no time that the log can tell.
pub(super) fn measure(traces: &TraceSet, rule: &Rule) -> Option<Deadline> {
    let formula = &rule.formula;
    let response = (formula.chain(Binary::And, formula.root()).into_iter())
        .find_map(|part| Response::find(formula, part))?;
    let event = |id: NodeId| match &formula[id] {
        Node::Proposition(name) => traces.find_proposition(name),
        _ => None,
    };
    let (request, answer) = (event(response.request)?, event(response.answer)?);
    let fires = rule.trigger.as_ref().map(|trigger| trigger.unary(Unary::Eventually));
    let counted = traces.verdicts(&Formula::all(fires.iter().chain([formula]))).ok()?;
    let mut waits: Vec<Nanos> = (traces.iter().filter(|trace| counted[trace.index()]))
        .map(|trace| longest_wait(trace, request, answer))
        .collect();
    let rank = (waits.len() * MOST.0).div_ceil(MOST.1).checked_sub(1)?;
    let within = round_up(*waits.select_nth_unstable(rank).1)?;
    let met = waits.iter().filter(|&&wait| wait <= within).count();
    Some(Deadline {
        within,
        share: share(met, waits.len()),
        formula: response.bounded(formula, within),
    })
}

/// A part of a rule that is `G(request -> F answer)`, or implies it by its shape.
struct Response {
    part: NodeId,
    request: NodeId,
    answer: NodeId,
    /// Whether it asks for nothing more, so that the bounded form can take its place.
    is_plain: bool,
}

impl Response {
    fn find(formula: &Formula, part: NodeId) -> Option<Self> {
        let Node::Unary(Unary::Always, body) = formula[part] else { return None };
        let Node::Binary(Binary::Implies, request, promise) = formula[body] else { return None };
        let mut answer = promise;
        while let Node::Unary(Unary::Next | Unary::Eventually, later)
        | Node::Binary(Binary::Until, _, later) = formula[answer]
        {
            answer = later;
        }
        let is_plain = formula[promise] == Node::Unary(Unary::Eventually, answer);
        matches!(formula[answer], Node::Proposition(_)).then_some(Self {
            part,
            request,
            answer,
            is_plain,
        })
    }

    fn bounded(&self, formula: &Formula, within: Nanos) -> Formula {
        // A fresh arena numbers the nodes as the formula does.
        let mut arena = Arena::new();
        arena.import(formula);
        let bound = Bound { measure: Measure::Time, low: 0, high: within.try_into().ok() };
        let in_time = arena.add(Node::UnaryWithin(Unary::Eventually, bound, self.answer));
        let body = arena.binary(Binary::Implies, self.request, in_time);
        let bounded = arena.unary(Unary::Always, body);
        let mut parts = formula.chain(Binary::And, formula.root());
        match parts.iter_mut().find(|part| **part == self.part && self.is_plain) {
            Some(part) => *part = bounded,
            None => parts.push(bounded),
        }
        Formula::all(&parts.into_iter().map(|part| arena.extract(part)).collect::<Vec<_>>())
    }
}

fn longest_wait(trace: Trace<'_>, request: PropositionId, answer: PropositionId) -> Nanos {
    let (mut longest, mut waiting): (Nanos, Option<Nanos>) = (0, None);
    for step in trace.steps() {
        let events = trace.set().symbol(step.symbol());
        waiting = waiting.map(|wait| wait + step.gap().unwrap_or(0));
        if events.contains(&request) {
            waiting = waiting.or(Some(0));
        }
        if events.contains(&answer) {
            longest = longest.max(waiting.take().unwrap_or(0));
        }
    }
    longest
}

/// The next figure that a person would write into a rule.
fn round_up(wait: Nanos) -> Option<Nanos> {
    const DAY: Nanos = 86_400 * SECOND;
    const SMALL: &[Nanos] = &[1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500];
    const CLOCK: &[Nanos] = &[1, 2, 3, 5, 10, 15, 20, 30, 45];
    const SCALES: [(Nanos, &[Nanos]); 7] = [
        (1, SMALL),
        (1_000, SMALL),
        (1_000_000, SMALL),
        (SECOND, CLOCK),
        (60 * SECOND, CLOCK),
        (3_600 * SECOND, &[1, 2, 3, 4, 6, 8, 12, 18]),
        (DAY, &[1, 2, 3, 4, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 270]),
    ];
    let figures = SCALES.iter().flat_map(|&(unit, counts)| counts.iter().map(move |n| n * unit));
    let years = (1..=292).map(|years| years * 365 * DAY);
    figures.chain(years).find(|&figure| figure >= wait).filter(|_| wait > 0)
}
