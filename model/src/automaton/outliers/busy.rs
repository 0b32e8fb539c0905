//! How long waits take once a log's quiet hours are left out.
//!
//! A distribution that was fitted to a log with nights and weekends expects waits of days, so it
//! finds a wait of a whole working day normal. Such waits are therefore also compared with the
//! log's empirical waits.

use libm::log;

use super::rhythm::{Rhythm, instants};
use crate::TraceSet;
use crate::automaton::{Automaton, Reader};

/// With fewer waits, an edge is judged by its distribution alone.
const LEAST_WAITS: usize = 100;

/// The few longest waits may themselves be outliers. Beyond the wait at the first of these ranks,
/// the tail is the power law through the waits at both ranks.
const RANKS: [usize; 2] = [5, 25];

/// However close the waits at those ranks are, a wait must grow by about this share to gain one nat
/// of surprise.
const LEAST_GROWTH: f64 = 0.15;

/// For each declared edge, its waits in seconds after discounting quiet hours, longest first.
pub(super) struct BusyWaits(Vec<Vec<f64>>);

impl BusyWaits {
    pub(super) fn new(automaton: &Automaton, traces: &TraceSet, rhythm: &Rhythm) -> Self {
        let reader = Reader::new(automaton, traces);
        let mut edges = vec![Vec::new(); automaton.declaration().edges.len()];
        for trace in traces.iter() {
            let mut starts = [None].into_iter().chain(instants(trace).map(Some));
            _ = reader.run(trace, |_, step, seconds| {
                if let Some((start, seconds)) = starts.next().flatten().zip(seconds) {
                    let symbol = step.symbol.map(|id| &automaton.symbols()[id]);
                    let excused = rhythm.excused(symbol, rhythm.quiet_seconds(start, seconds));
                    edges[step.edge].push(seconds - excused);
                }
            });
        }
        edges.iter_mut().for_each(|waits| waits.sort_unstable_by(|a, b| b.total_cmp(a)));
        Self(edges)
    }

    /// The negative logarithm of the share of an edge's waits that are at least this long. Returns
    /// `None` if the edge has too few waits.
    pub(super) fn surprise(&self, edge: usize, seconds: f64) -> Option<f64> {
        let waits = Some(&self.0[edge]).filter(|waits| waits.len() >= LEAST_WAITS)?;
        let at_rank = |rank: usize| log(waits.len() as f64 / rank as f64);
        let rank = waits.partition_point(|&wait| wait >= seconds);
        let [far, near] = RANKS.map(|rank| waits[rank - 1]);
        if rank >= RANKS[0] || near <= 0.0 {
            return Some(at_rank(rank.max(RANKS[0])));
        }
        let growth = log(far / near) / (at_rank(RANKS[0]) - at_rank(RANKS[1]));
        Some(at_rank(RANKS[0]) + log(seconds / far) / growth.max(LEAST_GROWTH))
    }
}
