//! Steps in bulk, for readers that meet them out of order.

use super::rows::Rows;
use super::{AttributeId, Nanos, SymbolId, UNKNOWN};

/// Steps with their instants, which are put in order one column at a time and then handed to
/// [`TraceSetBuilder::append`](super::TraceSetBuilder::append). So a log is never held twice.
#[derive(Debug, Default)]
pub struct Events {
    pub(super) symbols: Vec<SymbolId>,
    /// [`Self::NO_TIME`] where there is none. Empty as long as no step has one.
    pub(super) times: Vec<Nanos>,
    pub(super) places: Vec<u32>,
    pub(super) attributes: Rows<AttributeId>,
}

impl Events {
    pub const NO_TIME: Nanos = Nanos::MIN;

    #[inline(always)]
    pub fn push(&mut self, symbol: SymbolId, time: Nanos, place: u32, attributes: &[AttributeId]) {
        let row = self.symbols.len();
        self.symbols.push(symbol);
        self.places.push(place);
        if time != Self::NO_TIME || !self.times.is_empty() {
            if self.times.len() != row {
                self.times.resize(row, Self::NO_TIME);
            }
            self.times.push(time);
        }
        self.attributes.set(row, attributes);
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.symbols.len()
    }

    /// One for each step, or none at all.
    pub fn times(&mut self) -> &mut [Nanos] {
        &mut self.times
    }

    pub fn attributes(&mut self) -> &mut [AttributeId] {
        self.attributes.items_mut()
    }

    /// Moves the step at `order[i]` to `i`.
    pub fn reorder(&mut self, order: &[u32]) {
        /// Gives the column's old memory, since fresh pages cost more than the copying.
        fn gather<T: Copy>(column: &mut Vec<T>, order: &[u32], mut spare: Vec<T>) -> Vec<T> {
            spare.clear();
            spare.extend(order.iter().map(|&row| column[row as usize]));
            std::mem::replace(column, spare)
        }
        if !self.times.is_empty() {
            gather(&mut self.times, order, Vec::new());
        }
        let spare = gather(&mut self.symbols, order, Vec::new());
        let spare = gather(&mut self.places, order, spare);
        self.attributes.reorder(order, spare);
    }

    /// The instant of the last of these steps, if it has one.
    pub(super) fn last_time(&self, steps: std::ops::Range<usize>) -> Option<Nanos> {
        self.times.get(steps)?.last().copied().filter(|&time| time != Self::NO_TIME)
    }

    /// Turns the instants of one trace into gaps, and gives the first.
    pub(super) fn make_gaps(&mut self, steps: std::ops::Range<usize>) -> Option<Nanos> {
        let times = self.times.get_mut(steps)?;
        let origin = times.first().copied().filter(|&time| time != Self::NO_TIME);
        let mut before = Self::NO_TIME;
        for time in times {
            let is_known = before != Self::NO_TIME && *time != Self::NO_TIME;
            let gap = if is_known { time.saturating_sub(before).max(0) } else { UNKNOWN };
            before = std::mem::replace(time, gap);
        }
        origin
    }
}
