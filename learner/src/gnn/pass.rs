//! The forward and backward pass over one batch.
//!
//! `C` is triangular, so one sweep down the rows equals the paper's L iterations. Traces are
//! concatenated in the lanes, each followed by a step at which every row is 0.

use multiversion::multiversion;
use ndarray::Array2;
use spoor_model::rng::Rng;

use super::activation::{Activation, Gated, Leaky};
use super::lanes::{LANES, Lanes};
use super::network::{Entry, Network};
use super::numeric::{flat, flush};
use super::options::{Recipe, Settings};
use super::training_set::TrainingSet;

/// The number of random vectors that the jitter cycles through.
const NOISE: usize = 509;

/// One batch, with the values that the forward pass saves for the backward pass. The arrays are
/// indexed by row and step.
#[derive(Default)]
pub(super) struct Tape {
    /// For each trace of the batch, the step and the lane where it starts.
    starts: Vec<(usize, usize)>,
    /// 1 at the steps of traces, and 0 between them.
    alive: Vec<Lanes>,
    values: Array2<Lanes>,
    /// Each row's bias plus its weighted sum of the other rows.
    sums: Array2<Lanes>,
    errors: Array2<Lanes>,
    by_lane: Vec<[Lanes; 2]>,
    /// Random values from -1 to 1. If this is empty, there is no jitter.
    noise: Vec<Lanes>,
    /// Operations on [`Lanes`] so far.
    pub work: u64,
}

impl Tape {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let mut draw = || Lanes(std::array::from_fn(|_| 2.0 * rng.unit() as f32 - 1.0));
        Self { noise: (0..NOISE).map(|_| draw()).collect(), ..Self::default() }
    }

    /// Packs these training traces into the lanes.
    pub(super) fn load(&mut self, sample: &TrainingSet, traces: &[usize], rows: usize) {
        let mut longest_first: Vec<_> = (0..traces.len()).collect();
        longest_first.sort_by_key(|&slot| std::cmp::Reverse(sample.length(traces[slot])));
        let mut filled = [0; LANES];
        self.starts.resize(traces.len(), (0, 0));
        for slot in longest_first {
            let lane = (0..LANES).min_by_key(|&lane| filled[lane]).unwrap_or(0);
            self.starts[slot] = (filled[lane], lane);
            filled[lane] += sample.length(traces[slot]) + 1;
        }

        let steps = filled.into_iter().max().unwrap_or(0);
        if self.values.nrows() != rows || self.values.ncols() < steps {
            for array in [&mut self.values, &mut self.sums, &mut self.errors] {
                *array = Array2::default((rows, steps));
            }
        }
        self.alive.clear();
        self.alive.resize(steps, Lanes::ZERO);
        let (stride, values) = (self.values.ncols(), flat(&mut self.values));
        for input in 0..sample.inputs.len() {
            values[input * stride..][..steps].fill(Lanes::ZERO);
        }
        for (&trace, &(start, lane)) in traces.iter().zip(&self.starts) {
            for (step, inputs) in (start..).zip(sample.steps(trace)) {
                self.alive[step].0[lane] = 1.0;
                for &input in inputs {
                    values[usize::from(input) * stride + step].0[lane] = 1.0;
                }
            }
        }
        self.work += (steps * (sample.inputs.len() + 2 * LANES)) as u64;
    }

    /// Runs the forward pass. Random noise of up to `jitter` is added to the sum of every row but
    /// the last, so only a row that is driven well past 0 or 1 gives a clean signal.
    pub(super) fn forward(&mut self, network: &Network, settings: &Settings, jitter: f32) {
        match settings.recipe {
            Recipe::Paper => forward(self, network, Leaky(settings.leak), jitter),
            Recipe::Default => forward(self, network, Gated(settings.leak), jitter),
        }
    }

    /// A row's value at a step of the batch's trace in this slot.
    pub(super) fn value(&self, row: usize, slot: usize, step: usize) -> f32 {
        let (start, lane) = self.starts[slot];
        self.values[(row, start + step)].0[lane]
    }

    /// For each trace, the last row's value at its first step.
    pub(super) fn outputs(&self) -> impl Iterator<Item = f32> {
        (0..self.starts.len()).map(|slot| self.value(self.values.nrows() - 1, slot, 0))
    }

    /// Backpropagates the loss's derivatives by the outputs to its derivatives by the weights. Call
    /// it after [`Self::forward`].
    pub(super) fn backward(
        &mut self,
        network: &Network,
        settings: &Settings,
        by_output: &[f32],
        gradient: &mut Network,
    ) {
        for row in network.free_rows() {
            let stride = self.errors.ncols();
            flat(&mut self.errors)[row * stride..][..self.alive.len()].fill(Lanes::ZERO);
        }
        for (&(step, lane), &error) in self.starts.iter().zip(by_output) {
            self.errors[(network.rows() - 1, step)].0[lane] = error;
        }
        gradient.weights.fill(0.0);
        match settings.recipe {
            Recipe::Paper => backward(self, network, Leaky(settings.leak), gradient),
            Recipe::Default => backward(self, network, Gated(settings.leak), gradient),
        }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn forward<A: Activation>(tape: &mut Tape, network: &Network, activation: A, jitter: f32) {
    let (steps, stride) = (tape.alive.len(), tape.values.ncols());
    let (values, sums) = (flat(&mut tape.values), flat(&mut tape.sums));
    for row in network.free_rows() {
        let sums = &mut sums[row * stride..][..steps];
        sums.fill(Lanes::splat(network[(row, Entry::Bias)]));
        if jitter > 0.0 && row + 1 < network.rows() {
            let noise = tape.noise.iter().cycle().skip(tape.work as usize % NOISE);
            for (sum, &noise) in sums.iter_mut().zip(noise) {
                *sum = *sum + Lanes::splat(jitter) * noise;
            }
        }
        for j in 0..row {
            let (c, a) = (network[(row, Entry::Now(j))], network[(row, Entry::Next(j))]);
            if c != 0.0 || a != 0.0 {
                let (c, a, x) = (Lanes::splat(c), Lanes::splat(a), &values[j * stride..][..steps]);
                for ((sum, &now), &next) in sums.iter_mut().zip(x).zip(&x[1..]) {
                    *sum = *sum + (c * now + a * next);
                }
                tape.work += steps as u64;
            }
        }

        let (own, mut next) = (network[(row, Entry::Next(row))], Lanes::ZERO);
        let values = &mut values[row * stride..][..steps];
        for ((value, sum), &alive) in values.iter_mut().zip(sums).zip(&tape.alive).rev() {
            next = alive * sum.zip(next, |sum, next| activation.value(sum, own, next));
            *value = next;
        }
        tape.work += 8 * steps as u64;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backward<A: Activation>(
    tape: &mut Tape,
    network: &Network,
    activation: A,
    gradient: &mut Network,
) {
    let (steps, stride) = (tape.alive.len(), tape.values.ncols());
    let (values, sums) = (flat(&mut tape.values), flat(&mut tape.sums));
    let errors = flat(&mut tape.errors);
    for row in network.free_rows().rev() {
        let (earlier, errors) = errors.split_at_mut(row * stride);
        // The last step is past the end in every lane.
        let errors = &mut errors[..steps - 1];

        // Turn the derivatives by the row's values into those by its sums.
        let own = network[(row, Entry::Next(row))];
        let (mut carried, mut by_b, mut by_own) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        let states = sums[row * stride..].iter().zip(&values[row * stride + 1..]);
        for ((error, &alive), (&sum, &next)) in errors.iter_mut().zip(&tape.alive).zip(states) {
            let by_value = alive * (*error + carried).map(flush);
            let by = |of: usize| {
                by_value * sum.zip(next, |sum, next| activation.slopes(sum, own, next)[of])
            };
            (*error, by_own, carried) = (by(0), by_own + by(1), by(2));
            by_b = by_b + *error;
        }
        tape.work += 8 * steps as u64;
        if by_b.0 == Lanes::ZERO.0 {
            continue;
        }

        // Summing over the lanes in this loop would keep it from being vectorised.
        tape.by_lane.clear();
        for j in 0..row {
            let x = &values[j * stride..][..steps];
            let (mut by_c, mut by_a) = (Lanes::ZERO, Lanes::ZERO);
            for ((&error, &now), &next) in errors.iter().zip(x).zip(&x[1..]) {
                (by_c, by_a) = (by_c + error * now, by_a + error * next);
            }
            tape.by_lane.push([by_c, by_a]);
        }
        tape.by_lane.push([by_b, by_own]);
        for (j, [by_c, by_a]) in tape.by_lane.iter().enumerate() {
            gradient[(row, if j < row { Entry::Now(j) } else { Entry::Bias })] = by_c.sum();
            gradient[(row, Entry::Next(j))] = by_a.sum();
        }
        tape.work += (row * (steps + 4)) as u64;

        for j in network.inputs..row {
            let (c, a) = (network[(row, Entry::Now(j))], network[(row, Entry::Next(j))]);
            if c != 0.0 || a != 0.0 {
                let (c, a, mut before) = (Lanes::splat(c), Lanes::splat(a), Lanes::ZERO);
                for (passed, &error) in earlier[j * stride..].iter_mut().zip(&*errors) {
                    *passed = *passed + (c * error + a * before);
                    before = error;
                }
                tape.work += steps as u64;
            }
        }
    }
}
