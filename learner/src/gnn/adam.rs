//! Adam, with the penalties on the weights.

use multiversion::multiversion;
use ndarray::Array2;

use super::network::{Entry, Network};
use super::numeric::{flat, flush};
use super::options::{Recipe, Settings};

/// The decay rate of the gradient's running mean (Adam's β1).
const MOMENTUM: f32 = 0.9;

/// The optimiser's state. Each array has the shape of the weights.
pub(super) struct Adam<'a> {
    settings: &'a Settings,
    means: Array2<f32>,
    squares: Array2<f32>,
    /// The allowed range of each entry. For a frozen entry, both ends are 0.
    lows: Array2<f32>,
    highs: Array2<f32>,
    /// 1 for the entries that have an L1 penalty (`C` and `A`), and 0 for the bias `b`.
    penalised: Array2<f32>,
    /// For Adam's bias correction: the weight that the initial 0 still has in `means` and
    /// `squares`.
    unfilled: [f32; 2],
}

impl<'a> Adam<'a> {
    pub(super) fn new(network: &Network, settings: &'a Settings) -> Self {
        let zeros = Network::zeros(network.inputs, network.free_rows().len());
        let [mut lows, mut highs, mut penalised] = std::array::from_fn(|_| zeros.clone());
        for row in network.free_rows() {
            for entry in Network::entries(row) {
                (lows[(row, entry)], highs[(row, entry)]) = settings.range(row, entry);
                penalised[(row, entry)] = f32::from(entry != Entry::Bias);
            }
        }
        let [means, squares, lows, highs, penalised] =
            [zeros.clone(), zeros, lows, highs, penalised].map(|network| network.weights);
        Self { settings, means, squares, lows, highs, penalised, unfilled: [1.0; 2] }
    }

    /// Takes one descent step on `gradient` and the penalties. `sparsity` weights the L1 norm.
    pub(super) fn step(&mut self, network: &mut Network, gradient: &mut Network, sparsity: f32) {
        let (weights, gradient) = (flat(&mut network.weights), flat(&mut gradient.weights));
        // The recurrence can make a gradient explode. Such a batch is skipped, or it would ruin the
        // moments.
        if gradient.iter().fold(true, |tame, slope| tame & (slope.abs() < 1e6)) {
            match self.settings.recipe {
                Recipe::Paper => step::<false>(self, weights, gradient, sparsity),
                Recipe::Default => step::<true>(self, weights, gradient, sparsity),
            }
        }
    }
}

/// Updates the weights. The paper adds the penalties to the gradient. With `PROXIMAL`, they are
/// applied to the weights after the step instead, which leaves unused weights at exactly 0 and none
/// out of range.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn step<const PROXIMAL: bool>(
    adam: &mut Adam<'_>,
    weights: &mut [f32],
    gradient: &[f32],
    sparsity: f32,
) {
    let Adam { settings, means, squares, lows, highs, penalised, unfilled } = adam;
    let Settings { rate, confinement, .. } = **settings;
    let (memory, epsilon) = if PROXIMAL { (0.99, 1e-3) } else { (0.999, 1e-8) };
    *unfilled = [flush(unfilled[0] * MOMENTUM), flush(unfilled[1] * memory)];
    let [mean_scale, square_scale] = unfilled.map(|share| 1.0 / (1.0 - share));

    let count = weights.len();
    let (means, squares) = (&mut flat(means)[..count], &mut flat(squares)[..count]);
    let (lows, highs) = (&flat(lows)[..count], &flat(highs)[..count]);
    let (penalised, gradient) = (&flat(penalised)[..count], &gradient[..count]);
    for i in 0..count {
        let (weight, low, high, pull) = (weights[i], lows[i], highs[i], sparsity * penalised[i]);
        let beyond = |low: f32, high: f32| f32::from(weight > high) - f32::from(weight < low);
        let penalties = pull * beyond(0.0, 0.0) + confinement * beyond(low, high);
        let slope = flush(if PROXIMAL { gradient[i] } else { gradient[i] + penalties });
        means[i] = flush(MOMENTUM * means[i] + (1.0 - MOMENTUM) * slope);
        squares[i] = memory * squares[i] + (1.0 - memory) * slope * slope + 1e-24;
        let pace = rate / ((squares[i] * square_scale).sqrt() + epsilon);
        let moved = weight - pace * means[i] * mean_scale;
        weights[i] = if PROXIMAL {
            (moved.abs() - pace * pull).max(0.0).copysign(moved).max(low).min(high)
        } else {
            moved
        };
    }
}
