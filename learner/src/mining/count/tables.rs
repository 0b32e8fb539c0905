//! Counts any template with the evaluator's packed truth tables, one chunk of traces at a time.
//!
//! A subformula that reads just one of several parameters is evaluated once per event. An instance
//! is dropped as soon as the unread traces can no longer bring it over the thresholds.

use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;
use spoor_model::{Arena, EvalError, Formula, Node, NodeId, Packed, PropositionId, TraceSet};

use crate::mining::clock::Clock;
use crate::mining::counts::{Instance, RuleCounts, Wanted, share};
use crate::mining::space::{Event, Space};
use crate::mining::template::{Outcomes, Template};

/// The steps in a chunk: few enough that its tables stay in the processor's cache.
const CHUNK_STEPS: usize = 1 << 14;
/// Instances that one thread takes at a time.
const BATCH: usize = 256;

type Table = Vec<u64>;

pub(super) fn count(
    traces: &TraceSet,
    space: &Space<'_>,
    templates: &[usize],
    wanted: &Wanted<'_>,
    clock: &Clock<'_>,
    progress: &dyn Fn(f64),
) -> Result<Vec<(Instance, RuleCounts)>, EvalError> {
    if templates.is_empty() || !clock.allows_work() {
        return Ok(Vec::new());
    }
    let start = |&template: &usize| {
        let live = space.instances(template).map(|instance| (instance, RuleCounts::default()));
        let live = live.filter(|&(instance, counts)| wanted(instance, counts, traces.len()));
        (template, Plan::new(&space.templates[template]), live.collect::<Vec<_>>())
    };
    let mut jobs: Vec<_> = templates.iter().map(start).collect();
    let propositions = space.propositions(traces);
    for range in chunks(traces) {
        let chunk = Chunk::new(traces, range.clone(), &propositions);
        for (template, plan, live) in jobs.iter_mut().filter(|(.., live)| !live.is_empty()) {
            let shared = plan.shared_tables(&chunk, clock)?;
            live.par_chunks_mut(BATCH).try_for_each(|batch| {
                let mut scratch = Scratch::new(plan, &shared, &chunk);
                let mut events = vec![0; space.templates[*template].arity()];
                for (instance, counts) in batch.iter_mut().filter(|_| clock.allows_work()) {
                    space.arguments(*template, *instance, &mut events);
                    scratch.add(&events, counts)?;
                }
                Ok(())
            })?;
            if !clock.allows_work() {
                return Ok(Vec::new());
            }
            live.retain(|&(instance, counts)| wanted(instance, counts, traces.len() - range.end));
        }
        progress(share(range.end, traces.len()));
    }
    Ok(jobs.into_iter().flat_map(|(.., live)| live).collect())
}

fn chunks(traces: &TraceSet) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut steps) = (0, 0);
    traces.iter().filter_map(move |trace| {
        steps += trace.len().max(1);
        let end = trace.index() + 1;
        (steps >= CHUNK_STEPS || end == traces.len()).then(|| {
            steps = 0;
            std::mem::replace(&mut start, end)..end
        })
    })
}

struct Chunk<'a> {
    packed: Packed<'a>,
    /// For each event, its proposition id.
    propositions: &'a [Option<PropositionId>],
    first_steps: Table,
}

impl<'a> Chunk<'a> {
    fn new(set: &'a TraceSet, range: Range<usize>, ids: &'a [Option<PropositionId>]) -> Self {
        let packed = Packed::range(set, range.clone());
        let mut first_steps = vec![0; packed.layout().words()];
        (0..range.len()).for_each(|trace| packed.layout().set(&mut first_steps, trace, 0));
        Self { packed, propositions: ids, first_steps }
    }

    fn event(&self, event: Event) -> Table {
        self.propositions[event]
            .map_or_else(|| self.blank(), |id| self.packed.proposition(id).to_vec())
    }

    fn blank(&self) -> Table {
        vec![0; self.first_steps.len()]
    }
}

/// The parameters that a subformula reads.
#[derive(Clone, Copy, PartialEq)]
enum ParameterUse {
    Nothing,
    One(usize),
    /// The subformula reads several parameters, or a template's only parameter, so its table is
    /// recomputed for each instance. The value is the last parameter that it reads.
    Several(usize),
}

impl ParameterUse {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, reads) | (reads, Self::Nothing) => reads,
            _ if self == other => self,
            (Self::One(a) | Self::Several(a), Self::One(b) | Self::Several(b)) => {
                Self::Several(a.max(b))
            }
        }
    }
}

struct Plan {
    arena: Arena,
    outcomes: Outcomes,
    /// For each node, the parameters that it reads.
    reads: Vec<ParameterUse>,
}

impl Plan {
    fn new(template: &Template) -> Self {
        let mut arena = Arena::new();
        let outcomes = template.outcomes(&mut arena, &template.parameters);
        let mut reads: Vec<ParameterUse> = Vec::new();
        for node in arena.nodes() {
            let kind =
                if template.arity() == 1 { ParameterUse::Several } else { ParameterUse::One };
            let own = template.parameter(node).map_or(ParameterUse::Nothing, kind);
            reads.push(node.operands().map(|id| reads[id as usize]).fold(own, ParameterUse::join));
        }
        Self { arena, outcomes, reads }
    }

    /// For each node, the tables that instances share: one if it reads no parameter, one per event
    /// if it reads one, and none if it reads several. If time runs out, the tables are empty and
    /// must not be read.
    fn shared_tables(
        &self,
        chunk: &Chunk<'_>,
        clock: &Clock<'_>,
    ) -> Result<Vec<Vec<Table>>, EvalError> {
        let mut shared: Vec<Vec<Table>> = Vec::new();
        for (id, node) in (0..).zip(self.arena.nodes()) {
            let reads = self.reads[id as usize];
            let table = |event: Event| match node {
                _ if !clock.allows_work() => Ok(Table::new()),
                Node::Proposition(_) if reads != ParameterUse::Nothing => Ok(chunk.event(event)),
                Node::Proposition(_) | Node::Comparison(_) => {
                    let leaf: Formula = self.arena.extract(id);
                    chunk.packed.table(&leaf)
                }
                _ => {
                    let operand = |id: NodeId| {
                        let tables = &shared[id as usize];
                        &tables[event.min(tables.len() - 1)][..]
                    };
                    let mut out = chunk.blank();
                    chunk.packed.apply(node, operand, &mut out).map(|()| out)
                }
            };
            let tables = match reads {
                ParameterUse::Nothing => vec![table(0)?],
                ParameterUse::One(_) if node.bound().is_some() => {
                    let events = (0..chunk.propositions.len()).into_par_iter();
                    events.map(table).collect::<Result<_, _>>()?
                }
                ParameterUse::One(_) => {
                    (0..chunk.propositions.len()).map(table).collect::<Result<_, _>>()?
                }
                ParameterUse::Several(_) => Vec::new(),
            };
            shared.push(tables);
        }
        Ok(shared)
    }
}

/// One thread's tables of the subformulae that read several parameters.
struct Scratch<'a> {
    plan: &'a Plan,
    shared: &'a [Vec<Table>],
    chunk: &'a Chunk<'a>,
    tables: Vec<Table>,
    /// The arguments that `tables` are for.
    events: Vec<Event>,
}

impl<'a> Scratch<'a> {
    fn new(plan: &'a Plan, shared: &'a [Vec<Table>], chunk: &'a Chunk<'a>) -> Self {
        Self { plan, shared, chunk, tables: vec![Vec::new(); shared.len()], events: Vec::new() }
    }

    fn add(&mut self, events: &[Event], counts: &mut RuleCounts) -> Result<(), EvalError> {
        let unchanged = self.events.iter().zip(events).take_while(|(old, new)| old == new).count();
        events.clone_into(&mut self.events);
        for (id, node) in self.plan.arena.nodes().iter().enumerate() {
            if !matches!(self.plan.reads[id], ParameterUse::Several(last) if last >= unchanged) {
                continue;
            }
            if let Node::Proposition(_) = node {
                self.tables[id] = self.chunk.event(events[0]);
            } else {
                let mut out = std::mem::take(&mut self.tables[id]);
                out.resize(self.chunk.first_steps.len(), 0);
                self.chunk.packed.apply(node, |id| self.table(id), &mut out)?;
                self.tables[id] = out;
            }
        }
        let first_steps = &self.chunk.first_steps;
        counts.held += count_both(self.table(self.plan.outcomes.held), first_steps);
        counts.broken += count_both(self.table(self.plan.outcomes.broken), first_steps);
        Ok(())
    }

    fn table(&self, id: NodeId) -> &[u64] {
        match self.plan.reads[id as usize] {
            ParameterUse::Nothing => &self.shared[id as usize][0],
            ParameterUse::One(parameter) => &self.shared[id as usize][self.events[parameter]],
            ParameterUse::Several(_) => &self.tables[id as usize],
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn count_both(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as u32
}
