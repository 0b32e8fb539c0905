//! Seeds a round with new formulae, from enumeration and from grown patterns.

use rayon::prelude::*;
use spoor_model::Unary;

use super::{Round, SEEDING_WORK};
use crate::formula::meter::{Deadline, Meter};
use crate::formula::search::bank::Bank;
use crate::formula::search::cover::insertion_points;
use crate::formula::search::patterns::{BeamSearch, FAMILIES};
use crate::formula::search::site::{Parent, Scorer};
use crate::formula::search::term::{Hole, Term, Token};

/// A narrowed bank has at least this many literals. Patterns use at most [`PATTERN_LITERALS`].
const NARROWEST: usize = 6;
const PATTERN_LITERALS: usize = 64;
/// The maximum number of tables that pattern growing holds per beam entry.
const BEAM_TABLES: usize = 32;

impl Round<'_> {
    /// Grows the bank size by size. If a whole size would cost too much, it leaves out the least
    /// informative literals.
    pub(super) fn enumerate(&mut self, meter: &mut Meter<'_>, deadline: Deadline) {
        let mut width = self.literals.len();
        loop {
            let (bank, sample, ids) =
                (&self.bank, &self.scorer.sample, self.bank.level(self.bank.depth()).ids);
            let each = sample.term_work(1);
            for ids in ids.chunks(1 + 20_000_000 / each as usize) {
                let score =
                    |&id: &u32| self.scorer.score(bank.term(id), sample.verdicts(&bank.tables[id]));
                for scored in ids.par_iter().with_min_len(256).map(score).collect::<Vec<_>>() {
                    self.library.add(&scored);
                    self.pool.offer(scored);
                }
                meter.work += each * ids.len() as u64;
                if meter.stop().is_some() {
                    return self.pool.prune();
                }
            }
            self.pool.prune();
            let fits = |width: usize| {
                let candidates = bank.candidates(self.scorer.language, width as u32);
                (candidates as u64).saturating_mul(each + Bank::candidate_work(sample))
                    <= meter.left(deadline)
                    && bank.bytes_with(sample, candidates) <= self.memory / 2
            };
            while !fits(width) {
                width = width * 3 / 4;
                if width < NARROWEST {
                    return;
                }
            }
            if bank.is_saturated()
                || !self.bank.grow(sample, self.scorer.language, width as u32, meter, deadline)
            {
                return;
            }
        }
    }

    /// Grows patterns on just the traces whose verdicts a part at this node can change.
    pub(super) fn regrow(
        &mut self,
        parent: &Parent,
        node: usize,
        meter: &mut Meter<'_>,
        deadline: Deadline,
    ) {
        let mut site = self.site(parent, node, 1, meter, deadline);
        let open = insertion_points(&mut site).into_iter().map(|point| {
            let [without, with] = point.outcomes;
            self.scorer.sample.firsts.each_ref().map(|firsts| {
                (0..firsts.len())
                    .map(|at| firsts[at] & (with[at] ^ without[at]))
                    .collect::<Vec<_>>()
            })
        });
        let open: Vec<_> = open
            .filter(|firsts| firsts.iter().all(|firsts| firsts.iter().any(|&word| word != 0)))
            .collect();
        meter.work += site.work;
        self.grow_patterns(
            &open,
            (meter.left(deadline) / 100).min(SEEDING_WORK / 10),
            meter,
            deadline,
        );
    }

    /// For each pair of masks of positive and negative traces, grows patterns that one class has
    /// and the other lacks.
    pub(super) fn grow_patterns(
        &mut self,
        pairs: &[[Vec<u64>; 2]],
        allowance: u64,
        meter: &mut Meter<'_>,
        deadline: Deadline,
    ) {
        let (scorer, language) = (&self.scorer, self.scorer.language);
        let literals = self
            .literals
            .iter()
            .copied()
            .filter(|&literal| (literal as usize) < 2 * language.atoms);
        let literals: Vec<_> = literals.take(PATTERN_LITERALS).collect();
        let mut jobs = Vec::new();
        for [positives, negatives] in pairs {
            for (is_dual, firsts) in
                [(false, [positives, negatives]), (true, [negatives, positives])]
            {
                let firsts = firsts.map(Vec::as_slice);
                jobs.extend(FAMILIES.map(|links| {
                    (is_dual, BeamSearch { scorer, firsts, links, literals: &literals, width: 0 })
                }));
            }
        }
        let (count, memory) = (jobs.len() as u64, self.memory / 8);
        let job = |(is_dual, mut beam_search): (bool, BeamSearch<'_>)| {
            let affordable = allowance / count / (12 * beam_search.step_work().max(1));
            beam_search.width = (affordable as usize)
                .min((memory / (count as usize * BEAM_TABLES * scorer.sample.table_bytes())).max(1))
                .min(512);
            let mut work = 0;
            let patterns = match beam_search.width {
                0 => Vec::new(),
                _ => beam_search.run(&mut work, |work| {
                    work > 2 * allowance / count || meter.would_pass(deadline, work * count)
                }),
            };
            let usable = |term: Term| {
                if is_dual { language.dual(&term) } else { language.allows(&term).then_some(term) }
            };
            (patterns.into_iter().filter_map(usable).collect::<Vec<_>>(), work)
        };
        let (patterns, work): (Vec<_>, Vec<u64>) =
            jobs.into_par_iter().with_max_len(1).map(job).unzip();
        meter.work += work.iter().sum::<u64>();
        self.admit(patterns.concat(), meter, deadline);
    }
}

/// Ranks the literals by how informative their atoms are alone, either bare or under `F` or `G`.
/// Literals of the best seeds come first.
pub(super) fn rank_literals(scorer: &Scorer<'_>, seeds: &[Term]) -> Vec<u32> {
    let literals = scorer.language.literals.len() as u32;
    let bits = |literal: u32| {
        let now = vec![Token::Literal(literal)];
        if seeds.iter().take(3).any(|seed| seed.contains(&now[0])) {
            return -1.0;
        }
        let terms = [Unary::Eventually, Unary::Always].map(|op| Hole::Under(op).fill(&now, &[]));
        terms
            .into_iter()
            .chain([now])
            .map(|term| scorer.evaluate(term).label_bits)
            .fold(f64::INFINITY, f64::min)
    };
    let bits: Vec<_> = (0..literals).map(bits).collect();
    let atom_bits = |literal: u32| {
        bits[literal as usize].min(*bits.get(literal as usize ^ 1).unwrap_or(&f64::INFINITY))
    };
    let mut ranked: Vec<_> = (0..literals).collect();
    ranked.sort_by(|&a, &b| atom_bits(a).total_cmp(&atom_bits(b)));
    ranked
}
