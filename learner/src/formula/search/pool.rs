//! The best formulae of each size so far. All the searches add to this pool and start from it.

use spoor_model::rng::Rng;

use super::packed_traces::PackedTraces;
use super::tables::Tables;
use super::term::{LARGEST, Term};

/// The maximum number of formulae of one size that no search has visited yet.
const WAITING: usize = 16;
/// How many bits worse than the best score a larger formula may be.
const OVERGROWTH: f64 = 24.0;
/// How many nodes larger than the smallest fitting formula a member may be.
const OVERSIZE: usize = 4;
/// Terms of this size are allowed, however little memory there is.
const ALWAYS_ALLOWED: usize = 24;

/// A term with its verdicts on the sample.
pub(super) struct Scored {
    pub term: Term,
    pub verdicts: Vec<u64>,
    pub formula_bits: f64,
    pub label_bits: f64,
    pub errors: usize,
}

#[derive(Clone)]
pub(super) struct Member {
    pub term: Term,
    pub formula_bits: f64,
    pub label_bits: f64,
    pub errors: usize,
    /// The id of the member's verdict vector in [`Pool::seen`].
    verdicts: u32,
    /// One bit for each kind of search that has started from this member.
    visits: u8,
}

pub(super) struct Pool {
    /// Whether fitting every label comes before being small.
    must_fit: bool,
    /// The members of each size, best first.
    members: Vec<Vec<Member>>,
    seen: Tables,
    /// For each verdict vector, the cost of the member that gives it.
    cheapest: Vec<f64>,
    /// For each size, the label bits that a new member must stay under.
    limits: Vec<f64>,
    /// Once the pool has seen more verdict vectors than this, it forgets those that no member
    /// gives.
    most_seen: usize,
}

impl Member {
    pub(super) fn bits(&self) -> f64 {
        self.formula_bits + self.label_bits
    }
}

impl Pool {
    /// Half of `memory` is for the verdict vectors seen. The other half is for the truth tables of
    /// the terms being evaluated, which limits their size.
    pub(super) fn new(sample: &PackedTraces, must_fit: bool, memory: usize) -> Self {
        let words = sample.verdict_words().1;
        let largest = (memory / 4 / sample.table_bytes().max(1)).clamp(ALWAYS_ALLOWED, LARGEST);
        let (seen, limits) = (Tables::new(words), vec![f64::INFINITY; largest + 1]);
        let most_seen = (memory / 2 / (8 * words + 32)).max(WAITING * largest);
        Self { must_fit, members: Vec::new(), seen, cheapest: Vec::new(), limits, most_seen }
    }

    /// The size of the largest terms that the pool accepts.
    pub(super) fn largest(&self) -> usize {
        self.limits.len() - 1
    }

    pub(super) fn limit(&self, size: usize) -> f64 {
        self.limits.get(size).copied().unwrap_or(0.0)
    }

    /// Whether no member gives the same verdicts as cheaply.
    pub(super) fn is_new(&self, scored: &Scored) -> bool {
        self.seen
            .find(&scored.verdicts)
            .is_none_or(|id| self.price(scored) < self.cheapest[id as usize])
    }

    fn price(&self, scored: &Scored) -> f64 {
        scored.formula_bits + if self.must_fit { 100.0 * scored.term.len() as f64 } else { 0.0 }
    }

    pub(super) fn offer(&mut self, scored: Scored) {
        let size = scored.term.len();
        if scored.label_bits >= self.limit(size) || !self.is_new(&scored) {
            return;
        }
        let (verdicts, _) = self.seen.insert(&scored.verdicts);
        self.cheapest.resize(self.seen.len(), 0.0);
        self.cheapest[verdicts as usize] = self.price(&scored);
        let Scored { term, formula_bits, label_bits, errors, .. } = scored;
        let member = Member { term, formula_bits, label_bits, errors, verdicts, visits: 0 };

        self.members.resize(self.members.len().max(size + 1), Vec::new());
        let members = &mut self.members[size];
        members.insert(members.partition_point(|other| other.bits() <= member.bits()), member);
        let surplus = waiting(members).nth(WAITING);
        if let Some(last) = surplus {
            self.cheapest[members.remove(last).verdicts as usize] = f64::INFINITY;
        }
        if let Some(last) = waiting(members).nth(WAITING - 1) {
            self.limits[size] = self.limits[size].min(members[last].label_bits);
        }
    }

    /// Recomputes the limits, and drops the members that have fallen too far behind.
    pub(super) fn prune(&mut self) {
        let Some(best) = self.best().cloned() else { return };
        let node_bits = best.formula_bits / best.term.len() as f64;
        let (mut fewest, mut none) = (f64::INFINITY, Vec::new());
        for size in 1..=self.largest() {
            let members = self.members.get_mut(size).unwrap_or(&mut none);
            fewest = members.iter().fold(fewest, |fewest, member| fewest.min(member.label_bits));
            let beyond = size.saturating_sub(best.term.len());
            let limit = match self.must_fit {
                true if best.errors == 0 && beyond > OVERSIZE => 0.0,
                false if beyond > 0 => {
                    best.label_bits + OVERGROWTH - beyond as f64 * node_bits.min(3.0)
                }
                _ => f64::INFINITY,
            };
            let limit = limit.min(1.25 * fewest + 16.0);
            members.retain(|member| member.label_bits < limit);
            let last = waiting(members).nth(WAITING - 1);
            self.limits[size] = last.map_or(limit, |last| members[last].label_bits);
        }
        if self.seen.len() > self.most_seen {
            self.forget_verdicts();
        }
    }

    /// Keeps only the verdicts that members give.
    fn forget_verdicts(&mut self) {
        let (mut seen, mut cheapest) = (Tables::new(self.seen[0].len()), Vec::new());
        for member in self.members.iter_mut().flatten() {
            let (id, is_new) = seen.insert(&self.seen[member.verdicts]);
            cheapest.extend(is_new.then_some(self.cheapest[member.verdicts as usize]));
            member.verdicts = id;
        }
        self.most_seen = self.most_seen.max(2 * seen.len());
        (self.seen, self.cheapest) = (seen, cheapest);
    }

    pub(super) fn best(&self) -> Option<&Member> {
        match self.must_fit {
            true => self.members.iter().flatten().min_by_key(|member| member.errors),
            false => self
                .members
                .iter()
                .filter_map(|members| members.first())
                .min_by(|a, b| a.bits().total_cmp(&b.bits())),
        }
    }

    /// The best member, and then the other leaders in order of score. The leaders of a size are its
    /// `count` best members and its member with the fewest errors.
    pub(super) fn leaders(&self, count: usize) -> impl Iterator<Item = &Term> {
        let of_each_size = self.members.iter().flat_map(|members| {
            let accurate =
                (0..members.len()).min_by_key(|&at| members[at].errors).filter(|&at| at >= count);
            members.iter().take(count).chain(accurate.map(|at| &members[at]))
        });
        let best = self.best().map(|best| &best.term);
        let mut rest: Vec<_> = of_each_size.filter(|member| Some(&member.term) != best).collect();
        rest.sort_by(|a, b| a.bits().total_cmp(&b.bits()));
        best.into_iter().chain(rest.into_iter().map(|member| &member.term))
    }

    /// Picks a promising member that the search numbered `kind` has not started from. The trade-off
    /// between size and accuracy is random, so that the searches spread along the Pareto frontier.
    pub(super) fn visit(&mut self, kind: usize, rng: &mut Rng) -> Option<Member> {
        let best = self.best()?.term.len();
        let weight = rng.pick(if self.must_fit {
            &[0.02, 0.2, 0.5, 1.0][..]
        } else {
            &[0.6, 1.0, 1.0, 1.5]
        });
        let largest = if rng.chance(0.3) { best - rng.below(best) } else { usize::MAX };
        let key = |member: &Member| {
            (member.term.len() > largest, weight * member.formula_bits + member.label_bits)
        };
        let member = (self.members.iter_mut())
            .filter_map(|members| members.iter_mut().find(|member| member.visits >> kind & 1 == 0))
            .min_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)))?;
        member.visits |= 1 << kind;
        Some(member.clone())
    }
}

/// The indices of the members that no search has started from.
fn waiting(members: &[Member]) -> impl Iterator<Item = usize> {
    (0..members.len()).filter(|&at| members[at].visits == 0)
}
