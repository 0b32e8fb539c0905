//! The weights of a network: `x_i = σ(C x_i + A x_{i+1} + b)` at each step `i` of a trace.

use ndarray::Array2;

/// Rows (neurons) are numbered with the inputs first. An input row only repeats its own value, so
/// it has no weights here. The other rows are *free*. The verdict is the last row's value at a
/// trace's first step.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Network {
    pub inputs: usize,
    /// `[C | A | b]` of the free rows. `C[r, j]` is 0 unless `j < r`, and `A[r, j]` unless
    /// `j <= r`.
    pub weights: Array2<f32>,
}

/// Identifies one weight of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    /// In `C`: the weight on the given row's value at the same step.
    Now(usize),
    /// In `A`: the weight on the given row's value at the next step.
    Next(usize),
    Bias,
}

impl Network {
    pub(super) fn zeros(inputs: usize, free_rows: usize) -> Self {
        Self { inputs, weights: Array2::zeros((free_rows, 2 * (inputs + free_rows) + 1)) }
    }

    /// The paper's L: all rows, inputs included.
    #[inline]
    pub(super) fn rows(&self) -> usize {
        self.inputs + self.weights.nrows()
    }

    #[inline]
    pub(super) fn free_rows(&self) -> std::ops::Range<usize> {
        self.inputs..self.rows()
    }

    /// The entries of a row that are not frozen at 0.
    pub(super) fn entries(row: usize) -> impl Iterator<Item = Entry> {
        (0..row).map(Entry::Now).chain((0..=row).map(Entry::Next)).chain([Entry::Bias])
    }

    #[inline(always)]
    fn place(&self, (row, entry): (usize, Entry)) -> (usize, usize) {
        let column = match entry {
            Entry::Now(j) => j,
            Entry::Next(j) => self.rows() + j,
            Entry::Bias => 2 * self.rows(),
        };
        (row - self.inputs, column)
    }
}

impl std::ops::Index<(usize, Entry)> for Network {
    type Output = f32;

    #[inline(always)]
    fn index(&self, index: (usize, Entry)) -> &f32 {
        &self.weights[self.place(index)]
    }
}

impl std::ops::IndexMut<(usize, Entry)> for Network {
    #[inline(always)]
    fn index_mut(&mut self, index: (usize, Entry)) -> &mut f32 {
        let place = self.place(index);
        &mut self.weights[place]
    }
}
