//! Direct access to the tables of a range of traces.

use super::error::EvalError;
use super::program::{self, Program};
use super::scalar::Coercion;
use super::sweep::Meter;
use super::units::Unit;
use crate::formula::{Formula, NamedStep, Node, NodeId};
use crate::layout::Layout;
use crate::time::Nanos;
use crate::traces::{PropositionId, Shard, Trace, TraceSet};

/// A term's formatted value, and the earlier step that it came from, if there is a single such
/// step.
type Observed = (String, Option<usize>);

/// Some traces of a set in one [`Layout`].
pub struct Packed<'a> {
    set: &'a TraceSet,
    shard: Shard,
    /// Steps of the first trace that formulae can refer to by name.
    named: Vec<NamedStep>,
    /// Whether evaluation gives up on a formula that takes much more than linear time.
    is_work_limited: bool,
}

impl<'a> Packed<'a> {
    pub fn new(set: &'a TraceSet) -> Self {
        Self::range(set, 0..set.len())
    }

    /// Packs only this trace, as trace 0 of the layout, with some of its steps `named`.
    pub(crate) fn one(trace: Trace<'a>, named: Vec<NamedStep>) -> Self {
        let packed = Self::range(trace.set(), trace.index()..trace.index() + 1);
        Self { is_work_limited: !named.is_empty(), named, ..packed }
    }

    /// The verdicts of `formula`, or `None` if they would take much more than linear time.
    pub(crate) fn quick_verdicts(
        set: &'a TraceSet,
        formula: &Formula,
    ) -> Result<Option<Vec<bool>>, EvalError> {
        let packed = Self { is_work_limited: true, ..Self::new(set) };
        match packed.table(formula) {
            Err(EvalError::Cancelled) => Ok(None),
            table => Ok(Some(packed.layout().verdicts(&table?).collect())),
        }
    }

    /// These traces, numbered from 0 in the layout.
    pub fn range(set: &'a TraceSet, traces: std::ops::Range<usize>) -> Self {
        Self { set, shard: Shard::new(set, traces), named: Vec::new(), is_work_limited: false }
    }

    /// Writes the table of an operator, given the `table` of each of its operands.
    pub fn apply<'t>(
        &self,
        operator: &Node,
        table: impl Fn(NodeId) -> &'t [u64],
        out: &mut [u64],
    ) -> Result<(), EvalError> {
        program::apply(self.set, &self.shard, operator, table, out)
    }

    pub fn layout(&self) -> &Layout {
        &self.shard.layout
    }

    pub(crate) fn named(&self) -> &[NamedStep] {
        &self.named
    }

    pub fn proposition(&self, id: PropositionId) -> &[u64] {
        self.shard.proposition(self.set, id)
    }

    pub fn table(&self, formula: &Formula) -> Result<Vec<u64>, EvalError> {
        let (program, mut root) = (self.program(formula)?, Vec::new());
        program.require_table(formula.root())?;
        program.run(&self.shard, |node, table| {
            if node == formula.root() {
                root = table.to_vec();
            }
        })?;
        Ok(root)
    }

    /// The table of each of the formula's nodes. The table is empty for a node that is not
    /// `wanted`, and for a node that has no table, such as a term.
    pub(crate) fn tables_where(
        &self,
        formula: &Formula,
        wanted: impl Fn(NodeId) -> bool,
    ) -> Result<Vec<Vec<u64>>, EvalError> {
        let mut tables = Vec::new();
        self.program(formula)?.run(&self.shard, |node, table| {
            tables.push(if wanted(node) { table.to_vec() } else { Vec::new() })
        })?;
        Ok(tables)
    }

    /// The value of `term` at these ascending steps of the first trace. A duration is rounded only
    /// if the `limit` that it is compared with is known, because rounding must not change that
    /// comparison.
    pub(crate) fn values(
        &self,
        term: &Formula,
        limit: Option<Nanos>,
        steps: impl Iterator<Item = usize>,
    ) -> Result<Vec<Option<Observed>>, EvalError> {
        let program = self.program(term)?;
        let tables = program.run(&self.shard, |_, _| {})?;
        let mut terms = program.compiler(&tables).terms(&[term.root()], Coercion::Verbatim)?;
        if let Some((slot, trace)) = self.shard.traces(self.set).next() {
            terms.enter(trace, self.layout().bit(slot, 0))?;
        }
        let unit = Unit::of_term(term, self.set);
        let value = |step| {
            let value = terms.at(step).next()??;
            Some((value.spell(unit, limit, self.set.calendar()), terms.source()))
        };
        Ok(steps.map(value).collect())
    }

    fn program<'p>(&'p self, formula: &'p Formula) -> Result<Program<'p>, EvalError> {
        let given = self.shard.traces(self.set).next().map(|it| (it.1, &self.named[..]));
        let steps = 64 * self.layout().words();
        let mut program = Program::new(self.set, formula.nodes(), steps, given)?;
        program.meter = self.is_work_limited.then(|| Meter::work_limited(steps));
        Ok(program)
    }
}
