//! Events and attributes that give the label away, as a step `failed` or a column `status` does.

use spoor_model::{Binary, Formula, Node, TraceSet, Unary};

use super::data::Data;
use super::finalists::Finalists;
use super::{Confusion, Leak};

/// A formula gives the label away if it is right about this share of each class.
const RIGHT: f64 = 0.98;

/// The formulae that say only that an event occurs, or that it does not, and give the label away.
pub(super) fn telling_events(data: &Data) -> Vec<Formula> {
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

/// What gives the label away by itself, going by the finalists so far.
pub(super) fn find(finalists: &Finalists) -> Option<Leak> {
    let (mut events, mut attributes) = (Vec::new(), Vec::new());
    for finalist in finalists.ranked() {
        let formula = &finalist.formula;
        if !finalist.is_significant || !is_telling(finalist.confusion) || !only_looks_up(formula) {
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

fn is_telling(confusion: Confusion) -> bool {
    let Confusion { true_negatives, false_positives, .. } = confusion;
    confusion.recall() >= Some(RIGHT)
        && true_negatives as f64 >= RIGHT * (true_negatives + false_positives) as f64
}

/// Whether it only asks what occurs somewhere, and not when or in what order.
fn only_looks_up(formula: &Formula) -> bool {
    formula.nodes().iter().all(|node| match node {
        Node::Unary(Unary::Not | Unary::Eventually | Unary::Always, _) => true,
        Node::Binary(Binary::And | Binary::Or | Binary::Implies, ..) => true,
        Node::Predicate(predicate) => matches!(predicate, spoor_model::Predicate::Has(_)),
        Node::Named(..) => false,
        _ => !node.is_temporal(),
    })
}

impl Leak {
    pub(super) fn is_in(&self, formula: &Formula) -> bool {
        formula.propositions().any(|name| self.events.iter().any(|it| it == name))
            || formula.attributes().any(|name| self.attributes.iter().any(|it| it == name))
    }

    /// The traces without its attributes, and without the steps of its events.
    pub(super) fn remove_from(&self, traces: &TraceSet) -> TraceSet {
        let traces = traces.with_attributes(|name| self.attributes.iter().all(|it| it != name));
        let events = self.events.iter().map(|name| Formula::proposition(name));
        let Some(any) = events.reduce(|a, b| a.binary(Binary::Or, &b)) else { return traces };
        traces.without(&any).expect("there is no time bound")
    }
}
