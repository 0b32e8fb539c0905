//! Moves each threshold in a formula to where the formula as a whole does best.

use spoor_model::{Arena, Comparison, Formula, Literal, Node, Relation, TraceSet};

use super::attributes::comparison;
use super::finalists::Finalists;
use super::meter::Meter;

/// The finalists whose thresholds are tuned.
const TUNED: usize = 3;
/// The cuts tried at each scale.
const GRID: usize = 12;

/// The comparison and its number, if `node` compares with a threshold.
pub(super) fn of(node: &Node) -> Option<(&Comparison, f64)> {
    match node {
        Node::Comparison(test) if !test.relation.is_equality() => {
            Some((test, test.literal.number()?.to_f64()))
        }
        _ => None,
    }
}

/// The distinct numbers that an attribute has, in order.
pub(super) fn numbers(traces: &TraceSet, attribute: &str) -> Vec<f64> {
    let Some(column) = traces.column(attribute) else { return Vec::new() };
    let mut numbers: Vec<_> = column.values().filter_map(|value| column.float(value)).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

/// The test that cuts like `test`, anywhere from `low` up to but not including `high`.
pub(super) fn cut_between(test: &Comparison, low: f64, high: f64) -> Formula {
    let number = match test.relation {
        Relation::Less | Relation::AtLeast => 0.0 - roundest(-high, -low),
        _ => roundest(low, high),
    };
    comparison(&test.attribute, test.relation, Literal::from_f64(number))
}

/// Like [`cut_between`], but `>= 70` may stand for `> 69`.
fn plainest_cut(test: &Comparison, low: f64, high: f64) -> Formula {
    let relations = match test.relation {
        Relation::Greater | Relation::AtLeast => [Relation::Greater, Relation::AtLeast],
        _ => [Relation::AtMost, Relation::Less],
    };
    let [first, second] =
        relations.map(|relation| cut_between(&Comparison { relation, ..test.clone() }, low, high));
    let digits =
        |cut: &Formula| of(&cut[0]).and_then(|(_, number)| format!("{:e}", number.abs()).find('e'));
    if digits(&second) < digits(&first) { second } else { first }
}

/// The number with the fewest digits from `low` up to but not including `high`.
pub(super) fn roundest(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    let exact =
        |digits: usize| format!("{low:.digits$e}").parse().ok().filter(|&short: &f64| short == low);
    let candidates =
        rounded.enumerate().flat_map(|(digits, number)| [exact(digits), Some(number)]).flatten();
    [0.0].into_iter().chain(candidates).find(|number| (low..high).contains(number)).unwrap_or(low)
}

/// Tunes the best few finalists, and gives the results, which replace them.
pub(super) fn tune_best(finalists: &mut Finalists<'_>, meter: &mut Meter<'_>) -> Vec<Formula> {
    let best: Vec<_> =
        finalists.ranked().iter().take(TUNED).map(|best| best.formula.clone()).collect();
    let mut results = Vec::new();
    for original in best {
        let tests = original.nodes().iter().filter(|node| of(node).is_some());
        let tuned = tests.fold(original.clone(), |formula, test| {
            tune(&formula, test, finalists, meter).unwrap_or(formula)
        });
        finalists.forget(&original);
        finalists.judge(vec![tuned.clone(), original], meter);
        results.push(tuned);
    }
    results
}

/// Narrows in on the best cut scale by scale, then takes the roundest number that does as well.
fn tune(
    formula: &Formula,
    node: &Node,
    finalists: &Finalists<'_>,
    meter: &mut Meter<'_>,
) -> Option<Formula> {
    let (data, (test, number)) = (finalists.data, of(node).filter(|_| meter.stop().is_none())?);
    let numbers = numbers(&data.traces, &test.attribute);
    let last = numbers.len().checked_sub(2)?;
    let moved = |first: usize, last: usize| {
        let mut arena = Arena::new();
        let cut = arena.import(&plainest_cut(test, numbers[first], numbers[last + 1]));
        let root = arena.substitute(formula, |other| (other == node).then_some(cut));
        arena.extract(root)
    };
    let mut cost = |cut: usize| {
        meter.stop().is_none().then_some(())?;
        meter.work += data.work(formula.nodes().len())
            + 10 * data.traces.step_count() as u64
            + 40 * numbers.len() as u64;
        let confusion = data.confusion(&data.traces.verdicts(&moved(cut, cut)).ok()?);
        Some(if finalists.must_fit {
            confusion.errors() as f64
        } else {
            finalists.labels.bits_of(confusion)
        })
    };

    let mut best = numbers.partition_point(|&other| other <= number).saturating_sub(1).min(last);
    let (mut least, mut radius) = (cost(best)?, last);
    while radius > 0 {
        let stride = (2 * radius).div_ceil(GRID);
        for cut in (best.saturating_sub(radius)..=(best + radius).min(last)).step_by(stride) {
            let cost = cost(cut)?;
            if cost < least {
                (best, least) = (cut, cost);
            }
        }
        radius = stride - 1;
    }
    let (mut from, mut to) = (best, best);
    for stride in (0..=last.max(1).ilog2()).rev().map(|power| 1 << power) {
        if from >= stride && cost(from - stride)? <= least {
            from -= stride;
        }
        if to + stride <= last && cost(to + stride)? <= least {
            to += stride;
        }
    }
    Some(moved(from, to))
}
