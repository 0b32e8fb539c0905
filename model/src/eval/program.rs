//! Prepares formulae for one trace set, and evaluates them on one shard at a time.

use std::borrow::Cow;
use std::sync::Arc;

use super::error::EvalError;
use super::sweep::{Compiler, Meter};
use super::units::Unit;
use super::window::Windowed;
use crate::formula::{Formula, NamedStep, Node, NodeId, Role, Scopes, Unary};
use crate::traces::{PropositionId, Shard, Test, Trace, TraceSet};

/// The table of each node. It is empty if the node has no table, or if the table was freed.
pub(super) type Tables<'a> = Vec<Cow<'a, [u64]>>;

pub(super) struct Program<'a> {
    set: &'a TraceSet,
    nodes: &'a [Node],
    sources: Vec<Source<'a>>,
    /// For each node, the last node that reads its table.
    last_use: Vec<usize>,
    scopes: Scopes,
    units: Vec<Unit>,
    /// Step names that the caller has bound, and the trace that those steps are in.
    given: Option<(Trace<'a>, &'a [NamedStep])>,
    pub(super) meter: Option<Meter>,
}

/// Where a node's table comes from.
enum Source<'a> {
    Operands,
    Proposition(PropositionId),
    Comparison(Test<'a>),
    /// A sweep over the steps, with its cached result if the set was [prepared](TraceSet::prepare).
    Sweep(Option<&'a Arc<[u64]>>),
    /// The node has no table, as it is a term or has a free step name. The sweep of an enclosing
    /// node evaluates it.
    Nowhere,
}

impl<'a> Program<'a> {
    /// `steps` is about how many steps of `set` it will run over.
    pub(super) fn new(
        set: &'a TraceSet,
        nodes: &'a [Node],
        steps: usize,
        given: Option<(Trace<'a>, &'a [NamedStep])>,
    ) -> Result<Self, EvalError> {
        let (scopes, has_terms) = (Scopes::of(nodes), nodes.iter().any(Node::is_about_terms));
        let is_given = |name| given.is_some_and(|(_, steps)| steps.iter().any(|it| it.0 == name));
        let source = |(id, node): (NodeId, &'a Node)| match node {
            Node::Term(_) => Source::Nowhere,
            _ if !scopes.free(id).iter().cloned().all(is_given) => Source::Nowhere,
            Node::Proposition(name) => {
                set.find_proposition(name).map_or(Source::Operands, Source::Proposition)
            }
            Node::Comparison(test) => set
                .column(&test.attribute)
                .map_or(Source::Operands, |column| Source::Comparison(column.test(test, steps))),
            Node::Predicate(_) | Node::Named(..) if set.prepared.is_empty() => Source::Sweep(None),
            Node::Predicate(_) | Node::Named(..) => {
                Source::Sweep(set.prepared.get(&Formula::reachable(nodes, id)))
            }
            _ => Source::Operands,
        };
        let sources: Vec<_> = (0..).zip(nodes).map(source).collect();
        if has_terms && !nodes.iter().all(|node| has_fitting_operands(nodes, node)) {
            return Err(EvalError::Misplaced);
        }

        let units = if has_terms { Unit::of_each(nodes) } else { Vec::new() };
        let last_use = (0..nodes.len()).collect();
        let mut program = Self { set, nodes, sources, last_use, scopes, units, given, meter: None };
        for (index, node) in nodes.iter().enumerate().rev() {
            // The tables that a top-level term needs are kept to the end, so that the caller can
            // evaluate the term.
            let reader = match program.last_use[index] {
                _ if !program.is_swept(index) => index,
                later if later > index => later,
                _ => usize::MAX,
            };
            for operand in node.operands().map(|id| id as usize) {
                program.last_use[operand] = program.last_use[operand].max(reader);
            }
        }
        Ok(program)
    }

    /// Whether this node is evaluated inside a sweep, which then reads the tables of its operands.
    fn is_swept(&self, index: usize) -> bool {
        matches!(self.nodes[index], Node::Term(_)) || !self.scopes.is_closed(index as NodeId)
    }

    /// Returns an error unless `id` is a formula with no unbound step names.
    pub(super) fn require_table(&self, id: NodeId) -> Result<(), EvalError> {
        match (&self.sources[id as usize], self.scopes.free(id).first()) {
            (Source::Nowhere, Some(name)) => Err(EvalError::Unnamed(name.to_string())),
            (Source::Nowhere, None) => Err(EvalError::Misplaced),
            _ => Ok(()),
        }
    }

    /// The nodes that need a sweep over the steps.
    pub(super) fn sweeps(&self) -> impl Iterator<Item = NodeId> {
        (0..).zip(&self.sources).filter(|it| matches!(it.1, Source::Sweep(None))).map(|it| it.0)
    }

    /// The subformulae whose results the set has cached, with those results.
    pub(super) fn prepared(&self) -> impl Iterator<Item = (Formula, Arc<[u64]>)> {
        (0..).zip(&self.sources).filter_map(|(id, source)| match *source {
            Source::Sweep(Some(bits)) => Some((Formula::reachable(self.nodes, id), bits.clone())),
            _ => None,
        })
    }

    /// Calls `visit` with each node's table. A table's memory is reused after its last reader.
    pub(super) fn run<'s>(
        &self,
        shard: &'s Shard,
        mut visit: impl FnMut(NodeId, &[u64]),
    ) -> Result<Tables<'s>, EvalError> {
        let mut tables: Tables<'s> = Vec::with_capacity(self.nodes.len());
        let mut spare: Vec<Vec<u64>> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let table = match self.sources[index] {
                Source::Nowhere => Cow::Borrowed(&[][..]),
                Source::Proposition(id) => Cow::Borrowed(shard.proposition(self.set, id)),
                _ => {
                    let mut out = spare.pop().unwrap_or_else(|| vec![0; shard.layout.words()]);
                    self.compute(shard, index, &tables, &mut out)?;
                    Cow::Owned(out)
                }
            };
            visit(index as NodeId, &table);
            tables.push(table);
            let mut pending = Vec::new();
            let mut read = node.operands().map(|id| id as usize).chain([index]);
            while let Some(done) = read.next().or_else(|| pending.pop()) {
                // An empty owned table marks a node as already freed.
                let is_done = matches!(&tables[done], Cow::Owned(table) if table.is_empty());
                if self.last_use[done] == index && !is_done {
                    if let Cow::Owned(table) = std::mem::take(&mut tables[done]) {
                        spare.push(table);
                    }
                    let operands = self.nodes[done].operands().filter(|_| self.is_swept(done));
                    pending.extend(operands.map(|id| id as usize));
                }
            }
        }
        Ok(tables)
    }

    pub(super) fn compiler<'t>(&'t self, tables: &'t [Cow<'t, [u64]>]) -> Compiler<'t> {
        let Self { set, nodes, scopes, units, given, meter, .. } = self;
        Compiler { set, nodes, scopes, units, tables, given: *given, meter: meter.as_ref() }
    }

    fn compute(
        &self,
        shard: &Shard,
        index: usize,
        tables: &[Cow<'_, [u64]>],
        out: &mut [u64],
    ) -> Result<(), EvalError> {
        match self.sources[index] {
            Source::Comparison(ref test) => shard.comparison(self.set, test, out),
            Source::Sweep(prepared) => {
                match prepared {
                    Some(bits) => shard.unpack(self.set, bits, out),
                    None => out.fill(0),
                }
                // The cache has no bit for an empty trace, so such a trace is always swept.
                let is_new = |trace: Trace<'_>| prepared.is_none() || trace.is_empty();
                if shard.traces(self.set).any(|(_, trace)| is_new(trace)) {
                    let sweep = self.compiler(tables).sweep(index as NodeId)?;
                    sweep.run(self.set, shard, is_new, out)?;
                }
            }
            _ => apply(self.set, shard, &self.nodes[index], |id| &tables[id as usize], out)?,
        }
        Ok(())
    }
}

fn has_fitting_operands(nodes: &[Node], node: &Node) -> bool {
    let mut fits = true;
    _ = node.map_by_role(|id, role| {
        fits &= matches!(nodes[id as usize], Node::Term(_)) != (role == Role::Formula);
        id
    });
    fits
}

/// Writes the table of an operator from its operands' tables. A proposition or comparison is
/// treated as absent from the data, and so is false everywhere.
pub(super) fn apply<'a>(
    set: &TraceSet,
    shard: &Shard,
    node: &Node,
    table: impl Fn(NodeId) -> &'a [u64],
    out: &mut [u64],
) -> Result<(), EvalError> {
    let layout = &shard.layout;
    match *node {
        Node::False | Node::Proposition(_) | Node::Comparison(_) => out.fill(0),
        Node::True => out.copy_from_slice(layout.alive()),
        Node::Last => layout.unary(Unary::Not, layout.inner(), out),
        Node::Unary(op, a) => layout.unary(op, table(a), out),
        Node::Binary(op, a, b) => layout.binary(op, table(a), table(b), out),
        Node::UnaryWithin(_, bound, _) | Node::BinaryWithin(_, bound, ..) => {
            let result = node.apply(&mut Windowed { set, shard, bound }, |id| Ok(table(id).into()));
            out.copy_from_slice(&result.expect("it is an operator")?);
        }
        Node::Predicate(_) | Node::Named(..) | Node::Term(_) => return Err(EvalError::Misplaced),
    }
    Ok(())
}
