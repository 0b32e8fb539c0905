//! Summary statistics of a group of steps.

/// How often something happened, and how long it took when that is known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StepStats {
    pub(super) count: u32,
    pub(super) timed: u32,
    pub(super) waits: Sums,
    /// The sums of the waits' ranks. A rank is from 0 to 1, among the waits of the same outcome.
    pub(super) ranks: Sums,
    pub(super) longest: f64,
}

/// The sum of some numbers, and that of their squares.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub(super) sum: f64,
    squares: f64,
}

impl StepStats {
    /// Counts a step, with its wait in seconds and the wait's rank. A wait of NaN means unknown.
    pub(super) fn add(&mut self, wait: Option<(f64, f32)>) {
        self.count += 1;
        if let Some((seconds, rank)) = wait.filter(|(seconds, _)| !seconds.is_nan()) {
            self.timed += 1;
            self.waits = self.waits.plus(Sums::of(seconds));
            self.ranks = self.ranks.plus(Sums::of(rank.into()));
            self.longest = self.longest.max(seconds);
        }
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        Self {
            count: self.count + other.count,
            timed: self.timed + other.timed,
            waits: self.waits.plus(other.waits),
            ranks: self.ranks.plus(other.ranks),
            longest: self.longest.max(other.longest),
        }
    }

    pub(super) fn mean(&self) -> Option<f64> {
        (self.timed > 0).then(|| self.waits.mean(self.timed))
    }
}

impl Sums {
    fn of(value: f64) -> Self {
        Self { sum: value, squares: value * value }
    }

    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares }
    }

    pub(super) fn mean(self, count: u32) -> f64 {
        self.sum / f64::from(count)
    }

    pub(super) fn variance(self, count: u32) -> f64 {
        self.squares / f64::from(count) - self.mean(count) * self.mean(count)
    }
}
