//! Builds the caller's result from the finalists.

use hashbrown::HashSet;
use spoor_model::reasoning::Reasoner;
use spoor_model::{Binary, Budget, Formula, Node, Stop, Unary};

use super::finalists::{Finalist, Finalists};
use super::meter::Meter;
use super::rephrase::rephrase;
use super::tidy::tidy;
use super::{Candidate, Confusion, Learned, Suspect, atoms};

/// How many finalists are examined for each alternative that is wanted.
const LOOKED_AT: usize = 200;
/// An alternative must save at least this share of the label bits that the best formula saves.
const WORTHY: f64 = 0.25;

/// Builds the answer from `ranked`, which is sorted and not empty. The caller fills in the fields
/// that depend on the method.
pub(super) fn answer(
    ranked: &[&Finalist],
    finalists: &Finalists,
    top: usize,
    stop: Stop,
    budget: &Budget,
) -> Learned {
    let Finalists { data, operators, .. } = finalists;
    let candidate = |finalist: &Finalist| Candidate {
        formula: tidy(&finalist.formula, operators),
        confusion: finalist.confusion,
    };
    let polished = |finalist: &Finalist| Candidate {
        formula: rephrase(&finalist.formula, data, operators, &mut Meter::new(budget)),
        confusion: finalist.confusion,
    };
    let best = polished(ranked[0]);
    let significant = ranked[0].is_significant;

    let reasoner = data.reasoner();
    let mut chosen = vec![(ranked[0], best.clone())];
    let labels = &finalists.labels;
    let gain = |finalist: &Finalist| {
        labels.plain_bits(labels.all) - labels.split_bits(finalist.confusion.accepted(), labels.all)
    };
    let worthy = ranked[1..].iter().filter(|finalist| gain(finalist) >= WORTHY * gain(ranked[0]));
    for &finalist in worthy.take(top.saturating_sub(1).saturating_mul(LOOKED_AT)) {
        if chosen.len() < top
            && !budget.is_overdue()
            && !chosen.iter().any(|(earlier, _)| repeats(finalist, earlier, &reasoner))
        {
            chosen.push((finalist, polished(finalist)));
        }
    }

    let mut by_size = ranked.to_vec();
    by_size.sort_by_key(|finalist| (finalist.formula.size(), finalist.confusion.errors()));
    let mut frontier: Vec<Candidate> = Vec::new();
    for finalist in by_size {
        if frontier.last().is_none_or(|last| finalist.confusion.errors() < last.confusion.errors())
        {
            let next = if finalist.formula == ranked[0].formula {
                best.clone()
            } else if budget.is_overdue() {
                Candidate { formula: finalist.formula.clone(), confusion: finalist.confusion }
            } else {
                candidate(finalist)
            };
            // Tidying can shrink a formula to the size of those before it.
            frontier.retain(|earlier| earlier.formula.size() < next.formula.size());
            frontier.push(next);
        }
    }

    // Traces are reported as mislabelled only if the formula is mostly right about both the traces
    // that it accepts and those that it rejects.
    let Confusion { true_positives, false_positives, true_negatives, false_negatives } =
        best.confusion;
    let is_trusted =
        significant && true_positives > false_positives && true_negatives > false_negatives;
    let verdicts = match is_trusted && best.confusion.errors() > 0 {
        true => data.traces.verdicts(&best.formula).unwrap_or_default(),
        false => Vec::new(),
    };
    let wrong = (0..verdicts.len()).filter(|&trace| verdicts[trace] != data.is_positive(trace));
    let suspect = |trace: usize| match trace.checked_sub(data.positives) {
        Some(index) => Suspect { positive: false, index },
        None => Suspect { positive: true, index: trace },
    };
    Learned {
        alternatives: chosen.into_iter().skip(1).map(|(_, candidate)| candidate).collect(),
        frontier,
        minimal: false,
        none_smaller_than: None,
        attributes: data.reads.attributes.clone(),
        timing: data.reads.times,
        leak: None,
        significant,
        weak: finalists.is_weak(),
        noise: best.confusion.errors() as f64 / data.traces.len() as f64,
        suspects: wrong.map(suspect).collect(),
        holdout: None,
        stop,
        network: None,
        best,
    }
}

/// Whether `later` repeats `earlier`: it is a slight variant, an extension that gains nothing, or
/// equivalent.
fn repeats(later: &Finalist, earlier: &Finalist, reasoner: &Reasoner) -> bool {
    let [new, old] = [later, earlier].map(|finalist| &finalist.formula);
    let is_no_gain = later.confusion.errors() >= earlier.confusion.errors();
    if !atoms::is_plain(new) {
        // A rule on values can be written in too many ways to compare, so an alternative must read
        // different events or attributes.
        let [new, old] = [new, old].map(|it| HashSet::<&str>::from_iter(atoms::subjects(it)));
        return new == old || is_no_gain && old.is_subset(&new);
    }
    let [new_nodes, old_nodes] = [new, old].map(shapes);
    let parts = |nodes: &[Node]| nodes.iter().map(|node| node.map(|_| 0)).collect::<HashSet<_>>();
    let is_padded =
        later.size > earlier.size && is_no_gain && parts(&old_nodes).is_subset(&parts(&new_nodes));
    new_nodes == old_nodes
        || is_padded
        || later.confusion == earlier.confusion && matches!(reasoner.difference(new, old), Ok(None))
}

/// The formula's nodes, with every weak operator made strong.
fn shapes(formula: &Formula) -> Vec<Node> {
    let shape = |node: &Node| match *node {
        Node::Unary(Unary::WeakNext, a) => Node::Unary(Unary::Next, a),
        Node::Binary(Binary::WeakUntil, a, b) => Node::Binary(Binary::Until, a, b),
        _ => node.clone(),
    };
    formula.nodes().iter().map(shape).collect()
}

/// Why the learner stopped, given why its method stopped and the limit, if any, that left atoms
/// out.
pub(super) fn stop_reason(stop: Stop, narrowed_by: Option<Stop>) -> Stop {
    match stop {
        Stop::Finished | Stop::Budget => narrowed_by.unwrap_or(stop),
        _ => stop,
    }
}
