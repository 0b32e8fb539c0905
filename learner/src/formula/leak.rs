//! Detects label leakage: events and attributes that give the label away, such as a step `failed`
//! or a column `status`.

use hashbrown::HashMap;
use spoor_model::{Binary, Formula, Node, Predicate, TraceSet, Unary};

use super::data::Data;
use super::finalists::Finalists;
use super::{Confusion, Leak};
use crate::labels::Counts;

/// A formula gives the label away if it is right about this share of each class.
const RIGHT: f64 = 0.98;
/// The maximum number of traces whose values are inspected. An attribute counts as a leak only if
/// each class has at least [`FEWEST`] traces.
const LOOKED_AT: usize = 20_000;
const FEWEST: usize = 12;

/// The formulae that say only that an event occurs, or that it does not, and give the label away.
pub(super) fn leaking_events(data: &Data) -> Vec<Formula> {
    let [positives, negatives] =
        [true, false].map(|it| data.traces.labelled(it).proposition_counts());
    let all = data.counts();
    let test = |(id, name): (usize, &str)| {
        let shares = [
            positives[id].1 as f64 / all.positives as f64,
            negatives[id].1 as f64 / all.negatives as f64,
        ];
        let event = Formula::proposition(name);
        match shares {
            [positives, negatives] if positives.min(1.0 - negatives) >= RIGHT => {
                Some(event.unary(Unary::Eventually))
            }
            [positives, negatives] if negatives.min(1.0 - positives) >= RIGHT => {
                Some(event.unary(Unary::Not).unary(Unary::Always))
            }
            _ => None,
        }
    };
    data.traces.propositions().enumerate().filter_map(test).collect()
}

/// The attributes whose first value in a trace predicts the trace's label, judging by the traces
/// that share that value. This needs no formula, which would have to list the values.
pub(super) fn leaking_attributes(data: &Data) -> Vec<String> {
    let (all, traces) = (data.counts(), &data.traces);
    let is_leak = |name: &&String| {
        let (mut by_value, column) = (HashMap::<_, Counts>::new(), traces.column(name));
        for trace in traces.iter().step_by(traces.len().div_ceil(LOOKED_AT)) {
            let value =
                column.and_then(|it| (0..trace.len().max(1)).find_map(|step| it.at(trace, step)));
            by_value.entry(value).or_default().add(data.is_positive(trace.index()), 1);
        }
        let mut confusion = Confusion::default();
        for counts in by_value.into_values() {
            let (is_known, is_positive) = (counts.sum() > 1, counts.favours_positives(all));
            *(if is_known && is_positive {
                &mut confusion.true_positives
            } else {
                &mut confusion.false_negatives
            }) += counts.positives;
            *(if is_known && !is_positive {
                &mut confusion.true_negatives
            } else {
                &mut confusion.false_positives
            }) += counts.negatives;
        }
        is_leak(confusion)
    };
    let names = data.reads.attributes.iter().filter(|_| all.positives.min(all.negatives) >= FEWEST);
    names.filter(is_leak).cloned().collect()
}

/// Finds what gives the label away by itself: the `known` attributes, and any event or attribute
/// that the finalists so far reveal.
pub(super) fn find(finalists: &Finalists, known: &[String]) -> Option<Leak> {
    let (mut events, mut attributes) =
        (Vec::new(), Vec::from_iter(known.iter().map(String::as_str)));
    for finalist in finalists.ranked() {
        let formula = &finalist.formula;
        if !finalist.is_significant || !is_leak(finalist.confusion) || !only_looks_up(formula) {
            continue;
        }
        let [mut named, mut read] =
            [Vec::from_iter(formula.propositions()), Vec::from_iter(formula.attributes())];
        named.dedup();
        read.dedup();
        match (&named[..], &read[..]) {
            (&[event], []) if formula.size() == 2 && finalists.data.is_event_log() => {
                events.push(event)
            }
            ([], &[attribute]) => attributes.push(attribute),
            _ => {}
        }
    }
    let [events, attributes] = [events, attributes].map(|mut names| {
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(String::from).collect::<Vec<_>>()
    });
    (events.len() + attributes.len() > 0).then_some(Leak {
        events,
        attributes,
        rest: None,
        holdout: None,
    })
}

fn is_leak(confusion: Confusion) -> bool {
    let Confusion { true_negatives, false_positives, .. } = confusion;
    confusion.recall() >= Some(RIGHT)
        && true_negatives as f64 >= RIGHT * (true_negatives + false_positives) as f64
}

/// Whether the formula only asks what occurs somewhere, and not when or in what order.
fn only_looks_up(formula: &Formula) -> bool {
    formula.nodes().iter().all(|node| match node {
        Node::Unary(Unary::Not | Unary::Eventually | Unary::Always, _) => true,
        Node::Binary(Binary::And | Binary::Or | Binary::Implies, ..) => true,
        Node::Predicate(predicate) => matches!(predicate, Predicate::Has(_)),
        Node::Named(..) => false,
        _ => !node.is_temporal(),
    })
}

impl Leak {
    /// The traces without the leaking attributes, and without the steps of the leaking events.
    pub(super) fn remove_from(&self, traces: &TraceSet) -> TraceSet {
        let traces = traces.with_attributes(|name| self.attributes.iter().all(|it| it != name));
        let events = self.events.iter().map(|name| Formula::proposition(name));
        let Some(any) = events.reduce(|a, b| a.binary(Binary::Or, &b)) else { return traces };
        traces.without(&any).expect("there is no time bound")
    }
}
