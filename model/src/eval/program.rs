//! Formulae prepared for one trace set, and their run over one shard.

use std::borrow::Cow;

use super::{MissingTime, Shard};
use crate::traces::Test;
use crate::{Node, NodeId, PropositionId, TraceSet, Unary};

pub(super) struct Program<'a> {
    set: &'a TraceSet,
    nodes: &'a [Node],
    leaves: Vec<Leaf<'a>>,
    /// By node, the last node that reads its table.
    last_use: Vec<usize>,
}

/// What a node reads from the data.
enum Leaf<'a> {
    Nothing,
    Proposition(PropositionId),
    Comparison(Test<'a>),
}

impl<'a> Program<'a> {
    /// `steps` is about how many steps of `set` it will run over.
    pub(super) fn new(set: &'a TraceSet, nodes: &'a [Node], steps: usize) -> Self {
        let mut last_use: Vec<usize> = (0..nodes.len()).collect();
        for (index, node) in nodes.iter().enumerate() {
            node.operands().for_each(|operand| last_use[operand as usize] = index);
        }
        let leaf = |node: &'a Node| match node {
            Node::Proposition(name) => {
                set.find_proposition(name).map_or(Leaf::Nothing, Leaf::Proposition)
            }
            Node::Comparison(test) => set
                .column(&test.attribute)
                .map_or(Leaf::Nothing, |column| Leaf::Comparison(column.test(test, steps))),
            _ => Leaf::Nothing,
        };
        Self { set, nodes, leaves: nodes.iter().map(leaf).collect(), last_use }
    }

    /// Shows `visit` each node's table. A table's memory is reused once nothing more reads it.
    pub(super) fn run(
        &self,
        shard: &Shard,
        mut visit: impl FnMut(NodeId, &[u64]),
    ) -> Result<(), MissingTime> {
        let mut tables: Vec<Cow<'_, [u64]>> = Vec::with_capacity(self.nodes.len());
        let mut spare: Vec<Vec<u64>> = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let table = if let Leaf::Proposition(id) = self.leaves[index] {
                Cow::Borrowed(shard.proposition(self.set, id))
            } else {
                let mut out = spare.pop().unwrap_or_else(|| vec![0; shard.layout.words()]);
                self.compute(shard, index, &tables, &mut out)?;
                Cow::Owned(out)
            };
            visit(index as NodeId, &table);
            tables.push(table);
            for done in node
                .operands()
                .map(|id| id as usize)
                .chain([index])
                .filter(|&id| self.last_use[id] == index)
            {
                if let Cow::Owned(table) = std::mem::replace(&mut tables[done], Cow::Borrowed(&[]))
                {
                    spare.push(table);
                }
            }
        }
        Ok(())
    }

    fn compute(
        &self,
        shard: &Shard,
        index: usize,
        tables: &[Cow<'_, [u64]>],
        out: &mut [u64],
    ) -> Result<(), MissingTime> {
        if let Leaf::Comparison(test) = &self.leaves[index] {
            shard.comparison(self.set, test, out);
            return Ok(());
        }
        apply(self.set, shard, &self.nodes[index], |id| &tables[id as usize], out)
    }
}

/// Writes the table of `node` from its operands' tables. A proposition is taken to be unknown.
pub(super) fn apply<'a>(
    set: &TraceSet,
    shard: &Shard,
    node: &Node,
    table: impl Fn(NodeId) -> &'a [u64],
    out: &mut [u64],
) -> Result<(), MissingTime> {
    let layout = &shard.layout;
    match *node {
        Node::False | Node::Proposition(_) => out.fill(0),
        Node::Comparison(ref test) => match set.column(&test.attribute) {
            Some(column) => shard.comparison(set, &column.test(test, 0), out),
            None => out.fill(0),
        },
        Node::True => out.copy_from_slice(layout.alive()),
        Node::Last => layout.unary(Unary::Not, layout.inner(), out),
        Node::Unary(op, a) => layout.unary(op, table(a), out),
        Node::Binary(op, a, b) => layout.binary(op, table(a), table(b), out),
        Node::UntilWithin(bound, a, b) => {
            shard.until_within(set, bound, table(a), table(b), out)?
        }
        Node::EventuallyWithin(bound, a) => {
            shard.until_within(set, bound, layout.alive(), table(a), out)?
        }
        Node::AlwaysWithin(bound, a) => {
            let mut broken = vec![0; layout.words()];
            layout.unary(Unary::Not, table(a), out);
            shard.until_within(set, bound, layout.alive(), out, &mut broken)?;
            layout.unary(Unary::Not, &broken, out);
        }
    }
    Ok(())
}
