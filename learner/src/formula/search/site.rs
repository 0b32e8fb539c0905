//! One subformula of a member of the pool, as a place to try changes.

use spoor_model::Unary;

use super::context::{Checkpoints, PathStep};
use super::packed_traces::PackedTraces;
use super::pool::{Member, Pool, Scored};
use super::term::{Hole, Language, Term, Token, starts};
use crate::formula::meter::{Deadline, Meter};

/// Of the changes of one shape at one site, up to this many new ones are kept, from the best
/// [`LOOKED_AT`].
const KEPT: usize = 3;
const LOOKED_AT: usize = 8;

/// Scores terms: it holds their language, the traces, and the code for the labels.
pub(super) struct Scorer<'a> {
    pub language: &'a Language,
    pub sample: PackedTraces,
    pub checkpoints: Checkpoints,
}

impl Scorer<'_> {
    pub(super) fn score(&self, term: Term, verdicts: Vec<u64>) -> Scored {
        let (accepted, code) = (self.sample.accepted(&verdicts), &self.checkpoints.code);
        let formula_bits = self.language.bits(&term);
        Scored {
            term,
            verdicts,
            formula_bits,
            label_bits: code.bits(accepted),
            errors: code.errors(accepted),
        }
    }

    pub(super) fn evaluate(&self, term: Term) -> Scored {
        let verdicts = self.sample.verdicts_of(&term);
        self.score(term, verdicts)
    }
}

/// A member of the pool, with the table of each of its subformulae.
pub(super) struct Parent {
    pub term: Term,
    label_bits: f64,
    pub tables: Vec<u64>,
    starts: Vec<usize>,
}

impl Parent {
    pub(super) fn new(member: Member, sample: &PackedTraces) -> Self {
        let Member { term, label_bits, .. } = member;
        Self { tables: sample.evaluate(&term), starts: starts(&term), term, label_bits }
    }

    pub(super) fn root(&self) -> usize {
        self.term.len() - 1
    }

    pub(super) fn part(&self, node: usize) -> &[Token] {
        &self.term[self.starts[node]..=node]
    }

    pub(super) fn table(&self, node: usize) -> &[u64] {
        let words = self.tables.len() / self.term.len();
        &self.tables[node * words..][..words]
    }

    pub(super) fn operands(&self, node: usize) -> Vec<usize> {
        match self.term[node] {
            Token::Literal(_) => vec![],
            Token::Unary(_) => vec![node - 1],
            Token::Binary(_) => vec![self.starts[node - 1] - 1, node - 1],
        }
    }

    /// The operators on the path from the root down to `node`.
    pub(super) fn context(&self, node: usize) -> Vec<PathStep<'_>> {
        let (mut steps, mut at) = (Vec::new(), self.root());
        while at != node {
            let (hole, below, side) = match (self.term[at], &self.operands(at)[..]) {
                (Token::Binary(op), &[left, right]) if node <= left => {
                    (Hole::Left(op), left, right)
                }
                (Token::Binary(op), &[left, right]) => (Hole::Right(op), right, left),
                (Token::Unary(op), _) => (Hole::Under(op), at - 1, at),
                _ => unreachable!("only operators are above a node"),
            };
            steps.push(PathStep { hole, side: self.table(side) });
            at = below;
        }
        steps
    }

    /// The nodes with only Boolean operators above them, root first.
    pub(super) fn boolean_nodes(&self) -> Vec<usize> {
        let (mut nodes, mut done) = (vec![self.root()], 0);
        while let Some(&node) = nodes.get(done) {
            match self.term[node] {
                Token::Unary(Unary::Not) => nodes.push(node - 1),
                Token::Binary(op) if Hole::Left(op).is_boolean() => {
                    nodes.extend(self.operands(node))
                }
                _ => {}
            }
            done += 1;
        }
        nodes
    }
}

/// A job on one node of a parent formula. Jobs run in parallel, and only read the pool.
pub(super) struct Site<'a> {
    pub scorer: &'a Scorer<'a>,
    pub pool: &'a Pool,
    pub parent: &'a Parent,
    pub node: usize,
    pub meter: &'a Meter<'a>,
    pub deadline: Deadline,
    /// The number of jobs that share the rest of the budget.
    pub jobs: u64,
    pub work: u64,
    pub found: Vec<Scored>,
}

impl Site<'_> {
    pub(super) fn is_out_of_time(&self) -> bool {
        self.meter.would_pass(self.deadline, self.work * self.jobs)
    }

    /// The label bits that a replacement of this size must stay under. A larger formula must also
    /// beat its parent.
    pub(super) fn limit(&self, size: usize) -> f64 {
        let old = self.parent.part(self.node).len();
        let limit = self.pool.limit(self.parent.term.len() - old + size);
        if size > old { limit.min(self.parent.label_bits - 1e-6) } else { limit }
    }

    /// Keeps the best few new formulae among `passed`. `replacement` turns an id into its term.
    pub(super) fn keep(&mut self, mut passed: Vec<(u32, f64)>, replacement: impl Fn(u32) -> Term) {
        self.work += 30 * passed.len() as u64;
        passed.sort_by(|a, b| a.1.total_cmp(&b.1));
        // Equal scores mostly come from equal verdicts.
        passed.dedup_by(|a, b| a.1 == b.1);
        let (term, start) = (&self.parent.term, self.parent.starts[self.node]);
        let scored = passed.iter().take(LOOKED_AT).map(|&(id, _)| {
            let term = [&term[..start], &replacement(id), &term[self.node + 1..]].concat();
            self.work += self.scorer.sample.term_work(term.len());
            self.scorer.evaluate(term)
        });
        self.found.extend(scored.filter(|scored| self.pool.is_new(scored)).take(KEPT));
    }

    /// The root's truth table when `table` fills the hole of the context `steps`.
    pub(super) fn through(&mut self, steps: &[PathStep<'_>], table: &[u64]) -> Vec<u64> {
        let layout = &self.scorer.sample.layout;
        let (mut table, mut out) = (table.to_vec(), vec![0; layout.words()]);
        for step in steps.iter().rev() {
            match step.hole {
                Hole::Under(op) => layout.unary(op, &table, &mut out),
                Hole::Left(op) => layout.binary(op, &table, step.side, &mut out),
                Hole::Right(op) => layout.binary(op, step.side, &table, &mut out),
            }
            std::mem::swap(&mut table, &mut out);
        }
        self.work += (2 + steps.len() as u64) * self.scorer.sample.operator_work();
        table
    }
}
