//! Maps each step of each trace to a bit in a table.
//!
//! A formula's *table* has one bit for each step, which is set if the formula holds at that step.
//! Traces are stored back to front, so that an addition's carry runs from later steps to earlier
//! steps.

/// A table is padded to a multiple of this many words, which is one AVX-512 register.
pub(crate) const BLOCK: usize = 8;

/// The packing of some traces into 64-bit words. Bits outside `alive` are 0 in every table.
#[derive(Clone, Debug)]
pub struct Layout {
    alive: Vec<u64>,
    inner: Vec<u64>,
    short_words: usize,
    /// For each trace, the bit position of its first step. Step `i` is `i` bits lower.
    first_bits: Vec<u32>,
}

impl Layout {
    /// An empty trace is packed as one step.
    pub fn new(lengths: impl Iterator<Item = usize> + Clone) -> Self {
        let lengths = lengths.map(|length| length.max(1));
        let mut first_bits = Vec::new();
        let mut next = 0usize;
        for length in lengths.clone() {
            if length <= 64 {
                if next % 64 + length > 64 {
                    next = next.next_multiple_of(64);
                }
                next += length;
            }
            first_bits.push(next.saturating_sub(1) as u32);
        }
        next = next.next_multiple_of(64 * BLOCK);
        let short_words = next / 64;
        for (first, length) in
            first_bits.iter_mut().zip(lengths.clone()).filter(|(_, length)| *length > 64)
        {
            next += length;
            *first = next as u32 - 1;
        }

        let mut alive = vec![0; next.div_ceil(64).next_multiple_of(BLOCK)];
        let mut inner = alive.clone();
        for (&first, length) in first_bits.iter().zip(lengths) {
            let end = first as usize + 1;
            fill(&mut alive, end - length, end);
            fill(&mut inner, end - length + 1, end);
        }
        Self { alive, inner, short_words, first_bits }
    }

    /// The length of a table in words, a multiple of 8.
    pub fn words(&self) -> usize {
        self.alive.len()
    }

    /// The number of leading words, a multiple of 8, that hold the traces of up to 64 steps. None
    /// of these traces crosses a word boundary. Longer traces follow end to end.
    pub fn short_words(&self) -> usize {
        self.short_words
    }

    /// The table of `true`.
    pub fn alive(&self) -> &[u64] {
        &self.alive
    }

    /// A table with every step set except the last step of each trace.
    pub fn inner(&self) -> &[u64] {
        &self.inner
    }

    #[inline]
    pub fn bit(&self, trace: usize, step: usize) -> usize {
        self.first_bits[trace] as usize - step
    }

    #[inline]
    pub fn get(&self, table: &[u64], trace: usize, step: usize) -> bool {
        let bit = self.bit(trace, step);
        table[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&self, table: &mut [u64], trace: usize, step: usize) {
        let bit = self.bit(trace, step);
        table[bit / 64] |= 1 << (bit % 64);
    }

    /// For each trace, the bit that `table` has at the trace's first step.
    pub fn verdicts(&self, table: &[u64]) -> impl ExactSizeIterator<Item = bool> {
        self.first_bits.iter().map(|&bit| table[bit as usize / 64] >> (bit % 64) & 1 == 1)
    }
}

fn fill(words: &mut [u64], mut from: usize, to: usize) {
    while from < to {
        let count = (64 - from % 64).min(to - from);
        words[from / 64] |= (u64::MAX >> (64 - count)) << (from % 64);
        from += count;
    }
}
