//! The four searches on one sample, taking turns on one pool.

mod seeding;

use rayon::prelude::*;
use seeding::rank_literals;
use spoor_model::rng::Rng;

use super::bank::Bank;
use super::context::race;
use super::cover::{Library, cover};
use super::pool::{Pool, Scored};
use super::rewrite::rewrite;
use super::site::{Parent, Scorer, Site};
use super::term::Term;
use crate::formula::meter::{Deadline, Meter};

/// The maximum work spent on the bank, and on the first patterns, however large the budget.
const SEEDING_WORK: u64 = 400_000_000;
/// A batch of visits is about this much work, so that it is worth waking the threads for.
const BATCH_WORK: u64 = 1_000_000;

#[derive(Clone, Copy)]
enum Strategy {
    Cover,
    Regrow,
    /// Rewriting, with parts from the bank of about this size.
    Rewrite(usize),
}

/// A search with its accounts for scheduling: its total work, and the work of its latest visit.
struct ScheduledSearch {
    search: Strategy,
    work: u64,
    visit_work: u64,
}

pub(super) struct Round<'a> {
    scorer: Scorer<'a>,
    pub pool: Pool,
    bank: Bank,
    library: Library,
    /// The literals, most informative first.
    literals: Vec<u32>,
    schedule: Vec<ScheduledSearch>,
    memory: usize,
    rng: Rng,
}

impl<'a> Round<'a> {
    pub(super) fn new(
        scorer: Scorer<'a>,
        must_fit: bool,
        seeds: &[Term],
        memory: usize,
        rng: Rng,
    ) -> Self {
        let literals = rank_literals(&scorer, seeds);
        // The bank may take half of the memory, and patterns take an eighth while they grow.
        let pool = Pool::new(&scorer.sample, must_fit, memory / 4);
        let library = Library::new(&scorer.sample, memory / 8);
        let bank = Bank::new(&scorer.sample, scorer.language, literals.iter().copied());
        Self { scorer, pool, bank, library, literals, schedule: Vec::new(), memory, rng }
    }

    /// Fills the pool from the seeds, from enumeration and from patterns.
    pub(super) fn open(&mut self, seeds: Vec<Term>, meter: &mut Meter<'_>, deadline: Deadline) {
        self.admit(seeds, meter, Deadline::END);
        self.enumerate(meter, meter.after(meter.part(deadline, 0.15), SEEDING_WORK));
        let [positives, negatives] = self.scorer.sample.firsts.clone();
        self.grow_patterns(
            &[[positives, negatives]],
            (meter.left(deadline) / 12).min(SEEDING_WORK),
            meter,
            deadline,
        );

        let nodes = 10 * self.scorer.sample.operator_work();
        let rewrites = (0..self.bank.depth().min(4)).map(|tier| {
            (Strategy::Rewrite(tier), 10 * nodes * self.bank.level(tier + 1).ids.len() as u64)
        });
        let others =
            [(Strategy::Cover, 200 * self.library.len() as u64), (Strategy::Regrow, 5000 * nodes)];
        let scheduled = |(search, visit_work)| ScheduledSearch { search, work: 0, visit_work };
        self.schedule = rewrites.chain(others).map(scheduled).collect();
    }

    /// Runs the search that has done the least work. Returns whether any search had something to
    /// do.
    pub(super) fn step(&mut self, meter: &mut Meter<'_>, deadline: Deadline) -> bool {
        let mut kinds: Vec<_> = (0..self.schedule.len()).collect();
        kinds.sort_by_key(|&kind| self.schedule[kind].work + self.schedule[kind].visit_work);
        for kind in kinds {
            let ScheduledSearch { search, visit_work, .. } = self.schedule[kind];
            let (before, sample) = (meter.work, &self.scorer.sample);
            let visits = (BATCH_WORK.min(meter.left(deadline)) / visit_work.max(1)).clamp(1, 8);
            let members = (0..visits).map_while(|_| self.pool.visit(kind, &mut self.rng));
            let parents: Vec<_> = members.map(|member| Parent::new(member, sample)).collect();
            if parents.is_empty() {
                continue;
            }
            meter.work += parents
                .iter()
                .map(|parent| 3000 + sample.term_work(parent.term.len()))
                .sum::<u64>();
            self.run(search, &parents, meter, deadline);
            let scheduled = &mut self.schedule[kind];
            scheduled.work += meter.work - before;
            scheduled.visit_work = (meter.work - before) / parents.len() as u64;
            return true;
        }
        false
    }

    /// The smallest formulae in the bank that encode the labels as well as the best member. The
    /// pool keeps only one formula per verdict vector, but users want to see the others too.
    pub(super) fn same_as_best(&self, count: usize) -> Vec<Term> {
        let Some(best) = self.pool.best() else { return Vec::new() };
        let Scorer { sample, checkpoints, .. } = &self.scorer;
        let passed = (1..=self.bank.depth()).flat_map(|size| {
            race(sample, checkpoints, &[], self.bank.level(size), best.label_bits + 1e-6, &mut 0)
        });
        passed.take(count).map(|(id, _)| self.bank.term(id)).collect()
    }

    fn run(
        &mut self,
        search: Strategy,
        parents: &[Parent],
        meter: &mut Meter<'_>,
        deadline: Deadline,
    ) {
        let mut nodes = Vec::new();
        for parent in parents {
            match search {
                Strategy::Rewrite(_) => {
                    nodes.extend((0..parent.term.len()).map(|node| (parent, node)))
                }
                Strategy::Cover | Strategy::Regrow => {
                    let boolean = parent.boolean_nodes();
                    self.admit(
                        boolean.iter().map(|&node| parent.part(node).to_vec()).collect(),
                        meter,
                        deadline,
                    );
                    if let Strategy::Regrow = search {
                        let node = self.rng.pick(&boolean);
                        self.regrow(parent, node, meter, deadline);
                    }
                    nodes.extend(boolean.into_iter().map(|node| (parent, node)));
                }
            }
        }
        let job = |&(parent, node): &(&Parent, usize)| {
            let mut site = self.site(parent, node, nodes.len(), meter, deadline);
            match search {
                Strategy::Rewrite(tier) => rewrite(&mut site, &self.bank, tier),
                Strategy::Cover | Strategy::Regrow => cover(&mut site, &self.library),
            }
            (site.found, site.work)
        };
        let results: Vec<_> = nodes.par_iter().with_max_len(1).map(job).collect();
        for (found, work) in results {
            meter.work += work + 200 * found.len() as u64;
            found.into_iter().for_each(|scored| self.pool.offer(scored));
        }
        self.pool.prune();
        meter.work += 10_000;
    }

    fn site<'s>(
        &'s self,
        parent: &'s Parent,
        node: usize,
        jobs: usize,
        meter: &'s Meter<'_>,
        deadline: Deadline,
    ) -> Site<'s> {
        let (scorer, pool, jobs) = (&self.scorer, &self.pool, jobs as u64);
        Site { scorer, pool, parent, node, meter, deadline, jobs, work: 0, found: Vec::new() }
    }

    /// Puts terms in the library, and offers them to the pool.
    pub(super) fn admit(
        &mut self,
        mut terms: Vec<Term>,
        meter: &mut Meter<'_>,
        deadline: Deadline,
    ) {
        let sample = &self.scorer.sample;
        terms.retain(|term| term.len() <= self.pool.largest());
        for terms in terms.chunks(1 + 10_000_000 / sample.term_work(20) as usize) {
            let scored: Vec<Scored> = terms
                .par_iter()
                .with_min_len(32)
                .map(|term| self.scorer.evaluate(term.clone()))
                .collect();
            for scored in scored {
                meter.work += sample.term_work(scored.term.len());
                self.library.add(&scored);
                self.pool.offer(scored);
            }
            if meter.is_past(deadline) {
                break;
            }
        }
    }
}
