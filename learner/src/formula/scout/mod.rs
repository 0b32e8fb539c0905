//! Feature selection: finds tests of times and values that are informative about the labels, for
//! the searches to combine.
//!
//! A test puts a threshold on a quantity from the `catalogue`, at the steps of a `scope`. For
//! example, `G(request -> F[..20s] reply)` tests the wait for `reply` at the steps of `request`. A
//! `scan` tries every such pair on a subset of the traces (a `panel`), and finds the best threshold
//! (`cut`) for each.

mod catalogue;
mod cut;
mod panel;
mod scan;
mod scope;

use hashbrown::HashSet;
pub(super) use scan::Proposal;
use scan::Scan;
use scope::Scope;
use spoor_model::rng::Rng;
use spoor_model::{Binary, Formula, Node, Relation, TraceSet, Unary};

use super::data::Data;
use super::matcher::most_informative;
use super::meter::Meter;
use super::score::FormulaCode;
use super::{Options, capacity};
use crate::quantities::{Columns, Mark, Quantity};
use crate::work;

/// The maximum number of events that quantities refer to.
const EVENTS: usize = 100;
/// The values of a step attribute with at most this many values are treated like events. There are
/// at most [`VALUE_MARKS`] such marks in all.
const KINDS: usize = 6;
const VALUE_MARKS: usize = 12;
/// The maximum number of scopes derived from the formulae found so far.
const EXCEPTIONS: usize = 6;
/// The work and the bytes needed to read one value. A step counts as [`STEP_VALUES`] values.
const VALUE_WORK: u64 = 30;
const VALUE_BYTES: usize = 30;
const STEP_VALUES: usize = 12;

pub(super) struct Scout {
    /// The indices of the traces that the scout uses, in random order with the classes alternating.
    chosen: Vec<usize>,
    labels: Vec<bool>,
    columns: Columns,
    catalogue: Vec<Vec<Quantity>>,
    code: FormulaCode,
}

impl Scout {
    pub(super) fn new(data: &Data, options: &Options, meter: &mut Meter<'_>) -> Self {
        let (mut order, attributes) =
            (Vec::from_iter(0..data.traces.len()), &data.reads.attributes);
        Rng::new(options.seed).shuffle(&mut order);
        let of_traces = data.of_traces.len().min(attributes.len());
        let values = |traces: usize, steps: usize| {
            traces * of_traces + steps * (STEP_VALUES + attributes.len() - of_traces)
        };
        let most = ((capacity::work(meter.budget) / 15 / VALUE_WORK) as usize)
            .min(options.memory / 4 / VALUE_BYTES);
        let chosen =
            data.balanced(order.into_iter(), |traces, steps| values(traces, steps) >= most);
        let traces = data.traces.select(chosen.iter().copied());
        meter.work += VALUE_WORK * values(traces.len(), traces.step_count()) as u64;

        // A mark takes one byte per step.
        let events = events(&traces, EVENTS.min(options.memory / 8 / traces.step_count().max(1)));
        let mut columns = Columns::new(&traces, &events, attributes, data.reads.times);
        let marks = value_marks(&columns);
        columns.marks.extend(marks);
        let labels = chosen.iter().map(|&trace| data.is_positive(trace)).collect();
        let (catalogue, code) = (catalogue::catalogue(&columns), FormulaCode::new(events.len()));
        let scout = Self { chosen, labels, columns, catalogue, code };
        Self { code: scout.code.clone().with_attributes(scout.attributes()), ..scout }
    }

    /// Each attribute with its number of values.
    pub(super) fn attributes(&self) -> impl Iterator<Item = (&str, usize)> {
        self.columns.attributes.iter().map(|it| (&*it.name, it.distinct.len()))
    }

    /// The best proposals that about this much `work` finds, best first.
    pub(super) fn propose(&self, work: u64, meter: &mut Meter<'_>) -> Vec<Proposal> {
        let scopes = Vec::from_iter(Scope::usual(&self.columns));
        self.scan(&Vec::from_iter(0..self.chosen.len()), &scopes, work, meter)
    }

    /// Like [`Self::propose`], but at the steps that violate a `G` or satisfy an `F` of one of the
    /// `rules`. With `among`, it uses only the traces on which that formula has that verdict, and
    /// also tries the usual scopes.
    pub(super) fn refine(
        &self,
        data: &Data,
        rules: &[Formula],
        among: Option<(&Formula, bool)>,
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<Proposal> {
        let traces = &data.traces.select(self.chosen.iter().copied());
        let mut seen: HashSet<_> = self.columns.marks.iter().map(|it| it.formula.clone()).collect();
        let conditions = rules.iter().flat_map(deciding_steps).filter(|it| seen.insert(it.clone()));
        let mark = |formula: Formula| {
            meter.work += work::prepared(&formula, traces) + 5 * traces.step_count() as u64;
            let mut holds = Vec::new();
            let read = traces.for_each_truth(&formula, |trace, at| {
                holds.extend((0..trace.len().max(1)).map(at))
            });
            read.is_ok().then_some(Mark { formula, holds })
        };
        let marks: Vec<_> = conditions.take(EXCEPTIONS).filter_map(mark).collect();
        let (mut scopes, mut places) =
            (Vec::from_iter(marks.iter().map(Scope::At)), Vec::from_iter(0..traces.len()));
        if let Some((formula, verdict)) = among {
            let verdicts = traces.verdicts(formula).expect("it was evaluated before");
            places.retain(|&place| verdicts[place] == verdict);
            scopes.extend(Scope::usual(&self.columns));
        }
        self.scan(&places, &scopes, work, meter)
    }

    fn scan(
        &self,
        traces: &[usize],
        scopes: &[Scope<'_>],
        work: u64,
        meter: &mut Meter<'_>,
    ) -> Vec<Proposal> {
        let Self { columns, labels, code, .. } = self;
        // The classes alternate, so that a rare class is well represented in the first few traces.
        let (positives, negatives): (Vec<usize>, Vec<usize>) =
            traces.iter().partition(|&&it| labels[it]);
        if scopes.is_empty() || positives.is_empty() || negatives.is_empty() {
            return Vec::new();
        }
        let turns = (0..traces.len()).flat_map(|at| [positives.get(at), negatives.get(at)]);
        let traces = &Vec::from_iter(turns.flatten().copied());
        Scan { columns, labels, traces, scopes, code }.run(&self.catalogue, work, meter)
    }
}

/// Picks events alternately by how many traces have them and by how much their use differs between
/// the classes. Both are needed, as a deadline between two events shows in neither event's use.
fn events(traces: &TraceSet, most: usize) -> Vec<&str> {
    let (names, counts) = (Vec::from_iter(traces.propositions()), traces.proposition_counts());
    let informative =
        most_informative(traces, &Vec::from_iter(names.iter().map(|it| Formula::proposition(it))));
    let mut common = Vec::from_iter(0..names.len());
    common.sort_by_key(|&id| std::cmp::Reverse(counts[id].1));
    let (both, mut seen) =
        (common.into_iter().zip(informative).flat_map(<[usize; 2]>::from), HashSet::new());
    let chosen = both.filter(|&id| counts[id].1 > 0 && seen.insert(id));
    chosen.take(most).map(|id| names[id]).collect()
}

/// Marks such as `level == "error"`.
fn value_marks(columns: &Columns) -> Vec<Mark> {
    let attributes = columns.attributes.iter().enumerate();
    let kinds =
        attributes.filter(|(_, it)| !it.is_of_trace && (2..=KINDS).contains(&it.distinct.len()));
    let values =
        kinds.flat_map(|(index, it)| it.distinct.iter().map(move |&code| (index, it, code)));
    let marks = values.take(VALUE_MARKS).map(|(index, attribute, code)| Mark {
        formula: columns.comparison(index, Relation::Equal, code),
        holds: attribute.codes.iter().map(|&it| it == code).collect(),
    });
    marks.collect()
}

/// For each `G` or `F` with only Boolean operators above it, the condition for the steps that
/// violate the `G` or satisfy the `F`.
fn deciding_steps(rule: &Formula) -> Vec<Formula> {
    let (mut conditions, mut pending) = (Vec::new(), vec![rule.root()]);
    while let Some(id) = pending.pop().filter(|_| conditions.len() < EXCEPTIONS) {
        match rule[id] {
            Node::Binary(Binary::And | Binary::Or | Binary::Implies, a, b) => {
                pending.extend([b, a])
            }
            Node::Unary(Unary::Not, a) => pending.push(a),
            Node::Unary(Unary::Eventually, a) => conditions.push(rule.subformula(a)),
            Node::Unary(Unary::Always, a) => conditions.push(match rule[a] {
                Node::Unary(Unary::Not, forbidden) => rule.subformula(forbidden),
                _ => rule.subformula(a).unary(Unary::Not),
            }),
            _ => {}
        }
    }
    conditions
}
