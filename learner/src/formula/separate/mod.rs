//! Constructs a formula that fits every label, however large it has to be.
//!
//! It splits the sample as a decision tree does. A test that accepts one positive trace and rejects
//! one negative trace leaves two smaller problems: the traces that it accepts, and the remaining
//! positives against all the negatives.

mod builder;
mod closure;
mod limits;

use builder::{Builder, Part};
use hashbrown::HashSet;
pub(super) use limits::Limits;
use spoor_model::{Binary, Comparison, Formula, Literal, Node, Relation, Trace, Unary};

use super::data::Data;
use super::meter::Meter;
use super::{Error, Operators};

/// `test & accepted | rest`, where the last two are the indices of later splits.
struct Split {
    test: Part,
    accepted: Option<usize>,
    rest: Option<usize>,
}

/// Builds a formula that classifies all decisive traces correctly, with `start` as its first test.
/// Returns `None` if the operators cannot express both "and" and "or", if one pair of traces takes
/// too long, or if the formula cannot be built and evaluated within the `limits`.
pub(super) fn separate(
    data: &Data,
    operators: &Operators,
    start: &Formula,
    meter: &mut Meter<'_>,
    limits: &mut Limits,
) -> Result<Option<Formula>, Error> {
    let builder = Builder::new(operators).filter(|_| !meter.is_past(limits.deadline));
    let Some(mut builder) = builder else { return Ok(None) };
    let classes: (Vec<_>, Vec<_>) =
        data.decisive.iter().partition(|&&trace| data.is_positive(trace));
    if classes.0.is_empty() || classes.1.is_empty() {
        return Ok(None);
    }
    let mut start = Some(start).filter(|start| {
        data.traces
            .verdicts(start)
            .is_ok_and(|verdicts| classes.0.iter().any(|&trace| verdicts[trace]))
    });
    let mut samples = std::collections::VecDeque::from([classes]);
    let mut splits: Vec<Split> = Vec::new();
    while let Some((positives, negatives)) = samples.pop_front() {
        meter.work += 2000 + 40 * (positives.len() + negatives.len()) as u64;
        let test = match start.take() {
            Some(start) => Some((0, start.clone())),
            None => distinguish(data, positives[0], &negatives, &mut builder, meter, limits)?,
        };
        // A test at a later step takes a node for each step before it.
        let nodes = builder.arena.nodes().len() + splits.len();
        let Some((step, test)) =
            test.filter(|(step, _)| limits.allow_nodes(nodes + step, data, meter))
        else {
            return Ok(None);
        };
        let [(accepted, rest), (wrongly_accepted, _)] =
            [&positives, &negatives].map(|traces| partition(data, traces, step, &test, &builder));
        let mut queue = |positives: Vec<usize>, negatives: Vec<usize>| {
            (!positives.is_empty() && !negatives.is_empty()).then(|| {
                samples.push_back((positives, negatives));
                splits.len() + samples.len()
            })
        };
        let (accepted, rest) = (queue(accepted, wrongly_accepted), queue(rest, negatives));
        splits.push(Split { test: builder.part(step, &test), accepted, rest });
    }
    for at in (0..splits.len()).rev() {
        for (op, later) in [(Binary::And, splits[at].accepted), (Binary::Or, splits[at].rest)] {
            if let Some(later) = later {
                splits[at].test = builder.join(op, splits[at].test, splits[later].test);
            }
        }
        if !limits.allow_nodes(builder.arena.nodes().len(), data, meter) {
            return Ok(None);
        }
    }
    let formula = builder.formula(splits[0].test);
    Ok(limits.allow(&formula, data, meter).then_some(formula))
}

/// A step, and a formula that holds there on `positive` and not on one of the `negatives`.
fn distinguish(
    data: &Data,
    positive: usize,
    negatives: &[usize],
    builder: &mut Builder<'_>,
    meter: &mut Meter<'_>,
    limits: &mut Limits,
) -> Result<Option<(usize, Formula)>, Error> {
    let symbols = |trace: usize| data.traces.trace(trace).symbols().iter();
    let agreement =
        |other: &usize| symbols(positive).zip(symbols(*other)).take_while(|(a, b)| a == b).count();
    let negative =
        negatives.iter().copied().min_by_key(agreement).expect("both classes have traces");
    let pair = [positive, negative].map(|trace| data.traces.trace(trace));
    let mut from = 0;
    if builder.next.is_some() {
        let shared = pair[0].len().min(pair[1].len()).max(1);
        let first = if data.reads.named().is_empty() { agreement(&negative) } else { 0 };
        for step in first..shared {
            if meter.is_past(limits.deadline) {
                return Ok(None);
            }
            let mut atoms = pair.iter().flat_map(|&trace| atoms_at(data, trace, step));
            if let Some(atom) =
                atoms.find(|atom| holds(&atom[0], pair[0], step) != holds(&atom[0], pair[1], step))
            {
                let literal =
                    if holds(&atom[0], pair[0], step) { atom } else { atom.unary(Unary::Not) };
                return Ok(Some((step, literal)));
            }
        }
        from = shared - 1;
    }
    let steps = pair[0].len() + pair[1].len();
    let places =
        pair.iter().flat_map(|&trace| (from..trace.len().max(1)).map(move |step| (trace, step)));
    let (mut atoms, mut seen) = (Vec::new(), HashSet::new());
    for (trace, step) in places {
        atoms.extend(atoms_at(data, trace, step).into_iter().filter(|it| seen.insert(it.clone())));
        let bytes = closure::bytes(steps, from, atoms.len());
        if !limits.allow_bytes(bytes) || meter.is_past(limits.deadline) {
            return Ok(None);
        }
    }
    if atoms.is_empty() {
        atoms.extend(data.propositions().into_iter().take(1));
    }
    match closure::distinguish(
        &data.traces.select([positive, negative]),
        from,
        &atoms,
        builder,
        meter,
        limits.deadline,
    ) {
        closure::Answer::Test(test) => Ok(Some((from, test))),
        closure::Answer::GaveUp => Ok(None),
        closure::Answer::None => Err(Error::Inseparable {
            positive: data.title(positive),
            negative: data.title(negative),
        }),
    }
}

/// The traces on which `test` holds at `step`, and the others.
fn partition(
    data: &Data,
    traces: &[usize],
    step: usize,
    test: &Formula,
    builder: &Builder<'_>,
) -> (Vec<usize>, Vec<usize>) {
    let verdicts = match test.nodes() {
        [atom @ (Node::Proposition(_) | Node::Comparison(_)), rest @ ..] if test.size() == 1 => {
            let verdict = |trace: Trace<'_>| match step < trace.len().max(1) {
                true => holds(atom, trace, step) == rest.is_empty(),
                false => builder.next == Some(Unary::WeakNext),
            };
            traces.iter().map(|&trace| verdict(data.traces.trace(trace))).collect()
        }
        _ => {
            let mut builder = builder.fresh();
            let test = builder.part(step, test);
            let test = builder.formula(test);
            data.traces
                .select(traces.iter().copied())
                .verdicts(&test)
                .expect("it was evaluated before")
        }
    };
    let mut verdicts = Vec::into_iter(verdicts);
    traces.iter().partition(|_| verdicts.next() == Some(true))
}

/// Atoms that hold at this step, enough to distinguish it from any step that differs.
fn atoms_at(data: &Data, trace: Trace<'_>, step: usize) -> Vec<Formula> {
    let (index, step) = (step, (step < trace.len()).then(|| trace.step(step)));
    let mut atoms: Vec<_> =
        step.iter().flat_map(|step| step.propositions()).map(Formula::proposition).collect();
    for name in data.reads.named() {
        let comparison = |relation, literal| {
            Formula::comparison(Comparison { attribute: name.clone(), relation, literal })
        };
        let Some(column) = trace.set().column(name) else { continue };
        let Some(value) = column.at(trace, index) else { continue };
        if let Some(number) = column.number(value) {
            atoms.extend(
                [Relation::AtLeast, Relation::AtMost]
                    .map(|relation| comparison(relation, Literal::Number(number.clone()))),
            );
        }
        atoms.push(comparison(Relation::Equal, Literal::Text(value.to_string())));
    }
    atoms
}

fn holds(atom: &Node, trace: Trace<'_>, step: usize) -> bool {
    match atom {
        Node::Proposition(name) => {
            step < trace.len() && trace.step(step).propositions().any(|other| other == &**name)
        }
        Node::Comparison(test) => {
            trace.set().column(&test.attribute).is_some_and(|it| it.holds(test, trace, step))
        }
        _ => false,
    }
}
