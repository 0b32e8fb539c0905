//! Finds rules about event counts that nearly all traces satisfy, for an automaton's `count` lines.
//!
//! Each event gets at most one equation, such as `request == ok + error`, and two bounds.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use spoor_model::automaton::{Automaton, CountRule, CountTerm, Symbol};
use spoor_model::{Relation, SymbolId, TraceSet};

/// A rule needs at least this many supporting traces, and this many per trace that violates it.
const SUPPORT: usize = 20;
/// The maximum number of traces to read. A larger set is subsampled evenly.
const TRACES: usize = 200_000;
/// An event's equations are first tried on this many of the traces that contain the event.
const PROBES: usize = 32;
/// The maximum number of counts read from the probe traces to find an event's partners.
const VOTES: usize = 2_048;
/// The maximum number of events tried on the right side of an event's equation.
const PARTNERS: usize = 12;
/// The maximum number of an event's equations that are checked on all traces.
const FINALISTS: usize = 4;

/// A sum of events, each with its factor.
type Sum = Vec<(u32, usize)>;

/// Returns `automaton`, which was learned from `traces`, with their `count` lines added.
pub(super) fn added_to(automaton: &Automaton, traces: &TraceSet) -> Automaton {
    let mut declaration = automaton.declaration().clone();
    declaration.counts = rules(traces);
    Automaton::new(declaration).expect("the automaton has every symbol of its traces")
}

/// The rules that `traces` follow, with the equations first.
fn rules(traces: &TraceSet) -> Vec<CountRule> {
    let table = Table::new(traces);
    let symbol = |event: usize| Symbol::of(traces, event as SymbolId);
    let rule = |event, relation, terms, broken| CountRule {
        symbol: symbol(event),
        relation,
        terms,
        probability: probability(broken, table.rows.len()),
    };
    // An event is written in terms of rarer events, so no two equations are equivalent.
    let mut events: Vec<_> = (0..table.columns.len()).filter(|&it| table.totals[it] > 0).collect();
    events.sort_by_key(|&event| table.totals[event]);
    let mut is_partner = vec![false; table.columns.len()];
    let (mut equations, mut bounds) = (Vec::new(), Vec::new());
    for event in events {
        if let Some((broken, sum)) = table.equation(event, &is_partner) {
            let term = |&(factor, event)| CountTerm { factor, symbol: Some(symbol(event)) };
            equations.push(rule(event, Relation::Equal, sum.iter().map(term).collect(), broken));
            if broken == 0 && matches!(sum[..], [(1, _)]) {
                // The event always occurs as often as another, whose rules cover both.
                continue;
            }
        }
        is_partner[event] = true;
        for (relation, factor, broken) in table.bounds(event) {
            bounds.push(rule(event, relation, vec![CountTerm { factor, symbol: None }], broken));
        }
    }
    equations.extend(bounds);
    equations
}

/// The probability that a rule holds in a new trace, rounded so that its complement keeps two
/// significant digits.
fn probability(broken: usize, traces: usize) -> f64 {
    let risk = (broken as f64 + 0.5) / (traces as f64 + 1.0);
    let digits = (1.0 - libm::floor(libm::log10(risk))) as usize;
    format!("{:.digits$}", 1.0 - risk).parse().unwrap_or(1.0 - risk)
}

fn is_supported(kept: usize, broken: usize) -> bool {
    kept >= SUPPORT * broken.max(1)
}

/// A sparse matrix of how often each event occurs in each trace.
struct Table {
    /// For each trace, its (event, count) pairs, sorted by event.
    rows: Vec<Vec<(u32, u32)>>,
    /// For each event, its (trace, count) pairs, sorted by trace.
    columns: Vec<Vec<(u32, u32)>>,
    /// For each event, the sum of its counts.
    totals: Vec<u64>,
}

impl Table {
    fn new(traces: &TraceSet) -> Self {
        let events = traces.symbol_count();
        let mut table =
            Self { rows: Vec::new(), columns: vec![Vec::new(); events], totals: vec![0; events] };
        let read = traces.len().min(TRACES);
        for index in 0..read {
            let mut symbols = traces.trace(index * traces.len() / read).symbols().to_vec();
            symbols.sort_unstable();
            let row: Vec<_> =
                symbols.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
            for &(event, count) in &row {
                table.columns[event as usize].push((index as u32, count));
                table.totals[event as usize] += u64::from(count);
            }
            table.rows.push(row);
        }
        table
    }

    fn count(&self, trace: u32, event: usize) -> u32 {
        let row = &self.rows[trace as usize];
        row.binary_search_by_key(&(event as u32), |it| it.0).map_or(0, |index| row[index].1)
    }

    fn sum(&self, trace: u32, sum: &Sum) -> u64 {
        let term = |&(factor, event)| u64::from(factor) * u64::from(self.count(trace, event));
        sum.iter().map(term).sum()
    }

    /// Finds bounds on the count of `event` that many traces reach and hardly any cross. Each bound
    /// comes with the number of traces that violate it.
    fn bounds(&self, event: usize) -> Vec<(Relation, u32, usize)> {
        let column = &self.columns[event];
        let mut histogram = BTreeMap::from([(0, self.rows.len() - column.len())]);
        column.iter().for_each(|&(_, count)| *histogram.entry(count).or_default() += 1);
        let innermost_cliff = |from_outside: &mut dyn Iterator<Item = (&u32, &usize)>| {
            let (mut beyond, mut cliff) = (0, None);
            for (&count, &traces) in from_outside {
                if is_supported(traces, beyond) {
                    cliff = Some((count, beyond));
                }
                beyond += traces;
            }
            cliff
        };
        let least = innermost_cliff(&mut histogram.iter()).filter(|&(count, _)| count > 0);
        let most = innermost_cliff(&mut histogram.iter().rev());
        match (least, most) {
            (_, Some((0, above))) => vec![(Relation::Equal, 0, above)],
            // One `==` line covers both bounds, unless one bound is violated more often.
            (Some(least), Some(most)) if least == most => {
                vec![(Relation::Equal, most.0, least.1 + most.1)]
            }
            _ => [(Relation::AtLeast, least), (Relation::AtMost, most)]
                .into_iter()
                .filter_map(|(relation, cliff)| cliff.map(|it| (relation, it.0, it.1)))
                .collect(),
        }
    }

    /// Finds the sum of partner events that most often equals the count of `event`. Also returns
    /// the number of traces that violate the equation.
    fn equation(&self, event: usize, is_partner: &[bool]) -> Option<(usize, Sum)> {
        let column = &self.columns[event];
        if column.len() < SUPPORT {
            return None;
        }
        let count = column.len().min(PROBES);
        let probes: Vec<_> = (0..count).map(|index| column[index * column.len() / count]).collect();
        let misses = |sum: &Sum| {
            let differs = |&&(trace, count): &&(u32, u32)| self.sum(trace, sum) != u64::from(count);
            probes.iter().filter(differs).take(PROBES / 8 + 1).count()
        };
        let total = self.totals[event];
        let excess = |sum: &Sum| {
            let terms = sum.iter().map(|&(factor, other)| u64::from(factor) * self.totals[other]);
            terms.sum::<u64>().abs_diff(total)
        };
        let mut sums = self.sums(total, &self.partners(&probes, is_partner));
        sums.retain(|sum| excess(sum) <= total / 4 && misses(sum) <= PROBES / 8);
        sums.sort_by_cached_key(|sum| (misses(sum), excess(sum)));
        let checked = sums.into_iter().take(FINALISTS).filter_map(|sum| {
            let (kept, broken) = self.check(event, &sum);
            is_supported(kept, broken).then_some((broken, sum))
        });
        checked.min_by_key(|(broken, sum)| (*broken, sum.len(), sum[0].0))
    }

    /// Finds the events that most often occur together with an event, and no more times than it
    /// does. `probes` holds (trace, count) pairs of that event.
    fn partners(&self, probes: &[(u32, u32)], is_partner: &[bool]) -> Vec<usize> {
        let mut votes = BTreeMap::<usize, i64>::new();
        let pairs = probes.iter().flat_map(|&(trace, count)| {
            self.rows[trace as usize].iter().map(move |it| (it.0 as usize, it.1.cmp(&count)))
        });
        for (other, order) in pairs.take(VOTES).filter(|&(other, _)| is_partner[other]) {
            *votes.entry(other).or_default() += match order {
                Ordering::Equal => 2,
                Ordering::Less => 1,
                Ordering::Greater => -4,
            };
        }
        let mut partners: Vec<_> = votes.into_iter().filter(|&(_, votes)| votes > 0).collect();
        partners.sort_by_key(|&(_, votes)| -votes);
        partners.into_iter().take(PARTNERS).map(|(other, _)| other).collect()
    }

    /// The candidate sums: each partner alone, with the factor that brings it nearest to `total`,
    /// and every pair and triple of partners.
    fn sums(&self, total: u64, partners: &[usize]) -> Vec<Sum> {
        let factor = |other: usize| (total + self.totals[other] / 2) / self.totals[other];
        let mut sums: Vec<Sum> = partners.iter().map(|&it| vec![(factor(it) as u32, it)]).collect();
        for (first, &a) in partners.iter().enumerate() {
            for (second, &b) in partners.iter().enumerate().skip(first + 1) {
                sums.push(vec![(1, a), (1, b)]);
                sums.extend(partners[second + 1..].iter().map(|&c| vec![(1, a), (1, b), (1, c)]));
            }
        }
        sums
    }

    /// Among the traces with any of these events, counts how many satisfy the equation and how many
    /// violate it.
    fn check(&self, event: usize, sum: &Sum) -> (usize, usize) {
        let events = sum.iter().map(|&(_, other)| other).chain([event]);
        let mut traces: Vec<_> = events.flat_map(|it| &self.columns[it]).map(|it| it.0).collect();
        // The stable sort merges the columns, which are each in order.
        traces.sort();
        traces.dedup();
        let holds = |&&trace: &&u32| self.sum(trace, sum) == u64::from(self.count(trace, event));
        let kept = traces.iter().filter(holds).count();
        (kept, traces.len() - kept)
    }
}
